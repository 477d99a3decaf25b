"""Strokes on a panel's picture move its controls, and can be undone."""

from collections import deque

import ipywidgets as widgets

from labkit.core.neuron import Array
from labkit.notebook.page.widgets import reveal
from labkit.notebook.panels.canvas import Canvas
from labkit.notebook.panels.controls import Controls
from labkit.notebook.panels.experiment import Stroke, Values
from labkit.notebook.panels.sliders import Slider
from labkit.notebook.panels.strokes import Gesture

UNDONE_AT_MOST = 100


class Touch:
    """Turns strokes on a panel's picture into changes of its controls, and can undo them."""

    def __init__(self, canvas: Canvas, controls: Controls, undo: widgets.Button) -> None:
        self._canvas, self._controls, self.undo = canvas, controls, undo
        self._gesture: Gesture | None = None
        self._earlier: deque[Values] = deque(maxlen=UNDONE_AT_MOST)
        undo.disabled = True
        reveal(undo, bool(canvas.experiment.touchable))

    def follow(self, places: Array, reach: Array, begins: bool, done: bool) -> None:
        """Add the pointer's new places to the stroke, and move the controls to suit it.

        The places and the pointer's reach are shares of the picture's size.
        """
        if begins:
            self._gesture = Gesture.at(self._canvas.areas, places[0], reach, self._controls.values)
        if gesture := self._gesture:
            stroke = gesture.extend(places, done)
            if done:
                self._gesture = None
            self._controls.set(self._changes(gesture.values, stroke))
            if done:
                self.remember(gesture.values)

    @property
    def is_pressed(self) -> bool:
        return self._gesture is not None

    def _changes(self, values: Values, stroke: Stroke) -> Values:
        """The knobs that the stroke changes.

        A drag rounds the sliders that it moves, which a mere click must not do.
        """
        experiment = self._canvas.experiment
        changes = experiment.touch(values, stroke)
        if stroke.has_moved or experiment.taps_move_sliders:
            return changes
        return {
            name: value
            for name, value in changes.items()
            if name == "step" or not isinstance(self._controls.each.get(name), Slider)
        }

    def remember(self, before: Values) -> None:
        """Put the values that have changed since `before` on the undo list.

        A stroke, a preset, Reset or Load may have replaced a drawing that no record has.
        """
        now = self._controls.values
        changed = {name: value for name, value in before.items() if now[name] != value}
        if changed.keys() - {"step"}:
            self._earlier.append(changed)
            self.undo.disabled = False

    def go_back(self) -> None:
        """Undo the last change that was remembered."""
        if self._earlier:  # a second click can be on its way when the button is greyed
            self._controls.set(self._earlier.pop())
        self.undo.disabled = not self._earlier
