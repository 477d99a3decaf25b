"""Per-sample against batch BP, from the same initial weights."""

from collections.abc import Iterator
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.messages import text
from labkit.notebook.panels import plots
from labkit.notebook.panels.experiment import Values
from labkit.notebook.views.scales import CurveScales, curve_scales
from labkit.notebook.views.training import SettingsView, apply, facts, outcome
from labkit.training.run import Run
from labkit.training.settings import KNOBS
from labkit.training.trainer import train_steps

MODES = ("sample", "batch")
Pair = tuple[Run, ...]
# A broad pale line under a thin one, so that both show where they coincide.
LOOKS: list[dict[str, Any]] = [
    {"color": plots.tint(plots.colour(0), 0.6), "lw": 3.5},
    {"color": plots.colour(1), "lw": 1.4, "ls": "--"},
]


def _name(run: Run) -> str:
    """The name of the run's mode, as the page shows it."""
    return KNOBS["mode"].show(run.settings.mode)


def _updates_an_epoch(run: Run) -> int:
    return len(run.data) if run.settings.mode == "sample" else 1


def _read_out(ax: Axes, run: Run, k: int) -> None:
    """The k-th run's name, beside a piece of its line, and below them its result."""
    top = 0.93 - 0.53 * k
    ax.add_line(Line2D((0.04, 0.2), (top + 0.04, top + 0.04), **LOOKS[k]))
    plots.write(ax, [(0.26, top)], [_name(run).capitalize()], 14, plots.colour(k), centred=False)
    if not run.running:
        lines = facts(run)
        places = [(0.04, top - 0.12 - 0.11 * row) for row in range(len(lines))]
        plots.write(ax, places, lines, 13, centred=False)


class ModesView(SettingsView):
    """The panel that trains per sample and in batch, and draws E by epoch and by update."""

    key = "modes_view"
    title = "views.modes_title"
    size = (9.2, 3.0)

    def shown(self, values: Values) -> dict[str, str]:
        columns = super().shown(values)
        del columns[text(KNOBS["mode"].label)]
        return columns

    def compute(self, values: Values) -> Iterator[Pair]:
        settings = apply(self.settings, values)
        trainings = [train_steps(self.data, settings.replace(mode=mode)) for mode in MODES]
        runs = tuple(map(next, trainings))
        yield runs
        while any(run.running for run in runs):
            # A training that has ended keeps its last run.
            runs = tuple(next(steps, run) for steps, run in zip(trainings, runs, strict=True))
            yield runs

    def scales(self, values: Values, result: Pair) -> CurveScales:
        return curve_scales(result)

    def frame(self, figure: Figure, values: Values, result: Pair) -> Any:
        by_epoch, by_update, figures = axes = figure.subplots(1, 3, width_ratios=[2.1, 1.9, 1.15])
        epochs, errors = self.scales(values, result)
        plots.curve_frame(by_epoch, epochs, errors)
        plots.curve_frame(by_update, epochs * len(self.data), errors)
        by_epoch.set(title=text("views.by_epoch"))
        by_update.set(title=text("views.by_update"), xlabel=text("plots.updates"), ylabel="")
        plots.readout_frame(figures)
        return axes

    def draw(self, axes: Any, values: Values, result: Pair) -> None:
        by_epoch, by_update, figures = axes
        for ax in by_epoch, by_update:
            plots.goal_line(ax, result[0].settings.epsilon)
        for k, run in enumerate(result):
            epochs, errors = run.curve(300)
            plots.learning_curve(by_epoch, epochs, errors, **LOOKS[k])
            plots.learning_curve(by_update, epochs * _updates_an_epoch(run), errors, **LOOKS[k])
            _read_out(figures, run, k)

    def describe(self, values: Values, result: Pair) -> str:
        return " ".join(
            text(
                "views.mode_result",
                mode=_name(run).capitalize(),
                epochs=run.epochs,
                updates=run.epochs * _updates_an_epoch(run),
                error=run.error,
                stop=text(f"views.stop_{run.halted().stop}"),
            )
            for run in result
        )

    def progress(self, values: Values, result: Pair) -> str:
        return text("views.sweeping", finished=sum(not r.running for r in result), total=2)

    def results(self, values: Values, result: Pair) -> dict[str, str]:
        columns = {}
        for run in result:
            figures = outcome(run)
            del figures[text("views.stopped")]
            for heading, value in figures.items():
                columns[text("views.mode_column", mode=_name(run), heading=heading)] = value
        return columns

    def runs(self, result: Pair) -> Pair:
        return result
