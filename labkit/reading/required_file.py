"""Finding and reading required.toml. See docs/requirements.md."""

import keyword
import math
import tomllib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from labkit.messages import LANGUAGES, LabError, language, text
from labkit.messages.wording import listed
from labkit.reading.cells import cells_of
from labkit.reading.cover_design import CoverDesign, argument_for
from labkit.reading.needs import SIGNS, Need
from labkit.reading.required import PARTS, Aim, HandPart, Required
from labkit.reading.versions import (
    HANDED_OUT,
    LABKITS_COURSE,
    REQUIRED,
    UNNUMBERED,
    declared,
    handed_out,
    labkits_edition,
    originals,
)
from labkit.storage.ipynb import Json
from labkit.storage.student import SETUP_ARGUMENTS
from labkit.training.settings import HANDOUT, KNOBS, Settings

DEFAULT = LABKITS_COURSE / REQUIRED
TABLES = ("edition", "weights", "prescribed", "cover", "notebooks", "points", "by_hand", "aims")
SKIP_OPTIONAL = "skip_optional"  # among a notebook's panels
MOST_FIELDS = 6  # that a school adds to the cover; more would not fit on its page
EXAMPLES = {bool: "true", int: "3", str: '"eta"', dict: '{ mode = "batch" }', list: '["answers"]'}


def required_in(folder: Path) -> Required:
    """The requirements in the folder's own required.toml, or else those of its course.

    A fault in the file stops no hand-in: the course's list is used, and `problem` says why.
    """
    own = folder / REQUIRED
    if not own.is_file():
        return _as_handed_out(folder)
    with suppress(LabError):  # most lists name only labkit's own lessons and panels
        return read_required(own)
    try:  # the others need the folder's notebooks, of which one may be damaged
        return read_required(own, handed_out(folder) or folder)
    except LabError as error:
        problem = text("requirements.default_list", reason=error)
        return replace(_as_handed_out(folder), problem=problem)


def _as_handed_out(folder: Path) -> Required:
    """The requirements that came with the folder's course, or else labkit's own."""
    with suppress(LabError):
        return read_required(folder / HANDED_OUT / REQUIRED, folder / HANDED_OUT)
    return read_required()


def required_for(folder: Path, edition: int) -> Required:
    """The folder's requirements for a notebook of that edition, cached until the file changes."""
    own = folder / REQUIRED
    changed = own.stat().st_mtime_ns if own.is_file() else 0
    return _remembered(folder.absolute(), changed, edition, language())


@lru_cache(maxsize=4)
def _remembered(folder: Path, changed: int, edition: int, lang: str) -> Required:
    """The cache behind `required_for`. `changed` and `lang` serve only as parts of its key."""
    return for_edition(required_in(folder), edition)


def for_edition(required: Required, edition: int) -> Required:
    """The requirements that apply to a notebook of that edition.

    A notebook of an earlier edition lacks the panels of `required`, so it follows labkit's list
    for its own edition.
    """
    if edition >= required.edition:
        return required
    version = labkits_edition(edition)
    return read_required(version / REQUIRED) if version else required


def read_required(path: Path = DEFAULT, course: Path | None = None) -> Required:
    """Read and check a required.toml. A fault in it raises LabError.

    The lessons and panels that it names must be labkit's, or those of the teacher's `course`.
    """
    content = _table(path, "", _read_toml(path), TABLES)
    weights = _weights(path, content.get("weights"))
    required = Required(
        needs={},
        weights=dict.fromkeys(PARTS, 0) | weights,
        unweighted=[part for part in PARTS if part not in weights],
        edition=_typed(path, "edition", content.get("edition", UNNUMBERED), int),
        prescribed=_prescribed(path, content.get("prescribed", {})),
        cover=_cover(path, content.get("cover", {})),
    )
    for question, points in _entries(path, content, "points"):
        required.points[question] = _positive(path, f"points.{question}", points)
    for name, line in _entries(path, content, "by_hand"):
        required.by_hand[name] = _hand_part(path, f"by_hand.{name}", line)
    for name, line in _entries(path, content, "aims"):
        required.aims[name] = _aim(path, f"aims.{name}", line)
    _add_needs(required, path, content.get("notebooks") or None, course)
    return required


