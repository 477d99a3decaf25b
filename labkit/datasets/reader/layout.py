"""Where the title, the header and the samples stand among a file's rows."""

import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest

from labkit.datasets.origin import Column
from labkit.datasets.reader.cells import (
    HEAD,
    MAX_CELLS,
    MAX_ROWS,
    Grid,
    Row,
    filled_rows,
    too_large,
)
from labkit.datasets.reader.columns import DASHES, MISSING, Columns
from labkit.datasets.reader.roles import CLASS_NAME, ID_NAME
from labkit.messages import LabError

_NEARLY_A_NUMBER = re.compile(r"\W*\d[\W\d_]*(\w[\W\d_]*)?")  # with at most one letter


def find_columns(grid: Grid, known: Sequence[Column] | None = None) -> Columns:
    """A row for each sample. `known` are the columns of the training data, if these are new."""
    grid = without_aside(grid)
    start = _first_sample(grid, {word for column in known or () for word in column.words})
    first, *below = (cells for _, cells in grid.rows[start : start + HEAD])
    if known is None:
        start += _is_header_of_numbers(grid, first, below)
    else:  # nobody is shown how new rows were read, so there is no guessing
        wanted = {column.name for column in known}
        start += bool(below) and wanted <= {*first} and any(map(grid.is_number, wanted))
    above, body = grid.rows[:start], grid.rows[start:]
    width = usual_width(body)
    header_line, header = _header(grid, above, body, width)
    columns = columns_of(grid, body, max(width, len(header)))
    used = [(name, cells) for name, cells in zip_longest(header, columns) if name or any(cells)]
    names = distinct([" ".join((name or "").split()) for name, _ in used])
    skipped = [line for line, _ in above if line != header_line]
    table = Columns(grid, names, [cells for _, cells in used], [line for line, _ in body], skipped)
    table.numbers_as_header = header_line if any(map(grid.is_number, names)) else 0
    return table


def without_aside(grid: Grid) -> Grid:
    """Beyond an empty column, what fills far fewer rows than the table is a note beside it."""
    longest = max((cells for _, cells in grid.rows), key=len, default=[])
    if all(longest[2:]):
        return grid
    filled = Counter(j for _, cells in grid.rows for j, cell in enumerate(cells) if cell)
    widths = sorted(len(cells) for _, cells in grid.rows)
    for j in range(2, len(longest)):
        if j not in filled and len(widths) - bisect(widths, j) < 0.8 * filled[j - 1]:
            rows = filled_rows(((line, cells[:j]) for line, cells in grid.rows), grid.file)
            return replace(grid, rows=rows, aside=grid.left + 1 + min(k for k in filled if k > j))
    return grid


def usual_width(rows: list[Row]) -> int:
    counts = Counter(len(cells) for _, cells in rows)
    return max(counts, key=lambda width: (counts[width], width))


def columns_of(grid: Grid, body: list[Row], width: int) -> list[Sequence[str]]:
    """Short rows are filled up with empty cells, unless spaces hide which cell is missing."""
    if len(body) > MAX_ROWS or len(body) * width > MAX_CELLS:
        raise too_large(grid.file)
    rows = []
    for line, cells in body:
        if len(cells) > width and grid.delimiter == "\t" and len(cells) - cells.count("") == width:
            cells = list(filter(None, cells))  # tabs were doubled to line the columns up
        if "\n" in "".join(cells):
            raise LabError("reader.open_quote", file=grid.file, line=line)
        is_note = len(cells) == 1 < width - 1
        if is_note or len(cells) > width or (len(cells) < width and grid.delimiter == " "):
            raise _ragged(grid, (line, cells), width)
        rows.append(cells if len(cells) == width else cells + [""] * (width - len(cells)))
    return list(zip(*rows, strict=True))


