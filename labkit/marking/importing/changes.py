"""A change that was made elsewhere. The ledger takes it, or keeps it as a conflict to settle."""

from dataclasses import asdict, dataclass
from typing import Any

from labkit.marking.collect.summary import about
from labkit.marking.ledger import Ledger
from labkit.marking.mark.marks import Marks, shown
from labkit.marking.mark.rubric import EVERY_QUESTION, Item, Mark, given, rubric_of
from labkit.marking.names import fingerprint
from labkit.messages import text


@dataclass(frozen=True)
class Change:
    """A new value, made elsewhere by `by`, for one part of the ledger's value at `kind`, `key`."""

    kind: str
    key: str
    part: str  # as `parts_of` names it
    value: Any
    by: str
    fault: str = ""  # why what was typed cannot be taken
    source: str = ""  # a hash of the path of the file that brought it


def parts_of(kind: str, value: Any) -> dict[str, Any]:
    """Split a ledger's value into the parts that two people can change without a conflict.

    A rubric's parts are its items. A mark's are its points and its comment.
    """
    if not value:
        return {}
    if kind == "rubric":
        return {Item(*item).id: item for item in value}
    if kind == "mark":
        is_marked = value["items"] or value["direct"] is not None
        points = [sorted(value["items"]), value["direct"]] if is_marked else None
        return {"points": points, "comment": value["comment"] or None}
    return {"whole": value}


def present(change: Change, ledger: Ledger) -> Any:
    """What the ledger has in the place of that change."""
    return parts_of(change.kind, ledger[change.kind].get(change.key)).get(change.part)


def take(change: Change, ledger: Ledger) -> None:
    """Write the change into the ledger, and leave the other parts of its value as they are."""
    parts = parts_of(change.kind, ledger[change.kind].get(change.key)) | {change.part: change.value}
    value = change.value
    if change.kind == "rubric":
        value = [item for item in parts.values() if item]
    elif change.kind == "mark":
        items, direct = parts.get("points") or ([], None)
        by = change.by
        if change.part == "comment":  # the mark stays that of whoever gave the points
            by = ledger["mark"].get(change.key, {}).get("by") or by
        value = asdict(Mark(items, direct, parts.get("comment") or "", by))
    ledger.set(change.kind, change.key, value)


def offer(change: Change, is_safe: bool, marks: Marks) -> str:
    """Take a safe change, and keep any other as a conflict. Returns a line that says so."""
    what, ours, theirs = describe(change, marks)
    if is_safe:
        take(change, marks.ledger)
        return about(what, f"{ours} → {theirs} ({change.by})")
    marks.ledger.set("conflict", _conflict_key(change), asdict(change))
    if change.fault:
        return text("grading.unusable", what=what, fault=change.fault)
    return text("grading.conflict", what=what, ours=ours, theirs=theirs, by=change.by)


def withdraw(change: Change, ledger: Ledger) -> None:
    """Drop any conflict over the value that the same person last sent in the same file."""
    ledger.set("conflict", _conflict_key(change), None)


def _conflict_key(change: Change) -> str:
    return fingerprint((change.kind, change.key, change.part, change.by, change.source))


def changes_points(change: Change, ledger: Ledger) -> bool:
    """Does the change delete one of our rubric items, or give it other points?"""
    item = present(change, ledger) if change.kind == "rubric" else None
    if not item:
        return False
    return not change.value or Item(*change.value).points != Item(*item).points


def marks_moved_by(change: Change, ledger: Ledger) -> int:
    """How many marks have the rubric item that this change deletes, or gives other points."""
    if not changes_points(change, ledger):
        return 0
    cells = (c for c in ledger["mark"] if change.key in (EVERY_QUESTION, c.partition(" ")[2]))
    return sum(change.part in given(ledger, cell).items for cell in cells)


def conflicts(ledger: Ledger) -> dict[str, Change]:
    """The imported changes that wait for the teacher's decision, by their keys in the ledger."""
    return {key: Change(**change) for key, change in ledger["conflict"].items()}


def describe(change: Change, marks: Marks) -> tuple[str, str, str]:
    """In words: what the change is about, the ledger's value, and the value that it brings."""
    ours = _value_in_words(present(change, marks.ledger), change, marks)
    theirs = _value_in_words(change.value, change, marks)
    return _subject(change, marks), ours, theirs


def _subject(change: Change, marks: Marks) -> str:
    """What a change is about, in words, such as a student and a question."""
    course = marks.course
    id, _, column = change.key.partition(" ")
    if change.kind == "rubric":
        question = text("marking.every_question") if id == EVERY_QUESTION else course.title(id)
        rubric = text("grading.change_rubric", question=question)
        count = marks_moved_by(change, marks.ledger)
        return text("grading.change_moves", rubric=rubric, count=count) if count else rubric
    if change.kind == "settled":
        return text("grading.change_settled")
    entry = marks.ledger["file"].get(id)
    who = f"{entry['number']} {entry['name']}".strip() if entry else id.removeprefix("#")
    if change.kind == "mark":
        has_penalty = column == "total" and marks.value(f"{id} penalty")
        title = text("marking.subtotal") if has_penalty else course.title(column)
        if marks.is_superseded(change.key):
            title = text("grading.in_other_copy", what=title)
        return f"{who} · {title}"
    where = entry["path"] if entry else who
    return f"{where} {column}".strip()


def _value_in_words(value: Any, change: Change, marks: Marks) -> str:
    """A value of the part that `change` is about, as the teacher reads it."""
    if value is None:
        return "–"
    if change.kind == "rubric":
        item = Item(*value)
        return f"{item.signed} {item.words}".strip()
    if change.kind == "mark" and change.part == "points":
        _, _, column = change.key.partition(" ")
        return _points_in_words(Mark(*value), column, marks)
    if change.kind == "verdict":
        status, *_ = value
        return text(f"marking.status_{status}")
    if change.kind == "settled":
        _decision, *subject = value
        return " ".join(subject)
    if change.kind == "aside":
        return text("marking.nobodys")
    if isinstance(value, list):
        return " ".join(value).strip() or "–"
    return str(value)


def _points_in_words(mark: Mark, column: str, marks: Marks) -> str:
    """A mark's points, with the numbers of the items that gave them, as in "7 [1+3]"."""
    rubric = rubric_of(marks.ledger, column)
    points = shown(mark.points(rubric, marks.course.ranges.get(column, 100))) or "–"
    items = [str(rubric.index(item) + 1) for item in mark.ticked(rubric)]
    if items and mark.direct is None:
        return f"{points} [{'+'.join(items)}]"
    return points
