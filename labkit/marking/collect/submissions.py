"""What each student handed in, and what is wrong with it or missing."""

import re
from dataclasses import dataclass, field
from enum import StrEnum, auto

from labkit.marking.collect.copies import choose_copy
from labkit.marking.collect.ownership import File, Notebook, stem
from labkit.marking.collect.roster import Roster
from labkit.marking.collect.summary import Summary, about
from labkit.marking.course import Course
from labkit.marking.ledger import Ledger
from labkit.marking.names import fuller_number, key_of
from labkit.messages import text
from labkit.messages.wording import listed

_MAY_HOLD_WORK = re.compile(r"(?i).*\.(docx?|wps|odt|rtf|pptx?|html?|rar|7z|tar|t?gz)")


class Kind(StrEnum):
    """The kind of a problem with a submission. Its words are the message grading.kind_NAME."""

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
    """A line of the gradebook's sheet of problems."""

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
        """The student's number and name, as the teacher sees them."""
        return self.number if self.name in self.number else f"{self.number} {self.name}"

    @property
    def facts(self) -> list[str]:
        """The sentences of all the findings, in one list."""
        return [fact for facts in self.findings.values() for fact in facts]

    @property
    def summaries(self) -> list[Summary]:
        return [work.summary for work in self.works.values()]

    @property
    def work_ids(self) -> dict[str, str]:
        """Each lesson → the id of the student's notebook that counts for it."""
        return {lesson: work.id for lesson, work in self.works.items()}

    @property
    def status(self) -> str:
        """The kinds of the student's problems in words, or "handed in" if there are none."""
        return listed({p.kind.words: None for p in self.problems}) or text("grading.handed_in")

    def note(self, kind: Kind, reason: str, file: File | None = None) -> None:
        """Add a problem about the file or, without one, about the student."""
        told = about(file.path if file else self.label, reason)
        self.problems.append(Problem(kind, self.number, told))

    def find(self, kind: str, facts: list[str], suspect: bool = True) -> None:
        """Add findings under the heading `kind`. If `suspect`, they hold back the PDF."""
        if facts:
            self.findings.setdefault(kind, []).extend(facts)
            self.suspect |= suspect


def gather(
    files: list[File], course: Course, roster: Roster, ledger: Ledger
) -> tuple[list[Submission], Submission]:
    """Group the files by student, and choose the copies that count.

    Returns the students, those of the roster first, and a stand-in for the files that are nobody's.
    """
    students = {key_of(number): Submission(number, name) for number, name in roster.names.items()}
    nobody = students[""] = Submission("", "")
    for file in sorted(files, key=lambda f: (f.owner.number, not isinstance(f, Notebook))):
        owner = file.owner
        student = students.setdefault(key_of(owner.number), Submission(owner.number, ""))
        student.number = fuller_number(student.number, owner.number)
        student.name = student.name or owner.name
        student.files.append(file)
    del students[""]
    for key, (number, name) in ledger["student"].items():  # as the teacher added or named them
        students.setdefault(key, Submission(number, name)).name = name
    for student in students.values():
        _note_file_problems(student)
        for lesson in course.lessons:
            _choose(student, lesson, course, ledger)
        student.files = [file for file in student.files if not file.item.is_owed]
        covers = (summary.group for summary in student.summaries)
        student.group = roster.classes.get(student.key) or next(filter(None, covers), "")
    for file in nobody.files:
        if not file.owner.by_teacher:
            _note_unreadable(nobody, file)
    return list(students.values()), nobody


def _note_file_problems(student: Submission) -> None:
    """Note each file whose owner is in doubt, or that may hold work which the page cannot show."""
    read = {stem(file) for file in student.files if file.summary}
    for file in student.files:
        if file.item.is_owed:
            if not read:  # or they handed in by another way
                student.note(Kind.MISSING, file.item.problem, file)
        elif file.owner.doubt:
            student.note(Kind.DOUBT, file.owner.doubt, file)
        elif not file.summary:
            has_no_notebook = stem(file) not in read
            if file.item.problem or has_no_notebook or _MAY_HOLD_WORK.fullmatch(file.path):
                _note_unreadable(student, file)


def _note_unreadable(student: Submission, file: File) -> None:
    student.note(Kind.UNREADABLE, file.item.problem or text("grading.other_format"), file)


def _choose(student: Submission, lesson: str, course: Course, ledger: Ledger) -> None:
    """Set the student's work for the lesson, and note what the teacher should know about it."""
    copies = [f for f in student.files if isinstance(f, Notebook) and f.summary.lesson == lesson]
    if not copies:
        _note_absence(student, course.lessons[lesson].title)
        return
    best, others, rivals = choose_copy(copies, ledger)
    student.works[lesson] = best
    student.rivals += rivals
    for file in others:
        if file in rivals:
            student.note(Kind.DOUBT, text("grading.which_copy", used=best.path), file)
        else:
            student.note(Kind.DUPLICATE, text("grading.second", used=best.path), file)
    if best.gone:
        student.note(Kind.GONE, text("grading.gone"), best)
    reworded = [column for column, q in course.questions.items() if q.id in best.summary.reworded]
    if best.summary.other_edition:
        student.note(Kind.EDITION, text("grading.other_edition"), best)
    elif reworded:
        titles = listed(map(course.title, reworded))
        student.note(Kind.REWORDED, text("grading.reworded", questions=titles), best)


def _note_absence(student: Submission, title: str) -> None:
    """Note that the lesson with that title is missing, and which notebooks came instead."""
    if found := listed(file.path for file in student.files if file.summary):
        student.note(Kind.PARTIAL, text("grading.only_others", lesson=title, files=found))
    elif not student.files:
        student.note(Kind.MISSING, text("grading.not_handed_in", lesson=title))
