"""Make the 0.2.0 zips in this folder, and note what that version reads from them.

Run it with the Python of an environment that has commit f3dd15b installed, and with the root and
the tests folder of that commit's checkout on PYTHONPATH:

    python make_0_2_0.py OUTPUT_FOLDER student course class
"""

import hashlib
import io
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import zipfile
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path

import nbformat
import openpyxl
import student
from browser import Lab, chromium, expect
from labkit.marking.verifying import verify
from labkit.notebook.work.editions import handed_out
from labkit.notebook.work.reading import read_own, read_work
from labkit.notebook.work.required import missing, required_in
from student import ANSWERS, COMPLETE, finish

import labkit as lk
from labkit.files import zipped
from labkit.marking.grade import update
from labkit.marking.ledger import Ledger
from labkit.messages import set_language, text
from labkit.notebook.panels.sliders import written
from lessons import build

REPORT, LESSON = "08_lab_report.ipynb", "02_hebb.ipynb"
COVER = {"name": "张三", "number": "00123", "department": "EE", "group": "1", "date": "2026-12-01"}
REQUIRED = """edition = 2

[weights]
experiments = 30
exercises = 20
answers = 50

[notebooks.02_hebb]
hebb_own = 1

[notebooks.08_lab_report]
task1 = { data = "table1", prescribed = true }
eta = { records = 2, vary = "eta" }
"""


def labkit(*arguments):
    subprocess.run([sys.executable, "-P", "-m", "labkit", *map(str, arguments)], check=True)


def files_in(folder):
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def as_read(work, folder):
    found = verify(work.logbook, lk.load("table1"))
    entries = work.logbook.entries.values()
    return {
        "lesson": work.lesson,
        "student": asdict(work.student),
        "answers": {q.id: "\n\n".join(c.source for c in q.answer) for q in work.questions},
        "exercises": {e.name: {"status": e.status, "source": e.source} for e in work.exercises},
        "records": [
            {
                "id": record.id,
                "panel": record.panel,
                "number": record.number,
                "shown": list(record.shown.items()),
                "results": list(record.results.items()),
                "description": record.description,
                "figure": hashlib.sha256(record.figure.encode()).hexdigest()[:16],
            }
            for record in work.logbook.records()
        ],
        "removed": [entry.id for entry in entries if getattr(entry, "kind", "") == "removed"],
        "verified": {"checked": found.checked, "facts": found.facts},
        "missing": missing(work, required_in(folder)),
    }


# A student's folder


def press(cell, key):
    cell.get_by_role("button", name=text(key), exact=True).click()


def solve(lab, name, cover):
    """Type the cover and the solutions, and run the notebook. Returns the answers' ids."""
    source = build.LESSONS / Path(name).with_suffix(".md")
    cells = build.notebook(source, "zh", solved=True).cells
    lab.open(name)
    for cell in cells:
        tags = cell.metadata.get("tags", [])
        if "setup" in tags:
            for field, value in cover.items():
                cell.source = cell.source.replace(f'{field}=""', f'{field}="{value}"')
        if "exercise" in tags or ("setup" in tags and cover):
            lab.cell(cell.id).locator(".cm-line").first.click()
            lab.page.keyboard.press("Control+a")
            lab.page.keyboard.insert_text(cell.source)
    lab.page.get_by_role("button", name=text("page.run")).click()
    expect(lab.cell(f"{name[:2]}-checklist")).to_contain_text(text("handin.hand_in"))
    return [cell.id for cell in cells if "answer" in cell.metadata.get("tags", [])]


def record(lab, cell_id, values, number):
    cell = lab.cell(cell_id)
    for knob, value in values.items():
        if isinstance(value, str):
            cell.get_by_role("button", name=text(f"settings.choice_{value}"), exact=True).click()
        else:
            lab.type_number(cell, knob, written(value))
    press(cell, "panel.record")
    expect(cell).to_contain_text(text("panel.recorded", number=number))
    return cell


