"""Non-convexity: on the straight line between two networks that solve XOR, the error rises."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.core.backprop import Weights, error, forward
from labkit.core.neuron import Array
from labkit.course.lesson05 import two_classes
from labkit.course.shared.axis_limits import round_up
from labkit.course.shared.handle import HANDLE
from labkit.course.shared.kit import (
    GREY,
    SEED,
    Experiment,
    Knob,
    Run,
    Settings,
    Stroke,
    Values,
    activations_for,
    plots,
    targets_for,
    text,
    train_steps,
    xor,
)
from labkit.course.shared.legends import legend_below, legend_entry
from labkit.course.shared.readings import Reading, write_readings

DATA = xor()
BASE = Settings(eta=0.5, max_epochs=5000, epsilon=0.0005, single_output=True, standardize=False)
FUNCTIONS, TARGETS = activations_for(BASE), targets_for(DATA, BASE)
SHARES = np.linspace(0, 1, 51)  # the values of t, from network A at 0 to network B at 1
PARTNERS = {"swapped": "lesson05.swapped", "another": "lesson05.another"}


@dataclass(frozen=True)
class Pair:
    """Two networks, A and B, and the straight line between their weights."""

    run: Run  # network A
    partner: Weights  # network B
    latest: Run  # the run trained last: A's, or B's once B has a training of its own

    def blend(self, t: float) -> Weights:
        """The weights (1 − t) · A + t · B."""
        return [(1 - t) * a + t * b for a, b in zip(self.run.weights, self.partner, strict=True)]

    def error(self, t: float) -> float:
        """The mean E on XOR of the network with the weights `blend(t)`."""
        return error(forward(DATA.X, self.blend(t), FUNCTIONS)[-1], TARGETS, "mean")

    @cached_property
    def errors_on_line(self) -> Array:
        """E at each of SHARES, along the straight line from network A to network B."""
        return np.array([self.error(share) for share in SHARES])


def renumbered(weights: Weights) -> Weights:
    """Weights that compute the same function, with every hidden unit moved one place along."""
    into_hidden, into_output = weights
    output_bias, from_hidden = into_output[0], into_output[1:]
    moved_in = np.roll(into_hidden, 1, axis=1)
    moved_out = np.roll(from_hidden, 1, axis=0)
    return [moved_in, np.vstack([output_bias, moved_out])]


class Demo(Experiment):
    key = "two_solutions"
    title = "lesson05.pair_title"
    size = (9.2, 3.6)
    touchable = (0,)
    hint = "lesson05.pair_hint"
    knobs = (
        Knob("t", "lesson05.share", 0.0, low=0, high=1, step=0.02, view_only=True),
        Knob("partner", "lesson05.partner", "swapped", choices=PARTNERS),
        Knob("hidden", "settings.hidden", 3, low=2, high=6, limits=(2, 32)),
        SEED,
    )
    presets = {"lesson05.halfway": {"t": 0.5}}

    def compute(self, values: Values) -> Iterator[Pair]:
        """Train network A. B is A with its hidden units renumbered, or comes from a new seed."""
        settings = BASE.replace(hidden=values["hidden"], seed=values["seed"])
        for run in train_steps(DATA, settings):
            yield Pair(run, partner=renumbered(run.weights), latest=run)
        if values["partner"] == "another":
            for other in train_steps(DATA, settings.replace(seed=values["seed"] + 1)):
                yield Pair(run, partner=other.weights, latest=other)

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """A drag sets t to the stop nearest to the pointer."""
        if not stroke.has_moved:
            return {}
        pointer_t, _ = stroke.points[-1]
        nearest = min(SHARES, key=lambda share: abs(share - pointer_t))
        return {"t": round(float(nearest), 2)}

    def scales(self, values: Values, result: Pair) -> float:
        """The highest E on the line from A to B, rounded up."""
        return round_up(result.errors_on_line.max())

    def frame(self, figure: Figure, values: Values, result: Pair) -> Any:
        """Set up the plot of E from network A to network B, the plane, and the sidebar."""
        errors, plane, sidebar = axes = figure.subplots(1, 3, width_ratios=(2.4, 1.2, 1))
        top = self.scales(values, result)
        errors.set(xlim=(-0.03, 1.03), ylim=(-0.03 * top, 1.1 * top))
        errors.set(title=text("lesson05.along_line"), xlabel="t", ylabel=text("plots.error"))
        errors.set_xticks([0, 0.5, 1], ["0 (A)", "0.5", "1 (B)"])
        legend_below(figure, [legend_entry("lesson05.chord", ls="--", color=GREY)])
        errors.grid()
        two_classes.frame(figure, plane, (-0.5, 1.5), "right")
        plots.readout_frame(sidebar)
        return axes

    def draw(self, axes: Any, values: Values, result: Pair) -> None:
        """Plot E along the line from A to B, and the regions of the network at t on that line."""
        errors, plane, sidebar = axes
        t = values["t"]
        errors.plot((0, 1), result.errors_on_line[[0, -1]], "--", color=GREY)
        errors.plot(SHARES, result.errors_on_line, color=plots.POSITIVE, linewidth=2)
        errors.plot(t, result.error(t), **HANDLE)
        two_classes.draw(plane, DATA.X, DATA.y, result.blend(t), FUNCTIONS)
        if not result.latest.running:
            write_readings(
                sidebar,
                Reading(text("lesson05.error_at_dot"), f"{result.error(t):.4f}", plots.POSITIVE),
                Reading("E(A)", f"{result.errors_on_line[0]:.4f}", GREY),
                Reading("E(B)", f"{result.errors_on_line[-1]:.4f}", GREY),
            )

    def progress(self, values: Values, result: Pair) -> str:
        name = "A" if result.latest is result.run else "B"
        return text("lesson05.pair_progress", name=name, epochs=result.latest.epochs)

    def describe(self, values: Values, result: Pair) -> str:
        a, b, here = (result.error(t) for t in (0, 1, values["t"]))
        partner = text(f"lesson05.b_{values['partner']}")
        return text("lesson05.pair_state", partner=partner, a=a, b=b, t=values["t"], here=here)

    def results(self, values: Values, result: Pair) -> dict[str, str]:
        places = {"E(A)": 0, "E(B)": 1, "E(t)": values["t"]}
        return {name: f"{result.error(t):.4f}" for name, t in places.items()}

    def runs(self, result: Pair) -> list[Run]:
        """A record keeps network A's run."""
        return [result.run]
