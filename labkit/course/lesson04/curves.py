"""A 1-H-1 network with a linear output, and its picture beside a target curve."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from labkit.core.backprop import Weights, forward
from labkit.core.neuron import ACTIVATIONS, Array
from labkit.course.shared.kit import CURVES, GREY, INK, NEGATIVE, Knob, text

FUNCTIONS = [ACTIVATIONS["logistic"], ACTIVATIONS["linear"]]
X = np.linspace(-1, 1, 401)
EDGE = 0.02  # room beyond a curve's ends, so that a gap's bar there is not cut in half
FAR = 100  # well outside the picture, yet near enough to draw
TARGET: dict[str, Any] = {"color": GREY, "alpha": 0.4, "linewidth": 6}
GAP: dict[str, Any] = {"color": NEGATIVE, "linewidth": 2.5, "solid_capstyle": "butt"}


def shape_knob(default: str) -> Knob:
    """The knob that chooses the target curve."""
    choices = {shape: f"lesson04.shape_{shape}" for shape in CURVES}
    return Knob("shape", "lesson04.shape", default, choices=choices)


def from_steps(base: float, heights: Array, centres: Array, steepness: Array) -> Weights:
    """The network for O = base + Σ_j height_j · f(steepness_j · (x − centre_j))."""
    into_hidden = np.array([-steepness * centres, steepness])
    into_output = np.append(base, heights).reshape(-1, 1)
    return [into_hidden, into_output]


def staircase(shape: str, steps: int, sharpness: float) -> Weights:
    """The weights of a network that follows the target curve in `steps` equally wide steps.

    Each step is a sigmoid in the middle of its interval, as high as the target rises there.
    """
    edges = np.linspace(-1, 1, steps + 1)
    levels = CURVES[shape](edges)
    centres = (edges[:-1] + edges[1:]) / 2
    steepness = np.full(steps, sharpness * steps / 2)  # sharpness, divided by a step's width
    return from_steps(levels[0], np.diff(levels), centres, steepness)


def output(weights: Weights, x: Array = X) -> Array:
    """The output of a 1-H-1 network with these weights, at each x."""
    return forward(x[:, None], weights, FUNCTIONS)[-1][:, 0]


def largest_gap(weights: Weights, shape: str) -> float:
    """The largest distance between the network's output and the target, for x from −1 to 1."""
    return float(np.abs(output(weights) - CURVES[shape](X)).max())


def target_frame(ax: Axes, shape: str, heights: tuple[float, float], reach: float = 1) -> None:
    """Set up axes with the target as a broad band, which the output's thin line never hides."""
    ax.set(xlabel="x", xlim=(-reach - EDGE, reach + EDGE), ylim=heights)
    ax.plot(reach * X, CURVES[shape](reach * X), label=text("plots.target"), **TARGET)
    ax.add_line(Line2D([], [], color=INK, label=text("plots.output")))
    ax.grid()


def heights_of(shape: str) -> tuple[float, float]:
    """The vertical axis's limits, with a little room above and below the target."""
    bottom = -1.25 if shape == "sine" else -0.25
    return bottom, 1.25


def legend_above(ax: Axes) -> None:
    """Put the axes' legend in one row above them."""
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=5, fontsize=10, borderaxespad=0)


def draw_output(ax: Axes, weights: Weights) -> None:
    """Draw the network's output across the whole width of the axes."""
    x = X * (ax.get_xlim()[1] - EDGE)
    ax.add_line(Line2D(x, np.clip(output(weights, x), -FAR, FAR), color=INK))


def gap_handle() -> Line2D:
    """The legend's entry for the bar that `draw_gap` draws."""
    return Line2D([], [], label=text("lesson04.gap"), **GAP)


def draw_gap(ax: Axes, weights: Weights, shape: str) -> None:
    """Draw a bar from the output to the target, where they are furthest apart."""
    answer, target = output(weights), CURVES[shape](X)
    worst = np.abs(answer - target).argmax()
    ax.add_line(Line2D([X[worst]] * 2, [answer[worst], target[worst]], **GAP))
