r"""Where labkit reads Markdown otherwise than JupyterLab: typed signs, and pasted tables.

A `*` marks emphasis only in a pair that no number, letter or bracket touches from outside. Any
other is a sign, and so are a single `~`, a `**` or `~~` between two terms, and a `_` before a
bracket. Chinese characters do not count as letters, since no space stands between their words.

A sign is swapped for a stand-in while Markdown is parsed. A backslash would show in code and HTML.

The page's dialect.js takes the same steps with the same patterns, so these use only what Python and
JavaScript read alike: no named groups, no verbose mode, and no \w, \d or \Z.
"""

import re
from collections.abc import Callable

# Archaic punctuation, because Markdown asks whether the neighbours of `**` are punctuation.
STAND_INS = {"*": "\u2e2a", "~": "\u2e2b", "_": "\u2e2c"}

# Digits, and Latin and Greek letters: plain, accented, raised, lowered, full-width and Word's.
_LETTERS = "0-9A-Za-zÀ-ɏͰ-Ͽ¹²³ᴬ-ᵪ⁰-ₜ０-９Ａ-Ｚａ-ｚ𝐀-𝟿"
# A formula has been lifted out by now. It leaves @@1@@ in the page, and \ue0001\ue001 here.
_TERM_END = rf"[{_LETTERS})\]}}）］%％°′@" + "\ue001]"
_TERM_START = rf"(?:[{_LETTERS}(\[{{（［√∂∇∑@" + "\ue000]|[-+−±.][0-9])"

_TO_THE_END = r"(?![\s\S])"
_FENCED = rf"^[ >]*(```+|~~~+)[^`\n]*$[\s\S]*?(?:^[ >]*\2|{_TO_THE_END})"
_VERBATIM = rf"{_FENCED}|<pre[\s\S]*?(?:</pre>|{_TO_THE_END})"
_ESCAPED = r"\\."

_PRODUCT = rf"(?<={_TERM_END})\*(?={_TERM_START})|(?<=\|)\*(?=\|)"  # or |w|*|x|
# Not before a full-width bracket, which follows a bold term far more often than a power.
_DOUBLED = rf"(?<=[{_LETTERS})])(?:\*\*|~~)(?=[{_LETTERS}(]|[-+−.][0-9])"
_RANGE = r"(?<!~)~(?!~)"
_SUBSCRIPT = r"(?<=[^\s_])_(?=[(\[{（])"
_EMPHASISED = r"(?:[^*\n]|\n(?! *\n)|\*\*)+"
_EMPHASIS = rf"(?<!{_TERM_END})(?<!\*)\*(?![\s*]){_EMPHASISED}(?<!\s)\*(?!\*|{_TERM_START})"
_STAR_IN_A_WORD = r"(?<=[^\s*])\*(?=[^\s*])"

# In these patterns, what the first group matches is left as it is. SIGNS are applied in turn.
SIGNS = (
    rf"({_VERBATIM}|{_ESCAPED})|{_PRODUCT}|{_DOUBLED}|{_RANGE}|{_SUBSCRIPT}",
    rf"({_VERBATIM}|{_ESCAPED}|{_EMPHASIS})|{_STAR_IN_A_WORD}",
)

# Excel puts a cell in quotation marks if it has several lines.
_CELL = r'(?:"[^"\t\n]*\n[^"\t]*"|[^\t\n]*)'
_PIPE_TABLE_ROW = r"\|.*\|[ \t]*$"
ROW = rf"^(?!{_PIPE_TABLE_ROW}){_CELL}(?:\t{_CELL})+$"
# Tabs also indent code, and follow the marks of a list. One of the first rows must be neither.
_MARKUP = r"\s|(?:[-*+>]|[0-9]+[.)])\t|</?[a-z]"
_FULL_ROW = rf"(?!{_MARKUP}){_CELL}\t+[^\s]"
TABLE = rf"({_VERBATIM})|^(?=(?:{ROW}\n){{0,3}}{_FULL_ROW}){ROW}(?:\n{ROW})+"

FOR_THE_PAGE = {"standIns": STAND_INS, "signs": SIGNS, "row": ROW, "table": TABLE}

_HIDE = str.maketrans(STAND_INS)
_SHOW = str.maketrans({stand_in: sign for sign, stand_in in STAND_INS.items()})


def render(source: str, markdown_to_html: Callable[[str], str]) -> str:
    """HTML of Markdown whose formulas have been lifted out."""
    source = _replace(TABLE, _pipe_table, source)
    for pattern in SIGNS:
        source = _replace(pattern, lambda signs: signs.translate(_HIDE), source)
    return markdown_to_html(source).translate(_SHOW)


def _replace(pattern: str, change: Callable[[str], str], source: str) -> str:
    """Apply `change` to each match of the pattern, except where its first group has matched."""
    return re.sub(pattern, lambda found: found[1] or change(found[0]), source, flags=re.MULTILINE)


def _pipe_table(pasted: str) -> str:
    """Rows that were pasted with tabs between their cells, as a Markdown table."""
    lines = re.findall(ROW, pasted, flags=re.MULTILINE)
    heading, *body = ([_pipe_cell(cell) for cell in line.split("\t")] for line in lines)
    width = max(map(len, [heading, *body]))
    heading += [""] * (width - len(heading))
    rows = [heading, ["---"] * width, *body]
    return "\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _pipe_cell(cell: str) -> str:
    """A pasted cell as a cell of a Markdown table. Excel quotes one that has several lines."""
    if "\n" in cell:
        cell = cell[1:-1].replace("\n", "<br>")
    return cell.replace("|", r"\|")
