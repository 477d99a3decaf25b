"""Carrying a student's work from their notebook into a corrected one, cell by cell."""

import copy
import re
import uuid
from itertools import chain, pairwise

from labkit.handout.cleaning import first_words
from labkit.messages import speaking, text
from labkit.reading.cells import EARLIER_WORK_CELL, LABEL, Cell, Role, cells_of, wording
from labkit.reading.work import Work
from labkit.storage.ipynb import Json, dig, outputs_of, whole_text
from labkit.storage.saved_outputs import write_into
from labkit.storage.student import with_cover


def merge(work: Work, new: Json) -> tuple[Json, list[str]]:
    """`new` with all of the student's work in it, and lines that say what changed."""
    merger = _Merger(work, new)
    nb = merger.notebook()
    write_into(nb, work.logbook)
    return nb, [*merger.changes(), *merger.notes]


class _Merger:
    """Builds a notebook from the course's new cells and the student's work.

    Three copies meet: the student's, the course's as they got it (`before`), and the course's as it
    is (`now`).
    """

    def __init__(self, work: Work, new: Json) -> None:
        self.work = work
        self.new = copy.deepcopy(new)
        self.notes: list[str] = []  # what the student is told of single cells
        self.before = {cell.id: cell for cell in work.original}
        self.now = {cell.id: cell for cell in cells_of(new)}
        # Under each id of the new course: its cell, and then those that the student added below.
        self.places = {name: [self.new["cells"][cell.index]] for name, cell in self.now.items()}
        self.top: list[Json] = []  # what the student added above the course's first cell
        self.homeless: list[Json] = []  # work in parts that the course has dropped
        self.moved: list[Json] = []  # what an earlier update put at the end, with its heading
        self.former: dict[str, list[Json]] = {}  # each dropped question, with its answer

    def notebook(self) -> Json:
        """The merged notebook. Call this once, since it moves cells into their places."""
        self._place_cells()
        cells = [*self.top, *chain.from_iterable(self.places.values()), *self._earlier_work()]
        self._give_ids(cells)
        return self.new | {"cells": cells, "metadata": self._metadata()}

    def _earlier_work(self) -> list[Json]:
        """The notebook's last section: a heading, and the work that has no place in the course."""
        heading, moved_before = self.moved[:1], self.moved[1:]
        # Answers come last, since whatever follows one is read as a part of it.
        cells = [*self.homeless, *moved_before, *chain.from_iterable(self.former.values())]
        if cells and not heading:
            with speaking(self.work.lang):
                heading = [_markdown(text("handout.earlier_heading"), EARLIER_WORK_CELL)]
        return heading + cells

    def _metadata(self) -> Json:
        """The student's metadata, with labkit's part from the new course. Their modules stay."""
        old, new = dig(self.work.notebook, "metadata"), dig(self.new, "metadata")
        modules = {key: value for key, value in dig(old, "labkit").items() if key == "modules"}
        return new | old | {"labkit": modules | dig(new, "labkit")}

    def _place_cells(self) -> None:
        """Put each of the student's cells into the list for its place in the new notebook."""
        work = self.work
        answers = {cell.index: q for q in work.questions for cell in q.answer}
        pairs = pairwise(self.now.values())
        under_answers = {cell.id for above, cell in pairs if above.role in (Role.ANSWER, Role.HINT)}
        below = self.top  # where a cell that the student added at this point goes
        seen: set[str] = set()
        helpers: list[Json] = []  # their code from dropped parts, which waits for a code cell
        for cell, saved in zip(work.cells, copy.deepcopy(work.notebook["cells"]), strict=True):
            if cell.id in self.now:
                below = self.places[cell.id]
                # A helper must run before the code that followed it, and join no answer.
                if cell.kind == "code" and cell.id not in under_answers:
                    self.places[cell.id] = below = helpers + below
                    helpers = []
                if cell.id not in seen:
                    self._carry(cell, saved)
                elif cell.own:  # a copy of a cell, which the student then changed
                    below.append(_own_part(cell, saved))
                seen.add(cell.id)
                continue
            if cell.id == EARLIER_WORK_CELL:
                below = self.moved
            elif cell.id in self.before:
                below = self.homeless
                if not cell.own:
                    continue
                saved = _own_part(cell, saved)
            if below is not self.homeless:
                below.append(saved)
            elif question := answers.get(cell.index):
                self._answer_place(question.prompt).append(saved)
            elif cell.kind == "code" and cell.role == Role.ADDED:
                helpers.append(saved)
            else:
                below.append(saved)
        self.homeless += helpers

    def _carry(self, cell: Cell, saved: Json) -> None:
        """Carry the student's version of a cell into the new course's cell with the same id.

        Where both sides changed the cell, the course's version stays and the student's follows it.
        """
        place, now, before = self.places[cell.id], self.now[cell.id], self.before.get(cell.id)
        theirs = whole_text(saved.get("source"))
        corrected = not before or before.source != now.source
        edited = not before or before.source != theirs
        if not corrected or theirs == now.source or (now.role == Role.ANSWER and edited):
            place[-1] = saved | {"id": now.id, "metadata": dig(place[-1], "metadata")}
            return
        if now.role == Role.SETUP:  # its output says whose notebook this is
            cover = with_cover(now.source, self.work.student)
            place[-1] |= {"source": cover, "outputs": outputs_of(saved)}
        if not (edited and cell.own):
            return
        self.notes.append(text("handout.both_changed", words=first_words(now)))
        if cell.kind == "code" and now.role not in (Role.EXERCISE, Role.SETUP):
            # As text, since to run it would undo the correction. An exercise is meant to win.
            place.append(_markdown(_fenced(theirs)))
        else:
            place.append(_own_part(cell, saved))

    def _answer_place(self, prompt: Cell) -> list[Json]:
        """The list of cells that an answer to this question joins.

        A question that the course no longer asks goes to the end of the notebook with its answer.
        """
        if prompt.id in self.now:
            return self.places[prompt.id]
        if prompt.id not in self.former:
            self.notes.append(text("handout.answer_moved", words=first_words(prompt)))
            with speaking(self.work.lang):  # its number now belongs to another question
                source = LABEL.sub(text("handout.former_question", number=r"\1"), prompt.source)
            tagged = {"metadata": {"tags": [Role.QUESTION]}, "attachments": prompt.attachments}
            self.former[prompt.id] = [_markdown(source, prompt.id) | tagged]
        return self.former[prompt.id]

    def _give_ids(self, cells: list[Json]) -> None:
        """Give a new id to each cell that has none, or has the id of a cell above it."""
        seen = set()
        for cell in cells:
            name = dig(cell, "id", kind=str)
            if not name or name in seen:
                cell["id"] = uuid.uuid4().hex[:12]
            seen.add(cell["id"])

    def changes(self) -> list[str]:
        """Lines that tell the student what the course changed, and how much work was kept."""
        before, now = self.before, self.now
        changed = [
            c for name, c in now.items() if name in before and before[name].source != c.source
        ]
        counts = {"added": len(now.keys() - before), "removed": len(before.keys() - now)}
        lines = [text("handout.cells_changed", changed=len(changed), **counts)]
        for cell in (cell for cell in now.values() if cell.role == Role.QUESTION):
            if cell.id not in before:
                lines.append(text("handout.question_new", words=first_words(cell)))
            elif wording(cell.source) != wording(before[cell.id].source):
                lines.append(text("handout.question_reworded", words=first_words(cell)))
        answers = sum(bool(question.answer) for question in self.work.questions)
        records = len(self.work.logbook.records())
        if answers or records:
            lines.append(text("handout.work_kept", answers=answers, records=records))
        return lines


def _own_part(cell: Cell, saved: Json) -> Json:
    """What the student wrote in one of the course's cells, as a cell of their own."""
    own = saved | {"id": "", "metadata": {}, "source": (cell.own or cell).source}
    if cell.role == Role.SETUP:
        own["outputs"] = []
    return own


def _fenced(code: str) -> str:
    """Python code as a Markdown block, in a fence longer than any run of backticks in it."""
    longest_run = max(map(len, re.findall("`+", code)), default=0)
    fence = "`" * (3 + longest_run)
    return f"{fence}python\n{code}\n{fence}"


def _markdown(source: str, name: str = "") -> Json:
    return {"cell_type": "markdown", "id": name, "metadata": {}, "source": source}
