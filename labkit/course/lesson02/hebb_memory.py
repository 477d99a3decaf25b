"""An associative memory recalls letters from damaged copies, even with weights cut."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.path import Path

from labkit.core.neuron import Array
from labkit.course.lesson02.letters import LETTERS, PASSES, PIXELS, SIDE, recall
from labkit.messages import text
from labkit.notebook.panels.canvas import FAINT, GREY, INK
from labkit.notebook.panels.experiment import END, SEED, STEP, Experiment, Values
from labkit.notebook.views import plots
from labkit.training.knob import Knob

PITCH = SIDE + 2  # from one letter to the next
CUTS = (0, 20, 40, 60, 70, 80, 90, 95)
TRIALS = 5
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


@lru_cache(256)
def _wrong_by_cut(count: int, flipped: int, seed: int) -> list[float]:
    ends = [[recall(count, flipped, cut, seed + t)[-1] for t in range(TRIALS)] for cut in CUTS]
    return list(PIXELS * np.mean(ends != LETTERS[:count], axis=(1, 2, 3)))


def _fill(ax: Axes, row: int, marked: Array, colour: str) -> None:
    """Colour the marked pixels of a row of letters."""
    letter, y, x = np.nonzero(marked.reshape(-1, SIDE, SIDE))
    corners = np.column_stack([letter * PITCH + x, row * PITCH + y])
    path = Path.make_compound_path_from_polys(corners[:, None] + SQUARE)
    ax.add_collection(PathCollection([path], facecolors=colour, linewidths=0), autolim=False)


class Demo(Experiment):
    key = "hebb_memory"
    title = "lesson02.memory_title"
    knobs = (
        Knob("flipped", "lesson02.flipped", 20, 0, PIXELS),
        Knob("cut", "lesson02.cut", 0, 0, CUTS[-1], 5),
        Knob("letters", "lesson02.letters", 4, 1, len(LETTERS)),
        SEED,
        STEP,
    )
    presets = {
        "lesson02.half_cut": {"cut": 50, "step": END},
        "lesson02.overloaded": {"letters": len(LETTERS), "flipped": 0, "step": END},
        "lesson02.negative": {"flipped": 85, "step": END},
    }
    size = (9.2, 2.7)

    def compute(self, values: Values) -> Iterator[tuple[list[Array], list[float]]]:
        count, flipped, seed = values["letters"], values["flipped"], values["seed"]
        yield recall(count, flipped, values["cut"], seed), _wrong_by_cut(count, flipped, seed)

    def last_step(self, values: Values, result: Any) -> int:
        return PASSES

    def frame(self, figure: Figure, values: Values, result: Any) -> Any:
        sheet, curve = axes = figure.subplots(1, 2, width_ratios=(2.5, 1))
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
        (sheet, curve), (states, by_cut) = axes, result
        stored = LETTERS[: values["letters"]]
        for row, shown in enumerate((stored, states[0], states[values["step"]])):
            _fill(sheet, row, (shown < 0) & (stored < 0), "#f2f2f2")
            _fill(sheet, row, (shown > 0) & (stored > 0), INK)
            _fill(sheet, row, shown > stored, "#a84300")
            _fill(sheet, row, shown < stored, "#ffd9b8")
        curve.plot(CUTS, by_cut, "o-", color=plots.POSITIVE, markersize=3.5)
        curve.plot([values["cut"]] * 2, (-4, 104), color=GREY, linewidth=0.8)

    def describe(self, values: Values, result: Any) -> str:
        if not values["step"]:
            return text("lesson02.memory_start", flipped=values["flipped"])
        exact, wrong = self.results(values, result).values()
        return text("lesson02.memory", k=values["step"], exact=exact, wrong=wrong)

    def results(self, values: Values, result: Any) -> dict[str, str]:
        wrong = np.sum(result[0][values["step"]] != LETTERS[: values["letters"]], axis=1)
        return {
            text("lesson02.exact"): f"{np.sum(wrong == 0)}/{len(wrong)}",
            text("lesson02.wrong"): f"{wrong.mean():.1f}",
        }
