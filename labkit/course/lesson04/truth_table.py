"""Any truth table of three inputs, built with one hidden unit for each row that gives 1."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.core.backprop import Weights
from labkit.core.neuron import net, step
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
from labkit.course.shared.wiring import all_links, wires, wiring_frame

ROWS = np.array(list(product((0, 1), repeat=3)))
NAMES = ["".join(map(str, row)) for row in ROWS]


def _table(column: str) -> dict[str, bool]:
    """The knob values for a truth table whose output column is given as bits, like "00010111"."""
    return {f"row_{name}": bit == "1" for name, bit in zip(NAMES, column, strict=True)}


@cache
def separable_tables() -> set[tuple[float, ...]]:
    """The output columns that one neuron can compute. Whole weights up to ±2 give them all."""
    neurons = np.array(list(product(np.arange(-6.5, 7), *[range(-2, 3)] * 3))).T
    return set(map(tuple, step(net(ROWS, neurons)).T))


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
        wanted = ROWS[_column(values)]
        detectors = np.vstack([0.5 - wanted.sum(axis=1), 2 * wanted.T - 1])
        yield [detectors, np.vstack([-0.5, np.ones((len(wanted), 1))])]

    def shown(self, values: Values) -> dict[str, str]:
        ones = np.compress(_column(values), NAMES)
        return {text("lesson04.true_rows"): " ".join(ones) or "—"}

    def last_step(self, values: Values, result: Weights) -> int:
        return len(ROWS) - 1

    def frame(self, figure: Figure, values: Values, result: Weights) -> Any:
        table, diagram, sidebar = axes = figure.subplots(1, 3, width_ratios=(1, 2.1, 1.2))
        readout_frame(sidebar)
        neuron.table_frame(table, ["x₁", "x₂", "x₃", "y", "O"], len(ROWS))
        wiring_frame(diagram)
        write(diagram, [(-0.07, y / 6) for y in (5, 3, 1)], ["x₁", "x₂", "x₃"], 10)
        write(diagram, [(1.07, 0.5)], ["O"], 10)
        return axes

    def draw(self, axes: Any, values: Values, result: Weights) -> None:
        table, diagram, sidebar = axes
        outputs, row = threshold_pass(ROWS, result), values["step"]
        rows = np.column_stack([ROWS, _column(values), outputs[-1]])
        neuron.table(table, rows, rows[:, -2] == rows[:, -1], row)
        firing = outputs[1][row]
        lit = [(m, i, j) for m, i, j in all_links(result) if firing[i - 1 if m else j]]
        wires(diagram, result, lit, lit)
        signals, centres = np.concatenate([layer[row] for layer in outputs]), places(result)
        fills = [tint(COLOURS[4], 0.7 * signal) for signal in signals]
        nodes(diagram, np.vstack(centres), [f"{signal:.0f}" for signal in signals], fills, 19)
        names = np.compress(_column(values), NAMES).tolist()
        # Offsets that keep each hidden unit's name clear of the wires.
        clear = np.where(centres[1][:, 1:] < 0.49, (0.085, -0.04), (0.085, 0.04))
        write(diagram, centres[1] + clear, names, 9)
        easy = tuple(_column(values)) in separable_tables()
        verdict = text("lesson04.one_will_do" if easy else "lesson04.one_will_not")
        readout(sidebar, text("lesson04.hidden_count", n=len(names)), [verdict])

    def working(self, values: Values, result: Weights) -> list[str]:
        row = values["step"]
        if not _column(values)[row]:
            return [text("lesson04.no_detector", row=NAMES[row])]
        unit = result[0][:, sum(_column(values)[:row])]
        total = f"{products(unit[1:], ROWS[row], '.0f')} − {number(-unit[0], '.1f')}"
        total = total.replace("− −", "+ ") + f" = {number(float(net(ROWS[row], unit)), '.1f')}"
        return [text("lesson04.detector", row=NAMES[row], total=total)]

    def describe(self, values: Values, result: Weights) -> str:
        easy = tuple(_column(values)) in separable_tables()
        key = "lesson04.table_separable" if easy else "lesson04.table_inseparable"
        return text(key, hidden=sum(_column(values)))

    def results(self, values: Values, result: Weights) -> dict[str, str]:
        easy = tuple(_column(values)) in separable_tables()
        return {
            text("settings.hidden"): str(sum(_column(values))),
            text("lesson04.separable"): text("common.yes" if easy else "common.no"),
        }


def _column(values: Values) -> list[bool]:
    """The truth table's wanted output for each row, as the student has set it."""
    return [values[f"row_{name}"] for name in NAMES]
