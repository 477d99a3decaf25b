"""What lesson 3, its presets and its model answers say about its panels, for many students."""

from itertools import combinations, product

import numpy as np
import pytest
from claims import SEEDS, STUDENTS, Trial, nearly_all, trials
from scipy.optimize import linprog, nnls
from wording import saying

import labkit as lk
from labkit.course.catalogue import exercises
from labkit.course.lesson03.learning import strip
from labkit.course.lesson03.perceptron_classes import REACH
from labkit.course.lesson03.perceptron_margin import MARGINS, bound, weights_after_updates
from labkit.course.lesson03.perceptron_steps import TWO_ROWS
from labkit.messages import text
from labkit.notebook.panels.experiment import END

SMALLEST, LARGEST = 0.03125, 1
XOR = {"options": {"data": "xor"}}


def steps(preset=None, **moved):
    return [trial.result for trial in trials("perceptron_steps", 100, preset, **moved)]


def lowered(x, height, **moved):
    """The preset "Two rows", with its middle disc dragged down."""
    samples = (TWO_ROWS[0], (x, height, 0), *TWO_ROWS[2:])
    return Trial("perceptron_steps", "lesson03.two_rows", samples=samples, **moved)


def separable(X, positive):
    """Whether y·net ≥ 1 has a solution, by linear programming."""
    rows = np.where(positive, 1, -1)[:, None] * np.column_stack([np.ones(len(X)), X])
    answer = linprog(np.zeros(rows.shape[1]), -rows, -np.ones(len(X)), bounds=(None, None))
    return {0: True, 2: False}[answer.status]


def test_the_exercises_examples_are_right():
    update, w, x = exercises()["perceptron_update"].reference, np.array([1, 2, -1]), np.ones(2)
    assert list(update(w, x, 1, 0.25)) == [1, 2, -1]
    assert list(update(w, x, -1, 0.25)) == [0.5, 1.5, -1.5]


@pytest.mark.parametrize("preset", [None, "lesson03.far_start", "lesson03.learn_and"])
def test_separable_presets_end_with_every_sample_on_its_own_side(preset):
    for trial in trials("perceptron_steps", 100, preset, step=END):
        run = trial.result
        assert np.all(run.y * (run.weights[-1][0] + run.X @ run.weights[-1][1:]) > 0)
        assert trial.words.startswith("Converged")


def test_from_zero_eta_only_scales_the_weights():
    small, large = steps("lesson03.small_steps"), steps(eta=LARGEST)
    for a, b in zip(small, large, strict=True):
        assert np.array_equal(a.weights * LARGEST / SMALLEST, b.weights)


def test_small_steps_take_long_to_undo_a_start_that_is_large_and_bad():
    """Bad: the start is long, and the first weights that work point quite another way."""
    verdicts = []
    for small, large in zip(steps("lesson03.far_start"), steps(eta=LARGEST, start=5), strict=True):
        bad = np.linalg.norm(small.weights[-1] - small.weights[0]) > 3
        verdicts.append(not bad or len(small.updates) > len(large.updates))
    nearly_all(verdicts)


def test_from_a_random_start_a_small_eta_takes_more_updates_for_most_students():
    pairs = zip(steps("lesson03.far_start"), steps(eta=LARGEST, start=5), strict=True)
    assert np.mean([len(small.updates) > len(large.updates) for small, large in pairs]) > 0.5


@pytest.mark.parametrize("x", [0.35, 0.42, 0.5, 0.57, 0.65])
def test_the_updates_grow_as_the_gap_closes_and_never_end_without_one(x):
    for gap, low, high in (0.5, 5, 9), (0.1, 70, 130), (0.05, 300, 500):
        trial = lowered(x, gap, max_epochs=500)
        assert trial.words.startswith("Converged") and trial.columns["Gap"] == str(gap)
        assert low <= len(trial.result.updates) <= high
    assert saying("lesson03.converged").match(lowered(x, 0.1).words)
    for gap in 0.04, 0.05, 0.06:
        assert saying("lesson03.gave_up", epochs=100).match(lowered(x, gap).words)
    below = lowered(x, -0.1, max_epochs=500)
    assert saying("lesson03.gave_up", epochs=500).search(below.words)
    assert saying("lesson03.no_gap").search(below.words)


def test_the_gap_is_the_distance_between_the_hulls_of_the_classes():
    rng, gaps = np.random.default_rng(0), []
    for count in rng.integers(2, 9, 150):
        X, labels = rng.integers(0, 8, (count, 2)) / 5, np.arange(count) % 2
        samples = np.column_stack([X, labels]).tolist()
        run = Trial("perceptron_steps", data="drawn", samples=samples, max_epochs=1).result
        # The nearest two mixtures, one of each class; the heavy rows make each add up to 1.
        system = np.vstack([X.T * run.y, 1e5 * np.eye(2)[:, labels]])
        assert run.gap == pytest.approx(nnls(system, [0, 0, 1e5, 1e5])[1], abs=1e-6)
        assert (run.gap > 0) == separable(X, labels == 0)
        gaps.append(run.gap)
    assert 30 < np.count_nonzero(gaps) < 120


