"""What the names of files, folders and zips say about whose they are."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache
from string import ascii_letters

from labkit.handout.folder import DEFAULT_NAME
from labkit.marking.collect.inbox import Parts
from labkit.marking.names import HAN, key_of, letters, numbers_in, words_of
from labkit.messages.wording import short

MOODLE = re.compile(r"(.*)_\d+_assignsubmission_[a-z]+_?")  # the number is Moodle's own
_DATE = re.compile(r"20\d\d((0[1-9]|1[0-2])[0-3]\d\d*)?")
_NOBODYS = re.compile(r"(?i)\d\d_\w+\.(ipynb|pdf)|.*\.(png|jpe?g|gif|csv|txt|toml)")
_NOT_A_NAME = re.compile(
    "实验|报告|作业|神经|网络|模式|识别|副本|最终|修改|[补重提]交|附件|学院|专业|自动化|[版班级组第]"
    "|^(lab|report|final|copy|other|labreport)$"
)


@dataclass(frozen=True)
class Label:
    """What a name such as 2026001-name.zip says."""

    number: str = ""
    name: str = ""
    rest: str = ""  # all but the number, to stand in for a name that nothing else gives


class FileNames:
    def __init__(self, covers: Mapping[Parts, Label], roster: Mapping[str, str]) -> None:
        """`covers` has every file: one that is no notebook has an empty cover."""
        people = {*roster.items(), *((cover.number, cover.name) for cover in covers.values())}
        self.covers, self.has_roster = covers, bool(roster)
        self.numbers = {key_of(number) for number, _ in people}
        self.lengths = {len(number) for number, _ in people if numbers_in(number)}
        self.names = {
            name: (words_of(name), letters(name))
            for _, name in people
            if len(letters(name).encode()) > 3 and not _NOT_A_NAME.search(letters(name))
        }
        self._label, self._name_in = cache(self._read), cache(self._known_name)
        names, numbers = defaultdict(set), defaultdict(set)
        for parts, cover in covers.items():
            said = self._along(parts, range(1, len(parts) + 1))[::-1]
            name = cover.name or next((label.name for label in said if label.name), "")
            number = next((label.number for label in said if label.number), "")
            for end in range(1, len(parts)):
                names[parts[:end]].add("".join(sorted(letters(name))))
                numbers[parts[:end]].add(key_of(number or cover.number * (not name)))
        # A class's zip, or a group's. Its name is not that of everyone in it.
        self.shared = {p for found in (names, numbers) for p in found if len(found[p] - {""}) > 1}

    def parcel(self, parts: Parts) -> Parts:
        """The outermost folder, zip or file that is one student's."""
        ends = (end for end in range(1, len(parts) + 1) if parts[:end] not in self.shared)
        return parts[: next(ends)]

    def own(self, parts: Parts) -> list[Label]:
        """Those within its parcel, the outermost first."""
        return self._along(parts, range(len(self.parcel(parts)), len(parts) + 1))

    def sender(self, parts: Parts) -> list[Label]:
        """That of the group's zip around its parcel, if that names somebody."""
        around = self._along(parts, range(1, len(self.parcel(parts))))
        return [a for a in around if a.name in self.names or self._is_known(a.number)][-1:]

    def _along(self, parts: Parts, ends: Collection[int]) -> list[Label]:
        cover = key_of(self.covers[parts].number)
        labels = []
        for end in ends:
            is_home = end < len(parts) - 1 and parts[end].startswith(DEFAULT_NAME)
            part = parts[end - 1]
            labels.append(self._account(part, cover) if is_home else self._label(part, cover))
        return [label for label in labels if label.number or label.name]

    def _account(self, part: str, cover: str) -> Label:
        """A login such as s2026001 holds a student's number. One such as ab12345 says nothing."""
        label = self._label(part, cover)
        spellings = (label.number, label.number.lstrip(ascii_letters))
        return replace(label, number=next(filter(self._is_known, spellings), ""))

    def _read(self, part: str, cover: str) -> Label:
        stem = re.sub(r"\.[A-Za-z7]\w{0,4}$", "", part)
        if moodle := MOODLE.match(stem):
            stem = moodle[1]
        name = self._name_in(stem)
        numbers = numbers_in(re.sub(r"\d+ ?[级班届年]", " ", stem))
        if _NOBODYS.fullmatch(part) and not moodle:  # IMG_2034.jpg, or a lesson
            numbers = [n for n in numbers if key_of(n) == cover]
        numbers = [n for n in numbers if self._is_known(n) or self._could_be(n)]

        def likelihood(number: str) -> tuple[bool, bool, bool, int]:
            apart = not re.search(f"[{HAN}]$", stem.partition(number)[0])  # 自241 is a class
            return key_of(number) == cover, self._is_known(number), apart, len(number)

        number = max(numbers, key=likelihood, default="")
        rest = short(re.sub(r"^[\W_]+|[\W_]+$", "", stem.replace(number, "")))
        if moodle:
            name = name or rest
        elif number and not name and not self.has_roster:  # which would have had the name
            words = re.findall(rf"(?<![{HAN}])[{HAN}]{{2,3}}(?![{HAN}]|\d{{2}})", rest)
            name = next((word for word in words[::-1] if not _NOT_A_NAME.search(word)), "")
        return Label(number, name, rest)

    def _is_known(self, number: str) -> bool:
        return bool(number) and key_of(number) in self.numbers

    def _could_be(self, number: str) -> bool:
        """One of another length is a class's, or a platform's. Real ones may look like dates."""
        size, slip = len(number), len(number) > 5  # a cover may have lost or gained a digit
        fits = any(abs(size - n) <= slip for n in self.lengths) if self.lengths else size > 3
        like_ours = (number[:6] == known[:6] for known in self.numbers)
        return fits and (not _DATE.fullmatch(number) or any(like_ours))

    def _known_name(self, stem: str) -> str:
        words, joined = words_of(stem), letters(stem)
        found = [
            name
            for name, (own, together) in self.names.items()
            if together in words
            or (own and own <= words)
            or (together in joined and re.match(f"[{HAN}]", together))
        ]
        return max(sorted(found), key=lambda name: len(self.names[name][1]), default="")
