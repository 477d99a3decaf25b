"""Several programs may use one marks folder at once."""

import subprocess
import sys
from contextlib import ExitStack

import pytest

from labkit.marking import ledger
from labkit.marking.ledger import Ledger, folder_lock
from labkit.messages import LabError

STEPS = 60
# Each step adds to what the other has written, and pauses in the middle to let the other in.
WRITER = f"""
import sys, time
from pathlib import Path
from labkit.marking.ledger import Ledger

ledger, name = Ledger(Path(sys.argv[1])), sys.argv[2]
print("ready", flush=True)
sys.stdin.readline()
for _ in range({STEPS}):
    with ledger.step():
        so_far = ledger["page"].get("writers", "")
        time.sleep(0.002)
        ledger.set("page", "writers", so_far + name)
    time.sleep(0.005)
"""


def test_two_processes_that_write_at_once_lose_no_step(tmp_path):
    with ExitStack() as running:
        writers = []
        for name in "ab":
            command = [sys.executable, "-c", WRITER, tmp_path, name]
            writer = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            writers.append(running.enter_context(writer))
        for writer in writers:
            writer.stdout.readline()
        for writer in writers:
            writer.stdin.close()  # which starts it
        assert [writer.wait() for writer in writers] == [0, 0]
    order = Ledger(tmp_path)["page"]["writers"]
    assert (order.count("a"), order.count("b")) == (STEPS, STEPS)
    assert "ab" in order and "ba" in order  # so they did overlap


def test_a_step_that_waits_too_long_for_another_is_refused_and_changes_nothing(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(ledger, "WAIT_SECONDS", 0.1)
    first, second = Ledger(tmp_path), Ledger(tmp_path)
    with first.step():
        first.set("page", "group", "1")
        with pytest.raises(LabError) as refusal, second.step():
            second.set("page", "group", "2")
    assert refusal.value.key == "grading.busy"
    assert Ledger(tmp_path)["page"] == {"group": "1"}


def test_a_second_update_of_the_folder_is_refused_while_the_first_goes_on(
    office, report, pdfs, monkeypatch
):
    monkeypatch.setattr(ledger, "WAIT_SECONDS", 0.1)
    office.put("a.ipynb", report())
    office.grade()
    with folder_lock(office.out), pytest.raises(LabError) as refusal:
        office.grade()
    assert refusal.value.key == "grading.busy"
    office.grade()
