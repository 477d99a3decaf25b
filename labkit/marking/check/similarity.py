"""Signs of copying that show only across the class. Equal results alone prove nothing."""

import re
from collections import defaultdict
from collections.abc import Hashable

from labkit.marking.collect.submissions import Submission
from labkit.marking.course import Course, column_of
from labkit.marking.names import key_of, numbers_in, occurs_in
from labkit.messages import text
from labkit.messages.wording import listed
from labkit.storage.student import seed_of

NAMED = 6  # of the classmates who have the same thing

Partners = dict[Submission, set[Submission]]  # each student → themselves and their lab partners
Things = dict[Submission, dict[Hashable, str]]  # each student → a hash of each thing → its name


def compare(students: list[Submission], course: Course) -> list[str]:
    """Note on each student the records and answers that they share with a classmate.

    Lab partners may share theirs. Edited records and a changed table are noted too. Returns a line
    for the teacher if half the class has another table than the course.
    """
    students = [student for student in students if student.works]
    partners = _partners(students)
    records: Things = defaultdict(dict)
    answers: Things = defaultdict(dict)
    for student in students:
        for summary in student.summaries:
            records[student].update(summary.records.items())
            for question, digest in summary.answers.items():
                if digest:
                    answers[student][question, digest] = course.title(column_of(question))
    _find_shared(records, partners, "grading.shared_records")
    _find_shared(answers, partners, "grading.shared_answers")
    _find_doubtful_records(students, partners)
    return _find_other_tables(students)


def _find_doubtful_records(students: list[Submission], partners: Partners) -> None:
    """Add findings for records that were edited, or made under another student's number."""
    other_number, edited = text("grading.found_number"), text("grading.found_edited")
    by_seed = {seed_of(student.number): student for student in students}
    for student in students:
        for owner in dict.fromkeys(by_seed.get(each.seeds) for each in student.summaries):
            if owner and owner not in partners[student]:
                student.find(other_number, [text("grading.shared_seeds", who=owner.label)])
        partners_seeds = {seed_of(partner.number) for partner in partners[student]}
        for summary in student.summaries:
            only_partners = partners_seeds.issuperset(summary.other_seeds)
            student.find(other_number, summary.other_numbers, suspect=not only_partners)
            student.find(edited, summary.facts)


def _find_other_tables(students: list[Submission]) -> list[str]:
    """Add a finding for each student whose table1 is not the course's.

    If half the class has another, the teacher replaced it: return a line that says so instead.
    """
    odd = [s for s in students if any(summary.other_table for summary in s.summaries)]
    if odd and 2 * len(odd) >= len(students):
        return [text("grading.replaced_table")]
    for student in odd:
        student.find(text("grading.found_table"), [text("grading.fact_table")])
    return []


def _find_shared(held: Things, partners: Partners, message: str) -> None:
    """Add a finding for each student who has the same things as others who are no partners."""
    holders: dict[Hashable, list[Submission]] = defaultdict(list)
    for student, things in held.items():
        for thing in things:
            holders[thing].append(student)
    for student, things in held.items():
        by_group = defaultdict(list)
        for thing, name in things.items():
            by_group[tuple(holders[thing])].append(name)
        for group, names in by_group.items():
            if others := [other for other in group if other not in partners[student]]:
                who, what = listed((other.label for other in others), NAMED), listed(names, 6)
                fact = text(message, count=len(names), what=what, who=who)
                student.find(text("grading.found_shared"), [fact])
                student.alike += [o.key for o in others[:NAMED] if o.key not in student.alike]


def _partners(students: list[Submission]) -> Partners:
    """Each student's lab partners. Two are partners if each one's cover names the other."""
    named: Partners = {student: {student} for student in students}
    by_key = {student.key: student for student in students}
    for student in students:
        typed = ",".join(summary.partners for summary in student.summaries)
        keys = set(map(key_of, numbers_in(typed)))
        named[student].update(by_key[key] for key in keys if key in by_key)
        for entry in filter(None, re.split("[,;，；、]", typed)):
            named[student].update(other for other in students if occurs_in(other.name, entry))
    return {s: {other for other in named[s] if s in named[other]} for s in students}
