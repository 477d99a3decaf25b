"""Handwritten digits: how many are misread and which, and a pad to write one on."""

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
from labkit.course.shared.geometry import UNIT_SQUARE
from labkit.course.shared.kit import (
    INK,
    KNOBS,
    SEED,
    Dataset,
    Knob,
    Run,
    Settings,
    Stroke,
    Validation,
    Values,
    apply,
    holdout_steps,
    load,
    plots,
    split,
    text,
)
from labkit.course.shared.readings import write_readings

EPOCH_LIMITS = (1, 3, 10, 30, 100)  # the stops of the slider for N
ROWS, COLUMNS = 4, 6  # of the gallery of misread digits
WIDTH, HEIGHT = 10, 13  # of one digit's place in the gallery, in the digits' pixels
DARKEST = 16  # the grey value of a fully inked pixel
# Left, bottom, width and height. The places are fixed, so that the pad stays under the pen when the
# first stroke brings other pictures beside it.
PLACES = {
    "pad": (0.005, 0.02, 0.325, 0.88),
    "sidebar": (0.8, 0.02, 0.2, 0.95),
    "gallery": (0.35, 0.02, 0.43, 0.88),
    "seen": (0.345, 0.25, 0.17, 0.46),
    "outputs": (0.555, 0.1, 0.225, 0.8),
}


@lru_cache(2)
def _parts(seed: int) -> tuple[Dataset, Dataset]:
    """The training pool and the test set into which this seed splits the digits."""
    return split(load("digits"), seed=seed)


def _paint(ax: Axes, images: Array, corners: Array) -> None:
    """Draw 8 × 8 images, each with its top left corner at its row of `corners`."""
    ink = images.reshape(-1, 8, 8) / DARKEST
    image, y, x = np.nonzero(ink)
    pixel_corners = corners[image] + np.column_stack([x, y])
    squares = pixel_corners[:, None] + UNIT_SQUARE
    brightness = 1 - ink[image, y, x]
    greys = np.column_stack([brightness] * 3)  # as red, green and blue
    ax.add_collection(PolyCollection(squares, facecolors=greys, antialiased=False), autolim=False)


def _outputs(values: Values, result: Validation) -> Array:
    """The network's answer to what is written on the pad."""
    return result.runs[-1].output(grey_values(values["pen"]))


def _square_frame(ax: Axes, side: int, title: str) -> None:
    """Set up a boxed square of `side` units each way, with y running downwards."""
    ax.set(xlim=(0, side), ylim=(side, 0), xticks=[], yticks=[], aspect="equal", title=title)
    ax.spines[:].set_visible(True)


def _draw_gallery(ax: Axes, run: Run, test: Dataset) -> None:
    """Draw the first misread test digits, each labelled "true digit → digit read"."""
    decided, true = run.predict(test.X), np.ravel(test.y)
    misread = np.flatnonzero(decided != true)[: ROWS * COLUMNS]
    row, column = np.divmod(np.arange(len(misread)), COLUMNS)
    corners = np.column_stack([column * WIDTH, row * HEIGHT])
    _paint(ax, test.X[misread], corners)
    labels = [f"{true[k]} → {decided[k]}" for k in misread]
    plots.write(ax, corners + np.array([4, 10]), labels, size=9.5, color=held_out.HELD_OUT["color"])


def _draw_reading(axes: dict[str, Axes], values: Values, result: Validation) -> None:
    """Draw the student's digit, its 8 × 8 image, the ten outputs, and the digit that is read."""
    for line in values["pen"]:
        axes["pad"].plot(*np.transpose(line), color=INK, linewidth=7, solid_capstyle="round")
    _paint(axes["seen"], grey_values(values["pen"]), np.zeros((1, 2)))
    o = _outputs(values, result)
    colours: Any = [plots.tint(plots.POSITIVE, 1 if output == o.max() else 0.4) for output in o]
    axes["outputs"].vlines(range(10), 0, o, colors=colours, linewidth=11)
    if result.done:
        sidebar = axes["sidebar"]
        plots.write(sidebar, [(0.5, 0.9)], [text("lesson07.read_as")], size=11)
        plots.write(sidebar, [(0.5, 0.58)], [str(o.argmax())], size=110, color=plots.POSITIVE)
        plots.write(sidebar, [(0.5, 0.24)], [text("lesson07.with_output", output=o.max())], size=14)


