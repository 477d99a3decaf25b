"""What an exercise is made of. Each lesson's `checks.py` lists its own in `EXERCISES`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.random import Generator


@dataclass(frozen=True)
class Mistake:
    """A common mistake. It is named if the student's function agrees with it on every trial."""

    message: str  # a key of the catalogue
    function: Callable[..., Any]  # what code with this mistake computes


@dataclass(frozen=True)
class Exercise:
    """A function that the student is to write, and how to check it.

    Its result is a number, an array, text, None, or a tuple, list or dict of results.
    """

    name: str  # of the student's function
    inputs: Callable[[Generator], tuple[Any, ...]]  # the arguments of one trial
    reference: Callable[..., Any]
    mistakes: Sequence[Mistake] = ()
    edge_cases: Sequence[tuple[Any, ...]] = ()  # chosen arguments, tried before the random ones
    trials: int = 8  # random ones
    tolerance: float = 1e-7  # relative and absolute
    # Mistakes that raise: a regular expression for the error's text → a key of the catalogue
    errors: Mapping[str, str] = field(default_factory=dict)
    may_change: Sequence[int] = ()  # the indices of the arguments that may be updated in place
    may_call_labkit: bool = False
    uses: Sequence[str] = ()  # earlier exercises whose functions this one is likely to call
