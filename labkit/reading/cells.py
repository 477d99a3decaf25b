"""A notebook's cells, and the part that each plays whatever the student did to it."""

import re
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from enum import StrEnum
from typing import NamedTuple

from labkit.storage.ipynb import Json, calls, dig, panel_names, tags_of, whole_text
from labkit.storage.program import FUNCTION
from labkit.storage.saved_outputs import STRAY_RECORDS_CELL

# The heading over work that an update left without a place.
EARLIER_WORK_CELL = "labkit-earlier-work"
LABEL = re.compile(r"^\s*\*\*(?:Question|问题)\s*(\d{1,6})[^*\n]{0,20}(?:\*\*)?")
# Only a heading numbered as the course numbers them opens a section.
HEADING = re.compile(r"^#{2,4} +([0-9]+(?:\.[0-9]+)*\s.*)", re.MULTILINE)
_COVER_LINE = re.compile(
    r"""(?mx)^(
        .*\b(lang|name|number|department|group|partners|date|notebook)[ ]*=
      | .*setup\(
      | [ ]+\w+=["']  # a field that the school has added
    ).*\n?"""
)


class Role(StrEnum):
    """The part that a cell plays. All but LESSON and ADDED are also the tags that cells carry."""

    LESSON = ""  # the course's text or code
    SETUP = "setup"
    CHECKLIST = "checklist"
    GUIDE = "guide"
    HINT = "hint"
    EXERCISE = "exercise"
    QUESTION = "question"
    ANSWER = "answer"
    ADDED = "added"  # the course's copy lacks it


@dataclass(frozen=True)
class Cell:
    """A notebook's cell, with its role and its place in the course."""

    id: str
    kind: str  # "markdown", "code" or "raw"
    source: str
    role: Role = Role.LESSON
    outputs: list[Json] = field(default_factory=list, repr=False)
    attachments: Json = field(default_factory=dict, repr=False)
    index: int = 0  # its place in its notebook
    section: str = ""  # the heading of the course's section that it ends in
    optional: bool = False
    appendix: bool = False  # a report prints it at the end
    typed: str = ""  # the lines that the course's cell lacks

    @property
    def own(self) -> "Cell | None":
        """The part of the cell that the student wrote, if any. Code is of use only whole."""
        if self.role in (Role.ADDED, Role.ANSWER):
            return self if self.source.strip() or self.outputs else None
        if not self.typed:
            return None
        whole = self.kind == "code" and self.role not in (Role.SETUP, Role.CHECKLIST)
        source = self.source if whole else self.typed
        role = Role.ADDED if self.role == Role.LESSON else self.role
        return replace(self, source=source, role=role)

    @property
    def panels(self) -> list[str]:
        """The names of the panels that the cell's code shows."""
        return panel_names(self.source, self.id)


def cells_of(nb: Json) -> list[Cell]:
    """The cells as they stand, each with the role that its own tags give it."""
    cells, section = [], ""
    for index, saved in enumerate(dig(nb, "cells", kind=list)):
        tags = tags_of(saved)
        role = next((role for role in Role if role in tags), Role.LESSON)
        kind, source = dig(saved, "cell_type", kind=str), whole_text(dig(saved).get("source"))
        if kind == "markdown" and role == Role.LESSON:
            headings = HEADING.findall(source)
            if headings:
                section = headings[-1].strip()
        cell = Cell(
            id=dig(saved, "id", kind=str),
            kind=kind,
            source=source,
            role=role,
            outputs=[dig(output) for output in dig(saved, "outputs", kind=list)],
            attachments=dig(saved, "attachments"),
            index=index,
            section=section,
            optional="optional" in tags,
            appendix="appendix" in tags,
        )
        cells.append(cell)
    return cells


def recognise(cells: list[Cell], course: list[Cell]) -> list[Cell]:
    """Give each cell the id, role and section of the course's cell that it is, or is a copy of."""
    known: list[Cell] = []
    pairs = list(zip(cells, _originals(cells, course), strict=True))
    new_slots = {cell.index for cell, found in pairs if cell.role == Role.ANSWER and not found}
    for cell, original in pairs:
        if original:
            cell = _as_course_cell(cell, original)
        elif cell.id == STRAY_RECORDS_CELL:
            _our_comment, _, rest = cell.source.partition("\n")
            cell = replace(cell, role=Role.GUIDE, typed=rest.strip())
        elif cell.id == EARLIER_WORK_CELL:  # labkit wrote its heading and its first paragraph
            heading, *paragraphs = cell.source.split("\n\n")
            cell = replace(cell, section=heading.strip("# "), typed="\n\n".join(paragraphs[1:]))
        elif course:
            section = known[-1].section if known else ""
            role = _role_of_new_cell(cell, new_slots)
            cell = replace(cell, role=role, section=section, typed=cell.source)
        elif cell.role == Role.LESSON:
            cell = replace(cell, role=_role_by_call(cell))
        known.append(cell)
    return known


