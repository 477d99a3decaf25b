"""What the initial weights do to the hidden nodes: where each starts, and whether they part."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from labkit.core.neuron import logistic
from labkit.datasets.dataset import Dataset
from labkit.messages import text
from labkit.messages.numbers import number
from labkit.notebook.panels.canvas import FAINT, GREY
from labkit.notebook.panels.experiment import Values
from labkit.notebook.records.record import Curve
from labkit.notebook.views import plots
from labkit.notebook.views.training import SettingsView, apply, error_range, kept_curve, outcome
from labkit.training.diagnosis import first_nets, saturated_at_first
from labkit.training.presets import PRESETS
from labkit.training.run import Run
from labkit.training.settings import Settings
from labkit.training.validation import Validation, holdout_steps

FLAT = 3.87  # beyond this net input, the diagnosis calls a logistic node saturated
EDGE = 12


def different_nodes(run: Run) -> int:
    return len(np.unique(run.weights[0].T, axis=0))


class Demo(SettingsView):
    key = "first_weights"
    title = "lesson06.first_title"
    presets = {f"presets.{k}": PRESETS[k] for k in ("symmetry", "tiny_weights", "saturation")}

    def __init__(self, data: Dataset, settings: Settings) -> None:
        super().__init__(data, settings, ["init", "hidden", "seed"])

    def compute(self, values: Values) -> Iterator[Validation]:
        # Only the networks at the checkpoints are wanted, so the test set is a token one.
        return holdout_steps(self.data, self.data.take([0]), apply(self.settings, values))

    def frame(self, figure: Figure, values: Values, result: Validation) -> Any:
        start, paths, curve = axes = figure.subplots(1, 3)
        x = np.linspace(-EDGE, EDGE, 200)
        start.plot(x, logistic(x), color=GREY, linewidth=1)
        for side in (-1, 1):
            start.axvspan(side * FLAT, side * (EDGE + 1), color=FAINT)
            start.text(side * (FLAT + EDGE + 1) / 2, 0.5, text("lesson06.flat"), ha="center")
        start.set(xlim=(-EDGE - 1, EDGE + 1), ylim=(-0.08, 1.08), ylabel=text("plots.output"))
        start.set(title=text("lesson06.first_start"), xlabel=text("lesson06.first_net"))
        longest = 1.3 * self.settings.max_epochs
        plots.log_axis(paths, "x", 0, longest)
        paths.set_yscale("asinh", linear_width=1.5)
        paths.set_yticks(ticks := [-30, -10, -3, -1, 0, 1, 3, 10, 30], [*map(number, ticks)])
        paths.set_yticks([], minor=True)
        paths.set(ylim=(-40, 40), title=text("lesson06.first_paths"), xlabel=text("plots.epoch"))
        paths.set_ylabel(text("lesson06.first_weight"))
        paths.grid()
        plots.curve_frame(curve, longest, (1e-3, error_range(self.data, self.settings)[1]))
        return axes

    def draw(self, axes: Any, values: Values, result: Validation) -> None:
        start, paths, curve = axes
        run = result.runs[-1]
        nets = first_nets(run)[:50].clip(-EDGE, EDGE)
        colours = [plots.colour(j) for j in range(nets.shape[1])]
        start.scatter(nets, logistic(nets), 14, colours * len(nets), linewidths=0, alpha=0.7)
        weights = np.array([checkpoint.weights[0][1] for checkpoint in result.runs])
        lines = [np.column_stack([result.epochs, path]) for path in weights.T]
        paths.add_collection(LineCollection(lines, colors=colours, linewidths=1.4))
        plots.goal_line(curve, run.settings.epsilon)
        plots.learning_curve(curve, *run.curve(300), **plots.line(0))

    def describe(self, values: Values, result: Validation) -> str:
        run = result.runs[-1]
        facts = {"different": different_nodes(run), "nodes": run.layers[1], "why": run.why()}
        return text("lesson06.first_says", share=saturated_at_first(run), **facts)

    def progress(self, values: Values, result: Validation) -> str:
        run = result.runs[-1]
        return text("views.training", epochs=run.epochs, limit=result.total, error=run.error)

    def results(self, values: Values, result: Validation) -> dict[str, str]:
        run = result.runs[-1]
        return {
            text("lesson06.first_saturated"): f"{saturated_at_first(run):.0%}",
            text("lesson06.first_different"): str(different_nodes(run)),
        } | outcome(run)

    def curve(self, values: Values, result: Validation) -> Curve:
        return kept_curve(result.runs[-1])

    def runs(self, result: Validation) -> list[Run]:
        return result.runs[-1:]
