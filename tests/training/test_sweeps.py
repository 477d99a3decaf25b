import itertools
import math
import statistics
import threading

import numpy as np
import pytest
from wording import saying

from labkit.datasets.generators import curve
from labkit.datasets.loading import load
from labkit.messages import LabError, speaking
from labkit.training import parallel
from labkit.training import run as run_module
from labkit.training.settings import Settings
from labkit.training.sweeps import sweep, sweep_steps
from labkit.training.trainer import Training, train

TABLE = load("table1")
QUICK = Settings(max_epochs=300, epsilon=0.03, seed=7)


@pytest.mark.parametrize("workers", [1, 3])
def test_a_grid_holds_exactly_the_runs_that_train_gives(workers):
    result = sweep(TABLE, QUICK, 3, workers=workers, hidden=[2, (3, 2)], alpha=np.array([0, 0.9]))
    assert (result.seeds, result.finished, result.total) == ([7, 8, 9], 12, 12)
    grid = itertools.product([(2,), (3, 2)], [0, 0.9])
    for group, (hidden, alpha) in zip(result.groups, grid, strict=True):
        assert group.values == {"hidden": hidden, "alpha": alpha}
        for run, seed in zip(group.runs, [7, 8, 9], strict=True):
            alone = train(TABLE, QUICK.replace(hidden=hidden, alpha=alpha, seed=seed))
            assert np.array_equal(run.errors, alone.errors)


def test_a_groups_figures_summarise_its_runs():
    (group,) = sweep(TABLE, QUICK.replace(max_epochs=200), seeds=9).groups
    assert 0 < group.reached == sum(run.error <= 0.03 for run in group.runs) < 9
    assert group.median_epochs == statistics.median(run.epochs for run in group.runs)
    assert group.median_error == statistics.median(run.error for run in group.runs)
    assert group.mean_error_rate == pytest.approx(sum(run.wrong for run in group.runs) / 270)


def test_diverging_early_does_not_look_like_converging_quickly():
    (group,) = sweep(curve(), QUICK.replace(output_activation="linear"), 3, eta=[100]).groups
    assert {run.stop for run in group.runs} == {"diverged"}
    assert (group.reached, group.median_epochs, group.median_error) == (0, 300, math.inf)
    assert group.mean_error_rate is None


def test_partial_results_grow_evenly_and_stay_as_they_were(monkeypatch):
    monkeypatch.setattr(parallel, "SLICE_SECONDS", 0)
    steps = list(sweep_steps(TABLE, Settings(max_epochs=3), 4, workers=1, alpha=[0, 0.5]))
    counts = [[len(group.runs) for group in step.groups] for step in steps]
    assert counts[0] == [0, 0] and counts[-1] == [4, 4] and counts == sorted(counts)
    assert all(first - second in (0, 1) for first, second in counts)
    assert "0/0" in repr(steps[0])


def test_an_abandoned_sweep_leaves_no_thread_behind():
    before = set(threading.enumerate())
    steps = sweep_steps(TABLE, Settings(max_epochs=10**7, epsilon=0))
    assert next(steps).finished == 0
    assert set(threading.enumerate()) > before
    steps.close()
    assert set(threading.enumerate()) == before


def test_an_interrupt_keeps_the_finished_runs(monkeypatch):
    advance_for = Training.advance_for

    def interrupted(self, *arguments):
        if self.settings.seed == 2:
            raise KeyboardInterrupt
        advance_for(self, *arguments)

    monkeypatch.setattr(parallel, "SLICE_SECONDS", 0)
    monkeypatch.setattr(Training, "advance_for", interrupted)
    result = sweep(TABLE, Settings(max_epochs=3), seeds=5, workers=1)
    assert [run.settings.seed for run in result.groups[0].runs] == [0, 1]


def test_a_sweep_of_long_runs_keeps_thinned_curves(monkeypatch):
    monkeypatch.setattr(run_module, "MAX_KEPT_ERRORS", 4000)
    settings = Settings(max_epochs=5000, epsilon=0, mode="batch")
    run, whole = sweep(TABLE, settings, seeds=2).groups[0].runs[0], train(TABLE, settings)
    assert len(run.errors) <= 1000
    assert (run.epochs, run.error) == (5000, whole.error)
    assert np.array_equal(run.errors, whole.errors[run.kept])


def test_the_table_has_a_row_for_each_value_in_either_language():
    result = sweep(TABLE, QUICK, 2, mode=["sample", "batch"])
    assert [line.split()[:2] for line in repr(result).splitlines()[1:]] == [
        ["per-sample", "2/2"],
        ["batch", "0/2"],
    ]
    with speaking("zh"):
        assert "<tr><td>批处理</td><td>0/2</td><td>300</td>" in result._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"alhpa": [0]}, saying("settings.unknown_name", nearest="alpha")),
        ({"alpha": [0.5, 1.0]}, saying("settings.alpha_too_large", value=1.0)),
        ({"alpha": 0.5}, saying("training.sweep_values", name="alpha")),
        ({"alpha": []}, saying("training.sweep_values", name="alpha")),
        ({"mode": "batch"}, saying("training.sweep_values", name="mode")),
        ({"seed": [1, 2]}, saying("training.sweep_seed")),
        ({"seeds": 0}, saying("settings.not_whole", name="seeds", value=0)),
        ({"workers": 0}, saying("settings.not_whole", name="workers", value=0)),
        ({"seeds": 10**12}, saying("training.too_many_runs", high=5000)),
        ({"max_epochs": itertools.count(1)}, saying("training.too_many_runs", high=5000)),
        ({"hidden": [(256, 256)], "seeds": 1000}, saying("training.sweep_too_heavy", high=10**7)),
        ({"single_output": [False, True]}, saying("training.single_output", classes=3)),
    ],
)
def test_a_bad_sweep_is_refused_before_any_training(arguments, message):
    with pytest.raises(LabError, match=message):
        sweep_steps(TABLE, **arguments)
