"""Bringing an output folder up to date, for `labkit grade` and for the marking page alike."""

import re
import uuid
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labkit.files import delete
from labkit.marking.check.similarity import compare
from labkit.marking.collect import register
from labkit.marking.collect.intake import STORE, Intake
from labkit.marking.collect.ownership import Notebook, assign
from labkit.marking.collect.roster import read_roster
from labkit.marking.collect.submissions import Kind, Problem, Submission, gather
from labkit.marking.collect.summary import about
from labkit.marking.course import Course, column_of, read_course
from labkit.marking.following import adopt, take_decisions
from labkit.marking.hand_back import reports
from labkit.marking.hand_back.gradebook import Gradebook
from labkit.marking.ledger import Ledger, alone, remembered
from labkit.marking.mark.marks import Result
from labkit.marking.names import key_of
from labkit.marking.workbook import Book, open_books, retire
from labkit.messages import LabError, language, text
from labkit.messages.wording import listed, short
from labkit.training.progress import progress_bar

PATHS = ("submissions", "course", "roster", "answers")


@dataclass
class State:
    """The class, as of the latest update."""

    course: Course
    students: list[Submission]
    nobody: Submission  # the files that are no student's
    results: dict[str, Result]  # by the student's key
    problems: list[Problem]
    taken: Collection[str]  # the tokens of the typed cells that the page has taken over
    saved: Path | None  # the gradebook, or its copy; None if it is open and was left alone
    news: list[str]  # what the update changed
    lines: list[str]  # those, and how the class stands


def grade(
    submissions: Path | None,
    output: Path,
    roster: Path | None = None,
    course: Path | None = None,
    run_code: bool = False,
    answers: Path | None = None,
    edition: int | None = None,
    forget: Collection[str] = (),
) -> list[str]:
    """Returns the lines to print. What is not given is as `output` remembers it."""
    paths = zip(PATHS, (submissions, course, roster, answers), strict=True)
    given: dict[str, Any] = {name: str(path.resolve()) for name, path in paths if path}
    given |= {"edition": edition} if edition else {}
    state = update(output, dict.fromkeys(forget) | given, run_code, release=True)
    return [*state.lines, text("grading.next", path=output)]


def update(
    output: Path, given: dict[str, Any] | None = None, run_code: bool = False, release: bool = False
) -> State:
    """Read what is new, and write the gradebook. Only `release` makes PDFs."""
    output = output.resolve()
    paths = _checked(output, remembered(output) | (given or {}))
    try:
        (output / STORE).mkdir(parents=True, exist_ok=True)
        with alone(output / STORE):
            return _update(output, paths, given or {}, run_code, release)
    except OSError as error:
        path = error.filename or output
        raise LabError("common.cannot_write", path=path, reason=error.strerror) from error


def _checked(output: Path, settings: dict[str, Any]) -> dict[str, Path]:
    paths = {name: Path(settings[name]) for name in PATHS if settings.get(name)}
    if "submissions" not in paths:
        raise LabError("grading.not_graded", path=output)
    for name, path in paths.items():
        if not (path.is_dir() if name == "course" else path.exists()):
            stale = remembered(output).get(name) == str(path)
            raise LabError("grading.moved_path" if stale else "grading.no_such_path", path=path)
    submissions, course = paths["submissions"], paths.get("course")
    if output == submissions:
        raise LabError("grading.output_is_input", path=output)
    if course and submissions.is_relative_to(course):
        raise LabError("grading.inside_course", submissions=submissions, course=course)
    return paths


