"""The last cell of a rehearsal. It moves sliders and presses Record, as required.toml asks."""

from collections.abc import Collection, Iterator
from typing import Any

from IPython.display import display

from labkit.messages import text
from labkit.notebook.page import session
from labkit.notebook.panels.experiment import Values
from labkit.notebook.panels.panel import Panel, open_panels
from labkit.notebook.panels.sliders import stops_of
from labkit.notebook.views.training import SettingsView, apply, settings_knobs
from labkit.reading.needs import Need, measure
from labkit.storage.student import seed_of
from labkit.training.knob import Knob
from labkit.training.settings import DEFAULTS
from labkit.training.signs import signs_of
from labkit.training.trainer import train

OTHER_STUDENTS = ("0002", "0003", "0004")  # whose seeds a search is tried with too
SEEDS_TRIED = 3  # of each student's, in a panel that has a slider for the seed


def try_panels(unwritten: Collection[str]) -> None:
    """Try to meet each requirement with this notebook's panels, and say where that fails.

    The faults and notes go into an output's metadata, where the rehearsal reads them. `unwritten`
    names the panels that need a solution which the teacher has not written.
    """
    needs = session.folder_list().needs.get(session.state.lesson, {})
    asked = {name: need for name, need in needs.items() if need.records}
    panels = {panel.name: panel for panel in open_panels() if panel.name not in unwritten}
    faults, notes = [], []
    for each in panels.values():
        each.stop()
    for name, need in asked.items():
        panel = panels.get(name)
        if panel and _is_own_puzzle(need, panel):
            continue
        if panel:
            if moved := _moves_to(need, panel):
                notes.append(
                    text("handout.starts_elsewhere", panel=name, settings=", ".join(moved))
                )
            meet(need, panel)
        records = session.logbook().records()
        if not (panel and session.logbook().records(name)):
            notes.append(text("handout.panel_untried", panel=name))
        elif lines := measure(needs, name, records).lines:
            faults.append(text("handout.out_of_reach", panel=name, reason=" ".join(lines[:2])))
        elif reason := _beyond_other_students(need, panel):
            faults.append(text("handout.out_of_reach", panel=name, reason=reason))
    display({"text/plain": ""}, raw=True, metadata={"labkit": {"faults": faults, "notes": notes}})


def meet(need: Need, panel: Panel) -> None:
    """Make the records that the need asks for, as far as the panel's controls allow."""
    start = panel.controls.defaults | _moves_to(need, panel)
    presses: list[Values] = []
    for found in _search(need, panel, start).values():
        presses += [sliders for sliders in found if sliders not in presses]
    if panel.prediction_bar:
        panel.predict("?")
        presses.append(panel.prediction_bar.prediction.trial)
    if knob := panel.controls.knobs.get(need.vary):
        presses += [{knob.name: value} for value in _values_of(knob)[: need.records]]
    presses += [{}] * (need.records - len(presses))
    for sliders in presses:
        panel.set(**start | dict(sliders))
        panel.finish()
        panel.record()


def _is_own_puzzle(need: Need, panel: Panel) -> bool:
    """Whether the panel draws its own cases, which nothing that a teacher changes can spoil."""
    is_offered = set(need.shows) <= set(panel.experiment.signs_offered)
    return bool(need.shows) and is_offered and not isinstance(panel.experiment, SettingsView)


def _moves_to(need: Need, panel: Panel) -> dict[str, Any]:
    """The sliders that a student has to move before a record can count, and where to."""
    knobs = settings_knobs(DEFAULTS.replace(**need.settings), need.settings)
    wanted = {knob.name: knob.default for knob in knobs}
    start = panel.controls.defaults
    if need.seeds > start.get("seeds", need.seeds):
        wanted["seeds"] = need.seeds
    return {name: value for name, value in wanted.items() if start.get(name, value) != value}


def _beyond_other_students(need: Need, panel: Panel) -> str:
    """Try the search with other students' seeds, and name a run that one of them cannot find.

    Returns "" if they can all find every run that the need asks for.
    """
    start = panel.controls.defaults | _moves_to(need, panel)
    for number in OTHER_STUDENTS:
        found = _search(need, panel, start | {"seed": seed_of(number)})
        for sign in set(need.shows) - found.keys() - {"prediction"}:
            return text("handout.not_for_all", what=text(f"requirements.find_{sign}"))
    return ""


def _search(need: Need, panel: Panel, start: Values) -> dict[str, list[Values]]:
    """Move one slider at a time, in search of the runs that the requirement's `shows` asks for.

    Returns each outcome that was found, such as "slow", with the sliders of the runs that show it.
    """
    wanted, view = set(need.shows) - {"prediction"}, panel.experiment
    found: dict[str, list[Values]] = {}
    if not (wanted and isinstance(view, SettingsView)):
        return found
    too_small: list[Values] = []  # the sliders of the runs so far that missed ε
    for sliders in _moves(panel, start, held=need.settings):
        signs = signs_of(train(view.data, apply(view.settings, {**start, **sliders})))
        for sign in signs & wanted:
            found.setdefault(sign, [sliders])
        if "hidden" in sliders and "fewest" in wanted:
            smaller = {**sliders, "hidden": sliders["hidden"] - 1}
            if "missed" in signs:
                too_small.append(sliders)
            elif smaller in too_small:
                found.setdefault("fewest", [smaller, sliders])
        if wanted <= found.keys():
            break
    return found


def _moves(panel: Panel, start: Values, held: Collection[str]) -> Iterator[Values]:
    """Each value of one slider after another, and then the same with the next seeds."""
    knobs = panel.controls.knobs
    movable = [knob for name, knob in knobs.items() if name != "seed" and name not in held]
    seeds: list[Values] = [{}]
    if "seed" in knobs:
        seeds = [{"seed": start["seed"] + step} for step in range(SEEDS_TRIED)]
    for seed in seeds:
        yield seed
        for knob in movable:
            yield from ({**seed, knob.name: value} for value in _values_of(knob))


def _values_of(knob: Knob) -> list[Any]:
    """What the knob's control can be set to. A range is tried at each whole width."""
    if knob.choices:
        return list(knob.choices)
    if isinstance(knob.default, bool):
        return [False, True]
    stops = list(stops_of(knob, knob.default))
    if isinstance(knob.default, tuple):
        return [(-stop, stop) for stop in stops if stop >= 0 and stop == int(stop)]
    return stops
