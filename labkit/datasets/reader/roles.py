"""Which columns are to be learnt, and which are the features. docs/data.md states the rules."""

import numpy as np

from labkit.datasets.matching import folded, positions
from labkit.datasets.reader.columns import DoubtError, Options, Table
from labkit.datasets.reader.series import CLASS_NAME, FEW_CODES, ID_NAME, NOTE_NAME, Series
from labkit.messages import LabError
from labkit.messages.wording import listed, short

RIVAL_CODES = 20  # a last column with more different numbers casts no doubt on the first


def assign(table: Table, options: Options) -> tuple[list[Series], list[Series], list[Series]]:
    """The columns to learn, the features, and the columns left out."""
    chosen = set(_named(table, options, "features"))
    outputs = _named(table, options, "fit")
    free = [c for c in table.columns if c not in chosen and not is_left_out(table, c)]
    block = [] if outputs else _one_hot(table, free)
    if block and "label" not in options:
        free[-len(block) :] = [_merged(block)]
    elif block and folded(str(options["label"])) == folded(_merged(block).name):
        free[-len(block) :] = outputs = [_merged(block)]
    else:
        block = []
    outputs = outputs or [_class_column(table, options, free or table.columns)]
    both = [column for column in outputs if column in chosen]
    if both:
        raise LabError("reader.feature_and_output", column=short(both[0].name))
    features = [c for c in table.columns if c in chosen] or _features(table, outputs, free)
    used = {*outputs, *features, *block}
    return outputs, features, [column for column in table.columns if column not in used]


def readings(labels: list[Series], targets: list[Series]) -> list[Options]:
    """A `label=` for each of `labels` that can be classes, and a `fit=` for numeric `targets`."""
    classes = [{"label": column.name} for column in labels if not column.holds_values()]
    return classes + [{"fit": column.name} for column in targets if column.is_numeric]


def _named(table: Table, options: Options, option: str) -> list[Series]:
    """The columns that the option gives by name or by index."""
    given = options.get(option)
    names = [column.name for column in table.columns]
    if given is None:
        return []
    is_list = option != "label" and np.ndim(given) and len(given)
    wanted = list(given) if is_list else [given]
    by_index: dict[object, str] = {j: names[j] for j in range(-len(names), len(names))}
    texts = [by_index.get(w, str(w)) if np.isscalar(w) else repr(w) for w in wanted]
    found = positions([each.strip() for each in texts], names)
    if None in found:
        choices = [] if option == "features" else _choices([], table.columns)
        unknown = found.index(None)
        if "header" not in options and _heads_a_column(table, texts[unknown]):
            choices = [{"header": True}]
        name = short(repr(wanted[unknown]))
        known = listed(repr(short(name)) for name in names)
        facts = {"file": table.grid.file, "name": name, "known": known}
        raise DoubtError("reader.unknown_column", choices, **facts)
    return [table.columns[j] for j in found if j is not None]


def _heads_a_column(table: Table, name: str) -> bool:
    """Does the name stand only at the top of a column, in a row that was taken for a sample?"""
    unheaded = (column.cells for column in table.columns if not column.heading)
    return any(below and top == name and name not in below for top, *below in unheaded)


def _one_hot(table: Table, free: list[Series]) -> list[Series]:
    """The last columns, if they mark each row's class with a 1 among 0s."""
    if table.is_stacked or any(CLASS_NAME.fullmatch(column.heading) for column in free):
        return []
    total = np.zeros(len(table.lines))  # NaN in a row with a gap
    for count, column in enumerate(reversed(free), 1):
        total += column.numbers
        is_binary = np.isin(np.delete(column.numbers, column.gaps), (0, 1)).all()
        if not is_binary or (total > 1).any():
            break
        if total.all() and count > 1 and 1 in column.numbers and column is not table.columns[0]:
            return free[-count:]
    return []


def _merged(block: list[Series]) -> Series:
    """One-hot columns as one column of classes, called by their headings or else numbered."""
    marks = np.column_stack([column.numbers for column in block])
    names = np.array([column.heading or str(k) for k, column in enumerate(block, 1)])
    cells = np.where(np.isnan(marks).any(axis=1), "", names[marks.argmax(axis=1)]).tolist()
    name = f"{block[0].name}..{block[-1].name}"
    return Series.of(name, name, cells)


def _class_column(table: Table, options: Options, free: list[Series]) -> Series:
    """The column that `label=` names, or else the only one that could hold the classes."""
    found = _named(table, options, "label")
    if not found and table.is_stacked:
        others = [c for c in free[:-1] if table.files and not _restates_file(table, c)]
        found = _candidates(table, others) if others else []
        found.append(table.columns[-1])
    found = found or _candidates(table, free)
    if len(found) != 1:
        key = "reader.ambiguous" if found else "reader.no_class_column"
        raise DoubtError(key, _choices(found, free), file=table.grid.file)
    if found[0].holds_values():
        facts = {"file": table.grid.file, "column": short(found[0].name)}
        raise DoubtError("reader.not_classes", readings([], found), **facts)
    return found[0]