@pytest.mark.parametrize("data", ["cloud", "xor"])
@pytest.mark.parametrize("mode", ["sample", "batch"])
def test_the_panels_run_is_that_of_the_library(data, mode):
    run = Trial("perceptron_steps", data=data, mode=mode, seed=SEEDS[0]).result
    plain = lk.perceptron(run.X, run.y, mode=mode)
    assert (len(run.updates), run.epochs) == (plain.updates, plain.epochs)
    assert np.array_equal(run.weights[-1], plain.weights)


def test_a_record_of_an_early_step_gives_the_weights_that_are_drawn():
    columns = Trial("perceptron_steps", step=3, **XOR).columns
    assert columns[text("lesson03.weights_now")] == "(1, 1, 1)"


def test_an_update_helps_its_sample_but_may_fall_short_and_spoil_others():
    runs = steps()
    gains = np.array([(s.y * s.net, s.y * (s.weights @ s.x)) for run in runs for s in run.updates])
    assert np.all(gains[:, 1] > gains[:, 0]) and np.any(gains[:, 1] <= 0)
    nearly_all(np.any(np.diff(run.wrong.sum(axis=1)) > 0) for run in runs)


@pytest.mark.parametrize("moved", [{"mode": "batch"}, {"start": 2}])
def test_batch_mode_or_another_start_ends_at_another_line(moved):
    for first, second in zip(steps(), steps(**moved), strict=True):
        assert not second.wrong[-1].any()
        assert np.linalg.matrix_rank([first.weights[-1], second.weights[-1]]) == 2


def test_the_working_shows_the_numbers_of_the_update():
    assert Trial("perceptron_steps", step=4, **XOR).working == [
        "y · net = (−1) × [1 × 1 + 1 × 1 + 1 × 1] = −3 ≤ 0",
        "Δw = 2η · y · x = 2 × 0.5 × (−1) × (1, 1, 1) = (−1, −1, −1)",
        "w ← (1, 1, 1) + (−1, −1, −1) = (0, 0, 0)",
    ]
    batch = Trial("perceptron_steps", data="and", mode="batch", eta=0.25, step=1).working
    assert batch[1] == "Δw = 2η · Σ y · x = 2 × 0.25 × (−2, 0, 0) = (−1, 0, 0)"


@pytest.mark.parametrize("margin", MARGINS)
def test_the_data_meet_the_theorems_assumptions_and_every_run_its_inequalities(margin):
    for seed in STUDENTS:
        X, y, u = strip(margin, 40, seed)
        assert np.min(y * (X @ u)) == pytest.approx(margin)
        assert np.hypot(*X.T).max() <= 1
        w = weights_after_updates(margin, 40, 0.5, seed)
        k = np.arange(1, len(w) + 1)
        assert np.all(w[:, 1:] @ u >= k * margin - 1e-9)
        assert np.all(np.linalg.norm(w, axis=1) <= np.sqrt(2 * k))
        assert np.all(y * (w[-1][0] + X @ w[-1][1:]) > 0)
        assert len(w) <= bound(margin)


@pytest.mark.slow
def test_real_runs_grow_far_less_than_the_bound_and_hardly_with_the_samples():
    assert (bound(0.1), bound(0.01)) == (200, 20_000)
    verdicts = []
    for seed in STUDENTS:
        wide, narrow, crowded = (
            np.median([len(weights_after_updates(margin, n, 0.5, seed + k)) for k in range(10)])
            for margin, n in ((0.1, 40), (0.01, 40), (0.1, 160))
        )
        verdicts.append(wide < narrow < 20 * wide and wide < 200 / 5 and crowded <= 2 * wide)
    nearly_all(verdicts)


@pytest.mark.parametrize(("margin", "most"), [(0.01, "20000"), (0.25, "32")])
def test_the_margins_columns_are_those_of_ten_runs_even_for_a_typed_margin(margin, most):
    seed = SEEDS[0]
    sets = [strip(margin, 40, seed + k) for k in range(10)]
    found = [lk.perceptron(X, y, max_epochs=20_000).updates for X, y, _ in sets]
    assert Trial("perceptron_margin", margin=margin, seed=seed).columns == {
        text("plots.updates"): str(found[0]),
        text("lesson03.median", seeds=10): f"{np.median(found):g}",
        text("lesson03.bound"): most,
    }


@pytest.mark.parametrize("preset", [None, "lesson03.five"])
def test_on_a_ring_every_output_converges(preset):
    for trial in trials("perceptron_classes", 100, preset):
        assert not trial.result.unfinished and not trial.result.wrong.any()


