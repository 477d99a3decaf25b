"""--run-code: a notebook's exercises, tried in a process and a folder of their own.

The limits stop accidents. They do not stop an attacker: the code has all the teacher's rights.
The process is watched from outside, with no signals or rlimits, so the limits hold on Windows too.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from labkit.course.judging import known_exercises
from labkit.files import write_whole
from labkit.messages import LabError, language, text
from labkit.reading.work import Work
from labkit.storage.ipynb import dig
from labkit.storage.status import Status

SECONDS = 20  # for each exercise
START_SECONDS = 120
MEMORY = 1_000_000_000
OUTPUT = 10_000_000  # printed, or written into the folder
_FIRST_STEPS = 2  # reported before any exercise: the start, and the other cells
_ENVIRONMENT = {"MPLBACKEND": "agg", "PYTHONUTF8": "1", "OPENBLAS_NUM_THREADS": "1"}

Verdicts = dict[str, list[str]]  # exercise → its status and a message


def run_exercises(work: Work) -> Verdicts:
    """Run the notebook's exercises against the course's checks, and return each one's verdict.

    After an exercise that had to be stopped, a new process tries the others.
    """
    # The trials are those of the course's copy, whatever the student's notebook says.
    metadata = dig(work.origin.notebook, "metadata") if work.origin else {}
    known = known_exercises(metadata)
    own = {e.name: e.source for e in work.exercises if e.source and e.name in known}
    others = [c.source for c in work.cells if c.kind == "code" and c.source not in own.values()]
    verdicts: Verdicts = {}
    while own.keys() - verdicts.keys():
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            job = {
                "lang": language(),
                "others": others,
                "own": own,
                "metadata": metadata,
                "parent": os.getpid(),
            }
            for file, code in work.modules.items():
                write_whole(Path(scratch, file), code.encode())
            (Path(scratch) / "job.json").write_bytes(json.dumps(job).encode())
            steps, trouble = _watch(Path(scratch), _FIRST_STEPS + len(own))
        if len(steps) < _FIRST_STEPS:
            if not steps or not others:
                raise LabError("grading.run_no_start", reason=trouble)
            others = []  # one of the other cells had to be stopped, so try without them
            continue
        finished = steps[_FIRST_STEPS:]
        verdicts |= zip(own, finished, strict=False)
        if len(finished) < len(own):
            culprit = list(own)[len(finished)]
            verdicts[culprit] = [Status.FAILED, trouble]
            del own[culprit]
    return verdicts


def _watch(folder: Path, count: int) -> tuple[list[list[str]], str]:
    """Run the folder's job until it has reported `count` steps, or breaks a limit.

    Returns what each step reported and, if there are too few, the reason.
    """
    with (folder / "output.txt").open("wb") as output:
        child = psutil.Popen(
            [sys.executable, "-P", Path(__file__).with_name("exercise_process.py")],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=folder,
            env=os.environ | _ENVIRONMENT,
        )
    family: set[psutil.Process] = {child}
    steps: list[list[str]] = []
    deadline = time.monotonic() + START_SECONDS
    spent = 0  # the bytes that earlier steps wrote
    trouble = ""
    try:
        while len(steps) < count and not trouble:
            time.sleep(0.02)
            ended = child.poll() is not None
            memory, written = 0, spent
            with suppress(OSError):  # files come and go, and so do processes
                written = sum(file.stat().st_size for file in folder.rglob("*"))
            with suppress(psutil.Error):
                family.update(child.children(recursive=True))
                memory = sum(p.memory_info().rss for p in family if p.is_running())
            if step := _step(folder / f"step-{len(steps)}.json"):
                steps.append(step)
                deadline, spent = time.monotonic() + SECONDS, written
            elif ended:
                trouble = text("grading.run_ended", code=child.returncode)
            elif memory > MEMORY:
                trouble = text("grading.run_memory", most=MEMORY // 10**6)
            elif written - spent > OUTPUT:
                trouble = text("grading.run_output", most=OUTPUT // 10**6)
            elif time.monotonic() > deadline:
                trouble = text("grading.run_time", most=SECONDS)
    finally:
        _kill(child, family)
    return steps, trouble


def _kill(child: psutil.Popen, family: set[psutil.Process]) -> None:
    """End the child and all that it started. `family` holds the processes seen so far."""
    with suppress(psutil.Error):
        family.update(child.children(recursive=True))
    for process in family:
        with suppress(psutil.Error):
            process.kill()
    child.wait()
    if sys.platform == "win32":  # which keeps the folder locked until all have ended
        psutil.wait_procs(family, timeout=5)


def _step(path: Path) -> list[str]:
    """The status and message in a step's file, or [] until the file is whole."""
    with suppress(OSError, ValueError):
        match json.loads(path.read_bytes()):
            case [str(status), str(message)] if status in list(Status):
                return [status, message[:500]]
    return []
