"""Plain text as HTML for JupyterLab's page. Whatever the text holds, it stays text."""

import re
from collections.abc import Sequence
from html import escape

from labkit.notebook.records.record import Table


def inert(words: str) -> str:
    """MathJax would take what lies between two `$`."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", escape(words))


def error_html(words: str) -> str:
    return f'<span class="labkit-error">{inert(words)}</span>' if words else ""


def caption_html(caption: str) -> str:
    return f'<p class="labkit-caption"><small>{inert(caption)}</small></p>'


def list_html(heading: str, lines: Sequence[str]) -> str:
    items = "".join(f"<li>{inert(line)}</li>" for line in lines)
    return f"<div><b>{inert(heading)}</b></div>" + (items and f"<ul>{items}</ul>")


def table_html(table: Table) -> str:
    def row(cells: list[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{inert(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(row(cells, "td") for cells in table.rows)
    head = row(table.header, "th")
    return f"{caption_html(table.caption)}<table><thead>{head}</thead><tbody>{body}</tbody></table>"
