"""Hebb's rule with y as the neuron's own output: it finds the long axis, whatever the labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.core.hebb import HebbStep, hebb
from labkit.core.neuron import Array, sgn
from labkit.course.lesson02.hebb_targets import hebb_working
from labkit.course.shared import boundaries
from labkit.course.shared.axis_limits import round_up
from labkit.course.shared.geometry import direction
from labkit.course.shared.kit import (
    END,
    GREY,
    SEED,
    STEP,
    Experiment,
    Knob,
    Values,
    number,
    plots,
    products,
    text,
)
from labkit.course.shared.legends import STILL_TO_COME, legend_entry
from labkit.course.shared.sidebar import sidebar_frame

SAMPLES, MOST_EPOCHS = 20, 5
QUADRANTS = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
LEAST_OFFSETS, GREATEST_OFFSETS = (0.3, 0.12), (2, 0.4)  # along the long axis, and across it


@dataclass(frozen=True)
class Result:
    """The samples, and a run of Hebb's rule on them."""

    X: Array
    labels: Array  # ±1, by the side of the long axis; the rule never sees them
    steps: list[HebbStep]
    weights: Array  # a row for the start, and one for each step
    lengths: Array  # ||w|| for each row of `weights`
    angles: Array  # between w and the long axis, from 0° to 90°

    def agreeing(self, k: int) -> int:
        """The number of samples whose output equals their label after k updates."""
        return int(np.sum(sgn(self.X @ self.weights[k]) == self.labels))


def _axes_of_cloud(values: Values) -> tuple[Array, Array]:
    """The unit vectors along the long axis of the cloud of samples, and across it."""
    return direction(np.radians(values["tilt"])), direction(np.radians(values["tilt"] + 90))


class Demo(Experiment):
    key = "hebb_own"
    title = "lesson02.own_title"
    knobs = (
        Knob("eta", "settings.eta", 0.5, low=0.01, high=1, step=0.01),
        Knob("epochs", "shared.epochs", MOST_EPOCHS, low=1, high=MOST_EPOCHS),
        Knob("start", "lesson02.start", 100, low=0, high=360, step=5),
        Knob("tilt", "lesson02.tilt", 30, low=0, high=180, step=5),
        SEED,
        STEP,
    )
    presets = {
        "lesson02.runaway": {"eta": 1.0, "step": END},
        "lesson02.slow": {"eta": 0.01, "step": END},
        "lesson02.unlearns": {"start": 120, "step": 0},
    }
    size = (9.2, 3.3)
    pace = 400

    def hidden_knobs(self, values: Values) -> list[str]:
        return ["epochs", "seed"]

    def compute(self, values: Values) -> Iterator[Result]:
        """Make a long, thin cloud of samples, and run Hebb's rule on it with no targets."""
        rng = np.random.default_rng(values["seed"])
        along, across = _axes_of_cloud(values)
        # A sample is placed by its two offsets, along the axis and across it.
        signs = rng.permutation(np.resize(QUADRANTS, (SAMPLES, 2)))
        offsets = signs * rng.uniform(LEAST_OFFSETS, GREATEST_OFFSETS, (SAMPLES, 2))
        X = (offsets @ np.array([along, across])).round(2)  # short enough to check on paper
        labels = signs[:, 1]

        start = direction(np.radians(values["start"]))
        steps = hebb(X, None, values["eta"], start, bias=False, epochs=values["epochs"]).steps
        weights = np.array([start, *(step.weights for step in steps)])
        angles = np.degrees(np.arctan2(np.abs(weights @ across), np.abs(weights @ along)))
        yield Result(X, labels, steps, weights, lengths=np.hypot(*weights.T), angles=angles)

    def last_step(self, values: Values, result: Result) -> int:
        return len(result.steps)

    def scales(self, values: Values, result: Result) -> float:
        """The top of the axis of ‖w‖."""
        return round_up(max(result.lengths.max(), 1))

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        """Set up the plane, the histories of w's length and angle, and the sidebar."""
        rows: Any = [["plane", "length", "sidebar"], ["plane", "angle", "sidebar"]]
        axes = figure.subplot_mosaic(rows, width_ratios=(1.9, 1, 1.25))
        boundaries.plane_frame(axes["plane"], -2.3, 2.3, text("lesson02.own_plane"))
        axes["plane"].set_xlim(-3, 3)
        axes["length"].set(ylim=(0, self.scales(values, result)), title=text("lesson02.length"))
        axes["angle"].set(ylim=(-3, 93), yticks=(0, 45, 90), title=text("lesson02.angle"))
        axes["angle"].set_xlabel(text("plots.updates"))
        for name in ("length", "angle"):
            axes[name].set_xlim(-3, SAMPLES * MOST_EPOCHS + 3)
            axes[name].grid()
        classes = [text("lesson02.label", label=label) for label in ("+1", "−1")]
        later = legend_entry("shared.still_to_come", **STILL_TO_COME)
        sidebar_frame(axes["sidebar"], [*plots.class_handles(classes), later])
        return axes

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        """Draw w and its line after k updates, and the histories of its length and its angle."""
        k, plane = values["step"], axes["plane"]
        boundaries.boundary(plane, np.array([0, *result.weights[k]]))
        _, across = _axes_of_cloud(values)
        boundaries.line(plane, np.array([0, *across]), GREY, ":")  # the long axis
        just_seen = None
        if k > 0:
            just_seen = np.arange(SAMPLES) == result.steps[k - 1].sample
        boundaries.target_samples(plane, result.X, result.labels, just_seen, size=7)
        boundaries.arrow(plane, 1.5 * result.weights[k] / result.lengths[k])
        for ax, heights in (axes["length"], result.lengths), (axes["angle"], result.angles):
            ax.plot(heights, **STILL_TO_COME)
            ax.plot(heights[: k + 1], color=plots.POSITIVE, marker="o", markevery=[-1], ms=4)
        headline = text("lesson02.off_axis", angle=result.angles[k])
        agreeing = text("lesson02.labels_met", agreeing=result.agreeing(k), n=SAMPLES)
        plots.readout(axes["sidebar"], headline, [f"||w|| = {result.lengths[k]:.1f}", agreeing])

    def working(self, values: Values, result: Result) -> list[str]:
        """This step's update in numbers: the neuron's own output y, then Δw and the new w."""
        if not values["step"]:
            return []
        step = result.steps[values["step"] - 1]
        terms = products(step.weights - step.change, step.x)
        output = f"y = sgn(net) = sgn({terms}) = sgn({number(step.net)}) = {number(step.y)}"
        return [output, *hebb_working(step, values["eta"])]

    def describe(self, values: Values, result: Result) -> str:
        k = values["step"]
        length, angle, agreeing = result.lengths[k], result.angles[k], result.agreeing(k)
        return text("lesson02.own", k=k, length=length, angle=angle, agreeing=agreeing, n=SAMPLES)

    def results(self, values: Values, result: Result) -> dict[str, str]:
        k = values["step"]
        return {
            "||w||": f"{result.lengths[k]:.1f}",
            text("lesson02.angle"): f"{result.angles[k]:.0f}",
            text("lesson02.agreeing"): f"{result.agreeing(k)}/{SAMPLES}",
        }
