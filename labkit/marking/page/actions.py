"""What the teacher can do in the page.

An action says what is to be so, such as "this item is ticked", and changes nothing else. So it is
right even if another tab has changed the same mark since this one showed it.
"""

import re
import uuid
from collections.abc import Callable, Mapping
from dataclasses import asdict, astuple, replace

from labkit.marking.collect.ownership import Notebook
from labkit.marking.course import FULL
from labkit.marking.mark.marks import is_number, shown
from labkit.marking.mark.rubric import Item, Mark
from labkit.marking.names import key_of
from labkit.marking.page.desk import Desk
from labkit.marking.sheet import LONGEST
from labkit.messages import LabError
from labkit.messages.numbers import read_number
from labkit.messages.wording import printable

Form = Mapping[str, str]


def act(desk: Desk, form: Form) -> str:
    """Save what the form asks for, and return the place to show next."""
    ledger, action, place = desk.ledger, form["do"], form["place"]
    column = form.get("column", "")
    with ledger.step():  # Undo leaves these, so that it gives back what the page showed
        if column in desk.course.questions:
            _store(desk, column, desk.rubric(column))
        if action in MARKS:
            _take_over(desk, form)
        elif action == "show" and form["what"] in ("names", "model"):
            ledger.set("hidden", form["what"], form["value"] == "off")
    typing = f"{form['who']} {column}" if action == "comment" else ""
    with ledger.step("" if action == "undo" else place, form["request"], typing) as is_new:
        if is_new and action == "undo":
            return ledger.undo()
        if is_new and action in MARKS:
            mark = desk.mark(desk.student(form["who"]), column)
            _save(desk, form, MARKS[action](desk, mark, form))
        elif is_new and action in OTHERS:
            OTHERS[action](desk, form)
    return place


def _save(desk: Desk, form: Form, mark: Mark) -> None:
    cell = desk.student(form["who"]).cell(form["column"], desk.course, desk.ledger)
    if not cell or form["column"] not in (*desk.course.ranges, "comment"):
        raise LabError("marking.changed")
    desk.ledger.set("mark", cell, asdict(mark))


def _store(desk: Desk, column: str, rubric: list[Item]) -> None:
    desk.ledger.set("rubric", column, [list(astuple(item)) for item in rubric])


def _take_over(desk: Desk, form: Form) -> None:
    """A value typed in the gradebook becomes the page's, as it stands, before it is changed."""
    student, column = desk.student(form["who"]), form["column"]
    if (typed := desk.typed(student, column)) is not None:
        mark = replace(desk.mark(student, column), replaces=[uuid.uuid4().hex, shown(typed)])
        if column == "comment":
            mark = replace(mark, comment=shown(typed))
        elif is_number(typed) and 0 <= typed <= desk.course.ranges[column]:
            mark = replace(mark, direct=typed)
        _save(desk, form, mark)


def _number(typed: str, least: float, most: float) -> float | None:
    """None if nothing was typed."""
    if not typed.strip():
        return None
    number = read_number(re.sub("[,，]", ".", typed))
    if not least <= number <= most:
        raise LabError("marking.bad_number", typed=typed, least=least, most=most)
    return round(number, 2)


def _tick(desk: Desk, mark: Mark, form: Form) -> Mark:
    """An item with points ends a direct mark."""
    item = next((i for i in desk.rubric(form["column"]) if i.id == form["item"]), None)
    if not item:
        raise LabError("marking.changed")
    items = [id for id in mark.items if id != item.id] + [item.id] * (form["value"] == "on")
    return replace(mark, items=items, direct=mark.direct if item.points is None else None)


def _all(desk: Desk, mark: Mark, form: Form) -> Mark:
    """Every item that gives points, and no other that has any."""
    rubric = desk.rubric(form["column"])
    items = [i.id for i in rubric if (i.id in mark.items if i.points is None else i.points > 0)]
    return replace(mark, items=items, direct=None)


def _zero(desk: Desk, mark: Mark, form: Form) -> Mark:
    items = [item.id for item in mark.ticked(desk.rubric(form["column"])) if item.points is None]
    return replace(mark, items=items, direct=0)


def _direct(desk: Desk, mark: Mark, form: Form) -> Mark:
    return replace(mark, direct=_number(form["value"], 0, desk.course.ranges[form["column"]]))


def _comment(desk: Desk, mark: Mark, form: Form) -> Mark:
    """`was` is the text that this tab last had. What another tab wrote stays, before the new."""
    others = mark.comment.removesuffix(form["was"].lstrip("\n")).rstrip("\n")
    comment = "\n".join(filter(None, [others, form["value"]])).lstrip("\n")
    if len(comment) > LONGEST:
        raise LabError("marking.too_long", most=LONGEST)
    return replace(mark, comment=comment)


def _reuse(desk: Desk, mark: Mark, form: Form) -> Mark:
    """The free comment becomes one that a key gives."""
    if not mark.comment.strip():
        raise LabError("marking.no_comment")
    item = Item(uuid.uuid4().hex[:8], printable(mark.comment), None)
    _store(desk, form["column"], [*desk.rubric(form["column"]), item])
    return replace(mark, items=[*mark.items, item.id], comment="")


def _edit(desk: Desk, form: Form) -> None:
    """The words or the points of an item. One that the rubric lacks is added."""
    rubric = {item.id: item for item in desk.rubric(form["column"])}
    item = rubric.get(form["item"], Item(form["item"], "", None))
    if form["what"] == "points":
        rubric[item.id] = replace(item, points=_number(form["value"], -FULL, FULL))
    elif form["what"] == "words":
        rubric[item.id] = replace(item, words=printable(form["value"])[:LONGEST])
    else:
        rubric.pop(item.id, None)
    _store(desk, form["column"], list(rubric.values()))


def _give(desk: Desk, form: Form) -> None:
    """To the student of that number, or to nobody."""
    desk.student(form["file"])
    _, file = desk.files[form["file"]]
    number = " ".join(printable(form["value"]).split())[:200]
    known = desk.students.get(key_of(number))
    name = known.name if known else file.summary.name if file.summary else file.owner.name
    desk.ledger.set("owner", file.id, [known.number if known else number, name * bool(number)])
    desk.ledger.set("aside", file.id, None)


def _count(desk: Desk, form: Form) -> None:
    """This copy, and none of the others that the student has handed in so far."""
    copies = [file for file in desk.student(form["file"]).files if isinstance(file, Notebook)]
    lesson = next((file.summary.lesson for file in copies if file.id == form["file"]), "")
    for file in (file for file in copies if file.summary.lesson == lesson):
        desk.ledger.set("aside", file.id, file.id != form["file"] or None)


MARKS: dict[str, Callable[[Desk, Mark, Form], Mark]] = {
    "tick": _tick,
    "all": _all,
    "zero": _zero,
    "direct": _direct,
    "comment": _comment,
    "reuse": _reuse,
}
OTHERS: dict[str, Callable[[Desk, Form], None]] = {"edit": _edit, "give": _give, "count": _count}
