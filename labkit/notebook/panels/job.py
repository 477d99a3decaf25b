"""The computation of one set of values, which can be paused between its slices."""

import time
from typing import Any

from labkit.notebook.panels.experiment import Experiment, Values
from labkit.training.trainer import ready

SLICE = 0.008  # seconds


class Job:
    def __init__(self, experiment: Experiment, values: Values) -> None:
        self.experiment, self.values = experiment, values
        self.result: Any = None
        self.slices = 0
        self.done = False
        self._results: Any = None

    def serves(self, experiment: Experiment, values: Values) -> bool:
        return experiment is self.experiment and all(
            knob.view_only or values[knob.name] == self.values[knob.name]
            for knob in experiment.knobs
        )

    def advance(self) -> None:
        """Work for a slice."""
        deadline = time.perf_counter() + SLICE
        first = self.result is None  # show it before the wait for the compiled loop
        try:
            self._results = self._results or iter(self.experiment.compute(self.values))
            while not self.done:
                self.result = next(self._results)
                self.slices += 1
                if time.perf_counter() > deadline or (first and not ready()):
                    return
        except StopIteration:
            self.done = True

    def settled(self, values: Values) -> Values:
        """The values, with the step brought within this result's steps."""
        if "step" not in values:
            return values
        return {**values, "step": min(values["step"], self.last_step)}

    @property
    def last_step(self) -> int:
        return self.experiment.last_step(self.values, self.result)
