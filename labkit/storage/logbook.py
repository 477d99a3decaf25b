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
    """The order of two entries with one id: the greater counts, and that is as a rule the later.

    A removal wins whatever the clocks of two computers say.
    """
    return _is_removal(entry), entry.time


def _is_removal(entry: Entry) -> bool:
    return isinstance(entry, Note) and entry.kind == "removed"


def _is_verdict(entry: Entry) -> TypeGuard[Note]:
    return isinstance(entry, Note) and entry.kind == "verdict"


def _lettered(records: list[Record]) -> list[Record]:
    """The records, with the letters a, b… on those that share a number within their panel.

    Two copies of a notebook count on from the same number. An answer may cite either record, so
    both keep that number, and get a letter.
    """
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
    """A notebook's records and notes, by their ids."""

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.problems: list[str] = []
        self.unread: list[Any] = []  # damaged, or of a later format: carried along as they are
        self.unmet: set[str] = set()  # the ids of records that are not what the teacher asks for

    def add(self, entry: Entry) -> None:
        """Take the entry in, unless the logbook has it already, or has one that replaces it."""
        if self.lacks(entry):
            # A new dict each time, since another thread may be going through the old one.
            self.entries = self.entries | {entry.id: entry}

    def lacks(self, entry: Entry) -> bool:
        """Whether the entry is new here, or replaces the one with its id."""
        return entry.id not in self.entries or _rank(entry) > _rank(self.entries[entry.id])

    def is_behind(self, other: "Logbook") -> bool:
        """Whether `other` has a record or a removal that this lacks. No other note needs a save."""
        entries = (e for e in other.entries.values() if isinstance(e, Record) or _is_removal(e))
        return any(map(self.lacks, entries))

    def read(self, saved: Any) -> None:
        """Add an entry from its JSON. If that cannot be read, keep it as it is and note why."""
        try:
            self.add(from_json(saved))
        except LabError as error:
            self.problems.append(str(error))
            self.unread.append(saved)

    def merge(self, other: "Logbook") -> None:
        """Add all that the other logbook holds to this one."""
        for entry in other.entries.values():
            self.add(entry)
        self.problems += [problem for problem in other.problems if problem not in self.problems]
        self.unread += [saved for saved in other.unread if saved not in self.unread]

    def records(self, panel: str | None = None) -> list[Record]:
        """The records of that panel, or of all panels, oldest first."""
        records = (entry for entry in self.entries.values() if isinstance(entry, Record))
        chosen = (record for record in records if panel in (None, record.panel))
        return _lettered(sorted(chosen, key=lambda record: (record.time, record.id)))

    def notes(self, panel: str) -> list[Note]:
        """The panel's notes, without verdicts, in the order of their ids."""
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
        """The sorted names of the panels that have a record or a note."""
        return sorted({entry.panel for entry in self.entries.values() if not _is_verdict(entry)})

    def could_take(self, other: "Logbook", number: str) -> list[Record]:
        """That student's records in `other` which this logbook has not had, removed or declined."""
        known = set(self.entries)
        for panel in self.panels():
            if declined := self.note(panel, "declined"):
                known.update(declined.value)
        # A record that was removed and put back has a new id, and its old time.
        times = {(record.panel, record.time) for record in self.records()}
        return [
            record
            for record in other.records()
            if record.id not in known and (record.panel, record.time) not in times
            if record.made_under(number) or record.made_under("")
        ]

    def next_number(self, panel: str) -> int:
        """The number for the panel's next record. A removed record's number is not used again."""
        removed = (note.value for note in self.notes(panel) if note.kind == "removed")
        return 1 + max([0, *removed, *(record.number for record in self.records(panel))])

    def dataset(self, digest: str) -> Dataset | None:
        """The data of a saved run, or None where it was too large to keep."""
        note = self.entries.get(f"data-{digest}")
        if isinstance(note, Note):
            return Dataset.from_json(note.value)
        return bundled_by_digest(digest)
