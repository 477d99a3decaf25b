"""Six reasons why a training fails: the fault, how it shows, and the slider that cures it.

Each slider changes a setting by a factor or by an amount, and starts where it changes nothing.
So its position tells nothing of the hidden setting.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from labkit.messages import LabError, text
from labkit.messages.wording import listed
from labkit.training.diagnosis import saturated_at_first
from labkit.training.knob import Knob
from labkit.training.run import Run
from labkit.training.settings import Settings

# These settings reach ε in about 200 epochs. Each case spoils one setting.
HEALTHY = Settings(hidden=(4,), eta=0.1, alpha=0.9, max_epochs=500, epsilon=0.005)


@dataclass(frozen=True)
class Cause:
    setting: str  # the field of `Settings` that is at fault
    faults: Sequence[Any]  # the values that a case may give it
    is_plain: Callable[[Run], bool]  # whether a failed run shows the symptom beyond doubt
    slider: Knob
    remedy: Callable[[Any, float], Any]  # the setting and the slider's value → the new setting

    def treat(self, settings: Settings, amount: float) -> Settings:
        """The settings, with this cause's slider at `amount`."""
        treated = self.remedy(getattr(settings, self.setting), amount)
        return settings.replace(**{self.setting: treated})


def _jumps(run: Run) -> int:
    """The number of epochs in which E rose by a quarter or more."""
    return int(np.sum(run.errors[1:] >= 1.25 * run.errors[:-1]))


def _late_fall(run: Run) -> float:
    """The factor by which E fell in the last third of the run."""
    return float(run.errors[2 * run.epochs // 3] / run.error)


def _largest_move(run: Run) -> float:
    """The furthest that training moved any one of the hidden layer's weights."""
    return float(np.abs(run.weights[0] - run.initial_weights[0]).max())


def _hardly_moves(run: Run) -> bool:
    """The symptom of too small an η: the weights barely change, and E barely falls."""
    return _largest_move(run) < 0.15 and _late_fall(run) < 1.05


def _leaps_about(run: Run) -> bool:
    """The symptom of too large an η: E often jumps up, and a weight ends far from its start."""
    return _jumps(run) >= 20 and _largest_move(run) > 15


def _nodes_stay_alike(run: Run) -> bool:
    """The symptom of equal initial weights: the hidden nodes learn, but remain identical."""
    hidden = run.weights[0]
    alike = bool(np.all(hidden == hidden[:, :1]))
    return alike and _largest_move(run) > 2 and _jumps(run) <= 1


def _starts_saturated(run: Run) -> bool:
    """The symptom of huge initial weights: over 90% of the hidden outputs begin saturated."""
    return saturated_at_first(run) > 0.9 and _jumps(run) <= 1 and _largest_move(run) < 10


def _levels_off(run: Run) -> bool:
    """The symptom of too few hidden nodes: E falls steadily below 0.1, and then stalls."""
    return run.error < 0.1 and _late_fall(run) < 1.1 and _jumps(run) <= 1


def _is_still_falling(run: Run) -> bool:
    """The symptom of too few epochs: E never jumps, and more than halves in the last third."""
    return _late_fall(run) > 2 and _jumps(run) == 0


def _slider(name: str, label: str, *stops: float) -> Knob:
    """A slider that starts at its first stop, where it changes nothing.

    Only its stops may be typed, since a value between them could cure another cause's case.
    """

    def must_be_a_stop(_name: str, value: float) -> None:
        if value not in stops:
            allowed = listed(f"{stop:g}" for stop in stops)
            raise LabError("clinic.not_a_stop", knob=text(label), value=value, allowed=allowed)

    return Knob(name, label, stops[0], stops=stops, check=must_be_a_stop)


CAUSES = {
    "short_steps": Cause(
        setting="eta",
        faults=(0.0001, 0.00012, 0.00015),
        is_plain=_hardly_moves,
        # There is no stop between 1 and 50: a slightly larger η would also beat an early stop.
        slider=_slider("eta_times", "clinic.eta_times", 1, 50, 100, 200, 500, 1000, 2000),
        remedy=lambda eta, factor: eta * factor,
    ),
    "long_steps": Cause(
        setting="eta",
        faults=(2.2, 2.4, 2.6),
        is_plain=_leaps_about,
        slider=_slider("eta_over", "clinic.eta_over", 1, 2, 5, 10, 20, 50),
        remedy=lambda eta, divisor: eta / divisor,
    ),
    "equal_weights": Cause(
        setting="init",
        faults=((0.3, 0.3), (0.5, 0.5), (0.8, 0.8)),
        is_plain=_nodes_stay_alike,
        slider=_slider("scatter", "clinic.scatter", 0.0, 0.01, 0.03, 0.1, 0.3),
        remedy=lambda ends, margin: (ends[0] - margin, ends[1] + margin),
    ),
    "saturated": Cause(
        setting="init",
        faults=((-30, 30), (-40, 40), (-50, 50)),
        is_plain=_starts_saturated,
        slider=_slider("weights_over", "clinic.weights_over", 1, 2, 5, 10, 20, 50),
        remedy=lambda ends, divisor: (ends[0] / divisor, ends[1] / divisor),
    ),
    "few_nodes": Cause(
        setting="hidden",
        faults=((2,),),  # it takes three lines to enclose the inner ring
        is_plain=_levels_off,
        slider=_slider("more_nodes", "clinic.more_nodes", 0, 1, 2),
        remedy=lambda hidden, more: (hidden[0] + more,),
    ),
    "early_stop": Cause(
        setting="max_epochs",
        faults=(45, 50, 55),
        is_plain=_is_still_falling,
        slider=_slider("epochs_times", "clinic.epochs_times", 1, 2, 3, 5, 10),
        remedy=lambda limit, factor: limit * factor,
    ),
}
