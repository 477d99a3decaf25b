"""Records on disk: damage, a full disk, other copies and other versions."""

import errno
import json
import os
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pytest
import student
from hypothesis import given
from hypothesis import strategies as st
from panels import press, restart, save
from wording import saying

import labkit as lk
from labkit.datasets.arrays import unpack
from labkit.messages import text
from labkit.storage import journal
from labkit.storage.ipynb import mark, read_notebook
from labkit.storage.logbook import Logbook
from labkit.storage.record import Note, Record
from labkit.storage.saved_outputs import STRAY_RECORDS_CELL, logbook_of

SHORT = lk.Settings(max_epochs=50)


def panel_with(*alphas, data=None):
    panel = lk.explore(data or lk.load("table1"), SHORT, name="first")
    for alpha in alphas:
        panel.set(alpha=alpha)
        panel.record()
    panel.wait()
    return panel


def alphas(path):
    save(path)
    return [record.settings.alpha for record in lk.records(path)]


def record_files(path):
    files = journal.folder_of(path).rglob("*.json")
    return [file for file in files if json.loads(file.read_bytes())["kind"] == "record"]


def test_a_record_holds_the_weights_that_training_gives(notebook):
    panel_with(0.5)
    save(notebook)
    (record,) = lk.records(notebook)
    run = lk.train(lk.load("table1"), SHORT.replace(alpha=0.5))
    assert record.settings == run.settings
    for name in ("initial_weights", "weights"):
        for saved, true in zip(record.runs[0][name], getattr(run, name), strict=True):
            np.testing.assert_array_equal(unpack(saved), true)


def test_the_columns_keep_their_order_though_jupyter_sorts_keys(notebook):
    panel_with(0.5)
    save(notebook)
    keys = "views.network", "views.epochs", "views.final_error"
    assert list(lk.records(notebook)[0].results)[:3] == [text(key) for key in keys]


def test_saving_again_changes_nothing(notebook):
    panel_with(0.1, 0.2)
    save(notebook)
    before = notebook.read_bytes()
    shutil.rmtree(journal.folder_of(notebook))
    save(notebook)
    assert notebook.read_bytes() == before
    nbformat.validate(json.loads(before))


@pytest.mark.parametrize("damage", [b"", b'{"format": 1, "kind": "rec', b"\xff\0", b"[]", b"{}"])
def test_a_damaged_journal_is_named_and_what_was_saved_stays_whole(notebook, damage):
    panel_with(0.1, 0.2)
    save(notebook)
    broken = record_files(notebook)[0]
    broken.write_bytes(damage)
    assert alphas(notebook) == [0.1, 0.2]
    restart(notebook)
    panel = panel_with()
    assert broken.name in panel.notice.value
    panel.set(alpha=0.3)
    panel.record()
    assert alphas(notebook) == [0.1, 0.2, 0.3]


@pytest.mark.parametrize(
    ("owner", "call", "code"), [(os, "fsync", errno.ENOSPC), (Path, "mkdir", errno.EROFS)]
)
def test_a_full_or_read_only_disk_is_named_and_the_record_waits(notebook, owner, call, code):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    panel = panel_with(0.1)
    save(notebook)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, call, fail)
        panel.set(alpha=0.2)
        panel.record()
    assert os.strerror(code) in panel.notice.value
    assert len(panel.record_list.menu.options) == 2
    assert alphas(notebook) == [0.1]
    assert not list(notebook.parent.rglob("*.tmp"))
    panel.set(alpha=0.3)
    panel.record()
    assert os.strerror(code) not in panel.notice.value
    assert alphas(notebook) == [0.1, 0.2, 0.3]


def test_an_entry_of_a_later_format_is_named_and_carried_along(notebook):
    panel_with(0.1)
    save(notebook)
    content, later = nbformat.read(notebook, 4), {"format": 99, "what": "anything"}
    mark(content.cells[0].outputs[0])["entries"].append(later)
    nbformat.write(content, notebook)
    restart(notebook)
    assert saying("records.newer_format").search(panel_with(0.2).notice.value)
    assert alphas(notebook) == alphas(notebook) == [0.1, 0.2]
    assert logbook_of(read_notebook(notebook)).unread == [later]


