"""The document as one HTML file. Its look is in templates/report.html."""

from html import escape
from string import Template

from labkit.messages import text
from labkit.notebook.export.document import Document, boxes
from labkit.notebook.export.pandoc import TEMPLATES, convert_each, document


def write_html(report: Document) -> bytes:
    def row(*pairs: tuple[str, str], span: int = 1) -> str:
        cells = (f'<th>{escape(k)}</th><td colspan="{span}">{escape(v)}</td>' for k, v in pairs)
        return f"<tr>{''.join(cells)}</tr>"

    mark, total, comment, signature, date = boxes(report)
    page = Template((TEMPLATES / "report.html").read_text(encoding="utf-8")).substitute(
        lang="zh-Hans" if report.lang == "zh" else "en",
        heading=text("export.heading"),
        title=escape(report.title),
        fields="".join(map(row, report.fields)),
        boxes=row(mark, total) + row(comment, span=3) + row(signature, date),
        body=convert_each([document(report.blocks)], "json", "html")[0],
    )
    return page.encode()
