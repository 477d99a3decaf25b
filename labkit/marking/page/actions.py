"""What the teacher can do in the page.

An action says what is to be so, such as "this item is ticked", and changes nothing else. So it is
right even if another tab has changed the same mark since this one showed it.
"""

import uuid
from collections.abc import Callable, Mapping
from dataclasses import asdict, astuple, replace
from difflib import SequenceMatcher

from labkit.marking.check.run_code import run_exercises
from labkit.marking.collect.ownership import Notebook
from labkit.marking.course import TEXTS
from labkit.marking.importing.changes import Change, conflicts, take
from labkit.marking.mark.marks import read_mark
from labkit.marking.mark.rubric import EVERY_QUESTION, LONGEST, Item, Mark, items_of
from labkit.marking.names import key_of, letters
from labkit.marking.page.desk import Desk
from labkit.messages import LabError
from labkit.messages.wording import printable

Form = Mapping[str, str]


class UnconfirmedError(LabError):
    """The page asks the teacher this, and sends the form again with "sure" if they agree."""


def act(desk: Desk, form: Form) -> str:
    """Save what the form asks for, and return the place to show next."""
    ledger, action, place = desk.ledger, form["do"], form["place"]
    column = form.get("column", "")
    with ledger.step():  # Undo leaves these, so that it gives back what the page showed
        if column in desk.course.questions and column not in ledger["rubric"]:
            _store(desk, column, desk.first_rubrics[column])
        if action == "show":
            ledger.set("page", form["what"], form["value"])
    typing = f"{form['who']} {column}" if action == "comment" else ""
    with ledger.step("" if action == "undo" else place, form["request"], typing) as is_new:
        if is_new and action == "undo":
            return ledger.undo()
        if is_new and action in MARKS:
            if column not in (*desk.course.ranges, *TEXTS):
                raise LabError("marking.changed")
            student = desk.student(form["who"])
            before = desk.mark(student, column)
            mark = MARKS[action](desk, before, form)
            by = before.by if action in ("comment", "reuse") and before.by else desk.marker
            ledger.set("mark", desk.cell(student, column), asdict(replace(mark, by=by)))
        elif is_new and action in OTHERS:
            OTHERS[action](desk, form)
    return form.get("then", place)


def _store(desk: Desk, key: str, items: list[Item]) -> None:
    desk.ledger.set("rubric", key, [list(astuple(item)) for item in items])


def _confirm(form: Form, key: str, **values: object) -> None:
    if "sure" not in form:
        raise UnconfirmedError(key, **values)


def _tick(desk: Desk, mark: Mark, form: Form) -> Mark:
    """An item with points ends a direct mark."""
    item = next((i for i in desk.rubric(form["column"]) if i.id == form["item"]), None)
    if not item:
        raise LabError("marking.changed")
    items = [id for id in mark.items if id != item.id]
    if form["value"] == "on":
        items.append(item.id)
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
    return replace(mark, direct=desk.marks.read(form["column"], form["value"]))


def _typed_number(desk: Desk, mark: Mark, form: Form) -> Mark:
    """1 and then 0 is the number 10. The tick that its first digit changed is changed back."""
    mark = _tick(desk, mark, form) if "item" in form else mark
    return replace(mark, direct=desk.marks.read(form["column"], form["number"]))


def _comment(desk: Desk, mark: Mark, form: Form) -> Mark:
    """`was` is the text that this tab last had. What another tab has written since stays."""
    was, typed = form["was"], form["value"]
    if mark.comment in (was, typed, ""):
        comment = typed
    elif not was:
        comment = f"{mark.comment}\n{typed}"
    elif was in mark.comment:
        comment = typed.join(mark.comment.rsplit(was, 1))
    else:  # the other tab reworded it, so only this tab's new letters are added
        edits = SequenceMatcher(None, was, typed).get_opcodes()
        comment = mark.comment + "".join(typed[a:b] for how, _, _, a, b in edits if how != "equal")
    if len(comment) > LONGEST:
        raise LabError("marking.too_long", most=LONGEST)
    return replace(mark, comment=comment)


def _reuse(desk: Desk, mark: Mark, form: Form) -> Mark:
    """The free comment becomes one that a key gives."""
    if not mark.comment.strip():
        raise LabError("marking.no_comment")
    item = Item(uuid.uuid4().hex[:8], printable(mark.comment), None)
    _store(desk, form["column"], [*items_of(desk.ledger, form["column"]), item])
    return replace(mark, items=[*mark.items, item.id], comment="")


