"""A student's notebook as work: who they are, what they answered, wrote and recorded."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from labkit.messages import LANGUAGES, language, speaking, text
from labkit.messages.wording import short
from labkit.reading.cells import Cell, Role, cells_of, recognise
from labkit.reading.questions import Question, read_answers
from labkit.reading.versions import Original, declared, edition_of, find_original, originals
from labkit.storage.ipynb import Json, read_notebook
from labkit.storage.logbook import Logbook
from labkit.storage.program import FUNCTION, Program
from labkit.storage.saved_outputs import logbook_of
from labkit.storage.status import Status
from labkit.storage.student import Student, student_of
from labkit.storage.verdicts import program_in, verdict_on, with_verdicts

TITLE = re.compile(r"^ {0,3}# +(.+)", re.MULTILINE)
CHECKED = re.compile(r"\.check\(\s*(\w+)")


@dataclass(frozen=True)
class Attempt:
    """What the student has made of an exercise."""

    name: str
    section: str
    source: str  # "" if its cell is gone
    status: Status  # of the verdict that the notebook keeps for this very code
    program: Program = field(repr=False)
    edited: bool = False
    optional: bool = False


class Effort(NamedTuple):
    """How much work a notebook holds. Of two copies, the one with the greater effort has more."""

    parts: int  # answered questions, edited exercises, and panels that have a record
    pieces: int  # records and passed checks, and one for any text outside the answers


@dataclass(frozen=True)
class Work:
    """Everything that a student has done in one notebook."""

    lesson: str  # such as "08_lab_report"; "" for a notebook that is not the course's
    lang: str
    edition: int
    title: str
    student: Student
    questions: list[Question]
    loose: list[Cell]  # the student's text and code that belong to no question or exercise
    exercises: list[Attempt]
    panels: dict[str, str]  # name → section
    optional_panels: set[str]
    logbook: Logbook = field(repr=False)
    cells: list[Cell] = field(repr=False)  # one for each of the notebook's, with its role
    original: list[Cell] = field(repr=False)  # the cells of the course's copy
    origin: Original | None = field(repr=False)  # that copy, and its version of the course
    notebook: Json = field(repr=False)

    @property
    def code(self) -> list[Cell]:
        """The exercises' cells that were worked on, and the helpers among them."""
        cells = (cell for cell in self.cells if cell.role == Role.EXERCISE or cell.appendix)
        return [cell for cell in cells if cell.own] + self.module_listings

    @property
    def module_listings(self) -> list[Cell]:
        """The student's own modules as code cells, each headed by its file's name."""
        modules = self.modules.items()
        return [Cell("", "code", f"# {file}\n{code}", Role.ADDED) for file, code in modules]

    @property
    def modules(self) -> dict[str, str]:
        """The student's own modules that the exercises import: a file's name → its code."""
        programs = (exercise.program for exercise in self.exercises)
        return {file: code for program in programs for file, code in program.modules.items()}

    @property
    def other_numbers(self) -> list[str]:
        """A line for each student number, other than the cover's, that records were made under."""
        records, cover = self.logbook.records(), self.student.number
        counts = Counter(record.student for record in records if not record.made_under(cover))
        keys = {None: "cover.other_seeds", "": "cover.no_number"}
        return [
            text(keys.get(number, "cover.other_number"), count=count, number=short(number or ""))
            for number, count in counts.items()
        ]

    @property
    def other_number_notices(self) -> list[str]:
        """The lines of `other_numbers`, as the student is to read them."""
        return [text("cover.still_count", fact=line) for line in self.other_numbers]

    @property
    def effort(self) -> Effort:
        """How much work the notebook holds, for choosing between copies.

        A removed record counts as a piece, so that tidying up never favours an older copy.
        """
        records = self.logbook.records()
        parts = sum(bool(question.answer) for question in self.questions)
        parts += sum(exercise.edited for exercise in self.exercises)
        parts += len({record.panel for record in records})
        notes = [note for panel in self.logbook.panels() for note in self.logbook.notes(panel)]
        pieces = len(records) + sum(note.kind == "removed" for note in notes)
        pieces += sum(exercise.status == Status.PASSED for exercise in self.exercises)
        if self.loose or any(question.beside for question in self.questions):
            pieces += 1
        return Effort(parts, pieces)


def read_work(notebook: Path | Json, course: Path | None = None) -> Work:
    """The work in a notebook, from its file or its JSON alone and without its journal.

    `course` is a folder of the notebooks as they were handed out.
    """
    nb = read_notebook(notebook) if isinstance(notebook, Path) else notebook
    origin = find_original(nb, course) if all(declared(nb)) else _likest_original(nb, course)
    lesson, lang, edition = _identify(origin.notebook if origin else nb)
    logbook = logbook_of(nb)
    with speaking(lang):
        as_saved = cells_of({"cells": with_verdicts(nb, logbook)})
    original = cells_of(origin.notebook) if origin else []
    blanks = {cell.source.strip() for cell in original if cell.role == Role.ANSWER}
    placeholders = _placeholders()
    pairs = zip(recognise(as_saved, original), as_saved, strict=True)
    cells = _with_helpers([_tidy(cell, saved.kind, blanks, placeholders) for cell, saved in pairs])
    titles = (TITLE.search(c.source) for c in original + cells if c.kind == "markdown")
    questions, loose = read_answers(cells, original)
    panels = {name: cell for cell in cells + original for name in cell.panels}
    return Work(
        lesson=lesson,
        lang=lang,
        edition=edition,
        title=next((title[1].strip() for title in titles if title), lesson),
        student=student_of(nb),
        questions=questions,
        loose=loose,
        exercises=_exercises(cells, original, nb, logbook),
        panels={name: cell.section for name, cell in panels.items()},
        optional_panels={name for name, cell in panels.items() if cell.optional},
        logbook=logbook,
        cells=cells,
        original=original,
        origin=origin,
        notebook=nb,
    )


