"""What a reader sees of a panel's records, as plain tables and pictures for any format."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from labkit.datasets.arrays import unpack
from labkit.messages import text
from labkit.notebook.records.logbook import Logbook
from labkit.notebook.records.record import Picture, Record, Table

APPENDIX = "final_weights"  # the panel name of the report's appendix
WEIGHT_COLUMNS = 8  # more do not fit across a page


def sheets(logbook: Logbook, panel: str) -> list[Table | Picture]:
    if panel == APPENDIX:
        latest = {record.panel: record for record in logbook.records() if record.appendix}
        return [table for name in sorted(latest) for table in _weight_tables(latest[name])]
    records = logbook.records(panel)
    if not records:
        return []
    alone = records[0].details if len(records) == 1 else None  # nothing to compare it with
    first = alone or _comparison(records)
    found: list[Table | Picture] = [replace(first, caption=first.caption + _shared(records))]
    overlay = logbook.note(panel, "overlay")
    if overlay and overlay.figure and overlay.value == [r.id for r in records if r.curve]:
        caption = text("records.overlay", title=records[-1].title)
        found.append(Picture(caption, overlay.figure, overlay.id))
    for record, label in zip(records, labels(records), strict=True):
        working = [re.sub(r"_\{(.*?)\}", r"\1", line) for line in record.working]
        caption = text("records.caption", label=label, description=record.description)
        caption = " ".join([caption, text("records.semicolon").join(working)]).strip()
        found.append(Picture(caption, record.figure, record.id))
        if record.details and not alone:
            found.append(record.details)
    return found


def labels(records: list[Record]) -> list[str]:
    """A name for each record: its number, and the values in which it differs from the others."""
    differing = _differing(records)
    return [
        " · ".join(filter(None, [text("records.one", number=r.number), _list(r.shown, differing)]))
        for r in records
    ]


def _headings(rows: Iterable[Mapping[str, str]]) -> list[str]:
    return list(dict.fromkeys(heading for row in rows for heading in row))


def _differing(records: list[Record]) -> list[str]:
    headings = _headings(record.shown for record in records)
    return [h for h in headings if len({record.shown.get(h) for record in records}) > 1]


def _list(shown: Mapping[str, str], headings: Iterable[str]) -> str:
    return text("records.semicolon").join(f"{h} = {shown[h]}" for h in headings if h in shown)


def _shared(records: list[Record]) -> str:
    differing, shown = _differing(records), records[-1].shown
    fixed = _list(shown, [heading for heading in shown if heading not in differing])
    return fixed and text("records.settings", fixed=fixed)


def _comparison(records: list[Record]) -> Table:
    differing = _differing(records)
    results = _headings(record.results for record in records)
    rows = [
        [str(record.number)]
        + [record.shown.get(heading, "–") for heading in differing]
        + [record.results.get(heading, "–") for heading in results]
        for record in records
    ]
    caption = text("records.table", title=records[-1].title)
    return Table(caption, [text("records.number"), *differing, *results], rows)


def _weight_tables(record: Record) -> Iterable[Table]:
    weights = [unpack(packed) for packed in record.runs[0]["weights"]]
    network = "-".join(map(str, [len(weights[0]) - 1, *(w.shape[1] for w in weights)]))
    which = {"network": network, "mode": record.shown.get(text("settings.mode"), "").lower()}
    for layer, w in enumerate(weights, start=1):
        sources = [text("records.bias"), *(f"i = {i}" for i in range(1, len(w)))]
        caption = text("records.weights", number=record.number, layer=layer, **which)
        for first in range(0, w.shape[1], WEIGHT_COLUMNS):
            part = w[:, first : first + WEIGHT_COLUMNS]
            header = ["", *(f"j = {first + j + 1}" for j in range(part.shape[1]))]
            rows = [
                [source, *(f"{value:.4f}".replace("-", "−") for value in row)]
                for source, row in zip(sources, part, strict=True)
            ]
            yield Table(caption, header, rows)
