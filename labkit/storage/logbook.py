"""All the entries of one notebook. Two logbooks merge in any order, and lose nothing."""

from collections import Counter
from dataclasses import replace
from string import ascii_lowercase
from typing import Any, TypeGuard

from labkit.datasets.dataset import Dataset
from labkit.datasets.loading import bundled_by_digest
from labkit.messages import LabError
from labkit.storage.entries import Entry, from_json
from labkit.storage.record import Note, Record


def _rank(entry: Entry) -> tuple[bool, float]:
    """A removal wins whatever the clocks of two computers say."""
    return isinstance(entry, Note) and entry.kind == "removed", entry.time


def _is_verdict(entry: Entry) -> TypeGuard[Note]:
    return isinstance(entry, Note) and entry.kind == "verdict"


def _lettered(records: list[Record]) -> list[Record]:
    """Two copies of a notebook count on from the same number. An answer may cite either record,
    so both keep that number, and get a letter."""
    sharing = Counter((record.panel, record.number) for record in records)
    seen: Counter[tuple[str, int]] = Counter()
    lettered = []
    for record in records:
        place = record.panel, record.number
        letter = ascii_lowercase[seen[place] % 26] if sharing[place] > 1 else ""
        lettered.append(record if record.letter == letter else replace(record, letter=letter))
        seen[place] += 1
    return lettered


class Logbook:
    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.problems: list[str] = []
        self.unread: list[Any] = []  # damaged, or of a later format: carried along as they are
        self.unmet: set[str] = set()  # the ids of records that are not what the teacher asks for

    def add(self, entry: Entry) -> None:
        if self.lacks(entry):
            # A new dict each time, since another thread may be going through the old one.
            self.entries = self.entries | {entry.id: entry}

    def lacks(self, entry: Entry) -> bool:
        return entry.id not in self.entries or _rank(entry) > _rank(self.entries[entry.id])

    def is_behind(self, other: "Logbook") -> bool:
        """In records or removals. The rest is not worth a save."""
        entries = (e for e in other.entries.values() if isinstance(e, Record) or _rank(e)[0])
        return any(map(self.lacks, entries))

    def read(self, saved: Any) -> None:
        try:
            self.add(from_json(saved))
        except LabError as error:
            self.problems.append(str(error))
            self.unread.append(saved)

    def merge(self, other: "Logbook") -> None:
        for entry in other.entries.values():
            self.add(entry)
        self.problems += [problem for problem in other.problems if problem not in self.problems]
        self.unread += [saved for saved in other.unread if saved not in self.unread]

    def records(self, panel: str | None = None) -> list[Record]:
        records = (entry for entry in self.entries.values() if isinstance(entry, Record))
        chosen = (record for record in records if panel in (None, record.panel))
        return _lettered(sorted(chosen, key=lambda record: (record.time, record.id)))

    def notes(self, panel: str) -> list[Note]:
        notes = (entry for entry in self.entries.values() if isinstance(entry, Note))
        own = (note for note in notes if note.panel == panel and note.kind != "verdict")
        return sorted(own, key=lambda note: note.id)

    def verdicts(self, exercise: str | None = None) -> list[Note]:
        """The notes of that exercise's checks, or of all checks, oldest first."""
        notes = filter(_is_verdict, self.entries.values())
        own = (note for note in notes if exercise in (None, note.panel))
        return sorted(own, key=lambda note: (note.time, note.value.get("status") == "passed"))

    def note(self, panel: str, kind: str) -> Note | None:
        return next((note for note in self.notes(panel) if note.kind == kind), None)

    def panels(self) -> list[str]:
        return sorted({entry.panel for entry in self.entries.values() if not _is_verdict(entry)})

    def could_take(self, other: "Logbook", number: str) -> list[Record]:
        """That student's records in `other` which this logbook has not had, removed or declined."""
        declined = (self.note(panel, "declined") for panel in self.panels())
        known = {*self.entries, *(name for note in declined if note for name in note.value)}
        # A record that was removed and put back has a new id, and its old time.
        times = {(record.panel, record.time) for record in self.records()}
        return [
            record
            for record in other.records()
            if record.id not in known and (record.panel, record.time) not in times
            if record.made_under(number) or record.made_under("")
        ]

    def next_number(self, panel: str) -> int:
        removed = (note.value for note in self.notes(panel) if note.kind == "removed")
        return 1 + max([0, *removed, *(record.number for record in self.records(panel))])

    def dataset(self, digest: str) -> Dataset | None:
        """The data of a saved run, or None where it was too large to keep."""
        note = self.entries.get(f"data-{digest}")
        return (
            Dataset.from_json(note.value) if isinstance(note, Note) else bundled_by_digest(digest)
        )
