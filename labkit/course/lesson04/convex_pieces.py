"""Exact decision regions of threshold networks on two inputs.

The first layer's lines cut the plane into convex cells. Every unit is constant on a cell, so one
point of a cell gives the outputs for the whole cell.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path

from labkit.core.backprop import Weights, forward
from labkit.core.neuron import ACTIVATIONS, Array, net
from labkit.course.shared.kit import GREY, POSITIVE, Shapes, tint

Polygon = list[tuple[float, float]]
WINDOW = (-1.2, 1.2)
HAIR = 1e-9  # a corner this near a line lies on it


@dataclass(frozen=True)
class Cells:
    """The convex cells into which a network's first layer cuts the plane, and their outputs."""

    weights: Weights
    polygons: list[Polygon]
    outputs: list[Array]  # outputs[layer][cell][unit]; layer 0 holds the cells' centres


def threshold_pass(X: Any, weights: Weights) -> list[Array]:
    """The outputs of every layer of a network of step units, starting with X itself."""
    return forward(X, weights, [ACTIVATIONS["step"]] * len(weights))


def cut_plane(weights: Weights, window: tuple[float, float] = WINDOW) -> Cells:
    """Cut the square `window` along each first-layer line, and run the network on each cell."""
    low, high = window
    polygons = [[(low, low), (high, low), (high, high), (low, high)]]
    for line in weights[0].T.tolist():
        polygons = [part for polygon in polygons for part in _split(polygon, *line)]
    centres = [np.mean(polygon, axis=0) for polygon in polygons]
    return Cells(weights, polygons, threshold_pass(centres, weights))


def _split(polygon: Polygon, w0: float, w1: float, w2: float) -> list[Polygon]:
    """The two parts into which the line net = 0 cuts a convex polygon, or the uncut polygon."""
    nets = [w0 + w1 * x + w2 * y for x, y in polygon]
    if min(nets) > -HAIR or max(nets) < HAIR:
        return [polygon]
    above, below = [], []
    for k, ((x, y), here) in enumerate(zip(polygon, nets, strict=True)):
        (x0, y0), before = polygon[k - 1], nets[k - 1]
        if min(here, before) < -HAIR and max(here, before) > HAIR:
            t = before / (before - here)
            above.append((x0 + t * (x - x0), y0 + t * (y - y0)))
            below.append(above[-1])
        if here >= -HAIR:
            above.append((x, y))
        if here <= HAIR:
            below.append((x, y))
    return [above, below]


def polygon_layer(
    sides: int, distance: float, centre: tuple[float, float] = (0, 0), degrees: float = 0
) -> Array:
    """The weights of a unit for each side of a regular polygon, firing on the inner side."""
    angles = np.radians(degrees - 90) + 2 * np.pi * np.arange(sides) / sides
    outwards = np.array([np.cos(angles), np.sin(angles)])
    return np.vstack([distance + np.dot(centre, outwards), -outwards])


def nearest_line(layer: Array, point: Array) -> int:
    """The unit whose line passes nearest to the point. A unit with weights of 0 has no line."""
    lengths = np.hypot(*layer[1:])
    distances = np.full(len(lengths), np.inf)
    np.divide(np.abs(net(point, layer)), lengths, out=distances, where=lengths > 0)
    return int(distances.argmin())


def shape_of(cells: Cells) -> tuple[int, bool]:
    """How many separate pieces the output's region has, and whether it is convex."""
    sides, fires = cells.outputs[1], cells.outputs[-1][:, 0] > 0
    inside = sides[fires]
    if not len(inside):
        return 0, True
    # A convex region is all that lies within the lines which do not cross it.
    uncrossed = np.ptp(inside, axis=0) == 0
    convex = np.all(sides[:, uncrossed] == inside[0, uncrossed], axis=1).sum() == len(inside)
    # Neighbours differ in one line, though several units may share that line.
    lines = np.unique(sides != sides[0], axis=1)[fires]
    neighbours = (lines[:, None] != lines).sum(axis=2) <= 1
    joined = np.linalg.matrix_power(neighbours.astype(float), len(inside)) > 0
    return len(np.unique(joined, axis=0)), bool(convex)


def shade(ax: Axes, cells: Cells, strengths: Array) -> None:
    """Fill each cell with blue, from white at a strength of 0 to full colour at 1."""
    fills = [tint(POSITIVE, strength) for strength in strengths]
    outlines = [Path([*polygon, polygon[0]], closed=True) for polygon in cells.polygons]
    Shapes(outlines, fills, GREY, 0.5).onto(ax, 1)
