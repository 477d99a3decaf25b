"""A student's folder: choosing it, and opening it in JupyterLab."""

import hashlib
import json
import os
import sys
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_runtime_dir

from labkit.files import read_whole, write_whole, writing
from labkit.handout.folder import DEFAULT_NAME
from labkit.messages import LabError, text
from labkit.portable import inside
from labkit.storage.student import last_cover

# Windows may hand a local page to an editor. There, no other user can see a command's token.
OPENS_BY_FILE = sys.platform != "win32"


def owner(folder: Path) -> str:
    """The name and number on the latest cover in a work folder, or words for nobody's."""
    return last_cover(folder).label or text("cli.nobody")


def _places() -> list[Path]:
    """Where work folders are kept: on the USB stick that labkit runs from, if any, and at home.

    The stick comes first, since a lab's computers are often wiped.
    """
    return [place for place in (inside.stick(), Path.home()) if place]


def work_folders() -> list[Path]:
    found = (sorted(place.glob(f"{DEFAULT_NAME}*")) for place in _places())
    return [path for paths in found for path in paths if path.is_dir()]


def choose_folder() -> Path:
    """Ask at the terminal which work folder to open, or whether to begin a new one.

    On a shared computer, nobody should open another's work without being told.
    """
    default, folders = _places()[0] / DEFAULT_NAME, work_folders()
    if not folders or not sys.stdin.isatty():
        return default
    names = (default.with_name(f"{DEFAULT_NAME}-{n}") if n > 1 else default for n in count(1))
    answers = {"": folders[0], "n": next(path for path in names if not path.exists())}
    print(text("cli.folders"))
    for index, folder in enumerate(folders, start=1):
        answers[str(index)] = folder
        print(text("cli.folder", index=index, owner=owner(folder), path=folder))
    while (answer := input(text("cli.choose")).strip().lower()) not in answers:
        pass
    return answers[answer]


def current_folder() -> Path:
    """Where a command that was given no folder works."""
    return Path() if any(Path().glob("*.ipynb")) else choose_folder()


def _note(folder: Path, suffix: str) -> Path:
    """The path of this folder's lock file or pid file, in Jupyter's runtime folder."""
    name = hashlib.sha256(os.fsencode(os.path.normcase(folder.resolve()))).hexdigest()[:16]
    return Path(jupyter_runtime_dir(), f"labkit-{name}{suffix}")


@contextmanager
def claim(folder: Path) -> Iterator[bool]:
    """Whether no other `labkit start` has the folder. The system frees the lock after a crash."""
    path = _note(folder, ".lock")
    lock = FileLock(path)
    with writing(path), suppress(Timeout):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire(blocking=False)
        write_whole(_note(folder, ".pid"), b"%d" % os.getpid())
    try:
        yield lock.is_locked
    finally:
        lock.release()


@contextmanager
def closed(folder: Path | None) -> Iterator[Path]:
    """Keep JupyterLab out of the folder: an open page would save over what is changed there."""
    folder = folder or current_folder()
    with claim(folder) as free:
        if not free:
            raise LabError("cli.close_first", path=folder.resolve())
        yield folder


def is_open(folder: Path) -> bool:
    """Whether a running `labkit start` has this folder open."""
    with claim(folder) as free:
        return not free


def reopen(folder: Path) -> None:
    """Show the JupyterLab that has the folder. One that is still starting will show itself."""
    try:
        pid = int(read_whole(_note(folder, ".pid")))
        server = json.loads(read_whole(Path(jupyter_runtime_dir(), f"jpserver-{pid}.json")))
    except (FileNotFoundError, ValueError):
        print(text("cli.still_starting", path=folder))
        return
    address = f"{server['url']}lab?token={server['token']}"
    print(text("cli.already_open", path=folder, owner=owner(folder), address=address))
    page = Path(jupyter_runtime_dir(), f"jpserver-{pid}-open.html")
    webbrowser.open(page.resolve().as_uri() if OPENS_BY_FILE else address)


def launch(folder: Path, lang: str, options: list[str]) -> None:
    """Start JupyterLab. The server extension, in `serving/`, gives it the course's settings."""
    from jupyterlab.labapp import LabApp

    chosen: dict[str, object] = {"ServerApp.root_dir": folder.resolve(), "Labkit.lang": lang}
    if not OPENS_BY_FILE:
        chosen["ServerApp.use_redirect_file"] = False
    if inside.is_portable():
        # So that "keep this window open" stays in view.
        chosen |= {"ServerApp.log_level": "WARN", "LabApp.log_level": "WARN"}
        inside.ignore_clicks()
    given = {option.lstrip("-").partition("=")[0] for option in options}
    defaults = [f"--{name}={value}" for name, value in chosen.items() if name not in given]
    LabApp.launch_instance([*defaults, *options])
