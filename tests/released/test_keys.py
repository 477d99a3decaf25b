"""Stored work finds its way by these keys, so none may change. keys.toml lists them."""

import tomllib
from inspect import signature
from pathlib import Path

import pytest

import labkit as lk
from labkit import messages
from labkit.course.catalogue import panels
from labkit.notebook.views.modes import ModesView
from labkit.notebook.views.sweep import SweepView
from labkit.notebook.views.training import TrainingView
from labkit.reading.cells import cells_of
from labkit.reading.versions import LABKITS_COURSE, earlier_versions, notebooks_of
from labkit.storage import entries

PINNED = tomllib.loads(Path(__file__).with_name("keys.toml").read_text(encoding="utf-8"))
FORMAT_1 = entries._format_1_wording()
EXPERIMENTS = panels() | {view.key: view for view in (TrainingView, SweepView, ModesView)}


def headings(name):
    """The keys of its columns, from a run that is as short as its knobs allow."""
    kind = EXPERIMENTS[name]
    code = [lambda X, Y, weights, epoch, *_: epoch(weights), *[lambda weights: [weights]] * 2]
    given = {"data": lk.load("table1"), "settings": lk.Settings(max_epochs=5), "code": code}
    given |= {"knobs": [], "seeds": 1, "factor": {"eta": [0.1]}}
    needed = {
        p.name: given[p.name] for p in signature(kind).parameters.values() if p.default is p.empty
    }
    factor = needed.pop("factor", {})
    experiment = kind(**needed, **factor)
    values = {knob.name: knob.default for knob in experiment.knobs}
    values |= {name: 1 for name in ("seeds", "max_epochs") if name in values}
    *_, result = experiment.compute(values)
    values |= {"step": experiment.last_step(values, result)} if "step" in values else {}
    with messages.noting_keys() as keys:
        columns = experiment.shown(values) | experiment.results(values, result)
    return [keys.get(heading, heading) for heading in columns]


def test_every_experiment_keeps_its_key():
    assert (PINNED["headings"].keys() | FORMAT_1.keys()) - EXPERIMENTS.keys() == {"every"}


def test_the_keys_that_old_records_get_are_still_those_of_the_catalogue():
    keys = {key.split()[0] for table in FORMAT_1.values() for key in table if "." in key}
    gone = {key for key in keys if key.split(".")[1] not in messages._entries(key.split(".")[0])}
    assert gone == set(PINNED["retired"])


@pytest.mark.parametrize("name", PINNED["headings"])
def test_every_column_keeps_its_key(name):
    assert set(PINNED["headings"][name]) - set(headings(name)) == set()


def test_every_cell_keeps_its_id_in_both_languages():
    copies = {key: cells_of(nb) for key, nb in notebooks_of(LABKITS_COURSE).items()}
    for lesson, names in PINNED["cells"].items():
        for lang in messages.LANGUAGES:
            assert set(names.split()) - {cell.id for cell in copies[lesson, lang]} == set()


def test_the_id_of_a_question_that_was_dropped_is_never_used_again():
    def questions(version):
        cells = (cell for nb in notebooks_of(version).values() for cell in cells_of(nb))
        return {cell.id for cell in cells if cell.role == "question"}

    pinned = set(" ".join(PINNED["cells"].values()).split())
    for version in earlier_versions(LABKITS_COURSE):
        assert (questions(version) - pinned) & questions(LABKITS_COURSE) == set()
