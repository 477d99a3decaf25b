"""Which question each piece of a student's text belongs to."""

import re
import zlib
from dataclasses import dataclass, field, replace
from itertools import count

from labkit.reading.cells import LABEL, Cell, Role, compare, wording


@dataclass
class Question:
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
    above: list[Cell] = []  # since the last question
    latest, beneath = None, False
    for cell in cells:
        own = cell.own
        if cell.role == Role.QUESTION:
            latest, beneath = questions[_name(cell)], True
            own = None if wording(cell.source) == wording(latest.prompt.source) else own
        elif cell.role == Role.ANSWER:
            name = slots.get(cell.id, cell.id.removesuffix("-answer"))
            latest, beneath = questions.get(name, latest), True
        elif cell.role not in (Role.ADDED, Role.HINT):
            beneath = False
        if not (latest and beneath):
            above += [own] if own and cell.role != Role.EXERCISE and not cell.appendix else []
            continue
        latest.index = cell.index if latest.index is None else latest.index
        for earlier in above:
            (latest.beside if earlier.section == latest.section else loose).append(earlier)
        above = []
        if own and (own.source, own.outputs) not in [(c.source, c.outputs) for c in latest.answer]:
            worded = re.search(r"[^\W_]", own.source)  # "…" or "?" is no answer
            (latest.answer if worded else latest.beside).append(own)
    return list(questions.values()), loose + above


def _name(prompt: Cell) -> str:
    """A question with no id is known by its words."""
    digest = zlib.crc32(wording(prompt.source).encode())
    return prompt.id.removesuffix("-question") or f"question-{digest:08x}"


def _slots(course: list[Cell]) -> dict[str, str]:
    """The id of each answer slot → its question's. A teacher's new cells have random ids."""
    slots, name = {}, ""
    for cell in course:
        name = _name(cell) if cell.role == Role.QUESTION else name
        if cell.role == Role.ANSWER and cell.id:
            slots[cell.id] = name
    return slots


def _questions(cells: list[Cell], course: list[Cell]) -> dict[str, Question]:
    """The course's questions in its order, then any others that this notebook has."""
    questions = _prompts(course)
    for name, seen in _prompts(cells).items():
        if not (asked := questions.get(name)):
            questions[name] = replace(seen, expected=False)
            continue
        # If the course's lines are all there, any further ones are the student's answer.
        kept = compare(seen.prompt.source, asked.prompt.source)[0]
        asked.reworded = wording(kept) != wording(asked.prompt.source)
        asked.prompt = seen.prompt if asked.reworded else replace(seen.prompt, source=kept)
        asked.number = seen.number or asked.number
    free = count(max((q.number for q in questions.values()), default=0) + 1)
    for question in questions.values():
        question.number = question.number or next(free)
    return questions


def _prompts(cells: list[Cell]) -> dict[str, Question]:
    """Its panels are those since the last question, and the earlier ones of their section."""
    questions: dict[str, Question] = {}
    panels: list[str] = []
    section, asked = "", False
    for cell in cells:
        if names := cell.panels:
            panels = names if asked and cell.section != section else panels + names
            section, asked = cell.section, False
        if cell.role == Role.QUESTION:
            label, asked = LABEL.match(cell.source), True
            number = int(label[1]) if label else 0
            questions.setdefault(_name(cell), Question(_name(cell), number, cell, panels))
    return questions
