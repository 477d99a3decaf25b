"""The notebook that this kernel serves: its file, its student, its logbook and its widgets."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from IPython import get_ipython
from IPython.display import display

from labkit.messages import LabError
from labkit.notebook.records import journal
from labkit.notebook.records.entries import Entry
from labkit.notebook.records.logbook import Logbook
from labkit.notebook.records.student import Student, seed_of


@dataclass
class Desk:
    student: Student = field(default_factory=Student)
    file_name: str = ""  # from `setup`, for programs that do not tell the kernel
    logbook: Logbook = field(default_factory=Logbook)
    read_from: tuple[Path, int] | None = None
    trouble: str = ""  # why the journal could not be written
    save_checks: int = 0
    shown: dict[str, widgets.Widget] = field(default_factory=dict)


desk = Desk()
_writing = threading.RLock()


def student_seed() -> int:
    """The first of the seeds that follow from the student's number."""
    return seed_of(desk.student.number)


def kernel() -> Any:
    return getattr(get_ipython(), "kernel", None)


def notebook_path() -> Path | None:
    if kernel():
        told = get_ipython().user_ns.get("__vsc_ipynb_file__") or os.getenv("JPY_SESSION_NAME", "")
        if told.endswith(".ipynb"):
            return Path(told)
    return Path(desk.file_name) if desk.file_name else None


def modified(path: Path) -> int:
    return path.stat().st_mtime_ns if path.exists() else 0


def logbook() -> Logbook:
    """With whatever the notebook's file and journal have gained since the last look."""
    path = notebook_path()
    with _writing:
        if path and desk.read_from != (path, modified(path)):
            desk.read_from = path, modified(path)
            desk.logbook.problems.clear()
            desk.logbook.merge(journal.gather(path, journal.saved(path), desk.student))
            _to_journal(
                lambda: journal.catch_up(journal.folder_of(path, desk.student), desk.logbook)
            )
    return desk.logbook


def keep(entry: Entry) -> None:
    """If the journal cannot be written, the entry stays in memory and `desk.trouble` says why."""
    with _writing:
        desk.logbook.add(entry)
        if path := notebook_path():
            behind = bool(desk.trouble)
            _to_journal(
                lambda: (
                    journal.catch_up(journal.folder_of(path, desk.student), desk.logbook)
                    if behind
                    else journal.write(journal.folder_of(path, desk.student), entry)
                )
            )


def _to_journal(write: Callable[[], None]) -> None:
    try:
        write()
        desk.trouble = ""
    except LabError as error:
        desk.trouble = str(error)


def show_widget(widget: widgets.Widget, key: str) -> None:
    """Display it in place of the last widget of that key, so that re-running leaks none."""
    if key in desk.shown:
        close(desk.shown[key])
    desk.shown[key] = widget
    if kernel():
        commands()
        bundle = widget._repr_mimebundle_() | {"text/plain": ""}
        display(bundle, raw=True, metadata={"labkit": {"live": os.getpid(), "panel": key}})


def close(widget: widgets.Widget) -> None:
    """`Widget.close` leaves the children, the layout and the style open."""
    parts = [getattr(widget, name, None) for name in ("layout", "style")]
    widget.close()
    for part in filter(None, [*getattr(widget, "children", ()), *parts]):
        close(part)


@cache
def commands() -> Any:
    """JupyterLab's own, which the kernel can ask it to run."""
    from ipylab.commands import CommandRegistry

    return CommandRegistry()
