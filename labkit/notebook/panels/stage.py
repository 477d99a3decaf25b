"""The parts of a panel that are replaced when it goes on with another experiment."""

from typing import NamedTuple

from labkit.notebook.panels.canvas import Canvas
from labkit.notebook.panels.controls import Controls
from labkit.notebook.panels.experiment import Experiment
from labkit.notebook.panels.touch import Touch


class Stage(NamedTuple):
    """A panel's present experiment, with the canvas and controls that were made for it."""

    experiment: Experiment
    canvas: Canvas
    controls: Controls
    touch: Touch
    student: str  # the number on the cover when the stage was made
