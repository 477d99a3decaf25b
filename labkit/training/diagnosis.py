"""Why a run stopped, in words. Every sentence rests on something measured in the run itself."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from labkit.core.backprop import sample_errors
from labkit.core.neuron import ACTIVATIONS, Array, net
from labkit.messages import text
from labkit.training.problem import targets_for
from labkit.training.stop import Stop

if TYPE_CHECKING:  # a run explains itself through this module
    from labkit.training.run import Run

FLAT = 0.08  # a unit is saturated once its f′ is below this share of the steepest
NOTICEABLE = 1.05  # a ratio between two values of E that shows on the learning curve
CLEAR = 1.25  # a smaller change may be only the noise of shuffled samples
JUMP = 1.75  # more than noise or creeping ever makes
SWING = 1.5  # a rise of E that the noise of shuffled samples does not explain
MOSTLY = 0.55  # of a layer's outputs
LONG_STEPS = 3  # an effective rate, η/(1 − α), from which a swing is likely their fault
NEGLIGIBLE = 1e-20  # an E that is only rounding


def explain(run: Run) -> str:
    # As many digits as it takes not to say "E = 0.3 is still above ε = 0.3".
    goal, written = run.settings.epsilon, [f"{run.error:.{digits}g}" for digits in range(3, 8)]
    error = next((each for each in written if float(each) != goal), written[0])
    facts = {"epochs": run.epochs, "error": error, "epsilon": goal}
    if run.stop == Stop.INTERRUPTED:
        return text("diagnosis.interrupted", **facts)
    if run.stop == Stop.DIVERGED:
        return text("diagnosis.diverged", **facts)
    if run.stop == Stop.EPSILON and run.epochs == 0:
        return text("diagnosis.at_once", **facts)
    if run.stop == Stop.EPSILON:
        stop, meaning = text("diagnosis.reached", **facts), _after_goal(run)
    else:
        stop = text("diagnosis.limit" if goal else "diagnosis.no_goal", **facts)
        meaning = _hopeless(run) or _after_limit(run)
    return text("diagnosis.why", stop=stop, meaning=meaning).strip()


def saturated(outputs: Array, name: str) -> Array:
    """Which outputs lie on a flat part of the activation function of that name."""
    activation = ACTIVATIONS[name]
    middle = np.array((activation.low + activation.high) / 2)
    return activation.slope(outputs) < FLAT * activation.slope(middle)


def first_nets(run: Run) -> Array:
    """The first layer's net inputs before training, a row for each sample."""
    return net(run.activations(run.data.X)[0], run.initial_weights[0])


def saturated_at_first(run: Run) -> float:
    """The share of the first hidden layer's outputs that began saturated."""
    name = run.settings.activation
    return float(saturated(ACTIVATIONS[name].f(first_nets(run)), name).mean())


def greatest_rise(run: Run) -> float:
    """The greatest ratio of E to its lowest value before."""
    errors = np.maximum(run.errors, NEGLIGIBLE)
    return float(np.max(errors / np.minimum.accumulate(errors)))


def _after_goal(run: Run) -> str:
    if run.wrong is None:
        return ""
    key = "diagnosis.loose_goal" if run.wrong else "diagnosis.all_right"
    return text(key, wrong=run.wrong, n=len(run.data))


def _hopeless(run: Run) -> str:
    """What further training cannot change, however E was moving."""
    if run.error < NEGLIGIBLE:
        return text("diagnosis.exact")
    y, name = targets_for(run.data, run.settings), run.settings.output_activation
    low, high = ACTIVATIONS[name].low, ACTIVATIONS[name].high
    if name != "linear" and not low <= y.min() <= y.max() <= high:
        return text("diagnosis.out_of_range", low=low, high=high)
    for into, out_of in pairwise(run.weights):
        if into.shape[1] > 1 and np.all(into == into[:, :1]) and np.all(out_of[1:] == out_of[1]):
            return text("diagnosis.alike")
    if run.settings.hidden and run.wrong and (flat := saturated_at_first(run)) > 0.8:
        return text("diagnosis.saturated_start", flat=flat)
    return ""


def _after_limit(run: Run) -> str:
    """How E moved in the second half of the run, and if it hardly fell, what held it."""
    epochs, errors = run.curve()
    start = np.searchsorted(epochs, run.epochs // 2, side="right") - 1
    since, late = int(epochs[start]), errors[start:]
    fall, lows = late[0] / late[-1], np.minimum.accumulate(late)
    peak = np.argmax(np.log(late + NEGLIGIBLE) - np.log(lows + NEGLIGIBLE))
    # A clear climb is forgiven if the fall as a whole outweighs it, but a jump never is.
    if late[peak] > lows[peak] * np.clip(fall, CLEAR, JUMP):
        return text("diagnosis.unsteady", since=since, low=lows[peak], high=late[peak])
    if obstacle := _obstacle(run, fall):
        return obstacle
    if fall > NOTICEABLE:
        return text("diagnosis.falling", since=since, before=late[0])
    if run.wrong == 0:
        return text("diagnosis.settled", since=since, n=len(run.data))
    return text("diagnosis.level", since=since)


def _obstacle(run: Run, fall: float) -> str:
    """E creeps down even in a saturated or undersized network, so a slight `fall` is no hope."""
    settings, n = run.settings, len(run.data)
    _, *hidden, o = run.activations(run.data.X)
    y, output = targets_for(run.data, settings), ACTIVATIONS[settings.output_activation]
    far_off = np.abs(y - o) > (output.high - output.low) / 2
    flat_outputs = saturated(o, settings.output_activation)
    stuck = (far_off & flat_outputs).any(axis=1).sum()
    if fall < JUMP and stuck > n / 4:
        return text("diagnosis.stuck_outputs", count=stuck, n=n)
    is_long = settings.eta / (1 - settings.alpha) >= LONG_STEPS
    if is_long and settings.epsilon and (rise := greatest_rise(run)) > SWING:
        return text("diagnosis.overshot", rise=rise)
    if fall < JUMP and run.wrong and sum(settings.hidden) <= max(2, o.shape[1]):
        return text("diagnosis.too_small", wrong=run.wrong, n=n)
    flat = saturated(np.hstack(hidden), settings.activation).mean() if hidden else 0
    if flat < 0.5 or not far_off.any() or fall > (JUMP if flat_outputs.mean() > 0.4 else CLEAR):
        return ""
    if (flat_at_first := saturated_at_first(run)) > MOSTLY:
        return text("diagnosis.saturated_start", flat=flat_at_first)
    shares = np.cumsum(np.sort(sample_errors(o, y))[::-1]) / sample_errors(o, y).sum()
    count = int(np.searchsorted(shares, 0.75)) + 1
    return text("diagnosis.stuck_hidden", count=count, n=n, share=shares[count - 1], flat=flat)