def test_on_the_ring_some_places_have_two_claims_and_some_none():
    side = np.linspace(-REACH, REACH, 101)
    grid = np.array(list(product([1], side, side)))
    claims = [(grid @ t.result.weights >= 0).sum(axis=1) for t in trials("perceptron_classes", 100)]
    assert all(np.any(count >= 2) for count in claims)
    nearly_all(np.any(count == 0) for count in claims)


def test_in_a_row_no_line_cuts_off_the_middle_class_though_the_largest_net_may_be_right():
    runs = [trial.result for trial in trials("perceptron_classes", 100, "lesson03.in_a_row")]
    for run in runs:
        assert run.unfinished == [2]
        assert not separable(run.X, run.labels == 1)
    assert 0 < np.mean([not run.wrong.any() for run in runs]) < 0.5


def test_xor_goes_round_the_model_answers_four_weights():
    cycle = [[-1, 0, 0], [0, 0, 1], [1, 1, 1], [0, 0, 0]]
    trial = Trial("perceptron_steps", "lesson03.cycle", **XOR)
    assert trial.result.weights[1:].tolist() == 5 * cycle
    assert not trial.result.weights[trial.values["step"]].any()


def test_the_first_panel_set_to_xor_is_back_at_its_start_every_four_updates():
    for run in steps(data="xor"):
        assert len(run.updates) == 400
        assert not run.weights[::4].any()
        assert run.wrong.any(axis=1).all()


def test_in_batch_mode_the_updates_of_xor_cancel():
    trial = Trial("perceptron_steps", "lesson03.stall", **XOR)
    assert not trial.result.weights.any()
    assert saying("lesson03.gave_up").search(trial.words)


def test_on_xor_the_weights_from_any_start_stay_bounded_and_repeat():
    for run in steps("lesson03.patience", **XOR):
        assert run.wrong[-1].any() and np.abs(run.weights).max() < 6
        assert len(np.unique(run.weights[-100:].round(6), axis=0)) <= 8


def test_a_third_input_makes_xor_separable():
    X, y = np.array([(a, b, a * b) for a, b in product((0, 1), repeat=2)]), [-1, 1, 1, -1]
    assert (X @ (2, 2, -4) - 1).tolist() == y
    assert lk.perceptron(X, y).converged


def test_no_plane_separates_any_two_classes_of_table_1():
    table = lk.load("table1")
    for pair in combinations(range(3), 2):
        two = table.only(*pair)
        assert not separable(two.X, two.y == 0)


def counts_on_table_1(seeds, epochs):
    """Every student's run at once, which is far quicker than the panel's one by one."""
    table = lk.load("table1")
    X, Y = np.c_[np.ones(30), table.X], 2 * np.eye(3)[table.y] - 1
    orders = np.array([np.random.default_rng(seed).permutation(30) for seed in seeds])
    w, counts = np.zeros((len(seeds), 4, 3)), []
    for _ in range(epochs + 1):
        counts.append(np.sum((X @ w).argmax(axis=2) != table.y, axis=1))
        for x, y in zip(X[orders.T, :, None], Y[orders.T, None], strict=True):
            w = w + x * y * (y * (x * w).sum(axis=1, keepdims=True) <= 0)
    return np.transpose(counts)


@pytest.mark.slow
def test_on_table_1_the_count_never_calms_down_and_a_run_passes_through_better_weights():
    wrong = counts_on_table_1(STUDENTS, 1000)
    panel = [trial.result.wrong for trial in trials("perceptron_table", 3, "lesson03.patience")]
    assert panel == wrong[:3].tolist()
    assert wrong.min() > 0
    nearly_all(np.ptp(wrong[:, -100:], axis=1) >= 3)
    nearly_all((wrong[:, :101].min(1) < wrong[:, 100]) | (wrong.min(1) < wrong[:, 1000]))


@pytest.mark.slow
def test_two_classes_of_table_1_keep_a_mistake_and_the_irises_do_not():
    for trial in trials("perceptron_table", 100, "lesson03.two_classes"):
        assert min(trial.result.wrong) > 0 and trial.columns["Epochs"] == "100"
    for trial in trials("perceptron_table", 100, "lesson03.separable"):
        assert trial.result.wrong[-1] == 0 and len(trial.result.wrong) < 20


@pytest.mark.parametrize(
    ("name", "moved", "said"),
    [
        ("perceptron_steps", {"data": "xor"}, text("lesson03.epoch_of", epoch=20, limit=100)),
        ("perceptron_margin", {}, text("lesson03.runs_of", done=1, total=80)),
        ("perceptron_classes", {}, text("lesson03.epoch_of", epoch=1, limit=50)),
        ("perceptron_table", {}, text("lesson03.epoch_of", epoch=1, limit=100)),
    ],
)
def test_a_partial_result_says_only_how_far_it_got(name, moved, said):
    trial = Trial(name, **moved)
    assert trial.demo.progress(trial.values, next(trial.demo.compute(trial.values))) == said
