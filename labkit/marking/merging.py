"""Taking in what was typed in a copy that was written beside a locked gradebook."""

import json
from collections.abc import Iterator

from openpyxl.cell.cell import Cell

from labkit.marking.sheet import ID
from labkit.marking.workbook import Book, Place, moved, said


def merge(book: Book, side: Book) -> Iterator[tuple[Place, Cell, str]]:
    """A three-way merge, from what was typed when the copy was written or last merged.

    Yields each place that was typed in, its cell in `book`, and the copy's value if it had to be
    left out because `book` has another.
    """
    cells = side.typed()
    theirs, mine = said(cells), said(book.typed())
    base = book.memory["merged"].get(side.memory["id"], side.memory["base"])
    book.memory["merged"][side.memory["id"]] = theirs
    for name in sorted(theirs.keys() | base.keys()):
        place: Place = tuple(json.loads(name))
        new, old, own = theirs.get(name), base.get(name), mine.get(name)
        if new in (old, own) or (new is None and own != old):
            continue
        source = cells.get(place)
        if source is None:
            if _has(side, place):  # a cleared cell, not a deleted row or sheet
                _cell(book, place, side).value = None
            continue
        target = _cell(book, place, side)
        astray = source.data_type == "f" and place[1] and source.column != target.column
        if own not in (old, None) or astray or not isinstance(target, Cell):
            yield place, target, str(source.value)
            continue
        target.value = moved(source, target.row)
        target.data_type, target.number_format = source.data_type, source.number_format
        book.results[place] = side.results.get(place)
        yield place, target, ""


def _has(book: Book, place: Place) -> bool:
    name, row, column = place
    if not row:
        return name in book.tables or name[1:] in book.book
    return row in book.tables[name].rows and column in book.tables[name].columns


def _cell(book: Book, place: Place, side: Book) -> Cell:
    """The same place in `book`, with its sheet, row and column made if need be."""
    name, row, column = place
    if name not in book.tables:
        if (title := name[1:]) not in book.book:
            book.book.create_sheet(title)
        return book.book[title][column]
    table, other = book.tables[name], side.tables[name]
    if not row:
        if table.is_taken(column):  # by a late student's row, say
            return _cell(book, (f"'{side.path.stem}", "", column), side)
        return table.sheet[column]
    if column not in table.columns:
        table.column(column, str(other.sheet.cell(other.top, other.columns[column]).value))
    return table.cell(table.row(str(other.cell(row, ID).value)), column)
