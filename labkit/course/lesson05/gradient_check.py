"""BP's gradient against finite differences, with a choice of bugs to catch."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.core import backprop
from labkit.core.backprop import Weights
from labkit.core.neuron import ACTIVATIONS, Array, with_bias
from labkit.course.shared.handle import HANDLE
from labkit.course.shared.kit import (
    GREY,
    SEED,
    Experiment,
    Knob,
    Stroke,
    Values,
    number,
    plots,
    text,
)
from labkit.course.shared.readings import Reading, write_readings

LOGISTIC = ACTIVATIONS["logistic"]
FUNCTIONS = [LOGISTIC] * 2
X, Y = np.array([0.8, -0.5, 1.2]), np.array([1.0, 0, 0])
LAYERS = (3, 3, 3)
NUDGES = tuple(float(f"1e{power}") for power in range(-14, 1))
BUGS = {bug: f"lesson05.bug_{bug}" for bug in ("none", "sign", "slope", "transposed", "bias")}
AGREED = 1e-6  # the check passes if the gradients' relative difference is below this
PASSED = plots.colour(2)  # the colour of a pass


@dataclass(frozen=True)
class Check:
    """A 3-3-3 network and its gradients. Each is flat, with the hidden layer's 12 weights first."""

    weights: Weights
    by_bp: dict[str, Array]  # for each key of BUGS, the gradient that BP gives with that bug

    def nudged_errors(self, nudge: float) -> Array:
        """For each weight in turn, the network's E with `nudge` added to that weight alone."""
        flat = np.ravel(self.weights)
        # Copy k of the network has weight k nudged. All the copies are run together, for speed.
        flat_copies = flat + nudge * np.eye(len(flat))
        copies = flat_copies.reshape(len(flat), *np.shape(self.weights))
        into_hidden, into_output = copies[:, 0], copies[:, 1]
        hidden = _layer_of_each_copy(X, into_hidden)
        outputs = _layer_of_each_copy(hidden, into_output)
        return backprop.sample_errors(outputs, Y)

    def by_nudging(self, nudge: float) -> Array:
        """The gradient by central differences: (E(w + Δw) − E(w − Δw)) / 2Δw."""
        return (self.nudged_errors(nudge) - self.nudged_errors(-nudge)) / (2 * nudge)

    def gap(self, bug: str, nudge: float) -> float:
        """The relative difference ‖a − b‖ / (‖a‖ + ‖b‖) of BP's gradient and the nudged one."""
        a, b = self.by_bp[bug], self.by_nudging(nudge)
        return float(np.linalg.norm(a - b) / (np.linalg.norm(a) + np.linalg.norm(b)))


def _layer_of_each_copy(inputs: Array, matrices: Array) -> Array:
    """A logistic layer's outputs in many copies of a network, each copy with its own matrix."""
    return LOGISTIC.f(np.einsum("...i,...ij->...j", with_bias(inputs), matrices))


def _gradient(weights: Weights, bug: str) -> Array:
    """BP's gradient, flattened, with the student's mistake that `bug` names made on purpose."""
    outputs = backprop.forward(X, weights, FUNCTIONS)
    hidden_function = LOGISTIC
    if bug == "slope":  # f′ is left out of the hidden δ
        hidden_function = replace(LOGISTIC, slope=np.ones_like)
    into_hidden, into_output = weights
    if bug == "transposed":  # δ is passed back through w_lj instead of w_jl
        into_output = np.vstack([into_output[0], into_output[1:].T])
    deltas = backprop.deltas(outputs, Y, [into_hidden, into_output], [hidden_function, LOGISTIC])
    gradients = np.array(
        [np.outer(with_bias(o), delta) for o, delta in zip(outputs[:-1], deltas, strict=True)]
    )
    if bug == "bias":  # the biases get no gradient
        gradients[:, 0] = 0
    if bug == "sign":
        gradients = -gradients
    return gradients.ravel()


def _draw_gradients(ax: Axes, nudged: Array, by_bp: Array) -> None:
    """Plot each weight's gradient twice: a ring for nudging, and a cross for BP."""
    ax.plot(nudged, "o", ms=9, mfc="none", color=plots.POSITIVE, label=text("lesson05.nudged"))
    ax.plot(by_bp, "x", ms=5, mew=1.5, color=plots.NEGATIVE, label="BP")