def _edit(desk: Desk, form: Form) -> None:
    """The editor's changed fields, each named "item ID FIELD". An unknown id is a new item."""
    column, course = form["column"], desk.course
    cells = [cell for cell in desk.ledger["mark"] if cell.partition(" ")[2] in course.questions]
    before = {cell: desk.marks.value(cell) for cell in cells}
    items = {item.id: item for item in desk.rubric(column)}
    shared, deleted = {item.id for item in items_of(desk.ledger, EVERY_QUESTION)}, set()
    for name in (name for name in form if name.startswith("item ")):
        (_, id, field), typed, full = name.split(), form[name], course.ranges[column]
        item = items.get(id, Item(id, "", None))
        if field == "points":
            items[id] = replace(item, points=read_mark(typed, -full, full))
        elif field == "words":
            items[id] = replace(item, words=printable(typed)[:LONGEST])
        elif field == "shared":
            shared = shared | {id} if typed else shared - {id}
        elif typed:
            deleted.add(id)
    kept = [item for item in items.values() if item.id not in deleted]
    if any(item.id in shared and item.points is not None for item in kept):
        raise LabError("marking.shared_points")
    _store(desk, column, [item for item in kept if item.id not in shared])
    _store(desk, EVERY_QUESTION, [item for item in kept if item.id in shared])
    counted = {desk.cell(student, column) for student in desk.state.students}
    if moved := sum(desk.marks.value(cell) != before[cell] for cell in counted & before.keys()):
        _confirm(form, "marking.moves_marks", count=moved)


def _zero_blanks(desk: Desk, form: Form) -> None:
    cells = desk.blanks()
    _confirm(form, "marking.zero_how_many", count=len(cells))
    for cell in cells:
        take(Change("mark", cell, "points", [[], 0], desk.marker), desk.ledger)


def _give(desk: Desk, form: Form) -> None:
    """To the student of that number or name, or to nobody."""
    owner, (_, file) = desk.student(form["file"]), desk.files[form["file"]]
    typed = " ".join(printable(form["value"]).split())[:200]
    named = [s for s in desk.state.students if letters(typed) in map(letters, (s.name, s.label))]
    known = desk.students.get(key_of(typed), named[0] if typed and len(named) == 1 else None)
    if typed and not known:
        if not any(map(str.isdigit, typed)):
            raise LabError("marking.no_such_student", typed=typed)
        _confirm(form, "marking.new_student", typed=typed)
    elif known and known is not owner and file.summary and file.summary.lesson in known.works:
        _confirm(
            form, "marking.has_report", who=known.label, file=known.works[file.summary.lesson].path
        )
    name = file.summary.name if file.summary else file.owner.name
    choice = [known.number, known.name] if known else [typed, name if typed else ""]
    desk.ledger.set("owner", file.id, choice)
    desk.ledger.set("aside", file.id, None)


def _add_student(desk: Desk, form: Form) -> None:
    number, _, name = " ".join(printable(form["value"]).split())[:200].partition(" ")
    if key_of(number) in desk.students or not any(map(str.isdigit, number)):
        raise LabError("marking.not_new", typed=form["value"])
    desk.ledger.set("student", key_of(number), [number, name])


def _settle(desk: Desk, form: Form) -> None:
    """The teacher has looked. `about` says at what, for whoever imports the decision."""
    desk.ledger.set("settled", form["doubt"], [form["value"], form["about"]])


def _resolve(desk: Desk, form: Form) -> None:
    if (change := conflicts(desk.ledger).get(form["doubt"])) and form["value"] == "theirs":
        take(change, desk.ledger)
    desk.ledger.set("conflict", form["doubt"], None)


def _judge(desk: Desk, form: Form) -> None:
    desk.ledger.set("verdict", form["doubt"], [form["value"], form.get("message", "")])


def run_code(desk: Desk, form: Form) -> Form:
    """The form that saves what running an exercise showed."""
    id, name = form["doubt"].split()
    work = next(work for work in desk.student(id).works.values() if work.id == id)
    if not (verdict := run_exercises(desk.work(work)).get(name)):
        raise LabError("marking.no_check", name=name)
    return {**form, "do": "judge", "value": verdict[0], "message": verdict[1]}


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
    "number": _typed_number,
    "comment": _comment,
    "reuse": _reuse,
}
OTHERS: dict[str, Callable[[Desk, Form], None]] = {
    "edit": _edit,
    "blanks": _zero_blanks,
    "give": _give,
    "add": _add_student,
    "count": _count,
    "settle": _settle,
    "resolve": _resolve,
    "judge": _judge,
}
