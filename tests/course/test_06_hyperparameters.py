"""What lesson 6, its presets and its model answers say about its panels, for many students."""

from itertools import pairwise

import numpy as np
import pytest
from claims import SEEDS, Trial
from lesson_code import Lesson
from pytest import approx

import labkit as lk
from labkit.course.lesson06 import first_weights
from labkit.course.lesson06.bowl import regime
from labkit.course.lesson06.eta_alpha_map import converges, effective_rate
from labkit.training.presets import PRESETS
from labkit.training.pruning import remove_node

NAME = "06_hyperparameters"
FACTORS = ("eta", "alpha", "epochs", "epsilon", "init", "hidden")
LESSON = Lesson(NAME, "base", "steps-panel", "modes-panel", *(f"{f}-sweep" for f in FACTORS))
RINGS, BASE = LESSON.names["rings"], LESSON.names["base"]
OPTIONS = {"data": RINGS, "settings": BASE}
IGNORANT = 0.16


def runs(count=30, **changes):
    return LESSON.runs("steps", count, **changes)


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
    assert abs(at.result[-1]) == approx(abs(at.result[-10])) and "for ever" in at.words


def test_a_stall_lies_near_0_16_with_small_weights_and_patience_cures_it():
    for run in runs(**PRESETS["stall"]):
        assert run.error == approx(IGNORANT, abs=0.025) and largest_weight(run) < 1.5
        assert np.median(np.abs(run.output(RINGS.X) - 0.5)) < 0.1
    assert reached(runs(6, **PRESETS["stall"], max_epochs=20_000)) == 1


def test_an_oscillating_error_rises_about_as_often_as_it_falls():
    some = runs(**PRESETS["oscillation"])
    late = np.array([run.errors[250:] for run in some])
    assert np.mean(np.diff(late) > 0, axis=1) == approx(0.5, abs=0.1)
    assert np.mean(late.max(axis=1) > 2 * late.min(axis=1)) > 0.85
    assert np.mean(["not falling steadily" in run.why() for run in some]) > 0.85


def test_with_spare_nodes_a_jagged_run_often_settles():
    some = runs(10, **PRESETS["oscillation"] | {"hidden": 8})
    assert np.mean([run.errors[250:].max() < BASE.epsilon for run in some]) > 0.5


def test_a_huge_eta_saturates_the_network_for_good_and_does_not_overflow():
    some = runs(**PRESETS["overshoot"])
    assert {run.stop for run in some} == {"max_epochs"}
    assert np.median([run.error for run in some]) == approx(0.4, abs=0.03)
    for run in some:
        o = run.output(RINGS.X)
        assert np.median(o * (1 - o)) < 0.001 and largest_weight(run) > 5
    assert reached(runs(3, **PRESETS["overshoot"], max_epochs=20_000)) == 0


def test_a_threefold_eta_takes_a_third_of_the_epochs_until_training_breaks_down():
    sweep = LESSON.sweep("eta-sweep")
    for eta in 0.003, 0.01, 0.03, 0.1:
        assert sweep[eta].median_epochs * eta / (1 - BASE.alpha) == approx(9.5, rel=0.2)
    assert sweep[0.001].reached == 0 and not converges(sweep[3])
    assert len({run.epochs for run in sweep[0.03].runs}) > 10  # the seed alone matters too


def test_without_momentum_the_best_eta_is_larger():
    def best(sweep):
        return min(sweep, key=lambda eta: sweep[eta].median_epochs)

    assert best(LESSON.sweep("eta-sweep", 10, alpha=0)) > best(LESSON.sweep("eta-sweep"))


def test_momentum_saves_epochs_by_one_minus_alpha_and_0_99_looks_best():
    epochs = {alpha: group.median_epochs for alpha, group in LESSON.sweep("alpha-sweep").items()}
    assert epochs[0] / epochs[0.9] == approx(10, rel=0.1)
    assert min(epochs, key=epochs.get) == 0.99


