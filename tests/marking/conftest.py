"""The test class. All its work is made by the real notebooks and panels."""

import io
import json
import uuid
import zipfile
from contextlib import chdir, contextmanager
from functools import cache

import nbformat
import openpyxl
import pytest
from student import REPORT, finish, save

import labkit as lk
from labkit import messages
from labkit.export import fragments
from labkit.export.submit import submit
from labkit.handout import solutions
from labkit.handout.folder import init
from labkit.marking.grade import grade, import_marks, update
from labkit.marking.hand_back import reports
from labkit.marking.names import key_of
from labkit.marking.page.actions import act
from labkit.marking.page.cohort import Cohort
from labkit.marking.page.views import handle, render
from labkit.notebook.page import displays, session


@contextmanager
def seated(folder, lang, name, number, **cover):
    """Panels in this process record into that student's report, which is saved at the end."""
    init(folder, lang)
    path = folder / f"{REPORT}.ipynb"
    notebook = nbformat.read(path, 4)
    setup = next(cell for cell in notebook.cells if cell.id == "08-setup")
    for field, value in dict(cover, name=name, number=number).items():
        setup.source = setup.source.replace(f'{field}=""', f"{field}={value!r}")
    before = dict(vars(session.state))
    vars(session.state).update(vars(session.KernelState()))
    try:
        lk.setup(lang, name, number, notebook=str(path), **cover)
        yield notebook
        save(notebook, path)
    finally:
        displays.close_all()
        vars(session.state).update(before)
        messages.set_language("en")


@pytest.fixture(scope="session")
def seat():
    return seated


@pytest.fixture(scope="session")
def handed_in(tmp_path_factory):
    """The zip of a report that a real kernel ran to the end."""
    folder = tmp_path_factory.mktemp("finished")
    finish(folder, "zh", "张三", "00123", moves={"eta": [{"eta": 0.05}, {"eta": 3}]})
    return submit(folder).path


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """Makes a report with one of the 23 records, and an answer to the question that it is for.

    Reports of one student and `take` have the very same record.
    """

    @cache
    def made(name, number, preset, table, take):
        folder = tmp_path_factory.mktemp("student")
        with seated(folder, "en", name, number):
            if table:
                (folder / "table1.csv").write_text(table, encoding="utf-8")
            with chdir(folder):
                data = lk.load("table1")
            settings = lk.Settings(max_epochs=50, epsilon=0.2, seed=7 * preset)
            panel = lk.explore(data, settings, ["eta", "seed"], "eta")
            panel.record()
            panel.stop()
        return (folder / f"{REPORT}.ipynb").read_bytes()

    def make(name="Student A", number="0001", answer="It falls.", preset=False, table="", take=1):
        work = json.loads(made(name, number, preset, table, take))
        next(c for c in work["cells"] if c["id"] == "08-step-size-answer")["source"] = answer
        return work

    return make


@pytest.fixture(scope="session")
def signed(report):
    """Makes a copy of Student A's report under another cover, which is quick."""

    def make(name, number, answer=None, partners="", work=None):
        work = work or report(answer=answer or f"The answer of {name}.")
        setup = next(cell for cell in work["cells"] if cell["id"] == "08-setup")
        setup["source"] = f"lk.setup(name={name!r}, number={number!r}, partners={partners!r})"
        setup["outputs"] = []
        return work

    return make


@pytest.fixture
def pdfs(monkeypatch):
    """The number, mark and comment of each cover, for tests that need no pandoc and no real PDF."""
    made = []

    def render(work, to, folder, mark, comment, feedback, design):
        made.append((work.student.number, mark, comment))
        return repr((work.student.name, mark, feedback)).encode(), []

    monkeypatch.setattr(reports, "render", render)
    monkeypatch.setattr(fragments, "work_html", lambda works: [*map(fragments._as_typed, works)])
    return made


def as_bytes(content):
    return content if isinstance(content, bytes) else json.dumps(content).encode()


