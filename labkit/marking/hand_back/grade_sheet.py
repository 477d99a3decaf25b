"""`labkit fill`: the totals go into a copy of the teacher's own sheet, by student number."""

import re
from pathlib import Path

from openpyxl.utils import get_column_letter

from labkit.datasets.reader.table_file import read_bytes
from labkit.files import write_whole
from labkit.marking.collect.roster import ClassList, cell_at, class_lists
from labkit.marking.collect.summary import about
from labkit.marking.grade import update
from labkit.marking.hand_back.patching import Values, patch_text, patch_workbook
from labkit.marking.mark.marks import shown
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


def fill(output: Path, sheet: Path, wanted: str = "") -> list[str]:
    """Fill a copy, and return the lines to print. `wanted` is a column's heading or letter."""
    content, state = read_bytes(sheet), update(output)
    results = state.results
    found, passed_over = class_lists(sheet, results)
    lines = state.news + passed_over
    if not (content.startswith(b"PK") or found[0].grid.delimiter.strip(" ")):
        raise LabError("grading.fill_format", file=sheet.name)
    absent = {key: result.final for key, result in results.items() if result.final is not None}
    values: dict[str, Values] = {}
    filled, unmarked = set(), []
    for each in found:
        grid, headings = each.grid, _headings(each)
        cells = values[grid.sheet] = {}
        columns = _columns(each, headings, wanted, f'labkit fill "{output}" "{sheet}"')
        if columns == [new := max(headings)] and each.header.cells:
            cells[each.header.line, grid.left + new] = headings[new]
        where = listed(f"{_letter(each, c)} ({headings.get(c) or '–'})" for c in columns)
        lines.append(about(each.title, text("grading.fill_column", column=where)))
        out_of = [c for c, heading in headings.items() if OUT_OF.fullmatch(letters(heading))]
        for (line, row), k, number, name in each.entries():
            result = results.get(key := key_of(number))
            absent.pop(key, None)
            if not result or (mark := result.final) is None:
                if number:
                    unmarked.append(f"{number} {name}".strip())
            elif is_another(name, result.name, [other.name for other in results.values()]):
                who = {"number": number, "name": name, "own": result.name}
                lines.append(text("grading.fill_slipped", file=each.title, line=line, **who))
            else:
                most = cell_at(row, out_of[0]) if out_of else cell_at(each.points, columns[k])
                if grid.number(most) > 0 and not isinstance(mark, str):
                    mark = round(mark * grid.number(most) / 100, 2)
                old = cell_at(row, columns[k]).strip("-–")
                if old and not wanted and mark not in (old, grid.number(old)):
                    raise LabError("grading.fill_taken", file=each.title, line=line, value=old)
                cells[line, grid.left + columns[k]] = mark
                filled.add(key)
    target = output / f"{sheet.stem}-filled{sheet.suffix}"
    if grid.sheet:
        write_whole(target, patch_workbook(content, values, sheet.name))
    else:
        write_whole(target, patch_text(content, values[""], grid))
    if unmarked:
        lines.append(text("grading.fill_unmarked", who=listed(unmarked, len(unmarked))))
    if missing := [f"{results[key].number} ({shown(mark)})" for key, mark in absent.items()]:
        lines.append(text("grading.fill_absent", who=listed(missing, len(missing))))
    return [*lines, text("grading.filled", count=len(filled), path=target)]


def _letter(found: ClassList, column: int) -> str:
    return get_column_letter(found.grid.left + column + 1)


def _headings(found: ClassList) -> dict[int, str]:
    """The heading of each column but the numbers and names, and last that of a new column."""
    width, own = max(len(row) for _, row in found.grid.rows), found.numbers + found.names
    # A registrar's header may have two rows, as in 成绩 over 平时, 实验 and 期末.
    upper, lower = found.header.cells, found.rows[0].cells if found.rows else []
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
        if MARK.fullmatch(heading := letters(headings[column])):
            return True
        cells = {cell_at(entry.row.cells, column) for entry in found.entries() if entry.number}
        may_be_marks = cells == {""} or any(map(MARK_CELL.fullmatch, cells))
        return may_be_marks and not is_moodle and not NO_MARK.fullmatch(heading)

    return list(filter(is_place, list(headings)[:-1]))


def _columns(found: ClassList, headings: dict[int, str], wanted: str, command: str) -> list[int]:
    """The column to fill in each list on the sheet: the wanted one, or else its only place."""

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
    for column in [*places, new] if len(found.numbers) == 1 else places:
        safe = re.sub(r"[^\w ().]|^-", " ", headings[column]).strip()  # in any shell
        names.append(safe if len(headed(safe)) == len(found.numbers) else _letter(found, column))
    calls = "\n".join(f'{command} --column "{name}"' for name in dict.fromkeys(names))
    raise LabError("grading.fill_which", file=found.title, calls=calls)
