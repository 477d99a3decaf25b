"""Two sigmoids, each with a height, a place and a steepness, to be fitted to a curve by hand."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.core.backprop import Weights
from labkit.course.lesson04.curves import draw_sum, from_steps, largest_gap, shape_knob, sum_frame
from labkit.messages import text
from labkit.messages.numbers import factor, number
from labkit.notebook.panels.experiment import Experiment, Values
from labkit.training.knob import Knob


def _unit_knobs(j: int, height: float, centre: float) -> tuple[Knob, ...]:
    return (
        Knob(f"height{j}", f"lesson04.height{j}", height, -3, 3, 0.05),
        Knob(f"centre{j}", f"lesson04.centre{j}", centre, -1, 1, 0.01),
        Knob(f"steep{j}", f"lesson04.steep{j}", 10.0, 0.5, 40, 0.5, limits=(-1000, 1000)),
    )


class Demo(Experiment):
    key = "curve_by_hand"
    title = "lesson04.hand_title"
    knobs = (
        *_unit_knobs(1, 0.8, -0.5),
        *_unit_knobs(2, 0.4, 0.5),
        Knob("base", "lesson04.base", 0.0, -2, 2, 0.05),
        shape_knob("bump"),
    )
    presets = {
        "lesson04.tower": {"height1": 1.0, "height2": -1.0, "steep1": 40.0, "steep2": 40.0},
        "lesson04.good_bump": {"height1": 1.45, "centre1": -0.19, "steep1": 9.0}
        | {"height2": -1.45, "centre2": 0.19, "steep2": 9.0},
    }
    size = (9.2, 2.7)

    def compute(self, values: Values) -> Iterator[Weights]:
        heights, centres, steepness = (
            np.array([values[f"{part}1"], values[f"{part}2"]])
            for part in ("height", "centre", "steep")
        )
        yield from_steps(values["base"], heights, centres, steepness)

    def layout(self, values: Values, result: Weights) -> str:
        return str(values["shape"])

    def frame(self, figure: Figure, values: Values, result: Weights) -> Any:
        parts, total = figure.subplots(1, 2)
        sum_frame(parts, total, values["shape"])
        return parts, total

    def draw(self, axes: Any, values: Values, result: Weights) -> None:
        draw_sum(axes[0], axes[1], result)

    def working(self, values: Values, result: Weights) -> list[str]:
        steps = ([values[f"{part}{j}"] for part in ("height", "steep", "centre")] for j in (1, 2))
        terms = [f"{factor(v)} × f({factor(s)} × (x − {factor(c)}))" for v, s, c in steps]
        return [" + ".join([f"O = {number(values['base'])}", *terms])]

    def describe(self, values: Values, result: Weights) -> str:
        return text("lesson04.gap_is", gap=largest_gap(result, values["shape"]))

    def results(self, values: Values, result: Weights) -> dict[str, str]:
        return {text("lesson04.gap"): number(largest_gap(result, values["shape"]))}