def _as_course_cell(cell: Cell, original: Cell) -> Cell:
    """The student's text and outputs, with the id, kind, role and section of the course's cell."""
    typed = compare(cell.source, original.source).added
    if original.role == Role.SETUP:  # to fill in the cover is not to write
        typed = _COVER_LINE.sub("", typed).strip().lstrip(")）\n")
    return replace(
        original,
        source=cell.source,
        typed=typed,
        index=cell.index,
        outputs=cell.outputs,
        attachments=cell.attachments,
    )


def _role_of_new_cell(cell: Cell, new_slots: set[int]) -> Role:
    """The role of a cell that the course lacks. `new_slots` are the indices of new answer cells.

    A teacher may have added a question or an exercise. All else is the student's, even if it has
    the tag of the cell that it was copied from.
    """
    if cell.role in (Role.ANSWER, Role.EXERCISE):
        return cell.role
    asks = cell.index + 1 in new_slots or cell.id.endswith("-question")
    if cell.role == Role.QUESTION and asks:
        return Role.QUESTION
    return Role.ADDED


def _role_by_call(cell: Cell) -> Role:
    """The role of an untagged cell outside any course, by the labkit function that it calls."""
    called = dict(calls(cell.source))
    if "setup" in called:
        return Role.SETUP
    if "checklist" in called:
        return Role.CHECKLIST
    return Role.LESSON


class Comparison(NamedTuple):
    """A cell's text, divided by whether the course's cell has each line too."""

    kept: str
    added: str


def compare(source: str, original: str) -> Comparison:
    """The lines of `source` that `original` has too, and those that it lacks."""
    if source == original:
        return Comparison(kept=source, added="")
    lines = source.split("\n")
    kept, added = [], []
    matcher = SequenceMatcher(None, _bare(original.split("\n")), _bare(lines), autojunk=False)
    for change, _, _, start, end in matcher.get_opcodes():
        if change == "equal":
            kept += lines[start:end]
        elif "".join(lines[start:end]).strip():
            added.append("\n".join(lines[start:end]).strip("\n"))
    return Comparison(kept="\n".join(kept), added="\n\n".join(added))


def wording(source: str) -> str:
    """The text without white space and without a question's number, for comparing two texts.

    The number is only the question's place in the row, and may change.
    """
    return "".join(LABEL.sub("", source).split())


def _bare(lines: list[str]) -> list[str]:
    """The lines without their white space, for comparing."""
    return [wording(line) for line in lines]


def _originals(cells: list[Cell], course: list[Cell]) -> list[Cell | None]:
    """For each cell, the course's cell that it is or was copied from, or None.

    Cells are matched by id, then by text, then by likeness, and never by a question's number or a
    cell's place.
    """
    by_id = {cell.id: cell for cell in course if cell.id}
    # Empty answer slots are all alike, so their text does not tell which one a cell is.
    known = [cell for cell in course if cell.role != Role.ANSWER]
    by_text = {cell.source.strip(): cell for cell in known if cell.source.strip()}
    for cell in cells:  # a copy of a question has the words that this notebook gives it
        if cell.role == Role.QUESTION and cell.id in by_id:
            by_text[cell.source.strip()] = by_id[cell.id]
    found = [by_id.get(cell.id) or by_text.get(cell.source.strip()) for cell in cells]
    unknown = [i for i, cell in enumerate(cells) if not found[i] and cell.role != Role.ANSWER]
    for original in known:
        lost = not any(each is original for each in found)
        for i in unknown:
            if found[i]:
                continue
            if _extended(original, cells[i]) or (lost and _edited(original, cells[i])):
                found[i] = original
                lost = False
    return found


def _extended(original: Cell, cell: Cell) -> bool:
    """Whether the cell is the course's cell `original`, or a copy of it, with more in it."""
    if original.role in (Role.SETUP, Role.CHECKLIST):
        return original.role in dict(calls(cell.source))
    asked = wording(original.source) if original.role == Role.QUESTION else ""
    return bool(asked) and wording(cell.source[: 2 * len(original.source)]).startswith(asked)


def _edited(original: Cell, cell: Cell) -> bool:
    """Whether the cell is the course's cell `original`, with its id lost and its text changed."""
    if original.role == Role.EXERCISE:
        functions = FUNCTION.findall(original.source)
        return bool(functions) and functions[0] in FUNCTION.findall(cell.source)
    ours, theirs = wording(original.source)[:400], wording(cell.source[:2000])[:400]
    likeness = SequenceMatcher(None, ours, theirs, autojunk=False)
    return likeness.quick_ratio() > 0.85 and likeness.ratio() > 0.85
