"""What each student handed in: which of several copies counts, and what is missing."""

import re
from dataclasses import dataclass, field
from enum import StrEnum, auto

from labkit.export.submit import OTHER
from labkit.marking.collect.ownership import File, Notebook, stem
from labkit.marking.collect.roster import Roster
from labkit.marking.collect.summary import about
from labkit.marking.course import Course
from labkit.marking.ledger import Ledger
from labkit.marking.names import key_of
from labkit.messages import text
from labkit.messages.wording import listed

_MAY_HOLD_WORK = re.compile(r"(?i).*\.(docx?|wps|odt|rtf|pptx?|html?|rar|7z|tar|t?gz)")


class Kind(StrEnum):
    """Of a problem. Its words are the message grading.kind_NAME."""

    MISSING = auto()
    PARTIAL = auto()
    UNREADABLE = auto()
    DUPLICATE = auto()
    DOUBT = auto()
    EDITION = auto()
    REWORDED = auto()
    GONE = auto()
    ROSTER = auto()

    @property
    def words(self) -> str:
        return text(f"grading.kind_{self}")


@dataclass(frozen=True)
class Problem:
    kind: Kind
    number: str
    reason: str  # begins with the file's path, if there is a file


@dataclass(eq=False)
class Submission:
    """All that one student handed in."""

    number: str  # as their row shows it
    name: str
    group: str = ""  # their class
    files: list[File] = field(default_factory=list)
    works: dict[str, Notebook] = field(default_factory=dict)  # the one that counts, by lesson
    rivals: list[Notebook] = field(default_factory=list)  # copies that might count instead
    problems: list[Problem] = field(default_factory=list)
    findings: dict[str, list[str]] = field(default_factory=dict)  # their kind in words → facts
    suspect: bool = False  # a finding holds the PDF until the teacher has looked
    alike: list[str] = field(default_factory=list)  # the keys of those it has work in common with

    @property
    def key(self) -> str:
        return key_of(self.number)

    @property
    def label(self) -> str:
        return self.number if self.name in self.number else f"{self.number} {self.name}"

    @property
    def facts(self) -> list[str]:
        return [fact for facts in self.findings.values() for fact in facts]

    @property
    def work_ids(self) -> dict[str, str]:
        return {lesson: work.id for lesson, work in self.works.items()}

    @property
    def status(self) -> str:
        return listed({p.kind.words: None for p in self.problems}) or text("grading.handed_in")

    def note(self, kind: Kind, reason: str, file: File | None = None) -> None:
        told = about(file.path if file else self.label, reason)
        self.problems.append(Problem(kind, self.number, told))

    def find(self, kind: str, facts: list[str], suspect: bool = True) -> None:
        if facts:
            self.findings.setdefault(kind, []).extend(facts)
            self.suspect |= suspect


def gather(
    files: list[File], course: Course, roster: Roster, ledger: Ledger
) -> tuple[list[Submission], Submission]:
    """The students, those of the roster first, and a stand-in for the files that are nobody's."""
    students = {key_of(number): Submission(number, name) for number, name in roster.names.items()}
    nobody = students[""] = Submission("", "")
    for file in sorted(files, key=lambda f: (f.owner.number, not isinstance(f, Notebook))):
        owner = file.owner
        student = students.setdefault(key_of(owner.number), Submission(owner.number, ""))
        student.number = max(student.number, owner.number, key=len)  # with its zeros
        student.name = student.name or owner.name
        student.files.append(file)
    del students[""]
    for key, (number, name) in ledger["student"].items():  # as the teacher added or named them
        students.setdefault(key, Submission(number, name)).name = name
    for student in students.values():
        _account(student)
        for lesson in course.lessons:
            _choose(student, lesson, course, ledger)
        student.files = [file for file in student.files if not file.item.is_owed]
        covers = (work.summary.group for work in student.works.values())
        student.group = roster.classes.get(student.key) or next(filter(None, covers), "")
    for file in nobody.files:
        if not file.owner.by_teacher:
            nobody.note(Kind.UNREADABLE, file.item.problem or text("grading.other_format"), file)
    return list(students.values()), nobody


