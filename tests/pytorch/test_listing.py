"""Lesson 09's listing, run by PyTorch itself. This is outside CI: see docs/developing.md."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from labkit.core import backprop
from labkit.core.neuron import ACTIVATIONS, logistic, logistic_slope, net, with_bias

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
LOGISTIC = [ACTIVATIONS["logistic"]] * 2


@pytest.fixture(params=["en", "zh"])
def cells(request):
    """The students' copy, as the text of each cell by its id."""
    notebook = json.loads((NOTEBOOKS / request.param / "09_beyond.ipynb").read_bytes())
    return {cell["id"]: "".join(cell["source"]) for cell in notebook["cells"]}


def fenced(cells, language):
    return re.search(rf"(?s)```{language}\n(.*?)```", cells["09-listing"])[1]


def run(code):
    names = {}
    exec(code, names)
    return names


def run_changed(cells, word):
    """Run the listing with that line of the lesson's table which holds the word."""
    (line,) = re.findall(rf"\| `(.*{word}.*)` \|", cells["09-pytorch-explained"])
    variable = line.split()[0]
    code, count = re.subn(rf"(?m)^{variable} = .*", line, fenced(cells, "python"))
    assert count == 1
    return run(code)


def problem(names):
    """The listing's sample, desired outputs and initial weights."""
    return names["x"].numpy(), names["y"].numpy(), names["weights"]


def layers(names):
    return [names["hidden_layer"], names["output_layer"]]


def gradients_in(names):
    return [np.vstack([layer.bias.grad, layer.weight.grad.T]) for layer in layers(names)]


def weights_in(names):
    return [np.vstack([layer.bias.detach(), layer.weight.detach().T]) for layer in layers(names)]


def assert_equal_matrices(found, expected):
    for ours, theirs in zip(expected, found, strict=True):
        assert_allclose(theirs, ours, rtol=0, atol=1e-13)


def test_the_listing_prints_what_the_lesson_shows(cells, capsys):
    run(fenced(cells, "python"))
    assert capsys.readouterr().out == fenced(cells, "text")


def test_the_gradients_of_both_layers_are_those_of_the_core(cells):
    names = run(fenced(cells, "python"))
    assert_equal_matrices(gradients_in(names), backprop.gradient(*problem(names), LOGISTIC))


def test_twenty_steps_of_the_optimizer_are_the_cores_updates_with_momentum(cells):
    listing = fenced(cells, "python")
    names = run(listing + listing[listing.index("net = network(x)") :] * 19)
    x, y, weights = problem(names)
    changes = [np.zeros_like(w) for w in weights]
    for _ in range(20):
        gradients = backprop.gradient(x, y, weights, LOGISTIC)
        weights, changes = backprop.update(weights, changes, gradients, eta=0.1, alpha=0.9)
    assert_equal_matrices(weights_in(names), weights)


def softmax(nets):
    return np.exp(nets) / np.exp(nets).sum()


@pytest.mark.parametrize(("word", "f"), [("BCEWithLogits", logistic), ("CrossEntropy", softmax)])
def test_either_cross_entropy_changes_only_the_output_delta(cells, word, f):
    names = run_changed(cells, word)
    x, y, (w_hidden, w_output) = problem(names)
    hidden = logistic(net(x, w_hidden))
    delta_output = f(net(hidden, w_output)) - y
    delta_hidden = backprop.hidden_delta(logistic_slope(hidden), w_output, delta_output)
    expected = [np.outer(with_bias(x), delta_hidden), np.outer(with_bias(hidden), delta_output)]
    assert_equal_matrices(gradients_in(names), expected)


def test_weight_decay_adds_to_the_gradient_of_every_weight_and_bias(cells):
    names = run_changed(cells, "weight_decay")
    x, y, weights = problem(names)
    gradients = backprop.gradient(x, y, weights, LOGISTIC)
    expected = [w - 0.1 * (g + 0.01 * w) for w, g in zip(weights, gradients, strict=True)]
    assert_equal_matrices(weights_in(names), expected)
