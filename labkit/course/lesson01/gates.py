"""The student sets a step neuron's weights by hand, to make a logic gate."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from labkit.core.neuron import Array, step
from labkit.course.lesson01.neuron_line import chosen_weights, distance_from_line, weight_knobs
from labkit.course.shared import dragging, neuron
from labkit.course.shared.kit import Experiment, Stroke, Values, number, text
from labkit.course.shared.neuron import CORNERS, GATE, GATES

WEIGHTS = weight_knobs(w1=1.0, w2=-0.5, theta=0.2)


class Result(NamedTuple):
    """A step neuron, and how it does on the gate's truth table."""

    w: Array
    outputs: Array  # one for each row
    rows_right: int


class Demo(Experiment):
    key = "gates"
    title = "lesson01.gates_title"
    knobs = (*WEIGHTS, GATE)
    presets = {"lesson01.near_xor": {"gate": "xor", "w1": 1.0, "w2": -1.0, "theta": 0.5}}
    size = (9.2, 3.7)
    touchable = (0,)
    hint = "lesson01.gates_hint"

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """A drag turns or slides the neuron's line."""
        return dragging.line_dragged(WEIGHTS, values, stroke)

    def compute(self, values: Values) -> Iterator[Result]:
        """Yield the step neuron's outputs for the four inputs, and how many match the gate's."""
        w = chosen_weights(values)
        outputs = step(neuron.exact_net(CORNERS, w))
        yield Result(w, outputs, int(np.sum(outputs == GATES[values["gate"]])))

    def frame(self, figure: Figure, values: Values, result: Result) -> Any:
        return neuron.gate_frame(figure, 0, ["y = 1", "y = 0"])

    def draw(self, axes: Any, values: Values, result: Result) -> None:
        """Draw the neuron's line with its handles, the truth table, and the count of right rows."""
        plane, _, sidebar = axes
        neuron.draw_gate(axes, CORNERS, np.array(GATES[values["gate"]]), result.w, result.outputs)
        dragging.draw_handles(plane, dragging.line_handles(result.w))
        wanted = text("lesson01.wanted", gate=GATE.show(values["gate"]))
        neuron.write_rows_right(sidebar, result.rows_right, [wanted])

    def describe(self, values: Values, result: Result) -> str:
        if result.rows_right < len(CORNERS):
            return text("lesson01.gate_unfinished", right=result.rows_right)
        room = distance_from_line(CORNERS, result.w).min()
        return text("lesson01.gate_built", gate=GATE.show(values["gate"]), room=number(room, 2))

    def results(self, values: Values, result: Result) -> dict[str, str]:
        return {text("shared.rows_right"): f"{result.rows_right}/4"}
