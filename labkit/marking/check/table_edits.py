"""Does the table that a record prints agree with the run that it saved?

Numbers and keys are compared, never spelling, which may differ between versions of labkit.
"""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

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


class Edit(NamedTuple):
    """A cell of a record's table that disagrees with the saved run."""

    heading: str
    said: str  # the text under the heading
    true: str  # what the run gives


class _Truth(NamedTuple):
    """What a run gives for one column of results, and the test of whether a table says that."""

    words: str
    fits: Callable[[Column], bool]


def edits(record: Record, run: Run, counts: range) -> Iterator[Edit]:
    """The cells of the record's table that disagree with the run.

    Call this while speaking the record's language. `counts` are the numbers of misclassified
    samples that the run's weights can give.
    """
    shown = record.by_key(record.shown)
    for name, value in vars(run.settings).items():
        knob = KNOBS[name]
        said = shown.get(knob.label)
        if said and not _setting_fits(record, said, knob, value):
            yield Edit(said.heading, said.text, knob.show(value))
    if record.experiment == SWEEP:
        yield from _sweep(record)
    else:
        yield from _results(record, run, counts)


def _setting_fits(record: Record, said: Column, knob: Knob, value: Any) -> bool:
    """Does the table's column show the value that the run had for that setting?"""
    is_sweep = record.experiment == SWEEP  # one of its settings is then a list
    choices = YES_OR_NO if isinstance(value, bool) else knob.choices
    if choices:
        is_list = is_sweep and said.meaning not in choices.values()
        return is_list or _means(said, choices, value)
    true, figures = _figures(knob.show(value)), _figures(said.text)
    if is_sweep:
        return knob.name == "seed" or set(true) <= set(figures)
    return figures == true


def _means(said: Column, choices: Any, value: Any) -> bool:
    """Does the column have the key of the choice `value`, and not the words of another choice?"""
    others = {text(key) for key in choices.values()} - {text(choices[value])}
    return said.meaning == choices[value] and said.text not in others


def _sweep(record: Record) -> Iterator[Edit]:
    """Check a sweep's count of runs that reached ε against the few runs that its record saved."""
    if said := record.by_key(record.results).get("views.reached"):
        reached, total = _figures(said.text)
        successes = [saved["stop"] == Stop.EPSILON for saved in record.runs]
        least = successes.count(True)
        most = total - successes.count(False)
        if not least <= reached <= most:
            yield Edit(said.heading, said.text, f"{least}–{most:g}")


def _results(record: Record, run: Run, counts: range) -> Iterator[Edit]:
    """The results in the record's table that differ from the run's, or are missing."""
    results = record.by_key(record.results)
    mode = KNOBS["mode"].choices[run.settings.mode]
    for key, truth in _truths(record, run, counts).items():
        column = f"views.mode_column {mode} {key}" if record.experiment == MODES else key
        said = results.get(column)
        if said and not truth.fits(said):
            yield Edit(said.heading, said.text, truth.words)
        elif not said and key in ALWAYS_PRINTED and not record.stopped:
            yield Edit(text(key), "–", truth.words)  # or a changed heading would hide an edit


def _truths(record: Record, run: Run, counts: range) -> dict[str, _Truth]:
    """What the record's table should say of the run, by the message key of each heading."""
    n = len(run.data)
    network = _Truth(run.notation, lambda said: _figures(said.text) == list(run.layers))
    stopped = _Truth(text(STOPS[run.stop]), lambda said: _means(said, STOPS, run.stop))
    epochs = _Truth(str(run.epochs), lambda said: _figures(said.text) == [run.epochs])
    error = _Truth(f"{run.error:.3g}", lambda said: _shows(said.text, run.error))
    wrong = _Truth(f"{run.wrong}/{n}", lambda said: _shows_count(said.text, counts, n))
    if record.experiment == UNSEEN:  # the runs that each left a sample out are not saved
        return {"views.network": network, "report.training_rate": wrong}
    truths = {
        "views.network": network,
        "views.stopped": stopped,
        "views.epochs": epochs,
        "views.final_error": error,
    }
    if run.wrong is not None:
        truths["views.wrong"] = wrong
    return truths


def _figures(words: str) -> list[float]:
    """The numbers in a text, without their signs."""
    plain = re.sub(r"(?<=\d),(?=\d{3}\b)", "", words)
    return list(map(read_number, re.findall(r"\d+(?:\.\d+)?(?:e[-−+]?\d+)?", plain)))


def _shows(said: str, error: float) -> bool:
    """Is the text just that error, to the three digits that a table prints?"""
    close = [math.isclose(figure, error, rel_tol=0.0051) for figure in _figures(said)]
    return close == [True] or not math.isfinite(error)


def _shows_count(said: str, counts: range, n: int) -> bool:
    """Does the text give one of `counts` out of `n`, as in "1/30 = 3.3%" or either half of that?"""
    fraction, percent = _figures(said), None
    if "%" in said:
        *fraction, percent = fraction
    return any(
        fraction in ([], [k], [k, n]) and (percent is None or abs(percent - 100 * k / n) < 0.51)
        for k in counts
    )
