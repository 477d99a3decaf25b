"""What a reader sees of a panel's records, as plain tables and pictures for any format."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from labkit.messages import text
from labkit.messages.wording import listed
from labkit.storage.appendix import appendix, representative
from labkit.storage.logbook import Logbook
from labkit.storage.record import SINGLE, SPREAD, SWEEP, Column, Picture, Record, Table

APPENDIX = "final_weights"  # the panel name of the report's appendix
CURVES_SHOWN = 12  # an overlay has only the latest so many
# The experiments whose table tells all, with a figure as a sample.
ONE_FIGURE = ("diagnose", "unseen")
SYMBOLS = {  # which stand for these headings in the captions of the report
    "settings.eta": "η",
    "settings.alpha": "α",
    "settings.max_epochs": "N",
    "settings.epsilon": "ε",
    "settings.hidden": "H",
}

Row = dict[str, Column]  # key → column


def sheets(logbook: Logbook, panel: str) -> list[Table | Picture]:
    """A panel's tables and pictures for the notebook.

    Every record has its figure here, since a record is stored in the output that shows it.
    """
    if panel == APPENDIX:
        return appendix(logbook)
    return list(_sheets(logbook, panel, short=False, usual={}))


def condensed(logbook: Logbook, panel: str, usual: Row | None = None) -> list[Table | Picture]:
    """A panel's tables and pictures for the report, which prints only some records' pictures.

    `_worth_a_figure` chooses those records. The `usual` settings have been stated already, so no
    caption repeats them.
    """
    if panel == APPENDIX:
        return appendix(logbook)
    return list(_sheets(logbook, panel, short=True, usual=usual or {}))


def usual_settings(logbook: Logbook, panels: Sequence[str]) -> Row:
    """Each setting that all these panels have, at the value at which most of them hold it."""
    recorded = [records for records in map(logbook.records, panels) if records]
    if not recorded:
        return {}
    latest = [_shown(records[-1]) for records in recorded]
    held = [_held(records) for records in recorded]
    usual = {}
    for key in latest[0]:
        counts = Counter(row[key] for row in held if key in row)
        if all(key in row for row in latest) and max(counts.values(), default=0) > 1:
            usual[key] = max(counts, key=counts.__getitem__)
    return usual


def usual_line(usual: Row) -> str:
    """The sentence that states a section's usual settings, above its first table."""
    return text("records.usual", settings=_list(usual, usual, SYMBOLS))


def _sheets(logbook: Logbook, panel: str, short: bool, usual: Row) -> Iterator[Table | Picture]:
    """A panel's table, its overlay of curves, and then each record's figure and details.

    With `short`, captions use symbols, and figures that add nothing are left out.
    """
    records = logbook.records(panel)
    if not records:
        return
    symbols = SYMBOLS if short else {}
    # A single record has nothing to be compared with, so its fuller table comes first.
    only_details = records[0].details if len(records) == 1 and records[0].finished else None
    first = only_details or _comparison(records)
    yield replace(first, caption=first.caption + _shared(records, symbols, usual))

    overlay = _overlay(logbook, panel, records)
    if overlay:
        yield overlay

    pictured = _worth_a_figure(records, bool(overlay), logbook.unmet) if short else records
    for record, label in zip(records, labels(records, symbols), strict=True):
        if record not in pictured:
            continue
        yield _figure(record, label)
        if record.details and not only_details:
            caption = text("records.caption", label=label, description=record.details.caption)
            yield replace(record.details, caption=caption)


def _overlay(logbook: Logbook, panel: str, records: list[Record]) -> Picture | None:
    """The saved picture of the records' curves together, unless it is out of date."""
    note = logbook.note(panel, "overlay")
    with_curves = [record for record in records if record.curve]
    if note and note.figure and note.value == [record.id for record in with_curves]:
        return Picture(_overlay_caption(with_curves[-CURVES_SHOWN:]), note.figure, note.id)
    return None


def _figure(record: Record, label: str) -> Picture:
    """A record's figure, with its description and its worked lines in the caption."""
    working = [re.sub(r"_\{(.*?)\}", r"\1", line) for line in record.working]  # w_{12} → w12
    caption = text("records.caption", label=label, description=record.description)
    caption += " " + text("records.semicolon").join(working)
    return Picture(caption.strip(), record.figure, record.id)


def _shown(record: Record) -> Row:
    """The settings that a record shows, by their keys."""
    return record.by_key(record.shown)


