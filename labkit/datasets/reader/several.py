"""Several files as one table. A last column says which file each row came from."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import PureWindowsPath

from labkit.datasets.matching import positions
from labkit.datasets.reader.cells import MAX_CELLS, MAX_ROWS, too_large
from labkit.datasets.reader.columns import Columns
from labkit.datasets.reader.layout import distinct
from labkit.messages import LabError
from labkit.messages.wording import listed, short


def joined(tables: Sequence[Columns]) -> Columns:
    model = next((table for table in tables if any(table.header)), tables[0])
    names = [table.grid.file for table in tables]
    rows = sum(len(table.lines) for table in tables)
    if rows > MAX_ROWS or rows * len(model.header) > MAX_CELLS:
        raise too_large(listed(names))

    def each_row(values: Sequence[str]) -> list[str]:
        return [value for value, table in zip(values, tables, strict=True) for _ in table.lines]

    parts = zip(*(_arranged(table, model) for table in tables), strict=True)
    classes = each_row(distinct([PureWindowsPath(name).stem for name in names]))
    return Columns(
        replace(model.grid, file=listed(names), decimal_comma=False),
        distinct([*model.header, "file"]),
        [*(list(chain(*part)) for part in parts), classes],
        [line for table in tables for line in table.lines],
        sorted({line for table in tables for line in table.skipped}),
        files=each_row(names),
    )


def _arranged(table: Columns, model: Columns) -> list[Sequence[str]]:
    """Its columns in the model's order, with decimal points."""
    width = len(model.header)
    by_name = any(table.header) and table.header != model.header
    found = positions(model.header, table.header) if by_name else range(width)
    order = [j for j in found if j is not None]
    if not width == len(table.header) == len(set(order)):
        first, other = (listed(short(t.name(j)) for j in t.places) for t in (model, table))
        files = {"file": model.grid.file, "other_file": table.grid.file}
        raise LabError("reader.unlike_files", **files, columns=first, other_columns=other)
    if not table.grid.decimal_comma:
        return [table.cells[j] for j in order]
    swap = str.maketrans(",.", ".,")
    numeric = table.grid.is_number
    return [[c.translate(swap) if numeric(c) else c for c in table.cells[j]] for j in order]
