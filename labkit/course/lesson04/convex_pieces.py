"""Exact decision regions of threshold networks on two inputs.

The first layer's lines cut the plane into convex cells. Every unit is constant on a cell, so one
point of a cell gives the outputs for the whole cell.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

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

    @property
    def fires(self) -> Array:
        """For each cell, whether the network's output is 1 there."""
        return self.outputs[-1][:, 0] > 0


class RegionShape(NamedTuple):
    """The shape of the region of the plane in which a network fires."""

    pieces: int  # 0 if the region is empty
    is_convex: bool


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
    for k, (x, y) in enumerate(polygon):
        last_x, last_y = polygon[k - 1]
        net_here, last_net = nets[k], nets[k - 1]
        if min(net_here, last_net) < -HAIR and max(net_here, last_net) > HAIR:
            # The line crosses the edge between these two corners, this far along it.
            share = last_net / (last_net - net_here)
            crossing = (last_x + share * (x - last_x), last_y + share * (y - last_y))
            above.append(crossing)
            below.append(crossing)
        if net_here >= -HAIR:
            above.append((x, y))
        if net_here <= HAIR:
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


def shape_of(cells: Cells) -> RegionShape:
    """How many separate pieces the region where the network fires has, and whether it is convex."""
    if not cells.fires.any():
        return RegionShape(pieces=0, is_convex=True)
    # A row for each cell and a column for each line: is the cell across that line from cell 0?
    # Units that share a line give equal columns, of which one is kept.
    first_layer = cells.outputs[1]
    sides = np.unique(first_layer != first_layer[0], axis=1)
    region = sides[cells.fires]
    return RegionShape(_count_pieces(region), _is_convex(region, sides))


def _count_pieces(region: Array) -> int:
    """The number of separate pieces that some cells form.

    Each row of `region` says on which side of every line one cell lies. Two cells share an edge
    if just one line runs between them.
    """
    lines_between = np.sum(region[:, None] != region, axis=2)  # [cell][cell]
    piece_of = np.arange(len(region))  # at first, each cell is a piece of its own
    for cell, neighbour in np.argwhere(lines_between <= 1):
        piece_of[piece_of == piece_of[neighbour]] = piece_of[cell]
    return len(set(piece_of))


def _is_convex(region: Array, all_cells: Array) -> bool:
    """Whether the cells of `region` make a convex shape. A row gives a cell's side of every line.

    They do if they are all the cells that are enclosed by the lines which do not cross the region.
    """
    does_not_cross = np.all(region == region[0], axis=0)  # for each line
    is_enclosed = np.all(all_cells[:, does_not_cross] == region[0, does_not_cross], axis=1)
    return bool(is_enclosed.sum() == len(region))


def shade(ax: Axes, cells: Cells, strength: float) -> None:
    """Outline every cell, and fill those where the network fires with blue of this strength."""
    fills = [tint(POSITIVE, strength if fires else 0) for fires in cells.fires]
    outlines = [Path([*polygon, polygon[0]], closed=True) for polygon in cells.polygons]
    Shapes(outlines, fills, edges=GREY, widths=0.5).onto(ax, zorder=1)
