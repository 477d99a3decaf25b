"""Gradient descent on an error surface with three minima, with and without momentum."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.course.lesson05 import landscape
from labkit.course.lesson05.landscape import REACH, STEPS, Path, X, Y, descend, output
from labkit.course.shared.axis_limits import round_up
from labkit.course.shared.descent import update_to_write_out
from labkit.course.shared.handle import HANDLE
from labkit.course.shared.kit import (
    END,
    GREY,
    INK,
    KNOBS,
    NEGATIVE,
    POSITIVE,
    STEP,
    Curve,
    Experiment,
    Knob,
    Stroke,
    Values,
    factor,
    log_axis,
    number,
    readout_frame,
    text,
    tint,
)
from labkit.course.shared.legends import legend_below, legend_entry
from labkit.course.shared.readings import Reading, write_readings

MINIMA = landscape.minima()
LOOKS: list[dict[str, Any]] = [
    {"color": POSITIVE, "marker": "o"},
    {"color": NEGATIVE, "marker": "^"},
]
HIGHEST = 32  # the top contour level, which E never reaches
NEAR = 0.6  # a path within this distance of a minimum, in units of θ, has arrived there
RISE = 1e-3  # a path whose E still rises by more than this in an update is swinging
LEVEL = 0.01  # a gradient shorter than this counts as flat ground
EDGE = 22  # the largest |θ| at which a path may start
BETWEEN = np.linspace(X[0], X[-1], 120)  # the x at which the network's output is drawn
PLAIN_PRESETS = {
    "lesson05.stall": {"eta": 0.02},
    "lesson05.oscillation": {"theta1": -2.0, "theta2": 17.0, "eta": 15.0},
    "lesson05.local_minimum": {"theta1": -15.0, "theta2": 17.0},
    "lesson05.saturation": {"theta1": -22.0, "theta2": 22.0},
}
MOMENTUM_PRESETS = {
    "lesson05.damped": {"theta1": -2.0, "theta2": 17.0, "eta": 15.0, "alpha": 0.4},
    "lesson05.escape": {"theta1": -15.0, "theta2": 17.0, "eta": 1.0, "alpha": 0.85},
    "lesson05.overshoot": {"theta1": -2.0, "theta2": 17.0, "eta": 1.0, "alpha": 0.99},
    "lesson05.stolen": {"theta1": 6.0, "theta2": -1.0, "eta": 1.0, "alpha": 0.9},
}


def fate(path: Path) -> str:
    """How a path ends: at the "best" or a "local" minimum, "swinging", "flat" or still "moving"."""
    last_places = path.thetas[-10:]
    for rank, minimum in enumerate(MINIMA):
        if np.linalg.norm(last_places - minimum, axis=1).max() < NEAR:
            return "best" if rank == 0 else "local"
    if np.diff(path.errors[-30:]).max() > RISE:
        return "swinging"
    return "flat" if np.linalg.norm(path.gradients[-1]) < LEVEL else "moving"


def _fate_in_words(path: Path) -> str:
    """How a path ends and at what E, as a record gives it."""
    return text(f"lesson05.fate_{fate(path)}", error=path.errors[-1])


def _worked_update(path: Path, step: int) -> int:
    """The number of the update whose arithmetic is shown at this step of the path."""
    return update_to_write_out(step, np.linalg.norm(np.diff(path.thetas, axis=0), axis=1))


def _start_near(theta: float) -> float:
    """The value nearest to θ at which a path may start: a multiple of 0.5, within ±EDGE."""
    nearest_half = round(2 * theta) / 2
    return float(np.clip(nearest_half, -EDGE, EDGE))


def _map_frame(ax: Axes) -> None:
    """Draw the contour map of E over θ₁ and θ₂, with its minima marked."""
    side = np.linspace(-REACH, REACH, 97)
    heights = landscape.surface(np.stack(np.meshgrid(side, side), axis=-1))
    levels = np.append(np.geomspace(1.25, 8, 18), (10, 13, 16, 20, 25, HIGHEST))
    ax.contourf(side, side, np.log(heights), np.log(levels), cmap="Greys_r", vmin=-0.6, vmax=2.1)
    ax.contour(side, side, heights, levels, colors=GREY, linewidths=0.3)
    ax.set(xlabel="θ₁", ylabel="θ₂", title=text("lesson05.surface"))
    white: dict[str, Any] = {"color": "white", "mec": INK, "mew": 0.5, "ls": ""}
    ax.plot(*MINIMA[0], marker="*", ms=17, label=text("lesson05.lowest"), **white)
    ax.plot(*MINIMA[1:].T, marker="X", ms=11, label=text("lesson05.local_minimum"), **white)


def _fit_frame(ax: Axes) -> None:
    """Draw the target points, over which the network's output will be plotted."""
    ax.plot(X, Y, "s", ms=3, color=INK, label=text("plots.target"))
    ax.set(xlim=(-15, 15), ylim=(-1.1, 1.2), xlabel="x", title=text("lesson05.bump"))


