"""Non-linearity: bend the hidden units' straight line, and the network can draw curves."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.core import backprop
from labkit.core.neuron import ACTIVATIONS, Activation
from labkit.course.lesson05 import two_classes
from labkit.course.shared.boundaries import plane_frame
from labkit.datasets.generators import circles
from labkit.messages import text
from labkit.notebook.panels.experiment import SEED, Experiment, Values
from labkit.notebook.views import plots
from labkit.training.knob import Knob

DATA = circles(60, noise=0.05)
EPOCHS, ETA, ALPHA = 400, 0.5, 0.9


@dataclass(frozen=True)
class Fit:
    weights: backprop.Weights
    functions: list[Activation]
    epochs: int

    @property
    def wrong(self) -> int:
        return int(two_classes.mistakes(DATA.X, DATA.y, self.weights, self.functions).sum())


def bent(bend: float) -> Activation:
    """f(net) = net above 0, and (1 − bend) · net below."""
    return Activation(
        lambda net: np.maximum(net, np.multiply(net, 1 - bend)),
        lambda o: np.where(o > 0, 1, 1 - bend),
        -np.inf,
        np.inf,
    )


class Demo(Experiment):
    key = "bent_units"
    title = "lesson05.bent_title"
    knobs = (
        Knob("bend", "lesson05.bend", 0.0, 0, 1, 0.05),
        Knob("hidden", "settings.hidden", 8, 1, 16, limits=(1, 64)),
        Knob("depth", "lesson05.depth", 1, 1, 3),
        SEED,
    )
    presets = {
        "lesson05.big_linear": {"hidden": 16, "depth": 3},
        "lesson05.relu": {"bend": 1.0},
    }

    def compute(self, values: Values) -> Iterator[Fit]:
        layers = (2, *[values["hidden"]] * values["depth"], 1)
        functions = [*[bent(values["bend"])] * values["depth"], ACTIVATIONS["logistic"]]
        weights = backprop.random_weights(layers, -1, 1, np.random.default_rng(values["seed"]))
        # These units never saturate, so large sums would grow from layer to layer.
        weights = [w / np.sqrt(len(w) / 3) for w in weights]
        changes = [np.zeros_like(w) for w in weights]
        for epoch in range(1, EPOCHS + 1):
            weights, changes = backprop.batch_epoch(
                DATA.X, DATA.y[:, None], weights, changes, functions, ETA, ALPHA, "mean"
            )
            yield Fit(weights, functions, epoch)

    def frame(self, figure: Figure, values: Values, result: Fit) -> Any:
        function, diagram, plane = figure.subplots(1, 3)
        plane_frame(function, -2.2, 2.2, text("settings.activation"), labels=("net", "f(net)"))
        function.grid()
        two_classes.frame(figure, diagram, plane, (-1.3, 1.3))
        return function, diagram, plane

    def draw(self, axes: Any, values: Values, result: Fit) -> None:
        nets = np.array([-3, 0, 3])
        axes[0].plot(nets, result.functions[0].f(nets), color=plots.POSITIVE, linewidth=2.5)
        two_classes.draw(axes[1:], DATA.X, DATA.y, result.weights, result.functions)

    def progress(self, values: Values, result: Fit) -> str:
        return text("lesson05.epochs_done", epochs=result.epochs, limit=EPOCHS)

    def describe(self, values: Values, result: Fit) -> str:
        return text("lesson05.bent_state", epochs=result.epochs, wrong=result.wrong, n=len(DATA))

    def results(self, values: Values, result: Fit) -> dict[str, str]:
        return {text("views.wrong"): f"{result.wrong}/{len(DATA)}"}
