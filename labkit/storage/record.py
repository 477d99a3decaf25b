"""The saved format: the entries that a notebook and its journal hold. See docs/records.md."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from labkit.datasets.arrays import pack
from labkit.storage.ipynb import dig
from labkit.storage.student import STUDENT_SEEDS, seed_of
from labkit.training.run import Run
from labkit.training.settings import Settings
from labkit.training.stop import Stop

FORMAT = 3
CURVE_POINTS = 150
FIRST_EPOCHS = 3  # few enough that every honest machine computes the same errors
# The experiments of `lk.explore`, `lk.explore_sweep` and `lk.explore_modes`.
SINGLE, SPREAD, SWEEP, MODES = VIEWS = ("training_view", "spread_view", "sweep_view", "modes_view")


@dataclass(frozen=True)
class Table:
    caption: str
    header: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Picture:
    caption: str
    png: str  # base64
    entry: str = ""  # the id of the entry whose figure this is


@dataclass(frozen=True)
class Curve:
    """The line that a record adds to its panel's overlay, such as the error against the epoch."""

    x: list[float]
    y: list[float]
    x_label: str
    y_label: str
    log: bool = False  # on both axes

    def __post_init__(self) -> None:
        # JSON has no NaN, and a curve needs no more than five digits.
        points = [(x, y) for x, y in zip(self.x, self.y, strict=True) if math.isfinite(y)]
        object.__setattr__(self, "x", [float(x) for x, _ in points])
        object.__setattr__(self, "y", [float(f"{y:.5g}") for _, y in points])


class Column(NamedTuple):
    """A setting or a result of a record, as a table shows it."""

    heading: str
    text: str
    meaning: str  # the key of a value in words, such as "batch"; otherwise the text itself


@dataclass(frozen=True)
class Record:
    """What a press of Record saves: a panel's settings, results and figure.

    Its text is plain, in the language of its notebook.
    """

    id: str
    time: float
    panel: str
    number: int  # within its panel, never used again there
    title: str
    experiment: str
    values: dict[str, Any]  # knob name → value
    shown: dict[str, str]  # the values again, as heading → text
    results: dict[str, str]
    description: str
    figure: str = field(repr=False)  # a PNG, in base64
    lang: str = "en"
    student: str | None = None  # the number on the cover when it was made; None before format 3
    preset: str = ""  # set where the values are those of a preset
    appendix: bool = False  # the report's appendix lists its final weights
    stopped: bool = False  # by the student: it has no results, and `description` says how far
    working: list[str] = field(default_factory=list, repr=False)
    curve: Curve | None = field(default=None, repr=False)
    details: Table | None = field(default=None, repr=False)
    runs: list[dict[str, Any]] = field(default_factory=list, repr=False)
    signs: list[str] = field(default_factory=list, repr=False)  # what it shows: see training.signs
    keys: dict[str, str] = field(default_factory=dict, repr=False)  # words in a column → their key
    format: int = field(default=FORMAT, repr=False)
    letter: str = field(default="", repr=False, compare=False)  # from its logbook; never saved

    @property
    def name(self) -> str:
        """The record's number as text. Two records 2 from merged copies are 2a and 2b."""
        return f"{self.number}{self.letter}"

    def key(self, words: str) -> str:
        """What a heading or a value stands for, however it is worded. A symbol is its own key."""
        return self.keys.get(words, words)

    def by_key(self, columns: dict[str, str]) -> dict[str, Column]:
        """The record's `shown` or `results`, under keys that outlast a rewording."""
        return {self.key(h): Column(h, value, self.key(value)) for h, value in columns.items()}

    def made_under(self, number: str) -> bool:
        """Whether the cover had that student number when the record was made.

        An older record has only its seeds to say so. With no student's seed, it fits any number.
        """
        if self.student is not None:
            return self.student == number
        seeds = [dig(run, "settings", "seed", kind=int) for run in self.runs[:1]]
        seeds.append(dig(self.values, "seed", kind=int))
        personal = [seed - seed % 100 for seed in seeds if seed in STUDENT_SEEDS]
        return not personal or seed_of(number) in personal

    @property
    def finished(self) -> bool:
        """Whether the record's work ran to its end, and was neither stopped nor interrupted."""
        return not self.stopped and all(run.get("stop") != Stop.INTERRUPTED for run in self.runs)

    @property
    def settings(self) -> Settings | None:
        """The settings of the record's first run, or None where the panel trains no network."""
        return Settings.from_json(self.runs[0]["settings"]) if self.runs else None


@dataclass(frozen=True)
class Note:
    """An entry that is not a record. Of two with the same id, the later one counts.

    kind        value
    "removed"   the record's number; the note takes the record's id, and always wins over it
    "sliders"   knob name → [the cell's default, the slider's value]
    "overlay"   the ids of the records whose curves `figure` shows
    "data"      Dataset.to_json(); the id is "data-" and the digest
    "declined"  the ids of the records that were offered to this file, and not wanted
    "prediction" what the student expected of the panel's trial, before they saw it
    "verdict"   a check's status and message, and the code's digest; `panel` names the exercise
    """

    id: str
    time: float
    panel: str
    kind: str
    value: Any
    figure: str = ""


def save_run(run: Run) -> dict[str, Any]:
    """A run as a record keeps it.

    That is enough to compute E and the error count again, and to replay the first epochs.
    """
    return {
        "settings": run.settings.to_json(),
        "data": run.data.digest,
        "data_name": run.data.name,
        "samples": len(run.data),
        "scaling": [pack(run.scaling.mean), pack(run.scaling.scale)],
        "target_scaling": [pack(run.target_scaling.mean), pack(run.target_scaling.scale)],
        "initial_weights": [pack(w) for w in run.initial_weights],
        "weights": [pack(w) for w in run.weights],
        "first_errors": pack(run.errors[: FIRST_EPOCHS + 1]),
        "epochs": int(run.epochs),
        "stop": run.halted().stop.value,
        "error": repr(float(run.error)),  # as text, since JSON has no NaN
        "wrong": None if run.wrong is None else int(run.wrong),
    }
