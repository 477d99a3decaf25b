"""Who gets the worker's time, by a clock that only the tasks advance."""

import time
from types import SimpleNamespace

from labkit.notebook.panels import worker


class Task:
    def __init__(self, turns):
        self.turns, self.left = turns, 200

    def work(self):
        self.turns.append(self)
        self.left -= 1
        return 0 if self.left else None


def test_the_panel_on_screen_finishes_first_and_the_other_is_not_starved(monkeypatch):
    turns, serving = [], worker.Worker()
    clock = SimpleNamespace(perf_counter=lambda: len(turns), monotonic=time.monotonic)
    monkeypatch.setattr(worker, "time", clock)
    unseen, seen = Task(turns), Task(turns)
    serving.favour([seen.work])
    with serving._changed:  # so that both are there before the first turn
        serving.wake(unseen.work)
        serving.wake(seen.work)
    serving.wait(unseen.work)
    last = max(i for i, task in enumerate(turns) if task is seen)
    assert len(turns) == 400 and 9 <= turns[:last].count(unseen) <= 11
