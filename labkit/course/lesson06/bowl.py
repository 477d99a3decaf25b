"""Gradient descent with momentum on E = ½λw², where it is known exactly what will happen."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.core.backprop import weight_change
from labkit.core.neuron import Array
from labkit.course.shared.axis_limits import round_up
from labkit.course.shared.descent import update_to_write_out
from labkit.course.shared.dragging import rounded
from labkit.course.shared.handle import HANDLE
from labkit.course.shared.kit import (
    COLOURS,
    END,
    GREY,
    INK,
    KNOBS,
    STEP,
    Curve,
    Experiment,
    Knob,
    Stroke,
    Values,
    factor,
    number,
    plots,
    text,
)
from labkit.course.shared.readings import Reading, write_readings

STEPS = 40
EDGE = 1.6  # the pictures show w this far on either side of 0
USUAL_RIM = 1.3  # just above E at ±EDGE when λ = 1
WIDEST = 4.5  # the largest ηλ in the chart of regimes
CHART = 3  # the index of that chart in `figure.axes`
ETA = Knob("eta", KNOBS["eta"].label, 0.15, low=0.05, high=3, step=0.05, limits=(0.001, 1000))
ZONE_COLOURS = {"smooth": COLOURS[2], "swings": COLOURS[0], "edge": INK, "diverges": COLOURS[1]}


def stability_bound(alpha: Any) -> Any:
    """2(1 + α): descent on the bowl settles only if ηλ is below this."""
    return 2 * (1 + alpha)


def smoothness_bound(alpha: Any) -> Any:
    """(1 − √α)²: descent on the bowl never passes the bottom if ηλ is at most this."""
    return (1 - alpha**0.5) ** 2


def regime(eta: float, alpha: float, curvature: float) -> str:
    """How descent behaves: "smooth", "swings", "edge" (it swings for ever) or "diverges".

    The roots of r² − (1 + α − ηλ)r + α decide. Descent settles if both lie within the unit
    circle, and does so smoothly if both are also real and not negative.
    """
    product = round(eta * curvature, 9)
    bound = round(stability_bound(alpha), 9)
    if product > bound:
        return "diverges"
    if product == bound:
        return "edge"
    return "smooth" if product <= round(smoothness_bound(alpha), 9) else "swings"


def _regime(values: Values) -> str:
    """How descent behaves at the sliders' η, α and curvature."""
    return regime(values["eta"], values["alpha"], values["curvature"])


def _worked_update(path: Array, step: int) -> int:
    """The number of the update whose arithmetic is shown at this step of the path."""
    return update_to_write_out(step, np.abs(np.diff(path)))


def _on_chart(values: Values) -> tuple[float, float]:
    """The point (ηλ, α) of the present settings, kept within the chart."""
    return min(values["eta"] * values["curvature"], WIDEST), values["alpha"]


def _chart_frame(ax: Axes) -> None:
    """Draw the chart that shows the regime of each ηλ and α."""
    alpha = np.linspace(0, 1, 200) ** 2
    smooth, bound = smoothness_bound(alpha), stability_bound(alpha)
    zones: dict[str, Any] = {  # each zone's left edge, its right edge, and the place of its label
        "smooth": (0, smooth, (0.75, 0.25)),
        "swings": (smooth, bound, (0.3, 0.7)),
        "diverges": (bound, WIDEST, (3.3, 0.1)),
    }
    for name, (left, right, place) in zones.items():
        colour = ZONE_COLOURS[name]
        ax.fill_betweenx(alpha, left, right, color=plots.tint(colour, 0.25))
        pointer = {"arrowstyle": "-", "color": colour} if name == "smooth" else None
        ax.annotate(text(f"lesson06.zone_{name}"), (0.15, 0.15), place, size=9, arrowprops=pointer)
    ax.plot(smooth, alpha, color=ZONE_COLOURS["smooth"], linewidth=1)
    ax.plot(bound, alpha, color=INK, linewidth=1)
    ax.text(3.05, 0.5, "ηλ = 2(1 + α)", size=8, va="top")
    ax.set(xlim=(0, WIDEST), ylim=(0, 1), title=text("lesson06.chart"), xlabel="ηλ", ylabel="α")


