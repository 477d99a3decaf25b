"""ledger.db: the one store of the marks, the rubrics, the decisions and the settings.

It is a list of steps, each of which changes some values. A step is on disk before anyone hears of
it, and SQLite keeps two programs from writing at once. docs/marking.md lists the keys.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from labkit.marking.names import fingerprint
from labkit.messages import LabError

LEDGER = "ledger.db"
STORE = ".labkit-grading"  # the folder beside it, with a copy of the work and of the course
WAIT_SECONDS = 30
_STEPS = "steps (number INTEGER PRIMARY KEY, changes TEXT, place TEXT, request TEXT, typing TEXT)"


class Ledger:
    """The values by kind and key. Change a value only through `set`, or it is not saved."""

    def __init__(self, output: Path) -> None:
        self.path = output / LEDGER
        self._values: dict[str, dict[str, Any]] = defaultdict(dict)
        self._changes: list[list[Any]] = []  # kind, key, the value before and the value after
        self._last = 0
        self.catch_up()

    def __getitem__(self, kind: str) -> dict[str, Any]:
        return self._values[kind]

    def catch_up(self) -> None:
        """Take in the steps that others have made."""
        with self._connected() as db:
            self._read(db)

    def set(self, kind: str, key: str, value: Any) -> None:
        """Within a step. None removes the value."""
        if (before := self[kind].get(key)) != value:
            self._changes.append([kind, key, before, value])
            self._put(kind, key, value)

    @contextmanager
    def step(self, place: str = "", request: str = "", typing: str = "") -> Iterator[bool]:
        """All of its changes are saved, or none. Yields False if `request` was saved before.

        A step with a `place` in the page can be undone. Steps in a row with the same `typing`,
        such as the letters of one comment, are undone together.
        """
        with self._connected() as self._db:
            self._db.execute("BEGIN IMMEDIATE")
            self._read(self._db)
            recent = self._db.execute("SELECT request, typing FROM steps ORDER BY number DESC")
            requests, typings = zip(*recent.fetchmany(100) or [("", "")], strict=True)
            recent.close()
            try:
                yield not (request and request in requests)
                row = json.dumps(self._changes), "" if typings[0] == typing != "" else place
                if self._changes:
                    insert = "INSERT INTO steps VALUES (NULL, ?, ?, ?, ?)"
                    self._db.execute(insert, (*row, request, typing))
                self._db.execute("COMMIT")
            finally:  # what is in memory comes from the file alone
                while self._changes:
                    self._put(*self._changes.pop()[:3])
            self._read(self._db)

    def history(self) -> Iterator[tuple[str, list[list[Any]]]]:
        """Each step's changes, with a hash of all steps up to it, which a copy of them shares."""
        with self._connected() as db:
            steps = db.execute("SELECT changes, request FROM steps ORDER BY number").fetchall()
        chain = ""
        for changes, request in steps:
            chain = fingerprint((chain, changes, request))
            yield chain, json.loads(changes)

    def undo(self) -> str:
        """Within a step: take back the latest step that can be undone, and return its place."""
        query = "SELECT number, changes, place FROM steps WHERE place != '' ORDER BY 1 DESC LIMIT 1"
        for number, changes, place in self._db.execute(query).fetchall():
            self._db.execute("UPDATE steps SET place = '' WHERE number = ?", (number,))
            for kind, key, before, _ in reversed(json.loads(changes)):
                self.set(kind, key, before)
            return place
        raise LabError("marking.nothing_to_undo")

    def _put(self, kind: str, key: str, value: Any) -> None:
        if value is None:
            self[kind].pop(key, None)
        else:
            self[kind][key] = value

    def _read(self, db: sqlite3.Connection) -> None:
        query = "SELECT number, changes FROM steps WHERE number > ? ORDER BY 1"
        for number, changes in db.execute(query, (self._last,)):
            self._last = number
            for kind, key, _, after in json.loads(changes):
                self._put(kind, key, after)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, WAIT_SECONDS, isolation_level=None)) as db:
                db.execute(f"CREATE TABLE IF NOT EXISTS {_STEPS}")
                yield db
        except sqlite3.Error as error:
            raise LabError("grading.bad_ledger", path=self.path, reason=error) from error


def remembered(output: Path) -> dict[str, Any]:
    """The settings of an output folder, which may not exist yet."""
    return Ledger(output)["setting"] if (output / LEDGER).is_file() else {}


@contextmanager
def alone(store: Path) -> Iterator[None]:
    """One update of an output folder at a time. The lock ends with its process, on any system."""
    with closing(sqlite3.connect(store / "lock", WAIT_SECONDS, isolation_level=None)) as db:
        try:
            db.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            raise LabError("grading.busy", path=store.parent) from error
        yield
