"""The teacher's list of required work, and what a student's work still lacks."""

import math
import re
import tomllib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from labkit.datasets.wording import listed
from labkit.files import bundled
from labkit.messages import LabError, text
from labkit.notebook.work.cells import panel_names
from labkit.notebook.work.reading import Work, course_copies

DEFAULT = bundled("notebooks") / "required.toml"
PARTS = ("experiments", "exercises", "answers")


@dataclass(frozen=True)
class Required:
    notebooks: dict[str, dict[str, int]]  # lesson → panel → the least number of records
    weights: dict[str, float]  # one for each of PARTS
    problem: str = ""  # why the folder's own file could not be used


def required_in(folder: Path) -> Required:
    """The folder's own required.toml, or else the course's. A fault in it stops no hand-in."""
    own = folder / DEFAULT.name
    if not own.is_file():
        return read_required()
    with suppress(LabError):  # as a rule the student's notebooks, damaged or not, are not needed
        return read_required(own)
    try:
        return read_required(own, folder)
    except LabError as error:
        return replace(read_required(), problem=text("requirements.default_list", reason=error))


def read_required(path: Path = DEFAULT, course: Path | None = None) -> Required:
    """Names must be those of the course, or of a teacher's notebooks in the folder `course`."""
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise LabError("export.required_encoding", path=path) from error
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise LabError("export.required_unreadable", path=path, reason=error) from error

    def table(value: object, name: str, keys: Collection[str]) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise LabError("export.required_table", path=path, name=name)
        for key in value:
            if key not in keys:
                raise LabError("export.required_name", path=path, name=key, known=listed(keys, 30))
        return value

    panels: dict[str, dict[str, None]] = {}
    for (lesson, _), cells in [*course_copies().items(), *course_copies(course).items()]:
        panels.setdefault(lesson, {}).update((n, None) for c in cells for n in panel_names(c))
    table(content, "", ("weights", "notebooks"))
    weights = dict.fromkeys(PARTS, 0) | table(content.get("weights"), "weights", PARTS)
    notebooks = table(content.get("notebooks") or None, "notebooks.08_lab_report", panels)

    for name, weight in weights.items():
        if (
            type(weight) not in (int, float)
            or not 0 <= weight < math.inf
            or not any(weights.values())
        ):
            raise LabError("export.required_weight", path=path, name=name, value=weight)
    for lesson, counts in notebooks.items():
        for name, count in table(counts, f"notebooks.{lesson}", panels[lesson]).items():
            if type(count) is not int or count < 0:
                raise LabError("export.required_count", path=path, name=name, value=count)
    return Required(notebooks, weights)


def missing(work: Work, required: Required) -> list[str]:
    """A line for each thing still to do, which says where it is, in the order of the notebook."""
    setup = "".join(cell.source for cell in work.cells if cell.role == "setup")
    asked = [key for key in ("department", "group", "date") if re.search(rf"\b{key} *=", setup)]
    lines = [
        text("requirements.blank", field=text(f"export.cover_{key}"), key=key)
        for key in ("name", "number", *asked)
        if not getattr(work.student, key)
    ]
    todo = []
    # A lesson that the teacher does not ask for is complete with one record of each panel.
    for panel, least in required.notebooks.get(work.lesson, dict.fromkeys(work.panels, 1)).items():
        if (count := len(work.logbook.records(panel))) < least:
            line = text("requirements.few_records", panel=panel, count=count, least=least)
            todo.append((work.panels.get(panel, ""), line))
    for exercise in work.exercises:
        if exercise.status != "passed":
            line = text(f"requirements.exercise_{exercise.status}", name=exercise.name)
            todo.append((exercise.section, line))
    for question in work.questions:
        if not question.answer:
            key = "requirements.unanswered" if question.present else "requirements.question_absent"
            todo.append((question.section, text(key, number=question.number)))
    todo.sort(key=lambda item: [int(n) for n in re.findall(r"\d{1,6}", item[0].split(" ")[0])])
    return lines + [
        text("requirements.where", section=s, what=line) if s else line for s, line in todo
    ]
