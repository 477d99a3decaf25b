"""Whose work a notebook is: the student whose number is typed on its cover."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from labkit.storage.ipynb import (
    Json,
    calls,
    code_of,
    dig,
    mark,
    outputs_of,
    read_or_empty,
    tags_of,
    whole_text,
)

FOLDER = ".labkit"  # beside the notebooks: what labkit keeps for them
STUDENT_SEEDS = range(10_000_000, 100_000_000)  # each student has a hundred of these
FIELDS = ("name", "number", "department", "group", "partners", "date")  # which every cover has
SETUP_ARGUMENTS = ("lang", "notebook", *FIELDS)
# An argument in a cell that Python refuses: number=00123, or Chinese quotation marks and commas.
_MISTYPED = re.compile(r"""\b(\w+) *= *["'“‘]?([^"'“”‘’,，)）#\n]*)""")
_VALUE = r"""("(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|[\w.]+)"""


@dataclass(frozen=True)
class Student:
    """A notebook's cover. The number says who the student is, and the other fields are labels."""

    name: str = ""
    number: str = ""
    department: str = ""
    group: str = ""
    partners: str = ""
    date: str = ""
    extra: Mapping[str, str] = field(default_factory=dict, hash=False)  # the school's own fields

    @classmethod
    def from_arguments(cls, given: Mapping[str, str]) -> "Student":
        """The student that these keyword arguments of `lk.setup` describe."""
        named = {name: value for name, value in given.items() if name.isidentifier() and value}
        usual = {name: named.get(name, "") for name in FIELDS}
        return cls(**usual, extra={k: v for k, v in named.items() if k not in SETUP_ARGUMENTS})

    def as_arguments(self) -> dict[str, str]:
        """All the cover's fields, as keyword arguments of `lk.setup`."""
        return {name: getattr(self, name) for name in FIELDS} | dict(self.extra)

    @property
    def label(self) -> str:
        return f"{self.name} {self.number}".strip()


def seed_of(number: str) -> int:
    """The first of the student's own hundred seeds; 0 until they give their number."""
    if not number:
        return 0
    first_seeds = STUDENT_SEEDS[::100]
    return first_seeds[int(hashlib.sha256(number.encode()).hexdigest(), 16) % len(first_seeds)]


def setup_cells(nb: Json) -> list[Json]:
    """The cells that hold the cover.

    They are found by their tag, their id or their call, since a student can damage any of these.
    """
    return [
        cell
        for cell in nb["cells"]
        if "setup" in tags_of(cell)
        or re.fullmatch(r"\d\d-setup", dig(cell, "id", kind=str))
        or "setup" in dict(calls(code_of(cell)))
    ]


def student_of(nb: Json) -> Student:
    """The cover as it is typed. A field that the cell computes is read from the cell's output."""
    typed, shown = _typed(nb), _shown(nb)
    known = {name: value for name, value in shown.items() if name not in typed}
    known |= saved_name(nb)
    known |= {name: value for name, value in typed.items() if value}
    return Student.from_arguments(known)


def saved_name(nb: Json) -> dict[str, str]:
    """The name and number that labkit 0.1 or 0.2 saved in the output of a cover left blank."""
    typed = _typed(nb)
    for output in _cover_outputs(nb):
        student = _as_text(dig(mark(output), "student"))
        saved = {name: student.get(name, "") for name in ("name", "number")}
        blank = [name for name in saved if not typed.get(name)]
        retyped = any(typed[name] != saved[name] for name in saved if name not in blank)
        if not mark(output).get("as_typed") and not retyped:
            return {name: saved[name] for name in blank if saved[name]}
    return {}


def keep_saved_name(before: Json, after: Json) -> None:
    """Put the cover's output back into `after`, if it held the only copy of the student's name.

    Clearing the outputs must not take the name from an old notebook with a blank cover.
    """
    if not saved_name(before) or _cover_outputs(after):
        return
    cells = setup_cells(after)
    if cells and code_of(cells[0]):
        cells[0]["outputs"] = [*_cover_outputs(before), *outputs_of(cells[0])]


def _typed(nb: Json) -> dict[str, str]:
    """The cover's fields as they are typed in the setup cells, even in code that cannot run."""
    typed: dict[str, str] = {}
    for cell in setup_cells(nb):
        source = whole_text(cell.get("source"))
        given = dict(calls(source)).get("setup", dict(_MISTYPED.findall(source)))
        for argument, value in _as_text(given).items():
            name = {"1": "name", "2": "number"}.get(argument, argument)
            typed[name] = value or typed.get(name, "")
    return typed


def _shown(nb: Json) -> dict[str, str]:
    """The cover's fields as the setup cell's last output shows them."""
    outputs = _cover_outputs(nb)
    return _as_text(dig(mark(outputs[-1]), "student")) if outputs else {}


def _cover_outputs(nb: Json) -> list[Json]:
    """The outputs of the setup cells that name a student."""
    outputs = (output for cell in setup_cells(nb) for output in outputs_of(cell))
    return [output for output in outputs if "student" in mark(output)]


def _as_text(values: Json) -> dict[str, str]:
    return {name: whole_text(value).strip() for name, value in values.items()}


def last_cover(folder: Path) -> Student:
    """The cover of the folder's most recently saved notebook that has a student number."""
    newest_first = sorted(folder.glob("[!.]*.ipynb"), key=lambda path: -path.lstat().st_mtime)
    covers = (student_of(read_or_empty(path)) for path in newest_first)
    return next((cover for cover in covers if cover.number), Student())


def with_cover(source: str, student: Student, /, **more: str) -> str:
    """The setup cell's code with the student's fields filled in, where it has them."""
    values = student.as_arguments() | more

    def filled(found: re.Match[str]) -> str:
        return found[1] + json.dumps(values[found[2]], ensure_ascii=False)

    names = "|".join(map(re.escape, values))
    return re.sub(rf"\b(({names}) *= *){_VALUE}", filled, source)
