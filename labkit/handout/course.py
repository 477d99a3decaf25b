"""A course as a set of files: labkit's own, a teacher's packed one, or a folder's copy."""

import zipfile
import zlib
from pathlib import Path

from labkit.files import bundled, safe_name
from labkit.messages import LabError
from labkit.reading.versions import EARLIER_VERSIONS, HANDED_OUT, REQUIRED

Files = dict[str, bytes]  # a path within the course, with / between its parts → the content

KEPT = f"{HANDED_OUT.as_posix()}/"
ADAPTED = "adapted"  # an empty file among those kept, which says that a teacher packed them
LESSONS = "[0-9][0-9]_*.ipynb"
MAX_MEGABYTES = 200


def installed(lang: str) -> Files:
    """labkit's own course in one language, as it came with the package."""
    notebooks = bundled("notebooks")
    paths = sorted((notebooks / lang).glob(LESSONS))
    paths += [bundled("data") / "table1.csv", notebooks / REQUIRED]
    return {path.name: path.read_bytes() for path in paths}


def is_adapted(folder: Path) -> bool:
    """Whether the folder's course is one that a teacher packed, and not labkit's own."""
    return (folder / HANDED_OUT / ADAPTED).is_file()


def kept(folder: Path) -> Files:
    """The course as the folder got it. A folder that labkit 0.1 filled has none."""
    root = folder / HANDED_OUT
    paths = (path for path in sorted(root.rglob("[!.]*")) if path.is_file())
    names = (path.relative_to(root).as_posix() for path in paths)
    present = (name for name in names if name.partition("/")[0] not in (ADAPTED, EARLIER_VERSIONS))
    return {name: (root / name).read_bytes() for name in present}


def packed(path: Path) -> Files:
    """The course in a zip from `labkit pack`, or in a folder that was unpacked from one."""
    if not path.exists():
        raise LabError("handout.no_such_course", path=path)
    if path.is_dir() and not is_adapted(path):
        raise LabError("handout.not_packed", path=path)
    try:
        files = kept(path) if path.is_dir() else _zipped(path)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise LabError("handout.unreadable_course", path=path, reason=error) from error
    if not files:
        raise LabError("handout.not_packed", path=path)
    return files


def _zipped(path: Path) -> Files:
    """The course's files in a zip, by name. Empty if `labkit pack` did not make the zip."""
    with zipfile.ZipFile(path) as archive:
        members = {m.filename.partition(KEPT)[2]: m for m in archive.infolist() if not m.is_dir()}
        members = {name: m for name, m in members.items() if Path(name).name[:1] not in ("", ".")}
        if not members.pop(ADAPTED, None):
            return {}
        if sum(member.file_size for member in members.values()) > MAX_MEGABYTES * 2**20:
            raise LabError("handout.too_large", path=path, limit=MAX_MEGABYTES)
        check_names(list(members))
        return {name: archive.read(member) for name, member in members.items()}


def check_names(names: list[str]) -> None:
    """Refuse a file name that leads out of the course's folder, or that Windows rejects."""
    for name in names:
        if not all(part and safe_name(part, 200) == part for part in name.split("/")):
            raise LabError("handout.bad_name", name=name)
