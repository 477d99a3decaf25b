"""The exercise of 06_hyperparameters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.random import Generator

from labkit.datasets.generators import xor
from labkit.notebook.exercises.exercise import Exercise, Mistake
from labkit.training.run import Run
from labkit.training.settings import Settings
from labkit.training.stop import Stop
from labkit.training.trainer import train

# These runs are so short that the uncompiled core is quick enough, and some of them stop at N.
QUICK = Settings(hidden=(3,), mode="batch", activation="tanh", max_epochs=16, epsilon=0.1)


@cache
def _run(eta: float, seed: int) -> Run:
    """A short training run on XOR with this η and seed."""
    return train(xor(), QUICK.replace(eta=eta, seed=seed), compiled=False)


@dataclass(frozen=True)
class RunOnce:
    """The `run_once` that a student's sweep is given. It is a class so that it prints by name."""

    def __call__(self, value: float, seed: int) -> Run:
        return _run(value, seed)

    def __repr__(self) -> str:
        return "run_once"


def trial(rng: Generator) -> tuple[RunOnce, list[int], list[int]]:
    """Random arguments for `my_sweep`: a stand-in for training, some η, and some seeds."""
    etas = rng.choice([1, 2, 3, 4], size=rng.integers(2, 4), replace=False)
    seeds = rng.choice(12, size=rng.integers(3, 6), replace=False)
    return RunOnce(), etas.tolist(), seeds.tolist()


def summarising(summary: Callable[[list[Run]], Any]) -> Callable[..., list[Any]]:
    """Make a `my_sweep` that reports `summary` of each value's runs, one run for each seed."""

    def sweep(run_once: RunOnce, values: Sequence[float], seeds: Sequence[int]) -> list[Any]:
        """For each value, the summary of its runs from all the seeds."""
        return [summary([run_once(value, seed) for seed in seeds]) for value in values]

    return sweep


def _epochs(runs: list[Run]) -> list[int]:
    """The number of epochs that each run took."""
    return [run.epochs for run in runs]


def _never_emptied(run_once: RunOnce, values: list[int], seeds: list[int]) -> list[Any]:
    """A student's mistake: the list of epochs is not emptied between one value and the next."""
    epochs = summarising(_epochs)(run_once, values, seeds)
    return [np.median(epochs[: k + 1]) for k in range(len(values))]


def _median_of_successes(runs: list[Run]) -> Any:
    """A student's mistake: the median of epochs leaves out the runs that did not reach ε."""
    return np.median([run.epochs for run in runs if run.stop == Stop.EPSILON])


def _median_error(runs: list[Run]) -> Any:
    """A student's mistake: the median is taken of the final errors, instead of the epochs."""
    return np.median([run.error for run in runs])


def _own_seeds(run_once: RunOnce, values: list[int], seeds: list[int]) -> list[Any]:
    """A student's mistake: the seeds 0, 1, 2, … are used instead of those given."""
    return medians(run_once, values, range(len(seeds)))


def _first_value_only(run_once: RunOnce, values: list[int], seeds: list[int]) -> list[Any]:
    """A student's mistake: the sweep returns inside its loop, after the first value."""
    return medians(run_once, values[:1], seeds)


# The right answer to `my_sweep`.
medians = summarising(lambda runs: np.median(_epochs(runs)))

EXERCISES = [
    Exercise(
        "my_sweep",
        trial,
        medians,
        [
            Mistake("lesson06.mean", summarising(lambda runs: np.mean(_epochs(runs)))),
            Mistake("lesson06.one_seed", summarising(lambda runs: runs[0].epochs)),
            Mistake("lesson06.one_seed", summarising(lambda runs: runs[-1].epochs)),
            Mistake("lesson06.only_successes", summarising(_median_of_successes)),
            Mistake("lesson06.not_summed_up", summarising(_epochs)),
            Mistake("lesson06.final_error", summarising(_median_error)),
            Mistake("lesson06.never_emptied", _never_emptied),
            Mistake("lesson06.own_seeds", _own_seeds),
            Mistake("lesson06.early_return", _first_value_only),
        ],
    )
]
