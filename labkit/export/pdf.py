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
    """The PDF's bytes. If typst rejects the document, try again without its bad formulas."""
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
    """The document as typst source, with its pictures written into `root`.

    With `careful`, try each formula by itself, and print as typed those that typst rejects.
    """
    written = _written_formulas(report.blocks)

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


def _written_formulas(blocks: list[Node]) -> dict[str, str]:
    """The `repr` of each formula's node in the blocks → that formula in typst's notation."""
    trees: dict[str, list[Node]] = {}

    def collect(item: Node) -> None:
        if item["t"] == "Math":
            kind, tex = item["c"]
            trees[repr(item)] = [node("Plain", [node("Math", kind, _brace(tex))])]

    walk(blocks, collect)
    return dict(zip(trees, write_each(trees.values(), "typst"), strict=True))


def _saved(picture: Node, root: Path) -> str:
    """Write the picture where typst can read it, and return the file's name."""
    kind, encoded = unpacked(picture)
    name = f"{len(list(root.iterdir()))}.{kind}"
    (root / name).write_bytes(base64.b64decode(encoded))
    return name


def _with_leads(blocks: list[Node]) -> list[Node]:
    """Mark as a "lead" the one or two paragraphs between a heading and a table or a figure.

    A lead stays on the page of what it leads to, and so does its heading.
    """
    marked: list[Node] = []
    for block in blocks:
        if block["t"] in ("Table", "Figure"):
            start = len(marked)  # of the paragraphs straight above
            while start > 0 and marked[start - 1]["t"] == "Para":
                start -= 1
            lead = marked[start:]
            under_heading = start > 0 and marked[start - 1]["t"] == "Header"
            if under_heading and len(lead) <= 2:
                marked[start:] = [node("Div", attributes("lead"), [each]) for each in lead]
        marked.append(block)
    return marked


def _paired(blocks: list[Node]) -> list[Node]:
    """Group narrow tables that follow each other, such as a network's weights, two abreast."""
    paired: list[Node] = []
    for narrow, group in groupby(blocks, _is_narrow_table):
        run = list(group)
        if narrow and len(run) > 1:
            paired.append(node("Div", attributes("abreast"), run))
        else:
            paired += run
    return paired


def _is_narrow_table(block: Node) -> bool:
    if block["t"] != "Table":
        return False
    (_, classes, _), *_ = block["c"]
    return "narrow" in classes


def _brace(tex: str) -> str:
    """Rewrite rows behind a lone left brace as a `cases` environment.

    pandoc stretches a lone brace over `cases` only, and students put it before any rows.
    """
    rows = r"\\begin\{(aligned|matrix|array|gathered|split)\}(?:\s*\{[lcr| ]+\})?(.*?)\\end\{\1\}"

    def cases(found: re.Match[str]) -> str:
        lines = (line.partition("&") for line in found[2].split(r"\\") if line.strip())
        body = r"\\".join(first + "&" + rest.replace("&", r"\quad ") for first, _, rest in lines)
        return rf"\begin{{cases}}{body}\end{{cases}}"

    return re.sub(rf"(?s)\\left\s*\\(?:\{{|lbrace)\s*{rows}\s*\\right\s*\.", cases, tex)


def _mend(formula: str, tex: str) -> str:
    """Correct the spacing of the typst `formula` that pandoc wrote for `tex`.

    pandoc escapes brackets and bars, and typst then spaces them like words.
    """
    formula = re.sub(r"(?<=[^\s$]) \\\( ", r" \\(", formula.strip())
    formula = re.sub(r'(\w"\)?) \\\(', r"\1\\(", formula)
    if re.search(r"\\begin\{(cases|array|matrix)|\\left\s*\\\{", tex):  # their columns would touch
        formula = re.sub(" & (?!=)", " quad & ", formula)
    formula = formula.replace('delim: "||"', 'delim: "‖"' if "Vmatrix" in tex else 'delim: "|"')
    formula = re.sub(r"\bparallel(?![a-z.])|∥", ' class("normal", bar.v.double)', formula)
    return formula.replace(r"\|", ' class("normal", bar.v)')


def _compiles(source: str, root: Path) -> bool:
    """Whether typst accepts this source."""
    try:
        return bool(typst.run(source, root))
    except typst.Error:
        return False


def _compile(source: str, root: Path, report: Document) -> bytes:
    """Run typst on the source, and give it the cover's contents as an input."""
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
