"""The forward pass, a node at a time, beside the weight matrices that it reads."""

from collections.abc import Iterator
from typing import Any, NamedTuple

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
from labkit.course.shared.wiring import (
    Node,
    all_links,
    draw_links,
    label_links,
    subscripted,
    wiring_frame,
)

TOP_LEFTS = np.array([(1, 1), (7, 1)])  # where each matrix's first entry is written


class Pass(NamedTuple):
    """A network, and one forward pass through it."""

    weights: Weights
    outputs: list[Array]  # outputs[layer][place], where layer 0 is the input x

    def output_of(self, node: Node) -> float:
        """The node's output, which for an input node is its x."""
        return self.outputs[node.layer][node.place]


class Demo(Experiment):
    key = "forward_steps"
    title = "lesson04.forward_title"
    knobs = (
        Knob("x1", "shared.x1", 1.0, low=-2, high=2, step=0.1, limits=(-99, 99)),
        Knob("x2", "shared.x2", -0.5, low=-2, high=2, step=0.1, limits=(-99, 99)),
        SEED,
        Knob("hidden", "settings.hidden", 3, low=1, high=4),
        Knob("outputs", "lesson04.outputs", 2, low=1, high=3),
        STEP,
    )
    size = (9.2, 3.2)

    def hidden_knobs(self, values: Values) -> list[str]:
        return ["seed"]

    def compute(self, values: Values) -> Iterator[Pass]:
        """Make a network with random weights in tenths, and pass the chosen input through it."""
        rng = np.random.default_rng(values["seed"])
        drawn = random_weights(_layers(values), -2, 2, rng)
        weights = [np.sign(w) * np.ceil(10 * abs(w)) / 10 for w in drawn]  # tenths, and none is 0
        x = np.array([values["x1"], values["x2"]])
        yield Pass(weights, forward(x, weights, [ACTIVATIONS["logistic"]] * 2))

    def last_step(self, values: Values, result: Pass) -> int:
        return len(_order(values))

    def frame(self, figure: Figure, values: Values, result: Pass) -> Any:
        """Set up blank axes for the network, for its two matrices, and for the sidebar."""
        diagram, table, sidebar = axes = figure.subplots(1, 3, width_ratios=(2.1, 2.4, 0.9))
        readout_frame(sidebar)
        wiring_frame(diagram)
        table.set(xlim=(-0.6, 9.7), ylim=(5.8, -1.6))
        table.set_axis_off()
        table.text(2, -1, text("lesson04.first_matrix"), ha="center")
        table.text(7.5, -1, text("lesson04.second_matrix"), ha="center")
        return axes

    def draw(self, axes: Any, values: Values, result: Pass) -> None:
        """Draw the network and its matrices, with the node of this step picked out in both."""
        diagram, table, sidebar = axes
        node = _current_node(values)
        into_node = [link for link in all_links(result.weights) if link.target == node]
        draw_links(diagram, result.weights, lit=into_node)
        label_links(diagram, result.weights, into_node)
        _draw_nodes(diagram, values, result)
        for layer in (1, 2):
            _draw_matrix(table, values, result.weights, layer)
        if node:
            _highlight_column(table, result.weights, node)
        _readout(sidebar, values, result)

    def working(self, values: Values, result: Pass) -> list[str]:
        """The net input and the output of this step's node, in numbers."""
        node = _current_node(values)
        if node is None:
            return [text("lesson04.forward_start")]
        w = result.weights[node.matrix][:, node.place]
        signals = result.outputs[node.layer - 1]
        total = number(float(net(signals, w)))
        signal_format = 3 if node.layer == 1 else ".3f"  # the inputs x get no trailing zeros
        terms = products(w[1:], signals, signal_format)
        return [
            f"(BP-1)  net = {number(w[0], '.1f')} + {terms} = {total}",
            f"{_name(values, node)} = f({total}) = {result.output_of(node):.3f}",
        ]

    def describe(self, values: Values, result: Pass) -> str:
        layers = _layers(values)
        return text("lesson04.forward_shape", network=notation(layers), n=count_weights(layers))

    def results(self, values: Values, result: Pass) -> dict[str, str]:
        """The number of weights, and the network's outputs, with "?" for those still to come."""
        outputs = [
            f"{result.output_of(node):.3f}" if node in _done(values) else "?"
            for node in _nodes_of(values, layer=2)
        ]
        return {
            text("lesson04.weights"): str(count_weights(_layers(values))),
            text("plots.output"): ", ".join(outputs),
        }


