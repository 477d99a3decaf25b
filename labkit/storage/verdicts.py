"""A check's verdict, kept with a digest of the code that earned it. For other code it is stale."""

import html
import time
from dataclasses import dataclass

from labkit.messages import text
from labkit.storage.entries import to_json
from labkit.storage.ipynb import (
    Json,
    all_outputs,
    code_of,
    dig,
    mark,
    outputs_of,
    tags_of,
    whole_text,
)
from labkit.storage.logbook import Logbook
from labkit.storage.program import MODULE_FILE, Program, program_in_notebook
from labkit.storage.record import Note
from labkit.storage.status import Status

MARKS = {
    Status.PASSED: ("✓", "#009e73"),
    Status.FAILED: ("✗", "#d55e00"),
    Status.UNDONE: ("○", "#999999"),
    Status.UNCHECKED: ("○", "#999999"),
}


@dataclass(frozen=True)
class Verdict:
    """The result of checking an exercise."""

    exercise: str
    status: Status
    message: str  # plain text
    endless: bool = False  # a trial ran out of time


def as_note(verdict: Verdict, program: Program, when: float | None = None) -> Note:
    """The verdict as a note for the logbook, tied to the program's code.

    Each status has its own note, so undoing a wrong edit brings the tick back.
    """
    value = {"status": str(verdict.status), "message": verdict.message, "code": program.digest}
    name = f"verdict-{verdict.exercise}-{verdict.status}"
    return Note(name, time.time() if when is None else when, verdict.exercise, "verdict", value)


def modules_of(nb: Json) -> dict[str, str]:
    """The student's own modules, which Hand in copies into the notebook."""
    saved = dig(nb, "metadata", "labkit", "modules").items()
    return {file: whole_text(code) for file, code in saved if MODULE_FILE.fullmatch(file)}


def program_in(nb: Json, exercise: str) -> Program:
    """The student's code for an exercise, as this notebook holds it."""
    return program_in_notebook(exercise, [_code(cell) for cell in nb["cells"]], modules_of(nb))


def _code(cell: Json) -> str:
    """A cell's code. An exercise's cell counts as code even after a slip of the cell-type menu."""
    is_exercise = "exercise" in tags_of(cell)
    return whole_text(cell.get("source")) if is_exercise else code_of(cell)


def verdict_on(program: Program, logbook: Logbook) -> Verdict:
    """The latest verdict on this very code. Without one, its status is UNCHECKED."""
    for note in reversed(logbook.verdicts(program.name)):
        status = note.value.get("status", "")
        if note.value.get("code") == program.digest and status in MARKS:
            return Verdict(program.name, Status(status), note.value.get("message", ""))
    return Verdict(program.name, Status.UNCHECKED, text("checks.stale", name=program.name))


def add_old_ticks(nb: Json, logbook: Logbook) -> None:
    """Add to the logbook the verdicts that labkit 0.1 and 0.2 kept only as a line of output.

    Such a line stands for the code that was saved with it.
    """
    for output in all_outputs(nb):
        exercise = dig(mark(output), "check", "exercise", kind=str)
        status = dig(mark(output), "check", "status", kind=str)
        if status in MARKS and "entries" not in mark(output):
            line = whole_text(dig(output, "data").get("text/plain"))
            _sign, _, message = line.partition(" ")
            verdict = Verdict(exercise, Status(status), message)
            # At time 0 it never replaces a verdict that was made on the code as it was before.
            logbook.add(as_note(verdict, program_in(nb, exercise), when=0))


def verdict_output(verdict: Verdict, notes: list[Note]) -> Json:
    """The line that shows a verdict. It carries the exercise's notes into the saved notebook."""
    sign, colour = MARKS[verdict.status]
    line = f"{sign} {verdict.message}"
    # JupyterLab looks for no formulas inside <pre>.
    page = (
        f'<div style="border-left: 4px solid {colour}; padding: 4px 10px">'
        '<pre style="white-space: pre-wrap; word-break: normal; font-family: inherit">'
        f"{html.escape(line)}</pre></div>"
    )
    about = {
        "check": {"exercise": verdict.exercise, "status": str(verdict.status)},
        "entries": [to_json(note) for note in notes],
    }
    data = {"text/plain": line, "text/html": page}
    return {"output_type": "display_data", "data": data, "metadata": {"labkit": about}}


def with_verdicts(nb: Json, logbook: Logbook) -> list[Json]:
    """The notebook's cells, with each exercise's present verdict under the code that it is for."""
    lines: dict[int | None, list[Json]] = {}
    for exercise in sorted({note.panel for note in logbook.verdicts()}):
        program = program_in(nb, exercise)
        output = verdict_output(verdict_on(program, logbook), logbook.verdicts(exercise))
        lines.setdefault(program.home, []).append(output)
    cells = []
    for index, cell in enumerate(nb["cells"]):
        if outputs_of(cell) or (index in lines and code_of(cell)):
            others = [output for output in outputs_of(cell) if "check" not in mark(output)]
            cell = cell | {"outputs": others + lines.get(index, [])}
        cells.append(cell)
    return cells
