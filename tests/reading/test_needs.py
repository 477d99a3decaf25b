"""Which records meet the report's requirements, and what the student is told of the others."""

from dataclasses import replace
from itertools import count
from typing import NamedTuple

import pytest

import labkit as lk
from labkit.messages import speaking, text
from labkit.reading.required_file import read_required
from labkit.reading.versions import labkits_edition
from labkit.storage.record import Record, save_run
from labkit.training.trainer import Training

TABLE, BASE, BATCH = lk.load("table1"), lk.Settings(), lk.HANDOUT.replace(mode="batch")
# This edition's list has every kind of need about settings.
REQUIRED = read_required(labkits_edition(2) / "required.toml")
_ids = count()


def record(panel, *settings, data=TABLE, stop="max_epochs", number=1, **values):
    runs = [save_run(Training(data, each).snapshot()) | {"stop": stop} for each in settings]
    return Record(str(next(_ids)), 0, panel, number, "", "", values, {}, {}, "", "", runs=runs)


class Told(NamedTuple):
    have: int
    words: str


def standing(*records):
    """How many of the records count for the last one's panel, and what the student is told."""
    found = REQUIRED.standing("08_lab_report", records[-1].panel, records)
    return Told(found.have, " ".join(found.lines))


def etas(*values, **changes):
    return [record("eta", BASE.replace(eta=eta, **changes), number=2) for eta in values]


def test_three_values_with_the_rest_held_meet_the_need_whatever_else_was_recorded():
    assert standing(*etas(1, seed=5), *etas(0.01, 0.1, 1, 3)) == (3, "")


def test_one_value_recorded_three_times_is_one_value():
    have, words = standing(*etas(0.1, 0.1, 0.1))
    assert have == 1
    assert words == text("requirements.values", factor=text("settings.eta"), count=1, least=3)


def test_a_record_that_changes_a_second_setting_is_told_which():
    have, words = standing(*etas(0.01, 0.1), record("eta", BASE.replace(eta=1, seed=1), number=3))
    reason = text("requirements.not_held", other=2, settings=text("settings.seed"))
    assert have == 2 and text("requirements.not_counted", number=3, reason=reason) in words


def test_other_data_is_not_the_rest_held():
    other = record("eta", BASE.replace(eta=1), data=lk.load("iris"))
    assert standing(*etas(0.01, 0.1), other).have == 2


def other_setting(setting, found, wanted):
    return text("requirements.other_setting", setting=setting, found=found, wanted=wanted)


@pytest.mark.parametrize(
    ("made", "said"),
    [
        (record("task1", lk.HANDOUT.replace(eta=0.5)), other_setting("η", "0.5", "0.1")),
        (record("task1", lk.HANDOUT.replace(max_epochs=10)), other_setting("N", "10", "100,000")),
        (
            record("task1", lk.HANDOUT, data=lk.load("iris")),
            text("requirements.other_data", data="table1"),
        ),
        (record("task1", lk.HANDOUT, stop="interrupted"), text("requirements.stopped")),
        (replace(record("task1"), stopped=True), text("requirements.stopped")),
        (replace(record("task1"), runs=[{"settings": 3}]), text("requirements.no_run")),
        (record("task1-two", lk.HANDOUT), other_setting("Single output", "no", "yes")),
        (record("task3", lk.HANDOUT), other_setting("Mode", "per-sample", "batch")),
        (record("own-network"), text("requirements.no_run")),
        (
            record("eta-sweep", BASE, BASE.replace(eta=1), seeds=10),
            text("requirements.short_sweep", factor=text("settings.eta"), least=3),
        ),
        (
            record("eta-sweep", *(BASE.replace(eta=e) for e in (1, 2, 3)), seeds=1),
            text("requirements.few_seeds", least=5),
        ),
    ],
)
def test_a_record_that_does_not_do_the_task_is_told_why_in_either_language(made, said):
    have, words = standing(made)
    assert have == 0 and said in words
    with speaking("zh"):
        assert "记录 1 不计入" in standing(made).words


def test_a_teachers_own_file_counts_as_the_table(tmp_path):
    (tmp_path / "table1.csv").write_text("0,1,a\n1,2,a\n2,0,b\n3,1,b\n", encoding="utf-8")
    assert standing(record("task1", lk.HANDOUT, data=lk.load(tmp_path / "table1.csv"))) == (1, "")


def test_task_3_must_start_where_a_valid_task_1_did():
    first, batch = (
        record("task1", lk.HANDOUT.replace(seed=7)),
        record("task3", BATCH.replace(seed=7)),
    )
    assert standing(first) == standing(first, batch) == (1, "")
    assert text("requirements.other_start") in standing(first, record("task3", BATCH)).words
    assert standing(record("task1", lk.HANDOUT.replace(seed=7, eta=1)), batch).have == 0
