"""How long a finished report takes to export and to hand in."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from student import finish

from labkit.notebook.work.reading import read_work

SECONDS = 5
# With one record of each other panel, these make a report of 30.
MOVES = {
    "eta": [{"eta": eta} for eta in (0.01, 0.03, 0.1, 0.3, 1)],
    "alpha": [{"alpha": alpha} for alpha in (0, 0.3, 0.5, 0.7, 0.9)],
    "hidden": [{"hidden": nodes} for nodes in (1, 2, 3, 4, 6, 8, 12)],
}


def command(*arguments: str | Path) -> float:
    """The best of three, each in a new process, so Python's start and the imports count."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "labkit", *arguments], check=True, capture_output=True
        )
        times.append(time.perf_counter() - start)
    return min(times)


def rows() -> Iterator[tuple[str, str, str, bool]]:
    with tempfile.TemporaryDirectory() as folder:
        notebook = finish(folder, "zh", "张三", "0001", moves=MOVES)
        records = len(read_work(notebook).logbook.records())
        jobs = {
            f"report --to {to}": ["report", notebook, "--to", to] for to in ("pdf", "docx", "html")
        }
        for name, arguments in (jobs | {"submit": ["submit", folder]}).items():
            took = command(*arguments)
            work = f"`labkit {name}`, a report with {records} records"
            yield work, f"{took:.1f} s", f"under {SECONDS} s", took < SECONDS
