"""The students' copy of a teacher's notebook: without solutions or a trial run, but as changed."""

import hashlib
import re
from collections.abc import Iterator

from labkit.handout.solutions import (
    SOLUTION,
    STRAY_MARKER,
    is_teachers,
    model_answers,
    without_marked,
)
from labkit.messages import LANGUAGES, LabError, speaking, text
from labkit.messages.wording import short
from labkit.reading.cells import EARLIER_WORK_CELL, Cell, Role, cells_of, wording
from labkit.reading.required import Required
from labkit.reading.versions import declared
from labkit.reading.work import CHECKED
from labkit.storage.ipynb import Json, dig, mark, tags_of
from labkit.storage.program import FUNCTION, GAP
from labkit.storage.saved_outputs import STRAY_RECORDS_CELL
from labkit.storage.status import Status
from labkit.storage.student import Student, student_of, with_cover

KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}
TEMPLATE = "template"  # the tag of an answer cell whose text is for the students
GO_ON = "raises-exception"  # with this tag, an error in a cell does not end Run All
NAME = re.compile(r"""(?<![\w."'])\w+""")  # of a variable or a function in code


def clean(
    nb: Json, original: Json, name: str, about: Json, required: Required
) -> tuple[Json, list[str]]:
    """The notebook for students, and a line for each decision that the teacher should see.

    `original` is the copy that the teacher began from, and `about` its `metadata.labkit`.
    """
    before = {cell.id: cell for cell in cells_of(original)}
    asked = list(required.cover.asked) if about["lesson"] in required.needs else []
    cells, notes = [], []
    for cell, saved, is_trial in _cells(nb, before):
        if is_trial:
            notes.append(text("handout.cell_left_out", words=first_words(cell)))
            continue
        earlier = before.get(cell.id)
        with speaking(about["lang"]):
            unmarked = without_marked(cell)
        if cell.role == Role.SETUP:
            source = _blank_cover(unmarked, name, student_of(nb), asked)
        else:
            source = _as_given(cell, unmarked, saved, earlier, name, about["lang"])
            if source != unmarked:
                notes.append(text("handout.cell_blanked", words=first_words(cell)))
            elif before and not (earlier and earlier.source == source):
                notes.append(text("handout.cell_kept", words=first_words(cell)))
        if STRAY_MARKER.search(source):
            raise LabError("handout.stray_marker", name=name, words=first_words(cell))
        cells.append(_bare(cell, saved, source, f"{about['lesson'][:2]}-cell-{cell.index}"))
    _let_run_all_go_on(cells)
    written_for, lines = _check_model_answers(nb, original)
    more = {"models": written_for, "fields": asked, "trials": _standing_trials(cells, original)}
    more = {key: value for key, value in more.items() if value}
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}, "labkit": about | more}
    made = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    if student_of(made) != Student():
        raise LabError("handout.name_stays", name=name)
    return made, notes + lines


def stamp(nb: Json, required: Required) -> None:
    """Give the students' copy the hash of all that they do in it and are asked for."""
    about = nb["metadata"]["labkit"]
    cells = [(cell.id, cell.source, str(cell.role), cell.optional) for cell in cells_of(nb)]
    needs = required.needs.get(declared(nb).lesson)
    about["version"] = _digest(repr((cells, needs, about.get("trials"))))


def first_words(cell: Cell) -> str:
    """Enough of the cell to find it by, and none of a marked solution."""
    return short(" ".join(SOLUTION.sub("", cell.source).split()), 50)


def _cells(nb: Json, before: dict[str, Cell]) -> Iterator[tuple[Cell, Json, bool]]:
    """Each cell but the solution cells, with whether the teacher added it while trying the lab.

    Such a cell continues an answer or solves an exercise, and is not for students. `before` holds
    the cells that the teacher began from, by their ids.
    """
    cells = cells_of(nb)
    exercises = {n for c in cells if c.role == Role.EXERCISE for n in FUNCTION.findall(c.source)}
    answering = earlier_work = False
    for cell, saved in zip(cells, nb["cells"], strict=True):
        is_empty = not cell.source.strip() and cell.role != Role.ANSWER
        if cell.id == STRAY_RECORDS_CELL or is_empty or is_teachers(saved):
            continue
        added = cell.id not in before and cell.role == Role.LESSON
        opens = re.match(r"#+ +\d+\.\d|## ", cell.source) and cell.kind == "markdown"
        # What was added straight under an answer is the rest of that answer.
        answering = answering and added and not (opens or cell.panels or _sets_exercise(cell))
        solves = added and bool(exercises.intersection(FUNCTION.findall(cell.source)))
        # Under this heading, an update left former answers.
        earlier_work = earlier_work or cell.id == EARLIER_WORK_CELL
        yield cell, saved, answering or solves or earlier_work
        if cell.role == Role.ANSWER:
            answering = not _is_blank(cell, saved, before.get(cell.id))


