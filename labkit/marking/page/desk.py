"""What the page shows of the class: the latest state, with the marks given since."""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import Any

from labkit.files import bundled
from labkit.marking.collect.intake import STORE
from labkit.marking.collect.ownership import Notebook
from labkit.marking.collect.submissions import Submission
from labkit.marking.collect.summary import open_work
from labkit.marking.course import Course
from labkit.marking.grade import State
from labkit.marking.ledger import Ledger
from labkit.marking.mark.marks import is_number
from labkit.marking.mark.rubric import Item, Mark, given, rubric_of, split_model
from labkit.marking.names import key_of
from labkit.messages import LANGUAGES, LabError, language, speaking, text
from labkit.messages.wording import short
from labkit.notebook.export.markdown import to_html
from labkit.notebook.records.logbook import Logbook
from labkit.notebook.records.outputs import logbook_of
from labkit.notebook.records.record import Picture, Table
from labkit.notebook.records.sheets import condensed
from labkit.notebook.work.cells import Cell
from labkit.notebook.work.editions import declared, notebooks_in
from labkit.notebook.work.reading import Work, read_work

# Only a checkout has the lessons' sources. labkit runs from it, or from run.py's environment in it.
CHECKOUT = Path(sys.prefix).parent if sys.prefix.endswith(".labkit-env") else bundled("data").parent
BUILDER = CHECKOUT / "lessons" / "build.py"


class Desk:
    def __init__(self, output: Path, state: State) -> None:
        self.output, self.ledger, self.stamp = output, Ledger(output), ""
        self.report = state.news  # of the latest update
        self.coming: Notebook | None = None  # what Enter will show
        self.take(state)

    def take(self, state: State) -> None:
        self.state, self.course = state, state.course
        self.ledger.catch_up()
        self.queue = [student for student in state.students if student.works]
        self.files = {f.id: (s, f) for s in (*state.students, state.nobody) for f in s.files}
        self.students = {student.key: student for student in state.students}
        self._unmarked: dict[str, tuple[list[Any], list[Submission]]] = {}
        self._cells = {
            column: [student.cell(column, self.course, self.ledger) for student in self.queue]
            for column in self.course.questions
        }
        if self.stamp != self.course.stamp:
            self.stamp, questions = self.course.stamp, self.course.questions
            models = model_answers(self.ledger["setting"].get("answers"), self.course)
            blank = Cell("", "markdown", "")
            cells = {column: models.get(q.id, blank) for column, q in questions.items()}
            split = {column: split_model(cell.source) for column, cell in cells.items()}
            self.first_rubrics = {column: items for column, (_, items) in split.items()}
            answers = [replace(cells[c], source=answer) for c, (answer, _) in split.items()]
            self.models = dict(zip(questions, to_html(answers), strict=True))
            prompts = to_html([question.prompt for question in questions.values()])
            self.prompts = dict(zip(questions, prompts, strict=True))

    def student(self, handle: str) -> Submission:
        if handle not in self.files and handle not in self.students:
            raise LabError("marking.changed")
        return self.files[handle][0] if handle in self.files else self.students[handle]

    def label(self, number: str) -> str:
        return self.students[key].label if (key := key_of(number)) in self.students else number

    def rubric(self, column: str) -> list[Item]:
        stored = column in self.ledger["rubric"]
        return rubric_of(self.ledger, column) if stored else self.first_rubrics.get(column, [])

    def mark(self, student: Submission, column: str) -> Mark:
        return given(self.ledger, student.cell(column, self.course, self.ledger))

    def typed(self, student: Submission, column: str) -> Any:
        """What the teacher typed in the gradebook, unless they have since marked over it here."""
        result = self.state.results[student.key]
        if column in result.typed:
            over = self.mark(student, column).replaces
            return None if over and over[0] not in self.state.taken else result.values[column]
        return None

    def value(self, student: Submission, column: str) -> Any:
        typed = self.typed(student, column)
        return self.mark(student, column).value(self.ledger, column) if typed is None else typed

    def unmarked(self, column: str) -> list[Submission]:
        """Every key asks this of every question, and changes the marks of one at most."""
        cells = map(self.ledger["mark"].get, self._cells[column])
        marks = [self.ledger["rubric"].get(column), *cells]
        if self._unmarked.get(column, ([], []))[0] != marks:
            left = [student for student in self.queue if self.value(student, column) is None]
            self._unmarked[column] = marks, left
        return self._unmarked[column][1]

    def usage(self, column: str) -> Counter[str]:
        """How many answers each item was given to."""
        return Counter(id for student in self.queue for id in self.mark(student, column).items)

    def mean(self, column: str) -> float | None:
        marks = [mark for s in self.queue if is_number(mark := self.value(s, column))]
        return round(fmean(marks), 1) if marks else None

    def _stored(self, file: Notebook, form: str = "notebook") -> Path:
        return self.output / STORE / f"{file.item.digest}.{form}"

    def html(self, file: Notebook) -> dict[str, str]:
        """Its answers, as `work_html` made them when it was first read."""
        return json.loads(self._stored(file, "html").read_bytes())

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


def model_answers(folder: str | None, course: Course) -> dict[str, Cell]:
    """By the question's id, from solved notebooks. A checkout of labkit can build those itself."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        if not folder and BUILDER.exists():
            command = [sys.executable, str(BUILDER), *course.lessons, "--solved", scratch]
            subprocess.run(command, capture_output=True)  # it lacks a teacher's own lessons
        paths = notebooks_in(Path(folder or scratch))
        keys = [(lesson, lang) for lang in (*LANGUAGES, language()) for lesson in course.lessons]
        works = [read_work(paths[key], course.folder) for key in keys if key in paths]
    return {
        q.id: replace(q.answer[0], source="\n\n".join(cell.source for cell in q.answer))
        for work in works
        for q in work.questions
        if q.answer
    }
