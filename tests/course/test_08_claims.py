"""What the report says, for each of 100 students.

What a student reads must hold for 98 of them. The model answers speak of medians and shares.
"""

from itertools import pairwise

import numpy as np
import pytest
from claims import STUDENTS, nearly_all
from lesson_code import Lesson
from pytest import approx
from student import REPORT

import labkit as lk
from labkit.core.backprop import sample_errors
from labkit.core.neuron import ACTIVATIONS, decide
from labkit.course.report import own_network
from labkit.training.signs import signs_of
from labkit.training.stop import Stop

LESSON = Lesson(REPORT, "samples", "base", "task1", "task1-two", "task3", "modes", "eta")
SEARCHES = Lesson(REPORT, "samples", "base", "eta", "alpha", "stopping", "init", "hidden")


def runs(panel="eta", **changes):
    return LESSON.runs(panel, len(STUDENTS), **changes)


def reached(each):
    return np.array([run.stop == Stop.EPSILON for run in each])


def median(each, name):
    return np.median([getattr(run, name) for run in each])


def climb(run):
    """The greatest rise of E, as a ratio."""
    return max(run.errors / np.minimum.accumulate(run.errors))


def saturated(run, weights):
    hidden = 1 / (1 + np.exp(-weights[0][0] - run.scaling(run.data.X) @ weights[0][1:]))
    return np.mean(hidden * (1 - hidden) < 0.02)


@pytest.fixture(scope="module")
def base():
    return runs()


def signs_at(panel, *moves):
    """For each student, the signs of the runs that those moves give in that panel."""
    each = [SEARCHES.runs(panel, len(STUDENTS), **move) for move in moves]
    return [set().union(*map(signs_of, own)) for own in zip(*each, strict=True)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("panel", "sign", "moves"),
    [
        ("eta", "slow", [{"eta": 0.003}]),
        ("eta", "reached", [{"eta": eta} for eta in (0.1, 0.2, 0.3)]),
        ("eta", "unstable", [{"eta": eta} for eta in (2, 3, 5)]),
        ("alpha", "unstable", [{"alpha": alpha} for alpha in (0.99, 0.995, 0.999)]),
        ("stopping", "missed", [{"max_epochs": 30}]),
        ("stopping", "early", [{"epsilon": 0.1}]),
        ("init", "saturated", [{"init": (-10, 10)}]),
        ("init", "reached", [{"init": (-size, size)} for size in (0.5, 1, 2)]),
        ("hidden", "missed", [{"hidden": 2}]),
        ("hidden", "reached", [{"hidden": nodes} for nodes in (8, 10, 12)]),
    ],
)
def test_each_student_can_find_what_is_asked_for_with_the_slider_alone(panel, sign, moves):
    assert all(sign in signs for signs in signs_at(panel, *moves))


@pytest.mark.slow
def test_a_run_is_not_called_what_it_is_not():
    nearly_all(signs == {"missed", "slow"} for signs in signs_at("eta", {"eta": 0.003}))
    nearly_all("slow" not in signs for signs in signs_at("eta", {"eta": 3}, {"eta": 10}))
    nearly_all("unstable" in signs for signs in signs_at("eta", {"eta": 10}))
    stuck = signs_at("init", {"init": (0.5, 0.5)}, {"hidden": 2})
    nearly_all("unstable" not in signs for signs in stuck)
    nearly_all("saturated" not in signs for signs in signs_at("init", {"init": (-3, 3)}))


@pytest.mark.slow
def test_the_fewest_nodes_are_usually_five_or_six():
    reaches = np.array([reached(runs(hidden=nodes)) for nodes in range(1, 9)])
    assert np.isin(reaches.argmax(axis=0) + 1, [5, 6]).mean() > 0.75


@pytest.mark.parametrize(("target", "least"), [([1, 0, 0], 0.25), ([0], 0.125)])
def test_the_least_error_of_a_wrong_sample(target, least):
    grid = np.linspace(0, 1, 21)
    outputs = np.stack(np.meshgrid(*[grid] * len(target)), -1).reshape(-1, len(target))
    outputs[:, 0] -= 1e-9 * (len(target) > 1)  # so that a tie is lost
    wrong = outputs[decide(outputs, ACTIVATIONS["logistic"]) != 0]
    assert sample_errors(wrong, np.array(target)).min() == approx(least)


@pytest.mark.slow
def test_the_prescribed_runs_start_alike_end_apart_and_are_not_told_to_raise_the_limit():
    one_by_one, together = runs("task1"), runs("task3")
    assert median(one_by_one, "epochs") == 100_000 and median(one_by_one, "wrong") == 1
    nearly_all("larger N" not in run.why() for run in one_by_one)
    for a, b in zip(one_by_one, together, strict=True):
        assert all(map(np.array_equal, a.initial_weights, b.initial_weights))
        assert not np.allclose(a.weights[0], b.weights[0], rtol=0, atol=1e-3)


