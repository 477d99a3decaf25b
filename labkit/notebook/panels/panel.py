"""Sliders, a picture that follows them, and Record. Callbacks only note what is wanted; the
worker thread does it, always with the latest values."""

import re
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from labkit.messages import LabError, text
from labkit.notebook.page import session
from labkit.notebook.panels import recording
from labkit.notebook.panels.canvas import Canvas, for_screen
from labkit.notebook.panels.controls import Controls, box, button
from labkit.notebook.panels.experiment import Experiment, Values
from labkit.notebook.panels.job import Job
from labkit.notebook.panels.record_bar import RecordBar
from labkit.notebook.panels.worker import WORKER
from labkit.notebook.records.outputs import inert
from labkit.notebook.records.record import Record
from labkit.training.knob import Knob

# The browser holds back a slider's messages but not a click, which can overtake the last of them.
STILL = 0.3  # seconds without a change, after which none is on its way
BREATH = 0.03  # seconds in which the browser has the cores, to show the first picture of a move
REDRAW = 0.12  # seconds between pictures of a growing result


def frame(*children: widgets.Widget) -> widgets.VBox:
    css = Path(__file__).with_name("panel.css").read_text(encoding="utf-8")
    style = widgets.HTML(f"<style>{css}</style>", layout={"display": "none"})
    return widgets.VBox([style, *children]).add_class("labkit-panel")


def _own_seed(knob: Knob) -> Knob:
    unset = knob.name == "seed" and not knob.default
    return replace(knob, default=session.student_seed()) if unset else knob


