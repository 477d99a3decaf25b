import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from wording import saying
from worked_examples import EXAMPLES

from labkit.datasets.dataset import Dataset
from labkit.datasets.generators import curve, xor
from labkit.datasets.loading import load
from labkit.messages import LabError
from labkit.training import progress, trainer
from labkit.training.settings import HANDOUT, Settings
from labkit.training.trainer import Training, train, train_steps

TABLE = load("table1")
both_paths = pytest.mark.parametrize("compiled", [True, False])
both_modes = pytest.mark.parametrize("mode", ["sample", "batch"])
pytestmark = pytest.mark.filterwarnings("error")


def same(first, second):
    return all(np.array_equal(a, b) for a, b in zip(first, second, strict=True))


@both_paths
@both_modes
def test_one_epoch_gives_the_textbooks_weights(compiled, mode):
    example = EXAMPLES["backprop_one_step"]
    names = ("eta", "alpha", "hidden", "max_epochs", "epsilon", "standardize")
    settings = Settings(mode=mode, **{name: example[name] for name in names})
    data = Dataset(example["X"], targets=example["targets"])
    run = train(data, settings, example["weights"], compiled=compiled)
    for ours, theirs in zip(run.weights, example["weights_after"], strict=True):
        np.testing.assert_allclose(ours, theirs, atol=example["tolerance"])


@both_modes
@pytest.mark.parametrize(("reduce", "combine"), [("sum", np.sum), ("mean", np.mean)])
def test_e_belongs_to_the_weights_at_the_end_of_the_epoch(mode, reduce, combine):
    def by_hand(weights):
        o = TABLE.X
        for w in weights:
            o = 1 / (1 + np.exp(-w[0] - o @ w[1:]))
        return combine(((np.eye(3)[TABLE.y] - o) ** 2).sum(axis=1) / 2)

    run = train(TABLE, HANDOUT.replace(max_epochs=7, epsilon=0, mode=mode, reduce=reduce))
    assert (run.stop, run.epochs, len(run.errors)) == ("max_epochs", 7, 8)
    assert run.errors[0] == pytest.approx(by_hand(run.initial_weights), rel=1e-12)
    assert run.error == pytest.approx(by_hand(run.weights), rel=1e-12)


@both_modes
@given(st.lists(st.integers(0, 600), max_size=6))
def test_how_training_is_cut_up_never_changes_the_result(mode, chunks):
    settings = Settings(mode=mode, max_epochs=1500, epsilon=0)
    training = Training(TABLE, settings)
    for epochs in chunks:
        training.advance(epochs)
    assert training.epochs == min(sum(chunks), 1500)
    training.advance(10**9)
    whole, cut = train(TABLE, settings), training.snapshot()
    assert same([whole.errors, *whole.weights], [cut.errors, *cut.weights])


def test_the_seed_alone_decides_the_initial_weights():
    settings = Settings(max_epochs=1, init=(2, 3), seed=5)
    first = train(TABLE, settings).initial_weights
    assert same(first, train(TABLE, settings.replace(mode="batch", eta=1)).initial_weights)
    assert not same(first, train(TABLE, settings.replace(seed=6)).initial_weights)
    assert all(w.min() >= 2 and w.max() <= 3 for w in first)


def test_a_run_replays_from_its_initial_weights_in_the_same_sample_order():
    run = train(TABLE, Settings(max_epochs=20, seed=3))
    assert same(run.weights, train(TABLE, run.settings, run.initial_weights).weights)
    for change in ({"seed": 4}, {"shuffle": False}):
        other = train(TABLE, run.settings.replace(**change), run.initial_weights)
        assert not same(run.weights, other.weights)


def test_training_stops_at_the_first_epoch_that_meets_the_goal():
    run = train(TABLE)
    assert run.stop == "epsilon"
    assert run.error <= 0.003 < run.errors[:-1].min()


def test_a_goal_met_on_the_last_epoch_counts_as_met():
    needed = train(TABLE).epochs
    assert train(TABLE, Settings(max_epochs=needed)).stop == "epsilon"
    assert train(TABLE, Settings(max_epochs=needed - 1)).stop == "max_epochs"


@both_paths
def test_a_goal_of_zero_runs_to_n_even_when_e_is_zero(compiled):
    settings = Settings(hidden=(), init=(0, 0), output_activation="linear", epsilon=0, max_epochs=9)
    run = train(Dataset([1, 2], targets=[0, 0]), settings, compiled=compiled)
    assert (run.stop, run.epochs, run.error) == ("max_epochs", 9, 0)


@both_paths
@both_modes
def test_divergence_is_a_quiet_result(compiled, mode):
    settings = Settings(eta=100, output_activation="linear", mode=mode)
    run = train(TABLE, settings, compiled=compiled)
    assert run.stop == "diverged"
    assert np.isfinite(run.errors[:-1]).all() and not np.isfinite(run.error)
    assert run.confusion().sum() == 30


@both_paths
def test_an_infinite_weight_is_divergence_even_if_the_sigmoid_hides_it(compiled):
    settings = Settings(hidden=(), eta=1e6, init=(0, 0), standardize=False)
    run = train(Dataset([1e305], targets=[1]), settings, compiled=compiled)
    assert (run.stop, run.epochs) == ("diverged", 1)


def test_a_huge_learning_rate_saturates_a_sigmoid_network_but_does_not_overflow():
    assert train(TABLE, Settings(eta=1e6, alpha=0.99, max_epochs=200)).stop == "max_epochs"


