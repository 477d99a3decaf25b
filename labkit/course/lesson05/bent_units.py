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
from labkit.course.shared.kit import INK, SEED, Experiment, Knob, Values, circles, plots, text
from labkit.course.shared.readings import Reading, write_readings

DATA = circles(60, noise=0.05)
EPOCHS, ETA, ALPHA = 400, 0.5, 0.9


@dataclass(frozen=True)
class Fit:
    """The network after `epochs` epochs of training."""

    weights: backprop.Weights
    functions: list[Activation]  # the activation function of each layer
    epochs: int

    @property
    def wrong(self) -> int:
        """How many samples the network puts in the wrong class."""
        return int(two_classes.mistakes(DATA.X, DATA.y, self.weights, self.functions).sum())


def bent(bend: float) -> Activation:
    """The activation f(net) = net above 0, and (1 − bend) · net below. A bend of 1 gives ReLU."""
    return Activation(
        lambda net: np.maximum(net, np.multiply(net, 1 - bend)),
        lambda o: np.where(o > 0, 1, 1 - bend),
        -np.inf,
        np.inf,
    )


def _layers(values: Values) -> tuple[int, ...]:
    """The number of units in each layer, from the inputs to the output."""
    hidden_layers = [values["hidden"]] * values["depth"]
    return (2, *hidden_layers, 1)


class Demo(Experiment):
    key = "bent_units"
    title = "lesson05.bent_title"
    size = (9.2, 3.9)
    knobs = (
        Knob("bend", "lesson05.bend", 0.0, low=0, high=1, step=0.05),
        Knob("hidden", "settings.hidden", 8, low=1, high=16, limits=(1, 64)),
        Knob("depth", "lesson05.depth", 1, low=1, high=3),
        SEED,
    )
    presets = {
        "lesson05.big_linear": {"hidden": 16, "depth": 3},
        "lesson05.relu": {"bend": 1.0},
    }

    def compute(self, values: Values) -> Iterator[Fit]:
        """Train a network of bent hidden units by batch BP. Yield it after each epoch."""
        functions = [bent(values["bend"])] * values["depth"] + [ACTIVATIONS["logistic"]]
        rng = np.random.default_rng(values["seed"])
        weights = backprop.random_weights(_layers(values), -1, 1, rng)
        # These units never saturate, so large sums would grow from layer to layer.
        weights = [w / np.sqrt(len(w) / 3) for w in weights]
        changes = [np.zeros_like(w) for w in weights]
        for epoch in range(1, EPOCHS + 1):
            weights, changes = backprop.batch_epoch(
                DATA.X, DATA.y[:, None], weights, changes, functions, ETA, ALPHA, "mean"
            )
            yield Fit(weights, functions, epoch)

    def frame(self, figure: Figure, values: Values, result: Fit) -> Any:
        """Set up the plane of the samples, the plot of f(net), and the sidebar."""
        plane, function, sidebar = axes = figure.subplots(1, 3, width_ratios=(1.7, 1, 1))
        two_classes.frame(figure, plane, (-1.3, 1.3), "left")
        plane_frame(function, -2.2, 2.2, text("settings.activation"), labels=("net", "f(net)"))
        plots.readout_frame(sidebar)
        return axes

    def draw(self, axes: Any, values: Values, result: Fit) -> None:
        """Draw the network's regions and its activation function, and at the end its mistakes."""
        plane, function, sidebar = axes
        two_classes.draw(plane, DATA.X, DATA.y, result.weights, result.functions)
        nets = np.array([-3, 0, 3])
        function.plot(nets, result.functions[0].f(nets), color=INK, linewidth=2.5)
        if result.epochs == EPOCHS:
            layers = "-".join(map(str, _layers(values)))
            wrong = Reading(text("lesson05.samples_wrong"), f"{result.wrong} / {len(DATA)}")
            write_readings(sidebar, wrong, Reading(text("shared.network"), layers))

    def progress(self, values: Values, result: Fit) -> str:
        return text("lesson05.epochs_done", epochs=result.epochs, limit=EPOCHS)

    def describe(self, values: Values, result: Fit) -> str:
        return text("lesson05.bent_state", epochs=result.epochs, wrong=result.wrong, n=len(DATA))

    def results(self, values: Values, result: Fit) -> dict[str, str]:
        return {text("views.wrong"): f"{result.wrong}/{len(DATA)}"}
