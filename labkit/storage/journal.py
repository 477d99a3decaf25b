"""The safety copy of one notebook file's entries, in `.labkit/<notebook's name>/` beside it.

Running a cell clears its outputs, and a crash loses what was not saved, so each entry is written
here first, in a file of its own. The journal notes which version of the notebook it continues, and
the server moves that note on at each save. A file that came in any other way is another file:
the journal's entries do not apply to it, and are set aside, from where they can be offered.
"""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from labkit import files
from labkit.files import delete, read_whole, write_whole
from labkit.messages import LabError, text
from labkit.storage.entries import Entry, from_json, to_json
from labkit.storage.ipynb import Json, read_notebook
from labkit.storage.logbook import Logbook
from labkit.storage.saved_outputs import logbook_of
from labkit.storage.student import FOLDER

LOCK_SECONDS = 5


def folder_of(notebook: Path) -> Path:
    """The folder with the journal, and with every entry that was set aside under this name."""
    return notebook.parent / FOLDER / notebook.name


def _current(notebook: Path) -> Path:
    """The folder of the journal itself, without the entries that were set aside."""
    return folder_of(notebook) / "current"


def _version_note(notebook: Path) -> Path:
    """The file that says which version of the notebook the journal continues."""
    return _current(notebook) / "version"


def version(notebook: Path) -> bytes:
    """The file's time and size, which tell one save from another; empty if there is no file.

    A rename keeps both.
    """
    with suppress(OSError):
        status = notebook.stat()
        return b"%d %d" % (status.st_mtime_ns, status.st_size)
    return b""


def continues(notebook: Path) -> bool:
    """Whether the journal belongs to the file as it now is."""
    with suppress(OSError, LabError):
        return read_whole(_version_note(notebook)) == version(notebook)
    return False


@contextmanager
def _locked(notebook: Path) -> Iterator[None]:
    """Hold the lock on the folder's journals, or go on without it if it cannot be had.

    The lock keeps the kernel from looking between the server's save and its note of the new
    version.
    """
    with ExitStack() as held:
        if folder_of(notebook).is_dir():
            with suppress(OSError, NotImplementedError):  # a read-only folder, or no locks at all
                held.enter_context(FileLock(notebook.parent / FOLDER / "lock", LOCK_SECONDS))
        yield


@contextmanager
def saving(notebook: Path) -> Iterator[None]:
    """Wrap a save of the notebook, so that its journal continues the newly saved version."""
    with _locked(notebook):
        follows = continues(notebook)
        yield
        if follows:
            with suppress(LabError):  # the save itself has succeeded
                write_whole(_version_note(notebook), version(notebook))


def read_with(notebook: Path) -> tuple[Json, Logbook]:
    """The saved notebook, and its entries together with those of its own journal."""
    with _locked(notebook):
        return _read_with(notebook)


def _read_with(notebook: Path) -> tuple[Json, Logbook]:
    """Do what `read_with` does, for a caller that holds the lock already."""
    nb = read_notebook(notebook)
    logbook = logbook_of(nb)
    if continues(notebook):
        logbook.merge(_read(_current(notebook).glob("*.json")))
    return nb, logbook


def take_up(notebook: Path) -> tuple[Json, Logbook]:
    """Read the notebook as `read_with` does, and make the journal belong to this file.

    Another file's entries are set aside, and this file's are copied in. If that fails, the next
    `write` will say why.
    """
    with _locked(notebook):
        seen = version(notebook)
        nb, logbook = _read_with(notebook)
        with suppress(LabError):
            if not continues(notebook):
                _set_aside(notebook, but=logbook.entries.values())
                write_whole(_version_note(notebook), seen)
            # With no server extension, Clear All Outputs and a save would erase the only copy.
            for entry in logbook.entries.values():
                if not _file_of(notebook, entry).exists():
                    write(notebook, entry)
        return nb, logbook


def _set_aside(notebook: Path, but: Iterable[Entry] = ()) -> None:
    """Move the journal's entries out of it, except for exact copies of those in `but`."""
    staying = {_file_of(notebook, entry): _as_bytes(entry) for entry in but}
    for file in list(_current(notebook).glob("*.json")):
        if file not in staying or read_whole(file) != staying[file]:
            files.move(file, folder_of(notebook) / file.name)


def set_aside(notebook: Path) -> Logbook:
    """The entries of other files that had this name. The journals of 0.1 and 0.2 are among them."""
    own = _current(notebook) if continues(notebook) else None
    return _read(file for file in folder_of(notebook).rglob("*.json") if file.parent != own)


def write_aside(notebook: Path, entry: Entry) -> None:
    """Save an entry among those that are set aside, from where it can be offered later."""
    write_whole(folder_of(notebook) / _file_of(notebook, entry).name, _as_bytes(entry))


def write(notebook: Path, entry: Entry) -> None:
    """Save an entry in the notebook's journal, in place of any with the same id."""
    write_whole(_file_of(notebook, entry), _as_bytes(entry))


def _file_of(notebook: Path, entry: Entry) -> Path:
    """The journal's file for an entry. Its name is a hash, since an id may hold any character."""
    name = hashlib.sha256(entry.id.encode(errors="replace")).hexdigest()[:16]
    return _current(notebook) / f"{name}.json"


def _as_bytes(entry: Entry) -> bytes:
    return json.dumps(to_json(entry), sort_keys=True).encode()


def _read(entries: Iterable[Path]) -> Logbook:
    """A logbook of the entries in these files. A damaged file is listed among its problems."""
    logbook = Logbook()
    for file in sorted(entries):
        try:
            logbook.add(from_json(json.loads(read_whole(file))))
        except FileNotFoundError:  # the notebook is being renamed
            continue
        except (OSError, ValueError, RecursionError, LabError) as error:
            logbook.problems.append(text("records.damaged_journal", path=file, reason=error))
    return logbook


def move(old: Path, new: Path) -> None:
    """Move the journal of a renamed notebook. A journal left under the new name is set aside."""
    source, target = folder_of(old), folder_of(new)
    if source.is_dir() and not (target.exists() and source.samefile(target)):
        with _locked(old):
            _set_aside(new)
            shutil.copytree(source, target, dirs_exist_ok=True)
            delete(source)
