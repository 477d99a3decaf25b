"""Axis limits that fit learning curves. They are round, so that few redraws need new axes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from labkit.training.run import Run

MARGIN = 1.3  # on a log axis, so that the dot at a curve's end is whole
LOWEST_ERROR, HIGHEST_ERROR = 1e-10, 1e6


class CurveScales(NamedTuple):
    """The limits of a learning curve's axes: the last epoch, and the lowest and highest E."""

    epochs: float
    errors: tuple[float, float]


def curve_scales(runs: Sequence[Run]) -> CurveScales:
    return CurveScales(epoch_limit(runs), error_limits(runs))


def epoch_limit(runs: Sequence[Run]) -> float:
    """The end of the epochs' axis: N, unless every run has ended long before.

    Some room is left for a drag to use.
    """
    allowed = max(run.settings.max_epochs for run in runs)
    if any(run.running for run in runs):
        return MARGIN * max(allowed, 10)
    longest = max(run.epochs for run in runs)
    ample = 10 ** math.ceil(math.log10(max(3 * longest, 1000)))
    return MARGIN * max(min(allowed, ample), 10)


def error_limits(runs: Sequence[Run]) -> tuple[float, float]:
    """Limits for the axis of E, around every E and ε and over two powers of ten at least."""
    heights = [run.settings.epsilon for run in runs if run.settings.epsilon]
    for run in runs:
        errors = run.errors[np.isfinite(run.errors)]
        if len(errors):
            heights += [errors.min(), errors.max()]
    return round_limits(heights)


def round_limits(heights: Sequence[float]) -> tuple[float, float]:
    """Round limits for a log axis that holds these heights, at least two powers of ten apart."""
    usable = np.clip(heights or [1], LOWEST_ERROR, HIGHEST_ERROR / 2)
    high = 10.0 ** math.ceil(math.log10(1.1 * usable.max()))
    return min(round_below(usable.min()), high / 100), high


def round_below(height: float) -> float:
    """1 or 3 times a power of ten, with some room between it and the height."""
    power = 10.0 ** math.floor(math.log10(height / 1.5))
    return 3 * power if 3 * power <= height / 1.5 else power
