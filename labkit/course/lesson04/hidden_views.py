"""A trained network with a map of the plane for every hidden unit, on data that can be drawn."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.core.neuron import Array
from labkit.course.lesson04.unit_maps import MOST, WINDOW, draw_maps, maps_frame
from labkit.course.shared import boundaries, drawing
from labkit.course.shared.drawing import DRAWN, ERASER, Drawing, Sketch
from labkit.course.shared.kit import (
    KNOBS,
    SEED,
    Knob,
    Run,
    RunView,
    Settings,
    Stroke,
    Values,
    circles,
    plots,
    spirals,
    text,
    train_steps,
)
from labkit.course.shared.sidebar import sidebar_frame, verdict_colour

DATA = {"circles": circles(120), "spirals": spirals(120)}
BASE = Settings(alpha=0.8, epsilon=0.002, activation="tanh", standardize=False)
CLASSES = ("1", "2", "3")
SETS = {"circles": "lesson04.circles", "spirals": "lesson04.spirals", DRAWN: "shared.drawn"}
MOST_SAMPLES, SPACING = 300, 0.13
Result = Run | Sketch  # a sketch while there is too little to train on


def _sketch(values: Values) -> Sketch:
    """The samples that the knob "data" selects: a ready-made set, or the student's own."""
    if values["data"] == DRAWN:
        return Sketch(np.reshape(values["samples"], (-1, 3)), CLASSES)
    data = DATA[values["data"]]
    return Sketch(np.column_stack([data.X, data.y]), CLASSES)


class Demo(Drawing, RunView):
    key = "hidden_views"
    title = "lesson04.views_title"
    size = (9.2, 3.7)
    touchable = (1,)
    hint = "lesson04.views_hint"
    knobs = (
        Knob("data", "views.data", "circles", choices=SETS),
        Knob("first", "lesson04.first_hidden", 4, low=1, high=MOST),
        Knob("second", "lesson04.second_hidden", 0, low=0, high=MOST),
        replace(KNOBS["eta"], default=0.03),
        replace(KNOBS["alpha"], default=BASE.alpha),
        replace(KNOBS["max_epochs"], default=3000),
        SEED,
        drawing.pen_knob("lesson04.pen_1", "lesson04.pen_2", "lesson04.pen_3"),
        drawing.SAMPLES,
    )
    presets = {
        "lesson04.too_few": {"first": 2},
        "lesson04.spirals_flat": {"data": "spirals", "first": 8},
        "lesson04.spirals_deep": {"data": "spirals", "first": 5, "second": 5},
        "shared.blank": drawing.BLANK,
    }

    def hidden_knobs(self, values: Values) -> list[str]:
        return ["eta", "alpha"]

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """Erase the samples under the stroke, or lay new ones of the pen's class along it."""
        sketch, pen = _sketch(values), values["pen"]
        if pen == ERASER:
            return sketch.changed_to(sketch.erased(stroke), values)
        places = drawing.trail(stroke, SPACING)
        new_rows = np.column_stack([places, np.full(len(places), pen)])
        return sketch.changed_to(np.vstack([sketch.rows, new_rows])[:MOST_SAMPLES], values)

    def compute(self, values: Values) -> Iterator[Any]:
        """Train a network on the samples. If there are too few classes, yield just the samples."""
        sketch = _sketch(values)
        if not sketch.can_be_trained_on:
            return iter([sketch])
        data = sketch.data if values["data"] == DRAWN else DATA[values["data"]]
        changes = {name: values[name] for name in ("eta", "alpha", "max_epochs", "seed")}
        changes["hidden"] = [size for size in (values["first"], values["second"]) if size > 0]
        return train_steps(data, BASE.replace(single_output=len(data.classes) == 2, **changes))

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        """Set up the hidden units' maps, the plane of the samples, and the sidebar."""
        maps, plane, sidebar = axes = figure.subplots(1, 3, width_ratios=(1.3, 1.65, 1))
        maps_frame(maps)
        boundaries.plane_frame(plane, *WINDOW, text("plots.regions"))
        names = [text("lesson04.class_name", k=name) for name in CLASSES]
        sidebar_frame(sidebar, [*plots.class_handles(names), plots.ring_handle()])
        return axes

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        """Draw the samples and, once there is a network, its regions and its hidden units' maps."""
        maps, plane, sidebar = axes
        sketch = _sketch(values)
        wrong = None
        if isinstance(result, Run):
            draw_maps(maps, result)
            plots.regions(plane, partial(_scores, result, np.unique(sketch.labels)), grid=48)
            wrong = result.predict(sketch.X) != result.data.y
            headline = text("views.wrong_of", wrong=wrong.sum(), n=len(wrong))
            network = text("lesson04.network_is", network=result.notation)
            plots.readout(sidebar, headline, [network], verdict_colour(not wrong.any()))
        plots.samples(plane, sketch.X, sketch.labels, wrong, size=5)

    def progress(self, values: Values, result: Result) -> str:
        return super().progress(values, result) if isinstance(result, Run) else ""

    def describe(self, values: Values, result: Result) -> str:
        if isinstance(result, Sketch):
            return text(result.why_untrainable)
        count = len(result.data)
        facts = {"network": result.notation, "epochs": result.epochs, "wrong": result.wrong}
        words = text("lesson04.views_state", count=count, error=result.error, **facts)
        return words if count < MOST_SAMPLES else text("shared.full", words=words, most=count)

    def results(self, values: Values, result: Result) -> dict[str, str]:
        return super().results(values, result) if isinstance(result, Run) else {}

    def curve(self, values: Values, result: Result) -> Any:
        return super().curve(values, result) if isinstance(result, Run) else None

    def runs(self, result: Result) -> list[Run]:
        return [result] if isinstance(result, Run) else []


def _scores(run: Run, present: Array, points: Array) -> Array:
    """Each point's score for every class, with −1 for a class that has no samples.

    `present` lists those that have some. A column for every class keeps the colours from shifting.
    """
    output = run.output(points)
    if output.shape[1] == 1:  # a single output stands for the second of two classes
        output = np.hstack([1 - output, output])
    scores = np.full((len(points), len(CLASSES)), -1.0)
    scores[:, present] = output
    return scores
