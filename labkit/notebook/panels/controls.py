"""The controls of an experiment's knobs, and the values that they stand for."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import ipywidgets as widgets

from labkit.messages import LabError, text
from labkit.notebook.page.widgets import box, button, make, reveal
from labkit.notebook.panels.experiment import END, Experiment, Values
from labkit.notebook.panels.sliders import Choice, Lottery, Slider
from labkit.storage.ipynb import Json
from labkit.training.knob import Knob


def frozen(value: Any) -> Any:
    """The value with tuples in place of lists and arrays, so that values can be compared."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return tuple(map(frozen, value))
    return value


class Controls:
    """The controls of an experiment's knobs, and in `values` what they stand at.

    Each change makes a new dict of values, so another thread can hold on to one.
    """

    def __init__(
        self, knobs: list[Knob], experiment: Experiment, changed: Callable[[], None]
    ) -> None:
        self._experiment = experiment
        self.knobs = {knob.name: knob for knob in knobs}
        self.defaults = {knob.name: knob.default for knob in knobs}
        self.values: dict[str, Any] = self.defaults
        self._changed = changed
        self._stepping = threading.RLock()  # the worker and the page both move the step's slider
        self._at_last_step = False  # of the present values' result, once that is known
        self.each = {knob.name: self._control(knob) for knob in knobs if not knob.drawn}
        others = [control.widget for name, control in self.each.items() if name != "step"]
        buttons = [widget for widget in others if isinstance(widget, widgets.Button)]
        self.widgets = [box([w for w in others if w not in buttons], "labkit-controls")]
        if buttons:
            self.widgets.insert(0, box(buttons, "labkit-buttons"))
        if "step" in self.knobs:
            self.widgets.append(self._stepper(experiment.pace))

    @property
    def refusal(self) -> LabError | None:
        """Why something that stands typed in a box is not legal."""
        for control in self.each.values():
            if control.refusal:
                return control.refusal
        return None

    def set(self, changes: Values) -> None:
        """Move the controls to these values, and tell the panel."""
        changes = {name: frozen(value) for name, value in changes.items()}
        with self._stepping:
            self._show(changes)
            self._take(changes)
        self._changed()

    def _show(self, changes: Values) -> None:
        """Move the widgets to these values, and leave `values` as it is."""
        for name, value in changes.items():
            if name == "step":  # `fit_steps` moves its slider, once the result is known
                self.pause()
            elif name in self.each:
                self.each[name].show(value)

    def _take(self, changes: Values) -> None:
        """Replace `values`, with these changes and any that the experiment adds to them."""
        values = {**self.values, **changes}
        if self._at_last_step and "step" not in changes:
            values["step"] = END
        self._at_last_step = False
        following = self._experiment.adjust(self.values, values)
        self._show(following)
        self.values = {**values, **following}
        hidden = self._experiment.hidden_knobs(self.values)
        for name, control in self.each.items():
            reveal(control.widget, name not in hidden)

    def usable(self, saved: Values) -> dict[str, Any]:
        """Those saved values that the knobs of today can take."""
        usable = {}
        for name, knob in self.knobs.items():
            if name in saved and (not knob.choices or saved[name] in list(knob.choices)):
                usable[name] = saved[name]
        return usable

    def catch_up(self, touched: Json) -> None:
        """Take what the page shows for these sliders: a box's text, or its handles' places.

        The page holds back a slider's messages, but not a click, which could overtake them.
        """
        for name, shown in touched.items():
            control = self.each.get(name)
            if not isinstance(control, Slider):
                continue
            if isinstance(shown, str):
                control.number.value = shown
                continue
            if name == "step":
                self.pause()
                self._moved(name, min(shown[0], control.handle.max))
            control.handle.value = tuple(shown) if len(shown) > 1 else shown[0]

    def pause(self) -> None:
        """Stop playing through the steps, if there are any."""
        if "step" in self.knobs:
            self._play.playing = False

    def fit_steps(self, values: Values, step: int, last: int) -> None:
        """Show the step that was drawn for `values`, unless the student has moved on."""
        slider: Any = self.each["step"]
        with self._stepping:
            if values is self.values:
                self._at_last_step = 0 < last == step
                slider.stops = range(last + 1)
                slider.show(step)
                self._play.max = last
                if not self._play.playing:
                    self._play.value = step

    def _control(self, knob: Knob) -> Slider | Choice | Lottery:
        """Make the kind of control that suits the knob."""
        if knob.lottery:
            return Lottery(knob, partial(self._moved, knob.name))
        if knob.name == "step":
            knob = replace(knob, default=0, high=0, limits=(0, END))
        kind = Choice if knob.choices or isinstance(knob.default, bool) else Slider
        return kind(knob, partial(self._moved, knob.name))

    def _moved(self, name: str, value: Any) -> None:
        """Take a value that the student has set. The last step stands for the end of any result."""
        with self._stepping:
            if name == "step" and 0 < self._play.max <= value:
                value = END
            self._take({name: value})
        self._changed()

    def _stepper(self, pace: int) -> widgets.Box:
        """The row with Play, back, forward and the step's slider. `pace` is in milliseconds."""
        self._play = make(widgets.Play, interval=pace, show_repeat=False, max=0)
        slider = self.each["step"]

        def played(change: Any) -> None:
            # A step that was on its way when Play was paused does not count. Its ■ goes to 0.
            if change.new != slider.value and (self._play.playing or change.new == 0):
                self._moved("step", change.new)

        def go(by: int) -> None:
            present = min(self.values["step"], self._play.max)
            self.set({"step": max(0, present + by)})

        self._play.observe(played, "value")
        back = button(text("panel.back"), partial(go, -1), "labkit-repeats")
        forward = button(text("panel.forward"), partial(go, 1), "labkit-repeats")
        return box([self._play, back, forward, slider.widget], "labkit-stepper")
