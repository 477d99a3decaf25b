"""Compares a student's result with the right one, whatever containers it comes in."""

import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from labkit.messages import text

MOST_NUMBERS = 8  # of an array that a message prints in full


def difference(got: Any, expected: Any, tolerance: float) -> str:
    """A sentence on the first thing that differs, or "" where nothing does."""
    if isinstance(expected, Mapping):
        if not isinstance(got, Mapping) or set(got) != set(expected):
            return text("checks.wrong_keys", got=brief(got), expected=brief(list(expected)))
        pairs = [(got[key], expected[key]) for key in expected]
    elif isinstance(expected, list | tuple):
        has_parts = isinstance(got, list | tuple) or (isinstance(got, np.ndarray) and got.ndim)
        if not has_parts or len(got) != len(expected):
            return text("checks.wrong_length", got=brief(got), expected=len(expected))
        pairs = list(zip(got, expected, strict=True))
    elif expected is None or isinstance(expected, str):
        same = isinstance(got, type(expected)) and got == expected
        return "" if same else text("checks.wrong_value", got=brief(got), expected=brief(expected))
    else:
        return _numbers(got, np.asarray(expected, dtype=float), tolerance)
    for got_part, expected_part in pairs:
        if found := difference(got_part, expected_part, tolerance):
            return found
    return ""


def _numbers(got: Any, expected: Any, tolerance: float) -> str:
    """A sentence on how `got` differs from an expected array of numbers, or "" if it does not."""
    try:
        numbers = np.asarray(got)
    except ValueError:  # rows of different lengths
        numbers = np.asarray(None)
    if numbers.dtype.kind not in "biuf":
        return text("checks.not_numbers", got=brief(got))
    if numbers.shape != expected.shape:
        flipped = numbers.shape == expected.shape[::-1]
        key = "checks.transposed" if flipped else "checks.wrong_shape"
        return text(key, got=numbers.shape, expected=expected.shape)
    close = np.isclose(numbers, expected, tolerance, tolerance, equal_nan=True)
    if close.all():
        return ""
    first = tuple(np.argwhere(~close)[0].tolist())
    shown = {"got": f"{float(numbers[first]):.8g}", "expected": f"{expected[first]:.8g}"}
    if not first:
        return text("checks.wrong_value", **shown)
    return text("checks.wrong_entry", index=list(first), **shown)


def brief(value: Any) -> str:
    """A value, short enough for one line of a message."""
    if isinstance(value, np.ndarray) and value.size > MOST_NUMBERS:
        return text("checks.array", shape=value.shape)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple) and len(value) <= MOST_NUMBERS:
        return "[" + ", ".join(map(brief, value)) + "]"
    return f"{value:.4g}" if isinstance(value, float) else reprlib.repr(value)
