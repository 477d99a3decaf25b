"""What labkit shows in cells: each live widget, followed by the plain outputs that are saved.

Only a widget follows the kernel by itself, and only plain outputs are saved, so records are both.
panel.css hides the plain ones while the widget shows.
"""

import uuid
from collections.abc import Callable
from functools import cache
from typing import Any

import ipywidgets as widgets
from IPython import get_ipython

from labkit.notebook.page import link
from labkit.notebook.page.widgets import close
from labkit.storage.ipynb import Json, dig
from labkit.storage.saved_outputs import html_output, live_output

shown: dict[str, "Display"] = {}


class Display:
    """It appears in the running cell, in place of the last one of that name."""

    widget: widgets.Widget

    def __init__(self, name: str, widget: widgets.Widget, plain: Callable[[], list[Json]]) -> None:
        if name in shown:
            close(shown[name].widget)
        self.name, self.widget, self._plain = name, widget, plain
        self._request = link.request()
        self.cell = dig(self._request, "metadata", "cellId", kind=str)
        self._slots: list[str] = []
        shown[name] = self
        if link.kernel():
            _listen()
            self._fill_slots(outputs := self.outputs())
            _announce({self: outputs})

    def outputs(self) -> list[Json]:
        view = {"version_major": 2, "version_minor": 0, "model_id": self.widget.model_id}
        return [live_output(self.name, view), *self._plain()]

    def publish(self) -> None:
        """Bring its outputs up to date in every tab."""
        if link.kernel() and shown.get(self.name) is self:
            outputs = self.outputs()
            if not link.tabs:
                self._fill_slots(outputs)
            _announce({self: outputs})

    def _fill_slots(self, outputs: list[Json]) -> None:
        """The way without the plugin. It reaches only the page that ran the cell."""
        kernel, blank = link.kernel(), html_output(self.name, "")  # none can be taken away
        for i, output in enumerate(outputs + [blank] * (len(self._slots) - len(outputs))):
            if i == 0 and self._slots:
                continue  # showing the widget again would make the page rebuild it
            kind = "update_display_data" if i < len(self._slots) else "display_data"
            if i == len(self._slots):
                self._slots.append(uuid.uuid4().hex)
            content = {key: output[key] for key in ("data", "metadata")}
            content["transient"] = {"display_id": self._slots[i]}
            # `display` would send it to whichever cell or click the kernel saw last.
            kernel.session.send(kernel.iopub_socket, kind, content, parent=self._request)


def _announce(displays: dict[Display, list[Json]], **whom: str) -> None:
    """A tab puts to sleep each widget that is not among the `live` ones."""
    placed = [{"name": d.name, "cell": d.cell, "outputs": its} for d, its in displays.items()]
    live = [display.widget.model_id for display in list(shown.values())]
    link.send("outputs", displays=placed, live=live, **whom)


def wake(tab: str) -> None:
    """Give a tab that has just opened the notebook all that is live in it."""
    _announce({display: display.outputs() for display in list(shown.values())}, tab=tab)


def close_all(cell: str | None = None) -> None:
    """Or only those of one cell."""
    names = [name for name, display in shown.items() if cell in (None, display.cell)]
    for name in names:
        close(shown.pop(name).widget)
    if names:
        _announce({})


@cache
def _listen() -> None:
    def before_cell(info: Any) -> None:
        if info.cell_id:
            close_all(info.cell_id)

    get_ipython().events.register("pre_run_cell", before_cell)
