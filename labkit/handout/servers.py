"""Which Jupyter servers are using a course folder. Each leaves a note there, under its process id.

The notes are in the folder, so that they are found whoever started the server, and however.
"""

import atexit
import json
import os
import socket
import time
from contextlib import suppress
from pathlib import Path

import psutil

from labkit.files import delete, write_whole
from labkit.messages import LabError
from labkit.storage.student import FOLDER

NOTES = Path(FOLDER, "servers")
CLOCK_SLACK = 5  # seconds by which a process may seem younger than it is


def note_server(folder: Path) -> None:
    """Leave a note in the folder that this process serves it, until the process ends."""
    own = folder / NOTES / str(os.getpid())
    with suppress(OSError, LabError):  # a folder that is read-only cannot be updated either
        if _is_live(own, folder):
            return
        for note in (folder / NOTES).glob("[0-9]*"):
            if not _is_live(note, folder):
                delete(note)
        write_whole(own, json.dumps({"place": _place(folder), "time": time.time()}).encode())
        atexit.register(_withdraw, own)


def is_served(folder: Path) -> bool:
    """Whether a server other than this process is using the folder."""
    notes = (folder / NOTES).glob("[0-9]*")
    return any(note.name != str(os.getpid()) and _is_live(note, folder) for note in notes)


def _place(folder: Path) -> str:
    """This computer's name and the folder's path, as a server's note gives them.

    A note that came along with a copy of the folder, or on a USB stick, names another place.
    """
    return f"{socket.gethostname()}:{os.path.normcase(folder.resolve())}"


def _is_live(note: Path, folder: Path) -> bool:
    """Whether the server that left this note is still running on this folder.

    The note is named after its process id. A process that began later has only inherited that id.
    """
    try:
        said, process = json.loads(note.read_bytes()), psutil.Process(int(note.name))
        is_same = process.create_time() <= said["time"] + CLOCK_SLACK
        is_running = process.status() != psutil.STATUS_ZOMBIE
        return is_same and is_running and said["place"] == _place(folder)
    except (OSError, ValueError, KeyError, TypeError, psutil.Error):
        return False


def _withdraw(note: Path) -> None:
    """Delete this server's note from the folder, as the server ends."""
    with suppress(OSError):
        note.unlink()
