"""The files of a class, from folders and from zips within zips. Nothing is unpacked to disk."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from labkit.handout.folder import BACKUP
from labkit.marking.collect import homes
from labkit.marking.names import HAN
from labkit.messages import text
from labkit.messages.wording import printable

MB = 10**6
MAX_NOTEBOOK = 50 * MB
MAX_INNER = 200 * MB  # a zip within a zip, with all that it unpacks to
MAX_DEPTH = 4
SPARE, GROWTH = 300 * MB, 20  # a zip on disk may unpack to SPARE + GROWTH × its size
LEAST_READ, LEAST_LISTED = 250_000, 10_000  # what a tiny member counts as, which limits how many

Parts = tuple[str, ...]
_JUNK = re.compile(
    r"(?i)__MACOSX|\.(?!\.?$).*|~\$.*|.*-checkpoint\.ipynb|thumbs\.db|desktop\.ini"
    rf"|{BACKUP}(-\d+)?"
)
_BROKEN = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Item:
    """A notebook with its content, a file that cannot be read, or some other file."""

    parts: Parts  # the names of the folders and zips that lead to it, and its own
    packed: str = ""  # its date in its zip. That of a file on disk says only when it was fetched.
    content: bytes | None = field(default=None, repr=False)
    problem: str = ""
    digest: str = ""  # of a notebook that has been read
    is_owed: bool = False  # a zip that its student has yet to make

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    def inner(self, name: str, time: tuple[int, ...]) -> "Item":
        """The item for a file inside this zip, with the date that the zip gives it."""
        packed = "{}-{:02}-{:02} {:02}:{:02}:{:02}".format(*time)
        return Item((*self.parts, *printable(name).split("/")), packed)

    def refused(self, key: str, **values: object) -> "Item":
        """This item without its content, and with the message `key` as the reason."""
        return Item(self.parts, problem=text(key, **values))


def files_in(source: Path, skip: Collection[Path] = ()) -> dict[Path, Parts]:
    """The files on disk, each with the names that lead to it. `skip` is what to leave out."""
    root = source if source.is_dir() else source.parent
    paths = sorted(_walk(source, skip)) if source.is_dir() else [source]
    return {path: tuple(map(printable, path.relative_to(root).parts)) for path in paths}


def _walk(folder: Path, skip: Collection[Path]) -> Iterator[Path]:
    """Every file in the folder and below it that may be a student's work.

    A folder is yielded itself if it cannot be read, or if its student never pressed Hand in.
    """
    if not homes.is_readable(folder):
        yield folder
        return
    for path in folder.iterdir():
        if _JUNK.fullmatch(printable(path.name)) or path in skip:
            continue
        if path.is_file():
            yield path
        elif path.is_symlink() or not path.is_dir():
            continue
        elif homes.is_home(path):
            yield from homes.collect(path)
        else:
            yield from homes.handed_in(path) or _walk(path, skip)


def items(path: Path, parts: Parts) -> Iterator[Item]:
    """What one file holds, an item at a time, so that the size of the class does not matter."""
    if path.is_dir():
        yield _in_place_of(path, parts)
        return
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            yield from _open(Item(parts), file, size, [SPARE + GROWTH * size])
    except _BROKEN as error:
        yield Item(parts).refused("grading.cannot_read", reason=error)


def _in_place_of(folder: Path, parts: Parts) -> Item:
    """The item that reports a folder which is unreadable, or whose work was not handed in.

    In the second case it bears the name that the zip would have had, which tells whose it is.
    """
    if not homes.is_readable(folder):
        return Item(parts or (folder.name,)).refused("grading.closed_folder")
    owed = printable(min(homes.zip_names(folder), default=""))
    return Item((*parts, owed), problem=text("grading.only_begun"), is_owed=True)


def is_read(name: str) -> bool:
    """Is it a notebook or a zip, by its name?"""
    return bool(_limit(name))


def _limit(name: str) -> int:
    """The most that is read of such a file within a zip."""
    return {"ipynb": MAX_NOTEBOOK, "zip": MAX_INNER}.get(name.lower().rpartition(".")[2], 0)


def _open(item: Item, file: IO[bytes], size: int, budgets: list[int]) -> Iterator[Item]:
    """Yield what a handed-in file holds: a zip's members, or else the file itself.

    Only a notebook comes with its content. `budgets` limit how much may still be unzipped.
    """
    if item.path.lower().endswith(".zip"):
        yield from _unzip(item, zipfile.ZipFile(file), budgets)
    elif not is_read(item.path):
        yield item
    elif size > MAX_NOTEBOOK:
        yield item.refused("grading.too_large", most=MAX_NOTEBOOK // MB)
    else:
        yield Item(item.parts, item.packed, file.read())


def _unzip(outer: Item, archive: zipfile.ZipFile, budgets: list[int]) -> Iterator[Item]:
    """Yield an item for each file in the zip `outer`, refusing any that is unsafe to unpack.

    `budgets` holds the bytes that may still be unpacked from each zip around this one, and last
    from this one itself.
    """
    members = [(m, _name(m)) for m in archive.infolist()]
    members = [(m, n) for m, n in members if not any(map(_JUNK.fullmatch, n.split("/")))]
    cost = sum(
        max(m.file_size, LEAST_READ) if 0 < m.file_size <= _limit(name) else LEAST_LISTED
        for m, name in members
    )
    if len(budgets) > MAX_DEPTH:
        yield outer.refused("grading.too_deep", most=MAX_DEPTH)
        return
    if cost > min(budgets):
        yield outer.refused("grading.too_full", most=min(budgets) // MB)
        return
    budgets[:] = [left - cost for left in budgets]
    files = [(member, name) for member, name in members if not name.endswith("/")]
    if not files:
        yield outer.refused("grading.empty_zip")
    for member, name in files:
        item = outer.inner(name, member.date_time)
        if re.search(r"^/|^[A-Za-z]:|(^|/)\.\./", name):
            yield item.refused("grading.outside")
        elif not is_read(name):
            yield item
        elif member.file_size > _limit(name):
            yield item.refused("grading.too_large", most=_limit(name) // MB)
        elif member.flag_bits & 1 or member.compress_type > zipfile.ZIP_DEFLATED:
            yield item.refused("grading.odd_zip")  # zipfile cannot bound what other methods yield
        else:
            budgets.append(MAX_INNER)
            try:
                content = archive.open(member).read(member.file_size + 1)
                yield from _open(item, io.BytesIO(content), len(content), budgets)
            except _BROKEN as error:
                yield item.refused("grading.cannot_read", reason=error)
            budgets.pop()


def _name(member: zipfile.ZipInfo) -> str:
    """The name of a file in a zip, decoded as the program that made the zip meant it.

    Without its UTF-8 flag, zipfile takes a name for cp437, but Windows wrote GBK and a Mac UTF-8.
    """
    name = member.orig_filename
    if not member.flag_bits & 0x800:
        raw = name.encode("cp437")
        # Common characters in GBK can be valid UTF-8 too, which gives stray letters: 学习 as ѧϰ.
        meant = re.search(f"[{HAN}]|[A-Za-z][À-ɏ]|[À-ɏ][A-Za-z]", raw.decode(errors="ignore"))
        for encoding in ("utf-8", "gb18030") if meant else ("gb2312", "utf-8", "gb18030"):
            with suppress(UnicodeError):
                name = raw.decode(encoding)
                break
    return name.replace("\\", "/").removeprefix("./")
