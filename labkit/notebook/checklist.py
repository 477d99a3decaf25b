"""The last cell of every notebook: what is still missing, and the button that hands in."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import ipywidgets as widgets
from IPython.display import DisplayHandle

from labkit.messages import LabError, text
from labkit.notebook.page import saving, session
from labkit.notebook.panels.controls import box, button
from labkit.notebook.panels.panel import frame
from labkit.notebook.records.outputs import inert
from labkit.notebook.work.reading import read_own
from labkit.notebook.work.required import missing, required_in

PLAIN_LINES = 6  # of the list that is saved with the notebook; the live one has them all


def checklist() -> "Checklist":
    """List what this notebook still lacks, with buttons to check again and to hand in."""
    return Checklist()


class Checklist:
    def __init__(self) -> None:
        self.list, self.notice = widgets.HTML(), widgets.HTML()
        self.check = button(text("handin.check"), partial(self._after_saving, self._check))
        hand_in = partial(self._after_saving, self._hand_in)
        self.hand_in = button(text("handin.hand_in"), hand_in, button_style="primary")
        buttons = box([self.check, self.hand_in], "labkit-buttons")
        session.show_widget(frame(self.list, buttons, self.notice), "checklist")
        self._plain = DisplayHandle()
        if session.kernel():
            self._plain.display({"text/plain": ""}, raw=True)
        self._attempt(self._check)
        saving.save_notebook(self._catch_up)

    def _ipython_display_(self) -> None:
        """It has displayed itself already."""

    def _catch_up(self, saved: bool) -> None:
        """The kernel sees only the file, which lacked whatever was typed since the last save."""
        if saved:
            self._attempt(self._check)

    def _after_saving(self, action: Callable[[Path | None], str]) -> None:
        def then(saved: bool) -> None:
            self.notice.value = self._attempt(action) if saved else _error(text("handin.not_saved"))
            self.check.disabled = self.hand_in.disabled = False

        self.check.disabled = self.hand_in.disabled = True
        self.notice.value = inert(text("handin.saving"))
        saving.save_notebook(then, everything=action == self._hand_in)

    def _attempt(self, action: Callable[[Path | None], str]) -> str:
        try:
            return action(session.notebook_path())
        except Exception as failure:  # nothing else would show it
            said = isinstance(failure, LabError)
            message = str(failure) if said else text("handin.failed", error=repr(failure))
            self.notice.value = _error(message)
            return self.notice.value

    def _check(self, path: Path | None) -> str:
        lines, heading = [], text("handin.no_file")
        if path and path.is_file():
            required = required_in(path.parent)
            lines = [*filter(None, [required.problem]), *missing(read_own(path), required)]
            heading = text("handin.to_do", count=len(lines)) if lines else text("handin.complete")
        self.list.value = _listed(heading, lines)
        if (more := len(lines) - PLAIN_LINES) > 1:
            lines[PLAIN_LINES:] = [text("handin.more", count=more)]
        if session.kernel():
            html = f'<div class="labkit-saved">{_listed(heading, lines)}</div>'
            plain = "\n- ".join([heading, *lines])
            self._plain.update({"text/html": html, "text/plain": plain}, raw=True)
        return ""

    def _hand_in(self, path: Path | None) -> str:
        from labkit.notebook.submit import submit  # the export tools are slow to load

        self._check(path)
        self.notice.value = inert(text("handin.packing"))
        done = submit(path.parent if path else Path())
        written = text("handin.written", name=done.path.name, folder=done.path.parent.resolve())
        elsewhere = [line for line in done.missing if not (path and line.startswith(path.name))]
        notice = _listed(written, done.warnings)
        if done.missing:
            notice += _listed(text("handin.unfinished", count=len(done.missing)), elsewhere)
        return notice


def _listed(heading: str, lines: list[str]) -> str:
    items = "".join(f"<li>{inert(line)}</li>" for line in lines)
    scrolling = 'style="max-height:16em;overflow-y:auto;margin:4px 0"'
    return f"<div><b>{inert(heading)}</b></div>" + (items and f"<ul {scrolling}>{items}</ul>")


def _error(message: str) -> str:
    return f'<span class="labkit-error">{inert(message)}</span>'
