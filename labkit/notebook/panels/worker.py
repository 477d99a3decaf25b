"""One background thread that does every panel's work, a slice at a time."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

# A task does one slice. It returns the seconds to wait before the next, or None when it is done.
Task = Callable[[], float | None]


@dataclass
class _Turn:
    used: float = 0  # seconds of work since the task was last woken
    due: float = 0


class Worker:
    """The task that has had least time goes next, so a slider never waits for a long sweep."""

    def __init__(self) -> None:
        self._turns: dict[Task, _Turn] = {}
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, name="labkit", daemon=True)

    def wake(self, task: Task, after: float = 0) -> None:
        with self._changed:
            self._turns[task] = _Turn(due=time.monotonic() + after)
            if not self._thread.is_alive():
                self._thread.start()
            self._changed.notify_all()

    def wait(self, task: Task, until: Callable[[], bool] = lambda: False) -> None:
        with self._changed:
            # In short waits, since on Windows an interrupt does not end a long one.
            while task in self._turns and not until():
                self._changed.wait(0.1)

    def _next(self) -> tuple[Task, _Turn]:
        with self._changed:
            while True:
                now = time.monotonic()
                if due := [item for item in self._turns.items() if item[1].due <= now]:
                    return min(due, key=lambda item: item[1].used)
                self._changed.wait(min((t.due - now for t in self._turns.values()), default=None))

    def _work(self) -> None:
        while True:
            task, turn = self._next()
            start = time.monotonic()
            pause = task()
            with self._changed:
                turn.used += time.monotonic() - start
                turn.due = time.monotonic() + (pause or 0)
                if pause is None and self._turns[task] is turn:  # not woken meanwhile
                    del self._turns[task]
                self._changed.notify_all()
            del task  # so that an idle worker keeps no closed panel alive


WORKER = Worker()
