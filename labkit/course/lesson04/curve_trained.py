"""Training chooses the sigmoids, and is compared with a staircase built of just as many."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.core.backprop import error, forward
from labkit.course.lesson04.curves import FUNCTIONS, draw_sum, shape_knob, staircase, sum_frame
from labkit.datasets.generators import CURVES, curve
from labkit.messages import text
from labkit.notebook.panels.experiment import SEED, Values
from labkit.notebook.views import plots
from labkit.notebook.views.training import RunView
from labkit.training.knob import Knob
from labkit.training.run import Run
from labkit.training.settings import KNOBS, Settings
from labkit.training.stop import Stop
from labkit.training.trainer import train_steps

DATA = {shape: curve(shape) for shape in CURVES}
BASE = Settings(alpha=0.8, epsilon=0, output_activation="linear", standardize=False)
SHARPNESS = 6


def staircase_error(run: Run) -> float:
    weights = staircase(run.data.name, run.layers[1], SHARPNESS)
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

    def compute(self, values: Values) -> Iterator[Run]:
        changes = {name: values[name] for name in ("hidden", "eta", "max_epochs", "seed")}
        settings = BASE.replace(init=(-values["start"], values["start"]), **changes)
        return train_steps(DATA[values["shape"]], settings)

    def layout(self, values: Values, result: Run) -> str:
        return str(values["shape"])

    def frame(self, figure: Figure, values: Values, result: Run) -> Any:
        parts, total, errors = figure.subplots(1, 3, width_ratios=(1, 1.4, 1.1))
        sum_frame(parts, total, values["shape"], reach=1.8)
        parts.set_ylim(-6, 6)
        plots.curve_frame(errors, 1e6, (1e-6, 10))
        built = Line2D([], [], ls="--", color=plots.NEGATIVE, label=text("lesson04.stairs_error"))
        errors.legend(handles=[built], loc="upper right", borderaxespad=0)
        return parts, total, errors

    def draw(self, axes: Any, values: Values, result: Run) -> None:
        parts, total, errors = axes
        if result.stop != Stop.DIVERGED:
            draw_sum(parts, total, result.weights)
        errors.plot(errors.get_xlim(), [staircase_error(result)] * 2, "--", color=plots.NEGATIVE)
        plots.learning_curve(errors, *result.curve(200), color=plots.POSITIVE, linewidth=1)

    def describe(self, values: Values, result: Run) -> str:
        if result.stop == Stop.DIVERGED:
            return result.why()
        facts = {"network": result.notation, "epochs": result.epochs, "error": result.error}
        return text("lesson04.trained_state", built=staircase_error(result), **facts)

    def results(self, values: Values, result: Run) -> dict[str, str]:
        built = {text("lesson04.stairs_error"): f"{staircase_error(result):.3g}"}
        return super().results(values, result) | built
