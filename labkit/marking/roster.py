"""The class list, as a registrar or a teacher saves it."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from labkit.datasets.reader.cells import Grid, Row, read_bytes, read_grids
from labkit.marking.names import key_of, letters, numbers_in
from labkit.messages import LabError, text

# Headings as `letters` gives them, the surest first.
NUMBER_HEADINGS = (
    "(学生)?学号.*|学工号|学籍号|学生编号|student(number|no|id).*|matric.*",
    "idnumber|id|sid|账号|帐号",
    "number|编号",
)
NAME_HEADINGS = ("(学生)?姓名.*|(student|full)?name|名字", "(first|given|last|family|sur)name")


@dataclass(frozen=True)
class ClassList:
    """A sheet with a column of student numbers, or with several such lists side by side."""

    grid: Grid
    start: int  # the first row of students
    header: list[str]
    numbers: list[int]  # columns
    names: list[int]

    def entries(self) -> Iterator[tuple[Row, int, str, str]]:
        """Each row of each list, with the list's place, the number or "", and the name."""
        for line, cells in self.grid.rows[self.start :]:
            for k, column in enumerate(self.numbers):
                own = self.names[k : k + 1] if len(self.numbers) > 1 else self.names
                name = " ".join(" ".join(cells[c] for c in own if c < len(cells)).split())
                number = _number("".join(cells[column : column + 1]))
                if re.fullmatch(r"\d([.,]\d+)?[eE]\+\d+", number):
                    where = {"file": self.title, "line": line, "number": number}
                    raise LabError("grading.roster_rounded", **where)
                if (name or number) and cells != self.header:
                    is_one = re.fullmatch(r"[\w./-]*\d[\w./-]*", number, re.ASCII)
                    yield (line, cells), k, number if is_one else "", name

    @property
    def title(self) -> str:
        return f"{self.grid.file} [{self.grid.sheet}]" if self.grid.sheet else self.grid.file


def class_lists(content: bytes, file: str) -> tuple[list[ClassList], list[str]]:
    """Those of every visible sheet, and a line for each other sheet that may hold students."""
    if b"\0" not in content:  # many exports put a tab beside a number, so that Excel keeps it whole
        content = re.sub(rb"(?m)\t(?=,)|(?<=,)\t|^\t(?=\w+,)", b"", content)
        content = re.sub(rb"\b\d{1,3}( \d{3}){2,}\b", lambda m: m[0].replace(b" ", b""), content)
    grids = read_grids(content, file)
    found = [each for each in map(_layout, grids) if each]
    found = [each for each in found if each.names] or found
    if not any(number for each in found for _, _, number, _ in each.entries()):
        raise LabError("grading.roster_header", file=file)
    others = (grid for grid in grids if not any(each.grid is grid for each in found))
    return found, [
        text("grading.roster_sheet", file=file, sheet=grid.sheet)
        for grid in others
        if any(numbers_in(cell) == [cell] for _, cells in grid.rows for cell in cells)
    ]


def read_roster(path: Path) -> tuple[dict[str, str], list[str]]:
    """Number → name in the file's order, and a line for each row that was passed over."""
    found, passed_over = class_lists(read_bytes(path), path.name)
    students: dict[str, tuple[str, str]] = {}
    for each in found:
        for (line, cells), _, number, name in each.entries():
            where = {"file": each.title, "line": line, "number": number}
            if not number:
                passed_over.append(text("grading.roster_row", row=" ".join(cells), **where))
            elif letters(students.setdefault(key_of(number), (number, name))[1]) != letters(name):
                raise LabError("grading.roster_twice", **where)
    return dict(students.values()), passed_over


def _number(cell: str) -> str:
    """Without what a spreadsheet adds: quotation marks, a point, or marks between thousands."""
    typed = re.sub(r"""^=?["']|"$|\s""", "", unicodedata.normalize("NFKC", cell))
    grouped = re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3}){2,}", typed)
    return re.sub("[.,]" if grouped else r"\.0+$", "", typed)


def _layout(grid: Grid) -> ClassList | None:
    def columns(cells: list[str], pattern: str) -> list[int]:
        return [c for c, cell in enumerate(cells) if re.fullmatch(pattern, letters(cell))]

    headers = []
    for rank, pattern in enumerate(NUMBER_HEADINGS):
        for index, (_, cells) in enumerate(grid.rows[:30]):
            names = next(filter(None, (columns(cells, p) for p in NAME_HEADINGS)), [])
            if numbers := columns(cells, pattern):
                headers.append((not names, rank, (index + 1, cells, numbers, names)))
    if headers:
        return ClassList(grid, *min(headers)[2])
    # With no header, only a list of numbers, or of numbers and names, is beyond doubt.
    found = {(len(r), *(c for c, cell in enumerate(r) if numbers_in(cell))) for _, r in grid.rows}
    if found not in ({(1, 0)}, {(2, 0)}, {(2, 1)}):
        return None
    width, column = found.pop()
    return ClassList(grid, 0, [], [column], [1 - column][: width - 1])
