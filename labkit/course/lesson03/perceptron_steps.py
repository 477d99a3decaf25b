"""The perceptron's updates, one at a time, in the plane of the inputs and that of the weights."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.core.neuron import Array, net, with_bias
from labkit.core.perceptron import PerceptronStep, mistaken, perceptron_steps
from labkit.course.lesson03 import learning
from labkit.course.shared import boundaries, drawing, neuron
from labkit.course.shared.axis_limits import round_up
from labkit.course.shared.dragging import travel
from labkit.course.shared.drawing import DRAWN, ERASER, Drawing, Sketch
from labkit.course.shared.kit import (
    END,
    GREY,
    KNOBS,
    SEED,
    STEP,
    Knob,
    Stroke,
    Values,
    factor,
    number,
    plots,
    products,
    text,
    vector,
)
from labkit.course.shared.legends import STILL_TO_COME, legend_entry
from labkit.course.shared.neuron import CORNERS, GATE_NAMES, GATES
from labkit.course.shared.sidebar import RIGHT, WRONG, sidebar_frame

DATA = {"cloud": "lesson03.cloud"} | GATE_NAMES
CLASSES = ("+1", "−1")
LOWEST, HIGHEST = (-0.9, -0.6), (1.9, 1.6)  # the corners of the plane
MOST_SAMPLES = 40
EPOCHS_A_RESULT = 20  # a long run yields a partial result after every so many epochs
FIRST_UPDATES = 20  # the history shows at least this many updates, if the run has them
# A drawing, as (x₁, x₂, class): three samples along x₂ = 1, and four of the other class along 0.
TWO_ROWS = (
    *((x1, 1.0, 0) for x1 in (0.0, 0.5, 1.0)),
    *((x1, 0.0, 1) for x1 in (0.0, 0.2, 0.8, 1.0)),
)
PRESETS: dict[str, Values] = {
    "lesson03.small_steps": {"eta": 0.03125, "step": END},
    "lesson03.far_start": {"eta": 0.03125, "start": 5.0, "step": END},
    "lesson03.learn_and": {"data": "and", "step": 0},
    "lesson03.two_rows": {"data": DRAWN, "samples": TWO_ROWS, "step": END},
    "shared.blank": drawing.BLANK,
}
XOR_PRESETS: dict[str, Values] = {
    "lesson03.cycle": {"step": 4},
    "lesson03.patience": {"max_epochs": 200, "start": 2.0, "step": END},
    "lesson03.stall": {"mode": "batch", "step": END},
}


@dataclass(frozen=True)
class Result(Sketch):
    """The samples, and the perceptron's updates on them in so many epochs."""

    epochs: int
    updates: list[PerceptronStep]
    weights: Array  # a row for the start, and one for each update

    @property
    def y(self) -> Array:
        """The targets: +1 for class 0, and −1 for class 1."""
        return np.where(self.labels == 0, 1.0, -1.0)

    @property
    def wrong(self) -> Array:
        """Whether y · net ≤ 0: a row for each row of `weights`, and a column for each sample."""
        return mistaken(self.y, net(self.X, self.weights.T).T)

    @property
    def gap(self) -> float:
        """The width of the widest empty strip between the classes, or 0 if no line parts them.

        Such a strip is parallel or perpendicular to the line through two of the samples.
        """
        joins = (self.X[:, None] - self.X).reshape(-1, 2)  # from every sample to every sample
        joins = joins[joins.any(axis=1)]  # those of length 0 have no direction
        perpendiculars = joins[:, ::-1] * (1, -1)
        directions = np.vstack([joins, perpendiculars])
        heights = self.X @ directions.T / np.hypot(*directions.T)  # [sample][direction]
        widths = heights[self.y > 0].min(axis=0) - heights[self.y < 0].max(axis=0)
        return round(widths.max(initial=0), 9)

    def learnt_from(self, k: int) -> Array:
        """For each sample, whether update k, counted from 1, learnt from it."""
        sample = self.updates[k - 1].sample
        if sample is None:  # a batch update learns from every sample that was wrong before it
            return self.wrong[k - 1]
        return np.arange(len(self.y)) == sample


def _sketch(values: Values) -> Sketch:
    """The samples that the knob "data" selects: the student's own, a random cloud or a gate's."""
    if values["data"] == DRAWN:
        return Sketch(np.reshape(values["samples"], (-1, 3)).astype(float), CLASSES)
    if values["data"] == "cloud":
        X, y, _ = learning.strip(margin=0.12, count=20, seed=values["seed"])
        X = (X + 0.5).round(2)  # off the origin, so that the bias has work to do
    else:
        X, y = CORNERS, np.array(GATES[values["data"]])
    return Sketch(np.column_stack([X, np.where(y > 0, 0, 1)]), CLASSES)


