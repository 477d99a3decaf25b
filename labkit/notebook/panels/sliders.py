"""A knob's control. A number gets a slider, and beside it a box that holds its exact value."""

import math
import random
import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import ipywidgets as widgets

from labkit.messages import LabError, text
from labkit.messages.numbers import read_number
from labkit.notebook.page.widgets import box, button, make, set_class
from labkit.training.knob import Knob

ROUND_VALUES = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)  # in each decade of a log slider
TICKETS = range(10**8, 10**9)  # the values of a lottery's knob


def stops_of(knob: Knob, value: Any) -> Sequence[Any]:
    """The values at which the slider's handle can rest."""
    if knob.name == "seed":
        first = value - value % 100
        return range(first, first + 100)
    if knob.log:
        ladder = (float(f"{d}e{power}") for power in range(-6, 6) for d in ROUND_VALUES)
        grid: Any = (v for v in ladder if knob.low <= v <= knob.high)
    else:
        steps = range(round((knob.high - knob.low) / knob.step) + 1)
        # Adding 0 turns −0.0 into 0.0.
        grid = knob.stops or (round(knob.low + k * knob.step, 9) + 0 for k in steps)
    kind = int if _is_whole(knob) else float
    return sorted({kind(stop) for stop in (*grid, *_ends(knob.default))})


def _ends(value: Any) -> tuple[Any, ...]:
    """The value at each of a slider's handles: a pair's two, or a single number's one."""
    return value if isinstance(value, tuple) else (value,)


def _is_whole(knob: Knob) -> bool:
    """Whether the knob takes only whole numbers."""
    return not knob.log and all(isinstance(v, int) for v in (knob.default, knob.step, *knob.stops))


def written(value: Any) -> str:
    """The value as its box shows it: with every digit, and in a form that `read` takes back."""
    plain = (format(Decimal(str(end)).normalize(), "f") for end in _ends(value))
    return ", ".join(p if len(p) < 20 else str(float(p)) for p in plain)


def read(knob: Knob, typed: str) -> Any:
    """The value that a student typed, exactly, or a LabError that says why it is not legal."""
    pair = isinstance(knob.default, tuple)
    whole = _is_whole(knob)
    parts = _typed_numbers(typed, pair, whole)
    ends: list[Any] = [read_number(part) for part in parts]
    about = {"knob": text(knob.label), "typed": typed[:40], "example": written(knob.default)}
    if len(ends) != len(_ends(knob.default)) or any(map(math.isnan, ends)) or len(typed) > 60:
        raise LabError("panel.not_a_pair" if pair else "panel.not_a_number", **about)
    if whole and ends[0].is_integer():
        ends = [int(parts[0] if parts[0].isdecimal() else ends[0])]  # a float rounds a long seed
    value = tuple(ends) if pair else ends[0]
    if knob.check:
        knob.check(knob.name, value)
    else:
        stops = stops_of(knob, 0)
        low, high = knob.limits or (stops[0], stops[-1])
        if not all(low <= end <= high for end in ends):
            raise LabError("panel.out_of_range", low=written(low), high=written(high), **about)
    if whole and not isinstance(value, int):
        raise LabError("panel.not_whole", **about)
    return value


def _typed_numbers(typed: str, pair: bool, whole: bool) -> list[str]:
    """The text of each number that was typed. A whole number loses its thousands' commas."""
    parts = re.findall(r"[^\s,，;；~～、()（）\[\]]+", typed) if pair else [typed.strip()]
    if whole and re.fullmatch(r"\d{1,3}([,，]\d{3})+", parts[0]):
        return [re.sub("[,，]", "", parts[0])]
    return parts


