"""The gradebook as a file: reading it, and writing it or, while it is locked, beside it."""

import base64
import io
import json
import re
import time
import uuid
import warnings
import zipfile
import zlib
from contextlib import suppress
from html import escape
from itertools import count
from pathlib import Path
from textwrap import wrap
from typing import Any

import openpyxl
from openpyxl.cell.cell import Cell
from openpyxl.formula.translate import Translator, TranslatorError

from labkit.files import move, write_whole
from labkit.marking.names import fingerprint
from labkit.marking.sheet import SharedSheet, filled, put_text
from labkit.messages import LabError, text

FORMAT = 2  # 1 had no ledger beside it
NAME = "gradebook.xlsx"
MEMORY = "labkit"  # a hidden sheet
BACKUPS = "backups"
MAX_UNPACKED = 200_000_000

Place = tuple[str, str, str]  # a table with a row and a column, or a sheet with "" and an address


class Book:
    def __init__(self, path: Path, content: bytes | None = None) -> None:
        """Without content, a new one."""
        self.path, self.content = path, content or b""
        self.memory: dict[str, Any] = {"marks": {}, "problems": {}, "papers": {}, "merged": {}}
        try:
            if content is not None:
                self.book = _load(content)
                self.memory = _recall(self.book, path)
            else:
                self.book = openpyxl.Workbook()
                del self.book[self.book.sheetnames[0]]
            if self.memory["problems"].get("title") not in self.book:
                self.memory["problems"] = {}
            self.tables = {
                name: SharedSheet(self.book, self.memory[name], text(f"grading.sheet_{name}"))
                for name in ("marks", "problems")
            }
        except LabError:
            raise
        except Exception as error:  # openpyxl passes on whatever a damaged part happens to raise
            raise LabError("grading.bad_book", path=path, reason=repr(error)[:80]) from error
        self.marks = self.tables["marks"]
        self.works: dict[str, dict[str, str]] = self.memory["papers"]  # row → lesson → file id
        self._as_read, self._typed_as_read = self._state(), said(self.typed())
        self.results = self._results()

    def _state(self) -> str:
        sheets = [sheet for sheet in self.book.worksheets if sheet.title != MEMORY]
        cells = [(s.title, c.coordinate, c.value) for s in sheets for c in filled(s)]
        return fingerprint((cells, json.dumps(self.memory, sort_keys=True)))

    def _results(self) -> dict[Place, Any]:
        """What each of the teacher's formulas gave when their spreadsheet last saved."""
        formulas = {place: cell for place, cell in self.typed().items() if cell.data_type == "f"}
        values = _load(self.content, data_only=True) if formulas else {}
        return {p: values[c.parent.title][c.coordinate].value for p, c in formulas.items()}

    def is_outdated(self) -> bool:
        """Has the teacher saved or opened it since it was read?"""
        with suppress(OSError):
            return is_open(self.path) or self.path.read_bytes() != self.content
        return True

    def typed(self) -> dict[Place, Cell]:
        found = {(name, r, c): cell for name, t in self.tables.items() for r, c, cell in t.typed()}
        ours = [MEMORY, *(table.sheet.title for table in self.tables.values())]
        for sheet in (sheet for sheet in self.book.worksheets if sheet.title not in ours):
            found |= {(f"'{sheet.title}", "", cell.coordinate): cell for cell in filled(sheet)}
        return found

    def value(self, row: str, column: str) -> Any:
        """What the cell shows."""
        cell = self.marks.cell(row, column)
        return self.results.get(("marks", row, column)) if cell.data_type == "f" else cell.value

    def save(self, locked: bool, quietly: bool) -> Path | None:
        """Where it now is: beside the file, if that is locked and there is anything new.

        The page saves often, and `quietly`: it writes nothing beside a locked file, and backs up
        only a version in which the teacher has typed something.
        """
        if self._state() == self._as_read:
            return self.path
        typed = fingerprint(self._typed_as_read)
        unchanged, self.memory["typed"] = self.memory.get("typed") == typed, typed
        if not locked:
            if self.content and not (quietly and unchanged):
                write_whole(_backup(self.path, self.path.parent), self.content)
            with suppress(LabError):  # on Windows, that is how an open file shows
                write_whole(self.path, self._bytes())
                return self.path
        if quietly:
            return None
        self.memory |= {"id": uuid.uuid4().hex, "base": self._typed_as_read}
        names = (self.path.with_stem(f"{self.path.stem}-new-{n}") for n in count(1))
        path = next(path for path in names if not path.exists())
        write_whole(path, self._bytes())
        return path

    def _bytes(self) -> bytes:
        if MEMORY in self.book:
            del self.book[MEMORY]
        hidden = self.book.create_sheet(MEMORY)
        hidden.sheet_state = "veryHidden"
        hidden.append(["format", FORMAT])
        packed = base64.b64encode(zlib.compress(json.dumps(self.memory).encode())).decode()
        for row, piece in enumerate(wrap(packed, 2000), 2):
            put_text(hidden.cell(row, 1), piece)
        self.book.save(plain := io.BytesIO())
        return self._with_results(plain)

    def _with_results(self, plain: io.BytesIO) -> bytes:
        """openpyxl saves no results of formulas. Protected View and the next run need them."""
        results = {
            self.marks.cell(row, column).coordinate: value
            for (name, row, column), value in self.results.items()
            if name == "marks" and row and isinstance(value, int | float | str)
        }

        def complete(cell: re.Match[str]) -> str:
            value = results.get(cell[2], "")
            kind = "str" if isinstance(value, str) else "b" if isinstance(value, bool) else "n"
            shown = escape(value) if isinstance(value, str) else +value
            return f'{cell[1]} t="{kind}">{cell[3]}<v>{shown}</v>'

        with zipfile.ZipFile(plain) as old, zipfile.ZipFile(whole := io.BytesIO(), "w") as new:
            for member in old.infolist():
                content = old.read(member)
                if f"/{member.filename}" == self.marks.sheet.path:
                    formula = r'(<c r="(\w+)"(?: s="\d+")?)>(<f>[^<]*</f>)(?:<v ?/>|<v></v>)'
                    content = re.sub(formula, complete, content.decode()).encode()
                new.writestr(member, content)
        return whole.getvalue()


