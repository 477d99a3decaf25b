"""Non-convexity: on the straight line between two networks that solve XOR, the error rises."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.core.backprop import Weights, error, forward
from labkit.core.neuron import Array
from labkit.course.lesson05 import two_classes
from labkit.datasets.generators import xor
from labkit.messages import text
from labkit.notebook.panels.canvas import GREY
from labkit.notebook.panels.experiment import SEED, Experiment, Values
from labkit.notebook.views import plots
from labkit.training.knob import Knob
from labkit.training.problem import activations_for, targets_for
from labkit.training.run import Run
from labkit.training.settings import Settings
from labkit.training.trainer import train_steps

DATA = xor()
BASE = Settings(eta=0.5, max_epochs=5000, epsilon=0.0005, single_output=True, standardize=False)
FUNCTIONS, TARGETS = activations_for(BASE), targets_for(DATA, BASE)
SHARES = np.linspace(0, 1, 51)
PARTNERS = {"swapped": "lesson05.swapped", "another": "lesson05.another"}


@dataclass(frozen=True)
class Pair:
    run: Run
    partner: Weights
    latest: Run  # A, or B while that is trained

    def blend(self, t: float) -> Weights:
        return [(1 - t) * a + t * b for a, b in zip(self.run.weights, self.partner, strict=True)]

    def error(self, t: float) -> float:
        return error(forward(DATA.X, self.blend(t), FUNCTIONS)[-1], TARGETS, "mean")


def renumbered(weights: Weights) -> Weights:
    """The same function, with every hidden unit moved one place along."""
    first, second = weights
    return [np.roll(first, 1, axis=1), np.vstack([second[0], np.roll(second[1:], 1, axis=0)])]


class Demo(Experiment):
    key = "two_solutions"
    title = "lesson05.pair_title"
    knobs = (
        Knob("t", "lesson05.share", 0.0, 0, 1, 0.02, view_only=True),
        Knob("partner", "lesson05.partner", "swapped", choices=PARTNERS),
        Knob("hidden", "settings.hidden", 3, 2, 6, limits=(2, 32)),
        SEED,
    )
    presets = {"lesson05.halfway": {"t": 0.5}}

    def compute(self, values: Values) -> Iterator[Pair]:
        settings = BASE.replace(hidden=values["hidden"], seed=values["seed"])
        for run in train_steps(DATA, settings):
            yield Pair(run, renumbered(run.weights), run)
        if values["partner"] == "another":
            for other in train_steps(DATA, settings.replace(seed=values["seed"] + 1)):
                yield Pair(run, other.weights, other)

    def frame(self, figure: Figure, values: Values, result: Pair) -> Any:
        errors, diagram, plane = figure.subplots(1, 3, width_ratios=(1.4, 0.8, 1))
        errors.set(xlim=(-0.03, 1.03), ylim=(-0.005, 0.22), title=text("lesson05.along_line"))
        errors.set(xlabel="t", ylabel=text("plots.error"))
        errors.set_xticks([0, 0.5, 1], ["0 (A)", "0.5", "1 (B)"])
        errors.plot([], [], "--", color=GREY, label=text("lesson05.chord"))
        errors.legend(loc="upper left", borderaxespad=0)
        errors.grid()
        two_classes.frame(figure, diagram, plane, (-0.5, 1.5))
        return errors, diagram, plane

    def draw(self, axes: Any, values: Values, result: Pair) -> None:
        errors, t = axes[0], values["t"]
        along: Array = np.array([result.error(share) for share in SHARES])
        errors.plot((0, 1), along[[0, -1]], "--", color=GREY)
        errors.plot(SHARES, along, color=plots.POSITIVE)
        errors.plot(t, result.error(t), "o", color=plots.NEGATIVE)
        two_classes.draw(axes[1:], DATA.X, DATA.y, result.blend(t), FUNCTIONS)

    def progress(self, values: Values, result: Pair) -> str:
        name = "A" if result.latest is result.run else "B"
        return text("lesson05.pair_progress", name=name, epochs=result.latest.epochs)

    def describe(self, values: Values, result: Pair) -> str:
        a, b, here = (result.error(t) for t in (0, 1, values["t"]))
        return text("lesson05.pair_state", a=a, b=b, t=values["t"], here=here)

    def results(self, values: Values, result: Pair) -> dict[str, str]:
        places = {"E(A)": 0, "E(B)": 1, "E(t)": values["t"]}
        return {name: f"{result.error(t):.4f}" for name, t in places.items()}

    def runs(self, result: Pair) -> list[Run]:
        return [result.run]
