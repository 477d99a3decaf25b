"""`labkit pack`: a teacher's course folder, cleaned and checked, as a zip for the students."""

import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

import nbformat

from labkit.files import delete, write_whole, zipped
from labkit.handout.cleaning import STRAY_MARKER, clean, first_words
from labkit.handout.course import ADAPTED, KEPT, LESSONS, REQUIRED, Files, check_names
from labkit.handout.folder import keep
from labkit.messages import LabError, language, text
from labkit.messages.wording import listed, short
from labkit.notebook.ipynb import Json, as_bytes, outputs_of, read_notebook
from labkit.notebook.records.status import Status
from labkit.notebook.work import editions
from labkit.notebook.work.cells import LABEL, Role, cells_of
from labkit.notebook.work.editions import HANDED_OUT, declared
from labkit.notebook.work.reading import read_work
from labkit.notebook.work.required import DEFAULT, read_required
from labkit.training.progress import progress_bar

CELL_SECONDS = 300


@dataclass(frozen=True)
class Packed:
    course: Files
    notes: list[str]  # what was left out or blanked, and which of the teacher's changes were kept

    @property
    def files(self) -> Files:
        """A student's new folder: the course, and its copy as handed out."""
        return self.course | {KEPT + n: v for n, v in (self.course | {ADAPTED: b""}).items()}


def pack(folder: Path, run: bool = True) -> Packed:
    """Changes nothing in the folder. A fault in the course is a LabError that lists them all."""
    notebooks, notes = {}, []
    for path, about in _lessons(folder).items():
        originals = editions.course_notebooks(folder / HANDED_OUT, about["edition"])
        original = originals.get(declared(nb := read_notebook(path)), {})
        notebooks[path.name], lines = clean(nb, original, path.name, about)
        notes += [text("handout.in_file", name=path.name, what=line) for line in lines]
    for name, nb in notebooks.items():
        lines = [*_dead_links(nb, notebooks), *_misnumbered(nb)]
        notes += [text("handout.in_file", name=name, what=line) for line in lines]
    required = folder / REQUIRED if (folder / REQUIRED).is_file() else DEFAULT
    course = {name: as_bytes(nb) for name, nb in notebooks.items()}
    course |= {REQUIRED: required.read_bytes()} | _named_files(folder, notebooks)
    check_names(list(course))
    taken = {name.partition("/")[0] for name in course}
    if left := [path.name for path in sorted(folder.glob("[!.]*")) if path.name not in taken]:
        notes.append(text("handout.files_left_out", names=listed(left, 30)))

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for name, content in Packed(course, []).files.items():
            write_whole(Path(scratch, name), content)
        faults = [*_unmet(required, Path(scratch), notebooks)]
        for name, nb in progress_bar(text("handout.running"), notebooks.items(), len(notebooks)):
            found = [*_malformed(nb), *(_failures(nb, Path(scratch)) if run else ())]
            faults += [text("handout.in_file", name=name, what=fault) for fault in found]
    if faults:
        raise LabError("handout.faults", faults="\n".join(f"- {fault}" for fault in faults))
    return Packed(course, notes)


def write_zip(folder: Path, output: Path) -> Packed:
    """The folder then keeps the course as packed, for marking and for the next correction."""
    if output.suffix.lower() != ".zip":
        raise LabError("handout.not_zip", path=output)
    packed = pack(folder)
    write_whole(output, zipped({f"{output.stem}/{name}": it for name, it in packed.files.items()}))
    delete(folder / HANDED_OUT)
    keep(folder, packed.course, adapted=True)
    return packed


def _lessons(folder: Path) -> dict[Path, Json]:
    """Each notebook of the course, with its `metadata.labkit`. A backup is not one of them."""
    chosen = {}
    for (lesson, lang), path in editions.notebooks_in(folder).items():
        if lesson not in chosen or lang == language():
            edition = editions.edition_of(read_notebook(path))
            chosen[lesson] = path, {"lesson": lesson, "lang": lang, "edition": edition}
    if not chosen:
        raise LabError("handout.no_notebooks", path=folder)
    lessons = dict(chosen.values())
    for path in sorted(folder.glob(LESSONS), key=lambda path: len(path.name)):
        if path.name[:3] not in {known.name[:3] for known in lessons}:  # the teacher's new lesson
            lessons[path] = next(iter(lessons.values())) | {"lesson": path.stem}
    return dict(sorted(lessons.items()))


