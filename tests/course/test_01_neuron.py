"""What lesson 1, its presets and its model answers say about its panels."""

from itertools import product

import numpy as np
import pytest
from claims import Trial
from scipy.special import expit
from wording import saying

from labkit.course.lesson01 import gain
from labkit.messages import text

POINTS = [{"x1": x1 / 2, "x2": x2 / 2} for x1, x2 in product(range(-5, 6), repeat=2)]


def nets_and_outputs(preset=None, **weights):
    columns = [Trial("neuron_line", preset, **weights, **point).columns for point in POINTS]
    return np.array([[float(c[k].replace("−", "-")) for c in columns] for k in ("net", "O")])


def rows_right(gate, w1, w2, theta):
    return Trial("gates", gate=gate, w1=w1, w2=w2, theta=theta).result.rows_right


def test_the_panel_starts_at_the_exercises_example():
    trial = Trial("neuron_line")
    assert trial.working[0].endswith("= (−1) × 1 + 1 × 2 + 1.5 × 1 = 2.5")
    assert trial.columns == {"net": "2.5", "O": "1"}


def test_doubling_everything_doubles_net_and_changes_no_output():
    (net, output), doubled = nets_and_outputs(), nets_and_outputs("lesson01.doubled")
    assert np.array_equal(doubled, [2 * net, output])


def test_negating_everything_flips_every_output_off_the_line():
    (net, output), (_, negated) = nets_and_outputs(), nets_and_outputs("lesson01.negated")
    assert np.any(net == 0)
    assert np.array_equal(negated, np.where(net == 0, 1, -output))


def test_a_larger_threshold_slides_the_line_in_the_arrows_direction():
    arrow = np.array([1, 1.5])
    for theta, length in (0, 0), (1.3, 0.4), (2.6, 0.8):
        x1, x2 = length * arrow
        words = Trial("neuron_line", theta=theta, x1=x1, x2=x2).words
        assert saying("lesson01.on_line").search(words)


def test_the_model_answers_weights_fire_exactly_on_and_above_the_asked_line():
    _, output = nets_and_outputs(w1=-1, w2=1, theta=1)
    assert list(output > 0) == [point["x2"] >= point["x1"] + 1 for point in POINTS]


def test_an_arrow_twice_as_long_halves_the_lines_distance_from_the_origin():
    assert Trial("neuron_line", w1=-1, w2=1, theta=1).words.endswith("origin is 0.71.")
    assert Trial("neuron_line", w1=-2, w2=2, theta=1).words.endswith("origin is 0.35.")


def test_the_distances_in_the_words_are_those_of_a_3_4_5_triangle():
    words = Trial("neuron_line", w1=0.3, w2=0.4, theta=1, x1=-1.5, x2=-2).words
    assert words == text("lesson01.rests", point=4.5, origin=2)
    assert Trial("neuron_line", "lesson01.no_threshold").words.endswith("origin is 0.")
    assert saying("lesson01.no_line").search(Trial("neuron_line", w1=0, w2=0).words)


def test_a_point_that_is_on_the_line_on_paper_is_on_it_in_the_panel():
    assert saying("lesson01.on_line").search(Trial("neuron_line", "lesson01.on_the_line").words)
    tenths = Trial("neuron_line", w1=0.1, w2=0.7, theta=0.8, x1=1, x2=1)
    assert tenths.columns == {"net": "0", "O": "1"}


def test_at_zero_sgn_and_step_differ_and_the_sigmoids_are_steepest():
    assert Trial("activations", "lesson01.at_zero").result == {
        "sgn": (1, 0),
        "step": (0, 0),
        "logistic": (0.5, 0.25),
        "tanh": (0, 1),
    }


@pytest.mark.parametrize(("name", "f"), [("logistic", expit), ("tanh", np.tanh)])
def test_the_slopes_agree_with_finite_differences(name, f):
    for net in np.linspace(-6, 6, 25):
        expected = f(net), (f(net + 1e-5) - f(net - 1e-5)) / 2e-5
        assert Trial("activations", net=net).result[name] == pytest.approx(expected, abs=1e-9)


