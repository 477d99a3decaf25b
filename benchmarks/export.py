"""How long a finished report takes to export and to hand in."""

import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Iterator
from pathlib import Path

from student import COMPLETE, finish

from labkit.export.fragments import work_html
from labkit.export.report import render
from labkit.reading.work import read_work

SECONDS = 5
CLASS, BATCH = 300, 20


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
        notebook = finish(folder, "zh", "张三", "0001", solved=True, moves=COMPLETE)
        work = read_work(notebook)
        records = len(work.logbook.records())
        jobs = {
            f"report --to {to}": ["report", notebook, "--to", to] for to in ("pdf", "docx", "html")
        }
        for name, arguments in (jobs | {"submit": ["submit", folder]}).items():
            took = command(*arguments)
            job = f"`labkit {name}`, a report with {records} records"
            yield job, f"{took:.1f} s", f"under {SECONDS} s", took < SECONDS
        pdf = min(timeit.repeat(lambda: render(work, "pdf"), number=1, repeat=3))
        pages = timeit.timeit(lambda: work_html([work] * BATCH), number=CLASS // BATCH)
        share = pages / CLASS / pdf
        job = f"A student's answers as HTML, in a class of {CLASS}, against one PDF"
        yield job, f"{share:.2f}×", "under 0.1×", share < 0.1
