"""A parameter, described once. Its control, its label and its table column follow from this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from labkit.messages import text
from labkit.messages.numbers import number


@dataclass(frozen=True)
class Knob:
    """A parameter of an experiment. The fields that are given decide what control it gets.

    `choices` gives a switch or a menu, `stops` a slider over just those values, and a bool a
    checkbox. Otherwise it is a slider from `low` to `high`, with two handles for a pair.
    """

    name: str
    label: str  # a key of the catalogue
    default: Any
    low: float = 0
    high: float = 1
    step: float = 1
    log: bool = False  # round values in each decade, in place of even steps
    stops: tuple[float, ...] = ()
    choices: Mapping[Any, str] = field(default_factory=dict)  # value → key of the catalogue
    view_only: bool = False  # it changes the picture, but nothing needs computing again
    drawn: bool = False  # no control: strokes set it, to nested tuples of numbers
    lottery: bool = False  # a button: each press sets it to a new random whole number
    # What may be typed: whatever `check(name, value)` accepts, or else a value within `limits`,
    # or else one within the slider's range.
    check: Callable[[str, Any], object] | None = None
    limits: tuple[float, float] | None = None

    def show(self, value: Any) -> str:
        """The value as a table or a legend prints it."""
        if self.drawn:  # how many parts it has; a record adds a number that tells drawings apart
            return str(len(value))
        if self.choices:
            return text(self.choices[value])
        if isinstance(value, bool):
            return text("common.yes" if value else "common.no")
        if isinstance(value, tuple | list):
            inner = ", ".join(self.show(part) for part in value)
            return inner if len(value) == 1 else f"({inner})"
        if isinstance(value, float):
            if 1e-6 <= abs(value) < 1e-4:  # 0.00002 reads better than 2e-05
                return number(value, ".10f").rstrip("0")
            return number(value, "g")
        if self.name == "seed":  # which is a name, so its digits are not grouped
            return str(value)
        return number(value, ",")
