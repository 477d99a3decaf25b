"""A seeded random walk through JupyterLab, checked against a plain model of what the student did.

For more: WALKS=20 STEPS=50 pytest tests/notebook/page/test_walk.py
"""

import json
import os
import random
import shutil
import zipfile
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import pytest
from browser import Lab, expect
from desk import SETUP, Desk, short_report
from wording import saying

import labkit as lk
from labkit.messages import text
from labkit.reading.work import read_work
from labkit.storage.student import seed_of

WALKS, STEPS = int(os.environ.get("WALKS", 1)), int(os.environ.get("STEPS", 0))
OFTEN = ["drag", "type", "record", "record", "remove", "undo", "load", "write"]
RARE = ["stop", "reload", "restart", "second_tab", "rename", "save_as", "duplicate"]
RARE += ["second_student", "hand_in", "back_up", "restore", "save_over", "change_cover"]
RARE += ["edit_code", "clear_outputs", "restart_server"]
EXERCISE = "08-momentum_step"
CODE = """def momentum_step(weights, changes, grads, eta, alpha):
    changes = [alpha * c - {} * eta * g for c, g in zip(changes, grads)]
    return [w + c for w, c in zip(weights, changes)], changes

lk.check(momentum_step)"""
RIGHT, ALSO_RIGHT, WRONG = "1", "1.0", "2"
NAMES = ["张伟", "Student A"]  # so few that namesakes meet


@dataclass
class Notebook:
    """What one file must hold."""

    name: str
    number: str
    # A record's number → η, α, whether it was finished, and the student's number when it was made
    records: dict = field(default_factory=dict)
    last_number: int = 0
    answer: str = ""
    code: str = RIGHT
    checked: dict = field(default_factory=dict)  # a status → the code that last had it

    @property
    def status(self):
        return next((s for s, code in self.checked.items() if code == self.code), "unchecked")

    def check(self):
        self.checked["failed" if self.code == WRONG else "passed"] = self.code


def held_by(path):
    return {
        r.number: (r.values["eta"], r.values["alpha"], r.finished, r.student)
        for r in lk.records(path)
    }


def agrees(path, model):
    work = read_work(Path(path))
    status = next(each.status for each in work.exercises if each.name == "momentum_step")
    found = work.student.name, work.student.number, status, held_by(path)
    return found == (model.name, model.number, model.status, model.records)


