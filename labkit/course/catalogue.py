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


def _import_matching(pattern: str) -> Iterator[ModuleType]:
    """Import each module in the lessons' folders whose name matches the glob pattern."""
    for file in sorted(Path(__file__).parent.glob(f"*/{pattern}.py")):
        yield import_module(f".{file.parent.name}.{file.stem}", __package__)


@cache
def panels() -> dict[str, type["Experiment"]]:
    """Every lesson's experiment classes, by their keys."""
    found = {}
    for module in _import_matching("[!_.]*"):
        for member in vars(module).values():
            is_defined_here = getattr(member, "__module__", "") == module.__name__
            if is_defined_here and hasattr(member, "key"):
                found[member.key] = member
    return found


@cache
def diagrams() -> dict[str, ModuleType]:
    """Every lesson's diagram modules, by their names without "_diagram"."""
    found = {}
    for module in _import_matching("[!.]*_diagram"):
        file_name = module.__name__.split(".")[-1]
        found[file_name.removesuffix("_diagram")] = module
    return found


@cache
def exercises() -> dict[str, Exercise]:
    """Every lesson's exercises, by the name of the student's function."""
    modules = _import_matching("checks")
    return {exercise.name: exercise for module in modules for exercise in module.EXERCISES}
