"""From `labkit start` to the zip, with the mouse and the keyboard."""

import io
import shutil
import zipfile

import pytest
from browser import Lab, expect
from cures import cures_of
from pypdf import PdfReader
from releases import unpacked

import labkit as lk
from labkit.messages import set_language, text
from labkit.notebook.panels.sliders import written
from labkit.reading.required_file import required_in
from labkit.storage.student import seed_of
from lessons import build

pytestmark = pytest.mark.slow
REPORT = "08_lab_report.ipynb"
COVER = {"name": "张喆", "number": "0012345", "department": "EE", "group": "1", "date": "1 May"}
# What that student's searches find. A string is a prediction, which moves the sliders itself.
MOVES = {
    "eta": [{"eta": eta} for eta in (0.003, 0.1, 3)],
    "alpha": ["about 350", {"alpha": 0.99}],
    "stopping": [{"max_epochs": 30}, {"max_epochs": 3000, "epsilon": 0.1}],
    "init": ["no better", {"init": (-10, 10)}, {"init": (-1, 1)}],
    "modes": [{"reduce": "sum"}, {"reduce": "mean"}],
    "unseen": [{}, "both rise"],
}


def press(cell, key):
    cell.get_by_role("button", name=text(key), exact=True).click()


def retype(lab, cell_id, source):
    lab.cell(cell_id).locator(".cm-line").first.click()
    lab.page.keyboard.press("Control+a")
    lab.page.keyboard.insert_text(source)


def run_report(lab):
    """Press the bar's button, and wait for the last cell's. A saved output has no button."""
    lab.page.get_by_role("button", name=text("page.run")).click()

    def has_button():  # the cell leaves the screen as the outputs above it grow
        return lab.cell("08-checklist").get_by_role("button", name=text("handin.hand_in")).count()

    lab.until(has_button, "the checklist")


def record(lab, name, values):
    cell = lab.cell(f"08-{name}")
    if isinstance(values, str):
        cell.locator(".labkit-prediction input").click()
        lab.page.keyboard.type(values)
        press(cell, "panel.try_it")
        expect(cell.locator(".labkit-prediction input")).to_be_hidden()
        values = {}
    for knob, value in values.items():
        if knob in ("case", "cause"):
            cell.locator(f".labkit-knob-{knob} select").select_option(label=value)
        elif isinstance(value, str):
            cell.get_by_role("button", name=text(f"settings.choice_{value}"), exact=True).click()
        else:
            lab.type_number(cell, knob, written(value))
    press(cell, "panel.record")
    return cell


def moves_of(number):
    """With the two sizes of network and the three cures that this student would find."""
    base = lk.Settings(max_epochs=3000, epsilon=0.01, seed=seed_of(number))
    sizes = range(1, 17)
    fewest = next(
        n for n in sizes if lk.train(lk.load("table1"), base.replace(hidden=n)).stop == "epsilon"
    )
    return MOVES | {
        "hidden": [{"hidden": fewest - 1}, {"hidden": fewest}],
        "diagnosis": cures_of(number),
    }


