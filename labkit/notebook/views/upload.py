"""A training panel with a button above it that takes files of the student's own."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import Any
from weakref import WeakSet

import ipywidgets as widgets

from labkit.datasets.dataset import Dataset
from labkit.datasets.loading import load
from labkit.datasets.reader.columns import DoubtError, Options
from labkit.datasets.reader.samples import Source
from labkit.datasets.reader.table_file import MAX_BYTES, read_bytes
from labkit.files import safe_name, write_whole
from labkit.messages import LabError, text
from labkit.messages.markup import inert
from labkit.messages.wording import listed, short
from labkit.notebook.page.widgets import box, make, reveal
from labkit.notebook.panels.data_names import data_name
from labkit.notebook.panels.panel import Panel
from labkit.notebook.views.training import TrainingView
from labkit.storage.markup import error_html
from labkit.storage.student import FOLDER
from labkit.training.settings import DEFAULTS, Settings
from labkit.training.trainer import Training

EXAMPLE = "iris"
OPTIONS = ("label", "fit", "header", "merge_spellings", "features", "skip_gaps")
STYLE = """<style>
.labkit-read tbody { display: flex; flex-wrap: wrap; column-gap: 1.5em; }
.labkit-read td:first-child { padding-right: 0.4em; font-weight: 600; }
.labkit-read .labkit-error { white-space: pre-line; }
</style>"""
# Panel name → [each file's name → its name here, the options]. It stays with the folder.
CHOICES = Path(FOLDER, "uploads.json")


def upload(settings: Settings = DEFAULTS, name: str = "own-data") -> "Upload":
    """A panel that trains on an uploaded table. Its `data` is the table now in use."""
    return Upload(settings, name)


def place_for(name: str, content: bytes, taken: Collection[Path] = ()) -> Path:
    """The file's own name in the current folder, with a number if another file has that."""
    wanted = PureWindowsPath(name)
    stem = safe_name(wanted.stem) or "data"
    suffix = safe_name(f"x{wanted.suffix}", 12)[1:]  # made safe as the end of a name
    here = {path.name.casefold(): path for path in [*Path().iterdir(), *taken]}

    def is_free(path: Path) -> bool:
        other = here.get(path.name.casefold())
        if other is None:
            # A new table1.xlsx would take the place of the lab's table in the report.
            return path.stem.lower() != "table1"
        return other.is_file() and read_bytes(other) == content

    path = Path(stem + suffix)
    numbers = count(2)
    while not is_free(path):
        path = Path(f"{stem} ({next(numbers)}){suffix}")
    return here.get(path.name.casefold(), path)


def _saved_choices() -> dict[str, list[Any]]:
    """Each panel's last upload, as [files, options], or nothing if CHOICES cannot be read."""
    with suppress(OSError, ValueError, TypeError, AttributeError):  # the loss costs one upload
        saved = json.loads(CHOICES.read_bytes()).items()
        return {panel: _upgraded(files, options) for panel, (files, options) in saved}
    return {}


def _upgraded(files: Any, options: Any) -> list[Any]:
    """A saved choice in today's form, with only the options that `load` knows."""
    if isinstance(files, str):  # 0.1.0 kept one file, and the class column as it was typed
        typed = re.sub(r"^label\s*=\s*", "", options.strip())
        label = int(typed) if typed in ("0", "-1") else typed.strip("'\"‘’“”")
        return [{files: files}, {"label": label} if typed else {}]
    known = {key: options[key] for key in OPTIONS if key in options}
    return [{name: str(kept) for name, kept in files.items()}, known]


def _menu_label(options: Options) -> str:
    """A way to read a table, in words for the menu."""
    parts = []
    for option, value in options.items():
        key = f"upload.not_{option}" if value is False else f"upload.{option}"
        names = value if isinstance(value, list) else [str(value)]
        parts.append(text(key, columns=listed(map(short, names), 6), count=len(names)))
    return " · ".join(parts)


def _without(options: Options, *names: str) -> Options:
    return {name: value for name, value in options.items() if name not in names}


