"""Training by the student's own `train`, watched through the epoch function that it is given."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from labkit.core.backprop import Weights
from labkit.messages import LabError, text
from labkit.notebook.exercises.checking import in_words, one_line, watch
from labkit.notebook.exercises.comparing import difference
from labkit.notebook.exercises.live_code import Function
from labkit.notebook.exercises.time_limit import PausableCall, raised_at
from labkit.storage.record import FIRST_EPOCHS
from labkit.training import problem
from labkit.training.run import Run
from labkit.training.stop import Stop

# The relative difference allowed between the student's E and labkit's in the first epochs.
# It is stricter than marking is when it replays those epochs.
AGREEMENT = 5e-6


class OwnTraining:
    """The student's code repeating `reference`, labkit's finished run.

    E is measured here from the weights, and not taken from the student's code.
    """

    def __init__(self, reference: Run, train: Function, epoch: Function) -> None:
        """Begin at the reference's initial weights, with the student's `train` and `epoch`."""
        self.reference, self._train, self._epoch = reference, train, epoch
        start = reference.initial_weights
        self.run = replace(reference, weights=start, errors=reference.errors[:1], stop=Stop.RUNNING)
        self._errors = np.full(reference.settings.max_epochs + 1, reference.errors[0])

    def steps(self) -> Iterator[tuple[Run, str]]:
        """Yield the run so far and its fault, or "". A faulty run stays marked as running."""
        with PausableCall(self._call) as call:
            try:
                for _ in watch(call, lambda: self.run.epochs):
                    yield self.run, ""
            except LabError as endless:
                yield self.run, str(endless)
                return
        fault = self._explain(call.error) if call.error else self._fault(call.result)
        if fault:
            yield self.run, fault
        else:
            yield replace(self.run, stop=self._stop()), ""

    def _call(self) -> Any:
        """Call the student's `train` on the reference's samples, initial weights and settings."""
        run, settings = self.run, self.run.settings
        X = run.scaling(run.data.X)
        Y = problem.targets_for(run.data, settings).copy()
        weights = [w.copy() for w in run.weights]
        eta, alpha = settings.eta, settings.alpha
        epsilon, max_epochs = settings.epsilon, settings.max_epochs
        return self._train(X, Y, weights, self._watched, eta, alpha, epsilon, max_epochs)

    def _watched(self, *given: Any, **named: Any) -> Any:
        """The epoch function that `train` is given: run the student's, and note weights and E."""
        if self.run.epochs and self._stop() != Stop.RUNNING:
            raise LabError("report.overran", epochs=self.run.epochs, error=self.run.error)
        answer = self._epoch(*given, **named)
        run = replace(self.run, weights=self._weights_in(answer))
        epoch = run.epochs + 1
        self._errors[epoch] = run.error_on(run.data)
        self.run = replace(run, errors=self._errors[: epoch + 1])
        return answer

    def _weights_in(self, answer: Any) -> Weights:
        """The checked weights from the pair (weights, changes) that an epoch should return."""
        try:
            return problem.checked_weights(answer[0], self.run.layers)
        except (LabError, TypeError, LookupError):
            raise LabError("report.no_weights") from None

    def _stop(self) -> Stop:
        """Why training ought to have stopped by now, or RUNNING if it ought to go on."""
        settings = self.run.settings
        if settings.epsilon and self.run.error <= settings.epsilon:
            return Stop.EPSILON
        return Stop.MAX_EPOCHS if self.run.epochs == settings.max_epochs else Stop.RUNNING

    def _explain(self, error: BaseException) -> str:
        """A message for the student about an exception raised while their code ran."""
        if isinstance(error, LabError):
            return str(error)
        place = raised_at(error)
        if place and isinstance(error, NotImplementedError):
            return text("report.unwritten", name=place.function)
        return text("report.raised", place=in_words(place), reason=one_line(error))

    def _fault(self, returned: Any) -> str:
        """What is wrong with a training that ended and gave `returned`, or "" if nothing is."""
        run = self.run
        first = zip(run.errors[: FIRST_EPOCHS + 1], self.reference.errors, strict=False)
        for epoch, (own, right) in enumerate(first):
            if not np.isclose(own, right, rtol=AGREEMENT, atol=0):
                return text("report.differs", epoch=epoch, own=own, right=right)
        if self._stop() == Stop.RUNNING:
            return text("report.stopped_early", epochs=run.epochs, error=run.error)
        if difference(returned, (run.weights, run.errors), 1e-3):
            return text("report.other_result")
        return ""
