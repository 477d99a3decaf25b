"""The marks in a row of the gradebook: their total, and whether they are complete."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from labkit.marking.course import Course
from labkit.marking.table import ID
from labkit.marking.workbook import Book

FULL = 10  # marks for each written answer


@dataclass(frozen=True)
class Marked:
    number: str
    name: str
    mark: str
    comment: str
    papers: dict[str, str]  # lesson → digest


def question_columns(course: Course) -> list[str]:
    return [f"q:{question}" for question in course.questions]


def _scored(course: Course) -> list[str]:
    return [*(part for part in course.shares if part != "answers"), *question_columns(course)]


def is_begun(book: Book, row: str, course: Course) -> bool:
    return any(book.marks.is_typed(row, key) for key in (*_scored(course), "total", "comment"))


def _terms(course: Course) -> list[tuple[float, list[str], int]]:
    """For each part, its weight, its columns and their full marks together."""
    questions = question_columns(course)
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
    return f'=IF(COUNT({cells(needed)})={len(needed)},{rounded},"")' if terms else ""


def total(book: Book, row: str, course: Course) -> float | None:
    """The formula's result, rounded as a spreadsheet rounds."""
    terms = [
        (w, [book.value(row, c) for c in columns], full) for w, columns, full in _terms(course)
    ]
    if not terms or any(type(v) not in (int, float) for _, values, _ in terms for v in values):
        return None
    exact = 100 * sum(w * sum(v) / full for w, v, full in terms) / sum(w for w, *_ in terms)
    return float(Decimal(f"{exact:.9f}").quantize(Decimal("0.1"), ROUND_HALF_UP))


def faults(book: Book, row: str, course: Course) -> Iterator[str]:
    """The cells that hold no mark within their range."""
    for column in _scored(course):
        value, full = book.value(row, column), FULL if column.startswith("q:") else 100
        good = type(value) in (int, float) and 0 <= value <= full
        if book.marks.is_typed(row, column) and not good:
            yield book.marks.cell(row, column).coordinate


def marked(book: Book, course: Course) -> tuple[list[Marked], list[str]]:
    """The rows that are filled in, and the numbers of those that are begun but held back."""
    done, held = [], []
    for row in filter(book.papers.__contains__, book.marks.rows):
        number, name, mark, comment, recheck = (
            "" if (value := book.value(row, column)) is None else value
            for column in (ID, "name", "total", "comment", "recheck")
        )
        if mark != "" and not str(recheck).strip() and not any(faults(book, row, course)):
            mark = f"{round(mark, 2):g}" if isinstance(mark, float) else str(mark)
            done.append(Marked(str(number), str(name), mark, str(comment), book.papers[row]))
        elif is_begun(book, row, course):
            held.append(str(number))
    return done, held
