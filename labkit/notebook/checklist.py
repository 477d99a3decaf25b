"""The last cell of every notebook: what is still missing, and the button that hands in."""

import threading
from collections.abc import Callable
from functools import partial
from html import escape
from itertools import groupby
from pathlib import Path
from urllib.parse import quote
from weakref import WeakSet

import ipywidgets as widgets

from labkit.messages import said, text
from labkit.notebook.page import link, session
from labkit.notebook.page.displays import Display
from labkit.notebook.page.idle_kernels import CHECKLIST_THREAD
from labkit.notebook.page.widgets import box, button, frame, make
from labkit.notebook.panels import panel
from labkit.notebook.panels.offer import Offer
from labkit.reading.own import older_table_lines, read_own
from labkit.reading.required_file import required_in
from labkit.reading.tasks import Task, missing, optional_left
from labkit.reading.work import Work
from labkit.storage.ipynb import Json
from labkit.storage.markup import cell_link, error_html, inert, list_html
from labkit.storage.saved_outputs import html_output

Action = Callable[[Path], str]  # it returns a notice in HTML

NAME = "checklist"
PLAIN_LINES = 6  # of the list that is saved with the notebook; the live one has them all

_checklists: WeakSet["Checklist"] = WeakSet()


class Checklist:
    """The list of what is still missing, with the buttons that check and hand in.

    The kernel sees only the file, so each button has the page save first. `check_stale` checks the
    exercises that have no verdict, and returns whether there were any.
    """

    def __init__(self, check_stale: Callable[[Work], bool]) -> None:
        self.list = make(widgets.HTML, "labkit-list", "labkit-tasks")
        self.notice = make(widgets.HTML, "labkit-list")
        self.check = button(text("handin.check"), self._click_check)
        self.hand_in = button(text("handin.hand_in"), self._click_hand_in, button_style="primary")
        self.offer = Offer()
        self._check_stale = check_stale
        self._plain = ""
        self._asked_to_save = False
        self._busy = threading.Lock()
        self._packed_notice = ""  # it names a zip that holds the work as it now is
        self._changes = 0
        self._tab = ""  # in which a button was last pressed
        buttons = box([self.check, self.hand_in], "labkit-buttons")
        whole = frame(self.list, self.offer.widget, buttons, self.notice)
        self._display: Display | None = None
        self._attempt(self._list)
        self._display = Display(NAME, whole, self._outputs)
        _checklists.add(self)
        link.save(link.sender(), partial(self._once_saved, self._list))

    def _ipython_display_(self) -> None:
        """Display nothing as a cell's value, since the checklist has displayed itself already."""

    def _outputs(self) -> list[Json]:
        return [html_output(NAME, self._plain)]

    def work_changed(self) -> None:
        """Note a change to the work. A zip that was just packed is then out of date."""
        self._changes += 1
        if self._packed_notice and self.notice.value == self._packed_notice:
            self.notice.value = f"<b>{inert(text('handin.outdated'))}</b>"

    def _click_check(self) -> None:
        """Save and check. Without the plugin, check the notebook as it was last saved."""
        self._tab = link.sender()
        if link.sender() in link.tabs:
            self.notice.value = inert(text("handin.saving"))
            link.save(link.sender(), partial(self._once_saved, self._check))
        else:
            self._attempt(self._check)
            self.notice.value += inert(text("handin.as_last_saved"))

    def _click_hand_in(self) -> None:
        """Save and pack. Without the plugin, the first click asks the student to save by hand."""
        self._tab = link.sender()
        if link.sender() in link.tabs:
            self.notice.value = inert(text("handin.saving"))
            link.save(link.sender(), partial(self._once_saved, self._pack), everything=True)
        elif self._asked_to_save:
            self._asked_to_save = False
            self._attempt(self._pack)
        else:
            self._asked_to_save = True
            self.notice.value = f"<b>{inert(text('handin.save_by_hand'))}</b>"

    def _once_saved(self, action: Action, error: str) -> None:
        """Run the action if the save worked, on its own thread so that the sliders still work."""
        if error:
            self.notice.value = error_html(text("handin.not_saved", reason=error))
        else:
            work = partial(self._attempt, action)
            threading.Thread(target=work, name=CHECKLIST_THREAD, daemon=True).start()

    def _attempt(self, action: Action) -> None:
        """Run the action on the notebook's file, and show its notice or its failure."""
        with self._busy:
            try:
                path = session.notebook_path()
                if path and path.is_file():
                    self.notice.value = action(path)
                else:
                    self.list.value = self._plain = list_html(text("handin.no_file"), [])
            except Exception as failure:  # nothing else would show it
                self.notice.value = error_html(said(failure, "handin.failed"))

    def _list(self, path: Path) -> str:
        """List what the saved notebook lacks. There is no notice."""
        self._show(read_own(path), path)
        return ""

    def _checked(self, path: Path) -> Work:
        """Check the exercises that have no verdict, list what is missing, and return the work."""
        work = read_own(path)
        if self._check_stale(work):
            link.save(self._tab)
            work = read_own(path)
        self._show(work, path)
        return work

    def _show(self, work: Work, path: Path, others_unfinished: bool = False) -> None:
        """List what the work lacks, on the page and in the output that is saved."""
        required = required_in(path.parent)
        tasks = missing(work, required)
        if required.problem:
            tasks.insert(0, Task("", required.problem, ""))
        optional = optional_left(work, required)
        if tasks:
            heading = text("handin.to_do", count=len(tasks))
        elif others_unfinished:
            heading = text("handin.only_others")
        elif optional:
            heading = text("handin.only_optional")
        else:
            heading = text("handin.complete")
        doubts = [*work.other_number_notices, *older_table_lines(path, work)]
        warnings = "".join(f"<div>{error_html(line)}</div>" for line in doubts)
        extra = _tasks_html(text("handin.optional"), optional) if optional else ""
        self.list.value = _tasks_html(heading, tasks) + warnings + extra
        lines = list(map(str, tasks))
        more = len(lines) - PLAIN_LINES
        if more > 1:
            lines[PLAIN_LINES:] = [text("handin.more", count=more)]
        self._plain = list_html(heading, lines) + warnings
        if self._display:
            self._display.publish()

    def _check(self, path: Path) -> str:
        """Check the work, and return a notice of anything that the report could not show."""
        from labkit.export.document import unshown  # the export tools are slow to load

        warnings = unshown(self._checked(path), path.parent)
        return list_html(text("handin.unshown"), warnings) if warnings else ""

    def _pack(self, path: Path) -> str:
        """Wait for pending records, write the report and the zip, and return a notice."""
        from labkit.export.submit import submit

        while recording := panel.recording_now():
            self.notice.value = inert(text("handin.waiting", title=recording.experiment.heading()))
            recording.wait_for_records()
        self.notice.value = inert(text("handin.packing"))
        work = self._checked(path)
        changes = self._changes
        done = submit(path)
        written = text("handin.written", name=done.path.name, folder=done.path.parent.resolve())
        notice = list_html(written, [*done.chosen, *done.warnings])
        notice += _file_links([*done.reports, done.path])
        if done.missing:
            elsewhere = [line for line in done.missing if not line.startswith(path.name)]
            self._show(work, path, others_unfinished=bool(elsewhere))
            notice += list_html(text("handin.unfinished", count=len(done.missing)), elsewhere)
        if changes != self._changes:
            return f"<b>{inert(text('handin.outdated'))}</b>"
        self._packed_notice = notice
        return notice


