"""One forward and one backward pass, a node at a time, with the numbers on the network."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

from labkit.core.neuron import Array
from labkit.course.lesson05.one_pass import (
    DELTA_FORMAT,
    HIDDEN,
    INPUTS,
    OUTPUTS,
    STAGES,
    Pass,
    Stage,
    number_of,
    one_pass,
    source_numbers,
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
from labkit.course.shared.wiring import (
    Link,
    Node,
    all_links,
    draw_links,
    label_links,
    subscripted,
    wiring_frame,
)

DIAMETER = 48  # of a node, in points


class Demo(Experiment):
    key = "backprop_steps"
    title = "lesson05.pass_title"
    knobs = (
        Knob("x1", "shared.x1", 1.0, low=-2, high=2, step=0.1, limits=(-100, 100)),
        Knob("x2", "shared.x2", 0.5, low=-2, high=2, step=0.1, limits=(-100, 100)),
        Knob("scale", "lesson05.scale", 1.0, low=0, high=10, step=0.5, limits=(-100, 100)),
        Knob("y5", "lesson05.y5", 1.0, low=0, high=1, step=0.1),
        Knob("y6", "lesson05.y6", 0.0, low=0, high=1, step=0.1),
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
        """Yield every number of one BP update on the chosen sample."""
        x = np.array([values["x1"], values["x2"]])
        y = np.array([values["y5"], values["y6"]])
        yield one_pass(x, y, values["scale"], values["eta"])

    def last_step(self, values: Values, result: Pass) -> int:
        return len(STAGES) - 1

    def frame(self, figure: Figure, values: Values, result: Pass) -> Any:
        """Set up blank axes for the network, with room for the targets, and for the sidebar."""
        diagram, sidebar = axes = figure.subplots(1, 2, width_ratios=(3.7, 1))
        wiring_frame(diagram)
        diagram.set(xlim=(-0.08, 1.24), ylim=(-0.08, 1.08))
        readout_frame(sidebar)
        return axes

    def draw(self, axes: Any, values: Values, result: Pass) -> None:
        """Draw the network as the stages up to this step have left it, and this step's numbers."""
        diagram, sidebar = axes
        stage = STAGES[values["step"]]
        done = STAGES[: values["step"] + 1]
        weights = result.weights_after(done)
        draw_links(diagram, weights, lit=_links_in_use(stage))
        label_links(diagram, weights, all_links(weights))
        _draw_arrows(diagram, places(weights), stage)
        _draw_nodes(diagram, result, done)
        _write_around_nodes(diagram, result, done)
        write_readings(sidebar, *_readings(result, stage))

    def working(self, values: Values, result: Pass) -> list[str]:
        return result.working(STAGES[values["step"]])

    def describe(self, values: Values, result: Pass) -> str:
        stage = STAGES[values["step"]]
        key = f"lesson05.stage_{stage.action}"
        if stage.node is not None:
            return text(key, unit=number_of(stage.node))
        return text(key, before=result.error_before, after=result.error_after)

    def results(self, values: Values, result: Pass) -> dict[str, str]:
        deltas = {
            _symbol("δ", node): number(result.delta_of(node), DELTA_FORMAT)
            for node in HIDDEN + OUTPUTS
        }
        error_change = f"{result.error_before:.4f} → {result.error_after:.4f}"
        return deltas | {text("lesson05.error_change"): error_change}


def _symbol(letter: str, node: Node) -> str:
    """The letter with the node's number as a subscript, such as δ₃."""
    return subscripted(letter, number_of(node))


def _links_in_use(stage: Stage) -> list[Link]:
    """The links whose weights this stage reads or changes."""
    node = stage.node
    if node is None:
        return []
    if stage.action == "delta":  # an output's δ needs no weights
        return [Link(node, output) for output in OUTPUTS] if node in HIDDEN else []
    sources = INPUTS if node in HIDDEN else HIDDEN
    return [Link(source, node) for source in sources]