def _gradients_frame(ax: Axes) -> None:
    """Set up the axes of the 24 weights' gradients, with the hidden layer's 12 on the left."""
    ticks = (-0.1, -0.01, 0, 0.01, 0.1)
    ax.set_yscale("symlog", linthresh=0.01)
    ax.set(xlim=(-1, 24), ylim=(-0.6, 0.6), title=text("lesson05.both_gradients"))
    ax.set_yticks(ticks, [number(tick, "g") for tick in ticks])
    ax.set_xticks([5.5, 17.5], [text("lesson05.into_hidden"), text("lesson05.into_output")])
    ax.tick_params(axis="x", length=0)
    ax.axvline(11.5, color=GREY, linewidth=0.8)
    ax.grid(axis="y")
    _draw_gradients(ax, np.empty(0), np.empty(0))  # only to give the legend its entries


def _gaps_frame(ax: Axes) -> None:
    """Set up log axes for the gradients' difference against the nudge, green where it passes."""
    plots.log_axis(ax, "x", 3e-15, 3)
    plots.log_axis(ax, "y", 1e-12, 3)
    ax.set(title=text("lesson05.gap"), xlabel=text("lesson05.nudge"))
    ax.axhspan(1e-12, AGREED, color=plots.tint(PASSED, 0.12))
    ax.set_xticks([1e-12, 1e-8, 1e-4, 1])
    ax.text(1e-14, 3e-12, text("lesson05.passing"), color=PASSED, size=10)
    ax.grid()


class Demo(Experiment):
    key = "gradient_check"
    title = "lesson05.check_title"
    size = (9.2, 3.5)
    touchable = (1,)
    hint = "lesson05.check_hint"
    knobs = (
        Knob("h", "lesson05.nudge", 1e-3, stops=NUDGES, view_only=True),
        Knob("bug", "lesson05.bug", "none", choices=BUGS, view_only=True),
        SEED,
    )
    presets = {"lesson05.coarse": {"h": 1.0}, "lesson05.rounding": {"h": 1e-14}}

    def compute(self, values: Values) -> Iterator[Check]:
        """Yield a random network, with the gradient that BP gives for it under each bug."""
        weights = backprop.random_weights(LAYERS, -1, 1, np.random.default_rng(values["seed"]))
        yield Check(weights, {bug: _gradient(weights, bug) for bug in BUGS})

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """A drag chooses the nudge that is nearest to the pointer on the log axis."""
        if not stroke.has_moved:
            return {}
        distances = np.abs(np.log10(np.divide(NUDGES, stroke.points[-1, 0])))
        return {"h": NUDGES[distances.argmin()]}

    def frame(self, figure: Figure, values: Values, result: Check) -> Any:
        """Set up the plot of both gradients, that of their difference, and the sidebar."""
        pairs, gaps, sidebar = axes = figure.subplots(1, 3, width_ratios=(2.6, 1.4, 1))
        _gradients_frame(pairs)
        _gaps_frame(gaps)
        figure.legend(loc="outside lower left", ncols=2, fontsize=10, borderpad=0)
        plots.readout_frame(sidebar)
        return axes

    def draw(self, axes: Any, values: Values, result: Check) -> None:
        """Plot both gradients and their difference at every nudge, and give the verdict."""
        pairs, gaps, sidebar = axes
        bug, h = values["bug"], values["h"]
        _draw_gradients(pairs, result.by_nudging(h), result.by_bp[bug])
        gaps.plot(NUDGES, [result.gap(bug, nudge) for nudge in NUDGES], ".-", color=GREY)
        gap = result.gap(bug, h)
        gaps.plot(h, max(gap, gaps.get_ylim()[0]), **HANDLE)
        if gap < AGREED:
            colour, verdict = PASSED, text("lesson05.passes")
        else:
            colour, verdict = plots.NEGATIVE, text("lesson05.fails")
        write_readings(sidebar, Reading(text("lesson05.gap"), number(gap, ".2g"), colour, verdict))

    def working(self, values: Values, result: Check) -> list[str]:
        """The first weight's gradient in numbers, by nudging and by BP."""
        h = values["h"]
        by_bp = result.by_bp[values["bug"]][0]
        above, below = result.nudged_errors(h)[0], result.nudged_errors(-h)[0]
        quotient = number(result.by_nudging(h)[0], ".8f")
        nudged = f"({above:.17f} − {below:.17f}) / (2 × {number(h, 'g')}) = {quotient}"
        return [
            text("lesson05.first_weight", nudged=nudged),
            f"BP: δ_{{j}} O_{{i}} = {number(by_bp, '.8f')}",
        ]

    def describe(self, values: Values, result: Check) -> str:
        gap = result.gap(values["bug"], values["h"])
        return text("lesson05.agree" if gap < AGREED else "lesson05.disagree", gap=gap)

    def results(self, values: Values, result: Check) -> dict[str, str]:
        return {text("lesson05.gap"): f"{result.gap(values['bug'], values['h']):.1e}"}
