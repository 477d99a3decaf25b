"""Does the table that a record prints agree with the run that it saved?

Numbers and keys are compared, never spelling, which may differ between versions of labkit.
"""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any

from labkit.messages import text
from labkit.messages.numbers import read_number
from labkit.storage.record import MODES, SWEEP, VIEWS, Column, Record
from labkit.training.knob import Knob
from labkit.training.run import Run
from labkit.training.settings import KNOBS
from labkit.training.stop import Stop

UNSEEN = "unseen"
TABLES = (*VIEWS, "own_network", UNSEEN)  # the experiments whose columns are those of their runs
STOPS: dict[Stop, str] = {stop: f"views.stop_{stop}" for stop in Stop if stop != Stop.RUNNING}
YES_OR_NO = {True: "common.yes", False: "common.no"}
ALWAYS_PRINTED = ("views.epochs", "views.final_error", "views.wrong", "report.training_rate")

Edit = tuple[str, str, str]  # a heading, the text under it, and what the run gives


def edits(record: Record, run: Run, counts: range) -> Iterator[Edit]:
    """In the record's language. `counts` are the error counts that its weights can give."""
    shown = record.by_key(record.shown)
    for name, value in vars(run.settings).items():
        knob = KNOBS[name]
        if (said := shown.get(knob.label)) and not _setting_fits(record, said, knob, value):
            yield said.heading, said.text, knob.show(value)
    yield from _sweep(record) if record.experiment == SWEEP else _results(record, run, counts)


def _setting_fits(record: Record, said: Column, knob: Knob, value: Any) -> bool:
    sweeps = record.experiment == SWEEP  # one of its settings is then a list
    if choices := YES_OR_NO if isinstance(value, bool) else knob.choices:
        is_list = sweeps and said.meaning not in choices.values()
        return is_list or _means(said, choices, value)
    true, figures = _figures(knob.show(value)), _figures(said.text)
    return (knob.name == "seed" or set(true) <= set(figures)) if sweeps else figures == true


def _means(said: Column, choices: Any, value: Any) -> bool:
    """It has the key of that choice, and not the words of another."""
    others = {text(key) for key in choices.values()} - {text(choices[value])}
    return said.meaning == choices[value] and said.text not in others


def _sweep(record: Record) -> Iterator[Edit]:
    """Only some of its runs are saved, which sets bounds."""
    if said := record.by_key(record.results).get("views.reached"):
        reached, total = _figures(said.text)
        stops = [saved["stop"] == Stop.EPSILON for saved in record.runs]
        if not stops.count(True) <= reached <= (most := total - stops.count(False)):
            yield said.heading, said.text, f"{stops.count(True)}–{most:g}"


def _results(record: Record, run: Run, counts: range) -> Iterator[Edit]:
    n, results = len(run.data), record.by_key(record.results)
    truths: dict[str, tuple[str, Callable[[Column], bool]]] = {
        "views.network": (run.notation, lambda said: _figures(said.text) == list(run.layers)),
        "views.stopped": (text(STOPS[run.stop]), lambda said: _means(said, STOPS, run.stop)),
        "views.epochs": (str(run.epochs), lambda said: _figures(said.text) == [run.epochs]),
        "views.final_error": (f"{run.error:.3g}", lambda said: _shows(said.text, run.error)),
        "views.wrong": (f"{run.wrong}/{n}", lambda said: _shows_count(said.text, counts, n)),
    }
    if record.experiment == UNSEEN:  # the runs that each left a sample out are not saved
        rate = {"report.training_rate": truths["views.wrong"]}
        truths = {"views.network": truths["views.network"]} | rate
    elif run.wrong is None:
        del truths["views.wrong"]
    mode = KNOBS["mode"].choices[run.settings.mode]
    for key, (true, fits) in truths.items():
        said = results.get(f"views.mode_column {mode} {key}" if record.experiment == MODES else key)
        if said and not fits(said):
            yield said.heading, said.text, true
        elif not said and key in ALWAYS_PRINTED and not record.stopped:
            yield text(key), "–", true  # or a changed heading would hide a changed number


def _figures(words: str) -> list[float]:
    plain = re.sub(r"(?<=\d),(?=\d{3}\b)", "", words)
    return list(map(read_number, re.findall(r"\d+(?:\.\d+)?(?:e[-−+]?\d+)?", plain)))


def _shows(said: str, error: float) -> bool:
    """To the three digits that a table prints."""
    close = [math.isclose(figure, error, rel_tol=0.0051) for figure in _figures(said)]
    return close == [True] or not math.isfinite(error)


def _shows_count(said: str, counts: range, n: int) -> bool:
    """As in "1/30 = 3.3%", or either half of it."""
    *count, rate = _figures(said) if "%" in said else [*_figures(said), None]
    return any(
        count in ([], [k], [k, n]) and (rate is None or abs(rate - 100 * k / n) < 0.51)
        for k in counts
    )
