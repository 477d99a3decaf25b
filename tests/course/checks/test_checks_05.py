"""The checks of lesson 05, on solutions as students write them."""

import re
from dataclasses import replace

import numpy as np
import pytest
from wording import saying

from labkit.course.catalogue import exercises
from labkit.course.judging import judge
from labkit.messages import text
from labkit.notebook.exercises.checking import assess

SIGNATURES = {
    "column_sums": "x, w",
    "scaled_row_sums": "a, M, v",
    "product_table": "a, b",
    "output_delta": "o, y",
    "hidden_delta": "o, w_next, delta_next",
    "weight_change": "o_in, delta, previous, eta, alpha",
}
CHANGE_BY_LOOPS = """change = {}
for i in range(len(o_in)):
 for j in range(len(delta)):
  change[i, j] = -eta * delta[j] * o_in[i] + alpha * previous[i, j]
return change"""


def columns(formula):
    return "column_sums", f"return {formula}"


def rows(formula):
    return "scaled_row_sums", f"return {formula}"


def table(formula):
    return "product_table", f"return {formula}"


def output(formula):
    return "output_delta", f"return {formula}"


def hidden(formula):
    return "hidden_delta", f"w, d = w_next, delta_next\nreturn {formula}"


def change(formula):
    return "weight_change", f"g = np.outer(o_in, delta)\nreturn {formula}"


def written(name, body):
    lines = [f"def {name}({SIGNATURES[name]}):", *body.split("\n")]
    cell = {"np": np, "f": lambda net: 1 / (1 + np.exp(-net))}
    exec("\n ".join(lines), cell)
    return cell[name]


def judged(name, body):
    return judge(written(name, body))


RIGHT = [
    columns("np.append(0, x) @ w"),
    columns("[sum(x[i] * w[i + 1, j] for i in range(len(x))) for j in range(len(w[0]))]"),
    rows("M @ v * a"),
    rows("[a[i] * sum(M[i, j] * v[j] for j in range(len(v))) for i in range(len(a))]"),
    table("a[:, None] * np.append(1, b)"),
    table("[[p * q for q in [1, *b]] for p in a]"),
    output("-(y - o) * (o - o**2)"),
    output("[(a - b) * a * (1 - a) for a, b in zip(o, y)]"),
    output("np.diag(o * (1 - o)) @ (o - y)"),
    hidden("(d @ w[1:].T) * o * (1 - o)"),
    hidden("(w @ d)[1:] * o * (1 - o)"),
    hidden("[o[j] * (1 - o[j]) * sum(w[j + 1] * d) for j in range(len(o))]"),
    change("alpha * previous - eta * g"),
    change("alpha * previous - eta * o_in[:, None] * delta"),
    ("weight_change", CHANGE_BY_LOOPS.format("np.zeros_like(previous)")),
    ("output_delta", "s = o * (1 - o)\no -= y\nreturn o * s"),
    ("weight_change", CHANGE_BY_LOOPS.format("previous")),
    (
        "weight_change",
        "previous *= alpha\nprevious -= eta * np.outer(o_in, delta)\nreturn previous",
    ),
    change("[[alpha * p - eta * s for p, s in zip(*rows)] for rows in zip(previous, g)]"),
]
NAMED = [
    (*columns("x @ w"), "lesson05.columns_shapes"),
    (*columns("np.append(1, x) @ w"), "lesson05.row_0_added"),
    (*columns("x @ w[:-1]"), "lesson05.last_row_dropped"),
    (*columns("w[1:] @ x"), "lesson05.along_rows"),
    (*columns("x * w[1:]"), "lesson05.not_summed"),
    (*rows("a * M @ v"), "lesson05.sum_first"),
    (*rows("a * v @ M.T"), "lesson05.sum_first"),
    (*rows("a * (v @ M)"), "lesson05.down_columns"),
    (*rows("a * (M * v)"), "lesson05.not_summed"),
    (*rows("M @ v"), "lesson05.not_scaled"),
    (*rows("a @ (M @ v)"), "lesson05.summed_twice"),
    (*rows("a * (M @ np.append(1, v))"), "lesson05.rows_shapes"),
    (*table("a * np.append(1, b)"), "lesson05.every_pair"),
    (*table("a @ np.append(1, b)"), "lesson05.every_pair"),
    (*table("np.outer(a, b)"), "lesson05.no_column_0"),
    (*table("np.outer(a, np.append(b, 1))"), "lesson05.one_last"),
    (*table("np.outer(a, [1] + b)"), "lesson05.one_added"),
    (*table("np.outer(np.append(1, a), b)"), "lesson05.one_before_a"),
    (*table("np.outer(np.append(1, b), a)"), "lesson05.table_transposed"),
    (*output("(y - o) * o * (1 - o)"), "lesson05.delta_sign"),
    (*output("o - y"), "lesson05.no_slope"),
    (*output("y - o"), "lesson05.sign_and_slope"),
    (*output("(o - y) * f(o) * (1 - f(o))"), "lesson05.f_twice"),
    (*output("(o - y) * (1 - o * o)"), "lesson05.tanh_slope"),
    (*output("(o - y) * y * (1 - y)"), "lesson05.slope_of_target"),
    (*hidden("-o * (1 - o) * (w[1:] @ d)"), "lesson05.hidden_sign"),
    (*hidden("o * (1 - o) * (w @ d)"), "lesson05.hidden_shapes"),
    (*hidden("w[1:] @ d"), "lesson05.no_slope"),
    (*hidden("f(o) * (1 - f(o)) * (w[1:] @ d)"), "lesson05.f_twice"),
    (*hidden("(1 - o**2) * (w[1:] @ d)"), "lesson05.tanh_slope"),
    (*hidden("[o[j] * (1 - o[j]) * sum(w[j] * d) for j in range(len(o))]"), "lesson05.bias_row"),
    (*hidden("o * (1 - o) * (w[1:].T @ d)"), "lesson05.hidden_transposed"),
    (*hidden("o * (1 - o) * sum(d)"), "lesson05.no_weights"),
    (*hidden("o * (1 - o) * w[1:] @ d"), "lesson05.brackets"),
    (*hidden("o * (1 - o) * d @ w[1:].T"), "lesson05.brackets"),
    (*hidden("o * (1 - o) * w @ d"), "lesson05.brackets"),
    (*change("eta * g + alpha * previous"), "lesson05.uphill"),
    (*change("-eta * g"), "lesson05.no_momentum"),
    (*change("-(eta * g + alpha * previous)"), "lesson05.momentum_sign"),
    (*change("-g + alpha * previous"), "lesson05.no_eta"),
    (*change("-eta * g + previous"), "lesson05.no_alpha"),
    (*change("-(1 - alpha) * eta * g + alpha * previous"), "lesson05.averaged"),
    (*change("-eta * np.outer(delta, o_in) + alpha * previous"), "lesson05.outer_order"),
    (*change("-eta * delta * o_in + alpha * previous"), "lesson05.not_outer"),
    (*change("-eta * np.vstack([0 * delta, g[1:]]) + alpha * previous"), "lesson05.bias_still"),
]


