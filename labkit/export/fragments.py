"""A student's own work as inert pieces of HTML, for the marking page."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby

from labkit.export.markdown import LONGEST
from labkit.export.pandoc import Node, write_each
from labkit.export.typesetting import Typesetter, label, part
from labkit.messages import text
from labkit.reading.cells import Cell, Role
from labkit.reading.questions import Question
from labkit.reading.work import Work

# Keys beside the questions' ids, in which a colon cannot stand.
LOOSE = ":loose"  # what belongs to no question
CODE = ":code"  # the exercises that were worked on


def work_html(works: Sequence[Work]) -> list[dict[str, str]]:
    """For each work, a question's id, LOOSE or CODE → HTML, or "" if there is nothing to show.

    One call runs pandoc three times, however many works it is given.
    """
    setters = [Typesetter() for _ in works]
    try:
        trees = [_trees(work, setter) for work, setter in zip(works, setters, strict=True)]
        Typesetter.parse_all(setters)
        pairs = zip(setters, trees, strict=True)
        finished = (setter.finish(blocks) for setter, each in pairs for blocks in each.values())
        written = iter(write_each(finished, "html"))
        return [{key: next(written) for key in each} for each in trees]
    except Exception:  # one notebook never stops a class: find it, and show it as it was typed
        if len(works) > 1:
            return [work_html([work])[0] for work in works]
        return [_as_typed(works[0])]


def _trees(work: Work, setter: Typesetter) -> dict[str, list[Node]]:
    """A question's id, LOOSE or CODE → the pandoc blocks of that part of the work."""
    trees = {question.id: list(_answer(question, setter)) for question in work.questions}
    trees[LOOSE] = []
    for section, cells in groupby(work.loose, lambda cell: cell.section):
        heading = text("export.loose_in", section=section) if section else text("export.loose")
        trees[LOOSE] += [label(heading), *setter.cells(list(cells))]
    return trees | {CODE: setter.cells(work.code)}


def _answer(question: Question, setter: Typesetter) -> Iterator[Node]:
    """The blocks of an answer, led by its question if that is not as the course asks it."""
    if question.reworded or not question.expected:
        yield label(text("export.reworded") if question.expected else text("export.unexpected"))
        yield part("question", setter.cell(question.prompt, question))
    for cell in question.answer:
        if cell.role == Role.QUESTION:
            yield label(text("export.in_question"))
        yield from setter.cell(cell, question)
    if question.beside:
        yield label(text("export.beside"))
        yield from setter.cells(question.beside, question)


def _as_typed(work: Work) -> dict[str, str]:
    """The parts of a work as unformatted HTML, for a notebook that cannot be typeset."""
    cells: dict[str, list[Cell]] = {LOOSE: work.loose, CODE: work.code}
    for question in work.questions:
        prompt = [question.prompt] if question.reworded else []
        cells[question.id] = prompt + question.answer + question.beside
    return {
        key: "".join(f"<pre>{escape(cell.source[:LONGEST])}</pre>" for cell in each)
        for key, each in cells.items()
    }
