"""XOR by hand: a 2-2-1 threshold network with a slider for each of its nine weights."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.core.neuron import Array
from labkit.course.lesson04.convex_pieces import (
    Cells,
    cut_plane,
    nearest_line,
    shade,
    threshold_pass,
)
from labkit.course.shared import dragging, neuron
from labkit.course.shared.boundaries import plane_frame, target_samples
from labkit.course.shared.kit import (
    INK,
    Experiment,
    Knob,
    Shapes,
    Stroke,
    Values,
    plots,
    text,
    vector,
    xor,
)
from labkit.course.shared.neuron import GATE, GATES
from labkit.course.shared.sidebar import columns_and_corner

TABLE = xor()
WINDOW = (-0.5, 1.5)
NOTE_OFFSET = np.array([0, 0.19])  # from a corner that several samples share to the note above it
HIDDEN = ("O₃", "O₄")
NAMES = [f"{unit}_{part}" for unit in ("h1", "h2", "out") for part in ("first", "second", "theta")]
START = (1, 1, 0.5, -1, -1, -1.5, 1, 0, 0.5)  # OR and NAND, and an output that only copies the OR


def _setting(*numbers: float) -> dict[str, float]:
    """The nine knob values from nine numbers: two weights and θ, for O₃, O₄ and O in turn."""
    return dict(zip(NAMES, map(float, numbers), strict=True))


def _gate(column: Array) -> str:
    """The name of the gate with this output column, or the column's bits if it has no name."""
    names = {bits: GATE.show(gate) for gate, bits in GATES.items()}
    return names.get(tuple(column), "".join(f"{bit:.0f}" for bit in column))


def _columns(values: Values) -> Array:
    """The weights of O₃, O₄ and O, a column each, with the bias first."""
    first, second, theta = np.reshape([values[name] for name in NAMES], (3, 3)).T
    return np.array([-theta, first, second], dtype=float)


def _draggable_lines(ax: Axes, layer: Array, names: Sequence[str]) -> None:
    """Draw each node's line and handles, with "O = 1" or the like on the side where it fires."""
    for w, name in zip(layer.T, names, strict=True):
        ends = dragging.line_handles(w)
        if not len(ends):
            continue
        middle = ends.mean(axis=0)
        Shapes([middle + 5 * (ends - middle)], edges=INK, widths=1.4).onto(ax)
        dragging.handles(ax, ends)
        plots.write(ax, _place_for_name(w, ends), [f"{name} = 1"], 10)


def _place_for_name(w: Array, ends: Array) -> Array:
    """The point beside a node's line that is furthest from the samples and the handles `ends`.

    The result has one row, or none if the picture has no room on the side where the node fires.
    """
    middle, normal = ends.mean(axis=0), w[1:] / np.hypot(*w[1:])
    beside = middle + 0.2 * normal + np.outer(np.linspace(-2, 2, 17), ends[0] - middle)
    beside = beside[np.all((WINDOW[0] + 0.2 < beside) & (beside < WINDOW[1] - 0.2), axis=1)]
    taken = np.vstack([TABLE.X, ends, *(TABLE.X + NOTE_OFFSET + (dx, 0) for dx in (-0.3, 0.3))])
    clearance = np.linalg.norm(beside[:, None] - taken, axis=2).min(axis=1)
    return beside[np.argsort(-clearance)[:1]]


def _hidden_samples(ax: Axes, H: Array, wrong: Array) -> None:
    """Draw the samples at their hidden outputs H, side by side under a note if they coincide."""
    sharing = (H[:, None] == H).all(axis=2)
    shift = 0.16 * (np.tril(sharing).sum(axis=1) - (sharing.sum(axis=1) + 1) / 2)
    target_samples(ax, H + np.outer(shift, (1, 0)), TABLE.y, wrong, 11)
    for corner, count in zip(*np.unique(H, axis=0, return_counts=True), strict=True):
        if count > 1:
            note = text("lesson04.same_corner", count=count, corner=vector(corner))
            plots.write(ax, [corner + NOTE_OFFSET], [note], 9)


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
    size = (9.2, 3.5)
    touchable = (0, 1)
    hint = "lesson04.xor_hint"

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """Move the nearer hidden node's line in the input plane, or else the output node's."""
        node = nearest_line(_columns(values)[:, :2], stroke.points[0]) if stroke.axes == 0 else 2
        return dragging.line_dragged(self.knobs[3 * node : 3 * node + 3], values, stroke)

    def compute(self, values: Values) -> Iterator[Cells]:
        columns = _columns(values)
        # Sliders move in tenths, whose sums round: a point on a line must still give step(0) = 0.
        columns[0] -= 1e-12
        yield cut_plane([columns[:, :2], columns[:, 2:]], WINDOW)

    def frame(self, figure: Figure, values: Values, result: Cells) -> Any:
        inputs, hidden, _, table = axes = columns_and_corner(figure, (1, 1.2, 0.95))
        plane_frame(inputs, *WINDOW, text("lesson04.input_plane"))
        plane_frame(hidden, *WINDOW, text("lesson04.hidden_plane"), labels=HIDDEN)
        neuron.table_frame(table, ["x₁", "x₂", *HIDDEN, "y", "O"])
        table.set_title("")
        legend = [*plots.class_handles(["y = 1", "y = 0"]), plots.ring_handle()]
        figure.legend(handles=legend, loc="outside lower left", ncols=3, fontsize=10)
        return axes

    def draw(self, axes: Any, values: Values, result: Cells) -> None:
        inputs, hidden, sidebar, table = axes
        X, H, output = threshold_pass(TABLE.X, result.weights)
        wrong = output[:, 0] != TABLE.y
        shade(inputs, result, 0.25 * result.outputs[-1][:, 0])
        target_samples(inputs, X, TABLE.y, wrong, 10)
        seen = cut_plane(result.weights[1:], WINDOW)
        shade(hidden, seen, 0.25 * seen.outputs[-1][:, 0])
        _hidden_samples(hidden, H, wrong)
        _draggable_lines(inputs, result.weights[0], HIDDEN)
        _draggable_lines(hidden, result.weights[1], ["O"])
        neuron.table(table, np.column_stack([X, H, TABLE.y, output]), ~wrong)
        gates = text("lesson04.hidden_gates", first=_gate(H[:, 0]), second=_gate(H[:, 1]))
        neuron.rows_right(sidebar, int(np.sum(~wrong)), [gates])

    def describe(self, values: Values, result: Cells) -> str:
        first, second, output, right = self.results(values, result).values()
        return text("lesson04.xor_state", first=first, second=second, output=output, right=right)

    def results(self, values: Values, result: Cells) -> dict[str, str]:
        _, H, output = threshold_pass(TABLE.X, result.weights)
        headings = text("lesson04.node_3"), text("lesson04.node_4"), "O"
        gates = zip(headings, map(_gate, (*H.T, *output.T)), strict=True)
        right = str(np.sum(output[:, 0] == TABLE.y))
        return dict(gates) | {text("shared.rows_right"): right}
