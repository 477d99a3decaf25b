"""Cells with their outputs as pandoc blocks: the one path to every export and the marking page."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from labkit.export import pictures
from labkit.export.markdown import code_block, parse
from labkit.export.pandoc import Node, attributes, caption, node, plain, walk, words
from labkit.export.printable import UnprintableError, shown
from labkit.export.tables import tables
from labkit.messages import text
from labkit.messages.wording import short
from labkit.reading.cells import Cell
from labkit.reading.questions import Question
from labkit.storage.record import Picture, Table

FIRST_LINES, LAST_LINES, LINE_LENGTH = 30, 10, 500  # what is printed of a long output


class _Waiting(NamedTuple):
    """A cell whose source has yet to be parsed."""

    cell: Cell
    place: str  # where a warning says that it is
    unnamed: str  # the caption for a picture in it that has none


class Typesetter:
    """Turns one notebook's cells and records into pandoc blocks, and gathers the warnings.

    pandoc is slow to start, so a cell's source gets only a placeholder at first. Call `parse_all`
    once, and then `finish` to fill the placeholders.
    """

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self._waiting: list[_Waiting] = []
        self._parsed: list[list[Node]] = []

    def cell(self, cell: Cell, question: Question | None = None, source: bool = True) -> list[Node]:
        """The blocks of a cell's outputs, led by its source unless `source` is false.

        Warnings and captions name the `question` that the cell belongs to.
        """
        place = text("export.question", number=question.number) if question else cell.section
        unnamed = text("export.for_question", number=question.number) if question else ""
        blocks = []
        if source and cell.source.strip():
            blocks.append(self._later(cell, place, unnamed))
        for output in cell.outputs:
            try:
                form = shown(output)
            except UnprintableError as error:
                self._warn(place, text("export.active", kind=short(str(error), 60)))
                blocks.append(label(text("export.no_active")))
                continue
            if isinstance(form, Cell):
                blocks.append(self._later(form, place, text("export.own_figure")))
            elif not isinstance(form, str):
                blocks += self.sheet(form, place)
            elif form.strip():
                blocks.append(part("output", [code_block(self._cut(form, place))]))
        return blocks

    def cells(self, cells: Sequence[Cell], question: Question | None = None) -> list[Node]:
        return [block for cell in cells for block in self.cell(cell, question)]

    def sheet(self, sheet: Table | Picture, place: str = "") -> list[Node]:
        """The blocks of a numbered table or figure. `place` is where a warning says that it is."""
        if isinstance(sheet, Table):
            return list(tables(sheet))
        if image := pictures.image(sheet.png, sheet.caption):
            return [_figure(image, sheet.caption)]
        self._warn(place, text("export.bad_picture", name=sheet.caption))
        return [label(text("export.no_picture", name=sheet.caption))]

    def finish(self, blocks: list[Node]) -> list[Node]:
        """The blocks, with each placeholder replaced by what `parse_all` made of its cell."""
        return walk(blocks, lambda item: self._parsed[item["c"]] if item["t"] == "Later" else None)

    def _later(self, cell: Cell, place: str, unnamed: str) -> Node:
        """Queue a cell's source for `parse_all`, and return its placeholder."""
        self._waiting.append(_Waiting(cell, place, unnamed))
        return node("Later", len(self._waiting) - 1)

    def _cut(self, printed: str, place: str) -> str:
        """Printed output, cut with a warning if it has too many lines or too long ones."""
        whole = printed.rstrip().split("\n")
        lines = [short(line, LINE_LENGTH) for line in whole]
        more = len(lines) - FIRST_LINES - LAST_LINES
        if more > 1:
            lines[FIRST_LINES:-LAST_LINES] = [text("export.more_lines", count=more)]
        if lines != whole:
            limits = {"lines": FIRST_LINES + LAST_LINES, "length": LINE_LENGTH}
            self._warn(place, text("export.long_output", start=short(whole[0]), **limits))
        return "\n".join(lines)

    def _warn(self, place: str, warning: str) -> None:
        self.warnings.append(text("export.where", place=place, what=warning) if place else warning)

    @staticmethod
    def parse_all(typesetters: Sequence["Typesetter"], folder: Path | None = None) -> None:
        """Parse the cells that wait in all these typesetters, in two runs of pandoc.

        Picture files are read only from `folder`.
        """
        notebooks = [[waiting.cell for waiting in each._waiting] for each in typesetters]
        for each, parsed in zip(typesetters, parse(notebooks, folder), strict=True):
            for waiting, prose in zip(each._waiting, parsed, strict=True):
                each._parsed.append(list(_with_figures(prose.blocks, waiting.unnamed)))
                for warning in prose.warnings:
                    each._warn(waiting.place, warning)


def part(kind: str, blocks: list[Node]) -> Node:
    """The blocks in a box of that kind, such as "answer". The three templates style each kind."""
    return node("Div", attributes(kind), blocks)


def label(said: str) -> Node:
    """A paragraph of labkit's own words, styled to stand apart from the student's."""
    return part("label", [node("Para", words(said))])


def _figure(image: Node, title: str) -> Node:
    return node("Figure", attributes("numbered"), caption(title), [node("Plain", [image])])


def _with_figures(blocks: list[Node], unnamed: str) -> Iterator[Node]:
    """The blocks, with each large picture taken out of its paragraph and made a figure.

    `unnamed` is the caption for a picture that has no description.
    """
    for block in blocks:
        if block["t"] != "Para":
            yield block
            continue
        for large, run in groupby(block["c"], pictures.is_large):
            items = list(run)
            if large:
                yield from (_figure(image, plain(image) or unnamed) for image in items)
            elif any(item["t"] not in ("Space", "SoftBreak", "LineBreak") for item in items):
                yield node("Para", items)
