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
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from labkit.marking.names import fingerprint
from labkit.messages import LabError

LEDGER = "ledger.db"
STORE = ".labkit-grading"  # the folder beside it, with a copy of the work and of the course
# The kind for what was read from the folder's own gradebook. Undo leaves it, or the next command
# would import the same cells again, for as long as Excel holds the file.
OWN_BOOK = "typed"
WAIT_SECONDS = 30
RECENT_STEPS = 100  # among which a repeated request is recognised
_STEPS = "steps (number INTEGER PRIMARY KEY, changes TEXT, place TEXT, request TEXT, typing TEXT)"


class Write(NamedTuple):
    """One value that a step changed. None stands for no value."""

    kind: str
    key: str
    before: Any
    after: Any


class Ledger:
    """The values by kind and key. Change a value only through `set`, or it is not saved."""

    def __init__(self, output: Path) -> None:
        self.path = output / LEDGER
        self._values: dict[str, dict[str, Any]] = defaultdict(dict)
        self._changes: list[Write] = []  # of the step that is under way
        self._last = 0
        self.catch_up()

    def __getitem__(self, kind: str) -> dict[str, Any]:
        return self._values[kind]

    def catch_up(self) -> None:
        """Take in the steps that others have made."""
        with self._connected() as db:
            self._read(db)

    def set(self, kind: str, key: str, value: Any) -> None:
        """Change a value, or remove it if `value` is None. Call this only within a `step`."""
        before = self[kind].get(key)
        if before != value:
            self._changes.append(Write(kind, key, before, value))
            self._put(kind, key, value)

    @contextmanager
    def step(self, place: str = "", request: str = "", typing: str = "") -> Iterator[bool]:
        """A transaction: save all the changes made within it, or none.

        Yields False if a step with the same `request` was saved before. A step with a `place` in
        the page can be undone. Steps in a row with the same `typing`, such as the letters of one
        comment, are undone together.
        """
        with self._connected() as self._db:
            self._db.execute("BEGIN IMMEDIATE")
            self._read(self._db)
            query = "SELECT request, typing FROM steps ORDER BY number DESC LIMIT ?"
            recent = self._db.execute(query, (RECENT_STEPS,)).fetchall()
            requests = [request for request, _ in recent]
            last_typing = next((typing for _, typing in recent), "")
            if typing and typing == last_typing:
                place = ""  # undoing the first step of the row takes this one back too
            try:
                yield not (request and request in requests)
                if self._changes:
                    row = json.dumps(self._changes), place, request, typing
                    self._db.execute("INSERT INTO steps VALUES (NULL, ?, ?, ?, ?)", row)
                self._db.execute("COMMIT")
            finally:  # what is in memory comes from the file alone
                while self._changes:
                    write = self._changes.pop()
                    self._put(write.kind, write.key, write.before)
            self._read(self._db)

    def history(self) -> Iterator[tuple[str, list[Write]]]:
        """Each step, as a hash of all steps so far and its changes.

        Two copies of a ledger have equal hashes up to the step at which they parted.
        """
        with self._connected() as db:
            steps = db.execute("SELECT changes, request FROM steps ORDER BY number").fetchall()
        chain = ""
        for changes, request in steps:
            chain = fingerprint((chain, changes, request))
            yield chain, [Write(*change) for change in json.loads(changes)]

    def undo(self) -> str:
        """Within a step: take back the latest step that can be undone, and return its place."""
        query = "SELECT number, changes, place FROM steps WHERE place != '' ORDER BY 1 DESC LIMIT 1"
        for number, changes, place in self._db.execute(query).fetchall():
            self._db.execute("UPDATE steps SET place = '' WHERE number = ?", (number,))
            for kind, key, before, _ in reversed(json.loads(changes)):
                if kind != OWN_BOOK:
                    self.set(kind, key, before)
            return place
        raise LabError("marking.nothing_to_undo")

    def end_undo(self) -> None:
        """Within a step: put the page's latest action, and all before it, out of Undo's reach."""
        latest = "SELECT max(number) FROM steps WHERE request != ''"
        self._db.execute(f"UPDATE steps SET place = '' WHERE number <= ({latest})")

    def _put(self, kind: str, key: str, value: Any) -> None:
        """Change a value in memory only."""
        if value is None:
            self[kind].pop(key, None)
        else:
            self[kind][key] = value

    def _read(self, db: sqlite3.Connection) -> None:
        """Apply to memory the steps in the file that it does not have yet."""
        query = "SELECT number, changes FROM steps WHERE number > ? ORDER BY 1"
        for number, changes in db.execute(query, (self._last,)):
            self._last = number
            for kind, key, _, after in json.loads(changes):
                self._put(kind, key, after)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        """An open connection to the file, with SQLite's errors turned into a LabError."""
        try:
            with closing(sqlite3.connect(self.path, WAIT_SECONDS, isolation_level=None)) as db:
                db.execute(f"CREATE TABLE IF NOT EXISTS {_STEPS}")
                yield db
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise LabError("grading.busy", path=self.path) from error
            raise LabError("grading.bad_ledger", path=self.path, reason=error) from error


def remembered(output: Path) -> dict[str, Any]:
    """The settings of an output folder, which may not exist yet."""
    return Ledger(output)["setting"] if (output / LEDGER).is_file() else {}


@contextmanager
def folder_lock(output: Path) -> Iterator[None]:
    """Keep other programs from updating the marks folder. The system frees it after a crash."""
    try:
        with FileLock(output / STORE / "lock", WAIT_SECONDS):
            yield
    except Timeout as error:
        raise LabError("grading.busy", path=output) from error
