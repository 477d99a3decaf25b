"""Strokes on a panel's picture move its controls, and can be undone."""

from collections import deque

from labkit.core.neuron import Array
from labkit.messages import text
from labkit.notebook.page.widgets import button
from labkit.notebook.panels.canvas import Canvas
from labkit.notebook.panels.controls import Controls
from labkit.notebook.panels.experiment import Values
from labkit.notebook.panels.strokes import Gesture

UNDONE_AT_MOST = 100


class Touch:
    def __init__(self, canvas: Canvas, controls: Controls) -> None:
        self._canvas, self._controls = canvas, controls
        self._gesture: Gesture | None = None
        self._earlier: deque[Values] = deque(maxlen=UNDONE_AT_MOST)
        self.undo = button(text("panel.go_back"), self._go_back, "labkit-repeats", disabled=True)

    def follow(self, places: Array, reach: Array, begins: bool, done: bool) -> None:
        """The pointer's places and its reach are shares of the picture's size."""
        if begins:
            self._gesture = Gesture.at(self._canvas.areas, places[0], reach, self._controls.values)
        if gesture := self._gesture:
            stroke = gesture.extend(places, done)
            self._controls.set(self._canvas.experiment.touch(gesture.values, stroke))
            if done:
                self.remember(gesture.values)

    def remember(self, before: Values) -> None:
        """A stroke, a preset, Reset or Load may have replaced a drawing that no record has."""
        now = self._controls.values
        changed = {name: value for name, value in before.items() if now[name] != value}
        if changed.keys() - {"step"}:
            self._earlier.append(changed)
            self.undo.disabled = False

    def _go_back(self) -> None:
        if self._earlier:  # a second click can be on its way when the button is greyed
            self._controls.set(self._earlier.pop())
        self.undo.disabled = not self._earlier
