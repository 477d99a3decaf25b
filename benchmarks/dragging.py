"""Pictures a second during a real mouse drag."""

import json
import math
import tempfile
import time
from collections.abc import Iterator
from statistics import median

from bare_tab import Tab, bare_tab
from browser import Lab, until
from sliders import Row

SECONDS, ROUNDS = 4, 3
CENTRE = "{block: 'center'}"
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
RUN = """(async () => {
    const nb = jupyterapp.shell.currentWidget;
    nb.model.sharedModel.deleteCellRange(0, nb.model.cells.length - 1);
    nb.model.cells.get(0).sharedModel.setSource(%s);
    await jupyterapp.commands.execute('notebook:run-all-cells');
})()"""
# Two pictures that load within one frame of the screen count as one.
COUNT = """document.addEventListener('load', () => window.due ||= requestAnimationFrame(() => {
    window.pictures++;
    window.due = 0;
}), true)"""
TO_TASK_1 = """(async () => {
    const {content} = jupyterapp.shell.currentWidget;
    const i = content.widgets.findIndex(({model}) => model.id === '08-task1');
    await content.scrollToItem(i, 'start');
    content.widgets[i].node.id = 'task1';
})()"""
ALL_FINISHED = """jupyterapp.shell.currentWidget.content.widgets.every(({outputArea, node}) => {
    const model = outputArea?.model ?? [];
    const outputs = Array.from({length: model.length}, (_, i) => model.get(i));
    const buttons = [...node.querySelectorAll('.labkit-buttons button:enabled')];
    return !outputs.some(({metadata}) => metadata.labkit?.live)
        || node.querySelector('.labkit-panel') && !buttons.some(b => b.textContent === 'Stop');
})"""


def show(tab: Tab, source: str) -> None:
    tab.evaluate(RUN % json.dumps(source))
    until(lambda: tab.evaluate("document.querySelector('.jp-OutputArea img').complete"))
    until(lambda: tab.evaluate(ALL_FINISHED))
    time.sleep(1)


def place_of(tab: Tab, selector: str) -> tuple[float, float, float, float]:
    box = tab.evaluate(f"document.querySelector('{selector}').getBoundingClientRect().toJSON()")
    return box["x"], box["y"], box["width"], box["height"]


def rate(tab: Tab, x: float, y: float, swing: float) -> float:
    """The mouse swings to and fro once a second, with sixty events a second."""
    rates = []
    for _ in range(ROUNDS):
        tab.mouse("Pressed", x, y)
        tab.evaluate("window.pictures = 0")
        began = time.perf_counter()
        while (now := time.perf_counter() - began) < SECONDS:
            tab.mouse("Moved", x + swing * (abs((4 * now - 1) % 4 - 2) - 1), y)
            time.sleep(max(0, math.ceil(now * 60) / 60 - (time.perf_counter() - began)))
        rates.append(tab.evaluate("window.pictures") / SECONDS)
        tab.mouse("Moved", x, y)
        tab.mouse("Released", x, y)
        time.sleep(1)
        until(lambda: tab.evaluate(ALL_FINISHED))
    return median(rates)


def slider_rate(tab: Tab, cell: str = "", knob: str = "") -> float:
    """The whole picture must be on screen, or the browser would not have to draw it."""
    time.sleep(1)
    tab.evaluate(f"document.querySelector('{cell} .jp-OutputArea').scrollIntoView({CENTRE})")
    time.sleep(1)
    _, top, _, height = place_of(tab, f"{cell} .jp-OutputArea img")
    assert top > 0 and top + height < tab.evaluate("innerHeight")
    knob = f"{cell} {knob}"
    x, y, width, height = place_of(tab, f"{knob} .noUi-handle")
    return rate(tab, x + width / 2, y + height / 2, 0.45 * place_of(tab, f"{knob} .noUi-target")[2])


def sample_rate(tab: Tab) -> float:
    """A click in the middle of the plane adds a sample there, which is then dragged."""
    show(tab, SAMPLE)
    x, y, width, height = place_of(tab, ".labkit-picture")
    areas = tab.evaluate("document.querySelector('.labkit-hint').dataset.areas")
    left, top, right, bottom = json.loads(areas)[0]
    x, y = x + width * (left + right) / 2, y + height * (top + bottom) / 2
    tab.mouse("Pressed", x, y)
    tab.mouse("Released", x, y)
    return rate(tab, x, y, 0.3 * width * (right - left))


def rows() -> Iterator[Row]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Lab(None, folder, "en") as lab,
        bare_tab(f"{lab.url}/lab/tree/{REPORT}?token={lab.token}") as tab,
    ):
        kernel = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"
        until(lambda: tab.evaluate(f"{kernel}.status === 'idle'"))
        tab.evaluate(f"{COUNT}; jupyterapp.commands.execute('notebook:run-all-cells')")
        until(lambda: tab.evaluate(ALL_FINISHED))
        tab.evaluate(TO_TASK_1)
        among_all = slider_rate(tab, "#task1", ".labkit-knob-eta")
        show(tab, TRAINING)
        mine = {
            "Dragging η: table 1, `HANDOUT`": slider_rate(tab, knob=".labkit-knob-eta"),
            "The same in the report, with all its panels live": among_all,
            "Dragging a sample in lesson 03": sample_rate(tab),
        }
        show(tab, PLAIN)
        theirs = slider_rate(tab)
    for work, ours in mine.items():
        measured = f"{ours / theirs:.1f}× ({ours:.1f} pictures a second against {theirs:.1f})"
        yield work, measured, "at least 15× `interact`", ours >= 15 * theirs
