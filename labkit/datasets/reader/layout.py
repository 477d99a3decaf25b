"""Where the title, the header and the samples stand among a file's rows."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import zip_longest

from labkit.datasets.reader.cells import HEAD, MAX_CELLS, MAX_ROWS, Grid, Row, too_large
from labkit.datasets.reader.columns import Columns
from labkit.datasets.reader.roles import CLASS_NAME, ID_NAME
from labkit.messages import LabError

_NEARLY_A_NUMBER = re.compile(r"\W*\d[\W\d_]*(\w[\W\d_]*)?")  # with at most one letter


def find_columns(grid: Grid, known_words: Collection[str] = ()) -> Columns:
    """A row for each sample. A row that holds one of `known_words` is never a header."""
    start = _first_sample(grid, known_words)
    above, body = grid.rows[:start], grid.rows[start:]
    width = usual_width(body)
    header_line, header = _header(grid, above, body, width)
    columns = columns_of(grid, body, max(width, len(header)))
    used = [(name, cells) for name, cells in zip_longest(header, columns) if name or any(cells)]
    names = _distinct([" ".join((name or "").split()) for name, _ in used])
    skipped = [line for line, _ in above if line != header_line]
    return Columns(grid, names, [cells for _, cells in used], [line for line, _ in body], skipped)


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
    fractional = any(column and all(grid.number(x) % 1 > 0 for x in column) for column in lower)
    for i, cells in enumerate(head):
        filled = [(j, cell) for j, cell in enumerate(cells[: len(lower)]) if cell]
        full = len(cells) == len(lower)
        like = unlike = 0
        for j, cell in filled:
            if not numeric[j]:
                like += seen[j, cell] > 1 or cell in known_words
            elif mistyped(cell):
                like += full  # a date may stand in a title
            else:
                like += grid.is_number(cell)
                unlike += not grid.is_number(cell)
        names_class = any(CLASS_NAME.fullmatch(c) and seen[j, c] == 1 for j, c in filled)
        # pandas heads columns that have no names with 0, 1, 2...
        numbered = len(filled) > 2 and all(cell == str(k) for k, (_, cell) in enumerate(filled))
        if names_class or (i == 0 and numbered and (fractional or not cells[0])):
            continue
        if like > unlike or (like == unlike > 0 and full):
            return i
    raise LabError("reader.no_samples", file=grid.file)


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


def _distinct(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(f"{name} ({seen[name]})" if name and seen[name] > 1 else name)
    return distinct


def _ragged(grid: Grid, row: Row, width: int) -> LabError:
    return LabError("reader.ragged", file=grid.file, line=row[0], found=len(row[1]), width=width)
