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
from labkit.course.shared.wiring import subscripted

# What stands for "false" in the inputs, and in the targets.
CODINGS = {"bipolar": (-1, -1), "mixed": (0, -1), "binary": (0, 0)}
CODING_NAMES = {coding: f"lesson02.code_{coding}" for coding in CODINGS}


def hebb_working(update: HebbStep, eta: float) -> list[str]:
    """One Hebb update written out with its numbers: a line for Δw, and a line for the new w."""
    change = f"{eta:g} × {factor(update.y)} × {vector(update.x)} = {vector(update.change)}"
    return [f"Δw = η · y · x = {change}", neuron.update_in_numbers(update.weights, update.change)]


@dataclass(frozen=True)
class Result:
    """A truth table in the chosen coding, and Hebb's updates on its rows."""

    X: Array
    y: Array
    updates: list[HebbStep]

    def weights_after(self, k: int) -> Array:
        """The weights after k updates. They start from zero."""
        if k == 0:
            return np.zeros(3)
        return self.updates[k - 1].weights.round(9)

    def outputs_after(self, k: int) -> Array:
        """Each row's output after k updates: by sgn if the targets are ±1, and else by step."""
        activation = sgn if self.y.min() < 0 else step
        return activation(neuron.exact_net(self.X, self.weights_after(k)))

    def rows_right_after(self, k: int) -> int:
        """The number of the truth table's rows that are right after k updates."""
        return int(np.sum(self.outputs_after(k) == self.y))


class Demo(Experiment):
    key = "hebb_targets"
    title = "lesson02.targets_title"
    knobs = (
        GATE,
        Knob("coding", "lesson02.coding", "bipolar", choices=CODING_NAMES),
        Knob("eta", "settings.eta", 1.0, low=0.05, high=1, step=0.05),
        Knob("epochs", "shared.epochs", 1, low=1, high=5),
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
        """Write the gate's truth table in the chosen coding, and run Hebb's rule on it."""
        false_input, false_target = CODINGS[values["coding"]]
        X = np.where(CORNERS, 1.0, false_input)
        y = np.where(GATES[values["gate"]], 1.0, false_target)
        yield Result(X, y, hebb(X, y, values["eta"], epochs=values["epochs"]).steps)

    def last_step(self, values: Values, result: Result) -> int:
        return len(result.updates)

    def layout(self, values: Values, result: Result) -> str:
        """The coding, which sets the plane's limits and the classes' names."""
        return values["coding"]

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        """Set up the gate's plane, truth table and sidebar for the chosen coding."""
        classes = ["y = 1", f"y = {number(result.y.min())}"]
        return neuron.gate_frame(figure, result.X.min(), classes)

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        """Draw the neuron's line and its truth table after k updates, and list its weights."""
        _, _, sidebar = axes
        k = values["step"]
        w = result.weights_after(k)
        row_just_learnt = result.updates[k - 1].sample if k > 0 else None
        neuron.draw_gate(axes, result.X, result.y, w, result.outputs_after(k), row_just_learnt)
        weights = [f"{subscripted('w', i)} = {number(weight)}" for i, weight in enumerate(w)]
        neuron.write_rows_right(sidebar, result.rows_right_after(k), weights)

    def working(self, values: Values, result: Result) -> list[str]:
        """This step's update in numbers. At step 0 there is none."""
        k = values["step"]
        return hebb_working(result.updates[k - 1], values["eta"]) if k else []

    def describe(self, values: Values, result: Result) -> str:
        k = values["step"]
        if not k:
            return text("lesson02.targets_start")
        update, right = result.updates[k - 1], result.rows_right_after(k)
        return text("lesson02.targets", epoch=update.epoch, row=update.sample + 1, right=right)

    def results(self, values: Values, result: Result) -> dict[str, str]:
        k = values["step"]
        return {
            "w": vector(result.weights_after(k)),
            text("shared.rows_right"): f"{result.rows_right_after(k)}/4",
        }
