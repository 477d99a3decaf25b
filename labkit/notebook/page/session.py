"""The notebook that this kernel serves: its file, its student and its logbook."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from IPython import get_ipython

from labkit.files import delete
from labkit.messages import LabError, text
from labkit.notebook.ipynb import Json, dig
from labkit.notebook.page import displays, link
from labkit.notebook.records import journal
from labkit.notebook.records.entries import Entry
from labkit.notebook.records.logbook import Logbook
from labkit.notebook.records.outputs import logbook_of
from labkit.notebook.records.record import Record
from labkit.notebook.records.student import (
    Student,
    last_run_by,
    remember,
    remembered,
    seed_of,
    setup_cells,
    student_of,
)


@dataclass
class Desk:
    student: Student = field(default_factory=Student)
    file_name: str = ""  # from `setup`, for programs that do not tell the kernel
    logbook: Logbook = field(default_factory=Logbook)
    removed: list[Record] = field(default_factory=list)  # what Put back can bring back
    read_from: tuple[Path, int] | None = None
    cover: Student = field(default_factory=Student)  # as that file had it
    about: Json = field(default_factory=dict)  # that file's `metadata.labkit`
    trouble: str = ""  # why the journal could not be written


desk = Desk()
_writing = threading.RLock()


def student_seed() -> int:
    """The first of the seeds that follow from the student's number."""
    return seed_of(desk.student.number)


def notebook_path() -> Path | None:
    if link.kernel():
        told = get_ipython().user_ns.get("__vsc_ipynb_file__") or os.getenv("JPY_SESSION_NAME", "")
        if told.endswith(".ipynb"):
            return Path(told)
    return Path(desk.file_name) if desk.file_name else None


@link.on("*")
def _follow_path(message: Json) -> None:
    """Jupyter sets this variable once, and the notebook may have been renamed since."""
    os.environ["JPY_SESSION_NAME"] = message["path"]


@link.on("hello")
def _greet(message: Json) -> None:
    """Another student's notebook may have taken this file's place while the kernel ran on."""
    logbook()
    theirs = student_of(message["notebook"])
    if desk.student.may_become(theirs):
        displays.wake(link.sender())


def logbook() -> Logbook:
    """With whatever the notebook's file and journal have gained since the last look."""
    path = notebook_path()
    with _writing:
        if path and desk.read_from != (now := (path, journal.stamp(path))):
            desk.read_from = now
            _take_in(path, journal.saved(path))
    return desk.logbook


def _take_in(path: Path, nb: Json) -> None:
    desk.about = dig(nb, "metadata", "labkit") or desk.about
    if setup_cells(nb):
        before, desk.cover = desk.cover, student_of(nb).who
        if before != desk.cover and not desk.student.may_become(desk.cover):
            _hand_over(desk.cover)
    desk.logbook.problems.clear()
    owner = journal.owner(path, nb)
    desk.logbook.merge(logbook_of(nb))
    if owner.may_become(_author()):
        desk.logbook.merge(journal.gather(path, nb, owner))
    desk.logbook.merge(journal.gather(path, nb, _author()))
    _to_journal(path, lambda folder: journal.catch_up(folder, desk.logbook))


def _author() -> Student:
    """Before the setup cell has run, only the file says whose work this is."""
    return desk.student if desk.student.signed else desk.cover


def _hand_over(student: Student) -> None:
    """The last student's work stays in their own journal."""
    displays.close_all()
    desk.student, desk.logbook, desk.removed = student, Logbook(), []


def sign(given: Student) -> list[str]:
    """Say whose work this is. Returns what they must be told of anybody else's name or records."""
    if not (path := notebook_path()):
        desk.student = given
        return []
    with _writing:
        logbook()
        nb = journal.saved(path)
        earlier = last_run_by(nb) if last_run_by(nb).signed else desk.student
        student = given.filled_from(journal.owner(path, nb))
        student = student.filled_from(journal.lender(path, nb))
        if not desk.student.may_become(student):
            _hand_over(student)
        desk.student = student
        _take_in(path, nb)
        if student.signed:
            _to_journal(path, lambda _: _put_name_on(path, nb))

    news = []
    if student.who != given.who:
        news.append(text("cover.borrowed"))
    if not student.signed and remembered(path.parent).signed:
        news.append(text("cover.shared_folder"))
    if not earlier.may_become(student) and (count := len(logbook_of(nb).records())):
        news.append(text("cover.others_records", count=count, other=earlier.label))
    return news


def _put_name_on(path: Path, nb: Json) -> None:
    journal.put_signature(path, nb, desk.student)
    remember(path.parent, desk.student)
    unsigned = journal.folder_of(path, Student())
    if not desk.trouble and not desk.logbook.is_behind(journal.read(unsigned)):
        delete(unsigned)  # or the next blank notebook of this name would find these records


def keep(entry: Entry) -> None:
    """If the journal cannot be written, the entry stays in memory and `desk.trouble` says why."""
    with _writing:
        desk.logbook.add(entry)
        if (path := notebook_path()) and desk.trouble:
            _to_journal(path, lambda folder: journal.catch_up(folder, desk.logbook))
        elif path:
            _to_journal(path, lambda folder: journal.write(folder, entry))


def _to_journal(path: Path, write: Callable[[Path], None]) -> None:
    try:
        write(journal.folder_of(path, _author()))
        desk.trouble = ""
    except LabError as error:
        desk.trouble = str(error)
