"""Ends the kernel of a course notebook that has been closed, since each takes 100 MB or more.

JupyterLab leaves a kernel running when its notebook is closed. A course notebook needs none then:
its records, predictions and sliders are in the journal, and running it brings its panels back.
The server watches for such a kernel, and asks it what it still holds before ending it.
"""

import sys
import threading
import time
from pathlib import Path
from queue import Empty
from typing import Any

from jupyter_core.utils import ensure_async
from tornado.ioloop import PeriodicCallback

from labkit.messages import LabError
from labkit.reading.versions import declared
from labkit.storage.ipynb import dig, read_notebook

# How long a kernel may have no tab, unless ServerApp.tornado_settings has `labkit_closed_seconds`.
CLOSED_SECONDS = 30
LOOKS = 6  # at the kernels, in that time
ANSWER_SECONDS = 10
CHECKLIST_THREAD = "labkit-checklist"  # the name of a thread that exports or hands in

# What a kernel can answer.
WORKING = "working"  # it is asked again later
HOLDING = "holding"  # what only a student who comes back can settle
FREE = "free"
QUESTION = f"__import__('importlib').import_module('{__name__}').kernel_state()"


def kernel_state() -> str:
    """Whether the kernel that runs this is WORKING, HOLDING something unsaved, or FREE to end.

    It imports no part of labkit that the notebook has not used.
    """
    worker = sys.modules.get("labkit.notebook.panels.worker")
    handing_in = any(thread.name == CHECKLIST_THREAD for thread in threading.enumerate())
    if handing_in or (worker and worker.WORKER.has_work()):
        return WORKING
    session = sys.modules.get("labkit.notebook.page.session")
    if session and (session.state.unwritten or session.state.removed):
        return HOLDING
    return FREE


class IdleKernels:
    """Watches the server's kernels, and ends each whose course notebook has been closed."""

    def __init__(self, server: Any) -> None:
        self.server = server
        self.closed_since: dict[str, float] = {}  # by the kernel's id
        # Kernels to leave until a tab has had them again. A question counts as the student's
        # activity, so asking on and on would keep a hub from stopping an abandoned server.
        self.spared: set[str] = set()
        self.seconds = float(server.web_app.settings.get("labkit_closed_seconds", CLOSED_SECONDS))

    def start(self) -> None:
        timer = PeriodicCallback(self.look, 1000 * self.seconds / LOOKS)
        self.server.io_loop.add_callback(timer.start)

    async def look(self) -> None:
        """Note which kernels have no tab, and try to end those that have had none for long."""
        sessions = await self.server.session_manager.list_sessions()
        closed = [each["kernel"]["id"] for each in sessions if self.is_closed(each["kernel"]["id"])]
        now = time.monotonic()
        self.closed_since = {kernel: self.closed_since.get(kernel, now) for kernel in closed}
        self.spared &= set(closed)
        for session in sessions:
            kernel = session["kernel"]["id"]
            alone = closed.count(kernel) == 1  # no console or other notebook shares the kernel
            due = alone and now - self.closed_since[kernel] >= self.seconds
            if due and kernel not in self.spared:
                await self.end_if_free(session)

    def is_closed(self, kernel: str) -> bool:
        """Whether no tab is connected to the kernel, and no cell is running in it."""
        kernels = self.server.kernel_manager
        if kernel not in kernels:
            return False
        model = kernels.kernel_model(kernel)
        return model["connections"] == 0 and model["execution_state"] != "busy"

    async def end_if_free(self, session: dict[str, Any]) -> None:
        """End the session's kernel, unless it is at work or holds something unsaved."""
        kernel = session["kernel"]["id"]
        state = await self.ask(kernel) if self.is_course_notebook(session["path"]) else HOLDING
        if state == HOLDING:
            self.spared.add(kernel)
        # A tab may have come while the kernel was answering.
        elif state == FREE and self.server.kernel_manager.kernel_model(kernel)["connections"] == 0:
            self.server.log.info("labkit ends the kernel of %s, which is closed", session["path"])
            await ensure_async(self.server.session_manager.delete_session(session["id"]))

    def is_course_notebook(self, path: str) -> bool:
        """Whether the file is a lesson. Any other notebook keeps its kernel and its variables."""
        try:
            notebook = read_notebook(Path(self.server.contents_manager.root_dir, path))
        except LabError:
            return False
        lesson, _ = declared(notebook)
        return bool(lesson)

    async def ask(self, kernel: str) -> str:
        """The kernel's `kernel_state`. A kernel that cannot run it is not one of labkit's."""
        client = self.server.kernel_manager.get_kernel(kernel).client()
        client.start_channels(iopub=False, stdin=False, hb=False, control=False)
        try:
            client.execute("", silent=True, user_expressions={"state": QUESTION})
            reply = await client.get_shell_msg(timeout=ANSWER_SECONDS)
        except Empty:
            return WORKING
        finally:
            client.stop_channels()
        said = dig(reply, "content", "user_expressions", "state", "data", "text/plain", kind=str)
        return said.strip("'") or HOLDING
