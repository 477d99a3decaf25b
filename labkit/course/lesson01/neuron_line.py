"""A threshold neuron with two inputs is a line in the plane."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.core.neuron import Array, sgn
from labkit.course.shared import boundaries, neuron
from labkit.messages import text
from labkit.messages.numbers import number, products
from labkit.notebook.panels.canvas import INK
from labkit.notebook.panels.experiment import Experiment, Stroke, Values
from labkit.notebook.views import plots
from labkit.training.knob import Knob

Result = tuple[Array, Array, Array]  # w, x and net
LIMIT = 3  # of the weights, and of the picture


def weight_knobs(w1: float, w2: float, theta: float) -> list[Knob]:
    return [
        Knob(name, f"shared.{name}", value, -LIMIT, LIMIT, 0.1, limits=(-100, 100))
        for name, value in {"w1": w1, "w2": w2, "theta": theta}.items()
    ]


class Demo(Experiment):
    key = "neuron_line"
    title = "lesson01.line_title"
    knobs = (
        *weight_knobs(1.0, 1.5, 1.0),
        Knob("x1", "shared.x1", 2.0, -2.5, 2.5, 0.1),
        Knob("x2", "shared.x2", 1.0, -2.5, 2.5, 0.1),
    )
    presets = {
        "lesson01.doubled": {"w1": 2.0, "w2": 3.0, "theta": 2.0},
        "lesson01.negated": {"w1": -1.0, "w2": -1.5, "theta": -1.0},
        "lesson01.no_threshold": {"theta": 0.0},
        "lesson01.on_the_line": {"x1": -0.5, "x2": 1.0},
    }
    touchable = (1,)
    hint = "lesson01.line_hint"

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """Move the arrow's tip or the input. From anywhere else, slide the line."""
        handles = [("w1", "w2"), ("x1", "x2")]
        places = np.array([[values[name] for name in handle] for handle in handles])
        held, moved = stroke.grabs(places), stroke.points[-1] - stroke.points[0]
        if held is None:
            wanted = {"theta": values["theta"] + places[0] @ moved}
        else:
            wanted = dict(zip(handles[held], places[held] + moved, strict=True))
        knobs = (knob for knob in self.knobs if knob.name in wanted)
        return {k.name: round(float(np.clip(wanted[k.name], k.low, k.high)), 1) + 0 for k in knobs}

    def compute(self, values: Values) -> Iterator[Result]:
        w = np.array([-values["theta"], values["w1"], values["w2"]])
        x = np.array([values["x1"], values["x2"]])
        yield w, x, neuron.exact_net(x, w)

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        wiring, plane, bars = axes = figure.subplots(1, 3, width_ratios=(1.1, 1, 0.9))
        neuron.wiring_frame(wiring)
        boundaries.plane_frame(plane, -LIMIT, LIMIT, text("lesson01.plane"), ["O = +1", "O = −1"])
        bars.set(xlim=(-0.6, 3.6), ylim=(-9, 9), title=text("lesson01.terms"))
        bars.set_xticks(range(4), ["−θ", "w₁x₁", "w₂x₂", "net"], size=10)
        bars.axhline(0, color=INK, linewidth=0.8)
        return axes

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        wiring, plane, bars = axes
        w, x, net = result
        neuron.wiring(wiring, w, [*x, net, sgn(net)])
        boundaries.boundary(plane, w)
        boundaries.arrow(plane, (0, 0), w[1:])
        plane.plot(*w[1:], "o", ms=13, mfc="none", mec=INK, mew=0.8)  # the handle
        aside = np.array([-w[2], w[1]]) / (np.hypot(*w[1:]) or 1)
        plots.write(plane, 0.5 * w[1:] + 0.35 * aside, ["w"], size=11)
        boundaries.target_samples(plane, x[None], sgn([net]), size=10)
        terms = np.array([w[0], *(w[1:] * x), net])
        colours = [plots.tint(plots.POSITIVE if t >= 0 else plots.NEGATIVE, 0.55) for t in terms]
        bars.vlines(range(4), 0, terms, colors=colours, linewidths=[18, 18, 18, 28])
        heights = np.clip(terms + sgn(terms) * 0.9, -8.3, 8.3)
        plots.write(bars, list(enumerate(heights)), [number(term) for term in terms], size=9.5)

    def working(self, values: Values, result: Result) -> list[str]:
        w, x, net = result
        terms = products(w, np.array([1, *x]))
        return [
            f"net = w_{{0}}x_{{0}} + w_{{1}}x_{{1}} + w_{{2}}x_{{2}} = {terms} = {number(net)}",
            f"O = sgn({number(net)}) = {number(sgn(net))}",
        ]

    def describe(self, values: Values, result: Result) -> str:
        w, _, net = result
        length = np.hypot(*w[1:])
        if not length:
            return text("lesson01.no_line", output=number(sgn(net)))
        origin, point = number(abs(w[0]) / length, 2), number(abs(net) / length, 2)
        if net == 0:
            return text("lesson01.on_line", origin=origin)
        key = "lesson01.fires" if net > 0 else "lesson01.rests"
        return text(key, origin=origin, point=point)

    def results(self, values: Values, result: Result) -> dict[str, str]:
        return {"net": number(result[2]), "O": number(sgn(result[2]))}
