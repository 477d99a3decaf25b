"""The marked reports: each student's PDF, with the mark and the comment on its cover."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from labkit.files import write_whole
from labkit.marking.course import Course
from labkit.marking.marks import Marked
from labkit.marking.names import fingerprint
from labkit.marking.paper import open_work
from labkit.marking.workbook import retire
from labkit.messages import text
from labkit.notebook.export.export import render
from labkit.notebook.records.student import Student
from labkit.notebook.submit import file_name

FOLDER = "marked"


def write_reports(
    rows: list[Marked],
    course: Course,
    output: Path,
    store: Path,
    progress: Callable[[list[str]], Iterable[str]],
) -> tuple[int, list[str]]:
    """How many were made now, and what went wrong. `store` holds the notebooks by digest."""
    wanted: dict[str, tuple[str, str, str]] = {}
    taken = set()
    for row in rows:
        for lesson, digest in row.papers.items():
            stem = file_name(Student(row.name, row.number)).removesuffix(".zip")
            stem += f"-{lesson}" * (len(course.lessons) > 1)
            stem += f"-{digest[:6]}" * (stem.casefold() in taken)
            taken.add(stem.casefold())
            wanted[f"{stem}.pdf"] = digest, row.mark, row.comment

    folder, ledger = output / FOLDER, store / "reports.json"
    made: dict[str, str] = {}
    with suppress(OSError, ValueError):
        made = json.loads(ledger.read_bytes())
    for name, stamp in made.items():
        if stamp != fingerprint(wanted.get(name)):
            retire(folder / name, output)  # so that no outdated mark is handed back
    made = {name: stamp for name, stamp in made.items() if (folder / name).exists()}
    due = [name for name in wanted if made.get(name) != fingerprint(wanted[name])]
    failures = []
    for name in progress(due):
        digest, mark, comment = wanted[name]
        try:
            work = open_work((store / f"{digest}.notebook").read_bytes(), course)
            write_whole(folder / name, render(work, "pdf", mark=mark, comment=comment)[0])
        except Exception as error:  # one student's file never stops the class
            failures.append(text("grading.no_report", file=name, reason=error))
            continue
        made[name] = fingerprint(wanted[name])
        write_whole(ledger, json.dumps(made).encode())
    return len(due) - len(failures), failures
