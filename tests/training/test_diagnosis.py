import dataclasses
import re

import numpy as np
import pytest
from claims import SEEDS, nearly_all, students
from wording import saying

from labkit.datasets.dataset import Dataset
from labkit.datasets.generators import circles, xor
from labkit.datasets.loading import load
from labkit.messages import speaking, text
from labkit.training.settings import HANDOUT, Settings
from labkit.training.trainer import Training, train

TABLE = load("table1")
pytestmark = pytest.mark.filterwarnings("error")

LINEAR = Settings(output_activation="linear", max_epochs=2000)
BOUNDED = Settings(output_activation="logistic", max_epochs=50)
# Each message, and a run that must be told that and none of the others.
STORIES = {
    saying("diagnosis.all_right", n=30): (TABLE, Settings()),
    saying("diagnosis.loose_goal"): (TABLE, Settings(epsilon=0.15)),
    saying("diagnosis.at_once"): (TABLE, Settings(epsilon=3)),
    saying("diagnosis.diverged"): (TABLE, LINEAR.replace(eta=10)),
    saying("diagnosis.falling"): (TABLE, Settings(max_epochs=200, eta=0.02)),
    saying("diagnosis.level", since=50): (TABLE, Settings(max_epochs=100, eta=1e-7)),
    saying("diagnosis.unsteady"): (TABLE, Settings(max_epochs=500, eta=2, alpha=0.9)),
    saying("diagnosis.alike"): (TABLE, Settings(max_epochs=500, init=(0, 0))),
    saying("diagnosis.saturated_start"): (load("wine"), Settings(max_epochs=20, standardize=False)),
    saying("diagnosis.stuck_outputs"): (circles(), Settings(max_epochs=50, eta=10)),
    saying("diagnosis.too_small"): (circles(), Settings(max_epochs=500, eta=0.03, hidden=2)),
    saying("diagnosis.stuck_hidden"): (TABLE, HANDOUT.replace(max_epochs=20_000)),
    saying("diagnosis.settled"): (
        Dataset([0, 0.1, 5, 9], [0, 0, 1, 1]),
        Settings(hidden=(), epsilon=0),
    ),
    saying("diagnosis.out_of_range"): (Dataset([0, 1], targets=[0, 5]), BOUNDED),
    saying("diagnosis.exact"): (xor(), LINEAR.replace(epsilon=0, activation="tanh", eta=0.02)),
}


def why(*errors):
    run = train(load("iris"), Settings(max_epochs=2))
    return dataclasses.replace(run, errors=np.array(errors, dtype=float)).why()


@pytest.mark.parametrize("phrase", STORIES)
def test_why_names_what_happened_and_nothing_else(phrase):
    run = train(*STORIES[phrase])
    assert [other for other in STORIES if other.search(run.why())] == [phrase]
    with speaking("zh"):
        assert run.why().endswith("。") and "网络" in repr(run)


def test_why_says_that_a_snapshot_is_unfinished():
    assert saying("diagnosis.interrupted").match(Training(TABLE).snapshot().why())


def test_why_shows_enough_digits_to_tell_the_error_from_the_goal():
    just_above = why(9, 5, Settings().epsilon * 1.0001)
    error, goal = re.search(r"E = (\S+) still above ε = (\S+)\. ", just_above).groups()
    assert float(error) > float(goal)


def test_why_quotes_the_curve():
    assert text("diagnosis.falling", before=4, since=2) in why(9, 5, 4, 3, 2)
    assert saying("diagnosis.unsteady", low=1, high=1e300).search(why(9, 5, 4, 1, 1e300))
    assert saying("diagnosis.falling", before=8).search(why(9, 9, 9, 8, 2, 2.2, 1))
    assert saying("diagnosis.unsteady", low=2, high=4).search(why(9, 9, 9, 8, 2, 4, 1))


@pytest.mark.parametrize("mode", ["sample", "batch"])
def test_why_finds_the_few_samples_that_hold_the_handouts_run_above_its_goal(mode):
    run = train(TABLE, HANDOUT.replace(mode=mode, seed=SEEDS[0]))
    errors = np.sort(((run.output(TABLE.X) - np.eye(3)[TABLE.y]) ** 2).sum(axis=1))[::-1]
    claims = [
        saying("diagnosis.stuck_hidden", share=errors[:k].sum() / errors.sum(), count=k, n=30)
        for k in (1, 2, 3)
    ]
    assert any(claim.search(run.why()) for claim in claims)
    assert saying("diagnosis.limit", epochs=100_000).match(run.why())
    assert "larger N" not in run.why()


@pytest.mark.slow
def test_the_handouts_run_is_never_told_that_more_epochs_would_help():
    words = [train(TABLE, HANDOUT.replace(seed=seed)).why() for seed in students(3)]
    nearly_all(saying("diagnosis.stuck_hidden").search(why) for why in words)
