"""Made-up data whose right answer can be seen. `n` counts all samples, over both classes."""

import math
from collections.abc import Callable
from numbers import Integral, Real

import numpy as np
from numpy.typing import NDArray

from labkit.datasets.dataset import Dataset
from labkit.messages import LabError
from labkit.messages.wording import listed

MAX_SAMPLES = 200_000

CURVES: dict[str, Callable[[NDArray[np.float64]], NDArray[np.float64]]] = {
    "sine": lambda x: np.sin(np.pi * x),
    "bump": lambda x: np.exp(-((x / 0.3) ** 2)),
    "step": lambda x: np.where(x > 0, 1.0, 0.0),
    "zigzag": lambda x: np.interp(x, [-1, -0.5, 0, 0.5, 1], [0, 1, 0, 1, 0]),
}


def xor(n: int = 4, noise: float = 0.0, seed: int = 0) -> Dataset:
    """The truth table on 0 and 1, its four rows repeated in turn until there are n."""
    jitter = _jitter(n, noise, seed)
    corners = np.resize([[0, 0], [0, 1], [1, 0], [1, 1]], (n, 2))
    return Dataset(corners + jitter, corners[:, 0] ^ corners[:, 1], name="xor")


def circles(n: int = 200, noise: float = 0.08, seed: int = 0) -> Dataset:
    """Class 0 on a ring of radius 0.45, inside class 1 on a ring of radius 1."""
    jitter = _jitter(n, noise, seed)
    y = np.arange(n) % 2
    points = _polar(np.where(y, 1, 0.45), np.linspace(0, 2 * np.pi, n, endpoint=False))
    return Dataset(points + jitter, y, name="circles")


def spirals(n: int = 200, noise: float = 0.03, seed: int = 0) -> Dataset:
    """Two arms, half a turn apart, that wind one and a quarter turns out to radius 1."""
    jitter = _jitter(n, noise, seed)
    y, along = np.arange(n) % 2, np.linspace(0, 1, n)
    points = _polar(0.15 + 0.85 * along, 2.5 * np.pi * along + np.pi * y)
    return Dataset(points + jitter, y, name="spirals")


def gaussians(n: int = 200, distance: float = 2.0, seed: int = 0, noise: float = 1.0) -> Dataset:
    """Two Gaussians at (∓distance/2, 0), with standard deviation `noise`."""
    jitter = _jitter(n, noise, seed)
    _check_length("distance", distance)
    y = np.arange(n) % 2
    return Dataset(np.outer(y - 0.5, [distance, 0]) + jitter, y, name="gaussians")


def curve(shape: str = "sine", n: int = 40, noise: float = 0.0, seed: int = 0) -> Dataset:
    """A function to fit, at evenly spaced x in [−1, 1]. The noise is on the targets."""
    if shape not in list(CURVES):
        raise LabError("data.unknown_curve", shape=shape, known=listed(CURVES))
    jitter = _jitter(n, noise, seed)[:, 0]
    x = np.linspace(-1, 1, n)
    return Dataset(x, targets=CURVES[shape](x) + jitter, features=["x"], name=shape)


def _polar(radius: NDArray[np.float64], angle: NDArray[np.float64]) -> NDArray[np.float64]:
    """The points (x, y) that have these polar coordinates."""
    points = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
    return points.round(6)  # the last bits of a sine differ between machines


def _jitter(n: int, noise: float, seed: int) -> NDArray[np.float64]:
    """Check a generator's arguments, and return n rows of Gaussian noise in two columns."""
    if not (isinstance(n, Integral) and 2 <= n <= MAX_SAMPLES):
        raise LabError("data.sample_count", n=n, most=MAX_SAMPLES)
    if not (isinstance(seed, Integral) and seed >= 0):
        raise LabError("data.seed", seed=seed)
    _check_length("noise", noise)
    # A stream of its own, or a network with the same seed would start from the same numbers.
    return noise * np.random.default_rng([seed, 2718]).standard_normal((n, 2))


def _check_length(name: str, value: float) -> None:
    """Raise LabError unless the argument `name` is a finite number, 0 or more."""
    if not (isinstance(value, Real) and 0 <= value < math.inf):
        raise LabError("data.length", name=name, value=value)
