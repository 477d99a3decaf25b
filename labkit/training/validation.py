"""How a network does on samples that it was not trained on. Scaling never sees those samples."""

import math
from collections.abc import Generator
from dataclasses import dataclass, field
from functools import partial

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
        """On the held-out samples, at the last checkpoint."""
        return float(self.test_rates[-1]) if self.test_rates is not None and self.tested else None

    @property
    def wrong(self) -> int | None:
        return None if self.error_rate is None else round(self.error_rate * self.tested)

    def __repr__(self) -> str:
        if self.error_rate is not None:
            return text("training.held_out", n=self.tested, wrong=self.wrong, rate=self.error_rate)
        error = self.test_errors[-1] if self.tested else math.nan
        return text("training.held_out_error", n=self.tested, error=error)


def split(data: Dataset, test: float = 0.3, seed: int = 0) -> tuple[Dataset, Dataset]:
    """A training part and a test part, each with about the same share of every class.

    Every class keeps at least one sample for training.
    """
    fraction = checks.number("test", test)
    if not 0 < fraction < 1:
        raise LabError("training.test_fraction", value=checks.shown(test))
    y = np.zeros(len(data), int) if checks.dataset(data).y is None else data.y
    sizes = np.bincount(y)
    room = np.maximum(sizes - 1, 0)
    if not room.any():
        raise LabError("training.too_few", n=len(data))
    taken = np.minimum((fraction * sizes).astype(int), room)
    for _ in range(min(max(1, round(fraction * len(y))), room.sum()) - taken.sum()):
        taken[np.where(taken < room, fraction * sizes - taken, -np.inf).argmax()] += 1
    order = np.random.default_rng(checks.whole("seed", seed, 0)).permutation(len(y))
    held = np.zeros(len(y), bool)
    for label, count in enumerate(taken):
        held[order[y[order] == label][:count]] = True
    return data.take(~held), data.take(held)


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
        columns = _columns(train, np.array(scores))
        epochs, total = np.array([run.epochs for run in runs]), settings.max_epochs
        return Validation(epochs, *columns, len(test), training.epochs, total, done, list(runs))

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

    def so_far(epochs: Array, means: Array, count: int) -> Validation:
        columns = _columns(data, means)
        return Validation(epochs, *columns, count, count, n, count == n, outputs=outputs.copy())

    def fold(left_out: int) -> Job[tuple[int, Array]]:
        deadline = yield
        training = Training(data.take(np.arange(n) != left_out), settings)
        test, scores = data.take([left_out]), []
        for checkpoint in checkpoints:
            deadline = yield from advancing(training, checkpoint, deadline)
            scores.append(_scores(run := training.snapshot(), test))
            if training.done:
                break
        outputs[left_out] = run.output(test.X)[0]
        # A network that has stopped stays as it is for the later checkpoints.
        return training.epochs, np.array(scores + scores[-1:] * (len(checkpoints) - len(scores)))

    yield so_far(checkpoints[:0], np.empty((0, 4)), 0)
    # In random order, so that a partial result is fair even if the rows are sorted by class.
    order = np.random.default_rng(settings.seed).permutation(n)
    for folds in work_through([partial(fold, left_out) for left_out in order]):
        last = max((stopped for stopped, _ in folds.values()), default=-1)
        epochs = np.unique(checkpoints.clip(max=last)) if folds else checkpoints[:0]
        tables = [folds[k][1][: len(epochs)] for k in sorted(folds)]
        with np.errstate(over="ignore"):
            means = np.mean(tables, axis=0) if folds else np.empty((0, 4))
        yield so_far(epochs, means, len(folds))


def leave_one_out(data: Dataset, settings: Settings = DEFAULTS, points: int = 20) -> Validation:
    """For each sample, train on all the others and test on that one. The curves are the means."""
    return finish(leave_one_out_steps(data, settings, points), text("training.runs"))


def _checkpoints(settings: Settings, points: int) -> Array:
    """Epoch 0, then from 1 to N evenly in log(epoch)."""
    count = checks.whole("points", points, 2, MAX_POINTS) - 1
    return np.unique([0, *np.geomspace(settings.max_epochs, 1, count).round().astype(int)])


def _scores(run: Run, test: Dataset) -> Array:
    """The mean E_p in training and in the test, then the two error rates."""
    sizes = (len(run.data), len(test)) if run.settings.reduce == "sum" else (1, 1)
    errors = np.divide([run.error, run.error_on(test)], sizes)
    return np.array([*errors, run.error_rate, run.error_rate_on(test)], dtype=float)


def _columns(data: Dataset, scores: Array) -> tuple[Array, Array, Array | None, Array | None]:
    errors = scores[:, 0], scores[:, 1]
    return (*errors, None, None) if data.y is None else (*errors, scores[:, 2], scores[:, 3])
