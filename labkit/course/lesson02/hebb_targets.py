"""Hebb's rule with y as the target, on the four rows of a truth table."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.core.hebb import HebbStep, hebb
from labkit.core.neuron import Array, sgn, step
from labkit.course.shared import neuron
from labkit.course.shared.kit import (
    END,
    STEP,
    Experiment,
    Knob,
    Values,
    factor,
    number,
    text,
    vector,
)
from labkit.course.shared.neuron import CORNERS, GATE, GATES
from labkit.course.shared.wiring import named

# What stands for "false" in the inputs, and in the targets.
CODINGS = {"bipolar": (-1, -1), "mixed": (0, -1), "binary": (0, 0)}
CODING_NAMES = {coding: f"lesson02.code_{coding}" for coding in CODINGS}


def hebb_working(step: HebbStep, eta: float) -> list[str]:
    """One Hebb update written out with its numbers: a line for Δw, and a line for the new w."""
    change = f"{eta:g} × {factor(step.y)} × {vector(step.x)} = {vector(step.change)}"
    return [f"Δw = η · y · x = {change}", neuron.new_weights(step.weights, step.change)]


@dataclass(frozen=True)
class Result:
    X: Array
    y: Array
    steps: list[HebbStep]

    def at(self, k: int) -> tuple[Array, Array]:
        """The weights after k updates, and the four outputs."""
        w = self.steps[k - 1].weights.round(9) if k else np.zeros(3)
        activation = sgn if self.y.min() < 0 else step
        return w, activation(neuron.exact_net(self.X, w))

    def right(self, k: int) -> int:
        """The number of the truth table's rows that are right after k updates."""
        return int(np.sum(self.at(k)[1] == self.y))


class Demo(Experiment):
    key = "hebb_targets"
    title = "lesson02.targets_title"
    knobs = (
        GATE,
        Knob("coding", "lesson02.coding", "bipolar", choices=CODING_NAMES),
        Knob("eta", "settings.eta", 1.0, 0.05, 1, 0.05),
        Knob("epochs", "shared.epochs", 1, 1, 5),
        STEP,
    )
    presets = {
        "lesson02.learns_and": {"step": END},
        "lesson02.fails_binary": {"coding": "binary", "step": END},
        "lesson02.fails_mixed": {"coding": "mixed", "step": END},
        "lesson02.cancels": {"gate": "xor", "step": END},
    }
    size = (9.2, 3.3)
    pace = 1500

    def compute(self, values: Values) -> Iterator[Result]:
        no_input, no_target = CODINGS[values["coding"]]
        X, y = np.where(CORNERS, 1.0, no_input), np.where(GATES[values["gate"]], 1.0, no_target)
        yield Result(X, y, hebb(X, y, values["eta"], epochs=values["epochs"]).steps)

    def last_step(self, values: Values, result: Result) -> int:
        return len(result.steps)

    def layout(self, values: Values, result: Result) -> str:
        return values["coding"]

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        classes = ["y = 1", f"y = {number(result.y.min())}"]
        return neuron.gate_frame(figure, result.X.min(), classes)

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        k = values["step"]
        w, outputs = result.at(k)
        row = result.steps[k - 1].sample if k else None
        neuron.gate(axes, result.X, result.y, w, outputs, row)
        weights = [f"{named('w', i)} = {number(weight)}" for i, weight in enumerate(w)]
        neuron.rows_right(axes[-1], result.right(k), weights)

    def working(self, values: Values, result: Result) -> list[str]:
        k = values["step"]
        return hebb_working(result.steps[k - 1], values["eta"]) if k else []

    def describe(self, values: Values, result: Result) -> str:
        k = values["step"]
        if not k:
            return text("lesson02.targets_start")
        now = result.steps[k - 1]
        return text("lesson02.targets", epoch=now.epoch, row=now.sample + 1, right=result.right(k))

    def results(self, values: Values, result: Result) -> dict[str, str]:
        k = values["step"]
        return {"w": vector(result.at(k)[0]), text("shared.rows_right"): f"{result.right(k)}/4"}
