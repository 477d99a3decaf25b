"""Why a run stopped, in words. Every sentence rests on something measured in the run itself."""

from itertools import pairwise
from typing import Protocol

import numpy as np

from labkit.core.backprop import Weights, sample_errors
from labkit.core.neuron import ACTIVATIONS, Array, net
from labkit.datasets.dataset import Dataset
from labkit.messages import text
from labkit.training.problem import targets_for
from labkit.training.settings import Settings
from labkit.training.stop import Stop

FLAT = 0.08  # a unit is saturated once its f′ is below this share of the steepest
NOTICEABLE = 1.05  # a ratio between two values of E that shows on the learning curve
CLEAR = 1.25  # a smaller change may be only the noise of shuffled samples
JUMP = 1.75  # more than noise or creeping ever makes
SWING = 1.5  # a rise of E that the noise of shuffled samples does not explain
MOSTLY = 0.55  # of a layer's outputs
LONG_STEPS = 3  # an effective rate, η/(1 − α), from which a swing is likely their fault
NEGLIGIBLE = 1e-20  # an E that is only rounding


class RunFacts(Protocol):
    """All that a diagnosis reads of a run. `Run` has these, and says what each means."""

    @property
    def data(self) -> Dataset: ...
    @property
    def settings(self) -> Settings: ...
    @property
    def initial_weights(self) -> Weights: ...
    @property
    def weights(self) -> Weights: ...
    @property
    def errors(self) -> Array: ...
    @property
    def stop(self) -> Stop: ...
    @property
    def epochs(self) -> int: ...
    @property
    def error(self) -> float: ...
    @property
    def wrong(self) -> int | None: ...
    def activations(self, X: Array) -> list[Array]: ...
    def curve(self) -> tuple[Array, Array]: ...


def explain(run: RunFacts) -> str:
    """A sentence on why the run stopped, and where there is more to say, one on what that means."""
    goal = run.settings.epsilon
    facts = {"epochs": run.epochs, "error": _written_unlike(run.error, goal), "epsilon": goal}
    if run.stop == Stop.INTERRUPTED:
        return text("diagnosis.interrupted", **facts)
    if run.stop == Stop.DIVERGED:
        return text("diagnosis.diverged", **facts)
    if run.stop == Stop.EPSILON and run.epochs == 0:
        return text("diagnosis.at_once", **facts)
    if run.stop == Stop.EPSILON:
        stop = text("diagnosis.reached", **facts)
        meaning = _after_goal(run)
    else:
        stop = text("diagnosis.limit" if goal else "diagnosis.no_goal", **facts)
        meaning = _hopeless(run) or _after_limit(run)
    return text("diagnosis.why", stop=stop, meaning=meaning).strip()


def _written_unlike(error: float, goal: float) -> str:
    """E, with as many digits as it takes not to say "E = 0.3 is still above ε = 0.3"."""
    for digits in range(3, 8):
        written = f"{error:.{digits}g}"
        if float(written) != goal:
            return written
    return f"{error:.3g}"


def saturated(outputs: Array, name: str) -> Array:
    """Which outputs lie on a flat part of the activation function of that name."""
    activation = ACTIVATIONS[name]
    middle = np.array((activation.low + activation.high) / 2)
    return activation.slope(outputs) < FLAT * activation.slope(middle)


def first_nets(run: RunFacts) -> Array:
    """The first layer's net inputs before training, a row for each sample."""
    return net(run.activations(run.data.X)[0], run.initial_weights[0])


def saturated_at_first(run: RunFacts) -> float:
    """The share of the first hidden layer's outputs that began saturated."""
    name = run.settings.activation
    return float(saturated(ACTIVATIONS[name].f(first_nets(run)), name).mean())


def greatest_rise(run: RunFacts) -> float:
    """The greatest ratio of E to its lowest value before."""
    errors = np.maximum(run.errors, NEGLIGIBLE)
    return float(np.max(errors / np.minimum.accumulate(errors)))


