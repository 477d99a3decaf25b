"""Several files as one table. A last column says which file each row came from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

import numpy as np

from labkit.datasets.matching import positions
from labkit.datasets.reader.columns import Table
from labkit.datasets.reader.layout import distinct
from labkit.datasets.reader.series import Series
from labkit.datasets.reader.table_file import check_size
from labkit.messages import LabError
from labkit.messages.wording import listed, short


def joined(tables: Sequence[Table]) -> Table:
    """The tables' rows in one table, with a last column of the files' names as classes."""
    model = next((table for table in tables if any(table.header)), tables[0])
    grid = replace(model.grid, file=listed(table.grid.file for table in tables))
    lines = [line for table in tables for line in table.lines]
    check_size(grid.file, len(lines), len(model.columns))
    columns = []
    arranged = [_arranged(table, model) for table in tables]
    for first, *parts in zip(model.columns, *arranged, strict=True):
        cells = [cell for part in parts for cell in part.cells]
        columns.append(replace(first, cells=cells, numbers=np.hstack([p.numbers for p in parts])))
    stems = distinct([PureWindowsPath(table.grid.file).stem for table in tables])
    classes = [stem for stem, table in zip(stems, tables, strict=True) for _ in table.lines]
    heading = distinct([*model.header, "file"])[-1]
    skipped = sorted({line for table in tables for line in table.skipped})
    files = [table.grid.file for table in tables for _ in table.lines]
    return Table(
        grid, [*columns, Series.of(heading, heading, classes)], lines, skipped, files=files
    )


def _arranged(table: Table, model: Table) -> list[Series]:
    """The table's columns, in the order that the model table has them."""
    width = len(model.header)
    by_name = any(table.header) and table.header != model.header
    found = positions(model.header, table.header) if by_name else range(width)
    order = [j for j in found if j is not None]
    if not width == len(table.header) == len(set(order)):
        first, other = (listed(short(c.name) for c in each.columns) for each in (model, table))
        files = {"file": model.grid.file, "other_file": table.grid.file}
        raise LabError("reader.unlike_files", **files, columns=first, other_columns=other)
    return [table.columns[j] for j in order]
