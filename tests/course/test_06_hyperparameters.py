"""What lesson 6, its presets and its model answers say about its panels, for many students."""

from itertools import pairwise

import numpy as np
import pytest
from claims import SEEDS, Trial, each, nearly_all, students
from lesson_code import Lesson
from pytest import approx
from wording import saying

import labkit as lk
from labkit.course.lesson06 import first_weights
from labkit.course.lesson06.bowl import regime
from labkit.course.lesson06.eta_alpha_map import converges, effective_rate
from labkit.datasets.generators import circles
from labkit.messages import text
from labkit.training.diagnosis import first_nets, saturated_at_first
from labkit.training.presets import PRESETS
from labkit.training.pruning import remove_node
from labkit.training.sweeps import Group

NAME = "06_hyperparameters"
FACTORS = ("eta", "alpha", "epochs", "epsilon", "init", "hidden")
LESSON = Lesson(NAME, "base", "steps-panel", "modes-panel", *(f"{f}-sweep" for f in FACTORS))
RINGS, BASE = LESSON.names["rings"], LESSON.names["base"]
OPTIONS = {"data": RINGS, "settings": BASE}
IGNORANT = 0.16


def runs(count=100, **changes):
    return LESSON.runs("steps", count, **changes)


def sweeps(panel, **changes):
    """A hundred students' sweeps of 20 seeds, as value → group. To save time, they share runs."""
    pool = LESSON.sweep(panel, len(students(30)), **changes)
    picks = np.random.default_rng(0).integers(len(students(30)), size=(100, 20))
    return [
        {value: Group(group.values, [group.runs[k] for k in own]) for value, group in pool.items()}
        for own in picks
    ]


def typical(some, value, figure="median_epochs"):
    return np.median([getattr(sweep[value], figure) for sweep in some])


def quickest(sweep):
    return min(sweep, key=lambda value: sweep[value].median_epochs)


def largest_weight(run):
    return max(np.abs(w).max() for w in run.weights)


def reached(some):
    return np.mean([run.stop == "epsilon" for run in some])


def test_a_network_that_answers_a_half_has_an_error_of_0_16():
    assert runs(1, init=(0, 0))[0].errors[0] == approx(IGNORANT)


def test_without_momentum_the_bowl_follows_powers_of_one_factor():
    for eta, curvature in (0.15, 1), (1, 1), (1.8, 1), (2.1, 1), (1.5, 1.5):
        path = Trial("bowl", eta=eta, curvature=curvature).result
        assert path == approx((1 - eta * curvature) ** np.arange(41))


def test_the_bowls_zones_agree_with_the_eigenvalues_of_its_update():
    for product, alpha in np.random.default_rng(0).uniform(0, (4.5, 0.99), (300, 2)):
        roots = np.linalg.eigvals([[1 + alpha - product, -alpha], [1, 0]])
        zone, path = regime(product, alpha, 1), Trial("bowl", eta=product, alpha=alpha).result
        assert (zone == "diverges") == (np.abs(roots).max() > 1)
        assert (zone == "smooth") == (np.isreal(roots).all() and roots.real.min() > 0)
        assert np.abs(roots).max() >= np.sqrt(alpha) - 1e-9
        assert zone != "smooth" or (path.min() > 0 and np.all(np.diff(path) < 0))


def test_the_bowls_presets_show_what_they_name():
    creep, zigzag, escape, ringing = (
        Trial("bowl", f"lesson06.{name}").result
        for name in ("creep", "zigzag", "escape", "ringing")
    )
    assert creep.min() > 0.1
    assert np.all(zigzag[1:] * zigzag[:-1] < 0) and abs(zigzag[-1]) < 0.001
    assert abs(escape[-1]) > 10
    assert 0.2 < np.abs(ringing[30:]).max() < 0.6


def test_momentum_above_0_05_rescues_the_diverging_run():
    below, at, above = (Trial("bowl", "lesson06.escape", alpha=a) for a in (0.04, 0.05, 0.06))
    assert abs(below.result[-1]) > 2 and abs(above.result[-1]) < 0.6
    assert abs(at.result[-1]) == approx(abs(at.result[-10]))
    assert saying("lesson06.bowl_edge").search(at.words)


@pytest.mark.slow
def test_a_stall_lies_near_0_16_with_small_weights_and_the_panel_advises_patience():
    for run in runs(**PRESETS["stall"]):
        assert run.error == approx(IGNORANT, abs=0.025) and largest_weight(run) < 1.5
        assert np.median(np.abs(run.output(RINGS.X) - 0.5)) < 0.1
        assert "larger N" in run.why()


