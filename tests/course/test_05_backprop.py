"""What lesson 05, its presets and its model answers say that the student will see."""

import numpy as np
import pytest
from claims import SEEDS, Trial, trials
from scipy.optimize import approx_fprime, minimize
from scipy.special import expit

from labkit.core.backprop import forward
from labkit.course.lesson05 import error_surface, gradient_check, two_solutions
from labkit.course.lesson05 import landscape as _landscape
from labkit.course.lesson05.cut_weights import CUTS
from lessons import build

EXERCISES = ("output_delta", "hidden_delta", "weight_change")


def plain(preset=None, **moved):
    preset = preset and f"lesson05.{preset}"
    return Trial("error_surface", preset, {"momentum": False}, **moved).result[0]


def end(path):
    return error_surface.fate(path), round(path.errors[-1], 2)


def height(thetas):
    bump = expit(_landscape.X - thetas[0]) - expit(_landscape.X - thetas[1])
    return 0.5 * np.sum((_landscape.Y - bump) ** 2)


def notebook_epoch(solved, *edit):
    """`one_epoch`, after running the lesson's own cells."""
    cells = build.notebook(build.LESSONS / "05_backprop.md", "en", solved).cells
    sources, names = {cell.id: cell.source for cell in cells}, {"np": np}
    for name in (*EXERCISES, "epoch"):
        source = sources[f"05-{name}"].partition("lk.check")[0]
        exec(source.replace(*edit) if edit else source, names)
    return {"epoch": names["one_epoch"]}


def test_the_path_follows_the_true_slope_of_the_surface():
    path = plain()
    for thetas, gradient, error in zip(path.thetas, path.gradients, path.errors, strict=False):
        assert error == pytest.approx(height(thetas))
        assert gradient == pytest.approx(approx_fprime(thetas, height), abs=1e-5)
    assert (np.diff(path.errors) < 1e-12).all()


def test_the_three_marked_valleys_are_minima_and_no_point_is_lower_than_the_first():
    for minimum, error in zip(error_surface.MINIMA, (1.28, 2.52, 2.82), strict=True):
        found = minimize(height, minimum + 0.5)
        assert found.x == pytest.approx(minimum, abs=0.01)
        assert round(found.fun, 2) == error
    heights = _landscape.surface(np.random.default_rng(0).uniform(-60, 60, (20_000, 2)))
    assert 1.277 < heights.min() < heights.max() < error_surface.HIGHEST


def test_each_preset_of_plain_descent_shows_what_it_names():
    assert end(plain()) == ("best", 1.28)
    assert end(plain(theta1=-12, theta2=-2)) == ("local", 2.52)
    stall, local, flat = map(plain, ("stall", "local_minimum", "saturation"))
    assert [end(path) for path in (stall, local, flat)] == [
        ("moving", 15.43),
        ("local", 2.82),
        ("flat", 7.21),
    ]
    slopes = [abs(path.gradients[-1, 1]) for path in (stall, local, flat)]
    assert slopes == pytest.approx([0.6, 0, 0.0005], rel=0.1, abs=1e-5)
    assert stall.gradients[-1, 0] == pytest.approx(0.9, abs=0.05)
    for nudge in np.linspace(0, 1e-6, 10):  # the swings are chaotic, so rounding changes them
        swinging = plain("oscillation", theta1=-2 + nudge)
        assert error_surface.fate(swinging) == "swinging"
        assert 1.27 < swinging.errors[5:].min() < 2 < 3 < swinging.errors[5:].max() < 4.2


def test_a_larger_learning_rate_cures_only_the_stall():
    fates = [end(plain(preset, eta=2))[0] for preset in ("stall", "local_minimum", "saturation")]
    assert fates == ["best", "local", "flat"]


@pytest.mark.parametrize(
    ("preset", "without", "with_momentum"),
    [
        (None, "moving", "best"),
        ("lesson05.damped", "swinging", "best"),
        ("lesson05.escape", "local", "best"),
        ("lesson05.overshoot", "best", "swinging"),
        ("lesson05.stolen", "best", "local"),
    ],
)
def test_each_preset_of_momentum_shows_what_it_names(preset, without, with_momentum):
    start = Trial("error_surface", preset).values["theta1"]
    for nudge in (0, 1e-9, 1e-6):  # another machine's rounding must not change the story
        paths = Trial("error_surface", preset, theta1=start + nudge).result
        assert [error_surface.fate(path) for path in paths] == [without, with_momentum]


