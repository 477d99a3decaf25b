"""What goes into an export, and in what order: the same cover and body for every format."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

from labkit.datasets.wording import width
from labkit.messages import text
from labkit.notebook.export import pictures
from labkit.notebook.export.markdown import code_block, parse
from labkit.notebook.export.pandoc import Node, attributes, node, plain, printable, walk, words
from labkit.notebook.records.outputs import is_ours, mark, places
from labkit.notebook.records.record import Picture, Table
from labkit.notebook.records.sheets import sheets
from labkit.notebook.work.cells import Cell, calls, dig, panel_names, whole_text
from labkit.notebook.work.reading import Work

LEFT_OUT = ("setup", "checklist", "guide", "hint")
COVER = ("name", "number", "department", "group", "partners", "date")
OUTPUT_LINES = 40
PAGE_LETTERS = 104  # what fits across a page in a table's small type, padding included


@dataclass
class Document:
    lang: str
    title: str
    author: str
    fields: list[tuple[str, str]]  # the cover's labels and values
    mark: str
    comment: str
    blocks: list[Node] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def assemble(work: Work, folder: Path | None, mark: str = "", comment: str = "") -> Document:
    """In the current language. Picture files are read only from `folder`."""
    title = re.sub(rf"(?i)^(lab report: |{text('export.heading')}：)", "", work.title)
    title = title[:1].upper() + title[1:]
    fields = [("course", text("export.course")), ("title", title)]
    fields += [(name, getattr(work.student, name)) for name in COVER]
    labelled = [(text(f"export.cover_{name}"), printable(value[:200])) for name, value in fields]
    body = _Body(work, folder)
    blocks = walk(list(body.blocks()), _restyle)
    return Document(
        work.lang,
        printable(title),
        printable(f"{work.student.number} {work.student.name}"[:60]).strip(),
        labelled,
        mark,
        comment,
        blocks,
        list(dict.fromkeys(work.logbook.problems + body.warnings)),
    )


def boxes(report: Document) -> list[tuple[str, str]]:
    """The teacher's part of the cover, as labels and values."""
    values = {
        "mark": report.mark,
        "total": "",
        "comment": report.comment,
        "signature": "",
        "date": "",
    }
    return [(text(f"export.box_{name}"), value) for name, value in values.items()]


