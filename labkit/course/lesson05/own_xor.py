"""The student's own BP learns XOR. Until it is right, the core stands in for it."""

from collections import deque
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.core import backprop
from labkit.core.backprop import Weights
from labkit.core.neuron import ACTIVATIONS, Array
from labkit.course.lesson05 import two_classes
from labkit.course.shared.axis_limits import epoch_axis_end
from labkit.course.shared.kit import (
    EPOCH_STOPS,
    GREY,
    HANDOUT,
    KNOBS,
    SEED,
    Curve,
    Experiment,
    Knob,
    LabError,
    Run,
    Training,
    Values,
    apply,
    kept_curve,
    number,
    plots,
    text,
    xor,
)
from labkit.course.shared.readings import Reading, write_readings
from labkit.notebook.exercises.checking import SECONDS, in_words, one_line, watch
from labkit.notebook.exercises.comparing import difference
from labkit.notebook.exercises.live_code import Snapshot
from labkit.notebook.exercises.time_limit import PausableCall, raised_at

Epoch = Callable[[Array, Array, Weights, Weights, float, float], tuple[Weights, Weights]]
DATA = xor()
TARGETS = DATA.y[:, None].astype(float)
FUNCTIONS = [ACTIVATIONS["logistic"]] * 2
EPSILON, MOST_EPOCHS = 0.003, 10_000
BASE = HANDOUT.replace(epsilon=EPSILON, reduce="mean", single_output=True)
MOST_ROWS = 8  # in the table of weights
COLUMNS = (0, 0.85, 1.95, 3.05, 4.1)  # the x of each column of that table


def core_epoch(
    X: Array, Y: Array, weights: Weights, changes: Weights, eta: float, alpha: float
) -> tuple[Weights, Weights]:
    """labkit's own epoch of per-sample BP, which stands in until the student's is right."""
    return backprop.sample_epoch(X, Y, weights, changes, FUNCTIONS, eta, alpha, range(len(X)))


def agrees_with_core(epoch: Epoch) -> bool:
    """Whether the student's epoch gives the same result as `core_epoch` on one fixed trial."""
    rng = np.random.default_rng(0)
    weights, changes = (backprop.random_weights((2, 3, 1), -1, 1, rng) for _ in range(2))
    trial = (DATA.X, TARGETS, weights, changes, 0.3, 0.6)
    with PausableCall(lambda: epoch(*deepcopy(trial))) as call:
        if not call.advance(SECONDS) or call.error:  # the exercises' own checks say what is wrong
            return False
    return not difference(call.result, core_epoch(*trial), 1e-7)


def _has_ended(values: Values, run: Run) -> bool:
    """Whether the run has reached ε, or used all its epochs."""
    return run.error <= EPSILON or run.epochs == values["max_epochs"]


def _table_frame(ax: Axes) -> None:
    """Set up the table of weights. Row 0 is the heading, and hidden node j has row j."""
    ax.set(xlim=(-0.4, 4.6), ylim=(MOST_ROWS + 1.5, -0.7), title=text("lesson05.own_weights"))
    ax.set_axis_off()
    ax.axhline(0.45, color=GREY, linewidth=0.8)
    inputs = [text("lesson05.own_from", input=name) for name in ("x₁", "x₂")]
    headings = [text("lesson05.own_node"), text("shared.bias"), *inputs, text("lesson05.own_to")]
    plots.write(ax, [(x, 0) for x in COLUMNS], headings, size=9)


def _draw_table(ax: Axes, weights: Weights) -> None:
    """The weights into and out of each hidden node. Nodes that are alike have equal rows."""
    into, out_of = weights
    rows = np.column_stack([into.T, out_of[1:]])
    for node, row in enumerate(rows[:MOST_ROWS], start=1):
        cells = [str(node), *(number(weight, ".2f") for weight in row)]
        plots.write(ax, [(x, node) for x in COLUMNS], cells, size=10)
    if len(rows) > MOST_ROWS:
        more = text("lesson05.own_more", count=len(rows) - MOST_ROWS)
        plots.write(ax, [(COLUMNS[2], MOST_ROWS + 1)], [more], size=9, color=GREY)


