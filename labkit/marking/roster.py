"""The class list, as a registrar or a teacher saves it."""

import re
import unicodedata
from pathlib import Path

from labkit.datasets.cells import Row, read_bytes, read_grid
from labkit.marking.names import key_of, letters, numbers_in
from labkit.messages import LabError, text

# Headings as `letters` gives them, the surest first.
NUMBER_HEADINGS = (
    "(学生)?学号.*|学工号|学籍号|学生编号|student(number|no|id).*|matric.*",
    "idnumber|id|sid|账号|帐号",
    "number|编号",
)
NAME_HEADINGS = ("(学生)?姓名.*|(student|full)?name|名字", "(first|given|last|family|sur)name")


def read_roster(path: Path) -> tuple[dict[str, str], list[str]]:
    """Number → name in the file's order, and a line for each row that was passed over."""
    content = read_bytes(path)
    if b"\0" not in content:  # many exports put a tab beside a number, so that Excel keeps it whole
        content = re.sub(rb"(?m)\t(?=,)|(?<=,)\t|^\t(?=\w+,)", b"", content)
    rows = read_grid(content, path.name).rows
    start, header, numbers, names = _layout(rows, path)
    students: dict[str, tuple[str, str]] = {}
    passed_over = []
    for line, cells in rows[start:]:
        for k, column in enumerate(numbers):
            own = names[k : k + 1] if len(numbers) > 1 else names  # two lists side by side
            name = " ".join(" ".join(cells[c] for c in own if c < len(cells)).split())
            number = _number("".join(cells[column : column + 1]))
            where = {"file": path.name, "line": line, "number": number}
            if re.fullmatch(r"\d([.,]\d+)?[eE]\+\d+", number):
                raise LabError("grading.roster_rounded", **where)
            if not re.fullmatch(r"[\w./-]*\d[\w./-]*", number, re.ASCII):
                if (name or number) and cells != header:
                    passed_over.append(text("grading.roster_row", row=" ".join(cells), **where))
            elif students.setdefault(key_of(number), (number, name))[1] != name:
                raise LabError("grading.roster_twice", **where)
    if not students:
        raise LabError("grading.roster_header", file=path.name)
    return dict(students.values()), passed_over


def _number(cell: str) -> str:
    """Without what a spreadsheet adds: quotation marks, a point, or marks between thousands."""
    typed = re.sub(r"""^=?["']|"$|\s""", "", unicodedata.normalize("NFKC", cell))
    grouped = re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3}){2,}", typed)
    return re.sub("[.,]" if grouped else r"\.0+$", "", typed)


def _layout(rows: list[Row], path: Path) -> tuple[int, list[str], list[int], list[int]]:
    """The first row of students, the header, and the columns of numbers and of names."""

    def columns(cells: list[str], pattern: str) -> list[int]:
        return [c for c, cell in enumerate(cells) if re.fullmatch(pattern, letters(cell))]

    headers = []
    for rank, pattern in enumerate(NUMBER_HEADINGS):
        for index, (_, cells) in enumerate(rows[:30]):
            names = next(filter(None, (columns(cells, p) for p in NAME_HEADINGS)), [])
            if numbers := columns(cells, pattern):
                headers.append((not names, rank, (index + 1, cells, numbers, names)))
    if headers:
        return min(headers)[2]
    # With no header, only a list of numbers, or of numbers and names, is beyond doubt.
    found = {(len(r), *(c for c, cell in enumerate(r) if numbers_in(cell))) for _, r in rows}
    if found not in ({(1, 0)}, {(2, 0)}, {(2, 1)}):
        raise LabError("grading.roster_header", file=path.name)
    width, column = found.pop()
    return 0, [], [column], [1 - column][: width - 1]
