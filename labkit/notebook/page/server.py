"""A Jupyter Server extension, switched on by installing labkit.

After a page reload the kernel can no longer change a cell's outputs, so the server puts the
journal into a labkit notebook whenever it is saved or opened. It leaves other notebooks alone.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nbformat
import psutil
from jupyter_server.services.contents.fileio import path_to_invalid

from labkit.datasets.cells import MAX_BYTES
from labkit.files import write_whole
from labkit.messages import LabError
from labkit.notebook.records import journal
from labkit.notebook.records.outputs import (
    Json,
    joined,
    logbook_of,
    mark,
    outputs_of,
    previous_copy,
    read_notebook,
)


def uses_labkit(notebook: Json) -> bool:
    code = (cell for cell in notebook["cells"] if cell.get("cell_type") == "code")
    imports = any("import labkit" in joined(cell.get("source")) for cell in code)
    return imports or "labkit" in notebook.get("metadata", {})


def undo_cut_off_save(file: Path) -> None:
    """As Jupyter Server does on opening it, which would be too late to add the journal."""
    if previous_copy(file).exists():
        try:
            read_notebook(file)
        except LabError:
            file.replace(path_to_invalid(str(file)))
            previous_copy(file).replace(file)


class Keeper:
    def __init__(self, server: Any) -> None:
        self.server = server
        # A saved widget would read "model not found" elsewhere. They wait here for a reload.
        self.widgets: dict[Path, dict[str, list[Json]]] = {}
        contents, sessions = server.contents_manager, server.session_manager
        contents.register_pre_save_hook(self.before_save)
        server.event_logger.add_listener(schema_id=contents.event_schema_id, listener=self.on_event)
        # Jupyter Server has no hook for opening a notebook, or for a session's change of path.
        self.get, contents.get = contents.get, self.before_open
        self.mark_trusted_cells = contents.mark_trusted_cells
        contents.mark_trusted_cells = self.after_open

    def file(self, path: str) -> Path:
        return Path(self.server.contents_manager.root_dir, path.strip("/"))

    @contextmanager
    def trying(self, path: str) -> Iterator[None]:
        try:
            yield
        except Exception:  # whatever went wrong, the notebook must still open, or be saved
            self.server.log.exception("labkit could not add the journal to %s", path)

    def before_save(self, model: Json, path: str, **_: Any) -> None:
        if model.get("type") != "notebook" or not uses_labkit(model["content"]):
            return
        with self.trying(path):
            journal.complete(model["content"], self.file(path))
            # labkit has just made these. Untrusted, they would hide every panel after a reload.
            for cell in filter(outputs_of, model["content"]["cells"]):
                if all("entries" in mark(output) for output in cell["outputs"]):
                    cell.setdefault("metadata", {})["trusted"] = True
        widgets = self.widgets[self.file(path)] = {}
        for cell in filter(outputs_of, model["content"]["cells"]):
            widgets[cell.get("id")] = [out for out in cell["outputs"] if "live" in mark(out)]
            cell["outputs"] = [out for out in cell["outputs"] if "live" not in mark(out)]

    def before_open(self, path: str, content: bool = True, *args: Any, **options: Any) -> Any:
        """After a crash the file lacks records that the page is about to show. A student who
        sees them has no reason to save, so put them in now."""
        file = self.file(path)
        inside = file.resolve().is_relative_to(self.file("").resolve())
        with self.trying(path):
            if content and inside and file.is_file() and journal.folder_of(file).is_dir():
                undo_cut_off_save(file)
                notebook = nbformat.reads(file.read_text(encoding="utf-8"), 4)
                if logbook_of(notebook).is_behind(
                    journal.gather(file, notebook, journal.owner(file, notebook))
                ):
                    notary = self.server.contents_manager.notary
                    trusted = notary.check_signature(notebook)
                    journal.complete(notebook, file)
                    notebook = nbformat.from_dict(notebook)
                    write_whole(file, nbformat.writes(notebook).encode())
                    if trusted:
                        notary.sign(notebook)
        return self.get(path, content, *args, **options)

    def after_open(self, notebook: Json, path: str = "") -> None:
        self.mark_trusted_cells(notebook, path)
        with self.trying(path):
            if uses_labkit(notebook):
                journal.complete(notebook, self.file(path))
                widgets = self.widgets.setdefault(self.file(path), {})
                for cell in notebook["cells"]:
                    for output in reversed(widgets.get(cell.get("id"), [])):
                        if psutil.pid_exists(mark(output)["live"]):
                            cell.get("outputs", []).insert(0, output)
                notebook["cells"] = nbformat.from_dict(notebook["cells"])

    async def on_event(self, logger: Any, schema_id: str, data: dict) -> None:
        if data["action"] == "rename":
            old, new = self.file(data["source_path"]), self.file(data["path"])
            if old in self.widgets:
                self.widgets[new] = self.widgets.pop(old)
            journal.move(old, new)


def _load_jupyter_server_extension(server: Any) -> None:
    Keeper(server)
    # An uploaded table is one message, and over 10 MB tornado would drop the connection silently.
    server.web_app.settings.setdefault("websocket_max_message_size", 4 * MAX_BYTES)


def _jupyter_server_extension_points() -> list[Json]:
    return [{"module": __name__}]
