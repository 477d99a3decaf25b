"""How the initial weights decide where the hidden nodes start, and whether they come to differ."""

from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from labkit.core.neuron import Array
from labkit.course.shared.axis_limits import epoch_axis_end, round_up
from labkit.course.shared.kit import (
    FAINT,
    INK,
    PRESETS,
    Curve,
    Dataset,
    Run,
    Settings,
    SettingsView,
    Validation,
    Values,
    apply,
    error_range,
    first_nets,
    holdout_steps,
    kept_curve,
    outcome,
    plots,
    saturated_at_first,
    text,
)
from labkit.course.shared.readings import Reading, write_readings

FLAT = 3.87  # beyond this net input, the diagnosis calls a logistic node saturated
EDGE = 12  # a net input beyond ±EDGE is drawn at the edge
MOST_DOTS = 50  # the net inputs of at most this many samples are drawn for a node


def different_nodes(run: Run) -> int:
    """How many distinct hidden nodes there are. Nodes with equal incoming weights count once."""
    return len(np.unique(run.weights[0].T, axis=0))


def _weights_from_x1(result: Validation) -> Array:
    """Each hidden node's weight from x₁, with a row for each checkpoint."""
    # Matrix 0 is the hidden layer's. Its row 0 holds the biases, and row 1 the weights from x₁.
    return np.array([checkpoint.weights[0][1] for checkpoint in result.runs])


def _start_frame(ax: Axes) -> None:
    """Set up the axes of the net inputs before training, with the saturated zones shaded."""
    for side in (-1, 1):
        ax.axvspan(side * FLAT, side * (EDGE + 1), color=FAINT)
        ax.text(side * (FLAT + EDGE + 1) / 2, 1.04, text("lesson06.flat"), ha="center", size=8)
    ax.set(xlim=(-EDGE - 1, EDGE + 1), ylim=(0, 1.2), yticks=[])
    ax.set(title=text("lesson06.first_start"), xlabel=text("lesson06.first_net"))


class Scales(NamedTuple):
    """The limits of the axes of the weights' paths."""

    epochs: float
    weight: float  # the limit of the weight axis, on either side of 0


class Demo(SettingsView):
    key = "first_weights"
    title = "lesson06.first_title"
    size = (9.2, 3.9)

    def __init__(self, data: Dataset, settings: Settings) -> None:
        starts = ("symmetry", "tiny_weights", "saturation")
        presets = {f"presets.{name}": PRESETS[name] for name in starts}
        super().__init__(data, settings, ["init", "hidden", "seed"], presets)

    def compute(self, values: Values) -> Iterator[Validation]:
        """Train one network, keeping its weights at checkpoints along the way."""
        # Only the networks at the checkpoints are wanted, so the test set is a token one.
        return holdout_steps(self.data, self.data.take([0]), apply(self.settings, values))

    def layout(self, values: Values, result: Validation) -> Hashable:
        """None, because the frame is the same at every setting."""
        return None

    def scales(self, values: Values, result: Validation) -> Scales:
        """Limits that fit the epochs and the largest finite weight that is plotted."""
        epochs = result.epochs[-1] if result.done else result.total
        largest = np.abs(np.nan_to_num(_weights_from_x1(result), posinf=0, neginf=0)).max()
        return Scales(epoch_axis_end(epochs), round_up(max(largest, 1)))

    def frame(self, figure: Figure, values: Values, result: Validation) -> Any:
        """Set up the first net inputs, the learning curve, the weights' paths and the sidebar."""
        places: Any = [["start", "paths", "sidebar"], ["curve", "paths", "sidebar"]]
        axes = figure.subplot_mosaic(places, width_ratios=(1.3, 2.2, 1))
        paths, scales = axes["paths"], self.scales(values, result)
        _start_frame(axes["start"])
        plots.log_axis(paths, "x", 0, scales.epochs)
        paths.set(ylim=(-1.05 * scales.weight, 1.05 * scales.weight), xlabel=text("plots.epoch"))
        paths.set(title=text("lesson06.first_paths"), ylabel=text("lesson06.first_weight"))
        paths.grid()
        _, highest_error = error_range(self.data, self.settings)
        plots.curve_frame(axes["curve"], scales.epochs, (1e-3, highest_error))
        plots.readout_frame(axes["sidebar"])
        return axes

    def draw(self, axes: Any, values: Values, result: Validation) -> None:
        """Draw each hidden node's first net inputs and its weight's path, and E's curve."""
        run = result.runs[-1]
        nodes = run.layers[1]
        colours = [plots.colour(j) for j in range(nodes)]
        nets = first_nets(run)[:MOST_DOTS].clip(-EDGE, EDGE)
        heights = np.broadcast_to((np.arange(nodes) + 0.5) / nodes, nets.shape)  # a row a node
        axes["start"].scatter(nets, heights, s=7, c=colours * len(nets), linewidths=0, alpha=0.7)
        lines = [np.column_stack([result.epochs, path]) for path in _weights_from_x1(result).T]
        axes["paths"].add_collection(LineCollection(lines, colors=colours, linewidths=1.8))
        plots.goal_line(axes["curve"], run.settings.epsilon)
        plots.learning_curve(axes["curve"], *run.curve(points=300), color=INK, linewidth=1.4)
        if result.done:
            stop = text(f"views.stop_{run.halted().stop}")
            write_readings(
                axes["sidebar"],
                Reading(text("lesson06.first_different"), f"{different_nodes(run)} / {nodes}"),
                Reading(text("lesson06.first_saturated"), f"{saturated_at_first(run):.0%}"),
                Reading(text("views.epochs"), f"{run.epochs:,}", remark=stop),
            )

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
