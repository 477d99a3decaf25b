"""A teacher's own exercise is checked by what their solution returned."""

import json

import numpy as np
import pytest

from labkit.marking.check.run_code import run_exercises
from labkit.messages import LabError, text
from labkit.notebook.exercises.checking import assess
from labkit.notebook.exercises.trials import exercise_from, run_trials
from labkit.reading.work import read_work

VALUES = [
    (1, 1.0, True, None, "类", float("nan")),
    (np.arange(6).reshape(2, 3), np.empty((0, 2)), np.array([True]), np.float32(0.5)),
    ([1, (2, 3)], {"a": {1: np.ones(2)}, "array": 3}),
]


@pytest.mark.parametrize("arguments", VALUES)
def test_the_students_function_gets_the_very_arguments_of_the_teachers(arguments):
    trials = json.loads(json.dumps(run_trials(lambda *given: len(given), [arguments])))
    [got] = exercise_from("f", trials).edge_cases
    plain = [each.item() if isinstance(each, np.generic) else each for each in arguments]
    assert repr(list(got)) == repr(plain)


def test_a_wrong_answer_gets_the_same_kind_of_message_as_labkits_own():
    exercise = exercise_from("twice", run_trials(lambda x: x * 2 / 3, [(np.array([1.0, 2]),)]))
    assert assess(lambda x: [value / 1.5 for value in x], exercise).status == "passed"
    difference = text("checks.wrong_entry", index=[0], got="1", expected="0.66666667")
    assert difference in assess(lambda x: x, exercise).message


@pytest.mark.parametrize(
    ("solution", "arguments", "key"),
    [
        (abs, [1, 2], "trials_form"),
        (abs, [], "trials_form"),
        (abs, [("a",)], "trial_failed"),
        (print, [()], "trial_no_result"),
        (set, [()], "trial_type"),
        (np.ones, [(10**5,)], "trials_large"),
    ],
)
def test_trials_that_cannot_be_stored_are_refused(solution, arguments, key):
    with pytest.raises(LabError) as refusal:
        run_trials(solution, arguments)
    assert refusal.value.key == f"checks.{key}"


def test_run_code_uses_the_courses_trials_and_not_the_students(tmp_path):
    def notebook(body, solution):
        source = f"def twice(x):\n    {body}\nlk.check(twice, trials=[(0,)])"
        cell = {
            "cell_type": "code",
            "id": "a",
            "metadata": {"tags": ["exercise"]},
            "source": source,
        }
        trials = {"twice": run_trials(solution, [(3,)])}
        about = {"lesson": "10_mine", "lang": "en", "trials": trials}
        return {"cells": [cell], "metadata": {"labkit": about}}

    given = notebook("raise NotImplementedError", lambda x: 2 * x)
    (tmp_path / "10_mine.ipynb").write_text(json.dumps(given), encoding="utf-8")
    for body, status in ("return x", "failed"), ("return x + x", "passed"):
        work = read_work(notebook(body, lambda x: x), tmp_path)
        assert run_exercises(work)["twice"][0] == status
