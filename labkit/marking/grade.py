"""Bringing a marks folder up to date, for the commands and for the marking page alike."""

import json
import uuid
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mode
from typing import Any

from labkit.files import delete, write_whole, writing
from labkit.marking.check.similarity import compare
from labkit.marking.collect import register
from labkit.marking.collect.notebook_store import NotebookStore, copy_in, stored
from labkit.marking.collect.ownership import assign
from labkit.marking.collect.pinning import (
    PATHS,
    PINNED_ROSTER,
    checked_paths,
    has_copy,
    pin_course,
    pin_roster,
)
from labkit.marking.collect.roster import Roster, read_roster
from labkit.marking.collect.submissions import Kind, Problem, Submission, gather
from labkit.marking.collect.summary import about
from labkit.marking.course import Course, column_of, read_course
from labkit.marking.hand_back import gradebook, reports
from labkit.marking.importing import migration
from labkit.marking.importing.edits import Export, import_edits, read_export
from labkit.marking.importing.folders import import_ledger
from labkit.marking.ledger import LEDGER, OWN_BOOK, STORE, Ledger, folder_lock, remembered
from labkit.marking.mark.marks import Marks, shown
from labkit.marking.mark.results import Result, result_of
from labkit.marking.names import fingerprint
from labkit.messages import LabError, language, text
from labkit.messages.wording import listed, short
from labkit.training.progress import progress_bar

EXPORTED = Path(STORE, "exported.json")  # hashes of the latest gradebook, and its totals


@dataclass
class State:
    """The class, as of the latest update."""

    marks: Marks
    students: list[Submission]
    nobody: Submission  # the files that are no student's
    problems: list[Problem]
    news: list[str]  # what the update changed
    notes: list[str]  # the options in use, and what seems wrong with them
    results: dict[str, Result] = field(default_factory=dict)  # by the student's key


def grade(
    submissions: Path | None,
    output: Path,
    roster: Path | None = None,
    course: Path | None = None,
    run_code: bool = False,
    edition: int | None = None,
    forget: Collection[str] = (),
) -> list[str]:
    """`labkit grade`: update the marks folder, make the PDFs, and return the lines to print.

    An option that is not given keeps the value that `output` remembers.
    """
    paths = zip(PATHS, (submissions, course, roster), strict=True)
    given: dict[str, Any] = {name: str(path.resolve()) for name, path in paths if path}
    if edition:
        given["edition"] = edition
    state = update(output, dict.fromkeys(forget) | given, run_code)
    lines = [*state.notes, *state.news, *_summary_lines(state), *release(output, state)]
    return [*lines, text("grading.next", path=output, book=output / gradebook.NAME)]


def release(
    output: Path, state: State, progress: Callable[[int, int], None] = lambda done, due: None
) -> list[str]:
    """Make the PDFs that are due, and return the lines that say how it went."""
    marked = reports.marked(state.students, state.results, state.marks)
    with writing(output), folder_lock(output):
        return list(reports.write_reports(marked, state.marks.course, output, progress))


def import_marks(output: Path, source: Path, by: str = "") -> list[str]:
    """`labkit import`: take in marks that were given elsewhere, and return the lines to print.

    `source` is an edited gradebook, or another copy of the marks folder or of its ledger.
    """
    folder = source.parent if source.name == LEDGER else source
    may_be_book = source.is_file() and source.suffix.lower() not in (".zip", ".db")
    if not (folder / LEDGER).is_file() and not may_be_book:
        raise LabError("grading.no_source", path=source)
    if source.resolve() == (output / gradebook.NAME).resolve():
        return update(output).news or [text("grading.nothing_new", path=source)]
    books = edited_books(folder) if folder.is_dir() else [read_export(source, source.read_bytes())]
    state = update(output)
    by = by or folder.resolve().name
    lines: list[str] = []
    with state.marks.ledger.step(place="class"):
        if folder.is_dir():
            lines += import_ledger(Ledger(folder), state.marks, by)
        for book in books:
            lines += import_edits(book, state.marks, by)
    closing = text("grading.imported" if lines else "grading.nothing_new", path=source)
    return [*dict.fromkeys(state.news + lines + update(output).news), closing]


def edited_books(output: Path) -> list[Export]:
    """The gradebook if it is not as labkit wrote it, and the copies that 0.2.0 left beside it."""
    paths = [output / gradebook.NAME] if is_edited(output) else []
    paths += sorted(output.glob("gradebook-new-*.xlsx"))
    return [read_export(path, path.read_bytes()) for path in paths]


def is_edited(output: Path) -> bool:
    """Has the gradebook been changed since labkit wrote it?"""
    path = output / gradebook.NAME
    try:
        return path.exists() and fingerprint(path.read_bytes()) != _exported(output).get("file")
    except PermissionError as error:  # Excel and OneDrive together shut out even readers
        raise LabError("grading.book_shut", file=path.name) from error


