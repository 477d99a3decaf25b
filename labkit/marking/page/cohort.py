"""The students whom the page shows, with their work and the marks given up to now."""

import json
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import Any

from labkit.export.fragments import LOOSE
from labkit.export.markdown import to_html
from labkit.marking.collect.notebook_store import stored
from labkit.marking.collect.ownership import Notebook
from labkit.marking.collect.submissions import Submission
from labkit.marking.collect.summary import open_work
from labkit.marking.grade import State
from labkit.marking.mark.marks import is_number
from labkit.marking.mark.results import result_of
from labkit.marking.mark.rubric import EVERY_QUESTION, Item, Mark, given, items_of, split_model
from labkit.marking.names import key_of
from labkit.messages import LabError, language, speaking, text
from labkit.messages.wording import short
from labkit.reading.versions import declared
from labkit.reading.work import Work
from labkit.storage.exhibits import condensed
from labkit.storage.logbook import Logbook
from labkit.storage.record import Picture, Table
from labkit.storage.saved_outputs import logbook_of

BASIS = ("file", "owner", "aside", "student", "setting", "full")  # the kinds that a State rests on


class Cohort:
    """A marks folder's students, work and marks. Views read it, and actions change its ledger."""

    def __init__(self, output: Path, state: State, marker: str = "") -> None:
        self.output, self.marker = output, marker
        self._typeset: object = None  # the questions and model answers that are in HTML
        self.coming: Notebook | None = None  # what Enter will show
        self.take(state)

    def take(self, state: State) -> None:
        """Switch to the State that an update returned, and rebuild all that is derived from it."""
        self.state, self.marks, self.course = state, state.marks, state.marks.course
        self.ledger = state.marks.ledger
        self._basis = [dict(self.ledger[kind]) for kind in BASIS]
        self.files = {f.id: (s, f) for s in (*state.students, state.nobody) for f in s.files}
        self.students = {student.key: student for student in state.students}
        self.groups = sorted({student.group for student in state.students} - {""})
        self._unmarked: dict[str, tuple[object, list[Submission]]] = {}
        self._cells = {
            column: [c for s in state.students for c in self.marks.cells(s.key, s.work_ids, column)]
            for column in self.course.questions
        }
        self.add_up()
        self._typeset_questions()

    def _typeset_questions(self) -> None:
        """Make the HTML of the questions and model answers, and the first rubrics, if changed."""
        course = self.course
        models = course.model_answers()
        if self._typeset == (course.stamp, course.ranges, models):
            return
        self._typeset = course.stamp, course.ranges, models
        self.first_rubrics: dict[str, list[Item]] = {}
        answers = []
        for column, model in models.items():
            answer, items = split_model(model.source, course.ranges[column])
            self.first_rubrics[column] = items
            answers.append(replace(model, source=answer))
        self.models = dict(zip(course.questions, to_html(answers), strict=True))
        prompts = to_html([question.prompt for question in course.questions.values()])
        self.prompts = dict(zip(course.questions, prompts, strict=True))

    def is_outdated(self) -> bool:
        """Has a decision, or another program, changed who has which work since the last update?"""
        self.ledger.catch_up()
        return self._basis != [self.ledger[kind] for kind in BASIS]

    def add_up(self) -> None:
        """Work out every student's result anew, from the ledger as it is now."""
        self.ledger.catch_up()
        self.state.results = {s.key: result_of(s, self.marks) for s in self.state.students}

    @property
    def group(self) -> str:
        """The class that the page is filtered by, or ""."""
        group = self.ledger["page"].get("group")
        return group if group in self.groups else ""

    @property
    def listed(self) -> list[Submission]:
        """The students whom the filter by class lets through."""
        group = self.group
        return [student for student in self.state.students if group in ("", student.group)]

    @property
    def queue(self) -> list[Submission]:
        """The listed students who have work to mark."""
        return [student for student in self.listed if student.works]

    def student(self, handle: str) -> Submission:
        """The student whom a link names, by the id of one of their files or by their key."""
        if handle in self.files:
            owner, _ = self.files[handle]
            return owner
        if handle in self.students:
            return self.students[handle]
        raise LabError("marking.changed")

    def label(self, number: str) -> str:
        """A student number, followed by the student's name if that is known."""
        student = self.students.get(key_of(number))
        return student.label if student else number

    def rubric(self, column: str) -> list[Item]:
        """A question's items, stored or else from its model answer, and then the shared ones."""
        own = self.first_rubrics[column]
        if column in self.ledger["rubric"]:
            own = items_of(self.ledger, column)
        return own + items_of(self.ledger, EVERY_QUESTION)

    def cell(self, student: Submission, column: str) -> str:
        """The ledger's key for the student's mark in that column."""
        return self.marks.cell(student.key, student.work_ids, column)

    def cell_on_screen(self, handle: str, column: str) -> str:
        """The key for a mark on the copy that a page showed, which a newer may have replaced."""
        student = self.student(handle)
        _, file = self.files.get(handle, (None, None))
        shown = {file.summary.lesson: file.id} if isinstance(file, Notebook) else {}
        return self.marks.cell(student.key, student.work_ids | shown, column)

    def mark(self, student: Submission, column: str) -> Mark:
        """The items, points and comment that the student was given in that column."""
        return given(self.ledger, self.cell(student, column))

    def value(self, student: Submission, column: str) -> Any:
        """The number or the words that the student was given in that column, or None."""
        return self.marks.value(self.cell(student, column))

    def unmarked(self, column: str) -> list[Submission]:
        """The students in the queue whose answer to that question has no mark yet.

        The list is kept until a mark or a rubric changes, since each key press asks for all lists.
        """
        marks = map(self.ledger["mark"].get, self._cells[column])
        basis = [self.group, *self.ledger["rubric"].values(), *marks]
        kept_basis, students = self._unmarked.get(column, (None, []))
        if kept_basis != basis:
            students = [student for student in self.queue if self.value(student, column) is None]
            self._unmarked[column] = basis, students
        return students

    def left(self) -> dict[str, list[Submission]]:
        """Each question's column → the students whose answer is still to be marked."""
        return {column: self.unmarked(column) for column in self.course.questions}

    def blanks(self) -> list[str]:
        """The cells of the unmarked answers in which the student wrote nothing at all."""
        return [
            self.cell(student, column)
            for column in self.course.questions
            for student in self.unmarked(column)
            if self._is_blank(student, column)
        ]

    def _is_blank(self, student: Submission, column: str) -> bool:
        """Did the student hand in the question's notebook, with nothing that could be an answer?"""
        work = student.works.get(self.course.lesson_of[column])
        question = self.course.questions[column]
        if not work or work.summary.other_edition or question.id in work.summary.answers:
            return False
        html = self.html(work.id)
        return not html.get(question.id) and not html.get(LOOSE)

    def usage(self, column: str) -> Counter[str]:
        """How many answers each item was given to."""
        return Counter(id for student in self.queue for id in self.mark(student, column).items)

    def mean(self, column: str) -> float | None:
        """The mean of the marks given so far in that column, or None if there are none."""
        values = (self.value(student, column) for student in self.queue)
        marks = [value for value in values if is_number(value)]
        return round(fmean(marks), 1) if marks else None

    def html(self, id: str) -> dict[str, str]:
        """A notebook's answers, as `work_html` made them when it was first read."""
        path = stored(self.output, self.ledger["file"][id]["digest"], "html")
        return json.loads(path.read_bytes()) if path.exists() else {}

    def work(self, file: Notebook) -> Work:
        """The work in a handed-in notebook, read from the marks folder's copy of it."""
        return open_work(stored(self.output, file.item.digest).read_bytes(), self.course)

    def logbook(self, file: Notebook) -> Logbook:
        """The records of a handed-in notebook, read from the marks folder's copy of it."""
        logbook, _ = _records(stored(self.output, file.item.digest))
        return logbook

    def sheets(self, file: Notebook, panel: str) -> list[Table | Picture]:
        """A panel's tables and figures, as the report prints them."""
        logbook, lang = _records(stored(self.output, file.item.digest))
        try:
            logbook.unmet = self.course.required.unmet(file.summary.lesson, logbook.records())
            with speaking(lang):
                return condensed(logbook, panel)
        except Exception as error:  # a damaged record must not keep the teacher from the answer
            return [Table(text("grading.fact_damaged", reason=short(repr(error))), [], [])]


@lru_cache(8)
def _records(path: Path) -> tuple[Logbook, str]:
    """The records and the language of a stored notebook."""
    notebook = json.loads(path.read_bytes())
    _, lang = declared(notebook)
    return logbook_of(notebook), lang or language()
