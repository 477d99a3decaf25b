"""Tries a student's function on several inputs, and says what is likely to be wrong."""

import html
import re
import warnings
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from IPython.display import display

from labkit.messages import text
from labkit.notebook.exercises.comparing import brief, difference
from labkit.notebook.exercises.exercise import Exercise, Mistake
from labkit.notebook.exercises.pausing import PausableCall, Place, raised_at
from labkit.notebook.work.status import Status

Function = Callable[..., Any]
MARKS = {
    Status.PASSED: ("✓", "#009e73"),
    Status.FAILED: ("✗", "#d55e00"),
    Status.UNDONE: ("○", "#999999"),
}
SECONDS = 3  # for one trial, which takes honest code some milliseconds
LONGEST_ERROR = 200  # characters


@dataclass(frozen=True)
class Verdict:
    exercise: str
    status: Status
    message: str  # plain text
    endless: bool = False  # a trial ran out of time


def show(verdict: Verdict) -> None:
    mark, colour = MARKS[verdict.status]
    line = f"{mark} {verdict.message}"
    # JupyterLab looks for no formulas inside <pre>.
    page = (
        f'<div style="border-left: 4px solid {colour}; padding: 4px 10px">'
        '<pre style="white-space: pre-wrap; word-break: normal; font-family: inherit">'
        f"{html.escape(line)}</pre></div>"
    )
    about = {"exercise": verdict.exercise, "status": str(verdict.status)}
    display(
        {"text/plain": line, "text/html": page}, raw=True, metadata={"labkit": {"check": about}}
    )


def assess(function: Function, exercise: Exercise) -> Verdict:
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        return _assess(function, exercise)


def _assess(function: Function, exercise: Exercise) -> Verdict:
    failed = partial(Verdict, exercise.name, Status.FAILED)
    rng = np.random.default_rng(0)
    trials = [*exercise.edge_cases, *(exercise.inputs(rng) for _ in range(exercise.trials))]
    results, complaint = [], ""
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
    if not complaint:
        passed = text("checks.passed", name=exercise.name, trials=len(trials))
        return Verdict(exercise.name, Status.PASSED, passed)
    for mistake in exercise.mistakes:
        pairs = zip(trials, results, strict=False)
        if all(_makes(mistake, *pair, exercise.tolerance) for pair in pairs):
            return failed(f"{text(mistake.message)}\n{complaint}")
    return failed(complaint)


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
