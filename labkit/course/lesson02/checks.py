"""The exercise of 02_hebb."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from labkit.core.hebb import hebb
from labkit.core.neuron import Array, net, step
from labkit.course.shared.mistakes import UNEQUAL_LENGTHS, common_mistakes, sample_and_weights
from labkit.notebook.exercises.exercise import Exercise, Mistake


def _inputs(rng: Generator) -> tuple[Any, ...]:
    """Random arguments for `hebb_update`: w, x, a target or None, and η."""
    x, w = sample_and_weights(rng)
    y = [None, 1, -1][rng.integers(3)]
    eta = float(rng.choice([0.1, 0.2, 0.5]))
    return w, x, y, eta


def _update(w: Array, x: Array, y: Any, eta: float) -> Array:
    """The right answer: w after one Hebb update. If y is None, the neuron's output is used."""
    targets = None if y is None else np.array([y])
    return hebb(np.array([x]), targets, eta, w).weights


def _with_output(message: str, activation: Callable[[Array], Array]) -> Mistake:
    """Imitate a student who computes the neuron's own output with `activation` instead of sgn."""

    def update(w: Array, x: Array, y: Any, eta: float) -> Array:
        """The Hebb update, in which a missing target is replaced by activation(net)."""
        if y is None:
            y = activation(net(x, w))
        return _update(w, x, y, eta)

    return Mistake(message, update)


_W = np.array([1.0, 2, -1])
EXERCISES = [
    Exercise(
        "hebb_update",
        _inputs,
        _update,
        [
            *common_mistakes(_update),
            _with_output("lesson02.sign_of_zero", np.sign),
            _with_output("lesson02.sign_of_zero", lambda net: 2 * step(net) - 1),
            _with_output("lesson02.step_output", step),
            _with_output("lesson02.step_output", lambda net: 1 - step(-net)),
            _with_output("lesson02.no_sgn", lambda net: net),
            Mistake("lesson02.target_ignored", lambda w, x, y, eta: _update(w, x, None, eta)),
            Mistake("lesson02.zero_target", lambda w, x, y, eta: _update(w, x, y or None, eta)),
        ],
        edge_cases=[
            (_W, np.array([1.0, 2]), -1, 0.5),
            (_W, np.array([-1.0, 2]), None, 0.5),
            (_W, np.array([1.0, 3]), None, 0.5),  # net = 0
            (_W, np.array([1.0, 2.5]), None, 0.5),  # the bias decides the sign
            (_W, np.array([1.0, 2]), 0, 0.5),  # a target of 0 is still a target
        ],
        may_change=(0,),
        errors=UNEQUAL_LENGTHS | {"NoneType": "lesson02.no_target"},
    )
]
