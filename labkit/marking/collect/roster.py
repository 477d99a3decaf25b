"""The class list, as a registrar or a teacher saves it."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from labkit.datasets.reader.table_file import Grid, Row, read_bytes, read_grids
from labkit.marking.names import key_of, letters, numbers_in
from labkit.messages import LabError, text
from labkit.messages.wording import listed

# Headings as `_heading` gives them, the surest first.
NUMBER_HEADINGS = (
    "(学生)?学号.*|学工号|学籍号|学生编号|student(number|no|id).*|matric.*|sisuserid",
    "idnumber|id|sid|sisloginid|账号|帐号",
    "number|编号",
)
NAME_HEADINGS = (
    "(学生|中文)?姓名.*|(student|full)?name|名字|全名",
    "(first|given|last|family|sur)name|student|学生",
)
CLASS_HEADINGS = ("(行政|专业|所在)?班级?(名称)?|class|section|group",)
FULL_MARKS = {"pointspossible", "fullmarks", "满分"}


class Roster(NamedTuple):
    """The students of a class list, with the warnings from reading it."""

    names: dict[str, str]  # by number, in the file's order
    classes: dict[str, str]  # by the number's key
    passed_over: list[str]  # a line for each row or sheet


class Entry(NamedTuple):
    """One student's place on a sheet."""

    row: Row
    block: int  # which of the lists that stand side by side
    number: str  # "" if the cell holds none
    name: str


@dataclass(frozen=True)
class ClassList:
    """A sheet with a column of student numbers, or with several such lists side by side."""

    grid: Grid
    header: Row  # on line 0 if there is none
    rows: list[Row]  # those below the header
    numbers: list[int]  # columns
    names: list[int]

    def entries(self) -> Iterator[Entry]:
        """Each place on the sheet that holds a number or a name, row by row."""
        size = math.ceil(len(self.names) / len(self.numbers))  # a name may take several columns
        for line, cells in self.rows:
            parts = [cell_at(cells, column) for column in self.names]
            for block, column in enumerate(self.numbers):
                name = " ".join(" ".join(parts[block * size : (block + 1) * size]).split())
                number = _number(cell_at(cells, column))
                if re.fullmatch(r"\d([.,]\d+)?[eE]\+\d+", number):
                    raise LabError(
                        "grading.roster_rounded", file=self.title, line=line, number=number
                    )
                if (name or number) and cells not in (self.header.cells, self.points):
                    is_number = re.fullmatch(r"[\w./-]*\d[\w./-]*", number, re.ASCII)
                    yield Entry(Row(line, cells), block, number if is_number else "", name)

    @cached_property
    def points(self) -> list[str]:
        """The row that says what each column is marked out of, as Canvas's export has."""
        top = (cells for _, cells in self.rows[:2])
        return next((cells for cells in top if FULL_MARKS.intersection(map(letters, cells))), [])

    def second_header(self) -> Row | None:
        """A later header that differs from the first, so that the rows below it do too."""
        others = (row for row in self.rows if row.cells != self.header.cells)
        headers = (row for row in others if _headed(row, NUMBER_HEADINGS[:1]))
        return next((row for row in headers if _headed(row, NAME_HEADINGS)), None)

    @property
    def title(self) -> str:
        return f"{self.grid.file} [{self.grid.sheet}]" if self.grid.sheet else self.grid.file


def cell_at(cells: list[str], column: int) -> str:
    """The cell in that column, or "" if the row is too short."""
    return cells[column] if column < len(cells) else ""


def class_lists(path: Path, covers: Iterable[str]) -> tuple[list[ClassList], list[str]]:
    """The list on each visible sheet, and a warning for any other sheet that may hold students."""
    file, keys = path.name, set(map(key_of, covers))
    grids = read_grids(read_bytes(path), file, every_sheet=True)
    found = [each for grid in grids if (each := _layout(grid, keys))]
    found = [each for each in found if each.names] or found
    if not any(entry.number for each in found for entry in each.entries()):
        raise LabError("grading.roster_header", file=file)
    others = (grid for grid in grids if not any(each.grid is grid for each in found))
    return found, [
        text("grading.roster_sheet", file=file, sheet=grid.sheet)
        for grid in others
        if any(numbers_in(cell) == [cell] for _, cells in grid.rows for cell in cells)
    ]


