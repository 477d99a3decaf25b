"""An associative memory recalls letters from damaged copies, even with weights cut."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.path import Path

from labkit.core.neuron import Array
from labkit.course.lesson02.letters import LETTERS, NAMES, PASSES, PIXELS, SIDE, recall
from labkit.course.shared.drawing import ERASER, Drawing, pen_knob, swept
from labkit.course.shared.geometry import UNIT_SQUARE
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
EXTRA_INK, MISSING_INK = "#a84300", "#ffd9b8"
CENTRES = np.array([(x + 0.5, y + 0.5) for y, x in np.ndindex(SIDE, SIDE)])
ALL_ERASED = tuple((pixel, -1) for pixel in range(PIXELS))  # a value of the knob "painted"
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
    path = Path.make_compound_path_from_polys(corners[:, None] + UNIT_SQUARE)
    Shapes([path], colour).onto(ax, zorder=1)


def _draw_letters(ax: Axes, shown: Array, stored: Array) -> None:
    """Draw the letters, with extra pixels in dark orange and missing pixels in pale orange."""
    _fill(ax, (shown < 0) & (stored < 0), PAPER)
    _fill(ax, (shown > 0) & (stored > 0), INK)
    _fill(ax, shown > stored, EXTRA_INK)
    _fill(ax, shown < stored, MISSING_INK)


class Likeness(NamedTuple):
    """What a pattern of pixels is like."""

    kind: str  # exactly a stored "letter", exactly its "negative", or else a "mixture"
    letter: str  # the name of the nearest stored letter


def _stored(values: Values) -> Array:
    """The letters that the memory stores, a row of pixels each."""
    return LETTERS[: values["letters"]]


def _likeness(pattern: Array, stored: Array) -> Likeness:
    """Find the stored letter that is most like the pattern, or most like its negative."""
    overlaps = stored @ pattern
    nearest = abs(overlaps).argmax()
    if overlaps[nearest] == PIXELS:
        return Likeness("letter", NAMES[nearest])
    if overlaps[nearest] == -PIXELS:
        return Likeness("negative", NAMES[nearest])
    return Likeness("mixture", NAMES[nearest])


def _exact_recalls(recalled: Array, stored: Array) -> str:
    """How many of the letters are recalled with no wrong pixel, as text such as "3/4"."""
    is_exact = np.all(recalled == stored, axis=1)
    return f"{is_exact.sum()}/{len(stored)}"


def _mean_wrong_pixels(recalled: Array, stored: Array) -> str:
    """The mean number of wrong pixels in a recalled letter, as text."""
    wrong_pixels = np.sum(recalled != stored, axis=1)
    return f"{wrong_pixels.mean():.1f}"


class Demo(Drawing):
    key = "hebb_memory"
    title = "lesson02.memory_title"
    knobs = (
        Knob("flipped", "lesson02.flipped", 20, low=0, high=PIXELS),
        Knob("cut", "lesson02.cut", 0, low=0, high=95, step=5),
        Knob("letters", "lesson02.letters", 4, low=1, high=len(LETTERS)),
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
        "shared.blank": {"flipped": 0, "step": END, "painted": ALL_ERASED},
    }
    size = (9.2, 3.2)
    touchable = (0,)
    hint = "lesson02.memory_hint"

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """Ink or erase the pixels under the stroke. From step 0, go on to the end of the recall."""
        painted = dict(values["painted"])
        for pixel in np.flatnonzero(swept(stroke, CENTRES, BRUSH)).tolist():
            painted[pixel] = -1 if values["pen"] == ERASER else 1
        return {"painted": tuple(sorted(painted.items())), "step": values["step"] or END}

    def hidden_knobs(self, values: Values) -> list[str]:
        return ["seed"]

    def compute(self, values: Values) -> Iterator[States]:
        """Yield the damaged letters, and what each pass through the memory makes of them."""
        yield recall(
            values["letters"], values["flipped"], values["cut"], values["seed"], values["painted"]
        )

    def last_step(self, values: Values, result: States) -> int:
        return PASSES

    def frame(self, figure: Figure, values: Values, result: States) -> Any:
        """Set up the easel to draw on, the recalled letter, and the small sheet of all letters."""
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
        """Draw the first letter damaged and as recalled so far, and all the letters small."""
        easel, recalled_axes, sidebar, sheet = axes
        damaged, recalled, stored = result[0], result[values["step"]], _stored(values)
        _fill(easel, damaged[0] > 0, INK)
        _fill(recalled_axes, recalled[0] > 0, INK)
        _draw_letters(sheet, recalled, stored)
        likeness = _likeness(recalled[0], stored)
        headline = HEADLINES[likeness.kind] if values["step"] else "lesson02.not_yet"
        exact = text("lesson02.exact_is", exact=_exact_recalls(recalled, stored))
        plots.readout(sidebar, text(headline, letter=likeness.letter), [exact])

    def working(self, values: Values, result: States) -> list[str]:
        """The overlap M of the damaged first letter with each stored letter."""
        damaged = result[0]
        overlaps = _stored(values) @ damaged[0]
        equations = [
            f"M_{{{name}}} = {number(overlap)}"
            for name, overlap in zip(NAMES, overlaps, strict=False)
        ]
        return [text("lesson02.overlaps", overlaps=text("common.comma").join(equations))]

    def describe(self, values: Values, result: States) -> str:
        if values["step"] == 0:
            return text("lesson02.memory_start")
        recalled, stored = result[values["step"]], _stored(values)
        likeness = _likeness(recalled[0], stored)
        return text(
            "lesson02.memory",
            passes=values["step"],
            first=text(OUTCOMES[likeness.kind], letter=likeness.letter),
            exact=_exact_recalls(recalled, stored),
            wrong=_mean_wrong_pixels(recalled, stored),
        )

    def results(self, values: Values, result: States) -> dict[str, str]:
        recalled, stored = result[values["step"]], _stored(values)
        return {
            text("lesson02.exact"): _exact_recalls(recalled, stored),
            text("lesson02.wrong"): _mean_wrong_pixels(recalled, stored),
        }
