"""Nothing that the teacher typed is ever lost."""

import re
import zipfile
from pathlib import Path

import nbformat
import openpyxl
import pytest

from labkit.handout.folder import init
from labkit.marking.collect import intake
from labkit.marking.grade import grade, update
from labkit.messages import LabError, speaking


@pytest.fixture
def graded(office, report, pdfs):
    office.put("a.ipynb", report())
    office.put("b.ipynb", report("李四", "0002"))
    office.grade()
    return office


def late(office, report):
    office.put("c.ipynb", report("=1+1", "202612345678901234"))


def test_numbers_stay_text_and_nothing_of_a_students_is_a_formula(office, report, pdfs):
    late(office, report)
    office.put("=cmd.ipynb", report())
    office.put("=SUM(1).docx", b"")
    office.grade()
    office.grade()
    found = [(number, row["Name"]) for number, row in office.rows().items()]
    assert found == [("0001", "Student A"), ("202612345678901234", "=1+1")]
    cells = [c for sheet in openpyxl.load_workbook(office.book) for row in sheet for c in row]
    assert [c.value[:9] for c in cells if c.data_type == "f"] == ["=IF(COUNT"] * 2


def test_a_pdf_is_made_again_only_when_its_mark_changes(graded, pdfs):
    graded.mark("0001", 8, "Good")
    graded.grade()
    saved = graded.book.read_bytes()
    graded.grade()
    assert graded.book.read_bytes() == saved
    graded.mark("0001", 9, "Good")
    graded.grade()
    assert pdfs == [("0001", "33.3", "Good"), ("0001", "37.3", "Good")]


@pytest.mark.parametrize("mark", [None, 85, "good"])
def test_a_missing_or_impossible_mark_withdraws_the_pdf(graded, mark):
    graded.mark("0001", 8)
    graded.grade()
    with graded.editing() as (_, cell):
        cell("0001", "08-step-size").value = mark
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
    assert pdfs == [("0001", "52", "Good"), ("0002", "优", "")]


def test_a_student_whose_file_has_vanished_keeps_their_marks_and_gets_their_pdf(graded, pdfs):
    graded.mark("0001", 8, "Good")
    (graded.inbox / "a.ipynb").unlink()
    graded.grade()
    row = graded.rows()["0001"]
    assert (row["Experiments"], row["08-step-size"]) == (3.2, 8) and "no longer" in row[
        "Submission"
    ]
    assert pdfs == [("0001", "33.3", "Good")]


def test_newer_work_keeps_the_marks_but_waits_for_a_recheck(graded, report, pdfs):
    graded.mark("0001", 8)
    graded.put("a.ipynb", report(answer="Second"))
    graded.put("b.ipynb", report("李四", "0002", preset=True))
    graded.grade()
    graded.grade()
    rows = graded.rows()
    assert "changed after it was marked" in rows["0001"]["Recheck"]
    assert (rows["0001"]["08-step-size"], rows["0002"]["Recheck"], pdfs) == (8, None, [])
    with graded.editing() as (_, cell):
        cell("0001", "Recheck").value = None
    graded.grade()
    assert pdfs == [("0001", "33.3", "")]


def test_marks_follow_their_questions_when_the_list_changes(graded, tmp_path, pdfs):
    graded.mark("0001", 8)
    with graded.editing() as (_, cell):
        cell("0001", "08-step-size").value = 1
    init(tmp_path / "course", "zh")
    path = tmp_path / "course" / "08_lab_report.ipynb"
    changed = path.read_text(encoding="utf-8").replace(
        '"08-step-size-question"', '"08-new-question"'
    )
    path.write_text(changed.replace('"08-step-size-answer"', '"08-new-answer"'), encoding="utf-8")
    graded.grade(course=path.parent)
    row = graded.rows()["0001"]
    assert [row["08-step-size"], row["08-stopping"], row["08-new"]] == [1, 8, None]
    assert not row["Total"] and not pdfs
    with graded.editing() as (_, cell):
        cell("0001", "08-new").value = 8
    graded.grade(course=path.parent)
    assert pdfs == [("0001", "33.3", "")]


