"""`labkit submit` and Hand in: check one student's work, and pack it as <number>-<name>.zip."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from labkit.export.pictures import self_contained
from labkit.export.report import render
from labkit.files import safe_name, write_whole, zipped
from labkit.messages import LabError, speaking, text
from labkit.reading.own import older_table_lines, read_own, set_aside_lines
from labkit.reading.required import Required
from labkit.reading.required_file import required_in
from labkit.reading.tasks import missing
from labkit.reading.work import Work
from labkit.storage.ipynb import as_bytes, mark, outputs_of
from labkit.storage.student import Student

OTHER = "other"  # the zip's folder for second copies, and for files that are no lesson

Works = dict[Path, Work]
Ask = Callable[[Works], Path]


@dataclass
class Submitted:
    """The zip that was written, and what the student is told about it."""

    path: Path
    reports: list[Path] = field(default_factory=list)  # copies of the zip's PDFs, to look at
    chosen: list[str] = field(default_factory=list)  # which copy of each required notebook counts
    missing: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def refuse_to_guess(rivals: Works) -> Path:
    """Raise a LabError that lists the rival notebooks, for when nobody can be asked to choose."""
    listed = text("common.comma").join(describe(path, work) for path, work in rivals.items())
    raise LabError("handin.in_doubt", copies=listed, example=next(iter(rivals)))


def describe(path: Path, work: Work) -> str:
    """A line that tells one copy from another: its file, its student, its answers and records."""
    return text(
        "handin.copy",
        file=path.name,
        who=work.student.label or "?",
        answers=sum(bool(question.answer) for question in work.questions),
        records=len(work.logbook.records()),
    )


def submit(place: Path, ask: Ask = refuse_to_guess) -> Submitted:
    """Pack every required notebook with its PDF, and any other that holds work, finished or not.

    `place` is the notebook that counts, or a folder in which to find it. A notebook with another
    student number is left out. `ask` chooses where the folder leaves it in doubt.
    """
    folder = place.parent if place.is_file() else place
    required = required_in(folder)
    works, damaged = _read_all(folder, place)
    first = folder / place.name if place.is_file() else _main_notebook(works, required, ask)
    with speaking(works[first].lang):
        student = works[first].student
        done = Submitted(folder / file_name(student), warnings=list(damaged.values()))
        if required.problem:
            done.warnings.append(required.problem)
        files: dict[str, bytes] = {}
        for path in damaged:
            with suppress(OSError):  # a teacher may still rescue something from it
                files[f"{OTHER}/{path.name}"] = path.read_bytes()

        in_order = _by_precedence(works, first, required)
        notebooks, chosen = _pack_notebooks(in_order, student, folder, required, done)
        files |= notebooks
        for lesson in required.needs:
            if counted := chosen.get(lesson):
                files |= _report(counted, works[counted], required, done)
            else:
                done.missing.append(text("handin.no_notebook", lesson=lesson))
        write_whole(done.path, zipped(dict(sorted(files.items()))))
        _put_beside({name: pdf for name, pdf in files.items() if name.endswith(".pdf")}, done)
    return done


def _by_precedence(works: Works, first: Path, required: Required) -> Works:
    """The notebooks in the order in which they may count for their lesson, starting at `first`."""
    ranked = _fullest_first(works, required)
    # A copy with no number may be a classmate's, so it never counts before a numbered one.
    numbered = [path for path in ranked if works[path].student.number and any(works[path].effort)]
    return {path: works[path] for path in [first, *numbered, *ranked]}


def _pack_notebooks(
    works: Works, student: Student, folder: Path, required: Required, done: Submitted
) -> tuple[dict[str, bytes], dict[str, Path]]:
    """The zip's notebooks and modules by name, and the notebook that counts for each lesson.

    Of a lesson's copies the first counts, and later ones with work in them go into OTHER.
    Warnings go into `done`.
    """
    files: dict[str, bytes] = {}
    chosen: dict[str, Path] = {}
    for path, work in works.items():
        begun = any(work.effort) or not work.lesson
        if work.student.number not in ("", student.number):
            if begun:
                done.warnings.append(text("handin.not_yours", copy=describe(path, work)))
            continue
        if begun:
            done.warnings += [f"{path.name} · {line}" for line in _doubts(path, work, student)]
            files |= {file: code.encode() for file, code in work.modules.items()}
        first_of_lesson = work.lesson and work.lesson not in chosen
        if first_of_lesson and (begun or work.lesson in required.needs):
            chosen[work.lesson] = path
            files[f"{work.lesson}.ipynb"] = _packed(work, folder)
        elif begun:
            files[f"{OTHER}/{path.name}"] = _packed(work, folder)
            if work.lesson:
                counted = chosen[work.lesson].name
                done.warnings.append(text("handin.second_copy", second=path.name, first=counted))
    return files, chosen


def _doubts(path: Path, work: Work, student: Student) -> list[str]:
    """What the student must know of a notebook that is packed as theirs."""
    lines = [
        *work.other_number_notices,
        *older_table_lines(path, work),
        *set_aside_lines(path, work),
    ]
    if work.lesson and student.number and not work.student.number:
        lines.append(text("handin.unnumbered"))
    return lines


def _put_beside(pdfs: dict[str, bytes], done: Submitted) -> None:
    """Write each PDF beside the zip too, where the student can read what they hand in."""
    for name, content in pdfs.items():
        ending = f"-{name}" if len(pdfs) > 1 else ".pdf"
        path = done.path.with_name(done.path.stem + ending)
        try:
            write_whole(path, content)
            done.reports.append(path)
        except LabError as error:  # the last one is still open in a viewer
            done.warnings.append(str(error))


def file_name(student: Student) -> str:
    """The name of the student's zip: <number>-<name>.zip."""
    # A dot in the number could make a name that Windows reserves, as in CON.1.
    number = safe_name(student.number.replace(".", "_"), 36) or text("handin.blank_number")
    name = safe_name(student.name, 36) or text("handin.blank_name")
    return f"{number}-{name}.zip"


