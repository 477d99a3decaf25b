"""A student's functions as the kernel has them, which may differ from the cells' present text."""

import inspect
import textwrap
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any

from IPython import get_ipython

from labkit.storage.program import Program, modules_in, program_of

Function = Callable[..., Any]


def live_program(function: Function, name: str, folder: Path) -> Program:
    """The code that `function` was made from: the cells that have run, in the order of running.

    A cell may have failed before its `def`, so each function's own source has the last word.
    """
    shell = get_ipython()
    cells = list(shell.history_manager.input_hist_raw) if shell else []
    names = shell.user_ns if shell else getattr(function, "__globals__", {})
    for each in _own_functions(names):
        with suppress(OSError):  # one that was made by `exec`, or under a magic
            cells.append(textwrap.dedent(inspect.getsource(each)))
    return program_of(name, dict(enumerate(cells)), modules_in(folder, cells))


def _own_functions(names: dict[str, Any]) -> Iterator[FunctionType]:
    """The functions that were defined in this namespace, and still have their own names there."""
    for name, value in list(names.items()):
        is_own = isinstance(value, FunctionType) and value.__globals__ is names
        if is_own and value.__code__.co_name == name:
            yield value


def latest(function: Function) -> Function:
    """The function that now has this one's name, since its cell may have been run again."""
    names = getattr(function, "__globals__", {})
    if names.get("__name__") != "__main__":
        return function
    found = names.get(function.__name__)
    return found if callable(found) else function


class Snapshot:
    """Functions with their helpers as they now stand, for a panel to run in the background.

    They are silent: a print in a loop would add thousands of lines at each move of a slider.
    """

    def __init__(self, *functions: Function) -> None:
        self._originals = functions
        self._digests = self._present_digests()
        self.functions = [_frozen(latest(function)) for function in functions]

    def is_outdated(self) -> bool:
        """Whether the student has changed these functions, or their helpers, since the snapshot."""
        return self._present_digests() != self._digests

    def _present_digests(self) -> list[str]:
        """A hash of each function's code as it is now, with that of its helpers."""
        functions = map(latest, self._originals)
        return [live_program(f, getattr(f, "__name__", ""), Path()).digest for f in functions]


def _frozen(function: Function) -> Function:
    """A copy of the function with its own copy of the globals, in which `print` is silent."""
    if not isinstance(function, FunctionType):
        return function
    names = function.__globals__ | {"print": say_nothing}

    def copy(f: FunctionType) -> FunctionType:
        twin = FunctionType(f.__code__, names, f.__name__, f.__defaults__, f.__closure__)
        twin.__kwdefaults__ = f.__kwdefaults__
        return twin

    for name, value in names.items():
        if isinstance(value, FunctionType) and value.__globals__ is function.__globals__:
            names[name] = copy(value)
    return copy(function)


def say_nothing(*_: object, **__: object) -> None:
    """Stands in for `print`."""
