"""The layout in which the lab prints its table: a block of columns for each class.

sample   class 1     class 2
         x1    x2    x1    x2
1        1.58  2.32  0.21  0.03
"""

from collections.abc import Collection
from itertools import pairwise, zip_longest

from labkit.datasets.matching import numbered
from labkit.datasets.reader.columns import Table
from labkit.datasets.reader.layout import columns_of, find_columns, named, without_aside
from labkit.datasets.reader.series import CLASS_NAME
from labkit.datasets.reader.table_file import Grid, Row
from labkit.messages import LabError


def table_in(grid: Grid, header: bool | None = None, words: Collection[str] = ()) -> Table:
    """The grid's table in either layout. Blocks are tried first, as a short one is like a note."""
    stacked = _stack_classes(grid) or _stack_classes(without_aside(grid))
    return stacked or find_columns(grid, header, words)


def _stack_classes(grid: Grid) -> Table | None:
    """The blocks one under another, with a class column. None for any other layout."""
    for i, ((_, cells), (_, below)) in enumerate(pairwise(grid.rows[:20])):
        if any(map(grid.is_number, cells)):
            continue
        filled, numbers = len(cells) - cells.count(""), sum(map(grid.is_number, below))
        if 2 * numbers >= filled and (features := _repeated(cells)):
            return _stack(grid, i, features, headings=grid.rows[:i])
        if 2 * numbers > filled and (features := _spanned(cells, len(below))):
            return _stack(grid, i, features, headings=[grid.rows[i]])
    return None


def _repeated(cells: list[str]) -> list[str]:
    """The features' names, once for each class, if the row repeats them."""
    names = [" ".join(cell.split()) for cell in cells if cell]
    for tail in names, names[1:]:  # the first may head a column of row numbers
        size = len(set(tail))
        if 2 <= size < len(tail) and tail == tail[:size] * (len(tail) // size):
            return tail
    return []


def _spanned(cells: list[str], width: int) -> list[str]:
    """x1, x2… once for each class, if the row holds only the classes' names over their blocks."""
    size = width - len(cells) + 1
    if size < 2:
        return []
    blocks = [cells[j : j + size] for j in range(width % size, width, size)]
    if len(blocks) < 2 or not all(b[0] and not any(b[1:]) for b in blocks):
        return []
    return numbered(size) * len(blocks)


def _stack(grid: Grid, header: int, features: list[str], headings: list[Row]) -> Table | None:
    """The blocks below the row with index `header` as one table, or None if they do not fit.

    `features` names the columns of all the blocks, and the rows `headings` may name the classes.
    """
    names, body = grid.rows[header].cells, grid.rows[header + 1 :]
    columns = columns_of(grid, body, max(len(names), *(len(cells) for _, cells in body)))
    columns = [cells for cells, name in zip_longest(columns, names) if name or any(cells)]
    spare = len(columns) - len(features)
    size = len(set(features))  # the columns in a block
    count = len(features) // size  # the blocks
    # One column may stand before the blocks, to number the rows.
    has_fractions = any(grid.number(cell) % 1 > 0 for cell in columns[0])
    numbers_rows = len(set(columns[0])) == len(body) and not has_fractions
    if spare not in (0, 1) or (spare and not numbers_rows):
        return None
    heading_line, titles = _titles(headings, count, spare)
    classes = titles[-count:]
    # The heading of the numbering stands beside the features' names, or beside the classes'.
    filled_names = [name for name in names if name]
    before = filled_names[: -len(features)] + titles[:-count] + [""]
    samples, lines = [], []
    for k, name in enumerate(classes):
        start = spare + k * size
        block = list(zip(*columns[:spare], *columns[start : start + size], strict=True))
        while len(block) > 1 and not any(block[-1][spare:]):  # this class has fewer samples
            block.pop()
        samples += [(*cells, name) for cells in block]
        lines += [line for line, _ in body[: len(block)]]
    skipped = [line for line, _ in grid.rows[:header] if line != heading_line]
    stacked = named(grid, [*before[:spare], *features[:size], ""], zip(*samples, strict=True))
    *_, last_feature, _ = stacked
    has_classes = not heading_line and last_feature.holds_classes()
    if has_classes or any(map(CLASS_NAME.fullmatch, features)):
        raise LabError("reader.folded", file=grid.file, line=grid.rows[header].line)
    return Table(grid, stacked, lines, skipped, side_by_side=True)


def _titles(headings: list[Row], count: int, spare: int) -> Row:
    """The nearest row with a name for each block. Without one, the classes are numbered."""
    for line, cells in reversed(headings):
        names = list(dict.fromkeys(" ".join(cell.split()) for cell in cells if cell))
        if len(names) in (count, count + spare):
            return Row(line, names)
    return Row(0, [str(k + 1) for k in range(count)])