class Walk:
    def __init__(self, lab, seed):
        self.lab, self.random, self.serial = lab, random.Random(seed), count(2)
        self.cells = {EXERCISE: CODE.format(RIGHT)}
        self.desk = Desk(lab, f"walk{seed}/report.ipynb", number="1001", **self.cells)
        self.files = {self.desk.name: Notebook("Student A", "1001")}
        self.backups = []  # each is a file's content, and its model
        self.removed = []  # the kernel's
        self.typed = {}  # the values that the sliders must have, where the student chose them
        self.unentered = None  # the knob whose box still has the caret
        self.tabs = []
        self.desk.open()
        self.model.check()
        self.lab.save()
        self.back_up()

    @property
    def model(self):
        return self.files[self.desk.name]

    def new_name(self):
        return f"{self.desk.name.partition('/')[0]}/报告 {next(self.serial)}.ipynb"

    def shows(self):
        records = sorted(self.model.records.items())
        self.desk.shows(
            *(n if finished else f"{n} (stopped)" for n, (_, _, finished, _) in records)
        )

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
        news = "panel.recorded" if finished else "panel.recorded_stopped"
        expect(self.desk.panel).to_contain_text(text(news, number=self.model.last_number))
        screen = {knob: float(self.desk.number(knob).input_value()) for knob in ("eta", "alpha")}
        assert screen == screen | self.typed
        self.model.records[self.model.last_number] = (*screen.values(), finished, self.model.number)

    def choose(self):
        number = self.random.choice(sorted(self.model.records))
        menu = self.desk.panel.locator(".labkit-buttons select")
        expect(menu.locator("option")).to_have_count(len(self.model.records))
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
            eta, alpha, finished, _ = self.model.records[number]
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
        status = self.desk.panel.locator(".labkit-status")  # an older record may have that N too
        expect(status).to_contain_text(saying("views.training", limit=9_000_000))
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
        self.removed = []
        expect(self.desk.panel.locator(".labkit-picture")).to_have_count(0)
        expect(self.desk.panel).to_contain_text(text("page.wake"))
        self.run()

    def run(self):
        self.lab.page.locator(".labkit-offer:visible .jp-mod-accept").click()
        self.desk.is_live()
        expect(self.desk.button("Hand in", "08-checklist")).to_be_visible()
        self.model.check()
        self.typed = {}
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

    def dialog(self, command, name, overwrite=False):
        self.leave_other_tab()
        self.lab.notebook("jupyterapp.commands.execute(argument)", command)
        self.lab.page.locator(".jp-Dialog input[type=text], .jp-Dialog input:not([type])").fill(
            name
        )
        self.lab.page.keyboard.press("Enter")
        if overwrite:
            self.lab.page.locator(".jp-Dialog").get_by_role("button", name="Overwrite").click()
        self.lab.page.wait_for_function(
            "name => jupyterapp.shell.currentWidget?.context?.path.endsWith(name)", arg=name
        )
        self.lab.ready()

    def rename(self):
        name = self.new_name()
        self.dialog("docmanager:rename", name.partition("/")[2])
        self.files[name], self.desk.name = self.files.pop(self.desk.name), name

    def save_over(self):
        if others := sorted(self.files.keys() - {self.desk.name}):
            self.save_as(self.random.choice(others))

    def save_as(self, existing=None):
        name, kernel = existing or self.new_name(), "return nb.sessionContext.session.kernel.id"
        before = self.lab.notebook(kernel)
        self.dialog("docmanager:save-as", name, overwrite=bool(existing))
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
        kept = self.new_name()
        shutil.copy(self.desk.path, self.lab.folder / kept)
        short_report(self.desk.path, "", "", **self.cells)
        self.files[kept], self.files[self.desk.name] = self.model, Notebook("", "")
        self.desk.open(run=False)
        self.shows()
        self.type_cover(self.random.choice(NAMES), str(1000 + next(self.serial)))
        self.removed = []
        self.run()

    def type_cover(self, name, number):
        self.model.name, self.model.number = name, number
        self.desk.retype("08-setup", SETUP.format(name, number))

    def change_cover(self):
        """The name, the number or both, and the cell is not run."""
        number = self.random.choice([self.model.number, "1001", str(1000 + next(self.serial))])
        renumbered = number != self.model.number
        self.type_cover(self.random.choice(NAMES), number)
        if renumbered:
            expect(self.desk.number("seed")).to_have_value(str(seed_of(number)))

    def edit_code(self):
        self.model.code = self.random.choice([RIGHT, ALSO_RIGHT, WRONG])
        self.desk.retype(EXERCISE, CODE.format(self.model.code))

    def clear_outputs(self):
        self.lab.command("notebook:clear-all-cell-outputs")
        self.lab.save()
        assert agrees(self.desk.path, self.model)
        self.run()

    def back_up(self):
        self.backups.append((self.desk.path.read_bytes(), deepcopy(self.model)))

    def restore(self):
        """A backup is copied, renamed or uploaded over the open file."""
        self.leave_other_tab()
        self.lab.save()
        content, model = self.random.choice(self.backups)
        way = self.random.choice(["copy", "rename", "upload"])
        if way == "copy":
            self.desk.path.write_bytes(content)
        elif way == "rename":
            self.desk.path.with_suffix(".bak").write_bytes(content)
            self.desk.path.with_suffix(".bak").replace(self.desk.path)
        else:
            upload = """await jupyterapp.serviceManager.contents.save(
                argument[0], {type: 'file', format: 'text', content: argument[1]})"""
            self.lab.notebook(upload, [self.desk.name, content.decode()])
        self.files[self.desk.name] = deepcopy(model)
        self.lab.page.evaluate("window.dispatchEvent(new Event('focus'))")
        self.lab.wait_to_follow()
        self.shows()
        assert self.desk.path.read_bytes() == content
        self.removed = []
        self.lab.run_all()
        self.desk.is_live()
        self.model.check()
        self.typed = {}
        self.lab.type_number(self.desk.panel, "max_epochs", "200\n")
        self.lab.save()

    def restart_server(self):
        """What is typed while the server is away is saved once it is back."""
        self.leave_other_tab()
        self.lab.save()
        page, word = self.lab.page, f"word{next(self.serial)}x"
        page.route("**/api/contents/**.ipynb*", lambda route: route.abort())
        self.desk.write(word)
        self.model.answer += word
        self.lab.kill()
        page.unroute("**/api/contents/**.ipynb*")
        expect(warning := page.get_by_text(text("page.unsaved"))).to_be_visible()
        self.lab.start()
        self.lab.until(lambda: self.desk.saved_answer() == self.model.answer, "the next try")
        expect(warning).to_have_count(0)
        while page.locator(".jp-Dialog").count():  # JupyterLab's own word of the lost server
            dialog = page.locator(".jp-Dialog").element_handle()
            assert "Save Error" not in dialog.inner_text()
            page.locator(".jp-Dialog button.jp-Dialog-button").last.click()
            dialog.wait_for_element_state("hidden")
        self.wake()

    def hand_in(self):
        model = self.model
        notebook, words = self.desk.hand_in(f"{model.number}-{model.name}.zip")
        if model.status == "unchecked":
            model.check()
        assert agrees(notebook, model)
        assert model.name in words and model.answer in words.replace(" ", "")
        is_praised = bool(saying("checks.passed", name="momentum_step").search(words))
        assert is_praised == (model.code != WRONG)
        for eta, alpha, *_ in model.records.values():
            assert f"{eta:g}" in words and f"{alpha:g}" in words
        assert ("stopped" in words.lower().replace("stopped by", "")) == (
            not all(finished for _, _, finished, _ in model.records.values())
        )
        checklist = self.lab.cell("08-checklist")
        others = {number for *_, number in model.records.values()} - {model.number}
        for number in others:
            expect(checklist).to_contain_text(saying("cover.other_number", number=number))
        with zipfile.ZipFile(
            self.desk.path.with_name(f"{model.number}-{model.name}.zip")
        ) as packed:
            for name in (name for name in packed.namelist() if name.endswith(".ipynb")):
                assert read_work(json.loads(packed.read(name))).student.number == model.number

    def step(self, name):
        getattr(self, name)()
        self.shows()
        self.lab.until(lambda: agrees(self.desk.path, self.model), "the file to follow")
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
        assert agrees(lab.folder / name, model), name
    assert "labkit could not" not in lab.log()
