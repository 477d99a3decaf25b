"""A random split into training and test samples, and how much the split itself matters."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.course.lesson07 import held_out
from labkit.datasets.dataset import Dataset
from labkit.messages import LabError, text
from labkit.notebook.panels.canvas import GREY, INK
from labkit.notebook.panels.experiment import Values
from labkit.notebook.records.record import Curve
from labkit.notebook.views import plots
from labkit.notebook.views.training import SettingsView, apply
from labkit.training.knob import Knob
from labkit.training.run import Run
from labkit.training.settings import Settings
from labkit.training.validation import Validation, holdout_steps, split

SPLITS = 10
LIMITS = (1, 3, 10, 30, 100, 300, 1000)
Splits = list[Validation]  # the first is shown in full


def _test_rates(result: Splits) -> list[float]:
    return [held_out.rates(one)[1][-1] for one in result if one.done]


class Demo(held_out.HeldOutView, SettingsView):
    key = "holdout"
    title = "lesson07.split_title"

    def __init__(self, data: Dataset) -> None:
        names = ["max_epochs", "hidden", "eta", "standardize", "seed"]
        super().__init__(data, Settings(epsilon=0, max_epochs=100), names)
        if not data.classes:
            raise LabError("training.no_classes")
        share = Knob("test", "lesson07.test_share", 0.3, 0.1, 0.9, 0.1, limits=(0.01, 0.99))
        self.knobs = [share, replace(self.knobs[0], stops=LIMITS), *self.knobs[1:]]

    def shown(self, values: Values) -> dict[str, str]:
        return super().shown(values) | {text("lesson07.test_share"): f"{100 * values['test']:g}%"}

    def compute(self, values: Values) -> Iterator[Splits]:
        finished: Splits = []
        for seed in range(values["seed"], values["seed"] + SPLITS):
            settings = apply(self.settings, values).replace(seed=seed)
            parts = split(self.data, values["test"], seed)
            for so_far in holdout_steps(*parts, settings, points=2 if finished else 25):
                yield [*finished, so_far]
            finished.append(so_far)

    def frame(self, figure: Figure, values: Values, result: Splits) -> Any:
        rates, confusion, spread = axes = figure.subplots(1, 3, width_ratios=(1.2, 0.8, 1))
        held_out.rates_frame(rates, self.layout(values, result))
        plots.confusion_frame(confusion, self.data.classes)
        confusion.set_title(text("lesson07.test_confusion"))
        held_out.rate_axis(spread)
        spread.set(xlim=(0.4, SPLITS + 0.6), xticks=range(1, SPLITS + 1))
        spread.set(title=text("lesson07.spread", splits=SPLITS), xlabel=text("lesson07.split"))
        figure.legend(handles=held_out.handles(), loc="outside lower center", ncols=2)
        return axes

    def draw(self, axes: Any, values: Values, result: Splits) -> None:
        rates, confusion, spread = axes
        first, tests = result[0], _test_rates(result)
        held_out.pair(rates, first.epochs, *held_out.rates(first))
        _, test = split(self.data, values["test"], values["seed"])
        plots.confusion(confusion, first.runs[-1].confusion(test))
        if len(tests) == SPLITS:
            spread.plot(spread.get_xlim(), [np.mean(tests)] * 2, color=GREY, linewidth=1)
        if tests:
            dots: dict[str, Any] = {"color": plots.NEGATIVE, "clip_on": False}
            spread.plot(range(1, len(tests) + 1), tests, "o", **dots)
            spread.plot(1, tests[0], "o", mec=INK, markersize=8, **dots)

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

    def curve(self, values: Values, result: Splits) -> Curve:
        return held_out.curve(result[0])

    def runs(self, result: Splits) -> list[Run]:
        return result[0].runs[-1:]
