"""The test class. All its work is made by the real notebooks and panels."""

import io
import json
import zipfile
from contextlib import chdir, contextmanager
from functools import cache

import nbformat
import openpyxl
import pytest
from student import REPORT, finish, save

import labkit as lk
from labkit import messages
from labkit.handout.folder import init
from labkit.marking.grade import grade
from labkit.notebook.page import session
from labkit.notebook.submit import submit


@contextmanager
def seated(folder, lang, name, number, **cover):
    """Panels in this process record into that student's report, which is saved at the end."""
    init(folder, lang)
    path = folder / f"{REPORT}.ipynb"
    notebook = nbformat.read(path, 4)
    setup = next(cell for cell in notebook.cells if cell.id == "08-setup")
    for field, value in dict(cover, name=name, number=number).items():
        setup.source = setup.source.replace(f'{field}=""', f"{field}={value!r}")
    before = dict(vars(session.desk))
    vars(session.desk).update(vars(session.Desk()))
    try:
        lk.setup(lang, name, number, notebook=str(path), **cover)
        yield notebook
        save(notebook, path)
    finally:
        for widget in session.desk.shown.values():
            session.close(widget)
        vars(session.desk).update(before)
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
    """Makes a report with one of the 16 experiments recorded, and the first question answered."""

    @cache
    def made(name, number, answer, partners, preset, table):
        folder = tmp_path_factory.mktemp("student")
        with seated(folder, "en", name, number, partners=partners) as notebook:
            if table:
                (folder / "table1.csv").write_text(table, encoding="utf-8")
            with chdir(folder):
                data = lk.load("table1")
            settings = lk.Settings(max_epochs=50, seed=7 * preset)
            panel = lk.explore(data, settings, ["eta", "seed"], "eta")
            panel.record()
            panel.stop()
            next(c for c in notebook.cells if c.id == "08-eta-answer").source = answer
        return (folder / f"{REPORT}.ipynb").read_bytes()

    def make(
        name="Student A", number="0001", answer="It falls.", partners="", preset=False, table=""
    ):
        return json.loads(made(name, number, answer, partners, preset, table))

    return make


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


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path)
