"""The plane of two inputs: its samples, and the line along which a neuron cuts it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from labkit.core.neuron import Array
from labkit.course.shared.geometry import angle_of, perpendicular, rotated
from labkit.course.shared.kit import INK, NEGATIVE, POSITIVE, Shapes, plots

FAR = 1e3  # well outside every picture
EVERYWHERE = FAR * np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)])  # a square that covers it all
ORIGIN = np.zeros(2)
SHAFT_INCHES = 0.02  # the width of an arrow's shaft


def plane_frame(
    ax: Axes, low: float, high: float, title: str, labels: Sequence[str] = ("x₁", "x₂")
) -> None:
    """Set up square axes from `low` to `high`, with a grid at the whole numbers."""
    ax.set(xlim=(low, high), ylim=(low, high), aspect="equal", title=title)
    ax.set(xlabel=labels[0], ylabel=labels[1])
    ticks = range(int(np.ceil(low)), int(high) + 1)
    ax.set(xticks=ticks, yticks=ticks)
    ax.grid()


def has_line(w: Array) -> bool:
    """Whether net = 0 is a line for w = (w₀, w₁, w₂). It is not if w₁ = w₂ = 0."""
    return bool(np.any(w[1:]))


def unit_normal(w: Array) -> Array:
    """The unit vector at right angles to the line net = 0, pointing to the side where net > 0."""
    return w[1:] / np.hypot(*w[1:])


def points_on_line(w: Array, near: Array, distance: float) -> Array:
    """The two points of the line net = 0 that lie `distance` from its point nearest to `near`."""
    normal = unit_normal(w)
    nearest = near - normal * (w[0] + w[1:] @ near) / np.hypot(*w[1:])
    along = distance * perpendicular(normal)
    return np.array([nearest - along, nearest + along])


def half_plane(ax: Axes, w: Array, colour: str, alpha: float = 0.16) -> None:
    """Shade the points with net > 0."""
    if has_line(w):
        ends = points_on_line(w, ORIGIN, FAR)
        outline = np.vstack([ends, ends[::-1] + FAR * unit_normal(w)])
    elif w[0] > 0:
        outline = EVERYWHERE
    else:
        outline = np.zeros_like(EVERYWHERE)  # which covers nothing
    Shapes([outline], colour, alpha=alpha).onto(ax, zorder=1)


def line(ax: Axes, w: Array, colour: str = INK, style: str = "-") -> None:
    """Draw the line net = 0 for w = (w₀, w₁, w₂). If w₁ = w₂ = 0, there is no line."""
    if has_line(w):
        ends = points_on_line(w, ORIGIN, FAR)
        ax.plot(*ends.T, color=colour, linestyle=style, linewidth=1.4)


def boundary(ax: Axes, w: Array) -> None:
    """Draw the line net = 0, and shade its two sides in the colours of the two classes."""
    half_plane(ax, w, POSITIVE)
    half_plane(ax, -w, NEGATIVE)
    line(ax, w)


def arrow(ax: Axes, tip: Array) -> None:
    """Draw an arrow from the origin to `tip`, in axes with equal scales.

    A short arrow is thinner, so that it keeps its shape.
    """
    length = np.hypot(*tip)
    if length == 0:
        return
    units_per_inch = np.ptp(ax.get_xlim()) * ax.figure.dpi / ax.bbox.width
    width = min(SHAFT_INCHES * units_per_inch, length / 5)
    # The arrow is outlined lying along the x axis, and then turned towards `tip`.
    tail = (0, 0.5 * width)
    neck = (length - 4.5 * width, 0.5 * width)
    barb = (length - 5 * width, 1.5 * width)
    upper_edge = np.array([tail, neck, barb, (length, 0)])
    lower_edge = upper_edge[::-1] * (1, -1)
    outline = rotated(np.vstack([upper_edge, lower_edge]), angle_of(tip))
    Shapes([outline], INK).onto(ax, zorder=4)


def target_samples(ax: Axes, X: Array, y: Array, ringed: Any = None, size: float = 6) -> None:
    """Draw samples as blue discs where y > 0, else as orange squares. `ringed` is a mask."""
    plots.samples(ax, X, np.where(y > 0, 0, 1), ringed, size)
