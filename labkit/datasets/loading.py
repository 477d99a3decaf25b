"""Data by name: a bundled set, a generator, or a file of the user's."""

import os
import reprlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from labkit.datasets import generators
from labkit.datasets.dataset import Dataset
from labkit.datasets.reader.cells import read_bytes
from labkit.datasets.reader.samples import read
from labkit.datasets.wording import listed
from labkit.files import bundled
from labkit.messages import LabError

SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".xlsx", ".xls")
TABLES = ("table1", "iris", "wine", "digits")
GENERATORS: dict[str, Callable[[], Dataset]] = {
    "xor": generators.xor,
    "circles": generators.circles,
    "spirals": generators.spirals,
    "gaussians": generators.gaussians,
    "curve": generators.curve,
}
BUNDLED = (*TABLES, *GENERATORS)


def load(source: str | Path, label: str | int | None = None) -> Dataset:
    """A bundled set by its name, or a file by its path. `label` names the file's class column.

    In a notebook it shows what it understood of a file.
    """
    if not isinstance(source, str | os.PathLike):
        raise LabError("data.not_a_name", source=reprlib.repr(source))
    if source == "table1":
        return table1(Path(), label)
    if source in BUNDLED:
        if label is not None:
            raise LabError("data.fixed_label", name=source, label=label)
        return _installed(str(source))
    if not os.path.isfile(source):  # noqa: PTH113  Path.is_file raises on a name that is too long
        known = listed(BUNDLED)
        raise LabError("data.unknown_name", name=str(source), known=known, folder=Path.cwd())
    data = read(read_bytes(Path(source)), str(source), label)
    ipython = sys.modules.get("IPython")  # a script does not pay for importing it
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        ipython.display.display(data)
    return data


def bundled_by_digest(digest: str) -> Dataset | None:
    """The installed set with that digest, if there is one."""
    return next((_installed(name) for name in BUNDLED if _digest(name) == digest), None)


def table1(folder: Path, label: str | int | None = None) -> Dataset:
    """The lab's table, or the one that a teacher has put in the folder in its place."""
    installed = read_bytes(bundled("data") / "table1.csv")
    paths = [path for path in sorted(folder.glob("table1.*")) if path.name[6:].lower() in SUFFIXES]
    contents = {path.name: read_bytes(path) for path in paths}
    tables = [read(found, name, label) for name, found in contents.items() if found != installed]
    changed = [table for table in tables if table.digest != _digest("table1")]
    if len(changed) > 1:
        raise LabError("data.two_tables", files=listed(table.name for table in changed))
    return next(iter(changed or tables), None) or _installed("table1")


@cache
def _digest(name: str) -> str:
    return _installed(name).digest


def _installed(name: str) -> Dataset:
    if name in GENERATORS:
        return GENERATORS[name]()
    header, *rows = (bundled("data") / f"{name}.csv").read_text(encoding="utf-8").splitlines()
    features = header.split(",")[:-1]
    X = np.loadtxt(rows, delimiter=",", usecols=range(len(features)))
    return Dataset(X, [row.rpartition(",")[2] for row in rows], features=features, name=name)
