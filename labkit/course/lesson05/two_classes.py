"""The picture of a network with one output for two classes: y = 1 is blue, as in lesson 1."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.core.backprop import Activations, Weights, forward
from labkit.core.neuron import Array, decide
from labkit.course.shared.neuron import plane_frame, target_samples
from labkit.messages import text
from labkit.notebook.panels.canvas import INK
from labkit.notebook.views import plots


def classes_frame(figure: Figure, ax: Axes, window: tuple[float, float]) -> None:
    plane_frame(ax, *window, text("plots.regions"))
    ring = Line2D([], [], marker="o", ms=9, mfc="none", mec=INK, ls="", label=text("plots.wrong"))
    handles = [*plots.class_handles(["y = 1", "y = 0"]), ring]
    spacing = {"handletextpad": 0.2, "columnspacing": 1, "borderpad": 0}
    figure.legend(handles=handles, loc="outside lower right", ncols=3, **spacing)


def mistakes(X: Array, y: Array, weights: Weights, functions: Activations) -> Array:
    return decide(forward(X, weights, functions)[-1], functions[-1]) != y


def draw_classes(ax: Axes, X: Array, y: Array, weights: Weights, functions: Activations) -> None:
    def scores(points: Array) -> Array:
        output = forward(points, weights, functions)[-1]
        return np.hstack([output, 1 - output])

    plots.regions(ax, scores, 48)
    target_samples(ax, X, y, mistakes(X, y, weights, functions), 5 if len(X) > 4 else 8)
