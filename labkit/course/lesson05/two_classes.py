"""The two classes of a network with one output: y = 1 is blue, as in lesson 1."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.core.backprop import Activations, Weights, forward
from labkit.core.neuron import Array, decide
from labkit.course.shared.boundaries import plane_frame, target_samples
from labkit.course.shared.kit import plots, text
from labkit.course.shared.legends import legend_below


def frame(figure: Figure, plane: Axes, window: tuple[float, float], side: str) -> None:
    """Set up the input plane, and its legend under the figure on `side`: "left" or "right"."""
    plane_frame(plane, *window, text("plots.regions"))
    handles = [*plots.class_handles(["y = 1", "y = 0"]), plots.ring_handle()]
    legend_below(figure, handles, side, fontsize=9, handletextpad=0.2, columnspacing=1)


def mistakes(X: Array, y: Array, weights: Weights, functions: Activations) -> Array:
    """For each sample, whether the network puts it in the wrong class."""
    return decide(forward(X, weights, functions)[-1], functions[-1]) != y


def draw(plane: Axes, X: Array, y: Array, weights: Weights, functions: Activations) -> None:
    """Shade the region of each class, and plot the samples with a ring round each wrong one."""

    def scores(points: Array) -> Array:
        """A column for the class y = 1, and one for y = 0. The larger score wins."""
        output = forward(points, weights, functions)[-1]
        return np.hstack([output, 1 - output])

    plots.regions(plane, scores, grid=48)
    target_samples(plane, X, y, mistakes(X, y, weights, functions), size=6 if len(X) > 4 else 8)
