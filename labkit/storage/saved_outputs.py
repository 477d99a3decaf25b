"""A logbook as plain notebook outputs: tables and PNGs to read, with the entries as metadata."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from labkit.messages import LANGUAGES, speaking, text
from labkit.storage.entries import to_json
from labkit.storage.exhibits import APPENDIX, sheets
from labkit.storage.ipynb import (
    Json,
    all_outputs,
    calls,
    code_of,
    dig,
    joined,
    mark,
    outputs_of,
    panel_names,
    read_notebook,
)
from labkit.storage.logbook import Logbook
from labkit.storage.markup import caption_html, inert, table_html
from labkit.storage.record import Picture, Record
from labkit.storage.verdicts import add_old_ticks, with_verdicts

STRAY_RECORDS_CELL = "labkit-records"  # holds the records whose own cell is gone
FIGURE_WIDTH = 920
WIDGET = "application/vnd.jupyter.widget-view+json"


def records(path: str | Path) -> list[Record]:
    """The records saved in that notebook alone, oldest first."""
    return logbook_of(read_notebook(path)).records()


def logbook_of(notebook: Json) -> Logbook:
    """A logbook of all the entries that are saved in the notebook's outputs."""
    logbook = Logbook()
    for output in all_outputs(notebook):
        for saved in dig(mark(output), "entries", kind=list):
            png = joined(dig(output, "data").get("image/png")).replace("\n", "")
            if png and isinstance(saved, dict):  # an entry's figure is its output's image
                saved = saved | {"figure": png}
            logbook.read(saved)
    add_old_ticks(notebook, logbook)
    return logbook


def _output(panel: str, data: Json, entries: list[Json], **metadata: Any) -> Json:
    """An output that shows `data`, and carries a panel's entries in its metadata."""
    metadata["labkit"] = {"panel": panel, "entries": entries}
    return {"output_type": "display_data", "data": data, "metadata": metadata}


def html_output(panel: str, content: str, entries: Sequence[Json] = ()) -> Json:
    """An output that shows HTML, and carries a panel's entries in its metadata."""
    return _output(panel, {"text/html": f'<div class="labkit-saved">{content}</div>'}, [*entries])


def live_output(panel: str, view: Json) -> Json:
    """The output for a panel's widget, with a line that shows wherever the widget cannot."""
    line = f'<p class="labkit-asleep"><em>{inert(text("page.wake"))}</em></p>'
    data = {WIDGET: view, "text/html": line, "text/plain": ""}
    metadata = {"labkit": {"panel": panel, "live": True}}
    return {"output_type": "display_data", "data": data, "metadata": metadata}


def put_to_sleep(notebook: Json) -> None:
    """Remove the panels' widgets, which would read "model not found" once their kernel is gone."""
    for output in all_outputs(notebook):
        if "live" in mark(output):
            dig(output, "data").pop(WIDGET, None)


def panel_outputs(logbook: Logbook, panel: str) -> list[Json]:
    """The outputs that show and store a panel's entries.

    Each figure is stored once, as an image, with the rest of its entry beside it.
    """
    notes = [to_json(note) for note in logbook.notes(panel) if note.kind != "overlay"]
    outputs = [html_output(panel, "", notes)]
    for sheet in sheets(logbook, panel):
        if isinstance(sheet, Picture):
            entry = to_json(logbook.entries[sheet.entry]) | {"figure": ""}
            size = {"image/png": {"width": FIGURE_WIDTH}}
            outputs.append(_output(panel, {"image/png": sheet.png}, [entry], **size))
            outputs.append(html_output(panel, caption_html(sheet.caption)))
        else:
            outputs.append(html_output(panel, table_html(sheet)))
    return outputs


def places(notebook: Json, logbook: Logbook) -> dict[int, list[str]]:
    """Cell index → the panels whose records belong there. One past the end means no cell."""
    found: dict[int, list[str]] = {}
    for panel in [*logbook.panels(), APPENDIX]:
        index = next(_homes(notebook["cells"], panel), len(notebook["cells"]))
        if panel != APPENDIX or index < len(notebook["cells"]):
            found.setdefault(index, []).append(panel)
    return found


def _homes(cells: list[Json], panel: str) -> Iterator[int]:
    """The indices of the cells that could hold a panel's records, the best first.

    First come those that show the panel now, then those whose code would, then the spare cell.
    """
    code = [(i, cell) for i, cell in enumerate(cells) if cell.get("cell_type") == "code"]
    for i, cell in code:
        shows = any(mark(output).get("panel") == panel for output in outputs_of(cell))
        if shows and cell.get("id") != STRAY_RECORDS_CELL:
            yield i
    for i, cell in code:
        named = panel_names(code_of(cell), str(cell.get("id")))
        if panel in named or (panel == APPENDIX and APPENDIX in dict(calls(code_of(cell)))):
            yield i
    yield from (i for i, cell in code if cell.get("id") == STRAY_RECORDS_CELL and panel != APPENDIX)


def write_into(notebook: Json, logbook: Logbook) -> None:
    """Make the notebook's outputs show the logbook, and leave all other outputs alone."""
    cells, homes = notebook["cells"], places(notebook, logbook)
    with speaking(_language(notebook, logbook)):
        new = {
            index: [output for panel in panels for output in panel_outputs(logbook, panel)]
            for index, panels in homes.items()
        }
        if logbook.unread:
            carrier = html_output(STRAY_RECORDS_CELL, "", logbook.unread)
            spare = next(_homes(cells, STRAY_RECORDS_CELL), len(cells))
            new.setdefault(spare, []).append(carrier)
        if len(cells) in new:
            cells.append(_spare_cell())
        for index, cell in enumerate(cells):
            if cell.get("cell_type") == "code":
                others = [output for output in outputs_of(cell) if "entries" not in mark(output)]
                cell["outputs"] = others + new.get(index, [])
        for cell, checked in zip(cells, with_verdicts(notebook, logbook), strict=True):
            cell.update(checked)


def _spare_cell() -> Json:
    """A new cell for the records whose own cell is gone."""
    return {
        "cell_type": "code",
        "metadata": {},
        "execution_count": None,
        "id": STRAY_RECORDS_CELL,
        "source": "# " + text("records.spare_cell"),
    }


def _language(notebook: Json, logbook: Logbook) -> str:
    """The language of the latest record, or else the notebook's own."""
    known = [record.lang for record in reversed(logbook.records())]
    known.append(dig(notebook, "metadata", "labkit", "lang", kind=str))
    return next((lang for lang in known if lang in LANGUAGES), "en")
