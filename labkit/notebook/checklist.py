"""The last cell of every notebook: what is still missing, and the button that hands in."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

import ipywidgets as widgets

from labkit.messages import said, text
from labkit.notebook.ipynb import Json
from labkit.notebook.markup import error_html, inert, list_html
from labkit.notebook.page import link, session
from labkit.notebook.page.displays import Display
from labkit.notebook.page.widgets import box, button, frame, make
from labkit.notebook.records.outputs import html_output
from labkit.notebook.work.reading import Work, read_own
from labkit.notebook.work.required import missing, optional_left, required_in

Action = Callable[[Work, Path], str]  # it returns a notice in HTML

NAME = "checklist"
PLAIN_LINES = 6  # of the list that is saved with the notebook; the live one has them all


def checklist() -> "Checklist":
    """List what this notebook still lacks, with buttons to check again and to hand in."""
    return Checklist()


class Checklist:
    """The kernel sees only the file, so each button has the page save first."""

    def __init__(self) -> None:
        self.list, self.notice = (
            make(widgets.HTML, "labkit-list"),
            make(widgets.HTML, "labkit-list"),
        )
        self.check = button(text("handin.check"), self._click_check)
        self.hand_in = button(text("handin.hand_in"), self._click_hand_in, button_style="primary")
        self._plain = ""
        self._asked_to_save = False
        self._busy = threading.Lock()
        whole = frame(self.list, box([self.check, self.hand_in], "labkit-buttons"), self.notice)
        self._display: Display | None = None
        self._attempt(None)
        self._display = Display(NAME, whole, self._outputs)
        link.save(link.sender(), partial(self._once_saved, None))

    def _ipython_display_(self) -> None:
        """It has displayed itself already."""

    def _outputs(self) -> list[Json]:
        return [html_output(NAME, self._plain)]

    def _click_check(self) -> None:
        if link.sender() in link.tabs:
            self.notice.value = inert(text("handin.saving"))
            link.save(link.sender(), partial(self._once_saved, self._check))
        else:
            self._attempt(self._check)
            self.notice.value += inert(text("handin.as_last_saved"))

    def _click_hand_in(self) -> None:
        if link.sender() in link.tabs:
            self.notice.value = inert(text("handin.saving"))
            link.save(link.sender(), partial(self._once_saved, self._pack), everything=True)
        elif self._asked_to_save:
            self._asked_to_save = False
            self._attempt(self._pack)
        else:
            self._asked_to_save = True
            self.notice.value = f"<b>{inert(text('handin.save_by_hand'))}</b>"

    def _once_saved(self, action: Action | None, error: str) -> None:
        """On a thread of its own, so that the sliders go on working."""
        if error:
            self.notice.value = error_html(text("handin.not_saved", reason=error))
        else:
            threading.Thread(target=self._attempt, args=[action], daemon=True).start()

    def _attempt(self, action: Action | None) -> None:
        """List what is missing, and then do that."""
        with self._busy:
            try:
                if (path := session.notebook_path()) and path.is_file():
                    self._list_missing(work := read_own(path), path)
                    self.notice.value = action(work, path) if action else ""
                else:
                    self.list.value = self._plain = list_html(text("handin.no_file"), [])
            except Exception as failure:  # nothing else would show it
                self.notice.value = error_html(said(failure, "handin.failed"))

    def _list_missing(self, work: Work, path: Path) -> None:
        required = required_in(path.parent)
        lines = [*filter(None, [required.problem]), *missing(work, required)]
        heading = text("handin.to_do", count=len(lines)) if lines else text("handin.complete")
        optional = optional_left(work, required)
        extra = list_html(text("handin.optional"), optional) if optional else ""
        self.list.value = list_html(heading, lines) + extra
        if (more := len(lines) - PLAIN_LINES) > 1:
            lines[PLAIN_LINES:] = [text("handin.more", count=more)]
        self._plain = list_html(heading, lines)
        if self._display:
            self._display.publish()

    def _check(self, work: Work, path: Path) -> str:
        from labkit.notebook.export.document import unshown  # the export tools are slow to load

        warnings = unshown(work, path.parent)
        return list_html(text("handin.unshown"), warnings) if warnings else ""

    def _pack(self, _: Work, path: Path) -> str:
        from labkit.notebook.submit import submit

        self.notice.value = inert(text("handin.packing"))
        done = submit(path)
        written = text("handin.written", name=done.path.name, folder=done.path.parent.resolve())
        notice = list_html(written, [*done.chosen, *done.warnings])
        if done.missing:
            elsewhere = [line for line in done.missing if not line.startswith(path.name)]
            notice += list_html(text("handin.unfinished", count=len(done.missing)), elsewhere)
        return notice
