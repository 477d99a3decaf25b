"""What lesson 04, its presets and its model answers say that the student will see."""

from itertools import product

import numpy as np
import pytest
from claims import Trial, trials
from scipy.ndimage import label
from scipy.optimize import linprog
from scipy.special import expit

from labkit.course.lesson04 import cells as _cells
from labkit.course.lesson04 import curves as _curves
from labkit.course.lesson04 import staircase, truth_table
from labkit.course.lesson04.curve_trained import staircase_error

CORNERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])


def fire(X, weights):
    for w in weights:
        X = (w[0] + X @ w[1:] > 0).astype(int)
    return X


def shape(trial):
    return list(trial.columns.values())[1]


def gap(trial):
    return float(trial.columns["Largest gap"])


def test_the_forward_panel_shows_a_network_of_17_weights_and_its_true_outputs():
    for trial in trials("forward_steps", 30, step=5):
        (first, second), outputs = trial.result
        expected = expit(second[0] + expit(first[0] + [1, -0.5] @ first[1:]) @ second[1:])
        assert outputs[-1] == pytest.approx(expected)
        assert first.all()
        assert second.all()
        assert trial.columns["Weights"] == str(first.size + second.size) == "17"
        assert trial.working[-1].endswith(f"= {expected[1]:.3f}")


def test_xor_starts_unsolved_and_needs_only_an_and_at_the_output():
    assert list(Trial("xor_gates").columns.values()) == ["OR", "NAND", "OR", "3"]
    solved = Trial("xor_gates", out_second=1, out_theta=1.5)
    assert solved.values == Trial("xor_gates", "lesson04.xor_or_nand").values
    assert list(solved.columns.values()) == ["OR", "NAND", "XOR", "4"]
    assert fire(CORNERS, solved.result.weights[:1]).tolist() == [[0, 1], [1, 1], [1, 1], [1, 0]]


def test_the_nand_preset_is_the_formula_of_the_lesson():
    weights = Trial("xor_gates", "lesson04.xor_nands").result.weights
    a, b = CORNERS.T
    assert ([1 - a * (1 - b), 1 - (1 - a) * b] == fire(CORNERS, weights[:1]).T).all()
    assert fire(CORNERS, weights[1:]).ravel().tolist() == [1, 1, 1, 0]
    assert (fire(CORNERS, weights).ravel() == a ^ b).all()


def test_hidden_twins_merge_inputs_with_different_targets():
    weights = Trial("xor_gates", "lesson04.xor_twins").result.weights
    assert fire(CORNERS, weights[:1]).tolist() == [[0, 0], [1, 1], [1, 1], [1, 1]]


def test_a_sum_exactly_at_the_threshold_does_not_fire_though_tenths_round():
    trial = Trial("xor_gates", h1_first=0.1, h1_second=0.2, h1_theta=0.3)
    assert trial.columns["O₃"] == "0000"


def test_the_recipe_builds_every_table_and_linear_programming_confirms_which_are_separable():
    rows = np.array(list(product((0, 1), repeat=3)))
    for column in product((False, True), repeat=8):
        ticks = {f"row_{name}": y for name, y in zip(truth_table.NAMES, column, strict=True)}
        trial = Trial("truth_table", **ticks)
        assert fire(rows, trial.result).ravel().tolist() == list(column)
        assert (fire(rows, trial.result[:1]) == np.eye(8)[:, list(column)]).all()
        wrong_side = np.where(column, -1, 1)[:, None] * np.c_[np.ones(8), rows]
        plane = linprog(np.zeros(4), wrong_side, -np.ones(8), bounds=(None, None))
        assert ("not linearly" not in trial.words) == plane.success


@pytest.mark.parametrize(
    ("preset", "rule", "separable"),
    [
        ("majority", lambda a, b, c: a + b + c >= 2, "yes"),
        ("parity", lambda a, b, c: a ^ b ^ c, "no"),
        ("selector", lambda a, b, c: np.where(a, c, b), "no"),
    ],
)
def test_the_named_tables_are_what_they_say(preset, rule, separable):
    trial = Trial("truth_table", f"lesson04.{preset}")
    assert (fire(truth_table.ROWS, trial.result).ravel() == rule(*truth_table.ROWS.T)).all()
    assert [value.lower() for value in trial.columns.values()] == ["4", separable]


def test_an_and_of_half_planes_is_always_convex():
    for n, distance, turn in product(range(1, 9), (0.05, 0.4, 0.9), (0, 35, 90)):
        trial = Trial("line_votes", lines=n, needed=n, distance=distance, turn=turn)
        assert shape(trial) == "convex"