def _after_goal(run: RunFacts) -> str:
    """Whether a run that reached ε also classifies every sample rightly, in words."""
    if run.wrong is None:
        return ""
    key = "diagnosis.loose_goal" if run.wrong else "diagnosis.all_right"
    return text(key, wrong=run.wrong, n=len(run.data))


def _hopeless(run: RunFacts) -> str:
    """A sentence on what further training cannot change, or "" if there is no such thing."""
    if run.error < NEGLIGIBLE:
        return text("diagnosis.exact")
    y = targets_for(run.data, run.settings)
    output = ACTIVATIONS[run.settings.output_activation]
    is_within_range = output.low <= y.min() and y.max() <= output.high
    if run.settings.output_activation != "linear" and not is_within_range:
        return text("diagnosis.out_of_range", low=output.low, high=output.high)
    if any(_nodes_are_alike(into, out_of) for into, out_of in pairwise(run.weights)):
        return text("diagnosis.alike")
    if run.settings.hidden and run.wrong:
        flat = saturated_at_first(run)
        if flat > 0.8:
            return text("diagnosis.saturated_start", flat=flat)
    return ""


def _nodes_are_alike(into: Array, out_of: Array) -> bool:
    """Whether a hidden layer has several nodes, all with the same weights in and out."""
    if into.shape[1] < 2:
        return False
    return bool(np.all(into == into[:, :1]) and np.all(out_of[1:] == out_of[1]))


def _after_limit(run: RunFacts) -> str:
    """How E moved in the second half of the run, and if it hardly fell, what held it."""
    epochs, errors = run.curve()
    start = np.searchsorted(epochs, run.epochs // 2, side="right") - 1
    since = int(epochs[start])
    late = errors[start:]
    fall = late[0] / late[-1]
    lows = np.minimum.accumulate(late)  # the lowest E up to each point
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


def _obstacle(run: RunFacts, fall: float) -> str:
    """A sentence on what holds E up, or "" if nothing is found.

    `fall` is the ratio by which E fell in the second half of the run. E creeps down even in a
    saturated or undersized network, so a slight fall is no hope.
    """
    settings = run.settings
    n = len(run.data)
    _, *hidden, o = run.activations(run.data.X)
    y = targets_for(run.data, settings)
    output = ACTIVATIONS[settings.output_activation]
    far_off = np.abs(y - o) > (output.high - output.low) / 2
    flat_outputs = saturated(o, settings.output_activation)

    stuck_samples = (far_off & flat_outputs).any(axis=1).sum()
    if fall < JUMP and stuck_samples > n / 4:
        return text("diagnosis.stuck_outputs", count=stuck_samples, n=n)

    has_long_steps = settings.eta / (1 - settings.alpha) >= LONG_STEPS
    if has_long_steps and settings.epsilon:
        rise = greatest_rise(run)
        if rise > SWING:
            return text("diagnosis.overshot", rise=rise)

    has_few_nodes = sum(settings.hidden) <= max(2, o.shape[1])
    if fall < JUMP and run.wrong and has_few_nodes:
        return text("diagnosis.too_small", wrong=run.wrong, n=n)

    flat_share = saturated(np.hstack(hidden), settings.activation).mean() if hidden else 0
    hopeful_fall = JUMP if flat_outputs.mean() > 0.4 else CLEAR
    if flat_share < 0.5 or not far_off.any() or fall > hopeful_fall:
        return ""
    return _saturated_hidden(run, flat_share, sample_errors(o, y))


def _saturated_hidden(run: RunFacts, flat_share: float, errors: Array) -> str:
    """A sentence on a saturated hidden layer: it began so, or it is stuck on a few samples.

    `errors` holds each sample's E_p.
    """
    flat_at_first = saturated_at_first(run)
    if flat_at_first > MOSTLY:
        return text("diagnosis.saturated_start", flat=flat_at_first)
    worst_first = np.sort(errors)[::-1]
    shares = np.cumsum(worst_first) / errors.sum()
    count = int(np.searchsorted(shares, 0.75)) + 1  # of samples that make three quarters of E
    share = shares[count - 1]
    return text("diagnosis.stuck_hidden", count=count, n=len(errors), share=share, flat=flat_share)
