"""What the perceptron's panels share: knobs, data, a run with several outputs, and its history."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from labkit.core.neuron import Array, with_bias
from labkit.core.perceptron import perceptron_steps
from labkit.course.shared.geometry import direction, perpendicular
from labkit.course.shared.kit import Knob, plots
from labkit.course.shared.legends import STILL_TO_COME

# Powers of two add up exactly, so a sample that is on the boundary on paper is on it here.
ETAS = (0.03125, 0.0625, 0.125, 0.25, 0.5, 1)
PERCEPTRON_ETA = Knob("eta", "settings.eta", 0.5, stops=ETAS, limits=(0.001, 100))
START_SIZE = Knob("start", "shared.start", 0.0, low=0, high=5, step=0.5, limits=(0, 100))
FURTHEST = 0.8  # the greatest distance of a sample of `strip` from the separating line


class Strip(NamedTuple):
    """Two classes on either side of an empty strip, whose middle line runs through the origin."""

    X: Array
    y: Array  # ±1
    normal: Array  # the unit vector at right angles to that line, pointing to the class +1


def strip(margin: float, count: int, seed: int) -> Strip:
    """Random samples in the unit disc, which a random line through the origin separates.

    No sample is nearer to the line than `margin`, and about half lie at exactly that distance.
    """
    rng = np.random.default_rng(seed)
    normal = direction(rng.uniform(0, 2 * np.pi))
    share_along, share_across = rng.random((count, 2)).T
    y = np.resize([1.0, -1.0], count)
    is_on_margin = np.resize([False, False, True, True], count)
    distance = np.where(is_on_margin, margin, margin + (FURTHEST - margin) * share_across)
    half_chord = np.sqrt(1 - distance**2)  # the disc's room, at that distance from the line
    along = (2 * share_along - 1) * half_chord
    X = np.outer(y * distance, normal) + np.outer(along, perpendicular(normal))
    order = rng.permutation(count)
    return Strip(X[order], y[order], normal)


def random_start(shape: tuple[int, ...], size: float, seed: int) -> Array:
    """Initial weights, drawn uniformly between −size and size."""
    return size * np.random.default_rng([seed, 1]).uniform(-1, 1, shape)


def targets_against_rest(labels: Array, classes: int) -> Array:
    """A row of targets for each sample: +1 in the column of its class, and −1 in the others."""
    return np.where(labels[:, None] == np.arange(classes), 1.0, -1.0)


def one_against_rest(
    X: Array, labels: Array, w: Array, eta: float, mode: str, max_epochs: int
) -> Iterator[tuple[int, Array]]:
    """Train a perceptron with one output per class. Yield each epoch's number and last weights."""
    y = targets_against_rest(labels, classes=w.shape[1])
    for step in perceptron_steps(with_bias(X), y, w, eta, mode, max_epochs):
        ends_an_epoch = mode == "batch" or step.sample == len(X) - 1
        if ends_an_epoch:
            yield step.epoch, step.weights


def history_frame(ax: Axes, last: float, most: float, title: str, x_label: str) -> None:
    """Set up axes for up to `most` mistakes, against updates or epochs up to `last`."""
    ax.set(xlim=(-0.03 * last, 1.03 * last), ylim=(-0.04 * most, 1.04 * most))
    ax.set(title=title, xlabel=x_label)
    ax.locator_params(integer=True, nbins=5)
    ax.grid(axis="y")


def draw_history(ax: Axes, counts: Any, now: int) -> None:
    """Plot the counts of mistakes: in colour up to a dot at `now`, and in pale grey after it."""
    right_edge = int(ax.get_xlim()[1])
    in_view = counts[: right_edge + 2]  # with one beyond the edge, so that the line reaches it
    if now < min(right_edge, len(counts) - 1):
        ax.plot(in_view, **STILL_TO_COME)
    width = 1.5 if right_edge < 150 else 0.7
    ax.plot(in_view[: now + 1], color=plots.POSITIVE, linewidth=width)
    ax.plot(now, counts[now], "o", color=plots.POSITIVE)