def _exported(output: Path) -> dict[str, Any]:
    """The note that the latest export left, as EXPORTED describes it, or {}."""
    return json.loads((output / EXPORTED).read_bytes()) if (output / EXPORTED).exists() else {}


def update(
    output: Path,
    given: dict[str, Any] | None = None,
    run_code: bool = False,
    importing: bool = True,
) -> State:
    """Read what is new, import an edited gradebook if `importing`, and export the gradebook."""
    output, given = output.resolve(), given or {}
    paths = checked_paths(output, remembered(output), given)
    with writing(output):
        (output / STORE).mkdir(parents=True, exist_ok=True)
        with folder_lock(output):
            if not remembered(output):  # the ledger is lost, and the gradebook has the only marks
                delete(output / EXPORTED)
            exports = edited_books(output) if importing else []
            state = _read_class(output, paths, given, exports, run_code)
            state.results = {s.key: result_of(s, state.marks) for s in state.students}
            state.news += _export(output, state, exports)
    return state


def _read_class(
    output: Path, paths: dict[str, Path], given: dict[str, Any], exports: list[Export], run: bool
) -> State:
    """Read the submissions, give each to its student, and import the edits in `exports`.

    `given` holds the settings of this run, and `run` says whether to run the students' code.
    """
    ledger = Ledger(output)
    settings = {"id": uuid.uuid4().hex, **ledger["setting"], **given, "lang": language()}
    orphan = exports[0] if exports and not ledger["setting"] else None  # it has no ledger
    if orphan:
        with ledger.step():
            migration.adopt_works(orphan, ledger)
    if "roster" in paths:
        pin_roster(output, paths["roster"])
    items = copy_in(paths.get("submissions"), _teachers_own(output, paths), output)
    digests = [item.digest for item in items]
    digests += [entry["digest"] for entry in ledger["file"].values() if entry["counts"]]
    digests = [digest for digest in dict.fromkeys(digests) if stored(output, digest).exists()]
    if _must_pin_course(output, paths, ledger["setting"], settings):
        copies = [stored(output, digest) for digest in digests]
        edition = settings.get("edition")
        settings["edition"] = pin_course(output, paths.get("course"), edition, copies)
    course = read_course(output)
    notes = list(_setting_lines(ledger["setting"], settings, paths))

    store = NotebookStore(output, course)
    store.read(digests)
    roster = Roster({}, {}, [])
    if settings.get("roster"):
        covers = [summary.number for summary in store.summaries.values() if summary.number]
        roster = read_roster(next((output / PINNED_ROSTER).glob("[!.]*")), covers)
    for digest in progress_bar(text("grading.progress_running"), store.summaries):
        store.judge(digest, run)

    with ledger.step():
        files = register.identify(items, store, ledger)
        assign(files, roster.names, ledger)
        files += register.vanished(files, store, ledger)
        students, _ = gather(files, course, roster, ledger)
        news = list(register.enter(files, students, ledger))
        marks = Marks(ledger, course)
        marks.note_full_marks()
        course_is_given = "course" in given or "edition" in given
        if orphan and orphan.format < gradebook.FORMAT and not course_is_given:
            migration.check_same_course(orphan, students, marks)
        for name, value in settings.items():
            ledger.set("setting", name, value)
    news += _import_books(exports, marks, can_undo=not orphan)
    students, nobody = gather(files, course, roster, ledger)  # an import may have added students
    notes += compare(students, course)
    problems = [problem for student in (*students, nobody) for problem in student.problems]
    problems += [Problem(Kind.ROSTER, "", line) for line in roster.passed_over]
    with suppress(LabError):  # what is in use goes next time
        store.tidy({*digests, *(entry["digest"] for entry in ledger["file"].values())})
        if orphan and (output / "pages" / "index.html").exists():
            delete(output / "pages")  # 0.1.0 had them on disk
    return State(marks, students, nobody, problems, news, notes)


def _teachers_own(output: Path, paths: dict[str, Path]) -> list[Path]:
    """The marks folder, the course and the roster, any of which may lie among the submissions."""
    return [output, *(path for name, path in paths.items() if name != "submissions")]


def _must_pin_course(
    output: Path, paths: dict[str, Path], before: dict[str, Any], now: dict[str, Any]
) -> bool:
    """The teacher's course is copied at every run, and labkit's only when the settings change."""
    if now.get("course"):
        return "course" in paths
    is_same = all(now.get(name) == before.get(name) for name in ("course", "edition"))
    return not (is_same and now.get("edition") and has_copy(output, "course"))


