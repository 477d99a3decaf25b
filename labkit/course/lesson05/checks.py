"""The exercises of lesson 05: the numpy warm-up, both δ of logistic units, and the update."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from labkit.core import backprop
from labkit.core.neuron import Array, logistic, logistic_slope, with_bias
from labkit.course.shared.mistakes import BAD_SHAPES, WITHOUT_BRACKETS
from labkit.notebook.exercises.exercise import Exercise, Mistake


def _outputs(rng: Generator, n: int) -> Array:
    """Random numbers that a logistic node could put out."""
    return rng.uniform(0.05, 0.95, n).round(2)


def _signed(rng: Generator, *shape: int) -> Array:
    """Random numbers between −1 and 1, such as weights or δ."""
    return rng.uniform(-1, 1, shape).round(2)


def _whole_numbers(rng: Generator, *shape: int) -> Array:
    """Small random whole numbers, so that a student can check an example in their head."""
    return rng.choice([-3.0, -2.0, -1.0, 2.0, 3.0, 4.0], shape)


def _column_inputs(rng: Generator) -> tuple[Array, Array]:
    """Random arguments for `column_sums`: x, and w with its bias row."""
    n, m = rng.integers(2, 5, 2)
    return _whole_numbers(rng, n), _whole_numbers(rng, 1 + n, m)


def _row_inputs(rng: Generator) -> tuple[Array, Array, Array]:
    """Random arguments for `scaled_row_sums`: a, M and v."""
    n, m = rng.integers(2, 5, 2)
    return _whole_numbers(rng, n), _whole_numbers(rng, n, m), _whole_numbers(rng, m)


def _table_inputs(rng: Generator) -> tuple[Array, Array]:
    """Random arguments for `product_table`: a and b."""
    n, m = rng.integers(2, 5, 2)
    return _whole_numbers(rng, n), _whole_numbers(rng, m)


def _output_delta_inputs(rng: Generator) -> tuple[Array, Array]:
    """Random arguments for `output_delta`: the outputs and their targets."""
    n = int(rng.integers(2, 5))
    return _outputs(rng, n), rng.choice([0, 0.1, 0.9, 1], n)


def _hidden_delta_inputs(rng: Generator, sizes: Any = None) -> tuple[Array, Array, Array]:
    """Random arguments for `hidden_delta`: the outputs, and the next layer's weights and δ."""
    here, after = sizes or rng.integers(1, 5, 2)
    return _outputs(rng, here), _signed(rng, 1 + here, after), _signed(rng, after)


def _change_inputs(rng: Generator, sizes: Any = None) -> tuple[Any, ...]:
    """Random arguments for `weight_change`: the inputs, δ, the previous change, η and α."""
    before, here = sizes or rng.integers(1, 5, 2)
    o_in = np.append(1, _outputs(rng, before))
    eta, alpha = float(rng.choice([0.1, 0.3, 2])), float(rng.choice([0.5, 0.9]))
    return o_in, _signed(rng, here), _signed(rng, 1 + before, here), eta, alpha


def _output_delta(o: Array, y: Array) -> Array:
    """The right answer to `output_delta`, for logistic units."""
    return backprop.output_delta(o, y, logistic_slope(o))


def _hidden_delta(o: Array, w: Array, delta: Array) -> Array:
    """The right answer to `hidden_delta`, for logistic units."""
    return backprop.hidden_delta(logistic_slope(o), w, delta)


def _no_brackets(back: Callable[[Array, Array, Array], Array]) -> Mistake:
    """A student's mistake in `hidden_delta`: `back` has no brackets round the product with @."""
    return Mistake("lesson05.brackets", lambda o, w, d: back(logistic_slope(o), w, d))


def _change(o_in: Array, delta: Array, previous: Array, eta: float, alpha: float) -> Array:
    """The right answer to `weight_change`."""
    return backprop.weight_change(np.outer(o_in, delta), previous, eta, alpha)


# With a square matrix, most slips give a wrong answer and no exception, and so can be told apart.
_SQUARE = np.array([[1.0, 2.0], [3.0, 4.0]])

