"""The gradebook is an export. What is typed in it is imported, and nothing typed is ever lost."""

import re
import shutil
import zipfile
from pathlib import Path

import nbformat
import openpyxl
import pytest
from wording import saying

from labkit.handout.folder import init
from labkit.marking.collect import notebook_store
from labkit.marking.grade import grade, update
from labkit.marking.importing import migration
from labkit.marking.importing.edits import Export
from labkit.messages import LabError, speaking, text

Q = "08-step-size"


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
    assert [c.value[:9] for c in cells if c.data_type == "f"] == []


def test_a_pdf_is_made_again_only_when_its_mark_changes(graded, pdfs):
    graded.mark("0001", 8, "Good")
    graded.grade()
    saved = graded.book.read_bytes()
    graded.grade()
    assert graded.book.read_bytes() == saved
    graded.mark("0001", 9, "Good")
    graded.grade()
    assert pdfs == [("0001", "33.7", "Good"), ("0001", "37.7", "Good")]


@pytest.mark.parametrize("mark", [None, 85, "good"])
def test_an_emptied_or_impossible_mark_changes_nothing_and_holds_the_pdf(graded, mark):
    graded.mark("0001", 8)
    graded.grade()
    with graded.editing() as (_, cell):
        cell("0001", Q).value = mark
    assert text("grading.to_settle", count=1, numbers="0001") in graded.grade()
    assert not graded.released() and list(graded.out.glob("backups/0001*.pdf"))
    page = graded.page()
    assert page.value() == 8
    assert bool(saying("marking.remove").search(page.show("settle"))) == (mark is None)
    page.settle("0001", "conflict", "resolve", "theirs" if mark is None else "ours")
    assert not page.doubts() and page.value() == (None if mark is None else 8)


def test_a_rearranged_gradebook_is_read_and_kept_whole(graded, report, pdfs):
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
        cell("0002", "Student number").value = 2
        sheet["A4"], sheet["D4"] = "Average", 26.6
        book.create_sheet("Mine")["B2"] = "notes"
        sheet.title = "一班"
        sheet.insert_rows(1)
        sheet["A1"] = "Autumn term"
    typed = graded.book.read_bytes()
    late(graded, report)
    said = graded.grade()
    [kept] = graded.out.glob("backups/*.xlsx")
    assert kept.read_bytes() == typed
    assert text("grading.kept_book", file="gradebook.xlsx", path=kept) in said
    assert "0001 Student A · Experiments: – → 50 (gradebook.xlsx)" in said
    assert pdfs == [("0001", "52", "Good"), ("0002", "优", "")] and len(graded.rows()) == 3
    graded.page().do("undo")
    graded.grade()
    assert graded.rows()["0001"][Q] is None


def test_a_student_whose_file_has_vanished_keeps_their_marks_and_gets_their_pdf(graded, pdfs):
    graded.mark("0001", 8, "Good")
    (graded.inbox / "a.ipynb").unlink()
    graded.grade()
    row = graded.rows()["0001"]
    assert (row["Experiments"], row["08-step-size"]) == (4.3, 8)
    assert row["Submission"] == text("grading.kind_gone")
    assert pdfs == [("0001", "33.7", "Good")]


def test_marks_that_were_typed_for_one_copy_do_not_go_to_a_newer_answer(graded, report, pdfs):
    graded.mark("0001", 8)
    graded.put("a.ipynb", report(answer="Second"))
    graded.grade()
    row = graded.rows()["0001"]
    assert (row[Q], row["08-stopping"], pdfs) == (None, 8, [])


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
    assert [Q in row, row["08-stopping"], row["08-new"]] == [False, 8, None]
    assert not row["Total"] and not pdfs
    with graded.editing() as (_, cell):
        cell("0001", "08-new").value = 8
    graded.grade(course=path.parent)
    assert pdfs == [("0001", "33.7", "")]
    graded.grade(forget=["course"])
    assert graded.rows()["0001"][Q] == 1


def test_only_labkits_exact_headings_are_read(graded, pdfs):
    graded.mark("0001", 8, "Good")
    graded.grade()
    with graded.editing() as (book, cell):
        book.active.cell(1, cell("0001", "Comment").column).value = "Feedback"
        book.active["Z1"], book.active["Z2"] = "Comments (private)", "Copied?"
        book.active.delete_rows(3)
    assert len(saying("grading.lost_column").findall(graded.grade())) == 1
    assert pdfs == [("0001", "33.7", "Good")] and len(graded.rows()) == 2


