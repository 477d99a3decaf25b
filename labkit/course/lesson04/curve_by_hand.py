"""Two sigmoids, each with a height, a place and a steepness, to be fitted to a curve by hand."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.core.backprop import Weights, forward
from labkit.course.lesson04 import curves
from labkit.course.lesson04.curves import from_steps, largest_gap, shape_knob
from labkit.course.shared.dragging import draw_handles, nudged, travel
from labkit.course.shared.kit import Experiment, Knob, Stroke, Values, factor, number, plots, text
from labkit.course.shared.sidebar import sidebar_frame

SIGMOIDS = (1, 2)  # the numbers of the two sigmoids, each of which is a smooth step
LOOKS: list[dict[str, Any]] = [
    {"color": plots.colour(0), "linestyle": "--", "linewidth": 1.2},
    {"color": plots.colour(2), "linestyle": "-.", "linewidth": 1.2},
]
REACH = 1.6  # the vertical axis runs to ±REACH, so the middle of the highest step is in view


def _middle(values: Values, j: int) -> tuple[float, float]:
    """The point halfway up sigmoid j, where its handle is drawn."""
    return values[f"centre{j}"], values[f"height{j}"] / 2


def _unit_knobs(j: int, height: float, centre: float) -> tuple[Knob, ...]:
    """The sliders for the height, the centre and the steepness of sigmoid j."""
    return (
        Knob(f"height{j}", f"lesson04.height{j}", height, low=-3, high=3, step=0.05),
        Knob(f"centre{j}", f"lesson04.centre{j}", centre, low=-1, high=1, step=0.01),
        Knob(
            f"steep{j}",
            f"lesson04.steep{j}",
            10.0,
            low=0.5,
            high=40,
            step=0.5,
            limits=(-1000, 1000),
        ),
    )


class Demo(Experiment):
    key = "curve_by_hand"
    title = "lesson04.hand_title"
    knobs = (
        *_unit_knobs(1, height=0.8, centre=-0.5),
        *_unit_knobs(2, height=0.4, centre=0.5),
        Knob("base", "lesson04.base", 0.0, low=-2, high=2, step=0.05),
        shape_knob("bump"),
    )
    presets = {
        "lesson04.tower": {"height1": 1.0, "height2": -1.0, "steep1": 40.0, "steep2": 40.0},
        "lesson04.good_bump": {
            "height1": 1.45,
            "centre1": -0.19,
            "steep1": 9.0,
            "height2": -1.45,
            "centre2": 0.19,
            "steep2": 9.0,
        },
    }
    size = (9.2, 3.6)
    touchable = (0,)
    hint = "lesson04.hand_hint"

    def hidden_knobs(self, values: Values) -> list[str]:
        return ["base", "shape"]

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """Move the step whose middle is nearer. That middle is at half of the step's height."""
        middles = np.array([_middle(values, j) for j in SIGMOIDS])
        offsets_on_screen = (middles - stroke.points[0]) / stroke.reach
        j = SIGMOIDS[np.hypot(*offsets_on_screen.T).argmin()]
        right, up = travel(stroke)
        return nudged(self.knobs, values, **{f"centre{j}": right, f"height{j}": 2 * up})

    def compute(self, values: Values) -> Iterator[Weights]:
        """Yield the weights of the 1-2-1 network that adds up the two sigmoids."""
        heights = np.array([values["height1"], values["height2"]])
        centres = np.array([values["centre1"], values["centre2"]])
        steepness = np.array([values["steep1"], values["steep2"]])
        yield from_steps(values["base"], heights, centres, steepness)

    def layout(self, values: Values, result: Weights) -> str:
        """The target curve, which is part of the frame."""
        return str(values["shape"])

    def frame(self, figure: Figure, values: Values, result: Weights) -> Any:
        """Draw the target curve, and set up the sidebar with the legend."""
        plane, sidebar = axes = figure.subplots(1, 2, width_ratios=(2.8, 1))
        curves.target_frame(plane, values["shape"], (-REACH, REACH))
        for j, looks in zip(SIGMOIDS, LOOKS, strict=True):
            plane.plot([], [], label=text("lesson04.step_number", j=j), **looks)
        sidebar_frame(sidebar, [*plane.get_lines(), curves.gap_handle()])
        return axes

    def draw(self, axes: Any, values: Values, result: Weights) -> None:
        """Draw each sigmoid with its handle, their sum, and its largest gap from the target."""
        plane, sidebar = axes
        _, hidden, _ = forward(curves.X[:, None], result, curves.FUNCTIONS)
        for j, signal, looks in zip(SIGMOIDS, hidden.T, LOOKS, strict=True):
            plane.add_line(Line2D(curves.X, values[f"height{j}"] * signal, **looks))
            draw_handles(plane, np.array([_middle(values, j)]), looks["color"])
        curves.draw_output(plane, result)
        curves.draw_gap(plane, result, values["shape"])
        gap = largest_gap(result, values["shape"])
        plots.readout(sidebar, text("lesson04.gap_of", gap=gap), color=plots.NEGATIVE)

    def working(self, values: Values, result: Weights) -> list[str]:
        """The formula for the output, with the sliders' numbers in it."""
        terms = [number(values["base"])]
        for j in SIGMOIDS:
            height = factor(values[f"height{j}"])
            steepness = factor(values[f"steep{j}"])
            centre = factor(values[f"centre{j}"])
            terms.append(f"{height} × f({steepness} × (x − {centre}))")
        return ["O = " + " + ".join(terms)]

    def describe(self, values: Values, result: Weights) -> str:
        return text("lesson04.gap_is", gap=largest_gap(result, values["shape"]))

    def results(self, values: Values, result: Weights) -> dict[str, str]:
        return {text("lesson04.gap"): number(largest_gap(result, values["shape"]))}
