"""The marked reports: each student's PDF with its marks and remarks, and one zip of them all."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from labkit.files import delete, move, safe_name, write_whole
from labkit.marking.collect.intake import STORE
from labkit.marking.collect.labels import MOODLE
from labkit.marking.collect.submissions import Submission
from labkit.marking.collect.summary import open_work
from labkit.marking.course import FULL, Course
from labkit.marking.ledger import Ledger
from labkit.marking.mark.marks import Result, shown
from labkit.marking.mark.rubric import given, rubric_of
from labkit.marking.names import fingerprint
from labkit.marking.workbook import retire
from labkit.messages import LabError, text
from labkit.notebook.export.document import Feedback
from labkit.notebook.export.export import render
from labkit.training.progress import progress_bar

FOLDER, PACKED = "marked", "marked.zip"


@dataclass(frozen=True)
class Report:
    digest: str
    number: str
    name: str
    mark: str
    comment: str
    feedback: dict[str, Feedback]
    folder: str  # in the zip. Moodle returns a file to the student whose folder it is in.


def marked(
    students: list[Submission], results: Mapping[str, Result], course: Course, ledger: Ledger
) -> dict[str, Report]:
    """The reports that may go out, by their files' names."""
    reports: dict[str, Report] = {}
    taken = set()
    for student in (student for student in students if results[student.key].final is not None):
        values, name = results[student.key].values, results[student.key].name
        penalty = values["penalty"] and text("grading.penalty", points=shown(values["penalty"]))
        cover = shown(values["total"]), "\n".join(filter(None, [shown(values["comment"]), penalty]))
        for lesson, work in student.works.items():
            stem = safe_name(f"{student.number}-{name}".strip("-"))
            stem += f"-{lesson}" * (len(course.lessons) > 1)
            stem += f"-{work.id[:6]}" * (stem.casefold() in taken)
            taken.add(stem.casefold())
            feedback = {
                question.id: _feedback(f"{work.id} {column}", values[column], ledger)
                for column, question in course.questions.items()
                if course.lesson_of[column] == lesson and values[column] is not None
            }
            own = work.item.parts[len(work.parcel) - 1 : -1]
            folder = next((f"{part}/" for part in own if MOODLE.fullmatch(part)), "")
            who = student.number, name
            reports[f"{stem}.pdf"] = Report(work.item.digest, *who, *cover, feedback, folder)
    return reports


def _feedback(cell: str, points: float, ledger: Ledger) -> Feedback:
    """Points, and the items that were missed, are shown only where the mark came from the items."""
    mark, rubric = given(ledger, cell), rubric_of(ledger, cell.partition(" ")[2])
    adds_up = replace(mark, direct=None).points(rubric) == points
    items = [
        f"{item.signed}  {item.words}" if adds_up and item.points is not None else item.words
        for item in mark.ticked(rubric)
    ]
    wanted = [item for item in rubric if (item.points or 0) > 0]
    if adds_up and sum(item.points or 0 for item in wanted) <= FULL:  # or some exclude others
        items += [text("grading.missed", item=i.words) for i in wanted if i.id not in mark.items]
    return Feedback(f"{shown(points)} / {FULL}", items, mark.comment)


def write_reports(
    reports: dict[str, Report], course: Course, output: Path, make: bool
) -> Iterator[str]:
    """Withdraw each PDF whose mark is outdated and, with `make`, write those that are due."""
    folder, index = output / FOLDER, output / STORE / "reports.json"
    stamps = {name: fingerprint(report) for name, report in reports.items()}
    made: dict[str, str] = {}
    with suppress(OSError, ValueError):
        made = json.loads(index.read_bytes())
    made = {name: stamp for name, stamp in made.items() if (folder / name).exists()}
    if made != stamps:
        delete(output / PACKED)
    for name in [name for name in made if made[name] != stamps.get(name)]:
        try:
            retire(folder / name, output)
            del made[name]
        except LabError as error:
            yield text("grading.outdated", file=name, reason=error)
    due = [name for name in reports if name not in made] if make else []
    for name in progress_bar(text("grading.progress_writing"), due):
        try:
            write_whole(folder / name, _pdf(reports[name], course, output))
        except Exception as error:  # one student's file never stops the class
            yield text("grading.no_report", file=name, reason=error)
            continue
        made[name] = stamps[name]
        write_whole(index, json.dumps(made).encode())
    if make and (ready := [name for name in reports if made.get(name) == stamps[name]]):
        if not (output / PACKED).exists():
            with zipfile.ZipFile(draft := output / STORE / PACKED, "w") as archive:
                for name in ready:
                    archive.write(folder / name, reports[name].folder + name)
            move(draft, output / PACKED)
        counts = {"count": len(ready), "made": len(made.keys() & due)}
        yield text("grading.wrote_reports", path=folder, packed=PACKED, **counts)


def _pdf(report: Report, course: Course, output: Path) -> bytes:
    """Its cover names the student whom the work was given to."""
    work = open_work((output / STORE / f"{report.digest}.notebook").read_bytes(), course)
    student = replace(work.student, number=report.number, name=report.name)
    work = replace(work, student=student)
    return render(work, "pdf", None, report.mark, report.comment, report.feedback)[0]