def open_books(folder: Path) -> tuple[Book, list[Book], bool]:
    """The gradebook, the copies written beside it, newest first, and whether it is locked."""
    path = folder / NAME
    locked = is_open(path)
    try:
        book = Book(path, path.read_bytes() if path.exists() else None)
    except PermissionError:  # Excel and OneDrive together shut out even readers
        book, locked = Book(path), True
    sides = []
    for other in sorted(folder.glob(f"{path.stem}-new-*.xlsx"), key=lambda p: -p.stat().st_mtime):
        with suppress(PermissionError):  # its turn will come
            sides.append(Book(other, other.read_bytes()))
    if sides and not path.exists():  # the teacher chose to go on with the copy
        book = Book(path, sides[0].content)
        book.memory["merged"][book.memory.pop("id", "")] = said(book.typed())
    return book, [side for side in sides if "base" in side.memory], locked


def retire(path: Path, output: Path) -> None:
    """Move a file among the backups."""
    if path.exists():
        if is_open(path):
            raise LabError("files.in_use", path=path)
        (output / BACKUPS).mkdir(exist_ok=True)
        move(path, _backup(path, output))


def _backup(path: Path, output: Path) -> Path:
    stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}"
    return output / BACKUPS / f"{path.stem}-{stamp}{path.suffix}"


def is_open(path: Path) -> bool:
    """By the marker that Excel, WPS or LibreOffice keeps beside an open file."""
    return any(path.with_name(m).exists() for m in (f"~${path.name}", f".~lock.{path.name}#"))


def _load(content: bytes, data_only: bool = False) -> Any:
    with zipfile.ZipFile(io.BytesIO(content)) as parts:
        if sum(part.file_size for part in parts.infolist()) > MAX_UNPACKED:
            raise ValueError(f"over {MAX_UNPACKED // 10**6} MB")
    with warnings.catch_warnings(action="ignore"):
        return openpyxl.load_workbook(io.BytesIO(content), data_only=data_only)


def _recall(book: openpyxl.Workbook, path: Path) -> dict[str, Any]:
    _, version, *pieces = (cell.value for cell in filled(book[MEMORY]))
    if str(version) not in ("1", str(FORMAT)):
        raise LabError("grading.newer_book", path=path, found=version, known=FORMAT)
    return json.loads(zlib.decompress(base64.b64decode("".join(map(str, pieces)))))


def moved(cell: Cell, row: int) -> Any:
    """Its value, as it would be after sorting had put it in that row."""
    if cell.data_type == "f" and isinstance(cell.value, str):
        with suppress(TranslatorError):
            formula = Translator(cell.value, cell.coordinate)
            return formula.translate_formula(row_delta=row - cell.row)
    return cell.value


def said(cells: dict[Place, Cell]) -> dict[str, str]:
    """The cells in a form to save and to compare, whatever order the rows are in."""
    return {json.dumps(place): str(moved(cell, 500_000)) for place, cell in cells.items()}
