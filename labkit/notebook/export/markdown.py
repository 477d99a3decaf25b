"""Markdown, as JupyterLab shows it, to a pandoc tree in which nothing can run or load."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from labkit.datasets.wording import short
from labkit.messages import text
from labkit.notebook.export import pictures
from labkit.notebook.export.formulas import macros_in, plain_tex, readable, with_macros
from labkit.notebook.export.pandoc import (
    Node,
    attributes,
    convert_each,
    document,
    node,
    plain,
    walk,
    words,
)
from labkit.notebook.work.cells import Cell

READER = "commonmark+pipe_tables+strikeout+east_asian_line_breaks"
LONGEST = 100_000  # characters in a cell; a longer one is cut
DEEPEST = 12  # lists and quotations within each other

_STYLES = {"sub": "Subscript", "sup": "Superscript", "u": "Underline", "b": "Strong"}
_STYLES |= {"strong": "Strong", "i": "Emph", "em": "Emph"}
# Like JupyterLab, lift formulas out before Markdown can see their * and _. The few HTML tags
# that students use for layout go the same way; any other HTML is shown as the text it is.
_LIFTED = re.compile(
    r"""(?P<code>^[ ]*(?P<fence>```+|~~~+)[^`\n]*$(?s:.*?)(?:^[ ]*(?P=fence)|\Z)
               | (?<!`)(?P<ticks>`+)(?!`)(?:.|\n(?!\n))+?(?<!`)(?P=ticks)(?!`) | \\\$)
      | \$\$(?P<display>(?:\\.|[^\\\n]|\n(?![ ]*\n)|\\\n)+?)\$\$
      | \\\\\[(?P<bracketed>.{1,4000}?)\\\\\] | \\\\\((?P<inline>.{1,4000}?)\\\\\)
      | \$(?P<dollars>(?:\\.|[^\\$\n]|\n(?![ ]*\n))+)\$
      | (?P<environment>\\begin\{(?P<name>[a-zA-Z]+\*?)\}(?s:.{1,4000}?)\\end\{(?P=name)\})
      | <img\s[^<>]*?src=["'](?P<picture>[^"'<>]+)[^<>]*>
      | <(?P<style>su[bp]|[ubi]|strong|em)>(?P<styled>[^<$\n]*)</(?P=style)>
      | (?P<table>\n)(?=[^\n|]*\|[^\n]*\n(?=[^\n|]*\|)[ |:]*-[-|: ]*$)
      | (?P<newline><br\s*/?>)
      | (?P<layout></?(?:center|div|span|font|p|details|summary)(?:\s+[\w-]+=[^<>]*)?>)""",
    re.VERBOSE | re.MULTILINE,
)
_FORMULAS = ("display", "bracketed", "environment", "inline", "dollars")
_MARK = re.compile("\ue000([0-9]+)\ue001")


@dataclass
class Prose:
    blocks: list[Node] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # each names a formula or a picture


def parse(cells: Sequence[Cell], folder: Path | None = None, one_page: bool = True) -> list[Prose]:
    """One for each cell, in two runs of pandoc. Picture files are read only from `folder`.

    The cells of `one_page` share their TeX macros, as those of a notebook do.
    """
    lifted = [_lift(cell.source[:LONGEST] if cell.kind != "code" else "") for cell in cells]
    trees = convert_each([marked for marked, _ in lifted], READER, "json")
    typed = [[tex for piece in pieces if (tex := _tex(piece))] for _, pieces in lifted]
    shared = macros_in(chain(*typed))
    whole = [with_macros(own, shared if one_page else macros_in(own)) for own in typed]
    understood = readable({tex for formulas in whole for tex in formulas.values()})
    good = [{k: tex for k, tex in formulas.items() if tex in understood} for formulas in whole]
    return [
        _Cleaner(cell, pieces, formulas, folder).clean(tree)
        for cell, (_, pieces), formulas, tree in zip(cells, lifted, good, trees, strict=True)
    ]


def to_html(cells: Sequence[Cell], folder: Path | None = None) -> list[str]:
    """An inert HTML fragment for each cell, with MathML and pictures, in three runs of pandoc.

    The cells may be those of several students, so none affects another.
    """
    parsed = parse(cells, folder, one_page=False)
    return convert_each([document(prose.blocks) for prose in parsed], "json", "html")


def code_block(source: str, language: str = "") -> Node:
    printable = re.sub(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\ufffe\uffff]", "", source)
    return node("CodeBlock", attributes(*language.split()), printable.expandtabs(4).rstrip())


def _lift(source: str) -> tuple[str, list[re.Match[str]]]:
    pieces: list[re.Match[str]] = []

    def mark(piece: re.Match[str]) -> str:
        if piece["table"]:  # pandoc, unlike JupyterLab, wants a blank line before one
            return "\n\n"
        if piece["code"] or piece["layout"]:
            return piece["code"] or ""
        pieces.append(piece)
        return f"\ue000{len(pieces) - 1}\ue001"

    source = re.sub(
        "&#(?:[xX]0*[eE]00[01]|0*5734[45]);|[\ue000\ue001\x00-\x08\x0b-\x1f]", "", source
    )
    return _LIFTED.sub(mark, source) + "\n", pieces  # or a table's last row would fall out


def _tex(piece: re.Match[str]) -> str:
    tex = next((piece[name] for name in _FORMULAS if piece[name]), "")
    return plain_tex(re.sub(r"\n *> ?", "\n", tex)) if tex else ""  # it may stand in a quotation


@dataclass
class _Cleaner:
    cell: Cell
    pieces: list[re.Match[str]]
    good: dict[str, str]  # each formula that can be typeset → the same with its macros
    folder: Path | None
    warnings: list[str] = field(default_factory=list)

    def clean(self, tree: str) -> Prose:
        source = self.cell.source[:LONGEST]
        if len(self.cell.source) > LONGEST:
            self.warnings.append(text("export.cut", start=short(source), most=LONGEST))
        if self.cell.kind == "code":
            return Prose([code_block(source, "python")], self.warnings)
        try:
            blocks = json.loads(tree)["blocks"]
            if _depth(blocks) <= DEEPEST:
                return Prose(walk(blocks, self.change), self.warnings)
        except RecursionError:
            pass
        return Prose([code_block(source)], self.warnings)

    def change(self, item: Node) -> list[Node] | None:
        match item["t"], item.get("c"):
            case "Str", str(content):
                return self.inlines(content)
            case "RawInline", (_, raw):
                return self.inlines(raw)
            case "RawBlock", (_, raw):
                return [node("Para", self.inlines(raw))]
            case "Code", (_, code):
                return [node("Code", attributes(), self.restore(code))]
            case "CodeBlock", ((_, classes, _), code):
                return [code_block(self.restore(code), "python" * ("python" in classes))]
            case "Link", (_, label, (url, _)):
                safe = re.fullmatch(r"(https?://|mailto:)[!-~]+", url)
                return [node("Link", attributes(), label, [url, ""])] if safe else label
            case "Image", (_, label, (url, _)):
                return self.picture(self.restore(url), plain(label))
            case "Header", (_, _, title) if self.cell.role:  # only the course's text has sections
                return [node("Para", [node("Strong", title)])]
        return None

    def restore(self, marked: str) -> str:
        return _MARK.sub(lambda mark: self.pieces[int(mark[1])][0], marked)

    def inlines(self, marked: str) -> list[Node]:
        parts = enumerate(_MARK.split(marked))
        return [
            n for i, p in parts for n in (self.lower(self.pieces[int(p)]) if i % 2 else words(p))
        ]

    def lower(self, piece: re.Match[str]) -> list[Node]:
        if piece["picture"]:
            return self.picture(piece["picture"])
        if piece["style"]:
            return [node(_STYLES[piece["style"]], words(piece["styled"]))]
        if piece["newline"]:
            return [{"t": "LineBreak"}]
        if (tex := _tex(piece)) in self.good:
            kind = "InlineMath" if piece["inline"] or piece["dollars"] else "DisplayMath"
            return [node("Math", {"t": kind}, self.good[tex])]
        typed = " ".join(piece[0].split())
        self.warnings += [text("export.bad_formula", formula=short(typed, 80))] * bool(tex)
        return [node("Code", attributes(), typed)]

    def picture(self, url: str, label: str = "") -> list[Node]:
        # JupyterLab labels a pasted picture with its file's name, which describes nothing.
        label = "" if re.search(r"\.[A-Za-z]{3,4}$", label) else label
        if image := pictures.image(pictures.find(url, self.cell.attachments, self.folder), label):
            return [image]
        self.warnings.append(text("export.bad_picture", name=short(url, 80)))
        return [node("Emph", words(text("export.no_picture", name=short(url, 80))))]


def _depth(tree: object) -> int:
    if isinstance(tree, dict):
        return 1 + _depth(tree.get("c"))
    return max(map(_depth, tree), default=0) if isinstance(tree, list) else 0
