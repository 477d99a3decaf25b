"""A table of plain text as pandoc tables that fit the page."""

from collections.abc import Iterator
from typing import Any

from labkit.datasets.wording import width
from labkit.messages import text
from labkit.notebook.export.pandoc import Node, attributes, caption, node, words
from labkit.notebook.records.record import Table

PAGE_LETTERS = 112  # what fits across a page in a table's small type, padding included


def tables(table: Table) -> Iterator[Node]:
    """A table too wide for the page goes on below, with its first column again."""
    rows = [(row + [""] * len(table.header))[: len(table.header)] for row in table.rows]
    columns = list(zip(table.header, *rows, strict=True))
    for heading_lines in (1, 2, 3):
        needs = [_letters(column, heading_lines) for column in columns]
        if sum(needs) <= PAGE_LETTERS:
            break
    parts = [[0]]
    for column in range(1, len(needs)):
        if sum(needs[c] for c in parts[-1]) + needs[column] > PAGE_LETTERS and parts[-1][1:]:
            parts.append([0])
        parts[-1].append(column)

    def line(cells: list[str], part: list[int]) -> list[Any]:
        content = ([node("Plain", words(cells[c]))] for c in part)
        return [attributes(), [[attributes(), {"t": "AlignDefault"}, 1, 1, c] for c in content]]

    for part in parts if needs else []:
        total = max(sum(needs[c] for c in part), 0.4 * PAGE_LETTERS)
        yield node(
            "Table",
            attributes("numbered"),
            caption(table.caption if part is parts[0] else text("export.continued")),
            [[{"t": "AlignCenter"}, node("ColWidth", needs[c] / total)] for c in part],
            [attributes(), [line(table.header, part)]],
            [[attributes(), 0, [], [line(row, part) for row in rows]]],
            [attributes(), []],
        )


def _letters(column: tuple[str, ...], heading_lines: int) -> int:
    """How wide a column must be. Long text wraps."""
    heading, *cells = map(width, column)
    longest_word = max(map(len, column[0].split()), default=0)
    return 3 + min(24, max(-(-heading // heading_lines), longest_word, *cells))
