import numpy as np
import pytest
from wording import saying
from worked_examples import EXAMPLES

from labkit.messages import LabError
from labkit.training.rules import hebb, perceptron

X, Y = [[1, 1], [1, -1], [-1, 1]], [1, -1, -1]


@pytest.mark.parametrize("name", [name for name in EXAMPLES if name.startswith(("hebb", "perc"))])
def test_plain_lists_give_the_textbooks_weights(name):
    example, rule = EXAMPLES[name], hebb if name.startswith("hebb") else perceptron
    given = {k: v for k, v in example.items() if k not in ("source", "weights_after", "updates")}
    assert rule(**given).weights == pytest.approx(example["weights_after"])


def test_changing_the_samples_afterwards_does_not_change_the_steps():
    rows = np.array(X, dtype=float)
    result = perceptron(rows, Y, bias=False)
    rows[:] = 0
    assert result.steps[-1].weights.tolist() == result.weights.tolist() != [0, 0]


@pytest.mark.parametrize("rule", [hebb, perceptron])
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"eta": 0}, saying("settings.eta_not_positive", value=0)),
        ({"X": [1, 2, 3]}, saying("training.not_rows", shape=(3,))),
        ({"X": [[1, 2], [3]]}, saying("training.not_an_array", name="X")),
        ({"X": [[1, np.inf]] * 3}, saying("training.not_finite", name="X", at=[0, 1], value="inf")),
        ({"y": [1, -1]}, saying("training.target_count", n=3)),
        ({"y": ["a", "b", "c"]}, saying("training.not_an_array", name="y")),
        ({"weights": [0, 0]}, saying("training.rule_weights", needed=(3,))),
        ({"weights": [0, 0, 0], "bias": False}, saying("training.rule_weights", needed=(2,))),
        (
            {"weights": [0, 0, 0], "y": np.ones((3, 2))},
            saying("training.rule_weights", needed=(3, 2)),
        ),
    ],
)
def test_bad_input_is_refused_by_both_rules(rule, changes, message):
    with pytest.raises(LabError, match=message):
        rule(**{"X": X, "y": Y} | changes)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: perceptron(X, [1, 0, 0]), saying("training.not_bipolar", value=0)),
        (
            lambda: perceptron(X, Y, mode="online"),
            saying("settings.not_a_choice", name="mode", value="'online'"),
        ),
        (
            lambda: perceptron(X, Y, max_epochs=0),
            saying("settings.not_whole", name="max_epochs", value=0),
        ),
        (lambda: hebb(X, epochs=10**9), saying("training.too_many_steps", high=200_000)),
    ],
)
def test_each_rule_refuses_what_it_alone_cannot_take(misuse, message):
    with pytest.raises(LabError, match=message):
        misuse()
