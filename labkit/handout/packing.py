"""`labkit pack`: a teacher's course folder, cleaned and proved, as a zip for the students."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from os import cpu_count
from pathlib import Path
from urllib.parse import unquote

from labkit.files import write_whole, zipped
from labkit.handout import proofreading
from labkit.handout.cleaning import clean, stamp
from labkit.handout.course import ADAPTED, KEPT, LESSONS, Files, check_names
from labkit.handout.folder import keep_version
from labkit.handout.printing import printed_handout
from labkit.handout.rehearsal import Rehearsal, rehearse
from labkit.handout.solutions import STRAY_MARKER, solved_course
from labkit.messages import LabError, language, text
from labkit.messages.wording import listed
from labkit.reading import versions
from labkit.reading.cells import cells_of
from labkit.reading.required import Required
from labkit.reading.required_file import DEFAULT, read_required
from labkit.reading.versions import HANDED_OUT, REQUIRED, declared, edition_of
from labkit.reading.work import read_work
from labkit.storage.ipynb import Json, as_bytes, code_of, read_notebook
from labkit.training.progress import progress_bar

MOST_KERNELS = 4  # that run at once

Notebooks = dict[str, Json]  # by the file's name


@dataclass(frozen=True)
class Packed:
    course: Files
    notes: list[str]  # what was left out, kept or not tried
    handout: bytes = b""  # a PDF

    @property
    def files(self) -> Files:
        """A student's new folder: the course, and its copy as handed out."""
        return self.course | {KEPT + n: v for n, v in (self.course | {ADAPTED: b""}).items()}


def pack(folder: Path, run: bool = True) -> Packed:
    """The teacher's course as the students get it. The folder itself is not changed.

    Faults in the course raise one LabError that lists them all. Without `run`, no notebook is run,
    and no handout is made.
    """
    lessons = _lessons(folder)
    teachers = {path.name: read_notebook(path) for path in lessons}
    list_file = folder / REQUIRED if (folder / REQUIRED).is_file() else DEFAULT
    required = _read_list(list_file, lessons)

    notebooks, notes, faults = {}, [], []
    for path, about in lessons.items():
        original = _began_as(teachers[path.name], about, folder)
        blank, lines = clean(teachers[path.name], original, path.name, about, required)
        notebooks[path.name] = blank
        notes += _in_file(path.name, [*lines, *proofreading.notebook_notes(blank, teachers)])
        faults += _in_file(path.name, proofreading.notebook_faults(blank))
    others = {REQUIRED: list_file.read_bytes()} | _named_files(folder, notebooks, required)
    check_names([*notebooks, *others])

    due = [
        name for name, nb in notebooks.items() if run and _needs_run(teachers[name], nb, required)
    ]
    rehearsals = _rehearse_all(due, notebooks, teachers, _as_files(notebooks) | others)
    for name, rehearsal in rehearsals.items():
        faults += _in_file(name, rehearsal.faults)
        notes += _in_file(name, rehearsal.notes)
        if rehearsal.trials:
            notebooks[name]["metadata"]["labkit"]["trials"] = rehearsal.trials
    for nb in notebooks.values():
        stamp(nb, required)

    course = _as_files(notebooks) | others
    with _written_out(course) as copy:
        works = {declared(nb).lesson: read_work(nb, copy) for nb in notebooks.values()}
        if faults := [*proofreading.list_faults(required, works), *faults]:
            raise LabError("handout.faults", faults="\n".join(f"- {fault}" for fault in faults))
        notes += [*proofreading.list_notes(required, works), *_left_out(folder, course)]
        if not run:
            return Packed(course, notes)
        for name, rehearsal in rehearsals.items():
            after_run_all = notebooks[name] | {"cells": rehearsal.cells}
            works[declared(after_run_all).lesson] = read_work(after_run_all, copy)
        return Packed(course, notes, printed_handout(works, required, copy))


def write_zip(folder: Path, output: Path, run: bool = True) -> list[str]:
    """Write the zip and the handout, and return the lines to print."""
    if output.suffix.lower() != ".zip":
        raise LabError("handout.not_zip", path=output)
    packed = pack(folder, run)
    keep_version(folder, packed.course)
    write_whole(output, zipped({f"{output.stem}/{name}": it for name, it in packed.files.items()}))
    handout = output.with_name(text("handout.file_name", course=output.stem))
    if packed.handout:
        write_whole(handout, packed.handout)
    closing = text("handout.packed", count=len(packed.course), path=output, handout=handout)
    return [*packed.notes, closing]


