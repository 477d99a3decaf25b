"""The checks of lessons 01 to 03, on solutions as students write them."""

import math

import numpy as np
import pytest

from labkit.course.judging import judge
from labkit.messages import text

ARGUMENTS = {
    "net": "x, w",
    "sigmoid": "nets",
    "hebb_update": "w, x, y, eta",
    "perceptron_update": "w, x, y, eta",
}
HEBB = "x = np.append(1, x)\nif {missing}: y = {output}\nreturn {result}"
PERCEPTRON = "x = np.append(1, x)\nif {test}: return {result}\nreturn w"


def hebb(missing="y is None", output="1 if w @ x >= 0 else -1", result="w + eta * y * x"):
    return "hebb_update", HEBB.format(missing=missing, output=output, result=result)


def perceptron(test="y * (w @ x) <= 0", result="w + 2 * eta * y * x"):
    return "perceptron_update", PERCEPTRON.format(test=test, result=result)


def verdict(name, body):
    cell = {"np": np, "math": math}
    exec(f"def {name}({ARGUMENTS[name]}):\n " + body.replace("\n", "\n "), cell)
    return judge(cell[name])


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("net", "return np.dot(np.r_[1, x], w)"),
        ("net", "return float(w[0] + sum(a * b for a, b in zip(x, w[1:])))"),
        ("net", "s = w[0]\nfor i in range(len(x)): s += w[i + 1] * x[i]\nreturn s"),
        ("net", "x = np.insert(x, 0, 1)\nreturn (w * x).sum()"),
        ("sigmoid", "return 1 / (1 + np.e ** -nets)"),
        ("sigmoid", "return [1 / (1 + math.exp(-net)) for net in nets]"),
        ("sigmoid", "return np.exp(nets) / (1 + np.exp(nets))"),
        ("sigmoid", "return (1 + np.tanh(nets / 2)) / 2"),
        ("sigmoid", "return 1 / (1 + np.exp(-np.clip(nets, -30, 30)))"),
        ("sigmoid", "return np.exp(-np.logaddexp(0, -nets))"),
        hebb(),
        hebb(output="np.where(w @ x < 0, -1, 1)"),
        hebb(missing="y == None", output="np.sign(w @ x) or 1"),
        hebb(result="[w[i] + eta * y * x[i] for i in range(len(w))]"),
        perceptron(),
        perceptron(test="np.sign(w @ x) != y"),
        perceptron(result="list(w + eta * (y - -y) * x)"),
        ("perceptron_update", "x = np.r_[1, x]\nreturn w + 2 * eta * y * x * (y * w @ x <= 0)"),
        (
            "perceptron_update",
            "w = w.copy()\nif y * (w[0] + w[1:] @ x) <= 0:\n"
            " w[0] += 2 * eta * y\n w[1:] += 2 * eta * y * x\nreturn w",
        ),
    ],
)
def test_a_right_solution_passes(name, body):
    found = verdict(name, body)
    assert found.status == "passed", found.message