def _read_toml(path: Path) -> dict[str, Any]:
    """The file's tables. Notepad's byte order mark is allowed."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise LabError("requirements.file_encoding", path=path) from error
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise LabError("requirements.file_unreadable", path=path, reason=error) from error


def _add_needs(required: Required, path: Path, table: object, course: Path | None) -> None:
    """Read the table [notebooks] into `required`: for each lesson, what its panels need."""
    notebooks = [original.notebook for original in originals(course)]
    lessons = dict.fromkeys(declared(nb).lesson for nb in notebooks)
    for lesson, lines in _table(path, "notebooks.08_lab_report", table, lessons).items():
        panels = _panels_of(lesson, notebooks)
        _table(path, f"notebooks.{lesson}", lines, [*panels, SKIP_OPTIONAL])
        if _typed(path, SKIP_OPTIONAL, lines.pop(SKIP_OPTIONAL, False), bool):
            required.skip_optional.add(lesson)
        required.needs[lesson] = {
            panel: _need(path, panel, line, panels, required.prescribed)
            for panel, line in lines.items()
        }


def _panels_of(lesson: str, notebooks: list[Json]) -> list[str]:
    """The names of the panels that the lesson has in any of these notebooks, each once."""
    cells = (cell for nb in notebooks if declared(nb).lesson == lesson for cell in cells_of(nb))
    names = (name for cell in cells if cell.kind == "code" for name in cell.panels)
    return list(dict.fromkeys(names))


def _weights(path: Path, table: object) -> dict[str, float]:
    """Read the table [weights]. No weight may be negative, and at least one must be above 0."""
    weights = _table(path, "weights", table, PARTS)
    for name in PARTS:
        weight = weights.get(name, 0)
        valid = type(weight) in (int, float) and 0 <= weight < math.inf
        if not valid or not any(weights.values()):
            raise LabError("requirements.file_weight", path=path, name=name, value=weight)
    return weights


def _prescribed(path: Path, table: object) -> Settings:
    """Read the table [prescribed], taking from the handout whatever it leaves out.

    The table may not set the seed, since each student has seeds of their own.
    """
    changes = _table(path, "prescribed", table, [name for name in KNOBS if name != "seed"])
    return _changed(path, "prescribed", HANDOUT, changes)


def _changed(path: Path, name: str, settings: Settings, changes: dict[str, Any]) -> Settings:
    """The settings with the changes that the file's entry `name` asks for."""
    try:
        return settings.replace(**changes)
    except LabError as error:
        raise LabError("requirements.file_settings", path=path, name=name, reason=error) from error


def _cover(path: Path, table: object) -> CoverDesign:
    """Read the table [cover]."""
    given = dict(_table(path, "cover", table, ("school", "course", "title", "logo", "fields")))
    fields = dict(_entries(path, given, "fields"))
    if len(fields) > MOST_FIELDS:
        raise LabError("requirements.file_fields", path=path, count=len(fields), most=MOST_FIELDS)
    for label, value in fields.items():
        student_fills_in = not _typed(path, label, value, str)
        if student_fills_in and not _is_free_argument(argument_for(label)):
            raise LabError("requirements.file_field", path=path, label=label)
    given.pop("fields", None)
    texts = {name: _words(path, f"cover.{name}", value) for name, value in given.items()}
    return CoverDesign(**texts, fields=fields, folder=path.parent)


def _is_free_argument(name: str) -> bool:
    """Whether `lk.setup` could take a further keyword argument of that name."""
    return name.isidentifier() and not keyword.iskeyword(name) and name not in SETUP_ARGUMENTS


