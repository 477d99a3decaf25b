"""XOR by hand: a 2-2-1 threshold network with a slider for each of its nine weights."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.core.backprop import Weights
from labkit.core.neuron import Array
from labkit.course.lesson04.convex_pieces import (
    Cells,
    cut_plane,
    nearest_line,
    shade,
    threshold_pass,
)
from labkit.course.shared import dragging, neuron
from labkit.course.shared.boundaries import has_line, plane_frame, target_samples, unit_normal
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
SIDE_BY_SIDE = 0.16  # the distance between samples that are drawn at the same corner
# Some gates, as a node's two weights and θ.
OR, AND, NAND, COPY_FIRST = (1, 1, 0.5), (1, 1, 1.5), (-1, -1, -1.5), (1, 0, 0.5)


class Gates(NamedTuple):
    """The name of the gate that each node computes, and the number of XOR's rows that are right."""

    first: str  # O₃
    second: str  # O₄
    output: str
    rows_right: int


def _setting(first: Sequence[float], second: Sequence[float], output: Sequence[float]) -> Values:
    """The nine knobs' values, from two weights and θ for each of the nodes O₃, O₄ and O."""
    return dict(zip(NAMES, map(float, [*first, *second, *output]), strict=True))


def _gates_of(weights: Weights) -> Gates:
    """Run the network on the four inputs, and name the gate that each of its nodes computes."""
    _, H, output = threshold_pass(TABLE.X, weights)
    rows_right = int(np.sum(output[:, 0] == TABLE.y))
    return Gates(_gate(H[:, 0]), _gate(H[:, 1]), _gate(output[:, 0]), rows_right)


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
        if not has_line(w):
            continue
        handles = dragging.line_handles(w)
        middle = handles.mean(axis=0)
        far_ends = middle + 5 * (handles - middle)
        Shapes([far_ends], edges=INK, widths=1.4).onto(ax)
        dragging.draw_handles(ax, handles)
        plots.write(ax, _place_for_name(w, handles), [f"{name} = 1"], size=10)


def _place_for_name(w: Array, handles: Array) -> Array:
    """The point beside a node's line that is furthest from the samples, notes and handles.

    The result has one row, or none if the picture has no room on the side where the node fires.
    """
    middle = handles.mean(axis=0)
    along_line = np.outer(np.linspace(-2, 2, 17), handles[0] - middle)
    candidates = middle + 0.2 * unit_normal(w) + along_line
    low, high = WINDOW
    in_picture = np.all((low + 0.2 < candidates) & (candidates < high - 0.2), axis=1)
    candidates = candidates[in_picture]

    notes, half_a_note = TABLE.X + NOTE_OFFSET, np.array([0.3, 0])
    taken = np.vstack([TABLE.X, handles, notes - half_a_note, notes + half_a_note])
    clearance = np.linalg.norm(candidates[:, None] - taken, axis=2).min(axis=1)
    clearest_first = np.argsort(-clearance)
    return candidates[clearest_first[:1]]


def _hidden_samples(ax: Axes, H: Array, wrong: Array) -> None:
    """Draw the samples at their hidden outputs H, side by side under a note if they coincide."""
    places = H.copy()
    for corner in np.unique(H, axis=0):
        is_here = np.all(corner == H, axis=1)
        count = is_here.sum()
        if count > 1:
            places_from_middle = np.arange(count) - (count - 1) / 2
            places[is_here, 0] += SIDE_BY_SIDE * places_from_middle
            note = text("lesson04.same_corner", count=count, corner=vector(corner))
            plots.write(ax, [corner + NOTE_OFFSET], [note], size=9)
    target_samples(ax, places, TABLE.y, wrong, size=11)


class Demo(Experiment):
    key = "xor_gates"
    title = "lesson04.xor_title"
    knobs = tuple(
        Knob(name, f"lesson04.xor_{name}", value, low=-2, high=2, step=0.1, limits=(-100, 100))
        for name, value in _setting(OR, NAND, COPY_FIRST).items()
    )
    presets = {
        "lesson04.xor_or_nand": _setting(OR, NAND, AND),
        "lesson04.xor_nands": _setting((-1, 1, -0.5), (1, -1, -0.5), NAND),
        "lesson04.xor_twins": _setting(OR, (1, 1, 0.7), AND),
    }
    size = (9.2, 3.5)
    touchable = (0, 1)
    hint = "lesson04.xor_hint"

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """Move the nearer hidden node's line in the input plane, or else the output node's."""
        if stroke.axes == 0:  # the input plane
            hidden_layer = _columns(values)[:, :2]
            node = nearest_line(hidden_layer, stroke.points[0])
        else:
            node = 2
        its_three_knobs = self.knobs[3 * node : 3 * node + 3]
        return dragging.line_dragged(its_three_knobs, values, stroke)

    def compute(self, values: Values) -> Iterator[Cells]:
        """Cut the input plane by the 2-2-1 network that the sliders give."""
        columns = _columns(values)
        # Sliders move in tenths, whose sums round: a point on a line must still give step(0) = 0.
        columns[0] -= 1e-12
        yield cut_plane([columns[:, :2], columns[:, 2:]], WINDOW)

    def frame(self, figure: Figure, values: Values, result: Cells) -> Any:
        """Set up the input plane, the hidden plane, and the sidebar with a truth table in it."""
        inputs, hidden, _, table = axes = columns_and_corner(figure, (1, 1.2, 0.95))
        plane_frame(inputs, *WINDOW, text("lesson04.input_plane"))
        plane_frame(hidden, *WINDOW, text("lesson04.hidden_plane"), labels=HIDDEN)
        neuron.table_frame(table, ["x₁", "x₂", *HIDDEN, "y", "O"])
        table.set_title("")
        legend = [*plots.class_handles(["y = 1", "y = 0"]), plots.ring_handle()]
        figure.legend(handles=legend, loc="outside lower left", ncols=3, fontsize=10)
        return axes

    def draw(self, axes: Any, values: Values, result: Cells) -> None:
        """Draw the four samples in the input plane and in the hidden plane, and the truth table."""
        inputs, hidden, sidebar, table = axes
        X, H, output = threshold_pass(TABLE.X, result.weights)
        wrong = output[:, 0] != TABLE.y
        shade(inputs, result, strength=0.25)
        target_samples(inputs, X, TABLE.y, wrong, size=10)
        shade(hidden, cut_plane(result.weights[1:], WINDOW), strength=0.25)
        _hidden_samples(hidden, H, wrong)
        _draggable_lines(inputs, result.weights[0], HIDDEN)
        _draggable_lines(hidden, result.weights[1], ["O"])
        neuron.draw_table(table, np.column_stack([X, H, TABLE.y, output]), ~wrong)
        gates = _gates_of(result.weights)
        hidden_gates = text("lesson04.hidden_gates", first=gates.first, second=gates.second)
        neuron.write_rows_right(sidebar, gates.rows_right, [hidden_gates])

    def describe(self, values: Values, result: Cells) -> str:
        gates = _gates_of(result.weights)
        return text(
            "lesson04.xor_state",
            first=gates.first,
            second=gates.second,
            output=gates.output,
            right=gates.rows_right,
        )

    def results(self, values: Values, result: Cells) -> dict[str, str]:
        gates = _gates_of(result.weights)
        return {
            text("lesson04.node_3"): gates.first,
            text("lesson04.node_4"): gates.second,
            "O": gates.output,
            text("shared.rows_right"): str(gates.rows_right),
        }
