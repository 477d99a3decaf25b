"""Plain text as HTML for JupyterLab. Whatever the text holds, it stays text."""

import re
from collections.abc import Iterable, Sequence
from html import escape


def inert(words: str) -> str:
    """The text as HTML that shows it as it is, with no markup and no formula.

    Each `$` and backslash gets a span of its own, where MathJax cannot pair it with another.
    """
    return re.sub(r"[$\\]", r"<span>\g<0></span>", escape(words))


def html_table(rows: Iterable[Sequence[str]], header: Sequence[str] = ()) -> str:
    """An HTML table of these texts. With no `header` it is a list of facts, set to the left."""
    look = "" if header else ' style="text-align:left"'

    def line(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}{look}>{inert(cell)}</{tag}>" for cell in cells) + "</tr>"

    head = f"<thead>{line(header, 'th')}</thead>" if header else ""
    return f"<table>{head}<tbody>{''.join(line(row, 'td') for row in rows)}</tbody></table>"
