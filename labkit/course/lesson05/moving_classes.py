"""Adaptation: two classes circle each other, and a network that goes on learning follows them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.core import backprop
from labkit.core.neuron import ACTIVATIONS, Array
from labkit.course.lesson05 import two_classes
from labkit.course.shared.axis_limits import round_up
from labkit.course.shared.geometry import rotated
from labkit.course.shared.kit import (
    END,
    GREY,
    INK,
    KNOBS,
    SEED,
    STEP,
    Curve,
    Experiment,
    Knob,
    Values,
    gaussians,
    plots,
    text,
)
from labkit.course.shared.readings import Reading, write_readings

FUNCTIONS = [ACTIVATIONS["tanh"], ACTIVATIONS["logistic"]]
DAYS = 120  # the last day; the first is day 0
BATCH = 40  # samples in a day
SETTLED = 60  # the first day that counts towards `late_wrong`
GUESSING = 5  # for this many days at the start, the network only guesses
LABELS = np.arange(BATCH) % 2


@dataclass(frozen=True)
class History:
    """For each day: its samples, the weights before learning from them, and the per cent wrong."""

    samples: list[Array]
    weights: list[backprop.Weights]
    wrong: Array

    @property
    def late_wrong(self) -> float:
        """The mean per cent wrong from day SETTLED on."""
        return float(self.wrong[SETTLED:].mean())


class Demo(Experiment):
    key = "moving_classes"
    title = "lesson05.drift_title"
    knobs = (
        Knob("turn", "lesson05.turn", 2.0, low=0, high=12, step=0.5, limits=(-180, 180)),
        replace(KNOBS["eta"], default=3.0, low=0.01),
        Knob("until", "lesson05.until", DAYS, low=0, high=DAYS, step=5),
        SEED,
        replace(STEP, default=END),
    )
    presets = {"lesson05.frozen": {"until": 20}, "lesson05.too_slow": {"eta": 0.05}}
    size = (9.2, 3.6)
    pace = 120

    def compute(self, values: Values) -> Iterator[History]:
        """Each day, turn the classes further, test the network on new samples, then train it."""
        all_samples = gaussians((DAYS + 1) * BATCH, distance=2, seed=values["seed"], noise=0.35)
        days = all_samples.X.reshape(DAYS + 1, BATCH, 2)
        weights = backprop.random_weights((2, 4, 1), -1, 1, np.random.default_rng(values["seed"]))
        at_rest = [np.zeros_like(w) for w in weights]
        samples, daily_weights, wrong = [], [], []
        for day, upright in enumerate(days):
            X = rotated(upright, np.radians(values["turn"] * day))
            samples.append(X)
            daily_weights.append(weights)
            wrong.append(100 * two_classes.mistakes(X, LABELS, weights, FUNCTIONS).mean())
            if day < values["until"]:
                weights, _ = backprop.batch_epoch(
                    X, LABELS[:, None], weights, at_rest, FUNCTIONS, values["eta"], 0, "mean"
                )
        yield History(samples, daily_weights, np.array(wrong))

    def last_step(self, values: Values, result: History) -> int:
        return DAYS

    def scales(self, values: Values, result: History) -> float:
        """The highest error rate, leaving out the first days, on which the network only guesses."""
        return round_up(max(result.wrong[GUESSING:].max(), 20))

    def frame(self, figure: Figure, values: Values, result: History) -> Any:
        """Set up the plane of the samples, the plot of daily error rates, and the sidebar."""
        plane, rates, sidebar = axes = figure.subplots(1, 3, width_ratios=(1.4, 1.9, 1))
        two_classes.frame(figure, plane, (-2.2, 2.2), "left")
        top = self.scales(values, result)
        rates.set(xlim=(0, DAYS + 2), ylim=(-0.04 * top, 1.04 * top))
        rates.set(title=text("lesson05.daily_wrong"), xlabel=text("lesson05.day_axis"))
        rates.grid()
        plots.readout_frame(sidebar)
        return axes

    def draw(self, axes: Any, values: Values, result: History) -> None:
        """Draw this day's samples and regions, and the error rate of each day up to it."""
        plane, rates, sidebar = axes
        day = values["step"]
        two_classes.draw(plane, result.samples[day], LABELS, result.weights[day], FUNCTIONS)
        rates.axvspan(values["until"], DAYS, color=GREY, alpha=0.12, linewidth=0)
        rates.plot(result.wrong[: day + 1], "-o", markevery=[-1], ms=4, color=INK)
        write_readings(
            sidebar,
            Reading(text("lesson05.late_wrong", first=SETTLED), f"{result.late_wrong:.1f}%"),
            Reading(text("lesson05.wrong_today"), f"{result.wrong[day]:.1f}%", GREY),
        )

    def describe(self, values: Values, result: History) -> str:
        day = values["step"]
        facts = {"wrong": result.wrong[day], "first": SETTLED, "late": result.late_wrong}
        return text("lesson05.drift_state", day=day, angle=values["turn"] * day, **facts)

    def results(self, values: Values, result: History) -> dict[str, str]:
        return {text("lesson05.late_wrong", first=SETTLED): f"{result.late_wrong:.1f}%"}

    def curve(self, values: Values, result: History) -> Curve:
        """The error rate of each day, for overlaying records."""
        labels = text("lesson05.day"), text("lesson05.daily_wrong")
        return Curve(list(range(DAYS + 1)), list(result.wrong), *labels)
