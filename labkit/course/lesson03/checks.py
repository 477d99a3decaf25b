"""The exercise of 03_perceptron."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from labkit.core.hebb import hebb_change
from labkit.core.neuron import Array, net, sgn, with_bias
from labkit.core.perceptron import perceptron_change
from labkit.course.shared.mistakes import UNEQUAL_LENGTHS, common_mistakes, sample_and_weights
from labkit.notebook.exercises.exercise import Exercise, Mistake


def _inputs(rng: Generator) -> tuple[Any, ...]:
    """Random arguments for `perceptron_update`: w, x, the target and η."""
    x, w = sample_and_weights(rng)
    return w, x, int(rng.choice([1, -1])), float(rng.choice([0.1, 0.2, 0.5]))


def _update(w: Array, x: Array, y: Any, eta: float) -> Array:
    """The right answer: w after the perceptron rule has seen one sample."""
    return w + perceptron_change(with_bias(x), y, net(x, w), eta)


def _change_or_weights(w: Array, *rest: Any) -> Array:
    """Imitate a student who returns Δw instead of w + Δw, but w when there is no update."""
    change = _update(w, *rest) - w
    return change if change.any() else w


def _scaled_by(message: str, signal: Callable[[Any, Any], Any]) -> Mistake:
    """Imitate a student whose rule is Δw = η · signal(y, net) · x, with a wrong `signal`."""

    def update(w: Array, x: Array, y: Any, eta: float) -> Array:
        """w + η · signal(y, net) · x"""
        return w + hebb_change(with_bias(x), signal(y, net(x, w)), eta)

    return Mistake(message, update)


_W = np.array([1.0, 2, -1])
EXERCISES = [
    Exercise(
        "perceptron_update",
        _inputs,
        _update,
        [
            *common_mistakes(_update),
            Mistake("shared.no_eta", lambda w, x, y, eta: _update(w, x, y, 0.5)),  # w + y·x
            Mistake("shared.change_only", _change_or_weights),
            _scaled_by("lesson03.no_two", lambda y, net: y if y * net <= 0 else 0),
            _scaled_by("lesson03.boundary", lambda y, net: 2 * y if y * net < 0 else 0),
            _scaled_by("lesson03.boundary", lambda y, net: y - sgn(net)),
            _scaled_by("lesson03.boundary", lambda y, net: y - np.sign(net)),
            _scaled_by("lesson03.always", lambda y, net: 2 * y),
            _scaled_by("lesson03.when_right", lambda y, net: 2 * y if y * net > 0 else 0),
            _scaled_by("lesson03.when_right", lambda y, net: 2 * y if y * net >= 0 else 0),
            _scaled_by("lesson03.no_y", lambda y, net: 2 if y * net <= 0 else 0),
        ],
        # With these x₂, net is positive, negative and zero.
        edge_cases=[(_W, np.array([1.0, x2]), y, 0.25) for x2 in (1, 5, 3) for y in (-1, 1)],
        may_change=(0,),
        errors=UNEQUAL_LENGTHS | {"truth value": "shared.not_summed"},
    )
]
