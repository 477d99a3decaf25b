"""What the class was set: the required notebooks as handed out, their weights and their data."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from labkit.datasets.dataset import Dataset
from labkit.datasets.loading import table1
from labkit.marking.collect.pinning import LABKITS_LIST, PINNED_COURSE
from labkit.marking.names import fingerprint
from labkit.messages import LANGUAGES, LabError, language, text
from labkit.messages.wording import listed
from labkit.notebook.work.editions import course_notebooks, notebooks_in
from labkit.notebook.work.questions import Question
from labkit.notebook.work.reading import Work, read_work
from labkit.notebook.work.required import DEFAULT, Required, read_required

FULL = 10  # marks for a written answer, unless required.toml gives its points
AUTOMATIC = ("experiments", "exercises")
TEXTS = ("comment", "recheck")  # the columns that hold words. A recheck holds the PDF back.


def column_of(question: str) -> str:
    """The column of marks for the question with that id."""
    return f"q:{question}"


def is_question(column: str) -> bool:
    return column.startswith("q:")


@dataclass(frozen=True)
class Course:
    folder: Path  # of its notebooks
    required: Required
    lessons: dict[str, Work]  # each required notebook, untouched
    table: Dataset
    stamp: str  # changes with anything that a notebook's summary depends on

    @cached_property
    def questions(self) -> dict[str, Question]:
        """By their columns."""
        works = self.lessons.values()
        return {column_of(q.id): q for work in works for q in self.required.questions(work)}

    @cached_property
    def lesson_of(self) -> dict[str, str]:
        """A question's column → its lesson."""
        works = self.lessons.items()
        return {column_of(q.id): name for name, work in works for q in work.questions}

    def title(self, column: str) -> str:
        """A column's name for people. Each notebook numbers its questions from 1."""
        if question := self.questions.get(column):
            number = text("grading.question", number=question.number)
            lesson = self.lessons[self.lesson_of[column]]
            return f"{number} · {lesson.title}" if len(self.lessons) > 1 else number
        return column.partition(":")[2] or text(f"grading.part_{column}")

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
    def automatic(self) -> list[str]:
        """The parts that labkit marks, and that there is work for."""
        work = (self.panels, self.exercises)
        return [part for part, asked in zip(AUTOMATIC, work, strict=True) if asked]

    @cached_property
    def by_hand(self) -> list[str]:
        return [f"h:{name}" for name in self.required.by_hand]

    @cached_property
    def ranges(self) -> dict[str, float]:
        """Each column that holds a mark → the most that it may be."""
        ranges: dict[str, float] = dict.fromkeys(self.automatic, 100)
        ranges |= {c: self.required.points.get(q.id, FULL) for c, q in self.questions.items()}
        ranges |= {f"h:{name}": part.points for name, part in self.required.by_hand.items()}
        return ranges | {"penalty": 100, "total": 100}

    @cached_property
    def weights(self) -> dict[str, float]:
        """Each column that counts → what its full marks add to the total of 100."""
        required, points = self.required, sum(self.ranges[c] for c in self.questions)
        weights = {part: required.weights[part] for part in self.automatic}
        for column in self.questions:
            weights[column] = required.weights["answers"] * self.ranges[column] / points
        weights |= {f"h:{name}": part.weight for name, part in required.by_hand.items()}
        return {c: 100 * weight / sum(weights.values()) for c, weight in weights.items() if weight}

    def columns_named(self, *names: str) -> list[str]:
        """The columns that count, of the parts and questions with those names in required.toml."""
        return [
            column
            for column in self.weights
            if column.split(":", 1)[-1] in names or (is_question(column) and "answers" in names)
        ]


def read_course(output: Path) -> Course:
    """The course that the marks folder has pinned."""
    folder = output / PINNED_COURSE
    lists = (folder / DEFAULT.name, output / DEFAULT.name, folder / LABKITS_LIST)
    required = read_required(next(filter(Path.is_file, lists)), folder)
    copies, table = course_notebooks(folder), table1(folder)
    own = [key for key, path in notebooks_in(folder).items() if path.parent == folder]

    def untouched(lesson: str) -> Work:
        """The teacher's own copy, even if it is not in their language."""
        keys = [(lesson, lang) for lang in (language(), *LANGUAGES)]
        key = next(key for known in (own, copies) for key in keys if key in known)
        return read_work(copies[key], folder)

    lessons = {lesson: untouched(lesson) for lesson in required.needs}
    known = [question.id for work in lessons.values() for question in work.questions]
    if unknown := [name for name in required.points if name not in known]:
        raise LabError("grading.unknown_points", names=listed(unknown), known=listed(known, 30))
    notebooks = [nb for (lesson, _), nb in copies.items() if lesson in lessons]
    stamp = fingerprint((required.needs, notebooks, table.digest))
    return Course(folder, required, lessons, table, stamp)
