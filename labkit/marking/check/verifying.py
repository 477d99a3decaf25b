"""Does a record agree with its own weights? Only what every honest machine shares is compared."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from labkit.core.backprop import Weights
from labkit.core.neuron import ACTIVATIONS, Array, decide
from labkit.course.catalogue import panels
from labkit.datasets.arrays import unpack
from labkit.datasets.dataset import Dataset
from labkit.datasets.loading import is_other_table
from labkit.marking.check.table_edits import TABLES, edits
from labkit.messages import LabError, speaking, text
from labkit.messages.wording import short
from labkit.storage.logbook import Logbook
from labkit.storage.record import FIRST_EPOCHS, VIEWS, Record
from labkit.training import problem
from labkit.training.run import Run
from labkit.training.settings import Settings
from labkit.training.stop import Stop
from labkit.training.trainer import Training

NUDGE = 1e-12  # some thousands of rounding errors
STEADY = 1e-7  # a figure that a nudge moves by more may differ between machines
TOLERANCE = 1e-5
WILD = 1e6  # η · |x| · |w|², by which the rounding of a saturated node's slope is multiplied
SECONDS = 20  # for one notebook
MAX_WORK = 10**8  # samples × weights


class _UncheckableError(Exception):
    """A record cannot be checked: its data was not kept, it is too large, or the time is up."""


@dataclass
class Findings:
    """What checking a notebook's records showed, and how many could be checked."""

    facts: dict[str, list[str]] = field(default_factory=dict)  # record id → sentences
    checked: int = 0
    uncheckable: int = 0
    other_table: bool = False  # its "table1" has samples that the course's lacks


def verify(logbook: Logbook, *tables: Dataset) -> Findings:
    """Check each record against its saved weights, and return what does not agree.

    `tables` are the lab's data, in each version that was handed out.
    """
    found, deadline = Findings(), time.monotonic() + SECONDS

    @lru_cache(4)
    def dataset(digest: str) -> Dataset:
        for table in tables:
            if digest == table.digest:
                return table
        data = logbook.dataset(digest)
        if data is None:
            raise _UncheckableError
        if data.digest != digest:
            raise ValueError("data")
        found.other_table |= all(is_other_table(data, table) for table in tables)
        return data

    for record in logbook.records():
        _check(record, dataset, deadline, found)
    return found


def _check(
    record: Record, dataset: Callable[[str], Dataset], deadline: float, found: Findings
) -> None:
    """Check one record, and add the outcome to `found`. `dataset` gives data by its digest."""
    known = record.experiment in VIEWS or record.experiment in panels()
    should_have_runs = record.experiment in VIEWS and not record.stopped
    if not record.runs and not should_have_runs:
        if not known:
            found.uncheckable += 1
        return
    try:
        with np.errstate(all="ignore"):
            facts = list(dict.fromkeys(_disagreements(record, dataset, deadline)))
    except _UncheckableError:
        found.uncheckable += 1
        return
    except (LabError, LookupError, TypeError, ValueError, OverflowError) as error:
        facts = [text("grading.fact_damaged", reason=short(str(error), 80))]
    # The weights of an unknown experiment can be checked, but not what its table says of them.
    if known:
        found.checked += 1
    else:
        found.uncheckable += 1
    if facts:
        found.facts[record.id] = facts


def _disagreements(
    record: Record, dataset: Callable[[str], Dataset], deadline: float
) -> Iterator[str]:
    """A sentence for each way in which the record disagrees with its saved runs."""
    if not record.runs:
        yield text("grading.fact_no_run")
    for saved in record.runs:
        if time.monotonic() > deadline:
            raise _UncheckableError
        run = _restored(saved, dataset(saved["data"]))
        if len(run.data) * problem.count_weights(run.layers) > MAX_WORK:
            raise _UncheckableError
        error, counts = _recomputed(run)
        if not _close(run.error, error):
            yield text("grading.fact_error", said=f"{run.error:.6g}", found=f"{error:.6g}")
        if counts and saved["wrong"] not in counts:
            yield text("grading.fact_wrong", said=short(str(saved["wrong"])), found=run.wrong)
        if not _stop_fits(run):
            yield text("grading.fact_stop")
        if not _target_scaling_fits(run, saved):
            yield text("records.fact_target_scaling")
        yield from _replay_start(run, unpack(saved["first_errors"], FIRST_EPOCHS + 1), record)
        with speaking(record.lang):
            edited = list(edits(record, run, counts)) if record.experiment in TABLES else []
        for heading, said, true in edited:
            yield text("grading.fact_text", heading=heading, said=short(said), found=true)


def _restored(saved: dict[str, Any], data: Dataset) -> Run:
    """Rebuild a Run from what a record saved of it. Of the errors it has only the last E."""
    settings = Settings.from_json(saved["settings"])
    layers = problem.layers_for(data, settings)
    shapes = problem.weight_shapes(layers)

    def arrays(name: str, shapes: list[Any]) -> Weights:
        pairs = zip(saved[name], shapes, strict=True)
        return [unpack(w, math.prod(shape)).reshape(shape).astype(float) for w, shape in pairs]

    one_per_input = (layers[0],)
    scaling = problem.Scaling(*arrays("scaling", [one_per_input, one_per_input]))
    initial, final = arrays("initial_weights", shapes), arrays("weights", shapes)
    error, epochs = np.array([float(saved["error"])]), np.array([int(saved["epochs"])])
    return Run(data, settings, scaling, initial, final, error, Stop(saved["stop"]), epochs)


