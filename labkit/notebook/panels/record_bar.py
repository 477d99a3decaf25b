"""Loading, removing and restoring a panel's records, and the line that says what happened."""

from collections.abc import Callable

import ipywidgets as widgets

from labkit.messages import text
from labkit.notebook.page import saving, session
from labkit.notebook.panels import recording, shelf
from labkit.notebook.panels.controls import box, button
from labkit.notebook.records.outputs import inert
from labkit.notebook.records.record import Record

Chore = Callable[[], None]


class RecordBar:
    """`later` runs a chore on the worker thread. `load` puts a record into the sliders, and
    returns whether they now give that record's settings in full."""

    def __init__(
        self, panel: str, later: Callable[[Chore], None], load: Callable[[Record], bool]
    ) -> None:
        self.panel, self._into_sliders = panel, load
        self.shelf, self.notice = shelf.Shelf(panel), widgets.HTML()
        self._removed: Record | None = None
        load_it = button(text("panel.load"), lambda: later(self._load))
        remove_it = button(text("panel.remove"), lambda: later(self._remove))
        self._tools = box([self.shelf.menu, load_it, remove_it], "labkit-buttons")
        self._undo = button(text("panel.undo"), lambda: later(self._put_back))
        self._tools.layout.display = self._undo.layout.display = "none"
        self.shelf.menu.observe(lambda _: self._show_tools(), "value")
        self.widgets = (self._tools, self._undo, self.notice)

    def changed(self, news: str) -> None:
        recording.update_overlay(self.panel)
        shelf.refresh(self.panel)
        self._tell(news)
        saving.save_records()

    def catch_up(self) -> None:
        """Records from another copy of the notebook may have joined these."""
        if recording.update_overlay(self.panel):
            shelf.refresh(self.panel)
        self._tell("")

    def _tell(self, news: str) -> None:
        trouble = session.desk.trouble and text("panel.no_journal", trouble=session.desk.trouble)
        warning = inert(" ".join([trouble, *session.desk.logbook.problems[:2]]).strip())
        self.notice.value = inert(news) + (
            warning and f' <span class="labkit-error">{warning}</span>'
        )

    def _chosen(self) -> Record:
        return next(r for r in session.logbook().records() if r.id == self.shelf.menu.value)

    def _load(self) -> None:
        record = self._chosen()
        key = "panel.loaded" if self._into_sliders(record) else "panel.loaded_in_part"
        self._tell(text(key, number=record.number))

    def _remove(self) -> None:
        self._removed = self._chosen()
        recording.remove(self._removed)
        self.changed(text("panel.removed", number=self._removed.number))
        self._undo.layout.display = None

    def _put_back(self) -> None:
        if self._removed:
            recording.put_back(self._removed)
            self.changed(text("panel.recorded", number=self._removed.number))
        self._removed, self._undo.layout.display = None, "none"

    def _show_tools(self) -> None:
        self._tools.layout.display = None if self.shelf.menu.value else "none"
