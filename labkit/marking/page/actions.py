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
from labkit.marking.collect.submissions import Submission
from labkit.marking.course import TEXTS
from labkit.marking.importing.changes import Change, conflicts, take
from labkit.marking.mark.marks import read_mark
from labkit.marking.mark.rubric import EVERY_QUESTION, LONGEST, Item, Mark, given, items_of
from labkit.marking.names import key_of, letters
from labkit.marking.page.cohort import Cohort
from labkit.messages import LabError
from labkit.messages.wording import printable

Form = Mapping[str, str]


class UnconfirmedError(LabError):
    """A question for the teacher. The page sends the form again with "sure" if they agree."""


def act(cohort: Cohort, form: Form) -> str:
    """Save what the form asks for, and return the place to show next."""
    ledger, action, place = cohort.ledger, form["do"], form["place"]
    column = form.get("column", "")
    with ledger.step():  # Undo leaves these, so that it gives back what the page showed
        if column in cohort.course.questions and column not in ledger["rubric"]:
            _store(cohort, column, cohort.first_rubrics[column])
        if ledger["page"].get("marker", cohort.marker) != cohort.marker:
            ledger.end_undo()  # nobody takes back what another has done
        ledger.set("page", "marker", cohort.marker)
        if action == "show":
            ledger.set("page", form["what"], form["value"])
    typing = f"{form['who']} {column}" if action == "comment" else ""
    # The 0 of a typed 10 is undone together with the tick that its 1 made.
    is_own_step = action != "undo" and not (action == "number" and "item" in form)
    with ledger.step(place if is_own_step else "", form["request"], typing) as is_new:
        if is_new and action == "undo":
            return ledger.undo()
        if is_new and action in MARKS:
            _change_mark(cohort, form)
        elif is_new and action in OTHERS:
            OTHERS[action](cohort, form)
    return form.get("then", place)


def _change_mark(cohort: Cohort, form: Form) -> None:
    """Apply one of the MARKS actions to a student's mark, and note who gave it."""
    action, column = form["do"], form.get("column", "")
    if column not in (*cohort.course.ranges, *TEXTS):
        raise LabError("marking.changed")
    cell = cohort.cell_on_screen(form["who"], column)
    before = given(cohort.ledger, cell)
    mark = MARKS[action](cohort, before, form)
    by = cohort.marker
    if action in ("comment", "reuse"):  # the mark stays that of whoever gave the points
        by = before.by or by
    cohort.ledger.set("mark", cell, asdict(replace(mark, by=by)))


def _store(cohort: Cohort, key: str, items: list[Item]) -> None:
    """Save the rubric items of a question's column, or of EVERY_QUESTION."""
    cohort.ledger.set("rubric", key, [list(astuple(item)) for item in items])


def _confirm(form: Form, key: str, **values: object) -> None:
    """Ask the teacher the message `key`, unless the form says that they have agreed."""
    if "sure" not in form:
        raise UnconfirmedError(key, **values)


def _tick(cohort: Cohort, mark: Mark, form: Form) -> Mark:
    """Tick or untick a rubric item. If the item has points, a directly typed mark is dropped."""
    item = next((i for i in cohort.rubric(form["column"]) if i.id == form["item"]), None)
    if not item:
        raise LabError("marking.changed")
    items = [id for id in mark.items if id != item.id]
    if form["value"] == "on":
        items.append(item.id)
    return replace(mark, items=items, direct=mark.direct if item.points is None else None)


def _all(cohort: Cohort, mark: Mark, form: Form) -> Mark:
    """Give full marks: tick each item that adds points, untick deductions, and keep comments."""
    items = []
    for item in cohort.rubric(form["column"]):
        if item.points is None:
            if item.id in mark.items:
                items.append(item.id)
        elif item.points > 0:
            items.append(item.id)
    return replace(mark, items=items, direct=None)


def _zero(cohort: Cohort, mark: Mark, form: Form) -> Mark:
    """Give 0, and untick every item but the comments."""
    items = [item.id for item in mark.ticked(cohort.rubric(form["column"])) if item.points is None]
    return replace(mark, items=items, direct=0)


