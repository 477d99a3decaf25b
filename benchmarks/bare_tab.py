"""A tab of Chromium that is driven, but not watched.

Playwright has the page report every network message to it. During a drag that takes a large share
of two cores, which a student's browser does not spend.
"""

import json
import os
import subprocess
import tempfile
import urllib.request
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import websocket
from browser import CHROMIUM, until

FLAGS = (
    "--headless --window-size=1366,900 --remote-debugging-port=0 --no-first-run --disable-quic "
    "--disable-background-networking --disable-component-update --disable-sync"
)


class Tab:
    def __init__(self, socket: websocket.WebSocket) -> None:
        self._socket, self._ids = socket, count()

    def send(self, method: str, **params: Any) -> Any:
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        return json.loads(self._socket.recv()).get("result", {})

    def evaluate(self, script: str) -> Any:
        """Its value, or None if it throws."""
        answer = self.send(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        return None if "exceptionDetails" in answer else answer.get("result", {}).get("value")

    def mouse(self, kind: str, x: float, y: float) -> None:
        """The left button is "Pressed", "Moved" or "Released"."""
        held = {"button": "left", "buttons": int(kind != "Released"), "clickCount": 1}
        self.send("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **held)


@contextmanager
def bare_tab(url: str) -> Iterator[Tab]:
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [CHROMIUM, *FLAGS.split(), *as_root, f"--user-data-dir={profile}", url]
        browser = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        try:
            note = Path(profile, "DevToolsActivePort")
            port = until(lambda: note.exists() and note.read_text(encoding="ascii")).split()[0]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

            def pages() -> list[Any]:
                targets = json.load(direct.open(f"http://127.0.0.1:{port}/json"))
                return [target for target in targets if target["type"] == "page"]

            address = until(pages)[0]["webSocketDebuggerUrl"]
            with closing(websocket.create_connection(address, suppress_origin=True)) as socket:
                yield Tab(socket)
        finally:
            browser.terminate()
            browser.wait()
