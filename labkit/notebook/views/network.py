"""A network as nodes and links. Every picture of one is made of these parts."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.path import Path

from labkit.core.neuron import Array
from labkit.messages import text
from labkit.notebook.panels.canvas import INK
from labkit.notebook.panels.plots import NEGATIVE, POSITIVE, tint, write
from labkit.notebook.panels.shapes import DASHED, SOLID, Shapes
from labkit.training.problem import layers_of

MOST_NODES, MOST_LINKS = 32, 100  # drawn in one layer; of the links, the strongest


def places(weights: Sequence[Array], gap: float = 0) -> list[Array]:
    """The centres of each layer's nodes in the unit square: `gap` apart, or else spread out."""
    sizes = np.minimum(layers_of(weights), MOST_NODES)
    centres = []
    for x, n in zip(np.linspace(0, 1, len(sizes)), sizes, strict=True):
        spacing = gap or 1 / n
        heights = 0.5 + spacing * ((n - 1) / 2 - np.arange(n))
        centres.append(np.column_stack([np.full(n, x), heights]))
    return centres


def links(
    ax: Axes, left: Array, right: Array, w: Array, widest: float = 2.8, lit: Any = None
) -> None:
    """Draw the weights between two layers: `w[i, j]` is a line from `left[i]` to `right[j]`.

    It is blue or orange for the weight's sign, and wider for a larger weight. If a matrix `lit` is
    given, width and shade show that instead, and a negative weight's line is dashed.
    """
    w = np.nan_to_num(w[: len(left), : len(right)])
    strongest = np.argsort(-np.abs(w), axis=None)[:MOST_LINKS]
    i, j = np.unravel_index(strongest, w.shape)
    ends = np.stack([left[i], right[j]], axis=1)
    negative = w[i, j] < 0
    colours = to_rgba_array([POSITIVE, NEGATIVE])[negative.astype(int)]
    if lit is None:
        widths = 0.15 + widest * np.tanh(np.abs(w[i, j]) / 5)
        return Shapes(ends, (), colours, widths, alpha=0.75).onto(ax)
    dashes = [DASHED if below else SOLID for below in negative]
    Shapes(ends, (), colours, 1 + lit[i, j], dashes, 0.3 + 0.7 * lit[i, j]).onto(ax)


def nodes(ax: Axes, centres: Array, labels: Sequence[str], fills: Any, size: Any = 32) -> None:
    """Draw a circle, `size` points across, at each centre, and the labels in the first ones."""
    Shapes([Path.unit_circle()], fills, INK, 0.8).at(centres, np.divide(size, 2)).onto(ax, 4)
    if labels:
        write(ax, centres[: len(labels)], labels, 9)


def network_frame(ax: Axes) -> None:
    ax.set(xlim=(-0.12, 1.12), ylim=(-0.1, 1.02), title=text("plots.network"))
    ax.set_axis_off()


def network(ax: Axes, weights: Sequence[Array]) -> None:
    """A network of any size. A node's colour shows its bias."""
    sizes = layers_of(weights)
    gap = 1 / min(max(*sizes, 5), MOST_NODES)
    centres = places(weights, gap)
    for w, left, right in zip(weights, centres, centres[1:], strict=False):
        links(ax, left, right, w[1:], min(2.8, 16 * gap))
    biases = [np.nan_to_num(w[0, :MOST_NODES]) for w in weights]
    fills = [
        tint(POSITIVE if bias >= 0 else NEGATIVE, math.tanh(abs(bias) / 5))
        for bias in np.concatenate([np.zeros(len(centres[0])), *biases])
    ]
    nodes(ax, np.vstack(centres), (), fills, min(11, 130 * gap))
    write(ax, [(layer[0, 0], -0.06) for layer in centres], [str(size) for size in sizes])
