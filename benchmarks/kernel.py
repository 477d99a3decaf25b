"""Start-up, memory and long runs, as the kernel sees them."""

import gc
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from time import perf_counter

import psutil
from training import Row, best, timer

import labkit as lk
from labkit.notebook.panels import recording

FIRST_PANEL = """
import time, labkit as lk
explore, data, began = lk.explore, lk.load("table1"), time.perf_counter()
panel = explore(data)
assert panel.picture.value
print(time.perf_counter() - began)
panel.wait()
print(time.perf_counter() - began)
"""


def python(code: str, **environment: str) -> bytes:
    return subprocess.check_output([sys.executable, "-c", code], env=os.environ | environment)


def start_up() -> Iterator[Row]:
    codes = (
        "import labkit",
        "from labkit import setup, explore",
        "import numpy, matplotlib, ipywidgets",
    )
    bare, used, theirs = best(*(timer(partial(python, code)) for code in codes))
    measured = f"{used / theirs:.1f}×; the import alone is "
    measured += f"{bare / theirs:.2f}× ({bare:.2f} s against {theirs:.2f})"
    target = "at most 1.3× numpy, matplotlib and ipywidgets"
    work = "`import labkit`, with what the first panel then imports"
    yield work, measured, target, used <= 1.3 * theirs
    with tempfile.TemporaryDirectory() as empty:
        first, trained = map(float, python(FIRST_PANEL, NUMBA_CACHE_DIR=empty).split())
    measured = f"a picture after {first:.1f} s; compiled and trained after {trained:.1f} s"
    yield "The first panel after an install", measured, "no wait for numba", first < trained / 3


def memory() -> Row:
    panel, sizes = lk.explore(lk.load("table1"), name="memory"), []
    for move in range(1, 1201):
        panel.set(alpha=move % 90 / 100, hidden=1 + move % 32)
        assert panel.result
        if move in (200, 1200):
            gc.collect()
            sizes.append(psutil.Process().memory_info().rss / 1e6)
    before, after = sizes
    measured = f"{after / before:.3f}× ({after:.0f} MB against {before:.0f})"
    return "Memory over 1,000 slider moves", measured, "flat: at most 1.02×", after <= 1.02 * before


def long_run() -> Row:
    def drawn_and_recorded(epochs: int) -> float:
        panel = lk.explore(lk.load("table1"), lk.Settings(max_epochs=epochs, epsilon=0))
        panel.wait()
        job, times = panel._scheduler.job, []
        assert job and job.result.epochs == epochs
        for _ in range(9):
            began = perf_counter()
            recording.record(panel.name, job, job.values, panel._canvas, student="0001")
            times.append(perf_counter() - began)
        return min(times)

    short, long = map(drawn_and_recorded, (1000, 1_000_000))
    measured = f"{long / short:.2f}× ({long * 1e3:.0f} ms against {short * 1e3:.0f})"
    work = "Drawing and recording 1,000,000 epochs"
    return work, measured, "as quick as 1,000: at most 1.2×", long <= 1.2 * short


def rows() -> Iterator[Row]:
    yield from start_up()
    yield memory()
    yield long_run()
