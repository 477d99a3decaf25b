"""JupyterLab's settings for a course folder. An option that the user has given is left as it is."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

import zmq
from jupyter_server.services.kernels.kernelmanager import MappingKernelManager

from labkit.files import write_whole
from labkit.handout.course import LESSONS
from labkit.storage.student import FOLDER

LAB_URL = "/lab"  # where JupyterLab opens unless it is told otherwise


def keep_quiet_in_drags(server: Any) -> None:
    """Keep a slider's moves from flashing "Busy" in the toolbar, the status bar and the tab."""
    usual = MappingKernelManager().untracked_message_types
    server.config.MappingKernelManager.setdefault("untracked_message_types", [*usual, "comm_msg"])


def encrypt_kernels(server: Any) -> None:
    """Encrypt what the server and its kernels exchange, or each kernel warns of eavesdropping.

    An older Jupyter Server, or a pyzmq without CurveZMQ, cannot.
    """
    if zmq.has("curve") and hasattr(MappingKernelManager, "transport_encryption"):
        server.config.MappingKernelManager.setdefault("transport_encryption", "auto")


def set_up_lab(server: Any, folder: Path, lang: str) -> None:
    """Open JupyterLab on the first lesson, in that language.

    Its settings and open tabs are kept in the folder, so that each student has their own.
    """
    points = server.extension_manager.extension_points
    if "lab" not in points:
        return
    if first := min((path.name for path in folder.glob(LESSONS)), default=""):
        # A hub's own extension has copied JupyterLab's address by now.
        for app in (server, *(point.app for point in points.values() if point.app)):
            if app.default_url == LAB_URL:
                app.default_url = f"{LAB_URL}/tree/{quote(first)}"

    lab, own = points["lab"].app, folder / FOLDER
    _write_settings(own / "settings", lang)
    chosen = {
        "user_settings_dir": str(own / "settings"),
        "workspaces_dir": str(own / "workspaces"),
        "extension_manager": "readonly",  # the default one goes online
    }
    for name, value in chosen.items():
        if name not in lab.config.LabApp:
            setattr(lab, name, value)


def _write_settings(place: Path, lang: str) -> None:
    """Write JupyterLab's own settings files: the menus' language, and no news or update checks."""
    settings = {
        "translation-extension/plugin": {"locale": "zh_CN" if lang == "zh" else "en"},
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    }
    for plugin, values in settings.items():
        file = place / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        if not file.exists() or file.read_bytes() != json.dumps(values).encode():
            write_whole(file, json.dumps(values).encode())
