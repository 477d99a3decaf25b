"""The document as a Word file. Its look is in templates/styles.xml."""

import io
import re
import zipfile
from html import escape
from itertools import chain
from typing import NamedTuple

from labkit.export import pandoc
from labkit.export.cover import Cover
from labkit.export.document import Document
from labkit.export.pandoc import Node, attributes, node, paragraphs, walk
from labkit.export.typst import scratch
from labkit.files import zipped
from labkit.messages import text
from labkit.messages.wording import printable

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_FOOTER_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.footer+xml"
_BRACKETS = re.compile(  # (…) before ^ or _
    r"(?<!\\left)\((?:[^(){}&\\]|\\[a-zA-Z]|\{[^(){}]*\})*(?<!\\right)\)(?=[\^_])"
)
_A4 = (
    '<w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1191" w:right="1191" w:bottom="1191"'
    ' w:left="1191" w:header="567" w:footer="567" w:gutter="0"/>'
)


class _Row(NamedTuple):
    """A row of a table on the cover."""

    height: int  # in twentieths of a point, like all lengths in Word's XML
    cells: list[str]  # labels and values in turn


def write_docx(report: Document) -> bytes:
    """The report as a Word file."""
    blocks = [*_logo(report.cover), node("RawBlock", "openxml", _cover(report.cover))]
    blocks += walk(report.blocks, _restyle)
    with scratch() as folder:
        reference = folder / "reference.docx"
        reference.write_bytes(_reference())
        lang = "zh-CN" if report.lang == "zh" else "en-GB"
        options = ["--from=json", "--to=docx", "--output=-", "--sandbox", f"--metadata=lang:{lang}"]
        return pandoc.run(*options, "--reference-doc", reference, given=pandoc.document(blocks))


def _restyle(item: Node) -> list[Node] | None:
    """For `walk`: what replaces a node so that it looks right in Word."""
    match item["t"], item.get("c"):
        case "Div", ((_, (kind,), _), blocks):
            return [node("Div", attributes(**{"custom-style": kind.title()}), blocks)]
        case "Span", ((_, (kind,), _), (number,)):  # Word counts these, and can list them
            label = text("export.figure") if kind == "figure" else text("export.table")
            field = f'<w:fldSimple w:instr="SEQ {label} \\* ARABIC">'
            bold = f"<w:r><w:rPr><w:b/></w:rPr><w:t>{number['c']}</w:t></w:r>"
            return [node("RawInline", "openxml", f"{field}{bold}</w:fldSimple>")]
        case "Math", (kind, tex):  # LibreOffice drops all that follows a power of a lone ")"
            return [node("Math", kind, _BRACKETS.sub(r"{\g<0>}", tex))]
        case "BulletList", list(items):  # bare text would get the small type of a table's cells
            return [node("BulletList", [*map(paragraphs, items)])]
        case "OrderedList", (numbering, items):
            return [node("OrderedList", numbering, [*map(paragraphs, items)])]
        case "Table", _:  # keeps the next table or picture from touching it
            return [item, node("RawBlock", "openxml", _paragraph("Gap", ""))]
    return None


def _paragraph(style: str, content: str) -> str:
    """Word's XML for a paragraph of plain text in that style."""
    written = f'<w:r><w:t xml:space="preserve">{escape(printable(content))}</w:t></w:r>'
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{written}</w:p>'


def _table(style: str, widths: list[int], rows: list[_Row]) -> str:
    """Word's XML for a table on the cover. The last cell of a row takes the remaining room."""
    xml = f'<w:tbl><w:tblPr><w:tblStyle w:val="{style}"/><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
    xml += '<w:jc w:val="center"/><w:tblLayout w:type="fixed"/></w:tblPr><w:tblGrid>'
    xml += "".join(f'<w:gridCol w:w="{width}"/>' for width in widths) + "</w:tblGrid>"
    for height, cells in rows:
        xml += f'<w:tr><w:trPr><w:trHeight w:val="{height}"/></w:trPr>'
        for i, cell in enumerate(cells):
            span = widths[i:] if i == len(cells) - 1 else widths[i : i + 1]
            xml += f'<w:tc><w:tcPr><w:tcW w:w="{sum(span)}" w:type="dxa"/>'
            xml += f'<w:gridSpan w:val="{len(span)}"/><w:vAlign w:val="center"/></w:tcPr>'
            xml += _paragraph("CoverValue" if i % 2 else "CoverLabel", cell) + "</w:tc>"
        xml += "</w:tr>"
    return xml + "</w:tbl>"


def _logo(cover: Cover) -> list[Node]:
    if not cover.logo:
        return []
    return [node("Div", attributes(**{"custom-style": "School"}), [node("Para", [cover.logo])])]


def _cover(cover: Cover) -> str:
    """Word's XML for the cover page, without its logo."""
    # The rows get lower as the school adds its own, so that the cover stays one page.
    is_crowded = cover.logo or cover.school or len(cover.fields) > 8
    row_height, comment_height = (400, 1500) if is_crowded else (560, 2600)
    fields = [_Row(row_height, [label, value]) for label, value in cover.fields]
    boxes = []
    for row in cover.boxes:
        height = 620 if len(row) > 1 else comment_height  # only the comment has a row to itself
        boxes.append(_Row(height, list(chain.from_iterable(row))))
    parts = [_paragraph("School", cover.school)] if cover.school else []
    parts += [_paragraph("Title", cover.heading), _paragraph("Subtitle", cover.title)]
    parts.append(_table("CoverFields", [2300, 5400], fields))
    if boxes:
        parts += [_paragraph("Subtitle", ""), _table("CoverBoxes", [2400, 2100, 1800, 2200], boxes)]
    return "".join(parts) + f"<w:p><w:pPr><w:sectPr>{_A4}</w:sectPr></w:pPr></w:p>"


def _reference() -> bytes:
    """pandoc's own model document, with our styles, A4 paper and a page number in the footer."""
    default = pandoc.run("--print-default-data-file=reference.docx")
    with zipfile.ZipFile(io.BytesIO(default)) as model:
        parts = {name: model.read(name).decode() for name in model.namelist()}
    for name in ("styles.xml", "footer1.xml"):
        parts[f"word/{name}"] = (pandoc.TEMPLATES / name).read_text(encoding="utf-8")
    section = f'<w:footerReference xmlns:r="{_OFFICE}" w:type="default" r:id="rId90"/>{_A4}'
    section += '<w:pgNumType w:start="1"/>'
    link = f'<Relationship Id="rId90" Type="{_OFFICE}/footer" Target="footer1.xml"/>'
    kind = f'<Override PartName="/word/footer1.xml" ContentType="{_FOOTER_TYPE}"/>'
    for name, place, addition in (
        ("word/document.xml", "(?s)(?<=<w:sectPr>).*(?=</w:sectPr>)", section),
        ("word/_rels/document.xml.rels", "(?=</Relationships>)", link),
        ("[Content_Types].xml", "(?=</Types>)", kind),
    ):
        parts[name] = re.sub(place, addition, parts[name])
    return zipped(parts)
