"""Signs of copying that show only across the class. Equal results alone prove nothing."""

import re
from collections import defaultdict
from collections.abc import Hashable

from labkit.marking.collect.submissions import Submission
from labkit.marking.collect.summary import Summary
from labkit.marking.course import Course
from labkit.marking.names import folded, key_of, numbers_in
from labkit.messages import text
from labkit.messages.wording import listed
from labkit.storage.student import seed_of

NAMED = 6  # of the classmates who have the same thing


def compare(students: list[Submission], course: Course) -> list[str]:
    """Fill in each student's `findings` and `alike`. Returns lines for the teacher."""
    students = [student for student in students if student.works]
    partners = _partners(students)
    titles = {q.id: course.title(column) for column, q in course.questions.items()}
    records = [_records_of(student) for student in students]
    answers = [_answers_of(student, titles) for student in students]
    _find_shared(students, partners, records, "grading.shared_records")
    _find_shared(students, partners, answers, "grading.shared_answers")
    _find_doubtful_records(students, partners)
    return _find_other_tables(students)


def _summaries(student: Submission) -> list[Summary]:
    return [work.summary for work in student.works.values()]


def _records_of(student: Submission) -> dict[Hashable, str]:
    """The hash of each of the student's records → its name."""
    return {digest: name for each in _summaries(student) for digest, name in each.records.items()}


def _answers_of(student: Submission, titles: dict[str, str]) -> dict[Hashable, str]:
    """The question and hash of each of the student's longer answers → the question's title."""
    return {
        (question, digest): titles.get(question, question)
        for summary in _summaries(student)
        for question, digest in summary.answers.items()
        if digest
    }


def _find_doubtful_records(students: list[Submission], partners: list[set[int]]) -> None:
    """Add findings for records that were edited, or made under another student's number."""
    other_number, edited = text("grading.found_number"), text("grading.found_edited")
    index_by_seed = {seed_of(student.number): j for j, student in enumerate(students)}
    for i, student in enumerate(students):
        seed_owners = {index_by_seed.get(summary.seeds, i) for summary in _summaries(student)}
        for j in sorted(seed_owners - partners[i]):
            student.find(other_number, [text("grading.shared_seeds", who=students[j].label)])
        partners_seeds = {seed_of(students[j].number) for j in partners[i]}
        for summary in _summaries(student):
            only_partners = partners_seeds.issuperset(summary.other_seeds)
            student.find(other_number, summary.other_numbers, suspect=not only_partners)
            student.find(edited, summary.facts)


def _find_other_tables(students: list[Submission]) -> list[str]:
    """Add a finding for each student whose table1 is not the course's.

    If half the class has another, the teacher replaced it: return a line that says so instead.
    """
    odd = [s for s in students if any(summary.other_table for summary in _summaries(s))]
    if odd and 2 * len(odd) >= len(students):
        return [text("grading.replaced_table")]
    for student in odd:
        student.find(text("grading.found_table"), [text("grading.fact_table")])
    return []


def _find_shared(
    students: list[Submission], partners: list[set[int]], held: list[dict], message: str
) -> None:
    """Add a finding for each student who has the same things as others who are no partners.

    `held` gives each student's records or answers, as a hash → how to name it.
    """
    holders: dict[Hashable, list[int]] = defaultdict(list)
    for i, things in enumerate(held):
        for thing in things:
            holders[thing].append(i)
    groups = {thing: frozenset(found) for thing, found in holders.items() if len(found) > 1}
    for student, things, allowed in zip(students, held, partners, strict=True):
        by_group = defaultdict(list)
        for thing, name in things.items():
            if thing in groups:
                by_group[groups[thing]].append(name)
        for group, names in by_group.items():
            if others := [students[j] for j in sorted(group - allowed)]:
                who, what = listed((other.label for other in others), NAMED), listed(names, 6)
                fact = text(message, count=len(names), what=what, who=who)
                student.find(text("grading.found_shared"), [fact])
                student.alike += [o.key for o in others[:NAMED] if o.key not in student.alike]


def _partners(students: list[Submission]) -> list[set[int]]:
    """For each student, their own index and those of their partners.

    Two students are partners if each one's cover names the other.
    """
    people = [(_plain(student.name), student.key) for student in students]
    named = []
    for student in students:
        typed = _plain(", ".join(work.summary.partners for work in student.works.values()))
        numbers = set(map(key_of, numbers_in(typed)))
        everyone = enumerate(people if typed else [])
        named.append({j for j, (name, key) in everyone if key in numbers or _has(typed, name)})
    return [{i} | {j for j in own if i in named[j]} for i, own in enumerate(named)]


def _has(typed: str, name: str) -> bool:
    """Does `name` occur in the typed list of partners, and not within a longer Latin name?

    Chinese names run together, as in 张三和李四, so they may stand anywhere.
    """
    whole = rf"(?<![a-z]){re.escape(name)}(?![a-z])"
    return bool(name and name in typed and re.search(whole, typed))


def _plain(words: str) -> str:
    """The text folded, with single spaces, and with none between Chinese characters."""
    single = " ".join(folded(words).split())
    return re.sub(r"(?<=[^ -~]) (?=[^ -~])", "", single)  # rosters pad 张 三 to three characters
