"""A student's folder: choosing it, and opening it in JupyterLab."""

import json
import subprocess
import sys
from itertools import count
from pathlib import Path

from labkit.files import write_whole
from labkit.handout.folder import WELCOME
from labkit.messages import text
from labkit.notebook.records import journal
from labkit.notebook.records.student import remembered

DEFAULT_NAME = "labkit-work"


def owner(folder: Path) -> str:
    student = remembered(folder)
    return f"{student.name} {student.number}".strip() or text("cli.nobody")


def choose_folder() -> Path:
    """On a shared computer, nobody should open another's work without being told."""
    default = Path.home() / DEFAULT_NAME
    folders = sorted(path for path in Path.home().glob(f"{DEFAULT_NAME}*") if path.is_dir())
    if not folders or not sys.stdin.isatty():
        return default
    names = (default.with_name(f"{DEFAULT_NAME}-{n}") for n in count(2))
    answers = {"": folders[0], "n": next(path for path in names if not path.exists())}
    print(text("cli.folders"))
    for index, folder in enumerate(folders, start=1):
        answers[str(index)] = folder
        print(text("cli.folder", index=index, owner=owner(folder), path=folder))
    while (answer := input(text("cli.choose")).strip().lower()) not in answers:
        pass
    return answers[answer]


def launch(folder: Path, lang: str, options: list[str]) -> None:
    """JupyterLab's settings and open tabs are kept in the folder: each student has their own."""
    from jupyterlab.labapp import LabApp

    own = folder.resolve() / journal.FOLDER
    settings = {
        "translation-extension/plugin": {"locale": "zh_CN" if lang == "zh" else "en"},
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    }
    for plugin, values in settings.items():
        file = own / "settings" / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        if not file.exists() or file.read_bytes() != json.dumps(values).encode():
            write_whole(file, json.dumps(values).encode())
    # Compile the training loop while the student reads the welcome page.
    subprocess.Popen(
        [sys.executable, "-c", "from labkit.training.trainer import warm_up; warm_up()"]
    )
    chosen = {
        "ServerApp.root_dir": folder.resolve(),
        "LabApp.default_url": f"/lab/tree/{WELCOME}",
        "LabApp.user_settings_dir": own / "settings",
        "LabApp.workspaces_dir": own / "workspaces",
        "LabApp.extension_manager": "readonly",  # the default one goes online
    }
    given = {option.lstrip("-").partition("=")[0] for option in options}
    LabApp.launch_instance([*(f"--{k}={v}" for k, v in chosen.items() if k not in given), *options])
