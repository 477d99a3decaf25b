"""What goes into an export, and in what order: the same cover and body for every format."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from labkit.export.cover import Cover
from labkit.export.pandoc import Node, attributes, node, walk, words
from labkit.export.typesetting import Typesetter, label, part
from labkit.messages import language, text
from labkit.messages.wording import width
from labkit.reading.cells import EARLIER_WORK_CELL, Cell, Role
from labkit.reading.questions import Question
from labkit.reading.work import Work
from labkit.storage.exhibits import Row, condensed, usual_line, usual_settings
from labkit.storage.ipynb import calls
from labkit.storage.saved_outputs import places

FOR_THE_SCREEN = (Role.SETUP, Role.CHECKLIST, Role.GUIDE, Role.HINT)
TOTAL = ":total"  # beside the questions' ids: the feedback that says how the total was reached
COVER = ":cover"  # and the comment that a PDF typesets on its cover
COVER_LINES, COVER_WIDTH = 4, 80  # what its box holds; a Chinese character is two wide
_FORMULA = re.compile(r"(\$\$[^$]+\$\$|\$(?!\s)[^$]+(?<!\s)\$(?!\d))")  # not "$5 and $6"


@dataclass(frozen=True)
class Feedback:
    """What the teacher gave one answer, as plain text with formulas."""

    mark: str = ""
    items: Sequence[str] = ()
    comment: str = ""


@dataclass(frozen=True)
class Document:
    """A cover and a body of pandoc blocks, ready to be written in any format."""

    lang: str
    cover: Cover
    blocks: list[Node]
    warnings: list[str]


def assemble(
    work: Work, folder: Path | None, cover: Cover, feedback: Mapping[str, Feedback]
) -> Document:
    """A student's report as a document, in the current language.

    Picture files are read only from `folder`.
    """
    setter = Typesetter()
    setter.warnings += work.logbook.problems
    return finished(list(_body(work, setter, feedback)), setter, folder, cover)


def finished(blocks: list[Node], setter: Typesetter, folder: Path | None, cover: Cover) -> Document:
    """The document of those blocks, with its Markdown typeset, and its figures numbered."""
    Typesetter.parse_all([setter], folder)
    numbers: Counter[str] = Counter()
    blocks = walk(setter.finish(blocks), lambda item: _restyle(item, numbers))
    return Document(language(), cover, blocks, list(dict.fromkeys(setter.warnings)))


def unshown(work: Work, folder: Path | None) -> list[str]:
    """The warnings that an export would give about the student's own work, without making one."""
    setter = Typesetter()
    for question in work.questions:
        if question.reworded:
            setter.cell(question.prompt, question)
        setter.cells(question.beside + question.answer, question)
    setter.cells(work.loose + work.code)
    Typesetter.parse_all([setter], folder)
    return list(dict.fromkeys(setter.warnings))


def _body(work: Work, setter: Typesetter, feedback: Mapping[str, Feedback]) -> Iterator[Node]:
    """The report's blocks: the notebook in its own order, with each answer under its question."""
    records = _Records(work, setter)
    asked = {question.index: question for question in work.questions}
    answers = {cell.index for question in work.questions for cell in question.answer}
    strays = {cell.index for cell in work.loose}
    strays |= {cell.index for question in work.questions for cell in question.beside}
    lesson = [
        cell for cell in work.cells if cell.role == Role.LESSON and cell.id != EARLIER_WORK_CELL
    ]

    if COVER in feedback:
        yield from _cover_comment(feedback[COVER], setter)
    if TOTAL in feedback:
        yield _feedback(text("export.total", mark=feedback[TOTAL].mark), feedback[TOTAL], setter)
    for cell in work.cells:
        if question := asked.get(cell.index):
            yield from _question(question, setter, feedback.get(question.id))
        if cell.index not in answers and not cell.appendix:
            yield from _cell(cell, work.title, setter, stray=cell.index in strays)
        yield from records.under(cell.index)
        if cell is (lesson or work.cells)[-1]:  # the code is listed where the lesson ends
            yield from setter.cell(_program([each for each in work.cells if each.appendix]))
            yield from setter.cells(work.module_listings)
    yield from records.under(len(work.cells))
    for question in work.questions:
        if not question.present and question.id in feedback:
            yield from _question(question, setter, feedback[question.id])


def _cell(cell: Cell, title: str, setter: Typesetter, stray: bool) -> list[Node]:
    """What the report prints of a cell that is in neither an answer nor the appendix.

    `stray` says that the cell holds text of the student's which answers no question.
    """
    if cell.role == Role.LESSON and cell.kind != "code":
        return setter.cell(without_title(cell, title))
    if cell.role not in (*FOR_THE_SCREEN, Role.QUESTION, Role.ANSWER):
        return setter.cell(cell, source=_worth_printing(cell))
    if stray and cell.own:
        return setter.cell(cell.own)
    return []


class _Records:
    """Typesets the panels' records, and states each section's usual settings once, above them."""

    def __init__(self, work: Work, setter: Typesetter) -> None:
        self.logbook = work.logbook
        self.setter = setter
        self.homes = places(work.notebook, work.logbook)
        self.sections = _panels_by_section(work, self.homes)
        self.usual: dict[str, Row] = {}  # for each section whose records have begun

    def under(self, index: int) -> Iterator[Node]:
        """The tables and figures of the panels that belong to the cell with that index."""
        for panel in self.homes.get(index, []):
            section = self.sections[panel]
            if section not in self.usual and self.logbook.records(panel):
                neighbours = [name for name, its in self.sections.items() if its == section]
                self.usual[section] = usual_settings(self.logbook, neighbours)
                if self.usual[section]:
                    yield node("Para", words(usual_line(self.usual[section])))
            for sheet in condensed(self.logbook, panel, self.usual.get(section)):
                yield from self.setter.sheet(sheet)


