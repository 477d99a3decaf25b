"""The network that the student recommends, on its training samples and on samples left out."""

from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.datasets.dataset import Dataset
from labkit.messages import text
from labkit.notebook.panels.experiment import Values
from labkit.notebook.views import plots
from labkit.notebook.views.outputs import OutputPicture
from labkit.notebook.views.training import MAIN_KNOBS, SettingsView, apply
from labkit.training.run import Run
from labkit.training.settings import Settings
from labkit.training.trainer import train_steps
from labkit.training.validation import Validation, leave_one_out_steps

Result = tuple[Run, Validation | None]  # the network trained on all the samples comes first


class Unseen(SettingsView):
    key = "unseen"
    title = "report.unseen_title"
    size = (9.2, 2.6)

    def __init__(self, data: Dataset, settings: Settings) -> None:
        super().__init__(data, settings, MAIN_KNOBS)
        self.picture = OutputPicture(data.classes, self.settings)

    def compute(self, values: Values) -> Iterator[Result]:
        settings = apply(self.settings, values)
        for run in train_steps(self.data, settings):
            yield run, None
        for validation in leave_one_out_steps(self.data, settings, points=2):
            yield run, validation

    def layout(self, values: Values, result: Result) -> Hashable:
        return None

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        axes = figure.subplots(1, 2)
        for ax, title in zip(axes, ["report.when_trained_on", "report.when_left_out"], strict=True):
            self.picture.frame(ax)
            ax.set_title(text(title))
        handles = [*plots.class_handles(self.data.classes[:10]), plots.ring_handle()]
        figure.legend(handles=handles, loc="outside right center")
        return axes

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        run, validation = result
        self.picture.draw(axes[0], run.output(self.data.X), self.data.y)
        if validation and validation.outputs is not None:
            self.picture.draw(axes[1], validation.outputs, self.data.y)

    def progress(self, values: Values, result: Result) -> str:
        finished = result[1].finished if result[1] else 0
        return text("views.sweeping", finished=finished, total=len(self.data))

    def describe(self, values: Values, result: Result) -> str:
        run, validation = result
        left_out = validation and validation.wrong
        return text("report.unseen_says", n=len(self.data), trained=run.wrong, left_out=left_out)

    def results(self, values: Values, result: Result) -> dict[str, str]:
        (run, validation), n = result, len(self.data)
        wrong = {
            "report.training_rate": run.wrong,
            "report.left_out_rate": validation and validation.wrong,
            "report.guessing_rate": n - np.bincount(np.asarray(self.data.y)).max(),
        }
        rates = {text(key): f"{k}/{n} = {(k or 0) / n:.1%}" for key, k in wrong.items()}
        return {text("views.network"): run.notation} | rates

    def runs(self, result: Result) -> list[Run]:
        return [result[0]]