def _draw_nodes(ax: Axes, values: Values, result: Pass) -> None:
    """Draw every node under its name. It shows its output, or "?" until that is worked out."""
    all_nodes = _nodes_of(values, layer=0) + _order(values)
    labels, fills = [], []
    for node in all_nodes:
        output = result.output_of(node)
        if node.layer == 0:
            labels.append(number(output, 3))
            fills.append(tint(GREY))
        elif node in _done(values):
            labels.append(number(output, ".3f"))
            fills.append(tint(POSITIVE, 0.55 * output))
        else:
            labels.append("?")
            fills.append(tint(POSITIVE, 0))
    centres = np.vstack(places(result.weights))
    nodes(ax, centres, labels, fills)
    write(ax, centres + np.array([0, 0.103]), [_name(values, node) for node in all_nodes], size=9)


def _draw_matrix(ax: Axes, values: Values, weights: Weights, layer: int) -> None:
    """Write out the matrix of weights into a layer, in a box, with its rows and columns named."""
    w, top_left = weights[layer - 1], TOP_LEFTS[layer - 1]
    rows, columns = w.shape
    entry_places = [top_left + np.array([column, row]) for row, column in np.ndindex(w.shape)]
    write(ax, entry_places, [number(weight, ".1f") for weight in w.flat], size=10)

    column_names = [_name(values, node) for node in _nodes_of(values, layer)]
    above = [top_left + np.array([column, -1]) for column in range(columns)]
    write(ax, above, column_names, size=9, color=POSITIVE)
    source_names = [_name(values, node) for node in _nodes_of(values, layer - 1)]
    beside = [top_left + np.array([-1, row]) for row in range(rows)]
    write(ax, beside, [text("shared.bias"), *source_names], size=9, color=POSITIVE)
    ax.add_artist(Rectangle(top_left - 0.5, columns, rows, fill=False, ec=GREY))


def _highlight_column(ax: Axes, weights: Weights, node: Node) -> None:
    """Put a yellow band behind the column of a matrix that holds the weights into this node."""
    corner = TOP_LEFTS[node.matrix] + (node.place - 0.5, -0.5)
    rows = len(weights[node.matrix])
    ax.add_artist(Rectangle(corner, 1, rows, fc=tint(COLOURS[4], 0.4), zorder=0))


def _readout(sidebar: Axes, values: Values, result: Pass) -> None:
    """Write in the sidebar the output that was just worked out, and the size of the network."""
    node = _current_node(values)
    if node is None:
        headline = f"{_name(values, Node(layer=1, place=0))} = ?"
    else:
        headline = f"{_name(values, node)} = {result.output_of(node):.3f}"
    layers = _layers(values)
    count = text("lesson04.weights_count", n=count_weights(layers))
    readout(sidebar, headline, [notation(layers), count])


def _layers(values: Values) -> tuple[int, ...]:
    """The numbers of input, hidden and output nodes."""
    return 2, values["hidden"], values["outputs"]


def _name(values: Values, node: Node) -> str:
    """The node's name, such as x₂ or O₃. The numbers run on from layer to layer."""
    letter = "x" if node.layer == 0 else "O"
    in_earlier_layers = sum(_layers(values)[: node.layer])
    return subscripted(letter, in_earlier_layers + node.place + 1)


def _nodes_of(values: Values, layer: int) -> list[Node]:
    """The nodes of layer 0 (the inputs), 1 (hidden) or 2 (the outputs), from the top."""
    return [Node(layer, place) for place in range(_layers(values)[layer])]


def _order(values: Values) -> list[Node]:
    """The hidden and output nodes, in the order in which the steps work them out."""
    return _nodes_of(values, layer=1) + _nodes_of(values, layer=2)


def _done(values: Values) -> list[Node]:
    """The nodes that have been worked out, up to and including this step's."""
    return _order(values)[: values["step"]]


def _current_node(values: Values) -> Node | None:
    """The node that this step works out, or None before the first step."""
    done = _done(values)
    return done[-1] if done else None
