"""What the class was set: the required notebooks as handed out, their weights and their data."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from labkit.datasets.dataset import Dataset
from labkit.datasets.loading import table1
from labkit.marking.collect.pinning import LABKITS_LIST, MODEL_ANSWERS, PINNED_COURSE
from labkit.marking.names import fingerprint
from labkit.messages import LANGUAGES, LabError, language, text
from labkit.messages.wording import listed
from labkit.reading.cells import Cell, Role, wording
from labkit.reading.needs import Standing
from labkit.reading.questions import Question
from labkit.reading.required import Required
from labkit.reading.required_file import read_required
from labkit.reading.versions import REQUIRED, earlier_versions, notebooks_in, notebooks_of
from labkit.reading.work import Work, read_work

AUTOMATIC = ("experiments", "exercises")
TEXTS = ("comment", "recheck")  # the columns that hold words. A recheck holds the PDF back.


def column_of(question: str) -> str:
    """The column of marks for the question with that id."""
    return f"q:{question}"


def is_question(column: str) -> bool:
    return column.startswith("q:")


@dataclass(frozen=True)
class Course:
    """The course that a marks folder marks against, with its columns of marks and their weights."""

    folder: Path  # of its notebooks
    required: Required
    lessons: dict[str, Work]  # each required notebook, untouched
    tables: list[Dataset]  # the lab's table, in the present version and in each earlier one
    earlier_lists: dict[Path, Required]  # by the folder of each earlier version
    stamp: str  # changes with anything that a notebook's summary depends on

    def standings(self, work: Work) -> dict[str, Standing]:
        """How far the records meet each panel's need.

        Work that was made with an earlier version of the course also counts if it meets that
        version's need, and is not asked for what that version did not ask.
        """
        lesson, records = work.lesson, work.logbook.records()
        earlier_list = self.earlier_lists.get(work.origin.version) if work.origin else None
        found = {}
        for panel in self.required.needs[lesson]:
            now = self.required.standing(lesson, panel, records)
            then = earlier_list.standing(lesson, panel, records) if earlier_list else now
            if then.need:
                found[panel] = max(now, then, key=lambda standing: standing.share)
        return found

    def model_answers(self) -> dict[str, Cell]:
        """The model answer for each question's column. A reworded question gets an empty one."""
        path = self.folder / MODEL_ANSWERS
        saved = json.loads(path.read_bytes()) if path.exists() else {}
        models = {}
        for column, question in self.questions.items():
            source, attachments = saved.get(wording(question.prompt.source), ("", {}))
            models[column] = Cell("", "markdown", source, Role.ANSWER, attachments=attachments)
        return models

    @cached_property
    def questions(self) -> dict[str, Question]:
        """The required questions, by their columns."""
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
        """Each required exercise, as its lesson and its name."""
        works = self.lessons.items()
        return [(lesson, e.name) for lesson, work in works for e in self.required.exercises(work)]

    @cached_property
    def automatic(self) -> list[str]:
        """The parts that labkit marks by itself, of which this course asks for any."""
        work = (self.panels, self.exercises)
        return [part for part, asked in zip(AUTOMATIC, work, strict=True) if asked]

    @cached_property
    def by_hand(self) -> list[str]:
        """The columns of the teacher's own parts, which are marked by hand."""
        return [f"h:{name}" for name in self.required.by_hand]

    @cached_property
    def ranges(self) -> dict[str, float]:
        """Each column that holds a mark → the most that it may be."""
        ranges: dict[str, float] = dict.fromkeys(self.automatic, 100)
        ranges |= {c: self.required.points_of(q) for c, q in self.questions.items()}
        ranges |= {f"h:{name}": part.points for name, part in self.required.by_hand.items()}
        return ranges | {"penalty": 100, "total": 100}

    @cached_property
    def weights(self) -> dict[str, float]:
        """Each column that counts → what its full marks add to the total of 100."""
        required = self.required
        points = sum(self.ranges[column] for column in self.questions)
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
    lists = (folder / REQUIRED, output / REQUIRED, folder / LABKITS_LIST)
    required = read_required(next(filter(Path.is_file, lists)), folder)
    earlier = {v: read_required(v / REQUIRED, folder) for v in earlier_versions(folder)}
    tables = [table1(version) for version in (folder, *earlier)]
    copies = notebooks_of(folder)
    own = [key for key, path in notebooks_in(folder).items() if path.parent == folder]

    def untouched(lesson: str) -> Work:
        """The lesson as handed out. The teacher's own copy in any language precedes labkit's."""
        for available in (own, copies):
            for lang in (language(), *LANGUAGES):
                if (lesson, lang) in available:
                    return read_work(copies[lesson, lang], folder)
        raise LabError("handout.lesson_missing", lesson=lesson)

    lessons = {lesson: untouched(lesson) for lesson in required.needs}
    known = [question.id for work in lessons.values() for question in work.questions]
    if unknown := [name for name in required.points if name not in known]:
        raise LabError("grading.unknown_points", names=listed(unknown), known=listed(known, 30))
    notebooks = [nb for (lesson, _), nb in copies.items() if lesson in lessons]
    stamp = fingerprint((required.needs, notebooks, [table.digest for table in tables]))
    return Course(folder, required, lessons, tables, earlier, stamp)
