"""One column of a table, and what it holds."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from labkit.datasets.matching import folded
from labkit.messages.numbers import read_number

MAX_WORDS = 200
FEW_CODES = 5  # so many different whole numbers may be classes, however far apart they lie
MISSING = frozenset(["", "?", "？", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"])
DASHES = frozenset(["-", "--", "–", "—", "——", "/"])  # missing too, among letters or digits
CLASS_NAME = re.compile(
    r"(?i)class(es|[ _]?(id|no|name|label))?|labels?|target"
    r"|(所属|样本)?(类别?|分类)(编?号|标签)?|标签"
)
ID_NAME = re.compile(
    r"(?i)#|(.*[ _])?id|no\.?|nr\.?|index|sample|unnamed: 0(\.\d)?|.*[编序学]号|样本号?"
    r"|(?-i:.*[a-z]I[Dd])|.*[ _.]no\.?"  # StudentID, Student No.
)
NOTE_NAME = re.compile(r"(?i)remarks?|comments?|notes|备注|说明")
_AMOUNT = re.compile(
    r"\W{0,3}\d[\d.,。'\s]{0,30}(([eEdD]|[×x*] ?10\^?)\W?\d{1,3}|/\d{1,9})?\D{0,6}"
)


@dataclass(eq=False)
class Series:
    """A column's cells, as text and as numbers."""

    heading: str  # "" if there is none
    name: str  # the heading, or else the place, such as "#4"
    cells: Sequence[str]
    numbers: NDArray[np.float64]  # NaN wherever a cell is not a number
    _shortened: dict[frozenset[int], "Series"] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, heading: str, name: str, cells: Sequence[str], comma: bool = False) -> "Series":
        """The column of these cells, read as numbers where they are. `comma` makes 1,5 mean 1.5."""
        numbers = np.fromiter(map(read_number, cells, repeat(comma)), np.float64)
        return cls(heading, name, cells, numbers)

    def without(self, samples: frozenset[int]) -> "Series":
        """The column less those samples. The result is cached, as each option tried asks again."""
        if samples not in self._shortened:
            cells = [cell for i, cell in enumerate(self.cells) if i not in samples]
            numbers = np.delete(self.numbers, list(samples))
            self._shortened[samples] = replace(self, cells=cells, numbers=numbers)
        return self._shortened[samples]

    @cached_property
    def distinct(self) -> set[str]:
        return set(self.cells)

    @cached_property
    def not_numbers(self) -> list[int]:
        """The samples whose cell is a word, a typo or a gap."""
        return np.flatnonzero(np.isnan(self.numbers)).tolist()

    @cached_property
    def values(self) -> NDArray[np.float64]:
        """The numbers alone, without the cells that hold none."""
        return self.numbers[~np.isnan(self.numbers)]

    @cached_property
    def has_fractions(self) -> bool:
        return bool((self.numbers > np.floor(self.numbers)).any())

    @cached_property
    def gaps(self) -> list[int]:
        """The samples that have no value here."""
        has_signs_only = not any(map(str.isalnum, chain.from_iterable(self.cells)))
        marks = MISSING if has_signs_only else MISSING | DASHES
        return [i for i in self.not_numbers if self.cells[i] in marks]

    @cached_property
    def is_numeric(self) -> bool:
        """Whether the column is meant as numbers, even with gaps or cells like 12% or 3.5 kg."""
        if 2 * len(self.values) >= len(self.cells) - len(self.gaps):
            return True
        amounts = list(filter(_AMOUNT.fullmatch, self.distinct))
        recur = len(self.distinct) <= min(12, 0.8 * len(self.cells))  # as the words 1st and 2nd do
        have_units = any(re.search(r"\d[.,。]\d|[%$¥￥€£]", cell) for cell in amounts)
        return 2 * len(amounts) > len(self.distinct) and (have_units or not recur)

    @cached_property
    def codes(self) -> list[float]:
        """The different whole numbers, if most numbers are whole and they recur."""
        whole = self.numbers[self.numbers % 1 == 0]
        codes = sorted(set(whole.tolist()))
        recur = len(codes) <= max(3, len(whole) / 2)
        return codes if recur and len(whole) >= 0.8 * len(self.values) else []

    def holds_classes(self) -> bool:
        """Are the cells words, or whole numbers that recur and are few or small?"""
        if not self.is_numeric:
            return 2 <= len(self.distinct - MISSING) <= MAX_WORDS
        count = len(self.codes)
        if count < 2:
            return False
        are_small = self.codes[0] >= 0 and self.codes[-1] < 2 * count
        return count <= FEW_CODES or are_small

    def holds_values(self) -> bool:
        """Are the cells measurements: fractions, or many whole numbers that lie far apart?"""
        if not self.is_numeric or not self.values.size:
            return False
        count = len(np.unique(self.values))
        scattered = not self.codes and count > 3 and np.ptp(self.values) >= 2 * count
        share_of_fractions = (self.values % 1 > 0).mean()
        return bool(share_of_fractions > 0.4 or scattered or count > MAX_WORDS)

    @cached_property
    def spellings(self) -> list[list[str]]:
        """Each word that is spelt in several ways, with the commonest spelling first."""
        if not self.not_numbers:
            return []
        words = [self.cells[i] for i in self.not_numbers] if self.values.size else self.cells
        found: dict[str, list[str]] = {}
        for word, _ in Counter(words).most_common():
            found.setdefault(folded(word) or word, []).append(word)
        return [spellings for spellings in found.values() if len(spellings) > 1]