def _sets_exercise(cell: Cell) -> bool:
    """Whether the cell is an exercise, with its tag or without."""
    is_checked = cell.kind == "code" and CHECKED.search(cell.source)
    has_solution = SOLUTION.search(cell.source) or re.search(r"\btrials *=", cell.source)
    return cell.role == Role.EXERCISE or bool(is_checked and has_solution)


def _is_blank(slot: Cell, saved: Json, earlier: Cell | None) -> bool:
    """Whether an answer cell holds only text meant for students, and no teacher's answer."""
    unchanged = earlier and earlier.source == slot.source
    is_usual = slot.source.strip() in map(_placeholder, LANGUAGES)
    return bool(unchanged or is_usual or TEMPLATE in tags_of(saved))


def _placeholder(lang: str) -> str:
    """The words that stand in an empty answer cell, in that language."""
    with speaking(lang):
        return text("lesson.answer_here")


def _blank_cover(source: str, name: str, typed: Student, asked: list[str]) -> str:
    """The setup cell with its fields empty, and with those that the school asks for."""
    for field in asked:
        if not re.search(rf"\b{field} *=", source):
            source = re.sub(r"(\s*)\bnotebook *=", rf'\1{field}="",\g<0>', source, count=1)
    return with_cover(source, Student(), notebook=name, **dict.fromkeys(typed.extra, ""))


def _as_given(
    cell: Cell, unmarked: str, saved: Json, earlier: Cell | None, name: str, lang: str
) -> str:
    """The cell's text for the students. An answer or an exercise that was tried is blank again."""
    if cell.role == Role.ANSWER and not _is_blank(cell, saved, earlier):
        return earlier.source if earlier else _placeholder(lang)
    if unmarked != cell.source or not _sets_exercise(cell):
        return unmarked
    verdicts = {dig(mark(output), "check", "status", kind=str) for output in cell.outputs}
    if GAP in cell.source and not verdicts & {Status.PASSED, Status.FAILED}:
        return cell.source
    if not earlier:
        raise LabError("handout.own_solution", name=name, words=first_words(cell))
    return earlier.source


def _bare(cell: Cell, saved: Json, source: str, spare_id: str) -> Json:
    """The cell as students get it: with this source, and nothing that running it left behind.

    The outputs go too, since they hold the teacher's records and cover.
    """
    kind = "markdown" if cell.role == Role.ANSWER and source != cell.source else cell.kind
    kept = ("tags", "editable", "deletable", "jupyter")
    metadata = {key: value for key, value in dig(saved, "metadata").items() if key in kept}
    if _sets_exercise(cell) and cell.role != Role.EXERCISE:
        metadata["tags"] = [str(Role.EXERCISE), *tags_of(saved)]
    bare = {"cell_type": kind, "id": cell.id or spare_id, "metadata": metadata, "source": source}
    if kind == "code":
        return bare | {"outputs": [], "execution_count": None}
    return bare | ({"attachments": cell.attachments} if "attachment:" in source else {})


def _let_run_all_go_on(cells: list[Json]) -> None:
    """Tag the cells that an unwritten exercise breaks, so that they do not stop Run All."""
    for cell in resting_on_exercises(cells_of({"cells": cells})):
        saved = cells[cell.index]
        if GO_ON not in tags_of(saved):
            saved["metadata"]["tags"] = [*tags_of(saved), GO_ON]


def resting_on_exercises(cells: list[Cell]) -> Iterator[Cell]:
    """The code cells that unwritten or wrong code of a student's can break."""
    exercises: set[str] = set()
    for cell in (cell for cell in cells if cell.kind == "code"):
        if cell.role == Role.EXERCISE:
            exercises.update(CHECKED.findall(cell.source))
        if exercises.intersection(NAME.findall(cell.source)):
            yield cell


def _standing_trials(cells: list[Json], original: Json) -> Json:
    """The stored trials of the teacher's exercises whose cells have not changed."""
    before = {cell.source for cell in cells_of(original)}
    unchanged = CHECKED.findall("\n".join(c["source"] for c in cells if c["source"] in before))
    stored = dig(original, "metadata", "labkit", "trials")
    return {name: trials for name, trials in stored.items() if name in unchanged}


def _check_model_answers(nb: Json, original: Json) -> tuple[dict[str, str], list[str]]:
    """Name each question that has outgrown its model answer.

    The students' copy remembers the wording that each model answer was written for, as a hash of
    the answer → a hash of the question. That is returned too.
    """
    written_for = dict(dig(original, "metadata", "labkit", "models"))
    known = {wording(cell.source) for cell in cells_of(original)}
    models, lines = model_answers(nb), []
    for cell in (cell for cell in cells_of(nb) if cell.role == Role.QUESTION):
        question = wording(without_marked(cell))
        if model := models.get(question):
            first = written_for.setdefault(_digest(cell.id + model.source), _digest(question))
            if first != _digest(question):
                lines.append(text("handout.model_unchanged", words=first_words(cell)))
        elif question not in known:
            lines.append(text("handout.no_model", words=first_words(cell)))
    return written_for, lines


def _digest(words: str) -> str:
    return hashlib.sha256(words.encode()).hexdigest()[:12]
