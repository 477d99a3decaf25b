"""What is typed in the gradebook follows the work that it was given for.

The page's marks need no help: the ledger keeps them by file, and not by student.
"""

import re
from collections.abc import Iterator, Mapping

from labkit.marking.collect.submissions import Submission
from labkit.marking.course import Course, is_question
from labkit.marking.ledger import Ledger
from labkit.marking.mark.marks import is_number
from labkit.marking.names import fingerprint, key_of
from labkit.marking.sheet import ID, plain, put_text
from labkit.marking.workbook import Book
from labkit.messages import LabError, text

WHOLE = ("experiments", "exercises", "penalty", "total", "comment", "recheck")


def adopt(book: Book, ledger: Ledger) -> None:
    """Take on a gradebook that was not written from this ledger. All its marks stay."""
    for row, works in book.works.items():
        ours = book.marks.ours.get(row, {})
        for column in [c for c in ours if is_question(c) or c in ("penalty", "comment")]:
            del ours[column]
        for lesson, digest in works.items():
            entry = {"digest": digest, "path": ours.get("file") or "", "lesson": lesson}
            entry |= {"number": ours.get(ID, row), "name": ours.get("name") or "", "counts": True}
            if ledger["file"].get(digest, entry)["path"] != entry["path"]:  # the same file twice
                works[lesson] = fingerprint((digest, row))
            if works[lesson] not in ledger["file"]:
                ledger.set("file", works[lesson], entry)


def take_decisions(book: Book, ledger: Ledger) -> None:
    """A corrected number gives a row's work to that student. A cleared doubt confirms the row."""
    marks = book.marks
    decided = dict(_renumbered(book))
    if "doubt" in marks.columns:
        for row in book.works.keys() & marks.rows.keys() - decided.keys():
            if marks.ours[row].get("doubt") and not marks.cell(row, "doubt").value:
                decided[row] = marks.ours[row][ID]
    for row, number in decided.items():
        works = book.works[row]
        token = fingerprint((works, number, marks.ours[row].get("doubt")))
        if token not in ledger["seen"]:  # a locked gradebook says the same at every run
            ledger.set("seen", token, True)
            for id in works.values():
                ledger.set("owner", id, [number, marks.ours[row].get("name") or ""])
            for id, entry in ledger["file"].items():
                if key_of(entry["number"]) == row and id not in works.values():
                    ledger.set("aside", id, True)


def _renumbered(book: Book) -> Iterator[tuple[str, str]]:
    """A row is known by its file. Yields its key from now on, and the number that was typed."""
    marks = book.marks
    if "file" not in marks.columns:
        return
    rows = {marks.ours[row].get("file"): row for row in book.works if row in marks.ours}
    for index in range(marks.top + 1, marks.bottom + 1):
        cell, file = (marks.sheet.cell(index, marks.columns[key]) for key in (ID, "file"))
        row, number = plain(file) and rows.get(plain(file)), str(cell.value or "").strip()
        if not row or (row in marks.rows and plain(marks.cell(row, "file")) == plain(file)):
            continue
        if (key := key_of(number)) in book.works:  # as after sorting that column alone
            old = marks.ours[row][ID]
            raise LabError("grading.number_taken", cell=cell.coordinate, new=number, old=old)
        if key and key not in marks.ours:
            book.works[key], marks.ours[key] = book.works.pop(row), marks.ours.pop(row)
            marks.ours[key][ID], row = number, key
        put_text(cell, marks.ours[row][ID])
        marks.look_again()
        if number:
            yield row, number


def follow(
    book: Book, students: list[Submission], owners: Mapping[str, str], course: Course
) -> None:
    """`owners` is a notebook's id → its student's key. Marks that lose their row are kept."""
    marks, aside = book.marks, book.memory.setdefault("aside", {})
    now = {s.key: {lesson: work.id for lesson, work in s.works.items()} for s in students}

    def typed(row: str, lesson: str, first: bool) -> list[str]:
        columns = [c for c, of in course.lesson_of.items() if of == lesson] + [*WHOLE] * first
        return [c for c in columns if c in marks.columns and marks.is_typed(row, c)]

    for row in book.works.keys() & marks.rows.keys():
        for k, (lesson, id) in enumerate(list(book.works[row].items())):
            left = owners.get(id, row) != row
            if left or now.get(row, {}).get(lesson, id) != id:
                values = {c: book.value(row, c) for c in typed(row, lesson, k == 0)}
                aside[id] = {c: v if is_number(v) else str(v or "?") for c, v in values.items()}
                for column in aside[id] if left else ():
                    marks.take(row, column)
                del book.works[row][lesson]
    for student in students:
        row = marks.row(student.number)
        ours = marks.ours.setdefault(row, {})  # the teacher may have added the row
        ours.setdefault(ID, student.number)
        for k, (lesson, id) in enumerate(now[row].items()):
            if book.works.get(row, {}).get(lesson) == id:
                continue
            columns = typed(row, lesson, k == 0)
            displaced = any(f.id in aside for f in student.files if f.id != id)
            if id in aside and (aside[id] or displaced):
                for column in columns if displaced else ():
                    marks.take(row, column)
                for column in aside[id].keys() & marks.columns.keys():
                    _put(book, row, column, aside[id][column])
            elif columns:
                recheck(book, row, text("grading.replaced"))
            aside.pop(id, None)
        if now[row]:
            book.works[row] = book.works.get(row, {}) | now[row]
    for row in [row for row, works in book.works.items() if not works]:
        del book.works[row]


def _put(book: Book, row: str, column: str, value: float | str) -> None:
    cell = book.marks.cell(row, column)
    if book.marks.is_typed(row, column) and cell.value != value:
        recheck(book, row, text("grading.other_value", what=cell.coordinate, value=value))
        return
    book.marks.ours[row].pop(column, None)
    if isinstance(value, str):
        put_text(cell, value)
    else:
        cell.value = value


def recheck(book: Book, row: str, why: str) -> None:
    """The cell is then the teacher's to clear, and holds back the marked report until they do."""
    cell = book.marks.cell(row, "recheck")
    if why not in (old := str(cell.value or "")):
        put_text(cell, f"{old}\n{why}".strip())


def move_penalties(book: Book) -> None:
    """A number subtracted within labkit's formula for a total goes to the Penalty column."""
    marks = book.marks
    for row in marks.rows.keys() & marks.ours.keys():
        cell, penalty = marks.cell(row, "total"), marks.cell(row, "penalty")
        if cell.data_type == "f" and not penalty.value:
            for found in re.finditer(r'-(\d+(?:\.\d+)?)(?=,""\)$|$)', typed := plain(cell)):
                if typed[: found.start()] + typed[found.end() :] == marks.ours[row].get("total"):
                    cell.value, penalty.value = None, float(found[1])
