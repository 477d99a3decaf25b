"""The four activation functions and their slopes, at one net input."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.core.neuron import ACTIVATIONS
from labkit.messages import text
from labkit.messages.numbers import factor, number
from labkit.notebook.panels.canvas import GREY
from labkit.notebook.panels.experiment import Experiment, Values
from labkit.notebook.views import plots
from labkit.training.knob import Knob

FOUR = {name: ACTIVATIONS[name] for name in ("sgn", "step", "logistic", "tanh")}
DECIMALS = 6  # enough for the slope of tanh at the slider's ends
Result = dict[str, tuple[float, float]]  # name → O and f′


def _shown(value: float) -> str:
    return number(value, DECIMALS)


class Demo(Experiment):
    key = "activations"
    title = "lesson01.activations_title"
    knobs = (Knob("net", "lesson01.net", 1.0, -6, 6, 0.1),)
    presets = {"lesson01.at_zero": {"net": 0.0}, "lesson01.saturation": {"net": 5.0}}
    size = (9.2, 2.8)

    def compute(self, values: Values) -> Iterator[Result]:
        outputs = {name: unit.f(round(values["net"], 9)) for name, unit in FOUR.items()}
        yield {name: (float(o), float(FOUR[name].slope(o))) for name, o in outputs.items()}

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        axes = figure.subplots(1, 4, sharey=True)
        halves = np.linspace(1e-6, 6.5, 100)
        nets = np.concatenate([-halves[::-1], [np.nan], halves])  # no stroke across a jump
        for ax, (name, unit) in zip(axes, FOUR.items(), strict=True):
            outputs = unit.f(nets)
            ax.plot(nets, outputs, linewidth=2, label=text("lesson01.output"))
            ax.plot(nets, unit.slope(outputs), "--", linewidth=1.3, label=text("lesson01.slope"))
            ax.set(xlim=(-6.5, 6.5), ylim=(-1.2, 1.2), xlabel="net", xticks=range(-6, 7, 3))
            ax.set(title=text(f"lesson01.name_{name}"), yticks=(-1, -0.5, 0, 0.5, 1))
            ax.grid()
        figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
        return axes

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        net = values["net"]
        for ax, (output, _) in zip(axes, result.values(), strict=True):
            ax.plot((net, net), (-1.2, 1.2), color=GREY, linewidth=0.8)
            ax.plot(net, output, "o", color=plots.POSITIVE, markersize=8, mec="white")
        for ax, name in zip(axes[2:], ("logistic", "tanh"), strict=True):
            ax.plot(net, result[name][1], "s", color=plots.NEGATIVE, markersize=6, mec="white")

    def working(self, values: Values, result: Result) -> list[str]:
        o, slope = map(_shown, result["logistic"])
        t, t_slope = map(_shown, result["tanh"])
        t_factor = factor(result["tanh"][0], DECIMALS)
        return [
            f"logistic: O = {o},  f′ = O(1 − O) = {o} × (1 − {o}) = {slope}",
            f"tanh: O = {t},  f′ = 1 − O² = 1 − {t_factor}² = {t_slope}",
        ]

    def describe(self, values: Values, result: Result) -> str:
        return text(
            "lesson01.activations",
            net=number(values["net"]),
            sgn=_shown(result["sgn"][0]),
            step=_shown(result["step"][0]),
            share=100 * result["logistic"][1] / 0.25,
        )

    def results(self, values: Values, result: Result) -> dict[str, str]:
        outputs = {name: _shown(output) for name, (output, _) in result.items()}
        return outputs | {f"{name} f′": _shown(result[name][1]) for name in ("logistic", "tanh")}