def test_a_renamed_column_is_kept_and_pointed_out(graded):
    graded.mark("0001", 8, "Good")
    with graded.editing() as (book, cell):
        book.active.cell(1, cell("0001", "Comment").column).value = "Remarks"
        book.active.cell(1, cell("0001", "08-step-size").column).value += "\nrate"
    assert graded.grade().count("was not found") == 1
    assert graded.rows()["0001"]["Remarks"] == "Good" and graded.rows()["0001"]["Total"] == 33.3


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
        cell("0001", "08-step-size").value = 2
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
    assert (rows["0001"]["08-step-size"], rows["0001"]["Bonus"]) == (8, 5)
    assert "has 2" in rows["0001"]["Recheck"]
    assert openpyxl.load_workbook(graded.book)["Mine"]["A1"].value == "notes"
    assert [path.name for path in graded.out.glob("*.xlsx")] == ["gradebook.xlsx"]
    assert ("202612345678901234", "25.3", "Beside it") in pdfs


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
    calculate(graded, b"4+4", 8)
    graded.grade()
    late(graded, report)
    graded.grade()
    assert pdfs == [("0001", "33.3", "")] and list(graded.out.glob("marked/0001*"))


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        ("cut", "is damaged"),
        ("empty", "is damaged"),
        ("newer", "has format 3"),
        ("heading", "lost its heading"),
    ],
)
def test_a_gradebook_that_cannot_be_understood_is_left_as_it_is(graded, harm, words):
    with graded.editing() as (book, _):
        book["labkit"]["B1"] = 3 if harm == "newer" else 1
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
    at = [cell.id for cell in notebook.cells].index("08-step-size-question")
    notebook.cells[at:at] = [
        nbformat.v4.new_markdown_cell(words, id=id, metadata={"tags": [tag]})
        for words, id, tag in [("Why?", "08-why", "question"), ("", "decade", "answer")]
    ]
    nbformat.write(notebook, path)
    graded.grade(course=path.parent)
    with graded.editing() as (_, cell):
        cell("0001", "08-why").value = 3
        numbers = [
            cell("0001", id).offset(-1).value.split()[0] for id in ("08-why", "08-step-size")
        ]
    graded.grade(course=path.parent)
    row = graded.rows()["0001"]
    assert [row["08-why"], row["08-step-size"]] == [3, 8]
    assert numbers[0] != numbers[1]


def calculate(office, formula, result):
    """As a spreadsheet would have saved the formula that ends so."""
    with zipfile.ZipFile(office.book) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    empty = re.escape(formula) + rb"</f><v ?(/>|></v>)"
    filled = {n: re.sub(empty, formula + b"</f><v>%g</v>" % result, p) for n, p in parts.items()}
    assert filled != parts
    office.book.write_bytes(office.zipped(filled))


@pytest.mark.parametrize(
    ("heading", "typed"),
    [("Total", 850), ("Total", -1), ("Total", "850分"), ("Penalty", -10), ("Experiments", 101)],
)
def test_every_mark_is_held_to_its_range(graded, pdfs, heading, typed):
    graded.mark("0001", 8)
    with graded.editing() as (_, cell):
        cell("0001", heading).value = typed
        where = cell("0001", heading).coordinate
    graded.grade()
    assert not pdfs and f"No usable mark in {where}" in graded.problems()[0][2]


def test_a_penalty_comes_off_the_total_and_is_named_on_the_cover(graded, pdfs):
    graded.mark("0001", 8, "Late")
    graded.mark("0002", 1)
    with graded.editing() as (_, cell):
        cell("0001", "Penalty").value = cell("0002", "Penalty").value = 10
    graded.grade()
    assert pdfs[0] == ("0001", "23.3", "Late\nPenalty: 10 taken off the total.")
    assert pdfs[1][1] == "0"


