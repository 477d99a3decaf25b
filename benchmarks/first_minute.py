"""From the start command until a slider answers, beside the same in JupyterLab without labkit.

The difference between the two is labkit's own share. The processor's time, of the server and all
that it starts, is given too, since it changes little when the machine is busy. A first start is
one with no compiled loop and no list of fonts.

To compare that share with an earlier labkit's, set BASELINE to the Python of its environment.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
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
BASELINE = os.environ.get("BASELINE")
COMPILE = "from labkit.training.loops import warm_up; warm_up()"
STARTS = ("First", "Later")
SETUP = 'import labkit as lk\nlk.setup(lang="en")\n'
PANELS = {
    "lesson 01's first slider": SETUP + 'lk.demo("neuron_line")',
    "a slider that trains": SETUP + 'lk.explore(lk.load("table1"), name="first").wait()',
}


class Time(NamedTuple):
    clock: float  # seconds
    processor: float

    def __str__(self) -> str:
        return f"{self.clock:.1f} s (processor {self.processor:.1f})"


def processor_time(lab: Lab) -> float:
    """With that of the children that have ended."""
    total = 0.0
    for process in [psutil.Process(lab.process.pid), *lab.kernels()]:
        with suppress(psutil.NoSuchProcess):
            used = process.cpu_times()
            total += used.user + used.system + used.children_user + used.children_system
    return total


def until_a_slider_answers(browser: Any, code: str, python: str | None, caches: str) -> Time:
    places = {"NUMBA_CACHE_DIR": caches, "MPLCONFIGDIR": caches}
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, places):
        kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
        cells = [nbformat.v4.new_code_cell(code, id="first")]
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernelspec})
        nbformat.write(notebook, Path(folder, "first.ipynb"))
        if code != PLAIN:
            lab = Lab(browser, folder, "en", python=python)
        else:
            lab = Lab(browser, folder, plugin=False)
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


def first_and_later(browser: Any, code: str, python: str | None) -> tuple[Time, Time]:
    with tempfile.TemporaryDirectory() as caches:
        first = until_a_slider_answers(browser, code, python, caches)
        if code != PLAIN:  # stopping the server may have cut the compiling short
            own = {"NUMBA_CACHE_DIR": caches} | ({"PYTHONPATH": ""} if python else {})
            command = [python or sys.executable, "-P", "-c", COMPILE]
            subprocess.run(command, env=os.environ | own, check=True)
        return first, until_a_slider_answers(browser, code, python, caches)


def rows() -> Iterator[Row]:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    pythons = [None, BASELINE] if BASELINE else [None]
    cases = [(PLAIN, None), *product(PANELS.values(), pythons)]
    times: dict[tuple[str, str | None, str], list[Time]] = {}
    with chromium() as browser:
        for _, (code, python) in product(range(ROUNDS), cases):
            for start, taken in zip(STARTS, first_and_later(browser, code, python), strict=True):
                times.setdefault((code, python, start), []).append(taken)
    medians = {key: Time(*map(median, zip(*each, strict=True))) for key, each in times.items()}
    for (name, code), start in product(PANELS.items(), STARTS):
        ours, plain = medians[code, None, start], medians[PLAIN, None, start]
        work, measured = f"{start} start, until {name} answers", f"{ours} against {plain}"
        yield work, measured, "no later than plain JupyterLab", ours.clock <= plain.clock
        if BASELINE:
            before = medians[code, BASELINE, start]
            share, share_before = ours.clock - plain.clock, before.clock - plain.clock
            measured = f"{share:.1f} s against {share_before:.1f}; the baseline took {before}"
            is_halved = share <= share_before / 2
            yield "labkit's own share of that", measured, "half of the baseline's", is_halved
