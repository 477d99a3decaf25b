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
REACH = 24  # the map shows θ₁ and θ₂ this far on either side of 0
STEPS = 120


@dataclass(frozen=True)
class Path:
    """Row k holds the thresholds after k updates, and what is measured there."""

    thetas: Array
    gradients: Array
    errors: Array


def _hidden(thetas: Any, x: Array) -> Array:
    """The two hidden outputs f(x − θ₁) and f(x − θ₂), with a row for each x."""
    return logistic(x[:, None] - np.asarray(thetas)[..., None, :])


def output(thetas: Any, x: Array = X) -> Array:
    """The network's output at each x, for one pair of thresholds or for an array of pairs."""
    return _hidden(thetas, x) @ OUTPUT_WEIGHTS[1:, 0]


def surface(thetas: Any) -> Array:
    """E summed over the samples, for one pair of thresholds or for an array of pairs."""
    return backprop.sample_errors(output(thetas)[..., None], Y[:, None]).sum(axis=-1)


def gradient(thetas: Array) -> Array:
    """(∂E/∂θ₁, ∂E/∂θ₂) at these thresholds. A threshold is minus a bias, so ∂E/∂θ_j = −Σ_p δ_j."""
    hidden = _hidden(thetas, X)
    outputs = hidden @ OUTPUT_WEIGHTS[1:]
    output_deltas = backprop.output_delta(outputs, Y[:, None], slope=np.ones(1))
    hidden_deltas = backprop.hidden_delta(logistic_slope(hidden), OUTPUT_WEIGHTS, output_deltas)
    return -hidden_deltas.sum(axis=0)


@lru_cache(8)
def descend(start: tuple[float, float], eta: float, alpha: float) -> Path:
    """The path of STEPS updates of gradient descent with momentum, from the thresholds `start`."""
    thetas = [np.array(start, dtype=float)]
    gradients = []
    change = np.zeros(2)
    for _ in range(STEPS):
        gradients.append(gradient(thetas[-1]))
        change = backprop.weight_change(gradients[-1], change, eta, alpha)
        thetas.append(thetas[-1] + change)
    return Path(np.array(thetas), np.array(gradients), surface(thetas))


def minima() -> Array:
    """A row (θ₁, θ₂) for each minimum. They fit the wide hill (the best), the narrow, and both."""
    nearby_starts = [(2, 10), (-9, -5), (-9, 10)]
    return np.array([descend(start, eta=2, alpha=0.3).thetas[-1] for start in nearby_starts])
