"""An error surface that can be drawn whole: O = f(x − θ₁) − f(x − θ₂), fitted to two hills.

This is a 1-2-1 network with a linear output, in which only the two thresholds learn.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from labkit.core import backprop
from labkit.core.neuron import Array, logistic, logistic_slope

X = np.arange(-14.0, 15)
Y = np.exp(-(((X - 6) / 4) ** 2)) + 0.9 * np.exp(-(((X + 7) / 2.5) ** 2))
OUTPUT_WEIGHTS = np.array([[0.0], [1], [-1]])
REACH = 24
STEPS = 120


@dataclass(frozen=True)
class Path:
    """Row k holds the thresholds after k updates, and what is measured there."""

    thetas: Array
    gradients: Array
    errors: Array


def _hidden(thetas: Any, x: Array) -> Array:
    return logistic(x[:, None] - np.asarray(thetas)[..., None, :])


def output(thetas: Any, x: Array = X) -> Array:
    """For one pair of thresholds, or an array of pairs."""
    return _hidden(thetas, x) @ OUTPUT_WEIGHTS[1:, 0]


def surface(thetas: Any) -> Array:
    return backprop.sample_errors(output(thetas)[..., None], Y[:, None]).sum(axis=-1)


def gradient(thetas: Array) -> Array:
    """A threshold is minus a bias, so ∂E/∂θ_j = −Σ_p δ_j."""
    hidden = _hidden(thetas, X)
    last = backprop.output_delta(hidden @ OUTPUT_WEIGHTS[1:], Y[:, None], np.ones(1))
    return -backprop.hidden_delta(logistic_slope(hidden), OUTPUT_WEIGHTS, last).sum(axis=0)


@lru_cache(8)
def descend(start: tuple[float, float], eta: float, alpha: float) -> Path:
    thetas, gradients, change = [np.array(start, dtype=float)], [], np.zeros(2)
    for _ in range(STEPS):
        gradients.append(gradient(thetas[-1]))
        change = backprop.weight_change(gradients[-1], change, eta, alpha)
        thetas.append(thetas[-1] + change)
    return Path(np.array(thetas), np.array(gradients), surface(thetas))


def minima() -> Array:
    """The best first: over the wide hill, over the narrow one, and over both."""
    return np.array([descend(near, 2, 0.3).thetas[-1] for near in [(2, 10), (-9, -5), (-9, 10)]])
