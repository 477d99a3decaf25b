"""`labkit update`: a corrected course, or a new edition, comes into a student's folder."""

import hashlib
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from labkit.files import delete, read_whole, write_whole
from labkit.handout.course import Files, installed, is_adapted, kept, packed
from labkit.handout.folder import BACKUP, has_course, keep, keep_version, language_of
from labkit.handout.merging import merge
from labkit.handout.servers import is_served
from labkit.messages import LabError, language, text
from labkit.reading import versions
from labkit.reading.cells import cells_of
from labkit.reading.own import complete
from labkit.reading.versions import (
    HANDED_OUT,
    REQUIRED,
    UNNUMBERED,
    declared,
    edition_of,
    stamp_of,
)
from labkit.reading.work import Work, read_work
from labkit.storage.ipynb import as_bytes, dig, parse_notebook, read_notebook, read_or_empty

Change = tuple[bytes | None, list[str]]  # a file's new content, or None to remove it; what to say


def update(folder: Path, course: Path | None = None) -> list[str]:
    """Bring the folder up to date with `course`, or with labkit's, and return lines to print.

    Nothing is written until every notebook has been merged.
    """
    if not has_course(folder):
        raise LabError("handout.no_notebooks", path=folder)
    if is_served(folder):  # an open page would save over the correction
        raise LabError("cli.close_first", path=folder.resolve())
    if is_adapted(folder) and not course:
        raise LabError("handout.needs_course", path=folder)
    new, before = (packed(course) if course else _labkits_course(folder)), kept(folder)
    changes = {**dict(_notebooks(folder, new, before)), **dict(_other_files(folder, new, before))}
    lines = []
    for name, (_, (first, *more)) in changes.items():
        lines += [text("handout.in_file", name=name, what=first), *(f"  - {line}" for line in more)]
    if backup := _back_up(folder, [name for name in changes if (folder / name).exists()]):
        lines.append(text("handout.backup", path=backup))
    keep(folder, {}, adapted=bool(course))
    for name, (content, _) in changes.items():
        if content is None:
            delete(folder / name)
        else:
            write_whole(folder / name, content)
    if course:  # a page that saves an old notebook over the new one will need its original
        keep_version(folder, new)
    else:
        keep(folder, new)
    for name in before.keys() - new.keys():
        if not (folder / name).exists():
            delete(folder / HANDED_OUT / name)
    return lines or [text("handout.up_to_date", path=folder)]


def is_behind(folder: Path, course: Path | None) -> bool:
    """Whether an update has anything to bring. A folder of labkit 0.1 is left to its teacher."""
    before = kept(folder)
    if course:
        new = packed(course)
        return new != before or _has_older_copy(folder, new)
    new = {} if is_adapted(folder) else _labkits_course(folder)
    return any(before.get(name, content) != content for name, content in new.items())


def _has_older_copy(folder: Path, new: Files) -> bool:
    """Whether a notebook is of another version, as when an old page was saved over it."""
    packed_notebooks = (parse_notebook(new[name], name) for name in new if name.endswith(".ipynb"))
    stamps = {declared(nb).lesson: stamp_of(nb) for nb in packed_notebooks}
    present = map(read_or_empty, folder.glob("[!.]*.ipynb"))
    return any(stamps.get(declared(nb).lesson, stamp_of(nb)) != stamp_of(nb) for nb in present)


def _labkits_course(folder: Path) -> Files:
    """labkit's own course, with each notebook in the language that the folder has it in."""
    files = installed(language_of(folder) or language())
    for name in files:
        if name.endswith(".ipynb") and (lang := declared(read_or_empty(folder / name)).lang):
            files[name] = installed(lang)[name]
    return files


def _notebooks(folder: Path, new: Files, before: Files) -> Iterator[tuple[str, Change]]:
    """The change that the new course makes to each notebook in the folder, with its name.

    Every copy of a lesson is updated, under whatever name the student gave it.
    """
    parsed = {name: parse_notebook(new[name], name) for name in new if name.endswith(".ipynb")}
    lessons = {declared(nb).lesson: name for name, nb in parsed.items()}
    lacking = set(parsed)
    for path in sorted(folder.glob("[!.]*.ipynb")):
        nb = read_notebook(path) if path.name in new else read_or_empty(path)
        if not (path.name in new or declared(nb).lesson):
            continue
        complete(nb, path)
        work = read_work(nb, versions.handed_out(folder))
        name = lessons.get(work.lesson)
        if path.name in new and name != path.name:
            raise LabError("handout.name_taken", path=path)
        if not name:
            if work.original and not _has_work(work):
                yield path.name, (None, [text("handout.lesson_removed")])
            continue
        lacking.discard(name)
        version = hashlib.sha256(new[name]).hexdigest()[:16]
        if dig(nb, "metadata", "labkit", "updated_to", kind=str) == version:
            continue  # by an update that was cut off before it had noted the new course
        had = work.original, work.edition, stamp_of(nb)
        if had != (cells_of(parsed[name]), edition_of(parsed[name]), stamp_of(parsed[name])):
            merged, lines = merge(work, parsed[name])
            merged["metadata"]["labkit"]["updated_to"] = version
            change = (as_bytes(merged), lines) if _has_work(work) else (new[name], lines[:1])
            yield path.name, change
    for name in sorted(lacking):
        if new[name] != before.get(name):
            yield name, (new[name], [text("handout.file_new")])


def _has_work(work: Work) -> bool:
    """Whether the student has changed a cell, made a record or filled in the cover."""
    sources = [cell.source for cell in cells_of(work.notebook)]
    changed = sources != [cell.source for cell in work.original]
    return changed or bool(work.logbook.panels() or work.logbook.unread or work.student.label)


def _other_files(folder: Path, new: Files, before: Files) -> Iterator[tuple[str, Change]]:
    """The change to each file that is no notebook, with its name.

    A file that the course has changed is replaced. Any other stays as the student has it.
    """
    # A folder that labkit 0.1 filled has nothing in `before`, and was given the first edition.
    handed_out = installed(language())
    if version := versions.labkits_edition(UNNUMBERED):
        handed_out[REQUIRED] = (version / REQUIRED).read_bytes()
    handed_out |= before
    for name, content in new.items():
        path = folder / name
        if name.endswith(".ipynb") or content == handed_out.get(name):
            continue
        if not path.exists():
            yield name, (content, [text("handout.file_new")])
        elif read_whole(path) != content:
            yield name, (content, [text("handout.file_replaced")])


def _back_up(folder: Path, names: list[str]) -> Path | None:
    """Copy these files into a new backup folder, and return it, or None if there are none."""
    places = (folder / (BACKUP if n == 1 else f"{BACKUP}-{n}") for n in count(1))
    backup = next(place for place in places if not place.exists())
    for name in names:
        write_whole(backup / name, read_whole(folder / name))
    return backup if names else None
