"""Turns a drag in a picture into new slider values, such as a neuron's w₁, w₂ and θ."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path

from labkit.core.neuron import Array
from labkit.course.shared.kit import INK, Knob, Shapes, Stroke, Values

CENTRE = np.array([0.5, 0.5])  # of a logic gate's four inputs; a line turns about this point
HANDLE_DISTANCE = 0.6  # along a line, from its point nearest to CENTRE
DIAMOND = Path.unit_regular_polygon(4)


def travel(stroke: Stroke) -> Array:
    """The vector from the stroke's start to its end, or 0 if the hand only trembled in a click."""
    if not stroke.has_moved:
        return np.zeros(2)
    return stroke.points[-1] - stroke.points[0]


def nudged(knobs: Sequence[Knob], values: Values, **changes: float) -> dict[str, float]:
    """The named knobs' values with `changes` added, each rounded to a step of its slider.

    A change of less than half a step leaves the value as it is, so a typed value is not rounded.
    """
    moved = {}
    for knob in knobs:
        if knob.name not in changes:
            continue
        value, change = values[knob.name], changes[knob.name]
        if abs(change) >= knob.step / 2:
            stop = round((value + change) / knob.step) * knob.step
            within = np.clip(stop, min(knob.low, value), max(knob.high, value))
            value = round(float(within), 9) + 0  # adding 0 turns −0.0 into 0.0
        moved[knob.name] = value
    return moved


def handles(ax: Axes, places: Array, colour: str = INK) -> None:
    """Draw hollow diamonds at `places`, to mark what can be dragged."""
    Shapes([DIAMOND], "white", colour, 1.6).at(places, 5.5).onto(ax, 6)


def line_handles(w: Array) -> Array:
    """The two points by which the line net = 0 is turned, or no points if w₁ = w₂ = 0."""
    length = np.hypot(*w[1:])
    if not length:
        return np.empty((0, 2))
    normal = w[1:] / length
    nearest = CENTRE - normal * (w[0] + w[1:] @ CENTRE) / length
    along = HANDLE_DISTANCE * np.array([-normal[1], normal[0]])
    return np.array([nearest - along, nearest + along])


def line_dragged(knobs: Sequence[Knob], values: Values, stroke: Stroke) -> dict[str, float]:
    """The new values of `knobs`, which are w₁, w₂ and θ, after a drag of the neuron's line.

    A drag that starts on a handle turns the line, and any other drag slides it.
    """
    first, second, theta = (knob.name for knob in knobs)
    weights, moved = np.array([values[first], values[second]]), travel(stroke)
    if stroke.grabs(line_handles(np.array([-values[theta], *weights]))) is None:
        return nudged(knobs, values, **{theta: weights @ moved})
    start = stroke.points[0] - CENTRE
    angle = np.angle(complex(*(start + moved))) - np.angle(complex(*start))
    change = complex(*weights) * (np.exp(1j * angle) - 1)
    turned = nudged(knobs, values, **{first: change.real, second: change.imag})
    # θ follows the weights, so that the net input at the centre stays as it was.
    gained = (np.array([turned[first], turned[second]]) - weights) @ CENTRE
    return turned | nudged(knobs, values, **{theta: gained})
