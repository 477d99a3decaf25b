"""A table's columns, and their values as features or classes. A fault is told by its place."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labkit.datasets.matching import folded, positions
from labkit.datasets.origin import Column
from labkit.datasets.reader.series import MAX_WORDS, Series
from labkit.datasets.reader.table_file import Grid, check_size
from labkit.messages import LabError, text
from labkit.messages.wording import listed, short

SCREENFUL = 20

Options = dict[str, Any]  # keyword arguments of `load`


class DoubtError(LabError):
    """A file that only its owner can settle how to read. Each choice is a way to do so."""

    def __init__(self, key: str, choices: list[Options], /, **values: object) -> None:
        super().__init__(key, **values)
        self.choices = choices


@dataclass
class Table:
    """The samples of one file or of several, by column."""

    grid: Grid
    columns: list[Series]
    lines: list[int]  # each sample's
    skipped: list[int]  # the lines of titles
    numbers_as_header: int = 0  # the header's line, if it holds numbers
    side_by_side: bool = False
    files: Sequence[str] = ()  # each row's, if there are several

    @property
    def header(self) -> list[str]:
        return [column.heading for column in self.columns]

    @property
    def is_stacked(self) -> bool:
        """Was the last column made from the files' or the blocks' names?"""
        return self.side_by_side or bool(self.files)

    def place(self, i: int, column: Series) -> dict[str, Any]:
        """The cell of sample i in that column, for a message."""
        name = f"{self.columns[-1].cells[i]} {column.name}" if self.side_by_side else column.name
        file = self.files[i] if self.files else self.grid.file
        found = short(column.cells[i])
        return {"file": file, "line": self.lines[i], "column": short(name), "found": found}

    def check_filled(self, choices: Sequence[Options] = ()) -> None:
        """Raise one error that names all the gaps, in the order of the file."""
        first = {i: column for column in reversed(self.columns) for i in column.gaps}
        if first:
            cells = (self.place(i, first[i]) for i in sorted(first)[:SCREENFUL])
            told = [text("reader.missing" if c["found"] else "reader.empty", **c) for c in cells]
            if len(first) > SCREENFUL:
                told.append("…")
            facts = {"count": len(first), "n": len(self.lines), "gaps": "\n".join(told)}
            raise DoubtError("reader.gaps", [*choices], **facts)

    def without_gaps(self) -> tuple["Table", list[str]]:
        """The table less each row that has a gap, and the lines left out."""
        gone = frozenset(i for column in self.columns for i in column.gaps)
        if not gone:
            return self, []
        kept = [i not in gone for i in range(len(self.lines))]
        if not any(kept):
            raise LabError("reader.only_gaps", file=self.grid.file)
        columns = [column.without(gone) for column in self.columns]
        lines, files = [*compress(self.lines, kept)], [*compress(self.files, kept)]
        place = "{file}:{line}" if self.files else "{line}"
        told = [place.format(**self.place(i, self.columns[0])) for i in sorted(gone)]
        return replace(self, columns=columns, lines=lines, files=files), told

    def respelled(self, ask: bool) -> tuple["Table", list[str]]:
        """The table with each word in its commonest spelling, and what was merged."""
        columns, found = [*self.columns], []
        for j, column in enumerate(self.columns):
            usual = {word: each[0] for each in column.spellings for word in each}
            if usual:
                columns[j] = replace(column, cells=[usual.get(cell, cell) for cell in column.cells])
                found += column.spellings
        # In a letter or two, case may be meant: AA, Aa and aa are three genotypes.
        short_ones = (each for each in found if len(folded(each[0])) <= 2)
        doubts = [" / ".join(each) for each in short_ones if folded(each[0]).islower()]
        if ask and doubts:
            choices = [{"merge_spellings": True}, {"merge_spellings": False}]
            raise DoubtError(
                "reader.spelling", choices, file=self.grid.file, words="\n".join(doubts)
            )
        told = [f"{listed(map(short, others))} → {short(word)}" for word, *others in found]
        return replace(self, columns=columns), told

    def labels(self, column: Series) -> Sequence[str] | NDArray[np.float64]:
        """The column as classes. Among numbers, a word that stands only once is a typo."""
        faults = np.flatnonzero(column.numbers > np.floor(column.numbers)).tolist()
        if len(column.not_numbers) < len(column.values):
            counts = Counter(column.cells)
            faults += [i for i in column.not_numbers if counts[column.cells[i]] == 1]
        if faults:
            raise LabError("reader.not_a_class", **self.place(min(faults), column))
        self._check_variety(column)
        return column.cells if column.not_numbers else column.numbers

    def words(self, column: Series) -> tuple[str, ...]:
        """The different words of a column of words; nothing for a column of numbers."""
        if column.is_numeric:
            return ()
        if column.values.size:
            place = self.place(int(np.isfinite(column.numbers).argmax()), column)
            raise LabError("reader.mixed", **place, word=short(column.cells[column.not_numbers[0]]))
        self._check_variety(column)
        return tuple(dict.fromkeys(column.cells))

    def matrix(self, coding: Sequence[Column]) -> NDArray[np.float64]:
        """A row for each sample, from as many of the first columns as `coding` describes."""
        check_size(self.grid.file, len(self.lines), sum(len(each.features) for each in coding))
        pairs = zip(self.columns, coding, strict=False)
        return np.column_stack([self.coded(column, each.words) for column, each in pairs])

    def coded(self, column: Series, words: tuple[str, ...] = ()) -> NDArray[np.float64]:
        """The column's numbers, or one 0/1 column for each of `words`."""
        if not words:
            if column.not_numbers:
                raise LabError("reader.not_a_number", **self.place(column.not_numbers[0], column))
            return column.numbers
        index: dict[str, Any] = {}  # each word of the column → its place in `words`
        for word in dict.fromkeys(column.cells):
            [index[word]] = positions([word], words)
            if index[word] is None:
                place = self.place(column.cells.index(word), column)
                raise LabError("reader.new_word", **place, known=listed(map(short, words)))
        return np.eye(len(words)).take([index[cell] for cell in column.cells], axis=0)

    def _check_variety(self, column: Series) -> None:
        """Raise LabError if the column has too many different values to be classes or words."""
        count = len(column.distinct)
        if count > MAX_WORDS:
            place = self.place(0, column)
            raise LabError("reader.too_many_words", **place, count=count, most=MAX_WORDS)