class Demo(Experiment):
    key = "bowl"
    title = "lesson06.bowl_title"
    size = (9.2, 3.6)
    pace = 400
    touchable = (CHART,)
    hint = "lesson06.bowl_hint"
    knobs = (
        ETA,
        replace(KNOBS["alpha"], default=0.0),
        Knob(
            "curvature", "lesson06.curvature", 1.0, low=0.1, high=1.5, step=0.1, limits=(0.001, 100)
        ),
        replace(STEP, default=END),
    )
    presets = {
        "lesson06.creep": {"eta": 0.05},
        "lesson06.zigzag": {"eta": 1.8},
        "lesson06.escape": {"eta": 2.1},
        "lesson06.ringing": {"eta": 0.3, "alpha": 0.95},
    }

    def compute(self, values: Values) -> Iterator[Array]:
        """Yield the path: w after each of 0 to STEPS updates, starting from w = 1."""
        path, change = [np.array(1.0)], np.array(0.0)
        for _ in range(STEPS):
            slope = values["curvature"] * path[-1]
            change = weight_change(slope, change, values["eta"], values["alpha"])
            path.append(path[-1] + change)
        yield np.array(path)

    def last_step(self, values: Values, result: Array) -> int:
        return STEPS

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """A drag on the chart of regimes sets η and α so that (ηλ, α) follows the pointer."""
        if not stroke.has_moved:
            return {}
        product, alpha = stroke.points[-1].tolist()
        eta = ETA.step * round(product / values["curvature"] / ETA.step)
        return {"eta": round(max(eta, ETA.low), 2), "alpha": min(rounded(alpha, 2), 0.99)}

    def scales(self, values: Values, result: Array) -> float:
        """The top of the bowl's axes: the height of its rim, rounded up."""
        rim = values["curvature"] / 2 * EDGE**2
        return USUAL_RIM * round_up(rim / USUAL_RIM)

    def frame(self, figure: Figure, values: Values, result: Array) -> Any:
        """Set up the bowl, the history of w, the chart of regimes, and the sidebar."""
        places: Any = [["bowl", "history", "sidebar"], ["bowl", "chart", "sidebar"]]
        axes = figure.subplot_mosaic(places, width_ratios=(1.7, 1.5, 1))
        bowl, history, rim = axes["bowl"], axes["history"], self.scales(values, result)
        bowl.set(xlim=(-EDGE, EDGE), ylim=(-0.04 * rim, rim))
        bowl.set(title="E = ½λw²", xlabel="w", ylabel="E")
        history.set(xlim=(-1, STEPS + 1), ylim=(-EDGE, EDGE), ylabel="w")
        history.set(title=text("lesson06.history"), xlabel=text("lesson06.update"))
        history.axhline(0, color=GREY, linewidth=0.8)
        _chart_frame(axes["chart"])
        plots.readout_frame(axes["sidebar"])
        return axes

    def draw(self, axes: Any, values: Values, result: Array) -> None:
        """Draw the path up to update k, on the bowl and against time, and mark its regime."""
        bowl, history, k = axes["bowl"], axes["history"], values["step"]
        w = np.linspace(-EDGE, EDGE, 60)
        bowl.plot(w, values["curvature"] / 2 * w**2, color=GREY)
        path = result[: k + 1].clip(-100, 100)  # far outside the picture, yet near enough to draw
        errors = values["curvature"] / 2 * path**2
        for ax, x, y in ((bowl, path, errors), (history, np.arange(len(path)), path)):
            ax.plot(x, y, "o-", color=plots.POSITIVE, markersize=3, linewidth=0.9)
            ax.plot(x[-1], y[-1], "o", color=INK, markersize=5)
        axes["chart"].plot(*_on_chart(values), **HANDLE)
        zone, product = _regime(values), values["eta"] * values["curvature"]
        write_readings(
            axes["sidebar"],
            Reading("ηλ", f"{product:.3g}", ZONE_COLOURS[zone], text(f"lesson06.zone_{zone}")),
            Reading(text("lesson06.bound"), f"{stability_bound(values['alpha']):.3g}"),
        )

    def working(self, values: Values, result: Array) -> list[str]:
        """One update of w, worked out in numbers."""
        k = _worked_update(result, values["step"])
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
        """Say how descent behaves. At the last step, add which update is written out in numbers."""
        product, bound = values["eta"] * values["curvature"], stability_bound(values["alpha"])
        words = text(f"lesson06.bowl_{_regime(values)}", product=product, bound=bound)
        if values["step"] < STEPS:
            return words
        return text("lesson06.longest_update", k=_worked_update(result, STEPS), words=words)

    def results(self, values: Values, result: Array) -> dict[str, str]:
        return {
            f"|w({STEPS})|": f"{abs(result[-1]):.3g}",
            text("lesson06.behaviour"): text(f"lesson06.zone_{_regime(values)}"),
        }

    def curve(self, values: Values, result: Array) -> Curve:
        """The path of w, cut off where it first goes far outside the picture."""
        seen = list(takewhile(lambda w: abs(w) <= 3 * EDGE, result))
        return Curve(list(range(len(seen))), seen, text("lesson06.update"), "w")
