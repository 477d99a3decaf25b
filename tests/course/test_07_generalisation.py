"""What lesson 7, its presets and its model answers say about its panels, for many students."""

import re
from functools import cache

import numpy as np
import pytest
from claims import SEEDS, Trial
from lesson_code import Lesson
from pytest import approx
from scipy.stats import norm

import labkit as lk
from labkit.course.lesson06.first_weights import first_nets
from labkit.course.lesson07.overfitting import bayes_error, parts
from labkit.training.pruning import remove_node

NAME = "07_generalisation"
BAYES = norm.cdf(-1)


@cache
def results(demo, count, preset=None, data=None, **moved):
    options = data and {"data": lk.load(data)}
    return [Trial(demo, preset, options, seed=seed, **moved).result for seed in SEEDS[:count]]


def rates(validations):
    """The final training error rates, and the held-out ones."""
    return np.array([(v.train_rates[-1], v.test_rates[-1]) for v in validations]).T


def medians(validations):
    return np.median(rates(validations), axis=1)


def splits(data, **moved):
    """The test errors, a row for each student."""
    return np.array([rates(ten)[1] for ten in results("holdout", 12, data=data, **moved)])


@pytest.mark.parametrize("distance", [0, 1, 2, 5])
def test_the_bayes_error_is_that_of_the_midline(distance):
    tests = [parts({"samples": 60, "distance": distance, "seed": seed})[1] for seed in SEEDS[:30]]
    measured = np.mean([(test.X[:, 0] > 0) != test.y for test in tests])
    assert bayes_error(distance) == approx(norm.cdf(-distance / 2)) == approx(measured, abs=0.006)


def test_test_errors_scatter_by_the_standard_error_and_so_can_beat_bayes():
    tests = [parts({"samples": 60, "distance": 2, "seed": seed})[1] for seed in SEEDS]
    errors = [np.mean((test.X[:, 0] > 0) != test.y) for test in tests]
    assert 2 * np.std(errors) == approx(0.016, rel=0.15) and min(errors) < BAYES


def test_more_samples_add_to_the_training_set_and_never_touch_the_test_set():
    (few, test), (many, same) = (
        parts({"samples": n, "distance": 2, "seed": 1}) for n in (60, 1000)
    )
    assert np.array_equal(few.X, many.X[:60]) and np.array_equal(test.X, same.X)
    assert len(test) == 2000 and not np.isin(many.X, test.X).any()


def test_long_training_fits_every_stray_and_does_worse_on_new_samples():
    short, long = results("overfitting", 30), results("overfitting", 30, "lesson07.overfitting")
    assert medians(short) == approx((0.15, 0.17), abs=0.025)
    assert medians(long) == approx((0, 0.25), abs=0.025)
    assert np.all(rates(long)[1] > rates(short)[1]) and rates(long)[0].max() < 0.05
    assert np.median([v.test_rates[v.epochs <= 5][-1] for v in long]) < BAYES + 0.025


def test_a_student_without_a_number_sees_overfitting_too():
    test = Trial("overfitting", "lesson07.overfitting").result.test_rates
    assert test[-1] > test.min() + 0.08


def test_one_node_or_more_samples_cure_overfitting():
    overfitted = rates(results("overfitting", 30, "lesson07.overfitting"))[1]
    small = results("overfitting", 30, "lesson07.one_node")
    fed = results("overfitting", 2, "lesson07.more_samples")
    assert medians(small) == approx((0.13, 0.17), abs=0.025)
    assert medians(fed) == approx((0.15, 0.18), abs=0.025)
    assert np.mean(rates(small)[1] < overfitted) > 0.9 and np.all(rates(fed)[1] < overfitted[:2])


def test_long_training_does_little_harm_where_the_classes_hardly_overlap():
    far = results("overfitting", 10, "lesson07.overfitting", distance=5)
    assert np.median([v.test_rates[-1] - v.test_rates.min() for v in far]) < 0.015


def test_iris_splits_scatter_as_the_standard_error_says():
    errors = splits("iris")
    assert errors.mean() == approx(0.04, abs=0.01)
    assert errors.std() == approx(np.sqrt(0.04 * 0.96 / 45), rel=0.25)
    assert np.median([errors.min(axis=1), errors.max(axis=1)], axis=1) == approx(
        (0, 0.09), abs=0.03
    )
    training = [rates(ten)[0] for ten in results("holdout", 12, data="iris")]
    assert 0 < errors.mean() - np.mean(training) < 0.04


def test_the_words_give_the_training_error_which_the_test_curve_can_hide():
    trial = Trial("holdout", options={"data": lk.load("wine")}, standardize=False, seed=SEEDS[0])
    run = trial.result[0].runs[-1]
    assert f"{np.mean(run.predict(run.data.X) != run.data.y):.1%} of those wrong" in trial.words


def test_a_small_test_set_measures_badly_and_a_large_one_a_worse_network():
    assert splits("iris", test=0.1).std() > 1.4 * splits("iris").std()
    assert splits("iris", test=0.9).mean() > 1.7 * splits("iris").mean()


