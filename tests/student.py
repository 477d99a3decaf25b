"""A student who works through a real notebook in a real kernel, with no browser."""

import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from labkit.handout.folder import init
from labkit.reading.own import complete
from labkit.reading.versions import HANDED_OUT
from labkit.storage import journal
from lessons import build

REPORT = "08_lab_report"
LESSONS = Path(build.__file__).parent
ANSWERS = {
    "en": "{number}, question {index}: with $\\eta = 0.{index}$ $E$ falls **steadily**.",
    "zh": "学号 {number} 对第 {index} 题的分析：取 $\\eta = 0.{index}$ 时，误差 $E$ **平稳**下降。",
}
# As `moves`, with `solved=True`, this has all done that required.toml asks of the report.
COMPLETE = "complete"
RECORD_ALL = """
import sys
sys.path.append({tests!r})
from cures import cure_all
from labkit.handout.panel_trials import meet
from labkit.notebook.page import session
from labkit.notebook.panels.panel import open_panels
panels, moves = {{panel.name: panel for panel in open_panels()}}, {moves!r}
for name, panel in panels.items():
    if moves == "complete" and name == "diagnosis":
        cure_all(panel)
    elif moves == "complete":
        meet(session.required().needs[session.state.lesson][name], panel)
    else:
        for values in moves.get(name, [{{}}] if {record_all} else []):
            panel.set(**values)
            panel.record()
    panel.stop()
    assert not panel.error, (name, panel.error)
"""


def finish(
    folder, lang="en", name="Student A", number="0001", *,
    lesson=REPORT, solved=False, moves=None, record_all=True, answer=True, teachers=None, **cover,
):  # fmt: skip
    """Sign, run, record, answer and save. Returns the notebook's path.

    `moves` is panel name → a list of slider values, each of which is recorded. With `record_all`
    every other panel is recorded once as it stands. `solved` does the exercises, as the notebook
    `teachers` or else labkit does.
    """
    folder, moves = Path(folder), moves or {}
    init(folder, lang)
    path = folder / f"{lesson}.ipynb"
    notebook = nbformat.read(folder / HANDED_OUT / path.name, 4)
    solutions = teachers or build.notebook(LESSONS / f"{lesson}.md", lang, solved=True)
    solutions = {cell["id"]: "".join(cell["source"]) for cell in solutions["cells"]}
    cover = {"department": "EE", "group": "1", "date": "2026-12-01"} | cover
    for index, cell in enumerate(notebook.cells):
        tags = cell.metadata.get("tags", [])
        if "setup" in tags:
            for field, value in (cover | {"name": name, "number": number}).items():
                cell.source = cell.source.replace(f'{field}=""', f"{field}={value!r}")
        elif "answer" in tags and answer:
            cell.source = ANSWERS[lang].format(number=number, index=index)
        elif "exercise" in tags and solved:
            cell.source = re.sub(r" *### \w+ SOLUTION\n", "", solutions[cell.id])
    work = RECORD_ALL.format(tests=str(Path(__file__).parent), moves=moves, record_all=record_all)
    notebook.cells.append(nbformat.v4.new_code_cell(work))
    run(notebook, folder)
    notebook.cells.pop()
    save(notebook, path)
    return path


def run(notebook, folder):
    NotebookClient(
        notebook, timeout=600, store_widget_state=False, resources={"metadata": {"path": folder}}
    ).execute()


def save(notebook, path):
    """As JupyterLab's server would."""
    complete(notebook, path)
    with journal.saving(path):
        nbformat.write(nbformat.from_dict(notebook), path)
