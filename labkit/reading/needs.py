"""What a panel's records must be, and how far a student's records meet that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from labkit.messages import LabError, text
from labkit.storage.ipynb import dig
from labkit.storage.record import Record
from labkit.training.settings import KNOBS
from labkit.training.signs import RUN_SIGNS

SWEPT_VALUES = 3  # fewer show no trend
SIGNS = (*RUN_SIGNS, "fewest", "prediction", "cure1", "cure2", "cure3")  # that a need may ask for


@dataclass(frozen=True)
class Need:
    """What one panel's records must be: its line in required.toml. See docs/requirements.md."""

    records: int = 1
    finished: bool = False
    data: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    vary: str = ""  # the records must differ in this setting, and in no other
    sweep: str = ""
    seeds: int = 0
    same_start: str = ""  # the panel from whose initial weights it must start
    shows: Sequence[str] = ()  # each of these signs must be on one of the records


@dataclass(frozen=True)
class Standing:
    """How many of the records that a panel needs the student has made."""

    have: int  # never more than `need`
    need: int
    lines: list[str]  # what is missing, in words; none once the need is met

    @property
    def share(self) -> float:
        """The share of the required records that have been made, from 0 to 1."""
        return self.have / self.need if self.need else 0


def measure(needs: Mapping[str, Need], panel: str, records: Sequence[Record]) -> Standing:
    """How far the records meet one panel's need.

    `needs` and `records` are those of the whole notebook, since one panel may name another.
    """
    need = needs.get(panel, Need(0))
    own = [record for record in records if record.panel == panel]
    faults = faults_in(needs, panel, records)
    good = [record for record in own if not faults[record.id]]
    if need.vary:
        series = _longest_series(good, need.vary)
        faults |= {r.id: _not_held(r, series[0], need.vary) for r in good if r not in series}
        have = _different(series, need.vary)
        count = text("requirements.values", factor=_name(need.vary), count=have, least=need.records)
    else:
        have, count = _count_records(need, good)
    if have >= need.records:
        return Standing(need.records, need.records, [])
    reasons = [
        text("requirements.not_counted", number=record.name, reason=faults[record.id])
        for record in own
        if faults[record.id]
    ]
    return Standing(have, need.records, [count, *reasons[-2:]])


def _count_records(need: Need, good: Sequence[Record]) -> tuple[int, str]:
    """How many records count towards a need that varies no setting, and a sentence that says so.

    Each sign counts as one record. Any records that are needed beyond those may be plain.
    """
    unfound = [sign for sign in need.shows if not _is_shown(sign, good)]
    signs_found = len(need.shows) - len(unfound)
    plain_needed = need.records - len(need.shows)
    plain_made = max(len(good) - signs_found, 0)
    have = signs_found + min(plain_needed, plain_made)
    sentence = text("requirements.records", count=have, least=need.records)
    if unfound:
        wanted = (text(f"requirements.find_{sign}") for sign in unfound)
        sentence += " " + text("requirements.to_find", what=text("records.semicolon").join(wanted))
    return have, sentence


def _is_shown(sign: str, records: Sequence[Record]) -> bool:
    """Whether the records show that sign, which is one of SIGNS."""
    if sign == "fewest":
        return _show_fewest_nodes(records)
    return any(sign in record.signs for record in records)


def _show_fewest_nodes(records: Sequence[Record]) -> bool:
    """Whether one network reached the goal, and the same with one hidden node fewer missed it."""
    trained = [record for record in records if _settings(record)]
    reached = [record for record in trained if "reached" in record.signs]
    missed = [record for record in trained if "missed" in record.signs]
    return any(
        _nodes(enough) == _nodes(smaller) + 1
        and _held(enough, "hidden") == _held(smaller, "hidden")
        for enough in reached
        for smaller in missed
    )


def _nodes(record: Record) -> int:
    """The number of hidden nodes in the record's network."""
    return sum(_settings(record)["hidden"])


def faults_in(needs: Mapping[str, Need], panel: str, records: Sequence[Record]) -> dict[str, str]:
    """For each record of the panel, by its id: why it does not count, or "" if it does."""
    need = needs.get(panel, Need(0))
    starts = [
        record.runs[0].get("initial_weights")
        for record in records
        if record.panel == need.same_start and record.runs
        if not _fault(record, needs.get(need.same_start, Need()))
    ]
    return {record.id: _fault(record, need, starts) for record in records if record.panel == panel}


def _fault(record: Record, need: Need, starts: Sequence[Any] | None = None) -> str:
    """Why the record does not count, or "" if it does.

    `starts` are the initial weights that `need.same_start` allows. With None, any are allowed.
    """
    if record.stopped or (need.finished and not record.finished):
        return text("requirements.stopped")
    asks_for_run = need.data or need.settings or need.vary or need.sweep or need.same_start
    if asks_for_run and not _settings(record):
        return text("requirements.no_run")
    if record.finished and not (record.results or record.runs):
        return text("requirements.no_result")
    if need.data and _stem(record.runs[0].get("data_name")) != _stem(need.data):
        return text("requirements.other_data", data=need.data)
    for name, wanted in need.settings.items():
        found = _settings(record).get(name)
        if found != wanted:
            values = {"found": KNOBS[name].show(found), "wanted": KNOBS[name].show(wanted)}
            return text("requirements.other_setting", setting=_name(name), **values)
    if need.sweep and _different([record], need.sweep) < SWEPT_VALUES:
        return text("requirements.short_sweep", factor=_name(need.sweep), least=SWEPT_VALUES)
    seeds = record.values.get("seeds")
    if need.seeds and not (isinstance(seeds, int) and seeds >= need.seeds):
        return text("requirements.few_seeds", least=need.seeds)
    if not need.same_start or starts is None:
        return ""
    if record.runs[0].get("initial_weights") not in starts:
        return text("requirements.other_start")
    return ""


def _settings(record: Record) -> dict[str, Any]:
    """The settings of the record's first run, by name; none if it has no run, or is damaged."""
    try:
        return vars(record.settings) if record.settings else {}
    except (LabError, KeyError):
        return {}


def _stem(name: object) -> str:
    """A data set's name without its suffix, so that a teacher's table1.csv counts as table1."""
    return PurePath(str(name)).stem


def _different(records: Sequence[Record], factor: str) -> int:
    """How many different values the setting `factor` takes in the records' runs."""
    runs = (run for record in records for run in record.runs)
    return len({repr(dig(run, "settings").get(factor)) for run in runs})


def _held(record: Record, factor: str) -> dict[str, Any]:
    """What must stay the same while `factor` varies: the record's other settings, and its data."""
    return _settings(record) | {factor: None, "data": record.runs[0].get("data")}


def _longest_series(records: Sequence[Record], factor: str) -> list[Record]:
    """The records that agree in all but the factor, and have the most values of it."""
    series: dict[str, list[Record]] = {}
    for record in records:
        series.setdefault(repr(_held(record, factor)), []).append(record)
    return max(series.values(), key=lambda each: _different(each, factor), default=[])


def _not_held(record: Record, other: Record, factor: str) -> str:
    """The sentence that names the settings, beside `factor`, in which two records differ."""
    ours, theirs = _held(record, factor), _held(other, factor)
    names = text("common.comma").join(_name(key) for key in ours if ours[key] != theirs[key])
    return text("requirements.not_held", other=other.name, settings=names)


def _name(setting: str) -> str:
    """The label that a student sees for a setting, or for the data set."""
    return text(KNOBS[setting].label if setting in KNOBS else "views.data")
