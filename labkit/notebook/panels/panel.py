"""Sliders, a picture that follows them, and Record. Callbacks only note what is wanted; the
worker thread does it, always with the latest values."""

import re
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import ipywidgets as widgets
import numpy as np
from IPython import get_ipython

from labkit.messages import LabError, said, text
from labkit.notebook.page import link, session
from labkit.notebook.page.widgets import box, button, close, frame, make, reveal, set_class
from labkit.notebook.panels import recording
from labkit.notebook.panels.canvas import Canvas, blank_picture, for_screen
from labkit.notebook.panels.controls import Controls
from labkit.notebook.panels.experiment import Experiment, Values
from labkit.notebook.panels.job import Job
from labkit.notebook.panels.offer import Offer
from labkit.notebook.panels.prediction import Prediction, PredictionBar, veil_html
from labkit.notebook.panels.record_bar import RecordBar
from labkit.notebook.panels.strokes import hint_html
from labkit.notebook.panels.touch import Touch
from labkit.notebook.panels.worker import WORKER
from labkit.storage.ipynb import Json
from labkit.storage.markup import cell_link, error_html, inert
from labkit.storage.program import statements_of
from labkit.storage.record import Record
from labkit.training.knob import Knob
from labkit.training.progress import SLICE_SECONDS

STILL = 0.3  # seconds after a move until the sliders go into the journal, which is slow to write
BREATH = 0.03  # seconds in which the browser has the cores, to show the first picture of a move
REDRAW = 0.12  # seconds between pictures of a growing result
REDRAW_UNSEEN = 2  # the same, while no tab has it on screen
HELD = object()  # in place of a picture's scales, while it keeps those that it had

_panels: WeakValueDictionary[int, "Panel"] = WeakValueDictionary()  # by the id that the page sees
_ids = count(1)


@link.on("touched")
def _touched(message: Json) -> None:
    if panel := _panels.get(message["panel"]):
        panel.controls.catch_up(message["knobs"])


@link.on("stroke")
def _stroked(message: Json) -> None:
    if panel := _panels.get(message["panel"]):
        places, reach = np.array(message["places"]), np.array(message["reach"])
        try:
            panel.touch.follow(places, reach, message["begins"], message["done"])
        except Exception as failure:  # nothing else would show it
            panel._show_failure(failure)


@link.on("watching")
def _watching(message: Json) -> None:
    seen = [panel for number, panel in _panels.items() if number in message["panels"]]
    WORKER.favour([panel._work for panel in seen])


def open_panels() -> list["Panel"]:
    return [panel for panel in list(_panels.values()) if panel.widget.comm]


def _follow_cover() -> None:
    for panel in open_panels():
        panel.renew()


def _follow_code(result: Any) -> None:
    if not any(statement.defines for statement in statements_of(result.info.raw_cell)):
        return
    for panel in open_panels():
        if panel.experiment.is_outdated():
            panel.renew()


session.cover_changed.append(_follow_cover)
if shell := get_ipython():
    shell.events.register("post_run_cell", _follow_code)


def recording_now() -> "Panel | None":
    """A panel in which Record was pressed, and whose record is not yet made."""
    return next((panel for panel in list(_panels.values()) if panel.records_due), None)


class _Request(NamedTuple):
    """A press of Record, which waits for its job to end."""

    job: Job
    values: Values
    student: str  # the number on the cover
    tab: str  # the tab that is to save
    files_left: int  # the session's count at the press


class _Picture(NamedTuple):
    """All that the picture depends on."""

    values: Values
    job: Job
    slices: int
    stopped: bool
    scales: object  # those that it was fitted to, or HELD


class _Drawn(NamedTuple):
    """All that the picture and the words under it depend on."""

    picture: _Picture
    done: bool
    refusal: LabError | None


def _own_seed(knob: Knob) -> Knob:
    unset = knob.name == "seed" and not knob.default
    return replace(knob, default=session.student_seed()) if unset else knob


