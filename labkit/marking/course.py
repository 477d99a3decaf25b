"""What the class was set: the required notebooks as handed out, their weights and their data."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from labkit.datasets.dataset import Dataset
from labkit.datasets.loading import table1
from labkit.files import bundled
from labkit.handout.course import is_adapted
from labkit.marking.names import fingerprint
from labkit.messages import LANGUAGES, LabError, language, text
from labkit.notebook.work.editions import course_notebooks, handed_out, notebooks_in
from labkit.notebook.work.questions import Question
from labkit.notebook.work.reading import Work, read_work
from labkit.notebook.work.required import DEFAULT, Required, read_required

FULL = 10  # marks for each written answer


def column_of(question: str) -> str:
    """The gradebook's column for the question with that id."""
    return f"q:{question}"


def is_question(column: str) -> bool:
    return column.startswith("q:")


@dataclass(frozen=True)
class Course:
    folder: Path | None  # of its notebooks
    required: Required
    lessons: dict[str, Work]  # each required notebook, untouched
    table: Dataset
    stamp: str  # changes with anything that a notebook's summary depends on

    @cached_property
    def questions(self) -> dict[str, Question]:
        """By their columns in the gradebook."""
        works = self.lessons.values()
        return {column_of(q.id): q for work in works for q in self.required.questions(work)}

    @cached_property
    def lesson_of(self) -> dict[str, str]:
        """A question's column → its lesson."""
        works = self.lessons.items()
        return {column_of(q.id): name for name, work in works for q in work.questions}

    def title(self, question: Question) -> str:
        """Each notebook numbers its questions from 1."""
        number = text("grading.question", number=question.number)
        return f"{number} · {question.id}" if len(self.lessons) > 1 else number

    @cached_property
    def panels(self) -> list[tuple[str, str, int]]:
        """Each required panel, as its lesson, its name and the least number of records."""
        notebooks = self.required.notebooks.items()
        return [(lesson, p, n) for lesson, counts in notebooks for p, n in counts.items() if n]

    @cached_property
    def exercises(self) -> list[tuple[str, str]]:
        works = self.lessons.items()
        return [(lesson, e.name) for lesson, work in works for e in self.required.exercises(work)]

    @cached_property
    def shares(self) -> dict[str, float]:
        """The weight of each part that there is work for."""
        work = {"experiments": self.panels, "exercises": self.exercises, "answers": self.questions}
        return {part: weight for part, weight in self.required.weights.items() if work[part]}

    @cached_property
    def automatic(self) -> list[str]:
        return [part for part in self.shares if part != "answers"]

    @cached_property
    def ranges(self) -> dict[str, int]:
        """Each column that holds a mark → the most that it may be."""
        whole = dict.fromkeys([*self.automatic, "penalty", "total"], 100)
        return dict.fromkeys(self.questions, FULL) | whole


def read_course(folder: Path | None, output: Path, edition: int | None) -> Course:
    """The notebooks in `folder` come before labkit's own of that `edition`, or the latest."""
    files = (place / DEFAULT.name for place in (folder, output) if place)
    path, table = next(filter(Path.is_file, files), DEFAULT), table1(folder or bundled("data"))
    own_list = path.parent == folder
    if folder and not (own_list or notebooks_in(folder) or any(folder.glob("table1.*"))):
        raise LabError("grading.empty_course", path=folder)
    if folder and is_adapted(folder):  # what students got lacks the teacher's trial answers
        folder = handed_out(folder)
    own = notebooks_in(folder) if folder else {}
    required = read_required(path, folder)
    copies = course_notebooks(None, edition) | {k: course_notebooks(folder)[k] for k in own}

    def untouched(lesson: str) -> Work:
        """The teacher's own copy, even if it is not in their language."""
        keys = [(lesson, lang) for lang in (language(), *LANGUAGES)]
        key = next(key for known in (own, copies) for key in keys if key in known)
        return read_work(copies[key], folder)

    if path == DEFAULT:
        required = required.for_edition(untouched(next(iter(required.needs))).edition)
    lessons = {lesson: untouched(lesson) for lesson in required.needs}
    notebooks = [nb for (lesson, _), nb in copies.items() if lesson in lessons]
    stamp = fingerprint((required.needs, notebooks, table.digest))
    return Course(folder, required, lessons, table, stamp)
