"""The network that the student recommends, on its training samples and on samples left out."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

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
from labkit.course.shared.legends import legend_below, legend_entry


class Result(NamedTuple):
    """The network trained on all the samples, and its leave-one-out test."""

    run: Run
    validation: Validation | None  # None until the test begins

    @property
    def wrong_when_left_out(self) -> int | None:
        """How many samples the leave-one-out test has got wrong, or None before it begins."""
        return self.validation.wrong if self.validation else None


class Unseen(SettingsView):
    key = "unseen"
    title = "report.unseen_title"
    size = (9.2, 3.0)

    def __init__(self, data: Dataset, settings: Settings) -> None:
        super().__init__(data, settings, MAIN_KNOBS)
        self.picture = OutputPicture(data.classes, self.settings)

    def compute(self, values: Values) -> Iterator[Result]:
        """Train the network on all the samples, and then once without each sample."""
        settings = apply(self.settings, values)
        for run in train_steps(self.data, settings):
            yield Result(run, None)
        for validation in leave_one_out_steps(self.data, settings, points=2):
            yield Result(run, validation)

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        """Set up two pictures of the outputs, each with a sidebar: trained on, and left out."""
        axes = figure.subplots(1, 4, width_ratios=[1.1, 1, 1.1, 1])
        titles = ["report.when_trained_on", "report.when_left_out"]
        pictures, sidebars = axes[::2], axes[1::2]
        for picture, sidebar, title in zip(pictures, sidebars, titles, strict=True):
            self.picture.frame(picture)
            picture.set_title(text(title))
            plots.readout_frame(sidebar)
        handles = [*plots.class_handles(plots.class_labels(self.data.classes)), plots.ring_handle()]
        if len(self.data) <= MOST_SPREAD and len(self.data.classes) <= 3:
            handles.append(legend_entry("plots.spread_out", ls=""))
        legend_below(figure, handles, "center", fontsize=9, handletextpad=0.3, columnspacing=1)
        return axes

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        """Draw the samples' outputs and error rate twice: when trained on, and when left out."""
        trained, trained_sidebar, left_out, left_out_sidebar = axes
        run, validation = result
        self.picture.draw(trained, run.output(self.data.X), self.data.y)
        if not run.running:
            self._read_out(trained_sidebar, "report.training_rate", run.wrong or 0)
        if validation and validation.outputs is not None:
            self.picture.draw(left_out, validation.outputs, self.data.y)
        if validation and validation.done:
            self._read_out(left_out_sidebar, "report.left_out_rate", validation.wrong or 0)

    def _read_out(self, ax: Axes, heading: str, wrong: int) -> None:
        """Write the heading, the error rate in large type, and the count of wrong samples."""
        n = len(self.data)
        count = text("views.wrong_of", wrong=wrong, n=n)
        plots.write(ax, [(0, 0.68), (0, 0.3)], [text(heading), count], size=11, centred=False)
        plots.write(
            ax, [(0, 0.45)], [f"{wrong / n:.1%}"], size=26, color=plots.POSITIVE, centred=False
        )

    def progress(self, values: Values, result: Result) -> str:
        finished = result.validation.finished if result.validation else 0
        return text("views.sweeping", finished=finished, total=len(self.data))

    def describe(self, values: Values, result: Result) -> str:
        return text(
            "report.unseen_says",
            n=len(self.data),
            trained=result.run.wrong,
            left_out=result.wrong_when_left_out,
        )

    def results(self, values: Values, result: Result) -> dict[str, str]:
        largest_class = np.bincount(np.asarray(self.data.y)).max()
        wrong_when_guessing = len(self.data) - largest_class
        return {
            text("views.network"): result.run.notation,
            text("report.training_rate"): self._rate(result.run.wrong),
            text("report.left_out_rate"): self._rate(result.wrong_when_left_out),
            text("report.guessing_rate"): self._rate(wrong_when_guessing),
        }

    def _rate(self, wrong: int | None) -> str:
        """A count of wrong samples as an error rate, such as "3/30 = 10.0%"."""
        n = len(self.data)
        return f"{wrong}/{n} = {(wrong or 0) / n:.1%}"

    def runs(self, result: Result) -> list[Run]:
        return [result.run]
