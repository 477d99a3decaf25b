"""The working copy of a notebook's entries, in `.labkit/<notebook's name>/<student>/` beside it.

Running a cell clears its outputs, and a crash loses what was not saved, so each entry is written
here first. One file an entry needs no lock, and damage to one spares the others. Another student's
notebook may come to have the same name, so each student has a journal of their own.
"""

import hashlib
import json
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path

from labkit.files import delete, read_whole, write_whole
from labkit.messages import LabError, text
from labkit.notebook.ipynb import Json, dig, read_notebook
from labkit.notebook.records.entries import Entry, from_json, to_json
from labkit.notebook.records.logbook import Logbook
from labkit.notebook.records.outputs import logbook_of, write_into
from labkit.notebook.records.student import (
    FOLDER,
    Student,
    first_student,
    last_run_by,
    remembered,
    setup_cells,
    sign,
    student_of,
)

SIGNATURE = "signature"  # a file that says who last ran the notebook of this name


def folder_of(notebook: Path, student: Student | None = None) -> Path:
    """That student's journal, or the folder that holds everybody's."""
    folder = notebook.parent / FOLDER / notebook.name
    return folder / _digest(f"{student.number}\n{student.name}")[:8] if student else folder


def _digest(words: str) -> str:
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:16]


def write(folder: Path, entry: Entry) -> None:
    write_whole(folder / f"{_digest(entry.id)}.json", json.dumps(to_json(entry)).encode())


def read(folder: Path) -> Logbook:
    logbook = Logbook()
    for file in sorted(folder.glob("*.json")):
        try:
            logbook.add(from_json(json.loads(read_whole(file))))
        except FileNotFoundError:  # the notebook is being renamed
            continue
        except (OSError, ValueError, RecursionError, LabError) as error:
            logbook.problems.append(text("records.damaged_journal", path=file, reason=error))
    return logbook


def catch_up(folder: Path, logbook: Logbook) -> None:
    """Write what the journal lacks."""
    for entry in filter(read(folder).lacks, logbook.entries.values()):
        write(folder, entry)


def move(old: Path, new: Path) -> None:
    """Follow a notebook that was renamed."""
    source, target = folder_of(old), folder_of(new)
    if source.is_dir() and not (target.exists() and source.samefile(target)):
        shutil.copytree(source, target, dirs_exist_ok=True)
        delete(source)


def saved(notebook: Path) -> Json:
    """The notebook on disk. One that is not saved yet, or is damaged, counts as empty."""
    with suppress(LabError):
        return read_notebook(notebook)
    return {"cells": []}


def stamp(notebook: Path) -> int:
    return notebook.stat().st_mtime_ns if notebook.exists() else 0


def put_signature(notebook: Path, nb: Json, student: Student) -> None:
    """Until the notebook is saved, only this says whose it is."""
    signature = {"name": student.name, "number": student.number}
    signature |= {"stamp": str(stamp(notebook)), "lesson": _lesson(nb)}
    write_whole(folder_of(notebook) / SIGNATURE, json.dumps(signature).encode())


def _signature(folder: Path) -> tuple[Student, str, str]:
    found = {}
    with suppress(OSError, ValueError, LabError):
        found = json.loads(read_whole(folder / SIGNATURE))
    part = partial(dig, found, kind=str)
    return Student(part("name"), part("number")), part("stamp"), part("lesson")


def _lesson(nb: Json) -> str:
    return dig(nb, "metadata", "labkit", "lesson", kind=str)


def owner(notebook: Path, nb: Json) -> Student:
    """Whose the saved notebook `nb` is: by its cover, or else by who has run this very file."""
    signer, signed_stamp, _ = _signature(folder_of(notebook))
    same_file = signed_stamp == str(stamp(notebook)) or not setup_cells(nb)
    return student_of(nb).filled_from(signer) if same_file else student_of(nb)


def lender(notebook: Path, nb: Json) -> Student:
    """Whose name a blank notebook takes: the folder's student, unless a student has done this
    notebook here already. Then the blank one is likely to be somebody else's."""
    lessons = (_signature(folder)[2] for folder in notebook.parent.glob(f"{FOLDER}/*.ipynb"))
    done = folder_of(notebook).exists() or (_lesson(nb) and _lesson(nb) in lessons)
    return Student() if done else remembered(notebook.parent)


def gather(notebook: Path, nb: Json, student: Student) -> Logbook:
    """The entries of `nb`, and of the journals of its student and of whoever last ran it."""
    logbook = logbook_of(nb)
    for who in {student.who, last_run_by(nb).who if last_run_by(nb).signed else student.who}:
        logbook.merge(read(folder_of(notebook, who)))
    first = read(folder_of(notebook))  # labkit 0.1 kept one journal for everybody
    shares_records = any(record.id in logbook.entries for record in first.records())
    if shares_records or first_student(notebook.parent).may_become(student):
        logbook.merge(first)
    return logbook


def complete(content: Json, notebook: Path, borrow: bool = True) -> None:
    """Add to a parsed notebook whatever is on disk for it and its student. With `borrow`, a blank
    cover may take the name that was given in another notebook of the folder."""
    on_disk = saved(notebook)
    earlier = owner(notebook, on_disk)
    student = student_of(content).filled_from(earlier)
    if borrow:
        student = student.filled_from(lender(notebook, content))
    logbook = gather(notebook, content, student)
    if earlier.may_become(student):
        logbook.merge(gather(notebook, on_disk, earlier))
    if student != student_of(content):
        sign(content, student)
    write_into(content, logbook)
