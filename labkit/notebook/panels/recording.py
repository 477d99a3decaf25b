"""Turning a finished job into entries of the logbook."""

import json
import time
import uuid
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from labkit.datasets.dataset import Dataset
from labkit.datasets.loading import bundled_by_digest
from labkit.messages import language, noting_keys, speaking, text
from labkit.messages.wording import short
from labkit.notebook.page.session import keep, logbook, state
from labkit.notebook.panels import plots
from labkit.notebook.panels.canvas import (
    DRAWING,
    Canvas,
    for_keeping,
    keep_text_plain,
    new_figure,
    pixels,
)
from labkit.notebook.panels.data_names import reworded
from labkit.notebook.panels.experiment import Experiment, Values
from labkit.notebook.panels.job import Job
from labkit.storage.entries import Entry, from_json, to_json
from labkit.storage.exhibits import CURVES_SHOWN, SYMBOLS, labels
from labkit.storage.logbook import Logbook
from labkit.storage.record import Note, Record, save_run

DATA_KEPT = 25_000  # numbers: about 200 kB


def record(
    panel: str,
    job: Job,
    values: Values,
    canvas: Canvas,
    student: str,
    preset: str = "",
    appendix: bool = False,
    keep: Callable[[Entry], None] = keep,
    predicted: str = "",
) -> Record | None:
    """Make a record of an ended job, keep it in the logbook, and return it.

    Work that was stopped keeps its settings, its picture and how far it got, but no result. Work
    that has ended with no result, such as an empty drawing, gives no record.
    """
    experiment, result = job.experiment, job.result
    values = job.settled(values)
    with noting_keys() as keys:
        shown = experiment.shown(values)
        results = {} if job.stopped else experiment.results(values, result)
        if results and predicted:
            results = results | {text("panel.prediction"): predicted}
    if not (results or job.stopped):
        return None
    number = logbook().next_number(panel)
    shown |= _numbered_drawings(panel, number, experiment, values, shown)
    earlier = logbook().records()
    made = Record(
        id=uuid.uuid4().hex,
        time=_later_than(earlier[-1] if earlier else None),
        panel=panel,
        number=number,
        title=experiment.heading(),
        experiment=experiment.key,
        values=dict(values),
        shown=shown,
        results=results,
        keys=keys,
        description=job.words(values),
        figure=canvas.paint(for_keeping, values, result, job.stopped),
        lang=language(),
        student=student,
        preset=preset,
        stopped=job.stopped,
    )
    if not job.stopped:
        runs = experiment.runs(result)
        signs = set(experiment.signs(values, result))
        if predicted:
            signs.add("prediction")
        data_sets = {run.data.digest: run.data for run in runs}
        kept = [_keep_data(panel, data, keep) for data in data_sets.values()]
        warning = "" if all(kept) else " " + text("panel.data_not_kept", limit=DATA_KEPT)
        made = replace(
            made,
            description=made.description + warning,
            appendix=appendix,
            working=list(experiment.working(values, result)),
            curve=experiment.curve(values, result),
            details=experiment.details(values, result),
            runs=[save_run(run) for run in runs],
            signs=sorted(signs),
        )
    # What cannot be read back must fail now, in the student's sight.
    keep(from_json(_as_saved(to_json(made))))
    return made


def _numbered_drawings(
    panel: str, number: int, experiment: Experiment, values: Values, shown: dict[str, str]
) -> dict[str, str]:
    """The columns that count a drawing's parts, each with a number that tells drawings apart.

    A drawing takes the number of the first record that was made of it.
    """
    columns = {}
    for knob in experiment.knobs:
        heading, drawing = text(knob.label), values[knob.name]
        if not (knob.drawn and drawing and shown.get(heading) == knob.show(drawing)):
            continue
        columns[heading] = text("panel.drawing", parts=shown[heading], number=number)
        for earlier in logbook().records(panel):
            was = earlier.shown.get(heading, "")
            is_same = _as_saved(earlier.values.get(knob.name)) == _as_saved(drawing)
            if is_same and was and "#" not in was:  # older versions wrote a checksum there
                columns[heading] = was
    return columns


def has_settings(record: Record, experiment: Experiment, values: Values) -> bool:
    """Whether these values give the record's settings, as far as both name them.

    Drawings are not compared, since a record's own is always loaded whole.
    """
    with speaking(record.lang):
        shown = experiment.shown(values)
        drawings = [text(knob.label) for knob in experiment.knobs if knob.drawn]
        for heading, was in record.shown.items():
            if heading in drawings or heading not in shown:
                continue
            if shown[heading] not in (was, reworded(was)):
                return False
    return True


def _as_saved(value: Any) -> Any:
    """The value as it would come back from a file of JSON, with lists for tuples and arrays."""
    return json.loads(json.dumps(value, allow_nan=False, default=lambda array: array.tolist()))


