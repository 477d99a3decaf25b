"""Inputs and mistakes that the exercises of several lessons share."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from labkit.core.neuron import Array
from labkit.notebook.exercises.exercise import Mistake

BAD_SHAPES = "broadcast|mismatch|not aligned"
# What numpy says when x, without x₀ = 1, meets all of w: in a * b, a @ b, np.dot and x[i].
UNEQUAL_LENGTHS = {f"{BAD_SHAPES}|out of bounds": "shared.lengths"}
# A student's mistake, in three usual forms: a hidden δ with no brackets round the @ product.
WITHOUT_BRACKETS: list[Callable[[Array, Array, Array], Array]] = [
    lambda slope, w, delta: (slope * w[1:]) @ delta,
    lambda slope, w, delta: (slope * delta) @ w[1:].T,
    lambda slope, w, delta: (slope * w) @ delta,  # with the bias row left in as well
]


def sample_and_weights(rng: Generator) -> tuple[Array, Array]:
    """A random x and w, bias first, in multiples of 0.5 that a student can check mentally."""
    n = rng.integers(2, 6)
    halves = [-3, -2, -1.5, -1, -0.5, 0.5, 1, 1.5, 2, 3]
    return rng.choice(halves, n), rng.choice(halves, n + 1)


def common_mistakes(update: Callable[..., Array]) -> list[Mistake]:
    """The usual wrong versions of a rule `update(w, x, y, eta)`, which returns the new w."""

    def net_without_bias(w: Array, *rest: Any) -> Array:
        """Imitate a student who leaves the bias out of net, but still updates it."""
        unbiased = np.append(0, w[1:])
        return w + update(unbiased, *rest) - unbiased

    def bias_not_updated(w: Array, *rest: Any) -> Array:
        """Imitate a student who updates every weight except the bias."""
        return np.append(w[0], update(w, *rest)[1:])

    return [
        Mistake("shared.net_without_bias", net_without_bias),
        Mistake("shared.wrong_sign", lambda w, x, y, eta: update(w, x, y, -eta)),
        Mistake("shared.no_eta", lambda w, x, y, eta: update(w, x, y, 1)),
        Mistake("shared.change_only", lambda w, *rest: update(w, *rest) - w),
        Mistake("shared.bias_still", bias_not_updated),
    ]
