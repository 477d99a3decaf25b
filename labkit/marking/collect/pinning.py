"""The marks folder keeps its own copy of the course, with its model answers, and of the roster.

So the folder works on another computer, and a new edition of labkit changes no mark.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from statistics import mode
from typing import Any

from labkit.datasets.reader.table_file import read_bytes
from labkit.files import bundled, delete, write_whole
from labkit.handout.course import is_adapted
from labkit.handout.solutions import labkits_model_answers, model_answers, without_solutions
from labkit.marking.collect.roster import read_roster
from labkit.marking.ledger import STORE
from labkit.messages import LabError
from labkit.reading import versions
from labkit.reading.required_file import read_required
from labkit.reading.versions import EARLIER_VERSIONS, LABKITS_COURSE, REPORT, REQUIRED
from labkit.storage.ipynb import read_or_empty

PATHS = ("submissions", "course", "roster")
PINNED_COURSE, PINNED_ROSTER = Path(STORE, "course"), Path(STORE, "roster")
MODEL_ANSWERS = "model-answers.json"  # by the wording of their questions
LABKITS_LIST = "labkit.toml"  # labkit's required.toml, which counts if the teacher has none
_COPIES = {"submissions": "listing", "course": f"course/{LABKITS_LIST}", "roster": "roster/[!.]*"}


def has_copy(output: Path, name: str) -> bool:
    """Has the marks folder its own copy of the "submissions", the "course" or the "roster"?"""
    return any((output / STORE).glob(_COPIES[name]))


def checked_paths(output: Path, before: dict[str, Any], given: dict[str, Any]) -> dict[str, Path]:
    """Check the paths of the submissions, course and roster, and return those that exist.

    `before` holds the remembered settings, and `given` the new ones. A remembered path may have
    gone, provided that the marks folder has a copy of what it held.
    """
    settings, paths = before | given, {}
    if not settings.get("submissions"):
        raise LabError("grading.not_graded", path=output)
    for name in filter(settings.get, PATHS):
        path = Path(settings[name])
        is_there = path.is_dir() if name == "course" else path.exists()
        if is_there:
            paths[name] = path
        elif name in given:
            raise LabError("grading.no_such_path", path=path)
        elif not has_copy(output, name):
            raise LabError("grading.moved_path", path=path)
    submissions, course = paths.get("submissions"), paths.get("course")
    if output == submissions:
        raise LabError("grading.output_is_input", path=output)
    if course and submissions and submissions.is_relative_to(course):
        raise LabError("grading.inside_course", submissions=submissions, course=course)
    return paths


def pin_roster(output: Path, roster: Path) -> None:
    """Copy the roster into the marks folder.

    An error in it is raised now, before the long reading of the class. A tie between two columns
    of numbers is let pass, since the covers may settle it.
    """
    content, copy = read_bytes(roster), output / PINNED_ROSTER / roster.name
    if copy.exists() and copy.read_bytes() == content:
        return
    try:
        read_roster(roster)
    except LabError as error:
        if error.key != "grading.roster_which":
            raise
    pin(copy.parent, {copy.name: content})


def pin_course(output: Path, folder: Path | None, edition: int | None, reports: list[Path]) -> int:
    """Copy the course in `folder`, or labkit's own, into the marks folder, and return its edition.

    If no `edition` is given, it is that of the folder, or else the one that most `reports` have.
    """
    if folder and not edition:
        edition = _edition_of_course(folder)
    files, edition = course_files(folder, edition or _edition_of_reports(reports))
    pin(output / PINNED_COURSE, files)
    return edition


def _edition_of_reports(paths: list[Path]) -> int | None:
    """The commonest edition of the reports, or else of the other lessons, if labkit has it."""
    reports: list[int] = []
    others: list[int] = []
    for notebook in map(read_or_empty, paths):
        lesson = versions.declared(notebook).lesson
        if lesson == REPORT:
            reports.append(versions.edition_of(notebook))
        elif lesson:
            others.append(versions.edition_of(notebook))
    editions = reports or others
    return mode(editions) if editions and versions.labkits_edition(mode(editions)) else None


def pin(folder: Path, files: Mapping[str, bytes]) -> None:
    """Make the folder hold just these files."""
    for name, content in files.items():
        if not (folder / name).exists() or (folder / name).read_bytes() != content:
            write_whole(folder / name, content)
    for path in list(folder.rglob("*")):
        if path.is_file() and path.relative_to(folder).as_posix() not in files:
            delete(path)


def course_files(folder: Path | None, edition: int | None) -> tuple[dict[str, bytes], int]:
    """The course's files, and its edition. labkit's own lessons go in en/ and zh/."""
    ours = versions.labkits_edition(edition) if edition else LABKITS_COURSE
    if not ours:
        raise LabError("grading.no_such_edition", edition=edition)
    files = {LABKITS_LIST: (ours / REQUIRED).read_bytes()}
    for (lesson, lang), path in versions.notebooks_in(ours).items():
        files[f"{lang}/{lesson}-{lang}.ipynb"] = path.read_bytes()
    models = labkits_model_answers()
    if folder:
        files |= _teachers_files(folder)
        for notebook in versions.notebooks_of(folder).values():
            models |= model_answers(notebook)
    if not any(name.startswith("table1.") for name in files):
        files["table1.csv"] = (bundled("data") / "table1.csv").read_bytes()
    saved = {question: [model.source, model.attachments] for question, model in models.items()}
    files[MODEL_ANSWERS] = json.dumps(saved, sort_keys=True).encode()
    own_reports = [name for name in files if name.startswith(f"{REPORT}-")]
    report = files[own_reports[0] if own_reports else f"en/{REPORT}-en.ipynb"]
    return files, versions.edition_of(json.loads(report))


def _edition_of_course(folder: Path) -> int | None:
    """The commonest edition among the teacher's notebooks, or else the one in required.toml."""
    if notebooks := versions.notebooks_of(folder).values():
        return mode(map(versions.edition_of, notebooks))
    named = read_required(folder / REQUIRED).edition if (folder / REQUIRED).exists() else None
    return None if named == versions.UNNUMBERED else named


def _teachers_files(folder: Path) -> dict[str, bytes]:
    """A teacher's course by file name: the students' notebooks, required.toml, table and logo."""
    packed = folder / versions.HANDED_OUT
    lessons = packed if is_adapted(folder) else folder
    files = _lesson_files(lessons) | _list_and_table(folder)
    if not files:
        raise LabError("grading.empty_course", path=folder)
    for version in versions.earlier_versions(packed):
        earlier = _lesson_files(version) | _list_and_table(version)
        files |= {f"{EARLIER_VERSIONS}/{version.name}/{name}": it for name, it in earlier.items()}
    if REQUIRED in files:
        logo = read_required(folder / REQUIRED, lessons).cover.logo
        path = (folder / logo).resolve()
        if path.is_file() and path.is_relative_to(folder.resolve()):
            files[path.relative_to(folder.resolve()).as_posix()] = path.read_bytes()
    return files


def _lesson_files(folder: Path) -> dict[str, bytes]:
    """The folder's notebooks without their solutions, by file name."""
    return {
        f"{lesson}-{lang}.ipynb": json.dumps(without_solutions(notebook)).encode()
        for (lesson, lang), notebook in versions.notebooks_of(folder).items()
    }


def _list_and_table(folder: Path) -> dict[str, bytes]:
    """The contents of the folder's required.toml and table1 files, by file name."""
    paths = (*folder.glob("table1.*"), *folder.glob(REQUIRED))
    return {path.name: path.read_bytes() for path in paths}