EXERCISES = [
    Exercise(
        "column_sums",
        _column_inputs,
        lambda x, w: x @ w[1:],
        mistakes=[
            Mistake("lesson05.row_0_added", lambda x, w: w[0] + x @ w[1:]),
            Mistake("lesson05.last_row_dropped", lambda x, w: x @ w[:-1]),
            Mistake("lesson05.along_rows", lambda x, w: w[1:] @ x),
            Mistake("lesson05.not_summed", lambda x, w: x * w[1:]),
        ],
        edge_cases=[(np.array([2.0, 3.0]), np.vstack([[5.0, 7.0], _SQUARE]))],
        errors={BAD_SHAPES: "lesson05.columns_shapes"},
    ),
    Exercise(
        "scaled_row_sums",
        _row_inputs,
        lambda a, M, v: a * (M @ v),
        mistakes=[
            Mistake("lesson05.sum_first", lambda a, M, v: (a * M) @ v),
            Mistake("lesson05.sum_first", lambda a, M, v: (a * v) @ M.T),
            Mistake("lesson05.down_columns", lambda a, M, v: a * (v @ M)),
            Mistake("lesson05.not_summed", lambda a, M, v: a * M * v),
            Mistake("lesson05.not_scaled", lambda a, M, v: M @ v),
            Mistake("lesson05.summed_twice", lambda a, M, v: a @ M @ v),
        ],
        edge_cases=[(np.array([3.0, 2.0]), _SQUARE, np.array([1.0, 2.0]))],
        errors={BAD_SHAPES: "lesson05.rows_shapes"},
    ),
    Exercise(
        "product_table",
        _table_inputs,
        lambda a, b: np.outer(a, with_bias(b)),
        mistakes=[
            Mistake("lesson05.no_column_0", np.outer),
            Mistake("lesson05.one_last", lambda a, b: np.outer(a, np.append(b, 1))),
            Mistake("lesson05.one_added", lambda a, b: np.outer(a, 1 + b)),
            Mistake("lesson05.one_before_a", lambda a, b: np.outer(with_bias(a), b)),
            Mistake("lesson05.table_transposed", lambda a, b: np.outer(with_bias(b), a)),
        ],
        edge_cases=[(np.array([2.0, 3.0]), np.array([4.0, 5.0, 6.0]))],
        errors={BAD_SHAPES: "lesson05.every_pair"},
    ),
    Exercise(
        "output_delta",
        _output_delta_inputs,
        _output_delta,
        mistakes=[
            Mistake("lesson05.delta_sign", lambda o, y: -_output_delta(o, y)),
            Mistake("lesson05.no_slope", lambda o, y: o - y),
            Mistake("lesson05.sign_and_slope", lambda o, y: y - o),
            Mistake("lesson05.f_twice", lambda o, y: (o - y) * logistic_slope(logistic(o))),
            Mistake("lesson05.tanh_slope", lambda o, y: (o - y) * (1 - o**2)),
            Mistake("lesson05.slope_of_target", lambda o, y: (o - y) * logistic_slope(y)),
        ],
        may_change=[0],
    ),
    Exercise(
        "hidden_delta",
        _hidden_delta_inputs,
        _hidden_delta,
        mistakes=[
            Mistake("lesson05.hidden_sign", lambda o, w, d: -_hidden_delta(o, w, d)),
            Mistake("lesson05.no_slope", lambda o, w, d: w[1:] @ d),
            Mistake("lesson05.f_twice", lambda o, w, d: _hidden_delta(logistic(o), w, d)),
            Mistake("lesson05.tanh_slope", lambda o, w, d: (1 - o**2) * (w[1:] @ d)),
            Mistake("lesson05.bias_row", lambda o, w, d: logistic_slope(o) * (w[:-1] @ d)),
            Mistake("lesson05.hidden_transposed", lambda o, w, d: logistic_slope(o) * (d @ w[1:])),
            Mistake("lesson05.no_weights", lambda o, w, d: logistic_slope(o) * d.sum()),
            *map(_no_brackets, WITHOUT_BRACKETS),
        ],
        # With a square matrix, a transposed one gives a wrong answer and no exception.
        edge_cases=[_hidden_delta_inputs(np.random.default_rng(5), (2, 2))],
        errors={BAD_SHAPES: "lesson05.hidden_shapes"},
    ),
    # Below, o is the inputs, d is δ, p is the previous change, and a is α.
    Exercise(
        "weight_change",
        _change_inputs,
        _change,
        mistakes=[
            Mistake("lesson05.uphill", lambda o, d, p, eta, a: _change(o, d, p, -eta, a)),
            Mistake("lesson05.no_momentum", lambda o, d, p, eta, a: _change(o, d, p, eta, 0)),
            Mistake("lesson05.momentum_sign", lambda o, d, p, eta, a: _change(o, d, p, eta, -a)),
            Mistake("lesson05.no_alpha", lambda o, d, p, eta, a: _change(o, d, p, eta, 1)),
            Mistake("lesson05.no_eta", lambda o, d, p, eta, a: _change(o, d, p, 1, a)),
            Mistake(
                "lesson05.averaged", lambda o, d, p, eta, a: _change(o, d, p, eta * (1 - a), a)
            ),
            Mistake("lesson05.outer_order", lambda o, d, p, eta, a: _change(d, o, p, eta, a)),
            Mistake("lesson05.not_outer", lambda o, d, p, eta, a: a * p - eta * o * d),
            Mistake(
                "lesson05.bias_still",
                lambda o, d, p, eta, a: _change(np.append(0, o[1:]), d, p, eta, a),
            ),
        ],
        edge_cases=[_change_inputs(np.random.default_rng(5), (1, 2))],
        may_change=[2],
    ),
]
