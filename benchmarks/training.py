"""Training speed, as ratios to scikit-learn and to a C loop measured in the same run.

labkit is timed through `train` and `sweep`, so its checks and bookkeeping count. The C yardstick
needs a compiler called `cc`.
"""

import ctypes
import io
import subprocess
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from pathlib import Path
from time import perf_counter

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from labkit.datasets.dataset import Dataset
from labkit.datasets.loading import load
from labkit.training.loops import warm_up
from labkit.training.problem import scaling_for, targets_for
from labkit.training.settings import HANDOUT, Settings
from labkit.training.sweeps import sweep
from labkit.training.trainer import train

Row = tuple[str, str, str, bool]  # work, measured, target, met
Timer = Callable[[], float]

ROUNDS = 7
TABLE = HANDOUT.replace(alpha=0.5, epsilon=0)


def timer(work: Callable[[], object], epochs: int = 1) -> Timer:
    def seconds() -> float:
        began = perf_counter()
        with redirect_stdout(io.StringIO()):  # progress bars
            work()
        return (perf_counter() - began) / epochs

    return seconds


def best(*timers: Timer) -> list[float]:
    """Each one's best time. They take turns, so that a busy spell slows them all."""
    return np.min([[seconds() for seconds in timers] for _ in range(ROUNDS)], axis=0).tolist()


def ours(data: Dataset, settings: Settings, epochs: int) -> Timer:
    return timer(lambda: train(data, settings.replace(max_epochs=epochs)), epochs)


def scikit_learn(data: Dataset, settings: Settings, epochs: int) -> Timer:
    X = scaling_for(data, settings)(data.X)
    network = MLPClassifier(
        settings.hidden,
        activation="logistic",
        solver="sgd",
        alpha=0,
        batch_size=1 if settings.mode == "sample" else len(data),
        learning_rate_init=settings.eta,
        momentum=settings.alpha,
        nesterovs_momentum=False,
        shuffle=False,
        max_iter=epochs,
        n_iter_no_change=epochs,
        random_state=0,
    )

    def fit() -> None:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(X, data.y)
        assert network.n_iter_ == epochs

    return timer(fit, epochs)


def c_loop(data: Dataset, epochs: int) -> Timer:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        source, library = Path(__file__).with_suffix(".c"), Path(folder, "training.so")
        flags = ["-O3", "-march=native", "-shared", "-fPIC"]
        subprocess.run(["cc", *flags, source, "-o", library, "-lm"], check=True)
        loop = ctypes.CDLL(str(library)).train
    doubles = np.ctypeslib.ndpointer(np.float64, flags="C")
    loop.argtypes = [*[doubles] * 3, ctypes.c_double, ctypes.c_double, ctypes.c_int, doubles]
    run = train(data, TABLE.replace(max_epochs=10))
    assert (len(data), run.notation) == (30, "3-4-3"), "the C loop's sizes are fixed"
    weights = np.concatenate([w.ravel() for w in run.initial_weights])
    Y, errors = targets_for(data, TABLE), np.empty(epochs)
    seconds = timer(
        lambda: loop(data.X, Y, weights, TABLE.eta, TABLE.alpha, epochs, errors), epochs
    )
    seconds()
    assert np.allclose(errors[:10], run.errors[1:], rtol=1e-9), "the C loop does other work"
    return seconds


def faster(work: str, mine: float, theirs: float, target: float) -> Row:
    measured = f"{theirs / mine:,.1f}× ({mine * 1e6:,.1f} µs an epoch against {theirs * 1e6:,.0f})"
    return work, measured, f"at least {target}× scikit-learn", theirs / mine >= target


def per_sample() -> Iterator[Row]:
    data, work = load("table1"), "Per-sample BP, table 1, 3-4-3"
    mine, theirs, c = best(
        ours(data, TABLE, 20_000), scikit_learn(data, TABLE, 50), c_loop(data, 20_000)
    )
    yield faster(work, mine, theirs, 400)
    measured = f"{mine / c:.2f}× ({mine * 1e6:.1f} µs an epoch against {c * 1e6:.1f})"
    yield work, measured, "at most 1.5× the time of a fixed-size C loop", mine / c <= 1.5


def batch() -> Iterator[Row]:
    data, settings = load("table1"), TABLE.replace(mode="batch")
    mine, theirs = best(ours(data, settings, 50_000), scikit_learn(data, settings, 1000))
    yield faster("Batch BP, table 1, 3-4-3", mine, theirs, 25)
    data, settings = load("digits"), Settings(hidden=(32,), mode="batch", epsilon=0)
    mine, theirs = best(ours(data, settings, 200), scikit_learn(data, settings, 200))
    yield faster("Batch BP, digits, 64-32-10", mine, theirs, 1)


def two_cores() -> Iterator[Row]:
    data, curves = load("table1"), {}

    def sweep_on(workers: int) -> None:
        result = sweep(data, alpha=[0, 0.3, 0.5, 0.7, 0.8, 0.9], seeds=20, workers=workers)
        curves[workers] = [run.errors.tobytes() for group in result.groups for run in group.runs]

    one, two = best(timer(lambda: sweep_on(1)), timer(lambda: sweep_on(2)))
    same = curves[1] == curves[2]
    results = "identical" if same else "different"
    yield (
        "A sweep of 6 values × 20 seeds",
        f"{one / two:.2f}× ({two:.2f} s against {one:.2f}), {results} results",
        "at least 1.6× faster on two cores, identical results",
        same and one / two >= 1.6,
    )


def rows() -> Iterator[Row]:
    warm_up()
    yield from per_sample()
    yield from batch()
    yield from two_cores()
