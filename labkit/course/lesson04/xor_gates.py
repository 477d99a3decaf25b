"""XOR by hand: a 2-2-1 threshold network with a slider for each of its nine weights."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.core.neuron import Array
from labkit.course.lesson04.cells import Cells, cut_plane, shade, threshold_pass
from labkit.course.shared import neuron
from labkit.course.shared.boundaries import plane_frame, target_samples
from labkit.course.shared.neuron import GATE, GATES
from labkit.datasets.generators import xor
from labkit.messages import text
from labkit.notebook.panels.experiment import Experiment, Values
from labkit.training.knob import Knob

TABLE = xor()
WINDOW = (-0.5, 1.5)
HIDDEN = ("O₃", "O₄")
NAMES = [f"{unit}_{part}" for unit in ("h1", "h2", "out") for part in ("first", "second", "theta")]
START = (1, 1, 0.5, -1, -1, -1.5, 1, 0, 0.5)  # OR and NAND, and an output that only copies the OR


def _setting(*numbers: float) -> dict[str, float]:
    return dict(zip(NAMES, map(float, numbers), strict=True))


def _gate(column: Array) -> str:
    """The name of a column of the truth table, or else its bits."""
    names = {bits: GATE.show(gate) for gate, bits in GATES.items()}
    return names.get(tuple(column), "".join(f"{bit:.0f}" for bit in column))


class Demo(Experiment):
    key = "xor_gates"
    title = "lesson04.xor_title"
    knobs = tuple(
        Knob(name, f"lesson04.xor_{name}", value, -2, 2, 0.1, limits=(-100, 100))
        for name, value in _setting(*START).items()
    )
    presets = {
        "lesson04.xor_or_nand": _setting(*START[:6], 1, 1, 1.5),
        "lesson04.xor_nands": _setting(-1, 1, -0.5, 1, -1, -0.5, -1, -1, -1.5),
        "lesson04.xor_twins": _setting(1, 1, 0.5, 1, 1, 0.7, 1, 1, 1.5),
    }
    size = (9.2, 2.8)

    def compute(self, values: Values) -> Iterator[Cells]:
        first, second, theta = np.reshape([values[name] for name in NAMES], (3, 3)).T
        columns = np.array([-theta, first, second], dtype=float)
        # Sliders move in tenths, whose sums round: a point on a line must still give step(0) = 0.
        columns[0] -= 1e-12
        yield cut_plane([columns[:, :2], columns[:, 2:]], WINDOW)

    def frame(self, figure: Figure, values: Values, result: Cells) -> Any:
        inputs, hidden, table = figure.subplots(1, 3, width_ratios=(1, 1, 1.2))
        plane_frame(inputs, *WINDOW, text("lesson04.input_plane"))
        plane_frame(hidden, *WINDOW, text("lesson04.hidden_plane"), ["y = 1", "y = 0"], HIDDEN)
        neuron.table_frame(table, ["x₁", "x₂", *HIDDEN, "y", "O"])
        return inputs, hidden, table

    def draw(self, axes: Any, values: Values, result: Cells) -> None:
        inputs, hidden, table = axes
        X, H, output = threshold_pass(TABLE.X, result.weights)
        wrong = output[:, 0] != TABLE.y
        shade(inputs, result, 0.25 * result.outputs[-1][:, 0])
        target_samples(inputs, X, TABLE.y, wrong, 9)
        seen = cut_plane(result.weights[1:], WINDOW)
        shade(hidden, seen, 0.25 * seen.outputs[-1][:, 0])
        sharing = (H[:, None] == H).all(axis=2)  # rows on one corner stand side by side
        shift = 0.16 * (np.tril(sharing).sum(axis=1) - (sharing.sum(axis=1) + 1) / 2)
        target_samples(hidden, H + np.outer(shift, (1, 0)), TABLE.y, wrong, 9)
        neuron.table(table, np.column_stack([X, H, TABLE.y, output]), ~wrong)

    def describe(self, values: Values, result: Cells) -> str:
        first, second, output, right = self.results(values, result).values()
        return text("lesson04.xor_state", first=first, second=second, output=output, right=right)

    def results(self, values: Values, result: Cells) -> dict[str, str]:
        _, H, output = threshold_pass(TABLE.X, result.weights)
        headings = text("lesson04.node_3"), text("lesson04.node_4"), "O"
        gates = zip(headings, map(_gate, (*H.T, *output.T)), strict=True)
        right = str(np.sum(output[:, 0] == TABLE.y))
        return dict(gates) | {text("shared.rows_right"): right}
