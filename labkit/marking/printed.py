"""Does the table that a record prints agree with the run that it saved?

Numbers are compared, and not their spelling, which may differ between versions of labkit.
"""

import math
import re
from collections.abc import Callable, Iterator

from labkit.messages import text
from labkit.notebook.records.record import Record
from labkit.training.run import Run
from labkit.training.settings import KNOBS

# The panels whose columns are known to be those of their runs, which start from the seed.
SINGLE, SWEEP, MODES = VIEWS = ("training_view", "sweep_view", "modes_view")
STOPS = ("epsilon", "max_epochs", "diverged", "interrupted")

Edit = tuple[str, str, str]  # a heading, the text under it, and what the run gives


def edits(record: Record, run: Run, counts: range) -> Iterator[Edit]:
    """In the record's language. `counts` are the error counts that its weights can give."""
    for name, value in vars(run.settings).items():
        knob = KNOBS[name]
        heading, true = text(knob.label), knob.show(value)
        said = record.shown.get(heading, true)
        if record.experiment == SWEEP:  # one of its settings is a list
            fits = name == "seed" or set(_figures(true)) <= set(_figures(said))
        else:
            fits = _figures(said) == _figures(true)
        if not fits or (said != true and said in map(knob.show, knob.choices)):
            yield heading, said, true
    yield from _sweep(record) if record.experiment == SWEEP else _results(record, run, counts)


def _sweep(record: Record) -> Iterator[Edit]:
    """Only some of its runs are saved, which sets bounds."""
    if said := record.results.get(heading := text("views.reached")):
        reached, total = _figures(said)
        stops = [saved["stop"] == "epsilon" for saved in record.runs]
        if not stops.count(True) <= reached <= (most := total - stops.count(False)):
            yield heading, said, f"{stops.count(True)}–{most:g}"


def _results(record: Record, run: Run, counts: range) -> Iterator[Edit]:
    n, stop = len(run.data), text(f"views.stop_{run.stop}")
    other_stops = {text(f"views.stop_{reason}") for reason in STOPS} - {stop}
    truths: dict[str, tuple[str, Callable[[str], bool]]] = {
        "views.network": (run.notation, lambda said: _figures(said) == list(run.layers)),
        "views.stopped": (stop, lambda said: said not in other_stops),
        "views.epochs": (str(run.epochs), lambda said: _figures(said) == [run.epochs]),
        "views.final_error": (f"{run.error:.3g}", lambda said: _shows(said, run.error)),
        "views.wrong": (f"{run.wrong}/{n}", lambda said: _shows_count(said, counts, n)),
    }
    for key, (true, fits) in truths.items():
        heading = text(key)
        if record.experiment == MODES:
            mode = KNOBS["mode"].show(run.settings.mode)
            heading = text("views.mode_column", mode=mode, heading=heading)
        if heading in record.results and not fits(record.results[heading]):
            yield heading, record.results[heading], true


def _figures(words: str) -> list[float]:
    plain = re.sub(r"(?<=\d),(?=\d{3}\b)", "", words).replace("−", "-")
    return [float(n) for n in re.findall(r"\d+(?:\.\d+)?(?:e[-+]?\d+)?", plain)]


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
