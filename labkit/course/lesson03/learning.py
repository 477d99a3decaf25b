"""What the perceptron's panels share: knobs, data, a run with several outputs, and its history."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from labkit.core.neuron import Array, with_bias
from labkit.core.perceptron import perceptron_steps
from labkit.course.shared.kit import GREY, Knob, plots

# Powers of two add up exactly, so a sample that is on the boundary on paper is on it here.
ETAS = (0.03125, 0.0625, 0.125, 0.25, 0.5, 1)
PERCEPTRON_ETA = Knob("eta", "settings.eta", 0.5, stops=ETAS, limits=(0.001, 100))
START_SIZE = Knob("start", "shared.start", 0.0, 0, 5, 0.5, limits=(0, 100))


def strip(margin: float, count: int, seed: int) -> tuple[Array, Array, Array]:
    """Samples in the unit disc, their targets, and the normal u of a line through the origin.

    No sample is nearer to the line than `margin`, and about half lie at exactly that distance.
    """
    rng = np.random.default_rng(seed)
    angle = rng.uniform(0, 2 * np.pi)
    along, depth = rng.random((count, 2)).T
    y = np.resize([1.0, -1.0], count)
    across = margin + (0.8 - margin) * depth * np.resize([1, 1, 0, 0], count)
    along = (2 * along - 1) * np.sqrt(1 - across**2)
    u = np.array([np.cos(angle), np.sin(angle)])
    X = np.outer(y * across, u) + np.outer(along, (-u[1], u[0]))
    order = rng.permutation(count)
    return X[order], y[order], u


def random_start(shape: tuple[int, ...], size: float, seed: int) -> Array:
    """Initial weights, drawn uniformly between −size and size."""
    return size * np.random.default_rng([seed, 1]).uniform(-1, 1, shape)


def one_against_rest(
    X: Array, labels: Array, w: Array, eta: float, mode: str, max_epochs: int
) -> Iterator[tuple[int, Array]]:
    """Train a perceptron with one output per class. Yield each epoch's number and last weights."""
    y = np.where(labels[:, None] == np.arange(w.shape[1]), 1.0, -1.0)
    for step in perceptron_steps(with_bias(X), y, w, eta, mode, max_epochs):
        if step.sample in (None, len(X) - 1):
            yield step.epoch, step.weights


def history_frame(ax: Axes, last: float, most: float, title: str, x_label: str) -> None:
    """Set up axes for up to `most` mistakes, against updates or epochs up to `last`."""
    ax.set(xlim=(-0.03 * last, 1.03 * last), ylim=(-0.04 * most, 1.04 * most))
    ax.set(title=title, xlabel=x_label)
    ax.locator_params(integer=True, nbins=5)
    ax.grid(axis="y")


def history(ax: Axes, counts: Any, now: int) -> None:
    """Plot the counts of mistakes: in colour up to a dot at `now`, and in pale grey after it."""
    last = int(ax.get_xlim()[1])
    if now < min(last, len(counts) - 1):
        ax.plot(counts[: last + 2], color=GREY, linewidth=0.8, alpha=0.5)
    width = 1.5 if last < 150 else 0.7
    ax.plot(counts[: min(now, last + 1) + 1], color=plots.POSITIVE, linewidth=width)
    ax.plot(now, counts[now], "o", color=plots.POSITIVE)
