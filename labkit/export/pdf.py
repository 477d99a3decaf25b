"""The document as a PDF, set by typst. Its look is in templates/report.typ."""

import base64
import json
import re
from itertools import groupby
from pathlib import Path

from labkit.export import typst
from labkit.export.document import Document
from labkit.export.pandoc import TEMPLATES, Node, attributes, node, walk, write_each
from labkit.export.pictures import unpacked, width_of
from labkit.files import FONT_FAMILY
from labkit.messages import LabError, text


def write_pdf(report: Document) -> bytes:
    # The folder is typst's root: it can read nothing but the pictures put there.
    with typst.scratch() as root:
        try:
            return _compile(_source(report, root, careful=False), root, report)
        except typst.Error:
            try:
                return _compile(_source(report, root, careful=True), root, report)
            except typst.Error as error:
                raise LabError("export.failed", program="typst", reason=error) from error


def _source(report: Document, root: Path, careful: bool) -> str:
    """With `careful`, try each formula by itself, and print as typed those that typst rejects."""
    formulas: dict[str, Node] = {}
    walk(report.blocks, lambda n: formulas.update({repr(n): n}) if n["t"] == "Math" else None)
    simpler = (node("Math", kind, _brace(tex)) for kind, tex in (f["c"] for f in formulas.values()))
    trees = ([node("Plain", [formula])] for formula in simpler)
    written = dict(zip(formulas, write_each(trees, "typst"), strict=True))

    def change(item: Node) -> list[Node] | None:
        match item["t"], item.get("c"):
            case "Math", (_, tex):
                formula = _mend(written[repr(item)], tex)
                if careful and not _compiles(formula, root):
                    report.warnings.append(text("export.bad_formula", formula=tex))
                    return [node("Code", attributes(), tex)]
                return [node("RawInline", "typst", formula)]
            case "Image", (size, description, _):
                return [node("Image", size, description, [_saved(item, root), ""])]
            case "Div", ((_, (kind,), _), blocks):
                start, end = (node("RawBlock", "typst", raw) for raw in (f"#part-{kind}[", "]"))
                return [start, *blocks, end]
        return None

    [body] = write_each([walk(_paired(_with_leads(report.blocks)), change)], "typst")
    return (TEMPLATES / "report.typ").read_text(encoding="utf-8") + "\n" + body


def _saved(picture: Node, root: Path) -> str:
    """Write the picture where typst can read it, and return the file's name."""
    kind, encoded = unpacked(picture)
    name = f"{len(list(root.iterdir()))}.{kind}"
    (root / name).write_bytes(base64.b64decode(encoded))
    return name


def _with_leads(blocks: list[Node]) -> list[Node]:
    """The words between a heading and a table stay on the table's page, and so does the heading."""
    marked: list[Node] = []
    for block in blocks:
        start = len(marked)
        while block["t"] in ("Table", "Figure") and start and marked[start - 1]["t"] == "Para":
            start -= 1
        if 0 < start < len(marked) <= start + 2 and marked[start - 1]["t"] == "Header":
            marked[start:] = [node("Div", attributes("lead"), [each]) for each in marked[start:]]
        marked.append(block)
    return marked


def _paired(blocks: list[Node]) -> list[Node]:
    """Narrow tables that follow each other, such as a network's weights, stand two abreast."""
    paired: list[Node] = []
    for narrow, group in groupby(blocks, lambda b: b["t"] == "Table" and "narrow" in b["c"][0][1]):
        run = list(group)
        paired += [node("Div", attributes("abreast"), run)] if narrow and run[1:] else run
    return paired


def _brace(tex: str) -> str:
    """pandoc stretches a lone brace over `cases` only, and students put it before any rows."""
    rows = r"\\begin\{(aligned|matrix|array|gathered|split)\}(?:\s*\{[lcr| ]+\})?(.*?)\\end\{\1\}"

    def cases(found: re.Match[str]) -> str:
        lines = (line.partition("&") for line in found[2].split(r"\\") if line.strip())
        body = r"\\".join(first + "&" + rest.replace("&", r"\quad ") for first, _, rest in lines)
        return rf"\begin{{cases}}{body}\end{{cases}}"

    return re.sub(rf"(?s)\\left\s*\\(?:\{{|lbrace)\s*{rows}\s*\\right\s*\.", cases, tex)


def _mend(formula: str, tex: str) -> str:
    """pandoc escapes brackets and bars, and typst then spaces them like words."""
    formula = re.sub(r"(?<=[^\s$]) \\\( ", r" \\(", formula.strip())
    formula = re.sub(r'(\w"\)?) \\\(', r"\1\\(", formula)
    if re.search(r"\\begin\{(cases|array|matrix)|\\left\s*\\\{", tex):  # their columns would touch
        formula = re.sub(" & (?!=)", " quad & ", formula)
    formula = formula.replace('delim: "||"', 'delim: "‖"' if "Vmatrix" in tex else 'delim: "|"')
    formula = re.sub(r"\bparallel(?![a-z.])|∥", ' class("normal", bar.v.double)', formula)
    return formula.replace(r"\|", ' class("normal", bar.v)')


def _compiles(source: str, root: Path) -> bool:
    try:
        return bool(typst.run(source, root))
    except typst.Error:
        return False


def _compile(source: str, root: Path, report: Document) -> bytes:
    logo = report.cover.logo
    # As data, so that nothing on the cover is read as markup.
    cover = {
        "lang": report.lang,
        "font": FONT_FAMILY,
        "school": report.cover.school,
        "logo": {"file": _saved(logo, root), "pixels": width_of(logo)} if logo else None,
        "heading": report.cover.heading,
        "contents": text("export.contents"),
        "title": report.cover.title,
        "author": report.cover.author,
        "fields": report.cover.fields,
        "boxes": report.cover.boxes,
    }
    return typst.run(source, root, {"cover": json.dumps(cover)})
