"""Text that other programs write, on its way to a plain table. Each line keeps its number."""

import re
from collections.abc import Iterator, Sequence

from labkit.messages import LabError

_CODE = re.compile(r"(?m)^[ \t]*\w+[ \t]*=[ \t]*(np\.array\()?\[[\s\[.]{0,99}[-\d]")
_MARKUP = re.compile(r"(?is)\s*(?=<|MIME-).*?<((?P<xml>(ss:)?workbook)|html|table)[\s>]")
_ATTRIBUTE = re.compile(r"(?i)\s*@attribute\s+('[^']*'|\"[^\"]*\"|[^\s{]+)")
_LIBSVM_START = re.compile(r"[-+]?[\d.]+\s+\d+:[-+\d.eE]+(\s+\d+:|$)")
_PAIR = re.compile(r"(\d{1,9}):(.+)")


def refuse_others(whole: str, file: str) -> None:
    """Refuse web pages, XML and program code. Many a file that is called .xls is a web page."""
    if found := _MARKUP.match(whole, endpos=10_000):
        raise LabError("reader.excel_xml" if found["xml"] else "reader.web_page", file=file)
    if found := _CODE.search(whole, endpos=10_000):
        raise LabError("reader.code", file=file, line=whole.count("\n", 0, found.start()) + 1)


def from_arff(lines: list[str], file: str) -> list[str] | None:
    """Weka's ARFF, which names its columns above a line @data, as CSV. None for other text."""
    start = next((i for i, line in enumerate(lines) if line.strip().lower() == "@data"), None)
    if start is None:
        return None
    names = [found[1] for found in map(_ATTRIBUTE.match, lines[:start]) if found]
    body = ["" if line.lstrip().startswith("%") else line for line in lines[start + 1 :]]
    if any(line.lstrip().startswith("{") for line in body):
        raise LabError("reader.sparse_arff", file=file)
    quoted = (re.sub(r"'([^']*)'", r'"\1"', line) for line in [",".join(names), *body])
    return [""] * start + list(quoted)


def has_r_row_names(lines: list[str], rows: Sequence[Sequence[str]]) -> bool:
    """Is it as R writes a table: quoted headings, with none for the quoted names of the rows?

    `rows` are the cells of the first two lines.
    """
    are_quoted = re.match(r'".*[^"]"\n"', "\n".join(lines[:2]))
    return bool(are_quoted) and len(rows) == 2 and 1 < len(rows[0]) == len(rows[1]) - 1


def is_libsvm(lines: list[str]) -> bool:
    """Do most lines at the top read like `-1 1:66 2:164`?"""
    uncommented = (line[:1000].partition("#")[0].strip() for line in lines[:20])
    head = [line for line in uncommented if line]
    return 2 * sum(bool(_LIBSVM_START.match(line)) for line in head) > len(head)


def libsvm_samples(lines: list[str], file: str) -> Iterator[tuple[int, str, dict[int, str]]]:
    """Each sample's line number, its label, and its features by their numbers."""
    for number, line in enumerate(lines, 1):
        if cells := line.partition("#")[0].split():
            pairs = list(map(_PAIR.fullmatch, cells[1:]))
            if not all(pairs):
                raise LabError("reader.bad_libsvm", file=file, line=number)
            yield number, cells[0], {int(pair[1]): pair[2] for pair in pairs if pair}
