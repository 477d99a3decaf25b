"""A panel's records on screen, and in its cell's outputs."""

import uuid

import ipywidgets as widgets

from labkit.messages import text
from labkit.notebook.page import session
from labkit.notebook.records.logbook import Logbook
from labkit.notebook.records.outputs import Json, caption_html, inert, panel_outputs, table_html
from labkit.notebook.records.record import Table
from labkit.notebook.records.sheets import APPENDIX, sheets

_shelves: dict[str, "Shelf"] = {}


def refresh(panel: str) -> None:
    for name in (panel, APPENDIX):
        if name in _shelves:
            _shelves[name].refresh()


class Shelf:
    """Only a widget still follows the kernel after a page reload, and only plain outputs are
    saved. So the records are both, and panel.css hides the outputs while the widget shows."""

    def __init__(self, panel: str) -> None:
        self.panel = panel
        self.widget = widgets.HTML().add_class("labkit-shelf").add_class("jp-RenderedHTMLCommon")
        self.menu = widgets.Dropdown()
        self._cell: Json | None = None
        self._slots: list[str] = []

    def attach(self) -> None:
        """Take the running cell as the place for the plain outputs."""
        _shelves[self.panel] = self
        self._cell = session.kernel().get_parent() if session.kernel() else None
        self.refresh()

    def refresh(self) -> None:
        logbook = session.logbook()
        records = logbook.records(self.panel)
        self.menu.options = [(text("records.one", number=r.number), r.id) for r in records]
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
        self.publish()

    def publish(self) -> None:
        if self._cell is None:
            return
        kernel = session.kernel()
        outputs = panel_outputs(session.desk.logbook, self.panel)
        blank = panel_outputs(Logbook(), self.panel)  # an output cannot be taken away
        for i, output in enumerate(outputs + blank * (len(self._slots) - len(outputs))):
            kind = "update_display_data" if i < len(self._slots) else "display_data"
            if i == len(self._slots):
                self._slots.append(uuid.uuid4().hex)
            content = {key: output[key] for key in ("data", "metadata")}
            content["transient"] = {"display_id": self._slots[i]}
            # `display` would send it to whichever cell or click the kernel saw last.
            kernel.session.send(kernel.iopub_socket, kind, content, parent=self._cell)