class Panel:
    def __init__(self, experiment: Experiment, name: str, appendix: bool = False) -> None:
        self.name, self.appendix = name, appendix
        self.error = ""
        self._failure: Exception | None = None
        self._job: Job | None = None
        self._drawn: tuple[Any, ...] = ()
        self._drawn_at = self._moved_at = 0.0
        self._clicked: Values | None = None  # Record was pressed while the sliders moved
        self._to_record: deque[tuple[Job, Values]] = deque()
        self._chores: deque[Callable[[], None]] = deque()
        self._kept: Values | None = None

        self.picture = widgets.Image(format="jpeg").add_class("labkit-picture")
        self.status = widgets.HTML().add_class("labkit-status")
        self._bar = RecordBar(name, self._later, self._load)
        self.shelf, self.notice = self._bar.shelf, self._bar.notice
        self._stop = button(text("panel.stop"), self.stop, disabled=True)
        buttons = [
            button(text("panel.record"), self._click_record, button_style="primary"),
            button(text("panel.reset"), lambda: self.set(**self.controls.defaults)),
            *(self._stop, *self._bar.widgets),
        ]
        self._top = widgets.VBox()
        self.widget = frame(
            *(self._top, self.picture, self.status),
            *(box(buttons, "labkit-buttons"), self.shelf.widget),
        )
        self._install(experiment)

    def show(self, *above: widgets.Widget) -> "Panel":
        """Display it in the running cell, with its first picture. The rest follows by itself."""
        WORKER.wait(self._work, until=lambda: bool(self._drawn or self._failure))
        self.widget.children = (*above, *self.widget.children)
        session.show_widget(self.widget, self.name)
        self.shelf.attach()
        self._later(self._bar.catch_up)
        if self._failure:
            raise self._failure
        return self

    def swap(self, experiment: Experiment) -> None:
        """Go on with another experiment, and the same records."""
        self._later(partial(self._install, experiment))

    def set(self, **values: Any) -> None:
        for name in values.keys() - self.controls.knobs.keys():
            raise LabError("panel.unknown_knob", name=name, known=", ".join(self.controls.knobs))
        self.controls.set(values)

    def wait(self) -> None:
        """Until the result is finished and drawn, and every record is made."""
        WORKER.wait(self._work)

    @property
    def result(self) -> Any:
        """The finished result for the sliders as they stand."""
        WORKER.wait(self._work, until=lambda: self._finished(self.controls.values))
        return self._job and self._job.result

    def record(self) -> None:
        """Press Record, and wait for it."""
        self._moved_at = 0
        self._click_record()
        self.wait()

    def stop(self) -> None:
        """End the work, and keep what it has."""
        for job in filter(None, [self._job, *(job for job, _ in list(self._to_record))]):
            job.done = job.result is not None
        WORKER.wake(self._work)

    def _ipython_display_(self) -> None:
        """`show` has displayed it already."""

    def _install(self, experiment: Experiment) -> None:
        knobs = [_own_seed(knob) for knob in experiment.knobs]
        controls = Controls(knobs, experiment.pace, self._moved)
        presets = [
            button(text(label), partial(self.set, **controls.defaults | dict(changes)))
            for label, changes in experiment.presets.items()
        ]
        row = [widgets.Label(text("panel.presets")), *presets] if presets else []
        old = self._top.children
        self._top.children = [box(row, "labkit-buttons"), controls.widget, *controls.stepper]
        for widget in old:
            session.close(widget)
        saved = recording.saved_sliders(self.name, controls.defaults)
        self.experiment, self._canvas, self.controls = experiment, Canvas(experiment), controls
        controls.set(controls.defaults | controls.usable(saved))
        self._moved_at = 0

    def _moved(self) -> None:
        self._moved_at = time.monotonic()
        WORKER.wake(self._work)

    def _later(self, chore: Callable[[], None]) -> None:
        self._chores.append(chore)
        WORKER.wake(self._work)

    def _click_record(self) -> None:
        self.notice.value = inert(text("panel.recording"))
        earlier, self._clicked = self._clicked, None
        if earlier is not None:
            self._later(partial(self._queue_record, earlier))
        if time.monotonic() < self._moved_at + STILL:
            self._clicked = self.controls.values
            WORKER.wake(self._work)
        else:
            self._later(partial(self._queue_record, self.controls.values))

    # Everything below runs on the worker thread.

    def _work(self) -> float | None:
        try:
            while self._chores:
                self._chores.popleft()()
            values, closed = self.controls.values, self.widget.comm is None
            unrest = self._moved_at + STILL - time.monotonic()
            if unrest <= 0 and self._clicked is not None:
                self._clicked = None
                self._queue_record(values)
            if self._to_record:
                self._go_on_recording()
            moved = not self._drawn or self._drawn[0] != values
            if not closed:
                self._follow(values, moved)
            if unrest <= 0 and values is not self._kept:
                self._kept = values
                recording.keep_sliders(self.name, self.controls.defaults, values)
            busy = self._to_record or not (closed or self._finished(values))
            return BREATH * moved if busy else unrest if unrest > 0 else None
        except Exception as failure:  # nothing else would show it
            self._failure = failure
            said = isinstance(failure, LabError)
            self.error = str(failure) if said else text("panel.failed", error=repr(failure))
            self.status.value = f'<span class="labkit-error">{inert(self.error)}</span>'
            self.notice.value, self._stop.disabled = "", True
            self._job, self._clicked, self._drawn = None, None, ()
            return 0 if self._chores or self._to_record else None

    def _finished(self, values: Values) -> bool:
        job = self._job
        return bool(job and job.done and job.serves(self.experiment, values))

    def _job_for(self, values: Values) -> Job:
        if self._job and self._job.serves(self.experiment, values):
            return self._job
        return Job(self.experiment, values)

    def _follow(self, values: Values, moved: bool) -> None:
        job = self._job = self._job_for(values)
        job.advance()
        if self._drawn == (values, id(job), job.slices, job.done):
            return
        if not (moved or job.done or time.monotonic() > self._drawn_at + REDRAW):
            return
        shown = job.settled(values)
        if self._drawn[:3] != (values, id(job), job.slices):
            self.picture.value = for_screen(self._canvas.paint(shown, job.result))
        if "step" in values and values is self.controls.values:
            self.controls.fit_steps(shown["step"], job.last_step)
        say = self.experiment.describe if job.done else self.experiment.progress
        lines = (inert(line) for line in self.experiment.working(shown, job.result))
        working = re.sub(r"_\{(.*?)\}", r"<sub>\1</sub>", "<br>".join(lines))
        working = f'<div class="labkit-working">{working}</div>' if working else ""
        self.status.value = working + inert(say(shown, job.result))
        self._stop.disabled = job.done
        self.error, self._failure = "", None
        self._drawn, self._drawn_at = (values, id(job), job.slices, job.done), time.monotonic()

    def _queue_record(self, values: Values) -> None:
        job = self._job_for(values)
        if values is self.controls.values:
            self._job = job
        self._to_record.append((job, values))

    def _go_on_recording(self) -> None:
        """A record's job is finished even if the sliders have moved on, or the cell was re-run."""
        job, values = self._to_record.popleft()
        job.advance()
        if not job.done:
            return self._to_record.appendleft((job, values))
        presets = job.experiment.presets.items()
        preset = next((k for k, v in presets if self.controls.defaults | dict(v) == values), "")
        canvas = self._canvas if job.experiment is self.experiment else Canvas(job.experiment)
        made = recording.record(
            self.name, job, values, canvas, preset=preset, appendix=self.appendix
        )
        self._bar.changed(text("panel.recorded", number=made.number))

    def _load(self, record: Record) -> bool:
        self.controls.set(self.controls.usable(record.values))
        return self.experiment.shown(self.controls.values | record.values) == record.shown
