"""What the gradebook says: a row for each student, and the list of problems."""

from collections.abc import Iterator

from openpyxl.worksheet.datavalidation import DataValidation

from labkit.datasets.wording import listed
from labkit.marking.course import Course
from labkit.marking.hands import Hand, Problem
from labkit.marking.marks import FULL, faults, formula, is_begun, question_columns, total
from labkit.marking.merging import merge
from labkit.marking.table import ID, put_text
from labkit.marking.workbook import Book
from labkit.messages import text

PAGES = "pages"
TO_FILL, TOTAL = "FFF8DC", "EAF0F7"
WIDTHS = {ID: 21, "name": 18, "experiments": 15, "exercises": 16, "total": 14, "comment": 36}
WIDTHS |= {"recheck": 24, "status": 18, "facts": 60, "file": 70}


def students_in(book: Book) -> dict[str, str]:
    """Number → name, as labkit last wrote them."""
    return {row[ID]: row.get("name") or "" for row in book.marks.ours.values() if ID in row}


def fill(
    book: Book, sides: list[Book], hands: list[Hand], problems: list[Problem], course: Course
) -> list[str]:
    """Bring the book up to date. Returns lines for the teacher."""
    marks = book.marks
    lines = [text("grading.lost_column", heading=" ".join(h.split())) for h in marks.lost]
    _columns(book, course, hands)
    present = {_student(book, hand, course) for hand in hands}
    for row in marks.rows.keys() & book.papers.keys() - present:
        marks.write(row, "status", text("grading.gone"))
    for side in sides:
        lines += _merge(book, side)
    for row in marks.rows.keys() & marks.ours.keys():
        marks.write(row, "total", formula(book, row, course), formula=True)
        if not marks.is_typed(row, "total"):
            book.results["marks", row, "total"] = total(book, row, course)
        for column in marks.headings.keys() & marks.columns.keys():
            question = column.startswith("q:")
            tint = TO_FILL if question or column == "comment" else TOTAL * (column == "total")
            marks.dress(row, column, question or column in ("total", *course.shares), tint)
        marks.fit(row, WIDTHS)
    _problems(book, [*problems, *_bad_marks(book, course)])
    for table in book.tables.values():
        table.filter()
    _validate(book, course)
    return lines


def _columns(book: Book, course: Course, hands: list[Hand]) -> None:
    marks, new = book.marks, not book.marks.columns
    for key in WIDTHS:
        if key == "total":
            for q in course.questions.values():
                heading = text("grading.column_question", number=q.number, full=FULL, id=q.id)
                marks.column(f"q:{q.id}", heading, 14)
        ran = all(p.ran or not p.verdicts for hand in hands for p in hand.papers.values())
        if key in course.shares or key not in ("experiments", "exercises"):
            name = "exercises_run" if key == "exercises" and ran else key
            marks.column(key, text(f"grading.column_{name}"), WIDTHS[key])
    if new:
        marks.sheet.freeze_panes = "C2"
        marks.sheet.row_dimensions[1].height = 52
        marks.sheet.page_setup.orientation = "landscape"


def _student(book: Book, hand: Hand, course: Course) -> str | None:
    """Write the row, and return its key if there is work for it."""
    marks, row = book.marks, book.marks.row(hand.number)
    if len(hand.number) > len(str(marks.cell(row, ID).value)):  # it had lost its zeros
        marks.write(row, ID, hand.number)
    digests = {lesson: paper.digest for lesson, paper in hand.papers.items()}
    before = book.papers.get(row, {})
    if before and not digests:  # the marks were for real work, so they stay with its row
        return None
    facts = hand.facts
    more = [text("grading.more_facts", count=len(facts) - 2)] * (len(facts) > 2)
    files = "\n".join(paper.file.path for paper in hand.papers.values())
    values = {"name": hand.name, "status": hand.status, "file": files}
    for column, words in (values | {"facts": "\n".join(facts[:2] + more)}).items():
        marks.write(row, column, words)
    if digests:
        for part, mark in hand.marks(course).items():
            marks.write(row, part, mark)
        if marks.cell(row, "name").value:
            marks.cell(row, "name").hyperlink = f"{PAGES}/{hand.page}"
        book.papers[row] = digests
    if digests != before and is_begun(book, row, course):
        _recheck(book, row, text("grading.replaced"))
    return row


def _recheck(book: Book, row: str, why: str) -> None:
    """The cell is then the teacher's to clear, and holds back the marked report until they do."""
    cell = book.marks.cell(row, "recheck")
    if why not in (old := str(cell.value or "")):
        put_text(cell, f"{old}\n{why}".strip())


def _merge(book: Book, side: Book) -> Iterator[str]:
    yield text("grading.merged", file=side.path.name)
    for (table, row, column), cell, other in list(merge(book, side)):
        if other:
            where = f"{cell.parent.title}!{cell.coordinate}"
            yield text("grading.conflict", where=where, file=side.path.name, value=other)
        if table == "marks" and row and column != "recheck":
            if other:
                heading = book.marks.sheet.cell(book.marks.top, cell.column).value
                what = " ".join(str(heading).split())
                _recheck(book, row, text("grading.other_value", what=what, value=other))
            if side.papers.get(row) != book.papers.get(row):
                _recheck(book, row, text("grading.replaced"))


def _bad_marks(book: Book, course: Course) -> Iterator[Problem]:
    for row in filter(book.papers.__contains__, book.marks.rows):
        number = str(book.marks.cell(row, ID).value)
        if cells := listed(faults(book, row, course)):
            reason = text("grading.bad_mark", cells=cells, full=FULL)
            yield Problem("mark", number, text("grading.about", what=number, fact=reason))


def _problems(book: Book, problems: list[Problem]) -> None:
    table = book.tables["problems"]
    columns = {"kind": ("kind", 20), "number": (ID, 21), ID: ("reason", 110)}
    for key, (heading, width) in columns.items():
        table.column(key, text(f"grading.column_{heading}"), width)
    now = set()
    for problem in problems:
        now.add(row := table.row(problem.reason))
        table.write(row, "kind", text(f"grading.kind_{problem.kind}"))
        table.write(row, "number", problem.number)
        for column in columns:
            table.dress(row, column, centred=False)
        table.fit(row, {ID: columns[ID][1]})
    table.remove(table.rows.keys() - now)
    for row in table.rows.keys() & table.ours.keys() - now:
        table.write(row, "kind", text("grading.kind_past"))


def _validate(book: Book, course: Course) -> None:
    marks, title = book.marks, "labkit"
    rules = marks.sheet.data_validations
    rules.dataValidation = [rule for rule in rules.dataValidation if rule.errorTitle != title]
    rule = DataValidation("decimal", "0", FULL, showErrorMessage=True, allow_blank=True)
    rule.errorTitle, rule.error = title, text("grading.mark_range", full=FULL)
    for column in question_columns(course) if marks.rows else ():
        letter = marks.sheet.cell(marks.top, marks.columns[column]).column_letter
        rule.add(f"{letter}{marks.top + 1}:{letter}{marks.bottom}")
    rules.append(rule)
