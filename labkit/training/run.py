"""The result of training: a network to use, and the story of how it got there."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from labkit.core import backprop
from labkit.core.backprop import Weights
from labkit.core.neuron import ACTIVATIONS, Array, decide
from labkit.datasets.dataset import Dataset
from labkit.messages import LabError, text
from labkit.training import checks, problem
from labkit.training.diagnosis import explain
from labkit.training.problem import Scaling
from labkit.training.settings import Settings
from labkit.training.stop import Stop

MAX_KEPT_ERRORS = 10_000_000  # in all the runs of a sweep together: 80 MB
THINNED_POINTS = 1_000

# Rows of numbers; or, matched to the training data by name, a data set or a file of new rows.
Inputs = ArrayLike | Dataset | str | os.PathLike[str]


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """A trained network. Its methods take raw inputs, and scale them as training did."""

    data: Dataset
    settings: Settings
    scaling: Scaling
    initial_weights: Weights
    weights: Weights
    errors: Array  # E before training, then after each epoch
    stop: Stop
    kept: Array | None = None  # once thinned, the epochs that `errors` belong to

    @property
    def running(self) -> bool:
        """Is this a snapshot of training that goes on?"""
        return self.stop == Stop.RUNNING

    def halted(self) -> "Run":
        """The run as it would be if training stopped now: one still going counts as interrupted."""
        return replace(self, stop=Stop.INTERRUPTED) if self.running else self

    @property
    def epochs(self) -> int:
        if self.kept is None:
            return len(self.errors) - 1
        return int(self.kept[-1])

    @property
    def error(self) -> float:
        """E with the final weights."""
        return float(self.errors[-1])

    @cached_property
    def target_scaling(self) -> Scaling:
        """The scaling from raw targets to the network's outputs. For classes it changes nothing."""
        return problem.target_scaling_for(self.data, self.settings)

    @cached_property
    def wrong(self) -> int | None:
        """How many training samples get the wrong class. None for function fitting."""
        return self._wrong_on(self.data)

    @property
    def error_rate(self) -> float | None:
        return None if self.wrong is None else self.wrong / len(self.data)

    @property
    def layers(self) -> tuple[int, ...]:
        """The number of nodes in each layer, from the inputs on, such as (3, 4, 3)."""
        return problem.layers_of(self.weights)

    @property
    def notation(self) -> str:
        """The network's shape as text, such as "3-4-3"."""
        return problem.notation(self.layers)

    def activations(self, X: Inputs) -> list[Array]:
        """Every layer's outputs, for one sample or rows of them. The first is the scaled input."""
        rows = self._rows(X)
        if rows.ndim == 1 and self.layers[0] == 1:
            rows = rows[:, None]
        if rows.shape[-1:] != self.layers[:1]:
            raise LabError("training.feature_count", shape=rows.shape, features=self.layers[0])
        functions = problem.activations_for(self.settings)
        with np.errstate(all="ignore"):  # a diverged network is a result like any other
            return backprop.forward(self.scaling(rows), self.weights, functions)

    def output(self, X: Inputs) -> Array:
        """The answers, in the targets' own units."""
        with np.errstate(all="ignore"):
            return self.target_scaling.undo(self.activations(X)[-1])

    def predict(self, X: Inputs) -> Array:
        """The index of each sample's class."""
        if self.data.y is None:
            raise LabError("training.no_classes")
        return decide(self.output(X), ACTIVATIONS[self.settings.output_activation])

    def classify(self, X: Inputs) -> list[str]:
        """The name of each sample's class."""
        return [self.data.classes[index] for index in np.ravel(self.predict(X))]

    def confusion(self, data: Dataset | None = None) -> Array:
        """Counts, with a row for each true class and a column for each predicted one."""
        data = self.data if data is None else self.data.matched(checks.dataset(data))
        predicted = self.predict(data.X)
        m = len(data.classes)
        return np.bincount(np.asarray(data.y) * m + predicted, minlength=m * m).reshape(m, m)

    def error_on(self, data: Dataset) -> float:
        """E on other samples, such as a test set."""
        data = self.data.matched(checks.dataset(data))
        targets = problem.targets_for(data, self.settings, self.target_scaling)
        with np.errstate(all="ignore"):
            return backprop.error(self.activations(data.X)[-1], targets, self.settings.reduce)

    def error_rate_on(self, data: Dataset) -> float | None:
        """The share of other samples that get the wrong class. None for function fitting."""
        wrong = self._wrong_on(self.data.matched(checks.dataset(data)))
        return None if wrong is None else wrong / len(data)

    def curve(self, points: int = 400) -> tuple[Array, Array]:
        """Epochs and their E: at most `points` of them, from epoch 0 to the last.

        Each stretch of equal length in log(epoch) keeps its lowest and highest E, so spikes and
        oscillation still show.
        """
        points = checks.whole("points", points, 4)
        picks = self._curve_indices(points)
        epochs = picks if self.kept is None else self.kept[picks]
        return epochs, self.errors[picks]

    def _curve_indices(self, points: int) -> Array:
        """The indices in `errors` of the points that `curve` keeps."""
        size = len(self.errors)
        if size <= points:
            return np.arange(size)
        edges = np.geomspace(1, self.epochs, points // 2).round().astype(int)
        if self.kept is not None:
            edges = np.searchsorted(self.kept, edges)
        found = {0, size - 1}
        for start, end in pairwise(np.unique(edges).tolist()):
            stretch = self.errors[start:end]
            found |= {start + int(stretch.argmin()), start + int(stretch.argmax())}
        return np.array(sorted(found))

    def as_one_of(self, runs: int) -> "Run":
        """A copy to keep among so many runs, with its curve thinned if that is over its share."""
        if self.epochs <= MAX_KEPT_ERRORS / runs:
            return replace(self, errors=self.errors.copy())  # frees the spare room
        kept, errors = self.curve(THINNED_POINTS)
        return replace(self, errors=errors, kept=kept)

    def why(self) -> str:
        """Why training stopped, and what that means."""
        return explain(self.halted())

    def __repr__(self) -> str:
        facts = {"network": self.notation, "epochs": self.epochs, "error": self.error}
        summary = text("training.run", stop=self.stop, **facts)
        if self.wrong is None:
            return summary
        return text("training.run_wrong", run=summary, wrong=self.wrong, n=len(self.data))

    def _rows(self, X: Any) -> Array:
        """The inputs as an array, from a file, a table, a data set or plain numbers."""
        if isinstance(X, str | os.PathLike):
            return self.data.read_rows(Path(X))
        if hasattr(X, "columns"):  # a pandas table
            X = Dataset(X, targets=np.zeros(len(X)))
        return self.data.rows_of(X) if isinstance(X, Dataset) else checks.array("X", X)

    def _wrong_on(self, data: Dataset) -> int | None:
        """How many of these samples get the wrong class. None for function fitting."""
        return None if data.y is None else int(np.sum(self.predict(data.X) != data.y))
