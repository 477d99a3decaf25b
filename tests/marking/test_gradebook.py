"""Nothing that the teacher typed is ever lost."""

import re
import zipfile
from pathlib import Path

import nbformat
import openpyxl
import pytest
from pypdf import PdfReader

from labkit.handout.folder import init
from labkit.marking import reports
from labkit.messages import LabError, speaking


@pytest.fixture
def pdfs(monkeypatch):
    """The marks and comments that go onto covers, for tests that need no real PDF."""
    made = []

    def render(work, to, mark, comment):
        made.append((work.student.number, mark, comment))
        return b"%PDF", []

    monkeypatch.setattr(reports, "render", render)
    return made


@pytest.fixture
def graded(office, report, pdfs):
    office.put("a.ipynb", report())
    office.put("b.ipynb", report("李四", "0002"))
    office.grade()
    return office


def late(office, report):
    office.put("c.ipynb", report("=1+1", "202612345678901234"))


def test_numbers_stay_text_and_nothing_of_a_students_is_a_formula(office, report):
    late(office, report)
    office.put("=cmd.ipynb", report())
    office.put("=SUM(1).docx", b"")
    office.grade()
    office.grade()
    found = [(number, row["Name"]) for number, row in office.rows().items()]
    assert found == [("0001", "Student A"), ("202612345678901234", "=1+1")]
    cells = [c for sheet in openpyxl.load_workbook(office.book) for row in sheet for c in row]
    assert [c.value[:9] for c in cells if c.data_type == "f"] == ["=IF(COUNT"] * 2


def test_a_filled_in_row_gets_its_pdf_with_the_mark_and_the_comment(office, handed_in, report):
    office.put(handed_in.name, handed_in.read_bytes())
    office.put("a.ipynb", report())
    office.grade()
    office.mark("00123", 8.5, "分析透彻 #1 $x$")
    office.grade()
    [pdf] = office.out.glob("marked/*")
    cover = "".join(PdfReader(pdf).pages[0].extract_text().split())
    assert pdf.name == "00123-张三.pdf" and "92.5" in cover and "分析透彻#1$x$" in cover
    assert office.rows()["00123"]["Total"] == (100 + 85) / 2


def test_a_pdf_is_made_again_only_when_its_mark_changes(graded, pdfs):
    graded.mark("0001", 8, "Good")
    graded.grade()
    saved = graded.book.read_bytes()
    graded.grade()
    assert graded.book.read_bytes() == saved
    graded.mark("0001", 9, "Good")
    graded.grade()
    assert pdfs == [("0001", "43.1", "Good"), ("0001", "48.1", "Good")]


@pytest.mark.parametrize("mark", [None, 85, "good"])
def test_a_missing_or_impossible_mark_withdraws_the_pdf(graded, mark):
    graded.mark("0001", 8)
    graded.grade()
    with graded.editing() as (_, cell):
        cell("0001", "08-eta").value = mark
    assert "No marked report yet for 0001" in graded.grade()
    assert not list(graded.out.glob("marked/*")) and list(graded.out.glob("backups/0001*.pdf"))
    assert len(graded.problems()) == (mark is not None)


def test_sorting_extra_columns_sheets_and_formulas_all_survive(graded, report, pdfs):
    graded.mark("0001", 8, "Good")
    with graded.editing() as (book, cell):
        sheet = book.active
        first, second = ([c.value for c in sheet[row]] for row in (2, 3))
        for row, values in ((2, second), (3, first)):
            for column, value in enumerate(values, 1):
                sheet.cell(row, column).value = value
        sheet.insert_cols(5)
        sheet["E1"], sheet["E2"], sheet["E3"] = "Attendance", 3, "=C3*2"
        cell("0001", "Experiments").value = 50
        cell("0002", "Total").value = "优"
        sheet["C4"] = "=AVERAGE(C2:C3)"
        book.create_sheet("Mine")["B2"] = "notes"
        sheet.title = "一班"
        sheet.insert_rows(1)
        sheet["A1"] = "Autumn term"
    late(graded, report)
    with speaking("zh"):
        graded.grade()
    book = openpyxl.load_workbook(graded.book)
    rows = list(book["一班"].values)
    assert [row[0] for row in rows] == [
        "Autumn term",
        "学号",
        "0002",
        "0001",
        None,
        "202612345678901234",
    ]
    assert [row[4] for row in rows[1:4]] == ["Attendance", 3, "=C3*2"]
    assert (rows[4][2], book["Mine"]["B2"].value) == ("=AVERAGE(C2:C3)", "notes")
    assert pdfs == [("0002", "优", ""), ("0001", "65", "Good")]


