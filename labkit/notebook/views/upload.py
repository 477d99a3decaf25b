"""A training panel with a button above it that takes a file of the student's own."""

import json
import re
from contextlib import suppress
from itertools import count
from pathlib import Path, PureWindowsPath

import ipywidgets as widgets

from labkit.datasets.dataset import Dataset
from labkit.datasets.loading import load
from labkit.datasets.reader.cells import MAX_BYTES, read_bytes
from labkit.datasets.reader.samples import read
from labkit.files import write_whole
from labkit.messages import LabError, text
from labkit.notebook.panels.controls import box
from labkit.notebook.panels.panel import Panel
from labkit.notebook.records import journal
from labkit.notebook.records.outputs import inert
from labkit.notebook.views.training import TrainingView
from labkit.training.problem import layers_for
from labkit.training.settings import DEFAULTS, Settings

EXAMPLE = "iris"
SPACING = "<style>.labkit-read th { padding-right: 1em; }</style>"
# Panel name → its file and class column. Like the files, it stays with the folder.
CHOICES = Path(journal.FOLDER, "uploads.json")


def upload(settings: Settings = DEFAULTS, name: str = "own-data") -> "Upload":
    """A panel that trains on an uploaded table. Its `data` is the table now in use."""
    return Upload(settings, name)


def place_for(name: str, content: bytes) -> Path:
    """The file's own name in the current folder, with a number if another file has that."""
    wanted = PureWindowsPath(name)
    numbered = (Path(f"{wanted.stem} ({k}){wanted.suffix}") for k in count(2))
    path = Path(wanted.name)
    while not (path.is_file() and path.read_bytes() == content):
        # A new table1.xlsx would take the place of the lab's table in the report.
        if not path.exists() and path.stem.lower() != "table1":
            break
        path = next(numbered)
    return path


def column(typed: str) -> str | int | None:
    """What the box asks for. The reader's messages suggest label='name', 'name', 0 or -1."""
    bare = re.sub(r"^label\s*=\s*", "", typed.strip())
    return int(bare) if bare in ("0", "-1") else bare.strip("'\"‘’“”") or None


def _choices() -> dict[str, list[str]]:
    with suppress(OSError, ValueError, TypeError, AttributeError):  # the loss costs one upload
        saved = json.loads(CHOICES.read_bytes()).items()
        return {panel: [str(file), str(label)] for panel, (file, label) in saved}
    return {}


class Upload:
    def __init__(self, settings: Settings, name: str) -> None:
        self.settings, self.name = settings, name
        self.data: Dataset = load(EXAMPLE)
        self._file: tuple[str, bytes] | None = None  # the last one chosen, even if it was refused
        self._label_used = ""
        file, label = _choices().get(name, ("", ""))

        self.button = widgets.FileUpload(description=text("upload.upload"), button_style="info")
        self.label = widgets.Text(
            label,
            description=text("upload.upload_label"),
            placeholder=text("upload.upload_optional"),
            continuous_update=False,
            style={"description_width": "auto"},
            layout={"width": "420px"},
        )
        invitation = text("upload.upload_example", megabytes=MAX_BYTES // 10**6)
        self.report = widgets.HTML(inert(invitation)).add_class("labkit-read")
        if file:
            try:
                self._file = file, read_bytes(Path(file))
                self._take(*self._file)
            except LabError as error:
                self._refuse(error)
        self.panel = Panel(TrainingView(self.data, settings), name)
        self.button.observe(lambda _: self._chosen(), "value")
        self.label.observe(lambda _: self._retry(), "value")
        self.panel.show(box([self.button, self.label], "labkit-buttons"), self.report)

    def _ipython_display_(self) -> None:
        """The panel has been displayed already."""

    def _chosen(self) -> None:
        for file in self.button.value:
            earlier, self._file = self._file, None
            if earlier and earlier[0] != file["name"] and self.label.value == self._label_used:
                self.label.value = ""  # it named a column of the earlier file
            self._file = file["name"], bytes(file["content"])
            self.button.value = ()  # or choosing the same file again would change nothing
            self._retry()

    def _retry(self) -> None:
        if self._file:
            try:
                self._take(*self._file)
                self.panel.swap(TrainingView(self.data, self.settings))
            except LabError as error:
                self._refuse(error)
            except Exception as error:  # nothing else would show it
                self._refuse(LabError("panel.failed", error=repr(error)))

    def _take(self, name: str, content: bytes) -> None:
        """A file is saved only once it has been understood."""
        label, path = self.label.value, place_for(name, content)
        data = read(content, name, column(label))
        layers_for(data, self.settings)  # which refuses a table too large to train on
        data.name = path.name
        self.data, self._label_used = data, label
        try:
            if not path.exists():
                write_whole(path, content)
            if _choices().get(self.name) != [path.name, label]:
                write_whole(
                    CHOICES, json.dumps(_choices() | {self.name: [path.name, label]}).encode()
                )
            news = inert(text("upload.upload_saved", file=path.name))
        except LabError as error:
            news = _in_red(text("upload.upload_not_saved", reason=error))
        self.report.value = news + SPACING + self.data._repr_html_()

    def _refuse(self, error: LabError) -> None:
        self.report.value = _in_red(
            text("upload.upload_refused", reason=error, data=self.data.name)
        )


def _in_red(words: str) -> str:
    return f'<span class="labkit-error">{inert(words)}</span>'
