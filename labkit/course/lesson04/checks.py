"""The exercise of lesson 04: the forward pass."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.random import Generator

from labkit.core import backprop
from labkit.core.backprop import Weights
from labkit.core.neuron import ACTIVATIONS, Array, logistic, net, with_bias
from labkit.course.shared.mistakes import BAD_SHAPES
from labkit.notebook.exercises.exercise import Exercise, Mistake


def _network(rng: Generator, layers: Any = None) -> tuple[Array, Weights]:
    """Random arguments for `forward`: some samples, and a network's weights."""
    if layers is None:
        depth = rng.integers(2, 6)
        layers = rng.integers(1, 5, depth).tolist()
    weights = [w.round(1) for w in backprop.random_weights(layers, -2, 2, rng)]
    sample_count = rng.integers(1, 5)
    return rng.uniform(-2, 2, (sample_count, layers[0])).round(1), weights


def _forward(X: Array, weights: Weights, last: str = "logistic") -> Array:
    """The right answer: the output of logistic layers. Another `last` activation is a mistake."""
    names = ["logistic"] * (len(weights) - 1) + [last]
    return backprop.forward(X, weights, [ACTIVATIONS[name] for name in names])[-1]


def _each_layer(layer: Callable[[Array, Array], Array]) -> Callable[[Array, Weights], Array]:
    """Imitate a student's forward pass that computes every layer by the wrong `layer(o, w)`."""
    return lambda X, weights: reduce(layer, weights, X)


EXERCISES = [
    Exercise(
        "forward",
        _network,
        _forward,
        mistakes=[
            Mistake("lesson04.no_bias", _each_layer(lambda o, w: logistic(o @ w[1:]))),
            Mistake("lesson04.bias_sign", _each_layer(lambda o, w: logistic(o @ w[1:] - w[0]))),
            Mistake(
                "lesson04.bias_last",
                _each_layer(lambda o, w: logistic(np.roll(with_bias(o), -1, axis=1) @ w)),
            ),
            Mistake("lesson04.transposed", _each_layer(lambda o, w: logistic(o @ w[1:].T + w[0]))),
            Mistake("lesson04.exp_sign", _each_layer(lambda o, w: logistic(-net(o, w)))),
            Mistake("lesson04.no_f", _each_layer(net)),
            Mistake("lesson04.f_once", lambda X, weights: logistic(reduce(net, weights, X))),
            Mistake("lesson04.no_last_f", partial(_forward, last="linear")),
            Mistake("lesson04.not_chained", lambda X, weights: _forward(X, weights[-1:])),
            Mistake("lesson04.first_only", lambda X, weights: _forward(X, weights[:1])),
            Mistake("lesson04.two_only", lambda X, weights: _forward(X, weights[:2])),
        ],
        # With layers of one size, a transposed matrix gives a wrong answer and no exception.
        edge_cases=[_network(np.random.default_rng(4), [2] * depth) for depth in (3, 4)],
        tolerance=1e-4,  # a sigmoid that clips its net input at ±10 is right too
        may_change=(0, 1),
        errors={BAD_SHAPES: "lesson04.shapes"},
    )
]
