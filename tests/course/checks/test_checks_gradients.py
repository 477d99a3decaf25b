"""The check of the report's `gradients`, on a hidden δ whose product with @ has no brackets."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from wording import saying

from labkit.core.backprop import random_weights
from labkit.course.catalogue import exercises
from labkit.messages import text
from labkit.notebook.exercises.checking import assess

GRADIENTS = exercises()["gradients"]
CELL = """
def gradients(x, y, weights):
    V, W = weights
    h = expit(V[0] + x @ V[1:])
    o = expit(W[0] + h @ W[1:])
    d = (o - y) * o * (1 - o)
    return [np.outer(np.append(1, x), {}), np.outer(np.append(1, h), d)]
"""


def written(hidden_delta):
    names = {"np": np, "expit": expit}
    exec(CELL.format(hidden_delta), names)
    return names["gradients"]


@pytest.mark.parametrize("formula", ["h * (1 - h) * (W[1:] @ d)", "W[1:] @ d * h * (1 - h)"])
def test_code_that_takes_the_sum_first_passes(formula):
    assert assess(written(formula), GRADIENTS).status == "passed"


@pytest.mark.parametrize(
    "formula",
    [
        "h * (1 - h) * W[1:] @ d",
        "h * (1 - h) * d @ W[1:].T",
        "h * (1 - h) * W @ d",
        "(h * (1 - h) * W @ d)[1:]",
    ],
)
def test_missing_brackets_are_named(formula):
    verdict = assess(written(formula), GRADIENTS)
    assert (verdict.status, verdict.message.splitlines()[0]) == ("failed", text("report.brackets"))


@pytest.mark.parametrize(
    ("layers", "symptom"),
    [((3, 3, 3), saying("checks.wrong_entry")), ((3, 4, 3), re.compile("ValueError"))],
)
def test_missing_brackets_are_named_whether_they_give_wrong_numbers_or_raise(layers, symptom):
    rng = np.random.default_rng(0)
    sample = rng.random(3), rng.random(3), random_weights(layers, -1, 1, rng)
    exercise = replace(GRADIENTS, edge_cases=[sample], trials=0)
    advice, evidence = assess(written("h * (1 - h) * W[1:] @ d"), exercise).message.splitlines()
    assert "in brackets" in advice and "from left to right" in advice
    assert symptom.search(evidence)
