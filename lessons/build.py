"""Builds the notebooks, in both languages, from the sources beside this file.

The teacher's go into lessons/teacher. The students' are made from those as `labkit pack` makes
them, and go into notebooks.

A source is a sequence of cells, each opened by a line `::: KIND ID`. Inside a cell, a line `@en`,
`@zh` or `@both` says for whom the following lines are.

::: text ID [guide]   Markdown; `guide` marks prose on using the notebook, which exports leave out,
                      and `handout` in its place what the printed handout takes
::: setup             the first code cell; a body replaces the usual one
::: code ID [guide]   code
::: exercise NAME     a function with a solution block, and then lk.check(NAME), which takes
                      trials=[...] unless the package has a check of that name;
                      with `appendix` after NAME, exports print it at their end
::: hint ID           Markdown, folded away
::: question ID       a question and its answer slot; the model answer follows a line `@model`
::: checklist         the last cell

A solution block runs from a line `### BEGIN SOLUTION` to a line `### END SOLUTION`.

The word `optional` at the end of the opening line marks a cell as off the route through the lab.
On a text cell that starts with a heading, it marks that whole section with its subsections; on the
title, the whole lesson. The notebook says so, and its checklist does not ask for that work.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import nbformat
import numpy as np
from nbformat import NotebookNode

from labkit.files import write_whole
from labkit.handout.cleaning import KERNEL, clean, stamp
from labkit.messages import LANGUAGES, speaking, text
from labkit.notebook.exercises.live_code import Function
from labkit.notebook.exercises.trials import Trials, run_trials
from labkit.reading.required_file import read_required
from labkit.storage.program import FUNCTION

LESSONS = Path(__file__).parent
NOTEBOOKS = LESSONS.parent / "notebooks"
TEACHERS = LESSONS / "teacher"
HEADER = re.compile(
    r"::: (?:(?P<single>setup|checklist)|(?P<kind>text|code|exercise|hint|question)"
    r" (?P<id>[A-Za-z0-9_-]{1,50})(?: (?P<tag>guide|appendix|handout))?(?P<optional> optional)?)"
)
HEADING = re.compile(r"^(#{1,6}) .*", re.M)
EDITION = 3
CHECK = r"(?s)\nlk\.check\(\s*{name}(,\s*trials=.*)?\)\Z"
SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION\n(.*?)^ *### END SOLUTION\n", re.M | re.S)
SETUP = """import numpy as np

import labkit as lk

