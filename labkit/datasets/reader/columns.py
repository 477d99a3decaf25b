"""Named columns of cells, and their values as features or classes."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labkit.datasets.matching import folded, positions
from labkit.datasets.origin import Column
from labkit.datasets.reader.cells import MAX_CELLS, MAX_COLUMNS, Grid, too_large
from labkit.messages import LabError, text
from labkit.messages.wording import listed, short

MAX_WORDS = 200
SCREENFUL = 20
MISSING = frozenset(["", "?", "？", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"])
DASHES = frozenset(["-", "--", "–", "—", "——", "/"])  # missing too, among letters or digits
_AMOUNT = re.compile(
    r"\W{0,3}\d[\d.,。'\s]{0,30}(([eEdD]|[×x*] ?10\^?)\W?\d{1,3}|/\d{1,9})?\D{0,6}"
)

Options = dict[str, Any]  # keyword arguments of `load`


class DoubtError(LabError):
    """A file that only its owner can settle how to read. Each choice is a way to do so."""

    def __init__(self, key: str, choices: list[Options], /, **values: object) -> None:
        super().__init__(key, **values)
        self.choices = choices


@dataclass
class Columns:
    grid: Grid
    header: list[str]  # "" for a column with no name
    cells: list[Sequence[str]]  # column by column
    lines: list[int]
    skipped: list[int]
    side_by_side: bool = False  # if so, the last column holds the classes
    one_hot: bool = False  # if so, the last column was made from several
    files: Sequence[str] = ()  # each row's, if there are several; the last column then tells them
    numbers_as_header: int = 0  # the header's line, if it holds numbers
    _numbers: dict[int, NDArray[np.float64]] = field(default_factory=dict, init=False)

    @property
    def places(self) -> range:
        return range(len(self.cells))

    def name(self, j: int) -> str:
        return self.header[j] or f"#{j + 1}"

    def numbers(self, j: int) -> NDArray[np.float64]:
        """Column j, with NaN wherever a cell is not a number."""
        if j not in self._numbers:
            self._numbers[j] = np.fromiter(map(self.grid.number, self.cells[j]), np.float64)
        return self._numbers[j]

    def is_numeric(self, j: int) -> bool:
        """Is it meant to hold numbers, though some may be missing or badly written?"""
        count = np.isfinite(self.numbers(j)).sum()
        if 2 * count >= len(self.lines):
            return True
        return bool(2 * count >= len(self.lines) - len(self.gaps(j))) or are_amounts(self.cells[j])

    def place(self, i: int, j: int) -> dict[str, Any]:
        """The cell of sample i in column j, for a message."""
        column = f"{self.cells[-1][i]} {self.name(j)}" if self.side_by_side else self.name(j)
        file, found = self.files[i] if self.files else self.grid.file, short(self.cells[j][i])
        return {"file": file, "line": self.lines[i], "column": short(column), "found": found}

    def error(self, key: str, i: int, j: int, **values: object) -> LabError:
        return LabError(key, **self.place(i, j), **values)

    def gaps(self, j: int) -> list[int]:
        """The samples that have no value in column j."""
        if not np.isnan(self.numbers(j)).any():
            return []
        seen = set(self.cells[j])
        marks = MISSING | DASHES if any(map(str.isalnum, "".join(seen))) else MISSING
        return [i for i, cell in enumerate(self.cells[j]) if cell in marks] if marks & seen else []

    def check_filled(self, places: Iterable[int], choices: Sequence[Options] = ()) -> None:
        """One error for all the gaps, in the order of the file."""
        first = {i: j for j in reversed(list(places)) for i in self.gaps(j)}
        if first:
            cells = (self.place(i, first[i]) for i in sorted(first)[:SCREENFUL])
            told = [text("reader.missing" if c["found"] else "reader.empty", **c) for c in cells]
            gaps = "\n".join(told + ["…"] * (len(first) > SCREENFUL))
            raise DoubtError(
                "reader.gaps", [*choices], count=len(first), n=len(self.lines), gaps=gaps
            )

    def without_gaps(self, places: Iterable[int]) -> tuple["Columns", list[str]]:
        """The table less each row that has a gap in those columns, and the lines left out."""
        gone = {i for j in places for i in self.gaps(j)}
        if not gone:
            return self, []
        kept = [i for i in range(len(self.lines)) if i not in gone]
        if not kept:
            raise LabError("reader.only_gaps", file=self.grid.file)

        def part(column: Sequence[Any]) -> list[Any]:
            return [column[i] for i in kept] if column else []

        cells: list[Sequence[str]] = list(map(part, self.cells))
        place = "{file}:{line}" if self.files else "{line}"
        told = [place.format(**self.place(i, 0)) for i in sorted(gone)]
        return replace(self, cells=cells, lines=part(self.lines), files=part(self.files)), told

    def words(self, j: int) -> tuple[str, ...]:
        """The different words of a column of words; nothing for a column of numbers."""
        if self.is_numeric(j):
            return ()
        cells, numeric = self.cells[j], ~np.isnan(self.numbers(j))
        if numeric.any():
            word = short(cells[int(numeric.argmin())])
            raise self.error("reader.mixed", int(numeric.argmax()), j, word=word)
        self._check_spelling(j)
        return tuple(dict.fromkeys(cells))

    def labels(self, j: int) -> Sequence[str] | NDArray[np.float64]:
        """Column j as classes. Among numbers, a word that stands only once is a typo."""
        self.check_filled([j])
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
        self.check_filled(coding)
        return np.column_stack([self._coded(j, column.words) for j, column in coding.items()])

    def _coded(self, j: int, words: tuple[str, ...]) -> NDArray[np.float64]:
        self._check_variety(j, len(words))
        if not words:
            for i in np.flatnonzero(np.isnan(self.numbers(j))):
                raise self.error("reader.not_a_number", int(i), j)
            return self.numbers(j)
        seen = list(dict.fromkeys(self.cells[j]))
        index: dict[str, Any] = dict(zip(seen, positions(seen, words), strict=True))
        for word in (word for word in seen if index[word] is None):
            known = listed(map(short, words))
            raise self.error("reader.new_word", self.cells[j].index(word), j, known=known)
        return np.eye(len(words))[[index[cell] for cell in self.cells[j]]]

    def _check_spelling(self, j: int) -> None:
        """Whether "f" and "F", or "Red." and "red", mean the same is for their writer to say."""
        usual: dict[str, str] = {}
        for word, _ in Counter(self.cells[j]).most_common():
            if (other := usual.setdefault(folded(word) or word, word)) != word:
                raise self.error("reader.spelling", self.cells[j].index(word), j, word=short(other))

    def _check_variety(self, j: int, count: int) -> None:
        if count > MAX_WORDS:
            raise self.error("reader.too_many_words", 0, j, count=count, most=MAX_WORDS)


def are_amounts(cells: Sequence[str]) -> bool:
    """12%, 3.5 kg and 1,234.5 are numbers badly written. 1st and 2nd, recurring, are words."""
    words = set(cells)
    amounts = [word for word in words if _AMOUNT.fullmatch(word)]
    return 2 * len(amounts) > len(words) and (
        len(words) > min(12, 0.8 * len(cells))
        or any(re.search(r"\d[.,。]\d|[%$¥￥€£]", word) for word in amounts)
    )
