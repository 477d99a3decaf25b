"""Axis limits that fit learning curves. They are round, so that few redraws need new axes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from labkit.notebook.panels.plots import round_limits
from labkit.training.run import Run

MARGIN = 1.3  # on a log axis, so that the dot at a curve's end is whole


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