def _update(
    output: Path, paths: dict[str, Path], given: dict[str, Any], run_code: bool, release: bool
) -> State:
    ledger, source = Ledger(output), paths["submissions"]
    book, sides, locked = open_books(output)  # if it cannot be read, say so before the long part
    settings: dict[str, Any] = {"id": uuid.uuid4().hex, "edition": book.memory.get("edition")}
    settings |= ledger["setting"]
    foreign = bool(book.works) and not ledger["setting"]  # a gradebook that came without a ledger
    if foreign and "ledger" not in book.memory:  # of format 1
        settings["edition"] = 1
    settings |= given | {"lang": language()}
    course = read_course(paths.get("course"), output, settings["edition"])
    lines = list(_setting_lines(ledger["setting"], settings))

    intake = Intake(output / STORE, course)
    others = (path for path in (output, *paths.values()) if path != source)
    items = intake.read(source, [path for path in others if path.is_relative_to(source)])
    covers = [summary.number for summary in intake.summaries.values() if summary.number]
    roster, passed_over = read_roster(paths["roster"], covers) if "roster" in paths else ({}, [])
    required = [d for d, s in intake.summaries.items() if s.lesson in course.lessons]
    for digest in progress_bar(text("grading.progress_running"), required):
        intake.judge(digest, run_code)
    if book.is_outdated():
        book, sides, locked = open_books(output)

    with ledger.step():
        for each in (book, *sides):
            if each.memory.get("ledger") != settings["id"]:
                adopt(each, ledger)
            take_decisions(each, ledger)
        files = register.identify(items, intake, ledger)
        assign(files, roster, ledger)
        files += register.vanished(files, intake, ledger)
        students, nobody = gather(files, course, roster, ledger)
        if foreign and not given.keys() & {"course", "edition"}:
            _check_same_course(book, students, course)
        news = list(register.enter(files, students, ledger))
        for name, value in settings.items():
            ledger.set("setting", name, value)
    lines += compare(students, course)

    book.memory |= {"ledger": settings["id"], "edition": settings["edition"]}
    gradebook = Gradebook(book, course, ledger)
    owners = {f.id: key_of(f.owner.number) for f in files if isinstance(f, Notebook)}
    gradebook.update(students, owners, sides)
    problems = [problem for student in (*students, nobody) for problem in student.problems]
    problems += [Problem(Kind.ROSTER, "", line) for line in passed_over] + gradebook.problems
    gradebook.list_problems(problems)
    saved, news = book.save(locked, quietly=not release), news + gradebook.lines
    taken, lines = book.memory.get("taken", {}), lines + news
    state = State(course, students, nobody, gradebook.results, problems, taken, saved, news, lines)

    with suppress(LabError):  # what is in use goes next time
        intake.tidy({file.item.digest for file in files})
        if foreign and (output / "pages" / "index.html").exists():
            delete(output / "pages")  # format 1 had them on disk
        for side in sides if saved else ():
            retire(side.path, output)
    if saved and saved != book.path:
        lines.append(text("grading.locked", file=book.path.name, other=saved.name))
    lines += _summary_lines(state)
    if locked and not book.content:  # the marks are in a file that could not even be read
        for result in state.results.values():
            result.holds.append(text("grading.book_shut", file=book.path.name))
    else:
        marked = reports.marked(students, state.results, course, ledger)
        said = list(reports.write_reports(marked, course, output, release))
        news += said
        lines += said
    return state


def _check_same_course(book: Book, students: list[Submission], course: Course) -> None:
    """A gradebook alone does not say what its course was. Its marks must not change by a guess."""
    for student in students:
        ours = book.marks.ours.get(student.key, {})
        if book.works.get(student.key) == {k: work.id for k, work in student.works.items()}:
            weights = [float(w) for w in re.findall(r"([\d.]+)\*SUM", ours.get("total") or "")]
            same = weights == [weight for weight in course.shares.values() if weight]
            same = same and all(column in book.marks.headings for column in course.questions)
            if not (same and student.automatic(course).items() <= ours.items()):
                raise LabError("grading.which_course", path=book.path)


def _setting_lines(before: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    for name in (*PATHS[1:], "edition"):
        old, new = (settings.get(name) or "–" for settings in (before, now))
        if before and old != new:
            yield about(text(f"grading.setting_{name}"), f"{old} → {new}")
        elif now.get(name):
            yield about(text(f"grading.setting_{name}"), new)


def _summary_lines(state: State) -> Iterator[str]:
    handed_in = [student for student in state.students if student.works]
    summaries = [work.summary for student in handed_in for work in student.works.values()]
    facts = sum(bool(student.facts) for student in handed_in)
    yield text("grading.summary", count=len(handed_in), facts=facts)
    if kinds := Counter(problem.kind for problem in state.problems):
        counts = (f"{kind.words} × {n}" for kind, n in kinds.items())
        yield text("grading.problem_count", kinds=listed(counts))
    if kinds[Kind.DOUBT]:
        yield text("grading.to_settle")
    if kinds[Kind.EDITION]:
        yield text("grading.editions")
    if state.course.exercises and any(s.verdicts and not s.ran for s in summaries):
        yield text("grading.self_reported")
    answered = {q for s in summaries if not s.other_edition for q in s.answers}
    if unknown := sorted(q for q in answered if column_of(q) not in state.course.lesson_of):
        yield text("grading.unknown_questions", ids=listed(map(short, unknown), 6))
    results = (state.results[student.key] for student in handed_in)
    if held := [result.number for result in results if result.is_begun and result.final is None]:
        yield text("grading.held", count=len(held), numbers=listed(held, 8))
    yield text("grading.wrote_book", path=state.saved)
