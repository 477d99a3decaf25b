"""What a student's notebook still lacks, as the lines of its checklist."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from labkit.messages import text
from labkit.messages.wording import listed
from labkit.reading.cells import Role
from labkit.reading.needs import Need, measure
from labkit.reading.questions import Question
from labkit.reading.required import Required
from labkit.reading.required_file import for_edition
from labkit.reading.work import Attempt, Work
from labkit.storage.ipynb import dig
from labkit.storage.status import Status


@dataclass(frozen=True)
class Task:
    """Something that is still to do in a notebook."""

    section: str  # its section's own title
    what: str
    cell: str  # the id of the cell in which to do it, or "" if that is gone

    def __str__(self) -> str:
        if not self.section:
            return self.what
        return text("requirements.where", section=self.section, what=self.what)


class _Lack(NamedTuple):
    """A task whose cell is known by its index, so that tasks can be put in order."""

    section: str
    cell_index: int | None  # None if the cell is gone
    what: str


def missing(work: Work, required: Required) -> list[Task]:
    """All that is still to do, in the order of the notebook."""
    required = for_edition(required, work.edition)
    # A lesson that the teacher does not ask for is complete with one record of each panel.
    usual = {panel: Need() for panel in work.panels if panel not in work.optional_panels}
    needs = required.needs.get(work.lesson, usual)
    undone = _undone(work, needs, required.exercises(work), required.questions(work))
    return _blank_cover(work, required) + undone


def _blank_cover(work: Work, required: Required) -> list[Task]:
    """A task that names the cover's blank fields, if there are any.

    Beyond the name and the number, only the fields that the setup cell has are asked for.
    """
    covers = [cell for cell in work.cells if cell.role == Role.SETUP]
    setup = "".join(cell.source for cell in covers)
    usual = ("name", "number", "department", "group", "date")
    labels = {key: text(f"export.cover_{key}") for key in usual} | required.cover.asked
    asked = [key for key in labels if key in ("name", "number") or re.search(rf"\b{key} *=", setup)]
    blank = [labels[key] for key in asked if not work.student.as_arguments().get(key)]
    if not blank:
        return []
    what = text("requirements.blank", fields=listed(blank))
    return [Task(text("requirements.cover"), what, covers[0].id if covers else "")]


def optional_left(work: Work, required: Required) -> list[Task]:
    """The optional work that is still undone, and that the teacher does not ask for."""
    asked = required.needs.get(work.lesson, {})
    needs = {p: Need() for p in work.optional_panels if p not in asked}
    exercises = [e for e in work.exercises if e not in required.exercises(work)]
    questions = [q for q in work.questions if q not in required.questions(work)]
    return _undone(work, needs, exercises, questions)


def _undone(
    work: Work, needs: dict[str, Need], exercises: list[Attempt], questions: list[Question]
) -> list[Task]:
    """A task for each of these panels, exercises and questions that is not done, in order."""
    lacks: list[_Lack] = []
    for exercise in exercises:
        if exercise.status != Status.PASSED:
            untouched = exercise.source and not exercise.edited
            status = Status.UNDONE if untouched else exercise.status
            line = text(f"requirements.exercise_{status}", name=exercise.name)
            lacks.append(_Lack(exercise.section, exercise.program.home, line))
    homes = {panel: cell.index for cell in work.cells for panel in cell.panels}
    for panel in needs:
        if lines := measure(needs, panel, work.logbook.records()).lines:
            line = _in_panel(work, panel, " ".join(lines))
            lacks.append(_Lack(work.panels.get(panel, ""), homes.get(panel), line))
    for question in questions:
        if not question.answer:
            key = "requirements.unanswered" if question.present else "requirements.question_absent"
            lacks.append(_Lack(question.section, question.index, text(key, number=question.number)))

    ids = [dig(cell, "id", kind=str) for cell in work.notebook["cells"]]
    return [
        Task(lack.section, lack.what, "" if lack.cell_index is None else ids[lack.cell_index])
        for lack in sorted(lacks, key=_place)
    ]


def _place(lack: _Lack) -> tuple[list[int], int]:
    """A key that sorts by the section's number, as in [4, 2] for "4.2", and then by the cell."""
    number, _, _title = lack.section.partition(" ")
    return [int(part) for part in re.findall(r"\d{1,6}", number)], lack.cell_index or 0


def _in_panel(work: Work, panel: str, lack: str) -> str:
    """The sentence `lack`, led by the panel that it is about.

    A student never sees a panel's name, so the panel goes by its place in its section.
    """
    in_order = dict.fromkeys(name for cell in work.original + work.cells for name in cell.panels)
    neighbours = [name for name in in_order if work.panels[name] == work.panels.get(panel)]
    if len(neighbours) < 2:
        return text("requirements.in_the_panel", what=lack)
    return text("requirements.in_panel", place=neighbours.index(panel) + 1, what=lack)
