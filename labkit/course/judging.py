"""Finds the exercise that a student's function answers, tries it, and keeps the verdict."""

import ast
import importlib
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from IPython.display import display

from labkit.course.catalogue import exercises
from labkit.messages import LabError, text
from labkit.messages.wording import PLAIN_SIGNS
from labkit.notebook.exercises.checking import SECONDS, assess, in_words, one_line
from labkit.notebook.exercises.comparing import brief
from labkit.notebook.exercises.exercise import Exercise
from labkit.notebook.exercises.live_code import Function, live_program, say_nothing
from labkit.notebook.exercises.time_limit import PausableCall, is_course_code
from labkit.notebook.exercises.trials import exercise_from, run_trials, teachers_exercises
from labkit.notebook.page import link, session
from labkit.reading.work import Work
from labkit.storage.ipynb import Json, code_of, dig
from labkit.storage.program import (
    Program,
    modules_in,
    package_of,
    program_in_notebook,
    without_magics,
)
from labkit.storage.status import Status
from labkit.storage.verdicts import Verdict, as_note, verdict_on, verdict_output

IMPORT_SECONDS = 10 * SECONDS  # a library's first import can be slow

Exercises = Mapping[str, Exercise]  # by their names


def known_exercises(metadata: Json) -> Exercises:
    """labkit's own exercises, and the teacher's in the notebook with that metadata."""
    return exercises() | teachers_exercises(metadata)


def check(function: Function, trials: Sequence[tuple[Any, ...]] | None = None) -> None:
    """Try the function of an exercise and show the verdict. Wrong code raises nothing.

    `trials` makes it an exercise of the teacher's own, with a tuple of arguments for each trial.
    """
    session.logbook()  # called to make sure that the notebook's file has been read
    name = _name_of(function)
    path = session.notebook_path()
    metadata = session.state.metadata
    if trials is not None and name not in teachers_exercises(metadata):
        _preview(function, trials)
        return
    known = known_exercises(metadata)
    if name not in known:
        raise LabError("checks.unknown", name=name, known=text("common.comma").join(known))
    program = live_program(function, name, path.parent if path else Path())
    # Python imports a module once, so the kernel may hold an older one than the file has.
    verdict = judge_text(program, known) if program.modules else judge_own(function, name, known)
    output = _keep(verdict, program)
    display(output["data"], raw=True, metadata=output["metadata"])


def _preview(solution: Function, arguments: Sequence[tuple[Any, ...]]) -> None:
    """Show the teacher their solution's results. `labkit pack` takes them from this output."""
    name, trials = _name_of(solution), run_trials(solution, arguments)
    exercise = exercise_from(name, trials)
    verdict = assess(solution, exercise)
    if verdict.status != Status.PASSED:
        raise LabError("checks.trials_unsteady", difference=verdict.message)
    lines = [
        f"{name}({', '.join(map(brief, given))}) → {brief(exercise.reference(*given))}"
        for given in exercise.edge_cases
    ]
    shown = {"text/plain": "\n".join([text("checks.preview"), *lines])}
    display(shown, raw=True, metadata={"labkit": {"trials": {name: trials}}})


def check_stale(work: Work) -> bool:
    """Judge each exercise whose present code has no verdict yet. Return whether there were any."""
    known = known_exercises(dig(work.notebook, "metadata"))
    stale = [
        exercise
        for exercise in work.exercises
        if exercise.status == Status.UNCHECKED and exercise.name in known
    ]
    for exercise in stale:
        output = _keep(judge_text(exercise.program, known), exercise.program)
        cell = work.notebook["cells"][exercise.program.home].get("id")
        link.send("verdict", cell=cell, output=output, isNew=True)
    return bool(stale)


@link.on("edited")
def _follow_edits(message: Json) -> None:
    """Remove an exercise's pass mark from the screen when its code changes; undo restores it."""
    cells, logbook = message["notebook"]["cells"], session.logbook()
    sources = [code_of(cell) for cell in cells]
    modules = modules_in(Path(message["path"]).parent, sources)
    for exercise in {note.panel for note in logbook.verdicts()}:
        program = program_in_notebook(exercise, sources, modules)
        if program.home is not None:
            output = verdict_output(verdict_on(program, logbook), logbook.verdicts(exercise))
            link.send("verdict", cell=cells[program.home]["id"], output=output, tab=link.sender())


def _keep(verdict: Verdict, program: Program) -> Json:
    """Put the verdict into the logbook if it has changed, and return the output to show."""
    note = as_note(verdict, program)
    earlier = session.logbook().verdicts(verdict.exercise)
    if not earlier or earlier[-1].value != note.value:
        # The new verdict must sort last, even if the computer's clock has been put back.
        just_after_earlier = [verdict_note.time + 0.001 for verdict_note in earlier]
        session.keep(replace(note, time=max([note.time, *just_after_earlier])))
    return verdict_output(verdict, session.logbook().verdicts(verdict.exercise))


def _name_of(function: Function) -> str:
    """The name of the function given to `lk.check`. Anything but a function raises a LabError."""
    if not callable(function):
        raise LabError("checks.not_a_function", value=brief(function))
    return str(getattr(function, "__name__", ""))


def judge(function: Function, name: str | None = None, known: Exercises | None = None) -> Verdict:
    """The verdict on a function. If a helper from an earlier exercise fails too, it says so.

    `name` is that of the exercise, by default the function's own.
    """
    name, known = name or _name_of(function), known or exercises()
    verdict = assess(function, known[name])
    if verdict.status == Status.FAILED and not verdict.endless:
        for earlier in known[name].uses:
            helper = getattr(function, "__globals__", {}).get(earlier)
            if helper and assess(helper, known[earlier]).status == Status.FAILED:
                advice = text("checks.earlier_first", name=name, earlier=earlier)
                return replace(verdict, message=advice)
    return verdict


def judge_own(function: Function, name: str, known: Exercises | None = None) -> Verdict:
    """Judge as `judge` does, but fail a function that is labkit's own under a new name."""
    if is_course_code(str(getattr(function, "__module__", ""))):
        borrowed = getattr(function, "__name__", name)
        return Verdict(name, Status.FAILED, text("checks.borrowed", name=name, borrowed=borrowed))
    return judge(function, name, known)


def judge_text(program: Program, known: Exercises | None = None) -> Verdict:
    """Run a program in a fresh namespace, apart from the notebook's, and judge its function."""
    names: dict[str, Any] = {"__name__": "__main__", "print": say_nothing}
    with PausableCall(lambda: _run(program, names)) as call:
        if not call.advance(IMPORT_SECONDS):
            place = in_words(call.place())
            said = text("checks.endless", call=program.name, seconds=IMPORT_SECONDS, place=place)
            return Verdict(program.name, Status.FAILED, said, endless=True)
    if call.error:
        return Verdict(program.name, Status.FAILED, _why_not_run(program.name, call.error))
    return judge_own(names.get(program.name, say_nothing), program.name, known)


def _run(program: Program, names: dict[str, Any]) -> None:
    """Run the program's statements in `names`, with the student's own modules imported afresh."""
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
    """A message on why the program raised this error. A full-width sign is pointed out."""
    if isinstance(error, SyntaxError) and error.text and error.offset:
        sign = error.text[error.offset - 1 : error.offset]
        if sign in PLAIN_SIGNS:
            return text("checks.full_width", line=error.lineno, sign=sign, plain=PLAIN_SIGNS[sign])
    return text("checks.cannot_run", name=name, reason=one_line(error))
