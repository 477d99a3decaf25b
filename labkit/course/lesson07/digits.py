"""Handwritten digits: how many are misread, as what, and which."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from labkit.course.lesson07 import held_out
from labkit.datasets.loading import load
from labkit.messages import text
from labkit.notebook.panels.experiment import SEED, Experiment, Values
from labkit.notebook.records.record import Curve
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


class Demo(Experiment):
    """It keeps no run: a record has no room for the training samples, which each seed redraws."""

    key = "digits"
    title = "lesson07.digits_title"
    size = (9.2, 3.2)
    knobs = (
        Knob("each", "lesson07.each", 120, stops=(1, 2, 5, 10, 20, 50, 120)),
        replace(KNOBS["hidden"], default=16),
        Knob("max_epochs", KNOBS["max_epochs"].label, 30, stops=LIMITS),
        SEED,
    )

    def __init__(self) -> None:
        self.data = load("digits")

    def compute(self, values: Values) -> Iterator[Validation]:
        pool, test = split(self.data, seed=values["seed"])
        order = np.random.default_rng(values["seed"]).permutation(len(pool))
        rows = [order[pool.y[order] == digit][: values["each"]] for digit in range(10)]
        settings = apply(Settings(epsilon=0), values)
        return holdout_steps(pool.take(np.concatenate(rows)), test, settings, points=15)

    def frame(self, figure: Figure, values: Values, result: Validation) -> Any:
        rates, confusion, gallery = axes = figure.subplots(1, 3, width_ratios=(0.9, 0.95, 1.3))
        held_out.rates_frame(rates, LIMITS[-1])
        plots.confusion_frame(confusion, self.data.classes)
        confusion.set_title(text("lesson07.test_confusion"))
        gallery.set(xlim=(-1, COLUMNS * WIDTH - 1), ylim=(ROWS * HEIGHT, -1), aspect="equal")
        gallery.set_title(text("lesson07.gallery"))
        gallery.set_axis_off()
        figure.legend(handles=held_out.handles(), loc="outside lower center", ncols=2)
        return axes

    def draw(self, axes: Any, values: Values, result: Validation) -> None:
        rates, confusion, gallery = axes
        run, test = result.runs[-1], split(self.data, seed=values["seed"])[1]
        held_out.pair(rates, result.epochs, *held_out.rates(result))
        plots.confusion(confusion, run.confusion(test))
        decided = run.predict(test.X)
        misread = np.flatnonzero(decided != test.y)[: ROWS * COLUMNS]
        row, column = np.divmod(np.arange(len(misread)), COLUMNS)
        corners = np.column_stack([column * WIDTH, row * HEIGHT])
        ink = test.X[misread].reshape(-1, 8, 8) / DARKEST
        image, y, x = np.nonzero(ink)
        squares = (corners[image] + np.column_stack([x, y]))[:, None] + PIXEL
        greys = (1 - ink[image, y, x])[:, None].repeat(3, axis=1)
        gallery.add_collection(PolyCollection(squares, facecolors=greys, antialiased=False))
        labels = [f"{test.y[k]} → {decided[k]}" for k in misread]
        plots.write(gallery, corners + np.array([4, 10]), labels, 8.5, plots.NEGATIVE)

    def describe(self, values: Values, result: Validation) -> str:
        run = result.runs[-1]
        return text(
            "lesson07.digits_says",
            network=run.notation,
            trained=len(run.data),
            epochs=run.epochs,
            training=run.error_rate,
            wrong=result.wrong,
            tested=result.tested,
            rate=result.error_rate,
        )

    def results(self, values: Values, result: Validation) -> dict[str, str]:
        return held_out.columns(result)

    def curve(self, values: Values, result: Validation) -> Curve:
        return held_out.curve(result)
