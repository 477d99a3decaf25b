"""New rows for a trained network, coded as its training data was."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from labkit.datasets.origin import Column
from labkit.datasets.reader.cells import read_bytes, read_grid
from labkit.datasets.reader.columns import MISSING, Columns
from labkit.datasets.reader.layout import find_columns
from labkit.datasets.reader.roles import is_identifier, position
from labkit.datasets.reader.side_by_side import stack_classes
from labkit.datasets.wording import listed, short
from labkit.messages import LabError


def read_rows(path: Path, columns: Sequence[Column], classes: Sequence[str]) -> NDArray[np.float64]:
    """Columns are matched by name; in a file that has none of the names, by their order."""
    grid = read_grid(read_bytes(path), path.name)
    words = {word for column in columns for word in column.words}
    table = stack_classes(grid) or find_columns(grid, words)
    places = [j for c in columns if (j := position(table.header, c.name)) is not None]
    places = places or _in_order(table, len(columns), words, classes)
    if len(set(places)) != len(columns):
        raise LabError(
            "reader.other_columns",
            file=path.name,
            found=listed(short(table.name(j)) for j in range(len(table.cells))),
            needed=listed(short(column.name) for column in columns),
        )
    return table.features(dict(zip(places, columns, strict=True)))


def _in_order(table: Columns, count: int, words: set[str], classes: Sequence[str]) -> list[int]:
    """The columns, less row numbers and a class column at either end if there are too many."""
    places = [j for j, cells in enumerate(table.cells) if any(cells)]
    if len(places) > count and is_identifier(table, 0) and words.isdisjoint(table.cells[0]):
        del places[0]
    if len(places) == count + 1:
        codes = [table.grid.number(name) for name in classes]
        ends = [
            j
            for j in (places[0], places[-1])
            if set(table.cells[j]) <= {*classes, *MISSING} or np.isin(table.numbers(j), codes).all()
        ]
        return [j for j in places if j not in ends]
    return places