class Office:
    """A teacher's folders, and what they do with them."""

    def __init__(self, folder):
        self.inbox, self.out = folder / "作业 (1)", folder / "成绩"
        self.book = self.out / "gradebook.xlsx"
        self.inbox.mkdir()

    @staticmethod
    def zipped(files, encoding=None, date=(2026, 12, 1, 9, 0, 0)):
        """With an encoding, the names are stored as Windows stores them: with no UTF-8 flag."""

        class Legacy(zipfile.ZipInfo):
            def _encodeFilenameFlags(self):
                return self.filename.encode(encoding), self.flag_bits

        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for name, content in files.items():
                member = (Legacy if encoding else zipfile.ZipInfo)(name, date)
                archive.writestr(member, as_bytes(content), zipfile.ZIP_DEFLATED, 1)
        return buffer.getvalue()

    def put(self, name, content):
        (self.inbox / name).parent.mkdir(parents=True, exist_ok=True)
        (self.inbox / name).write_bytes(as_bytes(content))

    def grade(self, **options):
        return "\n".join(grade(self.inbox, self.out, **options))

    def roster(self, *lines):
        path = self.inbox.with_name("roster.csv")
        path.write_text("\n".join(["学号,姓名", *lines]), encoding="utf-8")
        return path

    def page(self, marker="Teacher"):
        return Page(self.out, marker)

    def take(self, source, by=""):
        return "\n".join(import_marks(self.out, source, by))

    def look(self):
        """Settle the findings, such as those of every `signed` report."""
        page = self.page()
        for number in [result.number for result in page.cohort.state.results.values()]:
            if "findings" in page.doubts(number):
                page.settle(number, "findings")

    def table(self, sheet=0, path=None):
        header, *rows = (
            openpyxl.load_workbook(path or self.book, data_only=True).worksheets[sheet].values
        )
        keys = [str(h).split("\n")[-1 if "08-" in str(h) else 0] for h in header]
        return [dict(zip(keys, row, strict=True)) for row in rows]

    def rows(self, path=None):
        return {next(iter(row.values())): row for row in self.table(0, path)}

    def problems(self):
        return [tuple(row.values()) for row in self.table(1)]

    @contextmanager
    def editing(self, path=None):
        """Gives the workbook, and a function that finds a cell by student and heading."""
        book = openpyxl.load_workbook(path or self.book)
        sheet = book.worksheets[0]

        def cell(number, heading):
            row = next(c.row for c in sheet["A"] if c.value == number)
            column = next(c.column for c in sheet[1] if heading in str(c.value).split("\n"))
            return sheet.cell(row, column)

        yield book, cell
        book.save(path or self.book)

    def mark(self, number, mark, comment=None, path=None):
        with self.editing(path) as (book, cell):
            for heading in book.worksheets[0][1]:
                if "\n08-" in heading.value:
                    cell(number, heading.value.split("\n")[-1]).value = mark
            cell(number, "Comment").value = comment

    def released(self):
        return sorted(path.name for path in self.out.glob("marked/*"))


class Page:
    """The marking page, without a server or a browser."""

    def __init__(self, output, marker="Teacher"):
        self.cohort = Cohort(output, update(output), marker)

    def update(self):
        self.cohort.take(update(self.cohort.output))

    def who(self, number):
        return handle(self.cohort.students[key_of(number)])

    def do(self, action, number="0001", column="q:08-step-size", **form):
        form = {"place": "here", "request": uuid.uuid4().hex, "column": column} | form
        return act(self.cohort, form | {"do": action, "who": self.who(number)})

    def doubts(self, number="0001"):
        self.cohort.add_up()
        return {doubt.kind: doubt for doubt in self.cohort.state.results[key_of(number)].doubts}

    def settle(self, number, kind, action="settle", value="seen"):
        doubt = self.doubts(number)[kind]
        self.do(action, number, "", doubt=doubt.key, value=value, about=doubt.reason)

    def edit(self, column="q:08-step-size", **items):
        """As the rubric's editor sends it, and as the teacher then confirms."""
        fields = {f"item {name.replace('_', ' ').lstrip()}": typed for name, typed in items.items()}
        who = self.cohort.queue[0].key
        self.do("edit", who, column, sure="", **fields)

    def decide(self, action, path, value="", sure=True):
        [file] = [id for id, (_, file) in self.cohort.files.items() if file.path == path]
        form = {"do": action, "file": file, "value": value, "place": "settle", "request": ""}
        act(self.cohort, form | ({"sure": ""} if sure else {}))
        self.update()

    def mark_all(self, number, mark):
        for column in self.cohort.course.questions:
            self.do("direct", number, column, value=str(mark))

    def value(self, number="0001", column="q:08-step-size"):
        return self.cohort.value(self.cohort.students[key_of(number)], column)

    def show(self, view="question", number="0001", column="q:08-step-size", **query):
        query = {"who": self.who(number), "column": column} | query
        return render(self.cohort, view, query).decode()


@pytest.fixture
def office(tmp_path, monkeypatch):
    monkeypatch.setattr(solutions, "solved_course", lambda: None)  # as when labkit is installed
    return Office(tmp_path)
