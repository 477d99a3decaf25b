"""BP compiled by numba. It does what labkit.core does; where the two disagree, the core is right.

Passes over all the samples take a block of them at a time, so that the processor can work on
several at once. Rounding never depends on a unit's place in its layer, so units that start alike
stay exactly alike.

Only the process that compiles imports this module: see machine_code.py. The code then runs without
numba, so it may neither allocate an array nor raise an exception.
"""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import carray, types
from numba.extending import intrinsic

from labkit.core.neuron import Array
from labkit.training.compiled import BLOCK, KINDS, State

LOGISTIC, LINEAR = KINDS.index("logistic"), KINDS.index("linear")

TAYLOR = tuple(1 / math.factorial(k) for k in range(14))
LOG2_E, LN2_HIGH, LN2_LOW = 1 / math.log(2), 0.6931471803691238, 1.9082149292705877e-10
ROUNDER = 1.5 * 2**52 + 1023  # adding it leaves round(x) + 1023 in a float's lowest bits


def inlined(any_order: bool = False) -> Callable[[Any], Any]:
    """`any_order` frees the compiler to regroup a sum. Such code must treat one unit at a time."""
    fastmath = {"reassoc", "contract"} if any_order else False
    # Python never calls these, and making no wrappers for it shortens the first compilation.
    lean: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    lean["_nrt"] = False  # the arrays are the caller's, so no references to them are counted
    return numba.njit(fastmath=fastmath, error_model="numpy", forceinline=True, **lean)


def _fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a · b + c, in one instruction where the processor has one."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        double = ir.DoubleType()
        kind = ir.FunctionType(double, [double] * 3)
        function = builder.module.declare_intrinsic("llvm.fmuladd", [double], kind)
        return builder.call(function, arguments)

    return numba.float64(numba.float64, numba.float64, numba.float64), emit


fma: Any = intrinsic(_fma)


@inlined()
def exp(x: float) -> float:
    """e^x = 2^k · e^r, with |r| < 0.35. Unlike the C library's, it can take several x at once."""
    x = -100.0 if x < -100 else x  # a sigmoid is within 1e−43 of its limit by here
    x = 100.0 if x > 100 else x
    rounded = np.float64(fma(x, LOG2_E, ROUNDER))
    k = rounded - ROUNDER
    r = fma(k, -LN2_LOW, fma(k, -LN2_HIGH, x))
    c, r2 = TAYLOR, r * r
    r4 = r2 * r2
    # The series in three parts, which the processor works out side by side.
    first = fma(r2, fma(r, c[3], c[2]), fma(r, c[1], c[0]))
    second = fma(r2, fma(r, c[7], c[6]), fma(r, c[5], c[4]))
    third = fma(r4, fma(r, c[13], c[12]), fma(r2, fma(r, c[11], c[10]), fma(r, c[9], c[8])))
    two_to_the_k = np.int64(rounded.view(np.int64) << 52).view(np.float64)
    return fma(r4 * r4, third, fma(r4, second, first)) * two_to_the_k


@inlined()
def activate(net: float, kind: int) -> float:
    if kind == LINEAR:
        return net
    return 1 / (1 + exp(-net)) if kind == LOGISTIC else 2 / (1 + exp(-2 * net)) - 1


@inlined()
def slope(o: float, kind: int) -> float:
    """f′ for an activation function of that kind, from its output `o`."""
    if kind == LINEAR:
        return 1.0
    return o * (1 - o) if kind == LOGISTIC else 1 - o * o


@inlined()
def place(layers: Array, k: int) -> tuple[int, ...]:
    """Layer k's inputs (with x₀), nodes, first weight, first input, first node and activation.

    They are unsigned, which spares numba a test for a negative index in the innermost loops.
    """
    return layers[k, 0], layers[k, 1], layers[k, 2], layers[k, 3], layers[k, 4], layers[k, 5]


@inlined(any_order=True)
def dot(a: Array, a_first: int, b: Array, b_first: int, count: int) -> float:
    """The dot product of `count` numbers of a and of b, from a place in each."""
    total = 0.0
    for i in range(count):
        total += a[a_first + i] * b[b_first + i]
    return total


