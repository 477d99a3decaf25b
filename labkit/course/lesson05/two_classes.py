"""A network with one output, beside its two classes: y = 1 is blue, as in lesson 1."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.core.backprop import Activations, Weights, forward
from labkit.core.neuron import Array, decide
from labkit.course.shared.boundaries import plane_frame, target_samples
from labkit.messages import text
from labkit.notebook.views import plots
from labkit.notebook.views.network import network, network_frame


def frame(figure: Figure, diagram: Axes, plane: Axes, window: tuple[float, float]) -> None:
    network_frame(diagram)
    plane_frame(plane, *window, text("plots.regions"))
    handles = [*plots.class_handles(["y = 1", "y = 0"]), plots.ring_handle()]
    spacing = {"handletextpad": 0.2, "columnspacing": 1, "borderpad": 0}
    figure.legend(handles=handles, loc="outside lower right", ncols=3, **spacing)


def mistakes(X: Array, y: Array, weights: Weights, functions: Activations) -> Array:
    return decide(forward(X, weights, functions)[-1], functions[-1]) != y


def draw(axes: Any, X: Array, y: Array, weights: Weights, functions: Activations) -> None:
    diagram, plane = axes

    def scores(points: Array) -> Array:
        output = forward(points, weights, functions)[-1]
        return np.hstack([output, 1 - output])

    network(diagram, weights)
    plots.regions(plane, scores, 48)
    target_samples(plane, X, y, mistakes(X, y, weights, functions), 5 if len(X) > 4 else 8)
