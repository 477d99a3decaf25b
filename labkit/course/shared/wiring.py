"""A small network drawn large, with its numbers on it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path

from labkit.core.neuron import Array
from labkit.course.shared.kit import links, number, places, write

PLATE = Path([(-1, -0.42), (1, -0.42), (1, 0.42), (-1, 0.42), (-1, -0.42)])  # behind a label
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Node(NamedTuple):
    """A node of a network. Both numbers count from 0."""

    layer: int  # layer 0 is the inputs
    place: int  # from the top of its layer; also its column in the matrix of weights into it

    @property
    def matrix(self) -> int:
        """The index of the weight matrix that leads into this node's layer."""
        return self.layer - 1


class Link(NamedTuple):
    """The connection from a node to one in the next layer."""

    source: Node
    target: Node

    def weight_in(self, weights: Sequence[Array]) -> float:
        """This link's weight, looked up in a network's matrices, whose row 0 holds the biases."""
        return weights[self.target.matrix][1 + self.source.place, self.target.place]


def subscripted(letter: str, index: int) -> str:
    """The letter with the index as a subscript: subscripted("w", 12) is "w₁₂"."""
    return letter + str(index).translate(SUBSCRIPTS)


def wiring_frame(ax: Axes, margin: float = 0.15) -> None:
    """Set up blank axes for a network, with `margin` to spare on its left and right."""
    ax.set(xlim=(-margin, 1 + margin), ylim=(0, 1))
    ax.set_axis_off()


def all_links(weights: Sequence[Array]) -> list[Link]:
    """Every link of a network. The biases are not links."""
    return [
        Link(Node(layer, i), Node(layer + 1, j))
        for layer, w in enumerate(weights)
        for i, j in np.ndindex(w[1:].shape)
    ]


def draw_links(ax: Axes, weights: Sequence[Array], lit: Collection[Link]) -> None:
    """Draw every link, pale unless it is in `lit`: blue if positive, else dashed orange."""
    centres = places(weights)
    brightness = [np.zeros(w[1:].shape) for w in weights]
    for source, target in lit:
        brightness[source.layer][source.place, target.place] = 1
    for layer, w in enumerate(weights):
        links(ax, centres[layer], centres[layer + 1], w[1:], lit=brightness[layer])


def label_links(ax: Axes, weights: Sequence[Array], labelled: Sequence[Link]) -> None:
    """Write each of these links' weights on a white plate, about a third of the way along it."""
    if not labelled:
        return
    centres = places(weights)
    spots = [
        0.68 * centres[source.layer][source.place] + 0.32 * centres[target.layer][target.place]
        for source, target in labelled
    ]
    ax.plot(*np.transpose(spots), ls="", marker=PLATE, ms=28, color="white", mew=0, zorder=3)
    write(ax, spots, [number(link.weight_in(weights), ".3g") for link in labelled], size=8.5)
