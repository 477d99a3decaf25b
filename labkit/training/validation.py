"""How a network does on samples that it was not trained on. Scaling never sees those samples."""

import math
from collections.abc import Generator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from labkit.core.neuron import Array
from labkit.datasets.dataset import Dataset
from labkit.messages import LabError, text
from labkit.training import checks
from labkit.training.parallel import Job, advancing, work_through
from labkit.training.problem import layers_for
from labkit.training.progress import SLICE_SECONDS, finish
from labkit.training.run import Run
from labkit.training.settings import DEFAULTS, Settings
from labkit.training.trainer import Training

MAX_FOLDS = 2_000
MAX_POINTS = 200


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """Error on the training samples and on the held-out ones, at checkpoints during training.

    Errors are the mean of E_p, whatever `reduce` is, so that parts of different sizes compare.
    Rates are None for function fitting.
    """

    epochs: Array
    train_errors: Array
    test_errors: Array
    train_rates: Array | None
    test_rates: Array | None
    tested: int  # held-out samples
    finished: int  # of `total` epochs for a test set, or networks for leave-one-out
    total: int
    done: bool
    runs: list[Run] = field(default_factory=list)  # for a test set, the network at each checkpoint
    # For leave-one-out, row p is the output of the network that never saw sample p; NaN until then.
    outputs: Array | None = None

    @property
    def error_rate(self) -> float | None:
        """The share of the held-out samples that are wrong at the last checkpoint."""
        if self.test_rates is None or not self.tested:
            return None
        return float(self.test_rates[-1])

    @property
    def wrong(self) -> int | None:
        """How many held-out samples are wrong at the last checkpoint. None for function fitting."""
        return None if self.error_rate is None else round(self.error_rate * self.tested)

    def __repr__(self) -> str:
        if self.error_rate is not None:
            return text("training.held_out", n=self.tested, wrong=self.wrong, rate=self.error_rate)
        error = self.test_errors[-1] if self.tested else math.nan
        return text("training.held_out_error", n=self.tested, error=error)


class _Curves(NamedTuple):
    """The four curves of a `Validation`, in the order of its fields."""

    train_errors: Array
    test_errors: Array
    train_rates: Array | None
    test_rates: Array | None


class _Fold(NamedTuple):
    """What came of training without one sample."""

    epochs: int  # after which training stopped
    scores: Array  # a row of `_scores` for each checkpoint


def split(data: Dataset, test: float = 0.3, seed: int = 0) -> tuple[Dataset, Dataset]:
    """A training part and a test part, each with about the same share of every class.

    Every class keeps at least one sample for training.
    """
    fraction = checks.number("test", test)
    if not 0 < fraction < 1:
        raise LabError("training.test_fraction", value=checks.shown(test))
    y = np.zeros(len(data), int) if checks.dataset(data).y is None else data.y
    taken = _test_counts(np.bincount(y), fraction)
    if not taken.any():
        raise LabError("training.too_few", n=len(data))
    order = np.random.default_rng(checks.whole("seed", seed, 0)).permutation(len(y))
    held = np.zeros(len(y), bool)
    for label, count in enumerate(taken):
        rows_of_class = order[y[order] == label]
        held[rows_of_class[:count]] = True
    return data.take(~held), data.take(held)


def _test_counts(sizes: Array, fraction: float) -> Array:
    """How many samples of each class go to the test part, given the size of each class."""
    room = np.maximum(sizes - 1, 0)  # one sample stays for training
    shares = fraction * sizes
    taken = np.minimum(shares.astype(int), room)
    wanted = max(1, round(fraction * int(sizes.sum())))
    # What rounding down has left over goes to the classes that are furthest below their share.
    while taken.sum() < min(wanted, room.sum()):
        shortfalls = np.where(taken < room, shares - taken, -np.inf)
        taken[shortfalls.argmax()] += 1
    return taken


