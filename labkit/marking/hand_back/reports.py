"""The marked reports: each student's PDF with its marks and remarks, and one zip of them all."""

import json
import zipfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from labkit.export.document import COVER, TOTAL, Feedback
from labkit.export.report import render
from labkit.files import delete, move, safe_name, write_whole
from labkit.marking.collect.notebook_store import stored
from labkit.marking.collect.ownership import Notebook
from labkit.marking.collect.submissions import Submission
from labkit.marking.collect.summary import open_work
from labkit.marking.course import Course
from labkit.marking.hand_back.gradebook import retire
from labkit.marking.ledger import STORE
from labkit.marking.mark.marks import Marks, earned, is_number, shown
from labkit.marking.mark.results import Result, moodle_folder, upload_key
from labkit.marking.mark.rubric import given, rubric_of
from labkit.marking.names import fingerprint, same_name
from labkit.messages import LabError, speaking, text
from labkit.messages.wording import listed
from labkit.storage.status import Status
from labkit.training.progress import progress_bar

FOLDER, PACKED, INDEX = "marked", "marked.zip", Path(STORE, "reports.json")


@dataclass(frozen=True)
class Report:
    """All that a PDF depends on, in the language of the student's notebook."""

    digest: str
    number: str
    name: str
    mark: str
    comment: str
    feedback: dict[str, Feedback]
    cover: str  # a hash of the school's part of it
    folder: str  # in the zip. Moodle returns a file to the student whose folder it is in.


def file_names(students: list[Submission], course: Course) -> dict[str, str]:
    """The id of each notebook that counts → the name of its PDF."""
    names, taken = {}, set()
    for student in students:
        for lesson, work in student.works.items():
            stem = safe_name(f"{student.number}-{student.name}".strip("-"))
            if len(course.lessons) > 1:
                stem += f"-{lesson}"
            if stem.casefold() in taken:
                stem += f"-{work.id[:6]}"
            taken.add(stem.casefold())
            names[work.id] = f"{stem}.pdf"
    return names


def marked(
    students: list[Submission], results: Mapping[str, Result], marks: Marks
) -> dict[str, Report]:
    """The reports that may go out, by their files' names."""
    reports, names = {}, file_names(students, marks.course)
    for student in (student for student in students if results[student.key].final is not None):
        for work in student.works.values():
            with speaking(work.summary.lang):
                reports[names[work.id]] = _report(student, work, results[student.key], marks)
    return reports


def _report(student: Submission, work: Notebook, result: Result, marks: Marks) -> Report:
    """What the marked PDF of one of the student's notebooks is to say."""
    course, values, total = marks.course, result.values, shown(result.final)
    penalty = []
    if values["penalty"] and is_number(result.final):
        penalty = [text("grading.penalty", points=shown(values["penalty"]))]
    lacks = ""
    if "experiments" in course.weights and not result.cells.keys() & {"experiments", "total"}:
        lacks = "\n".join(text("grading.missed", item=line) for line in work.summary.lacking)
    feedback = {TOTAL: Feedback(total, [*_breakdown(student, result, marks), *penalty], lacks)}
    for column, question in course.questions.items():
        if course.lesson_of[column] == work.summary.lesson and column in result.cells:
            feedback[question.id] = _feedback(result.cells[column], column, marks)
    folder = _return_folder(student, work, marks)
    comment = "\n".join(filter(None, [values["comment"], *penalty]))
    feedback[COVER] = Feedback(comment=comment)
    who = student.number, student.name
    cover = fingerprint(replace(course.required.cover, folder=None))
    return Report(work.item.digest, *who, total, comment, feedback, cover, folder)


def _return_folder(student: Submission, work: Notebook, marks: Marks) -> str:
    """The Moodle folder in which the PDF goes back, or "".

    That is the folder in which the notebook came, unless the teacher has said that the PDF is not
    for its uploader. Then it is the student's own.
    """
    decision, *_ = marks.ledger["settled"].get(upload_key(student, work), [""])
    if decision == "apart":
        folders = map(moodle_folder, student.files)
        return next((own for own, uploader in folders if same_name(uploader, student.name)), "")
    folder, _ = moodle_folder(work)
    return folder


