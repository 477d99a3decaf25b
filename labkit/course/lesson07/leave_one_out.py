"""Training error against leave-one-out error, for a table too small to split."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from matplotlib.figure import Figure

from labkit.course.lesson07 import held_out
from labkit.datasets.dataset import Dataset
from labkit.messages import text
from labkit.notebook.panels.experiment import Values
from labkit.notebook.records.record import Curve
from labkit.notebook.views import plots
from labkit.notebook.views.training import SettingsView, apply
from labkit.training.settings import Settings
from labkit.training.validation import Validation, leave_one_out_steps

LIMITS = (10, 30, 100, 300, 1000, 3000)


class Demo(held_out.HeldOutView, SettingsView):
    key = "leave_one_out"
    title = "lesson07.loo_title"

    def __init__(self, data: Dataset) -> None:
        settings = Settings(epsilon=0, max_epochs=1000)
        super().__init__(data, settings, ["max_epochs", "hidden", "seed"])
        self.knobs = [replace(self.knobs[0], stops=LIMITS), *self.knobs[1:]]

    def compute(self, values: Values) -> Iterator[Validation]:
        return leave_one_out_steps(self.data, apply(self.settings, values))

    def frame(self, figure: Figure, values: Values, result: Validation) -> Any:
        rates, errors = axes = figure.subplots(1, 2)
        held_out.rates_frame(rates, self.layout(values, result), top=0.8)
        plots.curve_frame(errors, 1.3 * self.layout(values, result), (1e-3, 1))
        errors.set_title(text("lesson07.loo_errors"))
        handles = held_out.handles("lesson07.left_out")
        figure.legend(handles=handles, loc="outside lower center", ncols=2, handlelength=3)
        return axes

    def draw(self, axes: Any, values: Values, result: Validation) -> None:
        held_out.pair(axes[0], result.epochs, *held_out.rates(result))
        held_out.pair(axes[1], result.epochs, result.train_errors, result.test_errors)

    def describe(self, values: Values, result: Validation) -> str:
        return text(
            "lesson07.loo_says",
            n=result.tested,
            epochs=result.epochs[-1],
            training=held_out.rates(result)[0][-1],
            wrong=result.wrong,
            rate=result.error_rate,
        )

    def progress(self, values: Values, result: Validation) -> str:
        return text("views.sweeping", finished=result.finished, total=result.total)

    def results(self, values: Values, result: Validation) -> dict[str, str]:
        return held_out.columns(result, held_out="lesson07.loo_rate")

    def curve(self, values: Values, result: Validation) -> Curve:
        return held_out.curve(result, "lesson07.loo_rate")