def test_momentum_on_a_steady_slope_acts_like_a_learning_rate_of_eta_over_one_minus_alpha():
    slow, carried = Trial("error_surface").result
    bold = Trial("error_surface", eta=1, alpha=0).result[1]
    assert round(slow.errors[-1], 2) == 3.17
    assert [round(np.argmax(path.errors < 1.3), -1) for path in (carried, bold)] == [70, 60]
    assert end(Trial("error_surface", "lesson05.stolen").result[1]) == ("local", 2.82)


@pytest.mark.parametrize("moved", [{}, {"scale": 3, "x1": -1.2, "y6": 0.7, "eta": 0.3}])
def test_the_update_of_one_pass_is_a_step_against_the_numerical_gradient(moved):
    one = Trial("backprop_steps", **moved).result

    def error(flat):
        signals = one.outputs[0]
        for w in flat.reshape(2, 3, 2):
            signals = expit(w[0] + signals @ w[1:])
        return 0.5 * np.sum((one.y - signals) ** 2)

    before, after = np.ravel(one.weights), np.ravel(one.new_weights)
    assert after - before == pytest.approx(-one.eta * approx_fprime(before, error), abs=1e-6)
    assert one.errors() == pytest.approx((error(before), error(after)))
    assert error(after) < error(before)


def test_the_steps_and_numbers_that_the_lesson_quotes_are_those_of_the_panel():
    last = {step: Trial("backprop_steps", step=step).working for step in (6, 8, 9, 12)}
    assert last[6][-1].endswith("= −0.147")
    assert "0.786 × 0.214" in last[8][0]
    assert last[8][1].endswith("[(−0.7) × (−0.147) + 0.9 × 0.139] = 0.0384")
    assert last[9][1].startswith("(BP-4)  δ_{4}")
    assert "Δw_{13}" in last[12][1]
    assert "= −0.0384" in last[12][1]
    assert round(Trial("backprop_steps").result.errors()[0], 2) == 0.53


def test_each_factor_can_stop_an_update():
    saturated, zeros, silent = (
        Trial("backprop_steps", f"lesson05.{preset}").result
        for preset in ("saturation", "zeros", "silent_input")
    )
    assert round(saturated.errors()[0], 2) == 1
    assert [saturated.outputs[2][0], saturated.deltas[1][0]] == pytest.approx(
        [0.001, -0.001], rel=0.05
    )
    assert not zeros.deltas[0].any()
    assert zeros.deltas[1].all()
    assert (silent.new_weights[0] != silent.weights[0]).any(axis=1).tolist() == [True, True, False]


def test_a_right_gradient_passes_best_near_a_nudge_of_ten_to_the_minus_five():
    for trial in trials("gradient_check", 100):
        gaps = {h: trial.result.gap("none", h) for h in gradient_check.NUDGES}
        assert min(gaps, key=gaps.get) == 1e-5
        assert 1e-11 < gaps[1e-5] < 1e-10
        assert min(gaps[1.0], gaps[1e-14]) > 1e-3
        assert gaps[0.1] / gaps[0.01] == pytest.approx(100, rel=0.05)
        assert "agree" in trial.words


@pytest.mark.parametrize(
    ("bug", "spoilt"),
    [
        ("sign", range(24)),
        ("slope", range(12)),
        ("transposed", range(12)),
        ("bias", (0, 1, 2, 12, 13, 14)),
    ],
)
def test_a_bug_fails_at_every_nudge_and_the_weights_that_disagree_show_where_it_is(bug, spoilt):
    for trial in trials("gradient_check", 50, bug=bug):
        check = trial.result
        assert min(check.gap(bug, h) for h in gradient_check.NUDGES) > 1e-3
        differing = np.abs(check.by_bp[bug] - check.by_nudging(1e-5)) > 1e-9
        assert np.flatnonzero(differing).tolist() == list(spoilt)
        assert "fails" in trial.words


def test_the_students_own_code_does_the_training_once_it_is_right():
    calls, epoch = [], notebook_epoch(True)["epoch"]

    def counted(*arguments):
        calls.append(1)
        return epoch(*arguments)

    own, standing_in = Trial("own_xor", options={"epoch": counted}), Trial("own_xor")
    assert own.working[0].startswith("✓")
    assert len(calls) > own.result.epochs > 50
    assert own.result.errors == pytest.approx(standing_in.result.errors)


@pytest.mark.parametrize(
    "state",
    [(False,), (True, "(o - y)", "(y - o)"), (True, " + alpha * previous", ""), (True, "[1:]", "")],
)
def test_the_core_stands_in_for_undone_or_wrong_code_and_says_so(state):
    trial = Trial("own_xor", options=notebook_epoch(*state))
    assert trial.working[0].startswith("○")
    assert trial.columns["Own code"].lower() == "no"
    assert trial.result.wrong == 0


