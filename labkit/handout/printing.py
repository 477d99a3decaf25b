"""The printable lab handout (实验指导书), made from the course as the students get it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from labkit.export.cover import handout_cover
from labkit.export.document import finished, without_title
from labkit.export.pandoc import Node, attributes, node, words
from labkit.export.pdf import write_pdf
from labkit.export.typesetting import Typesetter
from labkit.messages import speaking, text
from labkit.messages.numbers import number
from labkit.reading.cells import Cell, Role
from labkit.reading.required import Required
from labkit.reading.versions import REPORT
from labkit.reading.work import Work
from labkit.storage.ipynb import tags_of
from labkit.storage.program import GAP
from labkit.storage.record import Table

IN_THE_HANDOUT = "handout"  # the tag of a cell, in any notebook, that is printed too


def printed_handout(works: Mapping[str, Work], required: Required, folder: Path) -> bytes:
    """The lab handout as a PDF: the report's opening sections, exercises, questions and marks.

    `works` are the course's notebooks after Run All, by their lessons.
    """
    asked = [works[lesson] for lesson in required.needs]
    report = works[REPORT] if REPORT in required.needs else asked[0]
    with speaking(report.lang):
        setter = Typesetter()
        cells = [without_title(cell, report.title) for cell in _opening_sections(report)]
        cells += [cell for work in works.values() for cell in _tagged(work) if cell not in cells]
        blocks = [b for cell in cells for b in setter.cell(cell, source=cell.kind == "markdown")]
        blocks += _exercises(asked, required, setter)
        blocks += _questions(asked, required, setter)
        blocks += [_heading("handout.marks_heading"), *setter.sheet(_weights(asked, required))]
        cover = handout_cover(required.cover, report.title)
        return write_pdf(finished(blocks, setter, folder, cover))


def _opening_sections(report: Work) -> list[Cell]:
    """The aims, principles and tasks: all that stands before the first section with work in it."""
    cells: list[Cell] = []
    for cell in report.cells:
        if cell.role in (Role.EXERCISE, Role.QUESTION) or (cell.kind == "code" and cell.panels):
            break
        if cell.role == Role.LESSON:
            cells.append(cell)
    for index, cell in reversed(list(enumerate(cells))):
        if cell.kind == "markdown" and (headings := list(re.finditer("(?m)^## ", cell.source))):
            return [*cells[:index], replace(cell, source=cell.source[: headings[-1].start()])]
    return cells


def _tagged(work: Work) -> Iterator[Cell]:
    """The cells that the teacher has tagged to be printed in the handout."""
    for cell, saved in zip(work.cells, work.notebook["cells"], strict=True):
        if IN_THE_HANDOUT in tags_of(saved):
            yield cell


def _exercises(asked: list[Work], required: Required, setter: Typesetter) -> list[Node]:
    """The handout's section of exercises: each function, down to the line that students replace."""
    sources = [exercise.source for work in asked for exercise in required.exercises(work)]
    heads = "\n\n".join(source.partition(GAP)[0] + "..." for source in sources)
    if not heads:
        return []
    return [_heading("handout.exercises_heading"), *setter.cell(Cell("", "code", heads))]


def _questions(asked: list[Work], required: Required, setter: Typesetter) -> list[Node]:
    """The handout's section that lists each required question with its points."""
    blocks = []
    for work in asked:
        if len(asked) > 1 and required.questions(work):
            blocks.append(node("Header", 3, attributes(), words(work.title)))
        for question in required.questions(work):
            points = text("handout.points", points=required.points_of(question))
            prompt = replace(question.prompt, source=f"{question.prompt.source} {points}")
            blocks += setter.cell(prompt, question)
    return [_heading("handout.questions_heading"), *blocks] if blocks else []


def _weights(asked: list[Work], required: Required) -> Table:
    """The handout's table of the parts of the mark. A part that asks for no work is left out."""
    amounts = {
        "experiments": sum(sum(counts.values()) for counts in required.notebooks.values()),
        "exercises": sum(len(required.exercises(work)) for work in asked),
        "answers": sum(required.points_of(q) for work in asked for q in required.questions(work)),
    }
    parts = [
        (text(f"grading.part_{name}"), text(f"handout.basis_{name}", amount=amounts[name]), weight)
        for name, weight in required.weights.items()
        if amounts[name] and weight
    ]
    for name, by_hand in required.by_hand.items():
        parts.append((name, text("handout.basis_by_hand", amount=by_hand.points), by_hand.weight))
    whole = sum(weight for _, _, weight in parts)
    rows = [
        [name, basis, number(100 * weight / whole, ".3g") + "%"] for name, basis, weight in parts
    ]
    header = [text("handout.part"), text("handout.basis"), text("handout.share")]
    return Table(text("handout.weights_caption"), header, rows)


def _heading(key: str) -> Node:
    return node("Header", 2, attributes(), words(text(key)))