@pytest.mark.parametrize("mode", ["sample", "batch"])
def test_the_settings_for_a_students_own_code_converge(mode):
    table, settings = lk.load("table1"), own_network.SETTINGS.replace(mode=mode)
    nearly_all(reached(lk.train(table, settings.replace(seed=seed)) for seed in STUDENTS))


def test_two_classes_take_about_800_epochs():
    each = runs("task1-two")
    assert each[0].notation == "3-4-1" and median(each, "wrong") == 0
    assert median(each, "epochs") == approx(800, rel=0.15)


def test_the_base_settings_converge_and_twice_the_effective_rate_nearly_halves_the_epochs(base):
    nearly_all(reached(base))
    assert median(base, "epochs") == approx(700, rel=0.1)
    for alpha, epochs in (0.8, 700), (0.9, 400):
        each = SEARCHES.runs("alpha", len(STUDENTS), alpha=alpha)
        assert median(each, "epochs") == approx(epochs, rel=0.1)


@pytest.mark.slow
def test_a_small_eta_is_slow_and_a_large_one_unstable():
    slow, broken = runs(eta=0.01), runs(eta=3)
    nearly_all(~reached(slow) & ~reached(broken))
    nearly_all(climb(run) < 1.1 and run.error < 0.9 * run.errors[1500] for run in slow)
    nearly_all(climb(run) > 1.25 and saturated(run, run.weights) > 0.5 for run in broken)


@pytest.mark.parametrize("changes", [{"eta": 1}, {"alpha": 0.99}])
def test_ten_times_the_effective_rate_is_not_ten_times_as_fast(base, changes):
    each = runs(**changes)
    assert median(each, "epochs") > 2 * median(base, "epochs") / 10
    assert np.median(list(map(climb, each))) > 1.5


def test_the_stopping_rules_cut_one_path(base):
    short, long = (runs(epsilon=0, max_epochs=limit) for limit in (30, 1000))
    for each in zip(short, runs(epsilon=0.1), base, long, strict=True):
        for a, b in pairwise(sorted(each, key=lambda run: run.epochs)):
            assert np.array_equal(a.errors, b.errors[: a.epochs + 1])
    assert median(long, "wrong") == 0
    nearly_all(run.error < run.errors[800] for run in long)


@pytest.mark.slow
def test_equal_weights_stay_equal_and_large_ones_start_saturated():
    for value in 0, 0.5:
        each = runs(init=(value, value))
        assert not reached(each).any()
        assert all(np.all(run.weights[0] == run.weights[0][:, :1]) for run in each)
    large = runs(init=(-10, 10))
    nearly_all(saturated(run, run.initial_weights) > 0.5 for run in large)
    assert reached(large).mean() < 0.5


@pytest.mark.slow
def test_no_seed_rescues_too_few_hidden_nodes(base):
    for few in runs(hidden=1), runs(hidden=2):
        assert not reached(few).any()
        nearly_all("hidden nodes" in run.why() and "seed" not in run.why() for run in few)
    assert reached(runs(hidden=4)).mean() < 0.1
    many = runs(hidden=16)
    assert median(many, "epochs") < median(base, "epochs")
    assert [sum(w.size for w in each[0].weights) for each in (base, many)] == [59, 115]


def test_batch_keeps_pace_with_the_sum_and_needs_thirty_times_the_epochs_with_the_mean():
    def epochs(**changes):
        return np.array([run.epochs for run in runs("modes", **changes)])

    summed = epochs(mode="batch", epsilon=6)
    nearly_all(np.isclose(epochs(epsilon=6), summed, rtol=0.25))
    nearly_all(np.isclose(epochs(mode="batch", reduce="mean", epsilon=0.2), 30 * summed, rtol=0.25))


@pytest.mark.slow
def test_left_out_samples_are_often_wrong_and_less_often_after_30_epochs(base):
    def left_out(each):
        return np.array([lk.leave_one_out(r.data, r.settings, points=2).error_rate for r in each])

    early = runs(max_epochs=30)
    rates = left_out(base)
    nearly_all(rates > [run.error_rate + 0.2 for run in base])
    assert median(base, "wrong") == 0 and np.median(rates) == approx(0.45, abs=0.03)
    nearly_all(a.wrong > b.wrong for a, b in zip(early, base, strict=True))
    assert np.median(left_out(early)) == approx(0.3, abs=0.03)


@pytest.mark.slow
def test_an_unstable_run_is_told_to_shorten_its_steps():
    for panel, move in ("eta", {"eta": 3}), ("alpha", {"alpha": 0.99}):
        each = SEARCHES.runs(panel, len(STUDENTS), **move)
        nearly_all("η" in run.why() for run in each if "unstable" in signs_of(run))
