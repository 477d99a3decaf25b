"""Scaling the weights takes a sigmoid neuron from nearly linear to nearly a threshold."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.core.neuron import ACTIVATIONS, Array
from labkit.course.shared import boundaries
from labkit.course.shared.dragging import nudged, travel
from labkit.course.shared.kit import GREY, INK, Experiment, Knob, Stroke, Values, plots, text
from labkit.course.shared.legends import legend_entry
from labkit.course.shared.sidebar import sidebar_frame

INPUTS = np.linspace(-2, 2, 801)
SHARES = np.arange(0.1, 1, 0.1)  # the plane's shade deepens at these shares of the output's range
TWO_WEIGHTS = (0.8, 0.6)  # w₁ and w₂ of the neuron with two inputs, at a gain of 1
SATURATED = 0.05  # an output is saturated within this share of its range from either end
SIGMOIDS = {name: f"lesson01.name_{name}" for name in ("logistic", "tanh")}
STYLES: dict[str, dict[str, Any]] = {
    "lesson01.output": {"color": plots.POSITIVE, "linewidth": 2.2},
    "lesson01.tangent": {"color": plots.NEGATIVE, "linestyle": "--", "linewidth": 1.2},
    "lesson01.threshold": {"color": GREY, "linestyle": ":", "linewidth": 1.5},
    "lesson01.half_way": {"color": INK},
}


@dataclass(frozen=True)
class Result:
    """A sigmoid neuron's output at each of INPUTS, beside its two extremes."""

    outputs: Array
    tangent: Array  # the straight line that touches the output at net = 0
    threshold: Array  # the output of a threshold neuron with the same weights
    gap: float  # the largest distance between the output and its tangent at net = 0
    saturated: float  # the share of INPUTS at which the output is saturated


def _nets_at_shares(activation: str) -> Array:
    """The net inputs at which "logistic" or "tanh" has risen through each of SHARES."""
    logistic_nets = np.log(SHARES / (1 - SHARES))
    if activation == "tanh":
        return logistic_nets / 2  # tanh rises twice as quickly
    return logistic_nets


class Demo(Experiment):
    key = "gain"
    title = "lesson01.gain_title"
    knobs = (
        Knob("gain", "lesson01.gain", 2.0, stops=(0.1, 0.2, 0.3, 0.5, 1, 2, 3, 5, 10, 20, 50, 100)),
        Knob("theta", "shared.theta", 0.0, low=-1.5, high=1.5, step=0.1),
        Knob("activation", "lesson01.activation", "logistic", choices=SIGMOIDS),
    )
    presets = {"lesson01.nearly_linear": {"gain": 0.2}, "lesson01.nearly_threshold": {"gain": 50}}
    size = (9.2, 3.6)
    touchable = (0,)
    hint = "lesson01.gain_hint"

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """A sideways drag changes θ."""
        return nudged(self.knobs, values, theta=travel(stroke)[0])

    def compute(self, values: Values) -> Iterator[Result]:
        """Yield the output f(gain · (x − θ)), and how near it is to a line and to a threshold."""
        function = ACTIVATIONS[values["activation"]]
        nets = values["gain"] * (INPUTS - values["theta"])
        outputs, middle = function.f(nets), function.f(0)
        tangent = middle + function.slope(middle) * nets
        threshold = np.where(nets >= 0, function.high, function.low)
        saturated = np.abs(outputs - threshold) < SATURATED * (function.high - function.low)
        gap = np.abs(outputs - tangent).max()
        yield Result(outputs, tangent, threshold, gap, saturated.mean())

    def layout(self, values: Values, result: Result) -> str:
        """The activation function, whose range sets the axis of O."""
        return values["activation"]

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        """Set up the axes of O against one input, the plane of two inputs, and the sidebar."""
        curve, plane, sidebar = axes = figure.subplots(1, 3, width_ratios=(2.5, 1, 1.45))
        curve.set(xlim=(-2, 2), ylim=(ACTIVATIONS[values["activation"]].low - 0.1, 1.1))
        curve.set(xlabel="x", ylabel="O", title=text("lesson01.one_input"))
        curve.grid()
        sidebar_frame(sidebar, [legend_entry(key, **style) for key, style in STYLES.items()])
        boundaries.plane_frame(plane, -2, 2, text("lesson01.two_inputs"))
        return axes

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        """Plot the neuron with one input, and shade the plane by the output of one with two."""
        curve, plane, sidebar = axes
        curve.plot(INPUTS, result.outputs, **STYLES["lesson01.output"])
        curve.plot(INPUTS, result.tangent, **STYLES["lesson01.tangent"])
        curve.plot(INPUTS, result.threshold, **STYLES["lesson01.threshold"])
        w = values["gain"] * np.array([-values["theta"], *TWO_WEIGHTS])
        for net in _nets_at_shares(values["activation"]):
            boundaries.half_plane(plane, w - (net, 0, 0), plots.POSITIVE, alpha=0.13)
        boundaries.line(plane, w, INK)
        gap = [text("lesson01.gap_from"), f"{result.gap:.3g}"]
        plots.readout(sidebar, text("lesson01.share_saturated", share=result.saturated), gap)

    def describe(self, values: Values, result: Result) -> str:
        return text("lesson01.gain_says", gap=result.gap, share=result.saturated)

    def results(self, values: Values, result: Result) -> dict[str, str]:
        return {
            text("lesson01.gap"): f"{result.gap:.3g}",
            text("lesson01.saturated"): f"{result.saturated:.0%}",
        }
