"""Pictures a second during a real mouse drag, and the wait for Run All in the report.

To time Run All beside an earlier labkit, set BASELINE to the Python of an environment that has it.
"""

import json
import math
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

from browser import Lab, chromium, expect
from sliders import RUNNING, Row, run_cell

SECONDS, ROUNDS = 4, 3
REPORT = "08_lab_report.ipynb"
TRAINING = 'import labkit as lk\nlk.explore(lk.load("table1"), lk.HANDOUT, name="drag")'
SAMPLE = 'lk.demo("perceptron_steps")'
PLAIN = """
import ipywidgets, matplotlib.pyplot as plt, numpy as np
@ipywidgets.interact(eta=ipywidgets.FloatLogSlider(0.1, min=-3, max=1, step=0.1))
def draw(eta):
    figure, axes = plt.subplots(1, 4, figsize=(9.2, 3), dpi=150, layout="constrained")
    for ax in axes:
        ax.plot(np.exp(-eta * np.arange(100)))
    plt.show()
"""
COUNT = """cell => {
    window.pictures = 0;
    cell.counting ??= cell.addEventListener('load', () => window.pictures++, true) ?? true;
}"""


def rate(lab: Lab, cell: Any, grip: Callable[[], tuple[float, float]], swing: float) -> float:
    """The mouse swings to and fro once a second, with sixty events a second."""
    mouse, rates = lab.page.mouse, []
    for _ in range(ROUNDS):
        x, y = grip()
        mouse.move(x, y)
        mouse.down()
        cell.evaluate(COUNT)
        began = time.perf_counter()
        while (now := time.perf_counter() - began) < SECONDS:
            mouse.move(x + swing * (abs((4 * now - 1) % 4 - 2) - 1), y)
            time.sleep(max(0, math.ceil(now * 60) / 60 - (time.perf_counter() - began)))
        rates.append(lab.page.evaluate("window.pictures") / SECONDS)
        mouse.move(x, y)
        mouse.up()
        expect(cell.locator(RUNNING)).to_have_count(0)
        lab.page.wait_for_timeout(1000)
    return median(rates)


def slider_rate(lab: Lab, source: str, knob: str = "") -> float:
    cell = run_cell(lab, source)
    expect(cell.locator(RUNNING)).to_have_count(0)
    handle = cell.locator(f"{knob} .noUi-handle")
    handle.scroll_into_view_if_needed()

    def grip() -> tuple[float, float]:
        at = handle.bounding_box()
        return at["x"] + at["width"] / 2, at["y"] + at["height"] / 2

    return rate(
        lab, cell, grip, 0.45 * cell.locator(f"{knob} .noUi-target").bounding_box()["width"]
    )


def sample_rate(lab: Lab) -> float:
    """A click in the middle of the plane adds a sample there, which is then dragged."""
    cell = run_cell(lab, SAMPLE)
    at = cell.locator(".labkit-picture").bounding_box()
    left, top, right, bottom = json.loads(cell.locator(".labkit-hint").get_attribute("data-areas"))[
        0
    ]
    place = at["x"] + at["width"] * (left + right) / 2, at["y"] + at["height"] * (top + bottom) / 2
    lab.page.mouse.click(*place)
    return rate(lab, cell, lambda: place, 0.3 * at["width"] * (right - left))


def run_all(lab: Lab) -> float:
    """From the command until every cell has run and no panel offers Stop."""
    lab.restart()
    began = time.perf_counter()
    lab.run_all()
    panels = lab.notebook(
        """return nb.content.widgets.filter(({model}) => model.outputs?.toJSON().some(
            ({metadata}) => metadata?.labkit?.live)).map(cell => cell.model.id)"""
    )
    for cell in panels:
        expect(lab.cell(cell).locator(".labkit-panel")).to_be_attached()
        lab.until(lambda cell=cell: not lab.cell(cell).locator(RUNNING).count())
    return time.perf_counter() - began


def waits(browser: Any) -> Iterator[Row]:
    times = []
    for python in [None, *filter(None, [os.environ.get("BASELINE")])]:
        with (
            tempfile.TemporaryDirectory() as folder,
            Lab(browser, folder, "en", python=python) as lab,
        ):
            lab.open(REPORT)
            run_all(lab)  # numba compiles, once after an install
            times.append(median(run_all(lab) for _ in range(ROUNDS)))
    if len(times) == 2:
        measured = f"{times[0] / times[1]:.2f}× ({times[0]:.1f} s against {times[1]:.1f})"
        work = "Run All in the report, until every panel has finished"
        yield work, measured, "at most half of 0.1.0's time", times[0] <= times[1] / 2


def drags(browser: Any) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, Lab(browser, folder, "en") as lab:
        lab.open("01_neuron.ipynb")
        lab.notebook("nb.model.sharedModel.deleteCellRange(0, nb.model.cells.length - 1)")
        mine = {
            "Dragging η: table 1, `HANDOUT`": slider_rate(lab, TRAINING, ".labkit-knob-eta"),
            "Dragging a sample in lesson 03": sample_rate(lab),
        }
        theirs = slider_rate(lab, PLAIN)
    for work, ours in mine.items():
        measured = f"{ours / theirs:.1f}× ({ours:.1f} pictures a second against {theirs:.1f})"
        yield work, measured, "at least 15× `interact`", ours >= 15 * theirs


def rows() -> Iterator[Row]:
    with chromium() as browser:
        yield from drags(browser)
        yield from waits(browser)
