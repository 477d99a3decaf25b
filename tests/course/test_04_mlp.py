"""What lesson 04, its presets and its model answers say that the student will see."""

from functools import cache
from itertools import product

import numpy as np
import pytest
from claims import STUDENTS, Trial, nearly_all, trials
from scipy.ndimage import label
from scipy.optimize import linprog
from scipy.special import expit
from wording import saying

from labkit.course.lesson04 import convex_pieces as _cells
from labkit.course.lesson04 import curves as _curves
from labkit.course.lesson04 import hidden_views, staircase, truth_table
from labkit.course.lesson04.curve_trained import staircase_error
from labkit.messages import text
from labkit.training.problem import count_weights

CORNERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])


def fire(X, weights):
    for w in weights:
        X = (w[0] + X @ w[1:] > 0).astype(int)
    return X


def shape(trial):
    return list(trial.columns.values())[1]


def solved_within_three_seeds(preset=None, **moved):
    """A verdict for each student, who tries as the lesson tells them to."""
    for seed in STUDENTS:
        tries = (Trial("hidden_views", preset, seed=seed + k, **moved) for k in range(3))
        yield any(trial.result.wrong == 0 for trial in tries)


@cache
def on_the_rings(nodes):
    """Each student's trained network, with that many hidden nodes."""
    return [trial.result for trial in trials("hidden_views", 100, first=nodes)]


def window(points=60):
    """A square grid over the plane that the panel of hidden nodes shows, a point to a row."""
    side = np.linspace(*hidden_views.WINDOW, points)
    return np.array(list(product(side, side)))


def inner_region_is_closed(run):
    """Whether the inner ring's class keeps away from the edge of the picture."""
    points = window()
    edge = points[np.abs(points).max(axis=1) == hidden_views.WINDOW[1]]
    return bool(np.all(run.predict(edge) == 1))


def edges_in_view(run):
    """How many hidden nodes change their sign somewhere in the picture."""
    maps = run.activations(window())[1]
    return np.sum((maps.min(axis=0) < 0) & (maps.max(axis=0) > 0))


def is_straight(points, fires):
    """Whether one line has the points that fire on one side, and the others on the other."""
    wrong_side = np.where(fires, -1, 1)[:, None] * np.c_[np.ones(len(points)), points]
    return linprog(np.zeros(3), wrong_side, -np.ones(len(points)), bounds=(None, None)).success


def gap(trial):
    return float(trial.columns[text("lesson04.gap")])


def test_the_forward_panel_shows_a_network_of_17_weights_and_its_true_outputs():
    for trial in trials("forward_steps", 100, step=5):
        (first, second), outputs = trial.result
        expected = expit(second[0] + expit(first[0] + [1, -0.5] @ first[1:]) @ second[1:])
        assert outputs[-1] == pytest.approx(expected)
        assert first.all()
        assert second.all()
        assert trial.columns["Weights"] == str(first.size + second.size) == "17"
        assert trial.working[-1].endswith(f"= {expected[1]:.3f}")


def test_a_fourth_hidden_node_adds_5_weights_to_the_forward_panel():
    [trial] = trials("forward_steps", 1, hidden=4)
    assert sum(matrix.size for matrix in trial.result.weights) == 17 + 5


def test_a_3_4_3_network_has_31_weights_and_each_further_hidden_node_adds_7():
    assert [count_weights((3, hidden, 3)) for hidden in (4, 5, 6)] == [31, 38, 45]


def test_one_input_changes_every_hidden_node_and_every_output():
    pairs = zip(trials("forward_steps", 100), trials("forward_steps", 100, x1=-1), strict=True)
    for before, after in pairs:
        (_, old), (_, new) = before.result, after.result
        assert np.all(np.hstack(old[1:]) != np.hstack(new[1:]))


