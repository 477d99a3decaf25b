"""What lesson 05, its presets and its model answers say that the student will see."""

import numpy as np
import pytest
from claims import STUDENTS, Trial, each, nearly_all, students, trials
from scipy.optimize import approx_fprime, minimize
from scipy.special import expit

import labkit as lk
from labkit.core.backprop import forward, output_delta, random_weights
from labkit.course.lesson05 import error_surface, gradient_check, own_xor, two_solutions
from labkit.course.lesson05 import landscape as _landscape
from labkit.course.lesson05.cut_weights import CUTS
from labkit.messages import text
from labkit.notebook.exercises import checking
from lessons import build, timing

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


def compiled_xor(seed, hidden=4, alpha=0.9, start=1, weights=None):
    """The run of the panel own_xor, a hundred times sooner."""
    settings = lk.HANDOUT.replace(hidden=hidden, eta=0.5, alpha=alpha, single_output=True)
    settings = settings.replace(max_epochs=3000, epsilon=0.003, reduce="mean")
    drawn = random_weights((2, hidden, 1), -start, start, np.random.default_rng(seed))
    return lk.train(own_xor.DATA, settings, weights or drawn)


def test_the_route_comes_first_ends_with_the_warm_up_and_takes_at_most_fifty_minutes():
    *marked, _checklist = build.with_optional(build.blocks(build.LESSONS / "05_backprop.md"), "en")
    route = [block for block, optional in marked if not optional]
    assert route == [block for block, _ in marked[: len(route)]]
    tasks = [block.id for block in route if block.kind in ("exercise", "question")]
    assert tasks == ["column_sums", "scaled_row_sums", "product_table"]
    _quick, slow = timing.minutes()["05"]
    assert slow <= 50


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


def test_a_stalled_path_ends_far_from_every_valley_and_a_saturated_one_hardly_moves():
    stalled, saturated = plain("stall").thetas, plain("saturation").thetas
    assert np.linalg.norm(error_surface.MINIMA - stalled[-1], axis=1).min() > 5
    assert np.linalg.norm(saturated[-1] - saturated[0]) < 0.2


def test_a_ridge_parts_two_starts_that_lie_side_by_side():
    left, right = (plain(theta1=theta1, theta2=12) for theta1 in (-5.5, -5))
    assert (end(left), end(right)) == (("local", 2.82), ("best", 1.28))


def test_the_learning_rate_that_frees_the_saturated_start_throws_it_off_the_map():
    assert np.abs(plain("saturation", eta=2000).thetas).max() > 2 * _landscape.REACH


def test_about_three_starts_in_ten_find_the_global_minimum_with_or_without_momentum():
    starts = np.random.default_rng(0).uniform(-22, 22, (100, 2))
    both = (Trial("error_surface", theta1=a, theta2=b, eta=1, alpha=0.9).result for a, b in starts)
    found = np.array([[error_surface.fate(path) == "best" for path in paths] for paths in both])
    assert found.mean(axis=0) == pytest.approx(0.3, abs=0.08)
    assert {(True, False), (False, True)} <= set(map(tuple, found))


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
    assert (one.error_before, one.error_after) == pytest.approx((error(before), error(after)))
    assert error(after) < error(before)


def test_the_steps_and_numbers_that_the_lesson_quotes_are_those_of_the_panel():
    last = {step: Trial("backprop_steps", step=step).working for step in (6, 8, 9, 12)}
    assert last[6][-1].endswith("= −0.147")
    assert "0.786 × 0.214" in last[8][0]
    assert last[8][1].endswith("[(−0.7) × (−0.147) + 0.9 × 0.139] = 0.0384")
    assert last[9][1].startswith("(BP-4)  δ_{4}")
    assert "Δw_{13}" in last[12][1]
    assert "= −0.0384" in last[12][1]
    assert round(Trial("backprop_steps").result.error_before, 2) == 0.53


