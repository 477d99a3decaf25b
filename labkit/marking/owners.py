"""Whose each file is, by its cover, its name and the roster."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from labkit.datasets.wording import short
from labkit.marking.inbox import Parts, is_read
from labkit.marking.names import key_of, letters, numbers_in
from labkit.marking.paper import Paper
from labkit.messages import text

_NOT_A_NAME = re.compile(r"实验|报告|作业|神经网络|模式识别|副本|lab|report|final|copy|\d")


@dataclass(frozen=True)
class Label:
    """What a name such as 2026001-name.zip says."""

    numbers: list[str]
    name: str

    @classmethod
    def of(cls, parcel: Parts) -> "Label":
        stem = re.sub(r"\.[A-Za-z]\w{1,4}$", "", parcel[-1])
        numbers = numbers_in(stem)
        return cls(numbers, short(stem.replace("".join(numbers[:1]), "").strip("-_ +")))

    def has(self, number: str) -> bool:
        return key_of(number) in map(key_of, self.numbers)


@dataclass(frozen=True)
class Owner:
    number: str  # in brackets, whatever stands in for a missing one
    name: str
    doubt: tuple[str, str] | None  # a kind of problem, and the reason


def parcels(paths: Collection[Parts]) -> dict[Parts, Parts]:
    """Each file → the outermost file, folder or zip that is one student's, by the look of it."""
    below: dict[Parts, set[str]] = {}
    for parts in paths:
        numbers = [numbers_in(part)[:1] for part in parts]
        if not is_read(parts[-1]):
            numbers[-1] = []  # IMG_2034.jpg is nobody
        for end in range(1, len(parts)):
            below.setdefault(parts[:end], set()).update(next(filter(None, numbers[end:]), []))

    def parcel(parts: Parts) -> Parts:
        starts = [parts[:end] for end in range(1, len(parts) + 1)]
        own = [start for start in starts if len(below.get(start, ())) < 2]
        named = [p for p in own if numbers_in(p[-1]) and (p != parts or is_read(p[-1]))]
        return (named or [p for p in own if p[-1].lower().endswith(".zip")][-1:] or own[-2:])[0]

    return {parts: parcel(parts) for parts in paths}


def owners(
    papers: list[tuple[Paper, Label]], roster: Mapping[str, str], earlier: Mapping[str, str]
) -> Iterator[tuple[Paper, Owner]]:
    """`roster`, and the gradebook's `earlier`, are number → name. A number is its first user's."""
    listed = {key_of(number): letters(name) for number, name in roster.items()}
    holders = {key_of(n): letters(name) for n, name in [*earlier.items(), *roster.items()] if name}
    claimed = {key_of(p.student.number) for p, label in papers if label.has(p.student.number)}
    everyone = {*holders.values(), *(letters(paper.student.name) for paper, _ in papers)}

    def number_of(paper: Paper, label: Label) -> str:
        """The cover's, unless there is reason to trust the file's name over it."""
        cover = paper.student
        if not label.has(cover.number):
            sure = [number for number in label.numbers if key_of(number) in listed]
            if sure or (_rival_numbers(label, cover.number) and key_of(cover.number) in claimed):
                return (sure or label.numbers)[0]
        namesakes = [] if cover.number else [n for n in roster if roster[n] == cover.name != ""]
        fallback = namesakes if len(namesakes) == 1 else label.numbers
        return cover.number or next(iter(fallback), f"({cover.name or paper.file.path})")

    papers = sorted(papers, key=lambda pair: pair[0].file.times)
    numbered = [(number_of(paper, label), paper, label) for paper, label in papers]
    signed = {(key_of(number), letters(paper.student.name)) for number, paper, _ in numbered}
    for number, paper, label in numbered:
        cover, key, doubt = paper.student, key_of(number), None
        borrowed = bool(cover.number) and key_of(cover.number) != key
        name = label.name if label.numbers and (borrowed or not cover.name) else cover.name
        holder = holders.setdefault(key, letters(name)) if name else ""
        if not cover.number:
            doubt = "cover", text("grading.no_number")
        elif borrowed or _disagrees(label, cover.number, cover.name, everyone):
            doubt = "cover", text("grading.cover_differs", number=cover.number, name=cover.name)
        elif cover.name and listed.get(key, "") not in ("", letters(cover.name)):
            doubt = "cover", text("grading.roster_differs", name=cover.name)
        # Two students may have typed one number. Neither's work may hide the other's.
        if not borrowed and holder != letters(name) and (key, holder) in signed:
            doubt = "duplicate", text("grading.same_number", number=number)
            number = f"{number} ({name})"
        yield paper, Owner(number, name, doubt)


def _rival_numbers(label: Label, number: str) -> bool:
    """One of quite another length is a date, or a platform's own."""
    return any(abs(len(other) - len(number)) < 2 for other in label.numbers)


def _disagrees(label: Label, number: str, name: str, everyone: set[str]) -> bool:
    if not label.has(number) and _rival_numbers(label, number):
        return True
    said, signed = (_NOT_A_NAME.sub("", letters(words)) for words in (label.name, name))
    is_a_name = label.has(number) or letters(label.name) in everyone
    return is_a_name and said not in signed and signed not in said
