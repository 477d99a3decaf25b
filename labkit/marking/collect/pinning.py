"""The marks folder keeps its own copy of the course, the roster and the model answers.

So the folder works on another computer, and a new edition of labkit changes no mark.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from statistics import mode
from typing import Any

from labkit.datasets.reader.cells import read_bytes
from labkit.files import bundled, delete, write_whole
from labkit.handout.course import is_adapted
from labkit.marking.collect.roster import read_roster
from labkit.marking.ledger import STORE, Ledger
from labkit.messages import LabError
from labkit.notebook.ipynb import read_or_empty
from labkit.notebook.work import editions
from labkit.notebook.work.required import DEFAULT

PATHS = ("submissions", "course", "roster", "answers")
PINNED_COURSE, PINNED_ANSWERS = Path(STORE, "course"), Path(STORE, "answers")
LABKITS_LIST = "labkit.toml"  # labkit's required.toml, which counts if the teacher has none
REPORT = "08_lab_report"


def checked_paths(output: Path, before: dict[str, Any], given: dict[str, Any]) -> dict[str, Path]:
    """The paths in use, without those that have gone and of which the folder has a copy."""
    settings, paths = before | given, {}
    if not settings.get("submissions"):
        raise LabError("grading.not_graded", path=output)
    for name in filter(settings.get, PATHS):
        path, copy = Path(settings[name]), "listing" if name == "submissions" else name
        if path.is_dir() if name == "course" else path.exists():
            paths[name] = path
        elif name in given:
            raise LabError("grading.no_such_path", path=path)
        elif not (output / STORE / copy).exists():
            raise LabError("grading.moved_path", path=path)
    submissions, course = paths.get("submissions"), paths.get("course")
    if output == submissions:
        raise LabError("grading.output_is_input", path=output)
    if course and submissions and submissions.is_relative_to(course):
        raise LabError("grading.inside_course", submissions=submissions, course=course)
    return paths


def pin_sources(
    output: Path, paths: dict[str, Path], settings: dict[str, Any], ledger: Ledger
) -> Path | None:
    """Copy what the paths hold, set the edition in `settings`, and return the roster's copy."""
    before, rosters = ledger["setting"], output / STORE / "roster"
    if roster := paths.get("roster"):
        content, copy = read_bytes(roster), rosters / roster.name
        if not copy.exists() or copy.read_bytes() != content:
            _refuse_if_bad(roster)
            pin(rosters, {roster.name: content})
    if "answers" in paths:
        pin(output / PINNED_ANSWERS, lesson_files(paths["answers"]))
    elif before.get("answers") and not settings["answers"]:
        delete(output / PINNED_ANSWERS)
    is_new = any(settings.get(name) != before.get(name) for name in ("course", "edition"))
    is_due = is_new or not (settings["edition"] and (output / PINNED_COURSE).exists())
    if "course" in paths or (is_due and not settings.get("course")):
        edition = settings["edition"] or _edition_of_reports(output, ledger)
        files, settings["edition"] = course_files(paths.get("course"), edition)
        pin(output / PINNED_COURSE, files)
    return next(rosters.glob("[!.]*")) if settings.get("roster") else None


def _refuse_if_bad(roster: Path) -> None:
    """Before the long reading of the class, which only a tie between columns has to wait for."""
    try:
        read_roster(roster)
    except LabError as error:
        if error.key != "grading.roster_which":
            raise


def _edition_of_reports(output: Path, ledger: Ledger) -> int | None:
    digests = [entry["digest"] for entry in ledger["file"].values() if entry["counts"]]
    copies = filter(Path.exists, (output / STORE / f"{digest}.notebook" for digest in digests))
    return mode([editions.edition_of(read_or_empty(path)) for path in copies] or [None])


def pin(folder: Path, files: Mapping[str, bytes]) -> None:
    """Make the folder hold just these files."""
    for name, content in files.items():
        if not (folder / name).exists() or (folder / name).read_bytes() != content:
            write_whole(folder / name, content)
    for path in list(folder.rglob("*")):
        if path.is_file() and path.relative_to(folder).as_posix() not in files:
            delete(path)


def lesson_files(folder: Path) -> dict[str, bytes]:
    paths = editions.notebooks_in(folder).items()
    return {f"{lesson}-{lang}.ipynb": path.read_bytes() for (lesson, lang), path in paths}


def course_files(folder: Path | None, edition: int | None) -> tuple[dict[str, bytes], int]:
    """The course's files, and its edition. labkit's own lessons go in en/ and zh/."""
    files = {}
    if folder:
        for path in (*folder.glob("table1.*"), *folder.glob(DEFAULT.name)):
            files[path.name] = path.read_bytes()
        # What students got lacks the teacher's trial answers.
        files |= lesson_files(folder / editions.HANDED_OUT if is_adapted(folder) else folder)
        if not files:
            raise LabError("grading.empty_course", path=folder)
    if not any(name.startswith("table1.") for name in files):
        files["table1.csv"] = (bundled("data") / "table1.csv").read_bytes()
    notebooks = editions.course_notebooks(None, edition)
    for (lesson, lang), notebook in notebooks.items():
        files[f"{lang}/{lesson}-{lang}.ipynb"] = json.dumps(notebook).encode()
    own_reports = [json.loads(files[name]) for name in files if name.startswith(f"{REPORT}-")]
    edition = editions.edition_of((own_reports or [notebooks[REPORT, "en"]])[0])
    rules = editions.FIRST_EDITION / DEFAULT.name if edition == 1 else DEFAULT
    return files | {LABKITS_LIST: rules.read_bytes()}, edition