def test_at_a_net_input_of_5_less_than_3_percent_of_the_logistics_slope_is_left():
    trial = Trial("activations", "lesson01.saturation")
    assert trial.values["net"] == 5
    assert trial.columns["logistic f′"].startswith("0.0066")
    assert saying("lesson01.activations", share=2.66).fullmatch(trial.words)


def test_the_neuron_that_is_less_wrong_is_corrected_19_times_faster():
    (mild, steep), (bad, flat) = (Trial("activations", net=n).result["logistic"] for n in (0, 5))
    assert (mild * steep, round(bad, 3), round(bad * flat, 4)) == (0.125, 0.993, 0.0066)
    assert round(mild * steep / (bad * flat)) == 19


def test_the_working_never_rounds_a_saturated_output_to_its_limit():
    assert Trial("activations", net=-6).working[1].endswith("1 − (−0.999988)² = 0.000025")


def test_the_gains_that_the_lesson_asks_for_are_those_of_the_model_answer():
    found = {g: Trial("gain", gain=g).result for g in gain.Demo.knobs[0].stops}
    assert max(g for g in found if found[g].gap <= 0.01) == 0.3
    assert min(g for g in found if found[g].saturated > 0.9) == 20
    assert found[0.3].gap == pytest.approx(0.6**3 / 48, rel=0.05)  # the series' cubic term
    assert round(100 * found[20].saturated) == 93


def test_the_gain_presets_show_a_line_and_a_threshold():
    assert Trial("gain", "lesson01.nearly_linear").result.gap < 0.002
    assert Trial("gain", "lesson01.nearly_threshold").result.saturated > 0.95


@pytest.mark.parametrize("g", [1, 5, 10, 50])
def test_tanh_needs_half_the_gain_to_saturate(g):
    tanh, logistic = Trial("gain", gain=g, activation="tanh"), Trial("gain", gain=2 * g)
    assert tanh.result.saturated == logistic.result.saturated > 0


@pytest.mark.parametrize("g", [0.1, 2, 100])
def test_the_half_way_point_stays_at_the_threshold(g):
    outputs = Trial("gain", gain=g, theta=0.7).result.outputs
    assert np.interp(0.7, gain.INPUTS, outputs) == pytest.approx(0.5)


def test_the_model_answers_gates_work_and_only_for_their_own_table():
    weights = {"and": (1, 1, 1.5), "or": (1, 1, 0.5), "nand": (-1, -1, -1.5)}
    for gate, built in product(weights, repeat=2):
        assert (rows_right(gate, *weights[built]) == 4) == (gate == built)
    words = Trial("gates", w1=1, w2=1, theta=1.5).words
    assert saying("lesson01.gate_built", room=0.35).fullmatch(words)


def test_any_and_becomes_or_by_a_lower_threshold_and_nand_by_a_change_of_signs():
    weights, thresholds = (0.5, 1, 2, 3), np.arange(0.25, 3, 0.5)  # no line touches a corner
    settings = product(weights, weights, thresholds)
    ands = [setting for setting in settings if rows_right("and", *setting) == 4]
    assert len(ands) > 5
    for w1, w2, theta in ands:
        assert any(rows_right("or", w1, w2, lower) == 4 for lower in thresholds[thresholds < theta])
        assert rows_right("nand", -w1, -w2, -theta) == 4


def test_the_student_has_to_build_each_gate():
    assert all(Trial("gates", gate=gate).result.rows_right < 4 for gate in ("and", "or", "nand"))


def test_at_most_three_rows_of_xor_are_right():
    settings = product(np.linspace(-3, 3, 13), repeat=3)
    assert max(rows_right("xor", *weights) for weights in settings) == 3
    assert Trial("gates", "lesson01.near_xor").result.rows_right == 3
