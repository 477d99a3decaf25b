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
    """It appears only if the work is long. Loop over it, or without `things`, call `update`."""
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
    """The last of a series of partial results, or after Ctrl+C the last that was complete."""
    latest = next(steps)
    bar = progress_bar(label, total=how_far(latest)[1])
    with suppress(KeyboardInterrupt), bar, closing(steps):
        for latest in steps:
            bar.update(how_far(latest)[0] - bar.n)
    return latest
