"""Lays a network out for the compiled loop of kernel.py, and calls it."""

from typing import NamedTuple

import numpy as np

from labkit.core.backprop import Weights
from labkit.core.neuron import Array
from labkit.training import machine_code
from labkit.training.settings import Settings

KINDS = ("logistic", "tanh", "linear")
BLOCK = 128  # samples; a block of a layer or two then fits in the nearest cache
LANES = 16  # the samples are padded to a multiple of this, so that none is left to a slow loop


class State(NamedTuple):
    """The samples and the network. Units are numbered through the layers, each led by its x₀."""

    X: Array  # a row for each sample
    XT: Array  # a column for each sample, padded to a multiple of LANES
    YT: Array  # likewise
    layers: Array  # a row for each computing layer: see `place` in kernel.py
    signed_layers: Array  # the same numbers, for the loops that subtract them
    W: Array  # every weight, unit after unit, each unit's bias first
    dW: Array  # the last change of each
    G: Array  # Σ_p δ_j · O_i for each, kept from one batch epoch for the next
    out: Array  # O of each unit for one sample
    delta: Array
    outs: Array  # O of each unit (a row) for a block of samples
    deltas: Array


class CompiledLoop:
    """The twin of CoreLoop. `run` releases the GIL."""

    def __init__(self, X: Array, Y: Array, weights: Weights, settings: Settings) -> None:
        kinds = [settings.activation] * len(settings.hidden) + [settings.output_activation]
        places, at, below = [], 0, 0
        for w, kind in zip(weights, kinds, strict=True):
            places.append((*w.shape, at, below, below + len(w) + 1, KINDS.index(kind)))
            at, below = at + w.size, below + len(w)
        units = below + 1 + Y.shape[1]
        W = np.concatenate([w.T.ravel() for w in weights], dtype=np.float64)
        self.settings, self.fresh = settings, True
        self.weights = [W[at : at + n * m].reshape(m, n).T for n, m, at, *_ in places]  # views
        self.state = State(
            X=np.array(X, np.float64, order="C"),
            XT=_columns(X),
            YT=_columns(Y),
            layers=np.array(places, dtype=np.uint64),
            signed_layers=np.array(places, dtype=np.int64),
            W=W,
            dW=np.zeros_like(W),
            G=np.zeros_like(W),
            out=np.ones(units),
            delta=np.zeros(units),
            outs=_block(units),
            deltas=_block(units),
        )
        # Of the state's arrays, and then of the two that each call brings.
        self._addresses = np.zeros(len(self.state) + 2, np.uintp)
        self._shapes = np.zeros((len(self._addresses), 2), np.int64)
        for index, array in enumerate(self.state):
            self._point_to(array, index)

    def _point_to(self, array: Array, index: int) -> None:
        """Give the compiled loop this array's address and shape, as its argument `index`."""
        self._addresses[index] = array.ctypes.data
        self._shapes[index] = array.shape

    def run(self, orders: Array, errors: Array, goal: float) -> int:
        """Train in machine code, and return the number of epochs done, as `Loop.run` describes."""
        s = self.settings
        divisor = float(len(self.state.X) if s.reduce == "mean" else 1)
        fresh, self.fresh = self.fresh, False
        # Machine code checks neither the type of an array nor its layout.
        orders = np.ascontiguousarray(orders, np.int64)
        assert errors.dtype == np.float64 and errors.flags.c_contiguous
        self._point_to(orders, -2)
        self._point_to(errors, -1)
        arrays = self._addresses.ctypes.data, self._shapes.ctypes.data
        entry = machine_code.load()
        return entry(*arrays, goal, s.eta, s.alpha, divisor, s.mode == "batch", fresh)


def _columns(rows: Array) -> Array:
    """A column for each sample. The last is repeated as padding, which the kernel ignores."""
    picks = np.arange(len(rows) + -len(rows) % LANES).clip(max=len(rows) - 1)
    return np.array(rows[picks].T, np.float64, order="C")


def _block(units: int) -> Array:
    """Ones, with every row starting on a 64-byte cache line: reading across two is slower."""
    spare = np.ones(units * BLOCK + 8)
    first = -spare.ctypes.data % 64 // 8
    return spare[first : first + units * BLOCK].reshape(units, BLOCK)