def _named_files(folder: Path, notebooks: dict[str, Json]) -> Files:
    """Only what a notebook names: marks, model answers and hand-ins may lie beside it."""
    words = unquote("\n".join(c.source for nb in notebooks.values() for c in cells_of(nb)))
    words = re.sub(r"\\+", "/", words)
    files = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if not path.is_file() or path.suffix == ".ipynb" or re.search(r"(^|/)\.", name):
            continue
        ways = [rf"(?<![\w-]){re.escape(name)}(?![\w-])"]
        ways += [rf"(import|from) +{re.escape(name[:-3])}\b"] * (path.suffix == ".py")
        is_table = name.partition(".")[0] == "table1"
        if is_table or re.search("|".join(ways), words, re.ASCII):
            files[name] = path.read_bytes()
            if STRAY_MARKER.search(files[name].decode(errors="ignore")):
                raise LabError("handout.solution_in_file", name=name)
    return files


def _dead_links(nb: Json, notebooks: Collection[str]) -> Iterator[str]:
    prose = "\n".join(cell.source for cell in cells_of(nb) if cell.kind == "markdown")
    linked = re.findall(r"""(?:\]\(<?|href=["'])(?:\./)?([^/()<>"'#]+\.ipynb)""", prose)
    for name in dict.fromkeys(map(unquote, linked)):
        if name not in notebooks:
            yield text("handout.dead_link", lesson=name)


def _misnumbered(nb: Json) -> Iterator[str]:
    labels = (LABEL.match(cell.source) for cell in cells_of(nb) if cell.role == Role.QUESTION)
    for earlier, number in pairwise(int(label[1]) for label in labels if label):
        if number <= earlier:
            yield text("handout.misnumbered", number=number, earlier=earlier)


def _panels(nb: Json) -> list[str]:
    return [name for cell in cells_of(nb) if cell.kind == "code" for name in cell.panels]


def _unmet(path: Path, course: Path, notebooks: dict[str, Json]) -> Iterator[str]:
    """What required.toml asks for, and no student could do."""
    panels = {declared(nb)[0]: _panels(nb) for nb in notebooks.values()}
    for lesson, needs in read_required(path, course).needs.items():
        if lesson not in panels:
            yield text("handout.lesson_missing", lesson=lesson)
            continue
        asked = [name for panel, n in needs.items() if n.records for name in (panel, n.same_start)]
        for panel in dict.fromkeys(asked):
            if panel and panel not in panels[lesson]:
                yield text("handout.panel_missing", lesson=lesson, panel=panel)


def _malformed(nb: Json) -> Iterator[str]:
    for panel, count in Counter(_panels(nb)).items():
        if count > 1:
            yield text("handout.panel_twice", panel=panel)
    paired = [cell for cell in cells_of(nb) if cell.role in (Role.QUESTION, Role.ANSWER)]
    for cell, following in zip(paired, [*paired[1:], None], strict=False):
        if cell.role == Role.QUESTION and not (following and following.role == Role.ANSWER):
            yield text("handout.no_slot", words=first_words(cell))
    for earlier, cell in zip([None, *paired], paired, strict=False):
        if cell.role == Role.ANSWER and not (earlier and earlier.role == Role.QUESTION):
            yield text("handout.no_question", cell=cell.index + 1)


def _failures(nb: Json, folder: Path) -> Iterator[str]:
    """Run it as a student's first Run All would."""
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

    running = nbformat.from_dict(nb)
    options: Json = {"store_widget_state": False, "resources": {"metadata": {"path": str(folder)}}}
    try:
        NotebookClient(running, timeout=CELL_SECONDS, **options).execute(stderr=subprocess.DEVNULL)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        begun = [c for c in cells_of(running) if "execution" in running.cells[c.index].metadata]
        failed = [o for o in outputs_of(running.cells[begun[-1].index]) if "ename" in o]
        reason = "{ename}: {evalue}".format(**failed[0]) if failed else str(error).split("\n")[0]
        yield text("handout.cell_failed", words=first_words(begun[-1]), reason=short(reason, 300))
    for exercise in read_work(running, folder).exercises:
        if exercise.status == Status.PASSED:
            yield text("handout.solved", exercise=exercise.name)
