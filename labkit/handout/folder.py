"""Filling a student's folder with the course."""

from pathlib import Path

from labkit.files import write_whole
from labkit.handout.course import ADAPTED, LESSONS, Files, installed, is_adapted, kept, packed
from labkit.messages import LANGUAGES
from labkit.notebook.ipynb import read_or_empty
from labkit.notebook.records import journal
from labkit.notebook.work.editions import HANDED_OUT, declared
from labkit.notebook.work.required import required_in

WELCOME = "00_welcome.ipynb"


def language_of(folder: Path) -> str | None:
    """That of its first notebook which says."""
    for path in sorted(folder.glob(LESSONS)):
        if lang := declared(read_or_empty(path))[1]:
            return lang
    return None


def has_course(folder: Path) -> bool:
    return (folder / HANDED_OUT).is_dir() or any(folder.glob(LESSONS))


def course_of(folder: Path, lang: str) -> Files:
    return kept(folder) if is_adapted(folder) else installed(lang)


def init(folder: Path, lang: str, course: Path | None = None, restore: bool = True) -> int:
    """Copy what the folder lacks of its course. `course` is a packed one, for a new folder.

    Without `restore`, a lesson that is not required stays deleted. An untouched notebook of
    labkit's in the other language is replaced.
    """
    new = not has_course(folder)
    if new and course:
        keep(folder, packed(course), adapted=True)
    files, copied = course_of(folder, lang), 0
    others = [] if is_adapted(folder) else [installed(k) for k in LANGUAGES if k != lang]
    for name, content in files.items():
        target = folder / name
        if target.exists():
            wanted = any(_untouched(target, other.get(name), content) for other in others)
        else:
            wanted = new or restore or _is_needed(target)
        if wanted:
            keep(folder, {name: content})
            write_whole(target, content)
            copied += 1
    return copied


def keep(folder: Path, files: Files, adapted: bool = False) -> None:
    """Note the files as handed out: a student's work is whatever differs from them."""
    if adapted:  # first, or a folder that is cut off here would be filled with labkit's course
        write_whole(folder / HANDED_OUT / ADAPTED, b"")
    for name, content in files.items():
        write_whole(folder / HANDED_OUT / name, content)


def _is_needed(path: Path) -> bool:
    lesson = path.suffix == ".ipynb" and path.name != WELCOME
    return not lesson or path.stem in required_in(path.parent).needs


def _untouched(copy: Path, original: bytes | None, replacement: bytes) -> bool:
    same = original not in (None, replacement) and copy.read_bytes() == original
    return same and not journal.folder_of(copy).exists()
