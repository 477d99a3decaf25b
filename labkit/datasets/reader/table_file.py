"""A file's bytes as rows of text cells: the one way in for data, rosters and sheets."""

import csv
import json
import math
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from labkit.datasets.matching import numbered
from labkit.datasets.reader import formats
from labkit.files import patiently
from labkit.messages import LabError
from labkit.messages.numbers import read_number

MAX_BYTES = 50_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 5_000
MAX_CELLS = 5_000_000
WORKBOOK_MEMORY = 600_000_000
WORKBOOK_SECONDS = 60
HEAD = 100  # the rows that are looked at to find a table's form

ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
DELIMITERS = "\t;,，；、| "

_GROUPED = re.compile(r"\d{1,3}( \d{3}){2,}")
_THOUSANDS = re.compile(r"\D?[1-9]\d{0,2},\d{3}")


class Row(NamedTuple):
    line: int  # as an editor or Excel numbers it
    cells: list[str]  # up to the last filled one


@dataclass(frozen=True)
class Grid:
    """The rows of a text file or of one sheet, before any is known to be a header."""

    file: str
    rows: list[Row]
    delimiter: str = ""
    sheet: str = ""
    encoding: str = ""
    left: int = 0  # a sheet's empty columns before the first cell of each row
    aside: int = 0  # from this column on, counted from 1, cells beside the table were left out

    @cached_property
    def decimal_comma(self) -> bool:
        """Is 1,5 written for 1.5? A comma as in 1,234 counts only in a file with semicolons."""
        step = 1 + len(self.rows) // HEAD  # so that up to HEAD rows from all over are looked at
        spread = [cell for row in self.rows[::step] for cell in row.cells]
        commas = [cell for cell in spread if "," in cell and _is_number(cell)]
        if not commas or (self.delimiter != ";" and all(map(_THOUSANDS.fullmatch, commas))):
            return False
        return len(commas) > sum("." in cell and _is_number(cell) for cell in spread)

    def number(self, cell: str) -> float:
        """The cell's value, or NaN if it is not a finite number."""
        return read_number(cell, self.decimal_comma)

    def is_number(self, cell: str) -> bool:
        return not math.isnan(self.number(cell))


def read_bytes(path: Path) -> bytes:
    """The file, or just enough of it for `read_grids` to see that it is too large."""

    def start() -> bytes:
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size, MAX_BYTES + 1))

    try:
        return patiently(start, path)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise LabError("reader.cannot_read", path=path, reason=reason) from error


def read_grids(content: bytes, file: str, every_sheet: bool = False) -> list[Grid]:
    """A file's cells: one grid for a text file, or for a workbook's first table.

    With `every_sheet`, a workbook gives a grid for each visible sheet.
    """
    if file.lower().endswith(".mat") or content.startswith(b"MATLAB 5.0 MAT-file"):
        raise LabError("reader.matlab", file=file, quoted=file.replace("'", "''"))
    if len(content) > MAX_BYTES:
        raise too_large(file)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _from_workbook(content, file, every_sheet)
    return [_from_text(content, file)]


