"""From `labkit start` to the zip, with the mouse and the keyboard."""

import io
import shutil
import zipfile

import nbformat
import pytest
from browser import Lab, expect
from pypdf import PdfReader

import labkit as lk
from labkit.files import bundled
from labkit.messages import set_language, text
from labkit.notebook.records.student import seed_of
from labkit.notebook.work.required import required_in

REPORT = "08_lab_report.ipynb"
COVER = {"name": "张喆", "number": "0012345", "department": "EE", "group": "1", "date": "1 May"}


def press(cell, key):
    cell.get_by_role("button", name=text(key), exact=True).click()


def write(lab, cell_id, words):
    cell = lab.cell(cell_id)
    cell.locator(".jp-RenderedMarkdown").dblclick()
    cell.locator(".cm-content").click()
    expect(lab.page.locator(".jp-Notebook.jp-mod-editMode:visible")).to_be_visible()
    lab.page.keyboard.press("Control+a")
    lab.page.keyboard.insert_text(words)
    lab.page.keyboard.press("Control+Enter")


def sign(lab):
    lab.cell("08-setup")
    source = lab.notebook("return nb.content.activeCell.model.sharedModel.getSource()")
    for field, value in COVER.items():
        source = source.replace(f'{field}=""', f'{field}="{value}"')
    lab.notebook("nb.content.activeCell.model.sharedModel.setSource(argument)", source)


@pytest.mark.parametrize(("lang", "menu"), [("en", "File"), ("zh", "文件")])
def test_a_student_does_the_lab_and_hands_it_in(browser, tmp_path, lang, menu):
    set_language(lang)
    folder = tmp_path / "张 三" / "实验 (1)"
    with Lab(browser, folder, lang) as lab:
        page = lab.open()
        expect(page.locator(".lm-MenuBar-itemLabel").first).to_have_text(menu)
        page.locator(".jp-RenderedMarkdown a", has_text="08").click()
        page.wait_for_function("jupyterapp.shell.currentWidget.title.label.startsWith('08')")
        lab.ready()
        sign(lab)
        lab.run_all()
        assert lab.cell("08-task1").locator(".labkit-panel").bounding_box()["height"] < 600

        panels = list(required_in(folder).notebooks[REPORT.removesuffix(".ipynb")])
        for name in panels:
            cell = lab.cell(f"08-{name}")
            press(cell, "panel.record")
            expect(cell).to_contain_text(text("panel.recorded", number=1))
        cell = lab.cell("08-eta")
        before = cell.locator(".labkit-picture").get_attribute("src")
        lab.drag(cell, "eta", 40, release=False)
        expect(cell.locator(".labkit-picture")).not_to_have_attribute("src", before)
        page.mouse.up()
        press(cell, "panel.record")
        expect(cell).to_contain_text(text("panel.recorded", number=2))
        eta = float(cell.locator(".labkit-knob-eta .widget-readout").inner_text())

        checklist = lab.cell("08-checklist")
        press(checklist, "handin.check")
        cells = nbformat.read(bundled("notebooks") / lang / REPORT, 4).cells
        slots = [cell.id for cell in cells if "answer" in cell.metadata.get("tags", [])]
        expect(checklist).to_contain_text(text("handin.to_do", count=len(slots)))
        page.reload()  # the buttons must work without another Run All
        lab.ready()
        for number, slot in enumerate(slots):
            write(lab, slot, f"分析 analysis-{number}: $E$ falls.")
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
    assert f"analysis-{len(slots) - 1}" in "".join(page.extract_text() for page in pages)
    records = lk.records(elsewhere / REPORT)
    assert [record.panel for record in records] == [*panels, "eta"]
    assert {record.settings.seed for record in records} == {seed_of("0012345")}
    assert records[-1].settings.eta == eta > 0.1

    shutil.rmtree(folder)
    with Lab(browser, elsewhere) as lab:
        page = lab.open(REPORT)
        lab.notebook("await nb.sessionContext.shutdown()")
        for name in panels:
            expect(lab.cell(f"08-{name}").locator("table").first).to_be_visible()
            expect(lab.cell(f"08-{name}").locator(".jp-RenderedImage img").first).to_be_visible()
        expect(lab.cell("08-eta").locator(".jp-RenderedImage img")).to_have_count(3)
        expect(lab.cell("08-final-weights").locator("table")).to_have_count(6)
        expect(lab.cell("08-setup").locator("table")).to_contain_text("张喆")
        expect(lab.cell(slots[0])).to_contain_text("分析 analysis-0")
    assert b"vnd.jupyter.widget" not in (elsewhere / REPORT).read_bytes()
