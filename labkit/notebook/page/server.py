"""A Jupyter Server extension, switched on by installing labkit.

It puts the journal into a labkit notebook whenever that is saved or opened, and writes the file in
one step, so that no reader ever meets half of it. It leaves other notebooks alone.
"""

import asyncio
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import nbformat
from jupyter_server.services.contents.fileio import path_to_invalid

from labkit.datasets.reader.cells import MAX_BYTES
from labkit.files import move, write_whole
from labkit.messages import LANGUAGES, LabError, speaking, text
from labkit.notebook.ipynb import Json, previous_copy, read_notebook, uses_labkit
from labkit.notebook.records import journal
from labkit.notebook.records.outputs import logbook_of, put_to_sleep


class Keeper:
    def __init__(self, server: Any) -> None:
        self.contents, self.log = server.contents_manager, server.log
        self.ours: set[Path] = set()  # the labkit notebooks that have been saved
        self.contents.register_pre_save_hook(self.before_save)
        events = self.contents.event_schema_id
        server.event_logger.add_listener(schema_id=events, listener=self.on_event)
        # Jupyter Server has no hook for these two public methods.
        self.get, self.contents.get = self.contents.get, self.before_open
        self.in_place, self.contents.atomic_writing = self.contents.atomic_writing, self.writing

    def file(self, path: str) -> Path:
        return Path(self.contents.root_dir, path.strip("/"))

    @contextmanager
    def guarded(self, path: str) -> Iterator[None]:
        try:
            yield
        except Exception:  # whatever went wrong, the notebook must still open, or be saved
            self.log.exception("labkit could not add the journal to %s", path)

    def before_save(self, model: Json, path: str, **_: Any) -> None:
        with self.guarded(path):
            if model.get("type") == "notebook" and uses_labkit(model["content"]):
                self.ours.add(self.file(path))
                put_to_sleep(model["content"])
                journal.complete(model["content"], self.file(path), borrow=False)

    @contextmanager
    def writing(self, os_path: str, text: bool = True, **options: Any) -> Iterator[Any]:
        """Jupyter Server's own way empties the file first, and two saves can then interleave."""
        if not (text and Path(os_path) in self.ours):
            with self.in_place(os_path, text=text, **options) as file:
                yield file
            return
        yield (buffer := io.StringIO())
        _replace(Path(os_path), buffer.getvalue())

    def before_open(self, path: str, content: bool = True, *args: Any, **options: Any) -> Any:
        """After a crash the file lacks records that the journal has, so put them in now."""
        file = self.file(path)
        inside = file.resolve().is_relative_to(self.file("").resolve())
        with self.guarded(path):
            if content and inside and file.is_file() and journal.folder_of(file).is_dir():
                _undo_cut_off_save(file)
                self.catch_up(file)
        return self.get(path, content, *args, **options)

    def catch_up(self, file: Path) -> None:
        nb = journal.saved(file)
        if nb["cells"] and logbook_of(nb).is_behind(
            journal.gather(file, nb, journal.owner(file, nb))
        ):
            notebook = nbformat.v4.to_notebook(nb)
            trusted = self.contents.notary.check_signature(notebook)
            journal.complete(notebook, file, borrow=False)
            notebook = nbformat.from_dict(notebook)
            _replace(file, nbformat.writes(notebook))
            if trusted:
                self.contents.notary.sign(notebook)

    async def on_event(self, logger: Any, schema_id: str, data: dict) -> None:
        if data["action"] == "rename":
            with self.guarded(data["path"]):
                paths = self.file(data["source_path"]), self.file(data["path"])
                await asyncio.to_thread(journal.move, *paths)


def _replace(file: Path, content: str) -> None:
    """It keeps a link, and the file's permissions."""
    file = file.resolve()
    mode = file.stat().st_mode if file.exists() else None
    write_whole(file, content.encode(errors="backslashreplace"))
    if mode is not None:
        with suppress(OSError):  # a USB stick has no permissions
            file.chmod(mode)


def _undo_cut_off_save(file: Path) -> None:
    """As Jupyter Server does on opening it, which would be too late to add the journal."""
    if previous_copy(file).exists():
        try:
            read_notebook(file)
        except LabError:
            move(file, Path(path_to_invalid(str(file))))
            move(previous_copy(file), file)


def _undelayed(connection: Any) -> type:
    """A move of a slider is answered by several small messages. By default TCP holds back all but
    the first until the browser acknowledges it, which takes about 40 ms."""

    class Undelayed(connection):
        def connect(self) -> Any:
            self.websocket_handler.set_nodelay(True)
            return super().connect()

    return Undelayed


def _words(lang: str) -> dict[str, str]:
    with speaking(lang):
        return {
            "asleep": text("page.asleep"),
            "run": text("page.run"),
            "tooLarge": text("page.too_large", megabytes=MAX_BYTES // 10**6),
            "placeholder": text("lesson.answer_here"),
        }


def _load_jupyter_server_extension(server: Any) -> None:
    if not hasattr(server.contents_manager, "atomic_writing"):
        return  # its notebooks are not files, so they have no journals
    Keeper(server)
    settings = server.web_app.settings
    # An uploaded table is one message, and over 10 MB tornado would drop the connection silently.
    settings.setdefault("websocket_max_message_size", 2 * MAX_BYTES)
    connection = "kernel_websocket_connection_class"
    settings[connection] = _undelayed(settings[connection])
    settings.setdefault("page_config_data", {})["labkit"] = {
        "root": server.contents_manager.root_dir,
        "uploadLimit": MAX_BYTES,
        "words": {lang: _words(lang) for lang in LANGUAGES},
    }


def _jupyter_server_extension_points() -> list[Json]:
    return [{"module": __name__}]
