"""Pictures of one neuron with two inputs: its truth table, and a logic gate."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.core.neuron import Array, net
from labkit.course.shared.boundaries import boundary, plane_frame, target_samples
from labkit.course.shared.kit import GREY, Knob, number, plots, text, vector
from labkit.course.shared.sidebar import sidebar_frame, verdict_colour

CORNERS = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
GATES = {"and": (0, 0, 0, 1), "or": (0, 1, 1, 1), "nand": (1, 1, 1, 0), "xor": (0, 1, 1, 0)}
GATE_NAMES = {gate: f"shared.gate_{gate}" for gate in GATES}
GATE = Knob("gate", "shared.gate", "and", choices=GATE_NAMES)
HIGHLIGHT = "#fff3c4"  # behind the current row of a truth table


def exact_net(X: Any, w: Any) -> Array:
    """The net input, rounded so that 0.1 + 0.2 − 0.3 lies on the boundary, as on paper."""
    return np.round(net(X, w), 9)


def update_in_numbers(after: Array, change: Array) -> str:
    """The line of a worked step that reads "w ← old weights + change = new weights"."""
    return f"w ← {vector(after - change)} + {vector(change)} = {vector(after)}"


def gate_frame(figure: Figure, low: float, classes: Sequence[str]) -> Any:
    """Set up a gate's plane, truth table and sidebar. `low` is the input that means false."""
    plane, table, sidebar = axes = figure.subplots(1, 3, width_ratios=(1.5, 1, 1))
    plane_frame(plane, low - 0.6, 1.6, text("shared.plane_sides"))
    table_frame(table, ("x₁", "x₂", "y", "net", "O"))
    sidebar_frame(sidebar, [*plots.class_handles(classes), plots.ring_handle()])
    return axes


def draw_gate(
    axes: Any, X: Array, y: Array, w: Array, outputs: Array, current_row: int | None = None
) -> None:
    """Draw a neuron's line among a gate's four inputs, and its truth table beside that."""
    plane, table, _ = axes
    boundary(plane, w)
    target_samples(plane, X, y, outputs != y, size=12)
    rows = np.column_stack([X, y, exact_net(X, w), outputs])
    draw_table(table, rows, outputs == y, current_row)


def write_rows_right(sidebar: Axes, right: int, lines: Sequence[str]) -> None:
    """Write in the sidebar how many of the four rows are right, with `lines` underneath."""
    headline = text("shared.rows_right_of", right=right)
    plots.readout(sidebar, headline, lines, verdict_colour(right == len(CORNERS)))


def table_frame(ax: Axes, headings: Sequence[str], rows: int = 4) -> None:
    """Set up the headings of a truth table. Its row p, from 0, will be written at y = p + 1."""
    ax.set(xlim=(-0.6, len(headings) + 0.5), ylim=(rows + 0.6, -0.6))
    ax.set_title(text("shared.truth_table"))
    ax.set_axis_off()
    ax.axhline(0.5, color=GREY, linewidth=0.8)
    plots.write(ax, [(column, 0) for column in range(len(headings))], headings, size=11)


def draw_table(ax: Axes, rows: Array, is_right: Array, current_row: int | None = None) -> None:
    """Write a truth table's rows, each with a tick or a cross, and highlight the current row."""
    if current_row is not None:
        ax.axhspan(current_row + 0.55, current_row + 1.45, color=HIGHLIGHT)
    row_count, column_count = rows.shape
    cell_places = [(column, p + 1) for p, column in np.ndindex(row_count, column_count)]
    plots.write(ax, cell_places, [number(value) for value in rows.flat], size=11)
    mark_places = [(column_count, p + 1) for p in range(row_count)]
    marks = ["✓" if right else "✗" for right in is_right]
    plots.write(
        ax, mark_places, marks, size=12, color=[verdict_colour(right) for right in is_right]
    )
