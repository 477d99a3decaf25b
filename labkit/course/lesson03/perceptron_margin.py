"""The convergence theorem at work: its two inequalities, and the updates against the margin."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.core.neuron import Array, with_bias
from labkit.core.perceptron import perceptron_steps
from labkit.course.lesson03 import learning
from labkit.course.shared import boundaries
from labkit.course.shared.kit import GREY, INK, SEED, Experiment, Knob, Values, plots, text
from labkit.course.shared.sidebar import columns_and_corner

MARGINS = (0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5)
SEEDS = 10
R = np.sqrt(2)  # x₀ = 1, and the samples lie in the unit disc
LINES: dict[str, dict[str, Any]] = {
    "lesson03.ceiling": {"color": plots.NEGATIVE, "linestyle": "--", "linewidth": 1},
    "lesson03.length": {"color": plots.NEGATIVE},
    "lesson03.progress": {"color": plots.POSITIVE},
    "lesson03.floor": {"color": plots.POSITIVE, "linestyle": ":", "linewidth": 1.3},
}


@dataclass(frozen=True)
class Result:
    weights: Array  # a row for each update
    counts: list[tuple[float, int]]  # for each run so far, its margin and its number of updates

    def median(self, margin: float) -> float:
        """The median number of updates among the runs with this margin."""
        return float(np.median([count for other, count in self.counts if other == margin]))


def bound(margin: float) -> int:
    """(P-4) k ≤ (R / γ)²"""
    return int((R / margin) ** 2 + 1e-9)


@lru_cache(2048)
def updates(margin: float, n: int, eta: float, seed: int) -> Array:
    """Train from w = 0 on n samples with this margin, and return w after each update."""
    X, y, _ = learning.strip(margin, n, seed)
    # Allow twice as many epochs as the bound, so that a run which broke the theorem would show it.
    steps = perceptron_steps(with_bias(X), y, np.zeros(3), eta, "sample", 2 * bound(margin))
    return np.array([step.weights for step in steps if step.wrong])


def _runs(values: Values) -> int:
    """The total number of runs: one for each seed at each margin."""
    return SEEDS * len({*MARGINS, values["margin"]})


class Demo(Experiment):
    key = "perceptron_margin"
    title = "lesson03.margin_title"
    knobs = (
        Knob("margin", "lesson03.margin", 0.1, stops=MARGINS),
        Knob("n", "lesson03.samples", 40, stops=(20, 40, 80, 160)),
        learning.PERCEPTRON_ETA,
        SEED,
    )
    presets = {"lesson03.wide": {"margin": 0.5}, "lesson03.narrow": {"margin": 0.01}}
    size = (9.2, 3.8)

    def compute(self, values: Values) -> Iterator[Result]:
        chosen, n, eta, first = (values[name] for name in ("margin", "n", "eta", "seed"))
        weights, counts = updates(chosen, n, eta, first), []
        for seed in range(first, first + SEEDS):
            for margin in {*MARGINS, chosen}:
                counts.append((margin, len(updates(margin, n, eta, seed))))
                yield Result(weights, counts[:])

    def scales(self, values: Values, result: Result) -> float:
        """The margin, which fixes both axes of the plot of the bounds (P-2) and (P-3)."""
        return values["margin"]

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        squeeze, sweep, _, plane = axes = columns_and_corner(figure, (1.15, 1.7, 1))
        boundaries.plane_frame(plane, -1.1, 1.1, text("lesson03.strip"), labels=("", ""))
        plane.set(xticks=[], yticks=[])
        margin = self.scales(values, result)
        plots.log_axis(squeeze, "x", 1, 1.5 * bound(margin))
        plots.log_axis(squeeze, "y", 0.4 * margin, 1.5 * R**2 / margin)
        squeeze.set(title=text("lesson03.squeeze"), xlabel=text("lesson03.k"))
        handles = [Line2D([], [], label=text(key), **style) for key, style in LINES.items()]
        squeeze.legend(handles=handles, loc="lower right")
        plots.log_axis(sweep, "x", 0.008, 0.62)
        plots.log_axis(sweep, "y", 0.8, 4e4)
        sweep.set_xticks(ticks := (0.01, 0.02, 0.05, 0.1, 0.2, 0.5), [f"{t:g}" for t in ticks])
        sweep.set(title=text("lesson03.sweep", seeds=SEEDS), xlabel=text("lesson03.margin"))
        sweep.plot(
            MARGINS, [bound(m) for m in MARGINS], "--", color=INK, label=text("lesson03.bound")
        )
        sweep.plot([], [], "o", color=GREY, markersize=3, label=text("lesson03.a_run"))
        sweep.plot([], [], "*", color=plots.NEGATIVE, markersize=9, label=text("lesson03.this_run"))
        sweep.legend(loc="upper right", fontsize=10)
        squeeze.grid()
        sweep.grid()
        return axes

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        squeeze, sweep, sidebar, plane = axes
        margin = values["margin"]
        X, y, u = learning.strip(margin, values["n"], values["seed"])
        boundaries.boundary(plane, result.weights[-1])
        for side in (margin, -margin):
            boundaries.line(plane, np.array([side, *u]), GREY, ":")
        boundaries.target_samples(plane, X, y, size=4)
        w = result.weights / (2 * values["eta"])
        k, ends = np.arange(1, len(w) + 1), np.array([1, bound(margin)])
        curves = [(ends, R * np.sqrt(ends)), (k, np.linalg.norm(w, axis=1))]
        curves += [(k, w[:, 1:] @ u), (ends, margin * ends)]
        for curve, style in zip(curves, LINES.values(), strict=True):
            squeeze.plot(*curve, marker=".", markevery=[-1], **style)
        sweep.plot(*np.transpose(result.counts), "o", color=GREY, markersize=3, alpha=0.6)
        sweep.plot(margin, len(w), "*", color=plots.NEGATIVE, markersize=16, mec="white", mew=0.5)
        facts = [text("lesson03.bound_of", bound=bound(margin))]
        if len(result.counts) == _runs(values):
            facts.append(text("lesson03.median_of", median=result.median(margin)))
        plots.readout(sidebar, text("lesson03.updates_made", k=len(w)), facts, plots.NEGATIVE)

    def progress(self, values: Values, result: Result) -> str:
        return text("lesson03.runs_of", done=len(result.counts), total=_runs(values))

    def describe(self, values: Values, result: Result) -> str:
        own, median, most = self.results(values, result).values()
        counts = {"updates": own, "median": median, "bound": most, "seeds": SEEDS}
        return text("lesson03.margin_says", length=np.linalg.norm(result.weights[-1]), **counts)

    def results(self, values: Values, result: Result) -> dict[str, str]:
        return {
            text("plots.updates"): str(len(result.weights)),
            text("lesson03.median", seeds=SEEDS): f"{result.median(values['margin']):g}",
            text("lesson03.bound"): str(bound(values["margin"])),
        }
