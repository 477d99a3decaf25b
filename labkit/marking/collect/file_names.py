"""What the names of files, folders and zips say about whose they are."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from string import ascii_letters

from labkit.handout.folder import DEFAULT_NAME
from labkit.marking.collect.inbox import Parts
from labkit.marking.names import HAN, key_of, letters, numbers_in, occurs_in, sorted_letters
from labkit.messages.wording import short

MOODLE = re.compile(r"(.*)_\d+_assignsubmission_[a-z]+_?")  # the number is Moodle's own
_DATE = re.compile(r"20\d\d((0[1-9]|1[0-2])[0-3]\d\d*)?")
_NOBODYS = re.compile(r"(?i)\d\d_\w+\.(ipynb|pdf)|.*\.(png|jpe?g|gif|csv|txt|toml)")
# Usual words of a file name. A cover that has one for a name must not claim all such files.
_NOT_A_NAME = re.compile(
    "实验|报告|作业|神经|网络|模式|识别|副本|最终|修改|[补重提]交|附件|学院|专业|自动化|[版班级组第]"
    "|^(lab|report|final|copy|other|labreport)$"
)


@dataclass(frozen=True)
class Label:
    """The student number and name that a cover gives, or a file name like 2026001-name.zip."""

    number: str = ""
    name: str = ""
    rest: str = ""  # all but the number, to stand in for a name that nothing else gives


class FileNames:
    """Finds student numbers and names in the paths of a class's files.

    A file's parcel is the outermost folder or zip around it that holds only one student's work,
    or the file itself if there is none.
    """

    def __init__(self, covers: Mapping[Parts, Label], roster: Mapping[str, str]) -> None:
        """`covers` has every file: one that is no notebook has an empty cover."""
        people = {*roster.items(), *((cover.number, cover.name) for cover in covers.values())}
        self.covers = covers
        self.numbers = {key_of(number) for number, _ in people}
        self.lengths = {len(number) for number, _ in people if numbers_in(number)}
        self.names = {
            name
            for _, name in people
            if len(letters(name).encode()) > 3 and not _NOT_A_NAME.search(letters(name))
        }
        self._label = cache(self._read_label)
        self._name_in = cache(self._known_name)
        self.shared = self._shared_folders()

    def parcel(self, parts: Parts) -> Parts:
        """The outermost folder or zip around the file that is one student's, or else the file."""
        for depth in range(1, len(parts)):
            if parts[:depth] not in self.shared:
                return parts[:depth]
        return parts

    def own(self, parts: Parts) -> list[Label]:
        """What the names in the path say, from the file's parcel inwards to the file itself."""
        outside = len(self.parcel(parts)) - 1
        return self._labels(parts, range(outside, len(parts)))

    def sender(self, parts: Parts) -> Label | None:
        """The student who sent in the file as part of a group's zip, if there is one.

        Among the shared zips and folders around the file, the innermost that is named after a
        known student says who that was.
        """
        outside = len(self.parcel(parts)) - 1
        for label in reversed(self._labels(parts, range(outside))):
            if label.name in self.names or self._is_known(label.number):
                return label
        return None

    def _shared_folders(self) -> set[Parts]:
        """The folders and zips that hold several students' files, such as a class's zip."""
        names: dict[Parts, set[str]] = defaultdict(set)
        numbers: dict[Parts, set[str]] = defaultdict(set)
        for parts, cover in self.covers.items():
            innermost_first = self._labels(parts, range(len(parts)))[::-1]
            name = cover.name or next((label.name for label in innermost_first if label.name), "")
            number = next((label.number for label in innermost_first if label.number), "")
            if not number and not name:
                number = cover.number
            for depth in range(1, len(parts)):
                names[parts[:depth]].add(sorted_letters(name))
                numbers[parts[:depth]].add(key_of(number))
        return {
            folder
            for folder in names
            if len(names[folder] - {""}) > 1 or len(numbers[folder] - {""}) > 1
        }

    def _labels(self, parts: Parts, places: range) -> list[Label]:
        """The label of each of those `places` in the path that gives a number or a name."""
        cover_key, labels = key_of(self.covers[parts].number), []
        folders = parts[:-1]
        for place in places:
            label = self._label(parts[place], cover_key)
            is_home = place + 1 < len(folders) and folders[place + 1].startswith(DEFAULT_NAME)
            labels.append(self._as_login(label) if is_home else label)
        return [label for label in labels if label.number or label.name]

    def _as_login(self, label: Label) -> Label:
        """A login such as s2026001 holds a student's number. One such as ab12345 says nothing."""
        spellings = (label.number, label.number.lstrip(ascii_letters))
        return replace(label, number=next(filter(self._is_known, spellings), ""))

    def _read_label(self, part: str, cover_key: str) -> Label:
        """The student number and name in the name of one file, folder or zip."""
        stem = re.sub(r"\.[A-Za-z7]\w{0,4}$", "", part)
        moodle = MOODLE.match(stem)
        if moodle:
            stem = moodle[1]
        numbers = numbers_in(re.sub(r"\d+ ?[级班届年]", " ", stem))
        if _NOBODYS.fullmatch(part) and not moodle:  # IMG_2034.jpg, or a lesson
            numbers = [n for n in numbers if key_of(n) == cover_key]
        number = self._likeliest_number(numbers, stem, cover_key)
        rest = short(re.sub(r"^[\W_]+|[\W_]+$", "", stem.replace(number, "")))
        name = self._name_in(stem)
        if moodle:
            name = name or rest
        return Label(number, name, rest)

    def _likeliest_number(self, numbers: list[str], stem: str, cover_key: str) -> str:
        """Which of the numbers in the file name `stem` is the student's, or "" if none can be."""

        def likelihood(number: str) -> tuple[bool, bool, bool, int]:
            before, _, _ = stem.partition(number)
            stands_apart = not re.search(f"[{HAN}]$", before)  # 自241 is a class
            return key_of(number) == cover_key, self._is_known(number), stands_apart, len(number)

        possible = [n for n in numbers if self._is_known(n) or self._could_be_number(n)]
        return max(possible, key=likelihood, default="")

    def _is_known(self, number: str) -> bool:
        """Is the student number on the roster, or on some cover?"""
        return bool(number) and key_of(number) in self.numbers

    def _could_be_number(self, number: str) -> bool:
        """Could this be a student number, and not a date or the id of a class or a platform?"""
        # A real number may look like a date, but then it begins as a classmate's does.
        if _DATE.fullmatch(number) and not any(number[:6] == known[:6] for known in self.numbers):
            return False
        if not self.lengths:
            return len(number) > 3
        slack = 1 if len(number) > 5 else 0  # a cover may have lost or gained a digit
        return any(abs(len(number) - length) <= slack for length in self.lengths)

    def _known_name(self, stem: str) -> str:
        """The longest known student's name that occurs in a file name, or ""."""
        found = sorted(name for name in self.names if occurs_in(name, stem))
        return max(found, key=lambda name: len(letters(name)), default="")
