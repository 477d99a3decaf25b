"""Where the ledger keeps each mark of a student, and what the marks come to."""

import re
from collections import defaultdict
from collections.abc import Mapping
from decimal import ROUND_HALF_UP, Decimal
from statistics import fmean
from typing import Any

from labkit.marking.collect.ownership import Notebook
from labkit.marking.collect.submissions import Submission
from labkit.marking.course import TEXTS, Course
from labkit.marking.ledger import Ledger
from labkit.marking.mark.rubric import LONGEST, given, rubric_of
from labkit.marking.names import key_of
from labkit.messages import LabError
from labkit.messages.numbers import read_number
from labkit.reading.required import USUAL_POINTS
from labkit.reading.versions import UNNUMBERED
from labkit.storage.status import Status


def is_number(value: object) -> bool:
    return type(value) in (int, float)


def shown(mark: object) -> str:
    """A mark as text: a number to two decimals at most, and "" for None."""
    if isinstance(mark, float):
        return f"{round(mark, 2):g}"
    return "" if mark is None else str(mark)


def read_mark(typed: str, least: float, most: float) -> float | None:
    """The typed number, which must be from `least` to `most`, or None if nothing was typed."""
    if not typed.strip():
        return None
    number = read_number(re.sub("[,，]", ".", typed))
    if not least <= number <= most:
        raise LabError("marking.bad_number", typed=typed, least=least, most=most)
    return round(number, 2)


class Marks:
    """Reads the marks in a ledger, and works out the automatic ones.

    A cell is the key of one mark: a notebook's id, a space and a column. For a student who has no
    notebook, "#" and their key stand in for the id.
    """

    def __init__(self, ledger: Ledger, course: Course) -> None:
        self.ledger, self.course = ledger, course
        handed_in = defaultdict(list)
        for id, entry in reversed(ledger["file"].items()):
            handed_in[key_of(entry["number"]) or id, entry["lesson"]].append(id)
        self._copies = {id: ids for ids in handed_in.values() for id in ids}

    def copies(self, work: str) -> list[str]:
        """The notebook's id, and then those of its student's other copies, the newest first."""
        return [work, *(id for id in self._copies.get(work, []) if id != work)]

    def cells(self, key: str, works: Mapping[str, str], column: str) -> list[str]:
        """The cells that may hold the mark, for the student with that key and those notebooks.

        An answer has the mark of a copy in which it is the same. Any other mark may be with any
        copy, or with the student, if it was given before they handed in. A part that is marked by
        hand, such as attendance, is the student's alone.
        """
        if column in self.course.by_hand:
            homes = [f"#{key}"]
        elif own := works.get(self.course.lesson_of.get(column, "")):
            files, question = self.ledger["file"], column.removeprefix("q:")
            copies = self.copies(own)
            bases = {id: files.get(id, {}).get("basis", {}).get(question, id) for id in copies}
            homes = [id for id, basis in bases.items() if basis == bases[own]]
        else:
            homes = [id for work in works.values() for id in self.copies(work)] + [f"#{key}"]
        return [f"{home} {column}" for home in homes]

    def cell(self, key: str, works: Mapping[str, str], column: str) -> str:
        """The first of the student's possible cells that holds a mark, or else where one goes."""
        cells = self.cells(key, works, column)
        return next((cell for cell in cells if cell in self.ledger["mark"]), cells[0])

    def is_superseded(self, cell: str) -> bool:
        """Is the cell that of an answer which differs from the one in the copy that counts?"""
        id, _, column = cell.partition(" ")
        files = self.ledger["file"]
        counting = [copy for copy in self.copies(id) if files.get(copy, {}).get("counts")]
        if not counting or column not in self.course.questions:
            return False
        return cell not in self.cells("", {self.course.lesson_of[column]: counting[0]}, column)

    def note_full_marks(self) -> None:
        """Within a step: list what each column has been out of, since its first mark was given."""
        marked = {cell.partition(" ")[2] for cell in self.ledger["mark"]}
        for column, full in self.course.ranges.items():
            earlier = self.ledger["full"].get(column, []) if column in marked else []
            if earlier[-1:] != [full]:
                self.ledger.set("full", column, [*earlier, full])

    def value(self, cell: str) -> Any:
        """The mark or the words that were given in that cell, or None."""
        _, _, column = cell.partition(" ")
        mark = given(self.ledger, cell)
        if column in TEXTS:
            return mark.comment or None
        rubric = rubric_of(self.ledger, column) if mark.items else []
        return mark.points(rubric, self.course.ranges.get(column, USUAL_POINTS))

    def read(self, column: str, typed: str) -> float | str | None:
        """Check typed text for a column, and return its value. A total may be a grade, like B+."""
        if len(typed) > LONGEST:
            raise LabError("marking.too_long", most=LONGEST)
        is_grade = column == "total" and re.fullmatch(r"[^\W\d]\D{0,11}", typed.strip())
        if column in TEXTS or is_grade:
            return typed.strip() or None
        return read_mark(typed, 0, self.course.ranges.get(column, 100))

    def verdict(self, work: Notebook, name: str) -> tuple[str, str]:
        """An exercise's status and message. The status is "" while the teacher has to decide.

        The teacher's decision stands, even if the code is run later.
        """
        found = work.summary.verdicts.get(name, [Status.ABSENT, ""])
        if name in work.summary.unchecked:
            found = ["", ""]
        status, message = self.ledger["verdict"].get(f"{work.id} {name}", found)
        return status, message

    def statuses(self, student: Submission) -> dict[tuple[str, str], str]:
        """The status of each required exercise that the student was set, by lesson and name."""
        statuses: dict[tuple[str, str], str] = {}
        for lesson, name in self.course.exercises:
            work = student.works.get(lesson)
            if not work:
                statuses[lesson, name] = Status.ABSENT
            elif name in work.summary.verdicts or not work.summary.earlier_version:
                status, _ = self.verdict(work, name)
                statuses[lesson, name] = status
        return statuses

    def automatic(self, student: Submission) -> dict[str, float]:
        """The student's marks for experiments and exercises, each out of 100.

        Findings take nothing off, and a report of another edition gets neither mark.
        """
        course = self.course
        found = {lesson: work.summary for lesson, work in student.works.items()}
        if not found or any(summary.other_edition for summary in found.values()):
            return {}
        marks, shares, weights = {}, [], []
        for lesson, panel, least in course.panels:
            if lesson in found and panel not in found[lesson].shares:
                continue  # the student's version of the course did not ask for it
            shares.append(found[lesson].shares[panel] if lesson in found else 0)
            # A list without an edition keeps its first meaning, in which all panels weigh alike.
            weights.append(1 if course.required.edition == UNNUMBERED else least)
        if shares:
            marks["experiments"] = fmean(shares, weights)
        statuses = self.statuses(student).values()
        if statuses and all(statuses):  # none waits for the teacher
            marks["exercises"] = fmean(status == Status.PASSED for status in statuses)
        return {part: round(100 * share, 1) for part, share in marks.items()}


def earned(values: Mapping[str, Any], columns: list[str], course: Course) -> float | None:
    """What the marks in those columns add to the total, or None if one of them is missing."""
    if not columns or not all(is_number(values[column]) for column in columns):
        return None
    return sum(course.weights[c] * values[c] / course.ranges[c] for c in columns)


def rounded(exact: float) -> float:
    """The number rounded to one decimal, with a half going up."""
    return float(Decimal(f"{exact:.9f}").quantize(Decimal("0.1"), ROUND_HALF_UP))
