"""Turns a drag in a picture into new slider values, such as a neuron's w₁, w₂ and θ."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path

from labkit.core.neuron import Array
from labkit.course.shared.boundaries import has_line, points_on_line
from labkit.course.shared.geometry import angle_of, rotated
from labkit.course.shared.kit import INK, Knob, Shapes, Stroke, Values

CENTRE = np.array([0.5, 0.5])  # of a logic gate's four inputs; a line turns about this point
HANDLE_DISTANCE = 0.6  # along a line, from its point nearest to CENTRE
DIAMOND = Path.unit_regular_polygon(4)


def travel(stroke: Stroke) -> Array:
    """The vector from the stroke's start to its end, or 0 if the hand only trembled in a click."""
    if not stroke.has_moved:
        return np.zeros(2)
    return stroke.points[-1] - stroke.points[0]


def rounded(value: float, decimals: int) -> float:
    """The value rounded to so many decimals, and never −0.0."""
    return round(value, decimals) + 0  # −0.0 + 0 is 0.0


def nudged(knobs: Sequence[Knob], values: Values, **changes: float) -> dict[str, float]:
    """The new values of the knobs named in `changes`, each moved along its slider by its change."""
    return {
        knob.name: _moved_along_slider(knob, values[knob.name], changes[knob.name])
        for knob in knobs
        if knob.name in changes
    }


def _moved_along_slider(knob: Knob, value: float, change: float) -> float:
    """value + change, rounded to a step of the knob's slider and kept within the slider's range.

    The value may have been typed. So a change of less than half a step leaves it as it is, and
    the range is widened to include it.
    """
    if abs(change) < knob.step / 2:
        return value
    nearest_stop = round((value + change) / knob.step) * knob.step
    in_range = np.clip(nearest_stop, min(knob.low, value), max(knob.high, value))
    return rounded(float(in_range), 9)


def draw_handles(ax: Axes, places: Array, colour: str = INK) -> None:
    """Draw hollow diamonds at `places`, to mark what can be dragged."""
    Shapes([DIAMOND], "white", edges=colour, widths=1.6).at(places, 5.5).onto(ax, zorder=6)


def line_handles(w: Array) -> Array:
    """The two points by which the line net = 0 is turned, or no points if w₁ = w₂ = 0."""
    if not has_line(w):
        return np.empty((0, 2))
    return points_on_line(w, CENTRE, HANDLE_DISTANCE)


def line_dragged(knobs: Sequence[Knob], values: Values, stroke: Stroke) -> dict[str, float]:
    """The new values of `knobs`, which are w₁, w₂ and θ, after a drag of the neuron's line.

    A drag that starts on a handle turns the line, and any other drag slides it.
    """
    w1_name, w2_name, theta_name = (knob.name for knob in knobs)
    weights = np.array([values[w1_name], values[w2_name]])
    w = np.array([-values[theta_name], *weights])
    if stroke.grabs(line_handles(w)) is None:
        return nudged(knobs, values, **{theta_name: weights @ travel(stroke)})

    start = stroke.points[0] - CENTRE
    turn = angle_of(start + travel(stroke)) - angle_of(start)
    w1_change, w2_change = rotated(weights, turn) - weights
    turned = nudged(knobs, values, **{w1_name: w1_change, w2_name: w2_change})
    # θ follows the weights, so that the net input at the centre stays as it was.
    new_weights = np.array([turned[w1_name], turned[w2_name]])
    theta_change = (new_weights - weights) @ CENTRE
    return turned | nudged(knobs, values, **{theta_name: theta_change})