def test_with_a_tenfold_eta_a_momentum_of_0_99_is_the_worst():
    sweep = LESSON.sweep("alpha-sweep", 20, eta=0.3)
    assert max(sweep, key=lambda alpha: sweep[alpha].median_epochs) == 0.99


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_the_map_depends_on_the_effective_rate_alone_and_breaks_down_near_30(seed):
    groups = Trial("eta_alpha_map", options=OPTIONS, seed=seed).result.groups

    def products(low, high):
        within = (g for g in groups if low <= effective_rate(g) <= high)
        return np.array([g.median_epochs * effective_rate(g) for g in within])

    small = products(0.029, 0.34)
    assert len(groups) == 40 and small.max() < 1.5 * small.min() and 7 < np.median(small) < 13
    assert np.median(products(9, 11)) > 3 * np.median(small)
    assert all(converges(g) for g in groups if 0.029 < effective_rate(g) < 11)
    assert np.mean([converges(g) for g in groups if effective_rate(g) > 29]) < 0.2


def test_the_limit_and_the_goal_only_cut_one_path():
    whole = runs(5, epsilon=0)
    for changes in {"epsilon": 0.1}, {"epsilon": 0.01}, {"max_epochs": 7}:
        for cut, run in zip(runs(5, **changes), whole, strict=True):
            assert np.array_equal(cut.errors, run.errors[: cut.epochs + 1])


def test_a_stricter_goal_costs_more_and_buys_less():
    sweep = LESSON.sweep("epsilon-sweep")
    assert sweep[0.2].median_epochs <= 1 and sweep[0.2].mean_error_rate > 0.4
    for goal, epochs, rate in (0.1, 11, 0.1), (0.03, 18, 0.005), (0.003, 170, 0):
        assert sweep[goal].median_epochs == approx(epochs, rel=0.25)
        assert sweep[goal].mean_error_rate == approx(rate, rel=0.4, abs=0.003)
    assert sweep[0.001].reached <= 2 and sweep[0.001].mean_error_rate < 0.001


def test_the_error_bounds_the_error_rate_and_both_fall_with_the_limit():
    groups = LESSON.sweep("epochs-sweep").values()
    assert all(run.error_rate <= run.error / IGNORANT for group in groups for run in group.runs)
    assert all(a.median_error > b.median_error for a, b in pairwise(groups))


def test_the_error_goes_on_falling_after_the_mistakes_have_gone():
    early, late = (LESSON.sweep("epochs-sweep")[limit] for limit in (30, 300))
    assert early.mean_error_rate < 0.005 and late.median_error < early.median_error / 3


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize("mode", ["sample", "batch"])
@pytest.mark.parametrize("init", [(0, 0), PRESETS["symmetry"]["init"]])
def test_equal_nodes_stay_exactly_equal_on_both_training_paths(init, mode, compiled):
    for hidden in range(2, 33):
        limit = 100 if compiled or mode == "batch" else 1
        settings = BASE.replace(init=init, hidden=hidden, mode=mode, max_epochs=limit)
        run = lk.train(RINGS, settings.replace(seed=SEEDS[hidden]), compiled=compiled)
        into, out_of = run.weights
        assert np.all(into == into[:, :1]) and np.all(out_of[1:] == out_of[1])
        assert mode == "batch" or not np.array_equal(into, run.initial_weights[0])


def test_the_presets_of_the_initial_weights_show_what_they_name():
    def last_runs(preset=None, **moved):
        each = (Trial("first_weights", preset, OPTIONS, seed=s, **moved) for s in SEEDS[:15])
        return [trial.result.runs[-1] for trial in each]

    for run in last_runs("presets.symmetry"):
        assert first_weights.different_nodes(run) == 1 and "act as one node" in run.why()
    assert {first_weights.different_nodes(run) for run in last_runs(init=(0.4, 0.5))} == {8}
    for tiny, usual in zip(last_runs("presets.tiny_weights"), last_runs(), strict=True):
        plateau, short = (np.argmax(run.errors < IGNORANT / 2) for run in (tiny, usual))
        assert tiny.stop == "epsilon" and plateau > 3 * short
    huge = last_runs("presets.saturation")
    assert np.mean(list(map(first_weights.saturated, huge))) == approx(0.9, abs=0.03)
    moved = [np.abs(run.weights[0] - run.initial_weights[0]) for run in huge]
    assert reached(huge) < 0.1 and np.median(moved) < 1


def test_middling_initial_weights_train_best():
    sweep = LESSON.sweep("init-sweep")
    assert sweep[-1, 1].median_epochs == approx(30, rel=0.2)
    assert sweep[-0.1, 0.1].median_epochs == approx(110, rel=0.2)
    assert sweep[-1, 1].reached == sweep[-3, 3].reached == 40
    assert sweep[0, 0].reached == 0 and sweep[-30, 30].reached <= 2