def test_a_student_does_the_whole_lab_in_chinese_and_hands_it_in(browser, tmp_path):
    set_language("zh")
    folder = tmp_path / "张 三" / "实验 (1)"
    solved = build.notebook(build.LESSONS / "08_lab_report.md", "zh", solved=True).cells
    slots = [cell.id for cell in solved if "answer" in cell.metadata.get("tags", [])]
    with Lab(browser, folder, "zh") as lab:
        page = lab.open()
        expect(page.locator(".lm-MenuBar-itemLabel").first).to_have_text("文件")
        page.locator(".jp-RenderedMarkdown a[href*='08_lab']").first.click()
        page.wait_for_function("jupyterapp.shell.currentWidget.title.label.startsWith('08')")
        lab.ready()
        for cell in solved:
            if cell.id == "08-setup":
                for field, value in COVER.items():
                    cell.source = cell.source.replace(f'{field}=""', f'{field}="{value}"')
            if {"setup", "exercise"} & set(cell.metadata.get("tags", [])):
                retype(lab, cell.id, cell.source)
        run_report(lab)
        expect(lab.cell("08-task1").locator(".labkit-picture")).to_be_visible()
        assert lab.cell("08-task1").locator(".labkit-panel").bounding_box()["height"] < 600

        made, moves = [], moves_of(COVER["number"])
        for name in required_in(folder).needs[REPORT.removesuffix(".ipynb")]:
            needs = lab.cell(f"08-{name}").locator(".labkit-needs")
            for number, values in enumerate(moves.get(name, [{}]), start=1):
                expect(needs).not_to_have_text("")
                cell = record(lab, name, values)
                expect(cell).to_contain_text(text("panel.recorded", number=number))
                made.append((name, values))
            expect(needs).to_have_text("")

        checklist = lab.cell("08-checklist")
        press(checklist, "handin.check")
        expect(checklist).to_contain_text(text("handin.to_do", count=len(slots)))
        checklist.get_by_role("link", name=text("requirements.unanswered", number=2)).click()
        expect(page.locator(".jp-Cell.jp-mod-active:visible")).to_contain_text("问题 2")
        expect(page.locator(".jp-Cell.jp-mod-active:visible")).to_be_in_viewport()
        lab.reload()  # the buttons must work without another Run All
        for number, slot in enumerate(slots):
            answer = lab.cell(slot)
            answer.locator(".jp-MarkdownOutput").click()
            expect(answer.locator(".cm-content")).to_be_focused()
            lab.page.keyboard.insert_text(f"分析 analysis-{number}: $E$ falls.")
        checklist = lab.cell("08-checklist")
        press(checklist, "handin.hand_in")
        expect(checklist).to_contain_text("0012345-张喆.zip")
        expect(checklist).to_contain_text(text("handin.complete"))
        expect(page.locator(".jp-Notification-Toast, .jp-toast-message, .jp-Dialog")).to_have_count(
            0
        )
        assert not lab.outside

    elsewhere = tmp_path / "elsewhere"
    with zipfile.ZipFile(folder / "0012345-张喆.zip") as archive:
        (pdf,) = (name for name in archive.namelist() if name.endswith(".pdf"))
        pages = PdfReader(io.BytesIO(archive.read(pdf))).pages
        archive.extract(REPORT, elsewhere)
    words = "".join(page.extract_text() for page in pages)
    assert all(f"analysis-{number}" in words for number in range(len(slots)))
    records = lk.records(elsewhere / REPORT)
    assert [record.panel for record in records] == [name for name, _ in made]
    for record_, (_, values) in zip(records, made, strict=True):
        if isinstance(values, str):
            assert values in record_.results.values()
        if isinstance(values, str) or record_.panel == "diagnosis":
            continue
        assert {knob: getattr(record_.settings, knob) for knob in values} == {
            knob: (value,) if knob == "hidden" else value for knob, value in values.items()
        }
    own_seeds = {r.settings.seed for r in records if r.runs and r.panel != "diagnosis"}
    assert own_seeds == {seed_of("0012345")}
    assert b"vnd.jupyter.widget" not in (elsewhere / REPORT).read_bytes()

    shutil.rmtree(folder)
    shutil.copytree(unpacked("work-0.1.0") / "zh", elsewhere / "old")
    with Lab(browser, elsewhere) as lab:
        lab.open(REPORT)
        for name in dict(made):
            expect(lab.cell(f"08-{name}").locator("table").first).to_be_visible()
            expect(lab.cell(f"08-{name}").locator(".jp-RenderedImage img").first).to_be_visible()
        expect(lab.cell("08-eta").locator(".jp-RenderedImage img")).to_have_count(4)
        expect(lab.cell("08-final-weights").locator("table").first).to_be_visible()
        expect(lab.cell("08-setup").locator("table")).to_contain_text("张喆")
        expect(lab.cell(slots[0])).to_contain_text("分析 analysis-0")

        before = lk.records(old := elsewhere / "old" / REPORT)
        lab.open(f"old/{REPORT}")
        run_report(lab)
        expect(lab.cell("08-checklist")).to_contain_text(text("handin.complete"))
        expect(lab.cell("08-eta").locator(".labkit-shelf tbody tr")).to_have_count(3)
        lab.save()
        assert [record.id for record in lk.records(old)] == [record.id for record in before]
