"""`labkit submit`: check a student's folder, and pack it as <number>-<name>.zip."""

import copy
import io
import json
import re
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from labkit.files import write_whole
from labkit.messages import LabError, speaking, text
from labkit.notebook.export import pictures
from labkit.notebook.export.export import render
from labkit.notebook.records.outputs import joined, mark
from labkit.notebook.records.student import Student
from labkit.notebook.work.cells import dig
from labkit.notebook.work.reading import Work, read_own
from labkit.notebook.work.required import Required, missing, required_in

OTHER = "other"  # the zip's folder for second copies, and for files that are no lesson

# What leads up to a picture's address, and the address.
_PICTURE = re.compile(
    r"""(!\[[^\]\n]*\]\(<|<img\s[^<>]*?src=["'])([^"'<>\n]+)
      | (!\[[^\]\n]*\]\()((?:[^\s()]|\([^\s()]*\))+)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Submitted:
    path: Path
    missing: list[str]
    warnings: list[str]


def submit(folder: Path) -> Submitted:
    """Pack every required notebook with its PDF, and any other that holds work, finished or not."""
    paths = [path for path in sorted(folder.glob("*.ipynb")) if not path.name.startswith(".")]
    if not paths:
        raise LabError("handin.no_notebooks", folder=folder)
    required = required_in(folder)
    works: dict[Path, Work] = {}
    files: dict[str, bytes] = {}
    warnings = []
    for path in paths:
        try:
            works[path] = read_own(path)
        except LabError as error:
            warnings.append(str(error))
            with suppress(OSError):  # a teacher may still rescue something from it
                files[f"{OTHER}/{path.name}"] = path.read_bytes()
    if not works:
        raise LabError("handin.none_readable", reason=warnings[0])

    ranked = sorted(works, key=lambda path: _rank(works[path], path, required), reverse=True)
    chosen: dict[str, Path] = {}
    lacking = []
    warnings += filter(None, [required.problem])
    with speaking(works[ranked[0]].lang):
        for path in ranked:
            work = works[path]
            if not (_effort(work) or not work.lesson or work.lesson in required.notebooks):
                continue
            if work.lesson and chosen.setdefault(work.lesson, path) == path:
                files[f"{work.lesson}.ipynb"] = _self_contained(work, folder)
            elif _effort(work) or not work.lesson:
                files[f"{OTHER}/{path.name}"] = _self_contained(work, folder)
                if work.lesson:
                    first = chosen[work.lesson].name
                    warnings.append(text("handin.second_copy", second=path.name, first=first))

        for lesson in required.notebooks:
            if lesson not in chosen:
                lacking.append(text("handin.no_notebook", lesson=lesson))
                continue
            name, work = chosen[lesson].name, works[chosen[lesson]]
            lacking += [f"{name} · {line}" for line in missing(work, required)]
            try:
                files[f"{lesson}.pdf"], said = render(work, "pdf", folder)
            except LabError as error:  # the notebook alone is a complete submission
                said = [str(error)]
            warnings += [f"{name} · {line}" for line in said]

        students = (works[path].student for path in ranked)
        target = folder / file_name(max(students, key=lambda s: bool(s.number) + bool(s.name)))
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in sorted(files.items()):
                archive.writestr(name, content)
        write_whole(target, buffer.getvalue())
    return Submitted(target, lacking, warnings)


def file_name(student: Student) -> str:
    """Without what Windows forbids. A dot in the number could make a reserved name, as in CON.1."""

    def safe(part: str) -> str:
        return re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", " ".join(part.split()))[:36].strip(". ")

    number = safe(student.number.replace(".", "_")) or text("handin.blank_number")
    return f"{number}-{safe(student.name) or text('handin.blank_name')}.zip"


def _effort(work: Work) -> int:
    answers = sum(bool(question.answer) for question in work.questions)
    code = sum(exercise.edited for exercise in work.exercises)
    added = any(cell.role == "added" and cell.source.strip() for cell in work.cells)
    return len(work.logbook.records()) + answers + code + added


def _rank(work: Work, path: Path, required: Required) -> tuple[bool, bool, int, int, float]:
    """Of two copies, the one nearer to finished counts; then the fuller, and then the newer."""
    needed, effort = work.lesson in required.notebooks, _effort(work)
    return effort > 0, needed, -len(missing(work, required)), effort, path.stat().st_mtime


def _self_contained(work: Work, folder: Path) -> bytes:
    """The notebook with the pictures from its folder pasted in, and no out-of-date checklist."""
    nb = copy.deepcopy(work.notebook)
    for cell, saved in zip(work.cells, nb["cells"], strict=True):
        if cell.role == "checklist" and cell.outputs:
            saved["outputs"] = [output for output in cell.outputs if "entries" in mark(output)]
        if saved.get("cell_type") != "markdown":
            continue
        for number, found in enumerate(dict.fromkeys(_PICTURE.findall(cell.source))):
            start, url = filter(None, found)
            if ":" not in url and (image := pictures.image(pictures.find(url, {}, folder))):
                kind, encoded = pictures.unpacked(image)
                name = f"file-{number}.{kind}"
                saved["attachments"] = dig(saved, "attachments") | {
                    name: {f"image/{kind}": encoded}
                }
                source = joined(saved["source"])
                saved["source"] = source.replace(start + url, f"{start}attachment:{name}")
    return json.dumps(nb, ensure_ascii=False, indent=1).encode(errors="backslashreplace")