def _read_all(folder: Path, wanted: Path) -> tuple[Works, dict[Path, str]]:
    """The notebooks that can be read, and why each of the others cannot."""
    works, damaged = {}, {}
    paths = set(folder.glob("[!.]*.ipynb"))
    if wanted.is_file():
        paths.add(wanted)
    for path in sorted(paths):
        try:
            works[path] = read_own(path)
        except LabError as error:
            if path == wanted:
                raise
            damaged[path] = str(error)
    if not works and damaged:
        raise LabError("handin.none_readable", reason=next(iter(damaged.values())))
    if not works:
        raise LabError("handin.no_notebooks", folder=folder)
    return works, damaged


def _fullest_first(works: Works, required: Required) -> list[Path]:
    """The notebooks in order: begun before blank, required before others, then the most work.

    Between equals, one with a student number comes first, and then the newest.
    """

    def rank(path: Path) -> tuple[object, ...]:
        work = works[path]
        needed = work.lesson in required.needs
        return (
            any(work.effort),
            needed,
            work.effort,
            bool(work.student.number),
            path.stat().st_mtime,
        )

    return sorted(works, key=rank, reverse=True)


def _main_notebook(works: Works, required: Required, ask: Ask) -> Path:
    """The notebook whose cover names the zip, which as a rule is the fullest.

    `ask` chooses if another student's work is here too, or if there is a newer copy of the fullest.
    """
    fullest, *rest = _fullest_first(works, required)
    best, rivals = works[fullest], {fullest: works[fullest]}
    for path in rest:
        work = works[path]
        newer = work.lesson == best.lesson and path.stat().st_mtime > fullest.stat().st_mtime
        stranger = all(work.student.number != other.student.number for other in rivals.values())
        if any(work.effort) and work.student.number and (newer or stranger):
            rivals[path] = work
    return ask(rivals) if len(rivals) > 1 else fullest


def _report(path: Path, work: Work, required: Required, done: Submitted) -> dict[str, bytes]:
    """The PDF of a required notebook. What there is to say of it goes into `done`."""
    done.chosen.append(text("handin.chosen", copy=describe(path, work)))
    done.missing += [f"{path.name} · {line}" for line in missing(work, required)]
    files = {}
    try:
        files[f"{work.lesson}.pdf"], said = render(work, "pdf", path.parent)
    except LabError as error:  # the notebook alone is a complete submission
        said = [str(error)]
    done.warnings += [f"{path.name} · {line}" for line in said]
    return files


def _packed(work: Work, folder: Path) -> bytes:
    """The notebook with the pictures from its folder pasted in, and no out-of-date checklist."""
    nb = self_contained(work, folder)
    for cell in filter(outputs_of, nb["cells"]):
        cell["outputs"] = [o for o in cell["outputs"] if mark(o).get("panel") != "checklist"]
    return as_bytes(nb)
