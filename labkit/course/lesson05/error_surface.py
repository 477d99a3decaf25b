"""Gradient descent on an error surface with three minima, with and without momentum."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.course.lesson05 import landscape
from labkit.course.lesson05.landscape import REACH, STEPS, Path, X, Y, descend, output
from labkit.messages import text
from labkit.messages.numbers import factor, number
from labkit.notebook.panels.canvas import COLOURS, GREY, INK
from labkit.notebook.panels.experiment import END, STEP, Experiment, Stroke, Values
from labkit.notebook.records.record import Curve
from labkit.notebook.views.plots import NEGATIVE, POSITIVE, log_axis
from labkit.training.knob import Knob
from labkit.training.settings import KNOBS

MINIMA = landscape.minima()
LOOKS: list[dict[str, Any]] = [
    {"color": POSITIVE, "marker": "o"},
    {"color": NEGATIVE, "marker": "^"},
]
START: dict[str, Any] = {"marker": "o", "ms": 9, "color": COLOURS[4], "mec": INK, "ls": ""}
HIGHEST = 32  # E never reaches it
NEAR = 0.6  # to a minimum, in units of θ
EDGE = 22  # of the starting points
BETWEEN = np.linspace(X[0], X[-1], 120)


def fate(path: Path) -> str:
    """Where the last ten steps leave a path."""
    tail = path.thetas[-10:]
    for k, minimum in enumerate(MINIMA):
        if np.linalg.norm(tail - minimum, axis=1).max() < NEAR:
            return "local" if k else "best"
    if np.diff(path.errors[-30:]).max() > 1e-3:
        return "swinging"
    return "flat" if np.linalg.norm(path.gradients[-1]) < 0.01 else "moving"


class Demo(Experiment):
    """With `momentum=False`, the plain path alone."""

    key = "error_surface"
    title = "lesson05.surface_title"
    size = (9.2, 3.3)
    pace = 200
    touchable = (0,)
    taps_move_sliders = True
    hint = "lesson05.surface_hint"

    def __init__(self, momentum: bool = True) -> None:
        paths = ("plain", "with_momentum") if momentum else ("descent",)
        self.names = [f"lesson05.{path}" for path in paths]
        self.knobs = [
            Knob("theta1", "lesson05.theta1", -2.0 if momentum else 12.0, -EDGE, EDGE, 0.5),
            Knob("theta2", "lesson05.theta2", 18.0 if momentum else -4.0, -EDGE, EDGE, 0.5),
            replace(KNOBS["eta"], default=0.2 if momentum else 1.0, low=0.01, high=20),
            *[replace(KNOBS["alpha"], default=0.8)] * momentum,
            replace(STEP, default=END),
        ]
        self.presets = {
            "lesson05.stall": {"eta": 0.02},
            "lesson05.oscillation": {"theta1": -2.0, "theta2": 17.0, "eta": 15.0},
            "lesson05.local_minimum": {"theta1": -15.0, "theta2": 17.0},
            "lesson05.saturation": {"theta1": -22.0, "theta2": 22.0},
        }
        if momentum:
            self.presets = {
                "lesson05.damped": {"theta1": -2.0, "theta2": 17.0, "eta": 15.0, "alpha": 0.4},
                "lesson05.escape": {"theta1": -15.0, "theta2": 17.0, "eta": 1.0, "alpha": 0.85},
                "lesson05.overshoot": {"theta1": -2.0, "theta2": 17.0, "eta": 1.0, "alpha": 0.99},
                "lesson05.stolen": {"theta1": 6.0, "theta2": -1.0, "eta": 1.0, "alpha": 0.9},
            }

    def compute(self, values: Values) -> Iterator[list[Path]]:
        alphas = [0, values["alpha"]] if "alpha" in values else [0]
        yield [descend((values["theta1"], values["theta2"]), values["eta"], a) for a in alphas]

    def touch(self, values: Values, stroke: Stroke) -> Values:
        theta1, theta2 = (np.round(2 * stroke.points[-1]).clip(-2 * EDGE, 2 * EDGE) / 2).tolist()
        return {"theta1": theta1 + 0, "theta2": theta2 + 0, "step": END}  # + 0 turns −0 into 0

    def last_step(self, values: Values, result: list[Path]) -> int:
        return STEPS

    def frame(self, figure: Figure, values: Values, result: list[Path]) -> Any:
        land, fit, errors = figure.subplots(1, 3, width_ratios=(1.25, 1.1, 0.95))
        side = np.linspace(-REACH, REACH, 97)
        heights = landscape.surface(np.stack(np.meshgrid(side, side), axis=-1))
        levels = np.append(np.geomspace(1.25, 8, 18), (10, 13, 16, 20, 25, HIGHEST))
        greys = {"cmap": "Greys_r", "vmin": -0.6, "vmax": 2.1}
        land.contourf(side, side, np.log(heights), np.log(levels), **greys)
        land.contour(side, side, heights, levels, colors=GREY, linewidths=0.3)
        land.set(xlabel="θ₁", ylabel="θ₂", title=text("lesson05.surface"))
        white: dict[str, Any] = {"color": "white", "mec": INK, "mew": 0.5}
        land.plot(*MINIMA[0], "*", ms=12, label=text("lesson05.lowest"), **white)
        land.plot(*MINIMA[1:].T, "X", ms=7, label=text("lesson05.local_minimum"), **white)
        land.plot([], [], label=text("lesson05.start"), **START)
        fit.plot(X, Y, "s", ms=3, color=INK, label=text("plots.target"))
        fit.set(xlim=(-15, 15), ylim=(-1.1, 1.2), xlabel="x", title=text("plots.fit"))
        log_axis(errors, "y", 1, HIGHEST)
        errors.set(xlim=(-2, STEPS + 2), yticks=(1, 2, 4, 8, 16), title=text("plots.curve"))
        errors.set(xlabel=text("plots.updates"), ylabel=text("plots.error"))
        errors.grid()
        for name, looks in zip(self.names, LOOKS, strict=False):
            errors.add_line(Line2D([], [], ms=4, label=text(name), **looks))
        figure.legend(loc="outside lower center", ncols=6, borderpad=0)
        return land, fit, errors

    def draw(self, axes: Any, values: Values, result: list[Path]) -> None:
        (land, fit, errors), k = axes, values["step"]
        land.plot(*result[0].thetas[0], **START)
        for path, looks in reversed(list(zip(result, LOOKS, strict=False))):
            land.plot(*path.thetas[: k + 1].T, ms=2.5, lw=1, **looks)
            land.plot(*path.thetas[k], ms=7, mec="white", **looks)
            fit.plot(BETWEEN, output(path.thetas[k], BETWEEN), ms=4, markevery=15, **looks)
            errors.plot(path.errors[: k + 1], lw=1.2, ms=5, markevery=[-1], **looks)

    def working(self, values: Values, result: list[Path]) -> list[str]:
        path, k = result[-1], values["step"]
        if k == 0:
            return [f"E = {path.errors[0]:.3f}"]
        changes, lines = np.diff(path.thetas, axis=0, prepend=path.thetas[:1]), []
        for j in (0, 1):
            name = f"θ_{{{j + 1}}}"
            rule = f"Δ{name}({k}) = −η · ∂E/∂{name}"
            numbers = f"−{values['eta']:g} × {factor(path.gradients[k - 1, j], '.4f')}"
            if "alpha" in values:
                rule += f" + α · Δ{name}({k - 1})"
                numbers += f" + {values['alpha']:g} × {factor(changes[k - 1, j], '.4f')}"
            moved = f"{name}: {number(path.thetas[k - 1, j])} → {number(path.thetas[k, j])}"
            lines.append(f"{rule} = {numbers} = {number(changes[k, j], '.4f')},  {moved}")
        return lines

    def describe(self, values: Values, result: list[Path]) -> str:
        ends = self.results(values, result).items()
        return " ".join(
            text("lesson05.path_ends", path=name, n=STEPS, end=end) for name, end in ends
        )

    def results(self, values: Values, result: list[Path]) -> dict[str, str]:
        return {
            text(name): text(f"lesson05.fate_{fate(path)}", error=path.errors[-1])
            for name, path in zip(self.names, result, strict=True)
        }

    def curve(self, values: Values, result: list[Path]) -> Curve:
        errors = list(result[-1].errors)
        return Curve(list(range(STEPS + 1)), errors, text("plots.updates"), text("plots.error"))
