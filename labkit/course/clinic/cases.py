"""A student's cases: failed trainings with a plain symptom, which only one slider cures."""

from collections.abc import Generator

import numpy as np

from labkit.course.clinic.causes import CAUSES, HEALTHY, Cause
from labkit.datasets.generators import circles
from labkit.training.run import Run
from labkit.training.settings import Settings
from labkit.training.stop import Stop
from labkit.training.trainer import train_steps

RINGS = circles(40, noise=0.12)  # with two features, a hidden node's output can be drawn whole
OWN_CASES = (1, 2, 3)  # the numbers of a student's three cases; any other number is an extra case
SEEDS_EACH = 100  # how many consecutive seeds a student has, from their first seed on


_found: dict[tuple[int, int], Run] = {}  # by the student's first seed and the case's number


def is_cured(run: Run) -> bool:
    return run.stop == Stop.EPSILON


def _trained(settings: Settings) -> Generator[None, None, Run]:
    """Train on the rings, with a pause after each slice of work, and return the finished run."""
    for run in train_steps(RINGS, settings):  # noqa: B007  only the last is wanted
        yield None
    return run


def find_case(first_seed: int, number: int) -> Generator[None, None, Run]:
    """Try the student's seeds until a failed run passes `_is_fair`, and return that run.

    It yields None after each slice of work, so that the panel stays responsive.
    """
    cause = CAUSES[_cause_of(first_seed, number)]
    rng = np.random.default_rng([first_seed, number])
    while (first_seed, number) not in _found:
        seed = first_seed + int(rng.integers(SEEDS_EACH))
        fault = cause.faults[int(rng.integers(len(cause.faults)))]
        run = yield from _trained(HEALTHY.replace(seed=seed, **{cause.setting: fault}))
        if (yield from _is_fair(cause, run)):
            _found[first_seed, number] = run
    return _found[first_seed, number]


def _cause_of(first_seed: int, number: int) -> str:
    """A case's key in CAUSES. The student's own cases all differ; an extra one may have any."""
    names = list(CAUSES)
    if number in OWN_CASES:
        return names[np.random.default_rng(first_seed).permutation(len(names))[number - 1]]
    return names[number % len(names)]


def _is_fair(cause: Cause, run: Run) -> Generator[None, None, bool]:
    """Whether the run makes a case with exactly one right answer.

    It must fail plainly, the last two stops of the cause's own slider must cure it, and no stop of
    another slider may.
    """
    if is_cured(run) or not cause.is_plain(run):
        return False
    for amount in cause.slider.stops[-2:]:
        treated = yield from _trained(cause.treat(run.settings, amount))
        if not is_cured(treated):
            return False
    others = (other for other in CAUSES.values() if other is not cause)
    for other in others:
        for amount in other.slider.stops[1:]:
            treated = yield from _trained(other.treat(run.settings, amount))
            if is_cured(treated):
                return False
    return True
