"""A student's folder, a packed course and a marks folder of labkit 0.2.0 open whole."""

import io
import re
import zipfile
from pathlib import Path

import openpyxl
import pytest
from pypdf import PdfReader
from releases import RELEASED, as_read, as_then_read, unpack

import labkit as lk
from labkit.cli import main
from labkit.marking.check.verifying import verify
from labkit.marking.grade import update
from labkit.marking.ledger import Ledger
from labkit.reading.own import read_own
from labkit.reading.required_file import required_in
from labkit.reading.tasks import missing
from labkit.reading.versions import handed_out
from labkit.reading.work import read_work
from labkit.storage import journal

STUDENT = as_then_read("student-0.2.0")
REPORT, LESSON = "08_lab_report.ipynb", "02_hebb.ipynb"
HANDED_IN = "00123-张三.zip"


@pytest.fixture
def folder(tmp_path):
    return unpack("student-0.2.0", tmp_path / "张 三")


def assert_as_then(work, then, folder):
    assert (work.lesson, work.student.as_arguments()) == (then["lesson"], then["student"])
    answers = {q.id: "\n\n".join(cell.source for cell in q.answer) for q in work.questions}
    assert answers == then["answers"]
    exercises = {e.name: {"status": e.status, "source": e.source} for e in work.exercises}
    assert exercises == then["exercises"]
    assert list(map(as_read, work.logbook.records())) == then["records"]
    assert work.logbook.problems == []
    found = verify(work.logbook, lk.load("table1"))
    assert {"checked": found.checked, "facts": found.facts} == then["verified"]
    assert len(missing(work, required_in(folder))) == len(then["missing"])
    assert work.other_numbers == []
    assert work.loose == []


def words_of(pdf):
    return "".join("".join(page.extract_text().split()) for page in PdfReader(pdf).pages)


@pytest.mark.parametrize("name", [REPORT, LESSON])
def test_a_notebook_alone_has_the_same_student_answers_ticks_and_records(name, folder):
    assert_as_then(read_work(folder / name, handed_out(folder)), STUDENT[name]["file"], folder)


@pytest.mark.parametrize("name", [REPORT, LESSON])
def test_a_notebook_in_its_folder_stays_as_it_is_and_is_offered_what_its_journal_adds(name, folder):
    work = read_own(folder / name)
    assert_as_then(work, STUDENT[name]["file"], folder)
    for record in work.logbook.could_take(journal.set_aside(folder / name), work.student.number):
        work.logbook.add(record)
    assert_as_then(work, STUDENT[name]["with_journal"], folder)


@pytest.mark.parametrize("name", [REPORT, LESSON])
def test_a_notebook_that_was_handed_in_has_the_same_work(name, folder, tmp_path):
    with zipfile.ZipFile(folder / HANDED_IN) as archive:
        archive.extract(name, tmp_path)
    assert_as_then(read_work(tmp_path / name), STUDENT[name]["file"], folder)


def test_an_update_to_the_next_edition_keeps_every_answer_tick_and_record(folder):
    assert main(["update", str(folder)]) == 0
    for name in STUDENT:
        work, then = read_own(folder / name), STUDENT[name]["file"]
        answers = {q.id: "\n\n".join(cell.source for cell in q.answer) for q in work.questions}
        assert answers == then["answers"]
        assert list(map(as_read, work.logbook.records())) == then["records"]
        sources = [cell.source for cell in work.cells]
        assert all(sources.count(each["source"]) == 1 for each in then["exercises"].values())
        assert all(e.status == then["exercises"][e.name]["status"] for e in work.exercises)


def test_the_folder_is_handed_in_again_with_every_saved_record_and_answer(folder, tmp_path):
    (folder / HANDED_IN).unlink()
    assert main(["submit", str(folder)]) == 0
    with zipfile.ZipFile(folder / HANDED_IN) as archive:
        words = words_of(io.BytesIO(archive.read("08_lab_report.pdf")))
        archive.extractall(tmp_path / "unzipped")
    for name, then in STUDENT.items():
        packed = {record.id for record in lk.records(tmp_path / "unzipped" / name)}
        assert packed >= {record["id"] for record in then["file"]["records"]}
        assert not packed & set(then["file"]["removed"])
    for answer in STUDENT[REPORT]["file"]["answers"].values():
        assert "".join(answer.partition("$")[0].split()) in words