# {comment}
lk.setup(lang="{{lang}}", name="", number="", notebook="{{notebook}}")"""


class SourceError(Exception):
    """A malformed source. The message starts with its file and line."""


@dataclass
class Block:
    place: str
    kind: str
    id: str
    tag: str  # "guide", "appendix", "handout" or ""
    optional: bool
    lines: list[tuple[str, str, str]] = field(default_factory=list)  # part, audience, line

    def body(self, lang: str, part: str = "body") -> str:
        chosen = [line for p, who, line in self.lines if p == part and who in (lang, "both")]
        return "\n".join(chosen).strip("\n")


def blocks(source: Path) -> list[Block]:
    found: list[Block] = []
    part, audience = "body", "both"
    for number, raw in enumerate(_lines(source), 1):
        place, line = f"{source.name}:{number}", raw.rstrip()
        if line.startswith(":::"):
            found.append(_open_block(line, place, found))
            part, audience = "body", "both"
        elif not found:
            if line:
                raise SourceError(f"{place}: text before the first cell. Start with '::: text ID'.")
        elif line in ("@en", "@zh", "@both"):
            audience = line[1:]
        elif line == "@model" and found[-1].kind == "question":
            part, audience = "model", "both"
        elif re.fullmatch(r"@\w+|@(en|zh|both|model)\b.*", line):
            raise SourceError(
                f"{place}: {line!r} is no marker here. Use @en, @zh, @both or, in a question, "
                "@model, alone on its line."
            )
        else:
            found[-1].lines.append((part, audience, line))
    if not found:
        raise SourceError(f"{source.name}:1: no cells. Start with '::: text ID'.")
    for block in found:
        _check(block)
    return found


def _lines(source: Path) -> list[str]:
    try:
        return source.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SourceError(f"{source.name}:{line}: not UTF-8. Save the file as UTF-8.") from None


def _open_block(line: str, place: str, earlier: list[Block]) -> Block:
    header = HEADER.fullmatch(line)
    if not header:
        raise SourceError(
            f"{place}: cannot read {line!r}. Write '::: setup', '::: checklist' or '::: KIND ID', "
            "where KIND is text, code, exercise, hint or question and ID has only letters, "
            "digits, - and _."
        )
    kind, name = header["single"] or header["kind"], header["single"] or header["id"]
    if header["tag"] == "appendix" and kind != "exercise":
        raise SourceError(f"{place}: only an exercise can go to the appendix. Remove that word.")
    if header["tag"] == "guide" and kind not in ("text", "code"):
        raise SourceError(f"{place}: only text and code can be a guide. Remove the word 'guide'.")
    block = Block(place, kind, name, header["tag"] or "", bool(header["optional"]))
    for other in earlier:
        if _ids(other) & _ids(block):
            raise SourceError(f"{place}: the id {name!r} is taken by {other.place}. Use another.")
    return block


def _ids(block: Block) -> set[str]:
    suffixes = ("-question", "-answer", "-model") if block.kind == "question" else ("",)
    return {block.id + suffix for suffix in suffixes}


def _check(block: Block) -> None:
    for lang in LANGUAGES:
        body, where = block.body(lang), f"{block.place}: {block.kind} {block.id!r}"
        if not body and block.kind not in ("setup", "checklist"):
            raise SourceError(f"{where} has nothing for @{lang}.")
        if block.kind == "question" and not block.body(lang, "model"):
            raise SourceError(f"{where} has no model answer for @{lang}. Add one after @model.")
        if block.kind == "exercise" and not re.search(CHECK.format(name=block.id), body):
            raise SourceError(f"{where} must end with the line lk.check({block.id}).")
        solutions = len(SOLUTION.findall(body)) if block.kind == "exercise" else 0
        markers = len(re.findall(r"#+ *(?:BEGIN|END) +SOLUTION", body, re.I))
        if markers != 2 * solutions or (block.kind == "exercise" and not solutions):
            raise SourceError(
                f"{where}: an exercise, and no other cell, holds a line ### BEGIN SOLUTION "
                "and after it a line ### END SOLUTION."
            )


def with_optional(found: list[Block], lang: str) -> Iterator[tuple[Block, bool]]:
    """Each block, and whether it is optional, by its own mark or by that of its section."""
    depth = 0  # of the heading that opened the optional section, or 0 outside one
    for block in found:
        body = block.body(lang) if block.kind == "text" else ""
        if any(len(marks) <= depth for marks in HEADING.findall(body)):
            depth = 0
        if block.optional and not depth and (heading := HEADING.match(body)):
            depth = len(heading[1])
        yield block, block.kind not in ("setup", "checklist") and (block.optional or depth > 0)


def _labelled_optional(block: Block, body: str) -> str:
    if block.kind in ("code", "exercise"):
        return f"# {text('lesson.optional')}\n{body}"
    if block.kind == "text" and (heading := HEADING.match(body)):
        return text("lesson.optional_heading", heading=heading[0]) + body[heading.end() :]
    return text("lesson.optional_text", body=body)


def _cells(source: Path, lang: str) -> Iterator[tuple[str, str, str, list[str]]]:
    """Each cell's type, id, source and tags."""
    questions, previous = 0, ""
    for block, optional in with_optional(blocks(source), lang):
        body, tags = block.body(lang), [block.tag] if block.tag else []
        if optional:
            tags.append("optional")
        if block.optional:
            body = _labelled_optional(block, body)
        match block.kind:
            case "text":
                yield "markdown", block.id, body, tags
            case "code":
                yield "code", block.id, body, tags
            case "setup":
                body = body or SETUP.format(comment=text("lesson.setup"))
                body = body.replace("{lang}", lang).replace("{notebook}", f"{source.stem}.ipynb")
                yield "code", block.id, body, ["setup"]
            case "exercise":
                yield "code", block.id, body, ["exercise", *tags]
            case "hint":
                title = text("lesson.another_hint" if previous == "hint" else "lesson.hint")
                folded = f"<details>\n<summary>{title}</summary>\n\n{body}\n\n</details>"
                yield "markdown", block.id, folded, ["hint", *tags]
            case "question":
                questions += 1
                question = text("lesson.question", number=questions, question=body)
                answer = text("lesson.answer_here")
                model = text("lesson.model_answer", answer=block.body(lang, "model"))
                yield "markdown", f"{block.id}-question", question, ["question", *tags]
                yield "markdown", f"{block.id}-answer", answer, ["answer", *tags]
                yield "markdown", f"{block.id}-model", model, ["solution"]
            case "checklist":
                yield "code", block.id, body or "lk.checklist()", ["checklist"]
        previous = block.kind


