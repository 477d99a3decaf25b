"""Text that other programs write, made into lines of a plain table. Each line keeps its number."""

import re

from labkit.messages import LabError

_CODE = re.compile(r"(?m)^[ \t]*\w+[ \t]*=[ \t]*(np\.array\()?\[[\s\[.]{0,99}[-\d]")
_ATTRIBUTE = re.compile(r"(?i)\s*@attribute\s+('[^']*'|\"[^\"]*\"|[^\s{]+)")
_LIBSVM = re.compile(r"\s*[-+]?[\d.]+(\s+\d{1,9}:[-+\d.eE]+)*\s*")


def refuse_code(whole: str, file: str) -> None:
    if found := _CODE.search(whole, endpos=10_000):
        raise LabError("reader.code", file=file, line=whole.count("\n", 0, found.start()) + 1)


def from_arff(lines: list[str], file: str) -> list[str] | None:
    """Weka's format names the columns one to a line, above a line that says @data."""
    start = next((i for i, line in enumerate(lines) if line.strip().lower() == "@data"), None)
    if start is None:
        return None
    names = [found[1] for found in map(_ATTRIBUTE.match, lines[:start]) if found]
    body = ["" if line.lstrip().startswith("%") else line for line in lines[start + 1 :]]
    if any(line.lstrip().startswith("{") for line in body):
        raise LabError("reader.sparse_arff", file=file)
    quoted = (re.sub(r"'([^']*)'", r'"\1"', line) for line in [",".join(names), *body])
    return [*[""] * start, *quoted]


def libsvm_samples(lines: list[str], file: str) -> dict[int, tuple[str, dict[int, str]]]:
    """By line, the label and the numbered features of `-1 1:66 2:164`. Nothing for other text."""
    bare = (line.partition("#")[0] for line in lines)
    head = [line.partition("#")[0] for line in lines[:20]]
    pairs = [line for line in head if ":" in line and _LIBSVM.fullmatch(line)]
    if 2 * len(pairs) <= sum(map(bool, map(str.strip, head))):
        return {}
    samples = {}
    for number, line in enumerate(bare, 1):
        if line.strip():
            label, *cells = line.split()
            if not _LIBSVM.fullmatch(line):
                raise LabError("reader.bad_libsvm", file=file, line=number)
            samples[number] = label, {int(k): v for k, v in (cell.split(":") for cell in cells)}
    return samples
