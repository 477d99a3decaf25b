"""From the start command until a slider answers, beside the same in JupyterLab without labkit.

The difference between the two is labkit's own share. The processor's time, of the server and all
that it starts, is given too, since it changes little when the machine is busy. A first start is
one with no compiled loop and no list of fonts.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from unittest.mock import patch

import nbformat
import psutil
from browser import Lab, chromium, expect
from dragging import PLAIN
from sliders import Row

ROUNDS = int(os.environ.get("ROUNDS", 3))
SETUP = 'import labkit as lk\nlk.setup(lang="en")\n'
PANELS = {
    "lesson 01's first slider": SETUP + 'lk.demo("neuron_line")',
    "a slider that trains": SETUP + 'lk.explore(lk.load("table1"), name="first").wait()',
}


class Time(NamedTuple):
    clock: float  # seconds
    processor: float


def processor_time(lab: Lab) -> float:
    """With that of the children that have ended."""
    total = 0.0
    for process in [psutil.Process(lab.process.pid), *lab.kernels()]:
        with suppress(psutil.NoSuchProcess):
            used = process.cpu_times()
            total += used.user + used.system + used.children_user + used.children_system
    return total


def until_a_slider_answers(browser: Any, code: str, caches: str) -> Time:
    places = {"NUMBA_CACHE_DIR": caches, "MPLCONFIGDIR": caches}
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, places):
        kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
        cells = [nbformat.v4.new_code_cell(code, id="first")]
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernelspec})
        nbformat.write(notebook, Path(folder, "first.ipynb"))
        lab = Lab(browser, folder, None if code == PLAIN else "en", plugin=code != PLAIN)
        if code == PLAIN:
            lab.options = ["--ServerApp.jpserver_extensions=labkit.notebook.page.server=False"]
        began = time.monotonic()
        with lab:
            lab.open("first.ipynb")
            lab.run_all()
            cell = lab.cell("first")
            picture = cell.locator("img").first
            before = picture.get_attribute("src")
            cell.locator(".noUi-base").first.click(position={"x": 5, "y": 1})
            expect(picture).not_to_have_attribute("src", before)
            return Time(time.monotonic() - began, processor_time(lab))


def rows() -> Iterator[Row]:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    codes = {"plain": PLAIN} | PANELS
    times: dict[tuple[str, str], list[Time]] = {}
    with chromium() as browser:
        for _ in range(ROUNDS):
            for name, code in codes.items():
                with tempfile.TemporaryDirectory() as caches:
                    for start in ("First", "Later"):
                        taken = until_a_slider_answers(browser, code, caches)
                        times.setdefault((name, start), []).append(taken)
                        if start == "First" and code != PLAIN:  # it may have been cut short
                            compile_in(caches)
    medians = {key: Time(*map(median, zip(*each, strict=True))) for key, each in times.items()}
    for name in PANELS:
        for start in ("First", "Later"):
            ours, plain = medians[name, start], medians["plain", start]
            measured = f"{ours.clock:.1f} s against {plain.clock:.1f}; "
            measured += f"processor {ours.processor:.1f} s against {plain.processor:.1f}"
            target = "at most 2× plain JupyterLab with `interact`"
            yield (
                f"{start} start, until {name} answers",
                measured,
                target,
                ours.clock <= 2 * plain.clock,
            )


def compile_in(caches: str) -> None:
    code = "from labkit.training.loops import warm_up; warm_up()"
    subprocess.run([sys.executable, "-c", code], env=os.environ | {"NUMBA_CACHE_DIR": caches})
