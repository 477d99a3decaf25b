"""What a reader sees of a panel's records."""

import re
from dataclasses import replace

import pytest
from releases import unpacked

from labkit.storage.entries import from_json, to_json
from labkit.storage.exhibits import condensed, labels, sheets
from labkit.storage.ipynb import read_notebook
from labkit.storage.logbook import Logbook
from labkit.storage.record import Note, Picture, Table
from labkit.storage.saved_outputs import logbook_of

RELEASED = unpacked("work-0.1.0")


@pytest.fixture(scope="module")
def books():
    names = ("en/08_lab_report", "zh/08_lab_report", "en/02_hebb")
    return [logbook_of(read_notebook(RELEASED / f"{name}.ipynb")) for name in names]


def logbook(*records, overlaid=False):
    book = Logbook()
    for record in records:
        book.add(record)
    if overlaid:
        ids = [record.id for record in book.records() if record.curve]
        book.add(Note("overlay", 0, records[0].panel, "overlay", ids, "PNG"))
    return book


def again(record, number, **changes):
    return replace(record, id=f"r{number}", number=number, time=record.time + number, **changes)


def pictured(found):
    return [sheet.entry for sheet in found if isinstance(sheet, Picture)]


def test_records_in_two_wordings_share_their_columns(books):
    english, chinese = books[0].records("eta")[0], books[1].records("eta")[1]
    table = sheets(logbook(english, again(chinese, 2)), "eta")[0]
    assert table.header == ["Record", "学习率 η", "随机种子", *chinese.results]
    assert "–" not in table.rows[0] + table.rows[1]


def test_a_record_keeps_the_format_that_it_was_made_in(books):
    old = books[0].records("eta")[0]
    assert [to_json(r)["format"] for r in (old, replace(old, format=2))] == [1, 2]
    assert from_json(to_json(old)) == old


def test_the_report_shows_a_factor_as_one_table_and_one_overlay(books):
    table, overlay = condensed(books[1], "eta")
    assert [row[:2] for row in table.rows] == [["1", "0.03"], ["2", "0.3"], ["3", "3"]]
    assert "α = 0.9" in table.caption and overlay.entry == "overlay-eta"


def test_an_overlays_caption_names_only_the_twelve_records_that_it_draws(books):
    first = books[0].records("eta")[0]
    book = logbook(*(again(first, number) for number in range(1, 15)), overlaid=True)
    (overlay,) = (sheet for sheet in sheets(book, "eta")[1:] if sheet.entry == "overlay")
    assert re.findall(r"\d+", overlay.caption) == [str(number) for number in range(3, 15)]


def test_the_notebook_still_stores_every_figure(books):
    assert set(pictured(sheets(books[1], "eta"))) > {r.id for r in books[1].records("eta")}


def test_without_an_overlay_of_them_all_each_record_keeps_its_figure(books):
    records = books[1].records("eta")
    stale = logbook(*records[:2], overlaid=True)
    stale.add(records[2])
    assert pictured(condensed(stale, "eta")) == [record.id for record in records]


@pytest.mark.parametrize(
    ("changes", "figures"),
    [
        ({}, []),
        ({"appendix": True}, ["r2"]),
        ({"experiment": "hidden_views"}, ["r2"]),
        ({"values": {"samples": [[0, 1, 0], [1, 1, 1]]}}, ["r1", "r2"]),
        ({"runs": [{"data": "another"}]}, ["r1", "r2"]),
        ({"curve": None}, ["r2"]),
    ],
)
def test_a_figure_that_the_overlay_cannot_stand_for_stays(books, changes, figures):
    record = books[0].records("eta")[0]
    book = logbook(again(record, 1), again(record, 2, **changes), overlaid=True)
    assert pictured(condensed(book, "eta")) == ["overlay", *figures]


def test_a_panel_without_curves_keeps_every_figure(books):
    record = books[2].records("hebb_targets")[0]
    book = logbook(again(record, 1), again(record, 2))
    assert pictured(condensed(book, record.panel)) == ["r1", "r2"]


def test_the_latest_finished_sweep_is_shown_with_its_own_table(books):
    sweep = books[0].records("eta-sweep")[0]
    stopped = again(sweep, 3, stopped=True, results={}, details=None)
    table, figure, details = condensed(
        logbook(again(sweep, 1), again(sweep, 2), stopped), "eta-sweep"
    )
    assert (len(table.rows), figure.entry, details.rows) == (3, "r2", sweep.details.rows)
    assert details.caption.startswith("Record 2")


def test_a_stopped_record_says_so_in_the_table_the_caption_and_the_overlay(books):
    record = books[0].records("eta")[0]
    by_the_button = again(record, 1, stopped=True, results={}, details=Table("", ["E"], [["1"]]))
    of_format_1 = again(record, 2, runs=[record.runs[0] | {"stop": "interrupted"}])
    for stopped in by_the_button, of_format_1:
        table, figure, *_ = sheets(logbook(stopped), "eta")
        assert all("stopped" in s for s in (table.rows[0][0], figure.caption, *labels([stopped])))
    assert "stopped" not in labels([record])[0]


def test_two_merged_copies_keep_both_records_2_apart(books):
    first, second, third = books[1].records("eta")
    here, there = logbook(first, second), logbook(first, replace(third, number=2))
    for one, other in (here, there), (there, here):
        merged = logbook(*one.records())
        merged.merge(other)
        assert [(r.name, r.id) for r in merged.records()][1:] == [
            ("2a", second.id),
            ("2b", third.id),
        ]
    assert [row[0] for row in sheets(merged, "eta")[0].rows] == ["1", "2a", "2b"]
    assert merged.next_number("eta") == 3 and "letter" not in to_json(merged.records()[1])
