"""The widgets for an experiment's knobs, and the values that they stand for."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import ipywidgets as widgets

from labkit.messages import text
from labkit.notebook.page import session
from labkit.notebook.panels.experiment import END, Values
from labkit.notebook.panels.sliders import fitted, tidy, widget_for
from labkit.training.knob import Knob


def button(label: str, action: Callable[[], object], **looks: Any) -> widgets.Button:
    made = widgets.Button(description=label, **looks)
    made.on_click(lambda _: action())
    return made


def box(children: Sequence[widgets.Widget], css_class: str) -> widgets.Box:
    return widgets.Box(list(children)).add_class(css_class)


class Controls:
    """`values` is the truth. Each change makes a new dict, so another thread can hold on to one."""

    def __init__(self, knobs: Sequence[Knob], pace: int, changed: Callable[[], None]) -> None:
        self.knobs = {knob.name: knob for knob in knobs}
        self.defaults = {knob.name: knob.default for knob in knobs}
        self.values: dict[str, Any] = self.defaults
        self.widgets: dict[str, Any] = {}
        self.widget = box([], "labkit-controls")
        self._shapes: dict[str, Knob] = {}
        self._changed = changed
        self._mine: dict[str, int] = {}  # knob → the thread that is setting its widget
        for knob in knobs:
            self._show(knob, 0 if knob.name == "step" else knob.default)
        self.stepper = [self._stepper(pace)] if "step" in self.knobs else []

    def set(self, changes: Values) -> None:
        changes = {k: tuple(v) if isinstance(v, list) else v for k, v in changes.items()}
        for name, value in changes.items():
            if name == "step":  # `fit_steps` moves its slider, once the result is known
                self._play.playing = False
            else:
                self._show(self.knobs[name], value)
        self.values = {**self.values, **changes}
        self._changed()

    def usable(self, saved: Values) -> dict[str, Any]:
        """Those saved values that the knobs of today can take."""
        knobs = (knob for knob in self.knobs.values() if knob.name in saved)
        offered = (k for k in knobs if not k.choices or saved[k.name] in list(k.choices))
        return {knob.name: saved[knob.name] for knob in offered}

    def fit_steps(self, step: int, last: int) -> None:
        with self._setting("step") as slider:
            slider.max = self._play.max = last
            slider.value = step
            if not self._play.playing:
                self._play.value = step

    def _show(self, knob: Knob, value: Any) -> None:
        shape = fitted(knob, value)
        if shape == self._shapes.get(knob.name):
            with self._setting(knob.name) as widget:
                widget.value = value
            return
        # A new widget, since the browser does not follow every change to a slider's range.
        old, new = self.widgets.get(knob.name), widget_for(shape, value)
        new.observe(lambda change: self._moved(knob, change.new), "value")
        self.widgets[knob.name], self._shapes[knob.name] = new, shape
        self.widget.children = [widget for name, widget in self.widgets.items() if name != "step"]
        if old:
            session.close(old)

    @contextmanager
    def _setting(self, name: str) -> Iterator[Any]:
        self._mine[name] = threading.get_ident()
        try:
            yield self.widgets[name]
        finally:
            self._mine.pop(name, None)

    def _moved(self, knob: Knob, value: Any) -> None:
        if self._mine.get(knob.name) != threading.get_ident():
            if knob.name == "step" and 0 < value == self.widgets["step"].max:
                value = END
            exact = knob.choices or knob.stops or knob.log
            self.values = {**self.values, knob.name: value if exact else tidy(value)}
            self._changed()

    def _stepper(self, pace: int) -> widgets.Box:
        slider = self.widgets["step"]
        self._play = widgets.Play(interval=pace, show_repeat=False)
        self._play.observe(lambda change: self._moved(self.knobs["step"], change.new), "value")

        def go(by: int) -> None:
            self.set({"step": max(0, min(self.values["step"], slider.max) + by)})

        back = button(text("panel.back"), lambda: go(-1))
        forward = button(text("panel.forward"), lambda: go(1))
        return box([self._play, back, forward, slider], "labkit-stepper")
