"""Non-locality: cut connections of a trained digit reader, and see what it forgets."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.core.neuron import Array
from labkit.course.shared.handle import HANDLE
from labkit.course.shared.kit import (
    GREY,
    SEED,
    Experiment,
    Knob,
    Run,
    Settings,
    Stroke,
    Values,
    load,
    plots,
    text,
    train_steps,
)
from labkit.course.shared.readings import Reading, write_readings

CUTS = range(0, 101, 5)  # per cent of the connections
DIGITS = range(10)
SAMPLES_EACH = 30  # training samples of each digit
BASE = Settings(max_epochs=15, epsilon=0, init=(-0.3, 0.3))


@dataclass(frozen=True)
class Damage:
    """A digit reader, and the random order in which its connections are cut."""

    run: Run
    # A number from 0 to 100 for each weight, which is cut once the per cent cut exceeds it.
    cut_above: list[Array]

    def right(self, cut: float) -> Array:
        """For each digit, the per cent read rightly with `cut` per cent of the connections cut."""
        damaged = [
            np.where(cut > limits, 0, w)
            for w, limits in zip(self.run.weights, self.cut_above, strict=True)
        ]
        data = self.run.data
        is_right = replace(self.run, weights=damaged).predict(data.X) == data.y
        return np.array([100 * is_right[data.y == digit].mean() for digit in DIGITS])

    @cached_property
    def overall(self) -> list[float]:
        """The per cent read rightly, averaged over the digits, at each of CUTS."""
        return [self.right(cut).mean() for cut in CUTS]


def _cutting_order(w: Array, rng: np.random.Generator) -> Array:
    """A random number below 100 for each connection of a matrix, and 100 for each bias.

    A weight is cut once the per cent cut exceeds its number, so the biases never are.
    """
    order = np.full(w.shape, 100.0)
    order[1:] = 100 * rng.random(w[1:].shape)
    return order


class Demo(Experiment):
    key = "cut_weights"
    title = "lesson05.cut_title"
    size = (9.2, 3.7)
    touchable = (0,)
    hint = "lesson05.cut_hint"
    knobs = (
        Knob("cut", "lesson05.cut", 0, low=0, high=100, step=5, view_only=True),
        Knob("hidden", "settings.hidden", 32, stops=(6, 8, 12, 16, 24, 32, 48), limits=(1, 256)),
        SEED,
    )
    presets = {
        "lesson05.cut_fifth": {"cut": 20},
        "lesson05.cut_narrow": {"cut": 20, "hidden": 6},
    }

    def __init__(self) -> None:
        """Choose the training samples: the first SAMPLES_EACH of every digit."""
        digits = load("digits")
        rows = [np.flatnonzero(digits.y == digit)[:SAMPLES_EACH] for digit in DIGITS]
        self.data = digits.take(np.concatenate(rows))

    def compute(self, values: Values) -> Iterator[Damage]:
        """Train the digit reader, and give its connections a random order of cutting."""
        settings = BASE.replace(hidden=values["hidden"], seed=values["seed"])
        for run in train_steps(self.data, settings):
            rng = np.random.default_rng([values["seed"], 1])
            yield Damage(run, [_cutting_order(w, rng) for w in run.weights])

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """A drag sets the per cent cut to the stop nearest to the pointer."""
        if not stroke.has_moved:
            return {}
        return {"cut": min(CUTS, key=lambda cut: abs(cut - stroke.points[-1, 0]))}

    def frame(self, figure: Figure, values: Values, result: Damage) -> Any:
        """Set up the plot for all digits, with a lookup table's line, and the bars by digit."""
        overall, digits, sidebar = axes = figure.subplots(1, 3, width_ratios=(2, 1.3, 1))
        digits.set(xlim=(-0.6, 9.6), ylim=(-11, 104), title=text("lesson05.by_digit"), xticks=[])
        digits.set(yticks=range(0, 101, 25), ylabel=text("lesson05.right"))
        digits.spines["bottom"].set_position("zero")
        digits.spines["left"].set_bounds(0, 100)
        for digit in DIGITS:  # a sample of each digit labels its bar
            pixels = self.data.X[self.data.y == digit][0]
            box = (digit - 0.45, digit + 0.45, -11, -1.5)
            digits.imshow(pixels.reshape(8, 8), cmap="Greys", extent=box, aspect="auto")
        overall.set(xlim=(0, 100), ylim=(0, 104), title=text("lesson05.all_digits"))
        overall.set(xlabel=text("lesson05.cut"), ylabel=text("lesson05.right"))
        overall.plot((0, 100), (100, 10), "--", color=GREY, label=text("lesson05.lookup"))
        overall.add_line(Line2D([], [], color=plots.POSITIVE, label=text("shared.network")))
        overall.legend(loc="lower left", fontsize=10)
        overall.grid()
        plots.readout_frame(sidebar)
        return axes

    def draw(self, axes: Any, values: Values, result: Damage) -> None:
        """Plot the per cent read rightly against the per cent cut, and a bar for each digit."""
        if result.run.running:
            return
        overall, digits, sidebar = axes
        by_digit = result.right(values["cut"])
        overall.plot(CUTS, result.overall, color=plots.POSITIVE, linewidth=2)
        overall.plot(values["cut"], by_digit.mean(), **HANDLE)
        digits.vlines(DIGITS, 0, by_digit, color=plots.tint(plots.POSITIVE, 0.6), linewidth=12)
        write_readings(
            sidebar,
            Reading(text("lesson05.all_right"), f"{by_digit.mean():.1f}%", plots.POSITIVE),
            Reading(text("lesson05.worst_digit"), f"{by_digit.min():.0f}%"),
        )

    def progress(self, values: Values, result: Damage) -> str:
        return text("lesson05.epochs_done", epochs=result.run.epochs, limit=BASE.max_epochs)

    def describe(self, values: Values, result: Damage) -> str:
        by_digit = result.right(values["cut"])
        facts = {"network": result.run.notation, "right": by_digit.mean(), "worst": by_digit.min()}
        return text("lesson05.cut_state", cut=values["cut"], **facts)

    def results(self, values: Values, result: Damage) -> dict[str, str]:
        return {text("lesson05.right"): f"{result.right(values['cut']).mean():.1f}"}

    def runs(self, result: Damage) -> list[Run]:
        return [result.run]
