"""What lesson 2, its presets and its model answers say about its panels, for many students."""

from itertools import product

import numpy as np
import pytest
from claims import SEEDS, Trial, trials

from labkit.course.catalogue import exercises
from labkit.course.lesson02.letters import LETTERS, PASSES, PIXELS, recall, store
from labkit.notebook.panels.experiment import END

NAMES = "XLPZNHEC"


def own(preset=None, **moved):
    return [trial.result for trial in trials("hebb_own", 100, preset, **moved)]


def wrong_pixels(preset=None, **moved):
    """A row for each student, and a column for each letter."""
    values = Trial("hebb_memory", preset, **moved).values
    count, damage = values["letters"], (values["flipped"], values["cut"])
    return np.array([(recall(count, *damage, s)[-1] != LETTERS[:count]).sum(1) for s in SEEDS])


def test_the_exercises_example_is_right():
    update = exercises()["hebb_update"].reference
    assert list(update(np.array([1, 2, -1]), np.array([1, 2]), -1, 0.5)) == [0.5, 1.5, -2]


@pytest.mark.parametrize("eta", [0.01, 0.1, 1])
def test_with_no_teacher_every_step_makes_w_longer_and_the_neuron_surer(eta):
    for run in own(eta=eta):
        assert np.all(np.diff(run.lengths) > 0)
        assert all(step.y * (step.weights @ step.x) > abs(step.net) for step in run.steps)


@pytest.mark.parametrize(("start", "tilt"), [(100, 30), (0, 90), (250, 135), (45, 0)])
def test_w_turns_to_the_first_principal_component_and_ignores_the_labels(start, tilt):
    for run in own(start=start, tilt=tilt):
        component = np.linalg.svd(run.X)[2][0]
        assert abs(component @ run.weights[-1]) / run.lengths[-1] > np.cos(np.radians(5))
        assert 9 <= run.agreeing(-1) <= 11


@pytest.mark.parametrize(
    ("preset", "length", "angles"),
    [("lesson02.slow", 1.8, (25, 45)), ("lesson02.runaway", 115, (0, 5))],
)
def test_the_final_lengths_and_angles_are_the_model_answers(preset, length, angles):
    runs = own(preset)
    assert np.median([run.lengths[-1] for run in runs]) == pytest.approx(length, rel=0.05)
    assert all(angles[0] <= run.angles[-1] < angles[1] for run in runs)
    assert all(9 <= run.agreeing(-1) <= 11 for run in runs)


def test_a_large_eta_makes_the_early_steps_jerky():
    for gentle, jerky in zip(own(eta=0.01), own(eta=1), strict=True):
        assert np.abs(np.diff(gentle.angles)).max() < 2 < 10 < np.abs(np.diff(jerky.angles)).max()


def test_a_boundary_with_every_label_right_is_given_up():
    assert {(run.agreeing(0), run.agreeing(-1)) for run in own("lesson02.unlearns")} == {(20, 10)}


@pytest.mark.parametrize(
    ("preset", "w", "right"),
    [
        ("lesson02.learns_and", "(−2, 2, 2)", "4/4"),
        ("lesson02.fails_binary", "(1, 1, 1)", "1/4"),
        ("lesson02.fails_mixed", "(−2, 0, 0)", "3/4"),
        ("lesson02.cancels", "(0, 0, 0)", "2/4"),
    ],
)
def test_with_a_teacher_each_preset_ends_at_the_lessons_weights(preset, w, right):
    assert Trial("hebb_targets", preset).columns == {"w": w, "Rows right": right}


def test_the_working_shows_the_numbers_of_the_step():
    assert Trial("hebb_targets", eta=0.5, step=2).working == [
        "Δw = η · y · x = 0.5 × (−1) × (1, −1, 1) = (−0.5, 0.5, −0.5)",
        "w ← (−0.5, 0.5, 0.5) + (−0.5, 0.5, −0.5) = (−1, 1, 0)",
    ]


@pytest.mark.parametrize("gate", ["and", "or", "nand", "xor"])
@pytest.mark.parametrize("coding", ["bipolar", "mixed", "binary"])
def test_eta_and_epochs_only_scale_the_tallies(gate, coding):
    plain = Trial("hebb_targets", gate=gate, coding=coding).result
    tallies = plain.y @ np.column_stack([np.ones(4), plain.X])
    for eta, epochs in product((0.05, 0.35, 1), (1, 3, 5)):
        run = Trial("hebb_targets", gate=gate, coding=coding, eta=eta, epochs=epochs).result
        w, outputs = run.at(4 * epochs)
        assert w == pytest.approx(eta * epochs * tallies)
        assert np.array_equal(outputs, plain.at(4)[1])


def test_the_net_input_of_the_memory_is_signal_plus_crosstalk():
    letters, copy = LETTERS[:4], recall(4, 20, 0, SEEDS[0])[0][0]
    overlaps = (letters @ copy)[:, None] - letters * copy  # without pixel j itself
    assert np.array_equal(copy @ store(letters), np.sum(letters * overlaps, axis=0))
    assert set(overlaps[0]) == {59, 61}


def test_the_panel_starts_before_recall_and_ends_with_the_letters_restored():
    assert Trial("hebb_memory").columns["Wrong pixels per letter"] == "20.0"
    last = Trial("hebb_memory", step=END)
    assert (last.values["step"], last.columns["Letters exactly right"]) == (PASSES, "4/4")
    assert not wrong_pixels().any()


def test_recall_nearly_always_survives_the_loss_of_half_the_weights():
    assert np.mean(wrong_pixels("lesson02.half_cut").any(axis=1)) < 0.05


@pytest.mark.parametrize(("cut", "low", "high"), [(70, 0.1, 1), (80, 1, 5), (95, 27, 36)])
def test_deeper_cuts_cost_the_model_answers_pixels(cut, low, high):
    assert low < wrong_pixels(cut=cut).mean() < high


def test_the_curve_is_flat_for_a_long_way_and_then_rises():
    for trial in trials("hebb_memory", 40):
        *flat, at_80, at_90, at_95 = trial.result[1]
        assert max(flat) < 2 and at_80 < at_90 < at_95


def test_85_flips_give_the_negative_and_50_nothing_useful():
    assert np.all(wrong_pixels("lesson02.negative") == PIXELS)
    assert wrong_pixels(flipped=50).mean() == pytest.approx(50, abs=3)


def test_five_letters_fit_and_h_then_spoils_n():
    assert not wrong_pixels(letters=5, flipped=0).any()
    spoilt = wrong_pixels(letters=6, flipped=0).any(axis=0)
    assert [NAMES[k] for k in np.flatnonzero(spoilt)] == ["N"]
    assert np.all(np.count_nonzero(wrong_pixels("lesson02.overloaded"), axis=1) > 4)


def test_n_is_most_like_h_and_c_most_like_e():
    nearest = (LETTERS @ LETTERS.T - PIXELS * np.eye(len(LETTERS))).argmax(axis=1)
    assert [NAMES[nearest[NAMES.index(name)]] for name in "NC"] == ["H", "E"]


@pytest.mark.parametrize(("count", "low", "high"), [(14, 0, 0.02), (28, 0.05, 1)])
def test_about_14_random_patterns_fit_with_few_errors(count, low, high):
    shares = []
    for seed in SEEDS[:30]:
        state = patterns = np.random.default_rng(seed).choice([-1.0, 1.0], (count, PIXELS))
        w = store(patterns)
        for _ in range(PASSES):
            state = np.where(state @ w >= 0, 1, -1)
        shares.append(np.mean(state != patterns))
    assert low <= np.mean(shares) < high
