"""`labkit fill`: the totals go into a copy of the teacher's own sheet, by student number."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from openpyxl.utils import get_column_letter

from labkit.datasets.reader.table_file import read_bytes
from labkit.files import write_whole
from labkit.marking.collect.roster import ClassList, cell_at, class_lists
from labkit.marking.collect.summary import about
from labkit.marking.grade import update
from labkit.marking.hand_back.patching import Values, patch_text, patch_workbook
from labkit.marking.mark.marks import shown
from labkit.marking.mark.results import Result
from labkit.marking.names import is_another, key_of, letters, sorted_letters
from labkit.messages import LabError, text
from labkit.messages.wording import listed

# Headings as `letters` gives them. Moodle's worksheet says what its marks are out of.
MARK = re.compile(
    r"(?!最[高后]).*(成绩|分数|得分|总分|评分)(\d?|100|百分制)"
    r"|(lab)?(grade|mark|score)|total|(lab|实验)\d*"
)
NO_MARK = re.compile(
    r"|.*([号班组]|[班年]级)|.*id|no|class|group|section|(note|remark|comment)s?|备注"
    r"|sex|gender|email.*|major|department|性别|邮箱|专业|学院|院系"
)
ASSIGNMENT = re.compile(r".*\(\d+\)")  # Canvas heads one with its id, even if it has no points
OUT_OF = re.compile("maximumgrade|最高成绩|最高分")
PARTICIPANT = re.compile(r"[^\W\d]+ ?\d+")  # as each row of Moodle's worksheet begins


def fill(output: Path, sheet: Path, wanted: str = "", tabs: Collection[str] = ()) -> list[str]:
    """Write a copy of `sheet` with each student's total in it, and return the lines to print.

    `wanted` is the heading or the letter of the column to fill, and `tabs` are the names of the
    workbook's sheets to fill.
    """
    content = read_bytes(sheet)
    state = update(output)
    found, passed_over = class_lists(sheet, state.results)
    grid = found[0].grid
    is_zip = content.startswith(b"PK")  # as an .xlsx file is
    if not (is_zip or grid.delimiter.strip(" ")):
        raise LabError("grading.fill_format", file=sheet.name)
    lines = state.news + passed_over
    command = f'labkit fill "{output}" "{sheet}"'
    found = [_with_names(each, state.results) for each in _chosen(found, tabs, wanted, command)]
    command += "".join(f' --tab "{_safe(tab)}"' for tab in tabs)
    values: dict[str, Values] = {}
    filled: set[str] = set()
    for each in found:
        if header := each.second_header():
            raise LabError("grading.fill_second_header", file=each.title, line=header.line)
        columns = _columns(each, wanted, command)
        values[each.grid.sheet], keys = _cells(each, columns, state.results, bool(wanted), lines)
        filled |= keys
    target = output / f"{sheet.stem}-filled{sheet.suffix}"
    if grid.sheet:
        write_whole(target, patch_workbook(content, values, sheet.name))
    else:
        write_whole(target, patch_text(content, values[""], grid))

    finals = {key: result for key, result in state.results.items() if result.final is not None}
    rows = {key_of(e.number): e for each in found for e in each.entries() if e.number}
    unmarked = [f"{e.number} {e.name}".strip() for key, e in rows.items() if key not in finals]
    if unmarked:
        lines.append(text("grading.fill_unmarked", who=listed(unmarked, len(unmarked))))
    absent = [f"{r.number} ({shown(r.final)})" for key, r in finals.items() if key not in rows]
    if absent:
        lines.append(text("grading.fill_absent", who=listed(absent, len(absent))))
    return [*lines, text("grading.filled", count=len(filled), path=target)]


def _safe(words: str) -> str:
    """The words without any sign that a shell would act on."""
    return re.sub(r"[^\w ().]|^-", " ", words).strip()


def _chosen(
    found: list[ClassList], tabs: Collection[str], wanted: str, command: str
) -> list[ClassList]:
    """The sheets that `tabs` name, or else all, provided that no student is on two of them."""
    names = {letters(each.grid.sheet) for each in found}
    keys = [key for each in found for key in {key_of(e.number) for e in each.entries()} if key]
    if tabs and names.issuperset(map(letters, tabs)):
        return [each for each in found if letters(each.grid.sheet) in map(letters, tabs)]
    if not found[0].grid.sheet or (not tabs and len(set(keys)) == len(keys)):
        return found
    column = f' --column "{_safe(wanted)}"' if wanted else ""
    calls = "\n".join(f'{command} --tab "{_safe(each.grid.sheet)}"{column}' for each in found)
    raise LabError("grading.fill_which_tab", file=found[0].grid.file, calls=calls)


def _with_names(found: ClassList, results: dict[str, Result]) -> ClassList:
    """The list with its column of names, which the names themselves show if no heading does."""
    known = {sorted_letters(result.name) for result in results.values()} - {""}
    if found.names:
        return found
    rows = (enumerate(cells) for _, cells in found.rows)
    columns = sorted({c for cells in rows for c, cell in cells if sorted_letters(cell) in known})
    return replace(found, names=columns[: len(found.numbers)])


def _cells(
    found: ClassList, columns: list[int], results: dict[str, Result], forced: bool, lines: list[str]
) -> tuple[Values, set[str]]:
    """The cells to write into one sheet, and the keys of the students whose marks they are.

    Another mark in a cell is replaced only if `forced`. Notes for the teacher are added to `lines`.
    """
    grid, headings = found.grid, _headings(found)
    cells: Values = {}
    new = max(headings)
    if columns == [new] and found.header.cells:
        cells[found.header.line, grid.left + new] = headings[new]
    where = listed(f"{_letter(found, c)} ({headings.get(c) or '–'})" for c in columns)
    lines.append(about(found.title, text("grading.fill_column", column=where)))
    classmates = [result.name for result in results.values()]
    out_of = _moodles_maximum(found, headings)
    places = Counter(key_of(entry.number) for entry in found.entries())
    filled, scales, replaced = set(), set(), []
    for row, block, number, name in found.entries():
        result = results.get(key_of(number))
        if not result or result.final is None:
            continue
        if is_another(name, result.name, classmates):
            who = {"number": number, "name": name, "own": result.name}
            lines.append(text("grading.fill_slipped", file=found.title, line=row.line, **who))
            continue
        if places[key_of(number)] > 1:
            lines.append(text("grading.fill_twice", file=found.title, line=row.line, number=number))
            continue
        column, mark = columns[block], result.final
        full_marks = cell_at(row.cells, out_of[0]) if out_of else cell_at(found.points, column)
        if re.search(r"\d", full_marks) and not grid.is_number(full_marks):
            raise LabError("grading.fill_out_of", file=found.title, found=full_marks)
        if grid.number(full_marks) > 0 and not isinstance(mark, str):
            mark = round(mark * grid.number(full_marks) / 100, 2)
            scales.add(shown(grid.number(full_marks)))
        old = cell_at(row.cells, column).strip("-–")
        if old and mark not in (old, grid.number(old)):
            if not forced:
                raise LabError("grading.fill_taken", file=found.title, line=row.line, value=old)
            replaced.append(f"{number} ({old} → {shown(mark)})")
        cells[row.line, grid.left + column] = mark
        filled.add(key_of(number))
    if replaced:
        lines.append(text("grading.fill_replaced", who=listed(replaced, len(replaced))))
    if scales - {"100"}:
        lines.append(text("grading.fill_scaled", full=listed(sorted(scales))))
    return cells, filled


def _moodles_maximum(found: ClassList, headings: dict[int, str]) -> list[int]:
    """The column in which Moodle's worksheet says what the grade is out of, if this is one.

    On another Chinese sheet, the same heading means the highest mark that anyone got.
    """
    is_moodle = 0 not in found.numbers and any(
        PARTICIPANT.fullmatch(cells[0]) for _, cells in found.rows
    )
    columns = [c for c, heading in headings.items() if OUT_OF.fullmatch(letters(heading))]
    return [c for c in columns if is_moodle or headings[c].isascii()]


def _is_canvas(found: ClassList) -> bool:
    return "pointspossible" in map(letters, found.points)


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
    """The columns that may be meant for a mark. Their headings tell, and not what they hold."""
    *existing, _new = headings
    if _is_canvas(found):
        with_points = [c for c in existing if found.grid.is_number(cell_at(found.points, c))]
        return [c for c in existing if c in with_points or ASSIGNMENT.fullmatch(headings[c])]
    if _moodles_maximum(found, headings):
        return [c for c in existing if MARK.fullmatch(letters(headings[c]))]
    return [c for c in existing if not NO_MARK.fullmatch(letters(headings[c]))]


def _is_one_for_each_list(columns: list[int], found: ClassList) -> bool:
    """Has each list on the sheet one of the columns, before the next list begins?"""
    are_before_next = all(c < start for c, start in zip(columns, found.numbers[1:], strict=False))
    return len(columns) == len(found.numbers) and are_before_next


def _columns(found: ClassList, wanted: str, command: str) -> list[int]:
    """The column to fill in each list on the sheet: the wanted one, or else its only place.

    If that is unclear, the error gives `command` with each possible --column.
    """
    headings = _headings(found)

    def headed(words: str) -> list[int]:
        columns = [c for c, heading in headings.items() if letters(heading) == letters(words)]
        return [c for c in columns if c != new] or columns

    places, new = _places(found, headings), max(headings)
    if wanted:
        free = (c for c in range(new + 26) if c not in found.numbers + found.names)
        columns = headed(wanted) or [c for c in free if _letter(found, c) == wanted.upper()]
    elif _is_canvas(found) or all(MARK.fullmatch(letters(headings[c])) for c in places):
        columns = places or [new]
    else:
        columns = []
    if _is_one_for_each_list(columns, found):
        return columns
    names = []
    for column in [*places, new]:
        safe = _safe(headings[column])
        if _is_one_for_each_list(headed(safe), found):
            names.append(safe)
        elif len(found.numbers) == 1:
            names.append(_letter(found, column))
    if not names:
        raise LabError("grading.fill_lists", file=found.title)
    calls = "\n".join(f'{command} --column "{name}"' for name in dict.fromkeys(names))
    raise LabError("grading.fill_which", file=found.title, calls=calls)
