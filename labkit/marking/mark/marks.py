"""The marks in a row of the gradebook: their total, and whether they may be handed back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from labkit.marking.course import FULL, Course, is_question
from labkit.marking.workbook import Book


@dataclass
class Result:
    """A student's row, as the gradebook shows it."""

    number: str
    values: dict[str, Any]  # column → a mark or the comment, or None
    typed: set[str]  # the columns that the teacher filled in there, and not in the page
    name: str = ""
    holds: list[str] = field(default_factory=list)  # why the mark may not go out

    @property
    def is_begun(self) -> bool:
        answers = (value for column, value in self.values.items() if is_question(column))
        return bool(self.typed) or any(value is not None for value in answers)

    @property
    def final(self) -> float | str | None:
        return None if self.holds or self.values["total"] == "" else self.values["total"]


def is_number(value: object) -> bool:
    return type(value) in (int, float)


def shown(mark: object) -> str:
    return f"{round(mark, 2):g}" if isinstance(mark, float) else "" if mark is None else str(mark)


def _terms(course: Course) -> list[tuple[float, list[str], int]]:
    """For each part, its weight, its columns and their full marks together."""
    questions = list(course.questions)
    return [
        (weight, questions, FULL * len(questions)) if part == "answers" else (weight, [part], 100)
        for part, weight in course.shares.items()
        if weight
    ]


def formula(book: Book, row: str, course: Course) -> str:
    """Each cell is named, since a range would take in a column that the teacher inserts."""

    def cells(columns: list[str]) -> str:
        return ",".join(book.marks.cell(row, column).coordinate for column in columns)

    terms = _terms(course)
    needed = [column for _, columns, _ in terms for column in columns]
    parts = "+".join(f"{weight:g}*SUM({cells(columns)})/{full}" for weight, columns, full in terms)
    rounded = f"ROUND(100*({parts})/{sum(weight for weight, *_ in terms):g},1)"
    net = f"MAX(0,{rounded}-SUM({cells(['penalty'])}))"
    return f'=IF(COUNT({cells(needed)})={len(needed)},{net},"")' if terms else ""


def total(book: Book, row: str, course: Course) -> float | None:
    """The formula's result, rounded as a spreadsheet rounds."""
    terms = [
        (w, [book.value(row, c) for c in columns], full) for w, columns, full in _terms(course)
    ]
    if not terms or not all(is_number(v) for _, values, _ in terms for v in values):
        return None
    exact = 100 * sum(w * sum(v) / full for w, v, full in terms) / sum(w for w, *_ in terms)
    rounded = float(Decimal(f"{exact:.9f}").quantize(Decimal("0.1"), ROUND_HALF_UP))
    penalty = book.value(row, "penalty")
    return max(0, round(rounded - penalty, 9)) if is_number(penalty) else rounded


def faults(book: Book, row: str, course: Course) -> Iterator[str]:
    """The cells that hold no mark within their range. A total may be a grade, such as B+ or 优."""
    for column, most in course.ranges.items():
        value = book.value(row, column)
        grade = column == "total" and isinstance(value, str) and not re.search(r"\d|^#", value)
        good = grade or (is_number(value) and 0 <= value <= most)
        if not good and book.marks.is_typed(row, column):
            yield book.marks.cell(row, column).coordinate
