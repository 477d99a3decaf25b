"""Training against held-out error rates, as the panels of lesson 07 draw and record them."""

from typing import Any, NamedTuple, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from labkit.core.neuron import Array
from labkit.course.shared.axis_limits import epoch_axis_end, round_up
from labkit.course.shared.kit import (
    COLOURS,
    GREY,
    Curve,
    Experiment,
    Validation,
    Values,
    plots,
    text,
)
from labkit.course.shared.legends import legend_entry
from labkit.course.shared.readings import Reading

# The styles of the two curves. Their colours differ from those of the first few classes.
TRAINING: dict[str, Any] = {"color": GREY, "ls": "--", "lw": 1.8}
HELD_OUT: dict[str, Any] = {"color": COLOURS[6], "ls": "-", "lw": 2.2}


class Scales(NamedTuple):
    """The upper limits of the axis of epochs and of the axis of error rates."""

    epochs: float
    rate: float


class Rates(NamedTuple):
    """The error rates on both kinds of sample, each with an entry for each checkpoint."""

    training: Array
    held_out: Array


class HeldOutView(Experiment):
    """A panel with a slider for N, whose result is a Validation unless it says otherwise."""

    def progress(self, values: Values, result: Any) -> str:
        return text("lesson07.epochs_done", epochs=result.finished, limit=result.total)


def top_rate(highest: float) -> float:
    """The top of an axis that shows error rates up to `highest`. Above 30% it grows in tenths."""
    if highest > 0.3:
        return np.ceil(10 * highest) / 10
    return round_up(max(highest, 0.02))


def scales(values: Values, result: Validation) -> Scales:
    """Axis limits that fit the error rates, leaving out the first third of the checkpoints.

    The network is then guessing, and an axis that reached so high would hide later differences.
    """
    last_epoch = epoch_axis_end(values["max_epochs"])
    if len(result.epochs) == 0:
        return Scales(last_epoch, rate=1)
    skipped = len(result.epochs) // 3
    training, held_out = rates(result)
    highest = max(training[skipped:].max(), held_out[skipped:].max())
    return Scales(last_epoch, top_rate(min(1.2 * highest, 1)))


def rate_axis(ax: Axes, top: float) -> None:
    """Make the y axis show error rates from 0 to `top`, in per cent."""
    ax.set(ylim=(-0.03 * top, 1.03 * top), ylabel=text("views.wrong"))
    ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(lambda rate, _: f"{100 * rate:.3g}%")
    ax.grid(axis="y")


def rates_frame(ax: Axes, limits: Scales) -> None:
    """Set up the axes of error rate against epoch."""
    plots.log_axis(ax, "x", 0, limits.epochs)
    ax.set(title=text("lesson07.rates"), xlabel=text("plots.epoch"))
    rate_axis(ax, limits.rate)


def legend_entries(label_key: str = "lesson07.test_set") -> list[Line2D]:
    """The legend's entries for both curves. `label_key` names the held-out one."""
    return [legend_entry("lesson07.training_set", **TRAINING), legend_entry(label_key, **HELD_OUT)]


def draw_rates(ax: Axes, result: Validation, at: int = -1) -> None:
    """Draw the training and held-out error rates, each with a dot at checkpoint `at`."""
    if len(result.epochs):
        for heights, looks in zip(rates(result), (TRAINING, HELD_OUT), strict=True):
            ax.add_line(Line2D(result.epochs, heights, marker="o", markevery=[at], ms=5, **looks))


def readings(
    result: Validation, at: int = -1, label_key: str = "lesson07.test_rate"
) -> list[Reading]:
    """The held-out and then the training error rate at checkpoint `at`, for the sidebar."""
    training, test = rates(result)
    return [
        Reading(text(label_key), f"{test[at]:.1%}", HELD_OUT["color"]),
        Reading(text("lesson07.training_rate"), f"{training[at]:.1%}", TRAINING["color"]),
    ]


def rates(result: Validation) -> Rates:
    """The error rates of a network that classifies. (One that fits a curve would have none.)"""
    return Rates(cast(Array, result.train_rates), cast(Array, result.test_rates))


def columns(
    result: Validation, at: int = -1, label_key: str = "lesson07.test_rate"
) -> dict[str, str]:
    """A record's columns: the epochs and both error rates at checkpoint `at`."""
    training, test = rates(result)
    return {
        text("views.epochs"): f"{result.epochs[at]:,}",
        text("lesson07.training_rate"): f"{training[at]:.1%}",
        text(label_key): f"{test[at]:.1%}",
    }


def curve(result: Validation, label_key: str = "lesson07.test_rate") -> Curve:
    """The held-out error rate in per cent, at least 0.1: records are overlaid on log axes."""
    percent = (100 * rates(result).held_out).clip(0.1)
    y_label = f"{text(label_key)} (%)"
    return Curve(list(result.epochs), list(percent), text("plots.epoch"), y_label, log=True)
