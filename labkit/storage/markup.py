"""Plain text as HTML for JupyterLab's page. Whatever the text holds, it stays text."""

from collections.abc import Sequence
from html import escape

from labkit.messages.markup import html_table, inert
from labkit.storage.record import Table


def error_html(words: str) -> str:
    return f'<span class="labkit-error">{inert(words)}</span>' if words else ""


def caption_html(caption: str) -> str:
    return f'<p class="labkit-caption"><small>{inert(caption)}</small></p>'


def cell_link(words: str, cell: str) -> str:
    """A link to the cell with that id, which the plugin follows. With no id, only the words."""
    if not cell:
        return inert(words)
    return f'<a tabindex="0" role="link" data-labkit-cell="{escape(cell)}">{inert(words)}</a>'


def list_html(heading: str, lines: Sequence[str]) -> str:
    """A bold heading, with a bulleted list below it if there are any lines."""
    html = f"<div><b>{inert(heading)}</b></div>"
    if lines:
        items = "".join(f"<li>{inert(line)}</li>" for line in lines)
        html += f"<ul>{items}</ul>"
    return html


def table_html(table: Table) -> str:
    return caption_html(table.caption) + html_table(table.rows, table.header)
