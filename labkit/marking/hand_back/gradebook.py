"""What the gradebook says: a row for each student, and the list of problems.

A cell belongs to the gradebook once the teacher types in it. Until then labkit writes there what
it has worked out, or what was given in the page.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from openpyxl.worksheet.datavalidation import DataValidation

from labkit.marking.collect.submissions import Kind, Problem, Submission
from labkit.marking.collect.summary import about
from labkit.marking.course import FULL, Course, is_question
from labkit.marking.following import follow, move_penalties, recheck
from labkit.marking.ledger import Ledger
from labkit.marking.mark.marks import Result, faults, formula, is_number, shown, total
from labkit.marking.mark.rubric import Mark, given
from labkit.marking.merging import merge
from labkit.marking.sheet import ID, LONGEST
from labkit.marking.workbook import Book
from labkit.messages import text
from labkit.messages.wording import listed

TO_FILL, TOTAL = "FFF8DC", "EAF0F7"
WIDTHS = {ID: 21, "name": 18, "experiments": 15, "exercises": 16, "penalty": 11, "total": 14}
WIDTHS |= {"comment": 36, "recheck": 24, "status": 18, "doubt": 44, "facts": 60, "file": 70}


class Gradebook:
    def __init__(self, book: Book, course: Course, ledger: Ledger) -> None:
        self.book, self.marks, self.course, self.ledger = book, book.marks, course, ledger
        self.problems: list[Problem] = []
        self.results: dict[str, Result] = {}
        self.lines = [text("grading.lost_column", heading=_line(h)) for h in self.marks.lost]

    def update(
        self, students: list[Submission], owners: Mapping[str, str], sides: list[Book]
    ) -> None:
        """`sides` were written beside it while it was locked. `owners` is as for `follow`."""
        book, marks, course = self.book, self.marks, self.course
        before = {row: self._inputs(row) for row in marks.rows}
        for each in (book, *sides):
            _columns(each, course, students)
            move_penalties(each)
            follow(each, students, owners, course)
        for side in sides:
            self.lines += _merge(book, side)
        by_page = {student.key: self._write(student) for student in students}
        self._clear_away(marks.ours.keys() & marks.rows.keys() - by_page.keys())
        self._forget_stale({row for row in marks.rows if self._inputs(row) != before.get(row)})
        present = {student.key: student for student in students}
        for row in marks.rows:
            if row in marks.ours:
                self._total(row)
            self._judge(row, present.get(row), by_page.get(row, {}))
        self._tell_changes()
        self._validate()

    def _inputs(self, row: str) -> dict[str, Any]:
        columns = self.course.ranges.keys() & self.marks.columns.keys() - {"total"}
        return {c: v for c in columns if (v := self.marks.cell(row, c).value) is not None}

    def _write(self, student: Submission) -> dict[str, Any]:
        """Returns the values that the page has for the row."""
        marks, row = self.marks, student.key
        if len(student.number) > len(str(marks.cell(row, ID).value)):  # it had lost its zeros
            marks.write(row, ID, student.number)
        if row in self.book.works and not student.works:  # the marks were for real work
            marks.write(row, "status", Kind.GONE.words)
            return {}
        facts = student.facts
        more = [text("grading.more_facts", count=len(facts) - 2)] * (len(facts) > 2)
        lines = {
            "name": [student.name],
            "status": [student.status],
            "doubt": student.doubts,
            "facts": facts[:2] + more,
            "file": [file.path for file in student.works.values() or student.files[:3]],
        }
        for column, words in lines.items():
            marks.write(row, column, "\n".join(words))
        link = marks.cell(row, "name").hyperlink
        if link and str(link.target).startswith("pages/"):  # format 1 had pages on disk
            marks.cell(row, "name").hyperlink = None
        by_page, automatic = {}, student.automatic(self.course)
        for column in [*self.course.ranges.keys() - {"total"}, "comment"]:
            mark = given(self.ledger, student.cell(column, self.course, self.ledger))
            self._hand_over(row, column, mark)
            if (value := mark.value(self.ledger, column)) is not None:
                by_page[column] = value
            marks.write(row, column, by_page.get(column, automatic.get(column)))
        return by_page

    def _hand_over(self, row: str, column: str, mark: Mark) -> None:
        """The teacher saw the typed value in the page, and marked over it. That holds once."""
        taken = self.book.memory.setdefault("taken", {})
        if mark.replaces and mark.replaces[0] not in taken:
            token, seen = mark.replaces
            taken[token] = True
            if shown(self.book.value(row, column)) == seen:
                self.marks.take(row, column)

    def _clear_away(self, rows: set[str]) -> None:
        """The rows that no student has any more."""
        for row in rows:
            moved = row not in self.book.works
            for column in self.marks.ours[row].keys() & self.marks.columns.keys() if moved else ():
                if column not in (ID, "name"):
                    self.marks.write(row, column, None)
            self.marks.write(row, "status", text("grading.no_work") if moved else Kind.GONE.words)
        if rows and not any(cell.data_type == "f" for cell in self.book.typed().values()):
            self.marks.remove(rows - self.book.works.keys())

    def _forget_stale(self, changed: set[str]) -> None:
        """labkit cannot work out a teacher's formula, so its saved result ends with its inputs."""
        for place in list(self.book.results) if changed else ():
            table, row, column = place
            if table == "marks" and row in self.marks.rows and column in self.marks.columns:
                cell = self.marks.cell(row, column)
                used = set(re.findall(r"[A-Z]\$?(\d+)|:", str(cell.value)))
                if used - {str(cell.row)} or (used and row in changed):
                    self.book.results[place] = None

    def _total(self, row: str) -> None:
        book, marks = self.book, self.marks
        marks.write(row, "total", formula(book, row, self.course), formula=True)
        if not marks.is_typed(row, "total"):
            book.results["marks", row, "total"] = total(book, row, self.course)
        for column in marks.headings.keys() & marks.columns.keys():
            to_fill = is_question(column) or column in ("penalty", "comment")
            tint = TO_FILL if to_fill else TOTAL * (column == "total")
            marks.dress(row, column, column in self.course.ranges, tint)
        marks.fit(row, WIDTHS)

    def _judge(self, row: str, student: Submission | None, by_page: dict[str, Any]) -> None:
        """Say wherever the gradebook and the page differ, and what holds the row's mark back."""
        book, marks = self.book, self.marks
        values = {column: book.value(row, column) for column in (*self.course.ranges, "comment")}
        typed = {column for column in values if marks.is_typed(row, column)}
        number = str(marks.cell(row, ID).value)
        if row not in marks.ours and not re.search(r"\d", number):  # such as "Average"
            return
        result = self.results[row] = Result(number, values, typed, shown(book.value(row, "name")))

        def note(kind: Kind, reason: str, holds: bool) -> None:
            self.problems.append(Problem(kind, number, about(number, reason)))
            result.holds += [reason] * holds

        if cells := listed(faults(book, row, self.course)):
            note(Kind.MARK, text("grading.bad_mark", cells=cells, full=FULL), True)
        if any(map(is_question, typed)) and not (row in book.works or (student and student.files)):
            note(Kind.MARK, text("grading.marks_without_work"), False)
        for column, other in (by_page | {"total": total(book, row, self.course)}).items():
            own, page = _line(shown(values[column])), _line(shown(other)[:LONGEST])
            if column in typed and other is not None and own and own != page:
                # Typing over the page's mark is a decision. Two marks given apart need one.
                seen = column == "total" or page == shown(marks.ours[row].get(column))
                if is_number(values[column]) or column != "total":
                    key = "grading.typed_over" if seen else "grading.two_marks"
                    where = marks.cell(row, column).coordinate
                    note(Kind.OVERRIDE, text(key, cell=where, typed=own, other=page), not seen)
        if why := str(book.value(row, "recheck") or "").strip():
            result.holds.append(text("grading.recheck", why=why))
        result.holds += student.doubts if student else []

    def _tell_changes(self) -> None:
        last, columns = self.book.memory.get("told", {}), [*self.course.automatic, "total"]
        now = {k: {c: shown(r.values[c]) for c in columns} for k, r in self.results.items()}
        self.book.memory["told"] = now
        for column in columns:
            changes = [
                f"{self.results[row].number} ({old} → {now[row][column] or '–'})"
                for row in now
                if (old := last.get(row, {}).get(column)) and old != now[row][column]
            ]
            if changes:
                what = text(f"grading.part_{column}")
                line = text("grading.changed", what=what, count=len(changes), who=listed(changes))
                self.lines.append(line)

    def _validate(self) -> None:
        marks, title = self.marks, "labkit"
        rules = marks.sheet.data_validations
        rules.dataValidation = [rule for rule in rules.dataValidation if rule.errorTitle != title]
        for column, most in self.course.ranges.items() if marks.rows else ():
            if column != "total":
                rule = DataValidation("decimal", "0", most, showErrorMessage=True, allow_blank=True)
                rule.errorTitle, rule.error = title, text("grading.mark_range", full=most)
                letter = marks.sheet.cell(marks.top, marks.columns[column]).column_letter
                rule.add(f"{letter}{marks.top + 1}:{letter}{marks.bottom}")
                rules.append(rule)

    def list_problems(self, problems: list[Problem]) -> None:
        table = self.book.tables["problems"]
        columns = {"kind": ("kind", 20), "number": (ID, 21), ID: ("reason", 110)}
        for key, (heading, width) in columns.items():
            table.column(key, text(f"grading.column_{heading}"), width)
        now = set()
        for problem in problems:
            now.add(row := table.row(problem.reason))
            table.write(row, "kind", problem.kind.words)
            table.write(row, "number", problem.number)
            for column in columns:
                table.dress(row, column, centred=False)
            table.fit(row, {ID: columns[ID][1]})
        table.remove(table.rows.keys() - now)
        for row in table.rows.keys() & table.ours.keys() - now:
            table.write(row, "kind", text("grading.kind_past"))
        for table in self.book.tables.values():
            table.filter()


