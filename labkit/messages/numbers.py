"""Numbers as people type them, and as a reader sees them: with a true minus sign, and never −0."""

import math
from typing import Any

_SIGNS = str.maketrans("−－–＋．。ｅＥ_", "---+..ee!")  # float() would let 1_0 pass
_COMMA_SIGNS = _SIGNS | str.maketrans(",.", ".!")


def read_number(typed: str, decimal_comma: bool = False) -> float:
    """The value of a cell or a box, or NaN if it is not a finite number."""
    if decimal_comma or not typed.isascii() or "_" in typed:  # translating is slow
        typed = typed.translate(_COMMA_SIGNS if decimal_comma else _SIGNS)
    try:
        value = float(typed)
    except ValueError:
        return math.nan
    return value if math.isfinite(value) else math.nan


def number(value: Any, form: int | str = 3) -> str:
    """A number as text, with a true minus sign.

    `form` is the most decimals to show, or a format such as ".3g".
    """
    if isinstance(form, str):
        spec = form if isinstance(value, int) else "z" + form
        return format(value, spec).replace("-", "−")
    shown = number(float(value), f".{form}f")
    return shown.rstrip("0").rstrip(".") if "." in shown else shown


def factor(value: Any, form: int | str = 3) -> str:
    """A number to multiply by: in brackets if it is negative."""
    shown = number(value, form)
    return f"({shown})" if shown.startswith("−") else shown


def vector(values: Any) -> str:
    return f"({', '.join(map(number, values))})"


def products(weights: Any, signals: Any, form: int | str = 3) -> str:
    """A sum of products written out, such as "0.5 × 2 + (−1) × 3"."""
    pairs = zip(weights, signals, strict=True)
    return " + ".join(f"{factor(w)} × {factor(signal, form)}" for w, signal in pairs)