def test_raw_wine_saturates_the_nodes_and_both_errors_are_high():
    wine = lk.load("wine")
    means = dict(zip(wine.features, wine.X.mean(axis=0), strict=True))
    assert (means["hue"], means["proline"]) == approx((1, 750), rel=0.05)
    assert splits("wine").mean() == approx(0.02, abs=0.01)
    raw = [one for ten in results("holdout", 12, data="wine", standardize=False) for one in ten]
    assert np.mean(rates(raw).min(axis=0) > 0.59) > 0.95
    assert np.median([np.abs(first_nets(one.runs[-1])) for one in raw]) > 100
    assert np.mean([len(set(one.runs[-1].predict(wine.X))) == 1 for one in raw]) > 0.95


@pytest.mark.parametrize("seed", SEEDS[:10])
def test_the_three_parts_share_no_sample_and_choose_a_good_network(seed):
    names = Lesson(NAME, "three-parts", seed=seed).names
    rows = np.vstack([names[part].X for part in ("train", "validation", "test")])
    assert len(rows) == len(np.unique(rows, axis=0)) == 178
    assert names["best"].error_rate_on(names["test"]) < 0.15


def test_on_table_1_longer_training_only_memorises():
    short, long = (results("leave_one_out", 12, data="table1", max_epochs=n) for n in (30, 1000))
    assert medians(short) == approx((0.12, 0.3), abs=0.035)
    assert medians(long) == approx((0, 0.47), abs=0.04)
    assert np.mean(rates(long)[1] > rates(short)[1]) > 0.8
    assert sum(w.size for w in lk.train(lk.load("table1")).weights) == 59


@pytest.mark.parametrize("hidden", [1, 2, 4, 16])
def test_no_number_of_nodes_closes_the_gap_on_table_1(hidden):
    training, left_out = rates(results("leave_one_out", 4, data="table1", hidden=hidden))
    assert np.all(left_out > training + 0.1)


def test_pruning_leaves_four_or_five_nodes_mostly_those_tried_last():
    strict, lenient = (results("pruning", 30, data="table1", tolerance=t) for t in (0, 3))
    assert np.mean([len(pruned.nodes) in (4, 5) for pruned in strict]) > 0.85
    assert all(pruned.run.wrong <= pruned.start.wrong for pruned in strict)
    assert np.median([len(pruned.nodes) for pruned in lenient]) == 3
    assert np.mean(np.concatenate([pruned.nodes for pruned in strict]) >= 6) > 0.85
    assert np.mean([pruned.trials[0].removed for pruned in strict]) > 0.9


def test_a_network_that_starts_as_small_as_a_pruned_one_usually_does_worse():
    pruned = results("pruning", 30, data="table1", tolerance=0)
    fresh = [lk.train(p.run.data, p.run.settings) for p in pruned]
    assert np.mean([run.wrong > 0 for run in fresh]) > 0.6
    assert np.mean([p.run.wrong == 0 for p in pruned]) > 0.9


def test_without_retraining_a_replaceable_node_looks_necessary():
    def wrong_at_once(start):
        untrained = start.settings.replace(hidden=11, epsilon=3)  # a goal met before epoch 1
        return lk.train(start.data, untrained, remove_node(start.weights, 0)).wrong

    replaceable = [
        p for p in results("pruning", 30, data="table1", tolerance=0) if 0 not in p.nodes
    ]
    assert np.mean([wrong_at_once(p.start) > p.start.wrong for p in replaceable]) > 0.6


@pytest.mark.parametrize("seed", SEEDS[:5])
def test_a_students_own_step_prunes_a_real_network(seed, capsys):
    names = Lesson(NAME, "loo-panel", "pruning_step", "prune-loop", seed=seed).names
    nodes, wrong = map(int, re.findall(r"(\d+)\.", capsys.readouterr().out))
    assert 4 <= nodes <= 6 and wrong <= names["full"].wrong
    assert names["count_wrong"](names["full"].initial_weights) > 5


def test_digits_need_examples_more_than_epochs():
    for each, test in (5, 0.27), (20, 0.11), (120, 0.045):
        assert medians(results("digits", 9, each=each)) == approx((0, test), rel=0.2, abs=0.005)
    assert medians(results("digits", 9, each=5, max_epochs=100))[1] == approx(0.27, rel=0.2)
    first = results("digits", 9, each=120)[0]
    assert first.tested == 539 and len(first.runs[-1].data) == 1200
    assert sum(w.size for w in first.runs[-1].weights) == 1210


def test_on_digits_two_nodes_underfit_and_32_usually_beat_16():
    assert medians(results("digits", 9, hidden=2)) == approx((0.6, 0.6), abs=0.05)
    wide, narrow = (rates(results("digits", 9, **m))[1] for m in ({"hidden": 32}, {"each": 120}))
    assert np.mean(wide < narrow) > 0.6


def test_an_undone_exercise_leaves_one_friendly_line(capsys):
    Lesson(NAME, "loo-panel", "pruning_step", "prune-loop", solved=False)
    assert capsys.readouterr().out.strip() == "This cell needs a working pruning_step."