def _panels_by_section(work: Work, homes: Mapping[int, list[str]]) -> dict[str, str]:
    """Each panel → the number of its section, in which 4.3.1 counts as 4.3.

    A panel outside the numbered sections has its own name in place of a number.
    """
    sections = {}
    for panel in (panel for panels in homes.values() for panel in panels):
        number = re.match(r"\d+(\.\d+)?", work.panels.get(panel, ""))
        sections[panel] = number[0] if number else panel
    return sections


def without_title(cell: Cell, title: str) -> Cell:
    """The cell without the notebook's title, which the cover has already."""
    heading = re.compile(rf"^ *# +{re.escape(title)} *$", re.MULTILINE)
    return replace(cell, source=heading.sub("", cell.source, count=1))


def _program(cells: list[Cell]) -> Cell:
    """The code cells as one cell, with all their outputs and without the calls of `lk.check`."""
    sources = (
        re.sub(r"(?s)\nlk\.check\(\s*\w+\s*(,.*)?\)$", "", cell.source).rstrip() for cell in cells
    )
    outputs = [output for cell in cells for output in cell.outputs]
    return Cell("", "code", "\n\n".join(sources), outputs=outputs)


def _question(question: Question, setter: Typesetter, given: Feedback | None) -> Iterator[Node]:
    """The blocks of a question, of its answer, and of the teacher's feedback if there is any."""
    yield part("question", setter.cell(question.prompt, question))
    answer = setter.cells(question.answer, question)
    yield part("answer", answer or [label(text("export.no_answer"))])
    if given:
        heading = text("export.marked" if given.mark else "export.box_comment", mark=given.mark)
        yield _feedback(heading, given, setter)


def _feedback(heading: str, given: Feedback, setter: Typesetter) -> Node:
    """The box with the teacher's feedback: a heading, a list of items, and a comment."""
    blocks = [node("Para", [node("Strong", words(heading))])]
    if given.items:
        blocks.append(node("BulletList", [_remark(item, "Plain", setter) for item in given.items]))
    return part("feedback", blocks + _comment(given, setter))


def _cover_comment(given: Feedback, setter: Typesetter) -> list[Node]:
    """The comment for the cover's box. One that is too long for it opens the report instead."""
    lines = sum(math.ceil(width(line) / COVER_WIDTH) for line in given.comment.splitlines())
    if lines <= COVER_LINES:
        return [part("cover", _comment(given, setter))]
    pointer = part("cover", [node("Para", words(text("export.overleaf")))])
    return [pointer, _feedback(text("export.box_comment"), given, setter)]


def _comment(given: Feedback, setter: Typesetter) -> list[Node]:
    """The paragraphs of the teacher's comment."""
    lines = filter(str.strip, given.comment.splitlines())
    return [block for line in lines for block in _remark(line, "Para", setter)]


def _remark(line: str, kind: str, setter: Typesetter) -> list[Node]:
    """A line by the teacher, in which formulas are typeset and nothing else is markup.

    `kind` is pandoc's block for a line without formulas: "Para" or "Plain".
    """
    pieces = _FORMULA.split(line.strip())  # text and formulas in turn
    if len(pieces) == 1:
        return [node(kind, words(line))]
    source = ""
    for place, piece in enumerate(pieces):
        is_formula = place % 2 == 1
        source += piece if is_formula else _without_markup(piece)
    return setter.cell(Cell("", "markdown", source))


def _without_markup(typed: str) -> str:
    """The text with its ASCII punctuation as character references, which Markdown leaves alone."""
    return re.sub(r"[!-/:-@[-`{-~]", lambda sign: f"&#{ord(sign[0])};", typed)


def _worth_printing(cell: Cell) -> bool:
    """Whether the report prints a cell's code.

    It leaves out the course's own code that only calls up a panel, a diagram, data or settings.
    """
    if cell.own or cell.role == Role.EXERCISE or "def " in cell.source:
        return True
    called = {function for function, _ in calls(cell.source)}
    shows = called & {"diagram", "final_weights", "load", "samples", "settings_table", "upload"}
    return not (cell.panels or shows or called == {"Settings"})


def _restyle(item: Node, numbers: Counter[str]) -> list[Node] | None:
    """For `walk`: move a heading up a level, or number a figure or a table in its caption.

    `numbers` counts the figures and the tables so far.
    """
    match item["t"], item.get("c"):
        case "Header", (level, _, title):  # the title is on the cover, so all move up a level
            return [node("Header", max(level - 1, 1), attributes(), title)]
        case "Figure" | "Table", ((_, ("numbered", *look), _), (_, (title,)), *rest):
            kind = item["t"].lower()
            numbers[kind] += 1
            name = text("export.figure") if kind == "figure" else text("export.table")
            number = node("Span", attributes(kind), words(str(numbers[kind])))
            lead = [node("Strong", [*words(name + "\u00a0"), number]), node("Str", "\u2002")]
            caption = [None, [node("Plain", lead + title["c"])]]
            return [node(item["t"], attributes(*look), caption, *rest)]
    return None
