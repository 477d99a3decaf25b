"""Every number of one BP update in a 2-2-2 network, and the formulas that give them."""

from dataclasses import dataclass

import numpy as np

from labkit.core import backprop
from labkit.core.backprop import Weights
from labkit.core.neuron import ACTIVATIONS, Array, net, with_bias
from labkit.messages import text
from labkit.messages.numbers import factor, number, products

Stage = tuple[str, int, int]  # what is done, then the node's weight matrix m and column j
FUNCTIONS = [ACTIVATIONS["logistic"]] * 2
WEIGHTS = [
    np.array([[0.3, -0.2], [0.8, -0.6], [0.4, 0.9]]),
    np.array([[-0.5, 0.6], [-0.7, 0.9], [0.5, -0.4]]),
]
HIDDEN, OUTPUT = [(0, 0), (0, 1)], [(1, 0), (1, 1)]  # each node's weight matrix and column
STAGES = [
    ("start", 0, 0),
    *(("forward", *node) for node in HIDDEN + OUTPUT),
    ("error", 0, 0),
    *(("delta", *node) for node in OUTPUT + HIDDEN),
    *(("update", *node) for node in OUTPUT + HIDDEN),
    ("again", 0, 0),
]
DELTA = ".3g"  # the format of δ: significant digits, because saturation makes δ tiny


def unit(layer: int, place: int) -> int:
    """Units are numbered through the network: inputs 1 and 2, hidden 3 and 4, outputs 5 and 6."""
    return 2 * layer + place + 1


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

    def errors(self) -> tuple[float, float]:
        """E before the update, and E after it."""
        before, after = (backprop.error(o[-1], self.y) for o in (self.outputs, self.new_outputs))
        return before, after

    def weights_after(self, done: list[Stage]) -> Weights:
        """The weights once the stages in `done` have been carried out."""
        weights = [w.copy() for w in self.weights]
        for stage, m, j in done:
            if stage == "update":
                weights[m][:, j] = self.new_weights[m][:, j]
        return weights

    def working(self, stage: str, m: int, j: int) -> list[str]:
        """A stage's formulas with their numbers, for the node in column j of weight matrix m."""
        formulas = {"forward": self._forward, "delta": self._delta, "update": self._update}
        if stage in formulas:
            return formulas[stage](m, j)
        if stage == "start":
            return [text("lesson05.pass_start")]
        answer = (self.new_outputs if stage == "again" else self.outputs)[-1]
        squares = " + ".join(f"({y:g} − {o:.3f})²" for y, o in zip(self.y, answer, strict=True))
        return [f"(BP-2)  E_{{p}} = ½ [{squares}] = {backprop.error(answer, self.y):.4f}"]

    def _forward(self, m: int, j: int) -> list[str]:
        """The formulas for the net input and output of the node in column j of weight matrix m."""
        w, signals, n = self.weights[m][:, j], self.outputs[m], unit(m + 1, j)
        total = number(float(net(signals, w)))
        return [
            f"(BP-1)  net_{{{n}}} = {number(w[0], '.3g')} + {products(w[1:], signals)} = {total}",
            f"O_{{{n}}} = f({total}) = {self.outputs[m + 1][j]:.3f}",
        ]

    def _delta(self, m: int, j: int) -> list[str]:
        """The formulas for the slope and δ of the node in column j of weight matrix m."""
        o, n, delta = self.outputs[m + 1][j], unit(m + 1, j), number(self.deltas[m][j], DELTA)
        slope = number(float(FUNCTIONS[m].slope(o)), DELTA)
        if m == 1:
            rule = f"(BP-3)  δ_{{{n}}} = (O_{{{n}}} − y_{{{n}}}) · f′"
            numbers = f"({o:.3f} − {self.y[j]:g}) × {slope}"
        else:
            rule = f"(BP-4)  δ_{{{n}}} = f′ · (w_{{{n}5}} δ_{{5}} + w_{{{n}6}} δ_{{6}})"
            numbers = f"{slope} × [{products(self.weights[1][1 + j], self.deltas[1], DELTA)}]"
        return [
            f"f′ = O_{{{n}}} (1 − O_{{{n}}}) = {o:.3f} × {1 - o:.3f} = {slope}",
            f"{rule} = {numbers} = {delta}",
        ]

    def _update(self, m: int, j: int) -> list[str]:
        """The formula for the change of each weight in column j of weight matrix m."""
        n, delta, lines = unit(m + 1, j), factor(self.deltas[m][j], DELTA), []
        for i, signal in enumerate(with_bias(self.outputs[m])):
            source = unit(m, i - 1) if i else 0
            old, new = self.weights[m][i, j], self.new_weights[m][i, j]
            lines.append(
                f"Δw_{{{source}{n}}} = −η δ_{{{n}}} O_{{{source}}} = −{self.eta:g} × "
                f"{delta} × {factor(signal, '.3g')} = {number(new - old, DELTA)},  "
                f"w_{{{source}{n}}}: {number(old)} → {number(new)}"
            )
        return lines


def one_pass(x: Array, y: Array, scale: float, eta: float) -> Pass:
    """Make one BP update on the sample (x, y), starting from WEIGHTS times `scale`."""
    weights = [scale * w for w in WEIGHTS]
    outputs = backprop.forward(x, weights, FUNCTIONS)
    deltas = backprop.deltas(outputs, y, weights, FUNCTIONS)
    at_rest = [np.zeros_like(w) for w in weights]
    new, _ = backprop.update(weights, at_rest, backprop.gradient(x, y, weights, FUNCTIONS), eta, 0)
    return Pass(y, eta, weights, outputs, deltas, new, backprop.forward(x, new, FUNCTIONS))
