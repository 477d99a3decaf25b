"""The marks, comments, rubrics and decisions from another copy of the marks folder."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from labkit.marking.importing.changes import Change, offer, parts_of, present
from labkit.marking.ledger import Ledger, Write
from labkit.marking.mark.marks import Marks
from labkit.messages import text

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
    for kind in KINDS:
        for key, base in bases[kind].items():
            yield from _offer_value(kind, key, base, theirs, marks, by)
    if new_steps:
        ledger.set("imported", next(reversed(their_steps)), True)


def _values_before(
    new_steps: list[list[Write]], our_steps: Iterable[list[Write]]
) -> dict[str, dict[str, Any]]:
    """What each value that the new steps change was before them, by kind and key."""
    our_first_rubrics: dict[str, Any] = {}
    for write in chain.from_iterable(our_steps):
        if write.kind == "rubric":
            our_first_rubrics.setdefault(write.key, write.after)
    bases: dict[str, dict[str, Any]] = defaultdict(dict)
    for kind, key, before, after in chain.from_iterable(new_steps):
        if kind == "rubric" and not before and our_first_rubrics.get(key) == after:
            before = after  # both ledgers began with this rubric, so it is no change
        bases[kind].setdefault(key, before)
    return bases


def _offer_value(
    kind: str, key: str, base: Any, theirs: Ledger, marks: Marks, by: str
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
    for part in old | new:
        change = Change(kind, key, part, new.get(part), by)
        if kind == "mark":
            home = marks.cell("", {entry["lesson"]: id}, column) if entry else key
            change = replace(change, key=home, by=(value or {}).get("by") or by)
        ours = present(change, ledger)
        if change.value not in (old.get(part), ours):
            is_safe = ours == old.get(part) or kind == "settled"
            yield offer(change, is_safe, marks)
