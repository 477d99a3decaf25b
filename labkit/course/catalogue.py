"""The lessons' panels, diagrams and exercises, by the names that notebooks and records use.

Every folder beside this file is searched, so a new file needs no entry anywhere else. A panel is a
class with a `key`, a diagram is a file NAME_diagram.py, and exercises are listed in checks.py.
"""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from labkit.notebook.exercises.exercise import Exercise

if TYPE_CHECKING:  # checking an exercise needs no matplotlib
    from labkit.notebook.panels.experiment import Experiment


def _each(pattern: str) -> Iterator[ModuleType]:
    """Import each module in the lessons' folders whose name matches the glob pattern."""
    for file in sorted(Path(__file__).parent.glob(f"*/{pattern}.py")):
        yield import_module(f".{file.parent.name}.{file.stem}", __package__)


@cache
def panels() -> dict[str, type["Experiment"]]:
    """Every lesson's experiment classes, by their keys."""
    return {
        kind.key: kind
        for module in _each("[!_.]*")
        for kind in vars(module).values()
        if getattr(kind, "__module__", "") == module.__name__ and hasattr(kind, "key")
    }


@cache
def diagrams() -> dict[str, ModuleType]:
    """Every lesson's diagram modules, by their names without "_diagram"."""
    modules = _each("[!.]*_diagram")
    return {found.__name__.rpartition(".")[2].removesuffix("_diagram"): found for found in modules}


@cache
def exercises() -> dict[str, Exercise]:
    """Every lesson's exercises, by the name of the student's function."""
    return {exercise.name: exercise for found in _each("checks") for exercise in found.EXERCISES}
