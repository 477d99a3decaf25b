"""What Jupyter Server does for a labkit notebook when it is opened, saved or renamed."""

import errno
import hashlib
import io
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import datetime
from inspect import isawaitable
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
from jupyter_server.services.contents.fileio import path_to_invalid
from tornado.web import HTTPError

from labkit.files import move, read_whole, write_whole
from labkit.messages import LabError, speaking, text
from labkit.reading.own import complete
from labkit.reading.versions import declared
from labkit.storage import journal
from labkit.storage.ipynb import Json, code_of, dig, previous_copy, read_notebook, uses_labkit
from labkit.storage.saved_outputs import logbook_of, put_to_sleep
from labkit.storage.student import last_cover, setup_cells, student_of, with_cover

# The key, in a notebook's metadata, of what the server tells the page that opens it. nbformat
# neither writes this key to the file nor counts it when it decides whether to trust the notebook.
FOR_THE_PAGE = "signature"


class Save(NamedTuple):
    """What is known of a labkit notebook's save, between the hook before it and the writing."""

    page: str  # the name of the page that sent it, or ""
    continues: bool  # it is the file's next version
    lang: str


class Keeper:
    """Hooks into Jupyter Server, to keep each labkit notebook in step with its journal."""

    def __init__(self, server: Any) -> None:
        self.contents, self.log = server.contents_manager, server.log
        # For each file and each page that has it open, a digest of the version that the page has.
        self.held: dict[tuple[Path, str], bytes] = {}
        self.saves: dict[Path, Save] = {}  # the latest of each labkit notebook
        self.contents.register_pre_save_hook(self.before_save)
        events = self.contents.event_schema_id
        server.event_logger.add_listener(schema_id=events, listener=self.on_event)
        # Jupyter Server has no hook for these two public methods.
        self.jupyters_get, self.contents.get = self.contents.get, self.get
        self.jupyters_writing = self.contents.atomic_writing
        self.contents.atomic_writing = self.writing

    def file(self, path: str) -> Path:
        """The place on disk of a path as the server's API gives it."""
        return Path(self.contents.root_dir, path.strip("/"))

    @contextmanager
    def guarded(self, path: str) -> Iterator[None]:
        """Log any error in the block, and go on."""
        try:
            yield
        except Exception:  # whatever went wrong, the notebook must still open, or be saved
            self.log.exception("labkit could not add the journal to %s", path)

    def get(self, path: str, content: bool = True, *args: Any, **options: Any) -> Any:
        """Read a file as Jupyter Server does, but first add a notebook's unsaved records to it."""
        file = self.file(path)
        inside = file.resolve().is_relative_to(self.file("").resolve())
        if not (content and inside and file.suffix == ".ipynb" and file.is_file()):
            return self.jupyters_get(path, content, *args, **options)
        behind = False
        with self.guarded(path):
            if journal.folder_of(file).is_dir():
                _undo_cut_off_save(file)
                behind = _is_behind(file) and not self.catch_up(file)
        digest = _digest(file)
        model = self.jupyters_get(path, content, *args, **options)

        async def once_read() -> Json:
            return self.opened(await model, path, digest, behind)

        return once_read() if isawaitable(model) else self.opened(model, path, digest, behind)

    def catch_up(self, file: Path) -> bool:
        """Write the journal's records into the file, as is needed after a crash.

        Returns False if the file is left alone: it is read-only, or a page that has it would
        take the change for somebody else's.
        """
        digest = _digest(file)
        in_use = any(place == file and held == digest for (place, _), held in self.held.items())
        if in_use or not os.access(file, os.W_OK):
            return False
        notebook = nbformat.v4.to_notebook(read_notebook(file))
        trusted = self.contents.notary.check_signature(notebook)
        complete(notebook, file)
        notebook = nbformat.from_dict(notebook)
        with journal.saving(file):
            self.write(file, nbformat.writes(notebook))
        if trusted:
            self.contents.notary.sign(notebook)
        return True

    def opened(self, model: Json, path: str, digest: bytes, behind: bool) -> Json:
        """Prepare a notebook for the page that opens it.

        The page gets a name, which it sends back with each save, and any records that the file
        lacks.
        """
        with self.guarded(path):
            if model["type"] == "notebook" and uses_labkit(model["content"]):
                nb = model["content"]
                file, page = self.file(path), uuid.uuid4().hex
                self.held[file, page] = digest
                if behind:
                    complete(nb, file)
                nb["metadata"][FOR_THE_PAGE] = {"page": page, "cover": _cover_to_offer(nb, file)}
        return model

    def before_save(self, model: Json, path: str, **_: Any) -> None:
        """Take the live widgets out of a notebook as it is saved, and add the journal's records."""
        file = self.file(path)
        self.saves.pop(file, None)
        with self.guarded(path):
            if model.get("type") == "notebook" and uses_labkit(model["content"]):
                nb = model["content"]
                page = dig(nb, "metadata", FOR_THE_PAGE, "page", kind=str)
                dig(nb, "metadata").pop(FOR_THE_PAGE, None)
                put_to_sleep(nb)
                continues = self.continues(nb, file, page)
                _lesson, lang = declared(nb)
                self.saves[file] = Save(page, continues, lang or "en")
                if continues:
                    complete(nb, file)

    def overwrites(self, file: Path, page: str) -> bool:
        """Whether the file has changed since that page last read or saved it."""
        return (file, page) in self.held and _digest(file) not in (b"", self.held[file, page])

    def continues(self, nb: Json, file: Path, page: str) -> bool:
        """Whether `nb` is the file's next version, and not another notebook put in its place."""
        # Only a notebook that was begun in the page can be labkit's without having been opened.
        uploaded = not page and all(declared(nb))
        return file.is_file() and not uploaded and not self.overwrites(file, page)

    @contextmanager
    def writing(self, os_path: str, text: bool = True, **options: Any) -> Iterator[Any]:
        """Open a file for Jupyter Server to write. A labkit notebook is written in one step.

        Jupyter Server's own way empties the file first, and two saves can then interleave.
        """
        file = Path(os_path)
        if not (text and file in self.saves):
            with self.jupyters_writing(os_path, text=text, **options) as opened:
                yield opened
            return
        save = self.saves[file]
        buffer = io.StringIO()
        yield buffer
        if self.overwrites(file, save.page):  # asked again, since another tab may just have saved
            _keep_displaced(file, save.lang)
        with journal.saving(file) if save.continues else nullcontext():
            self.write(file, buffer.getvalue())
        if save.page:
            self.held[file, save.page] = _digest(file)

    def write(self, file: Path, content: str) -> None:
        """Write the file in one step, unless Jupyter Server would write in place, or refuse."""
        target = file.resolve()  # so that a link stays a link
        places = [target.parent, target] if target.exists() else [target.parent]
        if not (self.contents.use_atomic_writing and all(os.access(p, os.W_OK) for p in places)):
            self.write_in_place(file, content)
            return
        mode = target.stat().st_mode if target.exists() else None
        write_whole(target, content.encode(errors="backslashreplace"))
        if mode is not None:
            with suppress(OSError):  # a USB stick has no permissions
                target.chmod(mode)

    def write_in_place(self, file: Path, content: str) -> None:
        """Write the file in Jupyter Server's own way, which refuses a read-only one."""
        try:
            with self.jupyters_writing(str(file), text=False) as opened:
                opened.write(content.encode(errors="backslashreplace"))
        except OSError as error:
            # On Windows its check of a read-only file fails first, with "Bad file descriptor".
            if error.errno == errno.EBADF:
                raise HTTPError(403, "Permission denied: %s", file.name) from error
            raise

    async def on_event(self, logger: Any, schema_id: str, data: dict) -> None:
        """When a notebook is renamed, move its journal and what is known of its pages with it."""
        if data["action"] == "rename":
            old, new = self.file(data["source_path"]), self.file(data["path"])
            self.held = {
                (new if file == old else file, page): digest
                for (file, page), digest in self.held.items()
            }
            with self.guarded(data["path"]):
                journal.move(old, new)


