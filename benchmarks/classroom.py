"""The memory of a class in which every student runs the report and works in it, all at once.

Each has a server and a kernel, as on a hub. A WebSocket stands in for the browser. The class needs
8 GB; set STUDENTS for another size.
"""

import json
import os
import tempfile
import urllib.request
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import websocket
from browser import Lab
from memory import REPORT, WORK, memory_of, solved_folder
from sliders import Row

STUDENTS = int(os.environ.get("STUDENTS", 20))


def open_report(lab: Lab) -> websocket.WebSocket:
    session = {"path": REPORT, "name": REPORT, "type": "notebook", "kernel": {"name": "python3"}}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    address = f"{lab.url}/api/sessions?token={lab.token}"
    with direct.open(address, json.dumps(session).encode()) as response:
        kernel = json.load(response)["kernel"]["id"]
    channels = f"ws://127.0.0.1:{lab.port}/api/kernels/{kernel}/channels?token={lab.token}"
    return websocket.create_connection(channels, http_no_proxy=["*"], skip_utf8_validation=True)


def execute(socket: websocket.WebSocket, code: str) -> None:
    header = {"msg_id": uuid.uuid4().hex, "msg_type": "execute_request", "version": "5.3"}
    content = {"code": code, "silent": False}
    request = {"header": header, "parent_header": {}, "metadata": {}, "content": content}
    socket.send(json.dumps(request | {"channel": "shell"}))
    while True:
        received = socket.recv()
        if isinstance(received, str):  # the others are pictures
            message = json.loads(received)
            if message["header"]["msg_type"] == "execute_reply":
                assert message["content"]["status"] == "ok", message["content"]
                return


def do_the_report(lab: Lab, socket: websocket.WebSocket) -> None:
    cells = json.loads((lab.folder / REPORT).read_bytes())["cells"]
    for cell in cells:
        if cell["cell_type"] == "code":
            execute(socket, "".join(cell["source"]))
    execute(socket, WORK)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as top, ExitStack() as running:
        labs = []
        for student in range(STUDENTS):
            lab = Lab(None, solved_folder(Path(top, str(student))), "zh")
            lab.options = ["--ServerApp.websocket_ping_interval=0"]  # an idle socket answers none
            labs.append(running.enter_context(lab))
        sockets = [open_report(lab) for lab in labs]
        with ThreadPoolExecutor(STUDENTS) as pool:
            list(pool.map(do_the_report, labs, sockets))
        used = memory_of(*labs)
    each = used.pss / STUDENTS
    work = f"{STUDENTS} students in the report at once"
    yield work, f"{used}; PSS {each:.0f} MB each", "PSS at most 400 MB each", each <= 400
