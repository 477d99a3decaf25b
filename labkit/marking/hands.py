"""What each student handed in: which of several copies counts, and what is missing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from statistics import fmean

from labkit.datasets.wording import listed
from labkit.marking.course import Course
from labkit.marking.inbox import Item
from labkit.marking.names import fingerprint, key_of
from labkit.marking.owners import Label, owners, parcels
from labkit.marking.paper import Paper
from labkit.messages import text
from labkit.notebook.submit import OTHER


@dataclass(frozen=True)
class Problem:
    kind: str
    number: str
    reason: str  # begins with the file's path, if there is a file


@dataclass
class Hand:
    """All that one student handed in."""

    number: str  # as their row shows it; in brackets, whatever stands in for a missing one
    name: str
    papers: dict[str, Paper] = field(default_factory=dict)  # the one that counts, by lesson
    problems: list[Problem] = field(default_factory=list)
    compared: list[str] = field(default_factory=list)  # facts that come from the class

    @property
    def label(self) -> str:
        return f"{self.number} {self.name}".strip()

    @property
    def page(self) -> str:
        return f"student-{fingerprint(key_of(self.number))}.html"

    @property
    def facts(self) -> list[str]:
        return [fact for paper in self.papers.values() for fact in paper.facts] + self.compared

    @property
    def status(self) -> str:
        kinds = dict.fromkeys(problem.kind for problem in self.problems) or ["fine"]
        return listed(text(f"grading.kind_{kind}") for kind in kinds)

    def note(self, kind: str, reason: str, file: Item | None = None) -> None:
        told = text("grading.about", what=file.path if file else self.label, fact=reason)
        self.problems.append(Problem(kind, self.number, told))

    def marks(self, course: Course) -> dict[str, float]:
        """Out of 100. Facts take nothing off."""
        counts = {(p.lesson, k): n for p in self.papers.values() for k, n in p.counts.items()}
        said = {(p.lesson, k): v[0] for p in self.papers.values() for k, v in p.verdicts.items()}
        done: dict[str, list[float]] = {
            "experiments": [min(1, counts.get((a, b), 0) / n) for a, b, n in course.panels],
            "exercises": [said.get(exercise) == "passed" for exercise in course.exercises],
        }
        return {part: round(100 * fmean(d), 1) for part, d in done.items() if d and self.papers}


def sort_out(
    papers: list[Paper],
    others: list[Item],
    course: Course,
    roster: Mapping[str, str],
    earlier: Mapping[str, str],
) -> tuple[list[Hand], list[Problem]]:
    """The students and all problems. `roster`, and the gradebook's `earlier`, are number → name."""
    homes = parcels([item.parts for item in [*others, *(paper.file for paper in papers)]])
    hands = {key_of(number): Hand(number, name) for number, name in roster.items()}
    on_roster = set(hands)

    # Beside the required notebook, an untouched lesson or a scratch pad needs no cover.
    complete = {homes[paper.file.parts] for paper in papers if paper.lesson in course.lessons}
    labelled = [
        (paper, Label.of(homes[paper.file.parts]))
        for paper in papers
        if paper.lesson in course.lessons
        or paper.student.number
        or homes[paper.file.parts] not in complete
    ]
    copies: dict[str, list[Paper]] = {}
    senders = {}
    for paper, owner in owners(labelled, roster, earlier):
        key = key_of(owner.number)
        hand = senders[homes[paper.file.parts]] = hands.setdefault(key, Hand(owner.number, ""))
        hand.name = hand.name or owner.name
        if owner.number.lstrip("0") == hand.number:  # a spreadsheet took the roster's zeros
            hand.number = owner.number
        copies.setdefault(key, []).append(paper)
        if owner.doubt:
            hand.note(*owner.doubt, paper.file)

    nobody = Hand("", "")
    stems = {paper.file.path.rpartition(".")[0] for paper in papers}
    for file in others:
        home = homes[file.parts]
        if not file.problem and (home in senders or file.path.rpartition(".")[0] in stems):
            continue  # the report's PDF, a data file
        hand, label = senders.get(home, nobody), Label.of(home)
        named = [number for number in label.numbers if key_of(number) in hands]
        if named := named or label.numbers * (hand is nobody):
            hand = hands.setdefault(key_of(named[0]), Hand(named[0], label.name))
        hand.note("unreadable", file.problem or text("grading.other_format"), file)

    for key, hand in hands.items():
        _choose(hand, copies.get(key, []), course)
        if roster and key not in on_roster:
            hand.note("stranger", text("grading.not_on_roster"))
    ordered = [hands[key] for key in hands if key in on_roster]
    ordered += sorted((hands[key] for key in hands.keys() - on_roster), key=lambda h: h.number)
    return ordered, [problem for hand in [*ordered, nobody] for problem in hand.problems]


def _choose(hand: Hand, papers: list[Paper], course: Course) -> None:
    for lesson in course.lessons:
        ranked = _best_first(paper for paper in papers if paper.lesson == lesson)
        if ranked:
            hand.papers[lesson] = ranked[0]
        elif papers or not hand.problems:  # or else it is listed as unreadable
            found = listed(paper.file.path for paper in papers)
            key = "grading.only_others" if found else "grading.not_handed_in"
            hand.note("partial" if found else "missing", text(key, lesson=lesson, files=found))
        for paper in ranked[1:]:
            hand.note("duplicate", text("grading.second", used=ranked[0].file.path), paper.file)


def _best_first(papers: Iterable[Paper]) -> list[Paper]:
    """The newest, unless it is untouched or `labkit submit` packed it as a second copy."""

    def rank(paper: Paper) -> tuple[object, ...]:
        spare = paper.file.parts[-2:-1] == (OTHER,)
        return paper.effort > 0, not spare, paper.file.times, paper.effort, paper.file.path

    return sorted(papers, key=rank, reverse=True)
