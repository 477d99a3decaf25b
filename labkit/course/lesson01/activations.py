"""The four activation functions and their slopes, at one net input."""

from collections.abc import Iterator
from typing import Any, NamedTuple, cast

import numpy as np
from matplotlib.figure import Figure

from labkit.core.neuron import ACTIVATIONS
from labkit.course.shared.dragging import nudged, travel
from labkit.course.shared.kit import (
    GREY,
    Experiment,
    Knob,
    Stroke,
    Values,
    factor,
    number,
    plots,
    text,
)
from labkit.course.shared.sidebar import sidebar_frame

FUNCTIONS = {name: ACTIVATIONS[name] for name in ("sgn", "step", "logistic", "tanh")}
SIGMOIDS = ("logistic", "tanh")
DECIMALS = 6  # enough for the slope of tanh at the slider's ends
STEEPEST = 0.25  # the logistic's slope at net = 0


class Response(NamedTuple):
    """An activation function's O and f′ at one net input."""

    output: float
    slope: float


Result = dict[str, Response]  # by the activation function's name


def _shown(value: float) -> str:
    """An output or a slope as text, with up to DECIMALS decimals."""
    return number(value, DECIMALS)


class Demo(Experiment):
    key = "activations"
    title = "lesson01.activations_title"
    knobs = (Knob("net", "lesson01.net", 1.0, low=-6, high=6, step=0.1),)
    presets = {"lesson01.at_zero": {"net": 0.0}, "lesson01.saturation": {"net": 5.0}}
    size = (9.2, 3.6)
    touchable = (0,)
    hint = "lesson01.activations_hint"

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """A sideways drag changes the net input."""
        return nudged(self.knobs, values, net=travel(stroke)[0])

    def compute(self, values: Values) -> Iterator[Result]:
        """Yield each activation function's output and slope at the chosen net input."""
        net = round(values["net"], 9)
        responses = {}
        for name, function in FUNCTIONS.items():
            output = function.f(net)
            responses[name] = Response(float(output), float(function.slope(output)))
        yield responses

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        """Plot each activation function and its slope: the logistic large, and the others small."""
        rows = [["logistic", name, "sidebar"] for name in ("tanh", "sgn", "step")]
        axes = figure.subplot_mosaic(cast(Any, rows), width_ratios=(3, 1, 1.5))
        positive = np.linspace(1e-6, 6.5, 100)
        nets = np.concatenate([-positive[::-1], [np.nan], positive])  # NaN breaks the line at 0
        for name, function in FUNCTIONS.items():
            ax, outputs = axes[name], function.f(nets)
            ax.plot(nets, outputs, linewidth=2, label=text("lesson01.output"))
            ax.plot(
                nets, function.slope(outputs), "--", linewidth=1.5, label=text("lesson01.slope")
            )
            ax.set(xlim=(-6.5, 6.5), ylim=(-1.3, 1.3), xticks=range(-6, 7, 3), yticks=(-1, 0, 1))
            ax.set_title(text(f"lesson01.name_{name}"))
            ax.grid()
        logistic = axes["logistic"]
        logistic.set(ylim=(-0.05, 1.05), yticks=np.linspace(0, 1, 5), xlabel=text("lesson01.net"))
        sidebar_frame(axes["sidebar"], logistic.get_lines())
        return axes

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        """Mark the chosen net input on every curve, and write the logistic's O and f′ there."""
        net, logistic = values["net"], axes["logistic"]
        logistic.plot((net, net), logistic.get_ylim(), color=GREY, linewidth=0.8)
        for name, (output, slope) in result.items():
            size = 10 if name == "logistic" else 6
            axes[name].plot(net, output, "o", color=plots.POSITIVE, ms=size, mec="white")
            if name in SIGMOIDS:
                axes[name].plot(net, slope, "s", color=plots.NEGATIVE, ms=size, mec="white")
        output, slope = result["logistic"]
        facts = [text("lesson01.at_net", net=number(net)), f"O = {output:.4f}"]
        plots.readout(
            axes["sidebar"], text("lesson01.slope_is", slope=slope), facts, plots.NEGATIVE
        )

    def working(self, values: Values, result: Result) -> list[str]:
        """The slopes of the logistic and of tanh, worked out from their outputs."""
        o, slope = map(_shown, result["logistic"])
        tanh_o, tanh_slope = map(_shown, result["tanh"])
        bracketed_o = factor(result["tanh"].output, DECIMALS)
        return [
            f"logistic: O = {o},  f′ = O(1 − O) = {o} × (1 − {o}) = {slope}",
            f"tanh: O = {tanh_o},  f′ = 1 − O² = 1 − {bracketed_o}² = {tanh_slope}",
        ]

    def describe(self, values: Values, result: Result) -> str:
        return text(
            "lesson01.activations",
            net=number(values["net"]),
            sgn=_shown(result["sgn"].output),
            step=_shown(result["step"].output),
            share=100 * result["logistic"].slope / STEEPEST,
        )

    def results(self, values: Values, result: Result) -> dict[str, str]:
        outputs = {name: _shown(output) for name, (output, _) in result.items()}
        return outputs | {f"{name} f′": _shown(result[name].slope) for name in SIGMOIDS}