def _line(words: str) -> str:
    return " ".join(words.split())


def _columns(book: Book, course: Course, students: list[Submission]) -> None:
    marks, new = book.marks, not book.marks.columns
    summaries = [work.summary for student in students for work in student.works.values()]
    ran = all(summary.ran or not summary.verdicts for summary in summaries)
    for key in WIDTHS:
        if key == "penalty":
            for column, q in course.questions.items():
                heading = text("grading.column_question", number=q.number, full=FULL, id=q.id)
                marks.column(column, heading, 14)
        if key in course.shares or key not in ("experiments", "exercises"):
            name = "exercises_run" if key == "exercises" and ran else key
            marks.column(key, text(f"grading.column_{name}"), WIDTHS[key])
    if new:
        marks.sheet.freeze_panes = "C2"
        marks.sheet.row_dimensions[1].height = 52
        marks.sheet.page_setup.orientation = "landscape"


def _merge(book: Book, side: Book) -> Iterator[str]:
    yield text("grading.merged", file=side.path.name)
    for (table, row, column), cell, other in list(merge(book, side)):
        if other:
            where = f"{cell.parent.title}!{cell.coordinate}"
            yield text("grading.conflict", where=where, file=side.path.name, value=other)
            if table == "marks" and row and column != "recheck":
                what = _line(str(book.marks.sheet.cell(book.marks.top, cell.column).value))
                recheck(book, row, text("grading.other_value", what=what, value=other))
