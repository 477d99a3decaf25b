"""gradebook.xlsx: an export with plain values. It is written anew, and never edited."""

import base64
import io
import json
import time
import uuid
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import fmean
from textwrap import wrap
from typing import Any

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font, PatternFill

from labkit.files import move
from labkit.marking.collect.submissions import Problem, Submission
from labkit.marking.course import TEXTS, Course
from labkit.marking.mark.marks import Marks, earned
from labkit.marking.mark.results import Result
from labkit.marking.mark.rubric import LONGEST, given
from labkit.messages import LabError, text
from labkit.messages.wording import listed

FORMAT = 3
NAME, BACKUPS = "gradebook.xlsx", "backups"
SNAPSHOT = "labkit"  # a hidden sheet with what was exported, by which an import finds the edits
WIDTHS = {"id": 21, "comment": 36, "recheck": 24, "doubt": 44, "facts": 60, "file": 70}
_WRAPPED, _TO_FILL = Alignment(vertical="top", wrap_text=True), PatternFill("solid", "FFF8DC")


def snapshot_of(
    students: list[Submission], results: Mapping[str, Result], marks: Marks
) -> dict[str, Any]:
    """All that the sheet of marks shows, and which notebooks each row stands for.

    A copy is hidden in the workbook, where an import compares it with the cells. Its keys are those
    that earlier versions used.
    """
    course, rows = marks.course, {}
    for student in students:
        result = results[student.key]
        markers = {given(marks.ledger, cell).by for cell in result.cells.values()}
        rows[student.key] = {
            "id": student.number,
            "name": student.name,
            "group": student.group,
            **result.values,
            "status": student.status,
            "doubt": "\n".join(doubt.reason for doubt in result.doubts),
            "facts": "\n".join(student.facts),
            "by": listed(sorted(markers - {""})),
            "file": "\n".join(file.path for file in student.works.values() or student.files[:3]),
        }
    columns = ["id", "name", "group", *course.ranges, *TEXTS]
    columns += ["status", "doubt", "facts", "by", "file"]
    headings = {column: _heading(column, course) for column in columns}
    return {
        "ledger": marks.ledger["setting"]["id"],
        "marks": {"title": text("grading.sheet_marks"), "headings": headings, "ours": rows},
        "papers": {student.key: student.work_ids for student in students if student.works},
        "by_hand": {key: list(result.cells) for key, result in results.items()},
    }


def _heading(column: str, course: Course) -> str:
    """The heading of a column in the sheet of marks."""
    if question := course.questions.get(column):
        facts = {"number": question.number, "full": course.ranges[column], "id": question.id}
        return text("grading.column_question", **facts)
    if column == "penalty" or column not in course.ranges:
        return text(f"grading.column_{column}")
    return text("grading.column_part", what=course.title(column), full=course.ranges[column])


def attainment(
    students: list[Submission], results: Mapping[str, Result], course: Course
) -> list[list[Any]]:
    """The rows of the sheet of aims: the share of each aim's marks that was earned.

    The means of everyone and of each class come first, and then each student with a final mark.
    """
    aims = {name: course.columns_named(*aim.parts) for name, aim in course.required.aims.items()}
    worth = {name: sum(course.weights[c] for c in aims[name]) for name in aims if aims[name]}
    if not worth:
        return []

    def shares(members: list[Submission]) -> Iterable[float | None]:
        for name in worth:
            found = (earned(results[s.key].values, aims[name], course) for s in members)
            points = [each for each in found if each is not None]
            yield round(fmean(points) / worth[name], 3) if points else None

    header = [_heading(column, course) for column in ("id", "name", "group")]
    for name, points in worth.items():
        title = course.required.aims[name].title
        header.append(text("grading.column_aim", name=name, title=title, worth=round(points, 1)))
    final = [student for student in students if results[student.key].final is not None]
    classes = {text("marking.everyone"): final}
    for group in sorted({student.group for student in final} - {""}):
        classes[group] = [student for student in final if student.group == group]
    rows: list[list[Any]] = [header]
    for group, members in classes.items():
        rows.append([text("grading.mean_of", count=len(members)), "", group, *shares(members)])
    for student in final:
        rows.append([student.number, student.name, student.group, *shares([student])])
    return rows


def workbook(snapshot: dict[str, Any], problems: list[Problem], aims: list[list[Any]]) -> bytes:
    """The gradebook's bytes: sheets for the marks, the problems and any aims, and the snapshot."""
    book = openpyxl.Workbook()
    del book[book.sheetnames[0]]
    _add_marks(book, snapshot["marks"])
    rows = [[text("grading.column_kind"), text("grading.column_id"), text("grading.column_reason")]]
    rows += [[problem.kind.words, problem.number, problem.reason] for problem in problems]
    _add_sheet(book, text("grading.sheet_problems"), rows, [20, 21, 110])
    if aims:
        _add_sheet(book, text("grading.sheet_aims"), aims, [28] * len(aims[0]))
    _add_snapshot(book, snapshot)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _add_marks(book: Any, written: dict[str, Any]) -> None:
    """Add the sheet of marks, with the columns that the teacher fills in tinted."""
    columns = list(written["headings"])
    lines = (written["headings"], *written["ours"].values())
    rows = [[line[column] for column in columns] for line in lines]
    sheet = _add_sheet(book, written["title"], rows, [WIDTHS.get(c, 16) for c in columns])
    for column, cells in zip(columns, sheet.iter_cols(min_row=2), strict=False):
        if ":" in column or column in ("penalty", "comment"):
            for cell in cells:
                cell.fill = _TO_FILL


def _add_snapshot(book: Any, snapshot: dict[str, Any]) -> None:
    """Add a hidden sheet that holds the snapshot, compressed and cut into cells."""
    hidden = book.create_sheet(SNAPSHOT)
    hidden.sheet_state = "veryHidden"
    hidden.append(["format", FORMAT])
    unique = snapshot | {"export": uuid.uuid4().hex}  # two exports may have the very same marks
    packed = base64.b64encode(zlib.compress(json.dumps(unique).encode())).decode()
    for row, piece in enumerate(wrap(packed, LONGEST), 2):
        hidden.cell(row, 1, piece).data_type = "s"


def _add_sheet(book: Any, title: str, rows: list[list[Any]], widths: list[int]) -> Any:
    """Add a sheet whose first row is its header. Text that begins with = stays text."""
    sheet = book.create_sheet(title)
    for line, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(line, column)
            cell.alignment = _WRAPPED
            if value and isinstance(value, str):
                cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value.encode(errors="replace").decode())
                cell.data_type, cell.quotePrefix = "s", value.startswith(("=", "+", "-", "@"))
            elif value != "":
                cell.value = value
    for cell, width in zip(sheet[1], widths, strict=True):
        cell.font, cell.fill = Font(bold=True, color="FFFFFF"), PatternFill("solid", "1F3A5F")
        sheet.column_dimensions[cell.column_letter].width = width
    sheet.freeze_panes, sheet.auto_filter.ref = "C2", sheet.dimensions
    return sheet


def is_open(path: Path) -> bool:
    """Is the file open in Excel, WPS or LibreOffice? Each keeps a marker beside such a file."""
    return any(path.with_name(m).exists() for m in (f"~${path.name}", f".~lock.{path.name}#"))


def retire(path: Path, output: Path) -> Path:
    """Move a file among the backups, and return where it is now."""
    if is_open(path):
        raise LabError("files.in_use", path=path)
    stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}"
    (output / BACKUPS).mkdir(exist_ok=True)
    kept = output / BACKUPS / f"{path.stem}-{stamp}{path.suffix}"
    move(path, kept)
    return kept