class Slider:
    """A slider, and a box in which its exact value can be typed.

    The handle rests at the stop nearest to the value, so the page never rounds the value.
    """

    def __init__(self, knob: Knob, changed: Callable[[Any], None]) -> None:
        self.knob, self.value, self._changed = knob, knob.default, changed
        self.stops = stops_of(knob, knob.default)
        self.refusal: LabError | None = None  # of what stands in the box
        pair = isinstance(knob.default, tuple)
        self.handle = make(
            widgets.IntRangeSlider if pair else widgets.IntSlider,
            description=text(knob.label),
            value=self._place(),
            max=len(self.stops) - 1,
            readout=False,
        )
        self.number = make(widgets.Text, value=written(self.value), continuous_update=False)
        self.widget = box([self.handle, self.number], "labkit-knob", f"labkit-knob-{knob.name}")
        self.handle.observe(lambda change: self._dragged(change.new), "value")
        self.number.observe(lambda change: self._typed(change.new), "value")

    def show(self, value: Any) -> None:
        """Move the handle and the box to the value, without telling the panel."""
        self.value = value
        if self.knob.name == "seed":
            self.stops = stops_of(self.knob, value)
        self.handle.max = max(self.handle.max, len(self.stops) - 1)
        self.handle.value = self._place()
        self.handle.max = len(self.stops) - 1
        self.number.value = written(value)

    def _place(self) -> Any:
        """The index of the stop nearest to the value, or for two handles a pair of indices."""

        def nearest(end: float) -> int:
            above = min(bisect_left(self.stops, end), len(self.stops) - 1)
            below = max(above - 1, 0)
            return min(below, above, key=lambda i: abs(self.stops[i] - end))

        places = tuple(sorted(map(nearest, _ends(self.value))))
        return places if isinstance(self.knob.default, tuple) else places[0]

    def _dragged(self, place: Any) -> None:
        """Take the value of the stop to which a handle was dragged."""
        was = self._place()
        if place == was:
            return
        # Of two handles, the one that has not moved keeps its exact value.
        moves = zip(_ends(place), _ends(was), _ends(self.value), strict=True)
        ends = sorted(end if new == old else self.stops[new] for new, old, end in moves)
        self._take(tuple(ends) if isinstance(place, tuple) else ends[0])

    def _typed(self, typed: str) -> None:
        """Take the value that was typed in the box, or mark the box as refused."""
        was, self.refusal = self.refusal, None
        try:
            if typed != written(self.value):
                self._take(read(self.knob, typed))
        except LabError as error:
            self.refusal = error
        set_class(self.number, "labkit-refused", bool(self.refusal))
        if was or self.refusal:
            self._changed(self.value)

    def _take(self, value: Any) -> None:
        """Show the value, and tell the panel."""
        self.show(value)
        self._changed(value)


class Choice:
    """A switch, a menu or a checkbox."""

    refusal = None

    def __init__(self, knob: Knob, changed: Callable[[Any], None]) -> None:
        self.value = knob.default
        given = {"value": knob.default, "description": text(knob.label)}
        classes = "labkit-knob", f"labkit-knob-{knob.name}"
        if options := [(knob.show(option), option) for option in knob.choices]:
            switch = len(options) == 2 and sum(len(label.encode()) for label, _ in options) <= 20
            kind = widgets.ToggleButtons if switch else widgets.Dropdown
            self.widget = make(kind, *classes, options=options, **given)
        else:
            self.widget = make(widgets.Checkbox, *classes, indent=False, **given)

        def chosen(change: Any) -> None:
            if change.new != self.value:
                self.value = change.new
                changed(change.new)

        self.widget.observe(chosen, "value")

    def show(self, value: Any) -> None:
        self.value = self.widget.value = value


class Lottery:
    """A button that draws a new random number at each press."""

    refusal = None

    def __init__(self, knob: Knob, changed: Callable[[Any], None]) -> None:
        self.value = knob.default
        self.widget = button(text(knob.label), lambda: changed(random.choice(TICKETS)))

    def show(self, value: Any) -> None:
        """Note the value. The number means nothing to a reader, so the button never changes."""
        self.value = value
