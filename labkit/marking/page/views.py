"""The page's views. Each works out what its template shows; the template escapes all text."""

import re
import time
import uuid
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean, median, pstdev
from typing import Any
from urllib.parse import quote, urlencode

from tornado.template import Loader

from labkit.export.fragments import CODE, LOOSE
from labkit.marking.collect.ownership import Notebook
from labkit.marking.collect.submissions import Submission
from labkit.marking.collect.summary import record_hash
from labkit.marking.hand_back import reports
from labkit.marking.importing.changes import conflicts, describe
from labkit.marking.mark.marks import is_number, shown
from labkit.marking.mark.rubric import EVERY_QUESTION, given, items_of
from labkit.marking.names import fingerprint
from labkit.marking.page.desk import Desk
from labkit.messages import LabError, language, text
from labkit.storage.exhibits import APPENDIX
from labkit.storage.markup import table_html
from labkit.storage.record import Picture

Query = Mapping[str, str]
COMMENT_KEYS = "qwertyuiop"


def link(view: str, student: Submission | None = None, **query: str) -> str:
    """A student is named by a file's id where there is one, since names may be hidden."""
    return f"{view}?{urlencode(query | ({'who': handle(student)} if student else {}))}"


def handle(student: Submission) -> str:
    return next((work.id for work in student.works.values()), student.key)


def start_of(desk: Desk, column: str) -> str:
    """The first answer to that question that is still to be marked."""
    if column not in desk.course.questions or not desk.queue:
        return "class"
    return link("question", (desk.unmarked(column) or desk.queue)[0], column=column)


def picture(png: str) -> str:
    return "data:image/png;base64," + re.sub(r"\s", "", png)


def moment(seconds: float) -> str:
    plausible = 0 < seconds < 1e10
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(seconds)) if plausible else "–"


_HELPERS = (
    text,
    shown,
    link,
    handle,
    picture,
    moment,
    table_html,
    language,
    Picture,
    Notebook,
    quote,
)
_TEMPLATES = Loader(
    str(Path(__file__).with_name("templates")),
    namespace={helper.__name__: helper for helper in _HELPERS} | {"LOOSE": LOOSE, "CODE": CODE},
)


def render(
    desk: Desk, view: str, query: Query, notice: str = "", progress: tuple[int, int] | None = None
) -> bytes:
    if view == "question":
        desk.ledger.catch_up()
    else:
        desk.add_up()
    left = {column: desk.unmarked(column) for column in desk.course.questions}
    values = {"desk": desk, "course": desk.course, "view": view, "column": "", "left": left}
    values |= {"notice": notice, "progress": progress, "queue": desk.queue}
    results = desk.state.results
    values |= {"results": results, "doubtful": [s for s in desk.listed if results[s.key].doubts]}
    return _TEMPLATES.load(f"{view}.html").generate(**values | VIEWS[view](desk, query, left))


def _question(desk: Desk, query: Query, left: dict[str, list[Submission]]) -> dict[str, Any]:
    column, columns, queue = query.get("column", ""), list(left), desk.queue
    if column not in left or not (student := desk.student(query.get("who", ""))).works:
        raise LabError("marking.changed")
    if student not in queue:  # of another class than the page is filtered by
        queue = [student, *queue]
    here, at = queue.index(student), columns.index(column)
    # The next unmarked answer to this question, round the class, and then to the later questions.
    waiting = set(left[column]) - {student}
    ahead = [(column, s) for s in queue[here:] + queue[:here] if s in waiting]
    ahead += [(c, left[c][0]) for c in columns[at + 1 :] + columns[:at] if left[c]]
    rubric, lesson = desk.rubric(column), desk.course.lesson_of[column]
    scored = [item for item in rubric if item.points is not None]
    comments = [item for item in rubric if item.points is None]
    desk.coming = ahead[0][1].works.get(lesson) if ahead else None
    file = student.works.get(lesson)
    copies = desk.marks.copies(file.id) if file else []
    homes = desk.marks.cells(student.key, student.work_ids, column)
    changed = [id for id in copies if f"{id} {column}" not in homes]
    return {
        "earlier": [(id, given(desk.ledger, f"{id} {column}")) for id in changed],
        "shared": items_of(desk.ledger, EVERY_QUESTION),
        "column": column,
        "question": desk.course.questions[column],
        "student": student,
        "file": file,
        "html": desk.html(file.id) if file else {},
        "place": here + 1,
        "next": link("question", ahead[0][1], column=ahead[0][0]) if ahead else link("class"),
        "neighbours": [queue[here - 1], queue[(here + 1) % len(queue)]],
        "other_columns": [columns[at - 1], columns[(at + 1) % len(columns)]],
        "mark": desk.mark(student, column),
        "rubric": rubric,
        "keyed": [
            (item, keys[k : k + 1])
            for items, keys in ((scored, "123456789"), (comments, COMMENT_KEYS))
            for k, item in enumerate(items)
        ],
        "editing": "edit" in query and uuid.uuid4().hex[:8],  # the id that a new item will have
    }


