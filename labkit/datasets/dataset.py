"""Samples with their classes, or with the outputs to fit."""

import copy
import hashlib
import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from labkit.datasets import matching
from labkit.datasets.arrays import pack, unpack
from labkit.datasets.origin import Column, Origin
from labkit.datasets.reader.unlabelled import read_rows
from labkit.messages import LabError, text
from labkit.messages.markup import html_table
from labkit.messages.wording import listed, short


class Dataset:
    """Rows `X`, with class indices `y` into the names `classes`, or else with `targets`.

    `y` may hold numbers (classes in rising order) or words (in order of first appearance).
    If `classes` is given, numbers in `y` are indices into it.
    """

    # Any, since whoever uses one of the two has already looked which is there.
    y: NDArray[np.int64] | Any
    targets: NDArray[np.float64] | Any

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        *,
        targets: ArrayLike | None = None,
        classes: Iterable[object] | None = None,
        features: Iterable[object] | None = None,
        name: str = "",
        origin: Origin | None = None,
    ) -> None:
        for what, names in ("classes", classes), ("features", features):
            if not isinstance(names, Iterable | None):
                raise LabError("data.not_names", what=what, value=reprlib.repr(names))
        self.X = matrix(X, "X")
        self.name = str(name)
        self.origin = origin
        self.classes: tuple[str, ...] = ()
        self.y = self.targets = None
        if (y is None) == (targets is None):
            raise LabError("data.y_or_targets")
        if y is not None:
            self.y, self.classes = _indices(y, classes)
        elif targets is not None:
            self.targets = matrix(targets, "targets")
        if len(self._outputs) != len(self):
            what = "targets" if y is None else "y"
            raise LabError("data.lengths", rows=len(self), what=what, found=len(self._outputs))
        width = self.X.shape[1]
        own = getattr(X, "columns", matching.numbered(width))  # a pandas table has names
        self.features = tuple(map(str, own if features is None else features))
        if len(self.features) != width:
            raise LabError("data.feature_names", found=len(self.features), width=width)

    def __len__(self) -> int:
        return len(self.X)

    @property
    def _outputs(self) -> NDArray[Any]:
        """What is to be learnt: the class indices, or else the targets."""
        return self.targets if self.y is None else self.y

    @property
    def digest(self) -> str:
        """A short hash of the numbers, the same on every machine. Names do not count."""
        hashed = hashlib.sha256(repr((self.X.shape, self._outputs.shape)).encode())
        for array in self.X, self._outputs:
            hashed.update(array.astype("<f8").tobytes())
        return hashed.hexdigest()[:16]

    def take(self, rows: ArrayLike | slice) -> "Dataset":
        """A data set of those rows. It keeps every class name, even of a class that is absent."""
        try:
            chosen = np.arange(len(self))[rows if isinstance(rows, slice) else np.ravel(rows)]
        except (IndexError, ValueError):
            chosen = np.arange(0)
        if not chosen.size:
            raise LabError("data.rows", rows=reprlib.repr(rows), last=len(self) - 1)
        part = copy.copy(self)
        part.X = self.X[chosen]
        part.y = None if self.y is None else self.y[chosen]
        part.targets = None if self.targets is None else self.targets[chosen]
        return part

    def only(self, *classes: int | str) -> "Dataset":
        """The samples of those classes (indices or names), renumbered in the order given."""
        kept = list(dict.fromkeys(map(self._class_index, classes)))
        names = _distinct([self.classes[k] for k in kept])
        part = self.take(np.isin(self.y, kept))
        part.y, part.classes = np.array([kept.index(k) for k in part.y], np.int64), names
        return part

    def _class_index(self, which: int | str) -> int:
        """The index of a class that is given by its name or by its index."""
        if self.y is None:
            raise LabError("data.no_classes")
        if isinstance(which, str) and which in self.classes:
            return self.classes.index(which)
        if not np.ndim(which) and which in range(len(self.classes)):
            return int(which)
        known = listed(map(repr, self.classes))
        raise LabError("data.unknown_class", which=which, known=known, last=len(self.classes) - 1)

    def read_rows(self, path: str | Path) -> NDArray[np.float64]:
        """The rows of a file of new samples, coded like this data's features."""
        return read_rows(Path(path), self._columns(bool(self.origin)), self.classes)

    def rows_of(self, other: "Dataset") -> NDArray[np.float64]:
        """The other's X, with its features matched to this data's by name."""
        if other.features == self.features:
            return other.X
        both_from_files = bool(self.origin and other.origin)
        theirs, ours = other._columns(both_from_files), self._columns(both_from_files)
        return matching.recoded(other.X, theirs, ours, other.name or text("data.unnamed"))

    def matched(self, other: "Dataset") -> "Dataset":
        """The other's samples, with features, classes and targets in this data's order."""
        whose = other.name or text("data.unnamed")
        same = copy.copy(self)
        if self._outputs.shape[1:] != other._outputs.shape[1:]:
            raise LabError("data.other_task", data=whose)
        same.X, same.name = self.rows_of(other), other.name
        if self.y is None:
            same.targets = other.targets[:, matching.places(self._fitted, other._fitted, whose)]
        else:
            present, indices = np.unique(other.y, return_inverse=True)
            names = [other.classes[k] for k in present]
            same.y = np.array(matching.renumbered(names, self.classes, whose), np.int64)[indices]
        return same

    @property
    def _fitted(self) -> Sequence[str]:
        """The names of the target columns, or #1, #2… unless the file named them all."""
        names = self.origin.fitted if self.origin else ()
        if names and not any(name.startswith("#") for name in names):
            return names
        return [f"#{k + 1}" for k in range(self.targets.shape[1])]

    def _columns(self, as_in_file: bool) -> Sequence[Column]:
        """The file's columns, in which a text column is still one, or else the features."""
        if as_in_file and self.origin:
            return self.origin.columns
        return [Column(name) for name in self.features]

    def to_json(self) -> dict[str, Any]:
        """The data set as a record stores it, with its arrays packed."""
        return {
            "name": self.name,
            "features": list(self.features),
            "classes": list(self.classes),
            "X": pack(self.X),
            "targets" if self.y is None else "y": pack(self._outputs),
            "origin": asdict(self.origin) if self.origin else None,
        }

    @classmethod
    def from_json(cls, saved: Any) -> "Dataset":
        """The data set that `to_json` wrote. A damaged one raises LabError."""
        try:
            given = {key: saved[key] for key in ("name", "features", "classes")}
            given |= {key: unpack(saved[key]) for key in ("X", "y", "targets") if key in saved}
            origin = Origin.from_json(saved["origin"]) if saved["origin"] else None
            return cls(**given, origin=origin)
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise LabError("data.damaged") from error

    def _facts(self) -> list[tuple[str, str]]:
        """The data's size, features and classes, and how its file was read: headings and values."""
        facts = [
            (text("data.samples"), f"{len(self):,}"),
            (text("data.features", count=len(self.features)), listed(map(short, self.features))),
        ]
        decisions = self.origin.facts() if self.origin else []
        if self.y is None:
            return [*facts, (text("data.outputs"), str(self.targets.shape[1])), *decisions]
        sizes = zip(self.classes, np.bincount(self.y, minlength=len(self.classes)), strict=True)
        counts = (text("data.class_size", name=short(name), count=n) for name, n in sizes)
        facts.append((text("data.classes", count=len(self.classes)), listed(counts)))
        return facts + decisions

    def __repr__(self) -> str:
        lines = (
            text("data.fact", heading=heading, value=value) for heading, value in self._facts()
        )
        return "\n  ".join([self.name or text("data.unnamed"), *lines])

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, str], dict[str, Any]]:
        """The facts as an output's metadata, from which an export makes its own table."""
        return {}, {"labkit": {"facts": [(text("data.unnamed"), self.name), *self._facts()]}}

    def _repr_html_(self) -> str:
        title = [(text("data.unnamed"), self.name)] if self.name else []
        return html_table(title + self._facts())


