"""One background thread that does every panel's work, a slice at a time."""

import sys
import threading
import time
import weakref
from collections.abc import Callable
from dataclasses import dataclass

# A task does one slice. It returns the seconds to wait before the next, or None when it is done.
Task = Callable[[], float | None]
FAVOUR = 20  # times as much of the worker's time goes to a panel that is on screen
SWITCH = 0.0005  # seconds that a message waits for the GIL, in each of the kernel's three threads


@dataclass
class _Turn:
    """A task's claim on the worker: how much time it has had, and when it may next run."""

    used: float = 0  # seconds of work since the task was last woken
    due: float = 0


class Worker:
    """Runs tasks in turns on one thread.

    The task that has had least time goes next, so a slider never waits for a long sweep.
    """

    def __init__(self) -> None:
        self._turns: dict[Task, _Turn] = {}
        self._favoured: list[weakref.WeakMethod] | None = None  # None until a page has said
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, name="labkit", daemon=True)

    def wake(self, task: Task) -> None:
        """Give the task a turn soon, as if it had had no time yet."""
        with self._changed:
            self._turns[task] = _Turn()
            if not self._thread.is_alive():
                sys.setswitchinterval(SWITCH)
                self._thread.start()
            self._changed.notify_all()

    def favour(self, tasks: list[Task]) -> None:
        """Give most of the time to these tasks, whose panels are on screen."""
        with self._changed:
            self._favoured = [weakref.WeakMethod(task) for task in tasks]
            for task in self._turns.keys() & tasks:
                self._turns[task].used = 0

    def is_favoured(self, task: Task) -> bool:
        """Whether the task's panel is on screen. Until a page has said which are, all count."""
        return self._favoured is None or any(task == each() for each in self._favoured)

    def has_work(self) -> bool:
        return bool(self._turns)

    def wait(self, task: Task, until: Callable[[], bool] = lambda: False) -> None:
        """Block until the task is done, or `until` comes true."""
        with self._changed:
            # In short waits, since on Windows an interrupt does not end a long one.
            while task in self._turns and not until():
                self._changed.wait(0.1)

    def _next(self) -> tuple[Task, _Turn]:
        """Wait until some task is due, and return the one that has had least time."""
        with self._changed:
            while True:
                now = time.monotonic()
                due = [task for task, turn in self._turns.items() if turn.due <= now]
                if due:
                    task = min(due, key=lambda task: self._turns[task].used)
                    return task, self._turns[task]
                delays = [turn.due - now for turn in self._turns.values()]
                self._changed.wait(min(delays, default=None))

    def _work(self) -> None:
        """The thread's endless loop: run the next task's slice, and note the time that it took."""
        while True:
            task, turn = self._next()
            start = time.perf_counter()
            pause = task()
            with self._changed:
                seconds = time.perf_counter() - start
                turn.used += seconds / FAVOUR if self.is_favoured(task) else seconds
                turn.due = time.monotonic() + (pause or 0)
                if pause is None and self._turns[task] is turn:  # not woken meanwhile
                    del self._turns[task]
                self._changed.notify_all()
            del task  # so that an idle worker keeps no closed panel alive


WORKER = Worker()
