"""Checks of a user's arguments. Each returns the value in normal form, or raises a LabError."""

import math
import reprlib
from collections.abc import Collection
from contextlib import suppress
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

import numpy as np

from labkit.core.neuron import Array
from labkit.datasets.dataset import Dataset
from labkit.messages import LabError, text

LARGEST = 1_000_000  # for η and the initial weights; far beyond anything that still learns


def shown(value: Any) -> str:
    """The value as a message quotes it: short, and without numpy's wrapping."""
    return reprlib.repr(value.tolist() if isinstance(value, np.generic) else value)


def number(name: str, value: Any) -> float:
    """The value as a finite float. `name` is what a refusal calls it."""
    with suppress(OverflowError):  # an int too large for a float
        if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
            return float(value) + 0.0  # turns −0.0 into 0.0
    raise LabError("settings.not_a_number", name=name, value=shown(value))


def whole(name: str, value: Any, low: int, high: float = math.inf) -> int:
    """The value as an int from `low` to `high`. A float such as 1e4 is taken too."""
    if not number(name, value).is_integer() or value < low:
        raise LabError("settings.not_whole", name=name, value=shown(value), low=low)
    if value > high:
        raise LabError("settings.too_large", name=name, value=shown(value), high=high)
    return int(value) if isinstance(value, Integral) else int(float(value))


def learning_rate(name: str, value: Any) -> float:
    eta = number(name, value)
    if eta <= 0:
        raise LabError("settings.eta_not_positive", value=shown(value))
    if eta > LARGEST:
        raise LabError("settings.too_large", name=name, value=shown(value), high=LARGEST)
    return eta


def flag(name: str, value: Any) -> bool:
    """The value as a bool. Only True, False, 0 and 1 are taken."""
    if not isinstance(value, Integral | np.bool_) or value not in (0, 1):
        raise LabError("settings.not_a_flag", name=name, value=shown(value))
    return bool(value)


def choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        listed = text("common.comma").join(f'"{option}"' for option in choices)
        raise LabError("settings.not_a_choice", name=name, value=shown(value), choices=listed)
    return str(value)


def known(name: str, names: Collection[str], synonyms: dict[str, str]) -> None:
    """Refuse a name that is not one of `names`, and suggest the nearest."""
    if name not in names:
        nearest = get_close_matches(str(name).lower(), [*names, *synonyms], n=1, cutoff=0)[0]
        raise LabError(
            "settings.unknown_name",
            name=shown(name),
            nearest=synonyms.get(nearest, nearest),
            names=text("common.comma").join(names),
        )


def array(name: str, value: Any) -> Array:
    """A copy of the value, as an array of finite floats."""
    if isinstance(value, Dataset):
        raise LabError("training.whole_dataset", name=name)
    try:
        found = np.asarray(value)
        if found.dtype == object:  # as pandas gives
            found = np.array(found.tolist())
        found = found.astype(float, casting="same_kind")
    except (TypeError, ValueError):
        raise LabError("training.not_an_array", name=name, value=shown(value)) from None
    if not np.isfinite(found).all():
        at = np.argwhere(~np.isfinite(found))[0].tolist()
        raise LabError("training.not_finite", name=name, at=at or "", value=found[tuple(at)])
    return found


def dataset(value: Any) -> Dataset:
    if not isinstance(value, Dataset):
        raise LabError("training.not_a_dataset", value=shown(value))
    return value