class _Body:
    def __init__(self, work: Work, folder: Path | None) -> None:
        self.work, self.folder = work, folder
        self.warnings: list[str] = []
        self.numbers: Counter[str] = Counter()

    def blocks(self) -> Iterator[Node]:
        work = self.work
        homes = places(work.notebook, work.logbook)
        prompts = {id(question.prompt): question for question in work.questions}
        parsed = parse(work.cells, self.folder)
        for index, (cell, prose) in enumerate(zip(work.cells, parsed, strict=True)):
            if cell.role not in LEFT_OUT:
                self.warnings += prose.warnings
                if cell.role == "question":
                    yield _part("question", prose.blocks)
                    if id(cell) in prompts and not prompts[id(cell)].answer:
                        blank = node("Emph", words(text("export.no_answer")))
                        yield _part("answer", [node("Para", [blank])])
                elif cell.kind != "code":
                    yield from self.prose(cell, prose.blocks)
                else:
                    yield from prose.blocks if _worth_printing(cell) else []
                    for output in cell.outputs:
                        yield from self.output(output)
            yield from self.records(homes.get(index, []))
        yield from self.records(homes.get(len(work.cells), []))

    def prose(self, cell: Cell, blocks: list[Node]) -> Iterator[Node]:
        """A picture in a paragraph becomes a numbered figure, unless it is as small as a word."""
        asked = (q.number for q in self.work.questions if cell in q.answer)
        unnamed = next((text("export.for_question", number=n) for n in asked), "")
        parts: list[Node] = []
        for block in blocks:
            if block["t"] != "Para":
                parts.append(block)
                continue
            for large, run in groupby(block["c"], pictures.is_large):
                items = list(run)
                if large:
                    parts += [self.captioned(i, plain(i) or unnamed) for i in items]
                elif any(item["t"] not in ("Space", "SoftBreak", "LineBreak") for item in items):
                    parts.append(node("Para", items))
        yield from [_part("answer", parts)] if cell.role and parts else parts

    def records(self, panels: list[str]) -> Iterator[Node]:
        for sheet in (sheet for panel in panels for sheet in sheets(self.work.logbook, panel)):
            yield from [self.figure(sheet)] if isinstance(sheet, Picture) else self.tables(sheet)

    def output(self, output: dict[str, Any]) -> Iterator[Node]:
        """A picture or plain text. HTML, scripts and widgets are never taken."""
        data = dig(output, "data")
        widget = "application/vnd.jupyter.widget-view+json" in data
        if widget or is_ours(output) or mark(output).get("screen_only"):
            return
        if facts := [row for row in dig(mark(output), "facts", kind=list) if isinstance(row, list)]:
            rows = [[whole_text(cell) for cell in row[:20]] for row in facts[:50]]
            caption = dig(mark(output), "caption", kind=str) or text("export.samples")
            yield from self.tables(Table(caption, rows[0], rows[1:]))
            return
        if encoded := data.get("image/png") or data.get("image/jpeg"):
            caption = dig(mark(output), "caption", kind=str) or text("export.own_figure")
            yield self.figure(Picture(caption, whole_text(encoded)))
            return
        error = f"{output['ename']}: {output.get('evalue')}" if "ename" in output else ""
        printed = output.get("text") if output.get("name") == "stdout" else data.get("text/plain")
        lines = [line[:500] for line in whole_text(printed or error).splitlines()]
        if (more := len(lines) - OUTPUT_LINES) > 0:
            lines[OUTPUT_LINES:] = [text("export.more_lines", count=more)]
        if any(lines) and not re.fullmatch(r"\[?<.*>\]?", lines[0]):  # an object's bare repr
            yield code_block("\n".join(lines))

    def caption(self, kind: str, caption: str) -> list[Any]:
        self.numbers[kind] += 1
        number = node("Span", attributes(kind), words(str(self.numbers[kind])))
        label = node("Strong", [*words(text(f"export.{kind}") + "\u00a0"), number])
        return [None, [node("Plain", [label, node("Str", "\u2002"), *words(caption)])]]

    def figure(self, picture: Picture) -> Node:
        if not (image := pictures.image(picture.png, picture.caption)):
            self.warnings.append(text("export.bad_picture", name=picture.caption))
            return node("Para", words(text("export.no_picture", name=picture.caption)))
        return self.captioned(image, picture.caption)

    def captioned(self, image: Node, caption: str) -> Node:
        label = self.caption("figure", caption)
        return node("Figure", attributes(), label, [node("Plain", [image])])

    def tables(self, table: Table) -> Iterator[Node]:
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
            again = text("export.continued", number=self.numbers["table"])
            yield node(
                "Table",
                attributes(),
                self.caption("table", table.caption if part is parts[0] else again),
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


def _worth_printing(cell: Cell) -> bool:
    """Code is, unless it only calls up a panel, a diagram or the data, or prepares settings."""
    called = set(dict(calls(cell.source)))
    shows = called & {"diagram", "final_weights", "load", "samples", "upload"} or called == {
        "Settings"
    }
    theirs = cell.role in ("exercise", "answer") or "def " in cell.source
    return bool(cell.source) and (theirs or not (panel_names(cell) or (shows and not cell.role)))


def _part(kind: str, blocks: list[Node]) -> Node:
    return node("Div", attributes(kind), blocks)


def _restyle(item: Node) -> list[Node] | None:
    """The title is on the cover, so every heading moves up a level."""
    if item["t"] != "Header":
        return None
    level, _, title = item["c"]
    return [node("Header", level - 1, attributes(), title)] if level > 1 else []
