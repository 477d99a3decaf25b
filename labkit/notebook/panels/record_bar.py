"""Loading, removing and restoring a panel's records, and the line that says what happened."""

from collections.abc import Callable
from functools import partial

import ipywidgets as widgets

from labkit.messages import text
from labkit.notebook.page import link, session
from labkit.notebook.page.widgets import box, button, make, reveal
from labkit.notebook.panels import record_list, recording
from labkit.storage.markup import error_html, inert
from labkit.storage.record import Record

Chore = Callable[[], None]


class RecordBar:
    """A panel's buttons Load, Remove and Put back, and the notice beside them.

    `later` runs a chore on the worker thread. `load` puts a record into the sliders, and returns
    whether they now give that record's settings in full.
    """

    def __init__(
        self, panel: str, later: Callable[[Chore], None], load: Callable[[Record], bool]
    ) -> None:
        self.panel, self._later, self._into_sliders = panel, later, load
        self.record_list, self.notice = record_list.RecordList(panel), make(widgets.HTML)
        load_it = button(text("panel.load"), self._click_load)
        remove_it = button(text("panel.remove"), self._click_remove)
        self._tools = box(
            [self.record_list.menu, load_it, remove_it], "labkit-buttons", "labkit-hidden"
        )
        self._undo = button(text("panel.put_back"), self._click_put_back, "labkit-hidden")
        self.record_list.menu.observe(lambda change: reveal(self._tools, bool(change.new)), "value")
        self.widgets = (self._tools, self._undo, self.notice)
        self._passing = ""  # a notice that holds only until a slider moves

    def refuse(self, reason: str, link_html: str = "") -> None:
        """Say why Record did nothing at the sliders' present values."""
        self.notice.value = self._passing = f"{error_html(reason)} {link_html}".strip()

    def sliders_moved(self) -> None:
        """Clear the notice if it was about the sliders' former values."""
        if self._passing and self.notice.value == self._passing:
            self._tell("")
        self._passing = ""

    def changed(self, news: str, tab: str) -> None:
        """Show the records as they now are, and have the tab that changed them save."""

        def answered(error: str) -> None:
            if error:
                self._tell(news, text("panel.not_saved", reason=error))

        recording.update_overlay(self.panel)
        record_list.refresh(self.panel)
        if tab and not link.tabs:  # a page without the plugin cannot be asked to save
            self._tell(f"{news} {text('panel.save_by_hand')}")
        else:
            self._tell(news)
        link.save(tab, answered)

    def catch_up(self) -> None:
        """Bring the overlay and the notices up to date, when the panel is first shown.

        Records from another copy of the notebook may have joined these.
        """
        if recording.update_overlay(self.panel):
            record_list.refresh(self.panel)
        self.record_list.show_needs()
        if not self.notice.value:
            self._tell("")

    def _tell(self, news: str, warning: str = "") -> None:
        """Show the news, followed by any warnings about the journal and the logbook."""
        state = session.state
        trouble = text("panel.no_journal", trouble=state.trouble) if state.trouble else ""
        warnings = " ".join(filter(None, [warning, trouble, *state.logbook.problems[:2]]))
        reveal(self._undo, bool(self._removed()))
        self.notice.value = f"{inert(news)} {error_html(warnings)}".strip()

    def _removed(self) -> list[Record]:
        """The panel's records that were removed from this very file, and can be put back."""
        notes = session.state.logbook.notes(self.panel)
        gone = {note.id for note in notes if note.kind == "removed"}
        return [record for record in session.state.removed if record.id in gone]

    def _chosen(self) -> Record | None:
        """The record that is chosen in the menu."""
        for record in session.state.logbook.records(self.panel):
            if record.id == self.record_list.menu.value:
                return record
        return None

    def _click_load(self) -> None:
        """Load the chosen record at once, so that a Record pressed next finds its values."""
        if record := self._chosen():
            key = "panel.loaded" if self._into_sliders(record) else "panel.loaded_in_part"
            self._tell(text(key, number=record.name))
            self._passing = self.notice.value

    def _click_remove(self) -> None:
        if record := self._chosen():
            self._later(partial(self._remove, record, link.sender()))

    def _remove(self, record: Record, tab: str) -> None:
        """Remove the record, so that Put back can restore it, and have that tab save."""
        if record in session.logbook().records(self.panel):
            recording.remove(record)
            session.state.removed.append(record)
            self.changed(text("panel.removed", number=record.name), tab)

    def _click_put_back(self) -> None:
        self._later(partial(self._put_back, link.sender()))

    def _put_back(self, tab: str) -> None:
        """Restore the record that was removed last."""
        if removed := self._removed():
            record = removed[-1]
            session.state.removed.remove(record)
            recording.put_back(record)
            self.changed(text("panel.restored", number=record.name), tab)
