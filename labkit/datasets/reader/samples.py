"""A table of the user's, read as a Dataset."""

from pathlib import PureWindowsPath

from labkit.datasets.dataset import Dataset
from labkit.datasets.origin import Column, Origin
from labkit.datasets.reader.cells import read_grid
from labkit.datasets.reader.columns import Columns
from labkit.datasets.reader.layout import find_columns
from labkit.datasets.reader.roles import class_column, is_identifier, merge_one_hot
from labkit.datasets.reader.side_by_side import stack_classes
from labkit.messages import LabError


def read(content: bytes | memoryview, name: str, label: str | int | None = None) -> Dataset:
    """The data in a file's bytes. `label` is the class column's name or index."""
    name = PureWindowsPath(name).name  # which knows both kinds of slash
    grid = read_grid(bytes(content), name)
    table = (label is None and stack_classes(grid)) or find_columns(grid)
    merged = merge_one_hot(table)
    table = merged if label in (None, merged.header[-1]) else table
    classes = class_column(table, label)
    y = table.labels(classes)
    coding = _coding(table, classes)
    X = table.features(coding)
    unused = [j for j in range(len(table.cells)) if j != classes and j not in coding]
    origin = Origin(
        columns=tuple(coding.values()),
        label="" if table.side_by_side else table.name(classes),
        dropped=tuple(map(table.name, unused)),
        skipped=tuple(table.skipped),
        decimal_comma=grid.decimal_comma,
        sheet=grid.sheet,
    )
    features = [feature for column in origin.columns for feature in column.features]
    return Dataset(X, y, features=features, name=name, origin=origin)


def _coding(table: Columns, classes: int) -> dict[int, Column]:
    """The columns that become features, by their place in the table."""
    filled = [j for j, cells in enumerate(table.cells) if j != classes and any(cells)]
    kept = [j for j in filled if not is_identifier(table, j)]
    # If nothing else is left, 1, 2, 3... was a feature after all.
    kept = kept or [j for j in filled if not table.words(j)]
    if not kept:
        raise LabError("reader.no_features", file=table.grid.file)
    return {j: Column(table.header[j] or f"x{k + 1}", table.words(j)) for k, j in enumerate(kept)}