def test_a_mark_that_was_typed_and_given_in_the_page_is_a_doubt(graded, pdfs):
    page = graded.page()
    graded.mark("0001", 2)
    page.do("all")
    update(graded.out, importing=False)  # as the page does when it is idle
    assert graded.rows()["0001"][Q] == 2
    assert saying("grading.conflict", ours="10 [1+2+3]", theirs="2").search(graded.grade())
    assert not pdfs
    page.settle("0001", "conflict", "resolve", "theirs")
    graded.grade()
    assert pdfs == [("0001", "9.7", "")]


def test_the_same_edit_of_a_later_export_counts_again(graded):
    for _ in range(2):
        graded.page().do("direct", value="5")
        graded.grade()
        with graded.editing() as (_, cell):
            cell("0001", Q).value = 7
        assert graded.page().value() == 7


@pytest.mark.parametrize("spelling", ["4,3", "４.３", " 4.30 "])
def test_a_number_that_is_only_spelled_otherwise_is_no_edit(graded, spelling):
    with graded.editing() as (book, cell):
        cell("0001", "Experiments").value = spelling
        book.active["A1"] = "STUDENT NUMBER"
    assert not graded.page().cohort.ledger["mark"]


def test_the_folders_own_gradebook_can_be_named_as_the_source(graded):
    graded.mark("0001", 8)
    assert "Question 8: – → 8" in graded.take(graded.book)
    assert saying("grading.nothing_new").search(graded.take(graded.book))


def test_a_gradebook_that_is_saved_during_a_run_is_not_replaced(graded, monkeypatch):
    real = notebook_store.NotebookStore.read
    monkeypatch.setattr(
        notebook_store.NotebookStore, "read", lambda *a: graded.mark("0001", 8) or real(*a)
    )
    assert text("marking.book_edited", file="gradebook.xlsx") in graded.grade()
    assert graded.rows()["0001"][Q] == 8


@pytest.fixture(params=["marker", "replace"])
def lock(request, graded):
    """As Excel locks the gradebook on a Mac, and on Windows."""
    marker, patch, real = graded.out / "~$gradebook.xlsx", pytest.MonkeyPatch(), Path.replace

    def denied(*paths):
        if graded.book in paths:
            raise PermissionError(13, "Permission denied")
        return real(*paths)

    def switch(on):
        patch.undo()
        marker.unlink(missing_ok=True)
        if on and request.param == "marker":
            marker.touch()
        elif on:
            patch.setattr(Path, "replace", denied)
            patch.setattr("labkit.files.PAUSES", ())

    yield switch
    patch.undo()


def test_an_old_gradebook_that_is_read_again_leaves_a_mark_that_was_changed_since(graded):
    page = graded.page()
    snapshot = {"marks": {"ours": {}}, "papers": {}, "aside": {page.who("0001"): {f"q:{Q}": 4}}}

    def read_again():
        with page.cohort.ledger.step():
            migration.take_remains(Export(graded.book, b"", 2, snapshot, []), page.cohort.marks)

    read_again()
    assert page.value() == 4
    page.do("direct", value="9")
    read_again()
    assert page.value() == 9


def test_an_open_gradebook_is_left_alone_and_what_is_saved_in_it_counts(graded, report, lock, pdfs):
    late(graded, report)
    lock(True)
    assert saying("grading.locked").search(graded.grade())
    for mark in (5, 8):
        graded.mark("0001", mark)
        typed = graded.book.read_bytes()
        assert saying("grading.locked").search(graded.grade()) and graded.book.read_bytes() == typed
    graded.page().do("direct", value="0")
    lock(False)
    graded.grade()
    assert [mark for _, mark, _ in pdfs] == ["21.7", "33.7", "29.7"] and len(graded.rows()) == 3
    assert [path.name for path in graded.out.glob("*.xlsx")] == ["gradebook.xlsx"]


def test_a_gradebook_that_cannot_even_be_read_stops_the_command(graded, monkeypatch):
    real = Path.read_bytes

    def denied(path):
        if path == graded.book:
            raise PermissionError(13, "Permission denied")
        return real(path)

    monkeypatch.setattr(Path, "read_bytes", denied)
    with pytest.raises(LabError) as refusal:
        graded.grade()
    assert refusal.value.key == "grading.book_shut"


