"""One handed-in notebook, boiled down to the little that is kept in memory for a whole class."""

import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import mode
from typing import Any

from labkit.datasets.wording import short
from labkit.files import write_whole
from labkit.marking.course import Course
from labkit.marking.inbox import Item
from labkit.marking.names import fingerprint, letters
from labkit.marking.running import Verdicts, run_exercises
from labkit.marking.verifying import Findings, verify
from labkit.messages import LabError, text
from labkit.notebook.export.pandoc import printable
from labkit.notebook.records.outputs import mark
from labkit.notebook.records.student import Student
from labkit.notebook.work.cells import cells_of, dig
from labkit.notebook.work.reading import Work, course_copies, read_work

MAX_CELLS = 1_000
MAX_ENTRIES = 2_000
LEAST_SHARED = 80  # bytes of prose: about 16 English words, or 27 Chinese characters


@dataclass
class Paper:
    file: Item
    digest: str
    lesson: str
    student: Student
    answers: dict[str, str] = field(default_factory=dict)  # question → a hash, or "" if short
    records: dict[str, str] = field(default_factory=dict)  # a hash → how to name it
    seeds: int = 0  # the first of the hundred seeds that most of its records use
    counts: dict[str, int] = field(default_factory=dict)  # panel → records
    verdicts: Verdicts = field(default_factory=dict)
    ran: bool = False  # or else the verdicts are self-reported
    findings: Findings = field(default_factory=Findings)
    facts: list[str] = field(default_factory=list)
    effort: int = 0


def open_work(content: bytes, course: Course) -> Work:
    try:
        notebook: Any = json.loads(content)
        if not all(isinstance(cell, dict) for cell in notebook["cells"]):
            raise TypeError("cells")
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise LabError("grading.not_a_notebook", reason=short(str(error), 80)) from error
    cells = cells_of(notebook | {"cells": notebook["cells"][: MAX_CELLS + 1]})
    entries = sum(len(dig(mark(o), "entries", kind=list)) for cell in cells for o in cell.outputs)
    if len(cells) > MAX_CELLS or entries > MAX_ENTRIES:
        raise LabError("grading.too_many", cells=MAX_CELLS, records=MAX_ENTRIES)
    return read_work(notebook, course.folder)


def read_paper(item: Item, work: Work, course: Course) -> Paper:
    """A notebook that is not required tells only whose it is."""
    cover = {name: printable(value)[:200] for name, value in vars(work.student).items()}
    digest = fingerprint(item.content)
    paper = Paper(replace(item, content=None), digest, work.lesson, Student(**cover))
    if work.lesson not in course.lessons:
        return paper
    original = course_copies(course.folder).get((work.lesson, work.lang), [])
    given = _prose("\n\n".join(cell.source for cell in original))
    for question in (q for q in work.questions if q.answer):
        prose = _prose("\n\n".join(cell.source for cell in question.answer))
        telling = len(prose.encode()) >= LEAST_SHARED and len(set(prose)) > 9 and prose not in given
        whole = letters("".join(cell.source for cell in question.answer))
        paper.answers[question.id] = fingerprint(whole) if telling else ""
    paper.findings = verify(work.logbook, course.table)
    records = work.logbook.records()
    for record in records:
        name = text("grading.record", panel=short(printable(record.panel)), number=record.number)
        # Not its id, which changes when a record is removed and put back.
        paper.records[fingerprint((record.time, record.figure))] = name
        for fact in paper.findings.facts.get(record.id, []):
            paper.facts.append(text("grading.about", what=name, fact=fact))
    paper.counts = Counter(record.panel for record in records)
    paper.seeds = 100 * mode([dig(r.values, "seed", kind=int) // 100 for r in records] or [0])
    paper.facts += dict.fromkeys(work.logbook.problems)
    paper.verdicts = {exercise.name: [exercise.status, ""] for exercise in work.exercises}
    paper.effort = len(paper.answers) + len(paper.records) + sum(e.edited for e in work.exercises)
    return paper


def judge_code(paper: Paper, work: Work, store: Path, run_code: bool) -> None:
    """The verdicts are kept, so that a later run without --run-code gives the same marks."""
    path = store / f"{paper.digest}.verdicts"
    if run_code and work.exercises:
        write_whole(path, json.dumps(run_exercises(work)).encode())
    with suppress(OSError, ValueError):
        verdicts: Verdicts = json.loads(path.read_bytes())
        for name, (status, _) in verdicts.items():
            if paper.verdicts[name][0] == "passed" != status:
                paper.facts.append(text("grading.fact_verdict", name=name))
        paper.verdicts, paper.ran = paper.verdicts | verdicts, True


def _prose(markdown: str) -> str:
    """Its letters, without the formulas and pictures that any two students may have alike."""
    return letters(re.sub(r"\$\$?[^$]*\$\$?|!\[[^\]\[]*\]\([^()]*\)", "", markdown))
