"""A student's notebook as work: who they are, what they answered, wrote and recorded."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import groupby
from pathlib import Path

from labkit.messages import LANGUAGES, LabError, language, speaking, text
from labkit.notebook.ipynb import Json, dig, mark, read_notebook
from labkit.notebook.records import journal
from labkit.notebook.records.logbook import Logbook
from labkit.notebook.records.outputs import logbook_of
from labkit.notebook.records.student import Student, student_of
from labkit.notebook.work.cells import FUNCTION, Cell, Role, cells_of, recognise
from labkit.notebook.work.editions import course_notebooks, declared, edition_of, handed_out
from labkit.notebook.work.questions import Question, read_answers
from labkit.notebook.work.status import Status


@dataclass(frozen=True)
class Attempt:
    """What the student has made of an exercise."""

    name: str
    section: str
    source: str  # "" if its cell is gone
    status: Status  # self-reported
    edited: bool = False
    optional: bool = False


@dataclass(frozen=True)
class Work:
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
    original: list[Cell] = field(repr=False)  # the course's copy that it was read against
    notebook: Json = field(repr=False)

    @property
    def code(self) -> list[Cell]:
        """The exercises' cells that were worked on, and the helpers among them."""
        cells = (cell for cell in self.cells if cell.role == Role.EXERCISE or cell.appendix)
        return [cell for cell in cells if cell.own]

    @property
    def effort(self) -> tuple[int, int]:
        """Of two copies, the greater has more work: more parts done, and then more pieces.

        A removed record counts as a piece, so that tidying up never favours an older copy.
        """
        records = self.logbook.records()
        parts = sum(bool(question.answer) for question in self.questions)
        parts += sum(exercise.edited for exercise in self.exercises)
        parts += len({record.panel for record in records})
        notes = [note for panel in self.logbook.panels() for note in self.logbook.notes(panel)]
        pieces = len(records) + sum(note.kind == "removed" for note in notes)
        pieces += sum(exercise.status == Status.PASSED for exercise in self.exercises)
        return parts, pieces + bool(self.loose or any(q.beside for q in self.questions))


def read_work(notebook: Path | Json, course: Path | None = None) -> Work:
    """Read that file alone. `course` is a folder of the notebooks as they were handed out."""
    nb = read_notebook(notebook) if isinstance(notebook, Path) else notebook
    as_saved = cells_of(nb)
    lesson, lang, edition = _identify(nb, as_saved, course)
    original = cells_of(course_notebooks(course, edition).get((lesson, lang), {}))
    blanks = {cell.source.strip() for cell in original if cell.role == Role.ANSWER}
    placeholders = _placeholders(edition)
    pairs = zip(recognise(as_saved, original), as_saved, strict=True)
    cells = _with_helpers([_tidy(cell, saved.kind, blanks, placeholders) for cell, saved in pairs])
    titles = (re.match(r"\s*# +(.+)", c.source) for c in original + cells if c.kind == "markdown")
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
        exercises=_exercises(cells, original),
        panels={name: cell.section for name, cell in panels.items()},
        optional_panels={name for name, cell in panels.items() if cell.optional},
        logbook=logbook_of(nb),
        cells=cells,
        original=original,
        notebook=nb,
    )


def read_own(path: Path) -> Work:
    """Read a notebook in its student's folder, and put into it what only that folder knows."""
    nb = read_notebook(path)
    journal.complete(nb, path)
    with suppress(LabError):  # a damaged copy of the course must not stop a hand-in
        return read_work(nb, handed_out(path.parent))
    return read_work(nb)


def _identify(nb: Json, cells: list[Cell], course: Path | None) -> tuple[str, str, int]:
    """What the metadata says or, without that, the notebook that shares the most cells with it."""
    if all(declared(nb)):
        return *declared(nb), edition_of(nb)
    marks = {mark for cell in cells for mark in (cell.id, cell.source.strip())} - {""}
    shared = {
        (*declared(copy), edition_of(copy)): sum(
            (cell.id in marks) + (cell.source.strip() in marks)
            for cell in cells_of(copy)
            if cell.role in (Role.LESSON, Role.QUESTION)
        )
        for copy in [*course_notebooks(course).values(), *course_notebooks(course, 1).values()]
    }
    if max(shared.values()) >= 2:
        return max(shared, key=shared.__getitem__)
    chinese = any(re.search("[\u4e00-\u9fff]", cell.source) for cell in cells)
    return "", "zh" if chinese else language(), edition_of(nb)


