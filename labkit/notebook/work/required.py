"""The teacher's list of required work, and what a student's work still lacks.

The panels, the checklist and the mark all ask this module, so they cannot disagree.
"""

import math
import re
import tomllib
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from labkit.files import bundled
from labkit.messages import LANGUAGES, LabError, language, text
from labkit.messages.wording import listed
from labkit.notebook.ipynb import dig
from labkit.notebook.records.record import Record
from labkit.notebook.records.status import Status
from labkit.notebook.work.cells import Role
from labkit.notebook.work.editions import FIRST_EDITION, course_copies, handed_out
from labkit.notebook.work.needs import Need, Standing, faults_in, measure
from labkit.notebook.work.questions import Question
from labkit.notebook.work.reading import Attempt, Work
from labkit.training.settings import HANDOUT, KNOBS

DEFAULT = bundled("notebooks") / "required.toml"
PARTS = ("experiments", "exercises", "answers")
SKIP_OPTIONAL = "skip_optional"  # among a notebook's panels
EXAMPLES = {bool: "true", int: "3", str: '"eta"', dict: '{ mode = "batch" }', list: '["answers"]'}


@dataclass(frozen=True)
class HandPart:
    """A part that the teacher marks by hand, such as attendance."""

    weight: float
    points: float = 100


@dataclass(frozen=True)
class Aim:
    """One of the course's aims, whose attainment the school asks for."""

    title: str
    parts: list[str]  # questions' ids, and the names of whole parts


@dataclass(frozen=True)
class Required:
    needs: dict[str, dict[str, Need]]  # lesson → panel → what its records must be
    weights: dict[str, float]  # one for each of PARTS
    edition: int = 1  # of the notebooks that the list was written for
    skip_optional: set[str] = field(default_factory=set)  # lessons
    problem: str = ""  # why the folder's own file could not be used
    points: dict[str, float] = field(default_factory=dict)  # by the question's id
    by_hand: dict[str, HandPart] = field(default_factory=dict)
    aims: dict[str, Aim] = field(default_factory=dict)

    @property
    def notebooks(self) -> dict[str, dict[str, int]]:
        """Lesson → panel → the least number of records."""
        return {k: {panel: n.records for panel, n in v.items()} for k, v in self.needs.items()}

    def for_edition(self, edition: int) -> "Required":
        """A first-edition notebook lacks the panels that a later list names."""
        return read_required(FIRST_EDITION / DEFAULT.name) if edition == 1 < self.edition else self

    def standing(self, lesson: str, panel: str, records: Sequence[Record]) -> Standing:
        """`records` are all those of the notebook that may count."""
        return measure(self.needs.get(lesson, {}), panel, records)

    def unmet(self, lesson: str, records: Sequence[Record]) -> set[str]:
        """The ids of the records that are not what their panel asks for."""
        needs = self.needs.get(lesson, {})
        faults = (faults_in(needs, panel, records) for panel in needs)
        return {record for each in faults for record, fault in each.items() if fault}

    def questions(self, work: Work) -> list[Question]:
        return [q for q in work.questions if self._asks(work, q.optional)]

    def exercises(self, work: Work) -> list[Attempt]:
        return [e for e in work.exercises if self._asks(work, e.optional)]

    def _asks(self, work: Work, optional: bool) -> bool:
        """A teacher who lists a lesson asks for all of it, unless they say otherwise."""
        return not optional or work.lesson in self.needs.keys() - self.skip_optional


@dataclass(frozen=True)
class Task:
    """Something that is still to do in a notebook."""

    section: str  # its section's own title
    what: str
    cell: str  # the id of the cell in which to do it, or "" if that is gone

    def __str__(self) -> str:
        if not self.section:
            return self.what
        return text("requirements.where", section=self.section, what=self.what)


def required_in(folder: Path) -> Required:
    """The folder's own required.toml, or else the course's. A fault in it stops no hand-in."""
    own = folder / DEFAULT.name
    if not own.is_file():
        return read_required()
    with suppress(LabError):  # as a rule the student's notebooks, damaged or not, are not needed
        return read_required(own)
    try:
        return read_required(own, handed_out(folder) or folder)
    except LabError as error:
        return replace(read_required(), problem=text("requirements.default_list", reason=error))