def _import_books(exports: list[Export], marks: Marks, can_undo: bool) -> list[str]:
    """Import what was typed in each gradebook, a step for each. Returns a line for each change."""
    lines: list[str] = []
    for export in exports:
        is_old = export.format < gradebook.FORMAT
        with marks.ledger.step(place="class" if can_undo and not is_old else ""):
            lines += import_edits(export, marks, export.path.name, OWN_BOOK)
            if is_old:
                migration.take_remains(export, marks)
    return lines


def _export(output: Path, state: State, imported: list[Export]) -> Iterator[str]:
    """Write the gradebook, unless that would replace something that was typed."""
    path, course, last = output / gradebook.NAME, state.marks.course, _exported(output)
    snapshot = gradebook.snapshot_of(state.students, state.results, state.marks)
    sheets = snapshot, state.problems, gradebook.attainment(state.students, state.results, course)
    try:
        for export in imported:
            if export.path.read_bytes() == export.content:  # or it was saved again meanwhile
                kept = gradebook.retire(export.path, output)
                yield text("grading.kept_book", file=export.path.name, path=kept)
        if is_edited(output):
            yield text("marking.book_edited", file=path.name)
            return
        if path.exists() and last["sheets"] == fingerprint(sheets):
            return
        if gradebook.is_open(path):
            raise LabError("files.in_use", path=path)
        content = gradebook.workbook(*sheets)
        write_whole(path, content)
    except LabError as error:
        yield text("grading.locked", file=path.name, reason=error)
        return
    totals = {
        column: {result.number: shown(result.values[column]) for result in state.results.values()}
        for column in (*course.automatic, "total")
    }
    note = {"file": fingerprint(content), "sheets": fingerprint(sheets), "totals": totals}
    write_whole(output / EXPORTED, json.dumps(note).encode())
    yield from _changed_total_lines(last.get("totals", {}), totals, course)


def _changed_total_lines(
    last: dict[str, dict[str, str]], totals: dict[str, dict[str, str]], course: Course
) -> Iterator[str]:
    """A line for each column in which some students' marks differ from the last export's."""
    for column, now in totals.items():
        before = last.get(column, {})
        moved = [number for number in now if before.get(number) and before[number] != now[number]]
        if moved:
            who = listed(f"{number} ({before[number]} → {now[number] or '–'})" for number in moved)
            yield text("grading.changed", what=course.title(column), count=len(moved), who=who)


def _setting_lines(
    before: dict[str, Any], now: dict[str, Any], found: Collection[str]
) -> Iterator[str]:
    """A line for each setting in use or changed. `found` names the paths that still exist."""
    for name in (*PATHS, "edition"):
        old, new = (settings.get(name) or "–" for settings in (before, now))
        if name in PATHS and now.get(name) and name not in found:
            yield text("grading.from_copy", path=new)
        elif name != "submissions" and (now.get(name) or old != new):
            value = f"{old} → {new}" if before and old != new else new
            yield about(text(f"grading.setting_{name}"), value)


def _summary_lines(state: State) -> Iterator[str]:
    """The lines that sum up a run: how many handed in, and what needs the teacher's attention."""
    course: Course = state.marks.course
    handed_in = [student for student in state.students if student.works]
    summaries = [summary for student in handed_in for summary in student.summaries]
    yield text("grading.summary", count=len(handed_in))
    if kinds := Counter(problem.kind for problem in state.problems):
        counts = (f"{kind.words} × {n}" for kind, n in kinds.items())
        yield text("grading.problem_count", kinds=listed(counts))
    if editions := [summary.other_edition for summary in summaries if summary.other_edition]:
        yield text("grading.editions", edition=mode(editions))
    if earlier := [summary.number for summary in summaries if summary.earlier_version]:
        yield text("grading.earlier_version", count=len(earlier), numbers=listed(earlier, 8))
    if unknown := [summary.number for summary in summaries if summary.unknown_version]:
        yield text("grading.unknown_version", count=len(unknown), numbers=listed(unknown, 8))
    if course.exercises and any(s.verdicts and not s.ran for s in summaries):
        yield text("grading.self_reported")
    answered = {q for s in summaries if not s.other_edition for q in s.answers}
    if unknown := sorted(q for q in answered if column_of(q) not in course.lesson_of):
        yield text("grading.unknown_questions", ids=listed(map(short, unknown), 6))
    parts = [part for aim in course.required.aims.values() for part in aim.parts]
    if unknown := [part for part in parts if not course.columns_named(part)]:
        yield text("grading.unknown_aim_parts", names=listed(unknown))
    results = state.results.values()
    if held := [result.number for result in results if result.doubts]:
        yield text("grading.to_settle", count=len(held), numbers=listed(held, 8))
    if begun := [each.number for each in results if each.cells and each.subtotal is None]:
        yield text("grading.held", count=len(begun), numbers=listed(begun, 8))
