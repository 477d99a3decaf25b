"""Make the files of work-0.1.0.zip, and note what that version reads from them.

Run it with the Python of an environment that has commit baaf627 installed, and with the root and
the tests folder of that commit's checkout on PYTHONPATH:

    python make_0_1_0.py OUTPUT_FOLDER
"""

import hashlib
import json
import shutil
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

import nbformat
import openpyxl
from labkit.grading.course import read_course
from labkit.grading.grade import grade
from labkit.grading.verifying import verify
from labkit.report.reading import read_work
from labkit.report.required import DEFAULT
from student import finish, run, save

from labkit.files import bundled

FITTING = """import labkit as lk

lk.setup(lang="en", name="Student A", number="0001", notebook="curve.ipynb")
curve = lk.load("curve")
for name, output in {"logistic": "logistic", "linear": "linear"}.items():
    settings = lk.Settings(output_activation=output, eta=0.02, max_epochs=500)
    panel = lk.explore(curve, settings, name=name, appendix=True)
    panel.record()
    panel.stop()
"""
MOVES = {
    "eta": [{"eta": 0.03}, {"eta": 0.3}, {"eta": 3}],
    "modes": [{"reduce": "sum"}, {"reduce": "mean"}],
}


def make(out, scratch):
    for folder in ("en", "zh", "course/en", "course/zh"):
        (out / folder).mkdir(parents=True, exist_ok=True)
    shutil.copy(DEFAULT, out / "course")
    for name in ("en/02_hebb.ipynb", "en/08_lab_report.ipynb", "zh/08_lab_report.ipynb"):
        shutil.copy(bundled("notebooks") / name, out / "course" / name)
    shutil.copy(finish(scratch / "en", "en", "Student A", "0001"), out / "en")
    shutil.copy(finish(scratch / "en", lesson="02_hebb", solved=True), out / "en")
    shutil.copy(finish(scratch / "zh", "zh", "张三", "00123", moves=MOVES), out / "zh")
    shutil.copytree(scratch / "zh" / ".labkit", out / "zh" / ".labkit")
    sources = [FITTING, "lk.final_weights()"]
    fitting = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    nbformat.write(fitting, scratch / "curve.ipynb")
    run(fitting, scratch)
    save(fitting, scratch / "curve.ipynb")
    shutil.copy(scratch / "curve.ipynb", out / "en")


def read(path, table):
    work = read_work(path)
    found = verify(work.logbook, table)
    return {
        "lesson": work.lesson,
        "student": asdict(work.student),
        "answers": {q.id: "\n\n".join(c.source for c in q.answer) for q in work.questions},
        "exercises": {e.name: {"status": e.status, "source": e.source} for e in work.exercises},
        "records": [
            {
                "id": record.id,
                "panel": record.panel,
                "number": record.number,
                "shown": list(record.shown.items()),
                "results": list(record.results.items()),
                "description": record.description,
                "figure": hashlib.sha256(record.figure.encode()).hexdigest()[:16],
            }
            for record in work.logbook.records()
        ],
        "verified": {"checked": found.checked, "facts": found.facts},
    }


def marks(out, scratch):
    """The gradebook's rows for the two reports, and the gradebook with 8 for every answer."""
    (inbox := scratch / "inbox").mkdir()
    for lang in ("en", "zh"):
        shutil.copy(out / lang / "08_lab_report.ipynb", inbox / f"{lang}.ipynb")
    grade(inbox, scratch / "marks")
    book = openpyxl.load_workbook(path := scratch / "marks" / "gradebook.xlsx")
    for heading, *cells in book.worksheets[0].columns:
        if "\n08-" in heading.value:
            for cell in cells:
                cell.value = 8
    book.save(path)
    grade(inbox, scratch / "marks")
    header, *rows = openpyxl.load_workbook(path, data_only=True).worksheets[0].values
    return [dict(zip(header, row, strict=True)) for row in rows]


if __name__ == "__main__":
    out = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        make(out, Path(scratch))
        table = read_course(None, Path(scratch)).table
        notebooks = sorted(out.glob("[a-z]*/*.ipynb"))
        found = {path.relative_to(out).as_posix(): read(path, table) for path in notebooks}
        found["marks"] = marks(out, Path(scratch))
    content = json.dumps(found, ensure_ascii=False, indent=1, default=str)
    (out / "work-0.1.0.json").write_text(content + "\n", encoding="utf-8")