def test_a_record_of_an_unfinished_pass_gives_only_the_outputs_that_are_drawn():
    first, second = Trial("forward_steps", step=5).columns["Output O"].split(", ")
    assert second != "?"
    said = [Trial("forward_steps", step=step).columns["Output O"] for step in (0, 3, 4)]
    assert said == ["?, ?", "?, ?", f"{first}, ?"]


def test_and_with_or_gives_xor_while_and_with_nand_merges_three_inputs():
    gates = {"h1_theta": 1.5, "h2_first": 1, "h2_second": 1, "h2_theta": 0.5}
    trial = Trial("xor_gates", **gates, out_first=-1, out_second=1)
    assert list(trial.columns.values()) == ["AND", "OR", "XOR", "4"]
    assert fire(CORNERS, trial.result.weights[:1]).tolist() == [[0, 0], [0, 1], [0, 1], [1, 1]]
    merged = fire(CORNERS, Trial("xor_gates", h1_theta=1.5).result.weights[:1])
    assert merged.tolist() == [[0, 1], [0, 1], [0, 1], [1, 0]]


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
        key = "lesson04.table_separable" if plane.success else "lesson04.table_inseparable"
        assert saying(key).fullmatch(trial.words)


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
        assert shape(trial) == text("lesson04.convex")


def test_five_votes_of_five_give_a_convex_region_and_four_do_not():
    assert shape(Trial("line_votes", lines=5, needed=5)) == text("lesson04.convex")
    assert shape(Trial("line_votes", lines=5, needed=4)) == text("lesson04.not_convex")


@pytest.mark.parametrize(
    ("weight_b", "theta", "column"),
    [(1, 0.5, [0, 1, 1, 1]), (1, 1.5, [0, 0, 0, 1]), (-1, 0.5, [0, 0, 1, 0])],
    ids=["A or B", "A and B", "A but not B"],
)
def test_the_output_node_combines_the_polygons_as_a_gate(weight_b, theta, column):
    weights = Trial("two_polygons", weight_b=weight_b, theta=theta).result.weights
    assert fire(CORNERS, weights[-1:]).ravel().tolist() == column