def _breakdown(student: Submission, result: Result, marks: Marks) -> Iterator[str]:
    """The lines that tell a student how their total came about, part by part."""
    course, values = marks.course, result.values
    if "total" in result.cells:
        yield text("grading.total_by_hand", mark=shown(result.subtotal))
        return
    parts = {course.title(part): [part] for part in course.automatic}
    parts[text("grading.part_answers")] = list(course.questions)
    parts |= {course.title(part): [part] for part in course.by_hand}
    for what, columns in parts.items():
        if columns and columns[0] in course.weights:
            mark = _shown_sum(values, columns)
            full = _shown_sum(course.ranges, columns)
            weight = _shown_sum(course.weights, columns)
            adds = shown(earned(values, columns, course))
            yield text("grading.share", what=what, mark=mark, full=full, weight=weight, adds=adds)
    statuses = marks.statuses(student).items()
    failed = [name for (_, name), status in statuses if status != Status.PASSED]
    if failed and "exercises" in course.weights and "exercises" not in result.cells:
        yield text("grading.not_passed", names=listed(failed, len(failed)))
    for lesson, work in course.lessons.items():
        if lesson not in student.works:
            yield text("grading.not_handed_in", lesson=work.title)


def _shown_sum(by_column: Mapping[str, float], columns: list[str]) -> str:
    return shown(float(sum(by_column[column] for column in columns)))


def _feedback(cell: str, column: str, marks: Marks) -> Feedback:
    """What the PDF prints beside one answer: its mark, its ticked items and its comment.

    The items' points, and the items that were missed, show only if the mark came from the items.
    Under a typed mark that is lower than theirs, the items that earn points do not show at all.
    """
    mark, rubric = given(marks.ledger, cell), rubric_of(marks.ledger, column)
    points, full = marks.value(cell), marks.course.ranges[column]
    by_items = replace(mark, direct=None).points(rubric, full)
    adds_up = by_items == points
    is_lowered = is_number(by_items) and points < by_items
    items = []
    for item in mark.ticked(rubric):
        if adds_up and item.points is not None:
            items.append(f"{item.signed}  {item.words}")
        elif not (is_lowered and (item.points or 0) > 0):
            items.append(item.words)
    wanted = [item for item in rubric if (item.points or 0) > 0]
    if adds_up and sum(item.points or 0 for item in wanted) <= full:  # or some exclude others
        items += [text("grading.missed", item=i.words) for i in wanted if i.id not in mark.items]
    return Feedback(f"{shown(points)} / {shown(full)}", items, mark.comment)


def made_reports(output: Path) -> dict[str, str]:
    """Each PDF that labkit has made → the fingerprint of its Report."""
    made = json.loads((output / INDEX).read_bytes()) if (output / INDEX).exists() else {}
    return {name: stamp for name, stamp in made.items() if (output / FOLDER / name).exists()}


def write_reports(
    reports: dict[str, Report], course: Course, output: Path, progress: Callable[[int, int], None]
) -> Iterator[str]:
    """Withdraw each PDF that is outdated, and write those that are due."""
    folder, made = output / FOLDER, made_reports(output)
    stamps = {name: fingerprint(report) for name, report in reports.items()}
    if made != stamps:
        delete(output / PACKED)
    for name in [name for name in made if made[name] != stamps.get(name)]:
        try:
            retire(folder / name, output)
            del made[name]
        except LabError as error:
            yield text("grading.outdated", file=name, reason=error)
    due = [name for name in reports if name not in made]
    for done, name in enumerate(progress_bar(text("grading.progress_writing"), due)):
        progress(done, len(due))
        try:
            write_whole(folder / name, _pdf(reports[name], course, output))
        except Exception as error:  # one student's file never stops the class
            yield text("grading.no_report", file=name, reason=error)
            continue
        made[name] = stamps[name]
        write_whole(output / INDEX, json.dumps(made).encode())
    if ready := [name for name in reports if made.get(name) == stamps[name]]:
        if not (output / PACKED).exists():
            draft = output / STORE / PACKED
            with zipfile.ZipFile(draft, "w") as archive:
                for name in ready:
                    archive.write(folder / name, Path(reports[name].folder, name))
            move(draft, output / PACKED)
        yield text("grading.wrote_reports", path=folder, count=len(made.keys() & due))


def _pdf(report: Report, course: Course, output: Path) -> bytes:
    """Typeset a marked report. Its cover names the student whom the work was given to."""
    work = open_work(stored(output, report.digest).read_bytes(), course)
    work = replace(work, student=replace(work.student, number=report.number, name=report.name))
    design = course.required.cover
    content, _ = render(work, "pdf", None, report.mark, report.comment, report.feedback, design)
    return content
