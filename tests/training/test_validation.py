import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import LeaveOneOut
from wording import saying

from labkit.datasets.dataset import Dataset
from labkit.datasets.generators import curve
from labkit.datasets.loading import load
from labkit.messages import LabError
from labkit.training import parallel
from labkit.training.settings import Settings
from labkit.training.trainer import train
from labkit.training.validation import holdout_steps, leave_one_out, leave_one_out_steps, split

TABLE = load("table1")
pytestmark = pytest.mark.filterwarnings("error")


def holdout(*parts, **options):
    return list(holdout_steps(*parts, **options))[-1]


@given(st.lists(st.integers(2, 40), min_size=2, max_size=5), st.floats(0.01, 0.5))
def test_a_split_shares_out_every_class_in_proportion(sizes, fraction):
    y = np.repeat(range(len(sizes)), sizes)
    first, second = split(Dataset(np.arange(len(y)), y), fraction)
    assert sorted([*first.X[:, 0], *second.X[:, 0]]) == list(range(len(y)))
    assert len(second) == max(1, round(fraction * len(y)))
    held = np.bincount(second.y, minlength=len(sizes))
    assert np.all(np.abs(held - fraction * np.array(sizes)) < 1)


def test_every_class_keeps_a_training_sample():
    first, second = split(TABLE.take(slice(21)), 0.99)
    assert (first.y.tolist(), second.classes) == ([0, 1, 2], TABLE.classes)


def test_the_seed_decides_the_split_also_in_function_fitting():
    digests = [split(curve(), seed=seed)[1].digest for seed in (1, 1, 2)]
    assert digests[0] == digests[1] != digests[2]


def test_each_checkpoint_is_a_network_trained_for_that_long_on_the_training_part_alone():
    first, second = split(TABLE)
    settings = Settings(max_epochs=100, epsilon=0, reduce="sum")
    result = holdout(first, second, settings, points=4)
    assert result.epochs.tolist() == [0, 1, 10, 100] and result.done
    assert result.runs[-1].scaling.mean == pytest.approx(first.X.mean(axis=0))
    for k in (1, 2, 3):
        run = train(first, settings.replace(max_epochs=result.epochs[k]))
        misses = run.output(second.X) - (0.1 + 0.8 * np.eye(3)[second.y])
        assert result.test_errors[k] == pytest.approx((misses**2).sum() / 2 / 9)
        assert result.train_errors[k] == pytest.approx(run.error / 21)
        assert result.test_rates[k] == np.mean(run.predict(second.X) != second.y)
        assert result.train_rates[k] == run.error_rate


def test_the_checkpoints_end_where_training_does():
    first, second = split(TABLE)
    result = holdout(first, second)
    assert result.epochs[-1] == train(first).epochs < 10_000
    assert np.all(np.diff(result.epochs) > 0)


@pytest.mark.parametrize("settings", [Settings(max_epochs=30), Settings(epsilon=0.05)])
def test_leave_one_out_agrees_with_a_plain_loop_over_scikit_learns_folds(settings):
    runs, wrong = [], 0
    for rest, one in LeaveOneOut().split(TABLE.X):
        runs.append(train(TABLE.take(rest), settings))
        wrong += runs[-1].predict(TABLE.X[one]).item() != TABLE.y[one].item()
    result = leave_one_out(TABLE, settings, points=5)
    assert (result.wrong, result.tested, result.done) == (wrong, 30, True)
    assert result.epochs[-1] == max(run.epochs for run in runs)
    assert result.train_errors[-1] == pytest.approx(np.mean([run.error for run in runs]))
    assert repr(result).startswith(f"{wrong} of 30")
    assert np.array_equal(result.outputs, [run.output(TABLE.X[p]) for p, run in enumerate(runs)])


def test_a_partial_leave_one_out_says_how_far_it_is(monkeypatch):
    monkeypatch.setattr(parallel, "SLICE_SECONDS", 0)
    *partial, last = leave_one_out_steps(TABLE.take(slice(8, 21)), Settings(max_epochs=2))
    assert (partial[0].finished, partial[0].error_rate, len(partial[0].epochs)) == (0, None, 0)
    assert any(0 < step.finished < 13 for step in partial)
    assert not any(step.done for step in partial) and last.done
    assert all(len(step.epochs) == len(step.test_rates) for step in partial)


@pytest.mark.parametrize("eta", [0.01, 100])
def test_function_fitting_has_errors_but_no_rates_even_if_it_diverges(eta):
    data, settings = curve(n=8), Settings(output_activation="linear", max_epochs=50, eta=eta)
    for result in (leave_one_out(data, settings), holdout(*split(data), settings)):
        assert (result.test_rates, result.error_rate, result.wrong) == (None, None, None)
        assert np.isfinite(result.train_errors[-1]) == (eta < 1)
        assert saying("training.held_out_error").match(repr(result))


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: split(TABLE, 30), saying("training.test_fraction", value=30)),
        (lambda: split(TABLE, 0), saying("training.test_fraction", value=0)),
        (lambda: split(TABLE, seed=-1), saying("settings.not_whole", name="seed", value=-1)),
        (lambda: split(TABLE.X), saying("training.not_a_dataset")),
        (lambda: split(TABLE.take([0, 10])), saying("training.too_few", n=2)),
        (lambda: leave_one_out(TABLE.take([0])), saying("training.too_few", n=1)),
        (lambda: leave_one_out(curve(n=2001)), saying("training.too_many_folds", high=2000)),
        (lambda: holdout(TABLE, load("iris")), saying("data.other_columns", needed="x1, x2, x3")),
    ],
)
def test_what_cannot_be_validated_is_refused(misuse, message):
    with pytest.raises(LabError, match=message):
        misuse()
