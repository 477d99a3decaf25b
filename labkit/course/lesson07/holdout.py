"""A random split into training and test samples, and how much the split itself matters."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.course.lesson07 import held_out
from labkit.course.shared.kit import (
    Dataset,
    Knob,
    LabError,
    Run,
    Settings,
    SettingsView,
    Validation,
    Values,
    apply,
    data_column,
    first_nets,
    holdout_steps,
    plots,
    saturated_at_first,
    short,
    split,
    text,
)
from labkit.course.shared.legends import legend_below, legend_entry
from labkit.course.shared.readings import Reading, write_readings

SPLITS = 10
BESIDE = 0.3  # a split's training marker stands this far left of its test marker, not under it
UPRIGHT = 25  # characters of class names that fit side by side under the confusion matrix
EPOCH_LIMITS = (1, 3, 10, 30, 100, 300, 1000)  # the stops of the slider for N
Splits = list[Validation]  # one for each split; result[0], the first split, is shown in full
TRAINING: dict[str, Any] = {"marker": "s", "mfc": "none", "color": held_out.TRAINING["color"]}
TEST: dict[str, Any] = {"marker": "o", "ms": 8, "color": held_out.HELD_OUT["color"]}


def _test_rates(result: Splits) -> list[float]:
    """The test error rate of each finished split, at its last checkpoint."""
    return [held_out.rates(validation).held_out[-1] for validation in result if validation.done]


def _training_rates(result: Splits) -> list[float]:
    """The training error rate of each finished split, at its last checkpoint."""
    return [held_out.rates(validation).training[-1] for validation in result if validation.done]


class Demo(held_out.HeldOutView, SettingsView):
    key = "holdout"
    title = "lesson07.split_title"
    size = (9.2, 3.8)

    def __init__(self, data: Dataset) -> None:
        """Make the knobs for splitting and training on `data`, which must have classes."""
        names = ["max_epochs", "hidden", "eta", "standardize", "seed"]
        super().__init__(data, Settings(epsilon=0, max_epochs=100), names)
        if not data.classes:
            raise LabError("training.no_classes")
        share = Knob(
            "test", "lesson07.test_share", 0.3, low=0.1, high=0.9, step=0.1, limits=(0.01, 0.99)
        )
        max_epochs, *others = self.knobs
        self.knobs = [share, replace(max_epochs, stops=EPOCH_LIMITS), *others]

    def shown(self, values: Values) -> dict[str, str]:
        return super().shown(values) | {text("lesson07.test_share"): f"{100 * values['test']:g}%"}

    def compute(self, values: Values) -> Iterator[Splits]:
        """Train and test on each of SPLITS random splits. Yield all the splits begun so far."""
        finished: Splits = []
        for seed in range(values["seed"], values["seed"] + SPLITS):
            settings = apply(self.settings, values).replace(seed=seed)
            train, test = split(self.data, values["test"], seed)
            checkpoints = 2 if finished else 25  # only the first split is shown as it trains
            for so_far in holdout_steps(train, test, settings, points=checkpoints):
                yield [*finished, so_far]
            finished.append(so_far)

    def layout(self, values: Values, result: Splits) -> None:
        """None, because the frame is the same at every setting."""
        return None

    def scales(self, values: Values, result: Splits) -> float:
        """The highest error rate."""
        return held_out.top_rate(max(_test_rates(result) + _training_rates(result), default=1))

    def frame(self, figure: Figure, values: Values, result: Splits) -> Any:
        """Set up the plot of each split's error rates, a confusion matrix, and the sidebar."""
        spread, confusion, sidebar = axes = figure.subplots(1, 3, width_ratios=(2, 1.1, 1.05))
        top = self.scales(values, result)
        held_out.rate_axis(spread, top)
        spread.set(xlim=(0.4, SPLITS + 0.6), ylim=(-0.03 * top, 1.12 * top))
        title = text("lesson07.spread", data=short(data_column(self.data)), splits=SPLITS)
        spread.set(title=title, xlabel=text("lesson07.split"))
        spread.set_xticks(range(1, SPLITS + 1))
        plots.confusion_frame(confusion, self.data.classes)
        confusion.set_title(text("lesson07.test_confusion"))
        if sum(map(len, self.data.classes)) <= UPRIGHT:
            confusion.tick_params(axis="x", rotation=0)
        plots.readout_frame(sidebar)
        handles = [
            legend_entry("lesson07.test_set", ls="", **TEST),
            legend_entry("lesson07.training_set", ls="", **TRAINING),
            legend_entry("lesson07.mean_test", lw=1, color=TEST["color"]),
        ]
        legend_below(figure, handles)
        return axes

    def draw(self, axes: Any, values: Values, result: Splits) -> None:
        """Plot each split's two error rates, and the first split's confusion matrix."""
        spread, confusion, sidebar = axes
        _, test = split(self.data, values["test"], values["seed"])
        plots.confusion(confusion, result[0].runs[-1].confusion(test))
        tests, trainings = _test_rates(result), _training_rates(result)
        numbers = np.arange(1, len(tests) + 1)
        spread.plot(numbers - BESIDE, trainings, ls="", **TRAINING)
        spread.plot(numbers, tests, ls="", **TEST)
        if len(tests) < SPLITS:
            return
        spread.plot(spread.get_xlim(), [np.mean(tests)] * 2, color=TEST["color"], linewidth=1)
        span = f"{100 * min(tests):.1f}–{max(tests):.1%}"
        write_readings(
            sidebar,
            Reading(text("lesson07.mean_test"), f"{np.mean(tests):.1%}", TEST["color"]),
            Reading(text("lesson07.best_to_worst"), span, TEST["color"]),
            Reading(text("lesson07.mean_training"), f"{np.mean(trainings):.1%}", TRAINING["color"]),
        )

    def working(self, values: Values, result: Splits) -> list[str]:
        """How large the hidden nodes' net inputs were before training, and how many saturated."""
        run = result[0].runs[-1]  # the first split's network at its last checkpoint
        median = np.median(np.abs(first_nets(run)))
        return [text("lesson07.first_nets", median=median, share=saturated_at_first(run))]

    def describe(self, values: Values, result: Splits) -> str:
        first, tests = result[0], _test_rates(result)
        return text(
            "lesson07.split_says",
            trained=len(first.runs[-1].data),
            training=first.runs[-1].error_rate,
            wrong=first.wrong,
            tested=first.tested,
            splits=len(tests),
            low=min(tests),
            high=max(tests),
            mean=np.mean(tests),
        )

    def progress(self, values: Values, result: Splits) -> str:
        return text("views.sweeping", finished=len(_test_rates(result)), total=SPLITS)

    def results(self, values: Values, result: Splits) -> dict[str, str]:
        mean = np.mean(_test_rates(result))
        return held_out.columns(result[0]) | {text("lesson07.mean_rate"): f"{mean:.1%}"}

    def runs(self, result: Splits) -> list[Run]:
        """A record keeps the first split's network, at its last checkpoint."""
        return result[0].runs[-1:]
