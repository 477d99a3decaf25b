"""Long work goes in short slices, shows its progress, and on an interrupt keeps what it has."""

import sys
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from operator import attrgetter
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")

SLICE_SECONDS = 0.01  # of work between partial results
GLANCE_SECONDS = 0.002  # before the first of them, for which a dragged slider is waiting
QUIET_SECONDS = 1.0


def progress_bar(label: str, things: Iterable[Any] | None = None, total: int | None = None) -> Any:
    """A progress bar that appears only if the work is long.

    Loop over it or, without `things`, call its `update`.
    """
    return tqdm(
        things,
        desc=label,
        total=total,
        delay=QUIET_SECONDS,
        leave=False,
        file=sys.stdout,  # Jupyter shows stderr in red
        bar_format="{desc} {n:,}/{total:,} |{bar:20}| {elapsed} + {remaining}",
        ascii=True,
        miniters=0,
        mininterval=0.25,
    )


def finish(
    steps: Generator[T, None, None],
    label: str,
    how_far: Callable[[T], tuple[int, int]] = attrgetter("finished", "total"),
) -> T:
    """Run through a series of partial results with a progress bar, and return the last.

    After Ctrl+C that is the last that was complete. `how_far` gives a result's finished and
    total amounts of work.
    """
    latest = next(steps)
    _, total = how_far(latest)
    bar = progress_bar(label, total=total)
    with suppress(KeyboardInterrupt), bar, closing(steps):
        for latest in steps:
            finished, _ = how_far(latest)
            bar.update(finished - bar.n)
    return latest
