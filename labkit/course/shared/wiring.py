"""A small network drawn large, with its numbers on it."""

from collections.abc import Collection, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path

from labkit.core.neuron import Array
from labkit.course.shared.kit import links, number, places, write

Link = tuple[int, int, int]  # a weight's place: the index of its matrix, its row and its column
PLATE = Path([(-1, -0.42), (1, -0.42), (1, 0.42), (-1, 0.42), (-1, -0.42)])  # behind a label
LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def named(letter: str, index: int) -> str:
    """The letter with the index as a subscript: named("w", 12) is "w₁₂"."""
    return letter + str(index).translate(LOWERED)


def wiring_frame(ax: Axes, margin: float = 0.15) -> None:
    """Set up blank axes for a network, with `margin` to spare on its left and right."""
    ax.set(xlim=(-margin, 1 + margin), ylim=(0, 1))
    ax.set_axis_off()


def all_links(weights: Sequence[Array]) -> list[Link]:
    """The place of every weight except the biases, which are not drawn as lines."""
    return [(m, i + 1, j) for m, w in enumerate(weights) for i, j in np.ndindex(w[1:].shape)]


def wires(
    ax: Axes, weights: Sequence[Array], lit: Collection[Link], labelled: Sequence[Link] = ()
) -> None:
    """Draw the links, pale unless they are in `lit`, and write the weights of those `labelled`.

    A positive weight is blue, and a negative weight is dashed orange.
    """
    centres, bright = places(weights), [np.zeros(w.shape) for w in weights]
    for layer, i, j in lit:
        bright[layer][i, j] = 1
    for w, mask, left, right in zip(weights, bright, centres, centres[1:], strict=False):
        links(ax, left, right, w[1:], lit=mask[1:])
    if labelled:
        spots = [0.68 * centres[m][i - 1] + 0.32 * centres[m + 1][j] for m, i, j in labelled]
        ax.plot(*np.transpose(spots), ls="", marker=PLATE, ms=28, color="white", mew=0, zorder=3)
        write(ax, spots, [number(weights[m][i, j], ".3g") for m, i, j in labelled], 8.5)
