"""One setting at several values, each from many seeds."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from labkit.core.neuron import Array
from labkit.datasets.dataset import Dataset
from labkit.messages import text
from labkit.notebook.panels.canvas import INK
from labkit.notebook.panels.experiment import Values
from labkit.notebook.records.record import Table
from labkit.notebook.views import plots
from labkit.notebook.views.training import SettingsView, apply
from labkit.training.knob import Knob
from labkit.training.run import Run
from labkit.training.settings import KNOBS, Settings
from labkit.training.stop import Stop
from labkit.training.sweeps import Sweep, plan, sweep_steps

MISSED = {"marker": "x", "mew": 0.5, "ms": 5}


def median_curve(runs: Sequence[Run]) -> tuple[Array, Array]:
    """Up to the median length. A run that has stopped stays at its last E."""
    last = max(1, np.median([run.epochs for run in runs]))
    epochs = np.unique(np.append(0, np.geomspace(1, last, 80).round())).astype(int)
    curves = [
        run.errors.take(epochs, mode="clip")
        if run.kept is None
        else np.interp(epochs, run.kept, run.errors)
        for run in runs
    ]
    return epochs, np.median(np.nan_to_num(curves, nan=np.inf, posinf=np.inf), axis=0)


class SweepView(SettingsView):
    key = "sweep_view"
    title = "views.sweep_title"
    size = (9.2, 2.5)

    def __init__(
        self, data: Dataset, settings: Settings, knobs: Sequence[str], seeds: int, **factor: Any
    ) -> None:
        planned = plan(data, settings, seeds, factor)
        ((self.factor, self.levels),) = planned.factors.items()
        self.names = [KNOBS[self.factor].show(level) for level in self.levels]
        super().__init__(data, settings, [k for k in [*knobs, "seed"] if k != self.factor])
        self.knobs = [*self.knobs, Knob("seeds", "views.seeds", seeds, low=1, high=50)]

    def heading(self) -> str:
        return text(self.title, factor=text(KNOBS[self.factor].label))

    def shown(self, values: Values) -> dict[str, str]:
        swept = {text(KNOBS[self.factor].label): text("common.comma").join(self.names)}
        return super().shown(values) | swept | {text("views.seeds"): str(values["seeds"])}

    def compute(self, values: Values) -> Iterator[Sweep]:
        factor: Any = {self.factor: self.levels}
        return sweep_steps(self.data, apply(self.settings, values), values["seeds"], **factor)

    def layout(self, values: Values, result: Sweep) -> Hashable:
        """The limits of the epochs and of E, wide enough for every value."""
        each = (result.settings.replace(**{self.factor: level}) for level in self.levels)
        epochs, errors = zip(*(self.limits(values, settings) for settings in each), strict=True)
        return max(epochs), (min(map(min, errors)), max(map(max, errors))), self._has_goal(result)

    def _has_goal(self, result: Sweep) -> bool:
        return bool(result.settings.epsilon) or self.factor == "epsilon"

    def frame(self, figure: Figure, values: Values, result: Sweep) -> Any:
        limits: Any = self.layout(values, result)
        curves, epochs, rates = axes = figure.subplots(1, 3, width_ratios=[1.15, 1, 1])
        plots.curve_frame(curves, *limits[:2])
        curves.set_title(text("plots.median_curves"))
        if self._has_goal(result):
            plots.log_axis(epochs, "y", 0, limits[0])
            epochs.set(title=text("plots.epochs_used"), ylabel=text("plots.epoch"))
        else:  # every run takes N epochs
            plots.log_axis(epochs, "y", *limits[1])
            epochs.set(title=text("plots.final_errors"), ylabel=text("plots.error"))
        if self.data.classes:
            rates.set_yscale("function", functions=(_root, lambda y: y * np.abs(y)))
            rates.set(title=text("plots.error_rates"), ylim=(-0.002, 1))
            rates.set_yticks([0, 0.02, 0.05, 0.1, 0.2, 0.4, 0.7, 1])
            rates.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        else:
            plots.log_axis(rates, "y", *limits[1])
            rates.set(title=text("views.final_error"))
        slanted = max(map(len, self.names)) * len(self.names) > 36
        for ax in (epochs, rates):
            ax.set(xlim=(-0.6, len(self.names) - 0.4), xlabel=text(KNOBS[self.factor].label))
            ax.set_xticks(range(len(self.names)), self.names, rotation=25 * slanted)
            ax.grid(axis="y")
        handles = [Line2D([], [], label=n, **plots.line(k)) for k, n in enumerate(self.names)]
        figure.legend(handles=handles, loc="outside lower center", ncols=10, handlelength=2.6)
        return axes

    def draw(self, axes: Any, values: Values, result: Sweep) -> None:
        curves, epochs, rates = axes
        if self.factor != "epsilon":
            plots.goal_line(curves, result.settings.epsilon)
        bars: dict[Any, list[Any]] = {epochs: [], rates: []}
        for k, group in enumerate(result.groups):
            if not group.runs:
                continue
            plots.learning_curve(curves, *median_curve(group.runs), **plots.line(k))
            x = k + 0.6 * ((np.arange(len(group.runs)) + 0.5) / len(result.seeds) - 0.5)
            used = np.array([run.epochs for run in group.runs])
            reached = np.array([run.stop == Stop.EPSILON for run in group.runs])
            middle = group.median_epochs
            if not self._has_goal(result):
                used = np.clip([run.error for run in group.runs], *epochs.get_ylim())
                reached[:], middle = True, np.clip(group.median_error, *epochs.get_ylim())
            classifies = bool(self.data.classes)
            scores = np.array([r.error_rate if classifies else r.error for r in group.runs])
            dots: Any = {"ls": "", "ms": 3, "color": plots.colour(k), "clip_on": False}
            for which, looks in (reached, {"marker": "o"}), (~reached, MISSED):
                if which.any():
                    epochs.add_line(Line2D(x[which], used[which], **dots | looks))
            rates.add_line(Line2D(x, np.clip(scores, *rates.get_ylim()), marker="o", **dots))
            for ax, y in ((epochs, middle), (rates, scores.mean())):
                bars[ax] += [(k - 0.38, y), (k + 0.38, y), (np.nan, np.nan)]
        for ax, ends in bars.items():  # one broken line draws faster than many short ones
            ax.add_line(Line2D(*np.reshape(ends, (-1, 2)).T, color=INK, lw=1))

    def describe(self, values: Values, result: Sweep) -> str:
        seeds = {"first": result.seeds[0], "last": result.seeds[-1]}
        words = [text("views.sweep_done", total=result.total, **seeds)]
        if self._has_goal(result):
            counts = (f"{group.reached}/{len(group.runs)}" for group in result.groups)
            words.append(text("views.sweep_reached", counts=text("common.comma").join(counts)))
        return " ".join(words)

    def progress(self, values: Values, result: Sweep) -> str:
        return text("views.sweeping", finished=result.finished, total=result.total)

    def results(self, values: Values, result: Sweep) -> dict[str, str]:
        reached = sum(group.reached for group in result.groups)
        columns = {text("views.runs"): str(result.finished)}
        if self._has_goal(result):
            columns[text("views.reached")] = f"{reached}/{result.finished}"
        return columns

    def details(self, values: Values, result: Sweep) -> Table:
        header, *rows = (
            row if self._has_goal(result) else row[:1] + row[3:] for row in result.table()
        )
        return Table(text("views.sweep_details", title=self.heading()), header, rows)

    def runs(self, result: Sweep) -> list[Run]:
        """The first seed of each value. The weights of all would fill the notebook."""
        return [run for group in result.groups for run in group.runs[:1]]


def _root(y: Array) -> Array:
    """A square-root scale keeps one wrong sample visible beside a total failure."""
    return np.sign(y) * np.sqrt(np.abs(y))
