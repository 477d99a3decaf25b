"""Filling a student's folder with the course."""

from pathlib import Path

from labkit.files import delete, move, write_whole
from labkit.handout.course import ADAPTED, LESSONS, Files, installed, is_adapted, kept, packed
from labkit.handout.solutions import solved_course
from labkit.messages import LANGUAGES, LabError
from labkit.reading.required_file import required_in
from labkit.reading.versions import EARLIER_VERSIONS, HANDED_OUT, declared, earlier_versions
from labkit.storage import journal
from labkit.storage.ipynb import read_or_empty

DEFAULT_NAME = "labkit-work"  # of a student's folder, in their home
BACKUP = "before-update"  # a folder, since a copy beside the notebook might be handed in
WELCOME = "00_welcome.ipynb"


def language_of(folder: Path) -> str | None:
    """The language of the first notebook in the folder that names one, or None."""
    for path in sorted(folder.glob(LESSONS)):
        if lang := declared(read_or_empty(path)).lang:
            return lang
    return None


def has_course(folder: Path) -> bool:
    return (folder / HANDED_OUT).is_dir() or any(folder.glob(LESSONS))


def course_of(folder: Path, lang: str) -> Files:
    """The files that belong in the folder: its teacher's course, or else labkit's."""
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


def keep_version(folder: Path, course: Files) -> None:
    """Note a course that a teacher has packed. The one before it becomes an earlier version."""
    root, before = folder / HANDED_OUT, kept(folder)
    if is_adapted(folder) and before != course:
        draft = folder / HANDED_OUT.with_name("version-draft")
        delete(draft)
        for name, content in before.items():
            write_whole(draft / name, content)
        newest = max((int(version.name) for version in earlier_versions(root)), default=0)
        (root / EARLIER_VERSIONS).mkdir(exist_ok=True)
        move(draft, root / EARLIER_VERSIONS / str(newest + 1))
    keep(folder, course, adapted=True)
    for name in before.keys() - course.keys():
        delete(root / name)


def add_solutions(folder: Path) -> list[str]:
    """Put the teacher's copy in place of each untouched notebook of labkit's.

    Returns the names of those that have no solutions, and were left because they were changed.
    """
    changed = []
    for path in sorted(folder.glob(LESSONS)):
        lang = declared(read_or_empty(path)).lang
        solved = teachers_course() / lang / path.name
        if not solved.is_file():
            continue
        if path.read_bytes() == installed(lang).get(path.name):
            write_whole(path, solved.read_bytes())
        elif b"BEGIN SOLUTION" in solved.read_bytes() and b"SOLUTION" not in path.read_bytes():
            changed.append(path.name)
    return changed


def teachers_course() -> Path:
    """The folder of labkit's lessons with their solutions, which only a clone has."""
    if not (folder := solved_course()):
        raise LabError("handout.needs_clone")
    return folder


def _is_needed(path: Path) -> bool:
    """Whether the file comes back when deleted, as all do but the optional lessons."""
    is_lesson = path.suffix == ".ipynb" and path.name != WELCOME
    return not is_lesson or path.stem in required_in(path.parent).needs


def _untouched(copy: Path, original: bytes | None, replacement: bytes) -> bool:
    """Whether `copy` is still `original` and has no records, so that it can be replaced."""
    same = original not in (None, replacement) and copy.read_bytes() == original
    return same and not journal.folder_of(copy).exists()
