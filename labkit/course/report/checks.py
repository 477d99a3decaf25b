"""The report's exercises: a three-layer network of logistic units, from one pass to the loop.

`_forward`, `_gradients` and `_train` give the right answers when their optional arguments are left
alone. Setting one of those arguments makes them imitate a student's usual mistake.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from labkit.core import backprop
from labkit.core.backprop import Weights, update
from labkit.core.neuron import ACTIVATIONS, Array, logistic, logistic_slope, net, with_bias
from labkit.course.shared.mistakes import BAD_SHAPES, WITHOUT_BRACKETS
from labkit.notebook.exercises.exercise import Exercise, Mistake

Step = tuple[Weights, Weights]  # the weights, and the changes just made to them
UNITS = [ACTIVATIONS["logistic"]] * 2
SQUARE = (3, 3, 3)  # here a transposed matrix gives a wrong answer, and no exception


def _samples(rng: Generator, layers: Any = None) -> tuple[Array, Array, Weights]:
    """Random samples, their desired outputs, and the weights of a network for them."""
    if layers is None:
        layers = rng.permutation([2, 3, 4, 1])[:3]
    inputs, _, outputs = layers
    count = rng.integers(3, 6)
    X = rng.uniform(-1, 1, (count, inputs)).round(2)
    Y = rng.choice([0.1, 0.9], (count, outputs))
    return X, Y, [w.round(2) for w in backprop.random_weights(layers, -1, 1, rng)]


def _sample(rng: Generator, layers: Any = None) -> tuple[Array, Array, Weights]:
    """One random sample, its desired outputs, and the weights of a network for it."""
    X, Y, weights = _samples(rng, layers)
    return X[0], Y[0], weights


def _forward_inputs(rng: Generator, layers: Any = None) -> tuple[Array, Weights]:
    """Random arguments for `forward_pass`: one sample, and a network's weights."""
    x, _, weights = _sample(rng, layers)
    return x, weights


def _like(rng: Generator, weights: Weights) -> Weights:
    """Small random matrices, shaped like the weights."""
    return [rng.uniform(-0.2, 0.2, w.shape).round(2) for w in weights]


def _eta_and_alpha(rng: Generator) -> list[float]:
    """A random η and α."""
    return [float(rng.choice([0.1, 0.3])), float(rng.choice([0.6, 0.8]))]


def _step_inputs(rng: Generator) -> tuple[Any, ...]:
    """Random arguments for `momentum_step`."""
    _, _, weights = _samples(rng)
    return weights, _like(rng, weights), _like(rng, weights), *_eta_and_alpha(rng)


def _epoch_inputs(rng: Generator) -> tuple[Any, ...]:
    """Random arguments for an epoch in either mode."""
    X, Y, weights = _samples(rng)
    return X, Y, weights, _like(rng, weights), *_eta_and_alpha(rng)


def _train_inputs(rng: Generator) -> tuple[Any, ...]:
    """Random arguments for `train`, with which ε is reached a little before N epochs or after.

    So a loop that ignores either of the two conditions gives a wrong answer, but still ends.
    """
    goal_comes_first, in_batch_mode = rng.integers(0, 2, 2)
    epochs_to_goal, max_epochs = (4, 6) if goal_comes_first else (7, 4)
    X, Y, weights = _samples(rng)
    epoch = batch_epoch if in_batch_mode else sample_epoch
    eta, alpha = 0.1, 0.6
    _, errors = _train(X, Y, weights, epoch, eta, alpha, epsilon=0, max_epochs=epochs_to_goal)
    epsilon = float(np.mean(errors[-2:]))  # which the last of those epochs passes
    return X, Y, weights, epoch, eta, alpha, epsilon, max_epochs


def _forward(x: Array, weights: Weights, sums: Any = net, f: Any = logistic) -> tuple[Array, Array]:
    """The right answer to `forward_pass`: the hidden outputs, then the network's outputs."""
    hidden = f(sums(x, weights[0]))
    return hidden, f(sums(hidden, weights[1]))


