"""Pictures of one neuron with two inputs: its truth table, and a logic gate."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.core.neuron import Array, net
from labkit.course.shared.boundaries import boundary, plane_frame, target_samples
from labkit.course.shared.kit import GREY, NEGATIVE, Knob, number, plots, text, vector
from labkit.course.shared.sidebar import sidebar_frame, verdict_colour

CORNERS = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
GATES = {"and": (0, 0, 0, 1), "or": (0, 1, 1, 1), "nand": (1, 1, 1, 0), "xor": (0, 1, 1, 0)}
GATE = Knob("gate", "shared.gate", "and", choices={g: f"shared.gate_{g}" for g in GATES})


def exact_net(X: Any, w: Any) -> Array:
    """The net input, rounded so that 0.1 + 0.2 − 0.3 lies on the boundary, as on paper."""
    return np.round(net(X, w), 9)


def new_weights(after: Array, change: Array) -> str:
    """The line of a worked step that reads "w ← old weights + change = new weights"."""
    return f"w ← {vector(after - change)} + {vector(change)} = {vector(after)}"


def gate_frame(figure: Figure, low: float, classes: Sequence[str]) -> Any:
    """Set up a gate's plane, truth table and sidebar. `low` is the input that means false."""
    plane, rows, sidebar = axes = figure.subplots(1, 3, width_ratios=(1.5, 1, 1))
    plane_frame(plane, low - 0.6, 1.6, text("shared.plane_sides"))
    table_frame(rows, ("x₁", "x₂", "y", "net", "O"))
    sidebar_frame(sidebar, [*plots.class_handles(classes), plots.ring_handle()])
    return axes


def gate(axes: Any, X: Array, y: Array, w: Array, outputs: Array, row: int | None = None) -> None:
    """Draw the neuron's line among the four inputs, and its truth table with `row` highlighted."""
    plane, rows, _ = axes
    boundary(plane, w)
    target_samples(plane, X, y, outputs != y, size=12)
    table(rows, np.column_stack([X, y, exact_net(X, w), outputs]), outputs == y, row)


def rows_right(sidebar: Axes, right: int, lines: Sequence[str]) -> None:
    """Write in the sidebar how many of the four rows are right, with `lines` underneath."""
    headline = text("shared.rows_right_of", right=right)
    plots.readout(sidebar, headline, lines, verdict_colour(right == len(CORNERS)))


def table_frame(ax: Axes, headings: Sequence[str], rows: int = 4) -> None:
    """Set up the headings of a truth table. Its row p, from 0, will be written at y = p + 1."""
    ax.set(xlim=(-0.6, len(headings) + 0.5), ylim=(rows + 0.6, -0.6))
    ax.set_title(text("shared.truth_table"))
    ax.set_axis_off()
    ax.axhline(0.5, color=GREY, linewidth=0.8)
    plots.write(ax, [(column, 0) for column in range(len(headings))], headings, 11)


def table(ax: Axes, rows: Array, right: Array, current: int | None = None) -> None:
    """Write a truth table's rows, each with a tick or a cross, and highlight the `current` row."""
    if current is not None:
        ax.axhspan(current + 0.55, current + 1.45, color="#fff3c4")
    places = [(column, p + 1) for p, column in np.ndindex(rows.shape)]
    plots.write(ax, places, [number(value) for value in rows.flat], 11)
    ends = [(rows.shape[1], p + 1) for p in range(len(rows))]
    colours = [plots.colour(2) if ok else NEGATIVE for ok in right]
    plots.write(ax, ends, ["✓" if ok else "✗" for ok in right], 12, colours)
