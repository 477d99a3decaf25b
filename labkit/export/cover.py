"""The first page of a report or of the lab handout: what it says, and how it looks as HTML."""

import re
from dataclasses import dataclass, field, replace

from labkit.export import pictures
from labkit.export.pandoc import Node
from labkit.messages import text
from labkit.messages.markup import inert
from labkit.messages.wording import printable
from labkit.reading.cover_design import CoverDesign
from labkit.storage.student import FIELDS, Student

Field = tuple[str, str]  # a label and its value
LOGO_BOX = (340, 84)  # the most room that a logo takes, in CSS pixels


@dataclass(frozen=True)
class Cover:
    """What a cover page says, ready for any format."""

    heading: str  # the kind of document
    title: str
    school: str
    logo: Node | None  # as `pictures.image` makes it
    fields: list[Field]
    boxes: list[list[Field]] = field(default_factory=list)  # the teacher's part, row by row
    author: str = ""

    def school_html(self) -> str:
        """The school's logo and name, centred; "" if the cover has neither."""
        centred = 'style="text-align:center;font-size:1.5em;margin:.3em 0"'
        lines = [inert(self.school)]
        if self.logo:
            address, width = pictures.address_of(self.logo), pictures.width_of(self.logo)
            lines.insert(0, f'<img alt="" src="{address}" width="{width}">')
        return "".join(f"<div {centred}>{line}</div>" for line in lines if line)

    def table_html(self) -> str:
        """The cover's fields, two to a row, and the teacher's boxes, as an HTML table.

        It is styled in place, since JupyterLab takes <style> out of an untrusted notebook.
        """
        look = 'style="text-align:left;padding:6px 14px;border:1px solid #999;min-width:7em"'

        def row(fields: list[Field]) -> str:
            span = 'colspan="3" ' if len(fields) == 1 else ""
            cells = (
                f"<th {look}>{inert(label)}</th><td {span}{look}>{inert(value)}</td>"
                for label, value in fields
            )
            return f"<tr>{''.join(cells)}</tr>"

        fields = [*self.fields, ("", "")] if len(self.fields) % 2 else self.fields
        pairs = [fields[i : i + 2] for i in range(0, len(fields), 2)]
        return f"<table>{''.join(map(row, pairs + self.boxes))}</table>"


def handout_cover(design: CoverDesign, notebook_title: str) -> Cover:
    """The cover without anything that a student or a marker fills in."""
    title = re.sub("(?i)^(lab report: |实验报告：)", "", notebook_title)
    title = _one_line(design.title or title[:1].upper() + title[1:])
    fields = [
        (text("export.cover_course"), design.course or text("export.course")),
        (text("export.cover_title"), title),
        *((label, value) for label, value in design.fields.items() if value),
    ]
    fields = [(_one_line(label), _one_line(value)) for label, value in fields]
    heading = text("export.handout_heading")
    return Cover(heading, title, _one_line(design.school), logo_of(design), fields)


def report_cover(
    design: CoverDesign, notebook_title: str, student: Student, mark: str = "", comment: str = ""
) -> Cover:
    """The cover of a student's report. `mark` and `comment` go into the teacher's boxes."""
    cover, typed = handout_cover(design, notebook_title), student.as_arguments()
    labels = {name: text(f"export.cover_{name}") for name in FIELDS} | design.asked
    own = [(_one_line(label), _one_line(typed.get(name, ""))) for name, label in labels.items()]
    return replace(
        cover,
        heading=text("export.heading"),
        fields=cover.fields + own,
        boxes=[
            [(text("export.box_mark"), mark), (text("export.box_total"), "")],
            [(text("export.box_comment"), comment)],
            [(text("export.box_signature"), ""), (text("export.box_date"), "")],
        ],
        author=printable(f"{student.number} {student.name}"[:60]).strip(),
    )


def logo_of(design: CoverDesign) -> Node | None:
    """The school's logo, or None if the design has none, or its file is gone or is no picture."""
    if not design.logo:
        return None
    encoded = pictures.find(design.logo, {}, design.folder)
    if not encoded:
        return None
    return pictures.image(encoded, size={"width": "100%"}, room=LOGO_BOX)


def _one_line(words: str) -> str:
    """The words as one printable line of a cover, cut to 200 characters."""
    return printable(words[:200])
