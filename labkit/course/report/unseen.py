"""The network that the student recommends, on its training samples and on samples left out."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.course.shared.kit import (
    MAIN_KNOBS,
    MOST_SPREAD,
    Dataset,
    OutputPicture,
    Run,
    Settings,
    SettingsView,
    Validation,
    Values,
    apply,
    leave_one_out_steps,
    plots,
    text,
    train_steps,
)

# The network trained on all the samples, then the leave-one-out test (None until that begins).
Result = tuple[Run, Validation | None]


class Unseen(SettingsView):
    key = "unseen"
    title = "report.unseen_title"
    size = (9.2, 3.0)

    def __init__(self, data: Dataset, settings: Settings) -> None:
        super().__init__(data, settings, MAIN_KNOBS)
        self.picture = OutputPicture(data.classes, self.settings)

    def compute(self, values: Values) -> Iterator[Result]:
        settings = apply(self.settings, values)
        for run in train_steps(self.data, settings):
            yield run, None
        for validation in leave_one_out_steps(self.data, settings, points=2):
            yield run, validation

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        axes = figure.subplots(1, 4, width_ratios=[1.1, 1, 1.1, 1])
        titles = ["report.when_trained_on", "report.when_left_out"]
        for picture, figures, title in zip(axes[::2], axes[1::2], titles, strict=True):
            self.picture.frame(picture)
            picture.set_title(text(title))
            plots.readout_frame(figures)
        handles = [*plots.class_handles(plots.class_labels(self.data.classes)), plots.ring_handle()]
        if len(self.data) <= MOST_SPREAD and len(self.data.classes) <= 3:
            handles.append(Line2D([], [], ls="", label=text("plots.spread_out")))
        place: Any = {"loc": "outside lower center", "ncols": len(handles), "borderpad": 0}
        figure.legend(handles=handles, handletextpad=0.3, columnspacing=1, fontsize=9, **place)
        return axes

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        trained, trained_figures, left_out, left_out_figures = axes
        run, validation = result
        self.picture.draw(trained, run.output(self.data.X), self.data.y)
        if not run.running:
            self._read_out(trained_figures, "report.training_rate", run.wrong or 0)
        if validation and validation.outputs is not None:
            self.picture.draw(left_out, validation.outputs, self.data.y)
        if validation and validation.done:
            self._read_out(left_out_figures, "report.left_out_rate", validation.wrong or 0)

    def _read_out(self, ax: Axes, heading: str, wrong: int) -> None:
        """Write the heading, the error rate in large type, and the count of wrong samples."""
        n = len(self.data)
        count = text("views.wrong_of", wrong=wrong, n=n)
        plots.write(ax, [(0, 0.68), (0, 0.3)], [text(heading), count], 11, centred=False)
        plots.write(ax, [(0, 0.45)], [f"{wrong / n:.1%}"], 26, plots.POSITIVE, centred=False)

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