def test_the_weights_into_the_output_that_is_too_low_rise_and_so_does_that_output():
    one = Trial("backprop_steps").result
    assert (one.outputs[1] > 0).all()
    assert (one.new_weights[1][:, 0] > one.weights[1][:, 0]).all()
    assert one.outputs[2][0] < one.new_outputs[2][0] < one.y[0]


def test_the_hidden_nodes_are_blamed_in_opposite_ways_and_an_output_learns_most_at_a_third():
    one = Trial("backprop_steps").result
    assert one.weights[1][1:].tolist() == [[-0.7, 0.9], [0.5, -0.4]]
    assert np.ravel(one.deltas) == pytest.approx([0.0384, -0.0313, -0.147, 0.139], rel=0.005)
    o = np.linspace(0, 1, 301)
    sizes = np.abs(output_delta(o, np.ones(1), o * (1 - o)))
    assert (o[sizes.argmax()], sizes.max()) == pytest.approx((1 / 3, 4 / 27))


def test_each_factor_can_stop_an_update():
    saturated, zeros, silent = (
        Trial("backprop_steps", f"lesson05.{preset}").result
        for preset in ("saturation", "zeros", "silent_input")
    )
    assert round(saturated.error_before, 2) == 1
    assert [saturated.outputs[2][0], saturated.deltas[1][0]] == pytest.approx(
        [0.001, -0.001], rel=0.05
    )
    assert np.abs(saturated.deltas[1]).max() < 0.005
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
    for trial in trials("gradient_check", 100, bug=bug):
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
    assert trial.columns[text("lesson05.is_own")].lower() == "no"
    assert trial.result.wrong == 0


def test_an_endless_loop_in_the_students_code_holds_up_no_panel(monkeypatch):
    monkeypatch.setattr(own_xor, "SECONDS", 0.2)
    monkeypatch.setattr(checking, "PATIENCE", 0.2)
    right = notebook_epoch(True)["epoch"]

    def stuck_from(limit):
        def epoch(X, Y, weights, changes, eta, alpha):
            while eta > limit:
                pass
            return right(X, Y, weights, changes, eta, alpha)

        return {"epoch": epoch}

    assert Trial("own_xor", options=stuck_from(0)).working[0].startswith("○")
    with pytest.raises(lk.LabError) as raised:  # it passes the first trial, at η = 0.3
        Trial("own_xor", options=stuck_from(0.4))
    assert raised.value.key == "checks.no_progress"


def test_solutions_that_return_lists_train_the_network_too():
    epoch = notebook_epoch(
        True, "return (o - y) * o * (1 - o)", "return list((o - y) * o * (1 - o))"
    )
    assert Trial("own_xor", options=epoch).working[0].startswith("✓")


def test_xor_is_learnt_after_a_plateau_and_about_ten_times_sooner_with_momentum():
    quick, slow = ([compiled_xor(seed, alpha=a) for seed in STUDENTS] for a in (0.9, 0))
    assert Trial("own_xor", seed=STUDENTS[0]).result.errors == pytest.approx(quick[0].errors)
    nearly_all(run.wrong == 0 and run.stop == "epsilon" for run in quick + slow)
    nearly_all(7.5 < b.epochs / a.epochs < 12.5 for a, b in zip(quick, slow, strict=True))
    nearly_all(abs(run.errors[10] - 0.125) < 0.01 for run in quick)
    assert np.median([run.epochs for run in quick]) == pytest.approx(130, rel=0.2)
    assert np.median([run.epochs for run in slow]) == pytest.approx(1300, rel=0.2)


def test_random_weights_out_of_the_hidden_layer_are_enough_to_part_its_nodes():
    for seed in STUDENTS:
        start = [np.zeros((3, 4)), np.random.default_rng(seed).uniform(-1, 1, (5, 1))]
        assert len(np.unique(compiled_xor(seed, weights=start).weights[0].T, axis=0)) == 4