class Upload:
    """The button, the controls that say how to read its files, and the training panel."""

    def __init__(self, settings: Settings, name: str) -> None:
        self.settings, self.name = settings, name
        self.data: Dataset = load(EXAMPLE)
        self._files: dict[str, bytes] = {}  # the last ones chosen, even if they were refused
        self._source: Source | None = None
        self._is_filling_controls = False  # so that this is not taken for the user's choice
        self._followers: WeakSet[Panel] = WeakSet()

        choose = text("upload.choose")
        self.button = widgets.FileUpload(
            description=choose, tooltip=choose, button_style="info", multiple=True
        )
        self.menu = make(widgets.Dropdown, "labkit-hidden", layout={"width": "340px"})
        label = {"description": text("upload.pick"), "style": {"description_width": "initial"}}
        self.features = make(widgets.SelectMultiple, "labkit-hidden", rows=4, **label)
        invitation = text("upload.example", megabytes=MAX_BYTES // 10**6)
        self.report = widgets.HTML(inert(invitation)).add_class("labkit-read")
        files, options = _saved_choices().get(name, ({}, {}))
        try:
            self._files = {given: read_bytes(Path(kept)) for given, kept in files.items()}
        except LabError as error:
            self._refuse(error)
        if self._files:
            self._read(options)
        self.panel = Panel(TrainingView(self.data, settings), name)
        self.button.observe(lambda _: self._on_files(), "value")
        self.menu.observe(self._on_control, "value")
        self.features.observe(self._on_control, "value")
        self.panel.show(box([self.button, self.menu, self.features], "labkit-buttons"), self.report)

    def keep_up_to_date(self, panel: Panel) -> None:
        """Have another panel made again whenever `data` changes."""
        self._followers.add(panel)

    def _ipython_display_(self) -> None:
        """Display nothing as a cell's value, since the panel has been displayed already."""

    def _on_files(self) -> None:
        """Take the files that the student has just chosen, and train on them."""
        if self.button.value:
            self._files = {file["name"]: bytes(file["content"]) for file in self.button.value}
            self._source = None
            self.button.value = ()  # or choosing the same file again would change nothing
            self._train({})

    def _on_control(self, change: Any) -> None:
        """Read again after a control has changed. A new menu choice resets the features."""
        if self._is_filling_controls:
            return
        options = dict(self.menu.value)
        if change.owner is not self.menu and self.features.value:
            options["features"] = list(self.features.value)
        self._train(options)

    def _train(self, options: Options) -> None:
        """Read the files with these options, and if that works, give every panel the new data."""
        if self._read(options):
            self.panel.swap(TrainingView(self.data, self.settings))
            for follower in list(self._followers):
                if follower.widget.comm:
                    follower.renew()

    def _read(self, options: Options) -> bool:
        """Read the files with these options, and keep them if that works. Say whether it did."""
        answers: list[Options] = []
        try:
            self._source = self._source or Source(self._files)
            data = self._source.dataset(**options)
            Training(data, self.settings)  # which refuses a table that cannot be trained on
            self.report.value = f"{self._keep(data, options)}{STYLE}{data._repr_html_()}"
            self.data = data
            self.button.description = self.button.tooltip = text("upload.choose_another")
            return True
        except LabError as error:
            answers = error.choices if isinstance(error, DoubtError) else []
            self._refuse(error)
        except Exception as error:  # nothing else would show it
            self._refuse(LabError("panel.failed", error=repr(error)))
        finally:
            self._offer(options, answers)
        return False

    def _keep(self, data: Dataset, options: Options) -> str:
        """Save the files and their options beside the notebook. Return a notice in HTML."""
        paths: dict[str, Path] = {}
        try:
            for name, content in self._files.items():
                paths[name] = place_for(name, content, paths.values())
                if not paths[name].exists():
                    write_whole(paths[name], content)
            data.name = listed(path.name for path in paths.values())
            choice = [{name: path.name for name, path in paths.items()}, options]
            if _saved_choices().get(self.name) != choice:
                write_whole(CHOICES, json.dumps(_saved_choices() | {self.name: choice}).encode())
        except LabError as error:
            return error_html(text("upload.not_saved", reason=error))
        return inert(text("upload.saved", file=data.name))

    def _offer(self, options: Options, answers: list[Options]) -> None:
        """Fill the list of features, and the menu, in which a question's `answers` come first."""
        now = _without(options, "features")
        others, in_use = self._source.alternatives(options) if self._source else ([], {})
        alternatives = [_without(now, "label", "fit") | other for other in others]
        menu = {_menu_label(choice): choice for choice in [*answers, *alternatives, now] if choice}
        first = text("upload.which" if answers else "upload.automatic")
        self._is_filling_controls = True
        self.menu.options = [(first, {}), *menu.items()]
        self.menu.value = now
        self.features.options = list(in_use)
        self.features.value = [name for name in in_use if in_use[name]]
        self._is_filling_controls = False
        reveal(self.menu, bool(menu))
        reveal(self.features, len(in_use) > 1)

    def _refuse(self, error: LabError) -> None:
        """Say why the files cannot be used, and which table the panel still trains on."""
        words = text("upload.refused", reason=error, data=data_name(self.data.name))
        self.report.value = f"{error_html(words)}{STYLE}"
