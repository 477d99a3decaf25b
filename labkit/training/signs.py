"""What a finished run shows, in the words that a teacher can ask for in required.toml."""

import numpy as np

from labkit.training.diagnosis import MOSTLY, SWING, greatest_rise, saturated, saturated_at_first
from labkit.training.run import Run
from labkit.training.stop import Stop

RUN_SIGNS = ("reached", "early", "missed", "slow", "unstable", "equal", "saturated")
CALM = 1.1  # E never rises by more than this ratio in a run that is only slow
FALLING = 1.1  # the least ratio by which E falls in the second half of a run that is not stuck


def signs_of(run: Run) -> set[str]:
    """Those of `RUN_SIGNS` that the run shows. docs/requirements.md defines each."""
    signs = set()
    low, high = run.settings.init
    if low == high:
        signs.add("equal")
    if run.settings.hidden and saturated_at_first(run) > MOSTLY:
        signs.add("saturated")
    if run.stop == Stop.EPSILON:
        signs.add("reached")
        if run.wrong:
            signs.add("early")
    elif run.stop in (Stop.MAX_EPOCHS, Stop.DIVERGED):
        signs.add("missed")
        if run.stop == Stop.DIVERGED or greatest_rise(run) > SWING:
            signs.add("unstable")
        elif greatest_rise(run) < CALM and _late_fall(run) > FALLING:
            signs.add("slow")
        elif "saturated" not in signs and _was_thrown_off(run):
            signs.add("unstable")
    return signs


def _late_fall(run: Run) -> float:
    """The ratio by which E fell in the second half of the run."""
    epochs, errors = run.curve()
    halfway = np.interp(run.epochs / 2, epochs, errors)
    return float(halfway / max(run.error, np.finfo(float).tiny))


def _was_thrown_off(run: Run) -> bool:
    """Whether long steps left the outputs stuck where they are flat, with many samples wrong."""
    outputs = run.activations(run.data.X)[-1]
    is_flat = saturated(outputs, run.settings.output_activation).mean() > MOSTLY
    return bool(is_flat and (run.error_rate or 0) > 0.25)
