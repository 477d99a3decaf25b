"""Which column holds the classes, and which columns only say who a sample is."""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from labkit.datasets.reader.columns import MAX_WORDS, MISSING, Columns, are_amounts
from labkit.datasets.wording import listed, short
from labkit.messages import LabError

CLASS_NAME = re.compile(
    r"(?i)class(es|[ _]?(id|no|name|label))?|labels?|target"
    r"|(所属|样本)?(类别?|分类)(编?号|标签)?|标签"
)
ID_NAME = re.compile(r"(?i)#|(.*[ _])?id|no\.?|nr\.?|index|sample|unnamed: 0|.*[编序学]号|样本号?")


def class_column(table: Columns, label: str | int | None) -> int:
    """The column that `label` names. Otherwise a name like "class", or else the first or last."""
    if label is not None:
        return _named(table, label)
    places = range(len(table.cells))
    if table.side_by_side:
        return places[-1]
    if found := [j for j in places if CLASS_NAME.fullmatch(table.header[j])]:
        ends = found
    else:
        rest = [j for j in places if any(table.cells[j]) and not is_identifier(table, j)]
        found = [j for j in rest if _could_be_classes(table, j)]
        ends = _at_the_ends(table, found, rest[0], rest[-1]) if found else []
    if len(ends) == 1:
        return ends[0]
    if found:
        choices = (f"label={short(table.name(j))!r}" for j in ends or found)
        raise LabError("reader.ambiguous", file=table.grid.file, choices=listed(choices))
    raise LabError("reader.no_class_column", file=table.grid.file, last=table.name(places[-1]))


def merge_one_hot(table: Columns) -> Columns:
    """The table with one class column, if its last columns mark each class with a 1 among 0s."""
    width = len(table.cells)
    if table.side_by_side or any(map(CLASS_NAME.fullmatch, table.header)):
        return table
    total = np.zeros(len(table.lines))
    for first in reversed(range(1, width)):
        ones = table.numbers(first)
        total += ones
        if not np.isin(ones, (0, 1)).all() or not ones.any() or total.max() > 1:
            break
        if total.all() and first < width - 1:
            marks = np.column_stack([table.numbers(j) for j in range(first, width)])
            named = all(table.header[first:])
            names = table.header[first:] if named else [str(k + 1) for k in range(width - first)]
            header = [*table.header[:first], f"{table.name(first)} … {table.name(width - 1)}"]
            columns = [*table.cells[:first], [names[k] for k in marks.argmax(axis=1)]]
            return Columns(table.grid, header, columns, table.lines, table.skipped, one_hot=True)
    return table


def is_identifier(table: Columns, j: int) -> bool:
    """Row numbers, perhaps starting again in each class; numbers headed "ID"; or names."""
    cells, values = table.cells[j], table.numbers(j)
    different = len(set(cells))
    varied = len(cells) > 2 and different > 0.8 * len(cells)
    whole = values % 1 == 0
    if ID_NAME.fullmatch(table.header[j]) and not (values % 1 > 0).any():
        return varied or (j == 0 and bool(whole.all()))
    if np.isnan(values).all():
        return varied and not are_amounts(cells)
    if j > 0 or different < 2 or values[0] not in (0, 1):
        return False
    in_class = [i for _, run in groupby(table.cells[-1]) for i, _ in enumerate(run)]
    counted = (values - values[0]).tolist()
    return counted == list(range(len(cells))) or (different > 3 and counted == in_class)


def position(names: Sequence[str], name: str) -> int | None:
    """Where the name stands. Case counts only if it tells two columns apart."""
    folded = [other.casefold() for other in names]
    if name in names:
        return names.index(name)
    return folded.index(name.casefold()) if name.casefold() in folded else None


def _named(table: Columns, label: str | int) -> int:
    width = len(table.cells)
    names = [table.name(j) for j in range(width)]
    if isinstance(label, str):
        if (j := position(names, label.strip())) is not None:
            return j
    elif label in range(-width, width):
        return int(label) % width
    known = listed(repr(short(name)) for name in names)
    raise LabError("reader.unknown_label", file=table.grid.file, label=label, known=known)


def _could_be_classes(table: Columns, j: int) -> bool:
    """Words, or a few whole numbers. An odd cell is passed over, to be reported by its line."""
    values = table.numbers(j)
    if np.isnan(values).mean() > 0.5:
        words = set(table.cells[j]) - MISSING
        return 2 <= len(words) <= MAX_WORDS and not are_amounts(table.cells[j])
    whole = values[values % 1 == 0]
    codes = np.unique(whole)
    if len(whole) < 0.8 * np.isfinite(values).sum() or len(codes) < 2:
        return False
    counting = codes[0] in (0, 1) and codes[-1] - codes[0] == len(codes) - 1
    return len(codes) <= max(3, len(values) / 2) and (len(codes) <= 5 or counting)


def _at_the_ends(table: Columns, candidates: list[int], first: int, last: int) -> list[int]:
    """The candidates that remain, given that classes stand last, or else first."""
    words = [j for j in candidates if np.isnan(table.numbers(j)).all()]
    if last not in candidates:
        return sorted({first, *words}) if first in candidates else []
    name = table.header[last]
    surely_last = name.lower() == "y" or (last in words and (name or first not in words))
    surely_last = surely_last and not table.one_hot  # which may as well be a coded feature
    return sorted({first, last}) if first in candidates and not surely_last else [last]