def _readout(sidebar: Axes, values: Values, result: Result, wrong: int) -> None:
    """Write this step's mistakes and weights in the sidebar. At the last step, add the verdict."""
    k = values["step"]
    mistakes = text("views.wrong_of", wrong=wrong, n=len(result.y))
    facts = [text("lesson03.updates_made", k=k), f"w = ({_two_decimals(result.weights[k])})"]
    if values["data"] == DRAWN:
        facts.append(text("lesson03.gap_of", gap=result.gap))
    if k < len(result.updates):
        plots.readout(sidebar, mistakes, facts)
    elif wrong:
        plots.readout(sidebar, text("lesson03.has_not"), [mistakes, *facts], WRONG)
    else:
        plots.readout(sidebar, text("lesson03.has"), [mistakes, *facts], RIGHT)


def _say_if_no_line_shows(plane: Axes, w: Array) -> None:
    """Write a note in the plane if w gives no line, or a line that lies outside the picture."""
    # A line misses the picture when the picture's four corners all lie on one side of it.
    (left, bottom), (right, top) = LOWEST, HIGHEST
    nets = net([(left, bottom), (left, top), (right, bottom), (right, top)], w)
    if not boundaries.has_line(w):
        words = text("lesson03.no_line")
    elif nets.min() >= 0:
        words = text("lesson03.line_outside", side=CLASSES[0])
    elif nets.max() <= 0:
        words = text("lesson03.line_outside", side=CLASSES[1])
    else:
        return
    plots.write(plane, [((left + right) / 2, bottom + 0.07)], [words], size=10)


def _two_decimals(w: Array) -> str:
    """The weights as text, rounded to two decimals."""
    return ", ".join(number(weight, 2) for weight in w)


def _describe_step(result: Result, k: int) -> str:
    """A sentence on how training stands after k updates: not begun, under way, or over."""
    wrong = result.wrong[k].sum()
    facts = {"k": k, "updates": len(result.updates), "wrong": wrong, "count": len(result.y)}
    if k == len(result.updates):
        key = "lesson03.gave_up" if wrong else "lesson03.converged"
        return text(key, epochs=result.epochs, **facts)
    if k > 0:
        return text("lesson03.during", epoch=result.updates[k - 1].epoch, **facts)
    starts_from_zero = not result.weights[0].any()
    return text("lesson03.from_zero" if starts_from_zero else "lesson03.before", **facts)


