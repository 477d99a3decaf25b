"""The course's own copies of its notebooks, against which a student's are read."""

import json
from functools import cache, lru_cache
from pathlib import Path

from labkit.files import bundled
from labkit.messages import LANGUAGES
from labkit.notebook.ipynb import Json, dig, read_notebook
from labkit.notebook.records.student import FOLDER
from labkit.notebook.work.cells import Cell, cells_of

FIRST_EDITION = bundled("notebooks") / "first-edition"
HANDED_OUT = Path(FOLDER, "course")  # in a student's folder: its notebooks as they were given

Key = tuple[str, str]  # a lesson and a language


def declared(nb: Json) -> Key:
    """Either is "" if the notebook does not say."""
    lesson, lang = (dig(nb, "metadata", "labkit", key, kind=str) for key in ("lesson", "lang"))
    return lesson, lang if lang in LANGUAGES else ""


def edition_of(nb: Json) -> int:
    return dig(nb, "metadata", "labkit", "edition", kind=int) or 1


def handed_out(folder: Path) -> Path | None:
    """Where a student's folder keeps its course, if it does."""
    return folder / HANDED_OUT if (folder / HANDED_OUT).is_dir() else None


def notebooks_in(folder: Path) -> dict[Key, Path]:
    """The lessons in the folder and in its en/ and zh/. A backup never takes a lesson's place."""
    found: dict[Key, Path] = {}
    for place in (*(folder / lang for lang in LANGUAGES), folder):
        # A copy's name is longer than the original's, as in 08_lab_report-Copy1.ipynb.
        paths = sorted(place.glob("[!.]*.ipynb"), key=lambda path: (-len(path.name), path))
        here = [(declared(_read(path)), path) for path in paths if path.is_file()]
        here.sort(key=lambda pair: pair[1].stem == pair[0][0])
        found |= {key: path for key, path in here if all(key)}
    return dict(sorted(found.items()))


def course_notebooks(folder: Path | None = None, edition: int | None = None) -> dict[Key, Json]:
    """Today's course or that edition, with the notebooks of `folder` in place of labkit's.

    They are shared between callers, so do not change them.
    """
    own = [_read(path) for path in notebooks_in(folder).values()] if folder else []
    notebooks = [*(_first_edition() if edition == 1 else []), *_installed(), *own]
    return {declared(nb): nb for nb in notebooks if edition in (None, edition_of(nb))}


def course_copies(folder: Path | None = None, edition: int | None = None) -> dict[Key, list[Cell]]:
    return {key: cells_of(nb) for key, nb in course_notebooks(folder, edition).items()}


@cache
def retired_lines() -> set[str]:
    """Lines that labkit's notebooks once had. In an older copy they are not the student's."""
    return set((bundled("notebooks") / "retired-lines.txt").read_text("utf-8").splitlines())


@cache
def _first_edition() -> list[Json]:
    lines = (FIRST_EDITION / "notebooks.jsonl").read_bytes().splitlines()
    return [json.loads(line) for line in lines]


@cache
def _installed() -> list[Json]:
    return [_read(path) for path in notebooks_in(bundled("notebooks")).values()]


def _read(path: Path) -> Json:
    """From memory, unless the file has changed."""
    status = path.stat()
    return _version(path.absolute(), status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=64)
def _version(path: Path, *_stamp: int) -> Json:
    return read_notebook(path)
