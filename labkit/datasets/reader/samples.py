"""A user's files, read as a Dataset."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from labkit.datasets.dataset import Dataset
from labkit.datasets.origin import Column, Origin
from labkit.datasets.reader import roles
from labkit.datasets.reader.columns import DoubtError, Options, Table
from labkit.datasets.reader.layout import find_columns
from labkit.datasets.reader.several import joined
from labkit.datasets.reader.side_by_side import table_in
from labkit.datasets.reader.table_file import MAX_BYTES, read_grids, too_large
from labkit.messages import LabError
from labkit.messages.wording import listed

MOST_CHOICES = 12  # that a question offers


class Source:
    """The files of one `load`, split into cells once, so that many options can be tried."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        names = [PureWindowsPath(name).name for name in files]  # it knows both kinds of slash
        self.name = listed(names)
        if len(files) > 1 and sum(map(len, files.values())) > MAX_BYTES:
            raise too_large(self.name)
        self.grids = [grid for [grid] in map(read_grids, files.values(), names)]
        self._tables: dict[bool | None, Table] = {}

    def dataset(self, **options: Any) -> Dataset:
        """Read with the options of `load`. A DoubtError offers only choices that do load."""
        try:
            return self._read(options)
        except DoubtError as doubt:
            working: list[Options] = []
            located = []  # the faults with a line number that the choices run into
            for choice in doubt.choices[:MOST_CHOICES]:
                replaced = ("label", "fit") if _names_output(choice) else ()
                tried = {k: v for k, v in options.items() if k not in replaced} | choice
                try:
                    self.dataset(**tried)
                    working.append(tried)
                except DoubtError as further:  # so one line answers both questions
                    working += further.choices
                except LabError as fault:
                    if "line" in fault.values:
                        located.append(fault)
                if len(working) >= MOST_CHOICES:
                    break
            doubt.choices = list({str(each): each for each in working[:MOST_CHOICES]}.values())
            if located and not doubt.choices:  # every answer meets a fault, so that is told first
                raise located[0] from None
            raise

    def alternatives(self, options: Options) -> tuple[list[Options], dict[str, bool]]:
        """The other ways to read the files, for a menu.

        First comes an option for each column that could be learnt. Then comes, for each column
        that is not learnt under `options`, its name and whether it is a feature.
        """
        readings, in_use = [], {}
        with suppress(LabError):  # what a question leaves open is offered once it is answered
            table = self._table(options)
            filled = [column for column in table.columns if any(column.cells)]
            if not table.side_by_side:
                readings = roles.readings(filled, filled)
            _, features, dropped = roles.assign(table, options)
            is_feature = dict.fromkeys(dropped, False) | dict.fromkeys(features, True)
            in_use = {c.name: is_feature[c] for c in filled if c in is_feature}
        return readings, in_use

    def _table(self, options: Options) -> Table:
        """The files as one table. Naming a column to learn rules out blocks side by side."""
        header = options.get("header")
        if header not in self._tables:
            if len(self.grids) > 1:
                self._tables[header] = joined([find_columns(grid, header) for grid in self.grids])
            else:
                self._tables[header] = table_in(self.grids[0], header)
        table = self._tables[header]
        if table.side_by_side and _names_output(options):
            return find_columns(table.grid)
        return table

    def _read(self, options: Options) -> Dataset:
        """The data set under exactly these options. A doubt is raised with its choices untried."""
        table = self._table(options)
        outputs, inputs, dropped = roles.assign(table, options)
        table = replace(table, columns=[*inputs, *outputs])
        is_fit = "fit" in options
        gaps: list[str] = []
        merged: list[str] = []
        if options.get("skip_gaps"):
            table, gaps = table.without_gaps()
        else:
            choices: list[Options] = [{"skip_gaps": True}]
            first = inputs[0]
            # A first column with gaps may be the one to learn, and they the rows to predict.
            if first.gaps and not _names_output(options):
                choices += roles.readings([first], [first])
            table.check_filled(choices)
        if options.get("merge_spellings") is not False:
            table, merged = table.respelled(ask=not options.get("merge_spellings"))
        inputs, outputs = table.columns[: len(inputs)], table.columns[len(inputs) :]
        names = tuple(column.name for column in outputs)
        y = None if is_fit else table.labels(outputs[0])
        targets = np.column_stack([table.coded(column) for column in outputs]) if is_fit else None
        coding = [Column(c.heading or f"x{k}", table.words(c)) for k, c in enumerate(inputs, 1)]
        origin = Origin(
            columns=tuple(coding),
            label="" if table.side_by_side or is_fit else names[0],
            dropped=tuple(column.name for column in dropped),
            skipped=tuple(table.skipped),
            decimal_comma=table.grid.decimal_comma,
            sheet=table.grid.sheet,
            fitted=names if is_fit else (),
            gaps=tuple(gaps),
            aside=table.grid.aside,
            numbers_as_header=table.numbers_as_header,
            merged=tuple(merged),
        )
        features = [feature for column in coding for feature in column.features]
        X = table.matrix(coding)
        return Dataset(X, y, targets=targets, features=features, name=self.name, origin=origin)


def _names_output(options: Options) -> bool:
    """Whether the options say which columns are to be learnt."""
    return "label" in options or "fit" in options
