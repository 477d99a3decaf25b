"""The picture of what a network does with its data: regions on a plane, or a fitted function."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from labkit.core.neuron import ACTIVATIONS, Array
from labkit.datasets.dataset import Dataset
from labkit.messages import text
from labkit.notebook.panels.canvas import INK
from labkit.notebook.views import plots
from labkit.training.run import Run

MOST_SAMPLES = 300


class Plane:
    """With three or more features, the plane through the mean along the two principal axes of
    the standardised data. The samples lie off it, so rings show the network's real mistakes."""

    def __init__(self, data: Dataset) -> None:
        self.whole, self.data = data, data
        if len(data) > MOST_SAMPLES:
            rows = np.random.default_rng(0).choice(len(data), MOST_SAMPLES, replace=False)
            self.data = data.take(np.sort(rows))
        X, width = self.data.X, data.X.shape[1]
        self.sliced = width > 2 and data.y is not None
        self.origin, self.basis = np.zeros(width), np.eye(2, width)
        self.labels = [*(plots.short(name, 24) for name in data.features[:2]), ""][:2]
        if data.y is None:
            fitted = X[:, 0] if width == 1 else self.data.targets[:, 0]
            self.points = np.column_stack([fitted, self.data.targets[:, 0]])
            self.labels = [self.labels[0] if width == 1 else text("plots.target"), ""]
            self.labels[1] = text("plots.output")
        elif self.sliced:
            self.origin, spread = X.mean(axis=0), np.where(np.ptp(X, axis=0), X.std(axis=0), 1)
            scaled = (X - self.origin) / spread
            _, lengths, axes = np.linalg.svd(scaled, full_matrices=False)
            self.basis, self.points = axes[:2] * spread, scaled @ axes[:2].T
            shares = lengths**2 / (np.sum(lengths**2) or 1)
            self.labels = [text("plots.component", k=k + 1, share=shares[k]) for k in (0, 1)]
        else:  # with one feature, each class gets a row of its own
            self.points = X if width == 2 else np.column_stack([X, self.data.y])

    def frame(self, ax: Axes) -> None:
        low, high = self.points.min(axis=0), self.points.max(axis=0)
        margin = np.where(high > low, 0.12 * (high - low), 1)
        (left, bottom), (right, top) = low - margin, high + margin
        title = "plots.slice" if self.sliced else "plots.regions"
        ax.set(xlim=(left, right), ylim=(bottom, top), xlabel=self.labels[0], ylabel=self.labels[1])
        ax.set_title(text("plots.fit" if self.data.y is None else title))
        ax.locator_params(nbins=5)
        if not self.labels[1]:
            ax.set_yticks([])

    def legend(self) -> list[Line2D]:
        if self.data.y is None:
            dots = Line2D([], [], marker="o", ls="", ms=4, label=text("plots.target"))
            return [dots, Line2D([], [], color=plots.NEGATIVE, label=text("plots.output"))]
        ring = Line2D(
            [], [], marker="o", ms=9, mfc="none", mec=INK, ls="", label=text("plots.wrong")
        )
        return [*plots.class_handles(self.data.classes[:10]), ring]

    def note(self) -> str:
        """How to read the picture, where that is not plain."""
        notes = [text("plots.off_plane")] * self.sliced
        if self.data is not self.whole:
            notes.append(text("plots.subset", shown=len(self.data), total=len(self.whole)))
        return " ".join(notes)

    def draw(self, ax: Axes, run: Run) -> None:
        if self.data.y is None:
            return self._draw_fit(ax, run)

        def scores(points: Array) -> Array:
            output = run.output(self.origin + points @ self.basis)
            if output.shape[1] > 1:
                return output
            f = ACTIVATIONS[run.settings.output_activation]
            return np.column_stack([np.full(len(output), (f.low + f.high) / 2), output])

        plots.regions(ax, scores, plots.GRID if len(self.origin) < 20 else 36)
        wrong = run.predict(self.data.X) != self.data.y
        plots.samples(ax, self.points, self.data.y, wrong, size=6 if len(self.data) < 100 else 4)

    def _draw_fit(self, ax: Axes, run: Run) -> None:
        ax.plot(*self.points.T, "o", ms=3.5, color=plots.POSITIVE)
        if len(self.origin) == 1:
            x = np.linspace(*ax.get_xlim(), 200)
            ax.plot(x, run.output(x[:, None])[:, 0], color=plots.NEGATIVE)
        else:
            ax.plot(self.points[:, 0], run.output(self.data.X)[:, 0], "_", color=plots.NEGATIVE)
