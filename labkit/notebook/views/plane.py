"""The picture of what a network does with its data: its decisions, or a fitted function."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.core.neuron import ACTIVATIONS, Array
from labkit.datasets.dataset import Dataset
from labkit.messages import text
from labkit.messages.wording import short
from labkit.notebook.panels import plots
from labkit.notebook.views.decision_picture import MOST_SPREAD, OutputPicture
from labkit.training.run import Run
from labkit.training.settings import DEFAULTS, Settings

MOST_SAMPLES = 300  # more would hide the regions
MOST_OUTPUTS = 2000


class Plane:
    """The picture of a network's decisions on a data set, or of the function that it has fitted.

    One or two features span a plane, which is shaded by class. No plane holds more, so then each
    sample is drawn by the network's outputs. Either way it lies in the class that it is given.
    """

    def __init__(self, data: Dataset) -> None:
        width = data.X.shape[1]
        self.by_outputs = width > 2 and data.y is not None
        self.whole, self.data = data, data
        most = MOST_OUTPUTS if self.by_outputs else MOST_SAMPLES
        if len(data) > most:
            rows = np.random.default_rng(0).choice(len(data), most, replace=False)
            self.data = data.take(np.sort(rows))
        X = self.data.X
        names = [short(name, 24) for name in data.features[:2]]
        if data.y is None:
            fitted = X[:, 0] if width == 1 else self.data.targets[:, 0]
            self.points = np.column_stack([fitted, self.data.targets[:, 0]])
            self.labels = [names[0] if width == 1 else text("plots.target"), text("plots.output")]
        elif width == 1:  # each class gets a row of its own
            self.points = np.column_stack([X, self.data.y])
            self.labels = [names[0], ""]
        else:
            self.points = X
            self.labels = names

    def frame(self, ax: Axes, settings: Settings = DEFAULTS) -> None:
        """Set up the axes for the data: its plane, its curve to fit, or the network's outputs."""
        if self.by_outputs:
            return OutputPicture(self.data.classes, settings).frame(ax)
        low, high = self.points.min(axis=0), self.points.max(axis=0)
        margin = np.where(high > low, 0.12 * (high - low), 1)
        (left, bottom), (right, top) = low - margin, high + margin
        ax.set(xlim=(left, right), ylim=(bottom, top), xlabel=self.labels[0], ylabel=self.labels[1])
        ax.set_title(text("plots.fit" if self.data.y is None else "plots.regions"))
        ax.locator_params(nbins=5)
        if not self.labels[1]:
            ax.set_yticks([])

    def legend(self) -> list[Line2D]:
        """The legend's entries: one for each class, or else for the targets and the outputs."""
        if self.data.y is None:
            dots = Line2D([], [], marker="o", ls="", ms=4, label=text("plots.target"))
            return [dots, Line2D([], [], color=plots.NEGATIVE, label=text("plots.output"))]
        return [*plots.class_handles(plots.class_labels(self.data.classes)), plots.ring_handle()]

    def note(self) -> str:
        """A note for the legend if only some samples are drawn, or if they are moved apart."""
        if self.data is not self.whole:
            return text("plots.subset", shown=len(self.data), total=len(self.whole))
        if self.by_outputs and len(self.data) <= MOST_SPREAD:
            return text("plots.spread_out")
        return ""

    def add_legend(self, figure: Figure, others: Sequence[Line2D] = ()) -> None:
        """Add the legend in one row below the figure or, if crowded, one above and one below."""
        handles = [*others, *self.legend()]
        note = [Line2D([], [], ls="", label=self.note())]
        crowded = sum(len(str(h.get_label()).encode()) + 5 for h in handles + note) > 150
        rows = {"upper": handles, "lower": note} if crowded else {"lower": handles + note}
        for side, row in rows.items():
            place: Any = {"loc": f"outside {side} center", "ncols": len(row), "borderpad": 0}
            figure.legend(handles=row, handletextpad=0.3, columnspacing=1, fontsize=9, **place)

    def draw(self, ax: Axes, run: Run) -> None:
        """Draw the samples, and what the run's network makes of them."""
        if self.data.y is None:
            return self._draw_fit(ax, run)
        if self.by_outputs:
            picture = OutputPicture(self.data.classes, run.settings)
            return picture.draw(ax, run.output(self.data.X), self.data.y)

        def scores(points: Array) -> Array:
            output = run.output(points[:, : self.data.X.shape[1]])
            if output.shape[1] > 1:
                return output
            f = ACTIVATIONS[run.settings.output_activation]
            return np.column_stack([np.full(len(output), (f.low + f.high) / 2), output])

        plots.regions(ax, scores)
        wrong = run.predict(self.data.X) != self.data.y
        plots.samples(ax, self.points, self.data.y, wrong, size=6 if len(self.data) < 100 else 4)

    def _draw_fit(self, ax: Axes, run: Run) -> None:
        """Draw the targets as dots, and the network's outputs as a curve or as dashes."""
        ax.plot(*self.points.T, "o", ms=3.5, color=plots.POSITIVE)
        if self.data.X.shape[1] == 1:
            x = np.linspace(*ax.get_xlim(), 200)
            ax.plot(x, run.output(x[:, None])[:, 0], color=plots.NEGATIVE)
        else:
            ax.plot(self.points[:, 0], run.output(self.data.X)[:, 0], "_", color=plots.NEGATIVE)
