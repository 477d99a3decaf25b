import numpy as np
import pytest
from wording import saying

from labkit.core.backprop import forward, random_weights
from labkit.core.neuron import ACTIVATIONS
from labkit.datasets.generators import curve, xor
from labkit.datasets.loading import load
from labkit.messages import LabError
from labkit.training.pruning import prune, remove_node
from labkit.training.settings import Settings

TABLE = load("table1")
SETTINGS = Settings(hidden=12, max_epochs=2000)


@pytest.mark.parametrize("j", range(4))
def test_removing_a_node_is_the_same_as_cutting_its_outgoing_weights(j):
    weights = random_weights((3, 4, 5, 2), -1, 1, np.random.default_rng(0))
    smaller, logistic = remove_node(weights, j), [ACTIVATIONS["logistic"]] * 3
    weights[1][1 + j] = 0
    assert [w.shape for w in smaller] == [(4, 3), (4, 5), (6, 2)]
    expected = forward(TABLE.X, weights, logistic)[-1]
    assert forward(TABLE.X, smaller, logistic)[-1] == pytest.approx(expected)


@pytest.mark.parametrize("tolerance", [0, 3])
def test_each_node_is_tried_on_the_last_accepted_network_and_put_back_if_it_was_needed(tolerance):
    result = prune(TABLE, SETTINGS, tolerance)
    assert result.done and [trial.node for trial in result.trials] == list(range(12))
    current, nodes = result.start, list(range(12))
    for trial in result.trials:
        others = [k for k, node in enumerate(nodes) if node != trial.node]
        assert np.array_equal(trial.run.initial_weights[0], current.weights[0][:, others])
        assert trial.removed == (trial.run.wrong <= result.start.wrong + tolerance)
        if trial.removed:
            current = trial.run
            nodes.remove(trial.node)
    assert result.run is current and result.nodes == nodes
    assert 1 < len(nodes) == current.layers[1] <= 8


def test_xor_keeps_the_two_nodes_it_needs():
    for seed in range(5):
        result = prune(xor(), Settings(hidden=6, max_epochs=3000, seed=seed))
        assert result.run.wrong == 0 and 2 <= len(result.nodes) <= 3


def test_the_last_node_is_never_removed():
    assert prune(xor(), Settings(hidden=3, max_epochs=10), tolerance=4).nodes == [2]


def test_in_function_fitting_the_error_decides():
    result = prune(curve("sine"), SETTINGS.replace(output_activation="linear", eta=0.02))
    assert result.run.error <= max(0.003, 1.5 * result.start.error)
    assert 1 < len(result.nodes) < 12


def test_a_diverged_network_is_not_pruned():
    result = prune(TABLE, SETTINGS.replace(output_activation="linear", eta=100))
    assert (result.run.stop, result.trials, result.done) == ("diverged", (), True)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (
            lambda: prune(TABLE, Settings(hidden=(4, 4))),
            saying("training.prune_layers", hidden=(4, 4)),
        ),
        (
            lambda: prune(TABLE, tolerance=-1),
            saying("settings.not_whole", name="tolerance", value=-1),
        ),
        (
            lambda: remove_node([np.ones((3, 2)), np.ones((3, 1))], 2),
            saying("settings.too_large", name="j", value=2),
        ),
        (lambda: remove_node([np.ones((3, 2))], 0), saying("training.prune_layers")),
    ],
)
def test_what_cannot_be_pruned_is_refused(misuse, message):
    with pytest.raises(LabError, match=message):
        misuse()
