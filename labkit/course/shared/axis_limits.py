"""Axis limits rounded up to a few fixed values, so that the axes seldom need redrawing."""

import math


def round_up(value: float) -> float:
    """The first of …, 1, 2, 3, 5, 10, 20, … that is not below a positive value."""
    power = math.floor(math.log10(value))
    limits = (float(f"{digit}e{power}") for digit in (1, 2, 3, 5, 10))
    return next(limit for limit in limits if limit >= value)


def epoch_axis_end(epochs: int) -> float:
    """The end of a log axis of epochs, with room for the dot at the end of the curve."""
    return 1.2 * round_up(max(epochs, 3))
