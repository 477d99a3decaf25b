"""Finds the exercise that a student's function answers, tries it, and keeps the verdict."""

import ast
import importlib
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from IPython.display import display

from labkit.course.catalogue import exercises
from labkit.messages import LabError, text
from labkit.messages.wording import PLAIN_SIGNS
from labkit.notebook.exercises.checking import SECONDS, assess, in_words, one_line
from labkit.notebook.exercises.comparing import brief
from labkit.notebook.exercises.live_code import Function, live_program, say_nothing
from labkit.notebook.exercises.pausing import PausableCall, is_course_code
from labkit.notebook.ipynb import Json, code_of
from labkit.notebook.page import link, session
from labkit.notebook.program import (
    Program,
    modules_in,
    package_of,
    program_in_notebook,
    without_magics,
)
from labkit.notebook.records.status import Status
from labkit.notebook.records.verdicts import Verdict, as_note, verdict_on, verdict_output
from labkit.notebook.work.reading import Work

IMPORT_SECONDS = 10 * SECONDS  # a library's first import can be slow


def check(function: Function) -> None:
    """Try the function of an exercise and show the verdict. Wrong code raises nothing."""
    name, path = _exercise_of(function), session.notebook_path()
    program = live_program(function, name, path.parent if path else Path())
    # Python imports a module once, so the kernel may hold an older one than the file has.
    verdict = judge_text(program) if program.modules else judge_own(function, name)
    output = _keep(verdict, program)
    display(output["data"], raw=True, metadata=output["metadata"])


def check_stale(work: Work) -> bool:
    """Check the present text of each exercise that has no verdict. Returns whether any had none."""
    stale = [e for e in work.exercises if e.status == Status.UNCHECKED and e.name in exercises()]
    for exercise in stale:
        output = _keep(judge_text(exercise.program), exercise.program)
        cell = work.notebook["cells"][exercise.program.home].get("id")
        link.send("verdict", cell=cell, output=output, isNew=True)
    return bool(stale)


@link.on("edited")
def _follow_edits(message: Json) -> None:
    """Take the tick off the screen as soon as its code is changed, and put it back on undo."""
    cells, logbook = message["notebook"]["cells"], session.logbook()
    sources = [code_of(cell) for cell in cells]
    modules = modules_in(Path(message["path"]).parent, sources)
    for exercise in {note.panel for note in logbook.verdicts()}:
        program = program_in_notebook(exercise, sources, modules)
        if program.home is not None:
            output = verdict_output(verdict_on(program, logbook), logbook.verdicts(exercise))
            link.send("verdict", cell=cells[program.home]["id"], output=output, tab=link.sender())


def _keep(verdict: Verdict, program: Program) -> Json:
    """Put the verdict into the logbook, and return the output that shows it."""
    note = as_note(verdict, program)
    earlier = session.logbook().verdicts(verdict.exercise)
    if not earlier or earlier[-1].value != note.value:
        session.keep(replace(note, time=max([note.time, *(each.time + 0.001 for each in earlier)])))
    return verdict_output(verdict, session.logbook().verdicts(verdict.exercise))


def _exercise_of(function: Function) -> str:
    if not callable(function):
        raise LabError("checks.not_a_function", value=brief(function))
    name = str(getattr(function, "__name__", ""))
    if name not in exercises():
        raise LabError("checks.unknown", name=name, known=text("common.comma").join(exercises()))
    return name


def judge(function: Function, name: str | None = None) -> Verdict:
    """`name` is that of the exercise, by default the function's own."""
    name = name or _exercise_of(function)
    verdict = assess(function, exercises()[name])
    if verdict.status == Status.FAILED and not verdict.endless:
        for earlier in exercises()[name].uses:
            helper = getattr(function, "__globals__", {}).get(earlier)
            if helper and assess(helper, exercises()[earlier]).status == Status.FAILED:
                advice = text("checks.earlier_first", name=name, earlier=earlier)
                return replace(verdict, message=advice)
    return verdict


def judge_own(function: Function, name: str) -> Verdict:
    """As `judge`, but labkit's own function does not pass under the student's name for it."""
    if is_course_code(str(getattr(function, "__module__", ""))):
        borrowed = getattr(function, "__name__", name)
        return Verdict(name, Status.FAILED, text("checks.borrowed", name=name, borrowed=borrowed))
    return judge(function, name)


def judge_text(program: Program) -> Verdict:
    """Run the program by itself, so that the notebook's own variables stay as they are."""
    names: dict[str, Any] = {"__name__": "__main__", "print": say_nothing}
    with PausableCall(lambda: _run(program, names)) as call:
        if not call.advance(IMPORT_SECONDS):
            place = in_words(call.place())
            said = text("checks.endless", call=program.name, seconds=IMPORT_SECONDS, place=place)
            return Verdict(program.name, Status.FAILED, said, endless=True)
    if call.error:
        return Verdict(program.name, Status.FAILED, _why_not_run(program.name, call.error))
    return judge_own(names.get(program.name, say_nothing), program.name)


def _run(program: Program, names: dict[str, Any]) -> None:
    packages = set(map(package_of, program.modules))
    for module in [name for name in sys.modules if name.partition(".")[0] in packages]:
        del sys.modules[module]
    importlib.invalidate_caches()
    for statement in program.statements:
        if isinstance(statement.code, str):
            exec(compile(without_magics(statement.code), "<cell>", "exec"), names)
        else:
            exec(compile(ast.Module([statement.code], []), "<cell>", "exec"), names)


def _why_not_run(name: str, error: BaseException) -> str:
    if isinstance(error, SyntaxError) and error.text and error.offset:
        sign = error.text[error.offset - 1 : error.offset]
        if sign in PLAIN_SIGNS:
            return text("checks.full_width", line=error.lineno, sign=sign, plain=PLAIN_SIGNS[sign])
    return text("checks.cannot_run", name=name, reason=one_line(error))
