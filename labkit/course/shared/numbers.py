"""Numbers as they stand in a worked formula."""

from typing import Any

import numpy as np


def number(value: Any, form: int | str = 3) -> str:
    """`form` is the most decimals to show, or a format such as ".3g". There is no −0."""
    if isinstance(form, int):
        shown = np.format_float_positional(round(float(value), form) + 0, trim="-")
    else:
        shown = format(value, "z" + form)
    return shown.replace("-", "−")


def factor(value: Any, form: int | str = 3) -> str:
    """A number to multiply by: in brackets if it is negative."""
    shown = number(value, form)
    return f"({shown})" if shown.startswith("−") else shown


def vector(values: Any) -> str:
    return f"({', '.join(map(number, values))})"


def products(weights: Any, signals: Any, form: int | str = 3) -> str:
    pairs = zip(weights, signals, strict=True)
    return " + ".join(f"{factor(w)} × {factor(signal, form)}" for w, signal in pairs)
