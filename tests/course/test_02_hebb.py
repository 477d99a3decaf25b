"""What lesson 2, its presets and its model answers say about its panels, for many students."""

from functools import cache
from itertools import product

import numpy as np
import pytest
from claims import SEEDS, STUDENTS, Trial, nearly_all, trials
from wording import saying

import labkit as lk
from labkit.course.catalogue import exercises
from labkit.course.lesson02.letters import LETTERS, NAMES, PASSES, PIXELS, recall, store
from labkit.messages import text
from labkit.notebook.panels.experiment import END


@cache
def own(preset=None, **moved):
    return [trial.result for trial in trials("hebb_own", 100, preset, **moved)]


def wrong_pixels(preset=None, **moved):
    """A row for each student, and a column for each letter."""
    values = Trial("hebb_memory", preset, **moved).values
    count, damage = values["letters"], (values["flipped"], values["cut"])
    return np.array([(recall(count, *damage, s)[-1] != LETTERS[:count]).sum(1) for s in STUDENTS])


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


def test_a_small_eta_is_still_turning_when_a_large_one_has_arrived():
    for slow, fast in zip(own(eta=0.01), own(eta=1), strict=True):
        assert fast.angles[-1] < 5 < 25 < slow.angles[-1]


def test_opposite_starts_tell_the_ends_of_the_cloud_apart_and_give_them_opposite_names():
    for one, other in zip(own(start=100, tilt=30), own(start=280), strict=True):
        ends = np.sign(one.X @ (np.cos(np.pi / 6), np.sin(np.pi / 6)))
        agreeing = {np.sum(np.sign(run.X @ run.weights[-1]) == ends) for run in (one, other)}
        assert agreeing == {0, 20}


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
    assert Trial("hebb_targets", preset).columns == {"w": w, text("shared.rows_right"): right}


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
        w, outputs = run.weights_after(4 * epochs), run.outputs_after(4 * epochs)
        assert w == pytest.approx(eta * epochs * tallies)
        assert np.array_equal(outputs, plain.outputs_after(4))


def test_the_rule_fails_on_the_and_of_four_inputs_though_a_neuron_can_do_it():
    X = np.array(list(product((-1, 1), repeat=4)))
    y = X.min(axis=1)
    assert lk.hebb(X, y).weights.tolist() == [-14, 2, 2, 2, 2]
    assert np.array_equal(np.sign(X.sum(axis=1) - 3), y)


def test_the_net_input_of_the_memory_is_signal_plus_crosstalk():
    letters, copy = LETTERS[:4], recall(4, 20, 0, SEEDS[0])[0][0]
    overlaps = (letters @ copy)[:, None] - letters * copy  # without pixel j itself
    assert np.array_equal(copy @ store(letters), np.sum(letters * overlaps, axis=0))
    assert set(overlaps[0]) == {59, 61}


def test_the_panel_starts_before_recall_and_ends_with_the_letters_restored():
    assert Trial("hebb_memory").columns[text("lesson02.wrong")] == "20.0"
    last = Trial("hebb_memory", step=END)
    assert (last.values["step"], last.columns[text("lesson02.exact")]) == (PASSES, "4/4")
    assert not wrong_pixels().any()


def test_with_half_the_weights_cut_hardly_a_pixel_is_wrong():
    nearly_all(wrong_pixels("lesson02.half_cut").mean(axis=1) < 2)


def mean_wrong(seed, cut):
    """Over the panel's four letters with 20 pixels flipped, and over five seeds."""
    ends = [recall(4, 20, cut, seed + trial)[-1] for trial in range(5)]
    return PIXELS * np.mean(ends != LETTERS[:4])


def test_the_errors_stay_few_until_most_weights_are_cut_and_then_rise():
    cuts = (0, 20, 40, 60, 70, 80, 90, 95)
    curves = [[mean_wrong(seed, cut) for cut in cuts] for seed in STUDENTS]
    nearly_all(max(flat) < 2 and at_80 < at_90 < at_95 for *flat, at_80, at_90, at_95 in curves)


def test_85_flips_give_the_negative_and_50_nothing_useful():
    assert np.all(wrong_pixels("lesson02.negative") == PIXELS)
    nearly_all(abs(wrong_pixels(flipped=50).mean(axis=1) - 50) < 25)


def test_half_an_x_comes_back_whole():
    trial = Trial("hebb_memory", "lesson02.clean", painted=[(p, -1) for p in range(50, PIXELS)])
    assert trial.working[0].endswith("M_{X} = 48, M_{L} = −22, M_{P} = 4, M_{Z} = 8")
    assert saying("lesson02.memory", first=text("lesson02.letter", letter="X")).search(trial.words)


def test_a_new_shape_ends_as_the_letter_that_clearly_overlaps_most_or_else_as_a_mixture():
    rng, said = np.random.default_rng(0), set()
    kinds = "lesson02.letter", "lesson02.negative_of", "lesson02.mixture"
    for _ in range(200):
        shape = -np.ones((10, 10))
        shape[(row := rng.integers(9)) : row + 2, rng.integers(4) :] = 1
        shape[rng.integers(4) :, (column := rng.integers(9)) : column + 2] = 1
        words = Trial("hebb_memory", "shared.blank", painted=list(enumerate(shape.flat))).words
        overlaps = LETTERS[:4] @ shape.ravel()
        *others, best = np.argsort(abs(overlaps))
        if abs(overlaps[best]) > abs(overlaps[others]).sum() + 4:
            key = "lesson02.letter" if overlaps[best] > 0 else "lesson02.negative_of"
            assert saying("lesson02.memory", first=text(key, letter=NAMES[best])).search(words)
        said |= {kind for kind in kinds if saying(kind).search(words)}
    assert len(said) == 3


def test_five_letters_fit_and_h_then_spoils_n():
    assert not wrong_pixels(letters=5, flipped=0).any()
    spoilt = wrong_pixels(letters=6, flipped=0).any(axis=0)
    assert [NAMES[k] for k in np.flatnonzero(spoilt)] == ["N"]
    assert np.all(np.count_nonzero(wrong_pixels("lesson02.overloaded"), axis=1) > 4)


def test_n_is_most_like_h():
    nearest = (LETTERS @ LETTERS.T - PIXELS * np.eye(len(LETTERS))).argmax(axis=1)
    assert NAMES[nearest[NAMES.index("N")]] == "H"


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