def _is_behind(file: Path) -> bool:
    """Whether the file's own journal has records or removals that were never saved."""
    if not journal.continues(file):
        return False
    saved, logbook = journal.read_with(file)
    return logbook_of(saved).is_behind(logbook)


def _digest(file: Path) -> bytes:
    """The SHA-256 of the file, or b"" if it cannot be read."""
    with suppress(OSError, LabError):
        return hashlib.sha256(read_whole(file)).digest()
    return b""


def _keep_displaced(file: Path, lang: str) -> None:
    """Copy the file that a save is about to overwrite, under a name with the time in it.

    If the copy cannot be made, the save fails and nothing is lost.
    """
    with speaking(lang):
        name = text("page.displaced", name=file.stem[:60], time=datetime.now())
    write_whole(file.with_name(f"{name}.ipynb"), read_whole(file))


def _cover_to_offer(nb: Json, file: Path) -> Json | None:
    """For a blank cover: its cell's code with the folder's last cover written into it."""
    cells = [cell for cell in setup_cells(nb) if code_of(cell)]
    if not cells or student_of(nb).label:
        return None
    last = last_cover(file.parent)
    if not last.number:
        return None
    blank = code_of(cells[0])
    return {"label": last.label, "blank": blank, "filled": with_cover(blank, last)}


def _undo_cut_off_save(file: Path) -> None:
    """Put back the previous copy of a notebook whose save was cut off.

    Jupyter Server does the same on opening it, which would be too late to add the journal.
    """
    if previous_copy(file).exists():
        try:
            read_notebook(file)
        except LabError:
            move(file, Path(path_to_invalid(str(file))))
            move(previous_copy(file), file)