def read_required(path: Path = DEFAULT, course: Path | None = None) -> Required:
    """Names must be those of the course, or of a teacher's notebooks in the folder `course`."""
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise LabError("requirements.file_encoding", path=path) from error
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise LabError("requirements.file_unreadable", path=path, reason=error) from error

    panels: dict[str, dict[str, None]] = {}
    for copies in course_copies(), course_copies(course), course_copies(course, edition=1):
        for (lesson, _), cells in copies.items():
            panels.setdefault(lesson, {}).update((n, None) for c in cells for n in c.panels)
    _table(path, "", content, ("edition", "weights", "notebooks", "points", "by_hand", "aims"))
    weights = dict.fromkeys(PARTS, 0) | _table(path, "weights", content.get("weights"), PARTS)
    for name, weight in weights.items():
        valid = type(weight) in (int, float) and 0 <= weight < math.inf
        if not valid or not any(weights.values()):
            raise LabError("requirements.file_weight", path=path, name=name, value=weight)

    required = Required({}, weights, _typed(path, "edition", content.get("edition", 1), int))
    for question, points in _entries(path, content, "points"):
        required.points[question] = _positive(path, f"points.{question}", points)
    for name, line in _entries(path, content, "by_hand"):
        required.by_hand[name] = _hand_part(path, f"by_hand.{name}", line)
    for name, line in _entries(path, content, "aims"):
        required.aims[name] = _aim(path, f"aims.{name}", line)
    notebooks = _table(path, "notebooks.08_lab_report", content.get("notebooks") or None, panels)
    for lesson, lines in notebooks.items():
        _table(path, f"notebooks.{lesson}", lines, [*panels[lesson], SKIP_OPTIONAL])
        if _typed(path, SKIP_OPTIONAL, lines.pop(SKIP_OPTIONAL, False), bool):
            required.skip_optional.add(lesson)
        required.needs[lesson] = {k: _need(path, k, v, panels[lesson]) for k, v in lines.items()}
    return required


def _entries(path: Path, content: dict[str, Any], name: str) -> list[tuple[str, Any]]:
    """The lines of an optional table whose keys the teacher chooses."""
    table = content.get(name, {})
    return list(_table(path, name, table, table).items())


def _positive(path: Path, name: str, value: Any) -> float:
    if type(value) not in (int, float) or not 0 < value < math.inf:
        raise LabError("requirements.file_positive", path=path, name=name, value=value)
    return value


def _hand_part(path: Path, name: str, line: object) -> HandPart:
    given = {"weight": 0} | _table(path, name, line, ("weight", "points"))
    return HandPart(**{key: _positive(path, f"{name}.{key}", given[key]) for key in given})


def _aim(path: Path, name: str, line: object) -> Aim:
    """The title is one text, or a table with a text for each language."""
    given = _table(path, name, line, ("title", "parts"))
    title = given.get("title", "")
    if isinstance(title, dict):
        titles = _table(path, f"{name}.title", title, LANGUAGES)
        title = titles.get(language()) or next(iter(titles.values()), "")
    parts = _typed(path, f"{name}.parts", given.get("parts"), list)
    names = [_typed(path, f"{name}.parts", part, str) for part in parts]
    return Aim(_typed(path, f"{name}.title", title, str), names)


def _need(path: Path, panel: str, line: object, panels: Collection[str]) -> Need:
    """A bare number asks for any records; a table asks for finished ones, and says of what."""
    given = line if isinstance(line, dict) else {"records": line, "finished": False}
    defaults: dict[str, Any] = vars(Need(finished=True)) | {"prescribed": False}
    need: dict[str, Any] = defaults | _table(path, panel, given, defaults)
    if type(need["records"]) is not int or need["records"] < 0:
        raise LabError("requirements.file_count", path=path, name=panel, value=need["records"])
    for key, default in defaults.items():
        _typed(path, f"{panel}.{key}", need[key], type(default))
    for key, known in (("vary", KNOBS), ("sweep", KNOBS), ("same_start", panels)):
        if need[key]:
            _table(path, panel, {need[key]: None}, known)
    try:
        wanted = vars(HANDOUT.replace(**need["settings"]))
    except LabError as error:
        raise LabError("requirements.file_settings", path=path, name=panel, reason=error) from error
    free = {"seed", need["vary"], need["sweep"]}
    names = need["settings"].keys() | (wanted.keys() - free if need.pop("prescribed") else set())
    need["settings"] = {name: value for name, value in wanted.items() if name in names}
    return Need(**need)


