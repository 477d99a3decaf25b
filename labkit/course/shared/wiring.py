"""A small network drawn large, with its numbers on it."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.path import Path

from labkit.core.neuron import Array
from labkit.course.shared.numbers import number
from labkit.notebook.panels.canvas import INK
from labkit.notebook.views.plots import NEGATIVE, POSITIVE, tint, write

Link = tuple[int, int, int]  # the weight matrix, its row and its column
PLATE = Path([(-1, -0.42), (1, -0.42), (1, 0.42), (-1, 0.42), (-1, -0.42)])  # under a number
LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def named(letter: str, index: int) -> str:
    return letter + str(index).translate(LOWERED)


def wiring_frame(ax: Axes, margin: float = 0.15) -> None:
    ax.set(xlim=(-margin, 1 + margin), ylim=(0, 1))
    ax.set_axis_off()


def places(weights: Sequence[Array]) -> list[Array]:
    """The centres of each layer's nodes."""
    sizes = [len(weights[0]) - 1, *(w.shape[1] for w in weights)]
    return [
        np.column_stack([np.full(n, x), 1 - (np.arange(n) + 0.5) / n])
        for x, n in zip(np.linspace(0, 1, len(sizes)), sizes, strict=True)
    ]


def all_links(weights: Sequence[Array]) -> list[Link]:
    """Every weight but the biases, which have no line."""
    return [(m, i + 1, j) for m, w in enumerate(weights) for i, j in np.ndindex(w[1:].shape)]


def wires(
    ax: Axes, weights: Sequence[Array], lit: Collection[Link], labelled: Sequence[Link] = ()
) -> None:
    """Blue for a positive weight and dashed orange for a negative one; pale unless it is `lit`."""
    centres, links = places(weights), all_links(weights)
    ends = {(m, i, j): np.array([centres[m][i - 1], centres[m + 1][j]]) for m, i, j in links}
    value = {(m, i, j): weights[m][i, j] for m, i, j in links}
    lines = LineCollection(
        list(ends.values()),
        colors=[
            tint(NEGATIVE if value[k] < 0 else POSITIVE, 1 if k in lit else 0.3) for k in links
        ],
        linewidths=[1.8 if k in lit else 1 for k in links],
        linestyles=["--" if value[k] < 0 else "-" for k in links],
    )
    ax.add_collection(lines, autolim=False)
    if labelled:
        spots = np.array([(0.68, 0.32) @ ends[k] for k in labelled])
        ax.plot(*spots.T, ls="", marker=PLATE, ms=28, color="white", mew=0, zorder=3)
        write(ax, spots, [number(value[k], ".3g") for k in labelled], 8.5)


def nodes(ax: Axes, centres: Array, labels: Sequence[str], fills: Any, size: float = 32) -> None:
    x, y = centres.T
    ax.scatter(x, y, size**2, facecolors=fills, edgecolors=INK, linewidths=0.8, zorder=4)
    write(ax, centres, labels, 9)
