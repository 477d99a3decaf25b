"""Tries a student's function on several inputs, and says what is likely to be wrong."""

import html
import re
import traceback
import warnings
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from IPython.display import display

from labkit.messages import text
from labkit.notebook.exercises.comparing import brief, difference
from labkit.notebook.exercises.exercise import Exercise, Mistake

Function = Callable[..., Any]
Status = Literal["passed", "failed", "undone"]
MARKS = {"passed": ("✓", "#009e73"), "failed": ("✗", "#d55e00"), "undone": ("○", "#999999")}
LONGEST_ERROR = 200  # characters


@dataclass(frozen=True)
class Verdict:
    exercise: str
    status: Status
    message: str  # plain text


def show(verdict: Verdict) -> None:
    mark, colour = MARKS[verdict.status]
    line = f"{mark} {verdict.message}"
    # JupyterLab looks for no formulas inside <pre>.
    page = (
        f'<div style="border-left: 4px solid {colour}; padding: 4px 10px">'
        '<pre style="white-space: pre-wrap; word-break: normal; font-family: inherit">'
        f"{html.escape(line)}</pre></div>"
    )
    about = {"exercise": verdict.exercise, "status": verdict.status}
    display(
        {"text/plain": line, "text/html": page}, raw=True, metadata={"labkit": {"check": about}}
    )


def assess(function: Function, exercise: Exercise) -> Verdict:
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        return Verdict(exercise.name, *_assess(function, exercise))


def _assess(function: Function, exercise: Exercise) -> tuple[Status, str]:
    rng = np.random.default_rng(0)
    trials = [*exercise.edge_cases, *(exercise.inputs(rng) for _ in range(exercise.trials))]
    results, complaint = [], ""
    for arguments in trials:
        given = deepcopy(arguments)
        call = f"{exercise.name}({', '.join(map(brief, arguments))})"
        try:
            result = function(*given)
        except NotImplementedError:
            return "undone", text("checks.undone", name=exercise.name)
        except (Exception, SystemExit) as error:
            if complaint:  # the earlier trials may show which mistake this is
                break
            causes = [key for sign, key in exercise.errors.items() if re.search(sign, str(error))]
            return "failed", "\n".join([*map(text, causes[:1]), _explain(error, function, call)])
        expected = exercise.reference(*deepcopy(arguments))
        if result is None and expected is not None:
            return "failed", text("checks.no_return", call=call)
        for position, (now, before) in enumerate(zip(given, arguments, strict=True), 1):
            if _changed(now, before):
                return "failed", text("checks.changed", name=exercise.name, position=position)
        if not complaint and (found := difference(result, expected, exercise.tolerance)):
            complaint = text("checks.example", call=call, difference=found)
        results.append(result)
    if not complaint:
        return "passed", text("checks.passed", name=exercise.name, trials=len(trials))
    for mistake in exercise.mistakes:
        pairs = zip(trials, results, strict=False)
        if all(_makes(mistake, *pair, exercise.tolerance) for pair in pairs):
            return "failed", f"{text(mistake.message)}\n{complaint}"
    return "failed", complaint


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


def _explain(error: BaseException, function: Function, call: str) -> str:
    """One line, which points at the student's own code even where numpy raised the error."""
    file = getattr(getattr(function, "__code__", None), "co_filename", None)
    own = [step for step in traceback.extract_tb(error.__traceback__) if step.filename == file]
    reason = " ".join(f"{type(error).__name__}: {error}".split())[:LONGEST_ERROR]
    if not own:
        return text("checks.cannot_call", call=call, reason=reason)
    return text("checks.raised", call=call, line=own[-1].lineno, reason=reason)
