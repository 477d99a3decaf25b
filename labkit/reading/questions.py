"""Which question each piece of a student's text belongs to."""

import re
import zlib
from dataclasses import dataclass, field, replace
from itertools import count

from labkit.reading.cells import LABEL, Cell, Role, compare, wording


@dataclass
class Question:
    """A written question, with the student's answer to it."""

    id: str  # from its cell's id, and the same in both languages, such as "08-eta"
    number: int
    prompt: Cell  # as the student saw it, or the course's if they deleted it
    panels: list[str]  # those that lead up to it
    answer: list[Cell] = field(default_factory=list)  # empty if unanswered; Markdown or code
    beside: list[Cell] = field(default_factory=list)  # the student's, above it in its section
    index: int | None = None  # of its first cell in the notebook; None if they are all gone
    expected: bool = True  # the course's copy has it
    reworded: bool = False  # the course's copy has other words

    @property
    def present(self) -> bool:
        """Whether the notebook still has any of the question's cells."""
        return self.index is not None

    @property
    def section(self) -> str:
        return self.prompt.section

    @property
    def optional(self) -> bool:
        return self.prompt.optional


def read_answers(cells: list[Cell], course: list[Cell]) -> tuple[list[Question], list[Cell]]:
    """The questions with their answers, and the student's text that belongs to none of them."""
    questions = _questions(cells, course)
    slots = _slots(course)
    loose: list[Cell] = []
    above: list[Cell] = []  # the student's text since the last question
    latest: Question | None = None
    beneath = False  # no cell of the lesson stands between `latest` and this cell
    for cell in cells:
        own = cell.own
        if cell.role == Role.QUESTION:
            latest, beneath = questions[_name(cell)], True
            if wording(cell.source) == wording(latest.prompt.source):
                own = None
        elif cell.role == Role.ANSWER:
            name = slots.get(cell.id, cell.id.removesuffix("-answer"))
            latest, beneath = questions.get(name, latest), True
        elif cell.role not in (Role.ADDED, Role.HINT):
            beneath = False

        if latest and beneath:
            latest.beside += [each for each in above if each.section == latest.section]
            loose += [each for each in above if each.section != latest.section]
            above = []
            _add_cell(latest, cell.index, own)
        elif own and cell.role != Role.EXERCISE and not cell.appendix:
            above.append(own)
    return list(questions.values()), loose + above


def _add_cell(question: Question, index: int, own: Cell | None) -> None:
    """Count the cell at `index` as the question's. `own` is what the student wrote in it."""
    if question.index is None:
        question.index = index
    if not own:
        return
    if any(own.source == cell.source and own.outputs == cell.outputs for cell in question.answer):
        return  # the answer has these words already
    if re.search(r"[^\W_]", own.source):
        question.answer.append(own)
    else:  # "…" or "?" is no answer
        question.beside.append(own)


def _name(prompt: Cell) -> str:
    """A question's id, from its cell's id. A cell with no id is known by a hash of its words."""
    digest = zlib.crc32(wording(prompt.source).encode())
    return prompt.id.removesuffix("-question") or f"question-{digest:08x}"


def _slots(course: list[Cell]) -> dict[str, str]:
    """The id of each answer cell → the id of the question that it answers."""
    slots, name = {}, ""
    for cell in course:
        if cell.role == Role.QUESTION:
            name = _name(cell)
        elif cell.role == Role.ANSWER and cell.id:
            slots[cell.id] = name
    return slots


def _questions(cells: list[Cell], course: list[Cell]) -> dict[str, Question]:
    """The course's questions in its order, then any others that this notebook has."""
    questions = _prompts(course)
    for name, seen in _prompts(cells).items():
        asked = questions.get(name)
        if not asked:
            questions[name] = replace(seen, expected=False)
            continue
        # If the course's lines are all there, any further ones are the student's answer.
        kept = compare(seen.prompt.source, asked.prompt.source).kept
        asked.reworded = wording(kept) != wording(asked.prompt.source)
        asked.prompt = seen.prompt if asked.reworded else replace(seen.prompt, source=kept)
        asked.number = seen.number or asked.number
    free = count(max((q.number for q in questions.values()), default=0) + 1)
    for question in questions.values():
        question.number = question.number or next(free)
    return questions


def _prompts(cells: list[Cell]) -> dict[str, Question]:
    """The questions that these cells ask, by id and as yet without answers.

    A question's panels are those since the last question, and the earlier ones of their section.
    """
    questions: dict[str, Question] = {}
    panels: list[str] = []
    section = ""  # of the latest panel
    asked = False  # a question has come since that panel
    for cell in cells:
        if names := cell.panels:
            if asked and cell.section != section:
                panels = []
            panels = panels + names  # a new list, since earlier questions keep the old one
            section, asked = cell.section, False
        if cell.role == Role.QUESTION:
            asked = True
            label = LABEL.match(cell.source)
            number = int(label[1]) if label else 0
            questions.setdefault(_name(cell), Question(_name(cell), number, cell, panels))
    return questions
