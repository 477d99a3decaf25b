"""What a student has handed in from their own folder: the zip that Hand in wrote there.

On a hub, the teacher grades the students' homes. The rest of a home is private, or unfinished.
"""

import os
import zipfile
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from labkit.export.submit import file_name
from labkit.handout.course import LESSONS
from labkit.handout.folder import DEFAULT_NAME
from labkit.storage.ipynb import read_or_empty
from labkit.storage.student import FOLDER, student_of

# A new account has one of the first three, and Jupyter makes the last when it starts.
SIGNS_OF_A_HOME = (".profile", ".bashrc", ".bash_profile", ".local")


def is_readable(folder: Path) -> bool:
    return os.access(folder, os.R_OK | os.X_OK)


def is_home(folder: Path) -> bool:
    """Whether the folder is a user's home, to judge by files such as .profile in it."""
    return is_readable(folder) and any(os.path.lexists(folder / name) for name in SIGNS_OF_A_HOME)


def collect(home: Path) -> Iterator[Path]:
    """The zips that were handed in from the work folders in a student's home.

    A work folder with no zip is yielded itself, if it cannot be read or holds signed work.
    """
    folders = [path for path in _own(home, f"{DEFAULT_NAME}*") if path.is_dir()]
    for folder in folders:
        if zips := handed_in(folder):
            yield from zips
        elif not is_readable(folder) or zip_names(folder):
            yield folder


def handed_in(folder: Path) -> list[Path]:
    """The zips that Hand in wrote, if this is a folder in which a student works.

    A zip from before its student mended their name or number is left out.
    """
    if not (is_readable(folder) and (folder / FOLDER).is_dir()):
        return []
    zips, names = [path for path in _own(folder, "*.zip") if path.is_file()], zip_names(folder)
    return [path for path in zips if path.name in names] or list(filter(_holds_work, zips))


def zip_names(folder: Path) -> set[str]:
    """The names that Hand in would give, by the covers that have a student number."""
    notebooks = [path for path in _own(folder, "[!.]*.ipynb") if path.is_file()]
    students = (student_of(read_or_empty(path)) for path in notebooks)
    return {file_name(student) for student in students if student.number}


def _own(folder: Path, pattern: str) -> list[Path]:
    """The folder's entries that match the pattern, without symbolic links.

    Through a link, a student could have the teacher read a classmate's file.
    """
    return [path for path in sorted(folder.glob(pattern)) if not path.is_symlink()]


def _holds_work(path: Path) -> bool:
    """Whether the zip holds a student's notebooks. A zip of data or a packed course does not."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
    except (OSError, ValueError, zipfile.BadZipFile):
        return False
    has_lesson = any(fnmatch(name, LESSONS) for name in names)
    return has_lesson and not any(FOLDER in name.split("/") for name in names)
