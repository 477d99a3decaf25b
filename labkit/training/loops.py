"""The loop over epochs: the core's, and the loading of its compiled twin."""

import threading
from collections.abc import Callable
from typing import Protocol

import numpy as np

from labkit.core import backprop
from labkit.core.backprop import Weights
from labkit.core.neuron import Array
from labkit.messages import text
from labkit.training.problem import activations_for
from labkit.training.settings import Settings


class Loop(Protocol):
    """BP in progress, on scaled inputs X and targets Y."""

    weights: Weights

    def run(self, orders: Array, errors: Array, goal: float) -> int:
        """Fill `errors`, an epoch each, and return how many were done.

        Epoch k takes the samples in row k of `orders`, or in its only row. The loop ends early
        once E is at most `goal`, or is not finite.
        """


class CoreLoop:
    """The loop exactly as labkit.core writes it."""

    def __init__(self, X: Array, Y: Array, weights: Weights, settings: Settings) -> None:
        self.X, self.Y, self.weights, self.settings = X, Y, weights, settings
        self.changes = [np.zeros_like(w) for w in weights]
        self.activations = activations_for(settings)

    @np.errstate(all="ignore")
    def error(self) -> float:
        """E as the weights stand, or NaN if one of them is not finite."""
        if not all(np.isfinite(w).all() for w in self.weights):
            return np.nan
        outputs = backprop.forward(self.X, self.weights, self.activations)
        return backprop.error(outputs[-1], self.Y, self.settings.reduce)

    @np.errstate(all="ignore")
    def run(self, orders: Array, errors: Array, goal: float) -> int:
        """Train in plain numpy, and return the number of epochs done, as `Loop.run` describes."""
        s = self.settings
        for k in range(len(errors)):
            state = (self.X, self.Y, self.weights, self.changes, self.activations, s.eta, s.alpha)
            if s.mode == "batch":
                self.weights, self.changes = backprop.batch_epoch(*state, s.reduce)
            else:
                self.weights, self.changes = backprop.sample_epoch(*state, orders[k % len(orders)])
            errors[k] = self.error()
            if not goal < errors[k] < np.inf:
                return k + 1
        return len(errors)


LoopMaker = Callable[[Array, Array, Weights, Settings], Loop]

_fastest: LoopMaker | None = None
_loading = threading.Lock()


def ready() -> bool:
    """Can training start without waiting for the compiled loop?"""
    return _fastest is not None


def warm_up() -> LoopMaker:
    """Load the compiled loop, from any thread. Only the first time after an install is slow."""
    global _fastest
    with _loading:
        if _fastest is None:
            _fastest = _load()
        return _fastest


def _load() -> LoopMaker:
    """The compiled loop or, if that cannot be loaded, the core's, with a printed reason."""
    try:
        from labkit.training.compiled import CompiledLoop
        from labkit.training.machine_code import load

        load()
    except Exception as error:  # a numba that does not suit this numpy can raise anything
        print(text("training.no_numba", reason=error))
        return CoreLoop
    return CompiledLoop
