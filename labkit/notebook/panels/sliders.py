"""The widget for one knob.

The browser moves a value that is off a slider's range or grid onto it, and sends that back as if
the student had chosen it. So a slider is always made to fit its value.
"""

from dataclasses import replace
from decimal import Decimal
from typing import Any

import ipywidgets as widgets

from labkit.messages import text
from labkit.training.knob import Knob

ROUND_VALUES = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)  # in each decade of a log slider
DECIMALS = 6


def fitted(knob: Knob, value: Any) -> Knob:
    """The knob with a range and a grid on which the value lies."""
    if knob.choices or isinstance(value, bool) or knob.name == "step":
        return knob
    if knob.name == "seed":
        return replace(knob, low=value - value % 100, high=value - value % 100 + 99)
    if knob.log:
        ladder = (float(f"{d}e{power}") for power in range(-6, 6) for d in ROUND_VALUES)
        knob = replace(knob, stops=tuple(v for v in ladder if knob.low <= v <= knob.high))
    if knob.stops:
        return replace(knob, stops=tuple(sorted({*knob.stops, knob.default, value})))
    ends = value if isinstance(value, tuple) else (value,)
    step = knob.step
    if any(tidy((end - knob.low) / step) % 1 for end in ends):
        finest = max(map(_decimals, (*ends, knob.low, step)))
        step = 10**-finest
    return replace(knob, low=min(knob.low, *ends), high=max(knob.high, *ends), step=step)


def tidy(value: Any) -> Any:
    """0.3 for the browser's 0.30000000000000004, and never −0."""
    if isinstance(value, tuple):
        return tuple(map(tidy, value))
    return round(value, DECIMALS) + 0.0 if isinstance(value, float) else value


def _decimals(number: float) -> int:
    return max(0, -int(Decimal(str(tidy(number))).normalize().as_tuple().exponent))


def widget_for(knob: Knob, value: Any) -> widgets.Widget:
    given = {"value": value, "description": text(knob.label)}
    span = {"min": knob.low, "max": knob.high, "step": knob.step}
    if options := [(knob.show(option), option) for option in knob.choices or knob.stops]:
        switch = len(options) == 2 and sum(len(label.encode()) for label, _ in options) <= 20
        menu = widgets.ToggleButtons if switch else widgets.Dropdown
        made = (menu if knob.choices else widgets.SelectionSlider)(options=options, **given)
    elif isinstance(knob.default, bool):
        made = widgets.Checkbox(indent=False, **given)
    elif isinstance(knob.default, int) and isinstance(knob.step, int):
        made = widgets.IntSlider(**span, **given)
    else:
        kind = widgets.FloatRangeSlider if isinstance(value, tuple) else widgets.FloatSlider
        made = kind(readout_format=f".{max(1, _decimals(knob.step))}f", **span, **given)
    return made.add_class(f"labkit-knob-{knob.name}")