@inlined()
def sample_epoch(s: State, order: Array, eta: float, alpha: float) -> None:
    """One epoch of per-sample BP: a forward pass and an update for each sample in `order`."""
    X, YT, layers, W, dW, out, delta = s.X, s.YT, s.layers, s.W, s.dW, s.out, s.delta
    for p in order:
        for i in range(X.shape[1]):
            out[1 + i] = X[p, i]
        for k in range(len(layers)):  # (BP-1)
            fan_in, nodes, at, below, here, kind = place(layers, k)
            for j in range(nodes):
                out[here + j] = dot(W, at + j * fan_in, out, below, fan_in)
                delta[here + j] = 0
            for j in range(nodes):
                out[here + j] = activate(out[here + j], kind)
        for j in range(nodes):
            delta[here + j] = out[here + j] - YT[j, p]
        for k in range(len(layers) - 1, -1, -1):
            fan_in, nodes, at, below, here, kind = place(layers, k)
            for j in range(nodes):
                d = delta[here + j] * slope(out[here + j], kind)  # (BP-3), (BP-4)
                row = at + j * fan_in
                for i in range(fan_in):
                    if k > 0:  # pass δ back before this weight changes
                        delta[below + i] = fma(W[row + i], d, delta[below + i])
                    change = fma(-eta * d, out[below + i], alpha * dW[row + i])  # (BP-5)
                    dW[row + i] = change
                    W[row + i] += change  # (BP-6)


@inlined()
def mix(rows: Array, unit: int, first: int, count: int, W: Array, at: int, by: int, n: int) -> None:
    """rows[unit] = Σ_i W[at + i · by] · rows[first + i], for n samples, four terms at a time."""
    for p in range(n):
        rows[unit, p] = 0
    for i in range(0, count - 3, 4):
        r, w = first + i, at + i * by
        a, b, c, d = W[w], W[w + by], W[w + 2 * by], W[w + 3 * by]
        for p in range(n):
            half = fma(b, rows[r + 1, p], fma(a, rows[r, p], rows[unit, p]))
            rows[unit, p] = fma(d, rows[r + 3, p], fma(c, rows[r + 2, p], half))
    for i in range(count - count % 4, count):
        a = W[at + i * by]
        for p in range(n):
            rows[unit, p] = fma(a, rows[first + i, p], rows[unit, p])


@inlined(any_order=True)
def row_dot(a: Array, i: int, b: Array, j: int, n: int) -> float:
    """The dot product of row i of a and row j of b, over their first n columns."""
    total = 0.0
    for p in range(n):
        total += a[i, p] * b[j, p]
    return total


@inlined(any_order=True)
def add_four_dots(G: Array, at: int, a: Array, i: int, b: Array, j: int, n: int) -> None:
    """Add to G[at : at + 4] the dot products of four rows of `a`, from i on, with row j of `b`.

    This is quicker than four `row_dot`s. But the four may round differently, which would part
    hidden units that start alike, so the rows must be the network's inputs.
    """
    s0 = s1 = s2 = s3 = 0.0
    for p in range(n):
        s0 += a[i, p] * b[j, p]
        s1 += a[i + 1, p] * b[j, p]
        s2 += a[i + 2, p] * b[j, p]
        s3 += a[i + 3, p] * b[j, p]
    G[at] += s0
    G[at + 1] += s1
    G[at + 2] += s2
    G[at + 3] += s3


