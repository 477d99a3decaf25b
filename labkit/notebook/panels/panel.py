"""A panel on the page: sliders, a picture that follows them, and Record.

This file lays out the widgets and takes the clicks. Callbacks only note what is wanted. The
`Scheduler` then does it on the worker thread, with a `LivePicture` and a `RecordQueue`.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

import ipywidgets as widgets
import numpy as np
from IPython import get_ipython

from labkit.messages import LabError, text
from labkit.notebook.page import link, session
from labkit.notebook.page.widgets import box, button, close, frame, make, set_class
from labkit.notebook.panels import recording
from labkit.notebook.panels.canvas import Canvas
from labkit.notebook.panels.controls import Controls
from labkit.notebook.panels.experiment import Experiment, Values
from labkit.notebook.panels.live_picture import LivePicture
from labkit.notebook.panels.offer import Offer
from labkit.notebook.panels.prediction import Prediction, PredictionBar
from labkit.notebook.panels.record_bar import RecordBar
from labkit.notebook.panels.record_queue import RecordQueue
from labkit.notebook.panels.scheduler import Scheduler
from labkit.notebook.panels.stage import Stage
from labkit.notebook.panels.touch import Touch
from labkit.notebook.panels.worker import WORKER
from labkit.storage.ipynb import Json
from labkit.storage.markup import cell_link
from labkit.storage.program import statements_of
from labkit.storage.record import Record
from labkit.training.knob import Knob

_panels: WeakValueDictionary[int, "Panel"] = WeakValueDictionary()  # by the id that the page sees
_ids = count(1)


@link.on("touched")
def _touched(message: Json) -> None:
    """Take the values that the page shows for the controls that the student has touched."""
    if panel := _panels.get(message["panel"]):
        panel.controls.catch_up(message["knobs"])


@link.on("stroke")
def _stroked(message: Json) -> None:
    """Pass a stroke of the pointer on to the panel whose picture it was made on."""
    if panel := _panels.get(message["panel"]):
        places = np.array(message["places"])
        reach = np.array(message["reach"])
        try:
            panel.touch.follow(places, reach, message["begins"], message["done"])
        except Exception as failure:  # nothing else would show it
            panel._live.show_failure(failure)


@link.on("watching")
def _watching(message: Json) -> None:
    """Give most of the worker's time to the panels that are on screen."""
    seen = [panel for number, panel in _panels.items() if number in message["panels"]]
    WORKER.favour([panel._scheduler.take_turn for panel in seen])


def open_panels() -> list["Panel"]:
    """The panels that are still on the page."""
    return [panel for panel in list(_panels.values()) if panel.widget.comm]


def _follow_cover() -> None:
    """Renew every panel, since the student's seeds come from the number on the cover."""
    for panel in open_panels():
        panel.renew()


def _follow_code(result: Any) -> None:
    """After a cell has run, renew the panels that use code which the cell has redefined."""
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


def _own_seed(knob: Knob) -> Knob:
    """The knob, with the student's own seed as its default if it is a seed that was left at 0."""
    if knob.name == "seed" and not knob.default:
        return replace(knob, default=session.student_seed())
    return knob


