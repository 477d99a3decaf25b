"""Digits as a mouse might write them. They are model-made, not people's handwriting.

Nothing in labkit was fitted to them: its box and its amount of ink come from the digits data.
"""

import numpy as np
from scipy.interpolate import CubicSpline

# Three ways to write each digit. A point is "xy" on a grid of 10 × 10, with y downwards. The pen
# curves through the points, turns a corner at "/", and is lifted at "|".
STYLES = {
    0: ["50 22 15 28 59 88 95 82 50", "60 31 14 18 49 77 84 71 40", "40 12 06 39 78 94 71 51"],
    1: ["50 59", "23 50 / 59", "32 50 / 59 | 29 89"],
    2: [
        "12 40 81 74 19 / 99",
        "22 50 82 56 29 17 37 69 98",
        "11 50 72 46 09 / 48 99",
    ],
    3: [
        "11 50 82 44 / 85 88 49 18",
        "10 80 / 44 / 75 87 59 18",
        "21 50 72 34 / 76 68 29",
    ],
    4: ["60 06 / 96 | 60 69", "20 15 / 95 | 71 69", "50 24 16 / 56 96 | 63 59"],
    5: [
        "20 14 / 53 86 59 18 | 20 80",
        "80 20 / 24 / 64 87 59 18",
        "30 24 / 64 76 58 19 | 31 90",
    ],
    6: ["70 32 16 39 78 75 45 17", "60 24 17 49 87 65 26", "81 50 22 16 39 88 85 44 16"],
    7: ["10 90 / 39", "10 80 / 55 49 | 25 85", "12 10 / 90 / 64 49"],
    8: [
        "81 50 21 33 66 78 49 18 36 63 81",
        "50 22 54 82 50 | 54 17 59 97 54",
        "70 30 22 55 77 59 28 45 81",
    ],
    9: ["81 50 12 34 73 81 / 69", "81 40 12 44 82 / 86 59 18", "70 31 13 35 80 / 75 49"],
}


def _curve(corners, wobble):
    """One stroke. Each corner's piece starts where the one before it ended."""
    line = np.empty((0, 2))
    for piece in corners.split("/"):
        points = np.array([[int(x), int(y)] for x, y in piece.split()]) * (0.65, 1)
        points = np.vstack([line[-1:], points + wobble(points.shape)])
        spline = CubicSpline(range(len(points)), points, bc_type="natural")
        line = np.vstack([line, spline(np.linspace(0, len(points) - 1, 6 * len(points)))])
    return line


def written(style, rng):
    """On a pad of side 1: of any size, place, width and slant, and by an unsteady hand."""
    lines = [_curve(s, lambda shape: rng.normal(0, 0.25, shape)) for s in style.split("|")]
    size, width, slant = rng.uniform((0.035, 0.7, -0.3), (0.08, 1.3, 0.1))
    shape, centre = size * np.array([[width, 0], [slant, 1]]), rng.uniform(0.42, 0.58, 2)
    return [(line - (3, 4.5)) @ shape + centre + rng.normal(0, 0.003, line.shape) for line in lines]


def handwriting(each, seed=0):
    """(digit, strokes), so many in each style."""
    rng = np.random.default_rng(seed)
    styles = [(digit, style) for digit, some in STYLES.items() for style in some]
    return [(digit, written(style, rng)) for digit, style in styles for _ in range(each)]
