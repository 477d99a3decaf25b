"""Named columns of cells, and their values as features or classes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from labkit.datasets.origin import Column
from labkit.datasets.reader.cells import MAX_CELLS, MAX_COLUMNS, Grid, too_large
from labkit.datasets.wording import listed, short
from labkit.messages import LabError

MAX_WORDS = 200
MISSING = frozenset(["", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"])
_AMOUNT = re.compile(
    r"\W{0,3}\d[\d.,。'\s]{0,30}(([eEdD]|[×x*] ?10\^?)\W?\d{1,3}|/\d{1,9})?\D{0,6}"
)


@dataclass
class Columns:
    grid: Grid
    header: list[str]  # "" for a column with no name
    cells: list[Sequence[str]]  # column by column
    lines: list[int]
    skipped: list[int]
    side_by_side: bool = False  # if so, the last column holds the classes
    one_hot: bool = False  # if so, the last column was made from several
    _numbers: dict[int, NDArray[np.float64]] = field(default_factory=dict)

    def name(self, j: int) -> str:
        return self.header[j] or f"#{j + 1}"

    def numbers(self, j: int) -> NDArray[np.float64]:
        """Column j, with NaN wherever a cell is not a number."""
        if j not in self._numbers:
            self._numbers[j] = np.fromiter(map(self.grid.number, self.cells[j]), np.float64)
        return self._numbers[j]

    def error(self, key: str, i: int, j: int, **values: object) -> LabError:
        """An error about the cell of sample i in column j."""
        column = f"{self.cells[-1][i]} {self.name(j)}" if self.side_by_side else self.name(j)
        place = {"file": self.grid.file, "line": self.lines[i], "column": short(column)}
        return LabError(key, **place, found=short(self.cells[j][i]), **values)

    def words(self, j: int) -> tuple[str, ...]:
        """The different words of a column of words; nothing for a column of numbers."""
        self._check_filled(j)
        cells, numeric = self.cells[j], ~np.isnan(self.numbers(j))
        if 2 * numeric.sum() >= len(cells) or are_amounts(cells):
            return ()
        if numeric.any():
            raise self.error(
                "reader.mixed", int(numeric.argmax()), j, word=short(cells[int(numeric.argmin())])
            )
        self._check_spelling(j)
        return tuple(dict.fromkeys(cells))

    def labels(self, j: int) -> Sequence[str] | NDArray[np.float64]:
        """Column j as classes. Among numbers, a word that stands only once is a typo."""
        self._check_filled(j)
        cells, values = self.cells[j], self.numbers(j)
        counts, is_word = Counter(cells), np.isnan(values)
        for i in np.flatnonzero(values % 1 != 0).tolist():
            if not is_word[i] or (counts[cells[i]] == 1 and is_word.mean() < 0.5):
                raise self.error("reader.not_a_class", i, j)
        self._check_variety(j, len(counts))
        if not is_word.any():
            return values
        self._check_spelling(j)
        return cells

    def features(self, coding: dict[int, Column]) -> NDArray[np.float64]:
        """The matrix X, from the columns at those places."""
        width = sum(len(column.words) or 1 for column in coding.values())
        if width > MAX_COLUMNS or width * len(self.lines) > MAX_CELLS:
            raise too_large(self.grid.file)
        return np.column_stack([self._coded(j, column.words) for j, column in coding.items()])

    def _coded(self, j: int, words: tuple[str, ...]) -> NDArray[np.float64]:
        self._check_filled(j)
        self._check_variety(j, len(words))
        if not words:
            for i in np.flatnonzero(np.isnan(self.numbers(j))):
                raise self.error("reader.not_a_number", int(i), j)
            return self.numbers(j)
        index = {word: k for k, word in enumerate(words)}
        codes = [index.get(cell, -1) for cell in self.cells[j]]
        if -1 in codes:
            raise self.error("reader.new_word", codes.index(-1), j, known=listed(map(short, words)))
        return np.eye(len(words))[codes]

    def _check_filled(self, j: int) -> None:
        if not MISSING.isdisjoint(self.cells[j]):
            i, cell = next(item for item in enumerate(self.cells[j]) if item[1] in MISSING)
            raise self.error("reader.missing" if cell else "reader.empty", i, j)

    def _check_spelling(self, j: int) -> None:
        """One "Red." among many "red" is a slip, and one dash among words a missing value."""
        cells = self.cells[j]
        counts = Counter(cells)
        usual = {_folded(word): word for word, count in counts.items() if count > 1}
        for word in (word for word, count in counts.items() if count == 1):
            if len(folded := _folded(word)) > 1 and folded in usual:
                raise self.error("reader.spelling", cells.index(word), j, word=short(usual[folded]))
            if not word.strip("-—–/") and any(map(str.isalnum, "".join(usual))):
                raise self.error("reader.missing", cells.index(word), j)

    def _check_variety(self, j: int, count: int) -> None:
        if count > MAX_WORDS:
            raise self.error("reader.too_many_words", 0, j, count=count, most=MAX_WORDS)


def _folded(word: str) -> str:
    return "".join(normalize("NFKC", word).casefold().split()).rstrip(".。")


def are_amounts(cells: Sequence[str]) -> bool:
    """12%, 3.5 kg and 1,234.5 are numbers badly written. 1st and 2nd, recurring, are words."""
    words = set(cells)
    amounts = [word for word in words if _AMOUNT.fullmatch(word)]
    return 2 * len(amounts) > len(words) and (
        len(words) > min(12, 0.8 * len(cells))
        or any(re.search(r"\d[.,。]\d|[%$¥￥€£]", word) for word in amounts)
    )
