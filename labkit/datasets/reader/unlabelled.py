"""New rows for a trained network, coded as its training data was."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from labkit.datasets.matching import places, positions
from labkit.datasets.origin import Column
from labkit.datasets.reader.cells import read_bytes, read_grid
from labkit.datasets.reader.columns import MISSING, Columns
from labkit.datasets.reader.roles import is_identifier
from labkit.datasets.reader.side_by_side import table_in
from labkit.messages import LabError


def read_rows(path: Path, columns: Sequence[Column], classes: Sequence[str]) -> NDArray[np.float64]:
    """A row for each row of the file. Columns are matched by name, or else by their order."""
    table = table_in(read_grid(read_bytes(path), path.name), columns)
    names = [column.name for column in columns]
    has_names = any(j is not None for j in positions(names, table.header))
    for line, cells in table.grid.rows:
        is_heading = line == table.numbers_as_header and has_names
        if line >= table.lines[0] or table.side_by_side:
            break
        has_number = len(cells) >= len(names) and any(map(table.grid.is_number, cells))
        if (has_number and not is_heading) or MISSING.issuperset(cells):
            raise LabError("reader.sample_or_title", file=path.name, line=line)
    words = {word for column in columns for word in column.words}
    kept = table.places if has_names else _in_order(table, len(columns), words, classes)
    found = places(names, [table.header[j] for j in kept], path.name)
    return table.features({kept[k]: column for k, column in zip(found, columns, strict=True)})


def _in_order(table: Columns, count: int, words: set[str], classes: Sequence[str]) -> list[int]:
    """The columns, less row numbers and a class column at either end if there are too many."""
    kept = [j for j, cells in enumerate(table.cells) if any(cells)]
    if len(kept) > count and is_identifier(table, 0) and words.isdisjoint(table.cells[0]):
        del kept[0]
    if len(kept) == count + 1:
        codes = [table.grid.number(name) for name in classes]
        ends = [
            j
            for j in (kept[0], kept[-1])
            if set(table.cells[j]) <= {*classes, *MISSING} or np.isin(table.numbers(j), codes).all()
        ]
        return [j for j in kept if j not in ends]
    return kept
