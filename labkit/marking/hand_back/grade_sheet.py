"""`labkit fill`: the totals go into a copy of the teacher's own sheet, by student number."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from openpyxl.utils import get_column_letter

from labkit.datasets.reader.table_file import Row, read_bytes
from labkit.files import write_whole
from labkit.marking.collect.roster import ClassList, cell_at, class_lists
from labkit.marking.collect.summary import about
from labkit.marking.grade import update
from labkit.marking.hand_back.patching import Values, patch_text, patch_workbook
from labkit.marking.mark.marks import shown
from labkit.marking.mark.results import Result
from labkit.marking.names import is_another, key_of, letters
from labkit.messages import LabError, text
from labkit.messages.wording import listed

# Headings as `letters` gives them. Moodle's worksheet says what its marks are out of.
MARK = re.compile(
    r"(?!最高).*(成绩|分数|得分|总分|评分)(\d*|百分制)|(lab)?(grade|mark|score)|total|(lab|实验)\d*"
)
NO_MARK = re.compile(r"|.*[号班组级]|.*id|no|class|group|section|(note|remark|comment)s?|备注")
OUT_OF = re.compile("maximumgrade|最高成绩|最高分")
MARK_CELL = re.compile(r"\d{1,3}([.,]\d+)?|[A-F][+-]?|[优良中].?|不?[及合]格|[-–]")


@dataclass
class _Tally:
    """What filling the lists of a file has found so far."""

    lines: list[str]  # for the teacher
    seen: set[str] = field(default_factory=set)  # the keys of the students who have a row
    filled: set[str] = field(default_factory=set)  # the keys of those whose mark was entered
    unmarked: list[str] = field(default_factory=list)  # those with a row, but no final mark


def fill(output: Path, sheet: Path, wanted: str = "") -> list[str]:
    """Write a copy of `sheet` with each student's total in it, and return the lines to print.

    `wanted` is the heading or the letter of the column to fill.
    """
    content = read_bytes(sheet)
    state = update(output)
    found, passed_over = class_lists(sheet, state.results)
    grid = found[0].grid
    is_zip = content.startswith(b"PK")  # as an .xlsx file is
    if not (is_zip or grid.delimiter.strip(" ")):
        raise LabError("grading.fill_format", file=sheet.name)
    tally = _Tally(state.news + passed_over)
    command = f'labkit fill "{output}" "{sheet}"'
    values = {
        each.grid.sheet: _cells_to_fill(each, state.results, wanted, command, tally)
        for each in found
    }
    target = output / f"{sheet.stem}-filled{sheet.suffix}"
    if grid.sheet:
        write_whole(target, patch_workbook(content, values, sheet.name))
    else:
        write_whole(target, patch_text(content, values[""], grid))

    lines = tally.lines
    if tally.unmarked:
        lines.append(text("grading.fill_unmarked", who=listed(tally.unmarked, len(tally.unmarked))))
    absent = [
        f"{result.number} ({shown(result.final)})"
        for key, result in state.results.items()
        if result.final is not None and key not in tally.seen
    ]
    if absent:
        lines.append(text("grading.fill_absent", who=listed(absent, len(absent))))
    return [*lines, text("grading.filled", count=len(tally.filled), path=target)]


def _cells_to_fill(
    found: ClassList, results: dict[str, Result], wanted: str, command: str, tally: _Tally
) -> Values:
    """The marks to write into one sheet, and the heading of a new column if one is needed."""
    grid, headings = found.grid, _headings(found)
    columns = _columns(found, headings, wanted, command)
    cells: Values = {}
    new = max(headings)
    if columns == [new] and found.header.cells:
        cells[found.header.line, grid.left + new] = headings[new]
    where = listed(f"{_letter(found, c)} ({headings.get(c) or '–'})" for c in columns)
    tally.lines.append(about(found.title, text("grading.fill_column", column=where)))
    classmates = [result.name for result in results.values()]
    for row, block, number, name in found.entries():
        key = key_of(number)
        tally.seen.add(key)
        result = results.get(key)
        if not result or result.final is None:
            if number:
                tally.unmarked.append(f"{number} {name}".strip())
        elif is_another(name, result.name, classmates):
            who = {"number": number, "name": name, "own": result.name}
            tally.lines.append(text("grading.fill_slipped", file=found.title, line=row.line, **who))
        else:
            column = columns[block]
            mark = _rescaled(result.final, found, headings, row, column)
            old = cell_at(row.cells, column).strip("-–")
            if old and not wanted and mark not in (old, grid.number(old)):
                raise LabError("grading.fill_taken", file=found.title, line=row.line, value=old)
            cells[row.line, grid.left + column] = mark
            tally.filled.add(key)
    return cells


def _rescaled(
    total: float | str, found: ClassList, headings: dict[int, str], row: Row, column: int
) -> float | str:
    """The total out of the full marks that a Moodle or Canvas sheet states, or else as it is."""
    out_of = [c for c, heading in headings.items() if OUT_OF.fullmatch(letters(heading))]
    stated = cell_at(row.cells, out_of[0]) if out_of else cell_at(found.points, column)
    full = found.grid.number(stated)
    if full > 0 and not isinstance(total, str):
        return round(total * full / 100, 2)
    return total


def _letter(found: ClassList, column: int) -> str:
    """The letter by which a spreadsheet names that column."""
    return get_column_letter(found.grid.left + column + 1)


def _headings(found: ClassList) -> dict[int, str]:
    """The heading of each column but the numbers and names, and last that of a new column."""
    width = max(len(row.cells) for row in found.grid.rows)
    own = found.numbers + found.names
    # A registrar's header may have two rows, as in 成绩 over 平时, 实验 and 期末.
    upper = found.header.cells
    lower = found.rows[0].cells if found.rows else []
    if found.points or any(cell_at(lower, c) for c in own):
        lower = []
    headings = {c: cell_at(lower, c) or cell_at(upper, c) for c in range(width) if c not in own}
    return headings | {width: text("grading.fill_heading")}


def _places(found: ClassList, headings: dict[int, str]) -> list[int]:
    """The columns that are meant for a mark, whether or not they hold one yet."""
    is_moodle = any(OUT_OF.fullmatch(letters(heading)) for heading in headings.values())

    def is_place(column: int) -> bool:
        if found.points:
            return found.grid.is_number(cell_at(found.points, column))
        heading = letters(headings[column])
        if MARK.fullmatch(heading):
            return True
        cells = {cell_at(entry.row.cells, column) for entry in found.entries() if entry.number}
        may_be_marks = cells == {""} or any(map(MARK_CELL.fullmatch, cells))
        return may_be_marks and not is_moodle and not NO_MARK.fullmatch(heading)

    *existing, _new = headings
    return [column for column in existing if is_place(column)]


def _columns(found: ClassList, headings: dict[int, str], wanted: str, command: str) -> list[int]:
    """The column to fill in each list on the sheet: the wanted one, or else its only place.

    If that is unclear, the error gives `command` with each possible --column.
    """

    def headed(words: str) -> list[int]:
        columns = [c for c, heading in headings.items() if letters(heading) == letters(words)]
        return [c for c in columns if c != new] or columns

    places, new = _places(found, headings), max(headings)
    if wanted:
        free = (c for c in range(new + 26) if c not in found.numbers + found.names)
        columns = headed(wanted) or [c for c in free if _letter(found, c) == wanted.upper()]
    elif found.points or all(MARK.fullmatch(letters(headings[c])) for c in places):
        columns = places or [new]
    else:
        columns = []
    if len(columns) == len(found.numbers):
        return columns
    names = []
    offered = [*places, new] if len(found.numbers) == 1 else places
    for column in offered:
        safe = re.sub(r"[^\w ().]|^-", " ", headings[column]).strip()  # in any shell
        names.append(safe if len(headed(safe)) == len(found.numbers) else _letter(found, column))
    calls = "\n".join(f'{command} --column "{name}"' for name in dict.fromkeys(names))
    raise LabError("grading.fill_which", file=found.title, calls=calls)