@pytest.mark.parametrize(
    "hidden", [3, *(pytest.param(n, marks=pytest.mark.slow) for n in (2, 4, 5, 7, 8))]
)
def test_from_zero_the_hidden_nodes_learn_but_stay_twins_in_the_students_code(hidden):
    options = notebook_epoch(True)
    run = Trial("own_xor", "lesson05.symmetry", options, hidden=hidden, max_epochs=1000).result
    first, second = run.weights
    assert first.any()
    assert (first == first[:, :1]).all()
    assert (second[1:] == second[1]).all()
    assert run.wrong >= 1


def test_two_hidden_nodes_fail_for_about_one_seed_in_five_and_saturated_starts_for_all():
    failed = [sum(compiled_xor(s + k, 2).stop != "epsilon" for k in range(10)) for s in STUDENTS]
    assert np.mean(failed) == pytest.approx(2, abs=0.5)
    nearly_all(count <= 6 for count in failed)
    nearly_all(compiled_xor(seed, start=100).stop != "epsilon" for seed in STUDENTS)


def test_linear_layers_draw_one_line_however_many_they_are():
    points = np.random.default_rng(0).uniform(-1, 1, (50, 2))
    for fit in each(students(10), "bent_units", "lesson05.big_linear"):
        last = forward(points, fit.weights, fit.functions)[-2]
        assert np.linalg.matrix_rank(np.c_[np.ones(50), points, last], tol=1e-9) == 3
        assert 24 <= fit.wrong <= 36


@pytest.mark.slow
@pytest.mark.parametrize("bend", [0.5, 1.0])
def test_bent_nodes_separate_the_rings(bend):
    nearly_all(fit.wrong == 0 for fit in each(STUDENTS, "bent_units", bend=bend))


@pytest.mark.slow
def test_a_wide_network_shrugs_off_light_damage_but_falls_below_the_table_under_heavy():
    wide, narrow = (each(STUDENTS, "cut_weights", hidden=nodes) for nodes in (32, 6))
    nearly_all(damage.right(10).mean() > 97 for damage in wide)
    table = 100 - 0.9 * np.array(CUTS)
    nearly_all(np.any(damage.overall < table - 5) for damage in wide)
    fifth = np.array([[damage.right(20).mean() for damage in some] for some in (wide, narrow)])
    nearly_all(fifth[0] > fifth[1])
    assert np.median(fifth, axis=1) == pytest.approx((98, 75), abs=2)


def test_only_a_network_that_keeps_learning_fast_enough_follows_moving_classes():
    learning, frozen, slow = (
        each(students(15), "moving_classes", preset)
        for preset in (None, "lesson05.frozen", "lesson05.too_slow")
    )
    nearly_all(days.wrong[15:21].mean() < 5 and 3 < days.late_wrong < 6 for days in learning)
    nearly_all(days.late_wrong > 6 for days in slow)
    # Day 110 is half a turn after day 20.
    nearly_all(days.late_wrong > 85 and days.wrong[110] >= 90 for days in frozen)
    nearly_all(days.late_wrong > 15 for days in each(students(15), "moving_classes", turn=8))


def test_renumbering_keeps_the_function_and_the_average_of_the_two_is_far_worse():
    pairs = [trial.result for trial in trials("two_solutions", 100)]
    points = np.random.default_rng(0).uniform(-1, 2, (20, 2))
    for pair in pairs:
        a, b = (forward(points, pair.blend(t), two_solutions.FUNCTIONS)[-1] for t in (0, 1))
        assert a == pytest.approx(b)
        assert pair.error(0.5) > pair.error(0) + 0.01
    nearly_all(pair.error(0) <= 0.0005 for pair in pairs)
    assert np.median([pair.error(0.5) for pair in pairs]) == pytest.approx(0.1, abs=0.025)


def test_solutions_from_two_seeds_are_usually_parted_by_a_ridge_too():
    pairs = [trial.result for trial in trials("two_solutions", 40, partner="another")]
    assert np.mean([p.error(0.5) > max(p.error(0), p.error(1)) + 0.01 for p in pairs]) >= 0.85
