"""The working copy of a notebook's entries, in `.labkit/<notebook's name>/` beside it.

Running a cell clears its outputs, and a crash loses what was not saved, so each entry is written
here first. One file an entry needs no lock, and damage to one spares the others.
"""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from labkit.files import write_whole
from labkit.messages import LabError, text
from labkit.notebook.records.entries import Entry, from_json, to_json
from labkit.notebook.records.logbook import Logbook
from labkit.notebook.records.outputs import (
    Json,
    logbook_of,
    previous_copy,
    read_notebook,
    write_into,
)

FOLDER = ".labkit"


def folder_of(notebook: Path) -> Path:
    return notebook.parent / FOLDER / notebook.name


def write(notebook: Path, entry: Entry) -> None:
    name = hashlib.sha256(entry.id.encode()).hexdigest()[:16]
    write_whole(folder_of(notebook) / f"{name}.json", json.dumps(to_json(entry)).encode())


def read(notebook: Path) -> Logbook:
    logbook = Logbook()
    for file in sorted(folder_of(notebook).glob("*.json")):
        try:
            logbook.add(from_json(json.loads(file.read_bytes())))
        except (OSError, ValueError, RecursionError, LabError) as error:
            logbook.problems.append(text("records.damaged_journal", path=file, reason=error))
    return logbook


def catch_up(notebook: Path, logbook: Logbook) -> None:
    """Write what the journal lacks."""
    journal = read(notebook)
    for entry in filter(journal.lacks, logbook.entries.values()):
        write(notebook, entry)


def on_disk(notebook: Path) -> Logbook:
    """What the saved notebook and its journal hold between them."""
    logbook = read(notebook)
    # During a save only the copy is whole, and it goes when the save ends.
    for file in (notebook, previous_copy(notebook), notebook):
        with suppress(LabError):  # it may not have been saved yet
            logbook.merge(logbook_of(read_notebook(file)))
            break
    return logbook


def complete(content: Json, notebook: Path) -> None:
    """Add to a parsed notebook whatever is on disk for it."""
    logbook = logbook_of(content)
    logbook.merge(on_disk(notebook))
    write_into(content, logbook)


def moved_note(connection_file: str) -> Path:
    """Where the server tells a running kernel its notebook's new path."""
    return Path(connection_file).with_suffix(".labkit")
