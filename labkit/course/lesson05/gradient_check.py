"""BP's gradient against finite differences, with a choice of bugs to catch."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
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
NUDGES = tuple(float(f"1e{power}") for power in range(-14, 1))
BUGS = {bug: f"lesson05.bug_{bug}" for bug in ("none", "sign", "slope", "transposed", "bias")}
AGREED = 1e-6  # the check passes if the gradients' relative difference is below this
PASSED = plots.colour(2)  # the colour of a pass


@dataclass(frozen=True)
class Check:
    """A 3-3-3 network and its gradients. Each is flat, with the hidden layer's 12 weights first."""

    weights: Weights
    by_bp: dict[str, Array]  # for each key of BUGS, the gradient that BP gives with that bug

    def errors(self, nudge: float) -> Array:
        """E with each weight in turn raised by `nudge` (row 0), and lowered by it (row 1)."""
        # All 48 networks at once: the leading axes are the sign and the weight that is nudged.
        nudges = np.multiply.outer((nudge, -nudge), np.eye(24).reshape(24, 2, 4, 3))
        signals = X
        for layer in np.moveaxis(np.array(self.weights) + nudges, -3, 0):
            signals = LOGISTIC.f(np.einsum("...i,...ij->...j", with_bias(signals), layer))
        return backprop.sample_errors(signals, Y)

    def by_nudging(self, nudge: float) -> Array:
        """The gradient by central differences: (E(w + Δw) − E(w − Δw)) / 2Δw."""
        above, below = self.errors(nudge)
        return (above - below) / (2 * nudge)

    def gap(self, bug: str, nudge: float) -> float:
        """The relative difference ‖a − b‖ / (‖a‖ + ‖b‖) of BP's gradient and the nudged one."""
        ours, theirs = self.by_bp[bug], self.by_nudging(nudge)
        return float(np.linalg.norm(ours - theirs) / sum(map(np.linalg.norm, (ours, theirs))))


def _gradient(weights: Weights, bug: str) -> Array:
    """BP's gradient, flattened, with the student's mistake that `bug` names made on purpose."""
    outputs = backprop.forward(X, weights, FUNCTIONS)
    hidden = replace(LOGISTIC, slope=np.ones_like) if bug == "slope" else LOGISTIC
    back = np.vstack([weights[1][0], weights[1][1:].T]) if bug == "transposed" else weights[1]
    deltas = backprop.deltas(outputs, Y, [weights[0], back], [hidden, LOGISTIC])
    parts = np.array([np.outer(with_bias(o), d) for o, d in zip(outputs, deltas, strict=False)])
    if bug == "bias":
        parts[:, 0] = 0
    return parts.ravel() * (-1 if bug == "sign" else 1)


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
        weights = backprop.random_weights((3, 3, 3), -1, 1, np.random.default_rng(values["seed"]))
        yield Check(weights, {bug: _gradient(weights, bug) for bug in BUGS})

    def touch(self, values: Values, stroke: Stroke) -> Values:
        if not stroke.has_moved:
            return {}
        distances = np.abs(np.log10(np.divide(NUDGES, stroke.points[-1, 0])))
        return {"h": NUDGES[distances.argmin()]}

    def frame(self, figure: Figure, values: Values, result: Check) -> Any:
        pairs, gaps, readout = axes = figure.subplots(1, 3, width_ratios=(2.6, 1.4, 1))
        ticks = (-0.1, -0.01, 0, 0.01, 0.1)
        pairs.set_yscale("symlog", linthresh=0.01)
        pairs.set(xlim=(-1, 24), ylim=(-0.6, 0.6), title=text("lesson05.both_gradients"))
        pairs.set_yticks(ticks, [number(tick, "g") for tick in ticks])
        pairs.set_xticks([5.5, 17.5], [text("lesson05.into_hidden"), text("lesson05.into_output")])
        pairs.tick_params(axis="x", length=0)
        pairs.axvline(11.5, color=GREY, linewidth=0.8)
        pairs.grid(axis="y")
        self._dots(pairs, np.empty(0), np.empty(0))
        figure.legend(loc="outside lower left", ncols=2, fontsize=10, borderpad=0)
        plots.log_axis(gaps, "x", 3e-15, 3)
        plots.log_axis(gaps, "y", 1e-12, 3)
        gaps.set(title=text("lesson05.gap"), xlabel=text("lesson05.nudge"))
        gaps.axhspan(1e-12, AGREED, color=plots.tint(PASSED, 0.12))
        gaps.set_xticks([1e-12, 1e-8, 1e-4, 1])
        gaps.text(1e-14, 3e-12, text("lesson05.passing"), color=PASSED, size=10)
        gaps.grid()
        plots.readout_frame(readout)
        return axes

    def draw(self, axes: Any, values: Values, result: Check) -> None:
        (pairs, gaps, readout), bug, h = axes, values["bug"], values["h"]
        self._dots(pairs, result.by_nudging(h), result.by_bp[bug])
        gaps.plot(NUDGES, [result.gap(bug, nudge) for nudge in NUDGES], ".-", color=GREY)
        gap = result.gap(bug, h)
        gaps.plot(h, max(gap, gaps.get_ylim()[0]), **HANDLE)
        if gap < AGREED:
            colour, verdict = PASSED, text("lesson05.passes")
        else:
            colour, verdict = plots.NEGATIVE, text("lesson05.fails")
        write_readings(readout, Reading(text("lesson05.gap"), number(gap, ".2g"), colour, verdict))

    @staticmethod
    def _dots(ax: Any, nudged: Array, by_bp: Array) -> None:
        """Plot each weight's gradient twice: a ring for nudging, and a cross for BP."""
        ax.plot(nudged, "o", ms=9, mfc="none", color=plots.POSITIVE, label=text("lesson05.nudged"))
        ax.plot(by_bp, "x", ms=5, mew=1.5, color=plots.NEGATIVE, label="BP")

    def working(self, values: Values, result: Check) -> list[str]:
        h, ours = values["h"], result.by_bp[values["bug"]][0]  # index 0 is the first weight
        above, below = result.errors(h)[:, 0]
        quotient = number(result.by_nudging(h)[0], ".8f")
        nudged = f"({above:.17f} − {below:.17f}) / (2 × {number(h, 'g')}) = {quotient}"
        return [
            text("lesson05.first_weight", nudged=nudged),
            f"BP: δ_{{j}} O_{{i}} = {number(ours, '.8f')}",
        ]

    def describe(self, values: Values, result: Check) -> str:
        gap = result.gap(values["bug"], values["h"])
        return text("lesson05.agree" if gap < AGREED else "lesson05.disagree", gap=gap)

    def results(self, values: Values, result: Check) -> dict[str, str]:
        return {text("lesson05.gap"): f"{result.gap(values['bug'], values['h']):.1e}"}
