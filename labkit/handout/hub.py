"""A student's folder on a hub, which follows the one zip that the hub names."""

import hashlib
from pathlib import Path

from labkit.files import delete, read_whole, write_whole
from labkit.handout.course import Files, kept, packed
from labkit.handout.folder import has_course, init, language_of
from labkit.messages import LabError, language, speaking
from labkit.reading.versions import declared, edition_of
from labkit.storage.ipynb import Json, parse_notebook, read_or_empty
from labkit.storage.student import FOLDER

FROM_HUB = Path(FOLDER, "from-hub")  # a digest of the course that the hub last gave this folder
NEWS = Path(FOLDER, "news.txt")  # what updates have changed, until the student has read it


def prepare(folder: Path, course: Path) -> None:
    """Before any page is open: fill a new folder, or apply a correction to the hub's own course."""
    with speaking(language_of(folder) or language()):
        files = packed(course)
        if not has_course(folder):
            init(folder, language(), course)
        if kept(folder) == files:  # also a folder that `labkit init` filled from this zip
            write_whole(folder / FROM_HUB, _digest(files))
        if _is_correction(folder, files) and has_offer(folder, course):
            take(folder, course)
        if _is_from_hub(folder):
            init(folder, language(), restore=False)  # a required notebook that was deleted


def has_offer(folder: Path, course: Path) -> bool:
    """Whether the hub's zip has anything that the folder lacks."""
    from labkit.handout.updating import is_behind

    packed(course)  # which says why, if it cannot be read
    if not has_course(folder):
        raise LabError("hub.not_filled")
    return is_behind(folder, course)


def take(folder: Path, course: Path) -> None:
    """Update the folder, and keep what there is to say until a page has shown it."""
    from labkit.handout.updating import update

    lines = [news(folder), *update(folder, course)]
    write_whole(folder / NEWS, "\n".join(filter(None, lines)).encode())
    write_whole(folder / FROM_HUB, _digest(kept(folder)))


def news(folder: Path) -> str:
    """The notice of what updates changed, or "" if the student has read it."""
    path = folder / NEWS
    return read_whole(path).decode(errors="replace") if path.is_file() else ""


def forget_news(folder: Path) -> None:
    """Delete the notice of what updates changed, which the student has now read."""
    delete(folder / NEWS)


def _is_from_hub(folder: Path) -> bool:
    """Whether the folder's course is the one that the hub last gave it, and not another zip's."""
    note = folder / FROM_HUB
    return note.is_file() and read_whole(note) == _digest(kept(folder))


def _is_correction(folder: Path, files: Files) -> bool:
    """Whether `files` are the folder's own course, with no lesson in a new edition or language."""
    if not _is_from_hub(folder):
        return False
    notebooks = (parse_notebook(files[name], name) for name in files if name.endswith(".ipynb"))
    new = {declared(nb).lesson: _kind(nb) for nb in notebooks}
    present = [read_or_empty(path) for path in folder.glob("[!.]*.ipynb")]
    shared = [nb for nb in present if declared(nb).lesson in new]
    return bool(shared) and all(_kind(nb) == new[declared(nb).lesson] for nb in shared)


def _kind(nb: Json) -> tuple[int, str]:
    """The notebook's edition and language."""
    return edition_of(nb), declared(nb).lang


def _digest(files: Files) -> bytes:
    """One hash of all the files' names and contents."""
    digest = hashlib.sha256()
    for name, content in sorted(files.items()):
        digest.update(name.encode() + hashlib.sha256(content).digest())
    return digest.hexdigest().encode()
