"""A threshold neuron with two inputs is a line in the plane."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from labkit.core.neuron import Array, sgn
from labkit.course.shared import boundaries, neuron
from labkit.course.shared.dragging import draw_handles, nudged, travel
from labkit.course.shared.geometry import perpendicular
from labkit.course.shared.kit import Experiment, Knob, Stroke, Values, number, plots, products, text
from labkit.course.shared.sidebar import sidebar_frame

LIMIT = 3  # the weights' sliders and the picture's x₂ axis run from −LIMIT to LIMIT
WIDTH = 6  # the picture's x₁ axis runs from −WIDTH to WIDTH


class Result(NamedTuple):
    """A neuron's weights, bias first, an input, and the net input that they give."""

    w: Array
    x: Array
    net: Array


def chosen_weights(values: Values) -> Array:
    """The weights (w₀, w₁, w₂) that the sliders give, where w₀ = −θ."""
    return np.array([-values["theta"], values["w1"], values["w2"]])


def distance_from_line(X: Array, w: Array) -> Array:
    """The distance |net| / ‖(w₁, w₂)‖ of a point, or of each row of X, from the line net = 0."""
    return np.abs(neuron.exact_net(X, w)) / np.hypot(*w[1:])


def weight_knobs(w1: float, w2: float, theta: float) -> list[Knob]:
    """The sliders for w₁, w₂ and θ, starting at these values."""
    return [
        Knob(name, f"shared.{name}", value, low=-LIMIT, high=LIMIT, step=0.1, limits=(-100, 100))
        for name, value in {"w1": w1, "w2": w2, "theta": theta}.items()
    ]


class Demo(Experiment):
    key = "neuron_line"
    title = "lesson01.line_title"
    knobs = (
        *weight_knobs(w1=1.0, w2=1.5, theta=1.0),
        Knob("x1", "shared.x1", 2.0, low=-2.5, high=2.5, step=0.1),
        Knob("x2", "shared.x2", 1.0, low=-2.5, high=2.5, step=0.1),
    )
    presets = {
        "lesson01.doubled": {"w1": 2.0, "w2": 3.0, "theta": 2.0},
        "lesson01.negated": {"w1": -1.0, "w2": -1.5, "theta": -1.0},
        "lesson01.no_threshold": {"theta": 0.0},
        "lesson01.on_the_line": {"x1": -0.5, "x2": 1.0},
    }
    size = (9.2, 3.5)
    touchable = (0,)
    hint = "lesson01.line_hint"

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """Move the arrow's tip or the input. From anywhere else, slide the line."""
        arrow_tip = (values["w1"], values["w2"])
        x = (values["x1"], values["x2"])
        held = stroke.grabs([arrow_tip, x])
        right, up = travel(stroke)
        if held == 0:  # the arrow's tip
            return nudged(self.knobs, values, w1=right, w2=up)
        if held == 1:  # the input
            return nudged(self.knobs, values, x1=right, x2=up)
        return nudged(self.knobs, values, theta=np.dot(arrow_tip, (right, up)))

    def compute(self, values: Values) -> Iterator[Result]:
        w = chosen_weights(values)
        x = np.array([values["x1"], values["x2"]])
        yield Result(w, x, neuron.exact_net(x, w))

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        """Set up the plane of the two inputs, twice as wide as it is high, and the sidebar."""
        plane, sidebar = axes = figure.subplots(1, 2, width_ratios=(2.1, 1))
        boundaries.plane_frame(plane, -LIMIT, LIMIT, text("lesson01.plane"))
        plane.set(xlim=(-WIDTH, WIDTH), xticks=range(-WIDTH, WIDTH + 1))
        sidebar_frame(sidebar)
        return axes

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        """Draw the neuron's line, its weights as an arrow, and the input. Say whether it fires."""
        plane, sidebar = axes
        w, x, net = result
        boundaries.boundary(plane, w)
        arrow_tip = w[1:]
        boundaries.arrow(plane, arrow_tip)
        draw_handles(plane, np.array([arrow_tip]))
        beside_arrow = 0.6 * arrow_tip
        facts = [f"net = {number(net)}"]
        if boundaries.has_line(w):
            beside_arrow = beside_arrow + 0.35 * perpendicular(boundaries.unit_normal(w))
            distance = distance_from_line(boundaries.ORIGIN, w)
            facts.append(text("lesson01.from_origin", distance=number(distance, 2)))
        below_input = x - (0, 0.45)
        plots.write(plane, [beside_arrow, below_input], ["w", text("lesson01.input_x")], size=12)
        boundaries.target_samples(plane, np.array([x]), sgn([net]), size=12)
        if net >= 0:
            plots.readout(sidebar, text("lesson01.firing"), facts, plots.POSITIVE)
        else:
            plots.readout(sidebar, text("lesson01.resting"), facts, plots.NEGATIVE)

    def working(self, values: Values, result: Result) -> list[str]:
        """The net input and the output, worked out in numbers."""
        w, x, net = result
        terms = products(w, np.array([1, *x]))
        return [
            f"net = w_{{0}}x_{{0}} + w_{{1}}x_{{1}} + w_{{2}}x_{{2}} = {terms} = {number(net)}",
            f"O = sgn({number(net)}) = {number(sgn(net))}",
        ]

    def describe(self, values: Values, result: Result) -> str:
        w, x, net = result
        if not boundaries.has_line(w):
            return text("lesson01.no_line", output=number(sgn(net)))
        origin = number(distance_from_line(boundaries.ORIGIN, w), 2)
        point = number(distance_from_line(x, w), 2)
        if net == 0:
            return text("lesson01.on_line", origin=origin)
        key = "lesson01.fires" if net > 0 else "lesson01.rests"
        return text(key, origin=origin, point=point)

    def results(self, values: Values, result: Result) -> dict[str, str]:
        return {"net": number(result.net), "O": number(sgn(result.net))}