@pytest.mark.slow
def test_patience_cures_a_stall_but_not_saturation():
    for preset, stop in ("stall", "epsilon"), ("overshoot", "max_epochs"):
        some = runs(len(students(2)), **PRESETS[preset], max_epochs=20_000)
        nearly_all(run.stop == stop for run in some)


@pytest.mark.slow
def test_an_oscillating_error_rises_about_as_often_as_it_falls():
    some = runs(**PRESETS["oscillation"])
    late = np.array([run.errors[250:] for run in some])
    assert np.mean(np.diff(late) > 0, axis=1) == approx(0.5, abs=0.1)
    nearly_all(late.max(axis=1) > 2 * late.min(axis=1))
    nearly_all(saying("diagnosis.unsteady").search(run.why()) for run in some)


def test_with_spare_nodes_a_jagged_run_often_settles():
    some = runs(10, **PRESETS["oscillation"] | {"hidden": 8})
    assert np.mean([run.errors[250:].max() < BASE.epsilon for run in some]) > 0.5


@pytest.mark.slow
def test_a_huge_eta_saturates_the_network_for_good_and_does_not_overflow():
    some = runs(**PRESETS["overshoot"])
    assert {run.stop for run in some} == {"max_epochs"}
    assert np.median([run.error for run in some]) == approx(0.4, abs=0.03)
    for run in some:
        o = run.output(RINGS.X)
        assert np.median(o * (1 - o)) < 0.001 and largest_weight(run) > 5
        assert saying("diagnosis.stuck_outputs").search(run.why())


@pytest.mark.slow
def test_a_threefold_eta_takes_a_third_of_the_epochs_and_less_momentum_needs_a_larger_eta():
    some = sweeps("eta-sweep")
    for eta in 0.003, 0.01, 0.03, 0.1:
        assert typical(some, eta) * eta / (1 - BASE.alpha) == approx(9.5, rel=0.2)
    nearly_all(not converges(sweep[0.001]) and not converges(sweep[3]) for sweep in some)
    plain = sweeps("eta-sweep", alpha=0)
    nearly_all(quickest(a) > quickest(b) for a, b in zip(plain, some, strict=True))


def test_a_pair_that_is_not_on_the_map_follows_its_effective_rate():
    epochs = np.array([run.epochs for run in runs(eta=0.002, alpha=0.98)])
    assert np.median(epochs) == approx(95, rel=0.15) and len(set(epochs)) > 10
    nearly_all((epochs > 95 / 2) & (epochs < 95 * 2))


@pytest.mark.slow
def test_momentum_saves_epochs_by_one_minus_alpha_until_eta_is_raised():
    some = sweeps("alpha-sweep")
    assert typical(some, 0) / typical(some, 0.9) == approx(10, rel=0.1)
    nearly_all(quickest(sweep) == 0.99 for sweep in some)
    bold = sweeps("alpha-sweep", eta=0.3)
    nearly_all(max(sweep, key=lambda alpha: sweep[alpha].median_epochs) == 0.99 for sweep in bold)


@pytest.mark.slow
def test_the_map_depends_on_the_effective_rate_alone_and_breaks_down_near_30():
    def as_the_lesson_says(groups):
        def products(low, high):
            within = (g for g in groups if low <= effective_rate(g) <= high)
            return np.array([g.median_epochs * effective_rate(g) for g in within])

        small = products(0.029, 0.34)
        return (
            small.max() < 1.5 * small.min()
            and 7 < np.median(small) < 13
            and np.median(products(9, 11)) > 3 * np.median(small)
            and all(converges(g) for g in groups if 0.029 < effective_rate(g) < 11)
            and np.mean([converges(g) for g in groups if effective_rate(g) > 29]) < 0.2
        )

    maps = each(students(2), "eta_alpha_map", options=OPTIONS)
    assert len(maps[0].groups) == 40
    nearly_all(as_the_lesson_says(sweep.groups) for sweep in maps)


def test_the_limit_and_the_goal_only_cut_one_path():
    whole = runs(5, epsilon=0)
    for changes in {"epsilon": 0.1}, {"epsilon": 0.01}, {"max_epochs": 7}:
        for cut, run in zip(runs(5, **changes), whole, strict=True):
            assert np.array_equal(cut.errors, run.errors[: cut.epochs + 1])


def test_a_goal_of_0_2_is_reached_almost_at_once_with_many_samples_wrong():
    nearly_all(run.epochs <= 1 and run.error_rate > 0.2 for run in runs(epsilon=0.2))


def test_a_stricter_goal_costs_more_and_buys_less():
    some = sweeps("epsilon-sweep")
    nearly_all(s[0.2].median_epochs <= 1 and s[0.2].mean_error_rate > 0.4 for s in some)
    for goal, epochs, rate in (0.1, 11, 0.1), (0.03, 18, 0.005), (0.003, 170, 0):
        assert typical(some, goal) == approx(epochs, rel=0.25)
        assert typical(some, goal, "mean_error_rate") == approx(rate, rel=0.4, abs=0.003)
    nearly_all(s[0.001].reached <= 2 and s[0.001].mean_error_rate < 0.001 for s in some)


