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
    data = DATA.get(values["data"])
    rows = np.column_stack([data.X, data.y]) if data else np.reshape(values["samples"], (-1, 3))
    return Sketch(rows, CLASSES)


class Demo(Drawing, RunView):
    key = "hidden_views"
    title = "lesson04.views_title"
    size = (9.2, 3.7)
    touchable = (1,)
    hint = "lesson04.views_hint"
    knobs = (
        Knob("data", "views.data", "circles", choices=SETS),
        Knob("first", "lesson04.first_hidden", 4, 1, MOST),
        Knob("second", "lesson04.second_hidden", 0, 0, MOST),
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
        sketch, pen = _sketch(values), values["pen"]
        if pen == ERASER:
            return sketch.changed_to(sketch.erased(stroke), values)
        laid = np.insert(drawing.trail(stroke, SPACING), 2, pen, axis=1)
        return sketch.changed_to(np.vstack([sketch.rows, laid])[:MOST_SAMPLES], values)

    def compute(self, values: Values) -> Iterator[Any]:
        sketch = _sketch(values)
        if sketch.lack:
            return iter([sketch])
        data = DATA.get(values["data"]) or sketch.data
        changes = {name: values[name] for name in ("eta", "alpha", "max_epochs", "seed")}
        changes["hidden"] = [size for size in (values["first"], values["second"]) if size]
        return train_steps(data, BASE.replace(single_output=len(data.classes) == 2, **changes))

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        maps, plane, sidebar = axes = figure.subplots(1, 3, width_ratios=(1.3, 1.65, 1))
        maps_frame(maps)
        boundaries.plane_frame(plane, *WINDOW, text("plots.regions"))
        names = [text("lesson04.class_name", k=name) for name in CLASSES]
        sidebar_frame(sidebar, [*plots.class_handles(names), plots.ring_handle()])
        return axes

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        (maps, plane, sidebar), sketch, wrong = axes, _sketch(values), None
        if isinstance(result, Run):
            draw_maps(maps, result)
            plots.regions(plane, partial(_scores, result, np.unique(sketch.labels)), 48)
            wrong = result.predict(sketch.X) != result.data.y
            headline = text("views.wrong_of", wrong=wrong.sum(), n=len(wrong))
            network = text("lesson04.network_is", network=result.notation)
            plots.readout(sidebar, headline, [network], verdict_colour(not wrong.any()))
        plots.samples(plane, sketch.X, sketch.labels, wrong, 5)

    def progress(self, values: Values, result: Result) -> str:
        return super().progress(values, result) if isinstance(result, Run) else ""

    def describe(self, values: Values, result: Result) -> str:
        if isinstance(result, Sketch):
            return text(result.lack)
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


def _scores(run: Run, pens: Array, points: Array) -> Array:
    """Each point's score for every class, with −1 for a class that has no samples.

    `pens` lists the classes present. A column for every class keeps the colours from shifting.
    """
    output, scores = run.output(points), np.full((len(points), len(CLASSES)), -1.0)
    scores[:, pens] = output if output.shape[1] > 1 else np.hstack([1 - output, output])
    return scores
