"""Training against held-out error rates, as the panels of lesson 07 draw and record them."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from labkit.messages import text
from labkit.notebook.panels.experiment import Experiment, Values
from labkit.notebook.records.record import Curve
from labkit.notebook.views import plots
from labkit.training.validation import Validation

TRAINING: dict[str, Any] = plots.line(0) | {"ls": "--"}
HELD_OUT: dict[str, Any] = plots.line(1) | {"ls": "-", "lw": 1.8}


class HeldOutView(Experiment):
    """A panel with a slider for N, whose result is a Validation unless it says otherwise."""

    def layout(self, values: Values, result: Any) -> float:
        """The end of the axis of epochs: that of the slider, unless a larger N was typed."""
        slider = next(knob for knob in self.knobs if knob.name == "max_epochs")
        return max(*slider.stops, values["max_epochs"])

    def progress(self, values: Values, result: Any) -> str:
        return text("lesson07.epochs_done", epochs=result.finished, limit=result.total)

    def curve(self, values: Values, result: Any) -> Curve:
        return curve(result)


def rate_axis(ax: Axes, top: float = 1) -> None:
    """The whole range is stretched near 0, so that 2% and 5% can still be told apart."""
    if top == 1:
        ax.set_yscale("asinh", linear_width=0.04)
        ax.set_yticks([0, 0.02, 0.05, 0.1, 0.2, 0.5, 1])
        ax.set_yticks([], minor=True)
    ax.set(ylim=(-0.003 if top == 1 else -0.01, top), ylabel=text("views.wrong"))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.grid(axis="y")


def rates_frame(ax: Axes, epochs: float, top: float = 1) -> None:
    plots.log_axis(ax, "x", 0, 1.3 * epochs)
    ax.set(title=text("lesson07.rates"), xlabel=text("plots.epoch"))
    rate_axis(ax, top)


def handles(held_out: str = "lesson07.test_set") -> list[Line2D]:
    looks = {"lesson07.training_set": TRAINING, held_out: HELD_OUT}
    return [Line2D([], [], label=text(key), **style) for key, style in looks.items()]


def pair(ax: Axes, epochs: Any, training: Any, held_out: Any) -> None:
    if len(epochs):
        plots.learning_curve(ax, epochs, training, **TRAINING)
        plots.learning_curve(ax, epochs, held_out, **HELD_OUT)


def rates(result: Validation) -> tuple[Any, Any]:
    """In training and held out. These panels all classify, so there always are some."""
    return result.train_rates, result.test_rates


def columns(
    result: Validation, at: int = -1, held_out: str = "lesson07.test_rate"
) -> dict[str, str]:
    training, test = rates(result)
    return {
        text("views.epochs"): f"{result.epochs[at]:,}",
        text("lesson07.training_rate"): f"{training[at]:.1%}",
        text(held_out): f"{test[at]:.1%}",
    }


def curve(result: Validation, label: str = "lesson07.test_rate") -> Curve:
    """For the overlay of records, whose log axes have no room for a rate of 0."""
    percent = (100 * rates(result)[1]).clip(0.1)
    return Curve(
        list(result.epochs), list(percent), text("plots.epoch"), f"{text(label)} (%)", True
    )
