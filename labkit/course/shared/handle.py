"""The dot that shows a knob's value in a picture, and that the student can drag."""

from typing import Any

from labkit.course.shared.kit import COLOURS, INK

HANDLE: dict[str, Any] = {
    "marker": "o",
    "ms": 11,
    "color": COLOURS[4],
    "mec": INK,
    "ls": "",
    "clip_on": False,
    "zorder": 4,
}
