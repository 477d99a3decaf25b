"""From the strokes of a pen to 8 × 8 grey values like those of the digits data.

Those digits were stretched to a box of 20 × 32 pixels, in the middle of a 32 × 32 bitmap, and all
have about the same amount of ink. Each grey value counts the inked pixels of a 4 × 4 block.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from labkit.core.neuron import Array
from labkit.course.shared.geometry import distances_along, points_along

# The width and height that the middle of the pen's line spans. The line is 4 to 5 pixels wide.
BOX = np.array([15, 28])
INK = 312  # how many pixels are inked: the mean for a digit in the data
PIXELS = np.mgrid[:32, :32][::-1].reshape(2, -1).T - 15.5  # x and y, row by row from the top


def along(stroke: Any, count: int) -> Array:
    """`count` points, evenly spaced along a stroke."""
    points = np.array(stroke, dtype=float)
    length = distances_along(points)[-1]
    return points_along(points, np.linspace(0, length, count))


def grey_values(strokes: Sequence[Any]) -> Array:
    """The network's 64 inputs for a digit written in strokes of any size and place, y downwards."""
    line = _stretched_to_box(np.vstack([along(stroke, 80) for stroke in strokes]))
    # ‖p − q‖² = ‖q‖² − 2 p · q + ‖p‖² gives each pixel p's squared distance to its nearest point q.
    distances = ((line**2).sum(axis=1) - 2 * PIXELS @ line.T).min(axis=1) + (PIXELS**2).sum(axis=1)
    inked = distances <= np.sort(distances)[INK - 1]  # the INK pixels nearest to the line
    blocks = inked.reshape(8, 4, 8, 4)  # [block's row][row in it][block's column][column in it]
    return blocks.sum(axis=(1, 3)).ravel()


def _stretched_to_box(points: Array) -> Array:
    """The points, centred on the origin and stretched to the width and height of BOX."""
    low, high = points.min(axis=0), points.max(axis=0)
    longer_side = max(*(high - low), 1e-9)
    # A narrow figure is widened only so far, or the wobble of a 1 would fill the box.
    extent = np.maximum(high - low, 0.4 * longer_side)
    return (points - (low + high) / 2) * BOX / extent