def too_large(file: str) -> LabError:
    """The error for a file that is beyond the reader's limits, which it states."""
    limits = {"rows": MAX_ROWS, "columns": MAX_COLUMNS, "cells": MAX_CELLS}
    return LabError("reader.too_large", file=file, megabytes=MAX_BYTES // 10**6, **limits)


def check_size(file: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise too_large(file)


def _from_workbook(content: bytes, file: str, every_sheet: bool) -> list[Grid]:
    """An Excel file's grids, read by workbook.py in a process with limited memory and time."""
    refused = 77  # the exit status by which the script says that the workbook is too large
    arguments = [refused, MAX_CELLS, WORKBOOK_MEMORY, int(every_sheet)]
    try:
        child = subprocess.run(
            [sys.executable, "-P", Path(__file__).with_name("workbook.py"), *map(str, arguments)],
            input=content,
            capture_output=True,
            timeout=WORKBOOK_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # no console on Windows
        )
    except subprocess.TimeoutExpired as error:
        raise too_large(file) from error
    # Windows refuses a huge allocation at once, where Linux lets it grow up to our limit.
    if child.returncode == refused or b"memory allocation of" in child.stderr:
        raise too_large(file)
    if child.returncode:
        raise LabError("reader.bad_workbook", file=file)
    lines = map(json.loads, child.stdout.splitlines())  # a line about a sheet, and then its rows
    grids = []
    for sheet, top, left, height in lines:
        rows = filled_rows(enumerate(islice(lines, height), top + 1))
        grids.append(Grid(file, rows, sheet=sheet, left=left))
    return grids


def _decode(content: bytes, file: str) -> tuple[str, str]:
    """The text, and its encoding."""
    from charset_normalizer import CharsetMatch, from_bytes

    def rank(match: CharsetMatch) -> tuple[bool, bool]:
        """UTF-8 comes first, and GBK last if it gives only rare characters: Höhe is not H鰄e."""
        only_rare = match.encoding == "gb18030" and str(match).encode("gb2312", "ignore").isascii()
        return match.encoding != "utf_8", only_rare

    # The default threshold rejects rows of digits and signs as noise.
    matches = from_bytes(content, cp_isolation=ENCODINGS, threshold=math.inf)
    best = min(matches, key=rank, default=None)
    if best is None or "\0" in str(best):
        raise LabError("reader.not_text", file=file)
    # Joined files and text copied from the web hold marks that nobody can see to remove.
    visible = str(best).replace("\ufeff", "").replace("\u200b", "").strip("\x1a")
    return normalize("NFC", visible), best.encoding


def _from_text(content: bytes, file: str) -> Grid:
    """The grid of a text file: delimited text, ARFF or LIBSVM."""
    whole, encoding = _decode(content, file)
    whole = whole.replace("\r\n", "\n").replace("\r", "\n")
    if whole.count("\n") > 2 * (MAX_ROWS + HEAD):  # every other line may be blank
        raise too_large(file)
    formats.refuse_others(whole, file)
    lines = whole.split("\n")
    if formats.is_libsvm(lines):
        return _from_libsvm(lines, file)
    lines = formats.from_arff(lines, file) or lines
    first_filled = islice(filter(str.strip, lines), HEAD)
    delimiter = _delimiter([line[:1000] for line in first_filled])
    widths = [
        len(line.split(None, MAX_COLUMNS)) if delimiter == " " else line.count(delimiter) + 1
        for line in lines
    ]
    if max(widths) > MAX_COLUMNS or sum(widths) > MAX_CELLS + len(lines):
        raise too_large(file)
    rows = filled_rows(_split(lines, delimiter, file))
    if formats.has_r_row_names(lines, [row.cells for row in rows[:2]]):
        rows[0].cells.insert(0, "")
    return Grid(file, rows, delimiter, encoding=encoding)


def _from_libsvm(lines: list[str], file: str) -> Grid:
    """LIBSVM's lines as a full table. A feature that a line does not name is 0."""
    if sum(line.count(":") for line in lines) > MAX_CELLS:
        raise too_large(file)
    samples = list(formats.libsvm_samples(lines, file))
    used = {k for _, _, values in samples for k in values}
    keys = range(min(1, *used), max(used) + 1)
    check_size(file, len(samples), len(keys) + 1)
    rows = [Row(line, [y, *(x.get(k, "0") for k in keys)]) for line, y, x in samples]
    return Grid(file, [Row(0, ["label", *numbered(len(keys))]), *rows])


@lru_cache(1000)  # each delimiter that is tried asks about the same cells
def _is_number(cell: str) -> bool:
    """Is the cell a number with either decimal mark, or one in groups, such as 20 260 001?"""
    return not math.isnan(read_number(cell, "," in cell)) or bool(_GROUPED.fullmatch(cell))


def _delimiter(lines: list[str]) -> str:
    """The first delimiter that splits most lines, and gives each number a cell of its own."""

    def glued(cell: str) -> bool:
        """Whether the cell holds several numbers that were not split apart."""
        parts = re.split(rf"[\s{DELIMITERS}]+", cell)
        return not _is_number(cell) and sum(map(_is_number, parts)) > 1

    def faults(delimiter: str) -> tuple[bool, bool, bool]:
        """What speaks against the delimiter, the gravest first."""
        between = None if delimiter == " " else delimiter
        rows = [[cell.strip() for cell in line.split(between)] for line in unquoted]
        unsplit = sum(len(row) < 2 for row in rows)
        with_glue = sum(any(map(glued, row)) for row in rows)
        has_number = any(_is_number(cell) for row in rows for cell in row)
        return 2 * unsplit > len(rows), 2 * with_glue > len(rows), not has_number

    below_title = lines[len(lines) // 2 :]
    # Many exports put a tab beside a number, so that Excel keeps it whole.
    unguarded = [re.sub(r"\t?,\t?", ",", line.strip()) for line in below_title]
    unquoted = [re.sub(r'"[^"]*"', "0", line) for line in unguarded]
    return min(DELIMITERS, key=faults)


def _split(lines: list[str], delimiter: str, file: str) -> Iterator[tuple[int, list[str]]]:
    """Each record of delimited text: the number of its first line, and its cells."""
    ended = ((" ".join(line.split()) if delimiter == " " else line) + "\n" for line in lines)
    records = csv.reader(ended, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for record in records:
            yield line, [cell.strip() for cell in record]
            line = records.line_num + 1
    except csv.Error as error:
        raise LabError("reader.open_quote", file=file, line=line) from error


def filled_rows(rows: Iterable[tuple[int, list[str]]]) -> list[Row]:
    """The rows that hold anything, each without the empty cells at its end."""
    kept: list[Row] = []
    for line, cells in rows:
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            kept.append(Row(line, cells))
    return kept
