import dataclasses
import re

import numpy as np
import pytest
from claims import SEEDS, nearly_all, students

from labkit.datasets.dataset import Dataset
from labkit.datasets.generators import circles, xor
from labkit.datasets.loading import load
from labkit.messages import speaking
from labkit.training.settings import HANDOUT, Settings
from labkit.training.trainer import Training, train

TABLE = load("table1")
pytestmark = pytest.mark.filterwarnings("error")

LINEAR = Settings(output_activation="linear", max_epochs=2000)
BOUNDED = Settings(output_activation="logistic", max_epochs=50)
STORIES = {
    "All 30 training samples are classified correctly.": (TABLE, Settings()),
    "a small E does not mean that every sample is right": (TABLE, Settings(epsilon=0.15)),
    "nothing was trained": (TABLE, Settings(epsilon=3)),
    "Diverged": (TABLE, LINEAR.replace(eta=10)),
    "a larger N may take it lower": (TABLE, Settings(max_epochs=200, eta=0.02)),
    "since epoch 50: either the steps": (TABLE, Settings(max_epochs=100, eta=1e-7)),
    "not falling steadily": (TABLE, Settings(max_epochs=500, eta=2, alpha=0.9)),
    "act as one node": (TABLE, Settings(max_epochs=500, init=(0, 0))),
    "saturated from the start": (load("wine"), Settings(max_epochs=20, standardize=False)),
    "saturated at the wrong end": (circles(), Settings(max_epochs=50, eta=10)),
    "probably too small": (circles(), Settings(max_epochs=500, eta=0.03, hidden=2)),
    "help more than further epochs": (TABLE, HANDOUT.replace(max_epochs=20_000)),
    "classified correctly, and E has hardly moved": (
        Dataset([0, 0.1, 5, 9], [0, 0, 1, 1]),
        Settings(hidden=(), epsilon=0),
    ),
    "some targets lie outside": (Dataset([0, 1], targets=[0, 5]), BOUNDED),
    "within rounding": (xor(), LINEAR.replace(epsilon=0, activation="tanh", eta=0.02)),
}


def why(*errors):
    run = train(load("iris"), Settings(max_epochs=2))
    return dataclasses.replace(run, errors=np.array(errors, dtype=float)).why()


@pytest.mark.parametrize("phrase", STORIES)
def test_why_names_what_happened_and_nothing_else(phrase):
    run = train(*STORIES[phrase])
    assert [other for other in STORIES if other in run.why()] == [phrase]
    with speaking("zh"):
        assert run.why().endswith("。") and "网络" in repr(run)


def test_why_says_that_a_snapshot_is_unfinished():
    assert Training(TABLE).snapshot().why().startswith("Not finished")


def test_why_shows_enough_digits_to_tell_the_error_from_the_goal():
    just_above = why(9, 5, Settings().epsilon * 1.0001)
    error, goal = re.search(r"E = (\S+) still above ε = (\S+)\. ", just_above).groups()
    assert float(error) > float(goal)


def test_why_quotes_the_curve():
    assert "fallen from 4 at epoch 2" in why(9, 5, 4, 3, 2)
    assert "climbed from 1 to 1e+300" in why(9, 5, 4, 1, 1e300)
    assert "fallen from 8" in why(9, 9, 9, 8, 2, 2.2, 1)
    assert "climbed from 2 to 4" in why(9, 9, 9, 8, 2, 4, 1)


@pytest.mark.parametrize("mode", ["sample", "batch"])
def test_why_finds_the_few_samples_that_hold_the_handouts_run_above_its_goal(mode):
    run = train(TABLE, HANDOUT.replace(mode=mode, seed=SEEDS[0]))
    errors = np.sort(((run.output(TABLE.X) - np.eye(3)[TABLE.y]) ** 2).sum(axis=1))[::-1]
    claims = [f"{errors[:k].sum() / errors.sum():.0%} of E lies on {k} of 30" for k in (1, 2, 3)]
    assert any(claim in run.why() for claim in claims)
    assert run.why().startswith("Stopped at the limit N = 100,000") and "larger N" not in run.why()


@pytest.mark.slow
def test_the_handouts_run_is_never_told_that_more_epochs_would_help():
    words = [train(TABLE, HANDOUT.replace(seed=seed)).why() for seed in students(3)]
    nearly_all("help more than further epochs" in why for why in words)