def _overlay_caption(records: list[Record]) -> str:
    """The overlay's caption: what the curves are, and which settings set them apart."""
    axes = [(curve.y_label, curve.x_label) for record in records if (curve := record.curve)]
    y, x = axes[-1]
    caption = text("records.overlay", y=y, x=x, numbers=listed(record.name for record in records))
    if differing := _differing([_shown(record) for record in records]):
        caption += text("records.differing", settings=listed(differing.values()))
    return caption


def _worth_a_figure(records: list[Record], overlaid: bool, unmet: set[str]) -> list[Record]:
    """The records whose own pictures the report prints.

    It leaves out those whose curves the overlay shows, and all sweeps but one.
    """
    if records[-1].experiment in ONE_FIGURE:
        return [representative(records, unmet)]
    data_sets = {str(record.runs[0].get("data")) for record in records if record.runs}
    if len(data_sets) > 1 or any(map(_is_drawn, records)):
        return records  # only a figure shows what each was made on
    chosen = representative(records, unmet)
    if chosen.experiment == SWEEP:
        return [chosen]
    if not overlaid:
        return records
    # A lesson's own panel shows more than its curve, and the appendix's network is asked about.
    not_in_overlay = [record for record in records if record.finished and not record.curve]
    if chosen.appendix or chosen.experiment not in (SINGLE, SPREAD):
        return [chosen, *not_in_overlay]
    return not_in_overlay


def _is_drawn(record: Record) -> bool:
    """Whether the student drew any of the record's values.

    A slider's value is a number or a pair. A drawing is any larger list.
    """
    lists = (value for value in record.values.values() if isinstance(value, list | tuple))
    return any(len(v) > 2 or any(isinstance(part, list | tuple) for part in v) for v in lists)


def labels(records: list[Record], symbols: Mapping[str, str] = {}) -> list[str]:
    """A name for each record: its number, and the values in which it differs from the others."""
    rows = [_shown(record) for record in records]
    differing = _differing(rows)
    names = []
    for record, row in zip(records, rows, strict=True):
        name = text("records.one", number=_name(record))
        values = _list(row, differing, symbols)
        names.append(f"{name} · {values}" if values else name)
    return names


def _name(record: Record) -> str:
    """The record's number, with a remark if its training was stopped."""
    return record.name if record.finished else text("records.stopped", name=record.name)


def _headings(rows: Iterable[Row]) -> dict[str, str]:
    """The heading for each key in the rows, in the wording of the last row that has it."""
    return {key: column.heading for row in rows for key, column in row.items()}


def _differing(rows: list[Row]) -> dict[str, str]:
    """Key → heading, for each column whose value is not the same in all the rows."""
    return {
        key: heading
        for key, heading in _headings(rows).items()
        if len({row[key].meaning if key in row else None for row in rows}) > 1
    }


def _list(row: Row, keys: Iterable[str], symbols: Mapping[str, str]) -> str:
    """The row's values for these keys, as text such as "η = 0.5; α = 0.9"."""
    pairs = (f"{symbols.get(k, row[k].heading)} = {row[k].text}" for k in keys if k in row)
    return text("records.semicolon").join(pairs)


def _held(records: list[Record]) -> Row:
    """The settings in which the records agree."""
    rows = [_shown(record) for record in records]
    differing = _differing(rows)
    return {key: column for key, column in rows[-1].items() if key not in differing}


def _shared(records: list[Record], symbols: Mapping[str, str], usual: Row) -> str:
    """The end of a caption: the settings that all the records share, other than the usual ones."""
    held = _held(records)
    unusual = [key for key in held if held[key] != usual.get(key)]
    if not unusual:
        return ""
    return text("records.settings", fixed=_list(held, unusual, symbols))


def _comparison(records: list[Record]) -> Table:
    """The table with a row for each record: the settings that differ, and the results."""
    shown = [_shown(record) for record in records]
    results = [record.by_key(record.results) for record in records]
    differing, outcomes = _differing(shown), _headings(results)

    def cells(row: Row, keys: Iterable[str]) -> list[str]:
        return [row[key].text if key in row else "–" for key in keys]

    rows = [
        [_name(record), *cells(settings, differing), *cells(outcome, outcomes)]
        for record, settings, outcome in zip(records, shown, results, strict=True)
    ]
    header = [text("records.number"), *differing.values(), *outcomes.values()]
    caption = text("records.table", title=records[-1].title)
    if differing:
        caption += text("records.differing", settings=listed(differing.values()))
    return Table(caption, header, rows)