def test_two_edited_copies_of_one_export_are_imported_once_each(graded, tmp_path):
    copies = [shutil.copy(graded.book, tmp_path / f"{name}.xlsx") for name in "ab"]
    graded.mark("0001", 7, path=copies[0])
    graded.mark("0002", 8, path=copies[1])
    with graded.editing(copies[1]) as (_, cell):
        cell("0001", Q).value = 3
    graded.take(copies[0], "Assistant A")
    assert saying("grading.conflict", ours=7, theirs=3, by="b.xlsx").search(graded.take(copies[1]))
    graded.page().do("direct", "0002", value="1")
    assert all(saying("grading.nothing_new").search(graded.take(copy)) for copy in copies)
    rows = graded.rows().values()
    assert [(row[Q], row["Marked by"]) for row in rows] == [
        (7, "Assistant A"),
        (1, "Teacher, b.xlsx"),
    ]


@pytest.fixture
def retyped(graded, tmp_path):
    """Type in a copy of the export that had 10, and import that copy again."""
    graded.page().do("direct", value="10")
    graded.grade()
    mine = shutil.copy(graded.book, tmp_path / "mine.xlsx")

    def retype(number, mark, path=mine):
        if path != mine:
            shutil.copy(mine, path)
        with graded.editing(path) as (_, cell):
            cell(number, Q).value = mark
        graded.take(path)
        return graded.page()

    return retype


def test_a_file_that_is_imported_again_brings_only_what_was_typed_since(retyped, tmp_path):
    retyped("0001", 4)
    page = retyped("0001", 5)
    assert (page.value(), page.doubts()) == (5, {})
    page.do("direct", value="10")
    for path in tmp_path / "mine.xlsx", tmp_path / "mine (1).xlsx":
        page = retyped("0002", 6, path)
        assert (page.value(), page.value("0002"), page.doubts()) == (10, 6, {})


def test_a_cell_that_is_put_back_as_it_was_exported_is_asked_about(retyped):
    retyped("0001", 3)
    page = retyped("0001", 10)
    assert page.value() == 3
    page.settle("0001", "conflict", "resolve", "theirs")
    assert page.value() == 10


def test_an_undone_import_stays_undone_while_excel_holds_the_file(graded, lock):
    graded.mark("0001", 2)
    lock(True)
    graded.page().do("undo")
    assert graded.page().value() is None
    graded.mark("0002", 5)
    lock(False)
    graded.grade()
    assert graded.rows()["0001"][Q] is None
    graded.take(*graded.out.glob("backups/*.xlsx"))
    assert graded.rows()["0001"][Q] == 2


def test_a_total_that_the_penalty_makes_too_high_is_refused_as_it_was_typed(graded):
    with graded.editing() as (_, cell):
        cell("0001", "Penalty").value, cell("0001", "Total").value = 5, 98
    assert text("marking.bad_number", typed="98", least=0, most=95) in graded.grade()


def test_a_mark_that_is_a_formula_counts_on_later_runs_too(graded, report, pdfs):
    graded.mark("0001", "=4+4")
    calculate(graded, b"4+4", 8)
    graded.grade()
    late(graded, report)
    graded.grade()
    assert pdfs == [("0001", "33.7", "")] and list(graded.out.glob("marked/0001*"))


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        ("cut", saying("grading.bad_book")),
        ("empty", saying("grading.bad_book")),
        ("newer", saying("grading.newer_book", found=4)),
        ("heading", saying("grading.no_header")),
        ("column", saying("grading.twice", what="Comment")),
        ("row", saying("grading.twice", what="0001")),
    ],
)
def test_a_gradebook_that_cannot_be_understood_is_left_as_it_is(graded, harm, message):
    with graded.editing() as (book, _):
        book["labkit"]["B1"] = 4 if harm == "newer" else 3
        changes = {"column": ("Z1", "Comment"), "row": ("A4", "0001")}
        address, value = changes.get(harm, ("A1", None))
        book.active[address] = value
    content = graded.book.read_bytes()[: {"cut": 900, "empty": 0}.get(harm)]
    graded.book.write_bytes(content)
    with pytest.raises(LabError, match=message):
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
    [
        ("Total", "=Z2"),
        ("Total", 850),
        ("Total", -1),
        ("Total", "850分"),
        ("Penalty", -10),
        ("Experiments", 101),
    ],
)
def test_every_mark_is_held_to_its_range(graded, pdfs, heading, typed):
    graded.mark("0001", 8)
    with graded.editing() as (_, cell):
        cell("0001", heading).value = typed
    said = graded.grade()
    assert saying("marking.bad_number", typed=typed).search(said) and f"· {heading}: " in said
    assert not pdfs


