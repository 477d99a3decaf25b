"""`labkit fill`: the totals go into a copy of the teacher's own sheet, by student number."""

import re
from pathlib import Path

from openpyxl.utils import get_column_letter

from labkit.datasets.reader.cells import read_bytes
from labkit.files import write_whole
from labkit.marking.grade import update
from labkit.marking.marks import shown
from labkit.marking.names import key_of, letters
from labkit.marking.patching import Values, patch_text, patch_workbook
from labkit.marking.roster import ClassList, class_lists
from labkit.marking.summary import about
from labkit.messages import LabError, text
from labkit.messages.wording import listed

# Headings as `letters` gives them. Moodle's worksheet says what its marks are out of.
MARK = re.compile(r"(?!最高).*(成绩|分数|得分|总分|评分)(\d*|百分制)|grade|mark|score|total")
OUT_OF = re.compile("maximumgrade|最高成绩|最高分")


def fill(output: Path, sheet: Path, heading: str = "") -> list[str]:
    """Returns the lines to print. `heading` names the column for the marks, or is its letter."""
    content = read_bytes(sheet)
    found, lines = class_lists(content, sheet.name)
    if not (content.startswith(b"PK") or found[0].grid.delimiter.strip(" ")):
        raise LabError("grading.fill_format", file=sheet.name)
    results = update(output).results
    finals = {key: result.final for key, result in results.items() if result.final is not None}
    values: dict[str, Values] = {}
    filled, unmarked = set(), []
    for each in found:
        cells = values[each.grid.sheet] = {}
        columns = _columns(each, heading, cells)
        out_of = [c for c, words in enumerate(each.header) if OUT_OF.fullmatch(letters(words))]
        for (line, row), k, number, name in each.entries():
            if number and (mark := finals.get(key_of(number))) is None:
                unmarked.append(f"{number} {name}".strip())
            elif number and mark is not None:
                most = each.grid.number("".join(row[c] for c in out_of[:1] if c < len(row)))
                if most > 0 and not isinstance(mark, str):
                    mark = round(mark * most / 100, 2)
                old = "".join(row[columns[k] : columns[k] + 1]).strip("-–")
                if old and not heading and old != mark != each.grid.number(old):
                    raise LabError("grading.fill_taken", file=each.title, line=line, value=old)
                cells[line, each.grid.left + columns[k]] = mark
                filled.add(key_of(number))
        where = listed(get_column_letter(each.grid.left + column + 1) for column in columns)
        lines.append(about(each.title, text("grading.fill_column", column=where)))
    target, grid = output / f"{sheet.stem}-filled{sheet.suffix}", found[0].grid
    if grid.sheet:
        write_whole(target, patch_workbook(content, values, sheet.name))
    else:
        write_whole(target, patch_text(content, values[""], grid))
    if unmarked:
        lines.append(text("grading.fill_unmarked", who=listed(unmarked, len(unmarked))))
    absent = [f"{results[k].number} ({shown(v)})" for k, v in finals.items() if k not in filled]
    if absent:
        lines.append(text("grading.fill_absent", who=listed(absent, len(absent))))
    return [*lines, text("grading.filled", count=len(filled), path=target)]


def _columns(found: ClassList, wanted: str, cells: Values) -> list[int]:
    """One for each list on the sheet. If there is none, its heading is added to `cells`."""
    rows, left = found.grid.rows, found.grid.left
    width = max(len(row) for _, row in rows)
    # A registrar's header may have two rows, as in 成绩 over 平时, 实验 and 期末.
    (_, below), _, number, _ = next(found.entries(), ((0, []), 0, "", ""))
    second = [*rows[found.start : found.start + 1], (0, [])][0][1]
    second = [] if number and second is below else second
    headings = [
        "".join(second[c : c + 1]) or "".join(found.header[c : c + 1]) for c in range(width)
    ]
    free = [c for c in range(width + 26) if c not in found.numbers + found.names]
    if wanted:
        columns = [c for c in free if letters("".join(headings[c : c + 1])) == letters(wanted)]
        columns = columns or [c for c in free if get_column_letter(left + c + 1) == wanted.upper()]
    else:
        columns = [c for c in free if c < width and MARK.fullmatch(letters(headings[c]))]
    if not (columns or wanted or any(second)) and len(found.numbers) == 1:
        if found.header:
            cells[rows[found.start - 1][0], left + width] = text("grading.fill_heading")
        return [width]
    if len(columns) != len(found.numbers):
        known = listed(filter(None, headings), 30)
        raise LabError("grading.fill_which", file=found.title, headings=known)
    return columns
