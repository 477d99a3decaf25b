"""Handwritten digits: how many are misread, as what and which, and a pad to write one on."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from labkit.core.neuron import Array
from labkit.course.lesson07 import held_out
from labkit.course.lesson07.handwriting import along, grey_values
from labkit.datasets.dataset import Dataset
from labkit.datasets.loading import load
from labkit.messages import text
from labkit.notebook.panels.canvas import INK
from labkit.notebook.panels.experiment import SEED, Stroke, Values
from labkit.notebook.views import plots
from labkit.notebook.views.training import apply
from labkit.training.knob import Knob
from labkit.training.settings import KNOBS, Settings
from labkit.training.validation import Validation, holdout_steps, split

LIMITS = (1, 3, 10, 30, 100)
ROWS, COLUMNS = 3, 6  # of the gallery
WIDTH, HEIGHT = 10, 13  # of a place in it, in the digits' pixels
PIXEL = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
DARKEST = 16


@lru_cache(2)
def _parts(seed: int) -> tuple[Dataset, Dataset]:
    return split(load("digits"), seed=seed)


def _paint(ax: Axes, images: Array, corners: Array) -> None:
    ink = images.reshape(-1, 8, 8) / DARKEST
    image, y, x = np.nonzero(ink)
    squares = (corners[image] + np.column_stack([x, y]))[:, None] + PIXEL
    greys = (1 - ink[image, y, x])[:, None].repeat(3, axis=1)
    ax.add_collection(PolyCollection(squares, facecolors=greys, antialiased=False), autolim=False)


def _outputs(values: Values, result: Validation) -> Array:
    """The network's answer to what is written on the pad."""
    return result.runs[-1].output(grey_values(values["pen"]))


class Demo(held_out.HeldOutView):
    """It keeps no run: a record has no room for the training samples, which each seed redraws."""

    key = "digits"
    title = "lesson07.digits_title"
    size = (9.2, 5.0)
    touchable = (3,)
    hint = "lesson07.pad_hint"
    knobs = (
        Knob("each", "lesson07.each", 120, stops=(1, 2, 5, 10, 20, 50, 120)),
        replace(KNOBS["hidden"], default=16),
        replace(KNOBS["max_epochs"], default=30, stops=LIMITS),
        Knob("pen", "lesson07.pen", (), view_only=True, drawn=True),
        SEED,
    )

    def compute(self, values: Values) -> Iterator[Validation]:
        pool, test = _parts(values["seed"])
        order = np.random.default_rng(values["seed"]).permutation(len(pool))
        rows = [order[pool.y[order] == digit][: values["each"]] for digit in range(10)]
        settings = apply(Settings(epsilon=0), values)
        return holdout_steps(pool.take(np.concatenate(rows)), test, settings, points=15)

    def touch(self, values: Values, stroke: Stroke) -> Values:
        if stroke.is_tap:
            return {"pen": ()}
        line = along(stroke.points, min(60, 2 * len(stroke.points))).round(3)
        return {"pen": (*values["pen"], tuple(map(tuple, line.tolist())))}

    def frame(self, figure: Figure, values: Values, result: Validation) -> Any:
        axes = figure.subplots(2, 3, width_ratios=(0.9, 0.95, 1.3), height_ratios=(1.15, 1)).ravel()
        rates, confusion, gallery, pad, seen, outputs = axes
        held_out.rates_frame(rates, self.layout(values, result))
        figure.legend(handles=held_out.handles(), loc="outside upper left", ncols=2, borderpad=0)
        plots.confusion_frame(confusion, result.runs[0].data.classes)
        confusion.set_title(text("lesson07.test_confusion"))
        gallery.set(xlim=(-1, COLUMNS * WIDTH - 1), ylim=(ROWS * HEIGHT, -1), aspect="equal")
        gallery.set_title(text("lesson07.gallery"))
        gallery.set_axis_off()
        for ax, side, title in (pad, 1, "lesson07.pad"), (seen, 8, "lesson07.seen"):
            ax.set(xlim=(0, side), ylim=(side, 0), xticks=[], yticks=[], aspect="equal")
            ax.set_title(text(title))
            ax.spines[:].set_visible(True)
        outputs.set(xlim=(-0.6, 9.6), ylim=(0, 1), xticks=range(10), ylabel=text("plots.output"))
        outputs.set_title(text("lesson07.ten_outputs"))
        return axes

    def draw(self, axes: Any, values: Values, result: Validation) -> None:
        rates, confusion, gallery, pad, seen, outputs = axes
        run, test = result.runs[-1], _parts(values["seed"])[1]
        held_out.pair(rates, result.epochs, *held_out.rates(result))
        plots.confusion(confusion, run.confusion(test))
        decided = run.predict(test.X)
        misread = np.flatnonzero(decided != test.y)[: ROWS * COLUMNS]
        row, column = np.divmod(np.arange(len(misread)), COLUMNS)
        corners = np.column_stack([column * WIDTH, row * HEIGHT])
        _paint(gallery, test.X[misread], corners)
        labels = [f"{test.y[k]} → {decided[k]}" for k in misread]
        plots.write(gallery, corners + np.array([4, 10]), labels, 8.5, plots.NEGATIVE)
        for line in values["pen"]:
            pad.plot(*np.transpose(line), color=INK, linewidth=4, solid_capstyle="round")
        if values["pen"]:
            _paint(seen, grey_values(values["pen"]), np.zeros((1, 2)))
            o = _outputs(values, result)
            colours = [plots.tint(plots.POSITIVE, 1 if top else 0.4) for top in o == o.max()]
            outputs.vlines(range(10), 0, o, colors=colours, linewidth=16)

    def describe(self, values: Values, result: Validation) -> str:
        run = result.runs[-1]
        words = text(
            "lesson07.digits_says",
            network=run.notation,
            trained=len(run.data),
            epochs=run.epochs,
            training=run.error_rate,
            wrong=result.wrong,
            tested=result.tested,
            rate=result.error_rate,
        )
        if not values["pen"]:
            return words
        o = _outputs(values, result)
        return text("lesson07.pad_says", words=words, digit=o.argmax(), output=o.max())

    def shown(self, values: Values) -> dict[str, str]:
        pen = text("lesson07.pen")
        return {k: v for k, v in super().shown(values).items() if values["pen"] or k != pen}

    def results(self, values: Values, result: Validation) -> dict[str, str]:
        columns = held_out.columns(result)
        if values["pen"]:
            columns[text("lesson07.read_as")] = str(_outputs(values, result).argmax())
        return columns
