"""The memory of one student's server and kernels, with a real browser, which is not counted.

PSS shares each page of memory among the processes that use it, so it can be added up. RSS counts
a shared library once for each process. Only Linux gives PSS.
"""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from browser import Lab, chromium
from dragging import ALL_FINISHED, REPORT
from sliders import Row

SOLVED = Path(__file__).parents[1] / "lessons" / "teacher" / "zh"
LESSONS = ("01_neuron.ipynb", "03_perceptron.ipynb", "04_mlp.ipynb", "05_backprop.ipynb")
OPEN = "await jupyterapp.commands.execute('docmanager:open', {path: argument})"
EXECUTE = """const {kernel} = nb.sessionContext.session;
    return (await kernel.requestExecute({code: argument}).done).content.status"""
# A student's work: in each panel that trains one network, try other sizes and limits, and record.
WORK = """
import labkit as lk
from labkit.notebook.page import session
from labkit.notebook.panels.panel import open_panels
from labkit.notebook.views.training import TrainingView

lk.setup(lang="zh", name="张三", number="0001")
before = len(session.logbook().records())
for panel in open_panels():
    if isinstance(panel.experiment, TrainingView):
        for change in ({"hidden": 3}, {"hidden": 6}, {"max_epochs": 300}, {"eta": 0.3}):
            if change.keys() <= panel.controls.knobs.keys():
                panel.set(**change)
                panel.record()
    panel.wait()
assert len(session.logbook().records()) >= before + 5
"""
# A whole class period's play: each panel's sliders go through about four positions each.
PLAY = """
from labkit.notebook.panels.sliders import stops_of

for panel in open_panels():
    if panel.name == "own-network":  # each of its runs takes seconds, in the student's own code
        continue
    if panel.prediction_bar:
        panel.predict("0.5")
    for name in {"eta", "alpha", "hidden", "epsilon"} & panel.controls.knobs.keys():
        knob, before = panel.controls.knobs[name], panel.controls.values[name]
        stops = stops_of(knob, knob.default)
        for value in (*stops[:: 1 + len(stops) // 3], before):
            panel.set(**{name: value})
            panel.wait()
"""


class Memory(NamedTuple):
    pss: float  # MB
    rss: float

    def __str__(self) -> str:
        return f"PSS {self.pss:,.0f} MB, RSS {self.rss:,.0f} MB"


def memory_of(*labs: Lab) -> Memory:
    pss = rss = 0
    for lab in labs:
        for process in [psutil.Process(lab.process.pid), *lab.kernels()]:
            with suppress(psutil.NoSuchProcess):
                usage = process.memory_full_info()
                pss, rss = pss + usage.pss, rss + usage.rss
    return Memory(pss / 1e6, rss / 1e6)


def solved_folder(folder: Path) -> Path:
    """The route's notebooks with their exercises solved, so that every panel has work to do."""
    folder.mkdir(exist_ok=True)
    for name in (*LESSONS, REPORT):
        shutil.copy(SOLVED / name, folder)
    return folder


def run(lab: Lab) -> None:
    lab.ready()
    lab.run_all()
    lab.page.wait_for_function(ALL_FINISHED, polling=200)


def rows() -> Iterator[Row]:
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium() as browser,
        Lab(browser, solved_folder(Path(folder)), "zh") as lab,
    ):
        lab.open(REPORT)
        run(lab)
        used = memory_of(lab)
        yield "The report, after Run All", str(used), "RSS at most 400 MB", used.rss <= 400
        assert lab.notebook(EXECUTE, WORK) == "ok"
        used = memory_of(lab)
        work = "The report, after trying other settings and recording them"
        yield work, str(used), "RSS at most 400 MB", used.rss <= 400
        assert lab.notebook(EXECUTE, PLAY) == "ok"
        used = memory_of(lab)
        work = "The report, after moving the sliders of every panel"
        yield work, str(used), "RSS at most 400 MB", used.rss <= 400

        for name in LESSONS:
            lab.notebook(OPEN, name)
            run(lab)
            lab.save()
        all_open = memory_of(lab)
        for name in LESSONS:
            lab.notebook(OPEN, name)
            lab.notebook("await nb.context.save(); nb.close()")
        closed = time.monotonic()
        while time.monotonic() < closed + 60:
            lab.page.wait_for_timeout(500)
        used = memory_of(lab)
        work = "The report, a minute after the route's four lessons were closed"
        yield (
            work,
            f"{used} (with all five open: {all_open})",
            "RSS at most 600 MB",
            used.rss <= 600,
        )