def _candidates(table: Table, free: list[Series]) -> list[Series]:
    """The columns that could be meant as the classes. One alone is taken without a question."""
    if headed := [column for column in free if CLASS_NAME.fullmatch(column.heading)]:
        return headed
    first = next((c for c in free if not may_be_numbering(table, c)), free[0])
    last = free[-1]
    words = [column for column in free if not column.is_numeric]
    ends_in_words = last in words and (last.heading or first not in words)
    may_be_remarks = last.heading.lower() == "note"  # or a musical note, or a German grade
    is_clear = (ends_in_words and not may_be_remarks) or last.heading.lower() == "y"
    if is_clear and last.holds_classes() and last in table.columns:  # one-hot may code a feature
        return [last]
    # One word throughout counts too, since a test set may hold a single class.
    found = {c for c in (free[0], first, last) if c.holds_classes() or c in words}
    if found and (0 < len(last.codes) <= RIVAL_CODES or may_be_numbering(table, last)):
        found.add(last)
    return [column for column in free if column in found or (found and column in words)]


def _choices(found: list[Series], free: list[Series]) -> list[Options]:
    """The `label=` and `fit=` options to offer when it is not clear what is to be learnt.

    Among the targets, those with rows to predict come first, and then the last column.
    """
    labels = found or [column for column in free if column.holds_classes()] or free[-1:]
    targets = [column for column in free if not 0 < len(column.codes) <= FEW_CODES]
    return readings(labels, sorted(targets, key=lambda c: (not c.gaps, c is not free[-1])))


def _features(table: Table, outputs: list[Series], free: list[Series]) -> list[Series]:
    """The columns to learn from: those of `free` that are not among the outputs.

    One that may only number the rows raises a question.
    """
    own = table.columns[:-1] if table.is_stacked else table.columns
    by_file = table.files and table.columns[-1] in outputs
    restating = [column for column in own if by_file and _restates_file(table, column)]
    classes = [c for c in restating if CLASS_NAME.fullmatch(c.heading) or not c.is_numeric]
    out = {*outputs, *classes, *table.columns[len(own) :]}
    kept = [column for column in free if column not in out]
    # If nothing else is left, 1, 2, 3… was a feature after all.
    kept = kept or [c for c in own[:1] if c not in out and c.values.size]
    if not kept:
        raise LabError("reader.no_features", file=table.grid.file)
    doubtful = [c for c in kept if c in restating or may_be_numbering(table, c)]
    if doubtful and len(kept) > 1:
        omissions = [doubtful, [], *([column] for column in doubtful[:4])]
        choices = [{"features": [c.name for c in kept if c not in gone]} for gone in omissions]
        columns = listed(short(column.name) for column in doubtful)
        raise DoubtError("reader.numbering", choices, file=table.grid.file, columns=columns)
    return kept


def is_left_out(table: Table, column: Series) -> bool:
    """Is the column left out without a question, as names, notes, IDs and row numbers are?"""
    is_class = table.is_stacked and column is table.columns[-1]
    if is_class or column.has_fractions or CLASS_NAME.fullmatch(column.heading):
        return False
    n = len(table.lines)
    is_first = column is table.columns[0]
    is_varied = len(set(map(str.casefold, column.distinct))) > 0.8 * n
    if len(column.not_numbers) == n:
        are_names = is_varied and n > 2 and not column.is_numeric
        return are_names or not any(column.cells) or bool(NOTE_NAME.fullmatch(column.heading))
    if ID_NAME.fullmatch(column.heading):
        return is_varied or is_first
    return is_first and not column.heading and _counts(table, column, table.is_stacked)


def may_be_numbering(table: Table, column: Series) -> bool:
    """Could the column be row numbers? Without a heading, these may skip or be shuffled."""
    values, n = column.numbers, len(table.lines)
    if not column.is_numeric or column.has_fractions:
        return False
    if ID_NAME.fullmatch(column.heading) or _counts(table, column, by_class=True):
        return True
    if column.heading or column is not table.columns[0]:
        return False
    mostly_counts = 2 * int((np.diff(values) == 1).sum()) >= n
    if len(column.distinct) < n:
        return mostly_counts and len(column.distinct) > 3
    is_index = all(other.heading for other in table.columns[1:])  # as pandas writes one
    return mostly_counts or is_index or bool(n >= 8 and np.ptp(values) < 2 * n)


def _restates_file(table: Table, column: Series) -> bool:
    """Does the column hold one value for each file, and so only say which file a row is in?"""
    files = table.columns[-1]
    pairs = set(zip(files.cells, column.cells, strict=True))
    return len(pairs) == len(files.distinct) == len(column.distinct) < len(table.lines)


def _counts(table: Table, column: Series, by_class: bool) -> bool:
    """Does the column run 1, 2, 3… or 0, 1, 2…? With `by_class`, it may restart in each class."""
    values, last = column.numbers, table.columns[-1].cells
    if values[0] not in (0, 1) or values.max() < values[0] + 2:
        return False
    breaks = map(int, np.flatnonzero(np.diff(values) != 1) + 1)
    return all(by_class and values[i] == values[0] and last[i] != last[i - 1] for i in breaks)
