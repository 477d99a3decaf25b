"""Whose work a notebook is."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path

from labkit.files import write_whole
from labkit.notebook.ipynb import Json, calls, code_of, dig, mark, outputs_of, whole_text

FOLDER = ".labkit"  # beside the notebooks: what labkit keeps for them
# An argument in a cell that Python refuses: number=00123, or Chinese quotation marks and commas.
_MISTYPED = re.compile(r"""\b([a-z]+) *= *["'“‘]?([^"'“”‘’,，)）#\n]*)""")


@dataclass(frozen=True)
class Student:
    name: str = ""
    number: str = ""
    department: str = ""
    group: str = ""
    partners: str = ""
    date: str = ""

    @property
    def who(self) -> "Student":
        """Without the rest of the cover."""
        return Student(self.name, self.number)

    @property
    def signed(self) -> bool:
        return bool(self.name or self.number)

    @property
    def label(self) -> str:
        return f"{self.name} {self.number}".strip()

    def may_become(self, later: "Student") -> bool:
        """Whether `later` is this student, who has since signed, or corrected a name or number."""
        pairs = ((self.name, later.name), (self.number, later.number))
        return not self.signed or any(mine and mine == theirs for mine, theirs in pairs)

    def filled_from(self, known: "Student") -> "Student":
        """With a blank name or number filled in, unless `known` is somebody else."""
        pairs = ((self.name, known.name), (self.number, known.number))
        if any(mine and theirs and mine != theirs for mine, theirs in pairs):
            return self
        return replace(self, name=self.name or known.name, number=self.number or known.number)


def seed_of(number: str) -> int:
    """The first of the student's own hundred seeds; 0 until they give their number."""
    digest = hashlib.sha256(number.encode()).hexdigest()
    return 100 * (100_000 + int(digest, 16) % 900_000) if number else 0


def setup_cells(nb: Json) -> list[Json]:
    """Found by their tag, their id or their call, since a student can damage any of these."""
    return [
        cell
        for cell in nb["cells"]
        if "setup" in dig(cell, "metadata", "tags", kind=list)
        or re.fullmatch(r"\d\d-setup", dig(cell, "id", kind=str))
        or "setup" in dict(calls(code_of(cell)))
    ]


def last_run_by(nb: Json) -> Student:
    """As the setup cell showed when it last ran."""
    outputs = (output for cell in setup_cells(nb) for output in outputs_of(cell))
    return _student([dig(mark(output), "student") for output in outputs])


def student_of(nb: Json) -> Student:
    """What is typed in the setup cell wins over what it showed when it last ran."""
    sources = (whole_text(cell.get("source")) for cell in setup_cells(nb))
    given = [dict(calls(s)).get("setup") or dict(_MISTYPED.findall(s)) for s in sources]
    typed = _student([{"name": g.get("1"), "number": g.get("2")} | g for g in given])
    shown = last_run_by(nb)
    whole = _student([asdict(shown), asdict(typed)])
    who = typed.filled_from(shown)
    return replace(whole, name=who.name, number=who.number)


def _student(givens: list[Json]) -> Student:
    """A later value wins, unless it is blank."""
    known: dict[str, str] = {}
    for given in givens:
        known |= {key: value for key, v in given.items() if (value := whole_text(v).strip())}
    return Student(**{field.name: known.get(field.name, "") for field in fields(Student)})


def sign(nb: Json, student: Student) -> None:
    """Make a notebook with a blank cover say whose it is, so that it can travel alone."""
    shown = {
        "output_type": "display_data",
        "data": {"text/plain": student.label},
        "metadata": {"labkit": {"student": asdict(student)}},
    }
    for cell in [cell for cell in setup_cells(nb) if code_of(cell)][:1]:
        cell["outputs"] = [shown, *outputs_of(cell)]


def remembered(folder: Path) -> Student:
    """The name and number last given in this folder."""
    latest = _read(folder / FOLDER / "last-student.json")
    return latest if latest.signed else first_student(folder)


def first_student(folder: Path) -> Student:
    """The student whom labkit 0.1 knew in this folder, and so the owner of its journals."""
    return _read(folder / FOLDER / "student.json")


def remember(folder: Path, student: Student) -> None:
    if student.signed and remembered(folder) != student.who:
        content = json.dumps([student.name, student.number])
        write_whole(folder / FOLDER / "last-student.json", content.encode())


def _read(file: Path) -> Student:
    try:
        name, number = json.loads(file.read_bytes())
    except (OSError, ValueError, TypeError):
        return Student()
    return Student(str(name), str(number))
