import dataclasses
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix
from sklearn.preprocessing import StandardScaler
from wording import saying

from labkit.datasets.dataset import Dataset
from labkit.datasets.generators import curve
from labkit.datasets.loading import load
from labkit.messages import LabError
from labkit.training.rules import hebb
from labkit.training.settings import Settings
from labkit.training.trainer import Training, train

TABLE, IRIS = load("table1"), load("iris")
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def run():
    return train(IRIS, Settings(max_epochs=2))


def with_errors(run, errors):
    return dataclasses.replace(run, errors=np.array(errors, dtype=float))


def test_the_first_layer_is_the_standardised_input(run):
    layers = run.activations(IRIS.X)
    assert [layer.shape[1] for layer in layers] == [4, 8, 3] == list(run.layers)
    assert layers[0] == pytest.approx(StandardScaler().fit_transform(IRIS.X))


def test_the_confusion_matrix_agrees_with_scikit_learn(run):
    expected = confusion_matrix(IRIS.y, run.predict(IRIS.X))
    assert run.confusion().tolist() == expected.tolist() != expected.T.tolist()
    assert run.wrong == 150 - np.trace(expected) == round(150 * run.error_rate)
    assert run.confusion(IRIS.take(slice(50))).sum(axis=1).tolist() == [50, 0, 0]


def test_new_rows_get_class_names_from_numbers_or_from_a_file(tmp_path):
    run, path = train(IRIS), tmp_path / "新 样本.csv"
    path.write_text("5.0,3.4,1.5,0.2\n7.5,3.0,6.5,2.2\n", encoding="utf-8")
    expected = [IRIS.classes[0], IRIS.classes[2]]
    assert run.classify(path) == run.classify(str(path)) == expected
    assert run.classify([5.0, 3.4, 1.5, 0.2]) == expected[:1]


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (
            lambda run: run.predict([[1, 2]]),
            saying("training.feature_count", shape=(1, 2), features=4),
        ),
        (lambda run: run.predict(3), saying("training.feature_count", features=4)),
        (
            lambda run: run.predict([[1, 2, np.nan, 4]]),
            saying("training.not_finite", name="X", at=[0, 2], value="nan"),
        ),
        (lambda run: run.output([["a", "b"]]), saying("training.not_an_array")),
        (
            lambda run: run.error_on(TABLE),
            saying("data.other_columns", needed=", ".join(IRIS.features)),
        ),
        (lambda run: run.confusion(Dataset(IRIS.X, IRIS.y)), saying("data.other_word", word="0")),
        (lambda run: run.error_rate_on(IRIS.X), saying("training.not_a_dataset")),
        (lambda _: Training(curve()).snapshot().predict([0]), "run.output"),
        (
            lambda _: Training(curve()).snapshot().error_on(Dataset([0], targets=[[1, 2]])),
            saying("data.other_task"),
        ),
    ],
)
def test_input_that_does_not_fit_the_network_is_refused(run, misuse, message):
    with pytest.raises(LabError, match=message):
        misuse(run)


@given(size=st.integers(1, 5000), points=st.integers(4, 400))
def test_a_curve_is_a_short_selection_with_both_ends_and_both_extremes(run, size, points):
    errors = np.random.default_rng(size).random(size)
    epochs, picked = with_errors(run, errors).curve(points)
    assert len(epochs) <= points and np.all(np.diff(epochs) > 0)
    assert np.array_equal(picked, errors[epochs])
    assert {0, size - 1, errors.argmin(), errors.argmax()} <= set(epochs)


def test_a_spike_in_a_million_epochs_survives_thinning_twice(run):
    errors = 1 / np.arange(1, 10**6 + 2)
    errors[654_321] *= 2
    thinned = with_errors(run, errors).as_one_of(100)
    epochs, picked = thinned.curve()
    assert len(thinned.errors) <= 1000 and thinned.epochs == 10**6
    assert 654_321 in epochs and np.array_equal(picked, errors[epochs])
    per_decade, _ = np.histogram(np.log10(epochs[1:]), range(2, 7))
    assert per_decade.min() > 50


@pytest.mark.parametrize(
    ("slip", "advice"),
    [
        (lambda run: train(TABLE, eta=0.5), "lk.Settings(eta=0.5)"),
        (lambda run: train(TABLE, lr=0.5), "mean eta"),
        (lambda run: setattr(run.settings, "eta", 0.5), "settings.replace(eta=0.5)"),
        (lambda run: hebb(TABLE), "data.X"),
        (lambda run: Dataset(TABLE.X, TABLE.y, classes=3), "list of names"),
        (lambda run: TABLE.only(np.arange(2)), "an index from 0 to 2"),
    ],
)
def test_a_beginners_slip_is_answered_with_what_to_write(run, slip, advice):
    with pytest.raises(LabError, match=re.escape(advice)):
        slip(run)


def test_numbers_in_an_array_of_objects_are_numbers(run):
    assert np.array_equal(run.output(run.data.X.astype(object)), run.output(run.data.X))
