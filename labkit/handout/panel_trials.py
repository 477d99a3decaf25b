"""The last cell of a rehearsal. It moves sliders and presses Record, as required.toml asks."""

from collections.abc import Collection, Iterator
from typing import Any

from IPython.display import display

from labkit.messages import text
from labkit.notebook.page import session
from labkit.notebook.panels.experiment import Values
from labkit.notebook.panels.panel import Panel, open_panels
from labkit.notebook.panels.sliders import stops_of
from labkit.notebook.views.training import settings_knobs
from labkit.notebook.work.needs import Need, measure
from labkit.training.knob import Knob
from labkit.training.settings import DEFAULTS


def try_panels(unwritten: Collection[str]) -> None:
    """Display the faults and the notes in an output's metadata.

    `unwritten` are the panels that need a solution which the teacher has not written.
    """
    needs = session.folder_list().needs.get(session.desk.lesson, {})
    asked = {name: need for name, need in needs.items() if need.records}
    panels = {panel.name: panel for panel in open_panels() if panel.name not in unwritten}
    faults, notes = [], []
    for panel in panels.values():
        panel.stop()
    for name in (name for name in asked if name in panels):
        if moved := _moves_to(asked[name], panels[name]):
            notes.append(text("handout.starts_elsewhere", panel=name, settings=", ".join(moved)))
        panels[name].finish()
        for values in _recordings(asked[name], panels[name]):
            panels[name].set(**moved | dict(values))
            panels[name].record()
    logbook = session.logbook()
    for name in asked:
        if not logbook.records(name):
            notes.append(text("handout.panel_untried", panel=name))
        elif lines := measure(needs, name, logbook.records()).lines:
            faults.append(text("handout.out_of_reach", panel=name, reason=" ".join(lines[:2])))
    display({"text/plain": ""}, raw=True, metadata={"labkit": {"faults": faults, "notes": notes}})


def _moves_to(need: Need, panel: Panel) -> dict[str, Any]:
    """The sliders that a student has to move before a record can count, and where to."""
    knobs = settings_knobs(DEFAULTS.replace(**need.settings), need.settings)
    wanted = {knob.name: knob.default for knob in knobs}
    start = panel.controls.defaults
    if need.seeds > start.get("seeds", need.seeds):
        wanted["seeds"] = need.seeds
    return {name: value for name, value in wanted.items() if start.get(name, value) != value}


def _recordings(need: Need, panel: Panel) -> Iterator[Values]:
    """The sliders to set for each press of Record."""
    if knob := panel.controls.knobs.get(need.vary):
        yield from ({knob.name: value} for value in _values_of(knob)[: need.records])
    else:
        yield from [{}] * need.records


def _values_of(knob: Knob) -> list[Any]:
    """All that the knob's control can be set to."""
    if knob.choices:
        return list(knob.choices)
    if isinstance(knob.default, bool):
        return [False, True]
    stops = list(stops_of(knob, knob.default))
    return [(stops[0], stop) for stop in stops] if isinstance(knob.default, tuple) else stops