@pytest.mark.parametrize("name", ["circles", "wine"])
def test_the_suggested_range_gives_net_inputs_of_variance_one(name):
    data = lk.load(name)
    a = np.sqrt(3 / (data.X.shape[1] + 1))
    some = [lk.train(data, lk.Settings(init=(-a, a), max_epochs=1, seed=s)) for s in SEEDS]
    assert np.var(list(map(first_weights.first_nets, some))) == approx(1, rel=0.05)


def test_three_nodes_enclose_the_ring_and_more_need_fewer_epochs_but_more_work():
    sweep = LESSON.sweep("hidden-sweep")
    assert sweep[1].reached == sweep[2].reached == 0 and sweep[8].reached == 40
    assert sweep[2].median_error == approx(0.085, abs=0.005)
    assert sweep[2].mean_error_rate == approx(1 / 6, abs=0.02)
    assert all(sweep[a].median_epochs > sweep[b].median_epochs for a, b in pairwise([3, 4, 8, 32]))
    work = {
        h: sweep[h].median_epochs * sum(w.size for w in sweep[h].runs[0].weights) for h in sweep
    }
    assert (work[8], work[32]) == approx((1300, 2800), rel=0.15)


def test_a_few_seeds_in_a_hundred_leave_three_nodes_stuck():
    assert 0.94 <= reached(runs(200, hidden=3)) < 1


def test_the_local_minimum_outlasts_more_epochs_and_small_pushes_and_wastes_a_node():
    settings = BASE.replace(**PRESETS["local_minimum"])
    stuck = lk.train(RINGS, settings)
    assert stuck.error == approx(0.085, abs=0.003) and stuck.error_rate == approx(1 / 6, abs=0.02)
    assert 0.07 < lk.train(RINGS, settings.replace(max_epochs=10_000)).error < stuck.error
    rng = np.random.default_rng(0)
    for _ in range(10):
        pushed = [w + rng.normal(0, 0.1, w.shape) for w in stuck.weights]
        assert lk.train(RINGS, settings, pushed).error > 0.08
    two = settings.replace(hidden=2, max_epochs=20)
    without = [lk.train(RINGS, two, remove_node(stuck.weights, j)).error for j in range(3)]
    assert min(without) == approx(stuck.error, rel=0.05)


def test_the_plain_core_falls_into_the_same_local_minimum():
    settings = BASE.replace(**PRESETS["local_minimum"], max_epochs=150)
    assert lk.train(RINGS, settings, compiled=False).error == approx(0.087, abs=0.005)


def curves(**changes):
    return np.array([run.errors for run in LESSON.runs("modes", 20, **changes)])


def test_small_steps_give_one_curve_by_epoch_and_the_mean_only_shortens_the_step():
    batch = curves(mode="batch")
    assert np.abs(curves() / batch - 1).mean(axis=1).max() < 0.05
    assert np.all(np.diff(curves(mode="batch", eta=0.01)) < 0)
    assert curves(mode="batch", reduce="mean")[:, -1] == approx(IGNORANT, abs=0.015)
    assert 200 * curves(mode="batch", reduce="mean", eta=6) == approx(batch)


def test_per_sample_training_bears_a_far_larger_eta():
    for eta in 0.3, 1:
        assert np.mean(np.any(np.diff(curves(mode="batch", eta=eta)) > 1, axis=1)) > 0.8
    assert np.all(curves(mode="batch", eta=3)[:, -1] > 200 * 0.1)
    assert np.median(curves(eta=3)[:, :11].min(axis=1)) < 200 * BASE.epsilon


@pytest.mark.parametrize("seed", SEEDS[:5])
def test_a_students_own_sweep_finds_tanh_quicker(seed, capsys):
    Lesson(NAME, "base", "my_sweep", "own-sweep", seed=seed)
    logistic, tanh = (float(line.split()[-1]) for line in capsys.readouterr().out.splitlines())
    assert (logistic, tanh) == approx((30, 12), rel=0.3)


def test_an_undone_exercise_leaves_one_friendly_line(capsys):
    Lesson(NAME, "base", "my_sweep", "own-sweep", solved=False)
    assert capsys.readouterr().out.startswith("This cell needs a working my_sweep")
