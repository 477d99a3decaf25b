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
# What Excel offers: the cells as text, as HTML and as a picture.
COPY = """async ([text, html, png]) => {
    const bytes = Uint8Array.from(atob(png), letter => letter.charCodeAt(0));
    const forms = {"text/plain": new Blob([text], {type: "text/plain"}),
                   "text/html": new Blob([html], {type: "text/html"})};
    if (png) forms["image/png"] = new Blob([bytes], {type: "image/png"});
    await navigator.clipboard.write([new ClipboardItem(forms)]);
}"""


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    with Lab(browser, tmp_path_factory.mktemp("typed")) as running:
        yield running


def write(path, code, sources):
    cells = [new_markdown_cell(source, id=f"case-{n}") for n, source in enumerate(sources)]
    cells.append(new_code_cell(code, id="code"))
    kernel = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


def picture():
    Image.new("RGB", (200, 60), "teal").save(png := io.BytesIO(), "png")
    return base64.b64encode(png.getvalue()).decode()


def rendered(lab, cell_id):
    output = lab.cell(cell_id).locator(".jp-MarkdownOutput")
    expect(output).not_to_be_empty()
    return output


def test_every_case_is_shown_as_it_was_meant_and_saved_as_it_was_typed(lab):
    write(path := lab.folder / "cases.ipynb", "import labkit", CASES)
    lab.open(path.name)
    shown = {typed: seen(rendered(lab, f"case-{n}").inner_html()) for n, typed in enumerate(CASES)}
    assert shown == {typed: squeezed(meant) for typed, meant in CASES.items()}
    lab.save()
    assert [cell.source for cell in nbformat.read(path, 4).cells[:-1]] == list(CASES)


def test_formulas_keep_their_own_signs_and_those_between_them(lab):
    write(path := lab.folder / "formulas.ipynb", "import labkit", ["$a*b*c$*$d$*$e$"])
    lab.open(path.name)
    output = rendered(lab, "case-0")
    expect(output.locator("mjx-container")).to_have_count(3)
    expect(output.locator("mjx-container").first.locator("mjx-mo")).to_have_count(2)
    expect(output.locator("em")).to_have_count(0)


def test_another_notebook_in_the_same_page_is_left_alone_until_it_imports_labkit(lab):
    write(lab.folder / "ours.ipynb", "import labkit", [PRODUCTS])
    write(lab.folder / "other.ipynb", "", [PRODUCTS])
    lab.open("ours.ipynb")
    expect(rendered(lab, "case-0")).to_have_text(PRODUCTS)
    lab.notebook("await jupyterapp.commands.execute('docmanager:open', {path: 'other.ipynb'})")
    other = lab.page.locator(".jp-NotebookPanel").last
    expect(other.locator(".jp-MarkdownOutput em")).to_have_text("16+17")
    other.locator(".jp-CodeCell .cm-content").click()
    lab.page.keyboard.insert_text("import labkit")
    expect(other.locator(".jp-MarkdownOutput")).to_have_text(PRODUCTS)


def test_a_cell_that_is_added_later_keeps_its_signs(lab):
    write(lab.folder / "added.ipynb", "import labkit", ["First"])
    lab.open("added.ipynb")
    lab.cell("code")
    lab.command("notebook:insert-cell-below")
    lab.command("notebook:change-cell-to-markdown")
    lab.page.locator(".jp-MarkdownCell .cm-content").last.click()
    lab.page.keyboard.insert_text(PRODUCTS)
    lab.page.keyboard.press("Control+Enter")
    expect(lab.page.locator(".jp-MarkdownOutput").last).to_have_text(PRODUCTS)


def paste_as_answer(desk, text, html, png):
    """Through the real clipboard. Returns the answer's cell."""
    desk.open(run=False, permissions=["clipboard-read", "clipboard-write"])
    desk.lab.page.evaluate(COPY, [text, html, png])
    cell = desk.lab.cell(desk.slot)
    cell.locator(".jp-MarkdownOutput").click()
    expect(cell.locator(".cm-content")).to_be_focused()
    desk.lab.page.keyboard.press("Control+v")
    return cell


@pytest.mark.parametrize("with_picture", [False, True])
def test_cells_pasted_from_a_spreadsheet_are_one_table(lab, with_picture):
    desk = Desk(lab, f"{with_picture}/{REPORT}")
    text = "\tE\r\nbatch\t0.1~0.3~1\r\n"
    html = "<table><tr><td><td>E<tr><td>batch<td>0.1~0.3~1</table>"
    cell = paste_as_answer(desk, text, html, picture() if with_picture else "")
    expect(cell.locator(".cm-content")).to_contain_text("batch")
    lab.page.keyboard.press("Control+Enter")
    expect(cell.locator("table")).to_be_visible()
    assert seen(cell.locator(".jp-MarkdownOutput").inner_html()) == "[|E][batch|0.1~0.3~1]"
    lab.save()
    assert desk.saved_answer() == "\tE\nbatch\t0.1~0.3~1\n"
    [page] = work_html([read_work(desk.path)])
    assert seen(page[desk.slot.removesuffix("-answer")]) == "[|E][batch|0.1~0.3~1]"


def test_a_picture_is_still_pasted_as_a_picture(lab):
    cell = paste_as_answer(Desk(lab, f"picture/{REPORT}"), "A chart", "A chart", picture())
    expect(cell.locator(".cm-content")).to_contain_text("](attachment:")
    lab.page.keyboard.press("Control+Enter")
    expect(cell.locator(".jp-MarkdownOutput img")).to_have_js_property("naturalWidth", 200)


@pytest.mark.slow
def test_notebook_7_keeps_signs_too(browser, tmp_path):
    write(tmp_path / "ours.ipynb", "import labkit", [PRODUCTS])
    with Lab(browser, tmp_path, program="notebook") as notebook_7:
        notebook_7.open("ours.ipynb")
        expect(rendered(notebook_7, "case-0")).to_have_text(PRODUCTS)