def test_a_packed_course_fills_a_folder_with_the_teachers_questions_and_requirements(tmp_path):
    then = as_then_read("course-0.2.0")
    assert main(["init", str(tmp_path), "--course", str(RELEASED / "course-0.2.0.zip")]) == 0
    required = required_in(tmp_path)
    assert (required.weights, required.notebooks) == (then["weights"], then["required"])
    assert sorted(path.name for path in tmp_path.glob("*.ipynb")) == list(then["notebooks"])
    for name, notebook in then["notebooks"].items():
        work = read_own(tmp_path / name)
        assert {q.id: q.prompt.source for q in work.questions} == notebook["questions"]
        assert [exercise.name for exercise in work.exercises] == notebook["exercises"]
        on_cover = [line for line in notebook["missing"] if line.startswith(("Cover", "封面"))]
        assert len(missing(work, required)) == len(notebook["missing"]) - len(on_cover) + 1


def by_first_line(headings, row):
    return {heading.split("\n")[0]: value for heading, value in zip(headings, row, strict=True)}


def test_a_marks_folder_keeps_what_was_given_in_the_page_and_what_was_typed(tmp_path, capsys):
    then = as_then_read("class-0.2.0")
    marks = unpack("class-0.2.0", tmp_path) / "marks"
    typed, old_pdf = (
        (marks / "gradebook.xlsx").read_bytes(),
        marks / "marked" / "0001-Student A.pdf",
    )
    assert "Howthetotal" not in words_of(old_pdf)
    assert main(["grade", str(tmp_path / "submissions"), "-o", str(marks)]) == 0

    kept = re.search(r"kept whole as (.*)", capsys.readouterr().out)[1]
    assert Path(kept).read_bytes() == typed  # with the teacher's own column
    sheet = openpyxl.load_workbook(marks / "gradebook.xlsx").worksheets[0]
    header, *rows = sheet.values
    for row in rows:
        now, before = by_first_line(header, row), then["rows_at_the_next_run"][row[0]]
        assert by_first_line(before, before.values()).items() - now.items() == {
            ("Attendance", before["Attendance"])
        }
    for kind, values in then["ledger"].items():
        assert {key: Ledger(marks)[kind][key] for key in values} == values
    results = {each.number: (each.values, each.final) for each in update(marks).results.values()}
    assert results == {
        n: (each["values"] | {"recheck": None}, each["final"])
        for n, each in then["results"].items()
    }

    printed = words_of(marks / "marked" / "0001-Student A.pdf")
    for given in ("Howthetotalof46.6", "Labeltheaxes", "Seethesecondrecord.", "Clearandcomplete."):
        assert given in printed
    assert "48.4" in words_of(marks / "marked" / "0002-李四.pdf")


def test_a_marks_folder_keeps_typed_totals_holds_and_names_and_its_second_gradebook(tmp_path):
    marks = unpack("class-0.2.0", tmp_path) / "marks"
    for name, cells in {
        "gradebook-new-1.xlsx": {"O4": "Typed beside it"},
        "gradebook.xlsx": {"N2": 70, "P3": "Ask on Monday", "B4": "Wang Wu", "F2": None},
    }.items():
        book = openpyxl.load_workbook(marks / "gradebook.xlsx")
        for address, value in cells.items():
            book.worksheets[0][address] = value
        book.save(marks / name)
    first, second, third = update(marks).results.values()  # the submissions are not even there
    assert (first.final, first.values["penalty"], first.values["q:08-step-size"]) == (70, 5, 7)
    assert (second.final, second.values["recheck"]) == (None, "Ask on Monday")
    assert (third.name, third.values["comment"], third.final) == ("Wang Wu", "Typed beside it", 60)
    assert [path.name for path in marks.glob("*.xlsx")] == ["gradebook.xlsx"]
