"""Lays a network out for the compiled kernel. Importing this module loads numba."""

import numpy as np

from labkit.core.backprop import Weights
from labkit.core.neuron import Array
from labkit.training.kernel import BLOCK, KINDS, LANES, State, run_epochs
from labkit.training.settings import Settings


class CompiledLoop:
    """The twin of CoreLoop. `run` releases the GIL."""

    def __init__(self, X: Array, Y: Array, weights: Weights, settings: Settings) -> None:
        kinds = [settings.activation] * len(settings.hidden) + [settings.output_activation]
        places, at, below = [], 0, 0
        for w, kind in zip(weights, kinds, strict=True):
            places.append((*w.shape, at, below, below + len(w) + 1, KINDS.index(kind)))
            at, below = at + w.size, below + len(w)
        units = below + 1 + Y.shape[1]
        W = np.concatenate([w.T.ravel() for w in weights])
        self.settings, self.fresh = settings, True
        self.weights = [W[at : at + n * m].reshape(m, n).T for n, m, at, *_ in places]  # views
        self.state = State(
            X=np.array(X, order="C"),
            XT=_columns(X),
            YT=_columns(Y),
            layers=np.array(places, dtype=np.uint64),
            W=W,
            dW=np.zeros_like(W),
            G=np.zeros_like(W),
            out=np.ones(units),
            delta=np.zeros(units),
            outs=_block(units),
            deltas=_block(units),
        )

    def run(self, orders: Array, errors: Array, goal: float) -> int:
        s = self.settings
        divisor = float(len(self.state.X) if s.reduce == "mean" else 1)
        fresh, self.fresh = self.fresh, False
        batch = s.mode == "batch"
        return run_epochs(self.state, orders, errors, goal, s.eta, s.alpha, divisor, batch, fresh)


def compile_loop() -> None:
    """numba compiles, or reads its cache, at the first call."""

    def call() -> None:
        one = np.zeros((1, 1))
        trial = CompiledLoop(one, one, [np.zeros((2, 1))], Settings(hidden=()))
        trial.run(np.zeros((1, 1), np.int64), np.empty(1), 0.0)

    try:
        call()
    except Exception:  # a damaged cache is a damaged pickle, which can raise anything
        run_epochs.recompile()  # empties the cache
        call()


def _columns(rows: Array) -> Array:
    """A column for each sample. The last is repeated as padding, which the kernel ignores."""
    picks = np.arange(len(rows) + -len(rows) % LANES).clip(max=len(rows) - 1)
    return np.array(rows[picks].T, order="C")


def _block(units: int) -> Array:
    """Ones, with every row starting on a 64-byte cache line: reading across two is slower."""
    spare = np.ones(units * BLOCK + 8)
    first = -spare.ctypes.data % 64 // 8
    return spare[first : first + units * BLOCK].reshape(units, BLOCK)
