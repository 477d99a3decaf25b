"""A question's rubric, and the mark that its ticked items give."""

import math
import re
from dataclasses import dataclass, field

from labkit.marking.ledger import Ledger
from labkit.messages import text

EVERY_QUESTION = "all"  # the key of the items that serve every question
LONGEST = 2_000  # characters in a comment
_POINTS = re.compile(r"\*\*(?:Marking points|评分要点)[:：]?\*\*[:：]?")


@dataclass(frozen=True)
class Item:
    """A line of a rubric, which the teacher ticks to give its points or its comment."""

    id: str
    words: str
    points: float | None  # None for a reusable comment

    @property
    def signed(self) -> str:
        """The item's points with their sign, such as +3, or "" for a mere comment."""
        return "" if self.points is None else f"{self.points:+g}".replace("-", "−")


@dataclass(frozen=True)
class Mark:
    """What was given in one column to one piece of work."""

    items: list[str] = field(default_factory=list)
    direct: float | str | None = None  # in place of the items' points. A total may be a grade.
    comment: str = ""
    by: str = ""

    def ticked(self, rubric: list[Item]) -> list[Item]:
        return [item for item in rubric if item.id in self.items]

    def points(self, rubric: list[Item], full: float) -> float | str | None:
        """The direct mark, or else the ticked items' sum kept from 0 to `full`, or else None."""
        points = [item.points for item in self.ticked(rubric) if item.points is not None]
        if self.direct is not None or not points:
            return self.direct
        return min(max(0, round(sum(points), 2)), full)


def given(ledger: Ledger, cell: str) -> Mark:
    """The Mark in a cell, or an empty one. `cell` is a notebook's id, a space and a column."""
    stored = ledger["mark"].get(cell, {})
    return Mark(**{key: stored[key] for key in stored if key != "replaces"})  # a field of 0.2.0


def items_of(ledger: Ledger, key: str) -> list[Item]:
    """The rubric items stored under a question's column, or under EVERY_QUESTION.

    A question has none until the page has stored them.
    """
    return [Item(*item) for item in ledger["rubric"].get(key, [])]


def rubric_of(ledger: Ledger, column: str) -> list[Item]:
    """A question's own items, followed by those that serve every question."""
    return items_of(ledger, column) + items_of(ledger, EVERY_QUESTION)


def split_model(model: str, full: float) -> tuple[str, list[Item]]:
    """A model answer without its marking points, and a rubric that shares the marks among them."""
    answer, *points = _POINTS.split(model, 1)
    parts = re.split(r"(?:^|[;；。.])\s*[(（]\d[)）]", "".join(points))
    lines = [line for part in parts if (line := " ".join(part.split()).strip(" ;.；。"))]
    lines = lines or text("marking.usual_points").split("|")
    shares = _shares(full, len(lines))
    return answer, [Item(str(k), _capitalised(line), shares[k]) for k, line in enumerate(lines)]


def _shares(full: float, count: int) -> list[float]:
    """Split the full marks into `count` shares: whole points if possible, the largest first."""
    shares: list[float] = []
    for left in range(count, 0, -1):
        rest = full - sum(shares)
        if left > 1 and rest >= left:
            shares.append(math.ceil(rest / left))
        else:
            shares.append(round(rest / left, 2))
    return shares


def _capitalised(line: str) -> str:
    """The line with a capital first, unless it begins with a symbol such as η."""
    return line[0].upper() + line[1:] if line[0].isascii() else line
