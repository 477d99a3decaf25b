"""Gradient descent with momentum on E = ½λw², where it is known exactly what will happen."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.core.backprop import weight_change
from labkit.core.neuron import Array
from labkit.messages import text
from labkit.messages.numbers import factor, number
from labkit.notebook.panels.canvas import COLOURS, GREY, INK
from labkit.notebook.panels.experiment import END, STEP, Experiment, Values
from labkit.notebook.records.record import Curve
from labkit.notebook.views import plots
from labkit.training.knob import Knob
from labkit.training.settings import KNOBS

STEPS = 40
EDGE = 1.6  # of the pictures, in w
WIDEST = 4.5  # ηλ in the chart


def regime(eta: float, alpha: float, curvature: float) -> str:
    """From the roots of r² − (1 + α − ηλ)r + α: positive, within the unit circle, or not."""
    product = round(eta * curvature, 9)
    bound = round(2 * (1 + alpha), 9)
    if product >= bound:
        return "edge" if product == bound else "diverges"
    return "smooth" if product <= (1 - alpha**0.5) ** 2 else "swings"


def _regime(values: Values) -> str:
    return regime(values["eta"], values["alpha"], values["curvature"])


class Demo(Experiment):
    key = "bowl"
    title = "lesson06.bowl_title"
    size = (9.2, 2.8)
    pace = 400
    knobs = (
        Knob("eta", KNOBS["eta"].label, 0.15, low=0.05, high=3, step=0.05, limits=(0.001, 1000)),
        replace(KNOBS["alpha"], default=0.0),
        Knob("curvature", "lesson06.curvature", 1.0, 0.1, 1.5, 0.1, limits=(0.001, 100)),
        replace(STEP, default=END),
    )
    presets = {
        "lesson06.creep": {"eta": 0.05},
        "lesson06.zigzag": {"eta": 1.8},
        "lesson06.escape": {"eta": 2.1},
        "lesson06.ringing": {"eta": 0.3, "alpha": 0.95},
    }

    def compute(self, values: Values) -> Iterator[Array]:
        path, change = [np.array(1.0)], np.array(0.0)
        for _ in range(STEPS):
            slope = values["curvature"] * path[-1]
            change = weight_change(slope, change, values["eta"], values["alpha"])
            path.append(path[-1] + change)
        yield np.array(path)

    def last_step(self, values: Values, result: Array) -> int:
        return STEPS

    def frame(self, figure: Figure, values: Values, result: Array) -> Any:
        bowl, history, chart = axes = figure.subplots(1, 3, width_ratios=(0.9, 1.1, 1))
        bowl.set(xlim=(-EDGE, EDGE), ylim=(-0.05, 1.3), title="E = ½λw²", xlabel="w", ylabel="E")
        history.set(xlim=(-1, STEPS + 1), ylim=(-EDGE, EDGE), ylabel="w")
        history.set(title=text("lesson06.history"), xlabel=text("lesson06.update"))
        history.axhline(0, color=GREY, linewidth=0.8)
        alpha = np.linspace(0, 1, 200) ** 2
        smooth, bound = (1 - alpha**0.5) ** 2, 2 * (1 + alpha)
        zones = {
            "smooth": (0, smooth, COLOURS[2], (0.75, 0.2)),
            "swings": (smooth, bound, COLOURS[0], (0.9, 0.6)),
            "diverges": (bound, WIDEST, COLOURS[1], (3.3, 0.25)),
        }
        for name, (left, right, colour, place) in zones.items():
            chart.fill_betweenx(alpha, left, right, color=plots.tint(colour, 0.25))
            label = text(f"lesson06.zone_{name}")
            pointer = {"arrowstyle": "-", "color": colour} if name == "smooth" else None
            chart.annotate(label, (0.15, 0.15), place, size=8.5, arrowprops=pointer)
        chart.plot(smooth, alpha, color=COLOURS[2], linewidth=1)
        chart.plot(bound, alpha, color=INK, linewidth=1)
        chart.text(3.15, 0.55, "ηλ = 2(1 + α)", size=8, va="top")
        chart.set(xlim=(0, WIDEST), ylim=(0, 1), title=text("lesson06.chart"))
        chart.set(xlabel="ηλ", ylabel="α")
        return axes

    def draw(self, axes: Any, values: Values, result: Array) -> None:
        bowl, history, chart = axes
        half, w = values["curvature"] / 2, np.linspace(-EDGE, EDGE, 60)
        path = result[: values["step"] + 1].clip(-100, 100)
        bowl.plot(w, half * w**2, color=GREY)
        for ax, x, y in ((bowl, path, half * path**2), (history, np.arange(len(path)), path)):
            ax.plot(x, y, "o-", color=plots.POSITIVE, markersize=3, linewidth=0.9)
            ax.plot(x[-1], y[-1], "o", color=plots.NEGATIVE, markersize=7)
        here = min(values["eta"] * values["curvature"], WIDEST), values["alpha"]
        chart.plot(*here, "o", color=plots.NEGATIVE, markersize=8, mec=INK, clip_on=False)

    def working(self, values: Values, result: Array) -> list[str]:
        k = values["step"]
        if k == 0:
            return ["w(0) = 1,  Δw(0) = 0"]
        changes = np.diff(result, prepend=result[0])
        eta, alpha, curvature = values["eta"], values["alpha"], values["curvature"]
        w, change = factor(result[k - 1], ".3g"), factor(changes[k - 1], ".3g")
        return [
            f"Δw({k}) = −ηλ·w({k - 1}) + α·Δw({k - 1}) = −{eta:g} × {curvature:g} × {w} + "
            f"{alpha:g} × {change} = {number(changes[k], '.3g')},  "
            f"w({k}) = {number(result[k], '.3g')}"
        ]

    def describe(self, values: Values, result: Array) -> str:
        product, bound = values["eta"] * values["curvature"], 2 * (1 + values["alpha"])
        return text(f"lesson06.bowl_{_regime(values)}", product=product, bound=bound)

    def results(self, values: Values, result: Array) -> dict[str, str]:
        return {
            f"|w({STEPS})|": f"{abs(result[-1]):.3g}",
            text("lesson06.behaviour"): text(f"lesson06.zone_{_regime(values)}"),
        }

    def curve(self, values: Values, result: Array) -> Curve:
        seen = result[: np.append(np.abs(result) > 3 * EDGE, True).argmax()]
        return Curve(list(range(len(seen))), list(seen), text("lesson06.update"), "w")