def _errors_frame(ax: Axes, highest: float) -> None:
    """Set up the axes of the learning curves, with E from 1 to `highest`."""
    log_axis(ax, "y", 1, highest)
    ax.set(xlim=(-2, STEPS + 2), title=text("plots.curve"))
    ax.set_yticks([tick for tick in (1, 2, 3, 5, 10, 20, 30) if tick <= highest])
    ax.set(xlabel=text("plots.updates"), ylabel=text("plots.error"))
    ax.grid()


def _plain_knobs(theta1: float, theta2: float, eta: float) -> list[Knob]:
    """The sliders for the start of the descent and for η, with these defaults."""
    return [
        Knob("theta1", "lesson05.theta1", theta1, low=-EDGE, high=EDGE, step=0.5),
        Knob("theta2", "lesson05.theta2", theta2, low=-EDGE, high=EDGE, step=0.5),
        replace(KNOBS["eta"], default=eta, low=0.01, high=20),
    ]


class Demo(Experiment):
    """Descent without momentum and with it, side by side. `momentum=False` shows only the first."""

    key = "error_surface"
    title = "lesson05.surface_title"
    size = (9.2, 3.4)
    pace = 200
    touchable = (0,)
    taps_move_sliders = True
    hint = "lesson05.surface_hint"

    def __init__(self, momentum: bool = True) -> None:
        self.momentum = momentum
        if momentum:
            self.names = ["lesson05.plain", "lesson05.with_momentum"]  # one key for each path
            self.presets = MOMENTUM_PRESETS
            self.knobs = _plain_knobs(theta1=-2.0, theta2=18.0, eta=0.2)
            self.knobs.append(replace(KNOBS["alpha"], default=0.8))
        else:
            self.names = ["lesson05.descent"]
            self.presets = PLAIN_PRESETS
            self.knobs = _plain_knobs(theta1=12.0, theta2=-4.0, eta=1.0)
        self.knobs.append(replace(STEP, default=END))

    def compute(self, values: Values) -> Iterator[list[Path]]:
        """Yield the plain path, followed in the list by the path with momentum if there is one."""
        alphas = [0, values["alpha"]] if self.momentum else [0]
        start = (values["theta1"], values["theta2"])
        yield [descend(start, values["eta"], alpha) for alpha in alphas]

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """Start the descent from the pointer's place, and show the whole path."""
        if not stroke.has_moved and stroke.grabs((values["theta1"], values["theta2"])) is not None:
            return {}  # a click on the start itself must not round a typed value
        theta1, theta2 = stroke.points[-1]
        return {"theta1": _start_near(theta1), "theta2": _start_near(theta2), "step": END}

    def hidden_knobs(self, values: Values) -> tuple[str, ...]:
        """Hide the start's sliders in the panel with momentum, where a click on the map will do."""
        return ("theta1", "theta2") if self.momentum else ()

    def last_step(self, values: Values, result: list[Path]) -> int:
        return STEPS

    def scales(self, values: Values, result: list[Path]) -> Any:
        """The top of the learning curves."""
        if not self.momentum:
            return None
        return round_up(max(path.errors.max() for path in result))

    def frame(self, figure: Figure, values: Values, result: list[Path]) -> Any:
        """The map, and beside it the network's output or, with momentum, both learning curves."""
        land, beside, sidebar = axes = figure.subplots(1, 3, width_ratios=(2.1, 1.2, 1.05))
        _map_frame(land)
        if self.momentum:
            _errors_frame(beside, self.scales(values, result))
        else:
            _fit_frame(beside)
        readout_frame(sidebar)
        handles, _ = land.get_legend_handles_labels()
        handles.append(legend_entry("lesson05.start", **HANDLE))
        for name, looks in zip(self.names, LOOKS, strict=False):
            handles.append(legend_entry(name, ms=4, **looks))
        handles_beside, _ = beside.get_legend_handles_labels()
        legend_below(figure, handles + handles_beside, fontsize=9)
        return axes

    def draw(self, axes: Any, values: Values, result: list[Path]) -> None:
        """Draw each path up to update k on the map, its learning curve or its output, and its E."""
        land, beside, sidebar = axes
        k = values["step"]
        start = (values["theta1"], values["theta2"])
        land.plot(*start, **HANDLE | {"zorder": 2})
        if self.momentum:  # a broad band, which still shows where the plain path runs along it
            _, with_momentum = result
            band = with_momentum.thetas[: k + 1]
            land.plot(*band.T, color=tint(NEGATIVE, 0.6), lw=7, solid_capstyle="round", zorder=1.9)
        paths_and_looks = list(zip(result, LOOKS, strict=False))
        for path, looks in reversed(paths_and_looks):  # so that the plain path lies on top
            land.plot(*path.thetas[: k + 1].T, ms=2.5, lw=1.2, **looks)
            land.plot(*path.thetas[k], ms=7, mec="white", **looks)
            if self.momentum:
                beside.plot(path.errors[: k + 1], lw=1.6, ms=5, markevery=[-1], **looks)
            else:
                beside.plot(BETWEEN, output(path.thetas[k], BETWEEN), color=looks["color"])
        readings = []
        for name, path, looks in zip(self.names, result, LOOKS, strict=False):
            end = text(f"lesson05.end_{fate(path)}") if k == STEPS else ""
            readings.append(Reading(text(name), f"E = {path.errors[k]:.2f}", looks["color"], end))
        write_readings(sidebar, *readings)

    def working(self, values: Values, result: list[Path]) -> list[str]:
        """One update of θ₁ and θ₂ in numbers, on the path with momentum if there is one."""
        path = result[-1]
        k = _worked_update(path, values["step"])
        if k == 0:
            return [f"E = {path.errors[0]:.3f}"]
        changes = np.diff(path.thetas, axis=0, prepend=path.thetas[:1])  # row k is Δθ(k)
        lines = []
        for j in (0, 1):
            name = f"θ_{{{j + 1}}}"
            rule = f"Δ{name}({k}) = −η · ∂E/∂{name}"
            numbers = f"−{values['eta']:g} × {factor(path.gradients[k - 1, j], '.3g')}"
            if self.momentum:
                rule += f" + α · Δ{name}({k - 1})"
                numbers += f" + {values['alpha']:g} × {factor(changes[k - 1, j], '.3g')}"
            moved = f"{name}: {number(path.thetas[k - 1, j])} → {number(path.thetas[k, j])}"
            lines.append(f"{rule} = {numbers} = {number(changes[k, j], '.3g')},  {moved}")
        return lines

    def describe(self, values: Values, result: list[Path]) -> str:
        words = [
            text("lesson05.path_ends", path=text(name), n=STEPS, end=_fate_in_words(path))
            for name, path in zip(self.names, result, strict=True)
        ]
        if values["step"] == STEPS:
            words.insert(0, text("lesson05.longest_update", k=_worked_update(result[-1], STEPS)))
        return " ".join(words)

    def results(self, values: Values, result: list[Path]) -> dict[str, str]:
        return {
            text(name): _fate_in_words(path) for name, path in zip(self.names, result, strict=True)
        }

    def curve(self, values: Values, result: list[Path]) -> Curve:
        """The learning curve of the path with momentum or, if there is none, of the plain one."""
        errors = list(result[-1].errors)
        return Curve(list(range(STEPS + 1)), errors, text("plots.updates"), text("plots.error"))