def _likest_original(nb: Json, course: Path | None) -> Original | None:
    """For a notebook that has lost its metadata: the original that shares the most cells."""
    marks = {mark for cell in cells_of(nb) for mark in (cell.id, cell.source.strip())} - {""}

    def shared(original: Original) -> int:
        cells = (c for c in cells_of(original.notebook) if c.role in (Role.LESSON, Role.QUESTION))
        return sum((cell.id in marks) + (cell.source.strip() in marks) for cell in cells)

    likest = max(originals(course), key=shared)
    return likest if shared(likest) >= 2 else None


def _identify(nb: Json) -> tuple[str, str, int]:
    """The lesson, language and edition. A notebook that is no lesson is judged by its letters."""
    if all(declared(nb)):
        return *declared(nb), edition_of(nb)
    chinese = any(re.search("[\u4e00-\u9fff]", cell.source) for cell in cells_of(nb))
    lang = "zh" if chinese else language()
    return "", lang, edition_of(nb)


@cache
def _placeholders() -> re.Pattern[str]:
    """A pattern for the words that any version of labkit has put in an empty answer cell.

    Students type around them.
    """
    found = {
        cell.source
        for original in originals()
        for cell in cells_of(original.notebook)
        if cell.role == Role.ANSWER and re.fullmatch(r"\*.+\*", cell.source)
    }
    for lang in LANGUAGES:
        with speaking(lang):
            found.add(text("lesson.answer_here"))
    forms = found | {placeholder.strip("*_") for placeholder in found}
    return re.compile("|".join(map(re.escape, sorted(forms, key=len, reverse=True))))


def _tidy(cell: Cell, saved_as: str, blanks: set[str], placeholders: re.Pattern[str]) -> Cell:
    """Undo a slip of the cell-type menu, and take the placeholder out of an answer.

    `saved_as` is the cell's type in the file, and `blanks` are the course's empty answers.
    """
    kind = cell.kind
    if any(output.get("output_type") != "error" for output in cell.outputs):
        kind = "code"
    elif cell.role in (Role.QUESTION, Role.ANSWER) or kind != "code":
        kind = "markdown"

    def tidied(words: str) -> str:
        if cell.role in (Role.ANSWER, Role.ADDED, Role.QUESTION):
            words = "" if words.strip() in blanks else placeholders.sub("", words)
        if kind == "markdown" and saved_as != "markdown":
            # In such a cell, JupyterLab shows what Markdown would hide.
            words = re.sub("<(?=!--|script|style)", "&lt;", words)
        return words.strip("\n")

    return replace(cell, kind=kind, source=tidied(cell.source), typed=tidied(cell.typed))


def _with_helpers(cells: list[Cell]) -> list[Cell]:
    """The cells, with `appendix` set on code that was added among the appendix's exercises."""
    marked: list[Cell] = []
    between = (Role.ADDED, Role.GUIDE, Role.HINT)
    for _, group in groupby(cells, lambda cell: cell.appendix or cell.role in between):
        run = list(group)
        # What comes straight under an answer is part of that answer.
        answering = bool(marked) and marked[-1].role in (Role.QUESTION, Role.ANSWER)
        in_appendix = any(cell.appendix for cell in run)
        for cell in run:
            answering = answering and cell.role in (Role.ADDED, Role.HINT)
            added_code = cell.role == Role.ADDED and cell.kind == "code"
            if in_appendix and added_code and not answering:
                cell = replace(cell, appendix=True)
            marked.append(cell)
    return marked


def _exercises(
    cells: list[Cell], original: list[Cell], nb: Json, logbook: Logbook
) -> list[Attempt]:
    """The student's attempt at each exercise that the course's copy or this notebook has."""
    starters: dict[str, Cell] = {}
    for cell in original + cells:
        checked = CHECKED.findall(cell.source) or FUNCTION.findall(cell.source)
        if cell.role == Role.EXERCISE and checked:
            starters.setdefault(checked[-1], cell)
    exercises = []
    for name, starter in starters.items():
        program = program_in(nb, name)
        if program.home is None:
            source, status = "", Status.ABSENT
        else:
            source, status = cells[program.home].source, verdict_on(program, logbook).status
        edited = source.strip() not in ("", starter.source.strip())
        exercises.append(
            Attempt(name, starter.section, source, status, program, edited, starter.optional)
        )
    return exercises
