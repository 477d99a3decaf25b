"""The exercise of 07_generalisation."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from labkit.core.backprop import Weights, random_weights
from labkit.notebook.exercises.exercise import Exercise, Mistake
from labkit.training.pruning import remove_node


@dataclass(frozen=True)
class Retrain:
    """A stand-in for training. It adds 10 to every weight, which `CountWrong` can recognise."""

    def __call__(self, weights: Weights) -> Weights:
        """Mark the weights as retrained, by adding 10 to each."""
        return [np.asarray(w) + 10 for w in weights]

    def __repr__(self) -> str:
        return "retrain"


@dataclass(frozen=True)
class CountWrong:
    """A stand-in for testing, so that a trial can be made to go better, equally well or worse.

    It counts 2 wrong for the first network, and 9 for a smaller one that was not retrained.
    """

    nodes: int  # hidden nodes in the first network
    after: int  # the count that it gives for a retrained network

    def __call__(self, weights: Weights) -> int:
        """The made-up count of mistakes, by whether the network is retrained, whole or smaller."""
        if np.min(weights[0]) > 5:  # retrained
            return self.after
        _, hidden_nodes = np.shape(weights[0])
        return 2 if hidden_nodes == self.nodes else 9

    def __repr__(self) -> str:
        return "count_wrong"


def trial(rng: Generator, after: int) -> tuple[Any, ...]:
    """Random arguments for `pruning_step`, with stand-ins that retrain and count mistakes."""
    nodes = int(rng.integers(4, 7))
    layers = (int(rng.integers(4, 7)), nodes, 5)  # so that a wrong axis gives no IndexError
    weights = [w.round(2) for w in random_weights(layers, -1, 1, rng)]
    return weights, int(rng.integers(1, nodes - 1)), Retrain(), CountWrong(nodes, after)


def step(
    weights: Weights,
    j: int,
    retrain: Callable[[Weights], Weights],
    count_wrong: CountWrong,
    remove: Callable[[Weights, int], Weights] = remove_node,
    accept: Callable[[int, int], bool] = operator.le,
) -> Weights:
    """The right answer to `pruning_step`. Another `remove` or `accept` makes it a mistake."""
    smaller = retrain(remove(weights, j))
    return smaller if accept(count_wrong(smaller), count_wrong(weights)) else weights


def _removing(column: int, row: int) -> Callable[..., Weights]:
    """A student's mistake: a step that deletes column j + `column` and row j + `row`."""

    def remove(weights: Weights, j: int) -> Weights:
        """The two matrices without a column of the first and a row of the second."""
        into, out_of = weights
        return [np.delete(into, j + column, axis=1), np.delete(out_of, j + row, axis=0)]

    return partial(step, remove=remove)


def _swapped(weights: Weights, j: int, row: int) -> Weights:
    """A student's mistake in removing node j: rows are taken for columns, and columns for rows."""
    return [np.delete(weights[0], j + row, axis=0), np.delete(weights[1], j, axis=1)]


def _first_only(weights: Weights, j: int) -> Weights:
    """A student's mistake: node j is removed from the first weight matrix only."""
    return [remove_node(weights, j)[0], weights[1]]


def _zeroed(weights: Weights, j: int, both: bool) -> Weights:
    """A student's mistake: node j stays, with its weights out (and in, if `both`) set to 0."""
    into, out_of = map(np.copy, weights)
    out_of[j + 1] = 0
    if both:
        into[:, j] = 0
    return [into, out_of]


def _untrained(weights: Weights, j: int, *functions: Any) -> Weights:
    """A student's mistake: the decision is right, but the retrained weights are thrown away."""
    was_refused = step(weights, j, *functions) is weights
    return weights if was_refused else remove_node(weights, j)


EXERCISES = [
    Exercise(
        "pruning_step",
        lambda rng: trial(rng, after=int(rng.integers(1, 4))),
        step,
        [
            Mistake("lesson07.bias_row", _removing(column=0, row=0)),
            Mistake("lesson07.bias_column", _removing(column=1, row=1)),
            Mistake("lesson07.wrong_axes", partial(step, remove=partial(_swapped, row=0))),
            Mistake("lesson07.wrong_axes", partial(step, remove=partial(_swapped, row=1))),
            Mistake("lesson07.one_matrix", partial(step, remove=_first_only)),
            Mistake("lesson07.zeroed", partial(step, remove=partial(_zeroed, both=False))),
            Mistake("lesson07.zeroed", partial(step, remove=partial(_zeroed, both=True))),
            Mistake("lesson07.never_restored", partial(step, accept=lambda after, before: True)),
            Mistake("lesson07.never_removed", lambda weights, *_: weights),
            Mistake("lesson07.tie", partial(step, accept=operator.lt)),
            Mistake("lesson07.reversed", partial(step, accept=operator.ge)),
            Mistake("lesson07.reversed", partial(step, accept=operator.gt)),
            Mistake("lesson07.untrained", _untrained),
        ],
        edge_cases=[trial(np.random.default_rng(after), after) for after in (1, 2, 3)],
        trials=5,
        may_change=[0],
    )
]
