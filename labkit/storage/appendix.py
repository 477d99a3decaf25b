"""The report's appendix: all that a reader needs to compute a network's outputs from raw inputs."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from labkit.core.neuron import ACTIVATIONS
from labkit.datasets.arrays import unpack
from labkit.datasets.dataset import Dataset
from labkit.messages import LabError, text
from labkit.messages.numbers import number
from labkit.storage.logbook import Logbook
from labkit.storage.record import Picture, Record, Table
from labkit.training.problem import layers_of, notation
from labkit.training.settings import KNOBS, Settings

COLUMNS = 8  # of weights; more do not fit across a page
DECIMALS = 5  # of a weight whose input is below 10
FORMULAS = {"logistic": "1 / (1 + e^(−net))", "tanh": "tanh(net)", "linear": "net"}


def representative(records: list[Record], unmet: Collection[str]) -> Record:
    """The latest record that meets the requirement; failing that, the latest that is finished."""
    return max(reversed(records), key=lambda record: (record.finished, record.id not in unmet))


def _listed_records(logbook: Logbook) -> Iterator[Record]:
    """The record whose weights are listed, for each panel that was made with `appendix=True`."""
    for panel in logbook.panels():
        records = [r for r in logbook.records(panel) if r.appendix and r.finished and r.runs]
        if records:
            yield representative(records, logbook.unmet)


def appendix(logbook: Logbook) -> list[Table | Picture]:
    """The appendix's tables. A remark on a record is a table with only a caption."""
    tables: list[Table | Picture] = []
    for record in _listed_records(logbook):
        if record.id in logbook.unmet:
            tables.append(Table(text("records.weights_unmet", number=record.name), [""], []))
        try:
            tables += list(_network(record, logbook.dataset(record.runs[0]["data"])))
        except (LabError, LookupError, TypeError, ValueError, ArithmeticError):
            said = text("records.damaged_weights", number=record.name, panel=record.panel)
            tables.append(Table(said, [""], []))
    return tables


def _network(record: Record, data: Dataset | None) -> Iterator[Table]:
    """The tables of a record's network: its input scaling, its weights and its target scaling.

    `data` is None if it was too large to keep. Features and classes then go by number.
    """
    saved = record.runs[0]
    settings = Settings.from_json(saved["settings"])
    weights = [unpack(w) for w in saved["weights"]]
    layers = layers_of(weights)
    mode = KNOBS["mode"].show(settings.mode)
    network = text("records.network", network=notation(layers), mode=mode, number=record.name)
    features = _numbered("i", layers[0], data.features if data else ())
    classes = data.classes if data else ()
    outputs = [text("records.class", name=name) for name in classes]

    if settings.standardize:
        yield _scaling(text("records.input_scaling", network=network), features, saved["scaling"])
    for layer, w in enumerate(weights, start=1):
        last = layer == len(weights)
        formula = FORMULAS[settings.output_activation if last else settings.activation]
        if layer > 1:
            source, rows, decimals = "records.unit_before", _numbered("i", len(w) - 1), DECIMALS
        elif settings.standardize:
            source, rows, decimals = "records.scaled_input", features, DECIMALS
        else:
            source, rows, decimals = "records.raw_input", features, _decimals_for(data)
        caption = text(
            "records.weights", network=network, layer=layer, formula=formula, source=text(source)
        )
        if last:
            caption += _decision(classes, settings)
        units = _numbered("j", w.shape[1], outputs if last else ())
        yield from _weight_tables(caption, rows, units, w, decimals)
    if settings.standardize_targets and not classes:
        caption = text("records.target_scaling", network=network)
        yield _scaling(caption, _numbered("j", layers[-1]), saved["target_scaling"])


def _weight_tables(
    caption: str, inputs: list[str], units: list[str], w: np.ndarray, decimals: int
) -> Iterator[Table]:
    """A layer's weights, with a row for the bias and each input, and COLUMNS units to a table."""
    for first in range(0, len(units), COLUMNS):
        part = slice(first, first + COLUMNS)
        lines = zip([text("records.bias"), *inputs], w[:, part], strict=True)
        body = [[name, *(_fixed(v, decimals) for v in values)] for name, values in lines]
        yield Table(caption, ["", *units[part]], body)


def _numbered(index: str, count: int, names: Sequence[str] = ()) -> list[str]:
    """The labels "i = 1", "i = 2" and so on, each with its name if there is a name for each."""
    if len(names) == count:
        return [f"{index} = {k} ({name})" for k, name in enumerate(names, start=1)]
    return [f"{index} = {k}" for k in range(1, count + 1)]


def _decision(classes: Sequence[str], settings: Settings) -> str:
    """The sentence that says how the outputs give a class, or "" for data without classes."""
    if not classes:
        return ""
    if not settings.single_output:
        return text("records.largest_wins")
    output = ACTIVATIONS[settings.output_activation]
    low, high = classes
    return text("records.cut", cut=(output.low + output.high) / 2, low=low, high=high)


def _decimals_for(data: Dataset | None) -> int:
    """How many decimals the weights on raw inputs need.

    A large raw input multiplies the rounding of its weight.
    """
    largest = np.abs(data.X).max() if data else 1e4
    return min(DECIMALS + int(math.log10(max(largest, 1))), 17)


def _fixed(value: float, decimals: int) -> str:
    """A weight as text, with that many decimals unless it is huge."""
    form = f".{decimals}f" if abs(value) < 1e9 else ".9g"  # a diverged weight may have 300 digits
    return number(value, form)


def _scaling(caption: str, names: list[str], saved: Any) -> Table:
    """The table of each variable's mean and scale, from the two packed arrays in `saved`."""
    rows = []
    for name, mean, scale in zip(names, *(unpack(part).tolist() for part in saved), strict=True):
        # The mean of 2026.1, 2026.2, … needs more digits than its scale does.
        digits = min(7 + int(math.log10(max(abs(mean / scale), 1))), 17)
        rows.append([name, *(number(v, f".{digits}g") for v in (mean, scale))])
    return Table(caption, ["", text("records.mean"), text("records.scale")], rows)