def work_in_jupyterlab(folder):
    with chromium() as browser, Lab(browser, folder, "zh") as lab:
        slots = solve(lab, REPORT, COVER)
        for panel in required_in(folder).needs[Path(REPORT).stem]:
            for number, values in enumerate(COMPLETE.get(panel, [{}]), start=1):
                record(lab, f"08-{panel}", values, number)
        cell = record(lab, "08-alpha", {"alpha": 0.5}, 4)
        press(cell, "panel.remove")
        expect(cell).to_contain_text(text("panel.removed", number=4))
        for index, slot in enumerate(slots, start=1):
            lab.cell(slot).locator(".jp-MarkdownOutput").click()
            lab.page.keyboard.insert_text(ANSWERS["zh"].format(number="00123", index=index))
        lab.save()

        solve(lab, LESSON, {})
        record(lab, "02-own-panel", {}, 1)
        lab.save()

        lab.open(REPORT)
        checklist = lab.cell("08-checklist")
        press(checklist, "handin.hand_in")
        expect(checklist).to_contain_text("00123-张三.zip")
        expect(checklist).to_contain_text(text("handin.complete"))
        lab.save()

        # The save after this record never arrives, and then the server is killed.
        lab.page.route("**/api/contents/**.ipynb*", lambda route: None)
        record(lab, "08-eta", {"eta": 0.3}, 4)
        lab.kill()


def make_student(scratch):
    set_language("zh")
    work_in_jupyterlab(folder := scratch / "work")
    shutil.rmtree(folder / ".ipynb_checkpoints", ignore_errors=True)
    shutil.rmtree(folder / ".labkit" / "workspaces")  # JupyterLab's layout names the folder
    files = files_in(folder)
    set_language("en")
    read = {
        name: {
            "file": as_read(read_work(folder / name, handed_out(folder)), folder),
            "with_journal": as_read(read_own(folder / name), folder),
        }
        for name in (REPORT, LESSON)
    }
    return zipped(files), read


# A teacher's packed course


def make_course(scratch):
    labkit("init", folder := scratch / "course", "--lang", "en")
    for path in folder.glob("0[13-7]*.ipynb"):
        path.unlink()
    (folder / "required.toml").write_text(REQUIRED, encoding="utf-8")
    lesson = nbformat.read(folder / LESSON, 4)
    question = next(cell for cell in lesson.cells if cell.id == "02-capacity-question")
    question.source += " Give two reasons."
    own = [("question", "**Question 5.** Who was Hebb?"), ("answer", "*Your answer.*")]
    lesson.cells[-1:-1] = [
        nbformat.v4.new_markdown_cell(source, metadata={"tags": [tag]}) for tag, source in own
    ]
    nbformat.write(lesson, folder / LESSON)
    labkit("pack", folder, "-o", packed := scratch / "course.zip")

    labkit("init", new := scratch / "new", "--course", packed)
    set_language("en")
    required = required_in(new)
    read = {"weights": required.weights, "required": required.notebooks, "notebooks": {}}
    for path in sorted(new.glob("*.ipynb")):
        work = read_own(path)
        read["notebooks"][path.name] = {
            "questions": {question.id: question.prompt.source for question in work.questions},
            "exercises": [exercise.name for exercise in work.exercises],
            "missing": missing(work, required),
        }
    return packed.read_bytes(), read


# A marks folder