def test_xor_is_learnt_after_a_plateau_and_about_ten_times_sooner_with_momentum():
    quick = [trial.result for trial in trials("own_xor", 40)]
    slow = [trial.result for trial in trials("own_xor", 15, "lesson05.plain")]
    assert np.mean([run.wrong == 0 and run.errors[-1] <= 0.003 for run in quick]) >= 0.95
    assert np.median([run.epochs for run in quick]) == pytest.approx(130, rel=0.2)
    assert np.median([run.epochs for run in slow]) == pytest.approx(1300, rel=0.2)
    assert np.median(
        [b.epochs / a.epochs for a, b in zip(quick, slow, strict=False)]
    ) == pytest.approx(10, rel=0.2)
    assert np.median([run.errors[20] for run in quick]) == pytest.approx(0.125, abs=0.01)


@pytest.mark.parametrize("hidden", [2, 3, 4, 5, 7, 8])
def test_from_zero_the_hidden_nodes_learn_but_stay_twins_in_the_students_code(hidden):
    options = notebook_epoch(True)
    run = Trial("own_xor", "lesson05.symmetry", options, hidden=hidden, max_epochs=1000).result
    first, second = run.weights
    assert first.any()
    assert (first == first[:, :1]).all()
    assert (second[1:] == second[1]).all()
    assert run.wrong >= 1


def test_two_hidden_nodes_fail_for_about_one_seed_in_five_and_saturated_starts_for_all():
    def failed(preset, count):
        runs = trials("own_xor", count, f"lesson05.{preset}")
        return np.mean([trial.result.errors[-1] > 0.003 for trial in runs])

    assert 0.1 <= failed("two_nodes", 50) <= 0.3
    assert failed("saturation", 10) == 1


def test_linear_layers_draw_one_line_however_many_they_are():
    points = np.random.default_rng(0).uniform(-1, 1, (50, 2))
    for trial in trials("bent_units", 15, "lesson05.big_linear"):
        fit = trial.result
        last = forward(points, fit.weights, fit.functions)[-2]
        assert np.linalg.matrix_rank(np.c_[np.ones(50), points, last], tol=1e-9) == 3
        assert 24 <= fit.wrong <= 36


@pytest.mark.parametrize("bend", [0.5, 1.0])
def test_bent_nodes_separate_the_rings(bend):
    assert [trial.result.wrong for trial in trials("bent_units", 25, bend=bend)] == [0] * 25


def test_a_wide_network_shrugs_off_light_damage_but_falls_below_the_table_under_heavy():
    wide, narrow = (
        np.array([t.result.right.mean(axis=1) for t in trials("cut_weights", 30, hidden=n)]).T
        for n in (32, 6)
    )
    tenth, fifth, heavy = map(CUTS.index, (10, 20, 70))
    assert wide[tenth].min() > 91
    assert np.median(wide[tenth]) > 99
    assert np.mean(wide[fifth] > 90) >= 0.8
    assert np.mean((narrow[fifth] >= 55) & (narrow[fifth] <= 90)) >= 0.85
    assert np.median(narrow[fifth]) == pytest.approx(75, abs=7)
    assert np.mean(wide[heavy] < 100 - 0.9 * 70) >= 0.8


def test_only_a_network_that_keeps_learning_fast_enough_follows_moving_classes():
    for seed in SEEDS[:30]:
        learning, frozen, slow = (
            Trial("moving_classes", preset, seed=seed).result
            for preset in (None, "lesson05.frozen", "lesson05.too_slow")
        )
        assert learning.wrong[15:21].mean() < 5
        assert 3 < learning.late_wrong < 6 < slow.late_wrong
        assert frozen.late_wrong > 85
        assert frozen.wrong[110] >= 90  # half a turn after day 20
        assert Trial("moving_classes", seed=seed, turn=8).result.late_wrong > 15


def test_renumbering_keeps_the_function_and_the_average_of_the_two_is_far_worse():
    pairs = [trial.result for trial in trials("two_solutions", 60)]
    points = np.random.default_rng(0).uniform(-1, 2, (20, 2))
    for pair in pairs:
        a, b = (forward(points, pair.blend(t), two_solutions.FUNCTIONS)[-1] for t in (0, 1))
        assert a == pytest.approx(b)
        assert pair.error(0.5) > pair.error(0) + 0.01
    assert np.mean([pair.error(0) <= 0.0005 for pair in pairs]) >= 0.9
    assert np.median([pair.error(0.5) for pair in pairs]) == pytest.approx(0.1, abs=0.025)


def test_solutions_from_two_seeds_are_usually_parted_by_a_ridge_too():
    pairs = [trial.result for trial in trials("two_solutions", 40, partner="another")]
    assert np.mean([p.error(0.5) > max(p.error(0), p.error(1)) + 0.01 for p in pairs]) >= 0.85