@cache
def _placeholders(edition: int) -> re.Pattern[str]:
    """What labkit writes in an empty slot, today and in that edition. Students type around it."""
    found = {
        cell.source
        for copy in course_notebooks(None, edition).values()
        for cell in cells_of(copy)
        if cell.role == Role.ANSWER and re.fullmatch(r"\*.+\*", cell.source)
    }
    for lang in LANGUAGES:
        with speaking(lang):
            found.add(text("lesson.answer_here"))
    forms = found | {placeholder.strip("*_") for placeholder in found}
    return re.compile("|".join(map(re.escape, sorted(forms, key=len, reverse=True))))


def _tidy(cell: Cell, saved_as: str, blanks: set[str], placeholders: re.Pattern[str]) -> Cell:
    """Undo a slip of the cell-type menu, and take the placeholder out of an answer."""
    source, typed, kind = cell.source, cell.typed, cell.kind
    if any(output.get("output_type") != "error" for output in cell.outputs):
        kind = "code"
    elif cell.role in (Role.QUESTION, Role.ANSWER) or kind != "code":
        kind = "markdown"
    if cell.role in (Role.ANSWER, Role.ADDED, Role.QUESTION):
        source = "" if source.strip() in blanks else placeholders.sub("", source)
        typed = "" if typed.strip() in blanks else placeholders.sub("", typed).strip("\n")
    if kind == "markdown" != saved_as:  # JupyterLab shows what Markdown would hide
        source, typed = (re.sub("<(?=!--|script|style)", "&lt;", s) for s in (source, typed))
    return replace(cell, kind=kind, source=source.strip("\n"), typed=typed)


def _with_helpers(cells: list[Cell]) -> list[Cell]:
    """Code that was added among the appendix's exercises goes to the appendix with them."""
    marked: list[Cell] = []
    between = (Role.ADDED, Role.GUIDE, Role.HINT)
    for _, group in groupby(cells, lambda cell: cell.appendix or cell.role in between):
        run = list(group)
        # What comes straight under an answer is part of that answer.
        answering = bool(marked) and marked[-1].role in (Role.QUESTION, Role.ANSWER)
        listed = any(cell.appendix for cell in run)
        for cell in run:
            answering = answering and cell.role in (Role.ADDED, Role.HINT)
            helper = listed and not answering and (cell.role, cell.kind) == (Role.ADDED, "code")
            marked.append(replace(cell, appendix=True) if helper else cell)
    return marked


def _exercises(cells: list[Cell], original: list[Cell]) -> list[Attempt]:
    starters: dict[str, Cell] = {}
    for cell in original + cells:
        checked = re.findall(r"\.check\((\w+)\)", cell.source) or FUNCTION.findall(cell.source)
        if cell.role == Role.EXERCISE and checked:
            starters.setdefault(checked[-1], cell)
    verdicts = [dig(mark(output), "check") for cell in cells for output in cell.outputs]
    exercises = []
    for name, starter in starters.items():
        sources = [
            c.source for c in cells if c.kind == "code" and name in FUNCTION.findall(c.source)
        ]
        # Of several copies the last counts, as in Run All, unless it was never touched.
        edited = [source for source in sources if source.strip() != starter.source.strip()]
        said = [verdict.get("status") for verdict in verdicts if verdict.get("exercise") == name]
        status = next((status for status in Status if status in said), Status.UNCHECKED)
        source, status = ((edited or sources)[-1], status) if sources else ("", Status.ABSENT)
        exercises.append(
            Attempt(name, starter.section, source, status, bool(edited), starter.optional)
        )
    return exercises
