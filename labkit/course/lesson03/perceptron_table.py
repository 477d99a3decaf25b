"""The perceptron on the 30-sample table, where it never settles, and on two species of iris."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.core.neuron import Array, net
from labkit.course.lesson03 import learning
from labkit.course.shared.axis_limits import round_up
from labkit.course.shared.kit import KNOBS, SEED, Experiment, Knob, Values, load, plots, text
from labkit.course.shared.sidebar import RIGHT, columns_and_corner, verdict_colour


@dataclass(frozen=True)
class Result:
    """A perceptron's training so far."""

    wrong: list[int]  # the number of misclassified samples at the start and after each epoch
    decided: Array  # the class that the latest weights give to each sample

    @property
    def epochs(self) -> int:
        """The number of epochs trained. The first count in `wrong` is from before training."""
        return len(self.wrong) - 1

    @property
    def wrong_of_all(self) -> str:
        """The latest count of misclassified samples, as text such as "4/30"."""
        return f"{self.wrong[-1]}/{len(self.decided)}"


class Demo(Experiment):
    key = "perceptron_table"
    title = "lesson03.table_title"
    presets = {
        "lesson03.patience": {"max_epochs": 1000},
        "lesson03.two_classes": {"data": "pair"},
        "lesson03.separable": {"data": "iris"},
    }
    size = (9.2, 3.8)

    def __init__(self) -> None:
        """Load the three data sets: the table, two of its classes, and two species of iris."""
        table = load("samples30")
        self.data = {"table": table, "pair": table.only(0, 1), "iris": load("iris").only(0, 1)}
        sets = {name: f"lesson03.set_{name}" for name in self.data}
        self.knobs = (
            Knob("data", "lesson03.data", "table", choices=sets),
            Knob("max_epochs", "settings.max_epochs", 100, stops=(10, 30, 100, 300, 1000)),
            learning.PERCEPTRON_ETA,
            learning.START_SIZE,
            KNOBS["mode"],
            SEED,
        )

    def compute(self, values: Values) -> Iterator[Result]:
        """Train a perceptron with one output per class, and count its mistakes after each epoch."""
        data, seed = self.data[values["data"]], values["seed"]
        order = np.random.default_rng(seed).permutation(len(data))
        X, labels = data.X, np.asarray(data.y)
        w = learning.random_start((1 + X.shape[1], len(data.classes)), values["start"], seed)
        wrong = [int(np.sum(net(X, w).argmax(axis=1) != labels))]
        for _, weights in learning.one_against_rest(
            X[order], labels[order], w, values["eta"], values["mode"], values["max_epochs"]
        ):
            decided = net(X, weights).argmax(axis=1)
            wrong = [*wrong, int(np.sum(decided != labels))]
            yield Result(wrong, decided)

    def layout(self, values: Values, result: Result) -> int:
        """The number of classes, which is the size of the confusion matrix."""
        return len(self.data[values["data"]].classes)

    def scales(self, values: Values, result: Result) -> tuple[float, float]:
        """The history's limits: epochs and errors. While errors remain, allow for all epochs."""
        epochs = values["max_epochs"] if result.wrong[-1] else result.epochs
        return round_up(max(epochs, 1)), round_up(max(*result.wrong, 1))

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        """Set up the history of mistakes, and the sidebar with a confusion matrix in it."""
        history, _, confusion = axes = columns_and_corner(figure, (2.3, 1))
        epochs, mistakes = self.scales(values, result)
        title, x_label = text("lesson03.after_each_epoch"), text("plots.epoch")
        learning.history_frame(history, epochs, mistakes, title, x_label)
        classes = [str(k + 1) for k in range(self.layout(values, result))]
        plots.confusion_frame(confusion, classes)
        return axes

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        """Plot the mistakes at each epoch with a star at the fewest, and the confusion matrix."""
        history, sidebar, confusion = axes
        data, wrong = self.data[values["data"]], result.wrong
        learning.draw_history(history, wrong, result.epochs)
        history.plot(np.argmin(wrong), min(wrong), "*", color=RIGHT, markersize=13)
        counts = np.zeros((len(data.classes), len(data.classes)), dtype=int)
        for true, decided in zip(np.asarray(data.y), result.decided, strict=True):
            counts[true, decided] += 1
        plots.confusion(confusion, counts)
        headline = text("views.wrong_of", wrong=wrong[-1], n=len(data))
        facts = [text("lesson03.at_best", fewest=min(wrong))]
        plots.readout(sidebar, headline, facts, verdict_colour(not wrong[-1]))

    def progress(self, values: Values, result: Result) -> str:
        return text("lesson03.epoch_of", epoch=result.epochs, limit=values["max_epochs"])

    def describe(self, values: Values, result: Result) -> str:
        key = "lesson03.table_wrong" if result.wrong[-1] else "lesson03.table_right"
        return text(key, epochs=result.epochs, wrong=result.wrong_of_all, fewest=min(result.wrong))

    def results(self, values: Values, result: Result) -> dict[str, str]:
        return {
            text("shared.epochs"): str(result.epochs),
            text("lesson03.wrong"): result.wrong_of_all,
            text("lesson03.fewest"): str(min(result.wrong)),
        }
