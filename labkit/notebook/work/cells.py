"""A notebook's cells, and the part that each plays whatever the student did to it."""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from typing import Any

from labkit.notebook.records.outputs import joined

# A cell that has none of these roles is "" in the course's copy, and "added" if it is not there.
TAGS = ("setup", "checklist", "guide", "hint", "exercise", "question", "answer")
QUESTION = re.compile(r"\s*\*\*(?:Question|问题)\s*(\d+)")
FUNCTION = re.compile(r"^def\s+(\w+)\s*\(", re.MULTILINE)
# Only a heading numbered as the course numbers them opens a section.
HEADING = re.compile(r"^#{2,4} +([0-9]+(?:\.[0-9]+)*\s.*)", re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    id: str
    kind: str  # "markdown", "code" or "raw"
    source: str
    role: str = ""
    outputs: list[dict[str, Any]] = field(default_factory=list, repr=False)
    attachments: dict[str, Any] = field(default_factory=dict, repr=False)


def whole_text(lines: object) -> str:
    """With one kind of line end, and no lone surrogate, which could not be written out."""
    return joined(lines).replace("\r\n", "\n").encode(errors="replace").decode()


def calls(source: str) -> list[tuple[str, dict[str, Any]]]:
    """Each lk.function(…) with its literal arguments, read without running anything.

    The first positional argument has the key "first".
    """
    found = []
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        python = re.sub(r"(?m)^[%!].*", "", source) if re.search(r"(lk|labkit)\.", source) else ""
        for call in ast.walk(ast.parse(python)):
            match call:
                case ast.Call(ast.Attribute(ast.Name("lk" | "labkit"), function), given, keywords):
                    pairs = [*zip(["first"], given, strict=False)]
                    pairs += [(keyword.arg or "", keyword.value) for keyword in keywords]
                    literals = {k: v.value for k, v in pairs if isinstance(v, ast.Constant)}
                    found.append((function, literals))
    return found


def panel_names(cell: Cell) -> list[str]:
    """The panels that the cell's code shows. One with no name takes its cell's id."""
    return [
        str(given.get("name") or given.get("first") or cell.id)
        for function, given in calls(cell.source)
        if function == "demo" or function.startswith("explore")
    ]


def dig(value: Any, *keys: str, kind: type = dict) -> Any:
    """value[key][key]…, or an empty `kind` if it is absent or of another type."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, kind) else kind()


def cells_of(nb: dict[str, Any]) -> list[Cell]:
    """The cells as they stand, each with the role that its own tags give it."""
    return [
        Cell(
            id=dig(cell, "id", kind=str),
            kind=dig(cell, "cell_type", kind=str),
            source=whole_text(dig(cell).get("source")),
            role=next((t for t in TAGS if t in dig(cell, "metadata", "tags", kind=list)), ""),
            outputs=[dig(output) for output in dig(cell, "outputs", kind=list)],
            attachments=dig(cell, "attachments"),
        )
        for cell in dig(nb, "cells", kind=list)
    ]


def recognise(cells: list[Cell], course: list[Cell]) -> list[Cell]:
    """Give each cell the id and role of the course's cell that it is, or that it is a copy of."""
    by_id = {cell.id: cell for cell in course}
    # Empty answer slots are all alike, so their text does not tell which one a cell is.
    known = [cell for cell in course if cell.role != "answer"]
    by_text = {cell.source.strip(): cell for cell in known}
    by_text |= {
        c.source.strip(): by_id[c.id] for c in cells if c.role == "question" and c.id in by_id
    }
    found = [by_id.get(cell.id) or by_text.get(cell.source.strip()) for cell in cells]

    taken = {original.id for original in found if original}
    for original in known:
        if original.id not in taken:
            free = (i for i, cell in enumerate(cells) if not found[i] and cell.role != "answer")
            if (i := next((i for i in free if _edited(original, cells[i])), None)) is not None:
                found[i] = original

    return [
        replace(cell, id=original.id, role=original.role) if original else _stranger(cell, course)
        for cell, original in zip(cells, found, strict=True)
    ]


def _edited(original: Cell, cell: Cell) -> bool:
    """Is this the original, with its id lost and its text changed?"""
    if original.role == "exercise":
        return bool(set(FUNCTION.findall(original.source)[:1]) & set(FUNCTION.findall(cell.source)))
    if original.role in ("setup", "checklist"):
        return original.role in dict(calls(cell.source))
    ours, theirs = QUESTION.match(original.source), QUESTION.match(cell.source)
    if ours or theirs:
        return bool(ours and theirs and ours[1] == theirs[1])
    likeness = SequenceMatcher(None, original.source[:400], cell.source[:400], autojunk=False)
    return likeness.quick_ratio() > 0.85 and likeness.ratio() > 0.85


def _stranger(cell: Cell, course: list[Cell]) -> Cell:
    """A cell that the course's copy lacks: a teacher's, by its tag or heading, or the student's."""
    called = {"setup", "checklist"} & set(dict(calls(cell.source)))
    added = course and not (cell.kind == "markdown" and HEADING.match(cell.source))
    return replace(cell, role=cell.role or max(called, default="added" if added else ""))
