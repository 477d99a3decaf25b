"""One setting at several values, each from many seeds: a single run proves little."""

import math
from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np

from labkit.datasets.dataset import Dataset
from labkit.messages import LabError, text
from labkit.messages.markup import html_table
from labkit.messages.wording import width
from labkit.training import checks
from labkit.training.loops import ready
from labkit.training.parallel import WORKERS, Job, advancing, work_through
from labkit.training.problem import count_weights, layers_for
from labkit.training.progress import finish
from labkit.training.run import Run
from labkit.training.settings import DEFAULTS, KNOBS, Settings, check_name, check_settings
from labkit.training.stop import Stop
from labkit.training.trainer import Training

MAX_RUNS = 5_000
MAX_WORKERS = 64
MAX_KEPT_WEIGHTS = 10_000_000  # in all the runs together


def epochs_counted(run: Run) -> int:
    """The run's epochs, or N if it missed ε, so that diverging never looks quick."""
    return run.epochs if run.stop == Stop.EPSILON else run.settings.max_epochs


@dataclass(frozen=True, eq=False)
class Group:
    """The finished runs for one combination of values, by seed. With none, figures are NaN."""

    values: dict[str, Any]
    runs: list[Run]

    @property
    def reached(self) -> int:
        """How many runs reached ε."""
        return sum(run.stop == Stop.EPSILON for run in self.runs)

    @property
    def median_epochs(self) -> float:
        """The median of the runs' epochs, where a run that missed ε counts as N."""
        return _median([epochs_counted(run) for run in self.runs])

    @property
    def median_error(self) -> float:
        """The median of the runs' final E, where that of a diverged run is infinite."""
        return _median([math.inf if run.stop == Stop.DIVERGED else run.error for run in self.runs])

    @property
    def mean_error_rate(self) -> float | None:
        """The mean share of training samples with the wrong class. None for function fitting."""
        if not self.runs:
            return math.nan
        rates = [run.error_rate for run in self.runs if run.error_rate is not None]
        return float(np.mean(rates)) if rates else None


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    """The runs of a sweep, in a group for each combination of the factors' values.

    The last factor changes fastest.
    """

    data: Dataset
    settings: Settings
    factors: dict[str, list[Any]]
    seeds: list[int]
    groups: list[Group]

    @property
    def finished(self) -> int:
        """How many of the sweep's runs have finished."""
        return sum(len(group.runs) for group in self.groups)

    @property
    def total(self) -> int:
        return len(self.groups) * len(self.seeds)

    def table(self) -> list[list[str]]:
        """The headings, then a row for each group."""
        headings = [text(KNOBS[name].label) for name in self.factors] + [
            text("training.reached"),
            text("training.median_epochs"),
            text("training.median_error"),
            text("training.mean_error_rate"),
        ]
        return [headings, *map(_row, self.groups)]

    def __repr__(self) -> str:
        rows = self.table()
        widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
        lines = []
        for row in rows:
            cells = [" " * (w - width(cell)) + cell for cell, w in zip(row, widths, strict=True)]
            lines.append("  ".join(cells))
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        headings, *rows = self.table()
        return html_table(rows, headings)


def sweep_steps(
    data: Dataset,
    settings: Settings = DEFAULTS,
    seeds: int = 20,
    *,
    workers: int = WORKERS,
    **factors: Any,
) -> Generator[Sweep, None, None]:
    """The sweep so far, after each short slice of work. The last one is complete."""
    empty = plan(data, settings, seeds, factors)
    return _fill(empty, checks.whole("workers", workers, 1, MAX_WORKERS), empty_first=not ready())


def sweep(
    data: Dataset,
    settings: Settings = DEFAULTS,
    seeds: int = 20,
    *,
    workers: int = WORKERS,
    **factors: Any,
) -> Sweep:
    """Train with each value of a setting, such as alpha=[0, 0.5, 0.9], from several seeds.

    Several settings give their grid. The seeds are settings.seed and those after it. Interrupt it,
    and it returns the runs that have finished. `workers` is the number of cores to use.
    """
    empty = plan(data, settings, seeds, factors)
    steps = _fill(empty, checks.whole("workers", workers, 1, MAX_WORKERS), empty_first=True)
    return finish(steps, text("training.runs"))


def plan(data: Dataset, settings: Settings, seeds: int, given: Mapping[str, Any]) -> Sweep:
    """The sweep with no runs yet. Whatever would fail later fails here."""
    check_settings(settings)
    count = checks.whole("seeds", seeds, 1)
    factors = {name: _values(settings, name, values) for name, values in given.items()}
    total = count * math.prod(map(len, factors.values()))
    if total > MAX_RUNS:
        raise LabError("training.too_many_runs", high=MAX_RUNS)
    groups = [Group(dict(zip(factors, row, strict=True)), []) for row in product(*factors.values())]
    networks = [layers_for(data, settings.replace(**group.values)) for group in groups]
    if count * sum(map(count_weights, networks)) > MAX_KEPT_WEIGHTS:
        raise LabError("training.sweep_too_heavy", runs=total, high=MAX_KEPT_WEIGHTS)
    return Sweep(data, settings, factors, [settings.seed + k for k in range(count)], groups)


def _values(settings: Settings, name: str, values: Any) -> list[Any]:
    """The checked values that one setting is to take in a sweep, in their normal form."""
    check_name(name)
    if name == "seed":
        raise LabError("training.sweep_seed")
    several = np.iterable(values) and not isinstance(values, str)
    listed: Iterable[Any] = islice(values, MAX_RUNS + 1) if several else []
    normal = [getattr(settings.replace(**{name: value}), name) for value in listed]
    if not normal:
        given, example = checks.shown(values), checks.shown([getattr(settings, name)])
        raise LabError("training.sweep_values", name=name, value=given, example=example)
    return normal


def _fill(empty: Sweep, workers: int, empty_first: bool) -> Generator[Sweep, None, None]:
    """Train the runs of a planned sweep, and yield the sweep so far after each slice."""

    def job(values: dict[str, Any], seed: int) -> Job[Run]:
        deadline = yield
        training = Training(empty.data, empty.settings.replace(seed=seed, **values))
        yield from advancing(training, training.settings.max_epochs, deadline)
        return training.snapshot().as_one_of(empty.total)

    if empty_first:  # something to show while the training loop is compiled
        yield empty
    # Seed by seed, so that partial results cover every group.
    jobs = [partial(job, group.values, seed) for seed in empty.seeds for group in empty.groups]
    stride = len(empty.groups)
    for runs in work_through(jobs, workers):
        groups = [
            Group(group.values, [runs[k] for k in range(first, empty.total, stride) if k in runs])
            for first, group in enumerate(empty.groups)
        ]
        yield replace(empty, groups=groups)


def _median(values: Sequence[float]) -> float:
    return float(np.median(values)) if values else math.nan


def _row(group: Group) -> list[str]:
    """The group's row in the sweep's table."""
    return [
        *(KNOBS[name].show(value) for name, value in group.values.items()),
        f"{group.reached}/{len(group.runs)}",
        _figure(group.median_epochs, ",.0f"),
        _figure(group.median_error, ".3g"),
        _figure(group.mean_error_rate, ".1%"),
    ]


def _figure(value: float | None, style: str) -> str:
    """The number in that format, or a dash where there is none."""
    if value is None or math.isnan(value):
        return "–"
    return format(value, style)
