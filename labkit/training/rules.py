"""Hebb's rule and the perceptron as a notebook calls them: check the input, then ask the core."""

import numpy as np
from numpy.typing import ArrayLike

from labkit.core import hebb as core_hebb
from labkit.core import perceptron as core_perceptron
from labkit.core.neuron import Array
from labkit.messages import LabError
from labkit.training import checks
from labkit.training.settings import KNOBS, MAX_EPOCHS

MAX_HEBB_STEPS = 200_000
MAX_HEBB_NUMBERS = 20_000_000  # steps × weights, since every step is kept


def hebb(
    X: ArrayLike,
    y: ArrayLike | None = None,
    eta: float = 1,
    weights: ArrayLike | None = None,
    bias: bool = True,
    epochs: int = 1,
) -> core_hebb.HebbResult:
    """Learn by Δw = η·y·x. Without targets y, the neuron's own output sgn(net) takes their place.

    The result has `.weights`, the bias first, and `.steps`, with every number of every update.
    """
    rows, bias = _rows(X), checks.flag("bias", bias)
    targets = None if y is None else _targets(y, rows)
    w = _weights(weights, rows, targets, bias)
    epochs = checks.whole("epochs", epochs, 1)
    steps = epochs * len(rows)
    most = min(MAX_HEBB_STEPS, MAX_HEBB_NUMBERS // w.size)
    if steps > most:
        raise LabError("training.too_many_steps", steps=steps, high=most)
    return core_hebb.hebb(rows, targets, checks.learning_rate("eta", eta), w, bias, epochs)


def perceptron(
    X: ArrayLike,
    y: ArrayLike,
    eta: float = 0.5,
    weights: ArrayLike | None = None,
    bias: bool = True,
    mode: str = "sample",
    max_epochs: int = 100,
) -> core_perceptron.PerceptronResult:
    """Train a perceptron on targets ±1: a vector, or for m outputs an n × m matrix.

    The result has `.weights`, the bias first, `.updates`, `.epochs`, `.converged` and `.steps`.
    """
    rows, bias = _rows(X), checks.flag("bias", bias)
    targets = _targets(y, rows)
    others = targets[np.abs(targets) != 1]
    if len(others):
        raise LabError("training.not_bipolar", value=others[0])
    return core_perceptron.perceptron(
        rows,
        targets,
        checks.learning_rate("eta", eta),
        _weights(weights, rows, targets, bias),
        bias,
        checks.choice("mode", mode, KNOBS["mode"].choices),
        checks.whole("max_epochs", max_epochs, 1, MAX_EPOCHS),
    )


def _rows(X: ArrayLike) -> Array:
    """X as a checked array with a row for each sample."""
    rows = checks.array("X", X)
    if rows.ndim != 2 or rows.size == 0:
        raise LabError("training.not_rows", shape=rows.shape)
    return rows


def _targets(y: ArrayLike, rows: Array) -> Array:
    """y as a checked array with a target, or a row of targets, for each sample."""
    targets = checks.array("y", y)
    if targets.ndim not in (1, 2) or len(targets) != len(rows) or targets.size == 0:
        raise LabError("training.target_count", shape=targets.shape, n=len(rows))
    return targets


def _weights(given: ArrayLike | None, rows: Array, targets: Array | None, bias: bool) -> Array:
    """The initial weights: zeros, or the given ones if their shape fits the samples."""
    inputs = rows.shape[1] + 1 if bias else rows.shape[1]
    neurons = () if targets is None else targets.shape[1:]  # () for one neuron, and (m,) for m
    if given is None:
        return np.zeros((inputs, *neurons))
    w = checks.array("weights", given)
    if targets is None and w.ndim > 1:  # the weights alone say how many neurons there are
        neurons = (w.shape[1],)
    needed = (inputs, *neurons)
    if w.shape != needed or w.size == 0:
        raise LabError("training.rule_weights", shape=w.shape, needed=needed)
    return w
