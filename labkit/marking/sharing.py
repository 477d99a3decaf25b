"""What shows only beside the rest of the class. Equal results alone prove nothing."""

import re
from collections import defaultdict
from collections.abc import Hashable

from labkit.datasets.wording import listed
from labkit.marking.course import Course
from labkit.marking.hands import Hand
from labkit.marking.names import folded, key_of, numbers_in
from labkit.messages import text
from labkit.notebook.records.student import seed_of


def compare(hands: list[Hand], course: Course) -> list[str]:
    """Fill in each hand's `compared`. Returns lines for the teacher."""
    hands = [hand for hand in hands if hand.papers]
    _shared(hands, course)
    odd = [hand for hand in hands if any(p.findings.other_table for p in hand.papers.values())]
    if 2 * len(odd) >= len(hands) > 0:  # the teacher replaced the table, and did not say so
        return [text("grading.replaced_table")]
    for hand in odd:
        hand.compared.append(text("grading.fact_table"))
    return []


def _shared(hands: list[Hand], course: Course) -> None:
    """The records, answers and seeds that two students have in common."""
    partners = _partners(hands)
    questions = {q.id: course.title(q) for q in course.questions.values()}
    records = [{k: v for p in h.papers.values() for k, v in p.records.items()} for h in hands]
    answers = [
        {
            (question, digest): questions.get(question, question)
            for paper in hand.papers.values()
            for question, digest in paper.answers.items()
            if digest
        }
        for hand in hands
    ]
    holdings: dict[str, list[dict]] = {"records": records, "answers": answers}
    for kind, held in holdings.items():
        holders: dict[Hashable, list[int]] = defaultdict(list)
        for i, things in enumerate(held):
            for thing in things:
                holders[thing].append(i)
        groups = {thing: frozenset(found) for thing, found in holders.items() if len(found) > 1}
        for i, things in enumerate(held):
            by_group = defaultdict(list)
            for thing in filter(groups.__contains__, things):
                by_group[groups[thing]].append(things[thing])
            for group, names in by_group.items():
                if others := sorted(group - partners[i]):
                    who = listed((hands[j].label for j in others), 6)
                    values = {"count": len(names), "what": listed(names, 6), "who": who}
                    hands[i].compared.append(text(f"grading.shared_{kind}", **values))

    owners = {seed_of(hand.number): j for j, hand in enumerate(hands)}
    for i, hand in enumerate(hands):
        seeds = {paper.seeds for paper in hand.papers.values()}
        for j in sorted({owners[s] for s in seeds - {seed_of(hand.number)} if s in owners}):
            if j not in partners[i]:
                hand.compared.append(text("grading.shared_seeds", who=hands[j].label))


def _partners(hands: list[Hand]) -> list[set[int]]:
    """Each student's team. A cover that has another's name or number joins their two teams."""
    teams = [{i} for i in range(len(hands))]
    names = [_plain(hand.name) for hand in hands]
    keys = [key_of(hand.number) for hand in hands]
    for i, hand in enumerate(hands):
        named = _plain(", ".join(paper.student.partners for paper in hand.papers.values()))
        numbers = set(map(key_of, numbers_in(named)))
        for j, name in enumerate(names if named else ()):
            whole = name and name in named and re.search(_word(name), named)
            if whole or keys[j] in numbers:
                team = teams[i] | teams[j]
                for member in team:
                    teams[member] = team
    return teams


def _word(name: str) -> str:
    """Not within a longer Latin name. Chinese names run together, as in 张三和李四."""
    return rf"(?<![a-z]){re.escape(name)}(?![a-z])"


def _plain(words: str) -> str:
    single = " ".join(folded(words).split())
    return re.sub(r"(?<=[^ -~]) (?=[^ -~])", "", single)  # rosters pad 张 三 to three characters
