"""One forward and one backward pass, a node at a time, with the numbers on the network."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

from labkit.course.lesson05.one_pass import (
    DELTA,
    HIDDEN,
    OUTPUT,
    STAGES,
    Pass,
    Stage,
    one_pass,
    unit,
)
from labkit.course.shared.kit import (
    COLOURS,
    GREY,
    INK,
    KNOBS,
    NEGATIVE,
    POSITIVE,
    STEP,
    Experiment,
    Knob,
    Values,
    nodes,
    number,
    places,
    readout_frame,
    text,
    tint,
    write,
)
from labkit.course.shared.readings import Reading, write_readings
from labkit.course.shared.wiring import all_links, named, wires, wiring_frame

NODE = 48  # a node's diameter, in points


class Demo(Experiment):
    key = "backprop_steps"
    title = "lesson05.pass_title"
    knobs = (
        Knob("x1", "shared.x1", 1.0, -2, 2, 0.1, limits=(-100, 100)),
        Knob("x2", "shared.x2", 0.5, -2, 2, 0.1, limits=(-100, 100)),
        Knob("scale", "lesson05.scale", 1.0, 0, 10, 0.5, limits=(-100, 100)),
        Knob("y5", "lesson05.y5", 1.0, 0, 1, 0.1),
        Knob("y6", "lesson05.y6", 0.0, 0, 1, 0.1),
        replace(KNOBS["eta"], default=1.0, low=0.01),
        STEP,
    )
    presets = {
        "lesson05.saturation": {"scale": 6.0, "step": 9},
        "lesson05.zeros": {"scale": 0.0, "step": 9},
        "lesson05.silent_input": {"x2": 0.0, "step": 12},
    }
    size = (9.2, 3.2)
    pace = 2000

    def compute(self, values: Values) -> Iterator[Pass]:
        x, y = np.array([[values["x1"], values["x2"]], [values["y5"], values["y6"]]])
        yield one_pass(x, y, values["scale"], values["eta"])

    def last_step(self, values: Values, result: Pass) -> int:
        return len(STAGES) - 1

    def frame(self, figure: Figure, values: Values, result: Pass) -> Any:
        diagram, readout = axes = figure.subplots(1, 2, width_ratios=(3.7, 1))
        wiring_frame(diagram)
        diagram.set(xlim=(-0.08, 1.24), ylim=(-0.08, 1.08))
        readout_frame(readout)
        return axes

    def draw(self, axes: Any, values: Values, result: Pass) -> None:
        done = STAGES[: values["step"] + 1]
        _draw_links(axes[0], result, done)
        _draw_nodes(axes[0], result, done)
        write_readings(axes[1], *_readings(result, done[-1]))

    def working(self, values: Values, result: Pass) -> list[str]:
        return result.working(*STAGES[values["step"]])

    def describe(self, values: Values, result: Pass) -> str:
        stage, m, j = STAGES[values["step"]]
        before, after = result.errors()
        return text(f"lesson05.stage_{stage}", unit=unit(m + 1, j), before=before, after=after)

    def results(self, values: Values, result: Pass) -> dict[str, str]:
        before, after = result.errors()
        found = {named("δ", unit(m + 1, j)): result.deltas[m][j] for m, j in HIDDEN + OUTPUT}
        errors = {text("lesson05.error_change"): f"{before:.4f} → {after:.4f}"}
        return {name: number(delta, DELTA) for name, delta in found.items()} | errors


def _active(done: list[Stage]) -> tuple[int, int] | None:
    """The weight matrix and column of the node that the latest step works on, if there is one."""
    stage, m, j = done[-1]
    return (m, j) if stage in ("forward", "delta", "update") else None


def _draw_links(ax: Axes, result: Pass, done: list[Stage]) -> None:
    """Draw the weighted links, with arrows that show which way this step's numbers travel."""
    (stage, m, j), weights = done[-1], result.weights_after(done)
    centres = places(weights)
    lit = [(m, i, j) for i in (1, 2)] if stage in ("forward", "update") else []
    sources = list(centres[m]) if stage == "forward" else []
    if (stage, m) == ("delta", 0):
        lit, sources = [(1, 1 + j, k) for k in (0, 1)], list(centres[2])
    elif stage == "delta":
        sources = [centres[2][j] + (0.13, 0)]
    wires(ax, weights, lit, all_links(weights))
    for source in sources:
        end = centres[m + 1][j]
        head: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 20, "color": INK}
        head["linewidth"] = 0 if lit else 1.8  # a lit link is the shaft
        ax.add_artist(FancyArrowPatch(source, end, shrinkB=NODE / 2, zorder=3.5, **head))


def _draw_nodes(ax: Axes, result: Pass, done: list[Stage]) -> None:
    """Draw the six units, with the biases, the targets, and each output and δ found so far."""
    weights, again = result.weights_after(done), done[-1][0] == "again"
    centres = np.vstack(places(weights))
    signals = np.concatenate(result.new_outputs if again else result.outputs)
    shown, fills = [number(x) for x in signals[:2]], [tint(GREY)] * 2
    for m, j in HIDDEN + OUTPUT:
        n, known = unit(m + 1, j), ("forward", m, j) in done
        shown.append(f"{signals[n - 1]:.3f}" if known else "?")
        fills.append(
            tint(COLOURS[4], 0.55) if (m, j) == _active(done) else tint(POSITIVE, 0.2 * known)
        )
        outwards = np.array([0, -1 if j else 1])
        bias = f"{text('shared.bias')} {named('w₀', n)} = {number(weights[m][0, j], '.3g')}"
        write(ax, centres[n - 1] + 0.18 * outwards, [bias], 10)
        if ("delta", m, j) in done and not again:
            delta = f"{named('δ', n)} = {number(result.deltas[m][j], DELTA)}"
            write(ax, centres[n - 1] + 0.275 * outwards, [delta], 13, NEGATIVE)
    nodes(ax, centres, [""] * 6, fills, NODE)
    write(ax, centres + np.array([0, 0.05]), [named("O", n) for n in range(1, 7)], 10)
    write(ax, centres - np.array([0, 0.03]), shown, 12)
    targets = [f"{named('y', 5 + k)} = {y:g}" for k, y in enumerate(result.y)]
    write(ax, centres[4:] + np.array([0.18, 0]), targets, 12)


def _readings(result: Pass, now: Stage) -> list[Reading]:
    """The numbers that this step has found."""
    stage, m, j = now
    n, (before, after) = unit(m + 1, j), result.errors()
    if stage == "forward":
        name = text("lesson05.read_output", symbol=named("O", n))
        return [Reading(name, f"{result.outputs[m + 1][j]:.3f}", POSITIVE)]
    if stage == "delta":
        name = text("lesson05.read_delta", symbol=named("δ", n))
        return [Reading(name, number(result.deltas[m][j], DELTA), NEGATIVE)]
    if stage == "update":
        changes = result.new_weights[m][:, j] - result.weights[m][:, j]
        sources = (0, unit(m, 0), unit(m, 1))
        return [
            Reading(named(named("Δw", source), n), number(change, DELTA))
            for source, change in zip(sources, changes, strict=True)
        ]
    first = Reading(text("lesson05.error_before"), "?" if stage == "start" else f"{before:.4f}")
    if stage == "again":
        return [first, Reading(text("lesson05.error_after"), f"{after:.4f}", POSITIVE)]
    return [first]
