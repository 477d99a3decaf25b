"""The dot that shows a knob's value in a picture, and that the student can drag."""

from dataclasses import replace
from typing import Any

from labkit.notebook.panels.canvas import COLOURS, INK
from labkit.notebook.panels.experiment import Stroke

HANDLE: dict[str, Any] = {
    "marker": "o",
    "ms": 11,
    "color": COLOURS[4],
    "mec": INK,
    "ls": "",
    "clip_on": False,
    "zorder": 4,
}


def is_still(stroke: Stroke) -> bool:
    """Whether the pointer has stayed where it was pressed, released or not."""
    return replace(stroke, done=True).is_tap