def _lessons(folder: Path) -> dict[Path, Json]:
    """Each notebook of the course, with its `metadata.labkit`. A backup is not one of them."""
    chosen = {}
    for (lesson, lang), path in versions.notebooks_in(folder).items():
        if lesson not in chosen or lang == language():
            edition = edition_of(read_notebook(path))
            chosen[lesson] = path, {"lesson": lesson, "lang": lang, "edition": edition}
    if not chosen:
        raise LabError("handout.no_notebooks", path=folder)
    lessons = dict(chosen.values())
    for path in sorted(folder.glob(LESSONS), key=lambda path: len(path.name)):
        if path.name[:3] not in {known.name[:3] for known in lessons}:  # the teacher's new lesson
            lessons[path] = next(iter(lessons.values())) | {"lesson": path.stem}
    return dict(sorted(lessons.items()))


def _read_list(list_file: Path, lessons: dict[Path, Json]) -> Required:
    """Read required.toml, in which the teacher's new lessons and panels are known names too."""
    drafts = {}
    for path, about in lessons.items():
        drafts[path.name] = read_notebook(path) | {"metadata": {"labkit": about}}
    with _written_out(_as_files(drafts)) as course:
        return read_required(list_file, course)


def _began_as(nb: Json, about: Json, folder: Path) -> Json:
    """The students' copy as it was last packed, or else the one that the teacher was given."""
    kept = versions.notebooks_of(folder / HANDED_OUT)
    for key in (about["lesson"], about["lang"]), declared(nb):
        if key in kept and edition_of(kept[key]) == about["edition"]:
            return kept[key]
    original = versions.find_original(nb, None)
    return original.notebook if original else {}


def _named_files(folder: Path, notebooks: Notebooks, required: Required) -> Files:
    """The table, the logo and the files that a notebook names. Any other file may be private."""
    words = unquote("\n".join(c.source for nb in notebooks.values() for c in cells_of(nb)))
    words = re.sub(r"\\+", "/", f"{words}\n{required.cover.logo}")
    files = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if not path.is_file() or path.suffix == ".ipynb" or re.search(r"(^|/)\.", name):
            continue
        ways = [rf"(?<![\w-]){re.escape(name)}(?![\w-])"]
        if path.suffix == ".py":
            ways.append(rf"(import|from) +{re.escape(name[:-3])}\b")
        is_table = name.partition(".")[0] == "table1"
        if is_table or re.search("|".join(ways), words, re.ASCII):
            files[name] = path.read_bytes()
            if STRAY_MARKER.search(files[name].decode(errors="ignore")):
                raise LabError("handout.solution_in_file", name=name)
    return files


def _left_out(folder: Path, course: Files) -> list[str]:
    """A line that names the files of the folder that are not packed, if there are any."""
    taken = {name.partition("/")[0] for name in course}
    left = [path.name for path in sorted(folder.glob("[!.]*")) if path.name not in taken]
    return [text("handout.files_left_out", names=listed(left, 30))] if left else []


def _needs_run(teachers: Json, blank: Json, required: Required) -> bool:
    """Whether to run the notebook before packing: it is required, or its code is not labkit's."""
    if declared(blank).lesson in required.needs:
        return True
    own = list(filter(None, map(code_of, teachers["cells"])))
    for course in filter(None, [versions.LABKITS_COURSE, solved_course()]):
        ours = versions.notebooks_of(course).get(declared(blank), {"cells": []})
        if own == list(filter(None, map(code_of, ours["cells"]))):
            return False
    return True


def _rehearse_all(
    names: list[str], notebooks: Notebooks, teachers: Notebooks, course: Files
) -> dict[str, Rehearsal]:
    """Run the notebooks with those names, several at a time."""
    with ThreadPoolExecutor(min(cpu_count() or 1, MOST_KERNELS)) as pool:
        done = pool.map(lambda name: rehearse(name, notebooks[name], teachers[name], course), names)
        rehearsals = list(progress_bar(text("handout.running"), done, len(names)))
    return dict(zip(names, rehearsals, strict=True))


def _in_file(name: str, lines: Iterable[str]) -> list[str]:
    """The lines, each with the name of the file that it is about."""
    return [text("handout.in_file", name=name, what=line) for line in lines]


def _as_files(notebooks: Notebooks) -> Files:
    return {name: as_bytes(nb) for name, nb in notebooks.items()}


@contextmanager
def _written_out(files: Files) -> Iterator[Path]:
    """A temporary folder that holds the files."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for name, content in files.items():
            write_whole(Path(scratch, name), content)
        yield Path(scratch)
