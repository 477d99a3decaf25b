"""A notebook's answers, figures and code as inert HTML. It waits on disk, not in memory."""

import base64
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from html import escape
from pathlib import Path

from labkit.marking.course import Course
from labkit.marking.names import fingerprint
from labkit.marking.paper import Paper
from labkit.messages import LabError, speaking, text
from labkit.notebook.export.markdown import LONGEST, to_html
from labkit.notebook.records.outputs import is_ours, joined, table_html
from labkit.notebook.records.record import Picture
from labkit.notebook.records.sheets import APPENDIX, sheets
from labkit.notebook.work.cells import Cell, dig
from labkit.notebook.work.reading import Question, Work

FIGURES = "figures"
WHOLE = ""  # in place of a question's id: all of the notebook
_SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpg"}


def tag(name: str, content: str, style: str = "") -> str:
    """`content` is HTML already."""
    return f'<{name} class="{style}">{content}</{name}>' if style else f"<{name}>{content}</{name}>"


def bullets(lines: Sequence[str], style: str) -> str:
    return tag("ul", "".join(tag("li", escape(line)) for line in lines), style) if lines else ""


def prose(cells: Sequence[Cell]) -> list[str]:
    try:
        return to_html(cells)
    except (LabError, RecursionError):  # pandoc gave up, but the teacher can still read the text
        return [tag("pre", escape(cell.source[:LONGEST])) for cell in cells]


class Pieces:
    def __init__(self, scratch: Path, pages: Path, course: Course) -> None:
        self.scratch, self.figures, self.course = scratch, pages / FIGURES, course
        self.figures.mkdir(parents=True, exist_ok=True)
        questions = course.questions
        self.prompts = dict(
            zip(questions, prose([q.prompt for q in questions.values()]), strict=True)
        )
        self.prepared: dict[int, str] = {}

    def prepare(self, works: Iterable[Work]) -> None:
        """Convert the answers of the next few together, since pandoc is slow to start."""
        self.prepared = {}
        cells = [cell for work in works for cell in self._cells(work)]
        with suppress(Exception):  # `add` will meet it again, and know whose fault it is
            self.prepared = dict(zip(map(id, cells), to_html(cells), strict=True))

    def _cells(self, work: Work) -> list[Cell]:
        extra = [q for q in work.questions if q.id not in self.prompts and q.present]
        return [cell for q in work.questions for cell in q.answer] + [q.prompt for q in extra]

    def get(self, paper: Paper, question: str = WHOLE) -> str:
        path = self.scratch / fingerprint((paper.digest, question))
        return path.read_text(encoding="utf-8") if path.exists() else _blank("grading.unanswered")

    def add(self, paper: Paper, work: Work) -> None:
        cells = self._cells(work)
        converted = self.prepared or dict(zip(map(id, cells), prose(cells), strict=True))
        fragments = {id(cell): self._filed(converted[id(cell)]) for cell in cells}
        panels = {name: "".join(self._panel(paper, work, name)) for name in work.logbook.panels()}
        parts, whole, shown = {}, [], set()
        for q in (q for q in work.questions if q.id in self.prompts or q.present):
            answer = "".join(
                fragments[id(cell)] + "".join(self._outputs(cell)) for cell in q.answer
            )
            answer = tag("div", answer or _blank("grading.unanswered"), "answer")
            names = self._panels_of(q)
            evidence = "".join(
                panels.get(name) or _blank("grading.no_records", panel=name) for name in names
            )
            parts[q.id] = _beside(answer, evidence)
            prompt = tag("div", self.prompts.get(q.id) or fragments[id(q.prompt)], "prompt")
            anchor = fingerprint(q.id)
            whole.append(f'<section id="{anchor}">{_beside(prompt + answer, evidence)}</section>')
            shown.update(names)
        if work.exercises:
            whole.append(_section("grading.exercises", "".join(_exercises(paper, work))))
        rest = [html for name, html in panels.items() if name not in shown]
        if others := "".join([*rest, *self._panel(paper, work, APPENDIX)]):
            whole.append(_section("grading.other_records", others))
        for question, html in (parts | {WHOLE: "".join(whole)}).items():
            path = self.scratch / fingerprint((paper.digest, question))
            path.write_text(html, encoding="utf-8", errors="replace")

    def _panels_of(self, question: Question) -> list[str]:
        """As in the course's copy, wherever the student has moved the cells."""
        return self.course.questions.get(question.id, question).panels

    def _panel(self, paper: Paper, work: Work, name: str) -> Iterator[str]:
        with speaking(work.lang):  # a record's own text is in its notebook's language
            found = sheets(work.logbook, name)
        for sheet in found:
            if isinstance(sheet, Picture):
                caption = tag("figcaption", escape(sheet.caption))
                facts = bullets(paper.findings.facts.get(sheet.entry, []), "facts")
                yield tag("figure", self._image(sheet.png) + caption + facts)
            else:
                yield tag("div", table_html(sheet), "scroll")

    def _outputs(self, cell: Cell) -> Iterator[str]:
        """What a code cell under an answer drew or printed."""
        for output in (output for output in cell.outputs if not is_ours(output)):
            data = dig(output, "data")
            if "image/png" in data:
                yield self._image(joined(data["image/png"]))
            elif printed := joined(output.get("text") or data.get("text/plain")):
                yield tag("pre", escape(printed[:4000]), "output")

    def _filed(self, html: str) -> str:
        return re.sub(r'<img\s+src="data:[^,"]*,([^"]*)"[^>]*>', lambda m: self._image(m[1]), html)

    def _image(self, encoded: str) -> str:
        """A file named by its content, which the browser loads only when it comes into view."""
        content = b""
        with suppress(ValueError):
            content = base64.b64decode(encoded)
        kind = next((kind for start, kind in _SIGNATURES.items() if content.startswith(start)), "")
        if not kind:
            return _blank("grading.no_figure")
        path = self.figures / f"{fingerprint(content)}.{kind}"
        if not path.exists() or path.stat().st_size != len(content):
            path.write_bytes(content)
        address = f"{FIGURES}/{path.name}"
        return f'<a href="{address}"><img loading="lazy" src="{address}" alt=""></a>'


def _blank(key: str, **values: str) -> str:
    return tag("p", escape(text(key, **values)), "blank")


def _section(key: str, content: str) -> str:
    return tag("section", tag("h2", escape(text(key))) + content)


def _beside(words: str, evidence: str) -> str:
    return tag("div", tag("div", words, "words") + tag("div", evidence, "records"), "beside")


def _exercises(paper: Paper, work: Work) -> Iterator[str]:
    yield _blank("grading.were_run" if paper.ran else "grading.self_reported")
    for exercise in work.exercises:
        status, message = paper.verdicts[exercise.name]
        badge = tag("span", escape(text(f"grading.status_{status}")), f"badge {status}")
        yield tag("h3", f"{escape(exercise.name)} {badge}") + tag("p", escape(message))
        yield tag("pre", escape(exercise.source[:LONGEST]))
