"""What was typed in an exported gradebook: the cells that differ from what labkit wrote there."""

import base64
import io
import json
import re
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl

from labkit.marking.course import AUTOMATIC, TEXTS
from labkit.marking.hand_back.gradebook import FORMAT, SNAPSHOT
from labkit.marking.importing.changes import Change, offer, withdraw
from labkit.marking.mark.marks import Marks, is_number, read_mark, shown
from labkit.marking.mark.rubric import given
from labkit.marking.names import fingerprint, folded, key_of
from labkit.messages import LabError, text

MAX_UNPACKED = 200_000_000


@dataclass
class Export:
    """A gradebook that labkit exported, read back with whatever has been typed in it."""

    path: Path
    content: bytes
    format: int  # 1 and 2 are those of labkit 0.1.0 and 0.2.0
    snapshot: dict[str, Any]  # what labkit wrote: the headings, the values, and each row's work
    rows: list[dict[str, Any]]  # column → what the cell holds now. A formula gives its result.


class _Cell(NamedTuple):
    """A cell that was typed in."""

    typed: str
    was: str  # at the export, or at the file's last import
    penalty: float  # which has been taken off the sheet's total, and not off the ledger's
    is_reverted: bool  # it holds again what was exported


def read_export(path: Path, content: bytes) -> Export:
    """Read a gradebook from its bytes: the hidden snapshot, and the rows as they are now."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as parts:
            if sum(part.file_size for part in parts.infolist()) > MAX_UNPACKED:
                raise ValueError(f"over {MAX_UNPACKED // 10**6} MB")
        typed = _sheets(content, data_only=False)
        results = _sheets(content, data_only=True)
        [_, version], *pieces = (list(row.values()) for row in typed.pop(SNAPSHOT).values())
        packed = base64.b64decode("".join(piece for [piece] in pieces))
        export = Export(path, content, int(version), json.loads(zlib.decompress(packed)), [])
    except Exception as error:  # openpyxl passes on whatever a damaged part happens to raise
        raise LabError("grading.bad_book", path=path, reason=repr(error)[:80]) from error
    if export.format > FORMAT:
        raise LabError("grading.newer_book", path=path, found=export.format, known=FORMAT)
    title, top, columns = _header(export, typed)
    for line, cells in typed[title].items():
        if line > top:
            # A formula that no spreadsheet has worked out stays as it was typed.
            values = cells | results[title].get(line, {})
            row = {column: values.get(index) for column, index in columns.items()}
            export.rows.append(row | {"formula": cells.get(columns.get("total", 0))})
    return export


def _sheets(content: bytes, data_only: bool) -> dict[str, dict[int, dict[int, Any]]]:
    """The workbook's filled cells, by title, row and column. `data_only` gives formulas' results.

    This reads openpyxl's `_cells`, since iter_rows would visit every cell up to the farthest one.
    """
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(content), data_only=data_only)
    sheets: dict[str, dict[int, dict[int, Any]]] = defaultdict(lambda: defaultdict(dict))
    for sheet in book.worksheets:
        for (row, column), cell in sorted(sheet._cells.items()):
            if cell.value is not None:
                is_percent = is_number(cell.value) and "%" in cell.number_format
                sheets[sheet.title][row][column] = f"{cell.value:.0%}" if is_percent else cell.value
    return sheets


def _header(export: Export, sheets: dict[str, Any]) -> tuple[str, int, dict[str, int]]:
    """The sheet and the row with most of labkit's headings, and where each of those stands."""
    written = export.snapshot["marks"]
    by_heading = {folded(plain(heading)): column for column, heading in written["headings"].items()}

    def column_of(cell: object) -> str:
        typed = folded(plain(cell))
        if export.format < FORMAT:  # those versions let the teacher add words to a mark's heading
            typed = next((h for h in by_heading if typed.startswith(f"{h} ") and "(" in h), typed)
        return by_heading.get(typed, "")

    for title in sorted(sheets, key=lambda title: title != written["title"]):  # its own first
        top = list(sheets[title].items())[:30]
        named = {line: {at: column_of(cell) for at, cell in row.items()} for line, row in top}
        found = {line: list(filter(None, row.values())) for line, row in named.items()}
        line = max(found, key=lambda line: len(found[line]))
        has_most_headings = 2 * len(found[line]) > len(by_heading)
        if "id" in found[line] and (title == written["title"] or has_most_headings):
            if twice := [column for column in found[line] if found[line].count(column) > 1]:
                heading = plain(written["headings"][twice[0]])
                raise LabError("grading.twice", path=export.path, what=heading)
            return title, line, {column: at for at, column in named[line].items() if column}
    raise LabError("grading.no_header", path=export.path, heading=written["headings"]["id"])


def plain(value: object) -> str:
    """A cell as text, without the spacing that a spreadsheet may change."""
    return " ".join(shown(value).split())