@contextmanager
def marking_page(marks):
    command = [sys.executable, "-P", "-m", "labkit", "mark", marks, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server, chromium() as browser:
        try:
            page = browser.new_page()
            page.goto(re.search(rb"http://127\.0\.0\.1:\S+", server.stdout.readline())[0].decode())
            yield page
        finally:
            server.kill()


def keys(page, *pressed):
    for key in pressed:
        page.keyboard.press(key)
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")


def mark_in_the_page(marks, questions):
    with marking_page(marks) as page:
        page.get_by_role("link", name="To settle").first.click()
        page.get_by_label("Give it to number").fill("0003")
        keys(page, "Enter")
        expect(page.get_by_text("Nothing is in doubt")).to_be_visible()

        keys(page, "l", "Enter", "g")
        expect(page.locator("#reading h2")).to_contain_text("Student A")
        page.get_by_label("A new item").last.fill("Label the axes")
        page.get_by_label("Points").last.fill("-1")
        page.get_by_role("link", name="Done").click()
        keys(page, "a")
        page.get_by_role("button", name="Label the axes").click()
        expect(page.locator("output")).to_have_text("9")
        keys(page, "c", *"See the second record.", "Escape")
        for _ in range(questions - 1):
            keys(page, "]")
            expect(page.locator("#reading h2")).to_contain_text("Student A")
            expect(page.locator("output")).to_have_text("–")
            keys(page, "d", "7", "Escape")
            expect(page.locator("output")).to_have_text("7")

        keys(page, "s")
        page.get_by_label("Comment on the cover").press_sequentially("Clear and complete.")
        page.get_by_label("Penalty").fill("5")
        keys(page, "Enter")
        expect(page.locator("output")).not_to_have_text("–")


@contextmanager
def typing_in(gradebook):
    """Gives the sheet, and a function that finds a cell by student and heading."""
    book = openpyxl.load_workbook(gradebook)
    sheet = book.worksheets[0]

    def cell(number, heading):
        row = next(each.row for each in sheet["A"] if each.value == number)
        column = next(each.column for each in sheet[1] if heading in str(each.value).split("\n"))
        return sheet.cell(row, column)

    yield sheet, cell
    book.save(gradebook)


def rows_of(gradebook):
    header, *rows = openpyxl.load_workbook(gradebook, data_only=True).worksheets[0].values
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


def make_class(scratch):
    folder = scratch / "class"
    submissions, marks = folder / "submissions", folder / "marks"
    gradebook = marks / "gradebook.xlsx"
    submissions.mkdir(parents=True)
    # A list of all objects can hold a tuple that the panels' thread is still building.
    student.RECORD_ALL = student.RECORD_ALL.replace("get_objects()", "get_referrers(Panel)")

    def hand_in(file, lang, name, number, solved, etas):
        moves = {"eta": [{"eta": eta} for eta in etas]}
        options = {"solved": solved, "moves": moves, "record_all": False}
        report = finish(tempfile.mkdtemp(dir=scratch), lang, name, number, **options)
        shutil.copy(report, submissions / file)

    hand_in("0001-Student A.ipynb", "en", "Student A", "0001", True, [0.01, 0.1])
    hand_in("0002-李四.ipynb", "zh", "李四", "0002", True, [0.1])
    hand_in("0003-王五.ipynb", "zh", "王五", "0009", False, [0.3])  # a mistyped number
    labkit("grade", submissions, "-o", marks, "--lang", "en")
    questions = [h.split("\n")[-1] for h in rows_of(gradebook)["0001"] if "\n08-" in h]
    mark_in_the_page(marks, len(questions))
    labkit("grade", "-o", marks)

    with typing_in(gradebook) as (sheet, cell):
        sheet.cell(1, sheet.max_column + 1).value = "Attendance"
        for number, days in {"0001": 4, "0002": 3, "0003": 2}.items():
            cell(number, "Attendance").value = days
        for question in questions:
            cell("0002", question).value = 6
        cell("0002", "Comment").value = "分析较浅"
        cell("0003", "Total").value = 60
    labkit("grade", "-o", marks)

    hand_in("0002-李四.ipynb", "zh", "李四", "0002", True, [0.1, 3])
    labkit("grade", "-o", marks)
    with typing_in(gradebook) as (_, cell):
        assert cell("0002", "Recheck").value
        cell("0002", "Recheck").value = None
    labkit("grade", "-o", marks)
    read = {"rows_at_the_last_run": rows_of(gradebook)}
    with typing_in(gradebook) as (_, cell):
        cell("0002", questions[0]).value = 9.5

    # The ledger remembers where the submissions are.
    with closing(sqlite3.connect(marks / "ledger.db", isolation_level=None)) as ledger:
        change = "UPDATE steps SET changes = replace(changes, ?, '/teacher')"
        ledger.execute(change, [str(folder)])
        ledger.execute("VACUUM")
    files = files_in(folder)
    for large in (marks / "marked.zip", *marks.glob("backups/*.pdf")):
        del files[large.relative_to(folder).as_posix()]

    labkit("grade", submissions, "-o", marks)
    set_language("en")
    results = update(marks).results.values()
    read["rows_at_the_next_run"] = rows_of(gradebook)
    read["results"] = {
        r.number: {"values": r.values, "typed": sorted(r.typed), "holds": r.holds, "final": r.final}
        for r in results
    }
    read["ledger"] = {kind: Ledger(marks)[kind] for kind in ("rubric", "mark", "owner")}
    return zipped(files), read


def holds(content, words):
    """Whether the words are in a file, or in any member if it is a zip."""
    if not content.startswith(b"PK"):
        return words.encode() in content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return any(holds(archive.read(name), words) for name in archive.namelist())


if __name__ == "__main__":
    makers = {"student": make_student, "course": make_course, "class": make_class}
    for kind in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as scratch:
            content, read = makers[kind](Path(scratch).resolve())
        target = Path(sys.argv[1], f"{kind}-0.2.0.zip")
        target.write_bytes(content)
        noted = json.dumps(read, ensure_ascii=False, indent=1, default=str)
        target.with_suffix(".json").write_text(noted + "\n", encoding="utf-8")
        for path in (scratch, sys.prefix):
            assert not holds(content, path) and path not in noted, path
