"""Every panel of every notebook: each control at its ends and typed, each preset, and Record."""

import re

import nbformat
import pytest
from browser import until
from panels import press

from labkit.messages import LANGUAGES, text
from labkit.notebook.page import session
from labkit.notebook.panels.experiment import END
from labkit.notebook.panels.panel import Panel
from labkit.notebook.panels.sliders import Lottery, Slider, written
from labkit.storage.student import Student, setup_cells, with_cover
from lessons import build

# These choose what the next stroke does, or wipe strokes away, and change nothing by themselves.
PENS = {"pen", "clear"}
WITH_PANELS = sorted(build.LESSONS.glob("0[1-8]_*.md"))


def shown(panel, patient=False):
    """The picture and the words for the controls as they stand. Long work may be stopped."""
    values = panel.controls.values
    until(lambda: panel.error or panel._live.shows(values), panel.name, 0.003)
    panel.finish() if patient else panel.stop()
    chores = panel._scheduler.chores
    until(lambda: panel.error or (not chores and at_rest(panel)), panel.name, 0.003)
    assert not panel.error, (panel.name, values)
    assert not re.search(r"\{\w*\}", panel.status.value)
    return panel.picture.value, panel.status.value


def at_rest(panel):
    job = panel._scheduler.job
    if not (job and panel._live.drawn) or job.working:
        return False
    picture = panel._live.drawn.picture
    drawn = picture.job, picture.slices, picture.stopped, panel._live.drawn.done
    return drawn == (job, job.slices, job.stopped, job.done)


def moves(control):
    """Every choice; or a number typed between two stops, and the slider's two ends."""
    if not isinstance(control, Slider):
        options = list(control.widget.options) if hasattr(control.widget, "options") else []
        return [(control.widget, value) for value in [v for _, v in options] or [True, False]]
    last = control.handle.max
    if isinstance(control.value, tuple):
        return [(control.handle, ends) for ends in [(0, last), (0, 0), (last, last)]]
    low, high = control.stops[0], control.stops[min(1, last)]
    between = (low + high) / 2 if isinstance(low, float) else (low + high) // 2
    return [(control.number, written(between)), (control.handle, 0), (control.handle, last)]


def has_effect(panel, name, start, before):
    """Each move must raise no error, and one of them must change the finished picture or words."""
    changed = before is None
    if isinstance(control := panel.controls.each[name], Lottery):
        panel.set(**start)
        control.widget.click()
        return shown(panel, patient=True) != before
    for widget, value in moves(control):
        panel.set(**start)
        if name == "step":
            shown(panel, patient=True)
        widget.value = value
        now = shown(panel, patient=not changed)
        changed = changed or now != before
    return changed


def drive(panel, compare):
    defaults, each = panel.controls.defaults, panel.controls.each
    presets = [defaults | dict(changes) for changes in panel.experiment.presets.values()]
    # A control may matter only after the first step, with a preset, or once another has moved.
    ended = defaults | ({"step": END} if "step" in defaults else {})
    raised = [defaults | {name: c.stops[-1]} for name, c in each.items() if isinstance(c, Slider)]
    idle = set(each)
    for start in [ended, defaults, *presets, *raised]:
        if idle - PENS:
            panel.set(**start)
            before = shown(panel, patient=True) if compare else None
            idle = {name for name in sorted(idle) if not has_effect(panel, name, start, before)}
    assert not idle - PENS, f"These controls of {panel.name} change nothing"
    for label, values in zip(panel.experiment.presets, presets, strict=True):
        press(panel, text(label), wait=False)
        shown(panel)
        assert panel.controls.values == values
    if "step" in defaults:
        panel.set(**defaults | {"step": 0})
        first = shown(panel, patient=True)
        press(panel, text("panel.forward"), wait=False)
        assert shown(panel) != first or panel._scheduler.job.last_step == 0
        press(panel, text("panel.back"), wait=False)
        assert shown(panel) == first
    press(panel, text("panel.reset"), wait=False)
    press(panel, text("panel.record"))
    assert [record.finished for record in session.logbook().records(panel.name)] == [True]
    press(panel, text("panel.load"), wait=False)
    assert text("panel.loaded", number=1) in panel.notice.value
    press(panel, text("panel.remove"))
    assert not session.logbook().records(panel.name) and not panel.error


@pytest.mark.slow
@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("source", WITH_PANELS, ids=lambda source: source.stem)
def test_every_control_works(source, lang, notebook, monkeypatch):
    solved = build.notebook(source, lang, solved=True)
    for cover in setup_cells(solved):  # the report records nothing without a number
        cover.source = with_cover(cover.source, Student("Student A", "0001"))
    nbformat.write(solved, f"{source.stem}.ipynb")
    panels, show, names = [], Panel.show, {}
    monkeypatch.setattr(Panel, "show", lambda p, *above: panels.append(p) or show(p, *above))
    monkeypatch.setattr("labkit.notebook.panels.scheduler.STILL", 0)
    monkeypatch.setattr("labkit.notebook.panels.scheduler.BROWSER_PAUSE", 0)
    driven = []
    for cell in (cell for cell in solved.cells if cell.cell_type == "code"):
        exec(cell.source, names)
        while panels:
            driven.append(panels[-1].name)
            drive(panels.pop(), compare=lang == "en")  # the languages share their code
    assert len(set(driven)) == len(driven) >= 3