def _account(student: Submission) -> None:
    """Name each file that may hold work, and that the teacher will not see in the page."""
    read = {stem(file) for file in student.files if file.summary}
    for file in student.files:
        if file.item.is_owed:
            if not read:  # or they handed in by another way
                student.note(Kind.MISSING, file.item.problem, file)
        elif file.owner.doubt:
            student.note(Kind.DOUBT, file.owner.doubt, file)
        elif not file.summary and (
            file.item.problem or stem(file) not in read or _MAY_HOLD_WORK.fullmatch(file.path)
        ):
            student.note(Kind.UNREADABLE, file.item.problem or text("grading.other_format"), file)


def _choose(student: Submission, lesson: str, course: Course, ledger: Ledger) -> None:
    copies = [f for f in student.files if isinstance(f, Notebook) and f.summary.lesson == lesson]
    if not copies:
        lesson = course.lessons[lesson].title
        if found := listed(file.path for file in student.files if file.summary):
            student.note(Kind.PARTIAL, text("grading.only_others", lesson=lesson, files=found))
        elif not student.files:
            student.note(Kind.MISSING, text("grading.not_handed_in", lesson=lesson))
        return

    def rank(file: Notebook) -> tuple[bool, bool, bool]:
        spare = file.item.parts[-2:-1] == (OTHER,)  # as `labkit submit` packs a second copy
        return file.id not in ledger["aside"], not file.owner.doubt, not spare

    # Among equals the one that counted before, since it has the marks.
    copies.sort(key=lambda file: not ledger["file"].get(file.id, {}).get("counts"))
    best = max(copies, key=rank)
    for file in (file for file in copies if rank(file) == rank(best)):
        fuller = file.summary.effort > best.summary.effort
        best = file if _beats(file, best) or (fuller and not _beats(best, file)) else best
    student.works[lesson] = best
    for file in (file for file in copies if file is not best):
        same = file.summary.substance == best.summary.substance
        if same or rank(file) < rank(best) or _beats(best, file):
            student.note(Kind.DUPLICATE, text("grading.second", used=best.path), file)
        else:
            student.rivals.append(file)
            student.note(Kind.DOUBT, text("grading.which_copy", used=best.path), file)
    if best.gone:
        student.note(Kind.GONE, text("grading.gone"), best)
    if best.summary.other_edition:
        student.note(Kind.EDITION, text("grading.other_edition"), best)
    elif changed := [c for c, q in course.questions.items() if q.id in best.summary.reworded]:
        titles = listed(map(course.title, changed))
        student.note(Kind.REWORDED, text("grading.reworded", questions=titles), best)


def _beats(one: Notebook, other: Notebook) -> bool:
    """Beyond doubt: it has over twice the work, or it is the later and has no less."""
    ours, theirs = one.summary, other.summary
    if ours.effort[0] > 2 * theirs.effort[0] and ours.length >= theirs.length:
        return True
    if ours.substance == theirs.substance or one.lent or ours.other_edition != theirs.other_edition:
        return False
    # Only the student's own clock counts: the date in their own zip, or that of their last record.
    dates = [_packed(one), _packed(other)]
    later = dates[0] > dates[1] if all(dates) and dates[0] != dates[1] else None
    later = ours.latest > theirs.latest if later is None and ours.latest != theirs.latest else later
    if ours.effort < theirs.effort or 2 * ours.length < theirs.length:
        return False
    return ours.effort > theirs.effort if later is None else later


def _packed(file: File) -> str:
    own = file.item.parts[len(file.parcel) - 1 : -1]
    return file.item.packed * any(part.lower().endswith(".zip") for part in own)
