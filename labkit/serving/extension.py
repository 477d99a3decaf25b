"""What Jupyter Server does for a course folder, whether `labkit start`, a hub or a user began it.

Jupyter calls `_link...` while the server's settings can still change, and `_load...` after that.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from traitlets import Enum, Unicode
from traitlets.config import Config, Configurable

from labkit.handout import hub
from labkit.handout.folder import DEFAULT_NAME, language_of
from labkit.handout.servers import note_server
from labkit.messages import LANGUAGES, LabError
from labkit.reading.versions import handed_out
from labkit.serving import corrections
from labkit.serving.settings import encrypt_kernels, keep_quiet_in_drags, set_up_lab


class Labkit(Configurable):
    """The extension's options, as in --Labkit.course=/srv/labkit/course.zip."""

    course = Unicode(help="The hub's zip, from which the student's folder is filled.", config=True)
    lang = Enum(
        LANGUAGES,
        default_value=None,
        allow_none=True,
        help="JupyterLab's language. By default it is that of the folder's notebooks.",
        config=True,
    )


def _link_jupyter_server_extension(server: Any) -> None:
    """Give a server that opens on a course folder its settings. Any other is left alone."""
    options = Labkit(parent=server)
    if options.course:
        _enter_work_folder(server, Path(options.course))
    folder = Path(server.root_dir)
    if not (handed_out(folder) or options.lang):
        return
    note_server(folder)
    keep_quiet_in_drags(server)
    encrypt_kernels(server)
    try:
        set_up_lab(server, folder, options.lang or language_of(folder) or "en")
    except LabError as error:  # a folder that is read-only must still open
        server.log.warning("labkit: %s", error)
    # A kernel that another Python registered as python3 would lack labkit.
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")
    # Compile the training loop while JupyterLab starts and the student reads the welcome page.
    warming = [sys.executable, "-P", "-m", "labkit.notebook.page.warming"]
    subprocess.Popen(warming, stdin=subprocess.DEVNULL)


def _enter_work_folder(server: Any, course: Path) -> None:
    """On a hub: fill or correct the student's work folder, and make it the server's root.

    This process is the student's own, so the files that it writes are theirs.
    """
    folder = Path(server.root_dir, DEFAULT_NAME)
    try:
        hub.prepare(folder, course)
    except LabError as error:  # the page meets it too, and tells the student
        server.log.error("labkit: %s", error)
    if folder.is_dir():
        # Through the config, or a hub's `notebook_dir` would be applied again afterwards.
        server.update_config(Config(ServerApp={"root_dir": str(folder)}))


def _load_jupyter_server_extension(server: Any) -> None:
    """Note each course folder that the server uses and, on a hub, offer its corrections."""
    contents = server.contents_manager
    if not hasattr(contents, "atomic_writing"):
        return  # its notebooks are not files

    async def note_use(logger: Any, schema_id: str, data: dict) -> None:
        """A course folder may lie anywhere below the server's own."""
        path = Path(contents.root_dir, data["path"].strip("/"))
        if path.suffix == ".ipynb" and handed_out(path.parent):
            note_server(path.parent)

    server.event_logger.add_listener(schema_id=contents.event_schema_id, listener=note_use)
    if course := Labkit(parent=server).course:
        corrections.offer(server, Path(course))
