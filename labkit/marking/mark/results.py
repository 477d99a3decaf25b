"""A student's total, and every doubt that holds it back. All outputs take them from here."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from labkit.marking.collect.file_names import MOODLE
from labkit.marking.collect.ownership import File
from labkit.marking.collect.submissions import Kind, Submission
from labkit.marking.course import AUTOMATIC, TEXTS
from labkit.marking.mark.marks import Marks, earned, is_number, rounded, shown
from labkit.marking.mark.rubric import given
from labkit.marking.names import fingerprint, same_name
from labkit.messages import text
from labkit.messages.wording import listed


@dataclass(frozen=True)
class Doubt:
    """Something that the teacher must settle before a student's total is final."""

    kind: str  # which decides the evidence and the buttons that the page shows
    reason: str
    key: str = ""  # of what the teacher's decision changes in the ledger


@dataclass
class Result:
    """One student's marks in every column, and the doubts about them."""

    number: str
    values: dict[str, Any]  # column → a mark, words or None. The total is less the penalty.
    name: str = ""
    doubts: list[Doubt] = field(default_factory=list)
    cells: dict[str, str] = field(default_factory=dict)  # column → its cell, if a person filled it
    subtotal: float | str | None = None  # before the penalty

    @property
    def final(self) -> float | str | None:
        """The total, or None while it is incomplete or in doubt."""
        return None if self.doubts else self.values["total"]


def result_of(student: Submission, marks: Marks) -> Result:
    """Add up a student's marks, and find the doubts that are not yet settled.

    A mark that a person gave takes the place of an automatic one, or of the total.
    """
    course, automatic = marks.course, marks.automatic(student)
    result = Result(student.number, {}, student.name)
    values = result.values
    for column in (*course.ranges, *TEXTS):
        cell = marks.cell(student.key, student.work_ids, column)
        values[column] = marks.value(cell)
        if values[column] is None:
            values[column] = automatic.get(column)
        else:
            result.cells[column] = cell
    if values["total"] is None:
        exact = earned(values, list(course.weights), course)
        if exact is not None:
            values["total"] = rounded(exact)
    result.subtotal = values["total"]
    if is_number(values["total"]) and values["penalty"]:
        values["total"] = max(0, round(values["total"] - values["penalty"], 2))
    finders = _about_work, _about_marks, _in_conflict
    doubts = (doubt for find in finders for doubt in find(student, result, marks))
    result.doubts = [doubt for doubt in doubts if doubt.key not in marks.ledger["settled"]]
    return result


def moodle_folder(file: File) -> tuple[str, str]:
    """The folder that Moodle put the file in, and the name of the student who uploaded it."""
    found = next(filter(None, map(MOODLE.fullmatch, file.item.parts[:-1])), None)
    return (found[0], found[1]) if found else ("", "")


def upload_key(student: Submission, file: File) -> str:
    """The key of the doubt that another student uploaded this student's file to Moodle."""
    return fingerprint((moodle_folder(file), student.key))


def _about_work(student: Submission, result: Result, marks: Marks) -> Iterator[Doubt]:
    """The doubts about what was handed in: its owner, edition, findings and unchecked code."""
    for problem in student.problems:
        if problem.kind == Kind.DOUBT:
            yield Doubt("owner", problem.reason)
        elif problem.kind == Kind.EDITION and result.subtotal is None:
            yield Doubt("mark", problem.reason)
    if student.suspect:  # the key has no words, so that another language reopens nothing
        evidence = student.work_ids, sorted(student.alike), len(student.facts)
        yield Doubt("findings", listed(student.findings), fingerprint(evidence))
    for work in student.works.values():
        _, uploader = moodle_folder(work)
        if uploader and not work.owner.doubt and not same_name(uploader, student.name):
            reason = text("grading.uploaded_by", who=uploader, file=work.path)
            yield Doubt("upload", reason, upload_key(student, work))
    for (lesson, name), status in marks.statuses(student).items():
        if not status and not result.cells.keys() & {"exercises", "total"}:
            reason = text("grading.unchecked", name=name)
            yield Doubt("code", reason, f"{student.works[lesson].id} {name}")


def _about_marks(student: Submission, result: Result, marks: Marks) -> Iterator[Doubt]:
    """The doubts about the marks: a recheck, too many points, or a mark that may be outdated."""
    values, course, works = result.values, marks.course, student.work_ids
    if values["recheck"]:
        yield Doubt("recheck", text("grading.recheck", why=values["recheck"]))
    for column, cell in result.cells.items():
        mark = {"what": course.title(column), "mark": shown(marks.value(cell))}
        if is_number(values[column]) and values[column] > course.ranges[column]:
            yield Doubt("mark", text("grading.over_full", full=course.ranges[column], **mark))
        fulls = marks.ledger["full"].get(column, [])
        if len(fulls) > 1:  # the key is the same for the whole class, so one decision settles it
            were = listed(f"{full:g}" for full in fulls[:-1])
            reason = text("grading.other_full", were=were, full=fulls[-1], **mark)
            yield Doubt("stands", reason, fingerprint((column, fulls)))
        given_to, _, _ = cell.partition(" ")
        if column in (*AUTOMATIC, "total") and works and given_to not in works.values():
            yield Doubt("stands", text("grading.replaced", **mark), fingerprint((cell, works)))
    if isinstance(values["total"], str) and values["penalty"]:
        both = {"mark": values["total"], "points": shown(values["penalty"])}
        yield Doubt("stands", text("grading.grade_and_penalty", **both), fingerprint((works, both)))


def _in_conflict(student: Submission, result: Result, marks: Marks) -> Iterator[Doubt]:
    """A doubt for each import conflict about the student's marks, ticked items or files."""
    ledger, works = marks.ledger, student.work_ids
    if not ledger["conflict"]:
        return
    own = {cell for column in result.values for cell in marks.cells(student.key, works, column)}
    files = {student.key, *(file.id for file in student.files)}
    ticks = {column: given(ledger, cell).items for column, cell in result.cells.items()}
    for key, change in ledger["conflict"].items():
        if change["kind"] == "rubric":
            is_theirs = change["part"] in ticks.get(change["key"], [])
        elif change["kind"] == "mark":
            is_theirs = change["key"] in own
        else:
            is_theirs = change["key"].split()[0] in files
        if is_theirs:
            yield Doubt("conflict", text("grading.in_conflict", by=change["by"]), key)