class Demo(Experiment):
    key = "own_xor"
    title = "lesson05.own_title"
    size = (9.2, 3.7)
    knobs = (
        replace(KNOBS["eta"], default=0.5, low=0.01),
        KNOBS["alpha"],
        replace(KNOBS["hidden"], default=4, high=8),
        Knob("start", "shared.start", 1, stops=(0, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100)),
        replace(
            KNOBS["max_epochs"],
            default=3000,
            stops=tuple(stop for stop in EPOCH_STOPS if stop <= MOST_EPOCHS),
        ),
        SEED,
    )
    presets = {
        "lesson05.plain": {"alpha": 0.0},
        "lesson05.symmetry": {"start": 0},
        "lesson05.saturation": {"start": 100},
        "lesson05.two_nodes": {"hidden": 2},
    }

    def __init__(self, epoch: Epoch = core_epoch) -> None:
        """Train with the student's `epoch` if it is right, and otherwise with labkit's."""
        self.code = Snapshot(epoch)
        (student_epoch,) = self.code.functions
        self.uses_own_code = epoch is not core_epoch and agrees_with_core(student_epoch)
        self.epoch = student_epoch if self.uses_own_code else core_epoch

    def is_outdated(self) -> bool:
        return self.code.is_outdated()

    def compute(self, values: Values) -> Iterator[Run]:
        """Yield the run as it trains. The student's code runs in a call that can be paused."""
        runs = self._train(values)
        if not self.uses_own_code:
            yield from runs
            return
        # The call consumes the runs, and this queue of length 1 holds the newest.
        latest = deque([next(runs)], maxlen=1)
        with PausableCall(lambda: latest.extend(runs)) as call:
            for _ in watch(call, lambda: latest[0].epochs):
                yield latest[0]
        if call.error:
            place = in_words(raised_at(call.error))
            raise LabError("lesson05.own_raised", place=place, reason=one_line(call.error))
        yield latest[0]

    def _train(self, values: Values) -> Iterator[Run]:
        """Train on XOR with `self.epoch`. Yield the run at the start and after every epoch."""
        rng, size = np.random.default_rng(values["seed"]), values["start"]
        weights = backprop.random_weights((2, values["hidden"], 1), -size, size, rng)
        changes = [np.zeros_like(w) for w in weights]
        untrained = Training(DATA, apply(BASE, values), weights).snapshot()
        errors = np.empty(values["max_epochs"] + 1)
        for epoch in range(len(errors)):
            answer = backprop.forward(DATA.X, weights, FUNCTIONS)[-1]
            errors[epoch] = backprop.error(answer, TARGETS, "mean")
            yield replace(untrained, weights=deepcopy(weights), errors=errors[: epoch + 1])
            if errors[epoch] <= EPSILON:
                return
            weights, changes = self.epoch(
                DATA.X, TARGETS, weights, changes, values["eta"], values["alpha"]
            )

    def scales(self, values: Values, result: Run) -> float:
        """The end of the axis of epochs: N while the run goes on, and then the epochs it used."""
        return epoch_axis_end(result.epochs if _has_ended(values, result) else values["max_epochs"])

    def frame(self, figure: Figure, values: Values, result: Run) -> Any:
        """Set up the learning curve, the table of weights, the plane and the sidebar."""
        places: Any = [["errors", "weights", "plane", "sidebar"]]
        axes = figure.subplot_mosaic(places, width_ratios=(2, 1.75, 1, 0.95))
        plots.curve_frame(axes["errors"], self.scales(values, result), (1e-3, 1))
        plots.goal_line(axes["errors"], EPSILON)
        _table_frame(axes["weights"])
        two_classes.frame(figure, axes["plane"], (-0.5, 1.5), "right")
        plots.readout_frame(axes["sidebar"])
        return axes

    def draw(self, axes: Any, values: Values, result: Run) -> None:
        """Draw the learning curve, the weights and the regions. At the end, add the verdict."""
        plots.learning_curve(axes["errors"], *result.curve(), color=plots.POSITIVE, linewidth=2)
        _draw_table(axes["weights"], result.weights)
        two_classes.draw(axes["plane"], DATA.X, DATA.y, result.weights, FUNCTIONS)
        if not _has_ended(values, result):
            return
        if result.error <= EPSILON:
            colour, verdict = plots.POSITIVE, text("lesson05.goal_reached")
        else:
            colour, verdict = plots.NEGATIVE, text("lesson05.goal_missed")
        write_readings(
            axes["sidebar"],
            Reading(text("views.epochs"), f"{result.epochs:,}", colour, verdict),
            Reading(text("lesson05.samples_wrong"), f"{result.wrong} / {len(DATA)}"),
        )

    def working(self, values: Values, result: Run) -> list[str]:
        """A line that says whose code is training: the student's or labkit's."""
        return [text("lesson05.own_code" if self.uses_own_code else "lesson05.core_code")]

    def progress(self, values: Values, result: Run) -> str:
        return text("lesson05.epochs_done", epochs=result.epochs, limit=values["max_epochs"])

    def describe(self, values: Values, result: Run) -> str:
        key = "lesson05.own_reached" if result.error <= EPSILON else "lesson05.own_stopped"
        return text(key, epochs=result.epochs, error=result.error, wrong=result.wrong)

    def results(self, values: Values, result: Run) -> dict[str, str]:
        return {
            text("lesson05.is_own"): text("common.yes" if self.uses_own_code else "common.no"),
            text("views.epochs"): f"{result.epochs:,}",
            text("views.final_error"): f"{result.error:.3g}",
            text("views.wrong"): f"{result.wrong}/{len(DATA)}",
        }

    def curve(self, values: Values, result: Run) -> Curve:
        return kept_curve(result)
