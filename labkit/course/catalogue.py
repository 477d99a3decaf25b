"""The lessons' panels, diagrams and exercises, by the names that notebooks and records use.

Every folder beside this file is searched, so a lesson needs no entry anywhere else.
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


def _each(module: str) -> Iterator[ModuleType]:
    for file in sorted(Path(__file__).parent.glob(f"*/{module}.py")):
        yield import_module(f".{file.parent.name}.{module}", __package__)


@cache
def panels() -> dict[str, type["Experiment"]]:
    return {kind.key: kind for found in _each("contents") for kind in getattr(found, "PANELS", [])}


@cache
def diagrams() -> dict[str, ModuleType]:
    return {k: v for found in _each("contents") for k, v in getattr(found, "DIAGRAMS", {}).items()}


@cache
def exercises() -> dict[str, Exercise]:
    return {exercise.name: exercise for found in _each("checks") for exercise in found.EXERCISES}
