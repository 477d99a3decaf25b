"""How a table's columns became features and classes."""

from dataclasses import dataclass, fields, replace
from typing import Any

from labkit.messages import text
from labkit.messages.wording import listed, short


@dataclass(frozen=True)
class Column:
    """A column of numbers is one feature. A column of words is one 0/1 feature for each word."""

    name: str
    words: tuple[str, ...] = ()

    @property
    def features(self) -> list[str]:
        """The features that the column gives: itself, or one for each of its words."""
        return [f"{self.name}={word}" for word in self.words] or [self.name]


@dataclass(frozen=True)
class Origin:
    """What the reader decided about a file, to be shown to its owner."""

    columns: tuple[Column, ...] = ()
    label: str = ""  # "" if the classes stood side by side
    dropped: tuple[str, ...] = ()
    skipped: tuple[int, ...] = ()
    decimal_comma: bool = False
    sheet: str = ""
    fitted: tuple[str, ...] = ()  # the columns of the targets
    gaps: tuple[str, ...] = ()  # the lines left out for them
    aside: int = 0  # the first column, from 1, of what stood beside the table
    numbers_as_header: int = 0  # that line
    merged: tuple[str, ...] = ()  # spellings, as in "bolt, BOLT → Bolt"

    def facts(self) -> list[tuple[str, str]]:
        """Headings and values, for each decision that was made."""
        coded = (f"{short(c.name)} → {len(c.words)}" for c in self.columns if c.words)
        label = short(self.label) or text("reader.side_by_side")
        facts = {
            "reader.class_column": "" if self.fitted else label,
            "reader.fitted": listed(map(short, self.fitted)),
            "reader.coded": listed(coded),
            "reader.decimal_mark": text("reader.comma") if self.decimal_comma else "",
        }
        return [(text(key), value) for key, value in facts.items() if value] + self.changes()

    def changes(self) -> list[tuple[str, str]]:
        """Headings and values, for all that was left out or merged."""
        gaps = text("reader.gap_lines", count=len(self.gaps), lines=listed(self.gaps))
        changes = {
            "reader.dropped": listed(map(short, self.dropped)),
            "reader.merged": "; ".join(self.merged),
            "reader.skipped": listed(map(str, self.skipped)),
            "reader.gaps_left_out": gaps if self.gaps else "",
            "reader.aside": str(self.aside or ""),
            "reader.numbers_as_header": str(self.numbers_as_header or ""),
            "reader.sheet": short(self.sheet),
        }
        return [(text(key), value) for key, value in changes.items() if value]

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Origin":
        """The origin that a record saved. A field that it lacks keeps its default."""
        kinds: dict[str, Any] = {field.name: type(field.default) for field in fields(cls)}
        values = {name: kind(saved[name]) for name, kind in kinds.items() if name in saved}
        columns = (Column(str(c["name"]), tuple(map(str, c["words"]))) for c in saved["columns"])
        return replace(cls(**values), columns=tuple(columns))
