"""A panel's records on screen, and in its cell's outputs."""

from weakref import WeakValueDictionary

import ipywidgets as widgets

from labkit.messages import text
from labkit.notebook.page import session
from labkit.notebook.page.displays import Display
from labkit.notebook.page.widgets import make
from labkit.notebook.panels import recording
from labkit.storage.exhibits import APPENDIX, sheets
from labkit.storage.ipynb import Json
from labkit.storage.logbook import Logbook
from labkit.storage.markup import caption_html, inert, table_html
from labkit.storage.record import Table
from labkit.storage.saved_outputs import panel_outputs

_lists: WeakValueDictionary[str, "RecordList"] = WeakValueDictionary()  # by the panel's name


def _open_lists() -> list["RecordList"]:
    return [record_list for record_list in _lists.values() if record_list.widget.comm]


def refresh(panel: str) -> None:
    """Show a change to one panel's records: in its list, the appendix and every panel's needs."""
    for record_list in _open_lists():
        if record_list.panel in (panel, APPENDIX):
            record_list.refresh()
        record_list.show_needs()


def _refresh_all() -> None:
    for record_list in _open_lists():
        recording.update_overlay(record_list.panel)
        record_list.refresh()
        record_list.show_needs()


session.records_changed.append(_refresh_all)


class RecordList:
    """The tables and pictures of one panel's records, with a menu to choose a record from."""

    def __init__(self, panel: str) -> None:
        self.panel = panel
        self.widget = make(widgets.HTML, "labkit-shelf", "jp-RenderedHTMLCommon")
        self.needs = make(widgets.HTML, "labkit-needs")
        self.menu = make(widgets.Dropdown)
        self._display: Display | None = None

    def display(self, whole: widgets.Widget) -> None:
        """Show the widget that holds this list in the running cell."""
        _lists[self.panel] = self
        self.refresh()
        self._display = Display(self.panel, whole, self._outputs)

    def _outputs(self) -> list[Json]:
        return panel_outputs(session.state.logbook, self.panel)

    def show_needs(self) -> None:
        """Show what the teacher asks of this panel, and its records still lack."""
        if required := session.required():
            records = session.state.logbook.records()
            lines = required.standing(session.state.lesson, self.panel, records).lines
            self.needs.value = "".join(f"<div>{inert(line)}</div>" for line in lines)

    def refresh(self) -> None:
        """Show the panel's records as they now are, with the latest chosen in the menu."""
        logbook = session.logbook()
        records = logbook.records(self.panel)
        self.menu.options = [(text("records.one", number=r.name), r.id) for r in records]
        self.menu.value = records[-1].id if records else None
        html = _records_html(logbook, self.panel)
        if not html and self.panel == APPENDIX:
            html = caption_html(text("panel.no_weights"))
        self.widget.value = html
        if self._display:
            self._display.publish()


def _records_html(logbook: Logbook, panel: str) -> str:
    """The panel's tables and pictures. Each record has a fold, and only the latest is open."""
    record_ids = [record.id for record in logbook.records(panel)]
    parts = []
    is_in_fold = False
    for sheet in sheets(logbook, panel):
        if isinstance(sheet, Table):
            parts.append(table_html(sheet))
            continue
        image = f'<img alt="" src="data:image/png;base64,{sheet.png}">'
        if sheet.entry not in record_ids:
            parts.append(image + caption_html(sheet.caption))
            continue
        if is_in_fold:
            parts.append("</details>")
        state = "open" if sheet.entry == record_ids[-1] else ""
        parts.append(f"<details {state}><summary>{inert(sheet.caption)}</summary>{image}")
        is_in_fold = True
    if is_in_fold:
        parts.append("</details>")
    return "".join(parts)
