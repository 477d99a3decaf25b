"""A question's rubric, and the mark that its ticked items give."""

import re
from dataclasses import dataclass, field
from typing import Any

from labkit.marking.course import FULL
from labkit.marking.ledger import Ledger
from labkit.messages import text

_POINTS = re.compile(r"\*\*(?:Marking points|评分要点)[:：]?\*\*[:：]?")


@dataclass(frozen=True)
class Item:
    id: str
    words: str
    points: float | None  # None for a reusable comment

    @property
    def signed(self) -> str:
        return "" if self.points is None else f"{self.points:+g}".replace("-", "−")


@dataclass(frozen=True)
class Mark:
    """What the page holds for one cell of the gradebook."""

    items: list[str] = field(default_factory=list)
    direct: float | None = None  # it counts in place of the items' points
    comment: str = ""
    replaces: list[Any] | None = None  # a token, and the value typed in the cell that it took over

    def ticked(self, rubric: list[Item]) -> list[Item]:
        return [item for item in rubric if item.id in self.items]

    def points(self, rubric: list[Item]) -> float | None:
        points = [item.points for item in self.ticked(rubric) if item.points is not None]
        if self.direct is not None or not points:
            return self.direct
        return min(max(0, round(sum(points), 2)), FULL)

    def value(self, ledger: Ledger, column: str) -> float | str | None:
        """What goes into the cell."""
        if column == "comment":
            return self.comment or None
        return self.points(rubric_of(ledger, column) if self.items else [])


def given(ledger: Ledger, cell: str) -> Mark:
    """`cell` is a notebook's id, a space and a column."""
    return Mark(**ledger["mark"].get(cell, {}))


def rubric_of(ledger: Ledger, column: str) -> list[Item]:
    """Empty until the page has stored one."""
    return [Item(*item) for item in ledger["rubric"].get(column, [])]


def split_model(model: str) -> tuple[str, list[Item]]:
    """A model answer without its marking points, and a rubric that shares the marks among them."""
    answer, *points = _POINTS.split(model, 1)
    parts = re.split(r"(?:^|[;；。.])\s*[(（]\d[)）]", "".join(points))
    lines = [line for part in parts if (line := " ".join(part.split()).strip(" ;.；。"))]
    lines = lines or text("marking.usual_points").split("|")
    share, more = divmod(FULL, len(lines))
    return answer, [
        Item(str(k), line[0].upper() + line[1:] if line[0].isascii() else line, share + (k < more))
        for k, line in enumerate(lines)
    ]
