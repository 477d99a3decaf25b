"""The perceptron's updates, one at a time, in the plane of the inputs and that of the weights."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.core.neuron import Array, net
from labkit.core.perceptron import PerceptronResult, PerceptronStep, mistaken, perceptron
from labkit.course.lesson03 import learning
from labkit.course.shared import neuron
from labkit.course.shared.neuron import CORNERS, GATES
from labkit.course.shared.numbers import factor, number, products, vector
from labkit.messages import text
from labkit.notebook.panels.canvas import GREY, INK
from labkit.notebook.panels.experiment import END, SEED, STEP, Experiment, Values
from labkit.notebook.views import plots
from labkit.training.knob import Knob
from labkit.training.settings import KNOBS

DATA = {"cloud": "lesson03.cloud"} | {gate: f"shared.gate_{gate}" for gate in GATES}
ARROWS = {"lesson03.old": GREY, "lesson03.change": plots.colour(2), "lesson03.new": INK}


@dataclass(frozen=True)
class Result:
    X: Array
    y: Array
    run: PerceptronResult
    updates: list[PerceptronStep]
    weights: Array  # a row for the start, and one for each update
    wrong: Array  # for each of those rows, the samples with y·net ≤ 0


class Demo(Experiment):
    key = "perceptron_steps"
    title = "lesson03.steps_title"
    size = (9.2, 2.5)
    pace = 900

    def __init__(self, data: str = "cloud") -> None:
        self.knobs = (
            Knob("data", "lesson03.data", data, choices=DATA),
            learning.PERCEPTRON_ETA,
            learning.START_SIZE,
            KNOBS["mode"],
            Knob("max_epochs", "settings.max_epochs", 5 if data == "xor" else 100, 1, 200),
            SEED,
            STEP,
        )
        self.presets = {
            "lesson03.cycle": {"step": 4},
            "lesson03.patience": {"max_epochs": 200, "start": 2.0, "step": END},
            "lesson03.stall": {"mode": "batch", "step": END},
        } if data == "xor" else {
            "lesson03.to_the_end": {"step": END},
            "lesson03.small_steps": {"eta": 0.03125, "step": END},
            "lesson03.far_start": {"eta": 0.03125, "start": 5.0, "step": END},
            "lesson03.learn_and": {"data": "and", "step": 0},
        }  # fmt: skip

    def compute(self, values: Values) -> Iterator[Result]:
        if values["data"] == "cloud":
            X, y, _ = learning.strip(0.12, 20, values["seed"])
            X = (X + 0.5).round(2)  # off the origin, so that the bias has work to do
        else:
            X, y = CORNERS, 2.0 * np.array(GATES[values["data"]]) - 1
        start = learning.random_start((3,), values["start"], values["seed"])
        run = perceptron(X, y, values["eta"], start, True, values["mode"], values["max_epochs"])
        updates = [step for step in run.steps if step.wrong]
        weights = np.array([start, *(step.weights for step in updates)])
        yield Result(X, y, run, updates, weights, mistaken(y, net(X, weights.T).T))

    def last_step(self, values: Values, result: Result) -> int:
        return len(result.updates)

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        plane, space, history = axes = figure.subplots(1, 3)
        neuron.plane_frame(plane, -0.6, 1.6, text("lesson03.plane"), ["y = +1", "y = −1"])
        space.set(xlim=(-1.15, 1.15), ylim=(-1.15, 1.15), aspect="equal")
        space.set_xticks((-1, 0, 1), [" ", "0", " "])  # `draw` writes the scale
        space.set_yticks((-1, 0, 1), ["", "0", ""])
        space.set(xlabel="w₁", ylabel="w₂", title=text("lesson03.space"))
        space.grid()
        handles = [Line2D([], [], color=shade, label=text(key)) for key, shade in ARROWS.items()]
        neuron.side_legend(space, handles, handlelength=1)
        learning.history_frame(history, text("lesson03.mistaken"), text("plots.updates"))
        return axes

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        plane, space, history = axes
        k = values["step"]
        neuron.boundary(plane, result.weights[k])
        reach = np.abs(result.weights[: k + 1, 1:]).max() or 1  # so that the first arrows show
        tips = result.weights[:, 1:] / reach
        plots.write(space, [(-1, -1.33), (1, -1.33)], [number(-reach, 2), number(reach, 2)])
        space.plot(*tips[: k + 1].T, ".-", color=plots.tint(GREY, 0.4), linewidth=0.7, ms=3)
        teachers = None
        if k:
            sample = result.updates[k - 1].sample
            teachers = result.wrong[k - 1] if sample is None else np.arange(len(result.y)) == sample
            neuron.line(plane, result.weights[k - 1], GREY, "--")
            neuron.arrow(space, (0, 0), tips[k - 1], ARROWS["lesson03.old"])
            neuron.arrow(space, tips[k - 1], tips[k] - tips[k - 1], ARROWS["lesson03.change"])
        neuron.arrow(space, (0, 0), tips[k], ARROWS["lesson03.new"])
        neuron.target_samples(plane, result.X, result.y, teachers, 6 if len(result.y) > 4 else 9)
        learning.history(history, result.wrong.mean(axis=1), len(result.updates), k)

    def working(self, values: Values, result: Result) -> list[str]:
        if not values["step"]:
            return []
        step, eta = result.updates[values["step"] - 1], values["eta"]
        if step.sample is None:
            test = text("lesson03.batch_test", count=mistaken(step.y, step.net).sum())
            change = f"Σ y · x = 2 × {eta:g} × {vector(step.change / (2 * eta))}"
        else:
            terms = products(step.weights - step.change, step.x)
            test = f"y · net = {factor(step.y)} × [{terms}] = {number(step.y * step.net)} ≤ 0"
            change = f"y · x = 2 × {eta:g} × {factor(step.y)} × {vector(step.x)}"
        return [
            test,
            f"Δw = 2η · {change} = {vector(step.change)}",
            neuron.new_weights(step.weights, step.change),
        ]

    def describe(self, values: Values, result: Result) -> str:
        k, run = values["step"], result.run
        wrong = result.wrong[k].sum()
        if k == run.updates:
            key = "lesson03.converged" if run.converged else "lesson03.gave_up"
            return text(key, updates=run.updates, epochs=run.epochs, wrong=wrong)
        if not k:
            key = "lesson03.before" if result.weights[0].any() else "lesson03.from_zero"
            return text(key, wrong=wrong, n=len(result.y))
        epoch = result.updates[k - 1].epoch
        return text("lesson03.during", k=k, updates=run.updates, epoch=epoch, wrong=wrong)

    def results(self, values: Values, result: Result) -> dict[str, str]:
        return {
            text("lesson03.has_converged"): text(
                "common.yes" if result.run.converged else "common.no"
            ),
            text("plots.updates"): str(result.run.updates),
            text("lesson03.final_weights"): vector(result.run.weights),
        }