def test_a_student_whose_file_has_vanished_keeps_their_marks_and_gets_their_pdf(graded, pdfs):
    graded.mark("0001", 8, "Good")
    (graded.inbox / "a.ipynb").unlink()
    graded.grade()
    row = graded.rows()["0001"]
    assert (row["Experiments"], row["08-eta"]) == (6.2, 8) and "no longer" in row["Submission"]
    assert pdfs == [("0001", "43.1", "Good")]


def test_newer_work_keeps_the_marks_but_waits_for_a_recheck(graded, report, pdfs):
    graded.mark("0001", 8)
    graded.put("a.ipynb", report(answer="Second"))
    graded.put("b.ipynb", report("李四", "0002", preset=True))
    graded.grade()
    graded.grade()
    rows = graded.rows()
    assert "changed after it was marked" in rows["0001"]["Recheck"]
    assert (rows["0001"]["08-eta"], rows["0002"]["Recheck"], pdfs) == (8, None, [])
    with graded.editing() as (_, cell):
        cell("0001", "Recheck").value = None
    graded.grade()
    assert pdfs == [("0001", "43.1", "")]


def test_marks_follow_their_questions_when_the_list_changes(graded, tmp_path, pdfs):
    graded.mark("0001", 8)
    with graded.editing() as (_, cell):
        cell("0001", "08-eta").value = 1
    init(tmp_path / "course", "zh")
    path = tmp_path / "course" / "08_lab_report.ipynb"
    changed = path.read_text(encoding="utf-8").replace('"08-eta-question"', '"08-new-question"')
    path.write_text(changed.replace('"08-eta-answer"', '"08-new-answer"'), encoding="utf-8")
    graded.grade(course=path.parent)
    row = graded.rows()["0001"]
    assert [row["08-eta"], row["08-alpha"], row["08-new"]] == [1, 8, None]
    assert not row["Total"] and not pdfs
    with graded.editing() as (_, cell):
        cell("0001", "08-new").value = 8
    graded.grade(course=path.parent)
    assert pdfs == [("0001", "43.1", "")]


def test_a_renamed_column_is_kept_and_pointed_out(graded):
    graded.mark("0001", 8, "Good")
    with graded.editing() as (book, cell):
        book.active.cell(1, cell("0001", "Comment").column).value = "Remarks"
        book.active.cell(1, cell("0001", "08-eta").column).value += "\nrate"
    assert graded.grade().count("was not found") == 1
    assert graded.rows()["0001"]["Remarks"] == "Good" and graded.rows()["0001"]["Total"] == 43.1


def test_a_mended_problem_leaves_the_list_unless_the_teacher_wrote_beside_it(graded):
    for name in "xyz":
        graded.put(f"{name}.docx", b"")
    graded.grade()
    with graded.editing() as (book, _):
        book["Problems"]["D3"] = "Asked on Monday"
    (graded.inbox / "x.docx").unlink()
    (graded.inbox / "y.docx").unlink()
    graded.grade()
    assert [(kind, why[:6], note) for kind, _, why, note in graded.problems()] == [
        ("no longer so", "y.docx", "Asked on Monday"),
        ("unreadable", "z.docx", None),
    ]


@pytest.fixture(params=["marker", "replace", "read_bytes"])
def lock(request, graded):
    """As Excel locks the gradebook on a Mac, on Windows, and within OneDrive."""
    marker, patch = graded.out / "~$gradebook.xlsx", pytest.MonkeyPatch()

    def switch(on):
        patch.undo()
        marker.unlink(missing_ok=True)
        if on and request.param == "marker":
            marker.touch()
        elif on:
            real = getattr(Path, request.param)

            def denied(*paths):
                if paths[-1] == graded.book:
                    raise PermissionError(13, "Permission denied")
                return real(*paths)

            patch.setattr(Path, request.param, denied)

    yield switch
    patch.undo()