@pytest.mark.parametrize(("name", "body"), RIGHT)
def test_loops_and_matrices_pass_alike(name, body):
    verdict = judged(name, body)
    assert verdict.status == "passed", verdict.message


@pytest.mark.parametrize(("name", "body", "key"), NAMED)
def test_a_likely_mistake_is_named(name, body, key):
    verdict = judged(name, body)
    assert (verdict.status, verdict.message.splitlines()[0]) == ("failed", text(key))


@pytest.mark.parametrize(
    ("hidden_nodes", "outputs", "symptom"),
    [(3, 3, saying("checks.wrong_entry")), (4, 3, re.compile("ValueError"))],
)
def test_missing_brackets_are_named_whether_they_give_wrong_numbers_or_raise(
    hidden_nodes, outputs, symptom
):
    rng = np.random.default_rng(0)
    layer = rng.random(hidden_nodes), rng.random((1 + hidden_nodes, outputs)), rng.random(outputs)
    exercise = replace(exercises()["hidden_delta"], edge_cases=[layer], trials=0)
    verdict = assess(written(*hidden("o * (1 - o) * w[1:] @ d")), exercise)
    advice, evidence = verdict.message.splitlines()
    assert "in brackets" in advice and "from left to right" in advice
    assert symptom.search(evidence)


def test_every_mistake_that_a_check_knows_is_tried_above():
    known = {(name, m.message) for name in SIGNATURES for m in exercises()[name].mistakes}
    known |= {(name, key) for name in SIGNATURES for key in exercises()[name].errors.values()}
    assert known == {(name, key) for name, _, key in NAMED}


@pytest.mark.parametrize(
    ("name", "body", "words"),
    [
        (*output("sum((o - y) * o * (1 - o))"), saying("checks.wrong_shape")),
        (
            "hidden_delta",
            "o *= 1 - o\nreturn o * (w_next[1:] @ delta_next)",
            saying("checks.changed", position=1),
        ),
        (*change("print(alpha * previous - eta * g)"), saying("checks.no_return")),
    ],
)
def test_other_wrong_code_fails_with_the_reason(name, body, words):
    verdict = judged(name, body)
    assert verdict.status == "failed"
    assert words.search(verdict.message)
