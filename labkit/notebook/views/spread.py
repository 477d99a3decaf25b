"""One run's learning curve over those of many other seeds, to tell a setting's effect from luck."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.core.neuron import Array
from labkit.datasets.dataset import Dataset
from labkit.messages import text
from labkit.notebook.panels import plots
from labkit.notebook.panels.canvas import GREY
from labkit.notebook.panels.experiment import Values
from labkit.notebook.views.scales import CurveScales, curve_scales
from labkit.notebook.views.training import SettingsView, apply, facts, kept_curve, outcome
from labkit.storage.record import Curve
from labkit.training import checks
from labkit.training.progress import GLANCE_SECONDS
from labkit.training.run import Run
from labkit.training.settings import Settings
from labkit.training.signs import RUN_SIGNS, signs_of
from labkit.training.stop import Stop
from labkit.training.sweeps import sweep_steps
from labkit.training.trainer import train_steps

MOST_SEEDS = 100
VERDICTS = ("early", "reached", "unstable", "slow", "missed")  # the first that holds is shown
OWN: dict[str, Any] = {"color": plots.colour(0), "lw": 2.2, "zorder": 4}
OTHERS: Any = plots.tint(GREY, 0.45)


class Spread(NamedTuple):
    """The student's own run, and the same run from other seeds."""

    run: Run  # the student's own
    others: list[Run]  # those from the following seeds that have finished


class SpreadView(SettingsView):
    """The panel that draws one run's learning curve over those of other seeds."""

    key = "spread_view"
    title = "views.training_title"
    glance = GLANCE_SECONDS
    size = (9.2, 3.3)
    signs_offered = RUN_SIGNS

    def __init__(
        self,
        data: Dataset,
        settings: Settings,
        knobs: Sequence[str],
        presets: Mapping[str, Values],
        seeds: int,
    ) -> None:
        super().__init__(data, settings, knobs, presets)
        self.seeds = checks.whole("seeds", seeds, 1, MOST_SEEDS)

    def compute(self, values: Values) -> Iterator[Spread]:
        settings = apply(self.settings, values)
        for run in train_steps(self.data, settings):
            yield Spread(run, [])
        for sweep in sweep_steps(self.data, settings.replace(seed=settings.seed + 1), self.seeds):
            yield Spread(run, sweep.groups[0].runs)

    def subject(self) -> Hashable:
        return type(self), self.seeds

    def scales(self, values: Values, result: Spread) -> CurveScales:
        return curve_scales([result.run, *result.others])

    def frame(self, figure: Figure, values: Values, result: Spread) -> Any:
        curves, figures = axes = figure.subplots(1, 2, width_ratios=[2.6, 1])
        plots.curve_frame(curves, *self.scales(values, result))
        curves.set_title("")
        others = text("views.other_seeds", count=self.seeds)
        handles = [
            Line2D([], [], label=text("views.own_seed"), **OWN),
            Line2D([], [], label=others, color=OTHERS),
        ]
        figure.legend(handles=handles, loc="outside upper left", ncols=2, fontsize=10)
        plots.readout_frame(figures)
        return axes

    def draw(self, axes: Any, values: Values, result: Spread) -> None:
        curves, figures = axes
        run = result.run
        plots.goal_line(curves, run.settings.epsilon)
        if result.others:
            epochs, errors = _as_one_line(result.others)
            errors = np.clip(errors, *curves.get_ylim())
            curves.add_line(Line2D(epochs, errors, color=OTHERS, lw=0.8))
        plots.learning_curve(curves, *run.curve(300), **OWN)
        if run.running:
            return
        plots.readout(figures, _verdict(run), facts(run))
        if len(result.others) == self.seeds and run.settings.epsilon:
            plots.footnote(figures, [text("views.others_reach"), _reaching(result.others)])

    def progress(self, values: Values, result: Spread) -> str:
        return text("views.sweeping", finished=len(result.others), total=self.seeds)

    def describe(self, values: Values, result: Spread) -> str:
        return result.run.why()

    def results(self, values: Values, result: Spread) -> dict[str, str]:
        columns = outcome(result.run)
        del columns[text("views.stopped")]
        columns[text("views.outcome")] = _verdict(result.run)
        if result.run.settings.epsilon:
            columns[text("views.others_reach")] = _reaching(result.others)
        return columns

    def curve(self, values: Values, result: Spread) -> Curve:
        return kept_curve(result.run)

    def signs(self, values: Values, result: Spread) -> set[str]:
        return signs_of(result.run)

    def runs(self, result: Spread) -> list[Run]:
        return [result.run]


def _as_one_line(runs: list[Run]) -> Array:
    """The runs' epochs and errors as one line, which is quick to draw, with a gap after each."""
    gap = np.full((2, 1), np.nan)
    return np.hstack([part for run in runs for part in (np.array(run.curve(120)), gap)])


def _verdict(run: Run) -> str:
    """How a finished run ended, in a word or two."""
    signs = signs_of(run)
    return next(text(f"views.verdict_{sign}") for sign in VERDICTS if sign in signs)


def _reaching(runs: list[Run]) -> str:
    """How many of the runs reached ε, such as "17/20"."""
    return f"{sum(run.stop == Stop.EPSILON for run in runs)}/{len(runs)}"
