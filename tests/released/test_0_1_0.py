"""Work that labkit 0.1.0 saved reads, verifies, exports and marks as it did then."""

import html
import re
import shutil
from pathlib import Path

import openpyxl
import pytest
from releases import as_read, as_then_read, unpacked

import labkit as lk
from labkit.cli import main
from labkit.marking.check.verifying import verify
from labkit.reading.own import read_own
from labkit.reading.work import read_work
from labkit.storage import journal

SAVED = unpacked("work-0.1.0")
READ = as_then_read("work-0.1.0")
MARKS = READ.pop("marks")
REPORT = "08_lab_report.ipynb"


@pytest.mark.parametrize("name", READ)
def test_a_notebook_has_the_same_student_answers_and_exercises(name):
    work, then = read_work(SAVED / name), READ[name]
    assert (work.lesson, work.student.as_arguments()) == (then["lesson"], then["student"])
    assert {q.id: "\n\n".join(c.source for c in q.answer) for q in work.questions} == then[
        "answers"
    ]
    assert {e.name: {"status": e.status, "source": e.source} for e in work.exercises} == (
        then["exercises"]
    )


@pytest.mark.parametrize("name", READ)
def test_a_notebook_has_the_same_records_and_they_verify(name):
    logbook, then = read_work(SAVED / name).logbook, READ[name]
    assert (list(map(as_read, logbook.records())), logbook.problems) == (then["records"], [])
    found = verify(logbook, lk.load("table1"))
    assert {"checked": found.checked, "facts": found.facts} == then["verified"]


def test_the_journal_alone_offers_the_same_records(tmp_path):
    shutil.copytree(SAVED / "zh" / ".labkit", tmp_path / ".labkit")
    blank = (SAVED / "course" / "zh" / REPORT).read_text(encoding="utf-8")
    signed = blank.replace(r"number=\"\"", r"number=\"00123\"")
    (tmp_path / REPORT).write_text(signed, encoding="utf-8")
    work = read_own(tmp_path / REPORT)
    assert work.logbook.records() == []
    records = work.logbook.could_take(journal.set_aside(tmp_path / REPORT), "00123")
    assert list(map(as_read, records)) == READ[f"zh/{REPORT}"]["records"]


@pytest.mark.parametrize("name", READ)
def test_the_export_has_every_answer_and_every_result(name, tmp_path):
    shutil.copytree((SAVED / name).parent, tmp_path / "work")
    notebook = tmp_path / "work" / Path(name).name
    assert main(["report", str(notebook), "--to", "html"]) == 0
    page = notebook.with_suffix(".html").read_text(encoding="utf-8")
    words = re.sub(r"\s", "", html.unescape(re.sub(r"<[^>]*>", "", page)))
    wanted = [answer.partition("$")[0] for answer in READ[name]["answers"].values()]
    for record in READ[name]["records"]:
        if not record["panel"].endswith("-sweep"):  # which prints its fuller table instead
            wanted += [value for _, value in record["results"]]
    assert [text for text in wanted if re.sub(r"\s", "", text) not in words] == []


def test_under_their_own_course_the_reports_get_the_same_marks(tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    for lang in ("en", "zh"):
        shutil.copy(SAVED / lang / REPORT, inbox / f"{lang}.ipynb")
    course, gradebook = shutil.copytree(SAVED / "course", tmp_path / "course"), "gradebook.xlsx"
    command = ["grade", str(inbox), "-o", str(tmp_path / "out"), "--course", str(course)]
    assert main([*command, "--lang", "en"]) == 0
    book = openpyxl.load_workbook(tmp_path / "out" / gradebook)
    for heading, *cells in book.worksheets[0].columns:
        for cell in cells if "\n08-" in str(heading.value) else ():
            cell.value = 8
    book.save(tmp_path / "out" / gradebook)
    assert main([*command, "--lang", "en"]) == 0

    def marks(row):
        kept = ("Student number", "Name", "Experiments", "Total", "Q")
        return sorted(
            str(v) if isinstance(v, str) else f"{v:g}" for k, v in row if k.startswith(kept)
        )

    sheet = openpyxl.load_workbook(tmp_path / "out" / gradebook, data_only=True).worksheets[0]
    header, *rows = sheet.values
    assert [marks(zip(header, row, strict=True)) for row in rows] == [
        marks(r.items()) for r in MARKS
    ]
