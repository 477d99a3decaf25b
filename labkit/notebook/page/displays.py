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
    """A live widget and its plain outputs, shown in the running cell.

    It takes the place of the last display of the same name.
    """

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
            outputs = self.outputs()
            self._fill_slots(outputs)
            _announce({self: outputs})

    def outputs(self) -> list[Json]:
        """The display as a cell's outputs: its live widget, and then what stays when saved."""
        view = {"version_major": 2, "version_minor": 0, "model_id": self.widget.model_id}
        return [live_output(self.name, view), *self._plain()]

    def publish(self) -> None:
        """Bring the display's outputs up to date in every tab."""
        if link.kernel() and shown.get(self.name) is self:
            outputs = self.outputs()
            if not link.tabs:
                self._fill_slots(outputs)
            _announce({self: outputs})

    def _fill_slots(self, outputs: list[Json]) -> None:
        """Send the outputs as Jupyter's own display messages, each to a slot with its own id.

        This needs no plugin, but reaches only the page that ran the cell.
        """
        kernel = link.kernel()
        blank = html_output(self.name, "")  # for the spare slots, since none can be taken away
        spare_slots = max(0, len(self._slots) - len(outputs))
        for i, output in enumerate(outputs + [blank] * spare_slots):
            if i == 0 and self._slots:
                continue  # showing the widget again would make the page rebuild it
            if i < len(self._slots):
                kind = "update_display_data"
            else:
                kind = "display_data"
                self._slots.append(uuid.uuid4().hex)
            content = {key: output[key] for key in ("data", "metadata")}
            content["transient"] = {"display_id": self._slots[i]}
            # `display` would send it to whichever cell or click the kernel saw last.
            kernel.session.send(kernel.iopub_socket, kind, content, parent=self._request)


def _announce(displays: dict[Display, list[Json]], **whom: str) -> None:
    """Send these displays' outputs to the plugin, with the ids of all widgets that are live.

    A tab puts to sleep each widget that is not among them.
    """
    placed = [{"name": d.name, "cell": d.cell, "outputs": its} for d, its in displays.items()]
    live = [display.widget.model_id for display in list(shown.values())]
    link.send("outputs", displays=placed, live=live, **whom)


def wake(tab: str) -> None:
    """Give a tab that has just opened the notebook all that is live in it."""
    _announce({display: display.outputs() for display in list(shown.values())}, tab=tab)


def close_all(cell: str | None = None) -> None:
    """Close every display, or only those of one cell."""
    names = [name for name, display in shown.items() if cell in (None, display.cell)]
    for name in names:
        close(shown.pop(name).widget)
    if names:
        _announce({})


@cache
def _listen() -> None:
    """Arrange, once, for a cell's displays to be closed before the cell runs again."""

    def before_cell(info: Any) -> None:
        if info.cell_id:
            close_all(info.cell_id)

    get_ipython().events.register("pre_run_cell", before_cell)
