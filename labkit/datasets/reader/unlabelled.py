"""New rows for a trained network, coded as its training data was."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from labkit.datasets.matching import places, positions
from labkit.datasets.origin import Column
from labkit.datasets.reader.columns import Table
from labkit.datasets.reader.roles import is_left_out, may_be_numbering
from labkit.datasets.reader.series import MISSING, Series
from labkit.datasets.reader.side_by_side import table_in
from labkit.datasets.reader.table_file import HEAD, Grid, read_bytes, read_grids
from labkit.messages import LabError
from labkit.messages.numbers import read_number


def read_rows(path: Path, coding: Sequence[Column], classes: Sequence[str]) -> NDArray[np.float64]:
    """The file's samples as a matrix, with the features that `coding` describes.

    Columns are matched by name, or else by their order.
    """
    [grid] = read_grids(read_bytes(path), path.name)
    names = [column.name for column in coding]
    words = {word for column in coding for word in column.words}
    # Nobody is shown how new rows were read, so few rows of numbers are taken for a header.
    has_our_header = any(set(names) <= set(row.cells) for row in grid.rows[:HEAD])
    table = table_in(grid, has_our_header or _is_numbered_by_pandas(grid), words)
    _refuse_doubtful_title(grid, table, names)
    if all(j is None for j in positions(names, table.header)):
        kept = _feature_columns(table, len(names), words, classes)
    else:
        kept = table.columns
    found = places(names, [column.heading for column in kept], path.name)
    table = replace(table, columns=[kept[j] for j in found], side_by_side=False)
    table.check_filled()
    return table.matrix(coding)


def _is_numbered_by_pandas(grid: Grid) -> bool:
    """Is the first row 0, 1, 2… to its end, with a decimal point in each cell under the 0?"""
    if len(grid.rows) < 2:
        return False
    (_, first), *rest = grid.rows
    is_count = len(first) > 2 and first == [str(k) for k in range(len(first))]
    return is_count and all("." in cells[0] for _, cells in rest)


def _refuse_doubtful_title(grid: Grid, table: Table, names: list[str]) -> None:
    """Raise LabError if a row that was skipped above the table could be a sample."""
    if table.side_by_side:
        return
    for line, cells in grid.rows[:HEAD]:
        is_header = set(names) <= set(cells) or (line == 1 and _is_numbered_by_pandas(grid))
        is_skipped = line < table.lines[0] and not is_header
        has_number = len(cells) >= len(names) and any(map(grid.is_number, cells))
        if is_skipped and (has_number or MISSING.issuperset(cells)):
            raise LabError("reader.sample_or_title", file=grid.file, line=line)


def _feature_columns(
    table: Table, needed: int, words: set[str], classes: Sequence[str]
) -> list[Series]:
    """The filled columns, less row numbers and a class column if there are more than `needed`."""
    first = table.columns[0]
    kept = [column for column in table.columns if any(column.cells)]
    is_numbering = is_left_out(table, first) or may_be_numbering(table, first)
    if len(kept) > needed and is_numbering and words.isdisjoint(first.cells):
        kept = [column for column in kept if column is not first]
    if len(kept) == needed + 1:
        inner = kept[1:-1]  # classes stand only at an end
        kept = [column for column in kept if column in inner or not _holds_only(column, classes)]
    return kept


def _holds_only(column: Series, classes: Sequence[str]) -> bool:
    """Is every cell one of the training data's classes, or a gap?"""
    codes = list(map(read_number, classes))
    return column.distinct <= {*classes, *MISSING} or bool(np.isin(column.numbers, codes).all())
