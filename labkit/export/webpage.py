"""The document as one HTML file. Its look is in templates/report.html."""

from html import escape
from string import Template

from labkit.export.document import Document
from labkit.export.pandoc import TEMPLATES, write_each


def write_html(report: Document) -> bytes:
    """The report as one HTML page."""
    page = Template((TEMPLATES / "report.html").read_text(encoding="utf-8")).substitute(
        lang="zh-Hans" if report.lang == "zh" else "en",
        school=report.cover.school_html(),
        heading=report.cover.heading,
        title=escape(report.cover.title),
        cover=report.cover.table_html(),
        body=write_each([report.blocks], "html")[0],
    )
    return page.encode()