def keep_sliders(panel: str, defaults: Values, values: Values) -> None:
    """Note in the logbook each slider that has left its default, as [default, value]."""
    moved = _as_saved(
        {name: [defaults[name], value] for name, value in values.items() if value != defaults[name]}
    )
    old = state.logbook.note(panel, "sliders")
    if moved != (old.value if old else {}):
        keep(Note(f"sliders-{panel}", _later_than(old), panel, "sliders", moved))


def saved_sliders(panel: str, defaults: Values) -> Values:
    """The sliders' values that `keep_sliders` noted.

    A saved value counts only while the cell's default is unchanged, or it would hide an edit.
    """
    note = logbook().note(panel, "sliders")
    present_defaults = _as_saved(defaults)
    if not note:
        return {}
    saved = {}
    for name, pair in note.value.items():
        if len(pair) == 2:  # a file can hold anything
            default, value = pair
            if default == present_defaults.get(name):
                saved[name] = value
    return saved


def remove(record: Record) -> None:
    """Note in the logbook that the record is removed."""
    keep(Note(record.id, time.time(), record.panel, "removed", record.number))


def put_back(record: Record) -> None:
    """Restore a removed record. A removal is final, so the record returns under a new id."""
    keep(replace(record, id=uuid.uuid4().hex))


def take_in(records: list[Record], source: Logbook) -> None:
    """Add records that were set aside, with the data that they were trained on."""
    for record in records:
        for run in record.runs:
            data = source.entries.get(f"data-{run.get('data')}")
            if data and data.id not in logbook().entries:
                keep(data)
        keep(record)


def decline(records: list[Record]) -> None:
    """Note that these set-aside records are not to be offered to this file again."""
    for panel in {record.panel for record in records}:
        old = logbook().note(panel, "declined")
        ids = [*(old.value if old else []), *(r.id for r in records if r.panel == panel)]
        keep(Note(f"declined-{panel}", _later_than(old), panel, "declined", ids))


def _keep_data(panel: str, data: Dataset, keep: Callable[[Entry], None]) -> bool:
    """Keep a small data set in the logbook. Return whether a reader will have the data."""
    name = f"data-{data.digest}"
    if data.X.size > DATA_KEPT:
        return bundled_by_digest(data.digest) is not None
    if name not in logbook().entries:
        keep(Note(name, time.time(), panel, "data", data.to_json()))
    return True


def update_overlay(panel: str) -> bool:
    """Redraw the picture of the panel's curves together, if its records have changed.

    Returns whether it was drawn again.
    """
    records = [record for record in logbook().records(panel) if record.curve]
    ids, old = [record.id for record in records], logbook().note(panel, "overlay")
    if len(records) < 2 or (old and old.value == ids):
        return False
    figure = _overlay(records[-CURVES_SHOWN:])
    keep(Note(f"overlay-{panel}", _later_than(old), panel, "overlay", ids, figure))
    return True


def _later_than(old: Entry | None = None) -> float:
    """The time for a new entry: now, or just after `old` if another clock put that later."""
    return max(time.time(), old.time + 0.001 if old else 0)


def _goal(record: Record) -> float:
    """The record's ε if its curve is one of E, and otherwise 0."""
    with speaking(record.lang):
        is_error = record.curve and record.curve.y_label == text("plots.error")
    return record.settings.epsilon if is_error and record.settings else 0


def _overlay(records: list[Record]) -> str:
    """A picture of these records' curves in one pair of axes, as a record keeps it."""
    curves = [record.curve for record in records if record.curve]
    with DRAWING:
        figure = new_figure((8, 2.5 if len(curves) <= 8 else 3.4))
        ax = figure.subplots()
        for k, (curve, label) in enumerate(zip(curves, labels(records, SYMBOLS), strict=True)):
            # A marker at its end, since curves can coincide.
            end: Any = {"marker": plots.MARKERS[k % 10], "markevery": slice(-1, None)}
            ax.plot(curve.x, curve.y, label=short(label, 44), **plots.line(k), **end)
        if curves[-1].log:
            heights = [y for curve in curves for y in curve.y if y > 0]
            goals = {goal for goal in map(_goal, records) if goal}
            longest = max(x for curve in curves for x in [10, *curve.x])
            plots.log_axis(ax, "x", 0, 1.2 * longest)
            plots.log_axis(ax, "y", *plots.round_limits([*heights, *goals]))
            for goal in goals:
                plots.goal_line(ax, goal)
        ax.set(xlabel=curves[-1].x_label, ylabel=curves[-1].y_label)
        ax.grid()
        figure.legend(loc="outside right upper", handlelength=3, fontsize=10)
        keep_text_plain(figure)
        figure.canvas.draw()
        return for_keeping(pixels(figure))
