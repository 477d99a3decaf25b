"""Entries to and from JSON. A file may be damaged or edited, so reading checks every type."""

import re
import tomllib
from dataclasses import asdict, is_dataclass, replace
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from labkit.messages import LANGUAGES, LabError
from labkit.storage.record import FORMAT, Note, Record

Entry = Record | Note
NOTE_VALUES: dict[str, Any] = {
    "removed": int,
    "sliders": dict[str, list[Any]],
    "overlay": list[str],
    "data": dict[str, Any],
    "declined": list[str],
    "verdict": dict[str, str],
    "prediction": str,
}
NOTE_FORMATS = {"declined": 3, "verdict": 3, "prediction": 3}  # the others are of format 1
COLUMNS = ("shown", "results")  # saved as pairs, since Jupyter sorts the keys of an object
_fields = cache(get_type_hints)


def to_json(entry: Entry) -> dict[str, Any]:
    """An entry as it is saved. A record keeps the format that it was made in."""
    saved: dict[str, Any] = {"kind": "record"} | asdict(entry)
    saved.setdefault("format", NOTE_FORMATS.get(saved["kind"], 1))
    saved.pop("letter", None)
    if saved["format"] < 3:
        saved.pop("student", None)
        saved.pop("signs", None)
    for name in COLUMNS:
        if name in saved:
            saved[name] = [[heading, value] for heading, value in saved[name].items()]
    return saved


def from_json(saved: Any) -> Entry:
    """The record or note that was saved. A damaged one, or a newer format, raises LabError."""
    try:
        if saved["format"] not in range(1, FORMAT + 1):
            raise LabError("records.newer_format", found=saved["format"], known=FORMAT)
        saved = saved | {name: dict(saved[name]) for name in COLUMNS if name in saved}
        entry: Entry = _typed(saved, Record if saved["kind"] == "record" else Note)
        if not re.fullmatch(r"[A-Za-z0-9+/=]*", entry.figure):
            raise ValueError("figure")
        if isinstance(entry, Note):
            _typed(entry.value, NOTE_VALUES[entry.kind])
        elif entry.lang not in LANGUAGES:
            raise ValueError("lang")
        elif entry.format == 1 or not entry.keys:
            entry = replace(entry, keys=_format_1_keys(entry))
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise LabError("records.damaged_entry", reason=repr(error)[:80]) from error
    return entry


def _format_1_keys(record: Record) -> dict[str, str]:
    """The message key for each heading and value in an old record.

    Format 1 saved only words, so their keys come from a table of that version's wording.
    """
    tables = _format_1_wording()
    own = [*tables["every"].items(), *tables.get(record.experiment, {}).items()]
    used = {words for pair in [*record.shown.items(), *record.results.items()] for words in pair}
    return {words: key for key, wordings in own for words in wordings if words in used}


@cache
def _format_1_wording() -> dict[str, dict[str, list[str]]]:
    """The table in format_1.toml: experiment → message key → the wordings that it had."""
    return tomllib.loads(Path(__file__).with_name("format_1.toml").read_text(encoding="utf-8"))


def _typed(value: Any, hint: Any) -> Any:
    """The value as the type that `hint` names, or a TypeError."""
    origin, inner = get_origin(hint) or hint, get_args(hint)
    if hint is Any:
        return value
    if origin is UnionType:  # all unions here are `something | None`
        return None if value is None else _typed(value, inner[0])
    if is_dataclass(hint) and isinstance(value, dict):
        fields = _fields(origin).items()
        return origin(**{name: _typed(value[name], t) for name, t in fields if name in value})
    if hint is float and isinstance(value, int):
        return float(value)
    if not isinstance(value, origin):
        raise TypeError(f"{type(value).__name__} in place of {origin.__name__}")
    if origin is list:
        return [_typed(item, inner[0]) for item in value]
    if origin is dict:
        return {key: _typed(item, inner[1]) for key, item in value.items()}
    return value
