"""Lesson 09: its derivatives, what it says a student will see, and its exercises' trials.

tests/pytorch runs its listing.
"""

import json
import re
from functools import cache

import numpy as np
import pytest
from claims import STUDENTS, nearly_all
from lesson_code import Lesson
from numpy.testing import assert_allclose
from scipy import special

from labkit.cli import main
from labkit.core import backprop
from labkit.core.neuron import ACTIVATIONS, logistic, with_bias
from labkit.course.judging import judge, known_exercises
from labkit.handout.packing import pack
from labkit.messages import LANGUAGES
from lessons import build

SOURCE = build.LESSONS / "09_beyond.md"
DEFINITIONS = ("imports", "one-neuron", "softmax-function", "decay-functions")
every_language = pytest.mark.parametrize("lang", LANGUAGES)


@pytest.fixture(scope="module")
def lesson():
    return Lesson(SOURCE.stem, *DEFINITIONS, "cross_entropy", "safe_softmax")


def slopes(error, point, step=1e-6):
    """The gradient of `error` at the array `point`, by central differences."""
    found = np.zeros_like(point)
    for index in np.ndindex(point.shape):
        nudge = np.zeros_like(point)
        nudge[index] = step
        found[index] = (error(point + nudge) - error(point - nudge)) / (2 * step)
    return found


def test_the_whole_lesson_is_optional():
    cells = build.notebook(SOURCE, "en").cells
    required = [cell.id for cell in cells if "optional" not in cell.metadata.tags]
    assert required == ["09-setup", "09-checklist"]


@every_language
def test_no_line_of_the_reports_solutions_is_given_away(lang):
    given = "\n".join(cell.source for cell in build.notebook(SOURCE, lang).cells)
    report = (build.LESSONS / "08_lab_report.md").read_text(encoding="utf-8")
    solutions = "".join(code for _, code in build.SOLUTION.findall(report))
    lines = [line.strip() for line in solutions.splitlines() if "=" in line]
    assert lines and not [line for line in lines if line in given]


@pytest.mark.parametrize("y", [[1.0, 0.0, 0.0], [0.1, 0.9, 0.1]], ids=["hard", "soft"])
def test_the_one_line_change_gives_the_reports_network_the_gradient_of_cross_entropy(lesson, y):
    report = Lesson("08_lab_report", "forward_pass")
    line = re.search(r"```python\n(.*)\n```", lesson.sources["entropy"])[1]
    changed, count = re.subn(r"delta_output = .*", line, report.sources["gradients"])
    assert count == 1
    exec(changed, report.names)

    rng = np.random.default_rng(0)
    x, y = rng.normal(size=3), np.array(y)
    w_hidden, w_output = backprop.random_weights((3, 4, 3), -2, 2, rng)

    def error(*weights):
        output = backprop.forward(x, list(weights), [ACTIVATIONS["logistic"]] * 2)[-1]
        return lesson.names["cross_entropy"](output, y)

    g_hidden, g_output = report.names["gradients"](x, y, [w_hidden, w_output])
    assert_allclose(g_hidden, slopes(lambda w: error(w, w_output), w_hidden), atol=1e-8)
    assert_allclose(g_output, slopes(lambda w: error(w_hidden, w), w_output), atol=1e-8)


@pytest.mark.parametrize("net", [-3.0, 0.0, 5.0])
def test_the_neurons_two_deltas_are_the_slopes_of_their_errors(lesson, net):
    names, net, y = lesson.names, np.array([net]), np.zeros(1)
    squared = slopes(lambda net: backprop.error(logistic(net), y), net)
    entropy = slopes(lambda net: names["cross_entropy"](logistic(net), y), net)
    assert_allclose(names["squared_delta"](logistic(net), y), squared, atol=1e-7)
    assert_allclose(names["entropy_delta"](logistic(net), y), entropy, atol=1e-7)


def updates_to_pass_a_half(lesson, delta, eta=1):
    names = lesson.names
    return [np.argmax(names["learn"](names[delta], start, eta) < 0.5) for start in (5, 6, 7)]


def test_the_text_quotes_the_updates_that_each_error_takes(lesson):
    assert updates_to_pass_a_half(lesson, "squared_delta") == [168, 426, 1123]
    assert updates_to_pass_a_half(lesson, "entropy_delta") == [6, 7, 8]
    assert "168, 426 and 1,123" in lesson.sources["worse-start-model"]
    assert "took 168" in lesson.sources["entropy-explained"]


def test_a_fourfold_rate_only_divides_the_squared_errors_times_by_four(lesson):
    usual, fourfold = (updates_to_pass_a_half(lesson, "squared_delta", eta) for eta in (1, 4))
    assert_allclose(np.divide(usual, fourfold), 4, rtol=0.05)


def test_the_squared_errors_delta_peaks_near_0_15_and_leaves_the_output_near_1(lesson):
    delta = lesson.names["squared_delta"]
    assert delta(np.linspace(0, 1, 1000), 0).max() == pytest.approx(0.15, abs=0.005)
    assert lesson.names["learn"](delta, 5)[110] > 0.97


def test_both_softmax_functions_agree_with_scipy(lesson):
    nets = np.random.default_rng(0).normal(0, 3, (5, 4))
    assert_allclose(lesson.names["softmax"](nets), special.softmax(nets, axis=1))
    for net in [*nets, *(nets + 1000), *(nets - 1000)]:
        assert_allclose(lesson.names["safe_softmax"](net), special.softmax(net))


