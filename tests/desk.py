"""A student at a short report in the browser: a cover, one panel, one answer and Hand in."""

import io
import zipfile

import nbformat
from browser import expect
from nbformat.v4 import new_code_cell
from pypdf import PdfReader

import labkit as lk
from labkit.files import bundled

REPORT = "08_lab_report.ipynb"
SETUP = 'import labkit as lk\nlk.setup(lang="en", name="{}", number="{}")'
PANEL = 'lk.explore(lk.load("table1"), lk.Settings(max_epochs=200, epsilon=0), name="eta")'


def short_report(path, name="Student A", number="0001", **more_cells):
    notebook = nbformat.read(bundled("notebooks") / "en" / REPORT, 4)
    first = next(i for i, cell in enumerate(notebook.cells) if cell.id.endswith("-question"))
    notebook.cells = [
        new_code_cell(SETUP.format(name, number), id="08-setup"),
        new_code_cell(PANEL, id="08-eta"),
        *notebook.cells[first : first + 2],
        *(new_code_cell(source, id=cell) for cell, source in more_cells.items()),
        new_code_cell("lk.checklist()", id="08-checklist"),
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return notebook.cells[3].id


class Desk:
    def __init__(self, lab, name, /, **report):
        self.lab, self.name = lab, name
        self.slot = short_report(self.path, **report)

    @property
    def path(self):
        return self.lab.folder / self.name

    @property
    def panel(self):
        return self.lab.cell("08-eta")

    def open(self, run=True, **how):
        self.lab.open(self.name, **how)
        if run:
            self.run()

    def run(self):
        self.lab.run_all()
        self.is_live()

    def is_live(self):
        expect(self.panel.locator(".labkit-picture")).to_be_visible()

    def button(self, label, cell="08-eta"):
        return self.lab.cell(cell).get_by_role("button", name=label, exact=True)

    def press(self, label, cell="08-eta"):
        self.button(label, cell).click()

    def record(self, number):
        self.lab.drag(self.panel, "alpha", -12)
        self.press("Record")
        expect(self.panel).to_contain_text(f"Kept as record {number}.")

    def recorded(self, press, panel="eta"):
        """The one record that `press` adds to the file, with no Ctrl+S."""

        def new():
            return [r for r in lk.records(self.path) if r.panel == panel and r.id not in before]

        before = {record.id for record in lk.records(self.path)}
        press()
        self.lab.until(new, "a record")
        (record,) = new()
        return record

    def number(self, knob):
        return self.panel.locator(f".labkit-knob-{knob} input")

    def retype(self, cell, source):
        self.lab.cell(cell).locator(".cm-content").click(position={"x": 9, "y": 9})
        self.lab.page.keyboard.press("Control+a")
        self.lab.page.keyboard.insert_text(source)

    def write(self, words):
        """At the end of the answer, or in place of its placeholder."""
        self.lab.cell(self.slot).locator(".jp-MarkdownOutput").dblclick()
        self.lab.page.keyboard.type(words)
        self.lab.page.keyboard.press("Control+Enter")

    def hold_back_saves(self):
        self.lab.page.route("**/api/contents/**.ipynb*", lambda route: None)

    def shows(self, *numbers):
        rows = self.panel.locator("table:visible tbody tr td:first-child")
        expect(rows).to_have_text([str(number) for number in numbers])

    def saved(self):
        return [record.number for record in lk.records(self.path)]

    def saved_answer(self):
        cells = nbformat.read(self.path, 4).cells
        return next(cell.source for cell in cells if cell.id == self.slot)

    def has(self, *numbers):
        """On screen, once each, and in the file after a save."""
        self.shows(*numbers)
        self.lab.save()
        assert self.saved() == list(numbers)
        nbformat.validate(nbformat.read(self.path, 4))

    def hand_in(self, zip_name):
        """The notebook in the zip, and the words of its PDF."""
        (packed := self.path.with_name(zip_name)).unlink(missing_ok=True)
        self.press("Hand in", "08-checklist")
        checklist = self.lab.cell("08-checklist")
        self.lab.until(lambda: packed.exists() and f"Wrote {zip_name}" in checklist.inner_text())
        with zipfile.ZipFile(packed) as archive:
            pages = PdfReader(io.BytesIO(archive.read(REPORT.replace("ipynb", "pdf")))).pages
            notebook = archive.extract(REPORT, self.lab.home / "unzipped")
        return notebook, " ".join(" ".join(page.extract_text() for page in pages).split())
