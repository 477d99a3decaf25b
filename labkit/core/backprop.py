"""Back-propagation with momentum, for a feedforward network of any depth.

A network is a list of weight matrices, one for each computing layer, and a matching list of
activations. w_ij runs from unit i to unit j, so a matrix is (1 + inputs) × outputs, with the
biases in row 0. O is an actual output and y the desired one. Wherever X and y appear, they may be
one sample or rows of samples. No function changes its arguments.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from labkit.core.neuron import Activation, Array, dot, net, with_bias

Weights = list[Array]
Activations = Sequence[Activation]


def random_weights(
    layers: Sequence[int], low: float, high: float, rng: np.random.Generator
) -> Weights:
    """Uniform weights for a network such as layers = (3, 4, 3)."""
    return [rng.uniform(low, high, (1 + inputs, outputs)) for inputs, outputs in pairwise(layers)]


def forward(X: Array, weights: Weights, activations: Activations) -> list[Array]:
    """(BP-1) O_j = f(net_j), net_j = Σ_i w_ij · O_i

    Returns the outputs of every layer: first the input itself, last the network's answer.
    """
    outputs = [np.asarray(X, dtype=float)]
    for w, activation in zip(weights, activations, strict=True):
        outputs.append(activation.f(net(outputs[-1], w)))
    return outputs


def sample_errors(o: Array, y: Array) -> Array:
    """(BP-2) E_p = ½ Σ_j (y_j − O_j)²"""
    return 0.5 * np.sum((y - o) ** 2, axis=-1)


def error(o: Array, y: Array, reduce: str = "sum") -> float:
    """(BP-2) E = Σ_p E_p, or with reduce = "mean", (1/P) Σ_p E_p"""
    errors = sample_errors(o, y)
    return float(np.mean(errors) if reduce == "mean" else np.sum(errors))


def output_delta(o: Array, y: Array, slope: Array) -> Array:
    """(BP-3) δ_j = (O_j − y_j) · f′(net_j)"""
    return (o - y) * slope


def hidden_delta(slope: Array, w_next: Array, delta_next: Array) -> Array:
    """(BP-4) δ_j = f′(net_j) · Σ_l w_jl · δ_l"""
    return slope * dot(delta_next, w_next[1:].T)  # no error flows back to the bias


def deltas(
    outputs: list[Array], y: Array, weights: Weights, activations: Activations
) -> list[Array]:
    """δ = ∂E_p/∂net for each computing layer, worked out from the output layer backwards."""
    slopes = [activation.slope(o) for activation, o in zip(activations, outputs[1:], strict=True)]
    found = [output_delta(outputs[-1], y, slopes[-1])]
    for layer in reversed(range(len(weights) - 1)):
        found.insert(0, hidden_delta(slopes[layer], weights[layer + 1], found[0]))
    return found


def gradient(
    X: Array, y: Array, weights: Weights, activations: Activations, reduce: str = "sum"
) -> Weights:
    """∂E/∂w_ij = Σ_p δ_j · O_i for each layer, divided by P if E is a mean."""
    X, y = np.atleast_2d(X, y)
    outputs = forward(X, weights, activations)
    found = deltas(outputs, y, weights, activations)
    n = len(X) if reduce == "mean" else 1
    return [dot(with_bias(o).T, delta) / n for o, delta in zip(outputs[:-1], found, strict=True)]


def weight_change(gradient: Array, previous: Array, eta: float, alpha: float) -> Array:
    """(BP-5) Δw_ij(k) = −η · δ_j · O_i + α · Δw_ij(k − 1), where δ_j · O_i is the gradient"""
    return -eta * gradient + alpha * previous


def update(
    weights: Weights, previous: Weights, gradients: Weights, eta: float, alpha: float
) -> tuple[Weights, Weights]:
    """(BP-6) w(k + 1) = w(k) + Δw(k). Returns the new weights and the changes just made."""
    changes = [weight_change(g, p, eta, alpha) for g, p in zip(gradients, previous, strict=True)]
    return [w + change for w, change in zip(weights, changes, strict=True)], changes


def sample_epoch(
    X: Array,
    y: Array,
    weights: Weights,
    changes: Weights,
    activations: Activations,
    eta: float,
    alpha: float,
    order: Iterable[int],
) -> tuple[Weights, Weights]:
    """Per-sample BP: an update after each sample, taken in the given order."""
    for p in order:
        gradients = gradient(X[p], y[p], weights, activations)
        weights, changes = update(weights, changes, gradients, eta, alpha)
    return weights, changes


def batch_epoch(
    X: Array,
    y: Array,
    weights: Weights,
    changes: Weights,
    activations: Activations,
    eta: float,
    alpha: float,
    reduce: str,
) -> tuple[Weights, Weights]:
    """Batch BP: one update an epoch, along the exact gradient of E."""
    return update(weights, changes, gradient(X, y, weights, activations, reduce), eta, alpha)
