"""The marks, comments, rubrics and decisions from another copy of the marks folder."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from labkit.marking.importing.changes import Change, offer, parts_of, present
from labkit.marking.ledger import Ledger
from labkit.marking.mark.marks import Marks
from labkit.messages import text

KINDS = ("rubric", "student", "owner", "aside", "verdict", "settled", "mark")  # in this order


def import_ledger(theirs: Ledger, marks: Marks, by: str) -> Iterator[str]:
    """Within a step: offer what changed there since the last step that this ledger knows."""
    ledger, our_steps, their_steps = marks.ledger, [*marks.ledger.history()], [*theirs.history()]
    known = {chain for chain, _ in our_steps} | ledger["imported"].keys()
    shared = max((k for k, (chain, _) in enumerate(their_steps, 1) if chain in known), default=0)
    base: dict[tuple[str, str], Any] = {}
    for _, changes in their_steps[shared:]:
        for kind, key, before, after in changes:
            if kind == "rubric" and not before and (kind, key) not in base:
                ours = (c[3] for _, own in our_steps for c in own if c[:2] == [kind, key])
                before = after if next(ours, None) == after else None  # both began with it
            base.setdefault((kind, key), before)
    for kind, key in sorted((p for p in base if p[0] in KINDS), key=lambda p: KINDS.index(p[0])):
        value = theirs[kind].get(key)
        old, new = parts_of(kind, base[kind, key]), parts_of(kind, value)
        id, _, column = key.partition(" ")
        if (entry := theirs["file"].get(id)) and id not in ledger["file"]:
            ledger.set("file", id, entry | {"counts": False})  # its marks wait for it
            yield text("grading.work_elsewhere", file=entry["path"])
        for part in old | new:
            change = Change(kind, key, part, new.get(part), by)
            if kind == "mark":
                home = marks.cell("", {entry["lesson"]: id}, column) if entry else key
                change = replace(change, key=home, by=(value or {}).get("by") or by)
            ours_now = present(change, ledger)
            if change.value not in (old.get(part), ours_now):
                yield offer(change, ours_now == old.get(part) or kind == "settled", marks)
    if their_steps[shared:]:
        ledger.set("imported", their_steps[-1][0], True)