class Panel:
    """An experiment on the page. From code, use `set`, `result` and `record`.

    `remake` makes the experiment again, once the cover or the student's code has changed.
    """

    def __init__(
        self,
        experiment: Experiment,
        name: str,
        appendix: bool = False,
        remake: Callable[[], Experiment] | None = None,
        prediction: Prediction | None = None,
    ) -> None:
        self.name, self.appendix, self._remake = name, appendix, remake
        self._presses = self._answers = 0  # of Record
        self.error = ""
        self._failure: Exception | None = None
        self._job: Job | None = None
        self._drawn: _Drawn | None = None
        self._drawn_at = self._moved_at = 0.0
        self._to_record: deque[_Request] = deque()
        self._chores: deque[Callable[[], None]] = deque()
        self._kept: Values | None = None
        self._fitted: Job | None = None  # the last one to which the picture's scales were fitted
        self._unusable = ""  # why the experiment could not be made again

        self.picture = make(widgets.Image, "labkit-picture", format="url")
        self.status = make(widgets.HTML, "labkit-status")
        self.veil = make(widgets.HTML, "labkit-veil")  # words in place of the picture
        self._hint = make(widgets.HTML)
        self._bar = RecordBar(name, self._later, self._load)
        self.record_list, self.notice = self._bar.record_list, self._bar.notice
        self._stop = button(text("panel.stop"), self.stop, disabled=True)
        self._finish = button(
            text("panel.finish"), self.finish, "labkit-hidden", button_style="warning"
        )
        self._undo = button(text("panel.undo"), lambda: self.touch.go_back(), "labkit-repeats")
        buttons = [
            button(text("panel.record"), self._click_record, button_style="primary"),
            button(text("panel.reset"), lambda: self._restart(self.controls.defaults)),
            *(self._undo, self._stop, self._finish, *self._bar.widgets),
        ]
        self._offer = Offer(name)
        self._top = make(widgets.VBox)
        self.prediction_bar = PredictionBar(name, prediction, self._try) if prediction else None
        self.widget = frame(
            *([self.prediction_bar.widget] if self.prediction_bar else []),
            *(self._top, self.veil, self.picture, self._hint, self.status),
            *(box(buttons, "labkit-buttons"), self._offer.widget),
            *(self.record_list.needs, self.record_list.widget),
        )
        _panels[number := next(_ids)] = self
        self.widget.add_class(f"labkit-id-{number}")
        self._install(experiment)
        self._check_knobs(prediction.trial if prediction else {})

    def show(self, *above: widgets.Widget) -> "Panel":
        """Display it in the running cell, with its first picture. The rest follows by itself."""
        WORKER.wait(self._work, until=lambda: bool(self._drawn or self._failure))
        self.widget.children = (*above, *self.widget.children)
        self.record_list.display(self.widget)
        self._later(self._bar.catch_up)
        if self._failure:
            raise self._failure
        return self

    def swap(self, experiment: Experiment) -> None:
        """Go on with another experiment, and the same records."""
        self._later(partial(self._install, experiment))

    def renew(self) -> None:
        """Take up the student's present seeds, code and data. The other sliders do not move."""
        try:
            experiment = self._remake() if self._remake else self.experiment
        except LabError as error:
            self._unusable = text("panel.unusable", reason=error)
            self._moved()
            return
        self._unusable = ""
        self._later(lambda: self._keep_sliders(self.controls.values))
        self.swap(experiment)

    def set(self, **values: Any) -> None:
        """Move sliders, as in `panel.set(eta=0.5)`."""
        self._check_knobs(values)
        self.controls.set(values)

    def predict(self, expected: object) -> None:
        """Type a prediction, and press Try it."""
        if not self.prediction_bar:
            raise LabError("panel.no_prediction")
        self.prediction_bar.box.value = str(expected)
        self.prediction_bar.try_it()

    def wait(self) -> None:
        """Until the result is finished and drawn, and every record is made."""
        WORKER.wait(self._work)

    @property
    def result(self) -> Any:
        """The finished result for the sliders as they stand."""
        WORKER.wait(self._work, until=lambda: self._at_rest(self.controls.values))
        return self._job and self._job.result

    def record(self) -> None:
        """Press Record, and wait for it."""
        self._click_record()
        self.wait()

    @property
    def records_due(self) -> bool:
        return self._presses > self._answers

    def wait_for_records(self) -> None:
        WORKER.wait(self._work, until=lambda: not self.records_due)

    def stop(self) -> None:
        """Halt the work where it is."""
        self._later(partial(self._hold, self.controls.values, True))

    def finish(self) -> None:
        """Let work that was stopped go on to its end."""
        self._later(partial(self._hold, self.controls.values, False))

    def _ipython_display_(self) -> None:
        """`show` has displayed it already."""

    def _install(self, experiment: Experiment) -> None:
        knobs = [_own_seed(knob) for knob in experiment.knobs]
        controls = Controls(knobs, experiment, self._moved)
        presets = [
            button(text(label), partial(self._restart, controls.defaults | dict(changes)))
            for label, changes in experiment.presets.items()
        ]
        label = [make(widgets.Label, value=text("panel.presets"))] if presets else []
        old = self._top.children
        self._top.children = [box(label + presets, "labkit-buttons"), *controls.widgets]
        for widget in old:
            close(widget)
        set_class(self.picture, "labkit-touchable", bool(experiment.touchable))
        saved = recording.saved_sliders(self.name, controls.defaults)
        self.experiment, self._canvas, self.controls = experiment, Canvas(experiment), controls
        self._student = session.state.student.number
        self.touch = Touch(self._canvas, controls, self._undo)
        controls.set(controls.defaults | controls.usable(saved))

    def _check_knobs(self, values: Values) -> None:
        for name in values.keys() - self.controls.knobs.keys():
            raise LabError("panel.unknown_knob", name=name, known=", ".join(self.controls.knobs))

    def _try(self, trial: Values) -> None:
        self._restart(trial)
        self._later(self.record_list.refresh)  # whose outputs take the prediction into the notebook

    def _why_withheld(self, values: Values) -> str:
        """Why these values may be neither shown nor recorded, or "" if they may."""
        if self.prediction_bar and self.prediction_bar.withholds(values):
            return text("panel.withheld")
        return self._unusable

    def _moved(self) -> None:
        self._moved_at = time.monotonic()
        self._bar.sliders_moved()
        WORKER.wake(self._work)

    def _later(self, chore: Callable[[], None]) -> None:
        self._chores.append(chore)
        WORKER.wake(self._work)

    def _restart(self, values: Values) -> None:
        before = self.controls.values
        self.controls.set(values)
        self.touch.remember(before)
        self.finish()

    def _click_record(self) -> None:
        if refusal := self.controls.refusal:
            self._bar.refuse(text("panel.not_recorded", reason=refusal))
            return
        if reason := self._why_withheld(self.controls.values):
            self._bar.refuse(text("panel.not_recorded", reason=reason))
            return
        session.logbook()  # without the plugin, this is where a newly saved cover is seen
        required = session.required()
        if required and session.state.lesson in required.needs and not session.state.student.number:
            to_cover = cell_link(text("panel.to_cover"), session.state.cover_cell)
            self._bar.refuse(text("panel.needs_number"), to_cover)
            return
        self.controls.pause()
        self._presses += 1
        self.notice.value = inert(text("panel.recording"))
        self._later(partial(self._queue_record, self.controls, self.controls.values, link.sender()))

    # Everything below runs on the worker thread.

    def _work(self) -> float | None:
        if not hasattr(self, "controls"):  # it is still being made
            return SLICE_SECONDS
        try:
            while self._chores:
                self._chores.popleft()()
            values, closed = self.controls.values, self.widget.comm is None
            if self._to_record:
                self._go_on_recording()
            moved = not self._drawn or self._drawn.picture.values != values
            withheld = self._why_withheld(values)
            unrest = self._moved_at + STILL - time.monotonic()
            if not closed:
                set_class(self.picture, "labkit-withheld", bool(withheld))
                self.veil.value = withheld and veil_html(withheld, self.experiment.size)
                if withheld:
                    self._withhold()
                else:
                    self._follow(values, moved, dragging=unrest > 0 or self.touch.is_pressed)
            if unrest <= 0 and values is not self._kept and not closed:
                self._keep_sliders(values)
            busy = self._to_record or not (closed or withheld or self._at_rest(values))
            return BREATH * moved if busy else unrest if unrest > 0 else None
        except Exception as failure:  # nothing else would show it
            self._show_failure(failure)
            self.notice.value, self._stop.disabled = "", True
            self._job, self._drawn = None, None
            return 0 if self._chores or self._to_record else None

    def _withhold(self) -> None:
        self._job, self._drawn, self._stop.disabled = None, None, True
        self.status.value = ""
        if not self.picture.value:  # a blank one takes the room that the real one will need
            self.picture.value = blank_picture(self.experiment.size)

    def _keep_sliders(self, values: Values) -> None:
        self._kept = values
        recording.keep_sliders(self.name, self.controls.defaults, values)

    def _show_failure(self, failure: Exception) -> None:
        self._failure = failure
        self.error = said(failure, "panel.failed")
        self.status.value = error_html(self.error)

    def _at_rest(self, values: Values) -> bool:
        job = self._job
        return bool(job and not job.working and job.serves(self.experiment, values))

    def _job_for(self, values: Values) -> Job:
        """Work that is under way for these values is not begun again."""
        jobs = [self._job, *(request.job for request in self._to_record)]
        job = next((j for j in jobs if j and j.serves(self.experiment, values)), None)
        job = job or Job(self.experiment, values)
        if values is self.controls.values:
            self._job = job
        return job

    def _hold(self, values: Values, held: bool) -> None:
        for job in [self._job_for(values), *(request.job for request in self._to_record)]:
            job.held = held

    def _follow(self, values: Values, moved: bool, dragging: bool) -> None:
        job = self._job = self._job_for(values)
        seconds = self.experiment.glance if moved else SLICE_SECONDS
        job.advance(seconds if self._drawn else 0)  # the first picture does not wait for numba
        refusal = self.controls.refusal
        holding = dragging or (job.working and job is self._fitted)
        scales = self.experiment.scales(job.settled(values), job.result)
        if holding and scales is not None:
            scales = HELD
        state = _Drawn(_Picture(values, job, job.slices, job.stopped, scales), job.done, refusal)
        pause = REDRAW if WORKER.is_favoured(self._work) else REDRAW_UNSEEN
        shown = job.settled(values)
        if self._drawn == state:
            # `fit_steps` did nothing if a move came during the drawing, even one to equal values.
            self._fit_steps(job, values)
            return self._offer_buttons(job)
        if job.working and not moved and time.monotonic() < self._drawn_at + pause:
            return self._offer_buttons(job)
        if not self._drawn or self._drawn.picture != state.picture:
            paint = partial(self._canvas.paint, stopped=job.stopped, hold_scales=holding)
            self.picture.value = paint(for_screen, shown, job.result)
        if not (holding and self._drawn):
            self._fitted = job
        passing = moved and job.working and self._drawn  # in a drag, nobody could read its figures
        if not passing:
            self._fit_steps(job, values)
        hint = self.experiment.hint
        self._hint.value = hint and hint_html(hint, self._canvas.areas)
        self.error, self._failure = str(refusal or ""), None
        words = inert(text("panel.working")) if passing else self._status(job, shown)
        self.status.value = error_html(self.error) or words
        self._offer_buttons(job)
        self._drawn, self._drawn_at = state, time.monotonic()

    def _fit_steps(self, job: Job, values: Values) -> None:
        if "step" in values:
            self.controls.fit_steps(values, job.settled(values)["step"], job.last_step)

    def _status(self, job: Job, values: Values) -> str:
        if job.stopped:
            return f"<b>{inert(job.words(values))}</b> {inert(text('panel.how_to_finish'))}"
        lines = (inert(line) for line in self.experiment.working(values, job.result))
        working = re.sub(r"_\{(.*?)\}", r"<sub>\1</sub>", "<br>".join(lines))
        working = f'<div class="labkit-working">{working}</div>' if working else ""
        return working + inert(job.words(values))

    def _offer_buttons(self, job: Job) -> None:
        self._stop.disabled = not (job.working or self._to_record)
        reveal(self._finish, job.stopped)

    def _queue_record(self, controls: Controls, values: Values, tab: str) -> None:
        if controls is not self.controls:  # the panel was renewed between the click and now
            values = self.controls.values
        job, files_left = self._job_for(values), session.state.files_left
        self._to_record.append(_Request(job, values, self._student, tab, files_left))

    def _go_on_recording(self) -> None:
        """A record's job is finished even if the sliders have moved on, or the cell was re-run."""
        request, waiting = self._to_record.popleft(), False
        try:
            request.job.advance()
            if waiting := request.job.working:
                self._to_record.appendleft(request)
            else:
                self._record(*request)
        finally:
            if not waiting:
                self._answers += 1

    def _record(self, job: Job, values: Values, student: str, tab: str, files_left: int) -> None:
        session.logbook()  # which notices if another file has taken this one's place
        keep = session.keep if files_left == session.state.files_left else session.keep_aside
        presets = job.experiment.presets.items()
        preset = next((k for k, v in presets if self.controls.defaults | dict(v) == values), "")
        canvas = self._canvas if job.experiment is self.experiment else Canvas(job.experiment)
        predicted = self.prediction_bar.made_for(values) if self.prediction_bar else ""
        made = recording.record(
            self.name, job, values, canvas, student, preset, self.appendix, keep, predicted
        )
        if made:
            news = "panel.recorded_stopped" if made.stopped else "panel.recorded"
            self._bar.changed(text(news, number=made.name), tab)
        else:
            self._bar.refuse(text("panel.no_result"))

    def _load(self, record: Record) -> bool:
        """Whether the sliders now give that record's settings in full."""
        usable = self.controls.usable(record.values)
        self._restart(self.controls.defaults | usable)
        return recording.has_settings(record, self.experiment, self.controls.values)
