"""What the class was set: the required notebooks as handed out, their weights and their data."""

from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

from labkit.datasets.dataset import Dataset
from labkit.datasets.loading import load
from labkit.files import bundled
from labkit.messages import LANGUAGES, language, text
from labkit.notebook.work.reading import Question, Work, course_copies, read_work
from labkit.notebook.work.required import DEFAULT, Required, read_required


@dataclass(frozen=True)
class Course:
    folder: Path | None
    required: Required
    lessons: dict[str, Work]  # each required notebook, untouched
    table: Dataset

    @property
    def questions(self) -> dict[str, Question]:
        return {q.id: q for work in self.lessons.values() for q in work.questions}

    def title(self, question: Question) -> str:
        """Each notebook numbers its questions from 1."""
        number = text("grading.question", number=question.number)
        return f"{number} · {question.id}" if len(self.lessons) > 1 else number

    @property
    def panels(self) -> list[tuple[str, str, int]]:
        """Each required panel, as its lesson, its name and the least number of records."""
        notebooks = self.required.notebooks.items()
        return [(lesson, p, n) for lesson, counts in notebooks for p, n in counts.items() if n]

    @property
    def exercises(self) -> list[tuple[str, str]]:
        return [(lesson, e.name) for lesson, work in self.lessons.items() for e in work.exercises]

    @property
    def shares(self) -> dict[str, float]:
        """The weight of each part that there is work for."""
        work = {"experiments": self.panels, "exercises": self.exercises, "answers": self.questions}
        return {part: weight for part, weight in self.required.weights.items() if work[part]}


def read_course(folder: Path | None, output: Path) -> Course:
    course_copies.cache_clear()  # the teacher may have edited the folder since the last look
    files = (place / DEFAULT.name for place in (folder, output) if place)
    required = read_required(next(filter(Path.is_file, files), DEFAULT), folder)
    installed, copies = course_copies(), course_copies(folder)

    def untouched(lesson: str) -> Work:
        """The teacher's own copy, even if it is not in their language."""
        keys = [(lesson, lang) for lang in (language(), *LANGUAGES) if (lesson, lang) in copies]
        _, lang = next((key for key in keys if copies[key] != installed.get(key)), keys[0])
        empty = {"cells": [], "metadata": {"labkit": {"lesson": lesson, "lang": lang}}}
        return read_work(empty, folder)

    with chdir(folder or bundled("data")):  # where `load` looks for a teacher's table
        table = load("table1")
    lessons = {lesson: untouched(lesson) for lesson in required.notebooks}
    return Course(folder, required, lessons, table)