def _draw_arrows(ax: Axes, centres: list[Array], stage: Stage) -> None:
    """Draw arrows into this stage's node, from wherever its numbers come.

    `centres` holds the nodes' places, with an array for each layer.
    """
    node = stage.node
    if node is None or stage.action == "update":
        return
    end = centres[node.layer][node.place]
    shaft_width = 0.0  # along a link, the link itself is the arrow's shaft
    if stage.action == "forward":
        starts = list(centres[node.layer - 1])
    elif node in HIDDEN:  # a hidden δ comes back from the outputs
        starts = list(centres[node.layer + 1])
    else:  # an output's δ comes from its target, which is written to its right
        starts = [end + np.array([0.13, 0])]
        shaft_width = 1.8
    looks: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 20, "color": INK, "zorder": 3.5}
    for start in starts:
        ax.add_artist(FancyArrowPatch(start, end, shrinkB=DIAMETER / 2, lw=shaft_width, **looks))


def _draw_nodes(ax: Axes, result: Pass, done: list[Stage]) -> None:
    """Draw the six nodes, each with its output or "?". The latest stage's node is yellow."""
    stage = done[-1]
    outputs = result.new_outputs if stage.action == "again" else result.outputs
    labels = [number(x) for x in outputs[0]]
    fills = [tint(GREY)] * len(INPUTS)
    for node in HIDDEN + OUTPUTS:
        is_known = Stage("forward", node) in done
        labels.append(f"{outputs[node.layer][node.place]:.3f}" if is_known else "?")
        if node == stage.node:
            fills.append(tint(COLOURS[4], 0.55))
        else:
            fills.append(tint(POSITIVE, 0.2 if is_known else 0))
    centres = np.vstack(places(result.weights))
    names = [_symbol("O", node) for node in INPUTS + HIDDEN + OUTPUTS]
    nodes(ax, centres, (), fills, size=DIAMETER)
    write(ax, centres + np.array([0, 0.05]), names, size=10)
    write(ax, centres - np.array([0, 0.03]), labels, size=12)


def _write_around_nodes(ax: Axes, result: Pass, done: list[Stage]) -> None:
    """Write beside each hidden and output node its bias, its δ once found, and any target."""
    weights = result.weights_after(done)
    centres = places(weights)
    for node in HIDDEN + OUTPUTS:
        centre = centres[node.layer][node.place]
        outwards = np.array([0, 1 if node.place == 0 else -1])
        bias = number(weights[node.matrix][0, node.place], ".3g")
        label = f"{text('shared.bias')} {_symbol('w₀', node)} = {bias}"
        write(ax, centre + 0.18 * outwards, [label], size=10)
        if Stage("delta", node) in done and Stage("again") not in done:
            label = f"{_symbol('δ', node)} = {number(result.delta_of(node), DELTA_FORMAT)}"
            write(ax, centre + 0.275 * outwards, [label], size=13, color=NEGATIVE)
        if node in OUTPUTS:
            label = f"{_symbol('y', node)} = {result.y[node.place]:g}"
            write(ax, centre + np.array([0.18, 0]), [label], size=12)


def _readings(result: Pass, stage: Stage) -> list[Reading]:
    """The numbers that this stage has found, for the sidebar."""
    node = stage.node
    if node is None:
        return _error_readings(result, stage.action)
    if stage.action == "forward":
        name = text("lesson05.read_output", symbol=_symbol("O", node))
        return [Reading(name, f"{result.output_of(node):.3f}", POSITIVE)]
    if stage.action == "delta":
        name = text("lesson05.read_delta", symbol=_symbol("δ", node))
        return [Reading(name, number(result.delta_of(node), DELTA_FORMAT), NEGATIVE)]
    changes = result.new_weights_into(node) - result.weights_into(node)
    return [
        Reading(_symbol(subscripted("Δw", source), node), number(change, DELTA_FORMAT))
        for source, change in zip(source_numbers(node), changes, strict=True)
    ]


def _error_readings(result: Pass, action: str) -> list[Reading]:
    """E for the sidebar: unknown at the "start", then before the update, and "again" after it."""
    if action == "start":
        return [Reading(text("lesson05.error_before"), "?")]
    readings = [Reading(text("lesson05.error_before"), f"{result.error_before:.4f}")]
    if action == "again":
        after = f"{result.error_after:.4f}"
        readings.append(Reading(text("lesson05.error_after"), after, POSITIVE))
    return readings
