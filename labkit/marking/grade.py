"""`labkit grade`: a class's submissions become a gradebook, marking pages and marked reports."""

import tempfile
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from labkit.datasets.wording import listed, short
from labkit.marking import gradebook, reports
from labkit.marking.course import read_course
from labkit.marking.hands import Problem, sort_out
from labkit.marking.inbox import items
from labkit.marking.intake import read_all
from labkit.marking.marks import marked
from labkit.marking.pages import INDEX, write_pages
from labkit.marking.pieces import Pieces
from labkit.marking.roster import read_roster
from labkit.marking.sharing import compare
from labkit.marking.workbook import open_books, retire
from labkit.messages import LabError, text

T = TypeVar("T")
STORE = ".labkit-grading"  # the marked notebooks, and the verdicts of --run-code


def grade(
    submissions: Path,
    output: Path,
    roster: Path | None = None,
    course: Path | None = None,
    run_code: bool = False,
) -> list[str]:
    """Returns the lines to print. `course` is the folder that the teacher handed out."""
    submissions, output = submissions.resolve(), output.resolve()
    course = course and course.resolve()
    for path in (submissions, course):
        if path and not (path.is_dir() or (path is submissions and path.is_file())):
            raise LabError("grading.no_such_path", path=path)
    if output == submissions:
        raise LabError("grading.output_is_input", path=output)
    if course and submissions.is_relative_to(course):
        raise LabError("grading.inside_course", submissions=submissions, course=course)
    names, passed_over = read_roster(roster) if roster else ({}, [])
    given = read_course(course, output)
    open_books(output)  # a gradebook that cannot be read should say so now, not minutes later
    skip = [p.resolve() for p in (output, course, roster) if p and p.resolve() != submissions]
    skip = [path for path in skip if path.is_relative_to(submissions)]
    store, pages = output / STORE, output / gradebook.PAGES

    try:
        with tempfile.TemporaryDirectory() as scratch:
            pieces = Pieces(Path(scratch), pages, given)
            count = sum(1 for _ in items(submissions, skip))
            if not count:
                raise LabError("grading.nothing", path=submissions)
            files = _progress(items(submissions, skip), "reading", count)
            papers, others = read_all(files, given, pieces, store, run_code)
            book, sides, locked = open_books(output)  # again, for what was saved meanwhile
            earlier = gradebook.students_in(book)
            hands, problems = sort_out(papers, others, given, names, earlier)
            problems += [Problem("roster", "", line) for line in passed_over]
            lines = compare(hands, given)
            lines += gradebook.fill(book, sides, hands, problems, given)
            saved = book.save(locked)
            write_pages(pages, hands, problems, given, pieces)
    except OSError as error:
        path = error.filename or output
        raise LabError("common.cannot_write", path=path, reason=error.strerror) from error

    for side in sides:
        retire(side.path, output)
    if saved != book.path:
        lines.append(text("grading.locked", file=book.path.name, other=saved.name))
    handed_in = [hand for hand in hands if hand.papers]
    facts = sum(bool(hand.facts) for hand in handed_in)
    lines.append(text("grading.summary", count=len(handed_in), facts=facts))
    if kinds := Counter(problem.kind for problem in problems):
        counts = (f"{text(f'grading.kind_{kind}')} × {n}" for kind, n in kinds.items())
        lines.append(text("grading.problem_count", kinds=listed(counts)))
    if any(paper.verdicts and not paper.ran for h in handed_in for paper in h.papers.values()):
        lines.append(text("grading.self_reported"))
    if unknown := {q for paper in papers for q in paper.answers} - given.questions.keys():
        lines.append(text("grading.unknown_questions", ids=listed(map(short, sorted(unknown)), 6)))
    lines += [
        text("grading.wrote_book", path=saved),
        text("grading.wrote_pages", path=pages / INDEX),
    ]
    if locked and not book.content:  # the marks are in a file that could not even be read
        return lines

    done, held = marked(book, given)
    progress = partial(_progress, what="writing")
    made, failures = reports.write_reports(done, given, output, store, progress)
    if done:
        folder = output / reports.FOLDER
        lines.append(text("grading.wrote_reports", count=len(done), made=made, path=folder))
    if held:
        lines.append(text("grading.held", count=len(held), numbers=listed(held, 8)))
    current = {digest for papers in book.papers.values() for digest in papers.values()}
    for path in store.glob("*.notebook"):
        if path.stem not in current and saved == book.path:
            with suppress(OSError):
                path.unlink()
    return lines + failures


def _progress(things: Iterable[T], what: str, total: int | None = None) -> Iterable[T]:
    return tqdm(
        things,
        desc=text(f"grading.progress_{what}"),
        total=total,
        delay=1,
        leave=False,
        ascii=True,
        bar_format="{desc} {n:,}/{total:,} |{bar:30}| {elapsed} + {remaining}",
    )