def test_a_number_taken_off_in_the_totals_formula_becomes_a_penalty(graded, pdfs):
    graded.mark("0001", 8)
    with graded.editing() as (_, cell):
        cell("0001", "Total").value += "-10"
        cell("0001", "Experiments").value = 50
    graded.grade()
    assert graded.rows()["0001"]["Penalty"] == 10 and pdfs[0][1] == "42"


def test_a_teachers_formula_does_not_outlive_the_marks_that_it_was_worked_out_from(graded, pdfs):
    graded.mark("0001", 8)
    with graded.editing() as (_, cell):
        cell("0001", "Total").value = "=C2*10"
    calculate(graded, b"C2*10", 32)
    graded.grade()
    assert pdfs == [("0001", "32", "")]
    rules = "[weights]\nexperiments = 1\n[notebooks.08_lab_report]\neta = 20\n"
    (graded.out / "required.toml").write_text(rules, encoding="utf-8")
    assert "Experiments changed since the last run (2): 0001 (3.2 → 5)" in graded.grade()
    assert graded.released() == ["0002-李四.pdf"]


def test_the_output_folder_remembers_its_course_and_roster(graded, tmp_path):
    course = tmp_path / "course"
    init(course, "en")
    rules = "[weights]\nexperiments = 1\n[notebooks.08_lab_report]\neta = 2\n"
    (course / "required.toml").write_text(rules, encoding="utf-8")
    backup = (course / "08_lab_report.ipynb").read_bytes().replace(b"08-stopping", b"08-old")
    (course / "zz backup").mkdir()
    (course / "zz backup" / "08_lab_report.ipynb").write_bytes(backup)
    roster = graded.roster("0001,Student A", "0002,李四", "0003,王五")
    assert f"Course: – → {course}" in graded.grade(course=course, roster=roster)
    assert "changed" not in "\n".join(grade(None, graded.out))
    rows = graded.rows()
    assert (rows["0001"]["Total"], rows["0003"]["Submission"]) == (50, "missing")
    assert "08-old" not in rows["0001"]
    course.rename(tmp_path / "moved")
    with pytest.raises(LabError, match="was used last time"):
        graded.grade()
    assert "Total changed since the last run (2): 0001 (50 → –)" in graded.grade(forget=["course"])


def test_the_pdfs_are_packed_for_one_upload_and_the_pack_is_never_outdated(office, signed, pdfs):
    moodle = "李四_3310450_assignsubmission_file_"
    office.put(f"{moodle}/mine.ipynb", signed("李四", "0002"))
    office.put("a.ipynb", signed("a/b:c", "CON.1"))
    office.grade()
    office.mark("0002", 8)
    office.mark("CON.1", 8)
    office.grade()
    with zipfile.ZipFile(office.out / "marked.zip") as packed:
        assert packed.namelist() == [f"{moodle}/0002-李四.pdf", "_CON.1-a_b_c.pdf"]
    office.mark("0002", 9)
    update(office.out)  # as the page does, which makes no PDF by itself
    assert office.released() == ["_CON.1-a_b_c.pdf"] and not (office.out / "marked.zip").exists()


def test_a_second_run_reads_only_what_is_new(graded, report, monkeypatch):
    read, real = [], intake.open_work
    monkeypatch.setattr(intake, "open_work", lambda *given: read.append(1) or real(*given))
    graded.grade()
    assert not read
    late(graded, report)
    graded.grade()
    assert len(read) == 1


def test_a_row_that_the_teacher_added_is_listed_until_its_work_comes(graded, signed):
    with graded.editing() as (book, cell):
        book.active["A4"], book.active["A5"] = "0003", "Average"
        cell("0003", "Name").value = "Wang Wu"
    graded.mark("0003", 8)
    graded.grade()
    assert "nothing was handed in under this number" in graded.problems()[0][2]
    graded.put("c.ipynb", signed("王五", "0003"))
    graded.grade()
    with graded.editing() as (_, cell):
        cell("0003", "Recheck").value = None
    graded.grade()
    assert graded.released() == ["0003-Wang Wu.pdf"] and not graded.problems()
