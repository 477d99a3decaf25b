"""Every panel of every notebook: each control at its ends, each preset, and Record."""

import re

import nbformat
import pytest
from browser import until
from panels import positions, press

from labkit.messages import LANGUAGES, text
from labkit.notebook.page import session
from labkit.notebook.panels.panel import Panel
from lessons import build

SLICES = 5  # of a long run, before the next move


def drawn(panel):
    """Wait for a picture of the sliders as they stand."""
    values = panel.controls.values
    until(lambda: panel.error or (panel._drawn and panel._drawn[0] == values), panel.name, 0.005)
    assert not panel.error, (panel.name, values)
    assert not re.search(r"\{\w*\}", panel.status.value)
    return panel.picture.value, panel.status.value


def finished(panel):
    """Long work is stopped, as an impatient student would."""
    drawn(panel)
    until(lambda: panel.error or panel._job.done or panel._job.slices > SLICES, panel.name, 0.005)
    panel.stop()
    until(lambda: panel.error or panel._drawn[-1], panel.name, 0.005)
    return drawn(panel)


def drive(panel):
    finished(panel)
    for name in panel.controls.knobs:
        panel.set(**panel.controls.defaults)
        finished(panel)
        for value in positions(panel.controls.widgets[name]):
            panel.controls.widgets[name].value = value
            finished(panel)
    for label, changes in panel.experiment.presets.items():
        press(panel, text(label), wait=False)
        finished(panel)
        assert panel.controls.values == panel.controls.defaults | dict(changes)
    if "step" in panel.controls.knobs:
        panel.set(step=0)
        first = finished(panel)
        press(panel, text("panel.forward"), wait=False)
        assert finished(panel) != first or panel._job.last_step == 0
        press(panel, text("panel.back"), wait=False)
        assert finished(panel) == first
    press(panel, text("panel.record"))
    assert len(session.logbook().records(panel.name)) == 1
    press(panel, text("panel.load"))
    assert text("panel.loaded", number=1) in panel.notice.value
    press(panel, text("panel.remove"))
    assert not session.logbook().records(panel.name) and not panel.error


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("source", build.sources()[1:], ids=lambda source: source.stem)
def test_every_control_works(source, lang, notebook, monkeypatch):
    nbformat.write(solved := build.notebook(source, lang, solved=True), f"{source.stem}.ipynb")
    panels, show, names = [], Panel.show, {}
    monkeypatch.setattr(Panel, "show", lambda p, *above: panels.append(p) or show(p, *above))
    driven = []
    for cell in (cell for cell in solved.cells if cell.cell_type == "code"):
        exec(cell.source, names)
        while panels:
            driven.append(panels[-1].name)
            drive(panels.pop())
    assert len(set(driven)) == len(driven) >= 3
