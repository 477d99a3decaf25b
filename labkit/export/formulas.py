"""From the TeX that JupyterLab's MathJax accepts to the smaller dialect that pandoc reads."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from labkit.export.pandoc import node, write_each

LONGEST = 4000  # characters

_GROUP = r"\{((?:[^{}]|\{[^{}]*\})*)\}"
_REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"(?<!\\)%.*", ""),
    (r"\\(begin|end)\{equation\*?\}|\\(nonumber|notag)\b", ""),
    (rf"\\(label|color|textcolor){_GROUP}", ""),
    (r"\\(tiny|scriptsize|footnotesize|small|normalsize|large|Large|LARGE|huge|Huge)\b", ""),
    (r"\\[bB]igg?[lrm]?(?![a-zA-Z])|(?<!\\)\\!", ""),  # sizes and kerns that typst's writer garbles
    (r"\\def\s*(\\[a-zA-Z]+)[\s#\d]*\{", lambda d: rf"\newcommand{{{d[1]}}}[{d[0].count('#')}]{{"),
    (r"\\(cr|newline)\b", r"\\\\"),
    (r"\\(hbox|textnormal|textup)\b", r"\\text"),
    (r"\\cfrac", r"\\dfrac"),
    (r"\\([dt]?frac)\s*(\d)\s*(\d)", r"\\\1{\2}{\3}"),
    (r"\\(enspace|thinspace|space)\b|\\(m?kern|hskip)\s*-?[\d.]+\s*[a-z]{2}", r"\\;"),
    (r'(?<!\\)(\\&|")(?![^{}]*\})', r"\\text{\1}"),
    (r"\b\d+(\{,\}\d+)+", lambda number: rf"\text{{{number[0].replace('{,}', ',')}}}"),
    (rf"\\tag\*?{_GROUP}", r"\\qquad\\text{(\1)}"),
    (r"[\u3000-\u303f\u4e00-\u9fff\uff00-\uffef]+(?![^{}]*\})", r"\\text{\g<0>}"),
]
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|DeclareMathOperator)\*?\s*\{?(\\[a-zA-Z]+)\}?\s*(?:\[\d\]\s*)?"
    rf"\{{(?:[^{{}}]|{_GROUP})*\}}"
)
_SWITCHES = {rf"\{old}": rf"\math{old}" for old in ("rm", "bf", "it", "sf", "tt", "cal")}


def plain_tex(tex: str) -> str:
    """A formula as it was typed for MathJax, rewritten in the TeX that pandoc reads."""
    for pattern, replacement in _REWRITES:
        tex = re.sub(pattern, replacement, tex)
    tex = _without_switches(tex).strip()
    bare_rows = r"\\" in tex and r"\begin" not in tex
    return rf"\begin{{gathered}}{tex}\end{{gathered}}" if bare_rows else tex


def macros_in(formulas: Iterable[str]) -> dict[str, str]:
    """Each command that the formulas define → its definition."""
    short = (tex for tex in formulas if len(tex) <= LONGEST)
    return {found[1]: found[0] for tex in short for found in _DEFINITION.finditer(tex)}


def with_macros(formulas: list[str], macros: dict[str, str]) -> dict[str, str]:
    """Each formula → the same, led by the definitions if it uses any of them."""
    definitions = "".join(macros.values())[:LONGEST]
    return {
        tex: definitions + tex if macros.keys() & re.findall(r"\\[a-zA-Z]+", tex) else tex
        for tex in formulas
    }


@dataclass
class _Group:
    """A pair of TeX braces, while its contents are being read."""

    tex: str = ""
    owed: str = ""  # the braces to close at its end

    def closed(self) -> str:
        """The group's TeX so far, with the braces that it still owes."""
        return self.tex + self.owed


def _without_switches(tex: str) -> str:
    r"""Rewrite {\rm x} as {\mathrm{x}}, and {a \over b} as {\frac{a}{b}}.

    Such commands act up to the end of their group, and pandoc needs braces that say so.
    """
    groups = [_Group()]  # those that are open, the innermost last
    for token in re.findall(r"\\[a-zA-Z]+|\\?.", tex, re.DOTALL):
        group = groups[-1]
        if token == "{":
            groups.append(_Group())
        elif token == "}" and len(groups) > 1:
            groups.pop()
            groups[-1].tex += "{" + group.closed() + "}"
        elif token in _SWITCHES:
            group.tex += _SWITCHES[token] + "{"
            group.owed += "}"
        elif token == r"\over":
            groups[-1] = _Group(r"\frac{" + group.closed() + "}{", owed="}")
        elif token in ("&", r"\\", r"\end", r"\right"):
            groups[-1] = _Group(group.closed() + token)
        else:
            group.tex += token
    return "{".join(group.closed() for group in groups)


def readable(formulas: set[str]) -> set[str]:
    """The formulas that pandoc understands. It would print the others as raw TeX, unexplained."""
    short = [tex for tex in formulas if len(tex) <= LONGEST]
    trees = ([node("Plain", [node("Math", {"t": "DisplayMath"}, tex)])] for tex in short)
    results = write_each(trees, "html")
    return {tex for tex, html in zip(short, results, strict=True) if html.startswith("<math")}
