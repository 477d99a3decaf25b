"""A logbook as plain notebook outputs: tables and PNGs to read, with the entries as metadata."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any

from labkit.messages import LabError, speaking, text
from labkit.notebook.records.entries import to_json
from labkit.notebook.records.logbook import Logbook
from labkit.notebook.records.record import Picture, Record, Table
from labkit.notebook.records.sheets import APPENDIX, sheets

Json = dict[str, Any]
SPARE_CELL = "labkit-records"  # holds the records whose own cell is gone
FIGURE_WIDTH = 920
SAVE_SECONDS = 10  # a save that takes longer counts as cut off


def read_notebook(path: str | Path) -> Json:
    try:
        notebook = json.loads(Path(path).read_bytes())
        if all(isinstance(cell, dict) for cell in notebook["cells"]):
            return notebook
        raise TypeError("cells")
    except OSError as error:
        raise LabError("records.cannot_open", path=path, reason=error.strerror) from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise LabError("records.not_a_notebook", path=path, reason=error) from error


def previous_copy(path: Path) -> Path:
    """Jupyter Server writes a notebook in place, and keeps this copy until it has finished."""
    return path.with_name(f".~{path.name}")


def read_saved(path: Path) -> Json:
    """Wait for a save that is under way. The server must not: it would hold up that save."""
    with suppress(LabError):
        return read_notebook(path)
    deadline = time.monotonic() + SAVE_SECONDS
    while path.is_file() and previous_copy(path).exists():
        if time.monotonic() > deadline:
            raise LabError("records.save_cut_off", path=path)
        time.sleep(0.05)
    return read_notebook(path)


def records(path: str | Path) -> list[Record]:
    """The records saved in that notebook alone, oldest first."""
    return logbook_of(read_saved(Path(path))).records()


def mark(output: Any) -> Json:
    """labkit's part of an output's metadata."""
    for key in ("metadata", "labkit"):
        output = output.get(key) if isinstance(output, dict) else None
    return output if isinstance(output, dict) else {}


def is_ours(output: Json) -> bool:
    return "panel" in mark(output) or "live" in mark(output)


def outputs_of(cell: Json) -> list[Json]:
    return cell["outputs"] if isinstance(cell.get("outputs"), list) else []


def joined(lines: Any) -> str:
    """A notebook's text is a string, or a list of lines."""
    return "".join(map(str, lines)) if isinstance(lines, list) else str(lines or "")


def logbook_of(notebook: Json) -> Logbook:
    logbook = Logbook()
    for output in (output for cell in notebook["cells"] for output in outputs_of(cell)):
        entries, data = mark(output).get("entries"), output.get("data") if mark(output) else None
        png = joined(data.get("image/png")).replace("\n", "") if isinstance(data, dict) else ""
        for saved in entries if isinstance(entries, list) else []:
            logbook.read(saved | {"figure": png} if png and isinstance(saved, dict) else saved)
    return logbook


def table_html(table: Table) -> str:
    def row(cells: list[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{inert(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(row(cells, "td") for cells in table.rows)
    head = row(table.header, "th")
    return f"{caption_html(table.caption)}<table><thead>{head}</thead><tbody>{body}</tbody></table>"


def caption_html(caption: str) -> str:
    return f'<p class="labkit-caption"><small>{inert(caption)}</small></p>'


def inert(words: str) -> str:
    """Text for HTML in JupyterLab, where MathJax would take what lies between two `$`."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", escape(words))


def panel_outputs(logbook: Logbook, panel: str) -> list[Json]:
    """Each figure is stored once, as an image, with the rest of its entry beside it."""

    def output(data: Json, entries: list[Json], **metadata: Any) -> Json:
        metadata["labkit"] = {"panel": panel, "entries": entries}
        return {"output_type": "display_data", "data": data, "metadata": metadata}

    def html(content: str, entries: list[Json]) -> Json:
        return output({"text/html": f'<div class="labkit-saved">{content}</div>'}, entries)

    notes = [to_json(note) for note in logbook.notes(panel) if note.kind != "overlay"]
    outputs = [html("", notes)]
    for sheet in sheets(logbook, panel):
        if isinstance(sheet, Picture):
            entry = to_json(logbook.entries[sheet.entry]) | {"figure": ""}
            size = {"image/png": {"width": FIGURE_WIDTH}}
            outputs.append(output({"image/png": sheet.png}, [entry], **size))
            outputs.append(html(caption_html(sheet.caption), []))
        else:
            outputs.append(html(table_html(sheet), []))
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
    """The cell that shows the panel now, or else one whose code would."""
    code = [(i, cell) for i, cell in enumerate(cells) if cell.get("cell_type") == "code"]
    for i, cell in code:
        shows = any(mark(output).get("panel") == panel for output in outputs_of(cell))
        if shows and cell.get("id") != SPARE_CELL:
            yield i
    quoted = rf"[\"']{re.escape(panel)}[\"']"
    named = rf"{APPENDIX}\(" if panel == APPENDIX else rf"name\s*=\s*{quoted}"
    for pattern in (named, rf"demo\(\s*{quoted}"):
        yield from (i for i, cell in code if re.search(pattern, joined(cell.get("source"))))
    yield from (i for i, cell in code if cell.get("id") == panel)  # a panel with no name
    yield from (i for i, cell in code if cell.get("id") == SPARE_CELL and panel != APPENDIX)


def write_into(notebook: Json, logbook: Logbook) -> None:
    """Make the notebook's outputs show the logbook, and leave all other outputs alone."""
    cells, homes = notebook["cells"], places(notebook, logbook)
    with speaking(next((record.lang for record in reversed(logbook.records())), "en")):
        new = {
            index: [output for panel in panels for output in panel_outputs(logbook, panel)]
            for index, panels in homes.items()
        }
        if logbook.unread:
            carrier = panel_outputs(Logbook(), SPARE_CELL)[0]
            mark(carrier)["entries"] = logbook.unread
            spare = next(_homes(cells, SPARE_CELL), len(cells))
            new.setdefault(spare, []).append(carrier)
        if len(cells) in new:
            empty: Json = {"cell_type": "code", "metadata": {}, "execution_count": None}
            cells.append(empty | {"id": SPARE_CELL, "source": "# " + text("records.spare_cell")})
    for index, cell in enumerate(cells):
        if cell.get("cell_type") == "code":
            others = [output for output in outputs_of(cell) if "entries" not in mark(output)]
            cell["outputs"] = others + new.get(index, [])
