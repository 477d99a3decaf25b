"""Edits are pointed out, and honest work never is."""

import copy
import itertools
import re
from dataclasses import replace
from functools import cache
from inspect import signature
from pathlib import Path

import numpy as np
import pytest
from panels import save
from releases import unpacked
from student import COMPLETE, finish
from wording import saying

import labkit as lk
from labkit import messages
from labkit.course.catalogue import panels
from labkit.datasets.arrays import pack, unpack
from labkit.marking.check import verifying
from labkit.marking.check.verifying import verify
from labkit.messages import text
from labkit.notebook.panels.experiment import Experiment
from labkit.notebook.views.training import TrainingView
from labkit.storage.entries import from_json, to_json
from labkit.storage.ipynb import read_notebook
from labkit.storage.logbook import Logbook
from labkit.storage.record import Note, Record, save_run
from labkit.storage.saved_outputs import logbook_of
from labkit.training.presets import PRESETS
from labkit.training.trainer import Training

TABLE = lk.load("table1")


@pytest.fixture(scope="module")
def finished():
    """A Chinese report of format 1."""
    return logbook_of(read_notebook(unpacked("work-0.1.0") / "zh/08_lab_report.ipynb"))


@pytest.fixture
def reworded(monkeypatch):
    """Gives a function that changes every text of the catalogue, as a later version might."""
    entries = messages._entries

    def changed(topic):
        return {k: {lang: f"«{v}»" for lang, v in e.items()} for k, e in entries(topic).items()}

    return lambda: monkeypatch.setattr(messages, "_entries", cache(changed))


def logbook(*entries):
    book = Logbook()
    for entry in entries:
        book.add(entry)
    return book


def recorded(run, experiment="training_view"):
    """As the training panel words a run, without the time that drawing it takes."""
    view = TrainingView(run.data, run.settings, [])
    with messages.noting_keys() as keys:
        words = view.shown({}), view.results({}, run.halted())
    record = Record("id", 0, "p", 1, "", experiment, {}, *words, "", "", runs=[save_run(run)])
    record = replace(record, keys=keys)
    return logbook(record, Note(f"data-{run.data.digest}", 0, "p", "data", run.data.to_json()))


def fact(name, **values):
    return saying(f"grading.fact_{name}", **values)


def facts(book):
    return " ".join(line for found in verify(book, TABLE).facts.values() for line in found)


@pytest.mark.slow
def test_every_record_of_a_finished_report_is_checked_and_none_is_flagged(tmp_path):
    book = logbook_of(
        read_notebook(finish(tmp_path, "zh", "张三", "00123", solved=True, moves=COMPLETE))
    )
    found, trained = verify(book, TABLE), [record for record in book.records() if record.runs]
    assert (found.checked, found.uncheckable, found.facts) == (len(trained), 0, {})
    assert len(trained) >= 23
    for panel, key in ("unseen", "report.training_rate"), ("own-network", "views.wrong"):
        record = book.records(panel)[0]
        record.results[record.by_key(record.results)[key].heading] = "17/30"
        assert "17/30" in facts(logbook(record))


def test_another_versions_wording_is_no_edit(finished, reworded):
    new = recorded(lk.train(TABLE, lk.Settings(max_epochs=9, mode="batch", shuffle=False)))
    reworded()
    assert facts(finished) == facts(new) == ""


@pytest.mark.parametrize(
    ("columns", "key", "words"),
    [("results", "views.final_error", "0.0001"), ("shown", "settings.mode", "batch")],
)
def test_an_edit_of_a_new_record_is_pointed_out_after_a_rewording(reworded, columns, key, words):
    book = recorded(lk.train(TABLE, lk.Settings(max_epochs=9)))
    (record,) = book.records()
    edited = getattr(record, columns)
    edited[record.by_key(edited)[key].heading] = words
    edit = fact("text", said=words)
    reworded()
    assert edit.search(facts(book))


def test_a_record_of_an_unknown_experiment_never_counts_as_checked(finished):
    renamed = replace(finished.records("eta")[0], experiment="training_panel")
    for record in renamed, replace(renamed, runs=[]):
        found = verify(logbook(record), TABLE)
        assert (found.checked, found.uncheckable) == (0, 1)
    edited = replace(renamed, runs=[renamed.runs[0] | {"error": "9"}])
    assert fact("error").search(facts(logbook(edited)))


def test_a_stopped_record_is_no_edit_but_one_passed_off_as_finished_is():
    training = Training(TABLE, lk.Settings())
    training.advance(5)
    (record,) = recorded(training.snapshot()).records()
    stopped = replace(record, stopped=True, results={})
    assert facts(logbook(stopped)) == facts(logbook(replace(stopped, runs=[]))) == ""
    assert fact("text", said="–").search(facts(logbook(replace(stopped, stopped=False))))


def test_the_scaling_of_fitted_targets_is_checked():
    book = recorded(lk.train(lk.load("curve"), lk.Settings(max_epochs=9)))
    assert facts(book) == ""
    saved = book.records()[0].runs[0]
    saved["target_scaling"] = scaled(saved["target_scaling"])
    assert text("records.fact_target_scaling") in facts(book)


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
        stops.add(training.snapshot().halted().stop)
        assert facts(recorded(training.snapshot())) == "", settings
    assert stops == {"epsilon", "max_epochs", "diverged", "interrupted"}


def test_a_demo_may_start_from_given_weights_but_a_training_panel_may_not():
    run = lk.train(TABLE, lk.Settings(hidden=(), max_epochs=9), [np.full((4, 3), 0.5)])
    assert facts(recorded(run, "pruning")) == ""
    assert text("grading.fact_initial", seed=0) in facts(recorded(run))


