"""Every number of one BP update in a 2-2-2 network, and the formulas that give them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from labkit.core import backprop
from labkit.core.backprop import Weights
from labkit.core.neuron import ACTIVATIONS, Array, net, with_bias
from labkit.course.shared.wiring import Link, Node
from labkit.messages import text
from labkit.messages.numbers import factor, number, products

FUNCTIONS = [ACTIVATIONS["logistic"]] * 2
WEIGHTS = [
    np.array([[0.3, -0.2], [0.8, -0.6], [0.4, 0.9]]),
    np.array([[-0.5, 0.6], [-0.7, 0.9], [0.5, -0.4]]),
]
DELTA_FORMAT = ".3g"  # significant digits, because saturation makes δ tiny
INPUTS = [Node(0, 0), Node(0, 1)]
HIDDEN = [Node(1, 0), Node(1, 1)]
OUTPUTS = [Node(2, 0), Node(2, 1)]


class Stage(NamedTuple):
    """One step of the worked pass."""

    action: str  # "start", "forward", "error", "delta", "update" or "again"
    node: Node | None = None  # the node that "forward", "delta" or "update" works on


STAGES = [
    Stage("start"),
    *(Stage("forward", node) for node in HIDDEN + OUTPUTS),
    Stage("error"),
    *(Stage("delta", node) for node in OUTPUTS + HIDDEN),
    *(Stage("update", node) for node in OUTPUTS + HIDDEN),
    Stage("again"),
]


def number_of(node: Node) -> int:
    """Nodes are numbered through the network: inputs 1 and 2, hidden 3 and 4, outputs 5 and 6."""
    return 2 * node.layer + node.place + 1


def source_numbers(node: Node) -> list[int]:
    """The numbers of the nodes that feed this one, after a 0 that stands for its bias."""
    sources = INPUTS if node in HIDDEN else HIDDEN
    return [0, *map(number_of, sources)]


@dataclass(frozen=True)
class Pass:
    """One update on one sample. The fields named `new_` hold the values after the update."""

    y: Array
    eta: float
    weights: Weights
    outputs: list[Array]  # [layer][node], where layer 0 is the inputs
    deltas: list[Array]  # [layer][node], where layer 0 is the hidden layer
    new_weights: Weights
    new_outputs: list[Array]

    @property
    def error_before(self) -> float:
        """The sample's E before the update."""
        return backprop.error(self.outputs[-1], self.y)

    @property
    def error_after(self) -> float:
        """The sample's E after the update."""
        return backprop.error(self.new_outputs[-1], self.y)

    def output_of(self, node: Node) -> float:
        """The node's output O before the update."""
        return self.outputs[node.layer][node.place]

    def delta_of(self, node: Node) -> float:
        """The δ of a hidden or output node."""
        return self.deltas[node.layer - 1][node.place]

    def weights_into(self, node: Node) -> Array:
        """The node's bias and its two weights, before the update."""
        return self.weights[node.matrix][:, node.place]

    def new_weights_into(self, node: Node) -> Array:
        """The node's bias and its two weights, after the update."""
        return self.new_weights[node.matrix][:, node.place]

    def weights_after(self, done: list[Stage]) -> Weights:
        """The weights once the stages in `done` have been carried out."""
        weights = [w.copy() for w in self.weights]
        for node in HIDDEN + OUTPUTS:
            if Stage("update", node) in done:
                weights[node.matrix][:, node.place] = self.new_weights_into(node)
        return weights

    def working(self, stage: Stage) -> list[str]:
        """The stage's formulas, with this pass's numbers in them."""
        if stage.node is not None:
            formulas = {"forward": self._forward, "delta": self._delta, "update": self._update}
            return formulas[stage.action](stage.node)
        if stage.action == "start":
            return [text("lesson05.pass_start")]
        answer = self.new_outputs[-1] if stage.action == "again" else self.outputs[-1]
        squares = " + ".join(f"({y:g} − {o:.3f})²" for y, o in zip(self.y, answer, strict=True))
        return [f"(BP-2)  E_{{p}} = ½ [{squares}] = {backprop.error(answer, self.y):.4f}"]

    def _forward(self, node: Node) -> list[str]:
        """The formulas for the node's net input and its output."""
        j = number_of(node)
        w, signals = self.weights_into(node), self.outputs[node.layer - 1]
        total = number(float(net(signals, w)))
        return [
            f"(BP-1)  net_{{{j}}} = {number(w[0], '.3g')} + {products(w[1:], signals)} = {total}",
            f"O_{{{j}}} = f({total}) = {self.output_of(node):.3f}",
        ]

    def _delta(self, node: Node) -> list[str]:
        """The formulas for the node's slope f′ and its δ."""
        j, o = number_of(node), self.output_of(node)
        slope = number(o * (1 - o), DELTA_FORMAT)
        if node in OUTPUTS:
            rule = f"(BP-3)  δ_{{{j}}} = (O_{{{j}}} − y_{{{j}}}) · f′"
            numbers = f"({o:.3f} − {self.y[node.place]:g}) × {slope}"
        else:
            rule = f"(BP-4)  δ_{{{j}}} = f′ · (w_{{{j}5}} δ_{{5}} + w_{{{j}6}} δ_{{6}})"
            weights_out = [Link(node, output).weight_in(self.weights) for output in OUTPUTS]
            output_deltas = [self.delta_of(output) for output in OUTPUTS]
            numbers = f"{slope} × [{products(weights_out, output_deltas, DELTA_FORMAT)}]"
        return [
            f"f′ = O_{{{j}}} (1 − O_{{{j}}}) = {o:.3f} × {1 - o:.3f} = {slope}",
            f"{rule} = {numbers} = {number(self.delta_of(node), DELTA_FORMAT)}",
        ]

    def _update(self, node: Node) -> list[str]:
        """The formula for the change of each weight into the node, starting with its bias."""
        j = number_of(node)
        delta = factor(self.delta_of(node), DELTA_FORMAT)
        signals = with_bias(self.outputs[node.layer - 1])
        before, after = self.weights_into(node), self.new_weights_into(node)
        return [
            f"Δw_{{{i}{j}}} = −η δ_{{{j}}} O_{{{i}}} = −{self.eta:g} × "
            f"{delta} × {factor(signal, '.3g')} = {number(new - old, DELTA_FORMAT)},  "
            f"w_{{{i}{j}}}: {number(old)} → {number(new)}"
            for i, signal, old, new in zip(
                source_numbers(node), signals, before, after, strict=True
            )
        ]


def one_pass(x: Array, y: Array, scale: float, eta: float) -> Pass:
    """Make one BP update on the sample (x, y), starting from WEIGHTS times `scale`."""
    weights = [scale * w for w in WEIGHTS]
    outputs = backprop.forward(x, weights, FUNCTIONS)
    deltas = backprop.deltas(outputs, y, weights, FUNCTIONS)
    at_rest = [np.zeros_like(w) for w in weights]
    gradients = backprop.gradient(x, y, weights, FUNCTIONS)
    new_weights, _ = backprop.update(weights, at_rest, gradients, eta, alpha=0)
    new_outputs = backprop.forward(x, new_weights, FUNCTIONS)
    return Pass(y, eta, weights, outputs, deltas, new_weights, new_outputs)
