"""The idea behind universal approximation: follow a curve with more and more small steps."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from matplotlib.figure import Figure

from labkit.core.backprop import Weights
from labkit.course.lesson04 import curves
from labkit.course.lesson04.curves import largest_gap, shape_knob, staircase
from labkit.course.shared.kit import (
    GREY,
    NEGATIVE,
    Experiment,
    Knob,
    Values,
    log_axis,
    readout,
    text,
)
from labkit.course.shared.sidebar import columns_and_corner

COUNTS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)


@cache
def _gaps(shape: str, sharpness: float) -> list[float]:
    """The staircase's largest distance from the target, for each number of steps in COUNTS."""
    return [largest_gap(staircase(shape, n, sharpness), shape) for n in COUNTS]


class Demo(Experiment):
    key = "staircase"
    title = "lesson04.stairs_title"
    knobs = (
        Knob("hidden", "settings.hidden", 8, stops=COUNTS),
        Knob("sharpness", "lesson04.sharpness", 40, stops=(1, 2, 3, 4, 6, 10, 20, 40, 100)),
        shape_knob("sine"),
    )
    presets = {
        "lesson04.smooth": {"hidden": 32, "sharpness": 6},
        "lesson04.jump": {"hidden": 64, "shape": "step"},
    }
    size = (9.2, 3.9)

    def compute(self, values: Values) -> Iterator[Weights]:
        yield staircase(values["shape"], values["hidden"], values["sharpness"])

    def layout(self, values: Values, result: Weights) -> str:
        """The target curve, which is part of the frame."""
        return str(values["shape"])

    def frame(self, figure: Figure, values: Values, result: Weights) -> Any:
        """Draw the target curve, and set up log axes for the gap against the number of steps."""
        plane, _, gaps = axes = columns_and_corner(figure, (2.5, 1))
        curves.target_frame(plane, values["shape"], curves.heights_of(values["shape"]))
        plane.add_line(curves.gap_handle())
        curves.legend_above(plane)
        log_axis(gaps, "x", 0.8, 80)
        log_axis(gaps, "y", 0.005, 3)
        gaps.set_xticks([1, 2, 4, 8, 16, 32, 64])
        gaps.set(title=text("lesson04.gap"), xlabel=text("settings.hidden"))
        gaps.grid()
        return axes

    def draw(self, axes: Any, values: Values, result: Weights) -> None:
        """Draw the staircase on its target, and its largest gap against the number of steps."""
        plane, sidebar, gaps = axes
        gap = largest_gap(result, values["shape"])
        curves.draw_output(plane, result)
        curves.draw_gap(plane, result, values["shape"])
        gaps.plot(COUNTS, _gaps(values["shape"], values["sharpness"]), ".-", color=GREY)
        gaps.plot(values["hidden"], gap, "o", color=NEGATIVE)
        steps = text("lesson04.hidden_count", n=values["hidden"])
        readout(sidebar, text("lesson04.gap_of", gap=gap), [steps], NEGATIVE)

    def describe(self, values: Values, result: Weights) -> str:
        return text("lesson04.gap_is", gap=largest_gap(result, values["shape"]))

    def results(self, values: Values, result: Weights) -> dict[str, str]:
        return {text("lesson04.gap"): f"{largest_gap(result, values['shape']):.3f}"}
