"""Training that can be paused after any epoch. How it is cut up never changes the result."""

import math
from collections.abc import Generator
from time import perf_counter
from typing import Any

import numpy as np

from labkit.core.backprop import random_weights
from labkit.core.neuron import Array
from labkit.datasets.dataset import Dataset
from labkit.messages import LabError, text
from labkit.training import checks, problem
from labkit.training.loops import CoreLoop, Loop, ready, warm_up
from labkit.training.progress import GLANCE_SECONDS, SLICE_SECONDS, finish
from labkit.training.run import Run
from labkit.training.settings import DEFAULTS, Settings, check_name, check_settings
from labkit.training.stop import Stop

CHUNK_SAMPLES = 2**15  # sample orders are drawn ahead, for about this many updates at a time


class Training:
    """A run in progress. `compiled=False` makes it use the plain numpy core."""

    def __init__(
        self,
        data: Dataset,
        settings: Settings = DEFAULTS,
        weights: Any = None,
        *,
        compiled: bool = True,
    ) -> None:
        settings = check_settings(settings).suited_to(data)
        layers = problem.layers_for(data, settings)
        self.data, self.settings = data, settings
        # Two streams, so that the sample order is the same whether or not weights are given.
        for_weights, self._for_orders = np.random.default_rng(settings.seed).spawn(2)
        if weights is None:
            self._initial = random_weights(layers, *settings.init, for_weights)
        else:
            self._initial = problem.checked_weights(weights, layers)
        self._scaling = problem.scaling_for(data, settings)
        X, Y = self._scaling(data.X), problem.targets_for(data, settings)
        start = CoreLoop(X, Y, self._initial, settings)
        self._loop: Loop = start
        self._to_compile = start if compiled else None  # put off, so that a snapshot needs no numba
        self._goal = settings.epsilon or -math.inf  # ε = 0 runs to N, even if E is exactly 0
        self._errors = np.array([start.error()])
        self._epoch_seconds = math.inf
        self.epochs = 0

    @property
    def stop(self) -> Stop:
        """Why training has stopped, or `Stop.RUNNING` if it has not."""
        error = self._errors[self.epochs]
        if not math.isfinite(error):
            return Stop.DIVERGED
        if error <= self._goal:
            return Stop.EPSILON
        if self.epochs == self.settings.max_epochs:
            return Stop.MAX_EPOCHS
        return Stop.RUNNING

    @property
    def done(self) -> bool:
        return self.stop != Stop.RUNNING

    def advance(self, epochs: int) -> None:
        """Train for so many more epochs, or until training stops."""
        last = min(self.epochs + checks.whole("epochs", epochs, 0), self.settings.max_epochs)
        while self.epochs < last and not self.done:
            self._run_chunk(last - self.epochs)

    def advance_for(self, seconds: float, until: float = math.inf) -> None:
        """Train for about so long: at least one epoch, but not beyond epoch `until`."""
        deadline = perf_counter() + seconds
        last = int(min(until, self.settings.max_epochs))
        while self.epochs < last and not self.done:
            affordable = int((deadline - perf_counter()) / self._epoch_seconds)
            self._run_chunk(max(1, min(affordable, last - self.epochs)))
            if perf_counter() + self._epoch_seconds >= deadline:
                return

    def snapshot(self) -> Run:
        """The run so far. Later training does not change it."""
        errors = self._errors[: self.epochs + 1]  # shared, not copied: it is only appended to
        errors.flags.writeable = False
        initial = [w.copy() for w in self._initial]
        weights = [w.copy() for w in self._loop.weights]
        return Run(self.data, self.settings, self._scaling, initial, weights, errors, self.stop)

    def _run_chunk(self, epochs: int) -> None:
        """Train for up to so many epochs in one call of the loop, and time an epoch."""
        if start := self._to_compile:
            self._loop = warm_up()(start.X, start.Y, start.weights, self.settings)
            self._to_compile = None
        began = perf_counter()
        epochs = min(epochs, 1 + CHUNK_SAMPLES // len(self.data))
        first = self.epochs + 1
        end = first + epochs
        if end > len(self._errors):
            longer = np.empty(min(2 * end, self.settings.max_epochs + 1))
            longer[:first] = self._errors[:first]
            self._errors = longer
        self.epochs += self._loop.run(self._orders(epochs), self._errors[first:end], self._goal)
        self._epoch_seconds = (perf_counter() - began) / epochs + 1e-9

    def _orders(self, epochs: int) -> Array:
        """The order of the samples in each of the next epochs, or one row that serves them all."""
        in_turn = np.arange(len(self.data), dtype=np.int64)[None]
        if self.settings.mode == "batch" or not self.settings.shuffle:
            return in_turn
        orders = in_turn.repeat(epochs, axis=0)
        return self._for_orders.permuted(orders, axis=1, out=orders)


def train_steps(
    data: Dataset, settings: Settings = DEFAULTS, weights: Any = None
) -> Generator[Run, None, None]:
    """A snapshot after each short slice of work. The last one is finished.

    While the compiled loop has yet to be loaded, the untrained network comes first, so that a
    panel has something to draw.
    """
    training = Training(data, settings, weights)
    return snapshots(training, untrained=not ready())


def train(
    data: Dataset,
    settings: Settings = DEFAULTS,
    weights: Any = None,
    *,
    compiled: bool = True,
    **misplaced: Any,
) -> Run:
    """Train a network by BP. Interrupt it, and it returns the run so far.

    `weights` gives the initial weights: for each layer a (1 + inputs) × outputs matrix, with the
    biases in row 0. `compiled=False` uses the plain numpy core, which is far slower.
    """
    for name, value in misplaced.items():
        check_name(name)
        raise LabError("training.loose_setting", name=name, value=checks.shown(value))
    steps = snapshots(Training(data, settings, weights, compiled=compiled), untrained=True)
    last = finish(steps, text("training.epochs"), lambda run: (run.epochs, settings.max_epochs))
    return last.halted()


def snapshots(training: Training, untrained: bool) -> Generator[Run, None, None]:
    """The run after each slice of work, and if asked, before the first."""
    if untrained or training.done:
        yield training.snapshot()
    while not training.done:
        training.advance_for(SLICE_SECONDS if training.epochs else GLANCE_SECONDS)
        yield training.snapshot()
