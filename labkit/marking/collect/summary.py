"""One handed-in notebook, boiled down to the little that is kept in memory for a whole class."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import mode

from labkit.marking.check.verifying import verify
from labkit.marking.course import Course
from labkit.marking.names import fingerprint, letters
from labkit.messages import LabError, speaking, text
from labkit.messages.wording import printable, short
from labkit.reading.cells import Cell, Role, cells_of
from labkit.reading.versions import stamp_of
from labkit.reading.work import Work, read_work
from labkit.storage.ipynb import dig, mark, parse_notebook
from labkit.storage.record import Record
from labkit.storage.status import Status
from labkit.storage.student import seed_of

MAX_CELLS = 1_000
MAX_ENTRIES = 2_000
LEAST_SHARED = 80  # bytes of prose: about 16 English words, or 27 Chinese characters


@dataclass
class Summary:
    """What marking needs to know of one notebook. It is saved as JSON, so its values are plain."""

    lesson: str
    number: str  # this and the next three as the cover gives them
    name: str
    partners: str
    group: str = ""
    lang: str = ""
    other_edition: int = 0  # its edition, if that is not the course's
    earlier_version: bool = False  # of the teacher's course
    unknown_version: bool = False  # it was packed by a teacher, but not as this course
    substance: str = ""  # a hash of all but the cover
    effort: list[int] = field(default_factory=list)  # as Work.effort
    length: int = 0  # of its answers together
    latest: float = 0  # when its last record was made
    basis: dict[str, str] = field(default_factory=dict)  # question → a hash of answer and records
    answers: dict[str, str] = field(default_factory=dict)  # question → a hash, or "" if short
    reworded: list[str] = field(default_factory=list)
    records: dict[str, str] = field(default_factory=dict)  # a hash → how to name it
    seeds: int = 0  # the first of the hundred seeds that most of its records use
    shares: dict[str, float] = field(default_factory=dict)  # panel → how much of its need is met
    lacking: list[str] = field(default_factory=list)  # as its checklist said it, in its language
    verdicts: dict[str, list[str]] = field(default_factory=dict)
    unchecked: list[str] = field(default_factory=list)  # written, but with no verdict for that code
    ran: bool = False  # or else the verdicts are self-reported
    checked: int = 0
    uncheckable: int = 0
    other_table: bool = False
    facts: list[str] = field(default_factory=list)
    other_numbers: list[str] = field(default_factory=list)  # lines on records of another number
    other_seeds: list[int] = field(default_factory=list)  # the first seeds of those numbers
    record_facts: dict[str, list[str]] = field(default_factory=dict)  # by the record's id


def open_work(content: bytes, course: Course) -> Work:
    """Read a handed-in notebook from its bytes, refusing one with too many cells or records."""
    try:
        notebook = parse_notebook(content, "")
    except LabError as error:  # a problem's line begins with the file's name already
        reason = short(str(error.values["reason"]), 80)
        raise LabError("grading.not_a_notebook", reason=reason) from error
    cells = cells_of(notebook | {"cells": notebook["cells"][: MAX_CELLS + 1]})
    entries = sum(len(dig(mark(o), "entries", kind=list)) for cell in cells for o in cell.outputs)
    if len(cells) > MAX_CELLS or entries > MAX_ENTRIES:
        raise LabError("grading.too_many", cells=MAX_CELLS, records=MAX_ENTRIES)
    work = read_work(notebook, course.folder)
    work.logbook.unmet = course.required.unmet(work.lesson, work.logbook.records())
    return work


def summarise(work: Work, course: Course) -> Summary:
    """The notebook's Summary. For a lesson that is not required, only the cover is filled in."""
    cover = work.student.number, work.student.name, work.student.partners, work.student.group
    number, name, partners, group = (printable(value)[:200] for value in cover)
    found = Summary(work.lesson, number, name, partners, group, work.lang)
    if work.lesson in course.lessons:
        if work.edition != course.lessons[work.lesson].edition:
            found.other_edition = work.edition
        if work.origin:
            found.earlier_version = work.origin.version in course.earlier_lists
            stamp = stamp_of(work.notebook)
            found.unknown_version = bool(stamp) and stamp != stamp_of(work.origin.notebook)
        found.effort = list(work.effort)
        found.verdicts = {exercise.name: [exercise.status, ""] for exercise in work.exercises}
        written = (exercise for exercise in work.exercises if exercise.edited)
        found.unchecked = [each.name for each in written if each.status == Status.UNCHECKED]
        _summarise_records(found, work, course)
        _summarise_answers(found, work)
        body = [cell for cell in work.cells if cell.role != Role.SETUP]
        found.substance = fingerprint((_typed(body), sorted(found.records)))
    return found


