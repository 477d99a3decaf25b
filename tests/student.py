"""A student who works through a real notebook in a real kernel, with no browser."""

import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from labkit.handout.folder import init
from labkit.notebook.records import journal
from labkit.notebook.work.own import complete
from labkit.notebook.work.versions import HANDED_OUT
from lessons import build

REPORT = "08_lab_report"
LESSONS = Path(build.__file__).parent
ANSWERS = {
    "en": "{number}, question {index}: with $\\eta = 0.{index}$ $E$ falls **steadily**.",
    "zh": "学号 {number} 对第 {index} 题的分析：取 $\\eta = 0.{index}$ 时，误差 $E$ **平稳**下降。",
}
# With `solved=True`, these moves meet all that required.toml asks of the report.
COMPLETE = {
    "eta": [{"eta": eta} for eta in (0.01, 0.1, 3)],
    "alpha": [{"alpha": alpha} for alpha in (0, 0.9, 0.99)],
    "epochs": [{"max_epochs": limit} for limit in (30, 300, 3000)],
    "epsilon": [{"epsilon": goal} for goal in (0.1, 0.03, 0.003)],
    "init": [{"init": (-size, size)} for size in (0, 1, 10)],
    "hidden": [{"hidden": nodes} for nodes in (2, 4, 16)],
    "modes": [{"reduce": "sum"}, {"reduce": "mean"}],
}
RECORD_ALL = """
import gc
from labkit.notebook.panels.panel import Panel
panels = {p.name: p for p in gc.get_referrers(Panel) if isinstance(p, Panel)}
for name, moves in %r.items():
    for values in moves:
        panels[name].set(**values)
        panels[name].record()
for name, panel in panels.items():
    if %r and name not in %r:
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
    notebook.cells.append(nbformat.v4.new_code_cell(RECORD_ALL % (moves, record_all, list(moves))))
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