def _lacks_student_number() -> bool:
    """Whether this lesson's records are required, and the cover does not say whose they are."""
    required = session.required()
    if not required or session.state.lesson not in required.needs:
        return False
    return not session.state.student.number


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
        self.name = name
        self.appendix = appendix
        self._remake = remake
        self._unusable = ""  # why the experiment could not be made again

        self._live = LivePicture()
        self.picture = self._live.image
        self.status = self._live.status
        self.veil = self._live.veil
        self._bar = RecordBar(name, self._later, self._load)
        self.record_list = self._bar.record_list
        self.notice = self._bar.notice
        self.prediction_bar = PredictionBar(name, prediction, self._try) if prediction else None
        self._records = RecordQueue(name, appendix, self._bar, self.prediction_bar)
        self._scheduler = Scheduler(
            name, self._live, self._records, self._why_withheld, self._is_closed
        )
        self._undo = button(text("panel.undo"), lambda: self.touch.go_back(), "labkit-repeats")
        self._offer = Offer(name)
        self._top = make(widgets.VBox)  # the experiment's presets and controls
        self.widget = self._lay_out()

        number = next(_ids)
        _panels[number] = self
        self.widget.add_class(f"labkit-id-{number}")
        self._install(experiment)
        if prediction:
            self._check_knobs(prediction.trial)

    @property
    def experiment(self) -> Experiment:
        return self._scheduler.stage.experiment

    @property
    def controls(self) -> Controls:
        return self._scheduler.stage.controls

    @property
    def touch(self) -> Touch:
        return self._scheduler.stage.touch

    @property
    def _canvas(self) -> Canvas:
        return self._scheduler.stage.canvas

    @property
    def error(self) -> str:
        """The error that stands under the picture, or "" if there is none."""
        return self._live.error

    def show(self, *above: widgets.Widget) -> "Panel":
        """Display the panel in the running cell, with its first picture. The rest follows."""
        self._scheduler.wait(until=lambda: self._scheduler.has_drawn or bool(self._live.failure))
        self.widget.children = (*above, *self.widget.children)
        self.record_list.display(self.widget)
        self._later(self._bar.catch_up)
        if self._live.failure:
            raise self._live.failure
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
        self._later(lambda: self._scheduler.keep_sliders(self.controls.values))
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
        """Wait until the result is finished and drawn, and every record is made."""
        self._scheduler.wait()

    @property
    def result(self) -> Any:
        """The finished result for the sliders as they stand."""
        self._scheduler.wait(until=lambda: self._scheduler.is_at_rest(self.controls.values))
        job = self._scheduler.job
        return job.result if job else None

    def record(self) -> None:
        """Press Record, and wait for it."""
        self._click_record()
        self.wait()

    @property
    def records_due(self) -> bool:
        """Whether Record was pressed, and the record is not yet made."""
        return self._records.records_due

    def wait_for_records(self) -> None:
        self._scheduler.wait(until=lambda: not self.records_due)

    def stop(self) -> None:
        """Halt the work where it is."""
        self._scheduler.stop()

    def finish(self) -> None:
        """Let work that was stopped go on to its end."""
        self._scheduler.finish()

    def _ipython_display_(self) -> None:
        """Display nothing as a cell's value, since `show` has displayed the panel already."""

    def _lay_out(self) -> widgets.Widget:
        """The widget that holds all the panel's parts, from top to bottom."""
        buttons = [
            button(text("panel.record"), self._click_record, button_style="primary"),
            button(text("panel.reset"), lambda: self._restart(self.controls.defaults)),
            self._undo,
            self._scheduler.stop_button,
            self._scheduler.finish_button,
            *self._bar.widgets,
        ]
        parts = [
            self._top,
            self.veil,
            self.picture,
            self._live.hint,
            self.status,
            box(buttons, "labkit-buttons"),
            self._offer.widget,
            self.record_list.needs,
            self.record_list.widget,
        ]
        if self.prediction_bar:
            parts.insert(0, self.prediction_bar.widget)
        return frame(*parts)

    def _install(self, experiment: Experiment) -> None:
        """Make the experiment's controls and canvas, and move the sliders to where they were left.

        The first experiment is installed by the cell's thread, and any later one by the worker.
        """
        knobs = [_own_seed(knob) for knob in experiment.knobs]
        controls = Controls(knobs, experiment, self._moved)
        old_widgets = self._top.children
        self._top.children = [self._preset_row(experiment, controls), *controls.widgets]
        for widget in old_widgets:
            close(widget)
        set_class(self.picture, "labkit-touchable", bool(experiment.touchable))
        saved = recording.saved_sliders(self.name, controls.defaults)
        canvas = Canvas(experiment)
        touch = Touch(canvas, controls, self._undo)
        student = session.state.student.number
        self._scheduler.stage = Stage(experiment, canvas, controls, touch, student)
        controls.set(controls.defaults | controls.usable(saved))

    def _preset_row(self, experiment: Experiment, controls: Controls) -> widgets.Box:
        """A row with a button for each of the experiment's presets. It may be empty."""
        row = [
            button(text(label), partial(self._restart, controls.defaults | dict(changes)))
            for label, changes in experiment.presets.items()
        ]
        if row:
            row.insert(0, make(widgets.Label, value=text("panel.presets")))
        return box(row, "labkit-buttons")

    def _check_knobs(self, values: Values) -> None:
        """Raise a LabError if the values name a knob that the panel does not have."""
        for name in values.keys() - self.controls.knobs.keys():
            raise LabError("panel.unknown_knob", name=name, known=", ".join(self.controls.knobs))

    def _try(self, trial: Values) -> None:
        """Move the sliders to the trial that answers the prediction."""
        self._restart(trial)
        self._later(self.record_list.refresh)  # whose outputs take the prediction into the notebook

    def _why_withheld(self, values: Values) -> str:
        """Why these values may be neither shown nor recorded, or "" if they may."""
        if self.prediction_bar and self.prediction_bar.withholds(values):
            return text("panel.withheld")
        return self._unusable

    def _is_closed(self) -> bool:
        return self.widget.comm is None

    def _moved(self) -> None:
        """Have the picture follow the controls, which have just changed."""
        self._scheduler.note_move()
        self._bar.sliders_moved()
        self._scheduler.wake()

    def _later(self, chore: Callable[[], None]) -> None:
        """Have the worker thread run the chore."""
        self._scheduler.later(chore)

    def _restart(self, values: Values) -> None:
        """Move the sliders in a way that Undo can take back, and release any stopped work."""
        before = self.controls.values
        self.controls.set(values)
        self.touch.remember(before)
        self.finish()

    def _click_record(self) -> None:
        """Ask for a record of the sliders' present values, or say why none can be made."""
        reason = self.controls.refusal or self._why_withheld(self.controls.values)
        if reason:
            self._bar.refuse(text("panel.not_recorded", reason=reason))
            return
        session.logbook()  # without the plugin, this is where a newly saved cover is seen
        if _lacks_student_number():
            to_cover = cell_link(text("panel.to_cover"), session.state.cover_cell)
            self._bar.refuse(text("panel.needs_number"), to_cover)
            return
        self.controls.pause()
        self._scheduler.record(link.sender())

    def _load(self, record: Record) -> bool:
        """Move the sliders to a record's values. Return whether they give its settings in full."""
        usable = self.controls.usable(record.values)
        self._restart(self.controls.defaults | usable)
        return recording.has_settings(record, self.experiment, self.controls.values)