def _words(path: Path, name: str, value: object) -> str:
    """A text from the file. Where it is given in several languages, the present language's."""
    if isinstance(value, dict):
        texts = _table(path, name, value, LANGUAGES)
        value = texts.get(language()) or next(iter(texts.values()), "")
    return _typed(path, name, value, str)


def _entries(path: Path, content: dict[str, Any], name: str) -> list[tuple[str, Any]]:
    """The lines of an optional table whose keys the teacher chooses."""
    table = content.get(name, {})
    return list(_table(path, name, table, table).items())


def _positive(path: Path, name: str, value: Any) -> float:
    """The value of the entry `name`, checked to be a finite number above 0."""
    if type(value) not in (int, float) or not 0 < value < math.inf:
        raise LabError("requirements.file_positive", path=path, name=name, value=value)
    return value


def _hand_part(path: Path, name: str, line: object) -> HandPart:
    """Read a line of the table [by_hand]."""
    given = {"weight": 0} | _table(path, name, line, ("weight", "points"))
    return HandPart(**{key: _positive(path, f"{name}.{key}", given[key]) for key in given})


def _aim(path: Path, name: str, line: object) -> Aim:
    """Read a line of the table [aims]."""
    given = _table(path, name, line, ("title", "parts"))
    parts = _typed(path, f"{name}.parts", given.get("parts"), list)
    names = [_typed(path, f"{name}.parts", part, str) for part in parts]
    return Aim(_words(path, f"{name}.title", given.get("title", "")), names)


def _need(
    path: Path, panel: str, line: object, panels: Collection[str], prescribed: Settings
) -> Need:
    """Read a panel's line in the table [notebooks].

    A bare number asks for any records; a table asks for finished ones, and says of what.
    """
    given = line if isinstance(line, dict) else {"records": line, "finished": False}
    defaults: dict[str, Any] = vars(Need(finished=True)) | {"prescribed": False, "shows": []}
    need: dict[str, Any] = defaults | _table(path, panel, given, defaults)
    if type(need["records"]) is not int or need["records"] < 0:
        raise LabError("requirements.file_count", path=path, name=panel, value=need["records"])
    for key, default in defaults.items():
        _typed(path, f"{panel}.{key}", need[key], type(default))
    for key, known in (("vary", KNOBS), ("sweep", KNOBS), ("same_start", panels)):
        if need[key]:
            _table(path, panel, {need[key]: None}, known)
    shows = [_typed(path, f"{panel}.shows", sign, str) for sign in need["shows"]]
    need["shows"] = tuple(_table(path, f"{panel}.shows", dict.fromkeys(shows), SIGNS))
    need["records"] = max(need["records"], len(need["shows"]))
    if need["shows"] and need["vary"]:
        raise LabError("requirements.file_shows_and_vary", path=path, name=panel)
    wanted = vars(_changed(path, panel, prescribed, need["settings"]))
    free = {"seed", need["vary"], need["sweep"]}
    names = set(need["settings"])
    if need.pop("prescribed"):
        names |= wanted.keys() - free
    need["settings"] = {name: value for name, value in wanted.items() if name in names}
    return Need(**need)


def _table(path: Path, name: str, value: object, keys: Collection[str]) -> dict[str, Any]:
    """The value of the entry `name`, checked to be a table that has no keys but `keys`."""
    if not isinstance(value, dict):
        raise LabError("requirements.file_table", path=path, name=name)
    for key in value:
        if key not in keys:
            raise LabError("requirements.file_name", path=path, name=key, known=listed(keys, 30))
    return value


def _typed(path: Path, name: str, value: Any, kind: type) -> Any:
    """The value of the entry `name`, checked to be of exactly that type."""
    if type(value) is not kind:
        facts = {"path": path, "name": name, "value": value, "example": EXAMPLES[kind]}
        raise LabError("requirements.file_value", **facts)
    return value
