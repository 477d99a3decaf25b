"""A user's files, read as a Dataset."""

from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any

from labkit.datasets.dataset import Dataset
from labkit.datasets.matching import folded
from labkit.datasets.origin import Column, Origin
from labkit.datasets.reader import roles
from labkit.datasets.reader.cells import MAX_BYTES, read_grid, too_large
from labkit.datasets.reader.columns import Columns, DoubtError, Options
from labkit.datasets.reader.layout import find_columns
from labkit.datasets.reader.several import joined
from labkit.datasets.reader.side_by_side import table_in
from labkit.messages import LabError
from labkit.messages.wording import listed

MOST_CHOICES = 6  # that are tried out for a message
MENU_ENDS = 30  # a menu offers so many columns from each end of a wide table


class Source:
    """Files by name. They are split into cells once, and can then be read in any way."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        names = [PureWindowsPath(name).name for name in files]  # it knows both kinds of slash
        self.name = listed(names)
        if len(files) > 1 and sum(map(len, files.values())) > MAX_BYTES:
            raise too_large(self.name)
        grids = list(map(read_grid, files.values(), names))
        if len(grids) > 1:
            self.table = joined([find_columns(grid) for grid in grids])
        else:
            self.table = table_in(grids[0])

    def dataset(self, **options: Any) -> Dataset:
        """The options are those of `load`. The choices in a DoubtError have been tried out."""
        try:
            return self._read(**options)
        except DoubtError as doubt:
            doubt.choices = self._working(doubt, options)
            raise

    def menu(self) -> list[Options]:
        """Each column that could hold the classes, and then each that could be fitted."""
        if self.table.side_by_side:
            return []
        table, merged = self.table, roles.merge_one_hot(self.table)
        places = sorted({*table.places[:MENU_ENDS], *table.places[-MENU_ENDS:]})
        places = [j for j in places if any(table.cells[j])]
        return [
            *([{"label": merged.header[-1]}] if merged.one_hot else []),
            *({"label": table.name(j)} for j in places if not roles.holds_values(table, j)),
            *({"fit": table.name(j)} for j in places if table.is_numeric(j)),
        ]

    def _working(self, doubt: DoubtError, options: Options) -> list[Options]:
        """Whole sets of options that load. If every choice meets a fault, that is told first."""
        working, faults = [], []
        for choice in doubt.choices[-MOST_CHOICES:]:
            tried = {k: v for k, v in (options | choice).items() if v is not None}
            try:
                self._read(**tried)
                working.append(tried)
            except DoubtError as further:
                if "skip_gaps" in choice:
                    working += self._working(further, tried)
            except LabError as fault:
                faults.append(fault)
        located = [fault for fault in faults if "line" in fault.values]
        if located and not working:
            raise located[0] from None
        return working

    def _read(self, label: Any = None, fit: Any = None, skip_gaps: bool = False) -> Dataset:
        table = self.table
        if table.side_by_side and (label, fit) != (None, None):
            table = find_columns(table.grid)
        fitted = roles.named(table, fit)
        # Numbering is told by the whole table, before any row is left out.
        idle = {j for j in table.places if roles.is_idle(table, j)} - {*fitted}
        used = [j for j in table.places if j not in idle]
        if not skip_gaps:
            table.check_filled(used, choices=[{"skip_gaps": True}])
        table, gaps = table.without_gaps(used)
        if fitted:
            outputs, y = fitted, None
            targets = table.features({j: Column(table.name(j)) for j in fitted})
        else:
            merged = roles.merge_one_hot(table)
            if label is None or folded(str(label)) == folded(merged.header[-1]):
                table = merged
            outputs, targets = [roles.class_column(table, label, idle)], None
            y = table.labels(outputs[0])
        coding = _coding(table, outputs, idle)
        names = tuple(map(table.name, outputs))
        unused = (j for j in table.places if j not in outputs and j not in coding)
        origin = Origin(
            columns=tuple(coding.values()),
            label="" if table.side_by_side or fitted else names[0],
            dropped=tuple(map(table.name, unused)),
            skipped=tuple(table.skipped),
            decimal_comma=table.grid.decimal_comma,
            sheet=table.grid.sheet,
            fitted=names if fitted else (),
            gaps=tuple(gaps),
            aside=table.grid.aside,
            numbers_as_header=table.numbers_as_header,
        )
        features = [feature for column in origin.columns for feature in column.features]
        X = table.features(coding)
        return Dataset(X, y, targets=targets, features=features, name=self.name, origin=origin)


def _coding(table: Columns, outputs: list[int], idle: set[int]) -> dict[int, Column]:
    """The columns that become features, by their place in the table."""
    places = table.places[:-1] if table.files else table.places
    filled = [j for j in places if j not in outputs and any(table.cells[j])]
    if outputs == [len(places)]:  # a file is a class
        filled = [j for j in filled if not roles.restates_file(table, j)]
    # If nothing else is left, 1, 2, 3... was a feature after all.
    kept = [j for j in filled if j not in idle] or [j for j in filled if table.is_numeric(j)]
    if not kept:
        raise LabError("reader.no_features", file=table.grid.file)
    return {j: Column(table.header[j] or f"x{k + 1}", table.words(j)) for k, j in enumerate(kept)}
