"""What goes into an export, and in what order: the same cover and body for every format."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from labkit.export.cover import Cover
from labkit.export.pandoc import Node, attributes, node, walk, words
from labkit.export.typesetting import Typesetter, label, part
from labkit.messages import language, text
from labkit.reading.cells import EARLIER, Cell, Role
from labkit.reading.questions import Question
from labkit.reading.work import Work
from labkit.storage.exhibits import Row, condensed, usual_line, usual_settings
from labkit.storage.ipynb import calls
from labkit.storage.saved_outputs import places

FOR_THE_SCREEN = (Role.SETUP, Role.CHECKLIST, Role.GUIDE, Role.HINT)
TOTAL = ":total"  # beside the questions' ids: the feedback that says how the total was reached
_FORMULA = re.compile(r"(\$\$[^$]+\$\$|\$(?!\s)[^$]+(?<!\s)\$(?!\d))")  # not "$5 and $6"


@dataclass(frozen=True)
class Feedback:
    """What the teacher gave one answer, as plain text with formulas."""

    mark: str = ""
    items: Sequence[str] = ()
    comment: str = ""


@dataclass(frozen=True)
class Document:
    lang: str
    cover: Cover
    blocks: list[Node]
    warnings: list[str]


def assemble(
    work: Work, folder: Path | None, cover: Cover, feedback: Mapping[str, Feedback]
) -> Document:
    """In the current language. Picture files are read only from `folder`."""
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
        setter.cells([question.prompt] * question.reworded, question)
        setter.cells(question.beside + question.answer, question)
    setter.cells(work.loose + work.code)
    Typesetter.parse_all([setter], folder)
    return list(dict.fromkeys(setter.warnings))


def _body(work: Work, setter: Typesetter, feedback: Mapping[str, Feedback]) -> Iterator[Node]:
    """The notebook in its own order, but with each answer under its question."""
    homes = places(work.notebook, work.logbook)
    asked = {question.index: question for question in work.questions}
    answers = {cell.index for question in work.questions for cell in question.answer}
    strays = {cell.index for cell in work.loose + [c for q in work.questions for c in q.beside]}
    lesson = [cell for cell in work.cells if cell.role == Role.LESSON and cell.id != EARLIER]

    sections = _panels_by_section(work, homes)
    usual: dict[str, Row] = {}  # by the section

    def records(index: int) -> Iterator[Node]:
        for panel in homes.get(index, []):
            section = sections[panel]
            if section not in usual and work.logbook.records(panel):
                neighbours = [name for name in sections if sections[name] == section]
                usual[section] = usual_settings(work.logbook, neighbours)
                if usual[section]:
                    yield node("Para", words(usual_line(usual[section])))
            for sheet in condensed(work.logbook, panel, usual.get(section)):
                yield from setter.sheet(sheet)

    if TOTAL in feedback:
        yield _feedback(text("export.total", mark=feedback[TOTAL].mark), feedback[TOTAL], setter)
    for cell in work.cells:
        if question := asked.get(cell.index):
            yield from _question(question, setter, feedback.get(question.id))
        if cell.index in answers or cell.appendix:
            pass
        elif cell.role == Role.LESSON and cell.kind != "code":
            yield from setter.cell(without_title(cell, work.title))
        elif cell.role not in (*FOR_THE_SCREEN, Role.QUESTION, Role.ANSWER):
            yield from setter.cell(cell, source=_worth_printing(cell))
        elif cell.index in strays and cell.own:
            yield from setter.cell(cell.own)
        yield from records(cell.index)
        if cell is (lesson or work.cells)[-1]:
            yield from setter.cell(_program([each for each in work.cells if each.appendix]))
            yield from setter.cells(work.module_listings)
    yield from records(len(work.cells))
    for question in work.questions:
        if not question.present and question.id in feedback:
            yield from _question(question, setter, feedback[question.id])


def _panels_by_section(work: Work, homes: Mapping[int, list[str]]) -> dict[str, str]:
    """Each panel → the number of its section, in which 4.3.1 counts as 4.3. Or else its name."""
    sections = {}
    for panel in (panel for panels in homes.values() for panel in panels):
        number = re.match(r"\d+(\.\d+)?", work.panels.get(panel, ""))
        sections[panel] = number[0] if number else panel
    return sections


def without_title(cell: Cell, title: str) -> Cell:
    """The notebook's title is on the cover."""
    heading = re.compile(rf"^ *# +{re.escape(title)} *$", re.MULTILINE)
    return replace(cell, source=heading.sub("", cell.source, count=1))


def _program(cells: list[Cell]) -> Cell:
    """One listing, without the lines that call the checks, and then all the outputs."""
    sources = (
        re.sub(r"(?s)\nlk\.check\(\s*\w+\s*(,.*)?\)$", "", cell.source).rstrip() for cell in cells
    )
    outputs = [output for cell in cells for output in cell.outputs]
    return Cell("", "code", "\n\n".join(sources), outputs=outputs)


def _question(question: Question, setter: Typesetter, given: Feedback | None) -> Iterator[Node]:
    yield part("question", setter.cell(question.prompt, question))
    answer = setter.cells(question.answer, question)
    yield part("answer", answer or [label(text("export.no_answer"))])
    if given:
        heading = text("export.marked" if given.mark else "export.box_comment", mark=given.mark)
        yield _feedback(heading, given, setter)


def _feedback(heading: str, given: Feedback, setter: Typesetter) -> Node:
    blocks = [node("Para", [node("Strong", words(heading))])]
    if given.items:
        blocks.append(node("BulletList", [_remark(item, "Plain", setter) for item in given.items]))
    for line in filter(str.strip, given.comment.splitlines()):
        blocks += _remark(line, "Para", setter)
    return part("feedback", blocks)


def _remark(line: str, kind: str, setter: Typesetter) -> list[Node]:
    """A teacher's line. Its formulas are typeset, and nothing else in it is markup."""
    pieces = _FORMULA.split(line.strip())
    if len(pieces) == 1:
        return [node(kind, words(line))]
    pieces[::2] = [re.sub(r"[!-/:-@[-`{-~]", lambda m: f"&#{ord(m[0])};", p) for p in pieces[::2]]
    return setter.cell(Cell("", "markdown", "".join(pieces)))


def _worth_printing(cell: Cell) -> bool:
    """Not the course's own code that only calls up a panel, a diagram, the data or settings."""
    called = set(dict(calls(cell.source)))
    shows = called & {"diagram", "final_weights", "load", "samples", "settings_table", "upload"}
    plumbing = cell.panels or shows or called == {"Settings"}
    return bool(cell.own or cell.role == Role.EXERCISE or "def " in cell.source or not plumbing)


def _restyle(item: Node, numbers: Counter[str]) -> list[Node] | None:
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
