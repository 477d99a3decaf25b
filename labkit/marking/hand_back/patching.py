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
    whole, between = content.decode(grid.encoding), grid.delimiter
    starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", whole))]
    field = re.compile(rf'(?:\ufeff? *"(?:[^"]|"")*")?[^{re.escape(between)}\r\n]*')
    for (line, column), value in sorted(values.items(), reverse=True):
        found = field.match(whole, starts[line - 1])
        while found and column and whole.startswith(between, found.end()):
            found, column = field.match(whole, found.end() + 1), column - 1
        assert found  # a field may be empty
        words = shown(value)
        if isinstance(value, str):  # which must not become a formula
            words = '"' + re.sub(r"^(?=[=+@-])", "'", words).replace('"', '""') + '"'
        elif grid.decimal_comma:
            words = f'"{words}"'.replace(".", ",")
        start = found.end() if column else found.start()  # a short row is made longer
        whole = whole[:start] + between * column + words + whole[found.end() :]
    return whole.encode(grid.encoding, "replace")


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
    def add(parent: Any, name: str, before: Any = None) -> Any:
        tag = f"{parent.prefix}:{name}" if parent.prefix else name
        return parent.insertBefore(sheet.createElementNS(parent.namespaceURI, tag), before)

    rows = {int(row.getAttribute("r")): row for row in _all(sheet, "row") if row.hasAttribute("r")}
    for (line, column), value in values.items():
        address, row = f"{get_column_letter(column + 1)}{line}", rows[line]
        later = (c for c in _all(row, "c") if coordinate_to_tuple(c.getAttribute("r"))[1] > column)
        old = next(later, None)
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


def _all(parent: Any, name: str) -> list[Any]:
    return parent.getElementsByTagNameNS("*", name)
