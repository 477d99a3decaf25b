"""What lesson 7, its presets and its model answers say about its panels, for many students."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
from claims import SEEDS, STUDENTS, Trial, each, nearly_all, students
from lesson_code import Lesson
from pen_strokes import handwriting
from pytest import approx
from scipy.stats import norm

import labkit as lk
from labkit.course.lesson07.handwriting import grey_values
from labkit.course.lesson07.overfitting import bayes_error, parts
from labkit.training.diagnosis import first_nets

NAME = "07_generalisation"
BAYES = norm.cdf(-1)


def on(data, seeds, demo, **moved):
    return each(seeds, demo, options={"data": lk.load(data)}, **moved)


def clouds(samples, distance, seed):
    return parts({"samples": samples, "distance": distance, "seed": seed, "outlier": ()})


def rates(validations):
    """The final training error rates, and the held-out ones."""
    return np.array([(v.train_rates[-1], v.test_rates[-1]) for v in validations]).T


def medians(validations):
    return np.median(rates(validations), axis=1)


def splits(data, seeds, **moved):
    """The training errors and the test errors, each with a row of ten for a student."""
    return np.stack([rates(ten) for ten in on(data, seeds, "holdout", **moved)], axis=1)


@pytest.mark.parametrize("distance", [0, 1, 2, 5])
def test_the_bayes_error_is_that_of_the_midline(distance):
    tests = [clouds(60, distance, seed)[1] for seed in SEEDS[:30]]
    measured = np.mean([(test.X[:, 0] > 0) != test.y for test in tests])
    assert bayes_error(distance) == approx(norm.cdf(-distance / 2)) == approx(measured, abs=0.006)


def test_test_errors_scatter_by_the_standard_error_and_so_can_beat_bayes():
    tests = [clouds(60, 2, seed)[1] for seed in SEEDS]
    errors = [np.mean((test.X[:, 0] > 0) != test.y) for test in tests]
    assert 2 * np.std(errors) == approx(0.016, rel=0.15) and min(errors) < BAYES


def test_more_samples_add_to_the_training_set_and_never_touch_the_test_set():
    (few, test), (many, same) = (clouds(n, 2, 1) for n in (60, 1000))
    assert np.array_equal(few.X, many.X[:60]) and np.array_equal(test.X, same.X)
    assert len(test) == 2000 and not np.isin(many.X, test.X).any()


@pytest.mark.slow
def test_long_training_fits_the_strays_does_worse_on_new_samples_and_has_three_cures():
    seeds = students(20)
    short, long, small = (
        each(seeds, "overfitting", preset)
        for preset in (None, "lesson07.overfitting", "lesson07.one_node")
    )
    assert medians(short) == approx((0.15, 0.17), abs=0.025)
    assert medians(long) == approx((0, 0.25), abs=0.025)
    assert medians(small) == approx((0.13, 0.17), abs=0.025)
    training, test = rates(long)
    nearly_all((training < 0.04) & (training < rates(short)[0]) & (test > rates(short)[1]))
    nearly_all(v.test_rates[v.epochs <= 30].min() < BAYES + 0.035 for v in long)
    nearly_all(rates(small)[1] < test)
    fed = each(students(1), "overfitting", "lesson07.more_samples")
    assert medians(fed) == approx((0.15, 0.18), abs=0.025)
    nearly_all(rates(fed)[1] < test[: len(fed)])


def test_a_student_without_a_number_sees_overfitting_too():
    test = Trial("overfitting", "lesson07.overfitting").result.test_rates
    assert test[-1] > test.min() + 0.08


@pytest.mark.slow
def test_sixteen_nodes_bend_round_one_outlier_and_it_does_most_harm_among_many_samples():
    cornered = each(students(8), "overfitting", "lesson07.one_outlier")
    nearly_all(v.runs[-1].predict([4.2, 3.2]) == 0 for v in cornered)
    assert medians(cornered)[1] == approx(0.01, abs=0.005)
    amid = each(students(8), "overfitting", "lesson07.one_outlier", outlier=((2.5, 0),))
    nearly_all(rates(amid)[1] > rates(cornered)[1])
    assert medians(amid)[1] > 3 * medians(cornered)[1]


@pytest.mark.slow
def test_long_training_does_little_harm_where_the_classes_hardly_overlap():
    far = each(students(5), "overfitting", "lesson07.overfitting", distance=5)
    nearly_all(v.test_rates[-1] - v.test_rates.min() < 0.04 for v in far)


@pytest.mark.slow
def test_iris_splits_scatter_as_the_standard_error_says_and_too_many_test_samples_do_harm():
    training, errors = splits("iris", students(20))
    assert errors.mean() == approx(0.04, abs=0.01)
    assert errors.std() == approx(np.sqrt(0.04 * 0.96 / 45), rel=0.25)
    ends = np.median([errors.min(axis=1), errors.max(axis=1)], axis=1)
    assert ends == approx((0, 0.09), abs=0.03)
    nearly_all((errors - training).mean(axis=1) < 0.05)
    starved = on("iris", students(20), "holdout", test=0.9)
    nearly_all(np.mean([rates(ten)[1] for ten in starved], axis=1) > errors.mean(axis=1))
    for ten in starved:  # setosa is class 0
        counts = ten[0].runs[-1].confusion(lk.load("iris"))
        assert counts[1, 2] + counts[2, 1] > 0


def test_the_words_give_the_training_error_which_the_test_curve_can_hide():
    trial = Trial("holdout", options={"data": lk.load("wine")}, standardize=False, seed=SEEDS[0])
    run = trial.result[0].runs[-1]
    assert f"{np.mean(run.predict(run.data.X) != run.data.y):.1%} of those wrong" in trial.words


@pytest.mark.slow
def test_with_15_test_flowers_one_split_finds_no_error_and_another_does():
    _, errors = splits("iris", STUDENTS, test=0.1)
    nearly_all((errors.min(axis=1) == 0) & (errors.max(axis=1) > 0.066))


def test_raw_wine_saturates_the_nodes_and_both_errors_are_high():
    wine = lk.load("wine")
    means = dict(zip(wine.features, wine.X.mean(axis=0), strict=True))
    assert (means["hue"], means["proline"]) == approx((1, 750), rel=0.05)
    nearly_all(splits("wine", students(5))[1].mean(axis=1) < 0.05)
    raw = [ten[0] for ten in on("wine", students(5), "holdout", standardize=False)]
    nearly_all(rates(raw).min(axis=0) > 0.59)
    nearly_all(np.median(np.abs(first_nets(one.runs[-1]))) > 100 for one in raw)
    nearly_all(len(set(one.runs[-1].predict(wine.X))) == 1 for one in raw)


@pytest.mark.parametrize("seed", SEEDS[:10])
def test_the_three_parts_share_no_sample_and_choose_a_good_network(seed):
    names = Lesson(NAME, "three-parts", seed=seed).names
    rows = np.vstack([names[part].X for part in ("train", "validation", "test")])
    assert len(rows) == len(np.unique(rows, axis=0)) == 178
    assert names["best"].error_rate_on(names["test"]) < 0.15


@pytest.mark.slow
def test_on_table_1_longer_training_only_memorises():
    short, long = (on("table1", students(8), "leave_one_out", max_epochs=n) for n in (30, 1000))
    assert medians(short) == approx((0.13, 0.3), abs=0.035)
    assert medians(long) == approx((0, 0.47), abs=0.04)
    nearly_all(rates(short)[1] < 2 / 3 - 0.1)
    nearly_all((rates(long)[0] < 0.025) & (rates(long)[1] > rates(short)[1] - 0.08))  # one σ
    assert sum(w.size for w in lk.train(lk.load("table1")).weights) == 59


@pytest.mark.slow
@pytest.mark.parametrize("hidden", [1, 2, 4, 16])
def test_no_number_of_nodes_closes_the_gap_on_table_1(hidden):
    training, left_out = rates(on("table1", SEEDS[:1], "leave_one_out", hidden=hidden))
    assert np.all(left_out > training + 0.1)


@pytest.mark.slow
def test_pruning_leaves_four_to_six_nodes_mostly_those_tried_last_and_beats_a_small_start():
    strict, lenient = (on("table1", students(20), "pruning", tolerance=t) for t in (0, 3))
    nearly_all(4 <= len(pruned.nodes) <= 6 and pruned.run.wrong == 0 for pruned in strict)
    nearly_all(2 <= len(pruned.nodes) <= 4 for pruned in lenient)
    nearly_all(np.mean(np.array(p.nodes) >= 6) > 0.5 and p.trials[0].removed for p in strict)
    assert np.mean([lk.train(p.run.data, p.run.settings).wrong > 0 for p in strict]) > 0.6


@pytest.mark.parametrize("seed", SEEDS[:3])
def test_a_students_own_step_prunes_a_real_network(seed, capsys):
    names = Lesson(NAME, "loo-panel", "pruning_step", "prune-loop", seed=seed).names
    nodes, wrong = map(int, re.findall(r"(\d+)\.", capsys.readouterr().out))
    assert 4 <= nodes <= 6 and wrong <= names["full"].wrong
    assert names["count_wrong"](names["full"].initial_weights) > 5


@pytest.mark.slow
def test_digits_need_examples_more_than_epochs_and_only_underfitting_needs_more_nodes():
    def errors(**moved):
        return rates(each(students(5), "digits", **moved))

    five, twenty, full, wide = errors(each=5), errors(each=20), errors(), errors(hidden=32)
    for found, test in (five, 0.28), (twenty, 0.11), (full, 0.045), (wide, 0.04):
        assert np.median(found, axis=1) == approx((0, test), rel=0.2, abs=0.005)
    longer, wider = errors(each=5, max_epochs=100), errors(each=5, hidden=32)
    nearly_all((np.minimum(longer[1], wider[1]) > twenty[1]) & (twenty[1] > full[1]))
    nearly_all(wide[1] < full[1] + 0.015)
    assert np.mean(wide[1] < full[1]) >= 0.6
    assert errors(hidden=2) == approx(0.62, abs=0.05)


def test_a_written_digit_is_prepared_as_the_training_digits_were_whatever_its_size_and_place():
    def shape(X):
        columns, rows = (X.reshape(-1, 8, 8).sum(axis=axis) for axis in (1, 2))
        spread = [
            np.sqrt(ink.sum(0) @ (np.arange(8) - 3.5) ** 2 / X.sum()) for ink in (columns, rows)
        ]
        return X.sum(axis=1).mean(), columns.sum(0) @ np.arange(8) / X.sum(), *spread

    written = [strokes for _, strokes in handwriting(1)]
    X = np.array([grey_values(strokes) for strokes in written])
    assert shape(X) == approx(shape(lk.load("digits").X), rel=0.1)
    moved = np.array([grey_values([0.3 * line + 5 for line in strokes]) for strokes in written])
    assert np.abs(moved - X).max() <= 1


@pytest.mark.slow
def test_about_80_per_cent_of_mouse_written_digits_are_read_and_95_of_the_test_set():
    digits, written = zip(*handwriting(10), strict=True)
    X, results = [grey_values(strokes) for strokes in written], each(students(10), "digits")
    runs = [result.runs[-1] for result in results]
    assert (results[0].tested, len(runs[0].data), len(X)) == (539, 1200, 300)
    assert sum(w.size for w in runs[0].weights) == 1210
    right = np.array([run.predict(X) == digits for run in runs])
    assert (right.mean(), 1 - rates(results)[1].mean()) == approx((0.8, 0.95), abs=0.025)
    nearly_all(right.mean(axis=1) < 1 - rates(results)[1])
    plain_7, crossed_7, _ = right.mean(axis=0).reshape(10, 3, 10).mean(axis=2)[7]
    assert plain_7 < 2 / 3 < crossed_7
    scribbles = [grey_values([line]) for line in np.random.default_rng(0).random((100, 6, 2))]
    refused = [
        np.mean([run.output(rows).max(axis=1) < 0.5 for run in runs]) for rows in (X, scribbles)
    ]
    assert 2 * refused[0] < refused[1] < 1


@pytest.mark.parametrize(("data", "answer"), [("iris", "classify"), ("curve", "output")])
def test_the_cells_for_ones_own_data_take_classes_or_values_to_fit(data, answer, capsys):
    lesson = Lesson(NAME)
    lesson.names["mine"] = SimpleNamespace(data=lk.load(data))
    for cell in "own-panel", "classify-new":
        exec(lesson.sources[cell], lesson.names)
    assert lesson.names["answer"] == getattr(lesson.names["final"], answer)
    assert ("on the test set" in capsys.readouterr().out) == (answer == "output")


def test_an_undone_exercise_leaves_one_friendly_line(capsys):
    Lesson(NAME, "loo-panel", "pruning_step", "prune-loop", solved=False)
    assert capsys.readouterr().out.strip() == "This cell needs a working pruning_step."
