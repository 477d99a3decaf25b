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
ONE_FIGURE = (
    "diagnose",
    "unseen",
)  # the experiments whose table tells all, with a figure as a sample
SYMBOLS = {  # which stand for these headings in the captions of the report
    "settings.eta": "η",
    "settings.alpha": "α",
    "settings.max_epochs": "N",
    "settings.epsilon": "ε",
    "settings.hidden": "H",
}

Row = dict[str, Column]  # key → column


def sheets(logbook: Logbook, panel: str) -> list[Table | Picture]:
    """With every record's figure: the notebook stores each record in the output that shows it."""
    return appendix(logbook) if panel == APPENDIX else list(_sheets(logbook, panel, False, {}))


def condensed(logbook: Logbook, panel: str, usual: Row | None = None) -> list[Table | Picture]:
    """For the report: every record's row, but only the figures that add to the table.

    The `usual` settings have been stated already, so no caption repeats them.
    """
    if panel == APPENDIX:
        return appendix(logbook)
    return list(_sheets(logbook, panel, True, usual or {}))


def usual_settings(logbook: Logbook, panels: Sequence[str]) -> Row:
    """Each setting that all these panels have, at the value at which most of them hold it."""
    recorded = [records for panel in panels if (records := logbook.records(panel))]
    latest = [records[-1].by_key(records[-1].shown) for records in recorded]
    held = [_held(records) for records in recorded]
    usual = {}
    for key in latest[0] if latest else ():
        counts = Counter(row[key] for row in held if key in row)
        if all(key in row for row in latest) and max(counts.values(), default=0) > 1:
            usual[key] = max(counts, key=counts.__getitem__)
    return usual


def usual_line(usual: Row) -> str:
    return text("records.usual", settings=_list(usual, usual, SYMBOLS))


def _sheets(logbook: Logbook, panel: str, short: bool, usual: Row) -> Iterator[Table | Picture]:
    if not (records := logbook.records(panel)):
        return
    symbols = SYMBOLS if short else {}
    # A single record has nothing to be compared with, so its fuller table comes first.
    alone = records[0].details if len(records) == 1 and records[0].finished else None
    first = alone or _comparison(records)
    yield replace(first, caption=first.caption + _shared(records, symbols, usual))

    overlay, overlaid = logbook.note(panel, "overlay"), False
    if overlay and overlay.figure and overlay.value == [r.id for r in records if r.curve]:
        overlaid = True
        yield Picture(_overlay_caption([r for r in records if r.curve]), overlay.figure, overlay.id)

    pictured = _worth_a_figure(records, overlaid, logbook.unmet) if short else records
    for record, label in zip(records, labels(records, symbols), strict=True):
        if record not in pictured:
            continue
        working = [re.sub(r"_\{(.*?)\}", r"\1", line) for line in record.working]
        caption = text("records.caption", label=label, description=record.description)
        caption = " ".join([caption, text("records.semicolon").join(working)]).strip()
        yield Picture(caption, record.figure, record.id)
        if record.details and not alone:
            caption = text("records.caption", label=label, description=record.details.caption)
            yield replace(record.details, caption=caption)


def _overlay_caption(records: list[Record]) -> str:
    """What the curves are, and what sets them apart."""
    axes = [(curve.y_label, curve.x_label) for record in records if (curve := record.curve)]
    y, x = axes[-1]
    caption = text("records.overlay", y=y, x=x, numbers=listed(record.name for record in records))
    if differing := _differing([record.by_key(record.shown) for record in records]):
        caption += text("records.differing", settings=listed(differing.values()))
    return caption


def _worth_a_figure(records: list[Record], overlaid: bool, unmet: set[str]) -> list[Record]:
    """An overlay stands for the figures of its curves, and one sweep for all the others."""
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
    kept = [chosen] if chosen.appendix or chosen.experiment not in (SINGLE, SPREAD) else []
    return kept + [record for record in records if record.finished and not record.curve]


def _is_drawn(record: Record) -> bool:
    """A slider's value is a number or a pair. A drawing is any larger list."""
    lists = (value for value in record.values.values() if isinstance(value, list | tuple))
    return any(len(v) > 2 or any(isinstance(part, list | tuple) for part in v) for v in lists)


def labels(records: list[Record], symbols: Mapping[str, str] = {}) -> list[str]:
    """A name for each record: its number, and the values in which it differs from the others."""
    rows = [record.by_key(record.shown) for record in records]
    differing = _differing(rows)
    names = (text("records.one", number=_name(record)) for record in records)
    return [
        " · ".join(filter(None, [name, _list(row, differing, symbols)]))
        for name, row in zip(names, rows, strict=True)
    ]


def _name(record: Record) -> str:
    return record.name if record.finished else text("records.stopped", name=record.name)


def _headings(rows: Iterable[Row]) -> dict[str, str]:
    """Each key, with its latest wording."""
    return {key: column.heading for row in rows for key, column in row.items()}


def _differing(rows: list[Row]) -> dict[str, str]:
    return {
        key: heading
        for key, heading in _headings(rows).items()
        if len({row[key].meaning if key in row else None for row in rows}) > 1
    }


def _list(row: Row, keys: Iterable[str], symbols: Mapping[str, str]) -> str:
    pairs = (f"{symbols.get(k, row[k].heading)} = {row[k].text}" for k in keys if k in row)
    return text("records.semicolon").join(pairs)


def _held(records: list[Record]) -> Row:
    """The settings in which the records agree."""
    rows = [record.by_key(record.shown) for record in records]
    differing = _differing(rows)
    return {key: column for key, column in rows[-1].items() if key not in differing}


def _shared(records: list[Record], symbols: Mapping[str, str], usual: Row) -> str:
    held = _held(records)
    fixed = _list(held, [key for key in held if held[key] != usual.get(key)], symbols)
    return fixed and text("records.settings", fixed=fixed)


def _comparison(records: list[Record]) -> Table:
    shown = [record.by_key(record.shown) for record in records]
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
