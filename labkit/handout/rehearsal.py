"""Running a notebook before it is packed: with the teacher's solutions, and as students get it."""

import copy
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import nbformat

from labkit.files import write_whole
from labkit.handout.cleaning import first_words, resting_on_exercises
from labkit.handout.course import Files
from labkit.messages import text
from labkit.messages.wording import listed, short
from labkit.reading.cells import Cell, Role, cells_of
from labkit.reading.work import CHECKED, Work, read_work
from labkit.storage.ipynb import Json, as_bytes, dig, mark
from labkit.storage.program import GAP
from labkit.storage.status import Status
from labkit.storage.student import Student, with_cover
from labkit.storage.verdicts import verdict_on

CELL_SECONDS = 300
TRY_PANELS = "from labkit.handout.panel_trials import try_panels\n\ntry_panels({unwritten})"


@dataclass
class Rehearsal:
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # chiefly what could not be tried
    trials: Json = field(default_factory=dict)  # of the teacher's own exercises, by their names
    cells: list[Json] = field(default_factory=list)  # of the students' copy, after Run All


def rehearse(name: str, blank: Json, teachers: Json, course: Files) -> Rehearsal:
    """Run one notebook with the teacher's solutions, and then without, and note what goes wrong.

    `blank` is the students' copy of the notebook `teachers`, and `course` all that they get.
    """
    found = Rehearsal()
    solved, solutions = _with_solutions(blank, teachers)
    resting = list(resting_on_exercises(cells_of(solved)))
    unwritten = [
        cell for cell in resting if cell.role == Role.EXERCISE and cell.id not in solutions
    ]
    # A panel that trains with the student's code cannot be tried while some of that is unwritten.
    beyond_reach = [panel for cell in resting for panel in cell.panels] if unwritten else []
    last_cell = TRY_PANELS.format(unwritten=beyond_reach)
    solved["cells"].append(nbformat.v4.new_code_cell(last_cell))
    work, failure = _run(name, solved, course)
    found.trials = dict(dig(solved, "metadata", "labkit", "trials"))
    for output in (output for cell in work.cells for output in cell.outputs):
        found.trials |= dig(mark(output), "trials")
        found.faults += dig(mark(output), "faults", kind=list)
        found.notes += dig(mark(output), "notes", kind=list)
    for cell in resting_on_exercises(cells_of(work.notebook)):
        if cell.id in solutions or not unwritten:
            found.faults += _errors(cell)
    found.faults += failure
    _judge_solutions(work, solutions, found)

    if solutions and not found.faults:
        blank = copy.deepcopy(blank)
        blank["metadata"]["labkit"]["trials"] = found.trials
        work, failure = _run(name, blank, course)
        found.faults += failure
    if not (solutions and found.faults):
        _judge_blank_exercises(work, found, ran_to_the_end=not failure)
    found.cells = work.notebook["cells"]
    return found


def _with_solutions(blank: Json, teachers: Json) -> tuple[Json, set[str]]:
    """The students' copy with a cover and the teacher's code, and the ids of that code's cells."""
    solved, solutions = copy.deepcopy(blank), set()
    written = {cell.id: cell.source for cell in cells_of(teachers)}
    for cell, saved in zip(cells_of(blank), solved["cells"], strict=True):
        if cell.role == Role.SETUP:
            saved["source"] = with_cover(cell.source, Student("Student A", "0001"))
        elif cell.kind == "code" and GAP not in written.get(cell.id, GAP) and GAP in cell.source:
            saved["source"] = written[cell.id]
            solutions.add(cell.id)
            for name in CHECKED.findall(cell.source):  # so that `lk.check` runs the solution anew
                dig(solved, "metadata", "labkit", "trials").pop(name, None)
    return solved, solutions


def _run(name: str, nb: Json, course: Files) -> tuple[Work, list[str]]:
    """Run All in a new folder. Returns the work, and a line on the cell that ended it, if any."""
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

    running, failure = nbformat.from_dict(nb), []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for file, content in (course | {name: as_bytes(nb)}).items():
            write_whole(Path(scratch, file), content)
        options: Json = {"store_widget_state": False, "resources": {"metadata": {"path": scratch}}}
        client = NotebookClient(running, timeout=CELL_SECONDS, **options)
        try:
            client.execute(stderr=subprocess.DEVNULL)
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            begun = [c for c in cells_of(running) if "execution" in running.cells[c.index].metadata]
            failure = _errors(begun[-1]) or [_failed(begun[-1], str(error).partition("\n")[0])]
        return read_work(running, Path(scratch)), failure


def _errors(cell: Cell) -> list[str]:
    """A line for each exception that the cell's outputs show."""
    errors = (output for output in cell.outputs if "ename" in output)
    return [_failed(cell, "{ename}: {evalue}".format(**error)) for error in errors]


def _failed(cell: Cell, reason: str) -> str:
    return text("handout.cell_failed", words=first_words(cell), reason=short(reason, 300))


def _judge_solutions(work: Work, solutions: set[str], found: Rehearsal) -> None:
    """Note each solution that fails its check, and each exercise that has no solution to try."""
    untried = []
    for exercise in work.exercises:
        home = exercise.program.home
        is_solved = home is not None and work.cells[home].id in solutions
        if is_solved and exercise.status == Status.FAILED:
            reason = verdict_on(exercise.program, work.logbook).message
            found.faults.append(text("handout.wrong_solution", name=exercise.name, reason=reason))
        elif exercise.status != Status.PASSED and exercise.name not in found.trials:
            untried.append(exercise.name)
    if untried:
        found.notes.append(text("handout.no_solutions", names=listed(untried, 30)))


def _judge_blank_exercises(work: Work, found: Rehearsal, ran_to_the_end: bool) -> None:
    """Note each exercise that has no check, or passes it before a student has written a line."""
    for exercise in work.exercises:
        if exercise.status == Status.PASSED:
            found.faults.append(text("handout.solved", exercise=exercise.name))
        elif ran_to_the_end and exercise.status not in (Status.UNDONE, Status.FAILED):
            found.faults.append(text("handout.no_check", exercise=exercise.name))
