"""A student's folder: choosing it, and opening it in JupyterLab."""

import hashlib
import json
import os
import subprocess
import sys
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_runtime_dir

from labkit.files import read_whole, write_whole, writing
from labkit.messages import LabError, text
from labkit.notebook.page import encryption
from labkit.notebook.records.student import FOLDER, last_cover
from labkit.portable import inside

DEFAULT_NAME = "labkit-work"
WARMING = "labkit.notebook.page.warming"
# Windows may hand a local page to an editor. There, no other user can see a command's token.
OPENS_BY_FILE = sys.platform != "win32"


def owner(folder: Path) -> str:
    return last_cover(folder).label or text("cli.nobody")


def _places() -> list[Path]:
    """Work started from a USB stick stays on it, since a lab's computers are often wiped."""
    return [place for place in (inside.stick(), Path.home()) if place]


def work_folders() -> list[Path]:
    found = (sorted(place.glob(f"{DEFAULT_NAME}*")) for place in _places())
    return [path for paths in found for path in paths if path.is_dir()]


def choose_folder() -> Path:
    """On a shared computer, nobody should open another's work without being told."""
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
    """JupyterLab's settings and open tabs are kept in the folder: each student has their own."""
    # Compile the training loop while JupyterLab starts and the student reads the welcome page.
    subprocess.Popen([sys.executable, "-P", "-m", WARMING], stdin=subprocess.DEVNULL)
    from jupyter_server.services.kernels.kernelmanager import MappingKernelManager
    from jupyterlab.labapp import LabApp

    own = folder.resolve() / FOLDER
    settings = {
        "translation-extension/plugin": {"locale": "zh_CN" if lang == "zh" else "en"},
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    }
    for plugin, values in settings.items():
        file = own / "settings" / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        if not file.exists() or file.read_bytes() != json.dumps(values).encode():
            write_whole(file, json.dumps(values).encode())
    first = min((path.name for path in folder.glob("[0-9][0-9]_*.ipynb")), default="")
    chosen: dict[str, object] = {
        "ServerApp.root_dir": folder.resolve(),
        "LabApp.default_url": f"/lab/tree/{quote(first)}",
        "LabApp.user_settings_dir": own / "settings",
        "LabApp.workspaces_dir": own / "workspaces",
        "LabApp.extension_manager": "readonly",  # the default one goes online
    }
    if not OPENS_BY_FILE:
        chosen["ServerApp.use_redirect_file"] = False
    chosen |= encryption.options()
    if inside.is_portable():
        # So that "keep this window open" stays in view.
        chosen |= {"ServerApp.log_level": "WARN", "LabApp.log_level": "WARN"}
        inside.ignore_clicks()
    # A kernel that another Python registered as python3 would lack labkit.
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")
    given = {option.lstrip("-").partition("=")[0] for option in options}
    defaults = [f"--{name}={value}" for name, value in chosen.items() if name not in given]
    # Or each move of a slider would flash "Busy" in the toolbar, the status bar and the tab's icon.
    quiet = [*MappingKernelManager().untracked_message_types, "comm_msg"]
    defaults += [f"--MappingKernelManager.untracked_message_types={kind}" for kind in quiet]
    LabApp.launch_instance([*defaults, *options])