def test_a_snapshot_is_not_changed_by_later_training():
    training = Training(TABLE)
    training.advance(5)
    early = training.snapshot()
    before = [array.copy() for array in (early.errors, *early.weights)]
    training.advance(5000)
    assert (early.stop, training.done) == ("running", True)
    assert same(before, [early.errors, *early.weights])


def test_steps_grow_to_the_finished_run(monkeypatch):
    monkeypatch.setattr(trainer, "SLICE_SECONDS", 0)
    monkeypatch.setattr(trainer, "GLANCE_SECONDS", 0)
    *partial, last = train_steps(TABLE, Settings(max_epochs=5))
    assert [run.epochs for run in partial][-4:] == [1, 2, 3, 4]
    assert {run.stop for run in partial} == {"running"}
    assert last.stop == "max_epochs"


def test_an_interrupt_in_the_middle_of_a_slice_returns_a_consistent_run(monkeypatch):
    advance_for = Training.advance_for

    def interrupted(self, seconds):
        second_slice = self.epochs > 0
        advance_for(self, seconds)
        if second_slice:
            raise KeyboardInterrupt

    monkeypatch.setattr(Training, "advance_for", interrupted)
    run = train(TABLE, Settings(epsilon=0, max_epochs=10**6))
    assert run.stop == "interrupted" and run.epochs > 0
    assert run.error == pytest.approx(run.error_on(TABLE), rel=1e-12)


def test_only_long_work_shows_progress_and_never_on_stderr(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 1000)
    train(TABLE)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    train(TABLE)
    out, err = capsys.readouterr()
    assert "/10,000" in out and not err


@pytest.mark.parametrize("name", ["table1", "iris", "wine"])
def test_the_defaults_learn_the_bundled_sets(name):
    runs = [train(load(name), Settings(seed=seed)) for seed in range(10)]
    assert sum(run.stop == "epsilon" for run in runs) >= 9
    assert max(run.error_rate for run in runs) < 0.04


@both_modes
def test_the_handouts_single_output_reaches_its_goal_on_the_first_two_classes(mode):
    for seed in range(10):
        run = train(TABLE.only(0, 1), HANDOUT.replace(single_output=True, mode=mode, seed=seed))
        assert (run.notation, run.stop) == ("3-4-1", "epsilon")
        assert run.wrong <= 2  # each costs at least ½ · 0.5², and E ≤ 0.3


@pytest.mark.parametrize("output", ["logistic", "tanh", "linear"])
@pytest.mark.parametrize("single", [False, True])
def test_every_kind_of_output_learns_xor_and_its_soft_targets(output, single):
    settings = Settings(output_activation=output, single_output=single, epsilon=1e-6, eta=0.05)
    run = train(xor(), settings.replace(max_epochs=100_000))
    low, high = (-0.8, 0.8) if output == "tanh" else (0.1, 0.9)
    assert run.wrong == 0
    assert run.output(xor().X)[:, -1] == pytest.approx(np.where(xor().y, high, low), abs=0.01)


def test_a_linear_output_fits_a_function_beyond_the_sigmoids_range():
    x = np.linspace(-1, 1, 40)
    settings = Settings(output_activation="linear", eta=0.01, epsilon=1e-3)
    run = train(Dataset(x, targets=3 * np.sin(3 * x)), settings)
    between = np.linspace(-0.9, 0.9, 7)
    assert run.output(between)[:, 0] == pytest.approx(3 * np.sin(3 * between), abs=0.15)
    assert (run.wrong, run.error_rate, run.error_rate_on(curve())) == (None, None, None)


@pytest.mark.parametrize("constant", [0, 0.1, 1e300])
def test_a_constant_feature_does_no_harm(constant):
    run = train(Dataset(np.c_[TABLE.X, np.full(30, constant)], TABLE.y))
    assert (run.stop, run.wrong) == ("epsilon", 0)
    assert np.all(run.predict(np.c_[TABLE.X, np.full(30, constant + 1e-9)]) == TABLE.y)


def test_the_scales_of_the_features_do_not_matter():
    settings = Settings(max_epochs=20)
    rescaled = Dataset(TABLE.X * [1e-200, 1, 1e200] + [0, 1e4, 0], TABLE.y)
    assert train(rescaled, settings).errors == pytest.approx(train(TABLE, settings).errors)


def test_a_class_with_one_sample_is_learnt():
    data = TABLE.take(slice(21))
    assert [train(data, Settings(seed=seed)).wrong for seed in range(10)] == [0] * 10


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("table1",), saying("training.not_a_dataset", value="'table1'")),
        ((TABLE, {"eta": 1}), saying("training.not_settings", value={"eta": 1})),
        ((TABLE, Settings(single_output=True)), saying("training.single_output", classes=3)),
        (
            (TABLE, HANDOUT, [np.ones((3, 4)), np.ones((4, 3))]),
            saying("training.weight_shapes", needed=[(4, 4), (5, 3)]),
        ),
        ((TABLE, HANDOUT, 0.5), saying("training.weight_shapes", network="3-4-3")),
        ((TABLE, HANDOUT, [np.ones((4, 4)), np.full((5, 3), np.nan)]), r"weights\[1\]\[0, 0\]"),
        ((TABLE, HANDOUT, [[[1, 2], [3]]]), saying("training.not_an_array")),
        (
            (Dataset(np.eye(2, 5000), [0, 1]), Settings(hidden=256)),
            saying("training.too_many_weights", high=10**6),
        ),
        (
            (Dataset(np.ones(10**5), targets=np.ones(10**5)), Settings((200, 200))),
            saying("training.too_much_work"),
        ),
    ],
)
def test_what_cannot_be_trained_is_refused(arguments, message):
    with pytest.raises(LabError, match=message):
        train(*arguments)
