"""A 1-H-1 network with a linear output, drawn as a sum of sigmoids."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from labkit.core.backprop import Weights, forward
from labkit.core.neuron import ACTIVATIONS, Array
from labkit.datasets.generators import CURVES
from labkit.messages import text
from labkit.notebook.panels.canvas import COLOURS, GREY, INK
from labkit.notebook.views.plots import colour
from labkit.training.knob import Knob

FUNCTIONS = [ACTIVATIONS["logistic"], ACTIVATIONS["linear"]]
X = np.linspace(-1, 1, 401)
FAR = 100  # well outside the picture, yet near enough to draw


def shape_knob(default: str) -> Knob:
    choices = {shape: f"lesson04.shape_{shape}" for shape in CURVES}
    return Knob("shape", "lesson04.shape", default, choices=choices)


def from_steps(base: float, heights: Array, centres: Array, steepness: Array) -> Weights:
    """The network for O = base + Σ_j height_j · f(steepness_j · (x − centre_j))."""
    return [np.array([-steepness * centres, steepness]), np.append(base, heights)[:, None]]


def staircase(shape: str, steps: int, sharpness: float) -> Weights:
    """A sigmoid in the middle of each of so many intervals, as high as the target rises there."""
    edges = np.linspace(-1, 1, steps + 1)
    levels = CURVES[shape](edges)
    steepness = np.full(steps, sharpness * steps / 2)
    return from_steps(levels[0], np.diff(levels), (edges[:-1] + edges[1:]) / 2, steepness)


def output(weights: Weights, x: Array = X) -> Array:
    return forward(x[:, None], weights, FUNCTIONS)[-1][:, 0]


def largest_gap(weights: Weights, shape: str) -> float:
    return float(np.abs(output(weights) - CURVES[shape](X)).max())


def sum_frame(parts: Axes, total: Axes, shape: str, reach: float = 1) -> None:
    """Axes for the hidden units' terms, and for their sum. The target is known on [−1, 1]."""
    parts.set(title=text("lesson04.terms"), xlabel="x", xlim=(-reach, reach), ylim=(-3.1, 3.1))
    low = -1.5 if shape == "sine" else -0.5
    total.set(title=text("lesson04.sum"), xlabel="x", xlim=(-reach, reach), ylim=(low, 1.6))
    parts.grid()
    total.plot(X, CURVES[shape](X), color=GREY, alpha=0.45, linewidth=5, label=text("plots.target"))
    total.add_line(Line2D([], [], color=INK, label=text("plots.output")))
    total.legend(loc="upper center", ncols=2, borderaxespad=0, handlelength=1.3, columnspacing=1)
    for side in (-1, 1):
        total.axvspan(side, side * reach, color=COLOURS[4], alpha=0.12, linewidth=0)


def draw_sum(parts: Axes, total: Axes, weights: Weights) -> None:
    x = X * total.get_xlim()[1]
    _, hidden, answer = forward(x[:, None], weights, FUNCTIONS)
    terms = [np.column_stack([x, term]) for term in (hidden * weights[1][1:, 0]).T]
    colours = [colour(j) for j in range(len(terms))]
    parts.add_collection(LineCollection(terms, colors=colours, linewidths=1.4), autolim=False)
    total.add_line(Line2D(x, np.clip(answer[:, 0], -FAR, FAR), color=INK))
