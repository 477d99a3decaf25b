"""Numbers as a reader sees them: with a true minus sign, and never −0."""

from typing import Any


def number(value: Any, form: int | str = 3) -> str:
    """`form` is the most decimals to show, or a format such as ".3g"."""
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
    pairs = zip(weights, signals, strict=True)
    return " + ".join(f"{factor(w)} × {factor(signal, form)}" for w, signal in pairs)
