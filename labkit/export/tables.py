"""Tables that fit the page. One that is too wide goes on below, with its first column again."""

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
    """One of labkit's own, of plain text."""
    rows = [(row + [""] * len(table.header))[: len(table.header)] for row in table.rows]
    columns = list(zip(table.header, *rows, strict=True))
    for heading_lines in (1, 2, 3):
        needs = [_letters(column, heading_lines) for column in columns]
        if sum(needs) <= PAGE_LETTERS:
            break
    grid = [[[node("Plain", words(cell))] for cell in row] for row in [table.header, *rows]]
    # A PDF sets two narrow ones side by side, with their headings on two lines if need be.
    narrow = ["narrow"] * (sum(_letters(column, 2) for column in columns) < PAGE_LETTERS / 2)
    return _split(grid, needs, attributes("numbered", *narrow), caption(table.caption))


def fitted(table: Node) -> list[Node]:
    """A student's, which keeps its form unless even its single words would overlap."""
    _, title, columns, (_, head), bodies, (_, foot) = table["c"]
    rows = [*head, *(row for _, _, first, rest in bodies for row in first + rest), *foot]
    grid: Grid = [[[] for _ in columns] for _ in rows]
    free = [0] * len(columns)  # for each column, the first row that no cell above reaches into
    for r, (_, cells) in enumerate(rows):
        places = (c for c in range(len(columns)) if free[c] <= r)
        for (_, _, height, span, blocks), c in zip(cells, places, strict=False):
            grid[r][c] = blocks
            free[c : c + span] = [r + height] * span
    unbroken = [
        re.findall(r"[!-~]{1,20}", " ".join(map(plain, c))) for c in zip(*grid, strict=True)
    ]
    needs = [3 + max(map(len, found), default=1) for found in unbroken]
    if not (rows and columns):
        return title[1]
    if sum(needs) > PAGE_LETTERS or not all(cells for _, cells in rows):  # typst wants no empty row
        return list(_split(grid, needs, attributes(), title))
    automatic = [[align, {"t": "ColWidthDefault"}] for align, _ in columns]
    return [node("Table", attributes(), title, automatic, *table["c"][3:])]


def _split(grid: Grid, needs: list[int], look: list[Any], title: list[Any]) -> Iterator[Node]:
    parts = [[0]]
    for column in range(1, len(needs)):
        if sum(needs[c] for c in parts[-1]) + needs[column] > PAGE_LETTERS and parts[-1][1:]:
            parts.append([0])
        parts[-1].append(column)
    for part in parts if needs else []:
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
    """How wide a column must be. Long text wraps."""
    heading, *cells = map(width, column)
    longest_word = max(map(len, column[0].split()), default=0)
    return 3 + min(24, max(-(-heading // heading_lines), longest_word, *cells))
