"""Training chooses the sigmoids, and is compared with a staircase made of just as many."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.core.backprop import error, forward
from labkit.course.lesson04 import curves
from labkit.course.lesson04.curves import FUNCTIONS, shape_knob, staircase
from labkit.course.shared.kit import (
    CURVES,
    KNOBS,
    SEED,
    Knob,
    Run,
    RunView,
    Settings,
    Stop,
    Values,
    curve,
    plots,
    text,
    train_steps,
)
from labkit.course.shared.sidebar import columns_and_corner

DATA = {shape: curve(shape) for shape in CURVES}
BASE = Settings(alpha=0.8, epsilon=0, output_activation="linear", standardize=False)
SHARPNESS = 6
CURVE_POINTS = 200
REACH = 1.8  # the picture shows x up to ±REACH, while the samples lie within ±1
# The shading of the ranges of x that have no samples.
UNSEEN: dict[str, Any] = {"color": plots.colour(4), "alpha": 0.12, "linewidth": 0}


def staircase_error(run: Run) -> float:
    """The error, on the run's data, of an untrained staircase with as many hidden units."""
    weights = staircase(run.data.name, steps=run.layers[1], sharpness=SHARPNESS)
    return error(forward(run.data.X, weights, FUNCTIONS)[-1], run.data.targets, "mean")


class Demo(RunView):
    key = "curve_trained"
    title = "lesson04.trained_title"
    knobs = (
        shape_knob("sine"),
        replace(KNOBS["hidden"], default=4, high=16),
        Knob("start", "shared.start", 1, stops=(0.1, 0.2, 0.5, 1, 2, 5, 10)),
        replace(KNOBS["eta"], default=0.05, high=1),
        replace(KNOBS["max_epochs"], default=3000),
        SEED,
    )
    presets = {
        "lesson04.too_few": {"hidden": 1},
        "lesson04.not_found": {"shape": "zigzag", "hidden": 8, "start": 0.1},
        "lesson04.found": {"shape": "zigzag", "hidden": 8, "start": 5},
    }
    size = (9.2, 3.9)

    def hidden_knobs(self, values: Values) -> list[str]:
        return ["eta", "max_epochs", "seed"]

    def compute(self, values: Values) -> Iterator[Run]:
        """Train a 1-H-1 network on samples of the target curve, from weights within ±start."""
        changes = {name: values[name] for name in ("hidden", "eta", "max_epochs", "seed")}
        settings = BASE.replace(init=(-values["start"], values["start"]), **changes)
        return train_steps(DATA[values["shape"]], settings)

    def layout(self, values: Values, result: Run) -> tuple[str, int]:
        """The target curve and N, which is the end of the axis of epochs."""
        return values["shape"], values["max_epochs"]

    def scales(self, values: Values, result: Run) -> tuple[float, float]:
        """The range of E. While the run goes on, it leaves room for E to fall."""
        if result.running or result.stop == Stop.DIVERGED:
            return 1e-6, 10
        _, training_errors = result.curve(CURVE_POINTS)
        errors = np.append(training_errors, staircase_error(result))
        return plots.round_limits([errors.min(), errors.max()])

    def frame(self, figure: Figure, values: Values, result: Run) -> Any:
        """Draw the target and its samples, shade where there are none, and set up E's axes."""
        plane, _, errors = axes = columns_and_corner(figure, (2.2, 1))
        low, high = curves.heights_of(values["shape"])
        curves.target_frame(plane, values["shape"], (low - 0.5, high + 0.5), REACH)
        data = DATA[values["shape"]]
        plane.plot(data.X, data.targets, "o", ms=4, label=text("lesson04.samples"))
        unseen = plane.axvspan(-REACH, -1, **UNSEEN)
        unseen.set_label(text("lesson04.no_samples"))
        plane.axvspan(1, REACH, **UNSEEN)
        curves.legend_above(plane)
        plots.curve_frame(errors, 1.3 * values["max_epochs"], self.scales(values, result))
        errors.set_title(text("lesson04.against_stairs"))
        return axes

    def draw(self, axes: Any, values: Values, result: Run) -> None:
        """Draw the network's output, and its learning curve against the staircase's error."""
        plane, sidebar, errors = axes
        error_to_beat = staircase_error(result)
        errors.plot(errors.get_xlim(), [error_to_beat] * 2, "--", color=plots.NEGATIVE)
        plots.learning_curve(errors, *result.curve(CURVE_POINTS), color=plots.POSITIVE, linewidth=1)
        if result.stop != Stop.DIVERGED:
            curves.draw_output(plane, result.weights)
            headline = text("lesson04.trained_error", error=result.error)
            plots.readout(sidebar, headline, [text("lesson04.built_error", error=error_to_beat)])

    def describe(self, values: Values, result: Run) -> str:
        if result.stop == Stop.DIVERGED:
            return result.why()
        facts = {"network": result.notation, "epochs": result.epochs, "error": result.error}
        return text("lesson04.trained_state", built=staircase_error(result), **facts)

    def results(self, values: Values, result: Run) -> dict[str, str]:
        column = {text("lesson04.stairs_error"): f"{staircase_error(result):.3g}"}
        return super().results(values, result) | column