def import_edits(export: Export, marks: Marks, by: str, kind: str = "imported") -> Iterator[str]:
    """Offer the ledger each cell that was typed in the gradebook, and yield a line for each.

    Call this within a step. A cell counts as typed if it differs from what labkit wrote there, or
    from what it held when that file was last imported, which the ledger keeps under `kind`.
    """
    ledger, snapshot = marks.ledger, export.snapshot
    identity, file = fingerprint(snapshot), fingerprint(str(export.path.resolve()))
    headings = snapshot["marks"]["headings"]
    columns = [c for c in headings if ":" in c or c in (*AUTOMATIC, "penalty", *TEXTS)]
    columns.append("total")  # last, since it is read with the penalty
    for column in columns:
        if export.rows and column not in export.rows[0]:
            yield text("grading.lost_column", heading=plain(headings[column]))
    for key, row in _students(export).items():
        works = snapshot["papers"].get(key, {})
        for column in (column for column in columns if column in row):
            memo = f"{identity} {key} {column}"
            seen = ledger[kind].get(memo, {})  # each file → what its cell last held
            exported, typed = _as_exported(export, key, column, marks), plain(row[column])
            was = seen.get(file, exported)
            if not _is_typed(row, column, was):
                continue
            ledger.set(kind, memo, seen | {file: typed})
            if file not in seen and typed in seen.values():  # the same edit, under another name
                continue
            if not works:  # an absent student, who may be on no roster
                number = snapshot["marks"]["ours"].get(key, row)["id"]
                ledger.set("student", key, [plain(number), plain(row.get("name"))])
            change = Change("mark", marks.cell(key, works, column), "points", None, by, source=file)
            penalty = marks.value(marks.cell(key, works, "penalty")) if column == "total" else 0
            # Another assistant's copy, saved over the last, would seem to take its edits back.
            is_reverted = typed == exported and column != "recheck"
            cell = _Cell(shown(row[column]), was, penalty or 0, is_reverted)
            yield from _offer(change, cell, marks, export)


def _as_exported(export: Export, key: str, column: str, marks: Marks) -> str:
    """What labkit wrote in a student's cell.

    If the export is of another ledger, or of a lost one, every mark that a person gave is news,
    so its cell counts as having been empty.
    """
    snapshot = export.snapshot
    by_hand = snapshot.get("by_hand", {}).get(key, [])
    is_computed = column in (*AUTOMATIC, "total") and column not in by_hand
    if is_computed or snapshot.get("ledger") == marks.ledger["setting"]["id"]:
        return plain(snapshot["marks"]["ours"].get(key, {}).get(column))
    return ""


def _is_typed(row: dict[str, Any], column: str, was: str) -> bool:
    """Has the cell changed from `was`? A total that still has labkit's own formula has not."""
    if column == "total" and was and _skeleton(row["formula"]) == was:
        return False
    return plain(row[column]) != was


def _offer(change: Change, cell: _Cell, marks: Marks, export: Export) -> Iterator[str]:
    """Offer the ledger what was typed in the cell, as the value of `change`.

    It is taken if the ledger still has what the cell held, and is otherwise a conflict, as an
    emptied or reverted cell is too.
    """
    _, _, column = change.key.partition(" ")
    typed, was, penalty, is_reverted = cell
    if column in TEXTS:
        change = replace(change, part="comment")
    withdraw(change, marks.ledger)
    now = marks.value(change.key)
    try:
        value = marks.read(column, typed)
        if isinstance(value, float) and penalty:
            read_mark(typed, 0, marks.course.ranges[column] - penalty)
            value = round(value + penalty, 2)
    except LabError as error:
        yield offer(replace(change, fault=str(error)), is_safe=False, marks=marks)
        return
    is_emptied = value is None and column != "recheck"
    if plain(value) == plain(now) or plain(marks.read(column, typed)) == was:  # 6,5 for 6.5
        return
    if is_emptied and export.format < FORMAT:  # which brought back the page's mark
        return
    if column in TEXTS:
        change = replace(change, value=value)
    elif value is not None:
        change = replace(change, value=[given(marks.ledger, change.key).items, value])
    stood = plain(max(0, now - penalty) if is_number(now) else now)
    was_computed = now is None and column in (*AUTOMATIC, "total")
    is_safe = (stood == was or was_computed) and not (is_emptied or is_reverted)
    yield offer(change, is_safe, marks)


def _students(export: Export) -> dict[str, dict[str, Any]]:
    """The rows by their students' keys. A row whose number is not its file's is held back."""
    written, rows = export.snapshot["marks"]["ours"], {}
    files = {plain(written[key].get("file")): key for key in export.snapshot["papers"]}
    for row in export.rows:
        number = plain(row["id"]).removeprefix("'")
        key = files.get(plain(row.get("file")) or "–", key_of(number))
        if key != key_of(number):
            why = text("grading.renumbered", old=written[key]["id"], new=number or "–")
            row = row | {"recheck": f"{plain(row.get('recheck'))} {why}".strip()}
        if key in rows:
            raise LabError("grading.twice", path=export.path, what=number)
        if key in written or re.search(r"\d", number):  # and is not "Average"
            rows[key] = row
    return rows


def _skeleton(formula: object) -> str:
    """The total's formula without its addresses, as labkit 0.1.0 and 0.2.0 noted their own."""
    return re.sub(r"\$?[A-Z]{1,3}\$?\d+|#REF!|\s", "", shown(formula))