def matrix(values: ArrayLike, what: str) -> NDArray[np.float64]:
    """A copy as finite floats, a row for each sample. A flat list is one column."""
    try:
        array = np.array(values, np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise LabError("data.not_numbers", what=what, value=reprlib.repr(values)) from error
    if array.ndim not in (1, 2) or not array.size:
        raise LabError("data.shape", what=what, shape=array.shape)
    array = array.reshape(len(array), -1)
    if not np.isfinite(array).all():
        i, j = np.argwhere(~np.isfinite(array))[0]
        raise LabError("data.not_finite", place=f"{what}[{i}, {j}]", value=array[i, j])
    return array


def _indices(
    y: ArrayLike, classes: Iterable[object] | None
) -> tuple[NDArray[np.int64], tuple[str, ...]]:
    """Each sample's class index, and the classes' names."""
    given = np.asarray(y, dtype=object)
    if given.ndim != 1 and given.shape[1:] != (1,):
        raise LabError("data.y_shape", shape=given.shape)
    labels = [_label(value, row) for row, value in enumerate(given.ravel().tolist())]
    numeric = all(isinstance(label, int) for label in labels)
    order: Sequence[object] = sorted(set(labels)) if numeric else list(dict.fromkeys(labels))
    names = _distinct([str(name) for name in (order if classes is None else classes)])
    if classes is not None:
        order = range(len(names)) if numeric else names
    index = {label: k for k, label in enumerate(order)}
    for label in labels:
        if label not in index:
            known = listed(map(repr, names))
            raise LabError("data.unknown_class", which=label, known=known, last=len(names) - 1)
    return np.array([index[label] for label in labels], np.int64), names


def _label(value: object, row: int) -> int | str:
    """A value of `y` as a word or a whole number. Anything else raises LabError."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, int | float | np.integer | np.floating | np.bool_) and value % 1 == 0:
        return int(value)
    raise LabError("data.not_a_class", row=row, value=reprlib.repr(value))


def _distinct(names: list[str]) -> tuple[str, ...]:
    """The names of the classes, checked to have no name twice."""
    if len(set(names)) < len(names):
        raise LabError("data.same_class_twice", names=listed(map(short, names)))
    return tuple(names)
