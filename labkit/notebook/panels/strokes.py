"""From the pointer's places on a picture to strokes in the data's own coordinates."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Transform

from labkit.core.neuron import Array
from labkit.messages import text
from labkit.notebook.panels.experiment import Stroke, Values
from labkit.storage.markup import inert


@dataclass(frozen=True)
class Area:
    """Axes that take strokes. A place on the picture runs from (0, 0), top left, to (1, 1)."""

    index: int
    corners: Array  # top left and bottom right
    to_data: Transform
    pixels: Array  # the picture's width and height

    @classmethod
    def of(cls, ax: Axes, index: int) -> "Area":
        """The area that these axes cover, as they are now laid out."""
        size = np.asarray(ax.figure.bbox.size)
        _, height = size
        left, bottom, right, top = ax.bbox.extents
        corners = np.array([(left, height - top), (right, height - bottom)]) / size
        return cls(index, corners, cast(Transform, ax.transData.frozen()).inverted(), size)

    def holds(self, place: Array, margin: Array) -> bool:
        """Whether the place lies in the area, or within the margin around it."""
        top_left, bottom_right = self.corners
        return bool(np.all((top_left - margin <= place) & (place <= bottom_right + margin)))

    def data(self, places: Array) -> Array:
        """Places on the picture, in the data's coordinates."""
        x, y = np.transpose(places)
        return self.to_data.transform(np.column_stack([x, 1 - y]) * self.pixels)


class Gesture:
    """One stroke as it grows, and the values as they stood when it began."""

    def __init__(self, area: Area, values: Values, reach: Array) -> None:
        self.area, self.values = area, values
        middle = area.corners.mean(axis=0)
        self._reach = np.ptp(area.data(np.array([middle, middle + reach])), axis=0)
        self._points = np.empty((0, 2))

    @classmethod
    def at(
        cls, areas: Sequence[Area], place: Array, reach: Array, values: Values
    ) -> "Gesture | None":
        """The gesture that begins at this place, or None if no area is within reach of it."""
        area = next((area for area in areas if area.holds(place, reach / 2)), None)
        return cls(area, values, reach) if area else None

    def extend(self, places: Array, done: bool) -> Stroke:
        """Add these places, kept within the area, and return the stroke so far."""
        inside = np.clip(places, *self.area.corners)
        self._points = np.vstack([self._points, self.area.data(inside)])
        return Stroke(self.area.index, self._points, self._reach, done)


def hint_html(hint: str, areas: Sequence[Area]) -> str:
    """The line that says what can be dragged or drawn.

    It carries the areas too, which the plugin reads for the pointer's shape and the keyboard's
    cursor.
    """
    corners = json.dumps([area.corners.round(4).ravel().tolist() for area in areas])
    keys = f'<span class="labkit-keys">{inert(text("page.keys"))}</span>'
    return f'<div class="labkit-hint" data-areas="{corners}">☝ {inert(text(hint))} {keys}</div>'
