"""Edits are pointed out, and honest work never is."""

import copy
import itertools
import json
import re
import zipfile
from dataclasses import replace
from inspect import signature

import numpy as np
import pytest

import labkit as lk
from labkit.course.catalogue import panels
from labkit.datasets.arrays import pack, unpack
from labkit.marking import verifying
from labkit.marking.verifying import verify
from labkit.notebook.panels.experiment import Experiment
from labkit.notebook.records.logbook import Logbook
from labkit.notebook.records.outputs import logbook_of, read_notebook
from labkit.notebook.records.record import Note, Record, save_run
from labkit.notebook.views.training import TrainingView
from labkit.training.presets import PRESETS
from labkit.training.trainer import Training

TABLE = lk.load("table1")


@pytest.fixture(scope="module")
def finished(handed_in):
    with zipfile.ZipFile(handed_in) as archive:
        return logbook_of(json.loads(archive.read("08_lab_report.ipynb")))


def logbook(*entries):
    book = Logbook()
    for entry in entries:
        book.add(entry)
    return book


def recorded(run, experiment="training_view"):
    """As the training panel words a run, without the time that drawing it takes."""
    view = TrainingView(run.data, run.settings, [])
    words = view.shown({}), view.results({}, run)
    record = Record("id", 0, "p", 1, "", experiment, {}, *words, "", "", runs=[save_run(run)])
    return logbook(record, Note(f"data-{run.data.digest}", 0, "p", "data", run.data.to_json()))


def facts(book):
    return " ".join(fact for found in verify(book, TABLE).facts.values() for fact in found)


def test_every_record_of_a_finished_report_is_checked_and_none_is_flagged(finished):
    found = verify(finished, TABLE)
    assert (found.checked, found.uncheckable, found.facts) == (17, 0, {})


def test_another_versions_wording_is_no_edit(finished):
    record = copy.deepcopy(finished.records("task1")[0])
    for columns in record.shown, record.results:
        columns.update(
            {key: re.sub(r",(?=\d)", "", value) + "。" for key, value in columns.items()}
        )
    assert "100000。" in record.shown.values() and facts(logbook(record)) == ""


UNSTABLE = [
    {"eta": 1, "alpha": 0.9},
    {"eta": 10, "alpha": 0.99},
    {"eta": 1000, "alpha": 0.99, "standardize": False},
    {"eta": 2, "alpha": 0, "mode": "batch", "reduce": "sum"},
    {"eta": 3, "activation": "tanh", "output_activation": "tanh", "hidden": (8, 8, 8)},
    {"eta": 0.3, "activation": "tanh", "output_activation": "linear"},
    {"eta": 10, "output_activation": "linear", "max_epochs": 200},
    {"eta": 10, "init": (0, 0), "hidden": 7, "targets": "hard"},
    {"eta": 5, "init": (-1000, 1000)},
    {"epsilon": 3},
]


@pytest.mark.parametrize("compiled", [True, False])
def test_honest_runs_at_unstable_settings_are_never_flagged(compiled):
    stops = set()
    for changes, seed in itertools.product(UNSTABLE, range(6)):
        settings = lk.Settings(**{"max_epochs": 20, "seed": seed} | changes)
        training = Training(TABLE, settings, compiled=compiled)
        training.advance(settings.max_epochs if seed > 1 else 2 * seed)
        stops.add(training.stop)
        assert facts(recorded(training.snapshot())) == "", settings
    assert stops == {"epsilon", "max_epochs", "diverged", "interrupted"}


def test_a_demo_may_start_from_given_weights_but_a_training_panel_may_not():
    run = lk.train(TABLE, lk.Settings(hidden=(), max_epochs=9), [np.full((4, 3), 0.5)])
    assert facts(recorded(run, "pruning")) == ""
    assert "not those that seed 0 gives" in facts(recorded(run))


def test_fitted_functions_and_single_outputs_are_checked_too():
    fitting = lk.train(lk.load("curve"), lk.Settings(output_activation="linear", max_epochs=9))
    single = lk.train(TABLE.only(0, 1), lk.Settings(single_output=True, max_epochs=9))
    for run in fitting, single:
        assert facts(recorded(run)) == ""
        assert "final weights give" in facts(recorded(replace(run, errors=run.errors * 0.9)))


def test_data_that_was_too_large_to_keep_is_not_checkable_and_no_fact():
    own = lk.Dataset(np.arange(8.0).reshape(4, 2), [0, 1, 0, 1])
    found = verify(logbook(*recorded(lk.train(own, lk.Settings(max_epochs=5))).records()), TABLE)
    assert (found.checked, found.uncheckable, found.facts) == (0, 1, {})


