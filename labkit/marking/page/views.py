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
from labkit.marking.collect.summary import lacking, record_hash
from labkit.marking.hand_back import reports
from labkit.marking.importing.changes import conflicts, describe
from labkit.marking.mark.marks import is_number, shown
from labkit.marking.mark.rubric import EVERY_QUESTION, Item, given, items_of
from labkit.marking.names import fingerprint
from labkit.marking.page.cohort import Cohort
from labkit.messages import LabError, language, text
from labkit.storage.exhibits import APPENDIX
from labkit.storage.markup import table_html
from labkit.storage.record import Picture

Query = Mapping[str, str]
POINT_KEYS = "123456789"
COMMENT_KEYS = "qwertyuiop"


def link(view: str, student: Submission | None = None, **query: str) -> str:
    """The relative address of a view, with its query and the student whom it is to show."""
    if student:
        query["who"] = handle(student)
    return f"{view}?{urlencode(query)}"


def handle(student: Submission) -> str:
    """What names a student in a link: a notebook's id if there is one, so names can be hidden."""
    return next((work.id for work in student.works.values()), student.key)


def start_of(cohort: Cohort, column: str) -> str:
    """A link to the first answer to that question that is still to be marked."""
    if column not in cohort.course.questions or not cohort.queue:
        return "class"
    return link("question", (cohort.unmarked(column) or cohort.queue)[0], column=column)


def picture(png: str) -> str:
    """A data URL for a PNG that is given in base64."""
    return "data:image/png;base64," + re.sub(r"\s", "", png)


def moment(seconds: float) -> str:
    """A timestamp as the local date and time, or a dash if it is implausible."""
    plausible = 0 < seconds < 1e10
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(seconds)) if plausible else "–"


_HELPERS = (
    text,
    shown,
    link,
    handle,
    picture,
    moment,
    lacking,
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
    cohort: Cohort,
    view: str,
    query: Query,
    notice: str = "",
    progress: tuple[int, int] | None = None,
) -> bytes:
    """The HTML of one of the VIEWS. `progress` gives the PDFs made and due, while some are."""
    if view == "question":
        cohort.ledger.catch_up()
    else:
        cohort.add_up()
    results = cohort.state.results
    common = {
        "cohort": cohort,
        "course": cohort.course,
        "queue": cohort.queue,
        "left": cohort.left(),
        "results": results,
        "doubtful": [student for student in cohort.listed if results[student.key].doubts],
        "column": "",
    }
    values = common | VIEWS[view](cohort, query)
    template = _TEMPLATES.load(f"{view}.html")
    return template.generate(view=view, notice=notice, progress=progress, **values)


def _question(cohort: Cohort, query: Query) -> dict[str, Any]:
    """The view for marking one student's answer to one question."""
    left = cohort.left()
    column = query.get("column", "")
    student = cohort.student(query.get("who", ""))
    if column not in left or not student.works:
        raise LabError("marking.changed")
    columns, queue = list(left), cohort.queue
    if student not in queue:  # of another class than the page is filtered by
        queue = [student, *queue]
    rubric, lesson = cohort.rubric(column), cohort.course.lesson_of[column]
    cohort.coming, next_link = None, link("class")
    if upcoming := _next_unmarked(student, column, queue, left):
        next_student, next_column = upcoming
        cohort.coming = next_student.works.get(lesson)
        next_link = link("question", next_student, column=next_column)
    file = student.works.get(lesson)
    copies = cohort.marks.copies(file.id) if file else []
    homes = cohort.marks.cells(student.key, student.work_ids, column)
    changed = [id for id in copies if f"{id} {column}" not in homes]
    return {
        "earlier": [(id, given(cohort.ledger, f"{id} {column}")) for id in changed],
        "shared": items_of(cohort.ledger, EVERY_QUESTION),
        "column": column,
        "question": cohort.course.questions[column],
        "student": student,
        "file": file,
        "html": cohort.html(file.id) if file else {},
        "place": queue.index(student) + 1,
        "next": next_link,
        "neighbours": _neighbours(queue, student),
        "other_columns": _neighbours(columns, column),
        "mark": cohort.mark(student, column),
        "rubric": rubric,
        "keyed": _with_keys(rubric),
        "editing": uuid.uuid4().hex[:8] if "edit" in query else "",  # the id for a new item
    }


def _next_unmarked(
    student: Submission, column: str, queue: list[Submission], left: dict[str, list[Submission]]
) -> tuple[Submission, str] | None:
    """The answer that Enter goes to: on round the class, and then to the other questions."""
    waiting = set(left[column])
    for other in _others_after(queue, student):
        if other in waiting:
            return other, column
    for other_column in _others_after(list(left), column):
        if left[other_column]:
            return left[other_column][0], other_column
    return None


def _others_after(ring: list[Any], member: Any) -> list[Any]:
    """The other members of a list, from the one after `member` round to the one before it."""
    at = ring.index(member)
    return ring[at + 1 :] + ring[:at]


