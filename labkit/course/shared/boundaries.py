"""The plane of two inputs: its samples, and the line along which a neuron cuts it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from labkit.core.neuron import Array
from labkit.course.shared.kit import INK, NEGATIVE, POSITIVE, Shapes, plots

FAR = 1e3  # well outside every picture
EVERYWHERE = FAR * np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)])  # a square that covers it all


def plane_frame(
    ax: Axes,
    low: float,
    high: float,
    title: str,
    classes: Sequence[str] = (),
    labels: Sequence[str] = ("x₁", "x₂"),
) -> None:
    """Set up square axes from `low` to `high`, with a grid and a legend of any `classes`."""
    ax.set(xlim=(low, high), ylim=(low, high), aspect="equal", title=title)
    ax.set(xlabel=labels[0], ylabel=labels[1])
    ticks = range(int(np.ceil(low)), int(high) + 1)
    ax.set(xticks=ticks, yticks=ticks)
    ax.grid()
    if classes:
        side_legend(ax, plots.class_handles(classes), handletextpad=0)


def side_legend(ax: Axes, handles: Sequence[Line2D], **looks: Any) -> None:
    """Put a legend to the right of the axes, where nothing that moves can cover it."""
    ax.legend(handles=handles, loc="upper left", bbox_to_anchor=(1, 1), borderaxespad=0, **looks)


def _edge(w: Array) -> tuple[Array, Array]:
    """Two far points of the line net = 0, and the unit vector towards net > 0."""
    length = np.hypot(*w[1:])
    normal = w[1:] / length
    along = FAR * np.array([-normal[1], normal[0]])
    return -w[0] / length * normal + np.array([-along, along]), normal


def half_plane(ax: Axes, w: Array, colour: str, alpha: float = 0.16) -> None:
    """Shade the points with net > 0."""
    if np.any(w[1:]):
        ends, normal = _edge(w)
        outline = np.vstack([ends, ends[::-1] + FAR * normal])
    elif w[0] > 0:
        outline = EVERYWHERE
    else:
        outline = np.zeros_like(EVERYWHERE)  # which covers nothing
    Shapes([outline], colour, alpha=alpha).onto(ax, 1)


def line(ax: Axes, w: Array, colour: str = INK, style: str = "-") -> None:
    """Draw the line net = 0 for w = (w₀, w₁, w₂). If w₁ = w₂ = 0, there is no line."""
    if np.any(w[1:]):
        ax.plot(*_edge(w)[0].T, color=colour, linestyle=style, linewidth=1.4)


def boundary(ax: Axes, w: Array) -> None:
    """Draw the line net = 0, and shade its two sides in the colours of the two classes."""
    half_plane(ax, w, POSITIVE)
    half_plane(ax, -w, NEGATIVE)
    line(ax, w)


def arrow(ax: Axes, start: Any, change: Any, colour: str = INK) -> None:
    """Draw an arrow from `start` to `start + change`, in axes with equal scales.

    A short arrow is thinner, so that it keeps its shape.
    """
    if length := np.hypot(*change):
        width = min(0.02 * ax.figure.dpi * np.ptp(ax.get_xlim()) / ax.bbox.width, length / 5)
        side = np.append(width * 0.5j, length + width * np.array([-4.5 + 0.5j, -5 + 1.5j, 0]))
        points = complex(*start) + np.append(side, side[::-1].conj()) * complex(*change) / length
        Shapes([np.column_stack([points.real, points.imag])], colour).onto(ax, 4)


def target_samples(ax: Axes, X: Array, y: Array, wrong: Any = None, size: float = 6) -> None:
    """Draw samples as blue discs where y > 0, else as orange squares, and ring those `wrong`."""
    plots.samples(ax, X, (y <= 0).astype(int), wrong, size)