def test_the_decayed_gradient_is_that_of_the_softmax_error_with_its_penalty(lesson):
    rng = np.random.default_rng(0)
    X, Y, w = rng.normal(size=(6, 4)), np.eye(3)[[0, 1, 2, 2, 1, 0]], rng.normal(size=(5, 3))

    def error(w):
        each = -np.sum(Y * special.log_softmax(with_bias(X) @ w, axis=1), axis=1)
        return each.mean() + 0.3 / 2 * np.sum(w[1:] ** 2)

    assert_allclose(lesson.names["decayed_gradient"](X, Y, w, 0.3), slopes(error, w), atol=1e-8)


def test_softmax_applied_twice_leaves_an_error_of_0_55(lesson):
    softmax = lesson.names["softmax"]
    nets = np.random.default_rng(0).normal(0, 10, (1000, 3))
    assert -np.log(softmax(softmax(nets))[:, 0].max()) == pytest.approx(0.55, abs=0.005)


@cache
def error_rates(spoil_labels):
    """The values of λ, and the training and the held-out rates with a row for each student."""
    training, held_out = [], []
    for seed in STUDENTS:
        lesson = Lesson(SOURCE.stem, *DEFINITIONS, seed=seed)
        code = lesson.sources["decay-trial"].replace("= True", f"= {spoil_labels}")
        exec(code, lesson.names)
        training.append(lesson.names["training_rates"])
        held_out.append(lesson.names["held_out_rates"])
    return np.array(lesson.names["decays"]), np.array(training), np.array(held_out)


def test_a_fifth_of_180_labels_are_spoilt_and_1617_samples_are_held_out():
    names = Lesson(SOURCE.stem, *DEFINITIONS, "decay-trial").names
    assert (len(names["training"]), len(names["held_out"])) == (180, 1617)
    assert np.sum(names["labels"] != names["training"].y) == 36


@pytest.mark.slow
def test_a_moderate_decay_halves_the_held_out_error_rate_and_a_large_one_underfits():
    decays, training, held_out = error_rates(spoil_labels=True)
    chosen, best = decays[held_out.argmin(axis=1)], held_out.min(axis=1)
    nearly_all(training[:, 0] == training.min(axis=1))
    nearly_all(training[:, 0] < 10)  # so most of the wrong 20% were learnt
    nearly_all((chosen >= 0.01) & (chosen <= 0.1))
    nearly_all(training[np.arange(len(best)), held_out.argmin(axis=1)] > best)
    nearly_all(best < 0.6 * held_out[:, 0])
    nearly_all((training[:, -1] > 30) & (held_out[:, -1] > 30))
    assert np.median(best / held_out[:, 0]) < 0.5
    assert np.median(held_out[:, 0]) == pytest.approx(31, abs=1)
    assert np.median(best) == pytest.approx(13, abs=1)


@pytest.mark.slow
def test_decay_gains_little_when_the_labels_are_true():
    _, _, held_out = error_rates(spoil_labels=False)
    nearly_all(held_out[:, 0] - held_out.min(axis=1) < 2)
    assert np.median(held_out[:, 0]) == pytest.approx(7, abs=1)


def test_the_core_and_the_reports_solution_give_the_gradient_under_the_listing(lesson, capsys):
    shown = re.search(r"(?s)```text\n(.*?)```", lesson.sources["listing"])[1]
    names = Lesson(SOURCE.stem, "imports", "same-gradient").names
    assert capsys.readouterr().out == shown
    gradients = Lesson("08_lab_report", "forward_pass", "gradients").names["gradients"]
    assert_allclose(gradients(names["x"], names["y"], names["weights"])[0], names["g_hidden"])


@pytest.mark.parametrize(
    ("name", "mistaken"),
    [
        ("cross_entropy", lambda o, y: np.sum(y * np.log(o) + (1 - y) * np.log(1 - o))),
        ("cross_entropy", lambda o, y: -np.mean(y * np.log(o) + (1 - y) * np.log(1 - o))),
        ("cross_entropy", lambda o, y: -np.sum(y * np.log(o))),
        ("safe_softmax", lambda net: np.exp(net) / np.exp(net).sum()),
        ("safe_softmax", lambda net: np.exp(net - net.min()) / np.exp(net - net.min()).sum()),
        ("safe_softmax", lambda net: np.exp(net - net.mean()) / np.exp(net - net.mean()).sum()),
    ],
    ids=["sign", "mean", "one term", "no shift", "shift by the least", "shift by the mean"],
)
def test_the_trials_catch_a_likely_mistake(name, mistaken):
    known = known_exercises(build.notebook(SOURCE, "en").metadata)
    assert judge(mistaken, name, known).status == "failed"


@pytest.mark.slow
@pytest.mark.parametrize("edited", [False, True], ids=["untouched", "edited"])
@pytest.mark.parametrize("options", [["--teacher"], []], ids=["teacher's copy", "students' copy"])
def test_pack_stores_the_same_trials_as_the_build(tmp_path, options, edited):
    """Only a lesson whose code was edited is run, and only the teacher's copy has solutions."""
    assert main(["init", str(tmp_path), "--lang", "en", *options]) == 0
    for path in tmp_path.glob("0[13-8]_*.ipynb"):
        path.unlink()
    required = "weights = { experiments = 0, exercises = 0, answers = 1 }\n[notebooks.02_hebb]\n"
    (tmp_path / "required.toml").write_text(f"edition = {build.EDITION}\n{required}", "utf-8")
    path = tmp_path / "09_beyond.ipynb"
    if edited:
        path.write_bytes(path.read_bytes().replace(b"start = 5", b"start = 6"))

    packed = json.loads(pack(tmp_path).course[path.name])["metadata"]["labkit"]
    built = build.notebook(SOURCE, "en").metadata.labkit.trials
    assert list(built) == ["cross_entropy", "safe_softmax"]
    assert packed.get("trials") == built
