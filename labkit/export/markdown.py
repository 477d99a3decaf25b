"""Markdown and HTML, as JupyterLab shows them, to a pandoc tree in which nothing can run or load.

The steps are JupyterLab's own: lift the formulas out, make HTML of the rest, and sanitise that.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape, unescape
from itertools import chain
from pathlib import Path

from markdown_it import MarkdownIt

from labkit.export import dialect, pandoc, pictures
from labkit.export.formulas import macros_in, plain_tex, readable, with_macros
from labkit.export.pandoc import Node, attributes, node, paragraphs, plain, walk, words
from labkit.export.sanitising import ACTIVE, DEEPEST, sanitised, too_intricate
from labkit.export.tables import fitted
from labkit.messages import text
from labkit.messages.wording import printable, short
from labkit.reading.cells import Cell

LONGEST = 100_000  # characters in a cell; a longer one is cut

_LIFTED = re.compile(
    r"""(?P<code>^[ ]*(?P<fence>```+|~~~+)[^`\n]*$(?s:.*?)(?:^[ ]*(?P=fence)|\Z)
               | (?<!`)(?P<ticks>`+)(?!`)(?:.|\n(?!\n))+?(?<!`)(?P=ticks)(?!`) | \\\$)
      | \$\$(?P<display>(?:\\.|[^\\\n]|\n(?![ ]*\n)|\\\n)+?)\$\$
      | \\\\\[(?P<bracketed>.{1,4000}?)\\\\\] | \\\\\((?P<inline>.{1,4000}?)\\\\\)
      | \$(?P<dollars>(?:\\.|[^\\$\n]|\n(?![ ]*\n))+)\$
      | (?P<environment>\\begin\{(?P<name>[a-zA-Z]+\*?)\}(?s:.{1,4000}?)\\end\{(?P=name)\})
      | (?P<less><)(?=\w+(?:[ ]+(?!open|border|nowrap|controls)\w+)+[ ]*>)  # 0<p and q>1""",
    re.VERBOSE | re.MULTILINE,
)
_FORMULAS = ("display", "bracketed", "environment", "inline", "dollars")
_MARK = re.compile("\ue000([0-9]+)\ue001")
_FORBIDDEN = re.compile("&#(?:[xX]0*[eE]00[01]|0*5734[45]);?|[\ue000\ue001\x00-\x08\x0b-\x1f]")
_EMBEDDED = re.compile(r"data:image/[\w+]+;base64,([A-Za-z0-9+/=]+)")


class _Markdown(MarkdownIt):
    """A Markdown parser that leaves addresses as they were typed, for _Cleaner to judge."""

    def normalizeLink(self, url: str) -> str:
        return url

    def validateLink(self, url: str) -> bool:
        return True


_MARKDOWN = _Markdown("commonmark", {"maxNesting": 2 * DEEPEST}).enable(["table", "strikethrough"])


@dataclass
class Prose:
    """A cell's source as pandoc blocks."""

    blocks: list[Node] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # each names something that cannot be shown


def parse(notebooks: Sequence[Sequence[Cell]], folder: Path | None = None) -> list[list[Prose]]:
    """Convert the source of every cell of every notebook, in two runs of pandoc.

    The cells of one notebook share their TeX macros. Picture files are read only from `folder`.
    """
    cleaners = [[_Cleaner(cell, folder) for cell in cells] for cells in notebooks]
    pages = [cleaner.html() for cleaner in chain(*cleaners)]
    trees = iter(pandoc.convert_each(pages, "html", "json"))
    formulas = [_formulas(of_notebook) for of_notebook in cleaners]
    understood = readable({tex for of_notebook in formulas for tex in of_notebook.values()})
    parsed = []
    for its_cleaners, its_formulas in zip(cleaners, formulas, strict=True):
        good = {typed: tex for typed, tex in its_formulas.items() if tex in understood}
        parsed.append([cleaner.clean(next(trees), good) for cleaner in its_cleaners])
    return parsed


def _formulas(cleaners: list["_Cleaner"]) -> dict[str, str]:
    """Each formula that was lifted out of one notebook's cells → the same with its macros."""
    lifted = (_tex(piece) for cleaner in cleaners for piece in cleaner.pieces)
    formulas = [tex for tex in lifted if tex]
    return with_macros(formulas, macros_in(formulas))


def to_html(cells: Sequence[Cell], folder: Path | None = None) -> list[str]:
    """An inert HTML fragment for each cell's source. None of them affects another."""
    parsed = parse([[cell] for cell in cells], folder)
    return pandoc.write_each((prose.blocks for [prose] in parsed), "html")


def code_block(source: str, language: str = "") -> Node:
    """A pandoc block of code, without terminal colours or control characters."""
    visible = re.sub(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\ufffe\uffff]", "", source)
    return node("CodeBlock", attributes(*language.split()), visible.expandtabs(4).rstrip())


def _tex(piece: re.Match[str]) -> str:
    """The TeX for pandoc in a match of _LIFTED, or "" if the match is no formula."""
    for name in _FORMULAS:
        if piece[name]:
            unquoted = re.sub(r"\n *> ?", "\n", piece[name])  # it may stand in a quotation
            return plain_tex(unquoted)
    return ""


class _Cleaner:
    """Takes one cell through the conversion: `html` comes before pandoc, and `clean` after."""

    def __init__(self, cell: Cell, folder: Path | None) -> None:
        self.cell, self.folder = cell, folder
        self.attachments = dict(cell.attachments)
        self.pieces: list[re.Match[str]] = []  # the formulas, as they were lifted out
        self.good: dict[str, str] = {}  # each that can be typeset → the same with its macros
        self.warnings: list[str] = []
        self.as_typed = False  # it is too intricate for pandoc, and is printed as code
        source = cell.source if cell.kind == "code" else _EMBEDDED.sub(self.attach, cell.source)
        self.source = source[:LONGEST]
        if len(source) > LONGEST:
            self.warnings.append(text("export.cut", start=short(source), most=LONGEST))

    def attach(self, embedded: re.Match[str]) -> str:
        """Move an embedded picture into the attachments, and return its new address.

        There it does not count towards the length of its cell.
        """
        name = f"embedded-{len(self.attachments)}"
        self.attachments[name] = {"image": embedded[1]}
        return f"attachment:{name}"

    def html(self) -> str:
        """The cell as sanitised HTML, with a mark for each formula; "" if it is printed as code."""
        if self.cell.kind == "code":
            return ""
        source = _FORBIDDEN.sub("", self.source)
        if self.cell.kind == "html":  # here a formula ends at a tag, and \( needs one backslash
            page = re.sub(r"(?:^|(?<=>))[^<>]+", self.lift_from_html, source)
        else:
            page = dialect.render(_LIFTED.sub(self.lift, source), _MARKDOWN.render)
        # JupyterLab runs no script in Markdown either.
        for tag in sorted({tag.lower() for tag in ACTIVE.findall(page)}):
            if tag != "script" or self.cell.kind == "html":
                self.warnings.append(text("export.active", kind=f"<{tag}>"))
        page = sanitised(page)
        self.as_typed = too_intricate(page)
        return "" if self.as_typed else page

    def lift(self, piece: re.Match[str]) -> str:
        """Put a formula aside and return a mark for it, so that Markdown cannot see its * and _."""
        if piece["code"]:
            return piece["code"]
        self.pieces.append(piece)
        return f"\ue000{len(self.pieces) - 1}\ue001"

    def lift_from_html(self, between_tags: re.Match[str]) -> str:
        """The text between two HTML tags, with a mark in place of each formula."""
        typed = re.sub(r"(?<!\\)\\[][()]", r"\\\g<0>", unescape(between_tags[0]))
        lifted = _LIFTED.sub(self.lift, typed)
        return escape(lifted) if lifted != typed else between_tags[0]

    def clean(self, tree: str, good: dict[str, str]) -> Prose:
        """The cell's finished blocks, from the JSON `tree` that pandoc made of its HTML.

        `good` maps each formula that can be typeset to the same with its macros.
        """
        self.good = good
        if self.cell.kind == "code":
            return Prose([code_block(self.source, "python")], self.warnings)
        if self.as_typed:
            return Prose([code_block(self.source)], self.warnings)
        blocks = walk(json.loads(tree)["blocks"], self.change)
        return Prose(paragraphs(blocks), self.warnings)

    def change(self, item: Node) -> list[Node] | None:
        """For `walk`: what replaces a node, with its formulas back and only safe content left."""
        match item["t"], item.get("c"):
            case "Str", str(content):
                return self.inlines(content)
            case "Para" | "Plain" | "Strong" | "Emph", []:  # left by an unclosed tag
                return []
            case "Span", (_, content):
                return content
            case "Table", _:
                return fitted(item)
            case "Div", (_, blocks):
                return paragraphs(blocks)
            case "Code", (_, code):
                return [node("Code", attributes(), printable(self.restore(code)))]
            case "CodeBlock", ((_, classes, _), code):
                language = "python" if "python" in classes else ""
                return [code_block(self.restore(code), language)]
            case "Link", (_, label, (url, _)):
                safe = re.fullmatch(r"(https?://|mailto:)[!-~]+", url)
                return [node("Link", attributes(), label, [url, ""])] if safe else label
            case "Image", ((_, _, size), label, (url, _)):
                return self.picture(self.restore(url), plain(label), dict(size))
            case "Header", (_, _, title) if self.cell.role:  # only the course's text has sections
                return [node("Para", [node("Strong", title)])]
            case "Header", (level, _, title):
                return [node("Header", level, attributes(), title)]
        return None

    def restore(self, marked: str) -> str:
        """The text with each mark replaced by its formula, as that was typed."""
        return _MARK.sub(lambda mark: self.pieces[int(mark[1])][0], marked)

    def inlines(self, marked: str) -> list[Node]:
        """Text with marks in it, as pandoc's words and formulas."""
        nodes = []
        for place, part in enumerate(_MARK.split(marked)):  # text and marks' numbers in turn
            if place % 2 == 0:
                nodes += words(part)
            else:
                nodes += self.put_back(self.pieces[int(part)])
        return nodes

    def put_back(self, piece: re.Match[str]) -> list[Node]:
        """The nodes for a piece that was lifted out. A formula that pandoc rejects becomes code."""
        if piece["less"]:
            return words("<")
        tex = _tex(piece)
        if tex in self.good:
            kind = "InlineMath" if piece["inline"] or piece["dollars"] else "DisplayMath"
            return [node("Math", {"t": kind}, self.good[tex])]
        typed = " ".join(piece[0].split())
        if tex:
            self.warnings.append(text("export.bad_formula", formula=short(typed, 80)))
        return [node("Code", attributes(), typed)]

    def picture(self, url: str, label: str, size: dict[str, str]) -> list[Node]:
        """The picture at that address, or else a note that it cannot be shown, with a warning."""
        # JupyterLab labels a pasted picture with its file's name, which describes nothing.
        if re.search(r"\.[A-Za-z]{3,4}$", label):
            label = ""
        encoded = pictures.find(url, self.attachments, self.folder)
        if image := pictures.image(encoded, label, size):
            return [image]
        self.warnings.append(text("export.bad_picture", name=short(url, 80)))
        return [node("Emph", words(text("export.no_picture", name=label or short(url, 80))))]