@pytest.mark.parametrize("limit", ["SECONDS", "MAX_WORK"])
def test_records_past_a_limit_are_not_checkable(finished, monkeypatch, limit):
    monkeypatch.setattr(verifying, limit, -1)
    assert verify(finished, TABLE).uncheckable == 17


def reopened(folder):
    found = verify(logbook_of(read_notebook(folder / "08_lab_report.ipynb")), TABLE)
    return found.checked, found.uncheckable, found.facts, found.other_table


def test_no_preset_on_a_students_own_data_is_flagged(seat, tmp_path):
    rows = (f"{k % 5 * 1e4},{k / 7:.2f},1,{'ab'[k % 2]},{'甲乙丙'[k % 3]}" for k in range(12))
    (own := tmp_path / "table1-mine.csv").write_text("\n".join(["a,b,c,d,class", *rows]), "utf-8")
    with seat(tmp_path, "zh", "张三", "0001"):
        panel = lk.explore(lk.load(own), lk.Settings(max_epochs=30), name="own", presets=[*PRESETS])
        for values in panel.experiment.presets.values():
            panel.set(**{knob.name: knob.default for knob in panel.experiment.knobs} | values)
            panel.record()
        panel.stop()
    assert reopened(tmp_path) == (len(PRESETS), 0, {}, False)


DEMOS = panels()


@pytest.mark.parametrize(
    "name", [n for n, demo in DEMOS.items() if demo.runs is not Experiment.runs]
)
def test_no_demo_that_saves_its_run_is_flagged(seat, tmp_path, name):
    given = {"data": TABLE, "settings": lk.Settings(max_epochs=100)}
    needed = [p.name for p in signature(DEMOS[name]).parameters.values() if p.default is p.empty]
    with seat(tmp_path, "en", "Student A", "0001"):
        panel = lk.demo(name, **{key: given[key] for key in needed})
        panel.record()
        panel.stop()
    assert reopened(tmp_path) == (1, 0, {}, False)


def scaled(packed):
    return [pack(unpack(array) * 1.01) for array in packed]


@pytest.mark.parametrize(
    ("panel", "edit", "words"),
    [
        ("eta", lambda r: r.runs[0].update(error="0.0001"), "states E = 0.0001"),
        ("eta", lambda r: r.runs[0].update(wrong=17), "error count of 17"),
        ("eta", lambda r: r.runs[0].update(weights=scaled(r.runs[0]["weights"])), "final weights"),
        ("eta", lambda r: r.runs[0].update(scaling=scaled(r.runs[0]["scaling"])), "scaling"),
        ("eta", lambda r: r.runs[0]["settings"].update(seed=1), "initial weights are not"),
        ("eta", lambda r: r.runs[0]["settings"].update(eta=0.06), "after epoch 1"),
        ("eta", lambda r: r.results.update({"最终误差 E": "0.0001"}), "“0.0001” for 最终误差 E"),
        ("eta", lambda r: r.results.update({"错误率": "17/30 = 56.7%"}), "for 错误率"),
        ("eta", lambda r: r.results.update({"迭代轮数": "12"}), "“12” for 迭代轮数"),
        ("eta", lambda r: r.shown.update({k: "0.5" for k in r.shown if "η" in k}), "gives 0.05"),
        ("eta", lambda r: r.shown.update({"训练方式": "批处理"}), "“批处理” for 训练方式"),
        ("epochs", lambda r: r.results.update({"停止原因": "E ≤ ε"}), "for 停止原因"),
        ("eta", lambda r: r.runs.clear(), "holds no weights"),
        ("eta", lambda r: r.runs[0].pop("weights"), "does not fit together"),
        ("eta", lambda r: r.runs[0]["weights"][0].update(shape=[10**6, 9]), "does not fit"),
        ("epochs", lambda r: r.runs[0].update(stop="epsilon"), "reason for stopping"),
        ("modes", lambda r: r.results.update(dict.fromkeys(r.results, "0")), "批处理"),
        ("eta-sweep", lambda r: r.runs[-1].update(error="0.0001"), "states E"),
        ("eta-sweep", lambda r: r.results.update(dict.fromkeys(r.results, "120/120")), "120/120"),
    ],
)
def test_an_edit_is_pointed_out(finished, panel, edit, words):
    record = copy.deepcopy(finished.records(panel)[0])
    edit(record)
    assert words in facts(logbook(record))
