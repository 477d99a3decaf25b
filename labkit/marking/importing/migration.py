"""What else to take from a gradebook of labkit 0.1.0 or 0.2.0, or from one without its ledger."""

import re

from labkit.marking.collect.submissions import Submission
from labkit.marking.course import TEXTS
from labkit.marking.importing.changes import Change, take
from labkit.marking.importing.edits import Export, plain
from labkit.marking.ledger import OWN_BOOK, Ledger
from labkit.marking.mark.marks import Marks, is_number
from labkit.marking.names import fingerprint, key_of
from labkit.messages import LabError


def adopt_works(export: Export, ledger: Ledger) -> None:
    """Enter the notebooks of a gradebook that came without its ledger."""
    for row, works in export.snapshot["papers"].items():
        written = export.snapshot["marks"]["ours"].get(row, {})
        for lesson, digest in works.items():
            entry = {"digest": digest, "path": written.get("file") or "", "lesson": lesson}
            entry |= {"number": written.get("id", row), "name": written.get("name") or ""}
            if ledger["file"].get(digest, entry)["path"] != entry["path"]:  # the same file twice
                works[lesson] = fingerprint((digest, row))
            ledger.set("file", works[lesson], entry | {"counts": True})


def check_same_course(export: Export, students: list[Submission], marks: Marks) -> None:
    """Refuse an old gradebook whose weights, questions or automatic marks are not the course's.

    Such a gradebook does not say what its course was, and no mark may change by a guess.
    """
    course, written = marks.course, export.snapshot["marks"]
    parts = [*course.automatic, "answers"] if course.questions else course.automatic
    weights = [weight for part in parts if (weight := course.required.weights[part])]
    for student in students:
        row = written["ours"].get(student.key, {})
        if export.snapshot["papers"].get(student.key) == student.work_ids:
            in_formula = [float(w) for w in re.findall(r"([\d.]+)\*SUM", row.get("total") or "")]
            has_questions = course.questions.keys() <= written["headings"].keys()
            has_same_marks = marks.automatic(student).items() <= row.items()
            if not (in_formula == weights and has_questions and has_same_marks):
                raise LabError("grading.which_course", path=export.path)


def take_remains(export: Export, marks: Marks) -> None:
    """Take the rest of an old gradebook: the typed names, and the marks of work without a row."""
    ledger, written = marks.ledger, export.snapshot["marks"]["ours"]
    for row in export.rows:
        key, name = key_of(plain(row["id"])), plain(row.get("name"))
        if key in written and name not in ("", plain(written[key].get("name"))):
            ledger.set("student", key, [written[key]["id"], name])
    identity = fingerprint(export.snapshot)
    if identity in ledger[OWN_BOOK]:  # Excel has held the file since, and the marks may have moved
        return
    ledger.set(OWN_BOOK, identity, True)
    for id, values in export.snapshot.get("aside", {}).items():
        key = key_of(ledger["file"].get(id, {}).get("number", ""))
        for column, value in values.items():
            cell = f"{id} {column}"
            if cell in marks.cells(key, export.snapshot["papers"].get(key, {}), column):
                continue  # the student's row says what counts there
            if column in TEXTS:
                take(Change("mark", cell, "comment", str(value), export.path.name), ledger)
            elif is_number(value):
                take(Change("mark", cell, "points", [[], value], export.path.name), ledger)
