"""The report's cover, in the current language: what it says, and how it looks as HTML."""

import re
from dataclasses import dataclass

from labkit.messages import text
from labkit.messages.markup import inert
from labkit.messages.wording import printable
from labkit.notebook.records.student import Student

Field = tuple[str, str]  # a label and its value


@dataclass(frozen=True)
class Cover:
    student: Student
    heading: str  # the notebook's
    mark: str = ""
    comment: str = ""

    @property
    def title(self) -> str:
        title = re.sub("(?i)^(lab report: |实验报告：)", "", printable(self.heading))
        return title[:1].upper() + title[1:]

    @property
    def author(self) -> str:
        return printable(f"{self.student.number} {self.student.name}"[:60]).strip()

    @property
    def fields(self) -> list[Field]:
        fields = [
            (text("export.cover_course"), text("export.course")),
            (text("export.cover_title"), self.title),
            (text("export.cover_name"), self.student.name),
            (text("export.cover_number"), self.student.number),
            (text("export.cover_department"), self.student.department),
            (text("export.cover_group"), self.student.group),
            (text("export.cover_partners"), self.student.partners),
            (text("export.cover_date"), self.student.date),
        ]
        return [(label, printable(value[:200])) for label, value in fields]

    @property
    def boxes(self) -> list[list[Field]]:
        """The teacher's part, row by row."""
        return [
            [(text("export.box_mark"), self.mark), (text("export.box_total"), "")],
            [(text("export.box_comment"), self.comment)],
            [(text("export.box_signature"), ""), (text("export.box_date"), "")],
        ]

    def html(self) -> str:
        """Styled in place, since JupyterLab takes <style> out of an untrusted notebook."""
        look = 'style="text-align:left;padding:6px 14px;border:1px solid #999;min-width:7em"'

        def row(fields: list[Field]) -> str:
            span = 'colspan="3" ' * (len(fields) == 1)
            cells = (
                f"<th {look}>{inert(k)}</th><td {span}{look}>{inert(v)}</td>" for k, v in fields
            )
            return f"<tr>{''.join(cells)}</tr>"

        pairs = [self.fields[i : i + 2] for i in range(0, len(self.fields), 2)]
        return f"<table>{''.join(map(row, pairs + self.boxes))}</table>"
