"""One setting at several values, each from many seeds."""

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.datasets.dataset import Dataset
from labkit.messages import text
from labkit.messages.wording import width
from labkit.notebook.panels import plots
from labkit.notebook.panels.canvas import INK
from labkit.notebook.panels.data_names import data_column
from labkit.notebook.panels.experiment import Values
from labkit.notebook.views import scales
from labkit.notebook.views.training import SettingsView, apply
from labkit.storage.record import Table
from labkit.training.knob import Knob
from labkit.training.run import Run
from labkit.training.settings import KNOBS, Settings
from labkit.training.stop import Stop
from labkit.training.sweeps import Sweep, epochs_counted, plan, sweep_steps

REACHED: dict[str, Any] = {"ls": "", "marker": "o", "ms": 4, "mew": 0, "color": plots.POSITIVE}
MISSED: dict[str, Any] = {"ls": "", "marker": "x", "ms": 3.5, "mew": 0.8, "color": plots.NEGATIVE}
MEDIAN: dict[str, Any] = {"color": INK, "lw": 1.5}
EPOCH_TICKS = (0, *(digit * 10**power for power in range(8) for digit in (1, 3)))
SPREAD = 0.8  # of a column's width, over which its runs stand side by side
TABLE_WIDTH = 760  # the most that a row's characters can be, times their size in points


class SweepView(SettingsView):
    """A sweep of one setting, with a column for each value: runs as dots, and figures below."""

    key = "sweep_view"
    title = "views.sweep_title"
    size = (9.2, 4.0)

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
        return self._has_goal(result)

    def scales(self, values: Values, result: Sweep) -> tuple[float, float]:
        """The limits of the vertical axis, which shows each run's epochs.

        With no error goal every run takes equally long, so the axis shows the final E instead.
        """
        runs = [run for group in result.groups for run in group.runs]
        if not self._has_goal(result):
            return plots.round_limits([run.error for run in runs if math.isfinite(run.error)])
        if result.finished < result.total:
            each = (result.settings.replace(**group.values) for group in result.groups)
            return 0, scales.MARGIN * max(10, *(settings.max_epochs for settings in each))
        counted = [epochs_counted(run) for run in runs]
        high = scales.MARGIN * max(10, *counted)
        if min(counted) < 2:  # a run may meet ε before it is trained
            return 0, high
        # A log axis reads badly with less than a power of ten on it.
        return min(plots.round_below(min(counted)), plots.round_below(high / 10)), high

    def _has_goal(self, result: Sweep) -> bool:
        """Whether runs can stop at ε, so that their epochs are worth comparing."""
        return bool(result.settings.epsilon) or self.factor == "epsilon"

    def _rows(self, result: Sweep) -> list[Sequence[str]]:
        """The rows under the dots, each with its heading first."""
        values, reached, epochs, errors, rates = zip(*result.table(), strict=True)
        if not self._has_goal(result):
            return [values, errors, rates] if self.data.classes else [values, errors]
        return [values, epochs, reached, rates if self.data.classes else errors]

    def frame(self, figure: Figure, values: Values, result: Sweep) -> Any:
        """Set up the axes of the runs' dots, with a column for each value and a table beneath."""
        headings = [row[0] for row in self._rows(result)]
        dots, table = axes = figure.subplots(2, 1, height_ratios=[8.5, len(headings)])
        plots.log_axis(dots, "y", *self.scales(values, result))
        dots.grid(axis="y")
        if self._has_goal(result):
            dots.set_ylabel(text("views.epochs"), size=11)
            low, high = dots.get_ylim()
            ticks = [tick for tick in EPOCH_TICKS if low <= tick <= high]
            dots.set_yticks(ticks, [f"{tick:,}" for tick in ticks])
            kinds = {"views.dot_reached": REACHED, "views.dot_missed": MISSED}
        else:
            dots.set_ylabel(text("views.final_error"), size=11)
            kinds = {"views.dot_run": REACHED}
        kinds["views.median"] = MEDIAN
        handles = [Line2D([], [], label=text(key), **looks) for key, looks in kinds.items()]
        figure.legend(handles=handles, loc="outside upper right", ncols=3, fontsize=10)
        table.set_ylim(len(headings) - 0.5, -0.5)
        table.set_yticks(range(len(headings)), headings, size=11)
        table.tick_params(length=0)
        table.set_frame_on(False)
        for ax in axes:
            ax.set(xlim=(-0.5, len(self.names) - 0.5), xticks=[])
            for k in range(0, len(self.names), 2):
                ax.axvspan(k - 0.5, k + 0.5, color="#f4f4f4", lw=0, zorder=0)
        return axes

    def draw(self, axes: Any, values: Values, result: Sweep) -> None:
        dots, table = axes
        self._draw_runs(dots, result)
        self._write_figures(table, result)

    def _draw_runs(self, dots: Axes, result: Sweep) -> None:
        """Draw a dot or a cross for each run, and a line at each column's median."""
        has_goal = self._has_goal(result)
        reached: list[tuple[float, float]] = []
        missed: list[tuple[float, float]] = []
        medians: list[tuple[float, float]] = []  # one broken line is quicker than many short ones
        for k, group in enumerate(result.groups):
            for place, run in enumerate(group.runs):
                x = k + SPREAD * ((place + 0.5) / len(result.seeds) - 0.5)
                if not has_goal:
                    reached.append((x, run.error))
                elif run.stop == Stop.EPSILON:
                    reached.append((x, run.epochs))
                else:
                    missed.append((x, epochs_counted(run)))
            middle = group.median_epochs if has_goal else group.median_error
            medians += [(k - 0.45, middle), (k + 0.45, middle), (math.nan, math.nan)]
        for points, looks in (medians, MEDIAN), (reached, REACHED), (missed, MISSED):
            xs, ys = np.reshape(points, (-1, 2)).T
            dots.add_line(Line2D(xs, np.clip(ys, *dots.get_ylim()), clip_on=False, **looks))

    def _write_figures(self, table: Axes, result: Sweep) -> None:
        """Write each column's figures under its dots, as large as they fit."""
        for y, (_, *cells) in enumerate(self._rows(result)):
            size = min(14, TABLE_WIDTH / (len(cells) * max(map(width, cells))))
            places = [(k, y) for k in range(len(cells))]
            plots.write(table, places, cells, size, plots.POSITIVE if y == 1 else INK)

    def describe(self, values: Values, result: Sweep) -> str:
        seeds = {"first": result.seeds[0], "last": result.seeds[-1]}
        return text("views.sweep_done", total=result.total, data=data_column(self.data), **seeds)

    def progress(self, values: Values, result: Sweep) -> str:
        return text("views.sweeping", finished=result.finished, total=result.total)

    def results(self, values: Values, result: Sweep) -> dict[str, str]:
        reached = sum(group.reached for group in result.groups)
        columns = {text("views.runs"): str(result.finished)}
        if self._has_goal(result):
            columns[text("views.reached")] = f"{reached}/{result.finished}"
        return columns

    def details(self, values: Values, result: Sweep) -> Table:
        table = result.table()
        if not self._has_goal(result):
            table = [[value, error, rate] for value, _reached, _epochs, error, rate in table]
        header, *rows = table
        return Table(text("views.sweep_details", title=self.heading()), header, rows)

    def runs(self, result: Sweep) -> list[Run]:
        """The run from each value's first seed. The weights of all would fill the notebook."""
        return [group.runs[0] for group in result.groups if group.runs]
