"""The kernel's end of its talk with the plugin in `plugin/`. docs/developing.md lists the messages.

Every open tab hears what the kernel sends, so a request names the one tab that is to act. Where no
plugin runs, as in VS Code, nothing answers and `tabs` stays empty.
"""

from collections.abc import Callable
from functools import cache
from itertools import count
from typing import Any

import comm
from IPython import get_ipython

from labkit.storage.ipynb import Json, dig

COMM_ID = "labkit"  # fixed, so that a page finds it again after a reload

tabs: set[str] = set()  # those whose plugin has spoken
_handlers: dict[str, list[Callable[[Json], None]]] = {}
_awaited: dict[int, Callable[[str], None] | None] = {}
_requests = count()


def kernel() -> Any:
    """The running Jupyter kernel, or None in a script."""
    return getattr(get_ipython(), "kernel", None)


def request() -> Json:
    """The message that the kernel is handling: a cell to run, or a widget's news."""
    return kernel().get_parent() if kernel() else {}


def sender() -> str:
    """The id of the tab that sent the message which the kernel is handling."""
    return dig(request(), "header", "session", kind=str)


def sent_at() -> float:
    """When that message left its tab, in seconds by the tab's clock. The kernel may be lagging."""
    return request()["header"]["date"].timestamp()


def on(kind: str) -> Callable[[Callable[[Json], None]], Callable[[Json], None]]:
    """Register a function for the plugin's messages of one kind."""

    def register(handler: Callable[[Json], None]) -> Callable[[Json], None]:
        _handlers.setdefault(kind, []).append(handler)
        return handler

    return register


def send(kind: str, **content: Any) -> None:
    """Send a message of that kind to the plugin in every open tab."""
    if kernel():
        channel().send({"kind": kind, **content})


def save(tab: str, then: Callable[[str], None] | None = None, everything: bool = False) -> None:
    """Ask a tab to save this notebook and, with `everything`, the others that it has open.

    `then` is called when the tab answers, with "" or with the reason why the save failed.
    """
    number = next(_requests)
    _awaited[number] = then
    send("save", tab=tab, number=number, everything=everything)


@on("saved")
def _saved(message: Json) -> None:
    """Pass a tab's answer on to whoever asked it to save."""
    if then := _awaited.pop(message["number"], None):
        then(message["error"])


def receive(message: Json) -> None:
    """Pass a message from the plugin to the handlers for every kind ("*") and for its own."""
    tabs.add(message["header"]["session"])
    data = message["content"]["data"]
    for handler in [*_handlers.get("*", []), *_handlers.get(data["kind"], [])]:
        handler(data)


@cache
def channel() -> Any:
    """The comm over which the kernel and the plugin talk.

    It is never announced, since a page without the plugin would answer by closing it.
    """
    made = comm.create_comm(target_name=COMM_ID, comm_id=COMM_ID, primary=False)
    made.on_msg(receive)
    comm.get_comm_manager().register_comm(made)
    return made
