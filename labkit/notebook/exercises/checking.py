"""Tries a student's function on several inputs, and says what is likely to be wrong."""

import re
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np

from labkit.messages import LabError, text
from labkit.notebook.exercises.comparing import brief, difference
from labkit.notebook.exercises.exercise import Exercise, Mistake
from labkit.notebook.exercises.live_code import Function
from labkit.notebook.exercises.time_limit import PausableCall, Place, raised_at
from labkit.storage.status import Status
from labkit.storage.verdicts import Verdict
from labkit.training.progress import SLICE_SECONDS

SECONDS = 3  # for one trial, which takes honest code some milliseconds
PATIENCE = 10  # seconds of running in which no epoch of a panel ends
LONGEST_ERROR = 200  # characters


def assess(function: Function, exercise: Exercise) -> Verdict:
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        return _assess(function, exercise)


def _assess(function: Function, exercise: Exercise) -> Verdict:
    failed = partial(Verdict, exercise.name, Status.FAILED)
    rng = np.random.default_rng(0)
    trials = [*exercise.edge_cases, *(exercise.inputs(rng) for _ in range(exercise.trials))]
    results, complaint, borrowed = [], "", ""
    for arguments in trials:
        given = deepcopy(arguments)
        call = f"{exercise.name}({', '.join(map(brief, arguments))})"
        with PausableCall(partial(function, *given)) as trial:
            if not trial.advance(SECONDS):
                place = in_words(trial.place(), exercise.name)
                return failed(text("checks.endless", call=call, seconds=SECONDS, place=place), True)
        if isinstance(trial.error, KeyboardInterrupt):
            raise trial.error
        if trial.error and complaint:  # the earlier trials may show which mistake this is
            break
        if trial.error:
            return _raised(trial.error, exercise, call)
        expected = exercise.reference(*deepcopy(arguments))
        if trial.result is None and expected is not None:
            return failed(text("checks.no_return", call=call))
        for index, (now, before) in enumerate(zip(given, arguments, strict=True)):
            if index not in exercise.may_change and _changed(now, before):
                return failed(text("checks.changed", name=exercise.name, position=index + 1))
        if not complaint and (found := difference(trial.result, expected, exercise.tolerance)):
            complaint = text("checks.example", call=call, difference=found)
        results.append(trial.result)
        borrowed = borrowed or _borrowed(trial, arguments)
    if borrowed and not (complaint or exercise.may_call_labkit):
        return failed(text("checks.borrowed", name=exercise.name, borrowed=borrowed))
    if not complaint:
        passed = text("checks.passed", name=exercise.name, trials=len(trials))
        return Verdict(exercise.name, Status.PASSED, passed)
    for mistake in exercise.mistakes:
        pairs = zip(trials, results, strict=False)
        if all(_makes(mistake, *pair, exercise.tolerance) for pair in pairs):
            return failed(f"{text(mistake.message)}\n{complaint}")
    return failed(complaint)


def _borrowed(trial: PausableCall, arguments: tuple[Any, ...]) -> str:
    """A function of the course's that the student's code called, and had not been given."""
    functions = (getattr(each, "func", each) for each in arguments if callable(each))
    given = {getattr(f, "__code__", None) or type(f).__call__.__code__ for f in functions}
    return next((code.co_name for code in trial.course_calls if code not in given), "")


def watch(call: PausableCall, progress: Callable[[], object]) -> Iterator[None]:
    """Let a panel run the student's code, a slice at each step, until it ends.

    It is a LabError if `progress` gives the same answer for too long.
    """
    reached, waited = progress(), 0.0
    while waited < PATIENCE:
        began = time.monotonic()
        if call.advance(SLICE_SECONDS):
            return
        waited = waited + time.monotonic() - began if progress() == reached else 0
        reached = progress()
        yield
    raise LabError("checks.no_progress", seconds=PATIENCE, place=in_words(call.place()))


def _makes(mistake: Mistake, arguments: tuple[Any, ...], result: Any, tolerance: float) -> bool:
    try:
        return not difference(result, mistake.function(*deepcopy(arguments)), tolerance)
    except (ValueError, IndexError):  # with this mistake, the student's code would have failed too
        return False


def _changed(now: Any, before: Any) -> bool:
    if isinstance(before, Mapping):
        return _changed(list(now.items()), list(before.items()))
    if isinstance(before, list | tuple):
        return len(now) != len(before) or any(map(_changed, now, before))
    return isinstance(before, np.ndarray | int | float) and not np.array_equal(now, before)


def _raised(error: BaseException, exercise: Exercise, call: str) -> Verdict:
    place = raised_at(error)
    if isinstance(error, NotImplementedError):
        name = place.function if place and place.function in exercise.uses else exercise.name
        return Verdict(exercise.name, Status.UNDONE, text("checks.undone", name=name))
    causes = [text(key) for sign, key in exercise.errors.items() if re.search(sign, str(error))]
    facts = {"call": call, "place": in_words(place, exercise.name), "reason": one_line(error)}
    line = text("checks.raised" if place else "checks.cannot_call", **facts)
    return Verdict(exercise.name, Status.FAILED, "\n".join([*causes[:1], line]))


def one_line(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:LONGEST_ERROR]


def in_words(place: Place | None, checked: str = "") -> str:
    """`checked` is the function in the cell that the student is looking at."""
    if not place:
        return text("checks.in_library")
    key = "checks.in_this_cell" if place.function == checked else "checks.in_other_cell"
    return text(key, line=place.line, function=place.function)