@pytest.mark.parametrize(
    ("panel", "preset", "said", "pieces", "outside"),
    [
        ("line_votes", "lesson04.half_plane", "convex", 1, 1),
        ("line_votes", "lesson04.octagon", "convex", 1, 1),
        ("line_votes", "lesson04.star", "in one piece, but not convex", 1, 1),
        ("line_votes", "lesson04.wedges", "in 3 separate pieces", 3, 1),
        ("two_polygons", None, "in 2 separate pieces", 2, 1),
        ("two_polygons", "lesson04.notch", "in one piece, but not convex", 1, 1),
        ("two_polygons", "lesson04.ring", "in one piece, but not convex", 1, 2),
        ("two_polygons", "lesson04.overlap", "convex", 1, 1),
    ],
)
def test_the_words_on_a_region_agree_with_its_pixels(panel, preset, said, pieces, outside):
    trial = Trial(panel, preset)
    side = np.linspace(*_cells.WINDOW, 202)
    points = np.stack(np.meshgrid(side, side), axis=-1)
    region = fire(points, trial.result.weights)[..., 0] > 0
    areas = [np.bincount(label(mask)[0].ravel())[1:] for mask in (region, ~region)]
    assert [np.sum(area > 20) for area in areas] == [pieces, outside]  # a tip may shed a pixel
    midpoints = np.random.default_rng(0).choice(points[region], (2000, 2)).mean(axis=1)
    assert fire(midpoints, trial.result.weights).all() == (said == "convex")
    assert shape(trial) == said


@pytest.mark.parametrize(("nodes", "low", "high"), [(1, 36, 44), (2, 16, 24), (3, 0, 0), (4, 0, 0)])
def test_it_takes_three_hidden_nodes_to_enclose_the_inner_ring(nodes, low, high):
    wrong = np.array([trial.result.wrong for trial in trials("hidden_views", 30, first=nodes)])
    assert np.mean((low <= wrong) & (wrong <= high)) >= 0.9
    assert nodes > 2 or wrong.min() > 0


def test_the_panel_says_how_many_samples_too_few_nodes_get_wrong():
    trial = Trial("hidden_views", "lesson04.too_few")
    wrong = np.sum(trial.result.predict(trial.result.data.X) != trial.result.data.y)
    assert f"misclassifies {wrong} of the 120" in trial.words


def test_both_networks_learn_the_spirals_and_the_deeper_is_quicker_but_larger():
    flat, deep = (
        [trial.result for trial in trials("hidden_views", 30, f"lesson04.spirals_{kind}")]
        for kind in ("flat", "deep")
    )
    assert [sum(w.size for w in runs[0].weights) for runs in (flat, deep)] == [33, 51]
    for runs in (flat, deep):
        assert np.mean([run.wrong == 0 for run in runs]) >= 0.8
    assert np.mean([run.epochs > 1000 for run in flat]) >= 0.9
    assert 200 < np.median([run.epochs for run in deep]) < 600


def test_two_sigmoids_can_fit_the_bump_but_do_not_at_first():
    assert gap(Trial("curve_by_hand", "lesson04.good_bump")) < 0.1 < gap(Trial("curve_by_hand"))
    tower = Trial("curve_by_hand", "lesson04.tower").result
    assert _curves.output(tower, np.array([-0.8, 0, 0.8])) == pytest.approx([0, 1, 0], abs=1e-3)


def test_the_staircase_keeps_within_its_bound_and_twice_the_nodes_halve_the_gap():
    gaps = {n: gap(Trial("staircase", hidden=n)) for n in staircase.COUNTS}
    assert all(found <= np.pi / n for n, found in gaps.items())
    assert [gaps[n] / gaps[2 * n] for n in (8, 16, 32)] == pytest.approx([2] * 3, abs=0.15)
    assert [gaps[16], gaps[32]] == pytest.approx([0.15, 0.08], abs=0.006)
    assert gap(Trial("staircase", "lesson04.smooth")) < gaps[32] / 2


def test_no_staircase_comes_nearer_to_a_jump_than_a_half():
    for n, sharpness in product(staircase.COUNTS, (1, 6, 40, 100)):
        assert gap(Trial("staircase", shape="step", hidden=n, sharpness=sharpness)) >= 0.49


def test_training_beats_the_staircase_on_the_sine_but_leaves_the_wave_beyond_the_samples():
    beyond = np.array([-1.8, 1.8])
    for trial in trials("curve_trained", 40):
        run = trial.result
        assert 1e-6 < run.error < 1e-4 < staircase_error(run) / 100
        assert np.abs(run.output(beyond[:, None])[:, 0] - np.sin(np.pi * beyond)).max() > 0.5


def test_one_node_cannot_fit_the_sine():
    errors = [trial.result.error for trial in trials("curve_trained", 30, "lesson04.too_few")]
    assert min(errors) > 0.03
    assert np.median(errors) == pytest.approx(0.04, abs=0.006)


def test_the_start_decides_whether_training_finds_the_zigzag():
    lost, found = (trials("curve_trained", 40, f"lesson04.{p}") for p in ("not_found", "found"))
    assert {k for k, value in lost[0].values.items() if value != found[0].values[k]} == {"start"}
    assert staircase_error(lost[0].result) == pytest.approx(0.0003, abs=5e-5)
    assert all(0.035 < trial.result.error < 0.09 for trial in lost)
    assert all(np.ptp(_curves.output(trial.result.weights)) < 0.05 for trial in lost)
    assert np.mean([0.0003 < trial.result.error < 0.003 for trial in found]) >= 0.9
