"""The notebook that this kernel serves. The kernel holds only a view of its file and its cover."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from IPython import get_ipython

from labkit.messages import LabError
from labkit.notebook.page import displays, link
from labkit.reading.required import Required
from labkit.reading.required_file import required_for, required_in
from labkit.reading.versions import UNNUMBERED, declared, edition_of
from labkit.storage import journal
from labkit.storage.entries import Entry
from labkit.storage.ipynb import Json, dig
from labkit.storage.logbook import Logbook
from labkit.storage.record import Record
from labkit.storage.student import Student, saved_name, seed_of, setup_cells, student_of


@dataclass
class KernelState:
    """What the kernel knows of the notebook that it serves."""

    student: Student = field(default_factory=Student)
    typed: Student | None = None  # the cover as the page or the file last had it
    cover_cell: str = ""  # its id
    saved_name: dict[str, str] = field(default_factory=dict)  # of an old, blank cover
    file_name: str = ""  # from `setup`, for programs that do not tell the kernel
    folder_url: str = ""  # from which the page can fetch the files beside the notebook
    lesson: str = ""
    edition: int = UNNUMBERED
    metadata: Json = field(default_factory=dict)  # the notebook's
    read_from: tuple[Path, bytes] | None = None  # the file and version that `logbook` is of
    files_left: int = 0  # how often another file has taken the place of the one served
    logbook: Logbook = field(default_factory=Logbook)
    set_aside: Logbook = field(default_factory=Logbook)  # of other files that had this name
    removed: list[Record] = field(default_factory=list)  # what Put back can bring back
    unwritten: list[Entry] = field(default_factory=list)  # what the journal could not take
    trouble: str = ""  # why it could not


state = KernelState()
_writing = threading.RLock()

# Each list holds the functions to call when that has happened.
cover_changed: list[Callable[[], None]] = []
records_changed: list[Callable[[], None]] = []  # other than by a panel's own buttons
work_changed: list[Callable[[], None]] = []


def tell(listeners: list[Callable[[], None]]) -> None:
    """Call each of the listeners."""
    for listener in listeners:
        listener()


def student_seed() -> int:
    """The first of the seeds that follow from the student's number."""
    return seed_of(state.student.number)


def notebook_path() -> Path | None:
    """The notebook's file, as JupyterLab, VS Code or else `setup` has named it."""
    if link.kernel():
        told = get_ipython().user_ns.get("__vsc_ipynb_file__") or os.getenv("JPY_SESSION_NAME", "")
        if told.endswith(".ipynb"):
            return Path(told)
    return Path(state.file_name) if state.file_name else None


def required() -> Required | None:
    """What the teacher asks of this notebook, if it is one of the course's."""
    path = notebook_path()
    return required_for(path.parent, state.edition) if path and state.lesson else None


def folder_list() -> Required:
    """The required.toml that holds here, even in a script or in a notebook that is no lesson."""
    path = notebook_path()
    return required() or required_in(path.parent if path else Path())


@link.on("*")
def _follow_path(message: Json) -> None:
    """Note the notebook's present path, which comes with each message from the plugin.

    Jupyter sets this variable only once, and the notebook may have been renamed since.
    """
    os.environ["JPY_SESSION_NAME"] = message["path"]
    state.folder_url = message["folder"]


@link.on("hello")
def _greet(message: Json) -> None:
    """Catch up with a page that has loaded the file, and send it the live displays.

    The file may have become another student's while the kernel ran on.
    """
    page = message["notebook"]
    if setup_cells(page) and student_of(page).number != state.student.number:
        _leave_file()
    logbook()
    _see_cover(page)
    displays.wake(link.sender())


@link.on("edited")
def _edited(message: Json) -> None:
    """Take up an edit in the page, which may have changed the cover."""
    _see_cover(message["notebook"])
    tell(work_changed)


def _leave_file() -> None:
    """Close the live panels, since another file has taken this one's place.

    The records that they are still making will be set aside.
    """
    state.files_left += 1
    displays.close_all()


def _see_cover(nb: Json) -> None:
    """Take the student from the notebook's cover, if that has changed since it was last seen."""
    cells = setup_cells(nb)
    if not cells:
        return
    state.cover_cell = dig(cells[0], "id", kind=str)
    typed = student_of(nb)
    if typed != state.typed:
        state.typed = typed
        set_student(typed)


def set_student(student: Student) -> None:
    """Note whose notebook this is, and tell the listeners if the student number has changed."""
    before, state.student = state.student, student
    if student.number != before.number:
        tell(cover_changed)


def logbook() -> Logbook:
    """The entries of the notebook's file and of its journal, as these now are."""
    with _writing:
        path = notebook_path()
        if path:
            present = (path, journal.version(path))
            if state.read_from != present:
                state.read_from = present
                _read(path)
    return state.logbook


def _read(path: Path) -> None:
    """Replace the state with what the file and its journal hold, and tell of any change."""
    try:
        nb, found = journal.take_up(path)
    except LabError:  # the file is gone, or is only half uploaded
        return
    for entry in state.unwritten:
        found.add(entry)
    before, state.logbook = state.logbook, found
    state.lesson, _ = declared(nb)
    state.edition = edition_of(nb)
    state.saved_name = saved_name(nb)
    state.metadata = dig(nb, "metadata")
    state.set_aside = journal.set_aside(path)
    _note_unmet()
    if not link.tabs:  # the plugin tells of the cover itself, and sooner
        _see_cover(nb)
    if before.is_behind(found) or found.is_behind(before):
        if link.tabs:  # every save is followed then, so another file has taken this one's place
            _leave_file()
        tell(records_changed)
        tell(work_changed)


def offered() -> list[Record]:
    """The student's records from an earlier file of this name, which they may add to this one."""
    return state.logbook.could_take(state.set_aside, state.student.number)


def keep(entry: Entry) -> None:
    """Add an entry to the logbook, and write it to the journal.

    If the journal cannot be written, the entry stays in memory and `state.trouble` says why.
    """
    with _writing:
        logbook().add(entry)
        state.unwritten.append(entry)
        state.trouble = ""
        try:
            path = notebook_path()
            while path and state.unwritten:
                journal.write(path, state.unwritten[0])
                del state.unwritten[0]
        except LabError as error:
            state.trouble = str(error)
        if isinstance(entry, Record) or entry.kind == "removed":
            _note_unmet()
            tell(work_changed)


def keep_aside(entry: Entry) -> None:
    """Save an entry that was made for a file which another file has since replaced.

    It stays out of this notebook, and the student is asked whether to add it.
    """
    state.set_aside.add(entry)
    if path := notebook_path():
        journal.write_aside(path, entry)
    tell(records_changed)


def _note_unmet() -> None:
    """Note in the logbook which of the teacher's requirements its records do not meet."""
    if asked := required():
        state.logbook.unmet = asked.unmet(state.lesson, state.logbook.records())
