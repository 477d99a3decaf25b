"""What only the teacher has: solutions between markers, and model answers in `solution` cells."""

import re
import sys
from dataclasses import replace
from pathlib import Path

from labkit.files import bundled
from labkit.messages import language, speaking, text
from labkit.reading.cells import Cell, Role, cells_of, wording
from labkit.reading.versions import declared
from labkit.storage.ipynb import Json, read_notebook, tags_of
from labkit.storage.program import GAP

TEACHERS = "solution"  # the tag of a cell that students do not get
# A marker is a line of its own: a comment in code, and a heading or a comment in Markdown.
_MARKER = r"[ \t]*(?:#+|<!--)[ \t]*{}[ _\t]+SOLUTION\b[^\n]*"
SOLUTION = re.compile(
    rf"^([ \t]*){_MARKER.format('BEGIN')}\n.*?^{_MARKER.format('END')}", re.M | re.S | re.I
)
STRAY_MARKER = re.compile(r"(?:#|<!--)[ \t]*(?i:(?:BEGIN|END)[ _\t]+SOLUTION)|BEGIN SOLUTION")
MODEL_LABEL = re.compile(r"\A\s*\*\*(?:Model answer|参考答案)[.:：。]?\*\*[.:：。]?\s*")


def solved_course() -> Path | None:
    """labkit's notebooks with their solutions. Only a clone of the repository has them."""
    # labkit runs either from the clone, or from the environment that run.py made in it.
    clones = [bundled("data").parent]
    if Path(sys.prefix).name == ".labkit-env":
        clones.append(Path(sys.prefix).parent)
    return next(filter(Path.is_dir, (clone / "lessons" / "teacher" for clone in clones)), None)


def is_teachers(saved: Json) -> bool:
    """Whether the cell is tagged as a solution, which students never get."""
    return TEACHERS in tags_of(saved)


def without_marked(cell: Cell) -> str:
    """The cell's text without its marked solutions. In code, a line to replace stands for each."""
    if cell.kind != "code":
        return SOLUTION.sub("", cell.source)
    gap = f"{GAP}  # {text('lesson.your_code')}"
    return SOLUTION.sub(lambda block: block[1] + gap, cell.source)


def without_solutions(nb: Json) -> Json:
    """The notebook without its `solution` cells and its marked solutions."""
    pairs = zip(cells_of(nb), nb["cells"], strict=True)
    with speaking(declared(nb).lang or language()):
        cells = [s | {"source": without_marked(cell)} for cell, s in pairs if not is_teachers(s)]
    return nb | {"cells": cells}


def model_answers(nb: Json) -> dict[str, Cell]:
    """The `solution` cells under each question, as one cell, by the question's wording."""
    models: dict[str, Cell] = {}
    question = ""
    for cell, saved in zip(cells_of(nb), nb["cells"], strict=True):
        if is_teachers(saved):
            if question and cell.source.strip():
                models[question] = _joined(models.get(question), cell)
        elif cell.role == Role.QUESTION:
            question = wording(without_marked(cell))
        elif cell.role not in (Role.ANSWER, Role.HINT):
            question = ""
    return models


def _joined(first: Cell | None, more: Cell) -> Cell:
    """The model answer so far, `first`, with the text of one more solution cell added to it."""
    source = MODEL_LABEL.sub("", more.source)
    if more.kind == "code":
        source = f"````python\n{source}\n````"
    if not first:
        return Cell("", "markdown", source, Role.ANSWER, attachments=more.attachments)
    attachments = first.attachments | more.attachments
    return replace(first, source=f"{first.source}\n\n{source}", attachments=attachments)


def labkits_model_answers() -> dict[str, Cell]:
    """The model answers of every version of labkit's course, by their questions' wording.

    Only a clone has any.
    """
    models: dict[str, Cell] = {}
    if folder := solved_course():
        for path in [*sorted(folder.glob("earlier-versions/*.ipynb")), *folder.glob("??/*.ipynb")]:
            models |= model_answers(read_notebook(path))
    return models