def test_the_error_bounds_the_error_rate_and_goes_on_falling_after_the_mistakes_have_gone():
    some = sweeps("epochs-sweep")
    for groups in (sweep.values() for sweep in some):
        assert all(run.error_rate <= run.error / IGNORANT for group in groups for run in group.runs)
    assert all(a > b for a, b in pairwise(typical(some, n, "median_error") for n in some[0]))
    nearly_all(s[30].mean_error_rate < 0.005 for s in some)
    nearly_all(s[300].median_error < s[30].median_error / 3 for s in some)


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize("mode", ["sample", "batch"])
@pytest.mark.parametrize("init", [(0, 0), PRESETS["symmetry"]["init"]])
def test_equal_nodes_stay_exactly_equal_on_both_training_paths(init, mode, compiled):
    for hidden in range(2, 33):
        limit = 100 if compiled else 20 if mode == "batch" else 1
        settings = BASE.replace(init=init, hidden=hidden, mode=mode, max_epochs=limit)
        run = lk.train(RINGS, settings.replace(seed=SEEDS[hidden]), compiled=compiled)
        into, out_of = run.weights
        assert np.all(into == into[:, :1]) and np.all(out_of[1:] == out_of[1])
        assert mode == "batch" or not np.array_equal(into, run.initial_weights[0])


def test_the_presets_of_the_initial_weights_show_what_they_name():
    for run in runs(len(students(10)), **PRESETS["symmetry"]):
        assert first_weights.different_nodes(run) == 1 and text("diagnosis.alike") in run.why()
    assert {first_weights.different_nodes(run) for run in runs(init=(0.4, 0.5), max_epochs=9)} == {
        8
    }
    tiny, usual = runs(**PRESETS["tiny_weights"]), runs()
    plateau, short = ([np.argmax(r.errors < IGNORANT / 2) for r in some] for some in (tiny, usual))
    assert reached(tiny) == 1
    nearly_all(np.array(plateau) > 3 * np.array(short))


@pytest.mark.slow
def test_huge_initial_weights_hardly_move_and_the_panel_says_so():
    huge = runs(**PRESETS["saturation"])
    assert np.mean(list(map(saturated_at_first, huge))) == approx(0.9, abs=0.03)
    lines = np.array([(run.initial_weights[0], run.weights[0]) for run in huge])
    cosines = np.prod(lines / np.linalg.norm(lines, axis=2, keepdims=True), axis=1).sum(axis=1)
    nearly_all(np.median(cosines, axis=1) > np.cos(np.radians(20)))
    nearly_all(saying("diagnosis.saturated_start").search(run.why()) for run in huge)
    assert not any("larger N" in run.why() for run in huge)
    assert (
        huge[0].why() in Trial("first_weights", "presets.saturation", OPTIONS, seed=SEEDS[0]).words
    )


@pytest.mark.slow
def test_middling_initial_weights_train_best_and_too_small_is_safer_than_too_large():
    some = sweeps("init-sweep")
    assert (typical(some, (-1, 1)), typical(some, (-0.1, 0.1))) == approx((30, 120), rel=0.2)
    nearly_all(s[-1, 1].reached == s[-3, 3].reached == 20 for s in some)
    nearly_all(s[-0.1, 0.1].reached >= 19 for s in some)
    nearly_all(0 < s[-10, 10].reached < 20 for s in some)
    nearly_all(s[0, 0].reached == 0 and not converges(s[-30, 30]) for s in some)


@pytest.mark.parametrize("name", ["circles", "wine"])
def test_the_suggested_range_gives_net_inputs_of_variance_one(name):
    data = lk.load(name)
    a = np.sqrt(3 / (data.X.shape[1] + 1))
    some = [lk.train(data, lk.Settings(init=(-a, a), max_epochs=1, seed=s)) for s in SEEDS]
    assert np.var(list(map(first_nets, some))) == approx(1, rel=0.05)


def test_three_nodes_enclose_the_ring_and_more_need_fewer_epochs_but_more_work():
    some = sweeps("hidden-sweep")
    nearly_all(s[1].reached == s[2].reached == 0 and s[8].reached == 20 for s in some)
    nearly_all(s[3].median_epochs > s[8].median_epochs > s[32].median_epochs for s in some)
    sizes = {H: sum(w.size for w in some[0][H].runs[0].weights) for H in (3, 8, 32)}
    assert sizes == {H: 5 * H + 2 for H in sizes}
    assert [typical(some, H) * sizes[H] for H in sizes] == approx((1100, 1300, 2800), rel=0.15)
    nearly_all(s[32].median_epochs * sizes[32] > s[8].median_epochs * sizes[8] for s in some)


