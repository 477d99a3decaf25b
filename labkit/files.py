"""Where labkit's own files are, and the one way it names, writes, moves and deletes a user's."""

import io
import os
import re
import shutil
import time
import uuid
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import resources
from pathlib import Path
from typing import TypeVar

from labkit.messages import LabError

FONT_FAMILY = "Noto Sans CJK SC"
# Seconds between tries at a file that another program has open: about two in all.
PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.6)

_DEVICE = re.compile(r"(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[0-9¹²³]) *(\.|$)", re.IGNORECASE)
_FOLDER_NOT_EMPTY = 145  # Windows' error while a deleted file in it is still open somewhere

T = TypeVar("T")


def bundled(folder: str) -> Path:
    """The course's "data" or "notebooks": inside an installed wheel, or beside a checkout."""
    package = Path(__file__).parent
    installed = package / f"_{folder}"
    return installed if installed.is_dir() else package.parent / folder


def font_file() -> Path:
    """The font collection that holds FONT_FAMILY."""
    return next(Path(str(resources.files("noto_cjk_sans_otc"))).glob("*.ttc"))


def safe_name(name: str, limit: int = 60) -> str:
    """`name` as a file name that Windows, macOS and Linux all accept; "" if nothing is left.

    Add the suffix afterwards. Windows and macOS ignore letter case, so compare two names by
    `casefold()`. The default limit keeps 60 characters of four bytes under Linux's 255 bytes.
    """
    name = re.sub(r'[<>:"/\\|?*\x00-\x1f\x7f\ud800-\udfff]', "_", " ".join(name.split()))
    name = name.lstrip(". ")[:limit].rstrip(". ")
    return f"_{name}"[:limit].rstrip(". ") if _DEVICE.match(name) else name


def patiently(action: Callable[[], T], path: Path) -> T:
    """Do something to `path`, waiting out a brief lock. A lasting one is a LabError.

    Windows refuses to replace or delete a file that any program has open, such as a virus scanner,
    and to open one that is just being replaced. Other errors pass through as they are.
    """
    pauses = iter(PAUSES)
    while True:
        try:
            return action()
        except OSError as error:
            emptying = getattr(error, "winerror", None) == _FOLDER_NOT_EMPTY
            if not (isinstance(error, PermissionError) or emptying):
                raise
            if (pause := next(pauses, None)) is None:
                raise LabError("files.in_use", path=path) from error
        time.sleep(pause)


def read_whole(path: Path) -> bytes:
    """The content of a file that another process may be replacing."""
    return patiently(path.read_bytes, path)


def write_whole(path: Path, content: bytes) -> None:
    """Replace the file in one step, so that a crash or a full disk leaves the old one whole."""
    draft = path.with_name(f".{uuid.uuid4().hex[:8]}.tmp")
    try:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            patiently(lambda: draft.replace(path), path)
    except LabError:
        with suppress(OSError):
            draft.unlink()
        raise


def zipped(members: Mapping[str, bytes | str]) -> bytes:
    """The bytes of a zip file that holds these files."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def move(source: Path, target: Path) -> None:
    """Rename a file or a folder. A file at `target` is replaced."""
    with writing(target):
        patiently(lambda: source.replace(target), target if target.exists() else source)


def delete(path: Path) -> None:
    """Delete a file, or a folder with all that it holds. It need not exist."""
    folder = path.is_dir() and not path.is_symlink()
    with writing(path), suppress(FileNotFoundError):
        patiently(lambda: shutil.rmtree(path) if folder else path.unlink(), path)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write into a message that names the path."""
    try:
        yield
    except OSError as error:
        raise LabError("common.cannot_write", path=path, reason=error.strerror) from error
