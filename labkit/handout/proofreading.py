"""What reading a course shows to be wrong with it, before any of it is run."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise
from urllib.parse import unquote

from labkit.export.cover import logo_of
from labkit.handout.cleaning import first_words
from labkit.messages import text
from labkit.messages.wording import listed
from labkit.reading.cells import LABEL, Role, cells_of
from labkit.reading.required import PARTS, Required
from labkit.reading.work import CHECKED, Work
from labkit.storage.ipynb import Json


def notebook_notes(nb: Json, names: Collection[str]) -> Iterator[str]:
    """A line for each likely slip in a notebook: a dead link, or a question out of order.

    `names` are the file names of the course's notebooks.
    """
    cells = cells_of(nb)
    prose = "\n".join(cell.source for cell in cells if cell.kind == "markdown")
    linked = re.findall(r"""(?:\]\(<?|href=["'])(?:\./)?([^/()<>"'#]+\.ipynb)""", prose)
    for name in dict.fromkeys(map(unquote, linked)):
        if name not in names:
            yield text("handout.dead_link", lesson=name)
    labels = (LABEL.match(cell.source) for cell in cells if cell.role == Role.QUESTION)
    for earlier, number in pairwise(int(label[1]) for label in labels if label):
        if number <= earlier:
            yield text("handout.misnumbered", number=number, earlier=earlier)


def notebook_faults(nb: Json) -> Iterator[str]:
    """A line for each fault in a notebook: a name used twice, or a question and answer unpaired."""
    cells = cells_of(nb)
    for panel in _repeated(_panels(nb)):
        yield text("handout.panel_twice", panel=panel)
    exercises = (cell.source for cell in cells if cell.role == Role.EXERCISE)
    for name in _repeated([name for source in exercises for name in CHECKED.findall(source)[-1:]]):
        yield text("handout.exercise_twice", exercise=name)
    paired = [cell for cell in cells if cell.role in (Role.QUESTION, Role.ANSWER)]
    for cell, following in pairwise([None, *paired, None]):
        asks = cell is not None and cell.role == Role.QUESTION
        answers = following is not None and following.role == Role.ANSWER
        if cell and asks and not answers:
            yield text("handout.no_slot", words=first_words(cell))
        if following and answers and not asks:
            yield text("handout.no_question", cell=following.index + 1)


def list_faults(required: Required, works: Mapping[str, Work]) -> Iterator[str]:
    """A line for each fault in required.toml: what it lacks, or names and the course lacks.

    `works` are the course's notebooks, by their lessons.
    """
    if required.unweighted:
        yield text("handout.unweighted", parts=listed(required.unweighted))
    if required.cover.logo and not logo_of(required.cover):
        yield text("handout.bad_logo", name=required.cover.logo)
    for lesson, needs in required.needs.items():
        if lesson not in works:
            yield text("handout.lesson_missing", lesson=lesson)
            continue
        asked = [name for panel, n in needs.items() if n.records for name in (panel, n.same_start)]
        for panel in dict.fromkeys(asked):
            if panel and panel not in _panels(works[lesson].notebook):
                yield text("handout.panel_missing", lesson=lesson, panel=panel)
    ids = _question_ids(required, works)
    for name in _repeated(ids):
        yield text("handout.question_twice", id=name)
    if unknown := [name for name in required.points if name not in ids]:
        yield text("grading.unknown_points", names=listed(unknown), known=listed(ids, 30))


def list_notes(required: Required, works: Mapping[str, Work]) -> Iterator[str]:
    """A line for each likely slip in required.toml.

    An aim may name an unknown part, a question serve no aim, or a lesson be left with no task.
    """
    served = [part for aim in required.aims.values() for part in aim.parts]
    known = [*PARTS, *required.by_hand, *_question_ids(required, works)]
    if unknown := [part for part in served if part not in known]:
        yield text("grading.unknown_aim_parts", names=listed(unknown))
    for lesson in sorted(required.needs.keys() & works.keys()):
        questions = required.questions(works[lesson])
        needs_records = any(required.notebooks[lesson].values())
        if not (questions or required.exercises(works[lesson]) or needs_records):
            yield text("handout.nothing_asked", lesson=lesson)
        for question in questions:
            if required.aims and not {question.id, "answers"}.intersection(served):
                line = text("handout.no_aim", number=question.number, id=question.id)
                yield text("handout.in_file", name=f"{lesson}.ipynb", what=line)


def _question_ids(required: Required, works: Mapping[str, Work]) -> list[str]:
    asked = (work for lesson, work in works.items() if lesson in required.needs)
    return [question.id for work in asked for question in work.questions]


def _panels(nb: Json) -> list[str]:
    return [name for cell in cells_of(nb) if cell.kind == "code" for name in cell.panels]


def _repeated(names: list[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]
