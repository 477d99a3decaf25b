"""The script that run_code.py starts: it runs a student's cells and reports each step in a file."""

import ast
import json
import os
import re
import sys
import threading
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import psutil
from IPython.core.inputtransformer2 import TransformerManager

from labkit.course.judging import judge_own, known_exercises
from labkit.messages import set_language, text
from labkit.storage.status import Status

# A magic that only times or silences the Python after it. IPython would make a string of that.
# Other magics are left to IPython, so that the body of a %%writefile cell is not run as Python.
_WRAPPER = re.compile(r"(?m)\A\s*%%(?:time|capture|prun).*|(?:^|(?<=[ =]))%(?:time|prun) +(?=\w)")


def _prepares(statement: ast.stmt) -> bool:
    """Is the statement an import, a definition or a constant, which an exercise may need?"""
    if isinstance(statement, ast.Assign):
        used = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        return not used & {"lk", "labkit"}  # no training, and no panels
    return isinstance(statement, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef)


def _run(source: str, names: dict[str, Any], whole: bool) -> None:
    """Run a cell in the namespace `names`: all of it if `whole`, or else only its definitions.

    Errors are ignored a statement at a time, so that a failed trial below a right function costs
    nothing.
    """
    python = _WRAPPER.sub("", source)
    with suppress(SyntaxError, ValueError):
        for statement in ast.parse(TransformerManager().transform_cell(python)).body:
            if whole or _prepares(statement):
                with suppress(Exception, SystemExit):
                    exec(compile(ast.Module([statement], []), "<cell>", "exec"), names)


def _end_with(parent: int) -> None:
    """End this process when the process `parent` ends, so that no endless loop outlives labkit."""
    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    os._exit(1)


def main() -> None:
    """Run the job in job.json. Report the start, the other cells, and then each exercise."""
    folder, steps = Path.cwd(), count()

    def report(status: str, message: str = "") -> None:
        (folder / f"step-{next(steps)}.json").write_bytes(json.dumps([status, message]).encode())

    job = json.loads((folder / "job.json").read_bytes())
    threading.Thread(target=_end_with, args=(job["parent"],), daemon=True).start()
    set_language(job["lang"])
    known = known_exercises(job["metadata"])
    sys.path.append(str(folder))  # for the student's own modules
    report(Status.PASSED)
    names: dict[str, Any] = {"__name__": "__main__"}
    for source in ["import numpy as np\nimport labkit as lk", *job["others"]]:
        _run(source, names, whole=False)
    report(Status.PASSED)
    for name, source in job["own"].items():
        names.pop(name, None)  # a copy in another cell is not the one handed in
        _run(source, names, whole=True)
        if callable(names.get(name)):
            verdict = judge_own(names[name], name, known)
            report(verdict.status, verdict.message)
        else:
            report(Status.FAILED, text("grading.run_undefined", name=name))
    time.sleep(10)  # to be ended from outside, with any process that the code left behind


if __name__ == "__main__":
    main()