def test_what_is_typed_in_a_locked_gradebook_and_beside_it_is_merged(graded, report, lock, pdfs):
    side = graded.out / "gradebook-new-1.xlsx"
    graded.mark("0002", 5, "Saved early")
    late(graded, report)
    lock(True)
    assert side.name in graded.grade()
    graded.mark("0001", 8, "In the locked one")
    with graded.editing() as (_, cell):
        cell("0002", "Comment").value = "Reworded"
    graded.mark("202612345678901234", 6, "Beside it", side)
    with graded.editing(side) as (book, cell):
        cell("0001", "08-eta").value = 2
        book.active["Z1"], book.active["Z2"] = "Bonus", 5
        book.create_sheet("Mine")["A1"] = "notes"
    said = graded.grade()  # still locked
    lock(False)
    assert (said + graded.grade()).count("keeps its value") == 1
    rows = graded.rows()
    assert [row["Comment"] for row in rows.values()] == [
        "In the locked one",
        "Reworded",
        "Beside it",
    ]
    assert (rows["0001"]["08-eta"], rows["0001"]["Bonus"]) == (8, 5)
    assert "has 2" in rows["0001"]["Recheck"]
    assert openpyxl.load_workbook(graded.book)["Mine"]["A1"].value == "notes"
    assert [path.name for path in graded.out.glob("*.xlsx")] == ["gradebook.xlsx"]
    assert ("202612345678901234", "33.1", "Beside it") in pdfs


def test_a_note_below_the_copys_table_never_lands_in_a_late_students_marks(graded, report):
    late(graded, report)
    (graded.out / "~$gradebook.xlsx").touch()
    graded.grade()
    with graded.editing(graded.out / "gradebook-new-1.xlsx") as (book, _):
        book.active["E5"] = 7
    (graded.out / "~$gradebook.xlsx").unlink()
    graded.put("d.ipynb", report("Student D", "0004"))
    graded.grade()
    book = openpyxl.load_workbook(graded.book)
    assert (book.active["E5"].value, book["gradebook-new-1"]["E5"].value) == (None, 7)


def test_the_teacher_may_go_on_with_the_copy_in_place_of_the_gradebook(graded, report):
    late(graded, report)
    (graded.out / "~$gradebook.xlsx").touch()
    graded.grade()
    (graded.out / "~$gradebook.xlsx").unlink()
    graded.book.unlink()
    graded.mark("0001", 8, "Good", graded.out / "gradebook-new-1.xlsx")
    graded.grade()
    assert graded.rows()["0001"]["Comment"] == "Good"


def test_a_mark_that_is_a_formula_counts_on_later_runs_too(graded, report, pdfs):
    graded.mark("0001", "=4+4")
    with zipfile.ZipFile(graded.book) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    calculated = {n: re.sub(rb"(4\+4</f>)<v ?/>", rb"\1<v>8</v>", p) for n, p in parts.items()}
    graded.book.write_bytes(graded.zipped(calculated))  # as a spreadsheet would have saved it
    graded.grade()
    late(graded, report)
    graded.grade()
    assert pdfs == [("0001", "43.1", "")] and list(graded.out.glob("marked/0001*"))


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        ("cut", "is damaged"),
        ("empty", "is damaged"),
        ("newer", "has format 2"),
        ("heading", "lost its heading"),
    ],
)
def test_a_gradebook_that_cannot_be_understood_is_left_as_it_is(graded, harm, words):
    with graded.editing() as (book, _):
        book["labkit"]["B1"] = 2 if harm == "newer" else 1
        book.active["A1"] = None
    content = graded.book.read_bytes()[: {"cut": 900, "empty": 0}.get(harm)]
    graded.book.write_bytes(content)
    with pytest.raises(LabError, match=words):
        graded.grade()
    assert graded.book.read_bytes() == content


def test_an_added_question_without_a_number_has_a_column_of_its_own(graded, tmp_path):
    graded.mark("0001", 8)
    init(tmp_path / "course", "en")
    path = tmp_path / "course" / "08_lab_report.ipynb"
    notebook = nbformat.read(path, 4)
    at = [cell.id for cell in notebook.cells].index("08-eta-question")
    notebook.cells[at:at] = [
        nbformat.v4.new_markdown_cell(words, id=id, metadata={"tags": [tag]})
        for words, id, tag in [("Why?", "08-why", "question"), ("", "decade", "answer")]
    ]
    nbformat.write(notebook, path)
    graded.grade(course=path.parent)
    with graded.editing() as (_, cell):
        cell("0001", "08-why").value = 3
        numbers = [cell("0001", id).offset(-1).value.split()[0] for id in ("08-why", "08-eta")]
    graded.grade(course=path.parent)
    row = graded.rows()["0001"]
    assert [row["08-why"], row["08-eta"]] == [3, 8]
    assert numbers[0] != numbers[1]
