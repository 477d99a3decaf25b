"""A seeded random walk through JupyterLab, checked against a plain model of what the student did.

For more: WALKS=20 STEPS=50 pytest tests/notebook/page/test_walk.py
"""

import os
import random
import shutil
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count

import pytest
from browser import Lab, expect
from desk import Desk, short_report

import labkit as lk

WALKS, STEPS = int(os.environ.get("WALKS", 1)), int(os.environ.get("STEPS", 0))
OFTEN = ["drag", "type", "record", "record", "remove", "undo", "load", "write"]
RARE = ["stop", "reload", "restart", "second_tab", "rename", "save_as", "duplicate"]
RARE += ["second_student", "hand_in"]


@dataclass
class Notebook:
    """What one file must hold."""

    student: int
    records: dict = field(default_factory=dict)  # number → η, α and whether it was finished
    last_number: int = 0
    answer: str = ""


def held_by(path):
    return {r.number: (r.values["eta"], r.values["alpha"], r.finished) for r in lk.records(path)}


class Walk:
    def __init__(self, lab, seed):
        self.lab, self.random, self.serial = lab, random.Random(seed), count(2)
        self.desk = Desk(lab, f"walk{seed}/report.ipynb", number="1001")
        self.files = {self.desk.name: Notebook(1)}
        self.removed = []  # the kernel's
        self.typed = {}  # the values that the sliders must have, where the student chose them
        self.unentered = None  # the knob whose box still has the caret
        self.tabs = []
        self.desk.open()

    @property
    def model(self):
        return self.files[self.desk.name]

    def new_name(self):
        return f"{self.desk.name.partition('/')[0]}/报告 {next(self.serial)}.ipynb"

    def shows(self):
        records = sorted(self.model.records.items())
        self.desk.shows(*(n if finished else f"{n} (stopped)" for n, (*_, finished) in records))

    def drag(self):
        self.lab.drag(self.desk.panel, "alpha", self.random.choice([-25, -9, 9, 25]))
        self.typed.pop("alpha", None)

    def type(self):
        knob = self.random.choice(["eta", "alpha"])
        self.typed[knob] = self.random.randrange(1, 990) / 1000
        enter = self.random.choice(["", "\n"])
        self.lab.type_number(self.desk.panel, knob, f"{self.typed[knob]}{enter}")
        self.unentered = None if enter else knob

    def record(self, finished=True):
        button = self.desk.button("Record")
        self.random.choice([button.click, button.dblclick])()
        self.model.last_number += 1
        expect(self.desk.panel).to_contain_text(f"Kept as record {self.model.last_number}")
        screen = {knob: float(self.desk.number(knob).input_value()) for knob in ("eta", "alpha")}
        assert screen == screen | self.typed
        self.model.records[self.model.last_number] = (*screen.values(), finished)

    def choose(self):
        number = self.random.choice(sorted(self.model.records))
        menu = self.desk.panel.locator(".labkit-buttons select")
        menu.select_option(index=sorted(self.model.records).index(number))
        return number

    def remove(self):
        if self.model.records:
            number = self.choose()
            self.desk.button("Remove").dblclick()
            self.removed.append((number, self.model.records.pop(number)))

    def undo(self):
        if self.removed:
            self.desk.press("Put back")
            self.model.records.update([self.removed.pop()])

    def load(self):
        if self.model.records:
            number = self.choose()
            eta, alpha, finished = self.model.records[number]
            self.desk.press("Load")
            expect(self.desk.panel).to_contain_text(f"now show record {number}")
            expect(self.desk.number("eta")).to_have_value(f"{eta:g}")
            expect(self.desk.number("alpha")).to_have_value(f"{alpha:g}")
            self.typed = {"eta": eta, "alpha": alpha}
            if not finished:
                self.lab.type_number(self.desk.panel, "max_epochs", "200\n")

    def write(self):
        word = f"word{next(self.serial)}x"
        self.desk.write(word)
        self.model.answer += word
        self.lab.until(lambda: self.desk.saved_answer() == self.model.answer, "the answer's save")

    def stop(self):
        self.lab.type_number(self.desk.panel, "max_epochs", "9000000\n")
        expect(self.desk.panel).to_contain_text("9,000,000")
        self.desk.press("Stop")
        self.record(finished=False)
        self.lab.type_number(self.desk.panel, "max_epochs", "200\n")

    def is_typing(self):
        return self.lab.page.evaluate("document.activeElement.matches('.labkit-knob input')")

    def reload(self):
        if self.is_typing():  # as in any form, what is still being typed is not kept
            self.typed.pop(self.unentered, None)
        self.lab.reload()
        self.desk.is_live()

    def wake(self):
        """With a new kernel, the records show with no widget, and one button runs the notebook."""
        self.shows()
        expect(self.desk.panel.locator(".labkit-picture")).to_have_count(0)
        expect(self.desk.panel).to_contain_text("To use this panel")
        self.run()

    def run(self):
        self.lab.page.locator(".labkit-offer:visible button").click()
        self.desk.is_live()
        expect(self.desk.button("Hand in", "08-checklist")).to_be_visible()
        self.removed, self.typed = [], {}
        self.lab.type_number(self.desk.panel, "max_epochs", "200\n")
        self.lab.save()

    def restart(self):
        self.lab.restart()
        self.wake()

    def second_tab(self):
        """Open one, or go back to the other, which must have followed."""
        if self.is_typing():
            self.lab.page.keyboard.press("Tab")  # a real browser leaves the box with the tab
        if self.tabs:
            self.lab.page, self.tabs = self.tabs[0], [self.lab.page]
            self.lab.page.bring_to_front()
            self.lab.wait_to_follow()
            if self.model.answer:
                expect(self.lab.page.locator(".jp-Notebook:visible")).to_contain_text(
                    self.model.answer
                )
        else:
            self.tabs = [self.lab.page]
            self.desk.open(run=False, beside=True)
        self.desk.is_live()

    def leave_other_tab(self):
        for tab in self.tabs:
            tab.close()
        self.tabs = []

    def dialog(self, command, name):
        self.leave_other_tab()
        self.lab.notebook("jupyterapp.commands.execute(argument)", command)
        self.lab.page.locator(".jp-Dialog input[type=text], .jp-Dialog input:not([type])").fill(
            name
        )
        self.lab.page.keyboard.press("Enter")
        self.lab.page.wait_for_function(
            "name => jupyterapp.shell.currentWidget?.context?.path.endsWith(name)", arg=name
        )
        self.lab.ready()

    def rename(self):
        name = self.new_name()
        self.dialog("docmanager:rename", name.partition("/")[2])
        self.files[name], self.desk.name = self.files.pop(self.desk.name), name

    def save_as(self):
        name, kernel = self.new_name(), "return nb.sessionContext.session.kernel.id"
        before = self.lab.notebook(kernel)
        self.dialog("docmanager:save-as", name)
        self.files[name], self.desk.name = deepcopy(self.model), name
        if self.lab.notebook(kernel) != before:
            self.lab.notebook("await jupyterapp.serviceManager.kernels.shutdown(argument)", before)
            self.wake()

    def duplicate(self):
        self.leave_other_tab()
        copy = "return (await jupyterapp.serviceManager.contents.copy(...argument)).path"
        name = self.lab.notebook(copy, [self.desk.name, self.desk.name.partition("/")[0]])
        self.lab.notebook("await nb.sessionContext.shutdown()")
        self.files[name], self.desk.name = deepcopy(self.model), name
        self.lab.command("application:close-all")
        self.lab.page.evaluate(
            "async path => { await jupyterapp.commands.execute('docmanager:open', {path}) }", name
        )
        self.lab.ready()
        self.wake()

    def second_student(self):
        """They put a fresh notebook in the first one's place, whose kernel is still running."""
        self.leave_other_tab()
        self.lab.save()
        self.lab.page.goto("about:blank")
        kept, student = self.new_name(), next(self.serial)
        shutil.copy(self.desk.path, self.lab.folder / kept)
        short_report(self.desk.path, "", "")
        self.files[kept], self.files[self.desk.name] = self.model, Notebook(student)
        self.desk.open(run=False)
        source = (
            f'import labkit as lk\nlk.setup(name="{self.name(student)}", number="{1000 + student}")'
        )
        self.desk.retype("08-setup", source)
        self.shows()
        self.run()

    def name(self, student):
        return "Student A" if student == 1 else f"Student {student}"

    def hand_in(self):
        student = self.model.student
        notebook, words = self.desk.hand_in(f"{1000 + student}-{self.name(student)}.zip")
        assert held_by(notebook) == self.model.records
        assert self.name(student) in words and self.model.answer in words.replace(" ", "")
        for eta, alpha, _ in self.model.records.values():
            assert f"{eta:g}" in words and f"{alpha:g}" in words
        assert ("stopped" in words.lower().replace("stopped by", "")) == (
            not all(finished for *_, finished in self.model.records.values())
        )

    def step(self, name):
        getattr(self, name)()
        self.shows()
        self.lab.until(lambda: held_by(self.desk.path) == self.model.records, "the file to follow")
        page = self.lab.page
        assert not [error for error in self.lab.errors if "/labkit/static/" in error]
        assert not page.locator(".jp-Dialog").count()
        assert "model not found" not in page.locator(".jp-Notebook:visible").inner_text()


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    with Lab(browser, tmp_path_factory.mktemp("work")) as running:
        yield running


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(WALKS))
def test_screen_file_zip_and_pdf_agree_after_a_random_walk(lab, seed):
    walk = Walk(lab, seed)
    steps = walk.random.choices(OFTEN * 4 + RARE, k=STEPS) or OFTEN * 2 + RARE  # each at least once
    walk.random.shuffle(steps)
    try:
        for done, name in enumerate(["record", *steps, "hand_in"]):
            print(done, name)
            walk.step(name)
    finally:
        lab.page.screenshot(path=lab.folder / f"walk{seed}.png")
        lab.page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    for name, model in walk.files.items():
        assert held_by(lab.folder / name) == model.records, name
    assert "labkit could not" not in lab.log()
