"""Data by name: a bundled set, a generator, or a file of the user's."""

import os
import reprlib
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from labkit.datasets import generators
from labkit.datasets.dataset import Dataset
from labkit.datasets.reader.columns import DoubtError, Options
from labkit.datasets.reader.samples import Source
from labkit.datasets.reader.table_file import read_bytes
from labkit.files import bundled
from labkit.messages import LabError, text
from labkit.messages.wording import listed

Name = str | os.PathLike[str]

SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".xlsx", ".xls")
# The lab's table is also "samples30", a name under which no teacher's table takes its place.
TABLES = {name: f"{name}.csv" for name in ("table1", "iris", "wine", "digits")}
TABLES["samples30"] = TABLES["table1"]
GENERATORS: dict[str, Callable[[], Dataset]] = {
    "xor": generators.xor,
    "circles": generators.circles,
    "spirals": generators.spirals,
    "gaussians": generators.gaussians,
    "curve": generators.curve,
}
BUNDLED = (*TABLES, *GENERATORS)


def load(
    source: Name | Sequence[Name],
    label: str | int | None = None,
    *,
    fit: str | int | Sequence[str | int] | None = None,
    features: str | int | Sequence[str | int] | None = None,
    skip_gaps: bool = False,
    header: bool | None = None,
    merge_spellings: bool | None = None,
) -> Dataset:
    """A bundled set by its name, a file by its path, or a list of files, one for each class.

    `label` names a file's class column, or else `fit` the columns of values to fit. `features`
    names the columns to learn from. `skip_gaps` leaves out the rows that lack a value. `header`
    says whether a first row of numbers is the header, and `merge_spellings` whether f and F are
    the same. A notebook is shown what was understood, and a script what was left out or merged.
    """
    sources = list(source) if isinstance(source, list | tuple) else [source]
    if not sources or not all(isinstance(one, str | os.PathLike) for one in sources):
        raise LabError("data.not_a_name", source=reprlib.repr(source))
    if label is not None and fit is not None:
        raise LabError("data.label_and_fit")
    given = {
        "label": label,
        "fit": fit,
        "features": features,
        "skip_gaps": skip_gaps or None,
        "header": header,
        "merge_spellings": merge_spellings,
    }
    options = {name: value for name, value in given.items() if value is not None}
    names = [os.fspath(one) for one in sources]  # type: ignore[arg-type]
    try:
        if source == "table1":
            data = table1(Path(), **options)
        elif source in BUNDLED:
            if options.keys() & {"label", "fit", "features"}:
                raise LabError("data.fixed_label", name=source)
            data = _installed(names[0])
        else:
            data = Source({name: _content(name) for name in names}).dataset(**options)
    except DoubtError as doubt:
        raise _with_calls(doubt, names) from None
    _tell_how_read(data, is_bundled=source in BUNDLED)
    return data


def _tell_how_read(data: Dataset, is_bundled: bool) -> None:
    """In a notebook, display a user's data. Otherwise print only what was left out or merged."""
    ipython = sys.modules.get("IPython")  # a script does not pay for importing it
    if not is_bundled and ipython and hasattr(ipython.get_ipython(), "kernel"):
        ipython.display.display(data)
    elif data.origin:
        for heading, value in data.origin.changes():
            fact = text("data.fact", heading=heading, value=value)
            print(f"[{data.name}] {fact}", file=sys.stderr)


def _content(name: str) -> bytes:
    """The bytes of the user's file. If there is none, the error lists the bundled sets."""
    if not os.path.isfile(name):  # noqa: PTH113  Path.is_file raises on a name that is too long
        raise LabError("data.unknown_name", name=name, known=listed(BUNDLED), folder=Path.cwd())
    return read_bytes(Path(name))


def _with_calls(doubt: DoubtError, names: list[str]) -> LabError:
    """The doubt as an error that has a call of `lk.load` to paste for each way to settle it."""
    if not doubt.choices:
        return doubt
    source = repr(names if len(names) > 1 else names[0])
    calls = []
    for choice in doubt.choices:
        arguments = [source, *(f"{option}={value!r}" for option, value in choice.items())]
        calls.append(f"lk.load({', '.join(arguments)})")
    return LabError("reader.suggestions", doubt=doubt, calls="\n".join(calls))


def bundled_by_digest(digest: str) -> Dataset | None:
    """The installed set with that digest, if there is one."""
    return next((_installed(name) for name in BUNDLED if _digest(name) == digest), None)


def table1(folder: Path, **options: Any) -> Dataset:
    """The lab's table, or the one that a teacher has put in the folder in its place."""
    installed = read_bytes(bundled("data") / "table1.csv")
    named = sorted(folder.glob("table1.*"))
    paths = [path for path in named if path.name.lower().removeprefix("table1") in SUFFIXES]
    contents = {path.name: read_bytes(path) for path in paths}
    own = [Source({name: found}) for name, found in contents.items() if found != installed]
    tables = [_teachers_table(source, options) for source in own]
    changed = [table for table in tables if table.digest != _digest("table1")]
    if len(changed) > 1:
        raise LabError("data.two_tables", files=listed(table.name for table in changed))
    if tables:
        return (changed or tables)[0]
    if options.keys() & {"fit", "features"}:
        raise LabError("data.fixed_label", name="table1")
    return _installed("table1")


def _teachers_table(source: Source, options: Options) -> Dataset:
    """A teacher's table1, less any column that may number the rows: students cannot be asked."""
    try:
        return source.dataset(**options)
    except DoubtError as doubt:
        if doubt.key != "reader.numbering" or not doubt.choices:
            raise
        return source.dataset(**doubt.choices[0])


def is_other_table(data: Dataset, table: Dataset) -> bool:
    """Whether the data bears the name of the lab's table, yet has a sample that `table` lacks."""

    def samples(data: Dataset) -> set[tuple[bytes, str]]:
        return {(x.tobytes(), data.classes[y]) for x, y in zip(data.X, data.y, strict=True)}

    is_named = data.name.lower().partition(".")[0] == "table1"
    return is_named and bool(data.classes) and not samples(data) <= samples(table)


@cache
def _digest(name: str) -> str:
    """The hash of the numbers in the bundled set of that name."""
    return _installed(name).digest


def _installed(name: str) -> Dataset:
    """A fresh copy of the set that labkit has under that name, never a teacher's own table."""
    if name in GENERATORS:
        return GENERATORS[name]()
    header, *rows = (bundled("data") / TABLES[name]).read_text(encoding="utf-8").splitlines()
    features = header.split(",")[:-1]
    X = np.loadtxt(rows, delimiter=",", usecols=range(len(features)))
    return Dataset(X, [row.rpartition(",")[2] for row in rows], features=features, name=name)