def notebook(source: Path, lang: str, solved: bool = False) -> NotebookNode:
    """The students' copy, or with `solved` the teacher's."""
    make = {"markdown": nbformat.v4.new_markdown_cell, "code": nbformat.v4.new_code_cell}
    with speaking(lang):
        cells = [
            make[kind](
                body, id=f"{source.stem[:2]}-{name}", metadata={"tags": tags} if tags else {}
            )
            for kind, name, body, tags in _cells(source, lang)
        ]
    about = {"lesson": source.stem, "lang": lang, "edition": EDITION}
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}, "labkit": about}
    teachers = nbformat.v4.new_notebook(cells=cells, metadata=metadata, nbformat_minor=5)
    if solved:
        return teachers
    required = read_required(course=TEACHERS)  # which know the new panels first
    students, _ = clean(teachers, {}, f"{source.stem}.ipynb", about, required)
    if trials := _trials(teachers):
        students["metadata"]["labkit"]["trials"] = trials
    stamp(students, required)
    return nbformat.from_dict(students)


def _trials(teachers: NotebookNode) -> dict[str, Trials]:
    """What `labkit pack` would store. Only the exercises and the cells of plain functions run."""
    found: dict[str, Trials] = {}

    def check(solution: Function, trials: list[tuple[Any, ...]] | None = None) -> None:
        if trials:
            found[solution.__name__] = run_trials(solution, trials)

    names = {"np": np, "lk": SimpleNamespace(check=check)}
    code = [cell.source for cell in teachers.cells if cell.cell_type == "code"]
    if any("trials=" in source for source in code):
        for source in code:
            if "lk.check(" in source or (FUNCTION.search(source) and "lk." not in source):
                exec(source, names)
    return found


def sources() -> list[Path]:
    return sorted(LESSONS.glob("[0-9][0-9]_*.md"))


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="01 or 01_neuron; default: all")
    parser.add_argument("--check", action="store_true", help="write nothing; name stale notebooks")
    options = parser.parse_args(arguments)
    chosen = [] if options.names else sources()
    for name in options.names:
        matching = [source for source in sources() if source.stem.startswith(Path(name).stem)]
        if not matching:
            parser.error(f"no source in {LESSONS} starts with {name!r}.")
        chosen += matching

    stale = False
    for folder, source, lang in product((TEACHERS, NOTEBOOKS), chosen, LANGUAGES):
        path = folder / lang / f"{source.stem}.ipynb"
        content = nbformat.writes(notebook(source, lang, solved=folder == TEACHERS)) + "\n"
        if not options.check:
            write_whole(path, content.encode())
        elif not path.exists() or path.read_text(encoding="utf-8") != content:
            print(f"{path} differs from its source. Run: python lessons/build.py {source.stem}")
            stale = True
    return int(stale)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except SourceError as error:
        sys.exit(str(error))
