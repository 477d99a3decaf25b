"""The defaults fit data that is to be fitted, and whatever the user gave stands."""

import copy
import pickle

import numpy as np
import pytest
from data_files import INPUTS
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

from labkit.datasets.dataset import Dataset
from labkit.datasets.loading import load
from labkit.training.settings import HANDOUT, Settings
from labkit.training.sweeps import sweep
from labkit.training.trainer import train

CURVE = load("curve")


@pytest.mark.parametrize("settings", [Settings(), Settings(output_activation="linear")])
def test_every_one_of_fifty_seeds_fits_the_curve(settings):
    (group,) = sweep(CURVE, settings, seeds=50).groups
    assert group.reached == 50
    assert min(r2_score(CURVE.targets, run.output(CURVE.X)) for run in group.runs) > 0.99


@pytest.mark.parametrize("unit", [1, 1e-9, 1e9])
def test_targets_of_any_size_are_fitted_and_answered_in_their_own_units(unit):
    own = load(INPUTS / "values-to-fit.csv", fit="freight")
    run = train(Dataset(own.X, targets=own.targets * unit))
    unexplained = 1 - r2_score(own.targets * unit, run.output(own.X))
    assert run.stop == "epsilon" and run.error == pytest.approx(unexplained / 2)


def test_a_test_set_is_scaled_as_the_training_targets_were():
    run, part = train(CURVE), CURVE.take(slice(5))
    misses = (run.output(part.X) - part.targets) / CURVE.targets.std()
    assert run.error_on(part) == pytest.approx(np.mean(misses**2) / 2)


def test_with_no_hidden_layer_the_fit_nears_least_squares():
    X, y = load_diabetes(return_X_y=True)
    run = train(Dataset(X, targets=y), Settings(hidden=(), max_epochs=50))
    assert r2_score(y, run.output(X)) > 0.85 * LinearRegression().fit(X, y).score(X, y)


def test_a_field_that_was_given_stands_even_at_its_default_value():
    for given in Settings(eta=0.1), Settings(8, 0.1), Settings().replace(eta=0.1):
        for settings in given, copy.deepcopy(given), pickle.loads(pickle.dumps(given)):
            assert settings.replace(seed=1).suited_to(CURVE).eta == 0.1
    assert copy.deepcopy(Settings()).replace(seed=1).suited_to(CURVE).eta == 0.02
    for settings in HANDOUT, Settings(output_activation="logistic"), Settings(standardize=False):
        assert settings.suited_to(CURVE) == settings
    assert Settings().suited_to(load("iris")) == Settings()


@pytest.mark.parametrize("output", ["logistic", "linear"])
def test_settings_saved_by_the_first_release_keep_its_rule(output):
    saved = Settings(output_activation=output).to_json()
    del saved["standardize_targets"]
    run = train(CURVE, Settings.from_json(saved).replace(max_epochs=3))
    assert (run.settings.eta, run.settings.output_activation) == (0.1, output)
    assert run.error == pytest.approx(np.mean((run.output(CURVE.X) - CURVE.targets) ** 2) / 2)
