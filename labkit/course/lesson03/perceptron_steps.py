"""The perceptron's updates, one at a time, in the plane of the inputs and that of the weights."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.core.neuron import Array, net, with_bias
from labkit.core.perceptron import PerceptronStep, mistaken, perceptron_steps
from labkit.course.lesson03 import learning
from labkit.course.shared import boundaries, drawing, neuron
from labkit.course.shared.drawing import DRAWN, ERASER, Drawing, Sketch
from labkit.course.shared.neuron import CORNERS, GATES
from labkit.messages import text
from labkit.messages.numbers import factor, number, products, vector
from labkit.notebook.panels.canvas import GREY, INK
from labkit.notebook.panels.experiment import END, SEED, STEP, Stroke, Values
from labkit.notebook.views import plots
from labkit.training.knob import Knob
from labkit.training.settings import KNOBS

DATA = {"cloud": "lesson03.cloud"} | {gate: f"shared.gate_{gate}" for gate in GATES}
ARROWS = {"lesson03.old": GREY, "lesson03.change": plots.colour(2), "lesson03.new": INK}
CLASSES = ("+1", "−1")
WINDOW = (-0.6, 1.6)
MOST_SAMPLES = 40
EPOCHS_A_RESULT = 20
TWO_ROWS = (*((x, 1.0, 0) for x in (0.0, 0.5, 1.0)), *((x, 0.0, 1) for x in (0.0, 0.2, 0.8, 1.0)))


@dataclass(frozen=True)
class Result(Sketch):
    epochs: int
    updates: list[PerceptronStep]
    weights: Array  # a row for the start, and one for each update

    @property
    def y(self) -> Array:
        return 1.0 - 2 * self.labels

    @property
    def wrong(self) -> Array:
        """For each row of `weights`, the samples with y·net ≤ 0."""
        return mistaken(self.y, net(self.X, self.weights.T).T)

    @property
    def gap(self) -> float:
        """The width of the widest empty strip between the classes, or 0 if no line parts them.

        Such a strip runs along, or square to, the line through two of the samples.
        """
        joins = (self.X[:, None] - self.X).reshape(-1, 2)
        joins = joins[joins.any(axis=1)]
        across = np.vstack([joins, joins[:, ::-1] * (1, -1)])
        heights = self.X @ across.T / np.hypot(*across.T)
        widths = heights[self.y > 0].min(axis=0) - heights[self.y < 0].max(axis=0)
        return round(widths.max(initial=0), 9)


def _sketch(values: Values) -> Sketch:
    if values["data"] == DRAWN:
        return Sketch(np.reshape(values["samples"], (-1, 3)).astype(float), CLASSES)
    if values["data"] == "cloud":
        X, y, _ = learning.strip(0.12, 20, values["seed"])
        X = (X + 0.5).round(2)  # off the origin, so that the bias has work to do
    else:
        X, y = CORNERS, np.array(GATES[values["data"]])
    return Sketch(np.column_stack([X, y <= 0]), CLASSES)


class Demo(Drawing):
    key = "perceptron_steps"
    title = "lesson03.steps_title"
    size = (9.2, 2.9)
    pace = 900
    glance = 0.005
    touchable = (0,)
    hint = "lesson03.steps_hint"

    def __init__(self, data: str = "cloud") -> None:
        self.knobs = (
            Knob("data", "lesson03.data", data, choices=DATA | {DRAWN: "shared.drawn"}),
            learning.PERCEPTRON_ETA,
            learning.START_SIZE,
            KNOBS["mode"],
            Knob("max_epochs", "settings.max_epochs", 5 if data == "xor" else 100, 1, 500),
            SEED,
            drawing.pen_knob("lesson03.pen_plus", "lesson03.pen_minus"),
            drawing.SAMPLES,
            STEP,
        )
        self.presets = {
            "lesson03.cycle": {"step": 4},
            "lesson03.patience": {"max_epochs": 200, "start": 2.0, "step": END},
            "lesson03.stall": {"mode": "batch", "step": END},
        } if data == "xor" else {
            "lesson03.to_the_end": {"step": END},
            "lesson03.small_steps": {"eta": 0.03125, "step": END},
            "lesson03.far_start": {"eta": 0.03125, "start": 5.0, "step": END},
            "lesson03.learn_and": {"data": "and", "step": 0},
            "lesson03.two_rows": {"data": DRAWN, "samples": TWO_ROWS, "step": END},
            "shared.blank": drawing.BLANK,
        }  # fmt: skip

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """Move the sample under the pen, or else put down a new one and move that."""
        sketch, pen = _sketch(values), values["pen"]
        rows, held = sketch.rows, stroke.grabs(sketch.X)
        if pen == ERASER:
            rows = sketch.erased(stroke)
        elif held is None:
            rows = np.vstack([rows, [*stroke.points[-1], pen]])[:MOST_SAMPLES]
        else:
            rows, moved = rows.copy(), stroke.points[-1] - stroke.points[0]
            rows[held, :2] = np.clip(rows[held, :2] + moved, *WINDOW)
        return {**sketch.changed_to(rows, values), "step": END}

    def compute(self, values: Values) -> Iterator[Result]:
        sketch, epoch = _sketch(values), 0
        updates: list[PerceptronStep] = []
        start = learning.random_start((3,), values["start"], values["seed"])
        rule = values["eta"], values["mode"], 0 if sketch.lack else values["max_epochs"]

        def so_far() -> Result:
            weights = np.array([start, *(step.weights for step in updates)])
            return Result(sketch.rows, CLASSES, epoch, updates[:], weights)

        for step in perceptron_steps(with_bias(sketch.X), so_far().y, start, *rule):
            if step.epoch > epoch > 0 and epoch % EPOCHS_A_RESULT == 0:
                yield so_far()
            epoch = step.epoch
            updates += [step] * step.wrong
        yield so_far()

    def last_step(self, values: Values, result: Result) -> int:
        return len(result.updates)

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        plane, space, history = axes = figure.subplots(1, 3, width_ratios=(1.25, 0.9, 1))
        boundaries.plane_frame(plane, *WINDOW, text("lesson03.plane"), ["y = +1", "y = −1"])
        space.set(xlim=(-1.15, 1.15), ylim=(-1.15, 1.15), aspect="equal")
        space.set_xticks((-1, 0, 1), [" ", "0", " "])  # `draw` writes the scale
        space.set_yticks((-1, 0, 1), ["", "0", ""])
        space.set(xlabel="w₁", ylabel="w₂", title=text("lesson03.space"))
        space.grid()
        handles = [Line2D([], [], color=shade, label=text(key)) for key, shade in ARROWS.items()]
        boundaries.side_legend(space, handles, handlelength=1)
        learning.history_frame(history, text("lesson03.mistaken"), text("plots.updates"))
        return axes

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        plane, space, history = axes
        k = values["step"]
        if result.lack:
            return boundaries.target_samples(plane, result.X, result.y, size=9)
        boundaries.boundary(plane, result.weights[k])
        reach = np.abs(result.weights[: k + 1, 1:]).max() or 1  # so that the first arrows show
        tips = result.weights[:, 1:] / reach
        plots.write(space, [(-1, -1.33), (1, -1.33)], [number(-reach, 2), number(reach, 2)])
        space.plot(*tips[: k + 1].T, ".-", color=plots.tint(GREY, 0.4), linewidth=0.7, ms=3)
        teachers = None
        if k:
            sample = result.updates[k - 1].sample
            teachers = result.wrong[k - 1] if sample is None else np.arange(len(result.y)) == sample
            boundaries.line(plane, result.weights[k - 1], GREY, "--")
            boundaries.arrow(space, (0, 0), tips[k - 1], ARROWS["lesson03.old"])
            boundaries.arrow(space, tips[k - 1], tips[k] - tips[k - 1], ARROWS["lesson03.change"])
        boundaries.arrow(space, (0, 0), tips[k], ARROWS["lesson03.new"])
        size = 6 if len(result.y) > 10 else 9
        boundaries.target_samples(plane, result.X, result.y, teachers, size)
        learning.history(history, result.wrong.mean(axis=1), len(result.updates), k)

    def working(self, values: Values, result: Result) -> list[str]:
        if not values["step"]:
            return []
        step, eta = result.updates[values["step"] - 1], values["eta"]
        if step.sample is None:
            test = text("lesson03.batch_test", count=mistaken(step.y, step.net).sum())
            change = f"Σ y · x = 2 × {eta:g} × {vector(step.change / (2 * eta))}"
        else:
            terms = products(step.weights - step.change, step.x)
            test = f"y · net = {factor(step.y)} × [{terms}] = {number(step.y * step.net)} ≤ 0"
            change = f"y · x = 2 × {eta:g} × {factor(step.y)} × {vector(step.x)}"
        added = neuron.new_weights(step.weights, step.change)
        return [test, f"Δw = 2η · {change} = {vector(step.change)}", added]

    def progress(self, values: Values, result: Result) -> str:
        return text("lesson03.epoch_of", epoch=result.epochs, limit=values["max_epochs"])

    def describe(self, values: Values, result: Result) -> str:
        if result.lack:
            return text(result.lack)
        k, updates, count = values["step"], len(result.updates), len(result.y)
        facts = {"k": k, "updates": updates, "wrong": result.wrong[k].sum(), "count": count}
        if k == updates:
            key = "lesson03.gave_up" if facts["wrong"] else "lesson03.converged"
            facts["epochs"] = result.epochs
        elif k:
            key, facts["epoch"] = "lesson03.during", result.updates[k - 1].epoch
        else:
            key = "lesson03.before" if result.weights[0].any() else "lesson03.from_zero"
        words = text(key, **facts)
        if values["data"] != DRAWN:
            return words
        gap = result.gap
        words = text("lesson03.gap_is" if gap else "lesson03.no_gap", words=words, gap=gap)
        return words if count < MOST_SAMPLES else text("shared.full", words=words, most=count)

    def results(self, values: Values, result: Result) -> dict[str, str]:
        if result.lack:
            return {}
        converged = "common.no" if result.wrong[-1].any() else "common.yes"
        columns = {
            text("lesson03.has_converged"): text(converged),
            text("plots.updates"): str(len(result.updates)),
            text("lesson03.final_weights"): vector(result.weights[-1]),
        }
        if values["step"] < len(result.updates):
            columns[text("lesson03.weights_now")] = vector(result.weights[values["step"]])
        if values["data"] == DRAWN:
            columns[text("lesson03.gap")] = number(result.gap, ".2g")
        return columns
