"""An associative memory recalls letters from damaged copies, even with weights cut."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.path import Path

from labkit.core.neuron import Array
from labkit.course.lesson02.letters import LETTERS, NAMES, PASSES, PIXELS, SIDE, recall
from labkit.course.shared.drawing import ERASER, Drawing, pen_knob, swept
from labkit.course.shared.kit import (
    END,
    INK,
    SEED,
    STEP,
    Knob,
    Shapes,
    Stroke,
    Values,
    number,
    plots,
    text,
)
from labkit.course.shared.sidebar import columns_and_corner

PITCH = SIDE + 2  # pixels from the start of one letter to the start of the next
IN_A_ROW = 4
PAPER = "#f2f2f2"
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
CENTRES = np.array([(x + 0.5, y + 0.5) for y, x in np.ndindex(SIDE, SIDE)])
BRUSH = 0.9  # pixels: a line is about as thick as those of the letters
# states[passes made][letter][pixel] is ±1. So states[0] holds the damaged copies, and
# states[0][0] is the damaged first letter, on which the student draws.
States = list[Array]
OUTCOMES = {
    "letter": "lesson02.letter",
    "negative": "lesson02.negative_of",
    "mixture": "lesson02.mixture",
}
HEADLINES = {kind: f"lesson02.recalls_{kind}" for kind in OUTCOMES}


def _fill(ax: Axes, marked: Array, colour: str) -> None:
    """Colour the marked pixels of some letters, which stand in rows of four."""
    letter, y, x = np.nonzero(marked.reshape(-1, SIDE, SIDE))
    row, column = np.divmod(letter, IN_A_ROW)
    corners = np.column_stack([column * PITCH + x, row * PITCH + y])
    path = Path.make_compound_path_from_polys(corners[:, None] + SQUARE)
    Shapes([path], colour).onto(ax, 1)


def _letters(ax: Axes, shown: Array, stored: Array) -> None:
    """Draw the letters, with extra pixels in dark orange and missing pixels in pale orange."""
    _fill(ax, (shown < 0) & (stored < 0), PAPER)
    _fill(ax, (shown > 0) & (stored > 0), INK)
    _fill(ax, shown > stored, "#a84300")
    _fill(ax, shown < stored, "#ffd9b8")


def _likeness(values: Values, state: Array) -> tuple[str, str]:
    """Whether state[0] is a stored "letter", a "negative" or a "mixture"; and the closest name."""
    overlaps = LETTERS[: values["letters"]] @ state[0]
    best = abs(overlaps).argmax()
    return {PIXELS: "letter", -PIXELS: "negative"}.get(overlaps[best], "mixture"), NAMES[best]


class Demo(Drawing):
    key = "hebb_memory"
    title = "lesson02.memory_title"
    knobs = (
        Knob("flipped", "lesson02.flipped", 20, 0, PIXELS),
        Knob("cut", "lesson02.cut", 0, 0, 95, 5),
        Knob("letters", "lesson02.letters", 4, 1, len(LETTERS)),
        SEED,
        pen_knob("lesson02.ink"),
        Knob("painted", "lesson02.painted", (), drawn=True),
        STEP,
    )
    presets = {
        "lesson02.half_cut": {"cut": 50, "step": END},
        "lesson02.overloaded": {"letters": len(LETTERS), "flipped": 0, "step": END},
        "lesson02.negative": {"flipped": 85, "step": END},
        "lesson02.clean": {"flipped": 0, "step": END},
        "shared.blank": {"flipped": 0, "step": END}
        | {"painted": tuple((pixel, -1) for pixel in range(PIXELS))},
    }
    size = (9.2, 3.2)
    touchable = (0,)
    hint = "lesson02.memory_hint"

    def touch(self, values: Values, stroke: Stroke) -> Values:
        value = -1 if values["pen"] == ERASER else 1
        fresh = dict.fromkeys(np.flatnonzero(swept(stroke, CENTRES, BRUSH)).tolist(), value)
        painted = tuple(sorted((dict(values["painted"]) | fresh).items()))
        return {"painted": painted, "step": values["step"] or END}

    def hidden_knobs(self, values: Values) -> list[str]:
        return ["seed"]

    def compute(self, values: Values) -> Iterator[States]:
        damage = values["flipped"], values["cut"], values["seed"], values["painted"]
        yield recall(values["letters"], *damage)

    def last_step(self, values: Values, result: States) -> int:
        return PASSES

    def frame(self, figure: Figure, values: Values, result: States) -> Any:
        easel, recalled, _, sheet = axes = columns_and_corner(figure, (1, 1, 1.15))
        for ax, title in (easel, "lesson02.easel"), (recalled, "lesson02.recalled"):
            ax.set(xlim=(0, SIDE), ylim=(SIDE, 0), aspect="equal", facecolor=PAPER)
            ax.set(xticks=[], yticks=[], title=text(title))
            ax.spines[:].set_visible(False)
        sheet.set(xlim=(-1, PITCH * IN_A_ROW - 1), ylim=(2 * PITCH - 1, -1), aspect="equal")
        sheet.set_title(text("lesson02.sheet"))
        sheet.set_axis_off()
        return axes

    def draw(self, axes: Any, values: Values, result: States) -> None:
        easel, recalled, sidebar, sheet = axes
        now = result[values["step"]]
        _fill(easel, result[0][0] > 0, INK)
        _fill(recalled, now[0] > 0, INK)
        _letters(sheet, now, LETTERS[: values["letters"]])
        kind, letter = _likeness(values, now)
        headline = text(HEADLINES[kind] if values["step"] else "lesson02.not_yet", letter=letter)
        exact, _ = self.results(values, result).values()
        plots.readout(sidebar, headline, [text("lesson02.exact_is", exact=exact)])

    def working(self, values: Values, result: States) -> list[str]:
        overlaps = LETTERS[: values["letters"]] @ result[0][0]
        each = (f"M_{{{name}}} = {number(m)}" for name, m in zip(NAMES, overlaps, strict=False))
        return [text("lesson02.overlaps", overlaps=text("common.comma").join(each))]

    def describe(self, values: Values, result: States) -> str:
        if not values["step"]:
            return text("lesson02.memory_start")
        exact, wrong = self.results(values, result).values()
        kind, letter = _likeness(values, result[values["step"]])
        first = text(OUTCOMES[kind], letter=letter)
        return text("lesson02.memory", passes=values["step"], first=first, exact=exact, wrong=wrong)

    def results(self, values: Values, result: States) -> dict[str, str]:
        wrong = np.sum(result[values["step"]] != LETTERS[: values["letters"]], axis=1)
        return {
            text("lesson02.exact"): f"{np.sum(wrong == 0)}/{len(wrong)}",
            text("lesson02.wrong"): f"{wrong.mean():.1f}",
        }
