"""Typed signs and pasted tables reach every export. page/test_dialect.py checks the screen."""

import io
from xml.etree import ElementTree

import pytest
from documents import W, part, shown, squeezed
from pypdf import PdfReader
from releases import unpacked
from typed import CASES, SIGNS, TABLES, seen

from labkit.export import dialect, markdown
from labkit.export.fragments import work_html
from labkit.export.report import WRITERS, render
from labkit.reading.cells import Cell, cells_of
from labkit.reading.versions import originals
from labkit.reading.work import read_work
from labkit.storage.ipynb import read_notebook
from lessons import build

PASTED = "\tfirst\tsecond\nbatch\t0.125\t300\nsample\t0.25\t40\n"


def answered(source):
    """A report that 0.2.0 saved, with that as its answer to question 5 and no records."""
    nb = read_notebook(unpacked("student-0.2.0") / "08_lab_report.ipynb")
    for cell in nb["cells"]:
        cell.get("outputs", []).clear()
        if cell["id"] == "08-capacity-answer":
            cell["source"] = source
    return read_work(nb)


@pytest.fixture(scope="module")
def in_the_marking_page():
    pages = work_html([answered(typed) for typed in CASES])
    return {typed: page["08-capacity"] for typed, page in zip(CASES, pages, strict=True)}


@pytest.mark.parametrize("typed", CASES)
def test_the_marker_sees_what_the_student_meant(typed, in_the_marking_page):
    assert seen(in_the_marking_page[typed]) == squeezed(CASES[typed])


@pytest.mark.parametrize("to", WRITERS)
def test_every_sign_is_in_the_document(to):
    content, warnings = render(answered("\n\n".join(SIGNS)), to)
    words = shown(content, to)
    if to == "pdf":  # typst sets the hyphen of a negative number as a true minus
        words = words.replace("−", "-")
    assert [typed for typed in SIGNS if squeezed(typed) not in words] == []
    assert warnings == []


def test_the_html_report_has_every_style_and_table():
    content, _ = render(answered("\n\nNext:\n\n".join(CASES)), "html")
    page = seen(content.decode())
    assert [typed for typed, meant in CASES.items() if squeezed(meant) not in page] == []


def test_a_pasted_table_is_a_table_in_word():
    content, _ = render(answered("\n\n".join([PASTED, *TABLES])), "docx")
    tables = [
        [["".join(cell.itertext()) for cell in row.iter(f"{W}tc")] for row in table.iter(f"{W}tr")]
        for table in ElementTree.fromstring(part(content)).iter(f"{W}tbl")
    ]
    first = tables.index([line.split("\t") for line in PASTED.splitlines()])
    heights = [len(table) for table in tables[first + 1 :]][: len(TABLES)]
    assert heights == [meant.count("[") for meant in TABLES.values()]


def test_a_pasted_table_has_its_rows_on_lines_of_their_own_in_the_pdf():
    content, _ = render(answered(PASTED), "pdf")
    pages = PdfReader(io.BytesIO(content)).pages
    lines = [line.split() for page in pages for line in page.extract_text().splitlines()]
    first = lines.index(["first", "second"])
    assert lines[first : first + 3] == [line.split() for line in PASTED.splitlines()]


def test_formulas_keep_their_own_signs_and_those_between_them():
    [page] = markdown.to_html([Cell("", "markdown", "$a*b~c$*$d$*$e$")])
    assert "<em>" not in page and page.count("</math>*<math") == 2
    assert ">a*b~c</annotation>" in page


def test_the_courses_own_text_reads_as_in_plain_markdown(monkeypatch):
    notebooks = [original.notebook for original in originals()]
    for source in build.LESSONS.glob("*.md"):
        notebooks += [build.notebook(source, lang, solved=True) for lang in ("en", "zh")]
    sources = {c.source for nb in notebooks for c in cells_of(nb) if c.kind == "markdown"}

    def pages():
        return [markdown._Cleaner(Cell("", "markdown", s), None).html() for s in sorted(sources)]

    ours = pages()
    monkeypatch.setattr(dialect, "render", lambda source, plain: plain(source))
    assert [page for page, plain in zip(ours, pages(), strict=True) if page != plain] == []