def _summarise_records(found: Summary, work: Work, course: Course) -> None:
    """Fill in the summary's fields about the records, after checking each against its weights."""
    findings, records = verify(work.logbook, *course.tables), work.logbook.records()
    found.checked, found.uncheckable = findings.checked, findings.uncheckable
    found.other_table, found.record_facts = findings.other_table, findings.facts
    for record in records:
        name = text("grading.record", panel=_panel_name(work, record.panel), number=record.name)
        found.records[record_hash(record)] = name
        found.facts += [about(name, fact) for fact in findings.facts.get(record.id, [])]
        if not record.made_under(work.student.number):
            makers_seed = seed_of(record.student) if record.student else _first_seed(record)
            found.other_seeds.append(makers_seed)
    found.facts += dict.fromkeys(work.logbook.problems)
    found.other_numbers = work.other_numbers
    found.latest = max((record.time for record in records), default=0)
    found.seeds = mode(map(_first_seed, records)) if records else 0
    found.shares = {panel: each.share for panel, each in course.standings(work).items()}
    with speaking(work.lang):
        found.lacking = lacking(work, course)


def _first_seed(record: Record) -> int:
    """The record's seed, rounded down to the first of the hundred that its student has."""
    return dig(record.values, "seed", kind=int) // 100 * 100


def lacking(work: Work, course: Course) -> list[str]:
    """A line for each required panel whose records fall short, which says what they lack."""
    return [
        about(_panel_name(work, panel), " ".join(standing.lines))
        for panel, standing in course.standings(work).items()
        if standing.lines
    ]


def _panel_name(work: Work, panel: str) -> str:
    """A panel's name for people: its section's title, numbered if the section has several."""
    section = work.panels.get(panel) or panel
    neighbours = [name for name, title in work.panels.items() if title == section]
    place = f" ({neighbours.index(panel) + 1})" if len(neighbours) > 1 else ""
    return short(printable(section), 60) + place


def _summarise_answers(found: Summary, work: Work) -> None:
    """Fill in the summary's fields about the written answers."""
    given = _prose(work.original)
    for question in work.questions:
        times = [record.time for panel in question.panels for record in work.logbook.records(panel)]
        found.basis[question.id] = fingerprint((_typed(question.answer + question.beside), times))
        if question.reworded:
            found.reworded.append(question.id)
        if question.answer:
            prose = _prose(question.answer)
            whole = "".join(cell.source for cell in question.answer)
            # Two students may well give the same short answer, or both quote the lesson.
            is_long = len(prose.encode()) >= LEAST_SHARED and len(set(prose)) > 9
            could_show_copying = is_long and prose not in given
            found.answers[question.id] = fingerprint(letters(whole)) if could_show_copying else ""
            found.length += len(whole)


def record_hash(record: Record) -> str:
    """A hash of a record's time and figure. Its id would change if it were removed and put back."""
    return fingerprint((record.time, record.figure))


def about(what: str, fact: str) -> str:
    """A line of the form "what: fact", punctuated for the present language."""
    return text("grading.about", what=what, fact=fact)


def _typed(cells: Sequence[Cell]) -> list[object]:
    """The text and the attached pictures of each cell."""
    return [(cell.source, cell.attachments) for cell in cells]


def _prose(cells: Sequence[Cell]) -> str:
    """The cells' letters, without the formulas and pictures that any two students may share."""
    markdown = "\n\n".join(cell.source for cell in cells)
    return letters(re.sub(r"\$\$?[^$]*\$\$?|!\[[^\]\[]*\]\([^()]*\)", "", markdown))
