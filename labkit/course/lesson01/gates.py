"""The student sets a step neuron's weights by hand, to make a logic gate."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.core.neuron import Array, step
from labkit.course.lesson01.neuron_line import weight_knobs
from labkit.course.shared import dragging, neuron
from labkit.course.shared.kit import Experiment, Stroke, Values, number, text
from labkit.course.shared.neuron import CORNERS, GATE, GATES

Result = tuple[Array, Array, int]  # w, the four outputs, and how many are right
WEIGHTS = weight_knobs(1.0, -0.5, 0.2)


class Demo(Experiment):
    key = "gates"
    title = "lesson01.gates_title"
    knobs = (*WEIGHTS, GATE)
    presets = {"lesson01.near_xor": {"gate": "xor", "w1": 1.0, "w2": -1.0, "theta": 0.5}}
    size = (9.2, 3.7)
    touchable = (0,)
    hint = "lesson01.gates_hint"

    def touch(self, values: Values, stroke: Stroke) -> Values:
        return dragging.line_dragged(WEIGHTS, values, stroke)

    def compute(self, values: Values) -> Iterator[Result]:
        w = np.array([-values["theta"], values["w1"], values["w2"]])
        outputs = step(neuron.exact_net(CORNERS, w))
        yield w, outputs, int(np.sum(outputs == GATES[values["gate"]]))

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        return neuron.gate_frame(figure, 0, ["y = 1", "y = 0"])

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        plane, _, sidebar = axes
        w, outputs, right = result
        neuron.gate(axes, CORNERS, np.array(GATES[values["gate"]]), w, outputs)
        dragging.handles(plane, dragging.line_handles(w))
        neuron.rows_right(sidebar, right, [text("lesson01.wanted", gate=GATE.show(values["gate"]))])

    def describe(self, values: Values, result: Result) -> str:
        w, _, right = result
        if right < 4:
            return text("lesson01.gate_unfinished", right=right)
        room = np.abs(neuron.exact_net(CORNERS, w)).min() / np.hypot(*w[1:])
        return text("lesson01.gate_built", gate=GATE.show(values["gate"]), room=number(room, 2))

    def results(self, values: Values, result: Result) -> dict[str, str]:
        return {text("shared.rows_right"): f"{result[2]}/4"}