def test_records_outlive_their_cell_and_return_to_it(notebook):
    panel_with(0.1)
    save(notebook)
    content = nbformat.read(notebook, 4)
    cell = content.cells.pop()
    student.save(content, notebook)
    assert alphas(notebook) == [0.1]
    content = nbformat.read(notebook, 4)
    assert [c.id for c in content.cells] == [STRAY_RECORDS_CELL]
    content.cells.insert(0, nbformat.v4.new_code_cell(cell.source))
    student.save(content, notebook)
    assert alphas(notebook) == [0.1]
    assert [bool(c.outputs) for c in nbformat.read(notebook, 4).cells] == [True, False]


def test_a_removed_record_can_be_put_back_and_its_number_is_not_used_again(notebook):
    panel = panel_with(0.1, 0.2)
    press(panel, "Remove")
    assert alphas(notebook) == [0.1]
    press(panel, "Put back")
    assert alphas(notebook) == [0.1, 0.2]
    press(panel, "Remove")
    panel.record()
    save(notebook)
    assert [record.number for record in lk.records(notebook)] == [1, 3]


def test_small_data_travels_with_the_notebook_and_large_data_is_said_not_to(notebook):
    rng = np.random.default_rng(0)
    small, large = (lk.Dataset(rng.normal(size=(n, 20)), np.arange(n) % 2) for n in (10, 2000))
    panel_with(0.1, data=small)
    panel_with(0.2, data=large)
    save(notebook)
    logbook = logbook_of(read_notebook(notebook))
    np.testing.assert_array_equal(logbook.dataset(small.digest).X, small.X)
    assert logbook.dataset(large.digest) is None
    not_kept = saying("panel.data_not_kept")
    with_small, with_large = logbook.records()
    assert not not_kept.search(with_small.description) and not_kept.search(with_large.description)


def test_a_notebook_of_format_1_opens_whole():
    """Written once by labkit, and never to be written again."""
    logbook = logbook_of(read_notebook(Path(__file__).with_name("format_1.ipynb")))
    assert not logbook.problems
    assert [(r.number, r.settings.alpha) for r in logbook.records()] == [(1, 0.1), (2, 0.2)]
    assert {note.kind for note in logbook.notes("first")} == {
        *("removed", "sliders", "overlay", "data")
    }
    assert len(logbook.dataset(logbook.records()[0].runs[0]["data"])) == 30


@pytest.mark.parametrize("content", [b"", b'{"cells": [', b"[]", b'{"cells": [1]}', b"PK\3\4\xff"])
def test_a_file_that_is_no_notebook_is_named(tmp_path, content):
    (tmp_path / "report.ipynb").write_bytes(content)
    with pytest.raises(lk.LabError, match=r"report\.ipynb") as raised:
        lk.records(tmp_path / "report.ipynb")
    assert raised.value.key == "records.not_a_notebook"


EVENTS = st.lists(st.tuples(st.sampled_from("abcd"), st.booleans(), st.integers(0, 5)))


@given(EVENTS, st.randoms())
def test_in_any_order_and_by_any_clock_all_that_was_never_removed_is_kept(events, random):
    entries = [
        Note(name, time, "p", "removed", 1)
        if removal
        else Record(name, 0, "p", 1, "", "", {}, {}, {}, "", "")
        for name, removal, time in events
    ]
    random.shuffle(entries)
    home, away = Logbook(), Logbook()
    for entry in entries:
        random.choice([home, away]).add(entry)
    home.merge(away)
    made, removed = ({name for name, r, _ in events if r == kind} for kind in (False, True))
    assert {record.id for record in home.records()} == made - removed


@pytest.mark.slow
def test_a_finished_report_with_30_records_is_under_3_MB(tmp_path):
    moves = {
        "eta": [{"eta": eta} for eta in (0.01, 0.03, 0.1, 0.3, 1)],
        "alpha": [{"alpha": alpha} for alpha in (0, 0.3, 0.5, 0.7, 0.9)],
        "hidden": [{"hidden": nodes} for nodes in (1, 2, 4, 8, 16, 24, 32)],
        "task1": [{"eta": eta} for eta in (0.05, 0.1, 0.2, 0.3, 0.5, 1)],
    }
    report = student.finish(tmp_path, "zh", solved=True, moves=moves)
    assert len(lk.records(report)) >= 30
    assert report.stat().st_size < 3_000_000
