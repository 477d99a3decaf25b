"""The convergence theorem at work: its two inequalities, and the updates against the margin."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.core.neuron import Array, with_bias
from labkit.core.perceptron import perceptron_steps
from labkit.course.lesson03 import learning
from labkit.course.shared import boundaries
from labkit.course.shared.kit import GREY, INK, SEED, Experiment, Knob, Values, plots, text
from labkit.course.shared.legends import legend_entry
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


class RunLength(NamedTuple):
    """How many updates one run needed, on samples with this margin."""

    margin: float
    updates: int


@dataclass(frozen=True)
class Result:
    """The run with the chosen margin and seed, and the lengths of all the runs made so far."""

    weights: Array  # a row for each update of the chosen run
    run_lengths: list[RunLength]

    def median(self, margin: float) -> float:
        """The median number of updates among the runs with this margin."""
        return float(np.median([run.updates for run in self.run_lengths if run.margin == margin]))


def bound(margin: float) -> int:
    """(P-4) k ≤ (R / γ)²: the most updates that the theorem allows at the margin γ."""
    return int((R / margin) ** 2 + 1e-9)


@lru_cache(2048)
def weights_after_updates(margin: float, n: int, eta: float, seed: int) -> Array:
    """Train from w = 0 on n samples with this margin, and return w after each update."""
    X, y, _ = learning.strip(margin, n, seed)
    # Allow twice as many epochs as the bound, so that a run which broke the theorem would show it.
    steps = perceptron_steps(with_bias(X), y, np.zeros(3), eta, "sample", 2 * bound(margin))
    return np.array([step.weights for step in steps if step.wrong])


def _total_runs(values: Values) -> int:
    """The total number of runs: one for each seed at each margin."""
    return SEEDS * len({*MARGINS, values["margin"]})


def _bounds_frame(ax: Axes, margin: float) -> None:
    """Set up log axes for ‖w‖ and w · u against the number of updates, at this margin."""
    plots.log_axis(ax, "x", 1, 1.5 * bound(margin))
    plots.log_axis(ax, "y", 0.4 * margin, 1.5 * R**2 / margin)
    ax.set(title=text("lesson03.squeeze"), xlabel=text("lesson03.k"), ylabel=text("lesson03.size"))
    entries = [legend_entry(key, **style) for key, style in LINES.items()]
    ax.legend(handles=entries, loc="lower right")
    ax.grid()


def _draw_bounds(ax: Axes, w: Array, u: Array, margin: float) -> None:
    """Plot ‖w‖ under its ceiling R√k, and w · u over its floor γk, for the weights of each update.

    `u` is the unit normal of the line that separates the samples with the margin γ.
    """
    k = np.arange(1, len(w) + 1)
    k_range = np.array([1, bound(margin)])
    end_dot: dict[str, Any] = {"marker": ".", "markevery": [-1]}
    ax.plot(k_range, R * np.sqrt(k_range), **end_dot, **LINES["lesson03.ceiling"])
    ax.plot(k, np.linalg.norm(w, axis=1), **end_dot, **LINES["lesson03.length"])
    ax.plot(k, w[:, 1:] @ u, **end_dot, **LINES["lesson03.progress"])
    ax.plot(k_range, margin * k_range, **end_dot, **LINES["lesson03.floor"])


def _sweep_frame(ax: Axes) -> None:
    """Set up log axes for the number of updates against the margin, with the theorem's bound."""
    plots.log_axis(ax, "x", 0.008, 0.62)
    plots.log_axis(ax, "y", 0.8, 4e4)
    ticks = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.set(title=text("lesson03.sweep", seeds=SEEDS), xlabel=text("lesson03.margin"))
    bounds = [bound(margin) for margin in MARGINS]
    ax.plot(MARGINS, bounds, "--", color=INK, label=text("lesson03.bound"))
    ax.plot([], [], "o", color=GREY, markersize=3, label=text("lesson03.a_run"))
    ax.plot([], [], "*", color=plots.NEGATIVE, markersize=9, label=text("lesson03.this_run"))
    ax.legend(loc="upper right", fontsize=10)
    ax.grid()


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
        """Make the chosen run, and then one for every margin and seed. Yield after each."""
        n, eta, first_seed = values["n"], values["eta"], values["seed"]
        chosen_run = weights_after_updates(values["margin"], n, eta, first_seed)
        run_lengths = []
        for seed in range(first_seed, first_seed + SEEDS):
            for margin in {*MARGINS, values["margin"]}:
                updates = len(weights_after_updates(margin, n, eta, seed))
                run_lengths.append(RunLength(margin, updates))
                yield Result(chosen_run, run_lengths.copy())

    def scales(self, values: Values, result: Result) -> float:
        """The margin, which fixes both axes of the plot of the bounds (P-2) and (P-3)."""
        return values["margin"]

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        """Set up the plot of the bounds, that of updates against margin, and a small plane."""
        bounds, sweep, _, plane = axes = columns_and_corner(figure, (1.15, 1.7, 1))
        boundaries.plane_frame(plane, -1.1, 1.1, text("lesson03.strip"), labels=("", ""))
        plane.set(xticks=[], yticks=[])
        _bounds_frame(bounds, self.scales(values, result))
        _sweep_frame(sweep)
        return axes

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        """Draw the chosen run's samples and the theorem's inequalities, and all runs' lengths."""
        bounds, sweep, sidebar, plane = axes
        margin = values["margin"]
        X, y, u = learning.strip(margin, values["n"], values["seed"])
        boundaries.boundary(plane, result.weights[-1])
        for side in (margin, -margin):
            boundaries.line(plane, np.array([side, *u]), GREY, ":")
        boundaries.target_samples(plane, X, y, size=4)
        w = result.weights / (2 * values["eta"])  # the bounds are stated for updates of y · x
        _draw_bounds(bounds, w, u, margin)
        sweep.plot(*np.transpose(result.run_lengths), "o", color=GREY, markersize=3, alpha=0.6)
        sweep.plot(margin, len(w), "*", color=plots.NEGATIVE, markersize=16, mec="white", mew=0.5)
        facts = [text("lesson03.bound_of", bound=bound(margin))]
        if len(result.run_lengths) == _total_runs(values):
            facts.append(text("lesson03.median_of", median=result.median(margin)))
        plots.readout(sidebar, text("lesson03.updates_made", k=len(w)), facts, plots.NEGATIVE)

    def progress(self, values: Values, result: Result) -> str:
        return text("lesson03.runs_of", done=len(result.run_lengths), total=_total_runs(values))

    def describe(self, values: Values, result: Result) -> str:
        return text(
            "lesson03.margin_says",
            updates=len(result.weights),
            length=np.linalg.norm(result.weights[-1]),
            seeds=SEEDS,
            median=f"{result.median(values['margin']):g}",
            bound=bound(values["margin"]),
        )

    def results(self, values: Values, result: Result) -> dict[str, str]:
        return {
            text("plots.updates"): str(len(result.weights)),
            text("lesson03.median", seeds=SEEDS): f"{result.median(values['margin']):g}",
            text("lesson03.bound"): str(bound(values["margin"])),
        }
