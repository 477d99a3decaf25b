"""What shows only beside the rest of the class. Equal results alone prove nothing."""

import re
from collections import defaultdict
from collections.abc import Hashable

from labkit.marking.collect.submissions import Submission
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
    summaries = [[work.summary for work in student.works.values()] for student in students]
    records = [{k: v for s in own for k, v in s.records.items()} for own in summaries]
    answers = [
        {(q, digest): titles.get(q, q) for s in own for q, digest in s.answers.items() if digest}
        for own in summaries
    ]
    _shared(students, partners, records, "grading.shared_records")
    _shared(students, partners, answers, "grading.shared_answers")

    other_number, edited = text("grading.found_number"), text("grading.found_edited")
    owners = {seed_of(student.number): j for j, student in enumerate(students)}
    for i, student in enumerate(students):
        for j in sorted({owners.get(s.seeds, i) for s in summaries[i]} - partners[i]):
            student.find(other_number, [text("grading.shared_seeds", who=students[j].label)])
        allowed = {seed_of(students[j].number) for j in partners[i]}
        for summary in summaries[i]:
            student.find(other_number, summary.other_numbers, not allowed >= {*summary.other_seeds})
            student.find(edited, summary.facts)

    odd = [s for s, own in zip(students, summaries, strict=True) if any(o.other_table for o in own)]
    if 2 * len(odd) >= len(students) > 0:  # the teacher replaced the table, and did not say so
        return [text("grading.replaced_table")]
    for student in odd:
        student.find(text("grading.found_table"), [text("grading.fact_table")])
    return []


def _shared(
    students: list[Submission], partners: list[set[int]], held: list[dict], message: str
) -> None:
    """`held` gives each student's records or answers, as a hash → how to name it."""
    holders: dict[Hashable, list[int]] = defaultdict(list)
    for i, things in enumerate(held):
        for thing in things:
            holders[thing].append(i)
    groups = {thing: frozenset(found) for thing, found in holders.items() if len(found) > 1}
    for student, things, allowed in zip(students, held, partners, strict=True):
        by_group = defaultdict(list)
        for thing in filter(groups.__contains__, things):
            by_group[groups[thing]].append(things[thing])
        for group, names in by_group.items():
            if others := [students[j] for j in sorted(group - allowed)]:
                who, what = listed((other.label for other in others), NAMED), listed(names, 6)
                fact = text(message, count=len(names), what=what, who=who)
                student.find(text("grading.found_shared"), [fact])
                student.alike += [o.key for o in others[:NAMED] if o.key not in student.alike]


def _partners(students: list[Submission]) -> list[set[int]]:
    """Each student, with those whom their cover names and whose cover names them."""
    people = [(_plain(student.name), student.key) for student in students]
    named = []
    for student in students:
        typed = _plain(", ".join(work.summary.partners for work in student.works.values()))
        numbers = set(map(key_of, numbers_in(typed)))
        everyone = enumerate(people if typed else [])
        named.append({j for j, (name, key) in everyone if key in numbers or _has(typed, name)})
    return [{i} | {j for j in own if i in named[j]} for i, own in enumerate(named)]


def _has(typed: str, name: str) -> bool:
    """Not within a longer Latin name. Chinese names run together, as in 张三和李四."""
    whole = rf"(?<![a-z]){re.escape(name)}(?![a-z])"
    return bool(name and name in typed and re.search(whole, typed))


def _plain(words: str) -> str:
    single = " ".join(folded(words).split())
    return re.sub(r"(?<=[^ -~]) (?=[^ -~])", "", single)  # rosters pad 张 三 to three characters
