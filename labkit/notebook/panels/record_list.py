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
from labkit.storage.markup import caption_html, inert, table_html
from labkit.storage.record import Table
from labkit.storage.saved_outputs import panel_outputs

_shelves: WeakValueDictionary[str, "RecordList"] = WeakValueDictionary()


def refresh(panel: str) -> None:
    """After a change to a panel's records, on which another panel's needs may rest."""
    for shelf in [shelf for shelf in _shelves.values() if shelf.widget.comm]:
        if shelf.panel in (panel, APPENDIX):
            shelf.refresh()
        shelf.show_needs()


def _refresh_all() -> None:
    for shelf in [shelf for shelf in _shelves.values() if shelf.widget.comm]:
        recording.update_overlay(shelf.panel)
        shelf.refresh()
        shelf.show_needs()


session.records_changed.append(_refresh_all)


class RecordList:
    def __init__(self, panel: str) -> None:
        self.panel = panel
        self.widget = make(widgets.HTML, "labkit-shelf", "jp-RenderedHTMLCommon")
        self.needs = make(widgets.HTML, "labkit-needs")
        self.menu = make(widgets.Dropdown)
        self._display: Display | None = None

    def display(self, whole: widgets.Widget) -> None:
        """Show the widget that holds this shelf in the running cell."""
        _shelves[self.panel] = self
        self.refresh()
        self._display = Display(self.panel, whole, self._outputs)

    def _outputs(self) -> list[Json]:
        return panel_outputs(session.state.logbook, self.panel)

    def show_needs(self) -> None:
        """What the teacher asks of this panel, and its records still lack."""
        if required := session.required():
            records = session.state.logbook.records()
            lines = required.standing(session.state.lesson, self.panel, records).lines
            self.needs.value = "".join(f"<div>{inert(line)}</div>" for line in lines)

    def refresh(self) -> None:
        logbook = session.logbook()
        records = logbook.records(self.panel)
        self.menu.options = [(text("records.one", number=r.name), r.id) for r in records]
        self.menu.value = records[-1].id if records else None
        parts, folded = [], False
        for sheet in sheets(logbook, self.panel):
            if isinstance(sheet, Table):
                parts.append(table_html(sheet))
                continue
            image = f'<img alt="" src="data:image/png;base64,{sheet.png}">'
            if sheet.entry in (record.id for record in records):
                latest = "open" if sheet.entry == records[-1].id else ""
                parts.append("</details>" * folded)
                parts.append(f"<details {latest}><summary>{inert(sheet.caption)}</summary>{image}")
                folded = True
            else:
                parts.append(image + caption_html(sheet.caption))
        empty = caption_html(text("panel.no_weights")) if self.panel == APPENDIX else ""
        self.widget.value = "".join(parts) + "</details>" * folded or empty
        if self._display:
            self._display.publish()
