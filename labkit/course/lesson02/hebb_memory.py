"""An associative memory recalls letters from damaged copies, even with weights cut."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.path import Path

from labkit.core.neuron import Array
from labkit.course.lesson02.letters import LETTERS, NAMES, PASSES, PIXELS, SIDE, recall
from labkit.course.shared.drawing import ERASER, Drawing, pen_knob, swept
from labkit.messages import text
from labkit.messages.numbers import number
from labkit.notebook.panels.canvas import FAINT, GREY, INK
from labkit.notebook.panels.experiment import END, SEED, STEP, Stroke, Values
from labkit.notebook.views import plots
from labkit.notebook.views.shapes import Shapes
from labkit.training.knob import Knob

PITCH = SIDE + 2  # from one letter to the next
CUTS = (0, 20, 40, 60, 70, 80, 90, 95)
TRIALS = 5
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
CENTRES = np.array([(x + 0.5, y + 0.5) for y, x in np.ndindex(SIDE, SIDE)])
BRUSH = 0.9  # pixels: a line is about as thick as those of the letters


@lru_cache(256)
def _wrong_by_cut(count: int, flipped: int, seed: int) -> list[float]:
    ends = [[recall(count, flipped, cut, seed + t)[-1] for t in range(TRIALS)] for cut in CUTS]
    return list(PIXELS * np.mean(ends != LETTERS[:count], axis=(1, 2, 3)))


def _fill(ax: Axes, row: int, marked: Array, colour: str) -> None:
    """Colour the marked pixels of a row of letters."""
    letter, y, x = np.nonzero(marked.reshape(-1, SIDE, SIDE))
    corners = np.column_stack([letter * PITCH + x, row * PITCH + y])
    path = Path.make_compound_path_from_polys(corners[:, None] + SQUARE)
    Shapes([path], colour).onto(ax, 1)


def _letters(ax: Axes, row: int, shown: Array, stored: Array) -> None:
    _fill(ax, row, (shown < 0) & (stored < 0), "#f2f2f2")
    _fill(ax, row, (shown > 0) & (stored > 0), INK)
    _fill(ax, row, shown > stored, "#a84300")
    _fill(ax, row, shown < stored, "#ffd9b8")


class Demo(Drawing):
    key = "hebb_memory"
    title = "lesson02.memory_title"
    knobs = (
        Knob("flipped", "lesson02.flipped", 20, 0, PIXELS),
        Knob("cut", "lesson02.cut", 0, 0, CUTS[-1], 5),
        Knob("letters", "lesson02.letters", 4, 1, len(LETTERS)),
        SEED,
        pen_knob("lesson02.ink", default=ERASER),
        Knob("painted", "lesson02.painted", (), drawn=True),
        STEP,
    )
    presets = {
        "lesson02.half_cut": {"cut": 50, "step": END},
        "lesson02.overloaded": {"letters": len(LETTERS), "flipped": 0, "step": END},
        "lesson02.negative": {"flipped": 85, "step": END},
        "lesson02.clean": {"flipped": 0, "step": END},
        "shared.blank": {"flipped": 0, "pen": 0, "step": END}
        | {"painted": tuple((pixel, -1) for pixel in range(PIXELS))},
    }
    size = (9.2, 2.5)
    touchable = (0,)
    hint = "lesson02.memory_hint"

    def touch(self, values: Values, stroke: Stroke) -> Values:
        value = -1 if values["pen"] == ERASER else 1
        fresh = dict.fromkeys(np.flatnonzero(swept(stroke, CENTRES, BRUSH)).tolist(), value)
        painted = tuple(sorted((dict(values["painted"]) | fresh).items()))
        return {"painted": painted, "step": values["step"] or END}

    def compute(self, values: Values) -> Iterator[tuple[list[Array], list[float]]]:
        count, flipped, seed = values["letters"], values["flipped"], values["seed"]
        states = recall(count, flipped, values["cut"], seed, values["painted"])
        yield states, _wrong_by_cut(count, flipped, seed)

    def last_step(self, values: Values, result: Any) -> int:
        return PASSES

    def frame(self, figure: Figure, values: Values, result: Any) -> Any:
        easel, sheet, curve = axes = figure.subplots(1, 3, width_ratios=(1, 2.3, 0.9))
        easel.set(xlim=(0, SIDE), ylim=(SIDE, 0), aspect="equal", title=text("lesson02.easel"))
        easel.set_axis_off()
        sheet.set(xlim=(-1, PITCH * len(LETTERS) - 1), ylim=(3 * PITCH - 1, -1), aspect="equal")
        sheet.set(xticks=[], title=text("lesson02.sheet"))
        rows = [text(f"lesson02.row_{name}") for name in ("stored", "damaged", "recalled")]
        sheet.set_yticks(SIDE / 2 + PITCH * np.arange(3), rows, size=9)
        sheet.tick_params(length=0)
        sheet.spines[:].set_visible(False)
        _fill(sheet, 0, LETTERS > 0, FAINT)
        curve.set(xlim=(-3, 100), ylim=(-4, 104), xlabel=text("lesson02.cut"))
        curve.set(title=text("lesson02.mean_of", trials=TRIALS), ylabel=text("lesson02.wrong"))
        curve.grid()
        return axes

    def draw(self, axes: Any, values: Values, result: Any) -> None:
        (easel, sheet, curve), (states, by_cut) = axes, result
        stored = LETTERS[: values["letters"]]
        for row, shown in enumerate((stored, states[0], states[values["step"]])):
            _letters(sheet, row, shown, stored)
        _letters(easel, 0, states[0][0], states[0][0])  # plain ink, since it may be any shape
        curve.plot(CUTS, by_cut, "o-", color=plots.POSITIVE, markersize=3.5)
        curve.plot([values["cut"]] * 2, (-4, 104), color=GREY, linewidth=0.8)

    def working(self, values: Values, result: Any) -> list[str]:
        overlaps = LETTERS[: values["letters"]] @ result[0][0][0]
        each = (f"M_{{{name}}} = {number(m)}" for name, m in zip(NAMES, overlaps, strict=False))
        return [text("lesson02.overlaps", overlaps=text("common.comma").join(each))]

    def describe(self, values: Values, result: Any) -> str:
        if not values["step"]:
            return text("lesson02.memory_start")
        exact, wrong = self.results(values, result).values()
        match = LETTERS[: values["letters"]] @ result[0][values["step"]][0]
        best = abs(match).argmax()
        outcomes = {PIXELS: "lesson02.letter", -PIXELS: "lesson02.negative_of"}
        first = text(outcomes.get(match[best], "lesson02.mixture"), letter=NAMES[best])
        return text("lesson02.memory", passes=values["step"], first=first, exact=exact, wrong=wrong)

    def results(self, values: Values, result: Any) -> dict[str, str]:
        wrong = np.sum(result[0][values["step"]] != LETTERS[: values["letters"]], axis=1)
        return {
            text("lesson02.exact"): f"{np.sum(wrong == 0)}/{len(wrong)}",
            text("lesson02.wrong"): f"{wrong.mean():.1f}",
        }
