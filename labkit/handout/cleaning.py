"""Taking a teacher's trial run out of a notebook, and leaving their changes in."""

import re
from collections.abc import Iterator

from labkit.messages import LANGUAGES, LabError, speaking, text
from labkit.messages.wording import short
from labkit.notebook.ipynb import Json, dig, mark
from labkit.notebook.program import FUNCTION, GAP
from labkit.notebook.records.outputs import SPARE_CELL
from labkit.notebook.records.status import Status
from labkit.notebook.records.student import Student, student_of, with_cover
from labkit.notebook.work.cells import EARLIER, Cell, Role, cells_of

KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}
# A marker is a line of its own: a comment in code, and a heading or a comment in Markdown.
_MARKER = r"[ \t]*(?:#+|<!--)[ \t]*{}[ _\t]+SOLUTION\b[^\n]*"
SOLUTION = re.compile(
    rf"^([ \t]*){_MARKER.format('BEGIN')}\n.*?^{_MARKER.format('END')}", re.M | re.S | re.I
)
STRAY_MARKER = re.compile(r"(?:#|<!--)[ \t]*(?i:(?:BEGIN|END)[ _\t]+SOLUTION)|BEGIN SOLUTION")
TEMPLATE, TEACHERS = "template", "solution"  # tags: keep this slot's text; leave this cell out


def clean(nb: Json, original: Json, name: str, about: Json) -> tuple[Json, list[str]]:
    """The notebook for students, and a line for each decision that the teacher should see.

    `original` is the copy that the teacher began from, and `about` its `metadata.labkit`.
    """
    before = {cell.id: cell for cell in cells_of(original)}
    cells, notes = [], []
    for cell, saved, trial in _cells(nb, before):
        if trial:
            notes.append(text("handout.cell_left_out", words=first_words(cell)))
            continue
        earlier = before.get(cell.id)
        source = _source(cell, saved, earlier, name, about["lang"])
        if STRAY_MARKER.search(source):
            raise LabError("handout.stray_marker", name=name, words=first_words(cell))
        if source != cell.source and cell.role != Role.SETUP:
            notes.append(text("handout.cell_blanked", words=first_words(cell)))
        elif before and source != (earlier and earlier.source) and cell.role != Role.SETUP:
            notes.append(text("handout.cell_kept", words=first_words(cell)))
        cells.append(_bare(cell, saved, source, f"{about['lesson'][:2]}-cell-{cell.index}"))
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}, "labkit": about}
    made = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    if student_of(made) != Student():
        raise LabError("handout.name_stays", name=name)
    return made, notes


def first_words(cell: Cell) -> str:
    return short(" ".join(cell.source.split()), 50)


def _cells(nb: Json, before: dict[str, Cell]) -> Iterator[tuple[Cell, Json, bool]]:
    """Each cell, and whether the whole of it belongs to the trial run."""
    cells = cells_of(nb)
    exercises = {n for c in cells if c.role == Role.EXERCISE for n in FUNCTION.findall(c.source)}
    answering = earlier_work = False
    for cell, saved in zip(cells, nb["cells"], strict=True):
        if cell.id == SPARE_CELL or not (cell.source.strip() or cell.role == Role.ANSWER):
            continue
        added = cell.id not in before and cell.role == Role.LESSON
        opens = re.match(r"#+ +\d+\.\d|## ", cell.source) and cell.kind == "markdown"
        # What was added straight under an answer is the rest of that answer.
        answering = answering and added and not opens and not cell.panels
        solves = added and bool(exercises.intersection(FUNCTION.findall(cell.source)))
        earlier_work = earlier_work or cell.id == EARLIER  # where an update left former answers
        yield cell, saved, answering or solves or earlier_work or TEACHERS in _tags(saved)
        if cell.role == Role.ANSWER:
            answering = not _is_blank(cell, saved, before.get(cell.id))


def _tags(saved: Json) -> list[str]:
    return dig(saved, "metadata", "tags", kind=list)


def _is_blank(slot: Cell, saved: Json, earlier: Cell | None) -> bool:
    unchanged = earlier and earlier.source == slot.source
    is_usual = slot.source.strip() in map(_placeholder, LANGUAGES)
    return bool(unchanged or is_usual or TEMPLATE in _tags(saved))


def _placeholder(lang: str) -> str:
    with speaking(lang):
        return text("lesson.answer_here")


def _source(cell: Cell, saved: Json, earlier: Cell | None, name: str, lang: str) -> str:
    with speaking(lang):
        gap = f"{GAP}  # {text('lesson.your_code')}"
    if cell.role == Role.SETUP:
        return with_cover(cell.source, Student(), notebook=name)
    if cell.role == Role.ANSWER and not _is_blank(cell, saved, earlier):
        return earlier.source if earlier else _placeholder(lang)
    if cell.kind == "code" and SOLUTION.search(cell.source):
        return SOLUTION.sub(lambda block: block[1] + gap, cell.source)
    if cell.role != Role.EXERCISE:
        return SOLUTION.sub("", cell.source)
    verdicts = {dig(mark(output), "check", "status", kind=str) for output in cell.outputs}
    if GAP in cell.source and not verdicts & {Status.PASSED, Status.FAILED}:
        return cell.source
    if not earlier:
        raise LabError("handout.own_solution", name=name, words=first_words(cell))
    return earlier.source


def _bare(cell: Cell, saved: Json, source: str, spare_id: str) -> Json:
    """Without outputs, which hold records and the cover, or anything else that a run leaves."""
    kind = "markdown" if cell.role == Role.ANSWER and source != cell.source else cell.kind
    kept = ("tags", "editable", "deletable", "jupyter")
    metadata = {key: value for key, value in dig(saved, "metadata").items() if key in kept}
    bare = {"cell_type": kind, "id": cell.id or spare_id, "metadata": metadata, "source": source}
    if kind == "code":
        return bare | {"outputs": [], "execution_count": None}
    return bare | ({"attachments": cell.attachments} if "attachment:" in source else {})