def _hidden(x: Array, weights: Weights) -> Array:
    """The hidden layer's outputs, for one sample or for rows of samples."""
    hidden, _ = _forward(x, weights)
    return hidden


def _output(x: Array, weights: Weights) -> Array:
    """The network's outputs, for one sample or for rows of samples."""
    _, output = _forward(x, weights)
    return output


def _total_error(X: Array, Y: Array, weights: Weights) -> float:
    """The right answer to `total_error`: E summed over the samples."""
    return backprop.error(_output(X, weights), Y)


def _gradients(
    x: Array,
    y: Array,
    weights: Weights,
    output_slope: Any = logistic_slope,
    hidden_slope: Any = logistic_slope,
    back: Any = lambda slope, w, delta: slope * (w[1:] @ delta),
    inputs: Any = with_bias,
) -> Weights:
    """The right answer to `gradients`: ∂E/∂w for one sample, as a matrix for each layer."""
    hidden, output = _forward(x, weights)
    output_delta = backprop.output_delta(output, y, output_slope(output))
    hidden_delta = back(hidden_slope(hidden), weights[1], output_delta)
    return [np.outer(inputs(x), hidden_delta), np.outer(inputs(hidden), output_delta)]


def _slope_of_output(o: Array) -> Array:
    """A student's mistake: the slope is taken at f(O), so the sigmoid is applied twice."""
    return logistic_slope(logistic(o))


def _with_last_two(right: Callable[..., Any], change: Callable[..., Any]) -> Callable[..., Any]:
    """Imitate a mistake by calling `right` with its last two arguments put through `change`."""
    return lambda *given: right(*given[:-2], *change(*given[-2:]))


def _as_arrays(matrices: Any) -> Weights:
    """The matrices as arrays of floats. A student's `train` may pass them as nested lists."""
    return [np.asarray(matrix, float) for matrix in matrices]


def sample_epoch(X: Array, Y: Array, weights: Any, changes: Any, eta: float, alpha: float) -> Step:
    """The right answer to the exercise of this name: an update after each sample, in order."""
    weights, changes = _as_arrays(weights), _as_arrays(changes)
    return backprop.sample_epoch(X, Y, weights, changes, UNITS, eta, alpha, range(len(X)))


def batch_epoch(X: Array, Y: Array, weights: Any, changes: Any, eta: float, alpha: float) -> Step:
    """The right answer to the exercise of this name: one update, by the summed gradients."""
    weights, changes = _as_arrays(weights), _as_arrays(changes)
    return backprop.batch_epoch(X, Y, weights, changes, UNITS, eta, alpha, "sum")


def _train(
    X: Array,
    Y: Array,
    weights: Weights,
    epoch: Callable[..., Step],
    eta: float,
    alpha: float,
    epsilon: float,
    max_epochs: int,
    forgetful: bool = False,
) -> tuple[Weights, list[float]]:
    """The right answer to `train`: the final weights, and E at the start and after each epoch.

    `forgetful` imitates a student's mistake: the changes are reset to zero for every epoch.
    """
    changes = zeros = [np.zeros_like(w) for w in weights]
    errors = [_total_error(X, Y, weights)]
    while errors[-1] > epsilon and len(errors) <= max_epochs:
        weights, changes = epoch(X, Y, weights, zeros if forgetful else changes, eta, alpha)
        errors.append(_total_error(X, Y, weights))
    return weights, errors


def _no_first_error(*given: Any) -> tuple[Weights, list[float]]:
    """A student's mistake in `train`: the list of errors lacks E before the first epoch."""
    weights, errors = _train(*given)
    return weights, errors[1:]


def _short_changes(w: Weights, changes: Weights, grads: Weights, eta: float, alpha: float) -> Step:
    """A student's mistake in `momentum_step`: the changes returned lack their momentum term."""
    new_weights, _ = update(w, changes, grads, eta, alpha)
    return new_weights, [-eta * g for g in grads]


