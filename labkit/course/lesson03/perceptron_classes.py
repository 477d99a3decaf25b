"""A perceptron with m outputs: each class against the rest, and then the largest net wins."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from labkit.core.neuron import Array, net
from labkit.core.perceptron import mistaken
from labkit.course.lesson03 import learning
from labkit.course.shared import boundaries
from labkit.course.shared.kit import INK, SEED, Experiment, Knob, Values, plots, text
from labkit.course.shared.legends import legend_below
from labkit.course.shared.sidebar import verdict_colour

CLASS_SIZE = 8  # samples in a class
REACH = 2.5  # both axes of the pictures run from −REACH to REACH
DOTS = np.mgrid[-REACH:REACH:45j, -REACH:REACH:45j].reshape(2, -1).T  # for stippling a region


@dataclass(frozen=True)
class Result:
    """The samples, and the perceptron's weights after so many epochs, a column for each output."""

    X: Array
    labels: Array
    epochs: int
    weights: Array

    @property
    def wrong(self) -> Array:
        """For each sample, whether the largest net input belongs to another class."""
        return net(self.X, self.weights).argmax(axis=1) != self.labels

    @property
    def unfinished(self) -> list[int]:
        """The numbers, counted from 1, of the outputs that still make a mistake."""
        nets = net(self.X, self.weights)
        y = learning.targets_against_rest(self.labels, classes=nets.shape[1])
        return list(1 + np.flatnonzero(mistaken(y, nets).any(axis=0)))


def clusters(m: int, bend: float, spread: float, seed: int) -> tuple[Array, Array]:
    """Samples and labels of m discs, centred in a row at `bend` = 0 and on a ring at 1."""
    # A point is written as the complex number x₁ + x₂·j.
    in_a_row = np.linspace(-1, 1, m)
    on_a_ring = 1j * np.exp(-1j * np.pi * in_a_row * (m - 1) / m)  # evenly spaced, clockwise
    centres = 1.2 * ((1 - bend) * in_a_row + bend * on_a_ring)
    rng = np.random.default_rng(seed)
    labels = np.tile(np.arange(m), CLASS_SIZE)
    share_of_area, share_of_turn = rng.random((2, len(labels)))
    radii = spread * np.sqrt(share_of_area)
    points = centres[labels] + radii * np.exp(2j * np.pi * share_of_turn)
    return np.column_stack([points.real, points.imag]), labels


def _readout(sidebar: Axes, m: int, result: Result) -> None:
    """Write in the sidebar how many outputs have converged, with a legend that says which."""
    unfinished, classes = result.unfinished, np.arange(m)
    headline = text("lesson03.outputs_done", done=m - len(unfinished), m=m)
    wrong = text("views.wrong_of", wrong=result.wrong.sum(), n=len(result.X))
    plots.readout(sidebar, headline, [wrong], verdict_colour(not unfinished))
    places = np.column_stack([np.full(m, 0.08), 0.5 - 0.09 * classes])
    plots.samples(sidebar, places, classes, size=8)
    names = [
        text("lesson03.output_open" if k in unfinished else "lesson03.output_done", k=k)
        for k in classes + 1
    ]
    plots.write(sidebar, places + np.array([0.07, -0.03]), names, size=11, centred=False)


class Demo(Experiment):
    key = "perceptron_classes"
    title = "lesson03.classes_title"
    knobs = (
        Knob("classes", "lesson03.classes", 3, low=2, high=5),
        Knob("bend", "lesson03.bend", 1.0, low=0, high=1, step=0.05),
        Knob("spread", "lesson03.spread", 0.4, low=0.1, high=0.8, step=0.05),
        learning.PERCEPTRON_ETA,
        Knob("max_epochs", "settings.max_epochs", 50, low=1, high=200),
        SEED,
    )
    presets = {"lesson03.five": {"classes": 5, "spread": 0.2}, "lesson03.in_a_row": {"bend": 0.0}}
    size = (9.2, 3.8)

    def hidden_knobs(self, values: Values) -> list[str]:
        return ["seed"]

    def compute(self, values: Values) -> Iterator[Result]:
        """Train a perceptron with an output for each of m clusters. Yield it after each epoch."""
        m = values["classes"]
        X, labels = clusters(m, values["bend"], values["spread"], values["seed"])
        start = np.zeros((3, m))
        for epoch, weights in learning.one_against_rest(
            X, labels, start, values["eta"], "sample", values["max_epochs"]
        ):
            yield Result(X, labels, epoch, weights)

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        """Set up a plane for the single outputs, one for the largest net, and the sidebar."""
        each, largest, sidebar = axes = figure.subplots(1, 3, width_ratios=(1, 1, 0.8))
        boundaries.plane_frame(each, -REACH, REACH, text("lesson03.each_output"))
        boundaries.plane_frame(largest, -REACH, REACH, text("lesson03.largest_net"))
        plots.readout_frame(sidebar)
        patch: dict[str, Any] = {"facecolor": "white", "edgecolor": INK, "linewidth": 0.5}
        handles = [
            Patch(label=text("lesson03.several_say"), hatch="...", **patch),
            Patch(label=text("lesson03.none_says"), **patch),
            plots.ring_handle(),
        ]
        legend_below(figure, handles)
        return axes

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        """Draw each output's half-plane and, beside that, the region where its net is largest."""
        each, largest, sidebar = axes
        for k, w in enumerate(result.weights.T):
            boundaries.half_plane(each, w, plots.colour(k))
            boundaries.line(each, w, plots.colour(k), plots.DASHES[k % len(plots.DASHES)])
        outputs_firing = np.sum(net(DOTS, result.weights) >= 0, axis=1)
        contested = outputs_firing > 1
        each.plot(*DOTS[contested].T, "o", color=INK, markersize=1.3, markeredgewidth=0)
        plots.samples(each, result.X, result.labels)
        plots.regions(largest, lambda points: net(points, result.weights))
        plots.samples(largest, result.X, result.labels, result.wrong)
        _readout(sidebar, values["classes"], result)

    def progress(self, values: Values, result: Result) -> str:
        return text("lesson03.epoch_of", epoch=result.epochs, limit=values["max_epochs"])

    def describe(self, values: Values, result: Result) -> str:
        if not result.unfinished:
            return text("lesson03.all_outputs", epochs=result.epochs)
        outputs = text("common.comma").join(map(str, result.unfinished))
        wrong = result.wrong.sum()
        return text("lesson03.some_outputs", epochs=result.epochs, outputs=outputs, wrong=wrong)

    def results(self, values: Values, result: Result) -> dict[str, str]:
        return {
            text("shared.epochs"): str(result.epochs),
            text("lesson03.unfinished"): ", ".join(map(str, result.unfinished)) or "–",
            text("lesson03.wrong"): f"{result.wrong.sum()}/{len(result.X)}",
        }