def _direct(cohort: Cohort, mark: Mark, form: Form) -> Mark:
    """Give the typed mark, in place of the items' points."""
    return replace(mark, direct=cohort.marks.read(form["column"], form["value"]))


def _typed_number(cohort: Cohort, mark: Mark, form: Form) -> Mark:
    """Give a mark that was typed with digit keys, such as 1 and then 0 for 10.

    The first digit alone ticked or unticked an item, so that item is changed back.
    """
    mark = _tick(cohort, mark, form) if "item" in form else mark
    return replace(mark, direct=cohort.marks.read(form["column"], form["number"]))


def _comment(cohort: Cohort, mark: Mark, form: Form) -> Mark:
    """Save the typed comment, merged with whatever another tab has written meanwhile.

    The form's "was" is the text that this tab last had.
    """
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
    if comment == f"{typed}\n{typed}":  # the same words were typed in both
        comment = typed
    if len(comment) > LONGEST:
        raise LabError("marking.too_long", most=LONGEST)
    return replace(mark, comment=comment)


def _reuse(cohort: Cohort, mark: Mark, form: Form) -> Mark:
    """Turn the mark's free comment into a ticked rubric item, which a key can give to others."""
    if not mark.comment.strip():
        raise LabError("marking.no_comment")
    item = Item(uuid.uuid4().hex[:8], printable(mark.comment), None)
    _store(cohort, form["column"], [*items_of(cohort.ledger, form["column"]), item])
    return replace(mark, items=[*mark.items, item.id], comment="")


def _edit(cohort: Cohort, form: Form) -> None:
    """Save the rubric editor's changes, after asking if they would change any marks."""
    column = form["column"]
    before = _what_rubrics_give(cohort)
    own, shared = _edited_items(cohort, form)
    if any(item.points is not None for item in shared):
        raise LabError("marking.shared_points")
    _store(cohort, column, own)
    _store(cohort, EVERY_QUESTION, shared)
    if moved := _what_rubrics_give(cohort) - before:
        _confirm(form, "marking.moves_marks", count=len(moved))


def _what_rubrics_give(cohort: Cohort) -> set[tuple[str, object, int]]:
    """For every answer: its cell, its points, and how many items it has."""
    answers = set()
    for column in cohort.course.questions:
        rubric = cohort.rubric(column)
        for student in cohort.state.students:
            cell = cohort.cell(student, column)
            items = given(cohort.ledger, cell).ticked(rubric)
            answers.add((cell, cohort.marks.value(cell), len(items)))
    return answers


def _edited_items(cohort: Cohort, form: Form) -> tuple[list[Item], list[Item]]:
    """The question's own items and the shared ones, with the rubric editor's changes applied.

    Each changed field is named "item ID FIELD" in the form. An unknown id is a new item.
    """
    column = form["column"]
    items = {item.id: item for item in cohort.rubric(column)}
    shared = {item.id for item in items_of(cohort.ledger, EVERY_QUESTION)}
    deleted = set()
    for name, typed in form.items():
        if not name.startswith("item "):
            continue
        _, id, field = name.split()
        full = cohort.course.ranges[column]
        item = items.get(id, Item(id, "", None))
        if field == "points":
            items[id] = replace(item, points=read_mark(typed, -full, full))
        elif field == "words":
            items[id] = replace(item, words=printable(typed)[:LONGEST])
        elif field == "shared" and typed:
            shared.add(id)
        elif field == "shared":
            shared.discard(id)
        elif typed:
            deleted.add(id)
    kept = [item for item in items.values() if item.id not in deleted]
    own = [item for item in kept if item.id not in shared]
    return own, [item for item in kept if item.id in shared]


def _zero_blanks(cohort: Cohort, form: Form) -> None:
    """Give 0 to every blank answer that is still unmarked, after asking."""
    cells = cohort.blanks()
    _confirm(form, "marking.zero_how_many", count=len(cells))
    for cell in cells:
        take(Change("mark", cell, "points", [[], 0], cohort.marker), cohort.ledger)