def _first_sample(grid: Grid, known_words: Collection[str]) -> int:
    """The first row that is like those below it. A typo does not make a sample a title."""

    def mistyped(cell: str) -> bool:
        return not grid.is_number(cell) and bool(_NEARLY_A_NUMBER.fullmatch(cell[:40]))

    head = [cells for _, cells in grid.rows[:HEAD]]
    lower = [list(filter(None, column)) for column in zip_longest(*head[len(head) // 2 :])]
    numeric = [2 * sum(grid.is_number(x) or mistyped(x) for x in c) >= len(c) > 0 for c in lower]
    seen = Counter((j, cell) for cells in head for j, cell in enumerate(cells))
    for i, cells in enumerate(head):
        filled = [(j, cell) for j, cell in enumerate(cells[: len(lower)]) if cell]
        full = len(cells) == len(lower)
        like = unlike = 0
        for j, cell in filled:
            if full and (cell in MISSING or cell in DASHES):
                like += 1
            elif not numeric[j]:
                like += seen[j, cell] > 1 or cell in known_words
            elif mistyped(cell):
                like += full  # a date may stand in a title
            else:
                like += grid.is_number(cell)
                unlike += not grid.is_number(cell)
        names_class = any(CLASS_NAME.fullmatch(c) and seen[j, c] == 1 for j, c in filled)
        if not names_class and (like > unlike or (like == unlike > 0 and full)):
            return i
    raise LabError("reader.no_samples", file=grid.file)


def _is_header_of_numbers(grid: Grid, row: list[str], below: list[list[str]]) -> bool:
    """Such as pandas' 0, 1, 2, or 400, 410, 420, kind. It must differ from the rows below it."""

    def odd(cell: str, column: Sequence[str]) -> bool:
        values = [x for x in map(grid.number, column) if not math.isnan(x)]
        if not (values and cell.isdecimal()):
            return not grid.is_number(cell) and cell not in column
        span = max(values) - min(values) + 1
        is_far = not min(values) - span <= grid.number(cell) <= max(values) + span
        return is_far or 5 * sum(map(str.isdecimal, column)) < len(values)

    words = [j for j, cell in enumerate(row) if not cell.isdecimal()]
    if len(below) < 2 or not set(words) <= {0, len(row) - 1}:
        return False
    odds = list(map(odd, row, zip_longest(*below, fillvalue="")))
    if any(grid.is_number(row[j]) or not all(odds[j : j + 1]) for j in words):
        return False
    numbers = [grid.number(cell) for cell in row if cell.isdecimal()]
    if numbers[:2] == [0, 1] and len(numbers) > 3 and numbers[-1] == 0:
        numbers.pop()  # pandas numbers the columns of X and of y apart
    steps = {b - a for a, b in pairwise(numbers)}
    if len(numbers) > 2 and len(steps) == 1 and min(steps) > 0:
        return any(odds) or (len(numbers) > 3 and numbers[:2] in ([0, 1], [1, 2]))
    return bool(words) and len(numbers) > 1 and all(odds) and not MISSING & {*row}


def _header(grid: Grid, above: list[Row], body: list[Row], width: int) -> Row:
    """The fullest row above the samples, if it names most of the columns."""
    used = len({j for _, cells in body[:HEAD] for j, cell in enumerate(cells[:width]) if cell})
    counts_rows = [cells[0] for _, cells in body[:3]] in (["1", "2", "3"], ["0", "1", "2"])
    candidates = []
    for line, cells in above:
        if cells[0] in ("#", "%") and len(cells) == width + 1:
            cells = cells[1:]
        cells = [cells[0].removeprefix("# ").removeprefix("% "), *cells[1:]]
        if len(cells) == width - 1 > 1 and counts_rows and not ID_NAME.fullmatch(cells[0]):
            cells = ["", *cells]  # R leaves out the name of the row numbers
        fits = len(cells) == width or grid.delimiter != " "
        if fits and 2 * (len(cells) - cells.count("")) > used:
            candidates.append((line, cells))
    header = max(
        reversed(candidates),
        key=lambda row: (len(row[1]) == width, len(set(row[1]) - {""})),
        default=(0, []),
    )
    if 0 < len(header[1]) < width - 1:
        raise _ragged(grid, body[0], len(header[1]))
    return header


def distinct(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(f"{name} ({seen[name]})" if name and seen[name] > 1 else name)
    return distinct


def _ragged(grid: Grid, row: Row, width: int) -> LabError:
    return LabError("reader.ragged", file=grid.file, line=row[0], found=len(row[1]), width=width)
