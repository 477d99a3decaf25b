"""The document as one HTML file. Its look is in templates/report.html."""

from html import escape
from string import Template

from labkit.messages import text
from labkit.notebook.export.document import Document
from labkit.notebook.export.pandoc import TEMPLATES, write_each


def write_html(report: Document) -> bytes:
    page = Template((TEMPLATES / "report.html").read_text(encoding="utf-8")).substitute(
        lang="zh-Hans" if report.lang == "zh" else "en",
        heading=text("export.heading"),
        title=escape(report.cover.title),
        cover=report.cover.html(),
        body=write_each([report.blocks], "html")[0],
    )
    return page.encode()
