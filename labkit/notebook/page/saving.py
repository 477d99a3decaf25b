"""Asking JupyterLab to save. The kernel gets no answer, so it watches the file.

While one save is under way, JupyterLab ignores Save, and Save All raises a "File Changed" dialog.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from labkit.messages import LabError
from labkit.notebook.page import session
from labkit.notebook.panels.worker import WORKER
from labkit.notebook.records.outputs import logbook_of, previous_copy, read_notebook

PAUSE = 1.5  # seconds before asking again
CHECKS = 4  # that a record has reached the file
PATIENCE = 20  # seconds
SETTLE = 0.7  # seconds from the writing of a file until the browser has heard of it


def save_records() -> None:
    if session.kernel():
        session.commands().execute("docmanager:save")
        session.desk.save_checks = CHECKS
        WORKER.wake(_check_records, after=PAUSE)


def _check_records() -> float | None:
    desk = session.desk
    desk.save_checks -= 1
    with suppress(LabError, OSError):  # the file is being written
        path = session.notebook_path()
        if desk.trouble or not path or not logbook_of(read_notebook(path)).is_behind(desk.logbook):
            return None
        session.commands().execute("docmanager:save")
    return PAUSE if desk.save_checks > 0 else None


def save_notebook(then: Callable[[bool], None], everything: bool = False) -> None:
    """Tell `then` whether it was written. With `everything`, all open notebooks are then saved
    again, so that none can lack what was typed before this call."""
    path = session.notebook_path()
    if not (path and session.kernel()):
        return then(False)

    def work() -> None:
        saved = _written(path, "docmanager:save", again_after=PAUSE)
        if saved and everything:
            time.sleep(SETTLE)
            saved = _written(path, "docmanager:save-all", again_after=PATIENCE)
            _wait_for_quiet(path.parent)
        then(saved)

    threading.Thread(target=work, daemon=True).start()


def _wait_for_quiet(folder: Path) -> None:
    """Save All writes the notebooks in turn, and the kernel cannot know which are open."""
    before, deadline = None, time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        now = {path: session.modified(path) for path in folder.glob("[!.]*.ipynb")}
        if now == before:
            return
        before = now
        time.sleep(SETTLE)


def _written(path: Path, command: str, again_after: float) -> bool:
    before, due = session.modified(path), time.monotonic()
    deadline = due + PATIENCE
    while session.modified(path) == before or previous_copy(path).exists():
        if (now := time.monotonic()) >= deadline:
            return False
        if now >= due:
            session.commands().execute(command)
            due = now + again_after
        time.sleep(0.05)
    return True