def test_fitted_functions_and_single_outputs_are_checked_too():
    fitting = lk.train(lk.load("curve"), lk.Settings(output_activation="linear", max_epochs=9))
    single = lk.train(TABLE.only(0, 1), lk.Settings(single_output=True, max_epochs=9))
    for run in fitting, single:
        assert facts(recorded(run)) == ""
        assert fact("error").search(facts(recorded(replace(run, errors=run.errors * 0.9))))


def test_data_that_was_too_large_to_keep_is_not_checkable_and_no_fact():
    own = lk.Dataset(np.arange(8.0).reshape(4, 2), [0, 1, 0, 1])
    found = verify(logbook(*recorded(lk.train(own, lk.Settings(max_epochs=5))).records()), TABLE)
    assert (found.checked, found.uncheckable, found.facts) == (0, 1, {})


@pytest.mark.parametrize("limit", ["SECONDS", "MAX_WORK"])
def test_records_past_a_limit_are_not_checkable(finished, monkeypatch, limit):
    monkeypatch.setattr(verifying, limit, -1)
    assert verify(finished, TABLE).uncheckable == 19


def reopened(notebook):
    save(notebook)
    found = verify(logbook_of(read_notebook(notebook)), TABLE)
    return found.checked, found.uncheckable, found.facts, found.other_table


def test_no_preset_on_a_students_own_data_is_flagged(notebook):
    rows = (f"{k % 5 * 1e4},{k / 7:.2f},1,{'ab'[k % 2]},{'甲乙丙'[k % 3]}" for k in range(12))
    (own := Path("table1-mine.csv")).write_text("\n".join(["a,b,c,d,class", *rows]), "utf-8")
    messages.set_language("zh")
    panel = lk.explore(lk.load(own), lk.Settings(max_epochs=30), name="own", presets=[*PRESETS])
    for values in panel.experiment.presets.values():
        panel.set(**{knob.name: knob.default for knob in panel.experiment.knobs} | values)
        panel.record()
    assert reopened(notebook) == (len(PRESETS), 0, {}, False)


DEMOS = {name: demo for name, demo in panels().items() if demo.runs is not Experiment.runs}


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(DEMOS.keys() - {"own_network"}))  # it needs their code
def test_no_demo_that_saves_its_run_is_flagged(notebook, name):
    given = {"data": TABLE, "settings": lk.Settings(max_epochs=100)}
    needed = [p.name for p in signature(DEMOS[name]).parameters.values() if p.default is p.empty]
    lk.demo(name, **{key: given[key] for key in needed}).record()
    assert reopened(notebook) == (1, 0, {}, False)


def scaled(packed):
    return [pack(unpack(array) * 1.01) for array in packed]


@pytest.mark.parametrize(
    ("panel", "edit", "message"),
    [
        ("eta", lambda r: r.runs[0].update(error="0.0001"), fact("error", said="0.0001")),
        ("eta", lambda r: r.runs[0].update(wrong=17), fact("wrong", said=17)),
        ("eta", lambda r: r.runs[0].update(weights=scaled(r.runs[0]["weights"])), fact("error")),
        ("eta", lambda r: r.runs[0].update(scaling=scaled(r.runs[0]["scaling"])), fact("scaling")),
        ("eta", lambda r: r.runs[0]["settings"].update(seed=1), fact("initial")),
        ("eta", lambda r: r.runs[0]["settings"].update(eta=0.06), fact("replay", epoch=1)),
        (
            "eta",
            lambda r: r.results.update({"最终误差 E": "0.0001"}),
            fact("text", said="0.0001", heading="最终误差 E"),
        ),
        (
            "eta",
            lambda r: r.results.update({"错误率": "17/30 = 56.7%"}),
            fact("text", heading="错误率"),
        ),
        (
            "eta",
            lambda r: r.results.update({"迭代轮数": "12"}),
            fact("text", said=12, heading="迭代轮数"),
        ),
        (
            "eta",
            lambda r: r.shown.update({k: "0.5" for k in r.shown if "η" in k}),
            fact("text", found=0.03),
        ),
        (
            "eta",
            lambda r: r.shown.update({"训练方式": "批处理"}),
            fact("text", said="批处理", heading="训练方式"),
        ),
        (
            "epochs",
            lambda r: r.results.update({"停止原因": "E ≤ ε"}),
            fact("text", heading="停止原因"),
        ),
        (
            "eta",
            lambda r: r.results.update({"误差": r.results.pop("最终误差 E")}),
            fact("text", said="–"),
        ),
        (
            "task1",
            lambda r: r.shown.update({"标准化": "是"}),
            fact("text", said="是", heading="标准化"),
        ),
        ("eta-sweep", lambda r: r.runs.clear(), fact("no_run")),
        ("eta", lambda r: r.runs.clear(), fact("no_run")),
        ("eta", lambda r: r.runs[0].pop("weights"), fact("damaged")),
        ("eta", lambda r: r.runs[0]["weights"][0].update(shape=[10**6, 9]), fact("damaged")),
        ("epochs", lambda r: r.runs[0].update(stop="epsilon"), fact("stop")),
        ("modes", lambda r: r.results.update(dict.fromkeys(r.results, "0")), re.compile("批处理")),
        ("eta-sweep", lambda r: r.runs[-1].update(error="0.0001"), fact("error")),
        (
            "eta-sweep",
            lambda r: r.results.update(dict.fromkeys(r.results, "120/120")),
            fact("text", said="120/120"),
        ),
    ],
)
def test_an_edit_is_pointed_out(finished, reworded, panel, edit, message):
    record = copy.deepcopy(finished.records(panel)[0])
    edit(record)
    record = from_json(to_json(record))
    assert message.search(facts(logbook(record)))
    reworded()
    assert facts(logbook(record))
