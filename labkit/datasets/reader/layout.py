"""Where the title, the header and the samples stand among a file's rows."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest
from statistics import multimode

from labkit.datasets.reader.columns import DoubtError, Table
from labkit.datasets.reader.series import CLASS_NAME, DASHES, ID_NAME, MISSING, Series
from labkit.datasets.reader.table_file import HEAD, Grid, Row, check_size, filled_rows
from labkit.messages import LabError

_SUMMARY = re.compile("(?i)total|sum|mean|合计|总计|平均值?|均值")
_NEARLY_A_NUMBER = re.compile(r"\W*\d[\W\d_]*(\w[\W\d_]*)?")  # with at most one letter
_WITH_UNIT = re.compile(r"-?\d+[.,]\d+\D{1,6}")


def find_columns(grid: Grid, header: bool | None = None, words: Collection[str] = ()) -> Table:
    """The table with a sample in each row. `words` are known to be values, and not headings."""
    grid = without_aside(grid)
    start = _first_sample(grid, words)
    width = max(multimode(len(cells) for _, cells in grid.rows[start:]))
    header_line, names = _header(grid, start, width)
    if not names and start + 1 < len(grid.rows):
        if header is None:
            header = _is_header_of_numbers(grid, grid.rows[start:])
        if header:
            start += 1
            header_line, names = _header(grid, start, width)
    above, body = grid.rows[:start], grid.rows[start:]
    _refuse_summary(grid, body)
    found = zip_longest(names, columns_of(grid, body, max(width, len(names))))
    used = [(name, cells) for name, cells in found if name or any(cells)]
    names = distinct([" ".join((name or "").split()) for name, _ in used])
    skipped = [line for line, _ in above if line != header_line]
    columns = named(grid, names, [cells for _, cells in used])
    numbers_as_header = header_line if any(map(grid.is_number, names)) else 0
    return Table(grid, columns, [row.line for row in body], skipped, numbers_as_header)


def named(grid: Grid, headings: list[str], columns: Iterable[Sequence[str]]) -> list[Series]:
    """A Series for each column, called by its heading or else by its place."""
    return [
        Series.of(heading, heading or f"#{j}", cells, grid.decimal_comma)
        for j, (heading, cells) in enumerate(zip(headings, columns, strict=True), 1)
    ]


def without_aside(grid: Grid) -> Grid:
    """The grid without notes to its right: cells beyond an empty column, in few of the rows."""
    longest = max((row.cells for row in grid.rows), key=len, default=[])
    if all(longest[2:]):
        return grid
    filled = Counter(j for _, cells in grid.rows for j, cell in enumerate(cells) if cell)
    widths = sorted(len(cells) for _, cells in grid.rows)
    for j in range(2, len(longest)):
        rows_beyond = len(widths) - bisect(widths, j)
        if j not in filled and rows_beyond < 0.8 * filled[j - 1]:
            rows = filled_rows((line, cells[:j]) for line, cells in grid.rows)
            return replace(grid, rows=rows, aside=grid.left + 1 + min(k for k in filled if k > j))
    return grid


def columns_of(grid: Grid, body: list[Row], width: int) -> list[Sequence[str]]:
    """The cells by column. A short row is padded, unless spaces hide which cell is missing."""
    check_size(grid.file, len(body), width)
    rows = []
    for line, cells in body:
        if len(cells) > width and grid.delimiter == "\t" and len(cells) - cells.count("") == width:
            cells = list(filter(None, cells))  # tabs were doubled to line the columns up
        if "\n" in "".join(cells):
            raise LabError("reader.open_quote", file=grid.file, line=line)
        is_note = len(cells) == 1 and width > 2
        if is_note or len(cells) > width or (len(cells) < width and grid.delimiter == " "):
            raise _ragged(grid, Row(line, cells), width)
        if len(cells) < width:
            cells = cells + [""] * (width - len(cells))
        rows.append(cells)
    return [[cells[j] for cells in rows] for j in range(width)]


def _refuse_summary(grid: Grid, body: list[Row]) -> None:
    """Raise LabError if one of the last rows is headed Total or the like, as no other row is."""
    for line, cells in body[-5:]:
        for word in filter(_SUMMARY.fullmatch, cells):
            if len(body) > 3 and sum(word in row.cells for row in body) == 1:
                raise LabError("reader.summary_row", file=grid.file, line=line, found=word)


def _first_sample(grid: Grid, known_words: Collection[str]) -> int:
    """The index of the first row that is like those below. A typo does not make it a title."""

    def mistyped(cell: str) -> bool:
        return not grid.is_number(cell) and bool(_NEARLY_A_NUMBER.fullmatch(cell[:40]))

    def is_numeric(column: Sequence[str]) -> bool:
        numbers = [grid.is_number(cell) or mistyped(cell) for cell in column if cell]
        return bool(numbers) and 2 * sum(numbers) >= len(numbers)

    head = [row.cells for row in grid.rows[:HEAD]]
    numeric = [is_numeric(column) for column in zip_longest(*head[len(head) // 2 :])]
    columns = list(zip_longest(*head, fillvalue=""))

    def recurs(j: int, cell: str) -> bool:
        return [other.casefold() for other in columns[j]].count(cell.casefold()) > 1

    for i, cells in enumerate(head):
        filled = [(j, cell) for j, cell in enumerate(cells[: len(numeric)]) if cell]
        is_full = len(cells) == len(numeric)
        like = unlike = 0
        for j, cell in filled:
            if is_full and (cell in MISSING or cell in DASHES):
                like += 1
            elif not numeric[j]:
                if cell in known_words or recurs(j, cell):
                    like += 1
            elif grid.is_number(cell) or (is_full and mistyped(cell)):
                like += 1
            elif not mistyped(cell) and not _WITH_UNIT.fullmatch(cell):
                unlike += 1  # a date or 1.2cm is not counted: a title or a sample may hold one
        names_class = any(CLASS_NAME.fullmatch(cell) and not recurs(j, cell) for j, cell in filled)
        is_tie = like > 0 and like == unlike
        if not names_class and (like > unlike or (is_tie and is_full)):
            return i
    raise LabError("reader.no_samples", file=grid.file)


def _is_header_of_numbers(grid: Grid, rows: list[Row]) -> bool:
    """Is a first row with numbers in it the header, as 0,1,2 or 400,415,kind may be?

    It is if its numbers are whole and rise, over a column of fractions. It may be, which raises a
    question, if they rise over whole numbers, or if a word in it stands alone above classes.
    """
    (line, first), *rest = rows

    def under(j: int) -> list[str]:
        return [cells[j] for _, cells in rest if j < len(cells)]

    words = {j: cell for j, cell in enumerate(first) if not grid.is_number(cell)}
    if first[-1] in MISSING | DASHES or any(word in under(j) for j, word in words.items()):
        return False
    are_rising = _are_rising(grid, first)
    if are_rising and len(rest) > 2 and first[-1] not in under(len(first) - 1):
        place = next(j for j, cell in enumerate(first) if cell.isdecimal())
        if not any(cell.lstrip("-").isdecimal() for cell in under(place)):
            return True
    if are_rising or any(word and _are_classes(grid, under(j)) for j, word in words.items()):
        choices = [{"header": True}, {"header": False}]
        raise DoubtError("reader.header_or_sample", choices, file=grid.file, line=line)
    return False


def _are_rising(grid: Grid, row: list[str]) -> bool:
    """Is the row whole numbers that rise evenly, or that rise and have a word at either end?"""
    numbers = [grid.number(cell) for cell in row if cell.isdecimal()]
    words = [cell for cell in (row[0], row[-1]) if not grid.is_number(cell)]
    if len(numbers) + len(words) != len(row):
        return False
    if numbers[:2] == [0, 1] and len(numbers) > 3 and numbers[-1] == 0:
        numbers.pop()  # pandas numbers the columns of X and of y apart
    steps = {b - a for a, b in pairwise(numbers)}
    is_even = len(numbers) > 2 and len(steps) == 1
    return min(steps, default=0) > 0 and (is_even or bool(words))


def _are_classes(grid: Grid, cells: list[str]) -> bool:
    """Are these three or more words or whole numbers, which recur?"""
    different = set(cells)
    do_recur = len(cells) > 2 and 2 * len(different) <= len(cells)
    return do_recur and not any(grid.number(cell) % 1 > 0 for cell in different)


def _header(grid: Grid, start: int, width: int) -> Row:
    """The fullest row above the samples, if it names most of the columns."""
    above, body = grid.rows[:start], grid.rows[start:]
    used = len({j for _, cells in body[:HEAD] for j, cell in enumerate(cells[:width]) if cell})
    counts_rows = [cells[0] for _, cells in body[:3]] in (["1", "2", "3"], ["0", "1", "2"])
    candidates = []
    for line, cells in above:
        if cells[0] in ("#", "%") and len(cells) == width + 1:
            cells = cells[1:]
        cells = [cells[0].removeprefix("# ").removeprefix("% "), *cells[1:]]
        lacks_one = width > 2 and len(cells) == width - 1
        if lacks_one and counts_rows and not ID_NAME.fullmatch(cells[0]):
            cells = ["", *cells]  # R leaves out the name of the row numbers
        fits = len(cells) == width or grid.delimiter != " "
        if fits and 2 * (len(cells) - cells.count("")) > used:
            candidates.append(Row(line, cells))
    header = max(
        reversed(candidates),
        key=lambda row: (len(row.cells) == width, len(set(row.cells) - {""})),
        default=Row(0, []),
    )
    if 0 < len(header.cells) < width - 1:
        raise _ragged(grid, body[0], len(header.cells))
    if len(header.cells) == width - 1 and _may_have_row_names(grid, header, body):
        raise LabError("reader.row_names", file=grid.file, line=header.line)
    return header


def _may_have_row_names(grid: Grid, header: Row, body: list[Row]) -> bool:
    """Could the heading that is missing be the first, as when R writes tabs and no quotes?"""
    if grid.delimiter != "\t" or not header.cells or not header.cells[0]:
        return False
    names = {cells[0] for _, cells in body}
    are_names = len(names) == len(body) and not any(grid.number(name) % 1 > 0 for name in names)
    return are_names and not ID_NAME.fullmatch(header.cells[0])


def distinct(names: list[str]) -> list[str]:
    """The names, with (2), (3)… after each that is repeated."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(f"{name} ({seen[name]})" if name and seen[name] > 1 else name)
    return distinct


def _ragged(grid: Grid, row: Row, width: int) -> LabError:
    """The error for a row that has more or fewer cells than `width`."""
    return LabError(
        "reader.ragged", file=grid.file, line=row.line, found=len(row.cells), width=width
    )
