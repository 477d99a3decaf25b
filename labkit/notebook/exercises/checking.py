"""Tries a student's function on several inputs, and says what is likely to be wrong."""

import re
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple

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


class _Outcome(NamedTuple):
    """What the student's function did in a trial from which it returned."""

    arguments: tuple[Any, ...]
    result: Any
    complaint: str  # how the result differs from the right one, or ""
    borrowed: str  # the name of a function of the course's that it called, or ""


def assess(function: Function, exercise: Exercise) -> Verdict:
    """Try the student's function on the exercise's trials, and give the verdict on it."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        return _assess(function, exercise)


def _assess(function: Function, exercise: Exercise) -> Verdict:
    """Run the trials. A fault that is worse than a wrong result ends them at once."""
    rng = np.random.default_rng(0)
    trials = [*exercise.edge_cases, *(exercise.inputs(rng) for _ in range(exercise.trials))]
    outcomes: list[_Outcome] = []
    for arguments in trials:
        given = deepcopy(arguments)
        call = f"{exercise.name}({', '.join(map(brief, arguments))})"
        with PausableCall(partial(function, *given)) as trial:
            if not trial.advance(SECONDS):
                place = in_words(trial.place(), exercise.name)
                message = text("checks.endless", call=call, seconds=SECONDS, place=place)
                return Verdict(exercise.name, Status.FAILED, message, endless=True)
        if isinstance(trial.error, KeyboardInterrupt):
            raise trial.error
        if trial.error and any(outcome.complaint for outcome in outcomes):
            break  # the earlier trials may show which mistake this is
        if trial.error:
            return _raised(trial.error, exercise, call)
        expected = exercise.reference(*deepcopy(arguments))
        if trial.result is None and expected is not None:
            return _failed(exercise, text("checks.no_return", call=call))
        for index, (now, before) in enumerate(zip(given, arguments, strict=True)):
            if index not in exercise.may_change and _changed(now, before):
                message = text("checks.changed", name=exercise.name, position=index + 1)
                return _failed(exercise, message)
        found = difference(trial.result, expected, exercise.tolerance)
        complaint = text("checks.example", call=call, difference=found) if found else ""
        outcomes.append(_Outcome(arguments, trial.result, complaint, _borrowed(trial, arguments)))
    return _verdict_on(outcomes, exercise)


def _verdict_on(outcomes: list[_Outcome], exercise: Exercise) -> Verdict:
    """The verdict on the trials' results. A known mistake that explains them all is named."""
    complaints = [outcome.complaint for outcome in outcomes if outcome.complaint]
    if complaints:
        for mistake in exercise.mistakes:
            if all(_explains(mistake, outcome, exercise.tolerance) for outcome in outcomes):
                return _failed(exercise, f"{text(mistake.message)}\n{complaints[0]}")
        return _failed(exercise, complaints[0])
    borrowed = [outcome.borrowed for outcome in outcomes if outcome.borrowed]
    if borrowed and not exercise.may_call_labkit:
        return _failed(exercise, text("checks.borrowed", name=exercise.name, borrowed=borrowed[0]))
    passed = text("checks.passed", name=exercise.name, trials=len(outcomes))
    return Verdict(exercise.name, Status.PASSED, passed)


def _failed(exercise: Exercise, message: str) -> Verdict:
    return Verdict(exercise.name, Status.FAILED, message)


def _borrowed(trial: PausableCall, arguments: tuple[Any, ...]) -> str:
    """The name of a course function that the student's code called but was not given, or ""."""
    given = {_code_of(argument) for argument in arguments if callable(argument)}
    return next((code.co_name for code in trial.course_calls if code not in given), "")


def _code_of(called: Any) -> Any:
    """The code object that runs when a function, a `partial` or a callable object is called."""
    function = getattr(called, "func", called)
    return getattr(function, "__code__", None) or type(function).__call__.__code__


def watch(call: PausableCall, progress: Callable[[], object]) -> Iterator[None]:
    """Let a panel run the student's code, a slice at each step, until it ends.

    It is a LabError if `progress` gives the same answer for too long.
    """
    reached, waited = progress(), 0.0
    while waited < PATIENCE:
        began = time.monotonic()
        if call.advance(SLICE_SECONDS):
            return
        if progress() == reached:
            waited += time.monotonic() - began
        else:
            waited = 0
        reached = progress()
        yield
    raise LabError("checks.no_progress", seconds=PATIENCE, place=in_words(call.place()))


def _explains(mistake: Mistake, outcome: _Outcome, tolerance: float) -> bool:
    """Whether code with this mistake gives the same result as the student's code gave."""
    try:
        mistaken = mistake.function(*deepcopy(outcome.arguments))
        return not difference(outcome.result, mistaken, tolerance)
    except (ValueError, IndexError):  # with this mistake, the student's code would have failed too
        return False


def _changed(now: Any, before: Any) -> bool:
    """Whether the student's code has changed an argument, compared with a copy from before."""
    if isinstance(before, Mapping):
        return _changed(list(now.items()), list(before.items()))
    if isinstance(before, list | tuple):
        return len(now) != len(before) or any(map(_changed, now, before))
    return isinstance(before, np.ndarray | int | float) and not np.array_equal(now, before)


def _raised(error: BaseException, exercise: Exercise, call: str) -> Verdict:
    """The verdict on a function that raised this error, with its likely cause if that is known."""
    place = raised_at(error)
    if isinstance(error, NotImplementedError):
        name = place.function if place and place.function in exercise.uses else exercise.name
        return Verdict(exercise.name, Status.UNDONE, text("checks.undone", name=name))
    causes = [text(key) for sign, key in exercise.errors.items() if re.search(sign, str(error))]
    facts = {"call": call, "place": in_words(place, exercise.name), "reason": one_line(error)}
    line = text("checks.raised" if place else "checks.cannot_call", **facts)
    return _failed(exercise, f"{causes[0]}\n{line}" if causes else line)


def one_line(error: BaseException) -> str:
    """The error's type and text, cut to one short line."""
    return " ".join(f"{type(error).__name__}: {error}".split())[:LONGEST_ERROR]


def in_words(place: Place | None, checked: str = "") -> str:
    """A place in the student's code, as a message names it.

    `checked` is the function in the cell that the student is looking at.
    """
    if not place:
        return text("checks.in_library")
    key = "checks.in_this_cell" if place.function == checked else "checks.in_other_cell"
    return text(key, line=place.line, function=place.function)
