"""A sheet that labkit and the teacher both write in.

Rows are found by their first column and columns by their headings, so either may be moved.
labkit remembers what it wrote in each cell. Any other value is the teacher's, and stays.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import coordinate_to_tuple, get_column_letter
from openpyxl.workbook import Workbook
from openpyxl.worksheet.worksheet import Worksheet

from labkit.marking.names import key_of, letters
from labkit.messages import LabError

ID = "id"  # the column that tells rows apart
LONGEST = 2_000  # characters in a cell
_RULE = Border(*[Side("thin", color="C8CED6")] * 4)


def filled(sheet: Worksheet) -> list[Cell]:
    """iter_rows would make a cell for every place up to the farthest one ever touched."""
    return [cell for _, cell in sorted(sheet._cells.items()) if cell.value not in (None, "")]


def put_text(cell: Cell, words: str) -> None:
    """Text that stays text, even if it begins with = and someone edits the cell."""
    cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", words.encode(errors="replace").decode())[:LONGEST]
    cell.data_type = "s"
    cell.quotePrefix = words.startswith(("=", "+", "-", "@"))


def plain(cell: Cell) -> Any:
    """What is the same after Excel has sorted the rows, or moved the columns."""
    if cell.data_type == "f":
        return re.sub(r"\$?[A-Z]{1,3}\$?\d+|#REF!|\s", "", str(cell.value))
    return " ".join(cell.value.split()) if isinstance(cell.value, str) else cell.value


class SharedSheet:
    def __init__(self, book: Workbook, memory: dict[str, Any], title: str) -> None:
        """`memory` is saved with the workbook. It is empty for a table that is yet to be made."""
        self.headings: dict[str, str] = memory.setdefault("headings", {})
        self.ours: dict[str, dict[str, Any]] = memory.setdefault("ours", {})
        self.columns: dict[str, int] = {}
        self.rows: dict[str, int] = {}
        self.top, self.lost = 1, []
        if not self.headings:
            self.sheet = book.create_sheet(title)
        else:
            self.sheet, self.top = self._header(book, memory["title"])
            self.look_again()
            self.lost = [words for key, words in self.headings.items() if key not in self.columns]
        memory["title"] = self.sheet.title
        cells = filled(self.sheet)
        self.bottom = max([self.top, *(cell.row for cell in cells)])
        self.right = max([0, *(cell.column for cell in cells)])

    def _header(self, book: Workbook, title: str) -> tuple[Worksheet, int]:
        """The sheet of that title or, if it was renamed, the one with most of our headings."""
        wanted = set(map(letters, self.headings.values()))
        found = []
        for sheet in book.worksheets:
            lines: dict[int, set[str]] = {}
            for cell in (cell for cell in filled(sheet) if cell.row <= 30):
                lines.setdefault(cell.row, set()).add(letters(str(cell.value)))
            for row, line in lines.items():
                alike = sheet.title == title or 2 * len(line & wanted) > len(wanted)
                if alike and letters(self.headings[ID]) in line:
                    found.append((sheet.title == title, len(line & wanted), -row, sheet.title))
        if not found:
            raise LabError("grading.no_header", sheet=title, heading=self.headings[ID])
        *_, row, title = max(found)
        return book[title], -row

    def look_again(self) -> None:
        self.rows.clear()
        cells = filled(self.sheet)
        header = [(letters(str(c.value)), c.column) for c in cells if c.row == self.top]
        # Second best is a heading that the teacher has added to. The rest are their own.
        for fits in (str.__eq__, str.startswith):
            for key, words in self.headings.items():
                for typed, column in header:
                    if fits(typed, letters(words)) and column not in self.columns.values():
                        self.columns.setdefault(key, column)
        for typed, column in header:
            if column not in self.columns.values():
                self.columns.setdefault(f"+{typed}", column)
        for cell in cells:
            if cell.column == self.columns[ID] and cell.row > self.top:
                self.rows.setdefault(key_of(str(cell.value)), cell.row)

    def column(self, key: str, heading: str, width: float = 14) -> None:
        """A new column goes at the far right, where it shifts none of the teacher's formulas."""
        if key not in self.columns:
            self.columns[key] = self.right = self.right + 1
            cell = self.sheet.cell(self.top, self.right, heading)
            cell.font, cell.border = Font("Calibri", 11, bold=True, color="FFFFFF"), _RULE
            cell.fill = PatternFill("solid", fgColor="1F3A5F")
            cell.alignment = Alignment("center", "center", wrap_text=True)
            self.sheet.column_dimensions[cell.column_letter].width = width
        cell = self.sheet.cell(self.top, self.columns[key])
        if letters(str(cell.value)) == letters(self.headings.get(key, heading)):
            put_text(cell, heading)
            if not key.startswith("+"):
                self.headings[key] = heading

    def row(self, identity: str) -> str:
        """The row's key. A new row goes at the bottom."""
        key = key_of(identity[:LONGEST])
        if key not in self.rows:
            self.rows[key] = self.bottom = self.bottom + 1
            self.write(key, ID, identity)
        return key

    def cell(self, row: str, column: str) -> Cell:
        return self.sheet.cell(self.rows[row], self.columns[column])

    def is_taken(self, address: str) -> bool:
        """Does that cell lie in the header or in somebody's row, under a heading?"""
        row, column = coordinate_to_tuple(address)
        return row in (self.top, *self.rows.values()) and column in self.columns.values()

    def is_typed(self, row: str, column: str) -> bool:
        ours = self.ours.get(row, {}).get(column)
        return column != ID and plain(self.cell(row, column)) not in (None, "", ours)

    def write(
        self, row: str, column: str, value: str | float | None, formula: bool = False
    ) -> None:
        cell = self.cell(row, column)
        if not isinstance(cell, Cell) or self.is_typed(row, column):  # merged away, or theirs
            return
        if isinstance(value, str) and value and not formula:
            put_text(cell, value)
        else:
            cell.value = None if value == "" else value
        self.ours.setdefault(row, {})[column] = plain(cell)

    def take(self, row: str, column: str) -> None:
        """Empty a cell that the teacher typed in, so that labkit may write there again."""
        if self.is_typed(row, column):
            self.cell(row, column).value = None

    def dress(self, row: str, column: str, centred: bool, tint: str = "") -> None:
        """Only once, so that the teacher's own colours stay."""
        cell = self.cell(row, column)
        if not (cell.border.left and cell.border.left.style):
            cell.border = _RULE
            cell.alignment = Alignment("center" if centred else "left", "top", wrap_text=True)
            cell.number_format = "@" if column == ID else "General"
            if tint:
                cell.fill = PatternFill("solid", fgColor=tint)

    def fit(self, row: str, widths: Mapping[str, float]) -> None:
        """Make room for wrapped text. LibreOffice does not do so when it opens a file."""
        lines = 1
        for column in widths.keys() & self.columns.keys():
            if (cell := self.cell(row, column)).data_type == "s":
                # In GB 18030 a Chinese character takes two bytes, as it takes two places.
                sizes = map(len, str(cell.value).encode("gb18030", "replace").split(b"\n"))
                lines = max(lines, sum(1 + int(size / widths[column]) for size in sizes))
        if lines > 1:
            size = self.sheet.row_dimensions[self.rows[row]]
            size.height = max(size.height or 0, 15 * min(lines, 12))

    def typed(self) -> Iterator[tuple[str, str, Cell]]:
        """The teacher's cells by row and column. One outside the table has "" and its address."""
        rows = {index: key for key, index in self.rows.items()}
        columns = {index: key for key, index in self.columns.items()}
        for cell in filled(self.sheet):
            row, column = rows.get(cell.row), columns.get(cell.column)
            if row and column:
                if self.is_typed(row, column):
                    yield row, column, cell
            elif cell.row != self.top:
                yield "", cell.coordinate, cell

    def remove(self, rows: set[str]) -> None:
        """Those of the rows that hold nothing of the teacher's. No formula is adjusted."""
        used = {cell.row for *_, cell in self.typed()} if rows else set()
        for row in sorted(rows, key=self.rows.__getitem__, reverse=True):
            if self.rows[row] not in used and row in self.ours:
                del self.ours[row]
                self.sheet.delete_rows(self.rows[row])
                self.bottom -= 1
        self.look_again()

    def filter(self) -> None:
        """Over every column, so that sorting keeps each row together."""
        self.sheet.auto_filter.ref = f"A{self.top}:{get_column_letter(self.right)}{self.bottom}"
