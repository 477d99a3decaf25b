"""Per-sample against batch BP, from the same initial weights."""

from collections.abc import Iterator
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.messages import text
from labkit.notebook.panels.experiment import Values
from labkit.notebook.views import plots
from labkit.notebook.views.training import SettingsView, apply, outcome
from labkit.training.run import Run
from labkit.training.settings import KNOBS
from labkit.training.trainer import train_steps

MODES = ("sample", "batch")
Pair = tuple[Run, ...]


def _name(run: Run) -> str:
    return KNOBS["mode"].show(run.settings.mode)


def _updates_an_epoch(run: Run) -> int:
    return len(run.data) if run.settings.mode == "sample" else 1


class ModesView(SettingsView):
    key = "modes_view"
    title = "views.modes_title"
    size = (9.2, 2.5)

    def shown(self, values: Values) -> dict[str, str]:
        return {k: v for k, v in super().shown(values).items() if k != text(KNOBS["mode"].label)}

    def compute(self, values: Values) -> Iterator[Pair]:
        settings = apply(self.settings, values)
        trainings = [train_steps(self.data, settings.replace(mode=mode)) for mode in MODES]
        runs = tuple(map(next, trainings))
        yield runs
        while any(run.running for run in runs):
            runs = tuple(map(next, trainings, runs))
            yield runs

    def frame(self, figure: Figure, values: Values, result: Pair) -> Any:
        axes = figure.subplots(1, 2)
        epochs, errors = self.limits(values, result[0].settings)
        plots.curve_frame(axes[0], epochs, errors)
        plots.curve_frame(axes[1], epochs * len(self.data), errors)
        axes[0].set(title=text("views.by_epoch"))
        axes[1].set(title=text("views.by_update"), xlabel=text("plots.updates"))
        handles = [Line2D([], [], label=_name(r), **plots.line(k)) for k, r in enumerate(result)]
        figure.legend(handles=handles, loc="outside lower center", ncols=2, handlelength=3)
        return axes

    def draw(self, axes: Any, values: Values, result: Pair) -> None:
        for ax in axes:
            plots.goal_line(ax, result[0].settings.epsilon)
        for k, run in enumerate(result):
            epochs, errors = run.curve(300)
            plots.learning_curve(axes[0], epochs, errors, **plots.line(k))
            plots.learning_curve(axes[1], epochs * _updates_an_epoch(run), errors, **plots.line(k))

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
        return {
            text("views.mode_column", mode=_name(run), heading=heading): value
            for run in result
            for heading, value in list(outcome(run).items())[:-1]
        }

    def runs(self, result: Pair) -> Pair:
        return result