def _tasks_html(heading: str, tasks: list[Task]) -> str:
    """A line for each section, in which each task links to its cell."""
    items = []
    for section, grouped in groupby(tasks, lambda task: task.section):
        own = list(grouped)
        links = [f"<div>{cell_link(task.what, task.cell)}</div>" for task in own]
        items.append(
            f"<li><b>{cell_link(section, own[0].cell)}</b><div>{''.join(links)}</div></li>"
        )
    return list_html(heading, []) + (f"<ul>{''.join(items)}</ul>" if items else "")


def _file_links(paths: list[Path]) -> str:
    """Links that open or download these files. Only the plugin knows their folder's address."""
    links = []
    if session.state.folder_url:
        links = [_file_link(path) for path in paths]
    return f'<div class="labkit-files">{"".join(links)}</div>'


def _file_link(path: Path) -> str:
    """A link that opens a PDF in a new tab, or downloads any other file."""
    address = escape(session.state.folder_url + quote(path.name))
    if path.suffix == ".pdf":
        words = text("handin.open", name=path.name)
        return f'<a href="{address}" target="_blank">{inert(words)}</a>'
    words = text("handin.download", name=path.name)
    return f'<a href="{address}" download>{inert(words)}</a>'


def _work_changed() -> None:
    for checklist in list(_checklists):
        checklist.work_changed()


session.work_changed.append(_work_changed)
