"""Students' code runs only on request, and a bad exercise costs only itself."""

import json
import sys
import time

import psutil
import pytest
from student import LESSONS
from wording import saying

from labkit.marking.check import run_code
from labkit.messages import text
from labkit.reading.work import read_work
from lessons import build

LESSON = "01_neuron"


@pytest.fixture(scope="module")
def solved():
    """With the outputs that its checks leave."""
    notebook = build.notebook(LESSONS / f"{LESSON}.md", "en", solved=True)
    for cell in notebook.cells:
        if "exercise" in cell.metadata.get("tags", []):
            verdict = {"exercise": cell.id.removeprefix("01-"), "status": "passed"}
            cell.outputs = [{"data": {}, "metadata": {"labkit": {"check": verdict}}}]
        cell.source = cell.source.replace('number=""', 'number="0001"')
    return json.dumps(notebook).encode()


def rewritten(solved, **sources):
    """With other code, but still with the outputs that say it passed."""
    notebook = json.loads(solved)
    for cell in notebook["cells"]:
        cell["source"] = sources.get(cell["id"].removeprefix("01-"), cell["source"])
    return notebook


def outliving(processes):
    """Those that still run after a while. They are then ended."""

    def is_alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 20
    while any(map(is_alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.1)
    left = list(filter(is_alive, processes))
    for process in left:
        process.kill()
    return left


def test_code_runs_only_with_run_code_and_its_verdict_then_stands(office, solved, tmp_path, pdfs):
    trace = tmp_path / "ran"
    code = f"open({str(trace)!r}, 'wb').close()\ndef net(x, w):\n    return 0\nlk.check(net)"
    office.put("a.ipynb", rewritten(solved, net=code))
    office.out.mkdir()
    rules = f"[weights]\nexercises = 1\n[notebooks.{LESSON}]\n"
    (office.out / "required.toml").write_text(rules, encoding="utf-8")
    assert text("grading.self_reported") in office.grade()
    assert office.rows()["0001"]["Exercises"] == 100 and not trace.exists()
    office.grade(run_code=True)
    trace.unlink()
    assert text("grading.self_reported") not in office.grade() and not trace.exists()
    row = office.rows()["0001"]
    assert (
        row["Exercises"] == 50 and text("grading.fact_verdict", name="net") in row["Facts to judge"]
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "limit", "message"),
    [
        ("while True: pass", {"SECONDS": 3}, saying("grading.run_time", most=3)),
        ("import os; os._exit(0)", {}, saying("grading.run_ended")),
        (
            "import time; big = np.ones(50_000_000); time.sleep(60)",
            {"MEMORY": 3 * 10**8},
            saying("grading.run_memory"),
        ),
        ("while True: print('x' * 9999)", {}, saying("grading.run_output")),
        ("return (", {}, saying("grading.run_undefined")),
    ],
)
def test_a_bad_exercise_costs_only_itself(solved, monkeypatch, body, limit, message):
    for name, value in limit.items():
        monkeypatch.setattr(run_code, name, value)
    work = read_work(rewritten(solved, net=f"def net(x, w):\n    {body}\nlk.check(net)"))
    verdicts = run_code.run_exercises(work)
    assert verdicts["net"][0] == "failed" and message.search(verdicts["net"][1])
    assert verdicts["sigmoid"][0] == "passed"


def test_warnings_magics_and_helpers_cost_nothing_and_no_process_is_left(solved, tmp_path):
    code = f"""%%time
%matplotlib inline
import pathlib, subprocess, sys, warnings
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
pathlib.Path({str(tmp_path / "pid")!r}).write_bytes(b"%d" % child.pid)
def sigmoid(net):
    warnings.warn("overflow")
    print("overflow", file=sys.stderr)
    %time below = ONE + exp(-net)
    return ONE / below
sigmoid(undefined)
"""
    notebook = rewritten(solved, sigmoid=code)
    notebook["cells"].insert(
        3, {"cell_type": "code", "source": "from numpy import exp\nONE = np.exp(0)"}
    )
    verdicts = run_code.run_exercises(read_work(notebook))
    assert [status for status, _ in verdicts.values()] == ["passed", "passed"]

    def alive():
        try:
            return psutil.Process(int((tmp_path / "pid").read_bytes())).status() != "zombie"
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 5
    while alive():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.slow
def test_an_endless_exercise_ends_when_labkit_is_killed(office, solved, tmp_path):
    noted = tmp_path / "pid"
    code = f"import os, pathlib\npathlib.Path({str(noted)!r}).write_bytes(b'%d' % os.getpid())"
    office.put("a.ipynb", rewritten(solved, net=f"{code}\ndef net(x, w): ...\nwhile True: pass"))
    office.out.mkdir()
    rules = f"[weights]\nexercises = 1\n[notebooks.{LESSON}]\n"
    (office.out / "required.toml").write_text(rules, encoding="utf-8")
    arguments = ["grade", office.inbox, "-o", office.out, "--run-code"]
    with psutil.Popen([sys.executable, "-m", "labkit", *arguments]) as grading:
        while not (noted.exists() and noted.read_bytes()):
            assert grading.poll() is None
            time.sleep(0.05)
        exercise = psutil.Process(int(noted.read_bytes()))
        grading.kill()
    assert outliving([exercise]) == []


@pytest.mark.slow
def test_a_killed_grade_leaves_no_worker(office, signed):
    for k in range(60):
        office.put(f"{k}.ipynb", signed(f"Student {k}", f"2026{k:04}"))
    code = "import os; from labkit.cli import main; os.cpu_count = lambda: 2; main()"
    command = [sys.executable, "-c", code, "grade", office.inbox, "-o", office.out]
    with psutil.Popen(command) as grading:
        while not list(office.out.glob(".*/*.summary")):
            assert grading.poll() is None
            time.sleep(0.02)
        workers = grading.children(recursive=True)
        grading.kill()
    assert outliving(workers) == [] and len(workers) >= 2


def test_the_reports_own_network_passes_when_run():
    notebook = build.notebook(LESSONS / "08_lab_report.md", "en", solved=True)
    verdicts = run_code.run_exercises(read_work(notebook))
    assert [status for status, _ in verdicts.values()] == ["passed"] * 6
