"""Many runs at once, on all cores, in slices short enough for a panel to stay responsive."""

import os
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter
from typing import TypeVar

from labkit.training.progress import SLICE_SECONDS
from labkit.training.trainer import Training

T = TypeVar("T")

# A job does a little work each time it is sent a deadline, and returns its result.
Job = Generator[None, float, T]

WORKERS = min(os.cpu_count() or 1, 8)


def advancing(training: Training, until: int, deadline: float) -> Job[float]:
    """Train up to epoch `until` as part of a job, pausing at each deadline.

    Returns the deadline that holds when it ends.
    """
    while training.epochs < until and not training.done:
        if perf_counter() >= deadline:
            deadline = yield
        training.advance_for(deadline - perf_counter(), until)
    return deadline


def work_through(
    jobs: Sequence[Callable[[], Job[T]]], workers: int = WORKERS
) -> Generator[dict[int, T], None, None]:
    """After each slice, the results so far by the job's index. Between slices nothing runs."""
    waiting = deque((index, job()) for index, job in enumerate(jobs))
    for _, job in waiting:
        next(job)  # to where it waits for its first deadline
    results: dict[int, T] = {}

    def work(deadline: float) -> None:
        """One thread's share of a slice: advance waiting jobs until the deadline."""
        while True:
            try:
                index, job = waiting.popleft()
            except IndexError:
                return
            try:
                job.send(deadline)
                waiting.appendleft((index, job))
                return
            except StopIteration as end:
                results[index] = end.value
            if perf_counter() >= deadline:
                return

    # The compiled loop releases the GIL, so threads are enough.
    with ThreadPoolExecutor(workers) as pool:
        seconds = SLICE_SECONDS  # at first, since a slider is waiting for its picture
        while waiting:
            list(pool.map(work, [perf_counter() + seconds] * workers))
            seconds = 3 * SLICE_SECONDS
            yield dict(results)
