"""New rows for a trained network, coded as its training data was."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from labkit.datasets.matching import places, positions
from labkit.datasets.origin import Column
from labkit.datasets.reader.roles import is_left_out, may_be_numbering
from labkit.datasets.reader.series import MISSING, Series
from labkit.datasets.reader.side_by_side import table_in
from labkit.datasets.reader.table_file import HEAD, read_bytes, read_grids
from labkit.messages import LabError
from labkit.messages.numbers import read_number


def read_rows(path: Path, coding: Sequence[Column], classes: Sequence[str]) -> NDArray[np.float64]:
    """A row for each row of the file. Columns are matched by name, or else by their order."""
    [grid] = read_grids(read_bytes(path), path.name)
    names = [column.name for column in coding]
    words = {word for column in coding for word in column.words}
    # Nobody is shown how new rows were read, so only the training data's numbers are a header.
    table = table_in(grid, any({*names} <= {*cells} for _, cells in grid.rows[:HEAD]), words)
    for line, cells in grid.rows[:HEAD]:
        is_above = line < table.lines[0] and not table.side_by_side and not {*names} <= {*cells}
        has_number = len(cells) >= len(names) and any(map(grid.is_number, cells))
        if is_above and (has_number or MISSING.issuperset(cells)):
            raise LabError("reader.sample_or_title", file=path.name, line=line)
    kept, first = table.columns, table.columns[0]
    if all(j is None for j in positions(names, table.header)):
        kept = [column for column in kept if any(column.cells)]
        is_numbering = is_left_out(table, first) or may_be_numbering(table, first)
        if len(kept) > len(names) and is_numbering and words.isdisjoint(first.cells):
            kept = [column for column in kept if column is not first]
        if len(kept) == len(names) + 1:
            kept = [c for c in kept if c in kept[1:-1] or not _holds_only(c, classes)]
    found = places(names, [column.heading for column in kept], path.name)
    table = replace(table, columns=[kept[j] for j in found], side_by_side=False)
    table.check_filled()
    return table.matrix(coding)


def _holds_only(column: Series, classes: Sequence[str]) -> bool:
    """Is every cell one of the training data's classes, or a gap?"""
    codes = list(map(read_number, classes))
    return column.distinct <= {*classes, *MISSING} or bool(np.isin(column.numbers, codes).all())