class Demo(held_out.HeldOutView):
    """The digits panel. Its records keep no run, having no room for each seed's training set."""

    key = "digits"
    title = "lesson07.digits_title"
    size = (9.2, 3.4)
    touchable = (0,)
    hint = "lesson07.pad_hint"
    knobs = (
        Knob("each", "lesson07.each", 120, stops=(1, 2, 5, 10, 20, 50, 120)),
        replace(KNOBS["hidden"], default=16),
        replace(KNOBS["max_epochs"], default=30, stops=EPOCH_LIMITS),
        Knob("pen", "lesson07.pen", (), view_only=True, drawn=True),
        Knob("clear", "lesson07.clear", 0, view_only=True, lottery=True),
        SEED,
    )

    def compute(self, values: Values) -> Iterator[Validation]:
        """Train on so many random samples of each digit, and test on the digits held out."""
        pool, test = _parts(values["seed"])
        order = np.random.default_rng(values["seed"]).permutation(len(pool))
        rows = [order[pool.y[order] == digit][: values["each"]] for digit in range(10)]
        settings = apply(Settings(epsilon=0), values)
        return holdout_steps(pool.take(np.concatenate(rows)), test, settings, points=15)

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """Add the stroke to the writing on the pad, as at most 60 evenly spaced points."""
        if not stroke.has_moved:
            return {}
        line = along(stroke.points, min(60, 2 * len(stroke.points))).round(3)
        return {"pen": (*values["pen"], tuple(map(tuple, line.tolist())))}

    def adjust(self, before: Values, after: Values) -> Values:
        """Empty the pad when Clear is pressed, which gives its knob a number other than 0."""
        return {"pen": (), "clear": 0} if after["clear"] else {}

    def hidden_knobs(self, values: Values) -> tuple[str, ...]:
        return ("seed",)

    def layout(self, values: Values, result: Validation) -> bool:
        """Whether the pad has writing. If so its reading stands beside it, else the gallery."""
        return bool(values["pen"])

    def frame(self, figure: Figure, values: Values, result: Validation) -> Any:
        """Set up the pad and the sidebar. Between them goes the pad's reading, or the gallery."""
        figure.set_layout_engine("none")
        beside = ["seen", "outputs"] if values["pen"] else ["gallery"]
        axes = {name: figure.add_axes(PLACES[name]) for name in ["pad", "sidebar", *beside]}
        _square_frame(axes["pad"], 1, text("lesson07.pad"))
        plots.readout_frame(axes["sidebar"])
        if values["pen"]:
            _square_frame(axes["seen"], 8, text("lesson07.seen"))
            axes["outputs"].set(xlim=(-0.6, 9.6), ylim=(0, 1), xticks=range(10))
            axes["outputs"].set_title(text("lesson07.ten_outputs"))
            axes["outputs"].tick_params(axis="x", labelsize=11)
        else:
            gallery = axes["gallery"]
            gallery.set(xlim=(-1, COLUMNS * WIDTH - 1), ylim=(ROWS * HEIGHT, -1), aspect="equal")
            gallery.set_title(text("lesson07.gallery"))
            gallery.set_axis_off()
        return axes

    def draw(self, axes: Any, values: Values, result: Validation) -> None:
        """Show how the student's digit is read or, if the pad is empty, the misread test digits."""
        if values["pen"]:
            _draw_reading(axes, values, result)
            return
        _, test = _parts(values["seed"])
        _draw_gallery(axes["gallery"], result.runs[-1], test)
        if result.done:
            write_readings(axes["sidebar"], *held_out.readings(result))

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
        """The settings' columns, without the pen's strokes, which the record's figure shows."""
        knobs = [knob for knob in self.knobs if not knob.view_only]
        return {text(knob.label): knob.show(values[knob.name]) for knob in knobs}

    def results(self, values: Values, result: Validation) -> dict[str, str]:
        columns = held_out.columns(result)
        if values["pen"]:
            columns[text("lesson07.read_as")] = str(_outputs(values, result).argmax())
        return columns
