"""Whose work this is."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from labkit.files import write_whole
from labkit.notebook.records.journal import FOLDER


@dataclass(frozen=True)
class Student:
    name: str = ""
    number: str = ""
    department: str = ""
    group: str = ""
    partners: str = ""
    date: str = ""


def seed_of(number: str) -> int:
    """The first of the student's own hundred seeds; 0 until they give their number."""
    digest = hashlib.sha256(number.encode()).hexdigest()
    return 100 * (100_000 + int(digest, 16) % 900_000) if number else 0


def remembered(folder: Path) -> Student:
    """The name and number last given in this folder."""
    try:
        name, number = json.loads((folder / FOLDER / "student.json").read_bytes())
    except (OSError, ValueError, TypeError):
        return Student()
    return Student(str(name), str(number))


def remember(folder: Path, student: Student) -> None:
    if remembered(folder) != Student(student.name, student.number):
        content = json.dumps([student.name, student.number])
        write_whole(folder / FOLDER / "student.json", content.encode())