def _give(cohort: Cohort, form: Form) -> None:
    """Give a file to the student whose number or name was typed, or to nobody if none was."""
    owner = cohort.student(form["file"])
    _, file = cohort.files[form["file"]]
    typed = _one_line(form["value"])
    if not typed:
        choice = ["", ""]
    elif student := _student_called(cohort, typed):
        rival = student.works.get(file.summary.lesson) if file.summary else None
        if rival and student is not owner:
            _confirm(form, "marking.has_report", who=student.label, file=rival.path)
        choice = [student.number, student.name]
    elif any(map(str.isdigit, typed)):
        _confirm(form, "marking.new_student", typed=typed)
        choice = [typed, file.summary.name if file.summary else file.owner.name]
    else:
        raise LabError("marking.no_such_student", typed=typed)
    cohort.ledger.set("owner", file.id, choice)
    cohort.ledger.set("aside", file.id, None)


def _student_called(cohort: Cohort, typed: str) -> Submission | None:
    """The student with that number, or else the only one with that name or label."""
    if key_of(typed) in cohort.students:
        return cohort.students[key_of(typed)]
    named = [s for s in cohort.state.students if letters(typed) in map(letters, (s.name, s.label))]
    return named[0] if len(named) == 1 else None


def _one_line(typed: str) -> str:
    """The typed text as one printable line, of 200 characters at most."""
    return " ".join(printable(typed).split())[:200]


def _add_student(cohort: Cohort, form: Form) -> None:
    """Add a student who is on no list, typed as a number and then a name."""
    number, _, name = _one_line(form["value"]).partition(" ")
    if key_of(number) in cohort.students or not any(map(str.isdigit, number)):
        raise LabError("marking.not_new", typed=form["value"])
    cohort.ledger.set("student", key_of(number), [number, name])


def _settle(cohort: Cohort, form: Form) -> None:
    """Save the teacher's decision on a doubt. "about" describes the doubt, for an import."""
    cohort.ledger.set("settled", form["doubt"], [form["value"], form["about"]])


def _resolve(cohort: Cohort, form: Form) -> None:
    """End an import conflict, by taking the imported value or keeping ours."""
    change = conflicts(cohort.ledger).get(form["doubt"])
    if change and form["value"] == "theirs":
        take(change, cohort.ledger)
    cohort.ledger.set("conflict", form["doubt"], None)


def _judge(cohort: Cohort, form: Form) -> None:
    """Save the verdict on an exercise that its student left unchecked."""
    cohort.ledger.set("verdict", form["doubt"], [form["value"], form.get("message", "")])


def run_code(cohort: Cohort, form: Form) -> Form:
    """Run the exercise that the form names, and return a form that saves its verdict."""
    id, name = form["doubt"].split()
    work = next((work for work in cohort.student(id).works.values() if work.id == id), None)
    if not work:
        raise LabError("marking.changed")
    verdicts = run_exercises(cohort.work(work))
    if name not in verdicts:
        raise LabError("marking.no_check", name=name)
    status, message = verdicts[name]
    return {**form, "do": "judge", "value": status, "message": message}


def _count(cohort: Cohort, form: Form) -> None:
    """Make one copy of a notebook count, by setting aside the student's other copies so far."""
    copies = [file for file in cohort.student(form["file"]).files if isinstance(file, Notebook)]
    lesson = next((file.summary.lesson for file in copies if file.id == form["file"]), "")
    for file in (file for file in copies if file.summary.lesson == lesson):
        cohort.ledger.set("aside", file.id, None if file.id == form["file"] else True)


MARKS: dict[str, Callable[[Cohort, Mark, Form], Mark]] = {
    "tick": _tick,
    "all": _all,
    "zero": _zero,
    "direct": _direct,
    "number": _typed_number,
    "comment": _comment,
    "reuse": _reuse,
}
OTHERS: dict[str, Callable[[Cohort, Form], None]] = {
    "edit": _edit,
    "blanks": _zero_blanks,
    "give": _give,
    "add": _add_student,
    "count": _count,
    "settle": _settle,
    "resolve": _resolve,
    "judge": _judge,
}
