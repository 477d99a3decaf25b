"""From the strokes of a pen to 8 × 8 grey values like those of the digits data.

Those digits were stretched to a box of 20 × 32 pixels, in the middle of a 32 × 32 bitmap, and all
have about the same amount of ink. Each grey value counts the inked pixels of a 4 × 4 block.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from labkit.core.neuron import Array

# The width and height that the middle of the pen's line spans. The line is 4 to 5 pixels wide.
BOX = np.array([15, 28])
INK = 312  # how many pixels are inked: the mean for a digit in the data
PIXELS = np.mgrid[:32, :32][::-1].reshape(2, -1).T - 15.5  # x and y, row by row from the top


def along(stroke: Any, count: int) -> Array:
    """`count` points, evenly spaced along a stroke."""
    points = np.array(stroke, dtype=float)
    lengths = np.append(0, np.hypot(*np.diff(points, axis=0).T).cumsum())
    places = np.linspace(0, lengths[-1], count)
    return np.column_stack([np.interp(places, lengths, side) for side in points.T])


def grey_values(strokes: Sequence[Any]) -> Array:
    """The 64 inputs for strokes of any size and place. Their y runs downwards."""
    points = np.vstack([along(stroke, 80) for stroke in strokes])
    low, high = points.min(axis=0), points.max(axis=0)
    # A narrow figure is widened only so far, or the wobble of a 1 would fill the box.
    extent = np.maximum(high - low, 0.4 * max(*high - low, 1e-9))
    line = (points - (low + high) / 2) * BOX / extent
    # Each pixel's squared distance to the nearest point of the line. The INK nearest are inked.
    distances = ((line**2).sum(axis=1) - 2 * PIXELS @ line.T).min(axis=1) + (PIXELS**2).sum(axis=1)
    inked = distances <= np.sort(distances)[INK - 1]
    return inked.reshape(8, 4, 8, 4).sum(axis=(1, 3)).ravel()
