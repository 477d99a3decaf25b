"""Axis limits that fit the data, and are round enough to change seldom."""

import math


def round_up(value: float) -> float:
    """The first of 1, 2, 3, 5, 10, 20, 30, 50, … that is no less than the value."""
    power = 10 ** math.floor(math.log10(max(value, 1)))
    return next(digit * power for digit in (1, 2, 3, 5, 10) if digit * power >= value)