def _nudged(weights: Weights) -> Weights:
    """The weights, each moved by a tiny random amount, as another machine's rounding might."""
    rng = np.random.default_rng(0)
    return [w + NUDGE * (1 + abs(w)) * rng.uniform(-1, 1, w.shape) for w in weights]


def _steady(ours: list[Array], nudged: list[Array]) -> bool:
    """Do the two lists of arrays agree, to within STEADY?"""
    pairs = zip(ours, nudged, strict=True)
    return all(np.all(abs(a - b) <= STEADY * (1 + abs(a))) for a, b in pairs)


def _close(said: float, found: float) -> bool:
    """Does the E that a record states agree with the one that was recomputed?"""
    if not (abs(said) < 1e100 or abs(found) < 1e100):  # both have diverged
        return True
    return math.isclose(said, found, rel_tol=TOLERANCE, abs_tol=1e-12)


def _recomputed(run: Run) -> tuple[float, range]:
    """The E that the final weights give, and the counts of wrong samples that they may give.

    Rounding can change the count, so it is a range. Where rounding decides the outputs themselves,
    the record's own E and any count are accepted.
    """
    data, outputs = run.data, run.activations(run.data.X)[-1]
    anything = range(0 if data.y is None else len(data) + 1)
    if not all(np.isfinite(w).all() for w in run.weights):
        return math.nan, anything
    nudged = replace(run, weights=_nudged(run.weights))
    if not _steady([outputs], nudged.activations(data.X)[-1:]):
        return run.error, anything
    if data.y is None:
        return run.error_on(data), anything
    # Saturated outputs tie, and the last bit then picks the class.
    stands_for = range(outputs.shape[1]) if outputs.shape[1] > 1 else [1]
    is_own_class = np.equal.outer(data.y, stands_for)
    push = STEADY * (1 + abs(outputs)) * np.where(is_own_class, 1, -1)  # towards the right class
    activation = ACTIVATIONS[run.settings.output_activation]
    least, most = (np.sum(decide(outputs + h, activation) != data.y) for h in (push, -push))
    return run.error_on(data), range(least, most + 1)


def _stop_fits(run: Run) -> bool:
    """Does the stated reason for stopping agree with the run's final E and its epochs?"""
    limit = run.settings.max_epochs
    fits = {
        Stop.EPSILON: run.error <= run.settings.epsilon,
        Stop.MAX_EPOCHS: run.epochs == limit,
        Stop.DIVERGED: not math.isfinite(run.error),
        Stop.INTERRUPTED: True,
    }
    return fits[run.stop] and 0 <= run.epochs <= limit


def _target_scaling_fits(run: Run, saved: dict[str, Any]) -> bool:
    """Is the saved scaling of the targets, which the appendix prints, the one the data gives?

    Format 1 never scaled the targets, and so saved none.
    """
    if not run.settings.standardize_targets:
        return True
    said = problem.Scaling(*(unpack(part, run.layers[-1]) for part in saved["target_scaling"]))
    targets = np.ones(run.layers[-1]) if run.data.targets is None else run.data.targets
    return _steady([run.target_scaling(targets)], [said(targets)])


def _replay_start(run: Run, first_errors: Array, record: Record) -> Iterator[str]:
    """Replay the run's start: a sentence if the scaling, initial weights or first errors differ."""
    settings = run.settings.replace(epsilon=0)
    training = Training(run.data, settings)
    fresh = training.snapshot()
    inputs = fresh.scaling(run.data.X)
    if not _steady([inputs], [run.scaling(run.data.X)]):
        yield text("grading.fact_scaling")
    if not _steady(fresh.initial_weights, run.initial_weights):
        if record.experiment in VIEWS:
            yield text("grading.fact_initial", seed=settings.seed)
        training = Training(run.data, settings, run.initial_weights)
    for epoch, said in enumerate(first_errors.tolist()):
        training.advance(1 if epoch else 0)  # the first error is from before any training
        ours = training.snapshot()
        if not _close(said, ours.error):
            # The difference counts only if a nudged twin shows that rounding cannot explain it.
            twin = Training(run.data, settings, _nudged(run.initial_weights))
            twin.advance(epoch)
            nudged = twin.snapshot()
            largest = np.max([abs(w).max() for w in [*ours.weights, *run.initial_weights]])
            tame = settings.eta * (1 + abs(inputs).max()) * (1 + largest) ** 2 < WILD
            if tame and _steady([*ours.weights, ours.errors], [*nudged.weights, nudged.errors]):
                figures = {"said": f"{said:.6g}", "found": f"{ours.error:.6g}"}
                yield text("grading.fact_replay", epoch=epoch, **figures)
            return
