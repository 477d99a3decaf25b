"""Typed signs and pasted tables on screen. export/test_dialect.py checks the same in exports."""

import base64
import io

import nbformat
import pytest
from browser import Lab, expect
from desk import REPORT, Desk
from documents import squeezed
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image
from typed import CASES, seen

from labkit.export.fragments import work_html
from labkit.reading.work import read_work

PRODUCTS = "4*16+17*3"
FORMULAS = "$a*b*c$*$d$*$e$"
# What Excel offers: the cells as text, as HTML and as a picture.
COPY = """async ([text, html, png]) => {
    const bytes = Uint8Array.from(atob(png), letter => letter.charCodeAt(0));
    const forms = {"text/plain": new Blob([text], {type: "text/plain"}),
                   "text/html": new Blob([html], {type: "text/html"})};
    if (png) forms["image/png"] = new Blob([bytes], {type: "image/png"});
    await navigator.clipboard.write([new ClipboardItem(forms)]);
}"""


@pytest.fixture(scope="module")
def desk(browser, tmp_path_factory):
    """One open report for all the tests, since a page is slow to load. The cases stand first."""
    with Lab(browser, tmp_path_factory.mktemp("typed")) as lab:
        desk = Desk(lab, REPORT)
        report = nbformat.read(desk.path, 4)
        report.cells[:0] = [
            *(new_markdown_cell(typed, id=f"case-{n}") for n, typed in enumerate(CASES)),
            new_markdown_cell(FORMULAS, id="formulas"),
            new_markdown_cell(PRODUCTS, id="products"),
        ]
        nbformat.write(report, desk.path)
        desk.open(run=False, permissions=["clipboard-read", "clipboard-write"])
        yield desk


@pytest.fixture
def lab(desk):
    return desk.lab


@pytest.fixture
def answer(desk):
    """The answer's cell, which gets its placeholder back after the test."""
    cell = desk.lab.cell(desk.slot)
    placeholder = desk.lab.notebook("return nb.content.activeCell.model.sharedModel.getSource()")
    yield cell
    desk.lab.cell(desk.slot)
    desk.lab.notebook("nb.content.activeCell.model.sharedModel.setSource(argument)", placeholder)
    expect(cell.locator(".jp-MarkdownOutput").locator("table, img")).to_have_count(0)


def write(path, code, sources):
    cells = [new_markdown_cell(source, id=f"case-{n}") for n, source in enumerate(sources)]
    cells.append(new_code_cell(code, id="code"))
    kernel = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


def picture():
    Image.new("RGB", (200, 60), "teal").save(png := io.BytesIO(), "png")
    return base64.b64encode(png.getvalue()).decode()


def show(lab, name):
    """Open the notebook in the same page, or bring it to the front."""
    lab.notebook("await jupyterapp.commands.execute('docmanager:open', {path: argument})", name)
    lab.page.wait_for_function(
        "name => jupyterapp.shell.currentWidget?.context?.path === name", arg=name
    )


def rendered(lab, cell_id):
    output = lab.cell(cell_id).locator(".jp-MarkdownOutput")
    expect(output).not_to_be_empty()
    return output


def expect_to_show(lab, cell_id, meant):
    """JupyterLab may draw a cell in its own way first, before the plugin draws it again."""
    output = rendered(lab, cell_id)
    lab.until(lambda: seen(output.inner_html()) == squeezed(meant), f"{cell_id} to be {meant!r}")


def test_every_case_is_shown_as_it_was_meant_and_saved_as_it_was_typed(desk, lab):
    for number, meant in enumerate(CASES.values()):
        expect_to_show(lab, f"case-{number}", meant)
    lab.save()
    assert [cell.source for cell in nbformat.read(desk.path, 4).cells[: len(CASES)]] == list(CASES)


def test_formulas_keep_their_own_signs_and_those_between_them(lab):
    output = rendered(lab, "formulas")
    expect(output.locator("mjx-container")).to_have_count(3)
    expect(output.locator("mjx-container").first.locator("mjx-mo")).to_have_count(2)
    expect(output.locator("em")).to_have_count(0)


def test_another_notebook_in_the_same_page_is_left_alone_until_it_imports_labkit(lab):
    write(lab.folder / "other.ipynb", "", [PRODUCTS])
    expect(rendered(lab, "products")).to_have_text(PRODUCTS)
    show(lab, "other.ipynb")
    try:
        other = lab.page.locator(".jp-NotebookPanel").last
        expect(other.locator(".jp-MarkdownOutput em")).to_have_text("16+17")
        other.locator(".jp-CodeCell .cm-content").click()
        lab.page.keyboard.insert_text("import labkit")
        expect(other.locator(".jp-MarkdownOutput")).to_have_text(PRODUCTS)
    finally:
        show(lab, REPORT)


def test_a_cell_that_is_added_later_keeps_its_signs(lab):
    lab.cell("products")
    lab.command("notebook:insert-cell-below")
    lab.command("notebook:change-cell-to-markdown")
    added = lab.cell(lab.notebook("return nb.content.activeCell.model.id"))
    added.locator(".cm-content").click()
    lab.page.keyboard.insert_text(PRODUCTS)
    lab.page.keyboard.press("Control+Enter")
    expect(added.locator(".jp-MarkdownOutput")).to_have_text(PRODUCTS)


def paste(page, cell, text, html, png):
    """Through the real clipboard."""
    page.evaluate(COPY, [text, html, png])
    cell.locator(".jp-MarkdownOutput").click()
    expect(cell.locator(".cm-content")).to_be_focused()
    page.keyboard.press("Control+v")


@pytest.mark.parametrize("with_picture", [False, True])
def test_cells_pasted_from_a_spreadsheet_are_one_table(desk, lab, answer, with_picture):
    text = "\tE\r\nbatch\t0.1~0.3~1\r\n"
    html = "<table><tr><td><td>E<tr><td>batch<td>0.1~0.3~1</table>"
    paste(lab.page, answer, text, html, picture() if with_picture else "")
    expect(answer.locator(".cm-content")).to_contain_text("batch")
    lab.page.keyboard.press("Control+Enter")
    expect(answer.locator("table")).to_be_visible()
    assert seen(answer.locator(".jp-MarkdownOutput").inner_html()) == "[|E][batch|0.1~0.3~1]"
    lab.save()
    assert desk.saved_answer() == "\tE\nbatch\t0.1~0.3~1\n"
    [page] = work_html([read_work(desk.path)])
    assert seen(page[desk.slot.removesuffix("-answer")]) == "[|E][batch|0.1~0.3~1]"


def test_a_picture_is_still_pasted_as_a_picture(lab, answer):
    paste(lab.page, answer, "A chart", "A chart", picture())
    expect(answer.locator(".cm-content")).to_contain_text("](attachment:")
    lab.page.keyboard.press("Control+Enter")
    expect(answer.locator(".jp-MarkdownOutput img")).to_have_js_property("naturalWidth", 200)


@pytest.mark.slow
def test_notebook_7_keeps_signs_too(browser, tmp_path):
    write(tmp_path / "ours.ipynb", "import labkit", [PRODUCTS])
    with Lab(browser, tmp_path, program="notebook") as notebook_7:
        notebook_7.open("ours.ipynb")
        expect(rendered(notebook_7, "case-0")).to_have_text(PRODUCTS)
