"""The computation of one set of values, which can be paused between its slices."""

import time
from collections.abc import Iterator
from typing import Any

from labkit.messages import text
from labkit.notebook.panels.experiment import Experiment, Values
from labkit.training.progress import SLICE_SECONDS


class Job:
    """The computation of an experiment's result for one set of values, a slice at a time."""

    def __init__(self, experiment: Experiment, values: Values) -> None:
        self.experiment, self.values = experiment, values
        self.result: Any = None
        self.slices = 0
        self.done = False
        self.held = False  # by the Stop button; clearing this lets it go on where it was
        self._results: Iterator[Any] | None = None

    @property
    def stopped(self) -> bool:
        """Whether Stop has halted the job, which it does only once there is something to show."""
        return self.held and not self.done and self.slices > 0

    @property
    def working(self) -> bool:
        return not (self.done or self.stopped)

    def serves(self, experiment: Experiment, values: Values) -> bool:
        """Whether this job computes the result for these values. View-only knobs may differ."""
        return experiment is self.experiment and all(
            knob.view_only or values[knob.name] == self.values[knob.name]
            for knob in experiment.knobs
        )

    def advance(self, seconds: float = SLICE_SECONDS) -> None:
        """Work for a slice, and at least until there is something to show."""
        deadline = time.perf_counter() + 0.8 * seconds  # so that one slice of that length fills it
        try:
            self._results = self._results or iter(self.experiment.compute(self.values))
            while self.working:
                self.result = next(self._results)
                self.slices += 1
                if time.perf_counter() >= deadline and self._may_pause():
                    return
        except StopIteration:
            self.done = True

    def _may_pause(self) -> bool:
        """Whether the result so far should be shown before the work goes on.

        A first result that tells of no progress is likely the whole, so go on to find out.
        """
        return self.slices > 1 or bool(self.experiment.progress(self.values, self.result))

    def words(self, values: Values) -> str:
        """The description of a finished result, or else how far the work has got."""
        if self.done:
            return self.experiment.describe(values, self.result)
        how_far = self.experiment.progress(values, self.result)
        if self.stopped:
            return text("panel.stopped_at", how_far=how_far) if how_far else text("panel.stopped")
        return how_far or text("panel.working")

    def settled(self, values: Values) -> Values:
        """The values, with the step brought within this result's steps."""
        if "step" not in values:
            return values
        return {**values, "step": min(values["step"], self.last_step)}

    @property
    def last_step(self) -> int:
        return self.experiment.last_step(self.values, self.result)
