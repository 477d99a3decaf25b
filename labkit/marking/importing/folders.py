"""The marks, comments, rubrics and decisions from another copy of the marks folder."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, starmap
from typing import Any

from labkit.marking.importing.changes import (
    Change,
    changes_points,
    marks_moved_by,
    offer,
    parts_of,
    present,
    withdraw,
)
from labkit.marking.ledger import Ledger, Write
from labkit.marking.mark.marks import Marks
from labkit.marking.mark.rubric import EVERY_QUESTION, Item, Mark, rubric_of
from labkit.marking.names import fingerprint
from labkit.messages import text
from labkit.reading.required import USUAL_POINTS

KINDS = ("rubric", "student", "owner", "aside", "verdict", "settled", "mark")  # in this order


def import_ledger(theirs: Ledger, marks: Marks, by: str) -> Iterator[str]:
    """Offer our ledger what changed in `theirs` since the two parted, and yield a line for each.

    Call this within a step.
    """
    ledger = marks.ledger
    our_steps = dict(ledger.history())
    their_steps = dict(theirs.history())
    new_steps: list[list[Write]] = []  # those after the last that we share or have imported
    for digest, writes in their_steps.items():
        if digest in our_steps or digest in ledger["imported"]:
            new_steps = []
        else:
            new_steps.append(writes)
    bases = _values_before(new_steps, our_steps.values())
    _take_missing_rubrics(new_steps, ledger)
    _note_their_full_marks(theirs, bases["mark"], ledger)
    source = fingerprint(str(theirs.path.resolve()))
    for kind in KINDS:
        for key, base in bases[kind].items():
            yield from _offer_value(kind, key, base, theirs, marks, by, source)
    if new_steps:
        ledger.set("imported", next(reversed(their_steps)), True)


def _values_before(
    new_steps: list[list[Write]], our_steps: Iterable[list[Write]]
) -> dict[str, dict[str, Any]]:
    """What each value that the new steps change was before them, by kind and key.

    A question's first rubric is no change, in whichever language it was stored.
    """
    our_first_rubrics: dict[str, Any] = {}
    for write in chain.from_iterable(our_steps):
        if write.kind == "rubric":
            our_first_rubrics.setdefault(write.key, write.after)
    bases: dict[str, dict[str, Any]] = defaultdict(dict)
    for write in chain.from_iterable(new_steps):
        kind, key, before, after = write
        if _is_first_rubric(write) and _points(our_first_rubrics.get(key, after)) == _points(after):
            before = after
        bases[kind].setdefault(key, before)
    return bases


def _take_missing_rubrics(new_steps: list[list[Write]], ledger: Ledger) -> None:
    """Give each question that has no rubric in our ledger the one that they began with."""
    for write in filter(_is_first_rubric, chain.from_iterable(new_steps)):
        if write.key not in ledger["rubric"]:
            ledger.set("rubric", write.key, write.after)


def _is_first_rubric(write: Write) -> bool:
    return write.kind == "rubric" and write.before is None and write.key != EVERY_QUESTION


def _note_their_full_marks(theirs: Ledger, cells: Iterable[str], ledger: Ledger) -> None:
    """If their marks in these cells are out of other points than ours, note that for a doubt."""
    for column in {cell.partition(" ")[2] for cell in cells}:
        ours = ledger["full"].get(column, [])
        others = [full for full in theirs["full"].get(column, []) if full not in ours]
        if ours and others:
            ledger.set("full", column, others + ours)


def _points(rubric: list[Any]) -> dict[str, float | None]:
    """The points of each item of a stored rubric, by the item's id."""
    return {item.id: item.points for item in starmap(Item, rubric)}


def _offer_value(
    kind: str, key: str, base: Any, theirs: Ledger, marks: Marks, by: str, source: str
) -> Iterator[str]:
    """Offer each part of one of their values that differs both from `base` and from ours."""
    ledger = marks.ledger
    value = theirs[kind].get(key)
    old, new = parts_of(kind, base), parts_of(kind, value)
    id, _, column = key.partition(" ")
    entry = theirs["file"].get(id)
    if entry and id not in ledger["file"]:
        ledger.set("file", id, entry | {"counts": False})  # its marks wait for it
        yield text("grading.work_elsewhere", file=entry["path"])
    parts = [part for part in old | new if new.get(part) != old.get(part)]
    changes = [Change(kind, key, part, new.get(part), by, source=source) for part in parts]
    # A rubric's points are shared out together, so if one change to them waits, all do.
    points_wait = any(marks_moved_by(change, ledger) for change in changes)
    for change in changes:
        if kind == "mark":
            home = marks.cell("", {entry["lesson"]: id}, column) if entry else key
            change = replace(change, key=home, by=(value or {}).get("by") or by)
        withdraw(change, ledger)
        ours = present(change, ledger)
        if change.value == ours:
            continue
        is_safe = ours == old.get(change.part) or kind == "settled"
        if kind == "mark":
            yield from _offer_mark(change, is_safe, theirs, marks)
        else:
            waits = points_wait and changes_points(change, ledger)
            yield offer(change, is_safe and not waits, marks)


def _offer_mark(change: Change, is_safe: bool, theirs: Ledger, marks: Marks) -> Iterator[str]:
    """Offer a mark's points or comment. A removal always waits for the teacher.

    So do points that came from an item which our rubric has lost. They are offered as a number.
    """
    _, _, column = change.key.partition(" ")
    if change.part == "points" and change.value:
        mark, their_rubric = Mark(*change.value), rubric_of(theirs, column)
        points = mark.points(their_rubric, marks.course.ranges.get(column, USUAL_POINTS))
        if not is_safe and points == marks.value(change.key):  # both gave the same, in two ways
            return
        scored = {item.id for item in mark.ticked(their_rubric) if item.points is not None}
        if mark.direct is None and scored - {item.id for item in rubric_of(marks.ledger, column)}:
            change, is_safe = replace(change, value=[mark.items, points]), False
    yield offer(change, is_safe and change.value is not None, marks)
