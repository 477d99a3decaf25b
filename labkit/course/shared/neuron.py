"""Pictures of one neuron with two inputs: its wiring, its truth table, and a logic gate."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.core.neuron import Array, net
from labkit.course.shared.boundaries import boundary, plane_frame, target_samples
from labkit.messages import text
from labkit.messages.numbers import number, vector
from labkit.notebook.panels.canvas import GREY, INK
from labkit.notebook.views import plots
from labkit.notebook.views.network import links, nodes
from labkit.notebook.views.plots import NEGATIVE
from labkit.training.knob import Knob

CORNERS = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
GATES = {"and": (0, 0, 0, 1), "or": (0, 1, 1, 1), "nand": (1, 1, 1, 0), "xor": (0, 1, 1, 0)}
GATE = Knob("gate", "shared.gate", "and", choices={g: f"shared.gate_{g}" for g in GATES})
INPUTS, BODY, OUTPUT = np.array([[0.0, 1], [0, 0], [0, -1]]), (1.55, 0), (2.6, 0)


def exact_net(X: Any, w: Any) -> Array:
    """Rounded, so that 0.1 + 0.2 − 0.3 lies on the boundary, as it does on paper."""
    return np.round(net(X, w), 9)


def new_weights(after: Array, change: Array) -> str:
    return f"w ← {vector(after - change)} + {vector(change)} = {vector(after)}"


def wiring_frame(ax: Axes) -> None:
    ax.set(xlim=(-0.65, 2.9), ylim=(-1.4, 1.4), aspect="equal", title=text("plots.network"))
    ax.set_axis_off()
    for name, (x, y) in zip(("x₀", "x₁", "x₂"), INPUTS, strict=True):
        ax.text(x - 0.45, y, name, ha="center", va="center", size=11)
    ax.text(BODY[0], 0.45, "net", ha="center", size=11)
    ax.text(OUTPUT[0], 0.45, "O", ha="center", size=11)
    ax.annotate("", (2.35, 0), BODY, arrowprops={"arrowstyle": "-|>", "color": INK})
    ax.text(2.08, 0.12, "f", ha="center", size=11)


def wiring(ax: Axes, w: Array, signals: Sequence[Any] = ()) -> None:
    """`signals` are x₁, x₂, net and O, where one sample is passing through."""
    links(ax, INPUTS, np.array([BODY]), w[:, None], widest=9)
    labels, sizes = ["1", *map(number, signals)], np.array([27, 27, 27, 39, 27])
    nodes(ax, np.vstack([INPUTS, BODY, OUTPUT]), labels, "white", sizes)
    names = [f"w{i} = {number(weight)}" for i, weight in zip("₀₁₂", w, strict=True)]
    plots.write(ax, [(0.95, 0.88), (0.66, 0.19), (0.95, -0.88)], names, size=9.5)


def gate_frame(figure: Figure, low: float, classes: Sequence[str]) -> Any:
    axes = figure.subplots(1, 3, width_ratios=(1.1, 1, 1))
    wiring_frame(axes[0])
    plane_frame(axes[1], low - 0.6, 1.6, text("shared.plane_rings"), classes)
    table_frame(axes[2], ("x₁", "x₂", "y", "net", "O"))
    return axes


def gate(axes: Any, X: Array, y: Array, w: Array, outputs: Array, row: int | None = None) -> None:
    """The line among the four inputs, and the truth table."""
    boundary(axes[1], w)
    target_samples(axes[1], X, y, outputs != y, size=9)
    table(axes[2], np.column_stack([X, y, exact_net(X, w), outputs]), outputs == y, row)


def table_frame(ax: Axes, headings: Sequence[str], rows: int = 4) -> None:
    """For a truth table, whose row p stands at height p + 1."""
    ax.set(xlim=(-0.6, len(headings) + 0.5), ylim=(rows + 0.6, -0.6))
    ax.set_title(text("shared.truth_table"))
    ax.set_axis_off()
    ax.axhline(0.5, color=GREY, linewidth=0.8)
    plots.write(ax, [(column, 0) for column in range(len(headings))], headings, 11)


def table(ax: Axes, rows: Array, right: Array, current: int | None = None) -> None:
    """The rows, each with a tick or a cross, and a band behind the `current` one."""
    if current is not None:
        ax.axhspan(current + 0.55, current + 1.45, color="#fff3c4")
    places = [(column, p + 1) for p, column in np.ndindex(rows.shape)]
    plots.write(ax, places, [number(value) for value in rows.flat], 10)
    ends = [(rows.shape[1], p + 1) for p in range(len(rows))]
    colours = [plots.colour(2) if ok else NEGATIVE for ok in right]
    plots.write(ax, ends, ["✓" if ok else "✗" for ok in right], 12, colours)
