"""Any truth table of three inputs, built with one hidden unit for each row that gives 1."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.core.backprop import Weights
from labkit.core.neuron import Array, net, step
from labkit.course.lesson04.convex_pieces import threshold_pass
from labkit.course.shared import neuron
from labkit.course.shared.kit import (
    COLOURS,
    STEP,
    Experiment,
    Knob,
    Values,
    nodes,
    number,
    places,
    products,
    readout,
    readout_frame,
    text,
    tint,
    write,
)
from labkit.course.shared.wiring import Node, all_links, draw_links, label_links, wiring_frame

ROWS = np.array(list(product((0, 1), repeat=3)))
NAMES = ["".join(map(str, row)) for row in ROWS]
INPUTS_AND_OUTPUT = np.array([(0, 5 / 6), (0, 3 / 6), (0, 1 / 6), (1, 0.5)])  # those nodes' centres


def _table(column: str) -> dict[str, bool]:
    """The knob values for a truth table whose output column is given as bits, like "00010111"."""
    return {f"row_{name}": bit == "1" for name, bit in zip(NAMES, column, strict=True)}


@cache
def separable_tables() -> set[tuple[float, ...]]:
    """The output columns that one neuron can compute. Whole weights up to ±2 give them all."""
    biases = np.arange(-6.5, 7)
    weights = range(-2, 3)
    neurons = np.array(list(product(biases, weights, weights, weights)))
    columns = step(net(ROWS, neurons.T)).T
    return set(map(tuple, columns))


def _is_separable(values: Values) -> bool:
    """Whether a single neuron could compute the truth table that the student has set."""
    return tuple(_column(values)) in separable_tables()


def _true_rows(values: Values) -> list[str]:
    """The names, such as "011", of the rows for which the student wants the output 1."""
    return [name for name in NAMES if values[f"row_{name}"]]


def _draw_nodes(ax: Axes, centres: Array, signals: Array) -> None:
    """Draw a node at each centre with its signal on it, in yellow for 1 and in white for 0."""
    labels = [f"{signal:.0f}" for signal in signals]
    fills = [tint(COLOURS[4], 0.7 * signal) for signal in signals]
    nodes(ax, centres, labels, fills, size=19)


def _draw_network(ax: Axes, weights: Weights, signals: list[Array], names: list[str]) -> None:
    """Draw the network with each node's signal, and light the links of the hidden unit that fires.

    `signals` has an array for each layer, and `names` a name for each hidden unit.
    """
    firing = {Node(1, int(place)) for place in np.flatnonzero(signals[1])}
    lit = [link for link in all_links(weights) if link.source in firing or link.target in firing]
    draw_links(ax, weights, lit)
    label_links(ax, weights, lit)
    centres = places(weights)
    _draw_nodes(ax, np.vstack(centres), np.concatenate(signals))
    # A name stands on the side of its unit that is further from the middle, clear of the links.
    name_places = [(x + 0.085, y - 0.04 if y < 0.49 else y + 0.04) for x, y in centres[1]]
    write(ax, name_places, names, size=9)


class Demo(Experiment):
    key = "truth_table"
    title = "lesson04.table_title"
    knobs = (
        *(Knob(name, f"lesson04.{name}", on) for name, on in _table("00010110").items()),
        replace(STEP, default=3),
    )
    presets = {
        "lesson04.majority": _table("00010111"),
        "lesson04.parity": _table("01101001"),
        "lesson04.selector": _table("00110101"),
    }
    size = (9.2, 3.1)
    pace = 1200

    def compute(self, values: Values) -> Iterator[Weights]:
        """Yield a network with a detector for each row that gives 1, and an OR of the detectors."""
        wanted = ROWS[_column(values)]
        # A detector has weight +1 where its row has a 1, and −1 elsewhere. Only that row fires it.
        detectors = np.vstack([0.5 - wanted.sum(axis=1), np.where(wanted.T, 1, -1)])
        or_unit = np.vstack([-0.5, np.ones((len(wanted), 1))])
        yield [detectors, or_unit]

    def shown(self, values: Values) -> dict[str, str]:
        """One column for all eight checkboxes, which lists the rows that give 1."""
        return {text("lesson04.true_rows"): " ".join(_true_rows(values)) or "—"}

    def last_step(self, values: Values, result: Weights) -> int:
        """The steps go through the truth table's rows, from 0."""
        return len(ROWS) - 1

    def frame(self, figure: Figure, values: Values, result: Weights) -> Any:
        """Set up the truth table, the network with its inputs and output named, and a sidebar."""
        table, diagram, sidebar = axes = figure.subplots(1, 3, width_ratios=(1, 2.1, 1.2))
        readout_frame(sidebar)
        neuron.table_frame(table, ["x₁", "x₂", "x₃", "y", "O"], len(ROWS))
        wiring_frame(diagram)
        beside = np.array([(-0.07, 0), (-0.07, 0), (-0.07, 0), (0.07, 0)])
        write(diagram, INPUTS_AND_OUTPUT + beside, ["x₁", "x₂", "x₃", "O"], size=10)
        return axes

    def draw(self, axes: Any, values: Values, result: Weights) -> None:
        """Draw the truth table, and the network as it answers this step's row."""
        table, diagram, sidebar = axes
        row, y = values["step"], _column(values)
        X, hidden, output = threshold_pass(ROWS, result)
        neuron.draw_table(table, np.column_stack([X, y, output]), output[:, 0] == y, row)
        detectors = _true_rows(values)
        if detectors:
            _draw_network(diagram, result, [X[row], hidden[row], output[row]], detectors)
        else:  # a table of zeros needs no hidden unit, and so has no links
            _draw_nodes(diagram, INPUTS_AND_OUTPUT, np.append(X[row], output[row]))
        verdict = text("lesson04.one_will_do" if _is_separable(values) else "lesson04.one_will_not")
        readout(sidebar, text("lesson04.hidden_count", n=len(detectors)), [verdict])

    def working(self, values: Values, result: Weights) -> list[str]:
        """The net input, in numbers, of the hidden unit that detects this step's row."""
        x, name = ROWS[values["step"]], NAMES[values["step"]]
        if name not in _true_rows(values):
            return [text("lesson04.no_detector", row=name)]
        detectors, _ = result
        w = detectors[:, _true_rows(values).index(name)]
        bias = f"{'+' if w[0] > 0 else '−'} {abs(w[0]):.1f}"
        total = f"{products(w[1:], x, '.0f')} {bias} = {number(float(net(x, w)), '.1f')}"
        return [text("lesson04.detector", row=name, total=total)]

    def describe(self, values: Values, result: Weights) -> str:
        key = "lesson04.table_separable" if _is_separable(values) else "lesson04.table_inseparable"
        return text(key, hidden=len(_true_rows(values)))

    def results(self, values: Values, result: Weights) -> dict[str, str]:
        return {
            text("settings.hidden"): str(len(_true_rows(values))),
            text("lesson04.separable"): text(
                "common.yes" if _is_separable(values) else "common.no"
            ),
        }


def _column(values: Values) -> list[bool]:
    """The truth table's wanted output for each row, as the student has set it."""
    return [values[f"row_{name}"] for name in NAMES]
