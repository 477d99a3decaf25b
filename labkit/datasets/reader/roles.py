"""Which column holds the classes, and which columns only say who a sample is."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from labkit.datasets.matching import positions
from labkit.datasets.reader.columns import (
    MAX_WORDS,
    MISSING,
    Columns,
    DoubtError,
    Options,
    are_amounts,
)
from labkit.messages.wording import listed, short

CLASS_NAME = re.compile(
    r"(?i)class(es|[ _]?(id|no|name|label))?|labels?|target"
    r"|(所属|样本)?(类别?|分类)(编?号|标签)?|标签"
)
ID_NAME = re.compile(
    r"(?i)#|(.*[ _])?id|no\.?|nr\.?|index|sample|unnamed: 0(\.\d)?|.*[编序学]号|样本号?"
)
# How much a column looks like classes.
UNLIKELY, POSSIBLE, LIKELY = range(3)


def class_column(table: Columns, label: Any, idle: Collection[int]) -> int:
    """The column that `label` names. Otherwise a name like "class", or else the first or last."""
    rest = [j for j in table.places if j not in idle] or list(table.places)
    if label is not None:
        found = named(table, [label])
    elif table.side_by_side:
        found = [table.places[-1]]
    elif table.files:
        others = [j for j in rest[:-1] if not restates_file(table, j)]
        found = [*(others and _candidates(table, others)), rest[-1]]
    else:
        found = _candidates(table, rest)
    if len(found) != 1:
        key = "reader.ambiguous" if found else "reader.no_class_column"
        raise DoubtError(key, _choices(table, found, rest), file=table.grid.file)
    if holds_values(table, found[0]):
        name = table.name(found[0])
        choices = [{"label": None, "fit": name}]
        raise DoubtError("reader.not_classes", choices, file=table.grid.file, column=short(name))
    return found[0]


def named(table: Columns, given: Any) -> list[int]:
    """The columns with those names or indices."""
    names, found = [table.name(j) for j in table.places], []
    for one in given if isinstance(given, list | tuple) else [] if given is None else [given]:
        j = positions([one.strip()], names)[0] if isinstance(one, str) else None
        if np.ndim(one) == 0 and one in range(-len(names), len(names)):
            j = int(one) % len(names)
        if j is None:
            choices = [{"label": None, "fit": None} | c for c in _choices(table, [], table.places)]
            known = listed(repr(short(name)) for name in names)
            facts = {"file": table.grid.file, "name": short(repr(one)), "known": known}
            raise DoubtError("reader.unknown_column", choices, **facts)
        found.append(j)
    return found


def merge_one_hot(table: Columns) -> Columns:
    """The table with one class column, if its last columns mark each class with a 1 among 0s."""
    width = len(table.cells)
    if table.side_by_side or table.files or any(map(CLASS_NAME.fullmatch, table.header)):
        return table
    total = np.zeros(len(table.lines))
    for first in reversed(range(1, width)):
        ones = table.numbers(first)
        total += ones
        if not np.isin(ones, (0, 1)).all() or total.max() > 1:
            break
        if total.all() and first < width - 1 and ones.any():
            marks = np.column_stack([table.numbers(j) for j in range(first, width)])
            has_names = all(table.header[first:])
            names = table.header[first:] if has_names else list(map(str, range(1, width)))
            header = [*table.header[:first], f"{table.name(first)}..{table.name(width - 1)}"]
            cells = [*table.cells[:first], [names[k] for k in marks.argmax(axis=1)]]
            return replace(table, header=header, cells=cells, one_hot=True)
    return table


def is_idle(table: Columns, j: int) -> bool:
    """Empty, or an identifier. A column headed as the classes is needed, whatever it holds."""
    if CLASS_NAME.fullmatch(table.header[j]) or (table.files and j == table.places[-1]):
        return False
    return not any(table.cells[j]) or is_identifier(table, j)


def is_identifier(table: Columns, j: int) -> bool:
    """Row numbers; numbers headed "ID", or first and the only ones with no heading; or names."""
    cells, values, name = table.cells[j], table.numbers(j), table.header[j]
    if (values % 1 > 0).any():
        return False
    varied = len(cells) > 2 and len(set(cells)) > 0.8 * len(cells)
    if ID_NAME.fullmatch(name):
        return varied or (j == 0 and not np.isnan(values).any())
    if np.isnan(values).all():
        return varied and not are_amounts(cells)
    unheaded = not name and len(table.header) > 2 and all(table.header[1:])
    return j == 0 and ((unheaded and varied) or _counts_rows(table))


def restates_file(table: Columns, j: int) -> bool:
    """Is it the same throughout each file, but not in all of them?"""
    pairs = set(zip(table.cells[-1], table.cells[j], strict=True))
    files, values = set(table.cells[-1]), set(table.cells[j])
    return len(pairs) == len(files) == len(values) < len(table.lines)


def holds_values(table: Columns, j: int) -> bool:
    """Numbers that measure something: fractions, or many whole numbers that lie far apart."""
    values = table.numbers(j)[np.isfinite(table.numbers(j))]
    if not table.is_numeric(j) or not values.size:
        return False
    if (values % 1 > 0).mean() > 0.4:
        return True
    count = len(np.unique(values))
    scattered = count > max(3, len(values) / 2) and np.ptp(values) >= 2 * count
    return bool(scattered or count > MAX_WORDS)


def _counts_rows(table: Columns) -> bool:
    """Does the first column count? It may skip, start again in each class, or be shuffled."""
    values, n = table.numbers(0), len(table.lines)
    different = len(np.unique(values))
    # Under a heading of its own, 2001, 2002, 2003 is a feature.
    if not (0 <= values.min() <= 1 + n // 8 or (n >= 8 and not table.header[0])):
        return False
    if different == n >= 10 and np.ptp(values) < 1.5 * n:
        return True
    steps = np.diff(values)
    in_class = np.array([a == b for a, b in pairwise(table.cells[-1])], bool)
    if (different > 3 or table.files) and 2 * in_class.sum() > n:
        steps = steps[in_class]
    return bool(n > 1 and (steps > 0).all() and 2 * (steps == 1).sum() > len(steps))


def _likeness(table: Columns, j: int) -> int:
    """Words, or whole numbers that recur. An odd cell is passed over, to be told by its line."""
    if not table.is_numeric(j):
        words = set(table.cells[j]) - MISSING
        return LIKELY if 2 <= len(words) <= MAX_WORDS else UNLIKELY
    values = table.numbers(j)
    whole = values[values % 1 == 0]
    codes = np.unique(whole)
    recur = 2 <= len(codes) <= max(3, len(whole) / 2)
    if len(whole) < 0.8 * np.isfinite(values).sum() or not recur:
        return UNLIKELY
    if len(codes) <= 5 or (codes[0] in (0, 1) and np.ptp(codes) == len(codes) - 1):
        return LIKELY
    return POSSIBLE if codes[0] >= 0 and codes[-1] < 2 * len(codes) else UNLIKELY


def _candidates(table: Columns, rest: list[int]) -> list[int]:
    """What remains, given that classes are headed so, or stand last, or else first."""
    if headed := [j for j in rest if CLASS_NAME.fullmatch(table.header[j])]:
        return headed
    first, last = rest[0], rest[-1]
    as_first, as_last = _likeness(table, first), _likeness(table, last)
    words = [j for j in rest if not table.is_numeric(j)]
    if as_last:
        name = table.header[last]
        sure = name.lower() == "y" or (last in words and (name or first not in words))
        sure = sure and not table.one_hot  # which may as well be a coded feature
        return sorted({first, last}) if as_first >= as_last and not sure else [last]
    if as_first:
        return sorted({first, *words})
    # A test set may hold one class only.
    return [j for j in words if j in (first, last) and len(set(table.cells[j])) == 1]


def _choices(table: Columns, found: list[int], rest: Collection[int]) -> list[Options]:
    """The ways to settle a doubt: a column of classes, or the last column as values to fit."""
    last = max(rest)
    found = found or [j for j in rest if _likeness(table, j)]
    if not found and not holds_values(table, last):
        found = [last]
    fitted = [last] if table.is_numeric(last) and _likeness(table, last) < LIKELY else []
    return [{"label": table.name(j)} for j in found] + [{"fit": table.name(j)} for j in fitted]