@pytest.mark.parametrize(
    ("panel", "preset", "said", "pieces", "outside"),
    [
        ("line_votes", "lesson04.half_plane", text("lesson04.convex"), 1, 1),
        ("line_votes", "lesson04.octagon", text("lesson04.convex"), 1, 1),
        ("line_votes", "lesson04.star", text("lesson04.not_convex"), 1, 1),
        ("line_votes", "lesson04.wedges", text("lesson04.pieces", n=3), 3, 1),
        ("two_polygons", None, text("lesson04.pieces", n=2), 2, 1),
        ("two_polygons", "lesson04.notch", text("lesson04.not_convex"), 1, 1),
        ("two_polygons", "lesson04.ring", text("lesson04.not_convex"), 1, 2),
        ("two_polygons", "lesson04.overlap", text("lesson04.convex"), 1, 1),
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
    assert fire(midpoints, trial.result.weights).all() == (said == text("lesson04.convex"))
    assert shape(trial) == said


def test_three_hidden_nodes_enclose_the_inner_ring_within_three_seeds_and_four_at_once():
    nearly_all(solved_within_three_seeds(first=3))
    nearly_all(run.wrong == 0 for run in on_the_rings(4))


def test_three_hidden_nodes_fail_from_about_one_seed_in_ten():
    assert 5 <= sum(run.wrong > 0 for run in on_the_rings(3)) <= 15


@pytest.mark.slow
@pytest.mark.parametrize("nodes", [1, 2])
def test_fewer_hidden_nodes_never_enclose_it(nodes):
    assert all(run.wrong > 0 for run in on_the_rings(nodes))
    assert not any(inner_region_is_closed(run) for run in on_the_rings(nodes))


@pytest.mark.parametrize("nodes", [3, 4])
def test_a_network_that_gets_the_rings_right_has_closed_the_inner_region(nodes):
    nearly_all(run.wrong > 0 or inner_region_is_closed(run) for run in on_the_rings(nodes))


@pytest.mark.slow
def test_one_hidden_node_gives_a_straight_boundary():
    points = window(15)
    assert all(is_straight(points, run.predict(points) == 1) for run in on_the_rings(1))


@pytest.mark.slow
@pytest.mark.parametrize("nodes", [1, 2, 3])
def test_every_hidden_nodes_edge_crosses_its_map_while_none_is_spare(nodes):
    nearly_all(edges_in_view(run) == nodes for run in on_the_rings(nodes))


def test_of_four_hidden_nodes_the_spare_one_may_have_its_edge_outside_its_map():
    assert {edges_in_view(run) for run in on_the_rings(4)} == {3, 4}


@pytest.mark.slow
def test_on_the_spirals_only_the_second_hidden_layer_has_edges_that_bend():
    points, verdicts = window(15), []
    for trial in trials("hidden_views", 100, "lesson04.spirals_deep"):
        _, first, second, _ = trial.result.activations(points)
        assert all(is_straight(points, node > 0) for node in first.T)
        verdicts.append(not all(is_straight(points, node > 0) for node in second.T))
    nearly_all(verdicts)


@pytest.mark.parametrize(("turn", "apart"), [(0, 0.7), (90, 0.4), (35, 0.55)])
def test_three_stripes_need_two_hidden_nodes(turn, apart):
    stripes = [(apart * k + 1j * y, abs(k)) for k in (-1, 0, 1) for y in np.arange(-0.9, 1, 0.13)]
    turned = [(z * np.exp(1j * np.radians(turn)), label) for z, label in stripes]
    drawn = {"data": "drawn", "samples": [(z.real, z.imag, label) for z, label in turned]}
    nearly_all(solved_within_three_seeds(first=2, **drawn))
    assert Trial("hidden_views", first=1, **drawn).result.wrong > 0


def test_the_panel_says_how_many_samples_too_few_nodes_get_wrong():
    trial = Trial("hidden_views", "lesson04.too_few")
    wrong = np.sum(trial.result.predict(trial.result.data.X) != trial.result.data.y)
    assert saying("lesson04.views_state", wrong=wrong, count=120).search(trial.words)


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["lesson04.spirals_flat", "lesson04.spirals_deep"])
def test_both_networks_can_learn_the_spirals(preset):
    nearly_all(solved_within_three_seeds(preset))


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


@pytest.mark.parametrize("nodes", [4, pytest.param(16, marks=pytest.mark.slow)])
def test_training_beats_the_staircase_on_the_sine_but_leaves_the_wave_beyond_the_samples(nodes):
    beyond = np.array([-1.8, 1.8])
    runs = [trial.result for trial in trials("curve_trained", 100, hidden=nodes)]
    nearly_all(run.error < (staircase_error(run) / 100 if nodes == 4 else 1e-3) for run in runs)
    nearly_all(abs(run.output(beyond)[:, 0] - np.sin(np.pi * beyond)).max() > 0.5 for run in runs)


def test_one_node_cannot_fit_the_sine():
    assert all(t.result.error > 0.03 for t in trials("curve_trained", 100, "lesson04.too_few"))


@pytest.mark.parametrize("nodes", [8, 16])
@pytest.mark.slow
def test_the_start_decides_whether_training_finds_the_zigzag(nodes):
    lost, found = (
        trials("curve_trained", 100, preset, hidden=nodes)
        for preset in ("lesson04.not_found", "lesson04.found")
    )
    assert {k for k, value in lost[0].values.items() if value != found[0].values[k]} == {"start"}
    assert all(trial.result.error > 100 * staircase_error(trial.result) for trial in lost)
    assert all(np.ptp(_curves.output(trial.result.weights)) < 0.05 for trial in lost)
    nearly_all(b.result.error < a.result.error / 10 for a, b in zip(lost, found, strict=True))