def read_roster(path: Path, covers: Iterable[str] = ()) -> Roster:
    """The students in the file. `covers` are the numbers on the reports that were handed in."""
    found, passed_over = class_lists(path, covers)
    students: dict[str, tuple[str, str]] = {}
    classes = {}
    for each in found:
        columns = _headed(each.header, CLASS_HEADINGS)
        for (line, cells), block, number, name in each.entries():
            if columns:  # lists that stand side by side may have one each
                classes[key_of(number)] = cell_at(cells, columns[min(block, len(columns) - 1)])
            where = {"file": each.title, "line": line, "number": number}
            if not number:
                passed_over.append(text("grading.roster_row", row=" ".join(cells), **where))
                continue
            _, first_name = students.setdefault(key_of(number), (number, name))
            if letters(first_name) != letters(name):
                raise LabError("grading.roster_twice", **where)
    return Roster(dict(students.values()), classes, passed_over)


def _number(cell: str) -> str:
    """A student number, less the quotation marks, .0 or thousands marks of a spreadsheet."""
    typed = re.sub(r"""^=?["']|"$|\s""", "", unicodedata.normalize("NFKC", cell))
    grouped = re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3}){2,}", typed)
    return re.sub("[.,]" if grouped else r"\.0+$", "", typed)


def _heading(cell: str) -> str:
    """A heading's letters, less any digits at its end: "Name 2" gives "name"."""
    return letters(cell).rstrip("0123456789")


def _headed(header: Row, patterns: Iterable[str]) -> list[int]:
    """The columns whose headings match the surest of the patterns that matches any."""
    for pattern in patterns:
        found = [c for c, cell in enumerate(header.cells) if re.fullmatch(pattern, _heading(cell))]
        if found:
            return found
    return []


def _layout(grid: Grid, covers: set[str]) -> ClassList | None:
    """Find the header and the columns of numbers and names on a sheet, if it has a class list.

    The numbers are in the column that matches most covers, or else has the surest heading.
    """
    headers = [row for row in grid.rows[:30] if _headed(row, NUMBER_HEADINGS)]
    if not headers:
        return _layout_without_header(grid)
    header = next((row for row in headers if _headed(row, NAME_HEADINGS)), headers[0])
    rows = [row for row in grid.rows if row.line > header.line]

    def matches(column: int) -> int:
        return len(covers & {key_of(_number(cell_at(cells, column))) for _, cells in rows})

    merits: dict[int, tuple[int, int]] = {}  # by column
    for rank, pattern in enumerate(NUMBER_HEADINGS):
        merits |= {c: (matches(c), -rank) for c in _headed(header, [pattern])}
    if not any(map(matches, merits)):  # the numbers may stand under a heading that we do not know
        merits |= {c: (matches(c), 0) for c in _headed(header, [".+"]) if matches(c)}
    best = [c for c in merits if merits[c] == max(merits.values())]
    numbers = _headed(header, [_heading(header.cells[best[0]])])  # several, in lists side by side
    rivals = [best[0], *(c for c in best if c not in numbers)]
    if any(len({cell_at(cells, c) for c in rivals}) > 1 for _, cells in rows):
        which = listed(header.cells[c] for c in rivals)
        raise LabError("grading.roster_which", file=grid.file, headings=which)
    return ClassList(grid, header, rows, numbers, _headed(header, NAME_HEADINGS))


def _layout_without_header(grid: Grid) -> ClassList | None:
    """The sheet's list if it is just a column of numbers, or one of numbers and one of names."""
    shapes = {tuple(bool(numbers_in(cell)) for cell in row.cells) for row in grid.rows}
    if shapes == {(True,)}:
        return ClassList(grid, Row(0, []), grid.rows, numbers=[0], names=[])
    if shapes == {(True, False)}:
        return ClassList(grid, Row(0, []), grid.rows, numbers=[0], names=[1])
    if shapes == {(False, True)}:
        return ClassList(grid, Row(0, []), grid.rows, numbers=[1], names=[0])
    return None
