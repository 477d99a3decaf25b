"""What every check does, whatever the exercise."""

import math
import re
import sys
import warnings

import numpy as np
import pytest
from wording import saying

from labkit.course import judging
from labkit.course.catalogue import exercises
from labkit.course.judging import check, judge
from labkit.messages import LANGUAGES, LabError, speaking, text
from labkit.notebook.exercises.comparing import brief, difference


def net(x, w):
    return w[0] + x @ w[1:]


@pytest.fixture
def shown(monkeypatch, notebook):
    outputs = []
    monkeypatch.setattr(judging, "display", lambda data, **rest: outputs.append((data, rest)))
    return outputs


@pytest.mark.parametrize("name", exercises())
def test_no_check_passes_a_function_that_returns_a_constant(name):
    assert judge(lambda *_: 0.5, name).status == "failed"


@pytest.mark.parametrize("name", exercises())
def test_every_listed_mistake_fails_and_has_words_in_both_languages(name):
    for mistake in exercises()[name].mistakes:
        for lang in LANGUAGES:
            with speaking(lang):
                verdict = judge(mistake.function, name)
                assert verdict.status == "failed"
                assert text(mistake.message) in verdict.message


def test_a_function_meets_several_different_inputs():
    seen = set()
    judge(lambda x, w: seen.add((*x, *w)) or net(x, w), "net")
    assert len(seen) >= 8
    assert len({len(numbers) for numbers in seen}) > 1


def test_an_undone_exercise_gets_a_friendly_line(shown):
    def net(x, w):
        raise NotImplementedError

    check(net)
    ((data, rest),) = shown
    assert data["text/plain"].startswith("○ " + text("checks.undone", name="net"))
    assert rest["metadata"]["labkit"]["check"] == {"exercise": "net", "status": "undone"}


def test_a_pass_is_shown_in_the_notebooks_language(shown):
    with speaking("zh"):
        check(net)
    ((data, rest),) = shown
    assert data["text/plain"].startswith("✓ net 正确")
    assert rest["metadata"]["labkit"]["check"]["status"] == "passed"


def test_what_a_function_returns_stays_text(shown):
    def net(x, w):
        return "<b>bold</b>"

    check(net)
    assert "&lt;b&gt;bold" in shown[0][0]["text/html"]


def test_an_error_inside_numpy_is_traced_to_the_students_line():
    cell = {"np": np}
    exec("def net(x, w):\n    total = 0\n    return np.stack([x, w])", cell)
    verdict = judge(cell["net"])
    assert verdict.status == "failed"
    assert f"{text('checks.in_this_cell', line=3)}: ValueError" in verdict.message


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda x: 0, saying("checks.cannot_call")),
        (lambda x, w: print(net(x, w)), saying("checks.no_return")),
        (lambda x, w: sys.exit(), re.compile("SystemExit")),
        (lambda x, w: w.resize(9, refcheck=False) or 1.0, saying("checks.changed", position=2)),
        (lambda x, w: math.nan, saying("checks.wrong_value", got="nan")),
        (lambda x, w: net(x, w) + 1e-4, saying("checks.wrong_value")),
        (lambda x, w: (value for value in x), saying("checks.not_numbers")),
    ],
)
def test_wrong_code_gets_words_and_no_traceback(function, words):
    verdict = judge(function, "net")
    assert verdict.status == "failed"
    assert words.search(verdict.message)


def test_only_the_arguments_that_an_exercise_names_may_be_changed():
    verdict = judge(lambda x, w: x.fill(0) or 1, "forward_pass")
    assert verdict.message == text("checks.changed", name="forward_pass", position=1)
    allowed = judge(lambda w, *_: w.clear() or 1, "momentum_step")
    assert text("checks.changed", name="momentum_step", position=1) not in allowed.message


def test_a_long_error_is_cut_short():
    verdict = judge(lambda x, w: {}["x" * 10_000], "net")
    assert len(verdict.message) < 400


def test_a_changed_argument_does_not_spoil_the_next_check():
    judge(lambda nets: nets.fill(0) or nets, "sigmoid")
    assert list(exercises()["sigmoid"].edge_cases[0][0]) == [-2, 0, 2]


@pytest.mark.filterwarnings("error")
def test_a_warning_costs_nothing():
    def noisy(x, w):
        warnings.warn("careful", stacklevel=1)
        return net(x, w) + 1 / np.exp(1000.0)

    assert judge(noisy, "net").status == "passed"


def test_the_stop_button_still_interrupts():
    def net(x, w):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        judge(net)


def test_a_renamed_function_is_told_the_names():
    with pytest.raises(LabError, match=r"'cos'.*net, sigmoid"):
        check(math.cos)


def test_a_result_in_place_of_the_function_is_named():
    with pytest.raises(LabError, match=saying("checks.not_a_function", value=2.5)):
        check(2.5)


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        ([1, 2], np.array([1.0, 2])),
        (np.float32(0.5), 0.5),
        (0.1 + 0.2, 0.3),
        (np.eye(2), [np.array([1, 0]), np.array([0, 1])]),
        ([1, "a", None], (1, "a", None)),
        ({"b": 2, "a": (1,)}, {"a": [1], "b": 2.0}),
    ],
)
def test_the_container_of_a_right_result_does_not_matter(got, expected):
    assert difference(got, expected, 1e-7) == ""


@pytest.mark.parametrize(
    ("got", "expected", "words"),
    [
        (np.ones((3, 2)), np.ones((2, 3)), saying("checks.transposed")),
        (1.0, np.ones(3), saying("checks.wrong_shape", got=(), expected=(3,))),
        (np.ones((3, 1)), np.ones(3), saying("checks.wrong_shape", got=(3, 1))),
        (
            [[1, 2], [3, 5]],
            np.array([[1, 2], [3, 4]]),
            saying("checks.wrong_entry", index=[1, 1], got=5, expected=4),
        ),
        ([[1], [2, 3]], np.ones(2), saying("checks.not_numbers")),
        ("1", 1, saying("checks.not_numbers")),
        ([1], (1, 2), saying("checks.wrong_length", expected=2)),
        (np.array(1), (1, 2), saying("checks.wrong_length", expected=2)),
        ({"a": 1}, {"b": 1}, saying("checks.wrong_keys", expected=["b"])),
        (0, None, saying("checks.wrong_value", got=0, expected=None)),
        (np.array(["a", "a"]), "a", saying("checks.wrong_value", expected="'a'")),
    ],
)
def test_the_first_difference_is_named(got, expected, words):
    assert words.search(difference(got, expected, 1e-7))


def test_a_large_array_is_shown_by_its_shape():
    assert brief(np.zeros((30, 3))) == text("checks.array", shape=(30, 3))
    assert brief(np.array([1 / 3, 2])) == "[0.3333, 2]"
