"""The line that offers the records of a displaced file, and the two buttons that answer it."""

from weakref import WeakSet

import ipywidgets as widgets

from labkit.messages import text
from labkit.notebook.page import link, session
from labkit.notebook.page.widgets import box, button, close, make
from labkit.notebook.panels import recording
from labkit.storage.markup import inert

_offers: WeakSet["Offer"] = WeakSet()


class Offer:
    """The line that offers set-aside records.

    It shows while records wait for that panel or, with no panel, for any.
    """

    def __init__(self, panel: str | None = None) -> None:
        self.panel = panel
        self.widget = box([], "labkit-buttons", "labkit-set-aside")
        _offers.add(self)
        self.refresh()

    def refresh(self) -> None:
        """Offer any records that an earlier file of this notebook's name left in the journal."""
        records, old = session.offered(), self.widget.children
        if any(self.panel in (None, record.panel) for record in records):
            line = make(widgets.HTML, value=inert(text("records.set_aside", count=len(records))))
            take = button(text("records.take"), lambda: _answer(take=True))
            leave = button(text("records.leave"), lambda: _answer(take=False))
            self.widget.children = [line, take, leave]
        else:
            self.widget.children = []
        for widget in old:
            close(widget)


def _answer(take: bool) -> None:
    """Take the offered records into this file or decline them, and have the page save."""
    session.logbook()  # the file may have changed since the line was shown
    records = session.offered()
    if take:
        recording.take_in(records, session.state.set_aside)
    else:
        recording.decline(records)
    session.tell(session.records_changed)
    link.save(link.sender())


def _refresh_all() -> None:
    for offer in list(_offers):
        if offer.widget.comm:
            offer.refresh()


session.records_changed.append(_refresh_all)
session.cover_changed.append(_refresh_all)