@pytest.mark.parametrize(
    ("name", "body", "mistake"),
    [
        ("net", "return x @ w[1:]", "lesson01.no_bias"),
        ("net", "return x @ w[1:] - w[0]", "lesson01.bias_subtracted"),
        ("net", "return np.append(x, 1) @ w", "lesson01.bias_last"),
        ("net", "return sum(a * b for a, b in zip(x, w))", "lesson01.weights_shifted"),
        ("net", "return w[0] + sum(a * b for a, b in zip(x, w))", "lesson01.weights_shifted"),
        ("net", "return w[0] + x * w[1:]", "shared.not_summed"),
        ("net", "return np.append(1, x) * w", "shared.not_summed"),
        ("sigmoid", "return 1 / (1 + np.exp(nets))", "lesson01.exponent_sign"),
        ("sigmoid", "return 1 / 1 + np.exp(-nets)", "lesson01.brackets"),
        ("sigmoid", "return 1 / (1 - np.exp(-nets))", "lesson01.minus_in_denominator"),
        ("sigmoid", "return 2 / (1 + np.exp(-2 * nets)) - 1", "lesson01.other_function"),
        ("sigmoid", "return nets > 0", "lesson01.other_function"),
        (*hebb(result="w - eta * y * x"), "shared.wrong_sign"),
        (*hebb(result="w + y * x"), "shared.no_eta"),
        (*hebb(result="eta * y * x"), "shared.change_only"),
        (*hebb(result="w + eta * y * np.r_[0, x[1:]]"), "shared.bias_still"),
        (*hebb(output="np.sign(w @ x)"), "lesson02.sign_of_zero"),
        (*hebb(output="1 if w @ x > 0 else -1"), "lesson02.sign_of_zero"),
        (*hebb(output="1 if w @ x > 0 else 0"), "lesson02.step_output"),
        (*hebb(output="1 if w @ x >= 0 else 0"), "lesson02.step_output"),
        (*hebb(output="w @ x"), "lesson02.no_sgn"),
        (*hebb(output="1 if w[1:] @ x[1:] >= 0 else -1"), "shared.net_without_bias"),
        (*hebb(missing="True"), "lesson02.target_ignored"),
        (*hebb(missing="not y"), "lesson02.zero_target"),
        (*perceptron(result="w - 2 * eta * y * x"), "shared.wrong_sign"),
        (*perceptron(result="w + 2 * y * x"), "shared.no_eta"),
        (*perceptron(result="w + y * x"), "shared.no_eta"),
        (*perceptron(result="w + eta * y * x"), "lesson03.no_two"),
        (*perceptron(result="w + 2 * eta * x"), "lesson03.no_y"),
        (*perceptron(result="w + 2 * eta * y * np.r_[0, x[1:]]"), "shared.bias_still"),
        (*perceptron(test="y * (w[1:] @ x[1:]) <= 0"), "shared.net_without_bias"),
        (*perceptron(test="y * (w @ x) < 0"), "lesson03.boundary"),
        (*perceptron(test="(1 if w @ x >= 0 else -1) != y"), "lesson03.boundary"),
        (*perceptron("True", "w + eta * (y - np.sign(w @ x)) * x"), "lesson03.boundary"),
        (*perceptron(test="True"), "lesson03.always"),
        (*perceptron(test="y * (w @ x) > 0"), "lesson03.when_right"),
        (*perceptron(result="2 * eta * y * x"), "shared.change_only"),
    ],
)
def test_a_wrong_solution_is_told_its_mistake_with_an_example(name, body, mistake):
    found = verdict(name, body)
    assert found.status == "failed"
    advice, example = found.message.split("\n")
    assert advice == text(mistake)
    assert example.startswith(f"For {name}([")


@pytest.mark.parametrize(
    ("name", "body", "mistake"),
    [
        ("net", "return x @ w", "shared.lengths"),
        ("net", "return np.dot(x, w)", "shared.lengths"),
        ("net", "return sum(x * w)", "shared.lengths"),
        ("net", "return sum(x[i] * w[i] for i in range(len(w)))", "shared.lengths"),
        ("sigmoid", "return 1 / (1 + math.exp(-nets))", "lesson01.whole_array"),
        ("sigmoid", "return 1 / (1 + np.exp(-nets)) if nets > -99 else 0", "lesson01.whole_array"),
        ("hebb_update", "return w + eta * y * x", "shared.lengths"),
        (*hebb(missing="False"), "lesson02.no_target"),
        ("perceptron_update", "return w + 2 * eta * y * x * (y * w @ x <= 0)", "shared.lengths"),
        (*perceptron(test="y * w * x <= 0"), "shared.not_summed"),
    ],
)
def test_a_solution_that_raises_is_told_the_likely_cause_and_the_line(name, body, mistake):
    advice, error = verdict(name, body).message.split("\n")
    assert advice == text(mistake)
    assert "stopped at line" in error


@pytest.mark.parametrize(
    ("name", "body", "words"),
    [
        ("net", "return w[0] + w[1] * x[0] + w[2] * x[1]", "For net("),
        (*hebb(result="np.add(w, eta * y * x, out=w)"), "changed its argument number 1"),
        (*hebb(result="(w + eta * y * x)[1:]"), "should have shape (3,)"),
        ("perceptron_update", perceptron()[1].removesuffix("return w"), "returned nothing"),
    ],
)
def test_another_wrong_solution_is_told_what_happened(name, body, words):
    found = verdict(name, body)
    assert found.status == "failed"
    assert words in found.message