def holdout_steps(
    train: Dataset, test: Dataset, settings: Settings = DEFAULTS, points: int = 40
) -> Generator[Validation, None, None]:
    """Train on one part, and measure both at up to `points` epochs spread evenly in log(epoch).

    Yields the curves so far, first for the untrained network and then after each short slice.
    """
    training = Training(train, settings)
    runs: list[Run] = []
    scores: list[Array] = []

    def so_far(done: bool) -> Validation:
        return Validation(
            np.array([run.epochs for run in runs]),
            *_curves(train, np.array(scores)),
            tested=len(test),
            finished=training.epochs,
            total=settings.max_epochs,
            done=done,
            runs=list(runs),
        )

    for checkpoint in _checkpoints(settings, points):
        while training.epochs < checkpoint and not training.done:
            yield so_far(done=False)
            training.advance_for(SLICE_SECONDS, until=checkpoint)
        runs.append(training.snapshot())
        scores.append(_scores(runs[-1], test))
        if training.done:
            break
    yield so_far(done=True)


def leave_one_out_steps(
    data: Dataset, settings: Settings = DEFAULTS, points: int = 20
) -> Generator[Validation, None, None]:
    """The means over the networks finished so far, after each short slice. The first has none."""
    *_, width = layers_for(data, settings)
    n, checkpoints = len(data), _checkpoints(settings, points)
    if n < 2:
        raise LabError("training.too_few", n=n)
    if n > MAX_FOLDS:
        raise LabError("training.too_many_folds", n=n, high=MAX_FOLDS)

    outputs = np.full((n, width), np.nan)

    def so_far(folds: list[_Fold]) -> Validation:
        epochs, means = _mean_scores(folds, checkpoints)
        return Validation(
            epochs,
            *_curves(data, means),
            tested=len(folds),
            finished=len(folds),
            total=n,
            done=len(folds) == n,
            outputs=outputs.copy(),
        )

    def fold(left_out: int) -> Job[_Fold]:
        deadline = yield
        training = Training(data.take(np.arange(n) != left_out), settings)
        test = data.take([left_out])
        scores = []
        for checkpoint in checkpoints:
            deadline = yield from advancing(training, checkpoint, deadline)
            run = training.snapshot()
            scores.append(_scores(run, test))
            if training.done:
                break
        outputs[left_out] = run.output(test.X)[0]
        while len(scores) < len(checkpoints):  # a network that has stopped stays as it is
            scores.append(scores[-1])
        return _Fold(training.epochs, np.array(scores))

    yield so_far([])
    # In random order, so that a partial result is fair even if the rows are sorted by class.
    order = np.random.default_rng(settings.seed).permutation(n)
    for folds in work_through([partial(fold, left_out) for left_out in order]):
        yield so_far([folds[index] for index in sorted(folds)])


def _mean_scores(folds: list[_Fold], checkpoints: Array) -> tuple[Array, Array]:
    """The checkpoints up to the end of the longest run, and the folds' mean scores at each."""
    if not folds:
        return np.empty(0, int), np.empty((0, 4))
    longest = max(fold.epochs for fold in folds)
    epochs = np.unique(checkpoints.clip(max=longest))
    with np.errstate(over="ignore"):
        return epochs, np.mean([fold.scores[: len(epochs)] for fold in folds], axis=0)


def leave_one_out(data: Dataset, settings: Settings = DEFAULTS, points: int = 20) -> Validation:
    """For each sample, train on all the others and test on that one. The curves are the means."""
    return finish(leave_one_out_steps(data, settings, points), text("training.runs"))


def _checkpoints(settings: Settings, points: int) -> Array:
    """The epochs at which to measure: 0, then from 1 to N evenly in log(epoch)."""
    count = checks.whole("points", points, 2, MAX_POINTS) - 1
    return np.unique([0, *np.geomspace(settings.max_epochs, 1, count).round().astype(int)])


def _scores(run: Run, test: Dataset) -> Array:
    """The mean E_p in training and in the test, then the two error rates."""
    sizes = (len(run.data), len(test)) if run.settings.reduce == "sum" else (1, 1)
    errors = np.divide([run.error, run.error_on(test)], sizes)
    return np.array([*errors, run.error_rate, run.error_rate_on(test)], dtype=float)


def _curves(data: Dataset, scores: Array) -> _Curves:
    """The columns of a table that has a row of `_scores` for each checkpoint."""
    train_errors, test_errors, train_rates, test_rates = scores.T
    if data.y is None:
        return _Curves(train_errors, test_errors, None, None)
    return _Curves(train_errors, test_errors, train_rates, test_rates)