def test_a_penalty_comes_off_the_total_and_is_named_on_the_cover(graded, pdfs):
    graded.mark("0001", 8, "Late")
    graded.mark("0002", 1)
    with graded.editing() as (_, cell):
        cell("0001", "Penalty").value = cell("0002", "Penalty").value = 10
    graded.grade()
    assert pdfs[0] == ("0001", "23.7", "Late\n" + text("grading.penalty", points=10))
    assert pdfs[1][1] == "0"


def test_a_penalty_comes_off_a_typed_total_and_the_sheets_total_is_the_final_one(graded, pdfs):
    with graded.editing() as (_, cell):
        cell("0001", "Total").value = 60
    graded.page().do("direct", column="penalty", value="10")
    graded.grade()
    with graded.editing() as (_, cell):
        cell("0001", "Total").value = 55
    graded.grade()
    assert [mark for _, mark, _ in pdfs] == ["50", "55"]
    graded.page().do("direct", column="total", value="B+")
    graded.grade()
    assert graded.rows()["0001"]["To settle"] == text(
        "grading.grade_and_penalty", points=10, mark="B+"
    )
    graded.page().settle("0001", "stands")
    graded.grade()
    assert pdfs[2:] == [("0001", "B+", "")]


def test_a_total_that_points_at_the_teachers_own_column_counts_from_then_on(graded, pdfs):
    graded.mark("0001", 8)
    with graded.editing() as (_, cell):
        cell("0001", "Total").value = "=Z2*10"
    calculate(graded, b"Z2*10", 32)
    graded.grade()
    rules = "[weights]\nexperiments = 1\n[notebooks.08_lab_report]\neta = 20\n"
    (graded.out / "required.toml").write_text(rules, encoding="utf-8")
    who = "0001 (4.3 → 5), 0002 (4.3 → 5)"
    assert text("grading.changed", what="Experiments", count=2, who=who) in graded.grade()
    assert [row["Total"] for row in graded.rows().values()] == [32, 5]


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
    assert not saying("grading.changed").search("\n".join(grade(None, graded.out)))
    rows = graded.rows()
    assert (rows["0001"]["Total"], rows["0003"]["Submission"]) == (50, text("grading.kind_missing"))
    assert "08-old" not in rows["0001"]
    course.rename(tmp_path / "moved")
    assert text("grading.from_copy", path="") in graded.grade() and graded.rows() == rows
    changed = text("grading.changed", what="Total", count=2, who="0001 (50 → –), 0002 (50 → –)")
    assert changed in graded.grade(forget=["course"])


def test_the_pdfs_are_packed_for_one_upload_and_stay_until_they_are_made_again(
    office, signed, pdfs
):
    moodle = "李四_3310450_assignsubmission_file_"
    office.put(f"{moodle}/mine.ipynb", signed("李四", "0002"))
    office.put("a.ipynb", signed("a/b:c", "CON.1"))
    office.grade()
    office.mark("0002", 8)
    office.mark("CON.1", 8)
    office.look()
    office.grade()
    with zipfile.ZipFile(office.out / "marked.zip") as packed:
        assert packed.namelist() == [f"{moodle}/0002-李四.pdf", "_CON.1-a_b_c.pdf"]
    office.mark("0002", 9)
    update(office.out)  # as the page does, which makes no PDF by itself
    assert len(office.released()) == 2 and (office.out / "marked.zip").exists()
    with speaking("zh"):
        office.grade()
    assert [(number, mark) for number, mark, _ in pdfs[2:]] == [("0002", "37.7")]


def test_a_second_run_reads_only_what_is_new(graded, report, monkeypatch):
    read, real = [], notebook_store.open_work
    monkeypatch.setattr(notebook_store, "open_work", lambda *given: read.append(1) or real(*given))
    graded.grade()
    assert not read
    late(graded, report)
    graded.grade()
    assert len(read) == 1


def test_an_absent_student_gets_a_mark_in_a_new_row_or_in_the_page(graded, report):
    with graded.editing() as (book, cell):
        book.active["A4"], book.active["B4"] = "0003", "王五"
        cell("0003", "Total").value = 0
    page = graded.page()
    page.do("add", value="0004 Student D")
    page.update()
    page.do("direct", "0004", "total", value="缺考")
    graded.grade()
    assert [(row["Name"], row["Total"]) for row in graded.rows().values()][2:] == [
        ("王五", 0),
        ("Student D", "缺考"),
    ]
    graded.put("c.ipynb", report("王五", "0003"))
    graded.grade()
    assert saying("grading.replaced", mark=0).search(graded.rows()["0003"]["To settle"])
    assert not graded.released()
