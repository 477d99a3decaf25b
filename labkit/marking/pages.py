"""The pages to mark from: an index, one for each student and some for each question."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from html import escape
from pathlib import Path
from string import Template

from labkit.files import write_whole
from labkit.marking.course import Course
from labkit.marking.hands import Hand, Problem
from labkit.marking.names import fingerprint
from labkit.marking.pieces import FIGURES, Pieces, bullets, tag
from labkit.messages import language, text
from labkit.notebook.work.reading import Question

INDEX = "index.html"
A_PAGE = 50  # students, on a question's page


def write_pages(
    folder: Path, hands: list[Hand], problems: list[Problem], course: Course, pieces: Pieces
) -> None:
    template = Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    present = [hand for hand in hands if hand.papers]
    pages = (
        [_index(hands, problems, course)],
        _students(present, course, pieces),
        _questions(present, course, pieces),
    )
    used = set()
    for name, title, links, body in (page for kind in pages for page in kind):
        page = template.substitute(
            lang="zh-Hans" if language() == "zh" else "en",
            title=escape(title),
            links=_link(INDEX, text("grading.index")) * (name != INDEX) + links,
            body=body,
        )
        write_whole(folder / name, page.encode(errors="replace"))
        used |= {name, *re.findall(rf'src="{FIGURES}/([^"]+)"', body)}
    for path in [*folder.glob("*.html"), *pieces.figures.iterdir()]:
        if path.name not in used and re.search("[0-9a-f]{20}", path.name):  # ours, and outdated
            with suppress(OSError):
                path.unlink()


Page = tuple[str, str, str, str]  # the file's name, the title, the links above and the body


def _link(address: str, words: str, style: str = "") -> str:
    return f'<a href="{address}" class="{style}">{escape(words)}</a>'


def _file(question: Question, first: int = 0) -> str:
    return f"question-{fingerprint(question.id)}-{1 + first // A_PAGE}.html"


def _table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    head = tag("tr", "".join(tag("th", escape(" ".join(words.split()))) for words in headings))
    body = "".join(tag("tr", "".join(tag("td", cell) for cell in row)) for row in rows)
    return tag("table", head + body, "list")


def _summary(hand: Hand, course: Course) -> dict[str, str]:
    papers, questions = hand.papers.values(), course.questions.keys()
    answered = sum(len(paper.answers.keys() & questions) for paper in papers)
    marks = hand.marks(course)
    found = {part: f"{marks.get(part, 0):g}%" for part in course.shares if part != "answers"}
    found["answered"] = f"{answered}/{len(questions)}"
    found["checked"] = str(sum(paper.findings.checked for paper in papers))
    found["uncheckable"] = str(sum(paper.findings.uncheckable for paper in papers))
    return {text(f"grading.summary_{k}"): value if papers else "" for k, value in found.items()}


def _index(hands: list[Hand], problems: list[Problem], course: Course) -> Page:
    cards = (
        f'<a class="card" href="{_file(q)}">{tag("b", escape(course.title(q)))}'
        f"{tag('span', escape(q.section))}</a>"
        for q in course.questions.values()
    )
    headings = [text("grading.student"), *_summary(Hand("", ""), course)]
    headings += [text("grading.column_facts"), text("grading.column_status")]
    rows = (
        [
            _link(hand.page, hand.label) if hand.papers else escape(hand.label),
            *_summary(hand, course).values(),
            tag("span", str(len(hand.facts)), "badge undone") if hand.facts else "",
            escape(hand.status),
        ]
        for hand in hands
    )
    body = tag("h2", text("grading.by_question")) + tag("div", "".join(cards), "cards")
    body += tag("h2", text("grading.by_student")) + _table(headings, rows)
    if problems:
        listed = ([text(f"grading.kind_{p.kind}"), escape(p.reason)] for p in problems)
        body += tag("h2", text("grading.sheet_problems"))
        body += _table([text("grading.column_kind"), text("grading.column_reason")], listed)
    return INDEX, text("grading.index_title"), "", body


def _students(hands: list[Hand], course: Course, pieces: Pieces) -> Iterator[Page]:
    for i, hand in enumerate(hands):
        links = "".join(_link(h.page, f"‹ {h.label}") for h in hands[i - 1 : i] if i)
        links += "".join(_link(h.page, f"{h.label} ›") for h in hands[i + 1 : i + 2])
        about = _summary(hand, course)
        for paper in hand.papers.values():
            for field in ("group", "partners"):
                if value := getattr(paper.student, field):
                    about[text(f"export.cover_{field}")] = value
        pairs = (tag("div", tag("dt", k) + tag("dd", escape(v))) for k, v in about.items())
        body = tag("dl", "".join(pairs)) + bullets([p.reason for p in hand.problems], "problems")
        if hand.facts:
            body += tag("h2", text("grading.facts_heading")) + bullets(hand.facts, "facts")
        for lesson, paper in hand.papers.items():
            file = tag("small", escape(paper.file.path))
            body += tag("h2", f"{escape(course.lessons[lesson].title)} {file}") + pieces.get(paper)
        yield hand.page, hand.label, links, body


def _questions(hands: list[Hand], course: Course, pieces: Pieces) -> Iterator[Page]:
    starts = range(0, max(1, len(hands)), A_PAGE)
    for lesson, work in course.lessons.items():
        for question in work.questions:
            links = "".join(
                _link(_file(q), str(q.number), "here" * (q is question)) for q in work.questions
            )
            for first in starts:
                spans = (
                    _link(_file(question, s), f"{s + 1}–{min(s + A_PAGE, len(hands))}", style)
                    for s in starts
                    for style in ["here" * (s == first)]
                )
                pager = tag("nav", "".join(spans), "pager") * (len(starts) > 1)
                body = [tag("div", pieces.prompts[question.id], "prompt"), pager]
                for hand in (h for h in hands[first : first + A_PAGE] if lesson in h.papers):
                    name = _link(f"{hand.page}#{fingerprint(question.id)}", hand.label)
                    if hand.facts:
                        count = text("grading.fact_count", count=len(hand.facts))
                        name += " " + _link(hand.page, count, "badge undone")
                    answer = pieces.get(hand.papers[lesson], question.id)
                    body.append(tag("section", tag("h3", name, "who") + answer))
                title = " · ".join(filter(None, [course.title(question), question.section]))
                yield _file(question, first), title, links, "".join(body) + pager
