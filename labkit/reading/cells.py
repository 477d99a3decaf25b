"""A notebook's cells, and the part that each plays whatever the student did to it."""

import re
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from enum import StrEnum

from labkit.storage.ipynb import Json, calls, dig, panel_names, whole_text
from labkit.storage.program import FUNCTION
from labkit.storage.saved_outputs import SPARE_CELL

EARLIER = "labkit-earlier-work"  # the heading over work that an update left without a place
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
    """All but the first and the last are a cell's tags."""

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
        """The student's part of it, if any. Code is of use only whole."""
        if self.role in (Role.ADDED, Role.ANSWER):
            return self if self.source.strip() or self.outputs else None
        whole = self.kind == "code" and self.role not in (Role.SETUP, Role.CHECKLIST)
        source = self.source if whole else self.typed
        return replace(self, source=source, role=self.role or Role.ADDED) if self.typed else None

    @property
    def panels(self) -> list[str]:
        """The names of those that its code shows."""
        return panel_names(self.source, self.id)


def cells_of(nb: Json) -> list[Cell]:
    """The cells as they stand, each with the role that its own tags give it."""
    cells, section = [], ""
    for index, saved in enumerate(dig(nb, "cells", kind=list)):
        tags = dig(saved, "metadata", "tags", kind=list)
        role = next((role for role in Role if role in tags), Role.LESSON)
        kind, source = dig(saved, "cell_type", kind=str), whole_text(dig(saved).get("source"))
        if kind == "markdown" and role == Role.LESSON:
            section = [section, *HEADING.findall(source)][-1].strip()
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
            typed = compare(cell.source, original.source)[1]
            if original.role == Role.SETUP:  # to fill in the cover is not to write
                typed = _COVER_LINE.sub("", typed).strip().lstrip(")）\n")
            cell = replace(
                original,
                source=cell.source,
                typed=typed,
                index=cell.index,
                outputs=cell.outputs,
                attachments=cell.attachments,
            )
        elif cell.id == SPARE_CELL:
            cell = replace(cell, role=Role.GUIDE, typed=cell.source.partition("\n")[2].strip())
        elif cell.id == EARLIER:  # a heading and one paragraph
            heading, *paragraphs = cell.source.split("\n\n")
            cell = replace(cell, section=heading.strip("# "), typed="\n\n".join(paragraphs[1:]))
        elif course:
            # A teacher may have added a question or an exercise. All else is the student's, even
            # if it has the tag of the cell that it was copied from.
            asks = cell.index + 1 in new_slots or cell.id.endswith("-question")
            teachers = [Role.ANSWER, Role.EXERCISE] + [Role.QUESTION] * asks
            role = cell.role if cell.role in teachers else Role.ADDED
            section = known[-1].section if known else ""
            cell = replace(cell, role=role, section=section, typed=cell.source)
        elif called := {Role.SETUP, Role.CHECKLIST}.intersection(dict(calls(cell.source))):
            cell = replace(cell, role=cell.role or max(called))
        known.append(cell)
    return known


def compare(source: str, original: str) -> tuple[str, str]:
    """The lines of `source` that `original` has too, and those that it lacks."""
    if source == original:
        return source, ""
    lines = source.split("\n")
    kept, added = [], []
    matcher = SequenceMatcher(None, _bare(original.split("\n")), _bare(lines), autojunk=False)
    for change, _, _, start, end in matcher.get_opcodes():
        if change == "equal":
            kept += lines[start:end]
        elif "".join(lines[start:end]).strip():
            added.append("\n".join(lines[start:end]).strip("\n"))
    return "\n".join(kept), "\n\n".join(added)


def wording(source: str) -> str:
    """Without white space, and without a question's number, which is only its place in the row."""
    return "".join(LABEL.sub("", source).split())


def _bare(lines: list[str]) -> list[str]:
    return [wording(line) for line in lines]


def _originals(cells: list[Cell], course: list[Cell]) -> list[Cell | None]:
    """By id, then by text, then by likeness. Never by a question's number or a cell's place."""
    by_id = {cell.id: cell for cell in course if cell.id}
    # Empty answer slots are all alike, so their text does not tell which one a cell is.
    known = [cell for cell in course if cell.role != Role.ANSWER]
    by_text = {cell.source.strip(): cell for cell in known if cell.source.strip()}
    by_text |= {
        c.source.strip(): by_id[c.id] for c in cells if c.role == Role.QUESTION and c.id in by_id
    }
    found = [by_id.get(cell.id) or by_text.get(cell.source.strip()) for cell in cells]
    unknown = [i for i, cell in enumerate(cells) if not found[i] and cell.role != Role.ANSWER]
    for original in known:
        lost = not any(each is original for each in found)
        for i in (i for i in unknown if not found[i]):
            if _extended(original, cells[i]) or (lost and _edited(original, cells[i])):
                found[i], lost = original, False
    return found


def _extended(original: Cell, cell: Cell) -> bool:
    """Is this the original or a copy of it, with more in it?"""
    if original.role in (Role.SETUP, Role.CHECKLIST):
        return original.role in dict(calls(cell.source))
    asked = wording(original.source) if original.role == Role.QUESTION else ""
    return bool(asked) and wording(cell.source[: 2 * len(original.source)]).startswith(asked)


def _edited(original: Cell, cell: Cell) -> bool:
    """Is this the original, with its id lost and its text changed?"""
    if original.role == Role.EXERCISE:
        return bool(set(FUNCTION.findall(original.source)[:1]) & set(FUNCTION.findall(cell.source)))
    ours, theirs = wording(original.source)[:400], wording(cell.source[:2000])[:400]
    likeness = SequenceMatcher(None, ours, theirs, autojunk=False)
    return likeness.quick_ratio() > 0.85 and likeness.ratio() > 0.85
