"""What JupyterLab shows of a code cell's output, in a form that a document can hold."""

import json
import re
from html import escape

from labkit.export.sanitising import ACTIVE
from labkit.messages import text
from labkit.reading.cells import Cell, Role
from labkit.storage.ipynb import Json, dig, mark, whole_text
from labkit.storage.record import Picture, Table

PICTURES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp")
_BARE_OBJECT = re.compile(r"(?s)[\[({]?<[\w.]+ .*(at 0x\w+|with \d+ Axes)>[\])}]?|<Axes\w*: ?.*>")


class UnprintableError(Exception):
    """An output that only a browser can show. Its argument is the media type."""


def shown(output: Json) -> Table | Picture | Cell | str:
    """What a document prints for an output, in the form that JupyterLab prefers.

    A cell is to be typeset, and a string is to be printed as it is.
    """
    data, about = dig(output, "data"), mark(output)
    forms = {kind: whole_text(content) for kind, content in data.items()}
    caption = dig(about, "caption", kind=str)
    facts = [row for row in dig(about, "facts", kind=list) if isinstance(row, list)]
    if facts:
        header, *rows = ([whole_text(cell) for cell in row[:20]] for row in facts[:50])
        return Table(caption or text("export.samples"), header, rows)
    if "check" in about:
        return forms.get("text/plain", "")
    if (about and not caption) or 'class="labkit-saved"' in forms.get("text/html", ""):
        return ""  # records are printed from the logbook, and the rest is for the screen
    if rich := _rich_form(forms, caption):
        return rich
    if "application/json" in data:
        return whole_text(json.dumps(data["application/json"], ensure_ascii=False, indent=1))
    for kind in forms:
        if kind.startswith(("application/", "image/", "video/")):
            raise UnprintableError(kind)
    return _plain_text(output, forms.get("text/plain", ""))


def _rich_form(forms: dict[str, str], caption: str) -> Picture | Cell | None:
    """An output's HTML, Markdown, LaTeX or picture. `forms` maps a media type to its content."""
    html = forms.get("text/html", "")
    picture = next((forms[kind] for kind in PICTURES if forms.get(kind)), "")
    if html and not (picture and ACTIVE.search(html)):
        return Cell("", "html", html, Role.ADDED)
    if "text/markdown" in forms:
        return Cell("", "markdown", forms["text/markdown"], Role.ADDED)
    if "text/latex" in forms:
        return Cell("", "html", escape(forms["text/latex"]), Role.ADDED)
    if picture:
        return Picture(caption or text("export.own_figure"), picture)
    return None


def _plain_text(output: Json, plain: str) -> str:
    """An output's error, its printed text, or else `plain`; "" for one like <Axes: …>."""
    if "ename" in output:
        return whole_text(f"{output['ename']}: {output.get('evalue')}")
    if _BARE_OBJECT.fullmatch(plain[:1000]):
        return ""
    printed = whole_text(output.get("text")) or plain
    # A progress bar goes back to the start of its line, so only its last state is left.
    return "\n".join(line.rstrip("\r").split("\r")[-1] for line in printed.split("\n"))