class Demo(Drawing):
    key = "perceptron_steps"
    title = "lesson03.steps_title"
    size = (9.2, 3.05)
    pace = 900
    glance = 0.005
    touchable = (0,)
    hint = "lesson03.steps_hint"

    def __init__(self, data: str = "cloud", brief: bool = False) -> None:
        """`brief` leaves out the presets and the settings of the rule, for a first look."""
        self.knobs = (
            Knob("data", "lesson03.data", data, choices=DATA | {DRAWN: "shared.drawn"}),
            learning.PERCEPTRON_ETA,
            learning.START_SIZE,
            KNOBS["mode"],
            Knob("max_epochs", "settings.max_epochs", 5 if data == "xor" else 100, low=1, high=500),
            SEED,
            drawing.pen_knob("lesson03.pen_plus", "lesson03.pen_minus"),
            drawing.SAMPLES,
            STEP,
        )
        self.brief = brief
        if brief:
            self.size = (9.2, 3.6)
        else:
            self.presets = XOR_PRESETS if data == "xor" else PRESETS

    def hidden_knobs(self, values: Values) -> list[str]:
        return ["seed", "eta", "start", "mode", "max_epochs"] if self.brief else ["seed"]

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """Erase samples, or move the sample under the pen, or else add one where the pen is."""
        sketch, pen = _sketch(values), values["pen"]
        rows, held = sketch.rows, stroke.grabs(sketch.X)
        if pen == ERASER:
            rows = sketch.erased(stroke)
        elif held is None:
            rows = np.vstack([rows, [*stroke.points[-1], pen]])[:MOST_SAMPLES]
        else:
            rows = rows.copy()
            rows[held, :2] = np.clip(rows[held, :2] + travel(stroke), LOWEST, HIGHEST)
        step = values["step"] if np.array_equal(rows, sketch.rows) else END
        return {**sketch.changed_to(rows, values), "step": step}

    def compute(self, values: Values) -> Iterator[Result]:
        """Train the perceptron and keep every update. A long run also yields partial results."""
        sketch = _sketch(values)
        start = learning.random_start((3,), values["start"], values["seed"])
        updates: list[PerceptronStep] = []

        def result_after(epochs: int) -> Result:
            """The samples, with a copy of the updates collected so far."""
            weights = np.array([start, *(update.weights for update in updates)])
            return Result(sketch.rows, CLASSES, epochs, updates.copy(), weights)

        untrained = result_after(0)
        if not sketch.can_be_trained_on:
            yield untrained
            return
        inputs = with_bias(sketch.X)
        epoch = 1
        for step in perceptron_steps(
            inputs, untrained.y, start, values["eta"], values["mode"], values["max_epochs"]
        ):
            if step.epoch > epoch and epoch % EPOCHS_A_RESULT == 0:
                yield result_after(epoch)
            epoch = step.epoch
            if step.wrong:
                updates.append(step)
        yield result_after(epoch)

    def last_step(self, values: Values, result: Result) -> int:
        return len(result.updates)

    def scales(self, values: Values, result: Result) -> tuple[float, float]:
        """The history's limits: updates and mistakes. Early steps zoom in on the first updates."""
        updates = min(len(result.updates), max(values["step"], FIRST_UPDATES))
        return round_up(max(updates, 1)), round_up(max(len(result.y), 1))

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        """Set up the plane, the history of mistakes with the legend under it, and the sidebar."""
        grid = figure.add_gridspec(1, 3, width_ratios=(1.8, 1, 1.15))
        middle = grid[1].subgridspec(2, 1)
        plane = figure.add_subplot(grid[0])
        history = figure.add_subplot(middle[0])
        legend = figure.add_subplot(middle[1])
        sidebar = figure.add_subplot(grid[2])
        boundaries.plane_frame(plane, LOWEST[1], HIGHEST[1], "")
        plane.set_xlim(LOWEST[0], HIGHEST[0])
        updates, mistakes = self.scales(values, result)
        title, x_label = text("lesson03.mistaken"), text("plots.updates")
        learning.history_frame(history, updates, mistakes, title, x_label)
        ring = plots.ring_handle()
        ring.set_label(text("lesson03.just_learnt"))
        old_line = legend_entry("lesson03.old_line", color=GREY, ls="--")
        later = legend_entry("shared.still_to_come", **STILL_TO_COME)
        sidebar_frame(legend, [*plots.class_handles(["y = +1", "y = −1"]), ring, old_line, later])
        sidebar_frame(sidebar)
        return plane, history, sidebar

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        """Draw the line before and after update k, the samples, and the history of mistakes."""
        plane, history, sidebar = axes
        k = values["step"]
        if not result.can_be_trained_on:
            boundaries.target_samples(plane, result.X, result.y, size=10)
            return
        boundaries.boundary(plane, result.weights[k])
        _say_if_no_line_shows(plane, result.weights[k])
        just_learnt = None
        if k > 0:
            just_learnt = result.learnt_from(k)
            boundaries.line(plane, result.weights[k - 1], GREY, "--")
        size = 7 if len(result.y) > 10 else 10
        boundaries.target_samples(plane, result.X, result.y, just_learnt, size)
        mistake_counts = result.wrong.sum(axis=1)
        learning.draw_history(history, mistake_counts, k)
        _readout(sidebar, values, result, mistake_counts[k])

    def working(self, values: Values, result: Result) -> list[str]:
        """This step's update in numbers: the test y · net ≤ 0, then Δw, then the new w."""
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
        added = neuron.update_in_numbers(step.weights, step.change)
        return [test, f"Δw = 2η · {change} = {vector(step.change)}", added]

    def progress(self, values: Values, result: Result) -> str:
        return text("lesson03.epoch_of", epoch=result.epochs, limit=values["max_epochs"])

    def describe(self, values: Values, result: Result) -> str:
        if not result.can_be_trained_on:
            return text(result.why_untrainable)
        words = _describe_step(result, values["step"])
        if values["data"] != DRAWN:
            return words
        gap = result.gap
        words = text("lesson03.gap_is" if gap else "lesson03.no_gap", words=words, gap=gap)
        if len(result.y) >= MOST_SAMPLES:
            return text("shared.full", words=words, most=len(result.y))
        return words

    def results(self, values: Values, result: Result) -> dict[str, str]:
        if not result.can_be_trained_on:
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
