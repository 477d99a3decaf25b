"""The checks of lessons 01 to 04, on solutions as students write them."""

import math
import re

import numpy as np
import pytest
from scipy.special import expit
from wording import saying

from labkit.course.judging import judge
from labkit.messages import text

ARGUMENTS = {
    "net": "x, w",
    "sigmoid": "nets",
    "hebb_update": "w, x, y, eta",
    "perceptron_update": "w, x, y, eta",
    "forward": "X, weights",
}
FORWARD_BY_LOOPS = """rows = []
for x in X:
 for W in weights:
  x = [f(W[0, j] + sum(W[i + 1, j] * x[i] for i in range(len(x)))) for j in range(W.shape[1])]
 rows.append(x)
return rows"""
HEBB = "x = np.append(1, x)\nif {missing}: y = {output}\nreturn {result}"
PERCEPTRON = "x = np.append(1, x)\nif {test}: return {result}\nreturn w"


def hebb(missing="y is None", output="1 if w @ x >= 0 else -1", result="w + eta * y * x"):
    return "hebb_update", HEBB.format(missing=missing, output=output, result=result)


def perceptron(test="y * (w @ x) <= 0", result="w + 2 * eta * y * x"):
    return "perceptron_update", PERCEPTRON.format(test=test, result=result)


def layers(step, result="O", matrices="weights"):
    return "forward", f"O = X\nfor W in {matrices}:\n O = {step}\nreturn {result}"


def verdict(name, body):
    cell = {"np": np, "math": math, "expit": expit, "f": expit}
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
        ("sigmoid", "return 1 / (1 + np.exp(-np.clip(nets, -10, 10)))"),
        ("sigmoid", "return 1 / (1 + np.exp(-nets.clip(-500, 500)))"),
        ("sigmoid", "return np.clip(1 / (1 + np.exp(-nets)), 1e-7, 1 - 1e-7)"),
        ("sigmoid", "return 1 / (1 + np.exp(-nets) + 1e-8)"),
        ("sigmoid", "e = np.exp(-abs(nets))\nreturn np.where(nets >= 0, 1, e) / (1 + e)"),
        ("sigmoid", "return expit(nets).astype(np.float32)"),
        ("sigmoid", "return tuple(map(expit, nets))"),
        ("sigmoid", "for i, net in enumerate(nets): nets[i] = expit(net)\nreturn nets"),
        ("net", "return np.array([1, *x]) @ w"),
        ("net", "x *= w[1:]\nreturn w[0] + x.sum()"),
        ("net", "x = [1] + list(x)\nreturn math.fsum(a * b for a, b in zip(x, w))"),
        hebb(result="np.add(w, eta * y * x, out=w)"),
        (
            "hebb_update",
            "if y is None: y = -1 if w[0] + w[1:] @ x < 0 else 1\nw[0] += eta * y\n"
            "for i, value in enumerate(x): w[i + 1] += eta * y * value\nreturn w",
        ),
        ("perceptron_update", "x = np.r_[1, x]\nif y * w @ x <= 0: w += 2 * eta * y * x\nreturn w"),
        layers("f(np.clip(O @ W[1:] + W[0], -10, 10))"),
        layers("f(O @ W[1:] + W[0])", "O.tolist()"),
        ("forward", "while weights:\n W = weights.pop(0)\n X = f(X @ W[1:] + W[0])\nreturn X"),
        layers("f(O @ W[1:] + W[0])"),
        layers("f(np.hstack([np.ones((len(O), 1)), O]) @ W)"),
        layers("f(W.T @ np.insert(O, 0, 1, axis=1).T).T"),
        layers("0.5 + 0.5 * np.tanh((O.dot(W[1:]) + W[:1]) / 2)"),
        ("forward", FORWARD_BY_LOOPS),
        (
            "forward",
            "W, *rest = weights\nO = f(X @ W[1:] + W[0])\nreturn forward(O, rest) if rest else O",
        ),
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
        (*hebb(result="np.subtract(w, eta * y * x, out=w)"), "shared.wrong_sign"),
        (*layers("f(O @ W[1:])"), "lesson04.no_bias"),
        (*layers("f(O @ W[1:] - W[0])"), "lesson04.bias_sign"),
        (*layers("f(np.c_[O, np.ones(len(O))] @ W)"), "lesson04.bias_last"),
        (*layers("f(O @ W[1:].T + W[0])"), "lesson04.transposed"),
        (*layers("1 / (1 + np.exp(O @ W[1:] + W[0]))"), "lesson04.exp_sign"),
        (*layers("1 / (1 + np.exp(-O @ W[1:] + W[0]))"), "lesson04.bias_sign"),
        (*layers("O @ W[1:] + W[0]"), "lesson04.no_f"),
        (*layers("O @ W[1:] + W[0]", "f(O)"), "lesson04.f_once"),
        (
            *layers("(O @ W[1:] + W[0]) if W is weights[-1] else f(O @ W[1:] + W[0])"),
            "lesson04.no_last_f",
        ),
        (*layers("f(X @ W[1:] + W[0])"), "lesson04.not_chained"),
        ("forward", "for W in weights:\n return f(X @ W[1:] + W[0])", "lesson04.first_only"),
        (*layers("f(O @ W[1:] + W[0])", matrices="weights[0], weights[1]"), "lesson04.two_only"),
    ],
)
def test_a_wrong_solution_is_told_its_mistake_with_an_example(name, body, mistake):
    found = verdict(name, body)
    assert found.status == "failed"
    advice, example = found.message.split("\n")
    assert advice == text(mistake)
    assert example.startswith(f"For {name}(")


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
        (*layers("f(O @ W)"), "lesson04.shapes"),
    ],
)
def test_a_solution_that_raises_is_told_the_likely_cause_and_the_line(name, body, mistake):
    advice, error = verdict(name, body).message.split("\n")
    assert advice == text(mistake)
    assert saying("checks.raised").search(error) and saying("checks.in_this_cell").search(error)


@pytest.mark.parametrize(
    ("name", "body", "words"),
    [
        ("net", "return w[0] + w[1] * x[0] + w[2] * x[1]", re.compile(r"For net\(")),
        ("sigmoid", "return f(np.clip(nets, -5, 5))", re.compile(r"For sigmoid\(")),
        ("sigmoid", "return 1 / (1 + 2.7 ** -nets)", re.compile(r"For sigmoid\(")),
        (*layers("f(O @ W[1:] + W[0])", "O[0]"), saying("checks.wrong_shape")),
        (*hebb(result="(w + eta * y * x)[1:]"), saying("checks.wrong_shape", expected=(3,))),
        ("perceptron_update", perceptron()[1].removesuffix("return w"), saying("checks.no_return")),
    ],
)
def test_another_wrong_solution_is_told_what_happened(name, body, words):
    found = verdict(name, body)
    assert found.status == "failed"
    assert words.search(found.message)