def _table(path: Path, name: str, value: object, keys: Collection[str]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise LabError("requirements.file_table", path=path, name=name)
    for key in value:
        if key not in keys:
            raise LabError("requirements.file_name", path=path, name=key, known=listed(keys, 30))
    return value


def _typed(path: Path, name: str, value: Any, kind: type) -> Any:
    if type(value) is not kind:
        facts = {"path": path, "name": name, "value": value, "example": EXAMPLES[kind]}
        raise LabError("requirements.file_value", **facts)
    return value


def required_for(folder: Path, edition: int) -> Required:
    """As `required_in`, for a notebook of that edition, and from memory until the file changes."""
    own = folder / DEFAULT.name
    return _remembered(folder, own.stat().st_mtime_ns if own.is_file() else 0, edition, language())


@lru_cache(maxsize=4)
def _remembered(folder: Path, changed: int, edition: int, lang: str) -> Required:
    return required_in(folder).for_edition(edition)


def missing(work: Work, required: Required) -> list[Task]:
    """All that is still to do, in the order of the notebook."""
    required = required.for_edition(work.edition)
    covers = [cell for cell in work.cells if cell.role == Role.SETUP]
    setup = "".join(cell.source for cell in covers)
    asked = [key for key in ("department", "group", "date") if re.search(rf"\b{key} *=", setup)]
    tasks = []
    if blank := [key for key in ("name", "number", *asked) if not getattr(work.student, key)]:
        fields = listed(text(f"export.cover_{key}") for key in blank)
        what = text("requirements.blank", fields=fields)
        tasks.append(Task(text("requirements.cover"), what, covers[0].id if covers else ""))
    # A lesson that the teacher does not ask for is complete with one record of each panel.
    usual = {panel: Need() for panel in work.panels if panel not in work.optional_panels}
    needs = required.needs.get(work.lesson, usual)
    return tasks + _undone(work, needs, required.exercises(work), required.questions(work))


def optional_left(work: Work, required: Required) -> list[Task]:
    """The same for the optional work that is not asked for."""
    asked = required.needs.get(work.lesson, {})
    needs = {p: Need() for p in work.optional_panels if p not in asked}
    exercises = [e for e in work.exercises if e not in required.exercises(work)]
    questions = [q for q in work.questions if q not in required.questions(work)]
    return _undone(work, needs, exercises, questions)


def _undone(
    work: Work, needs: dict[str, Need], exercises: list[Attempt], questions: list[Question]
) -> list[Task]:
    todo: list[tuple[str, int | None, str]] = []  # the section, the cell's index, and what to do
    for exercise in exercises:
        if exercise.status != Status.PASSED:
            untouched = exercise.source and not exercise.edited
            status = Status.UNDONE if untouched else exercise.status
            line = text(f"requirements.exercise_{status}", name=exercise.name)
            todo.append((exercise.section, exercise.program.home, line))
    homes = {panel: cell.index for cell in work.cells for panel in cell.panels}
    for panel in needs:
        if lines := measure(needs, panel, work.logbook.records()).lines:
            line = _in_panel(work, panel, " ".join(lines))
            todo.append((work.panels.get(panel, ""), homes.get(panel), line))
    for question in questions:
        if not question.answer:
            key = "requirements.unanswered" if question.present else "requirements.question_absent"
            todo.append((question.section, question.index, text(key, number=question.number)))

    def place(item: tuple[str, int | None, str]) -> tuple[list[int], int]:
        section, index, _ = item
        return [int(n) for n in re.findall(r"\d{1,6}", section.split(" ")[0])], index or 0

    ids = {index: dig(cell, "id", kind=str) for index, cell in enumerate(work.notebook["cells"])}
    return [
        Task(section, line, "" if index is None else ids[index])
        for section, index, line in sorted(todo, key=place)
    ]


def _in_panel(work: Work, panel: str, lack: str) -> str:
    """A student never sees a panel's name, so it goes by its place in its section."""
    in_order = dict.fromkeys(name for cell in work.original + work.cells for name in cell.panels)
    neighbours = [name for name in in_order if work.panels[name] == work.panels.get(panel)]
    if len(neighbours) < 2:
        return text("requirements.in_the_panel", what=lack)
    return text("requirements.in_panel", place=neighbours.index(panel) + 1, what=lack)
