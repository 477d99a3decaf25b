"""What the page shows of the class: the latest state, with the marks given since."""

import json
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import Any

from labkit.export.fragments import LOOSE
from labkit.export.markdown import to_html
from labkit.marking.collect.ownership import Notebook
from labkit.marking.collect.submissions import Submission
from labkit.marking.collect.summary import open_work
from labkit.marking.grade import State
from labkit.marking.ledger import STORE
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


class Desk:
    def __init__(self, output: Path, state: State, marker: str = "") -> None:
        self.output, self.marker = output, marker
        self._typeset: object = None  # the questions and model answers that are in HTML
        self.report = state.news  # what the latest import or making of PDFs said
        self.coming: Notebook | None = None  # what Enter will show
        self.take(state)

    def take(self, state: State) -> None:
        self.state, self.marks, self.course = state, state.marks, state.marks.course
        self.ledger = state.marks.ledger
        self.files = {f.id: (s, f) for s in (*state.students, state.nobody) for f in s.files}
        self.students = {student.key: student for student in state.students}
        self.groups = sorted({student.group for student in state.students} - {""})
        self._unmarked: dict[str, tuple[object, list[Submission]]] = {}
        self._cells = {
            column: [c for s in state.students for c in self.marks.cells(s.key, s.work_ids, column)]
            for column in self.course.questions
        }
        self.add_up()
        questions, cells = self.course.questions, self.course.model_answers()
        if self._typeset != (self.course.stamp, self.course.ranges, cells):
            self._typeset = self.course.stamp, self.course.ranges, cells
            split = {
                c: split_model(cell.source, self.course.ranges[c]) for c, cell in cells.items()
            }
            self.first_rubrics = {column: items for column, (_, items) in split.items()}
            answers = [replace(cells[c], source=answer) for c, (answer, _) in split.items()]
            self.models = dict(zip(questions, to_html(answers), strict=True))
            prompts = to_html([question.prompt for question in questions.values()])
            self.prompts = dict(zip(questions, prompts, strict=True))

    def add_up(self) -> None:
        self.ledger.catch_up()
        self.state.results = {s.key: result_of(s, self.marks) for s in self.state.students}

    @property
    def group(self) -> str:
        """The class that the page is filtered by, or ""."""
        return group if (group := self.ledger["page"].get("group")) in self.groups else ""

    @property
    def listed(self) -> list[Submission]:
        group = self.group
        return [student for student in self.state.students if group in ("", student.group)]

    @property
    def queue(self) -> list[Submission]:
        return [student for student in self.listed if student.works]

    def student(self, handle: str) -> Submission:
        if handle not in self.files and handle not in self.students:
            raise LabError("marking.changed")
        return self.files[handle][0] if handle in self.files else self.students[handle]

    def label(self, number: str) -> str:
        return self.students[key].label if (key := key_of(number)) in self.students else number

    def rubric(self, column: str) -> list[Item]:
        own = self.first_rubrics[column]
        if column in self.ledger["rubric"]:
            own = items_of(self.ledger, column)
        return own + items_of(self.ledger, EVERY_QUESTION)

    def cell(self, student: Submission, column: str) -> str:
        return self.marks.cell(student.key, student.work_ids, column)

    def mark(self, student: Submission, column: str) -> Mark:
        return given(self.ledger, self.cell(student, column))

    def value(self, student: Submission, column: str) -> Any:
        return self.marks.value(self.cell(student, column))

    def unmarked(self, column: str) -> list[Submission]:
        """Every key asks this of every question, and changes the marks of one at most."""
        cells = map(self.ledger["mark"].get, self._cells[column])
        marks = [self.group, *self.ledger["rubric"].values(), *cells]
        if self._unmarked.get(column, ([], []))[0] != marks:
            left = [student for student in self.queue if self.value(student, column) is None]
            self._unmarked[column] = marks, left
        return self._unmarked[column][1]

    def blanks(self) -> list[str]:
        """The cells of the unmarked answers in which the student wrote nothing at all."""
        return [
            self.cell(student, column)
            for column, question in self.course.questions.items()
            for student in self.unmarked(column)
            if (work := student.works.get(self.course.lesson_of[column]))
            and not (work.summary.other_edition or question.id in work.summary.answers)
            and not (self.html(work.id).get(question.id) or self.html(work.id).get(LOOSE))
        ]

    def usage(self, column: str) -> Counter[str]:
        """How many answers each item was given to."""
        return Counter(id for student in self.queue for id in self.mark(student, column).items)

    def mean(self, column: str) -> float | None:
        marks = [mark for s in self.queue if is_number(mark := self.value(s, column))]
        return round(fmean(marks), 1) if marks else None

    def _stored(self, file: Notebook) -> Path:
        return self.output / STORE / f"{file.item.digest}.notebook"

    def html(self, id: str) -> dict[str, str]:
        """A notebook's answers, as `work_html` made them when it was first read."""
        path = self.output / STORE / f"{self.ledger['file'][id]['digest']}.html"
        return json.loads(path.read_bytes()) if path.exists() else {}

    def work(self, file: Notebook) -> Work:
        return open_work(self._stored(file).read_bytes(), self.course)

    def logbook(self, file: Notebook) -> Logbook:
        return _records(self._stored(file))[0]

    def sheets(self, file: Notebook, panel: str) -> list[Table | Picture]:
        """A panel's tables and figures, as the report prints them."""
        logbook, lang = _records(self._stored(file))
        try:
            logbook.unmet = self.course.required.unmet(file.summary.lesson, logbook.records())
            with speaking(lang):
                return condensed(logbook, panel)
        except Exception as error:  # a damaged record must not keep the teacher from the answer
            return [Table(text("grading.fact_damaged", reason=short(repr(error))), [], [])]


@lru_cache(8)
def _records(path: Path) -> tuple[Logbook, str]:
    notebook = json.loads(path.read_bytes())
    return logbook_of(notebook), declared(notebook)[1] or language()
