"""The forward pass, a node at a time, beside the weight matrices that it reads."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from labkit.core.backprop import Weights, forward, random_weights
from labkit.core.neuron import ACTIVATIONS, Array, net
from labkit.course.shared.kit import (
    COLOURS,
    GREY,
    POSITIVE,
    SEED,
    STEP,
    Experiment,
    Knob,
    Values,
    count_weights,
    nodes,
    notation,
    number,
    places,
    products,
    readout,
    readout_frame,
    text,
    tint,
    write,
)
from labkit.course.shared.wiring import named, wires, wiring_frame

Pass = tuple[Weights, list[Array]]  # the weight matrices, and each layer's outputs from x onwards
CORNERS = (np.array([1, 1]), np.array([7, 1]))  # where each matrix's top left entry is written


class Demo(Experiment):
    key = "forward_steps"
    title = "lesson04.forward_title"
    knobs = (
        Knob("x1", "shared.x1", 1.0, -2, 2, 0.1, limits=(-99, 99)),
        Knob("x2", "shared.x2", -0.5, -2, 2, 0.1, limits=(-99, 99)),
        SEED,
        Knob("hidden", "settings.hidden", 3, 1, 4),
        Knob("outputs", "lesson04.outputs", 2, 1, 3),
        STEP,
    )
    size = (9.2, 3.2)

    def hidden_knobs(self, values: Values) -> list[str]:
        return ["seed"]

    def compute(self, values: Values) -> Iterator[Pass]:
        rng = np.random.default_rng(values["seed"])
        drawn = random_weights(_layers(values), -2, 2, rng)
        weights = [np.sign(w) * np.ceil(10 * abs(w)) / 10 for w in drawn]  # tenths, and none is 0
        x = np.array([values["x1"], values["x2"]])
        yield weights, forward(x, weights, [ACTIVATIONS["logistic"]] * 2)

    def last_step(self, values: Values, result: Pass) -> int:
        return len(_order(values))

    def frame(self, figure: Figure, values: Values, result: Pass) -> Any:
        diagram, table, sidebar = axes = figure.subplots(1, 3, width_ratios=(2.1, 2.4, 0.9))
        readout_frame(sidebar)
        wiring_frame(diagram)
        table.set(xlim=(-0.6, 9.7), ylim=(5.8, -1.6))
        table.set_axis_off()
        table.text(2, -1, text("lesson04.first_matrix"), ha="center")
        table.text(7.5, -1, text("lesson04.second_matrix"), ha="center")
        return axes

    def draw(self, axes: Any, values: Values, result: Pass) -> None:
        (diagram, table, sidebar), (weights, outputs) = axes, result
        done = _order(values)[: values["step"]]
        lit = [(m, i, j) for m, j in done[-1:] for i in range(1, len(weights[m]))]
        wires(diagram, weights, lit, lit)
        labels, fills, names = [], [], []
        for layer, signals in enumerate(outputs):
            for j, signal in enumerate(signals):
                known = layer == 0 or (layer - 1, j) in done
                if layer == 0:
                    labels.append(number(signal, 3))
                    fills.append(tint(GREY))
                elif known:
                    labels.append(number(signal, ".3f"))
                    fills.append(tint(POSITIVE, 0.55 * signal))
                else:
                    labels.append("?")
                    fills.append(tint(POSITIVE, 0))
                names.append(_name(values, layer, j))
        centres = np.vstack(places(weights))
        nodes(diagram, centres, labels, fills)
        write(diagram, centres + np.array([0, 0.103]), names, 9)
        for m, w in enumerate(weights):
            cells = {(j, i): number(float(w[i, j]), ".1f") for i, j in np.ndindex(w.shape)}
            heads = {(j, -1): _name(values, m + 1, j) for j in range(w.shape[1])}
            heads |= {(-1, i + 1): _name(values, m, i) for i in range(len(w) - 1)}
            heads[-1, 0] = text("shared.bias")
            write(table, list(cells) + CORNERS[m], list(cells.values()), 10)
            write(table, list(heads) + CORNERS[m], list(heads.values()), 9, POSITIVE)
            table.add_artist(Rectangle(CORNERS[m] - 0.5, *w.shape[::-1], fill=False, ec=GREY))
        for m, j in done[-1:]:
            corner = CORNERS[m] + (j - 0.5, -0.5)
            band = Rectangle(corner, 1, len(weights[m]), fc=tint(COLOURS[4], 0.4), zorder=0)
            table.add_artist(band)
        _readout(sidebar, values, outputs)

    def working(self, values: Values, result: Pass) -> list[str]:
        if values["step"] == 0:
            return [text("lesson04.forward_start")]
        m, j = _order(values)[values["step"] - 1]
        column, signals = result[0][m][:, j], result[1][m]
        total = number(float(net(signals, column)))
        terms = products(column[1:], signals, ".3f" if m else 3)
        return [
            f"(BP-1)  net = {number(column[0], '.1f')} + {terms} = {total}",
            f"{_name(values, m + 1, j)} = f({total}) = {result[1][m + 1][j]:.3f}",
        ]

    def describe(self, values: Values, result: Pass) -> str:
        layers = _layers(values)
        return text("lesson04.forward_shape", network=notation(layers), n=count_weights(layers))

    def results(self, values: Values, result: Pass) -> dict[str, str]:
        known = values["step"] - values["hidden"]
        outputs = (f"{o:.3f}" if j < known else "?" for j, o in enumerate(result[1][-1]))
        return {
            text("lesson04.weights"): str(count_weights(_layers(values))),
            text("plots.output"): ", ".join(outputs),
        }


def _readout(sidebar: Axes, values: Values, outputs: list[Array]) -> None:
    """Write in the sidebar the output that was just worked out, and the size of the network."""
    headline = f"{_name(values, 1, 0)} = ?"
    if values["step"]:
        m, j = _order(values)[values["step"] - 1]
        headline = f"{_name(values, m + 1, j)} = {outputs[m + 1][j]:.3f}"
    layers = _layers(values)
    count = text("lesson04.weights_count", n=count_weights(layers))
    readout(sidebar, headline, [notation(layers), count])


def _layers(values: Values) -> tuple[int, ...]:
    """The numbers of input, hidden and output nodes."""
    return 2, values["hidden"], values["outputs"]


def _name(values: Values, layer: int, j: int) -> str:
    """The name of a layer's node j, such as x₂ or O₃. Numbers run on from layer to layer."""
    return named("O" if layer else "x", sum(_layers(values)[:layer]) + j + 1)


def _order(values: Values) -> list[tuple[int, int]]:
    """The (matrix, column) of each hidden and output node, in the order of the forward pass."""
    return [(m, j) for m, size in enumerate(_layers(values)[1:]) for j in range(size)]
