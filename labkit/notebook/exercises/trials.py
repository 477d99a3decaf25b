"""A teacher's own exercise: the arguments of each trial, and what their solution returned.

`labkit pack` stores them in the notebook's metadata. Each value is a string of JSON, since a page
that saves the notebook would turn 1.0 into 1, and has no NaN.
"""

import json
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from labkit.messages import LabError
from labkit.notebook.exercises.checking import one_line
from labkit.notebook.exercises.comparing import brief
from labkit.notebook.exercises.exercise import Exercise
from labkit.notebook.exercises.live_code import Function
from labkit.storage.ipynb import Json, dig

MOST_CHARACTERS = 200_000  # that one exercise may add to its notebook
TOLERANCE = 1e-6

Trials = list[list[str]]  # for each trial, its arguments and its result, as `_as_text` gives them


def run_trials(solution: Function, arguments: Sequence[tuple[Any, ...]]) -> Trials:
    """What the teacher's solution returns for each tuple of arguments."""
    is_list = isinstance(arguments, list | tuple)
    if not (is_list and arguments and all(isinstance(each, tuple) for each in arguments)):
        raise LabError("checks.trials_form", value=brief(arguments))
    trials = []
    for number, given in enumerate(arguments, start=1):
        try:
            result = solution(*deepcopy(given))
        except Exception as error:
            raise LabError("checks.trial_failed", number=number, reason=one_line(error)) from error
        if result is None:
            raise LabError("checks.trial_no_result", number=number)
        trials.append([_as_text(given), _rounded(_as_text(result))])
    size = len(json.dumps(trials))
    if size > MOST_CHARACTERS:
        raise LabError("checks.trials_large", size=size, most=MOST_CHARACTERS)
    return trials


def exercise_from(name: str, trials: Trials) -> Exercise:
    """The exercise that checks a function against the teacher's stored trials.

    The student's code may change its arguments and call labkit, as the teacher's may.
    """
    results = dict(trials)
    cases = [_from_text(arguments) for arguments in results]
    return Exercise(
        name,
        inputs=lambda rng: (),
        reference=lambda *arguments: _from_text(results[_as_text(arguments)]),
        edge_cases=cases,
        trials=0,
        tolerance=TOLERANCE,
        may_change=range(max(map(len, cases))),
        may_call_labkit=True,
    )


def teachers_exercises(metadata: Json) -> dict[str, Exercise]:
    """The exercises whose trials stand in a notebook's metadata, by their names."""
    stored = dig(metadata, "labkit", "trials")
    return {name: exercise_from(name, trials) for name, trials in stored.items()}


def _as_text(value: Any) -> str:
    """The value as a string of JSON, from which `_from_text` restores it with its types."""
    return json.dumps(_plain(value), ensure_ascii=False)


def _rounded(saved: str) -> str:
    """The JSON with its floats rounded to ten digits.

    Another computer's last bits then make no new version of the course.
    """
    value = json.loads(saved, parse_float=lambda number: float(f"{float(number):.10g}"))
    return json.dumps(value, ensure_ascii=False)


def _plain(value: Any) -> Any:
    """The value in JSON's own types. An object stands for a type that JSON lacks."""
    match value:
        case np.generic():
            return _plain(value.item())
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [_plain(part) for part in value]
        case tuple():
            return {"tuple": _plain(list(value))}
        case dict():
            return {"dict": [_plain(list(pair)) for pair in value.items()]}
        case np.ndarray() if value.dtype.kind in "biuf":
            return {"array": value.ravel().tolist(), "shape": value.shape, "type": value.dtype.name}
    raise LabError("checks.trial_type", value=brief(value), kind=type(value).__name__)


def _from_text(saved: str) -> Any:
    """The value that `_as_text` wrote."""

    def restored(found: Json) -> Any:
        if "array" in found:
            return np.array(found["array"], found["type"]).reshape(found["shape"])
        return tuple(found["tuple"]) if "tuple" in found else dict(found["dict"])

    return json.loads(saved, object_hook=restored)