@inlined()
def whole_pass(s: State, with_gradient: bool) -> float:
    """Σ_p E_p as the weights stand, and if asked, its gradient in G."""
    XT, YT, W, G, outs, deltas = s.XT, s.YT, s.W, s.G, s.outs, s.deltas
    layers = s.signed_layers
    G[:] = 0
    total = 0.0
    for start in range(0, XT.shape[1], BLOCK):
        n = min(BLOCK, XT.shape[1] - start)
        for i in range(len(XT)):
            for p in range(n):
                outs[1 + i, p] = XT[i, np.uint64(start + p)]
        for k in range(len(layers)):  # (BP-1)
            fan_in, nodes, at, below, here, kind = place(layers, k)
            for j in range(nodes):
                mix(outs, here + j, below, fan_in, W, at + j * fan_in, 1, n)
                for p in range(n):
                    outs[here + j, p] = activate(outs[here + j, p], kind)
        for j in range(nodes):  # (BP-2)
            for p in range(n):
                miss = outs[here + j, p] - YT[j, np.uint64(start + p)]
                deltas[here + j, p] = miss if start + p < len(s.X) else 0.0
            total += row_dot(deltas, here + j, deltas, here + j, n) / 2
        if not with_gradient:
            continue
        for k in range(len(layers) - 1, -1, -1):  # (BP-3), (BP-4)
            fan_in, nodes, at, below, here, kind = place(layers, k)
            for j in range(nodes):
                for p in range(n):
                    deltas[here + j, p] *= slope(outs[here + j, p], kind)
            # The first layer's inputs are no hidden units, so they may be taken four at a time.
            in_fours = fan_in - fan_in % 4 if k == 0 else 0
            for i in range(0, in_fours, 4):
                for j in range(nodes):
                    add_four_dots(G, at + j * fan_in + i, outs, i, deltas, here + j, n)
            for i in range(in_fours, fan_in):
                for j in range(nodes):
                    G[at + j * fan_in + i] += row_dot(outs, below + i, deltas, here + j, n)
                if k > 0 and i > 0:
                    mix(deltas, below + i, here, nodes, W, at + i, fan_in, n)
    return total


@inlined()
def run_epochs(
    s: State,
    orders: Array,
    errors: Array,
    goal: float,
    eta: float,
    alpha: float,
    divisor: float,
    batch: bool,
    fresh: bool,
) -> int:
    """Train for an epoch for each entry of `errors`, fill them in, and return how many were done.

    It ends early once E is at most `goal`, or is not finite. A `fresh` batch run begins with an
    epoch −1, which only fills G.
    """
    W, dW, G = s.W, s.dW, s.G
    for k in range(-1 if batch and fresh else 0, len(errors)):
        if not batch:
            sample_epoch(s, orders[k % len(orders)], eta, alpha)
        elif k >= 0:
            for i in range(len(W)):  # (BP-5), (BP-6)
                dW[i] = -eta * (G[i] / divisor) + alpha * dW[i]
                W[i] += dW[i]
        error = whole_pass(s, batch) / divisor
        if k < 0:
            continue
        finite = True
        for i in range(len(W)):
            finite &= abs(W[i]) < np.inf
            # Left to fade, a change would end as a subnormal number, which is many times slower.
            dW[i] = 0.0 if abs(dW[i]) < 1e-200 else dW[i]
        errors[k] = error if finite else np.nan
        if not goal < errors[k] < np.inf:
            return k + 1
    return len(errors)


@numba.cfunc(
    types.int64(
        types.CPointer(types.voidptr),
        types.CPointer(types.int64),
        *[types.float64] * 4,
        *[types.int64] * 2,
    ),
    error_model="numpy",
)
def entry(
    at: Any,
    shapes: Any,
    goal: float,
    eta: float,
    alpha: float,
    divisor: float,
    batch: int,
    fresh: int,
) -> int:
    """`run_epochs` as a C function, which is given the address and the shape of each array."""
    shape = carray(shapes, (14, 2))
    state = State(
        X=carray(at[0], (shape[0, 0], shape[0, 1]), np.float64),
        XT=carray(at[1], (shape[1, 0], shape[1, 1]), np.float64),
        YT=carray(at[2], (shape[2, 0], shape[2, 1]), np.float64),
        layers=carray(at[3], (shape[3, 0], shape[3, 1]), np.uint64),
        signed_layers=carray(at[4], (shape[4, 0], shape[4, 1]), np.int64),
        W=carray(at[5], shape[5, 0], np.float64),
        dW=carray(at[6], shape[6, 0], np.float64),
        G=carray(at[7], shape[7, 0], np.float64),
        out=carray(at[8], shape[8, 0], np.float64),
        delta=carray(at[9], shape[9, 0], np.float64),
        outs=carray(at[10], (shape[10, 0], shape[10, 1]), np.float64),
        deltas=carray(at[11], (shape[11, 0], shape[11, 1]), np.float64),
    )
    orders = carray(at[12], (shape[12, 0], shape[12, 1]), np.int64)
    errors = carray(at[13], shape[13, 0], np.float64)
    return run_epochs(state, orders, errors, goal, eta, alpha, divisor, batch != 0, fresh != 0)