def _weights_unchanged(weights: Weights, *rest: Any) -> Step:
    """A student's mistake in `momentum_step`: the changes are never added to the weights."""
    _, changes = update(weights, *rest)
    return weights, changes


def _old_changes(weights: Weights, old_changes: Weights, *rest: Any) -> Step:
    """A student's mistake in `momentum_step`: it returns the changes that it was given."""
    new_weights, _ = update(weights, old_changes, *rest)
    return new_weights, old_changes


def _stale_changes(X: Array, Y: Array, weights: Weights, changes: Weights, *rates: float) -> Step:
    """A student's mistake in `sample_epoch`: every sample's update gets the same old changes."""
    for x, y in zip(X, Y, strict=True):
        weights, latest = update(weights, changes, _gradients(x, y, weights), *rates)
    return weights, latest


def _mistakes(pairs: dict[str, Callable[..., Any]]) -> list[Mistake]:
    """The mistakes of a table that maps each message's key to a function making that mistake."""
    return [Mistake(message, function) for message, function in pairs.items()]


# Each table maps the key of a message to a function that makes the mistake which it explains.
_FORWARD_MISTAKES: dict[str, Callable[..., Any]] = {
    "report.no_bias": partial(_forward, sums=lambda x, w: x @ w[1:]),
    "report.bias_last": partial(_forward, sums=lambda x, w: x @ w[:-1] + w[-1]),
    "report.bias_sign": partial(_forward, sums=lambda x, w: x @ w[1:] - w[0]),
    "report.transposed": partial(_forward, sums=lambda x, w: w[1:] @ x + w[0]),
    "report.exp_sign": partial(_forward, f=lambda nets: logistic(-nets)),
    "report.no_sigmoid": partial(_forward, f=lambda nets: nets),
    "report.linear_output": lambda x, w: (_hidden(x, w), net(_hidden(x, w), w[1])),
    "report.output_only": _output,
    "report.hidden_with_one": lambda x, w: (with_bias(_hidden(x, w)), _output(x, w)),
    "report.swapped": lambda x, w: _forward(x, w)[::-1],
}
_ERROR_MISTAKES: dict[str, Callable[..., Any]] = {
    "report.no_half": lambda X, Y, w: 2 * _total_error(X, Y, w),
    "report.mean_error": lambda X, Y, w: _total_error(X, Y, w) / len(X),
    "report.no_square": lambda X, Y, w: np.sum(Y - _output(X, w)) / 2,
    "report.square_of_sum": lambda X, Y, w: np.sum(np.sum(Y - _output(X, w), 1) ** 2) / 2,
    "report.first_only": lambda X, Y, w: _total_error(X[:1], Y[:1], w),
    "report.last_only": lambda X, Y, w: _total_error(X[-1:], Y[-1:], w),
}
_GRADIENT_MISTAKES: dict[str, Callable[..., Any]] = {
    "report.delta_sign": lambda *given: [-g for g in _gradients(*given)],
    "report.no_output_slope": partial(_gradients, output_slope=np.ones_like),
    "report.no_hidden_slope": partial(_gradients, hidden_slope=np.ones_like),
    "report.f_twice": partial(
        _gradients, output_slope=_slope_of_output, hidden_slope=_slope_of_output
    ),
    "report.bias_row": partial(_gradients, back=lambda slope, w, d: slope * (w[:-1] @ d)),
    "report.transposed": partial(_gradients, back=lambda slope, w, d: slope * (d @ w[1:])),
    "report.no_bias_gradient": partial(_gradients, inputs=lambda o: o),
    "report.bias_last": partial(_gradients, inputs=lambda o: np.append(o, 1)),
    "report.outer_order": lambda *given: [g.T for g in _gradients(*given)],
    "report.swapped": lambda *given: _gradients(*given)[::-1],
}
_BRACKET_MISTAKES = [
    Mistake("report.brackets", partial(_gradients, back=back)) for back in WITHOUT_BRACKETS
]
_STEP_MISTAKES: dict[str, Callable[..., Any]] = {
    "report.uphill": _with_last_two(update, lambda eta, alpha: (-eta, alpha)),
    "report.no_momentum": _with_last_two(update, lambda eta, alpha: (eta, 0)),
    "report.momentum_sign": _with_last_two(update, lambda eta, alpha: (eta, -alpha)),
    "report.averaged": _with_last_two(update, lambda eta, alpha: (eta * (1 - alpha), alpha)),
    "report.weights_unchanged": _weights_unchanged,
    "report.old_changes": _old_changes,
    "report.short_changes": _short_changes,
    "report.swapped": lambda *given: update(*given)[::-1],
}
_SAMPLE_MISTAKES: dict[str, Callable[..., Any]] = {
    "report.first_only": lambda X, Y, *rest: sample_epoch(X[:1], Y[:1], *rest),
    "report.last_only": lambda X, Y, *rest: sample_epoch(X[-1:], Y[-1:], *rest),
    "report.stale_changes": _stale_changes,
    "report.batch_instead": batch_epoch,
}
_BATCH_MISTAKES: dict[str, Callable[..., Any]] = {
    "report.first_only": _SAMPLE_MISTAKES["report.first_only"],
    "report.last_only": _SAMPLE_MISTAKES["report.last_only"],
    "report.mean_gradient": lambda X, Y, w, c, eta, a: batch_epoch(X, Y, w, c, eta / len(X), a),
    "report.no_momentum": _with_last_two(batch_epoch, lambda eta, alpha: (eta, 0)),
    "report.sample_instead": sample_epoch,
}
_TRAIN_MISTAKES: dict[str, Callable[..., Any]] = {
    "report.no_first_error": _no_first_error,
    "report.one_more": _with_last_two(_train, lambda goal, limit: (goal, limit + 1)),
    "report.one_fewer": _with_last_two(_train, lambda goal, limit: (goal, limit - 1)),
    "report.ignores_goal": _with_last_two(_train, lambda goal, limit: (0, limit)),
    "report.ignores_limit": _with_last_two(_train, lambda goal, limit: (goal, 100)),
    "report.forgetful": partial(_train, forgetful=True),
    "report.ignores_epoch": lambda X, Y, w, _, *rest: _train(X, Y, w, sample_epoch, *rest),
    "report.swapped": lambda *given: _train(*given)[::-1],
}

