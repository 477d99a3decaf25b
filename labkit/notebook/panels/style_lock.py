"""Keeps labkit's pictures in labkit's style, whatever style a student's cell has chosen."""

import threading
from collections.abc import Mapping
from typing import Any

import matplotlib


class StyleLock:
    """A lock for drawing. The thread that holds it reads `style` in place of `rcParams`.

    matplotlib's own `rc_context` would not do, because it acts on every thread. Panels are drawn
    while cells run, so it would restyle a student's plot, or undo their `plt.style.use`.
    """

    def __init__(self, style: Mapping[str, Any]) -> None:
        self._lock = threading.RLock()
        self._holders: list[int] = []  # the holding thread's id, once for each nested `with`
        settings: Any = dict(matplotlib.rcParamsDefault) | dict(matplotlib.RcParams(style))
        del settings["backend"]
        holders = self._holders
        usual: Any = type(matplotlib.rcParams)

        class ByThread(usual):
            def __getitem__(self, key: str) -> Any:
                if threading.get_ident() in holders and key in settings:
                    return settings[key]
                return super().__getitem__(key)

        matplotlib.rcParams.__class__ = ByThread

    def __enter__(self) -> None:
        self._lock.acquire()
        self._holders.append(threading.get_ident())

    def __exit__(self, *_: object) -> None:
        self._holders.pop()
        self._lock.release()
