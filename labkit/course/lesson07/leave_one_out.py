"""Training error against leave-one-out error, for a table too small to split."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from matplotlib.figure import Figure

from labkit.course.lesson07 import held_out
from labkit.course.shared.kit import (
    Curve,
    Dataset,
    Settings,
    SettingsView,
    Validation,
    Values,
    apply,
    leave_one_out_steps,
    plots,
    text,
)
from labkit.course.shared.legends import legend_below
from labkit.course.shared.readings import write_readings

EPOCH_LIMITS = (10, 30, 100, 300, 1000, 3000)  # the stops of the slider for N


class Demo(held_out.HeldOutView, SettingsView):
    key = "leave_one_out"
    title = "lesson07.loo_title"
    size = (9.2, 3.8)

    def __init__(self, data: Dataset) -> None:
        settings = Settings(epsilon=0, max_epochs=1000)
        super().__init__(data, settings, ["max_epochs", "hidden", "seed"])
        max_epochs, *others = self.knobs
        self.knobs = [replace(max_epochs, stops=EPOCH_LIMITS), *others]

    def compute(self, values: Values) -> Iterator[Validation]:
        return leave_one_out_steps(self.data, apply(self.settings, values))

    def layout(self, values: Values, result: Validation) -> None:
        """None, because the frame is the same at every setting."""
        return None

    def scales(self, values: Values, result: Validation) -> held_out.Scales:
        return held_out.scales(values, result)

    def frame(self, figure: Figure, values: Values, result: Validation) -> Any:
        """Set up the plot of error rates against epochs, and the sidebar."""
        rates, sidebar = axes = figure.subplots(1, 2, width_ratios=(3, 1))
        held_out.rates_frame(rates, self.scales(values, result))
        plots.readout_frame(sidebar)
        legend_below(figure, held_out.legend_entries("lesson07.left_out"))
        return axes

    def draw(self, axes: Any, values: Values, result: Validation) -> None:
        """Plot the training and leave-one-out error rates. At the end, write their last values."""
        rates, sidebar = axes
        held_out.draw_rates(rates, result)
        if result.done:
            left_out, training = held_out.readings(result, label_key="lesson07.loo_rate")
            count = text("lesson07.wrong_among", wrong=result.wrong, n=result.tested)
            write_readings(sidebar, left_out._replace(remark=count), training)

    def describe(self, values: Values, result: Validation) -> str:
        return text(
            "lesson07.loo_says",
            n=result.tested,
            epochs=result.epochs[-1],
            training=held_out.rates(result).training[-1],
            wrong=result.wrong,
            rate=result.error_rate,
        )

    def progress(self, values: Values, result: Validation) -> str:
        return text("views.sweeping", finished=result.finished, total=result.total)

    def results(self, values: Values, result: Validation) -> dict[str, str]:
        return held_out.columns(result, label_key="lesson07.loo_rate")

    def curve(self, values: Values, result: Validation) -> Curve:
        return held_out.curve(result, "lesson07.loo_rate")
