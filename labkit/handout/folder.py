"""Filling a student's folder with the course."""

from pathlib import Path

from labkit.files import bundled, write_whole
from labkit.messages import LANGUAGES, LabError
from labkit.notebook.records import journal
from labkit.notebook.records.outputs import read_notebook

WELCOME = "00_welcome.ipynb"


def language_of(folder: Path) -> str | None:
    try:
        lang = read_notebook(folder / WELCOME)["metadata"]["labkit"]["lang"]
    except (LabError, KeyError):
        return None
    return lang if lang in LANGUAGES else None


def init(folder: Path, lang: str) -> int:
    """Copy what the folder lacks. An untouched notebook in the other language is replaced."""
    notebooks = bundled("notebooks")
    extras = [bundled("data") / "table1.csv", notebooks / "required.toml"]
    copied = 0
    for source in [*sorted((notebooks / lang).glob("[0-9][0-9]_*.ipynb")), *extras]:
        target = folder / source.name
        others = (notebooks / other / source.name for other in LANGUAGES if other != lang)
        if not target.exists() or any(_untouched(target, original) for original in others):
            write_whole(target, source.read_bytes())
            copied += 1
    return copied


def _untouched(copy: Path, original: Path) -> bool:
    same = original.exists() and copy.read_bytes() == original.read_bytes()
    return same and not journal.folder_of(copy).exists()