def _neighbours(ring: list[Any], member: Any) -> list[Any]:
    """The members before and after `member`, in a list whose ends join."""
    at = ring.index(member)
    return [ring[at - 1], ring[(at + 1) % len(ring)]]


def _with_keys(rubric: list[Item]) -> list[tuple[Item, str]]:
    """Each item with its key: digits for points, letters for comments, and "" once they run out."""
    scored = [item for item in rubric if item.points is not None]
    comments = [item for item in rubric if item.points is None]
    keyed = []
    for items, keys in ((scored, POINT_KEYS), (comments, COMMENT_KEYS)):
        for k, item in enumerate(items):
            keyed.append((item, keys[k] if k < len(keys) else ""))
    return keyed


def _class(cohort: Cohort, query: Query) -> dict[str, Any]:
    """The view of the whole class: the sortable table, the totals' statistics and the PDFs."""
    results, order = cohort.state.results, query.get("sort", "")
    finals = (results[student.key].final for student in cohort.listed)
    totals = [float(total) for total in finals if total is not None and is_number(total)]
    unfinished = [column for column, students in cohort.left().items() if students]
    figures = (fmean, median, pstdev, min, max) if totals else ()
    due = reports.marked(cohort.state.students, results, cohort.marks)
    stamps = {name: fingerprint(report) for name, report in due.items()}

    def rank(student: Submission) -> tuple[bool, Any]:
        column = order.removeprefix("-")
        words = {"id": student.number, "group": student.group, "status": student.status}
        value = words.get(column, results[student.key].values.get(column))
        return is_number(value), value if is_number(value) else shown(value)

    return {
        "rows": sorted(cohort.listed, key=rank, reverse=order.startswith("-")),
        "order": order,
        "pdf_names": reports.file_names(cohort.state.students, cohort.course),
        "made": reports.made_reports(cohort.output),
        "due": stamps,
        "totals": totals,
        "bins": _histogram(totals),
        "figures": [round(figure(totals), 1) for figure in figures],
        "start": link("question", column=unfinished[0]) if unfinished else "",
    }


def _histogram(totals: list[float]) -> list[tuple[str, int]]:
    """The label and the count of each band of totals, from 0–9 to 90–100."""
    counts = Counter(min(int(total // 10), 9) for total in totals)
    labels = [f"{low}–{low + 9}" for low in range(0, 90, 10)] + ["90–100"]
    return [(label, counts[band]) for band, label in enumerate(labels)]


def _student(cohort: Cohort, query: Query) -> dict[str, Any]:
    """The view of one student's notebooks that count or, if "who" is another copy, of that copy."""
    student = cohort.student(query.get("who", ""))
    _, asked = cohort.files.get(query["who"], (None, None))
    files = list(student.works.values())
    if isinstance(asked, Notebook) and asked not in files:
        files = [asked]
    notebooks = []
    for file in files:  # with its own questions, whatever its edition, and the panels of none
        work = cohort.work(file)
        used = {panel for question in work.questions for panel in question.panels}
        rest = [panel for panel in work.logbook.panels() if panel not in used]
        notebooks.append((file, work, cohort.html(file.id), [*dict.fromkeys([*rest, APPENDIX])]))
    return {"student": student, "notebooks": notebooks, "back": query.get("column")}


def _shared(cohort: Cohort, query: Query) -> dict[str, Any]:
    """The view of the answers and records that two students have in common, side by side."""
    pair = [cohort.student(query.get(key, "")) for key in ("who", "other")]
    answers, records = [], []
    for lesson in (lesson for lesson in pair[0].works if lesson in pair[1].works):
        files = [student.works[lesson] for student in pair]
        one, other = files
        for column, question in cohort.course.questions.items():
            digests = {file.summary.answers.get(question.id) for file in files}
            if len(digests) == 1 and all(digests):
                answers.append((column, [cohort.html(file.id)[question.id] for file in files]))
        for record in cohort.logbook(one).records():
            if (digest := record_hash(record)) in other.summary.records:
                records.append((record, [file.summary.records[digest] for file in files]))
    return {"pair": pair, "answers": answers, "records": records}


def _copies(cohort: Cohort, query: Query) -> dict[str, Any]:
    """The view of two copies of one student's notebook, which shows where they differ."""
    student = cohort.student(query.get("who", ""))
    ids = query["who"], query.get("other")
    return {"student": student, "pair": [file for file in student.files if file.id in ids]}


def _settle(cohort: Cohort, query: Query) -> dict[str, Any]:
    """The view of all that the teacher must settle: import conflicts and each student's doubts."""
    found = conflicts(cohort.ledger).items()
    verdicts = []  # the latest first, so that code which was just run shows how it fared
    for key, verdict in reversed(cohort.ledger["verdict"].items()):
        id, name = key.split()
        if id in cohort.files:
            verdicts.append((cohort.student(id), name, *verdict))
    return {
        "conflicts": [(key, change, *describe(change, cohort.marks)) for key, change in found],
        "verdicts": verdicts,
    }


VIEWS = {
    "question": _question,
    "class": _class,
    "student": _student,
    "shared": _shared,
    "copies": _copies,
    "settle": _settle,
}
