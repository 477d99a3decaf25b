"""A change that was made elsewhere. The ledger takes it, or keeps it as a conflict to settle."""

from dataclasses import asdict, dataclass
from typing import Any

from labkit.marking.collect.summary import about
from labkit.marking.ledger import Ledger
from labkit.marking.mark.marks import Marks, shown
from labkit.marking.mark.rubric import EVERY_QUESTION, Item, Mark, rubric_of
from labkit.marking.names import fingerprint
from labkit.messages import text


@dataclass(frozen=True)
class Change:
    kind: str
    key: str
    part: str  # as `parts_of` names it
    value: Any
    by: str
    fault: str = ""  # why what was typed cannot be taken


def parts_of(kind: str, value: Any) -> dict[str, Any]:
    """The parts of a value that two people can change without a conflict."""
    if kind == "rubric":
        return {item[0]: item for item in value or []}
    if kind == "mark" and value:
        is_marked = value["items"] or value["direct"] is not None
        points = [sorted(value["items"]), value["direct"]] if is_marked else None
        return {"points": points, "comment": value["comment"] or None}
    return {"whole": value} if value else {}


def present(change: Change, ledger: Ledger) -> Any:
    """What the ledger has in the place of that change."""
    return parts_of(change.kind, ledger[change.kind].get(change.key)).get(change.part)


def take(change: Change, ledger: Ledger) -> None:
    parts = parts_of(change.kind, ledger[change.kind].get(change.key)) | {change.part: change.value}
    value = change.value
    if change.kind == "rubric":
        value = [item for item in parts.values() if item]
    elif change.kind == "mark":
        items, direct = parts.get("points") or ([], None)
        kept = ledger["mark"].get(change.key, {}).get("by") if change.part == "comment" else ""
        value = asdict(Mark(items, direct, parts.get("comment") or "", kept or change.by))
    ledger.set(change.kind, change.key, value)


def offer(change: Change, is_safe: bool, marks: Marks) -> str:
    """Take a safe change, and keep any other as a conflict. Returns a line that says so."""
    what, ours, theirs = describe(change, marks)
    if is_safe:
        take(change, marks.ledger)
        return about(what, f"{ours} → {theirs} ({change.by})")
    marks.ledger.set("conflict", fingerprint(change), asdict(change))
    if change.fault:
        return text("grading.unusable", what=what, fault=change.fault)
    return text("grading.conflict", what=what, ours=ours, theirs=theirs, by=change.by)


def conflicts(ledger: Ledger) -> dict[str, Change]:
    return {key: Change(**change) for key, change in ledger["conflict"].items()}


def describe(change: Change, marks: Marks) -> tuple[str, str, str]:
    """In words: what the change is about, the ledger's value, and the value that it brings."""
    ledger, course = marks.ledger, marks.course
    id, _, column = change.key.partition(" ")
    entry = ledger["file"].get(id)
    who = f"{entry['number']} {entry['name']}".strip() if entry else id.removeprefix("#")

    def words(value: Any) -> str:
        match change.kind, change.part:
            case _ if value is None:
                return "–"
            case "rubric", _:
                return f"{Item(*value).signed} {Item(*value).words}".strip()
            case "mark", "points":
                mark, rubric = Mark(*value), rubric_of(ledger, column)
                items = [str(rubric.index(item) + 1) for item in mark.ticked(rubric)]
                points = shown(mark.points(rubric, course.ranges.get(column, 100))) or "–"
                return f"{points} [{'+'.join(items)}]" if items and mark.direct is None else points
            case "verdict", _:
                return text(f"marking.status_{value[0]}")
            case "settled", _:
                return " ".join(value[1:])
            case "aside", _:
                return text("marking.nobodys")
        return " ".join(value).strip() or "–" if isinstance(value, list) else str(value)

    if change.kind == "rubric":
        question = text("marking.every_question") if id == EVERY_QUESTION else course.title(id)
        what = text("grading.change_rubric", question=question)
    elif change.kind == "mark":
        has_penalty = column == "total" and marks.value(f"{id} penalty")
        what = f"{who} · {text('marking.subtotal') if has_penalty else course.title(column)}"
    elif change.kind == "settled":
        what = text("grading.change_settled")
    else:
        what = f"{entry['path'] if entry else who} {column}".strip()
    return what, words(present(change, ledger)), words(change.value)
