"""Columns that only say who a sample is: row numbers, identifiers and names."""

import numpy as np

from labkit.datasets.reader.columns import Table
from labkit.datasets.reader.series import CLASS_NAME, ID_NAME, NOTE_NAME, Series


def is_idle(table: Table, column: Series) -> bool:
    """Is the column left out without a question?"""
    is_class = table.is_stacked and column is table.columns[-1]
    if is_class or CLASS_NAME.fullmatch(column.heading) or column.has_fractions:
        return False
    n, is_first = len(table.lines), column is table.columns[0]
    is_varied = len(set(map(str.casefold, column.distinct))) > 0.8 * n
    if np.isnan(column.numbers).all():
        are_names = is_varied and n > 2 and not column.is_numeric
        return are_names or not any(column.cells) or bool(NOTE_NAME.fullmatch(column.heading))
    if ID_NAME.fullmatch(column.heading):
        return is_varied or is_first
    return is_first and not column.heading and _counts(table, column, table.is_stacked)


def may_be_numbering(table: Table, column: Series) -> bool:
    """Is the column to be asked about? Without a heading, row numbers may skip or be shuffled."""
    values, n = column.numbers, len(table.lines)
    if not column.is_numeric or column.has_fractions:
        return False
    if ID_NAME.fullmatch(column.heading) or _counts(table, column, by_class=True):
        return True
    if column.heading or column is not table.columns[0]:
        return False
    mostly_counts = 2 * int((np.diff(values) == 1).sum()) >= n
    if len(column.distinct) < n:
        return mostly_counts and len(column.distinct) > 3
    is_index = all(other.heading for other in table.columns[1:])  # as pandas writes one
    return mostly_counts or is_index or bool(n >= 8 and np.ptp(values) < 2 * n)


def restates_file(table: Table, column: Series) -> bool:
    """Is it the same throughout each file, but not in all of them?"""
    files = table.columns[-1]
    pairs = set(zip(files.cells, column.cells, strict=True))
    return len(pairs) == len(files.distinct) == len(column.distinct) < len(table.lines)


def _counts(table: Table, column: Series, by_class: bool) -> bool:
    """1, 2, 3… or 0, 1, 2…, which `by_class` may start again where the last column changes."""
    values, last = column.numbers, table.columns[-1].cells
    if values[0] not in (0, 1) or values.max() < values[0] + 2:
        return False
    breaks = map(int, np.flatnonzero(np.diff(values) != 1) + 1)
    return all(by_class and values[i] == values[0] and last[i] != last[i - 1] for i in breaks)