@pytest.mark.parametrize("hidden", [1, 2])
def test_with_too_few_nodes_the_panel_advises_more_nodes_and_not_another_seed(hidden):
    words = [run.why() for run in runs(hidden=hidden)]
    nearly_all(saying("diagnosis.too_small").search(why) for why in words)
    assert not any("seed" in why for why in words)


def test_a_few_seeds_in_a_hundred_leave_three_nodes_stuck():
    assert 0.94 <= reached(runs(200, hidden=3)) < 1


def test_the_local_minimum_outlasts_more_epochs_and_small_pushes_and_wastes_a_node():
    settings = BASE.replace(**PRESETS["local_minimum"])
    stuck = lk.train(RINGS, settings)
    assert stuck.error == approx(0.085, abs=0.003) and stuck.error_rate == approx(1 / 6, abs=0.02)
    assert saying("diagnosis.stuck_hidden").search(stuck.why())
    assert 0.07 < lk.train(RINGS, settings.replace(max_epochs=10_000)).error < stuck.error
    rng = np.random.default_rng(0)
    for _ in range(10):
        pushed = [w + rng.normal(0, 0.1, w.shape) for w in stuck.weights]
        assert lk.train(RINGS, settings, pushed).error > 0.08
    two = settings.replace(hidden=2, max_epochs=20)
    without = [lk.train(RINGS, two, remove_node(stuck.weights, j)).error for j in range(3)]
    assert min(without) == approx(stuck.error, rel=0.05)


@pytest.mark.slow
def test_the_plain_core_falls_into_the_same_local_minimum():
    settings = BASE.replace(**PRESETS["local_minimum"], max_epochs=150)
    assert lk.train(RINGS, settings, compiled=False).error == approx(0.087, abs=0.005)


def curves(count=100, **changes):
    return np.array([run.errors for run in LESSON.runs("modes", count, **changes)])


@pytest.mark.slow
def test_small_steps_give_one_curve_by_epoch_and_the_mean_only_shortens_the_step():
    batch = curves(mode="batch")
    nearly_all(np.abs(curves() / batch - 1).mean(axis=1) < 0.05)
    assert np.all(np.diff(batch) < 0)
    nearly_all(np.abs(curves(mode="batch", reduce="mean")[:, -1] - IGNORANT) < 0.015)
    assert 200 * curves(10, mode="batch", reduce="mean", eta=6) == approx(batch[:10])


@pytest.mark.slow
def test_batch_training_jumps_at_0_1_and_fails_at_3_where_per_sample_training_still_learns():
    nearly_all(np.diff(curves(mode="batch", eta=0.1)).max(axis=1) > 1)
    assert np.mean(curves(30, mode="batch", eta=1)[:, -1] > 200 * IGNORANT) > 0.5
    nearly_all(curves(mode="batch", eta=3)[:, -1] > 200 * IGNORANT)
    nearly_all(curves(eta=3)[:, -1] < 200 * BASE.epsilon)


@pytest.mark.parametrize(("reduce", "smooth"), [("sum", 0.003), ("mean", 6)])
def test_with_ten_times_the_samples_only_the_limit_of_the_sum_falls(reduce, smooth):
    settings = LESSON.panels["modes"][1].replace(mode="batch", reduce=reduce, seed=SEEDS[0])
    below, above = (lk.train(circles(2000), settings.replace(eta=k * smooth)) for k in (1, 10 / 3))
    assert np.all(np.diff(below.errors) < 0) and np.any(np.diff(above.errors) > 0)


@pytest.mark.parametrize("seed", students(3))
def test_a_students_own_sweep_finds_tanh_quicker(seed, capsys):
    Lesson(NAME, "base", "my_sweep", "own-sweep", seed=seed)
    logistic, tanh = (float(line.split()[-1]) for line in capsys.readouterr().out.splitlines())
    assert (logistic, tanh) == approx((30, 12), rel=0.3)


def test_an_undone_exercise_leaves_one_friendly_line(capsys):
    Lesson(NAME, "base", "my_sweep", "own-sweep", solved=False)
    assert capsys.readouterr().out.startswith("This cell needs a working my_sweep")


@pytest.mark.parametrize(("alpha", "product"), [(0.64, 0.04), (0.81, 0.01), (0.25, 0.25)])
def test_a_double_root_is_still_smooth(alpha, product):
    assert (1 + alpha - product) ** 2 == pytest.approx(4 * alpha)
    assert regime(product, alpha, 1) == "smooth"
