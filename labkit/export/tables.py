"""Tables that fit the page. One that is too wide goes on below, with its first column again."""

import math
import re
from collections.abc import Iterator
from typing import Any

from labkit.export.pandoc import Node, attributes, caption, node, plain, words
from labkit.messages import text
from labkit.messages.wording import width
from labkit.storage.record import Table

PAGE_LETTERS = 120  # what fits across a page in a table's small type, padding included
Grid = list[list[list[Node]]]  # rows of cells, each a list of blocks; the first is the heading


def tables(table: Table) -> Iterator[Node]:
    """A table of labkit's own plain text as a pandoc table, or as several if it is too wide."""
    rows = [_of_length(row, len(table.header)) for row in table.rows]
    columns = list(zip(table.header, *rows, strict=True))
    for heading_lines in (1, 2, 3):
        needs = [_letters(column, heading_lines) for column in columns]
        if sum(needs) <= PAGE_LETTERS:
            break
    grid = [[[node("Plain", words(cell))] for cell in row] for row in [table.header, *rows]]
    classes = ["numbered"]
    # A PDF sets two narrow ones side by side, with their headings on two lines if need be.
    if sum(_letters(column, 2) for column in columns) < PAGE_LETTERS / 2:
        classes.append("narrow")
    return _split(grid, needs, attributes(*classes), caption(table.caption))


def _of_length(row: list[str], length: int) -> list[str]:
    """The row, cut or filled up with empty cells."""
    return row[:length] + [""] * (length - len(row))


def fitted(table: Node) -> list[Node]:
    """A student's table, fitted to the page. It is split only if its single words would overlap."""
    _, title, columns, head, bodies, foot = table["c"]
    (_, head_rows), (_, foot_rows) = head, foot
    body_rows = [row for _, _, first, rest in bodies for row in first + rest]
    rows = [cells for _, cells in [*head_rows, *body_rows, *foot_rows]]
    if not rows or not columns:
        _, caption_blocks = title
        return caption_blocks
    grid = _grid(rows, len(columns))
    needs = [3 + _longest_word(column) for column in zip(*grid, strict=True)]
    if sum(needs) > PAGE_LETTERS or not all(rows):  # typst wants no empty row
        return list(_split(grid, needs, attributes(), title))
    automatic = [[align, {"t": "ColWidthDefault"}] for align, _ in columns]
    return [node("Table", attributes(), title, automatic, head, bodies, foot)]


def _grid(rows: list[list[Any]], columns: int) -> Grid:
    """Rows of pandoc's cells on a full grid. A cell that spans several places is in its first."""
    grid: Grid = [[[] for _ in range(columns)] for _ in rows]
    free = [0] * columns  # for each column, the first row that no cell above reaches into
    for r, cells in enumerate(rows):
        places = (c for c in range(columns) if free[c] <= r)
        for (_, _, height, span, blocks), c in zip(cells, places, strict=False):
            grid[r][c] = blocks
            free[c : c + span] = [r + height] * span
    return grid


def _longest_word(column: tuple[list[Node], ...]) -> int:
    """The length, up to 20, of the longest run of ASCII in a column that cannot be wrapped."""
    unbroken = re.findall(r"[!-~]{1,20}", " ".join(map(plain, column)))
    return max(map(len, unbroken), default=1)


def _column_groups(needs: list[int]) -> list[list[int]]:
    """The columns' indices in groups that each fit across a page, and each begin with column 0."""
    if not needs:
        return []
    groups = [[0]]
    for column in range(1, len(needs)):
        used = sum(needs[c] for c in groups[-1])
        if used + needs[column] > PAGE_LETTERS and len(groups[-1]) > 1:
            groups.append([0])
        groups[-1].append(column)
    return groups


def _split(grid: Grid, needs: list[int], look: list[Any], title: list[Any]) -> Iterator[Node]:
    """The grid as pandoc tables that each fit across a page.

    `needs` are the columns' widths in letters. The first table gets the attributes `look` and the
    caption `title`, and the others say that they continue it.
    """
    parts = _column_groups(needs)
    for part in parts:
        total = max(sum(needs[c] for c in part), 0.4 * PAGE_LETTERS)
        head, *body = (
            [attributes(), [[attributes(), {"t": "AlignDefault"}, 1, 1, row[c]] for c in part]]
            for row in grid
        )
        yield node(
            "Table",
            look if part is parts[0] else attributes(),
            title if part is parts[0] else caption(text("export.continued")),
            [[{"t": "AlignCenter"}, node("ColWidth", needs[c] / total)] for c in part],
            [attributes(), [head]],
            [[attributes(), 0, [], body]],
            [attributes(), []],
        )


def _letters(column: tuple[str, ...], heading_lines: int) -> int:
    """How many letters wide a column must be, with its heading on so many lines.

    Long text wraps, so the width has a limit.
    """
    heading, *cells = column
    heading_width = math.ceil(width(heading) / heading_lines)
    longest_word = max(map(len, heading.split()), default=0)
    return 3 + min(24, max(heading_width, longest_word, *map(width, cells)))
