"""The versions of a course, among which a student's notebook finds its original.

A version is a folder with the notebooks as they were handed out, and their required.toml. A course
keeps those before its present one in earlier-versions/1, 2 and so on. labkit's own does the same.
"""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from labkit.files import bundled
from labkit.messages import LANGUAGES
from labkit.storage.ipynb import Json, dig, read_notebook
from labkit.storage.student import FOLDER

HANDED_OUT = Path(FOLDER, "course")  # in a student's folder: its course as it was given
EARLIER_VERSIONS = "earlier-versions"
REQUIRED = "required.toml"
REPORT = "08_lab_report"
LABKITS_COURSE = bundled("notebooks")
UNNUMBERED = 1  # the edition of a notebook or a required.toml that names none

Key = tuple[str, str]  # a lesson and a language


class Declared(NamedTuple):
    """What a notebook's metadata says that it is. Either part is "" if it does not say."""

    lesson: str
    lang: str


class Original(NamedTuple):
    """A notebook as it was handed out. It is shared between callers, so do not change it."""

    notebook: Json
    version: Path


def declared(nb: Json) -> Declared:
    """The notebook's lesson and language, from its metadata."""
    lesson = dig(nb, "metadata", "labkit", "lesson", kind=str)
    lang = dig(nb, "metadata", "labkit", "lang", kind=str)
    return Declared(lesson, lang if lang in LANGUAGES else "")


def edition_of(nb: Json) -> int:
    return dig(nb, "metadata", "labkit", "edition", kind=int) or UNNUMBERED


def stamp_of(nb: Json) -> str:
    """The hash that `labkit pack` gave this version of the notebook. Before 0.3.0 it gave none."""
    return dig(nb, "metadata", "labkit", "version", kind=str)


def handed_out(folder: Path) -> Path | None:
    """Where a student's folder keeps its course, if it does."""
    return folder / HANDED_OUT if (folder / HANDED_OUT).is_dir() else None


def earlier_versions(course: Path) -> list[Path]:
    """The folders of the course's earlier versions, the newest first."""
    folders = [path for path in (course / EARLIER_VERSIONS).glob("*") if path.name.isdecimal()]
    return sorted(folders, key=lambda path: int(path.name), reverse=True)


def originals(course: Path | None = None) -> Iterator[Original]:
    """Every notebook of the course, from the newest version to the oldest, and then labkit's."""
    for root in filter(None, [course, LABKITS_COURSE]):
        for version in (root, *earlier_versions(root)):
            for path in notebooks_in(version).values():
                yield Original(_read(path), version)


def find_original(nb: Json, course: Path | None) -> Original | None:
    """The notebook as it was handed out: that very version, or else its edition's newest."""
    same_edition = []
    for original in originals(course):
        candidate = original.notebook
        if declared(candidate) == declared(nb) and edition_of(candidate) == edition_of(nb):
            if stamp_of(candidate) == stamp_of(nb):
                return original
            same_edition.append(original)
    return same_edition[0] if same_edition else None


def labkits_edition(edition: int) -> Path | None:
    """The folder with the latest notebooks of that edition of labkit's own course.

    An edition is a rewriting of the course. Each correction of it is a version, with a folder.
    """
    found = (each.version for each in originals() if edition_of(each.notebook) == edition)
    return next(found, None)


def notebooks_of(version: Path) -> dict[Key, Json]:
    """A version's notebooks, by lesson and language. Callers share them, so do not change them."""
    return {key: _read(path) for key, path in notebooks_in(version).items()}


def notebooks_in(folder: Path) -> dict[Key, Path]:
    """The lessons in the folder and in its en/ and zh/. A backup never takes a lesson's place."""
    found: dict[Key, Path] = {}
    for place in (*(folder / lang for lang in LANGUAGES), folder):
        # A copy's name is longer than the original's, as in 08_lab_report-Copy1.ipynb.
        paths = sorted(place.glob("[!.]*.ipynb"), key=lambda path: (-len(path.name), path))
        here = {path: declared(_read(path)) for path in paths if path.is_file()}
        lessons = {path: key for path, key in here.items() if key.lesson and key.lang}
        found |= {key: path for path, key in lessons.items()}
        # A file that is named after its lesson wins over all others.
        found |= {key: path for path, key in lessons.items() if path.stem == key.lesson}
    return dict(sorted(found.items()))


def _read(path: Path) -> Json:
    """The notebook, from memory unless its file has changed."""
    status = path.stat()
    return _read_once(path.absolute(), status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=256)
def _read_once(path: Path, changed: int, size: int) -> Json:
    """Read a notebook. `changed` and `size` are there only to make the cache miss after a save."""
    return read_notebook(path)