# The tolerance lets a clipped sigmoid or single precision pass.
_exercise = partial(Exercise, tolerance=1e-5, errors={BAD_SHAPES: "report.shapes"})
_epoch = partial(_exercise, may_change=(2, 3), uses=("forward_pass", "gradients", "momentum_step"))

EXERCISES = [
    _exercise(
        "forward_pass",
        _forward_inputs,
        _forward,
        _mistakes(_FORWARD_MISTAKES),
        edge_cases=[_forward_inputs(default_rng(1), SQUARE)],
    ),
    _exercise(
        "total_error",
        partial(_samples, layers=(2, 4, 3)),
        _total_error,
        _mistakes(_ERROR_MISTAKES),
        uses=("forward_pass",),
    ),
    _exercise(
        "gradients",
        _sample,
        _gradients,
        _mistakes(_GRADIENT_MISTAKES) + _BRACKET_MISTAKES,
        edge_cases=[_sample(default_rng(1), SQUARE)],
        errors={BAD_SHAPES: "report.gradient_shapes"},
        uses=("forward_pass",),
    ),
    _exercise(
        "momentum_step", _step_inputs, update, _mistakes(_STEP_MISTAKES), may_change=(0, 1, 2)
    ),
    _epoch("sample_epoch", _epoch_inputs, sample_epoch, _mistakes(_SAMPLE_MISTAKES)),
    _epoch("batch_epoch", _epoch_inputs, batch_epoch, _mistakes(_BATCH_MISTAKES)),
    _exercise(
        "train",
        _train_inputs,
        _train,
        _mistakes(_TRAIN_MISTAKES),
        may_change=(2,),
        uses=("forward_pass", "total_error"),
    ),
]