def _class(desk: Desk, query: Query, left: dict[str, list[Submission]]) -> dict[str, Any]:
    results, order = desk.state.results, query.get("sort", "")
    finals = (results[student.key].final for student in desk.listed)
    totals = [float(total) for total in finals if total is not None and is_number(total)]
    bins = Counter(min(int(total // 10), 9) for total in totals)
    figures = (fmean, median, pstdev, min, max) if totals else ()
    due = reports.marked(desk.state.students, results, desk.marks)
    stamps = {name: fingerprint(report) for name, report in due.items()}

    def rank(student: Submission) -> tuple[bool, Any]:
        column = order.removeprefix("-")
        words = {"id": student.number, "group": student.group, "status": student.status}
        value = words.get(column, results[student.key].values.get(column))
        return is_number(value), value if is_number(value) else shown(value)

    return {
        "rows": sorted(desk.listed, key=rank, reverse=order.startswith("-")),
        "order": order,
        "pdf_names": reports.file_names(desk.state.students, desk.course),
        "made": reports.made_reports(desk.output),
        "due": stamps,
        "totals": totals,
        "bins": [(f"{10 * k}–{10 * k + 9 + (k == 9)}", bins[k]) for k in range(10)],
        "figures": [round(figure(totals), 1) for figure in figures],
        "start": next((link("question", column=c) for c in left if left[c]), ""),
    }


def _student(desk: Desk, query: Query, left: dict[str, list[Submission]]) -> dict[str, Any]:
    """The notebooks that count or, if `who` is another copy, that copy."""
    student = desk.student(query.get("who", ""))
    _, asked = desk.files.get(query["who"], (None, None))
    files = list(student.works.values())
    files = [asked] if isinstance(asked, Notebook) and asked not in files else files
    notebooks = []
    for file in files:  # with its own questions, whatever its edition, and the panels of none
        work = desk.work(file)
        used = {panel for question in work.questions for panel in question.panels}
        rest = [panel for panel in work.logbook.panels() if panel not in used]
        notebooks.append((file, work, desk.html(file.id), [*dict.fromkeys([*rest, APPENDIX])]))
    return {"student": student, "notebooks": notebooks, "back": query.get("column")}


def _shared(desk: Desk, query: Query, left: dict[str, list[Submission]]) -> dict[str, Any]:
    pair = [desk.student(query.get(key, "")) for key in ("who", "other")]
    answers, records = [], []
    for lesson in (lesson for lesson in pair[0].works if lesson in pair[1].works):
        one, other = files = [student.works[lesson] for student in pair]
        for column, question in desk.course.questions.items():
            digests = {file.summary.answers.get(question.id) for file in files}
            if len(digests) == 1 and all(digests):
                answers.append((column, [desk.html(file.id)[question.id] for file in files]))
        for record in desk.logbook(one).records():
            if (digest := record_hash(record)) in other.summary.records:
                records.append((record, [file.summary.records[digest] for file in files]))
    return {"pair": pair, "answers": answers, "records": records}


def _copies(desk: Desk, query: Query, left: dict[str, list[Submission]]) -> dict[str, Any]:
    """Two copies of one student's notebook, for the template to show where they differ."""
    student, ids = desk.student(query.get("who", "")), (query["who"], query.get("other"))
    return {"student": student, "pair": [file for file in student.files if file.id in ids]}


def _settle(desk: Desk, query: Query, left: dict[str, list[Submission]]) -> dict[str, Any]:
    found = conflicts(desk.ledger).items()
    return {"conflicts": [(key, change, *describe(change, desk.marks)) for key, change in found]}


VIEWS = {
    view.__name__[1:]: view for view in (_question, _class, _student, _shared, _copies, _settle)
}
