"""Changing some cells of a spreadsheet, and nothing else.

A library that reads a file and writes it anew drops what it does not know, such as shapes, and a
platform may then refuse its own template.
"""

import io
import re
import zipfile
from collections.abc import Mapping
from typing import Any
from xml.dom import minidom

from openpyxl.utils import coordinate_to_tuple, get_column_letter

from labkit.datasets.reader.table_file import Grid
from labkit.files import zipped
from labkit.marking.mark.marks import shown
from labkit.messages import LabError

Values = dict[tuple[int, int], float | str]  # by line, from 1, and column, from 0


def patch_text(content: bytes, values: Values, grid: Grid) -> bytes:
    """A CSV file with those cells changed, and every other byte as it was."""
    whole, delimiter = content.decode(grid.encoding), grid.delimiter
    line_starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", whole))]
    field = rf'(?:\ufeff? *"(?:[^"]|"")*")?[^{re.escape(delimiter)}\r\n]*'
    record = re.compile(f"{field}(?:{re.escape(delimiter)}{field})*")
    # From the end, so that a change does not move the cells that are still to be changed.
    for (line, column), value in sorted(values.items(), reverse=True):
        start, end = next(record.finditer(whole, line_starts[line - 1])).span()
        fields = re.findall(f"{re.escape(delimiter)}({field})", delimiter + whole[start:end])
        fields += [""] * (column + 1 - len(fields))
        fields[column] = _csv_field(value, grid)
        whole = whole[:start] + delimiter.join(fields) + whole[end:]
    return whole.encode(grid.encoding, "replace")


def _csv_field(value: float | str, grid: Grid) -> str:
    """The value as it is written in a CSV file. Text is quoted, and cannot become a formula."""
    words = shown(value)
    if isinstance(value, str):
        if words.startswith(("=", "+", "@", "-")):
            words = f"'{words}"
        return '"' + words.replace('"', '""') + '"'
    if grid.decimal_comma:
        return '"' + words.replace(".", ",") + '"'
    return words


def patch_workbook(content: bytes, values: Mapping[str, Values], file: str) -> bytes:
    """An .xlsx file with those cells changed. `values` are by the sheet's name."""
    with zipfile.ZipFile(io.BytesIO(content)) as old:
        parts = {name: old.read(name) for name in old.namelist()}
    try:
        book = minidom.parseString(parts["xl/workbook.xml"])
        links = _all(minidom.parseString(parts["xl/_rels/workbook.xml.rels"]), "Relationship")
        targets = {link.getAttribute("Id"): link.getAttribute("Target") for link in links}
        for sheet in _all(book, "sheet"):
            if cells := values.get(sheet.getAttribute("name")):
                target = targets[sheet.getAttribute("r:id")]
                name = target[1:] if target.startswith("/") else f"xl/{target}"
                parts[name] = _patch_sheet(minidom.parseString(parts[name]), cells, file)
    except (KeyError, ValueError) as error:  # such as .ods, or cells with no address
        raise LabError("grading.fill_format", file=file) from error
    for settings in _all(book, "calcPr"):  # the sheet's own formulas may use the marks
        settings.setAttribute("fullCalcOnLoad", "1")
    parts["xl/workbook.xml"] = book.toxml("utf-8")
    return zipped(parts)


def _patch_sheet(sheet: minidom.Document, values: Values, file: str) -> bytes:
    """One worksheet's XML with those cells set. A cell keeps its style; a formula is refused."""

    def add(parent: Any, name: str, before: Any = None) -> Any:
        tag = f"{parent.prefix}:{name}" if parent.prefix else name
        return parent.insertBefore(sheet.createElementNS(parent.namespaceURI, tag), before)

    rows = {int(row.getAttribute("r")): row for row in _all(sheet, "row") if row.hasAttribute("r")}
    for (line, column), value in values.items():
        address = f"{get_column_letter(column + 1)}{line}"
        row = rows[line]
        old = next((cell for cell in _all(row, "c") if _column_of(cell) >= column), None)
        cell = add(row, "c", before=old)
        if old and old.getAttribute("r") == address:
            if _all(old, "f"):
                raise LabError("grading.fill_formula", file=file, cell=address)
            cell.setAttribute("s", row.removeChild(old).getAttribute("s") or "0")
        cell.setAttribute("r", address)
        cell.setAttribute("t", "inlineStr" if isinstance(value, str) else "n")
        holder = add(add(cell, "is"), "t") if isinstance(value, str) else add(cell, "v")
        holder.appendChild(sheet.createTextNode(shown(value)))
    for size in _all(sheet, "dimension"):  # optional, and too small if a column was added
        size.parentNode.removeChild(size)
    return sheet.toxml("utf-8")


def _column_of(cell: Any) -> int:
    """The column of a worksheet's cell element, counted from 0."""
    _, column = coordinate_to_tuple(cell.getAttribute("r"))
    return column - 1


def _all(parent: Any, name: str) -> list[Any]:
    """The XML elements of that name below `parent`, in any namespace."""
    return parent.getElementsByTagNameNS("*", name)
