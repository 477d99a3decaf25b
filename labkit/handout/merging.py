"""Carrying a student's work from their notebook into a corrected one, cell by cell."""

import copy
import re
import uuid
from itertools import chain, pairwise

from labkit.handout.cleaning import first_words
from labkit.messages import speaking, text
from labkit.reading.cells import EARLIER, LABEL, Cell, Role, cells_of, wording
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
    """Three copies meet: the student's, the course's as they got it, and the course's as it is."""

    def __init__(self, work: Work, new: Json) -> None:
        self.work, self.new, self.notes = work, copy.deepcopy(new), list[str]()
        self.before = {cell.id: cell for cell in work.original}
        self.now = {cell.id: cell for cell in cells_of(new)}
        # Under each id of the new course: its cell, and then those that the student added below.
        self.places = {name: [self.new["cells"][cell.index]] for name, cell in self.now.items()}
        self.top: list[Json] = []
        self.homeless: list[Json] = []  # work in parts that the course has dropped
        self.moved: list[Json] = []  # what an earlier update put at the end, with its heading
        self.former: dict[str, list[Json]] = {}  # each dropped question, with its answer

    def notebook(self) -> Json:
        self._place_cells()
        # Answers come last, since whatever follows one is read as a part of it.
        earlier = [*self.homeless, *self.moved[1:], *chain.from_iterable(self.former.values())]
        with speaking(self.work.lang):
            heading = [_markdown(text("handout.earlier_heading"), EARLIER)] if earlier else []
        earlier = (self.moved[:1] or heading) + earlier
        cells = [*self.top, *chain.from_iterable(self.places.values()), *earlier]
        self._give_ids(cells)
        old, new = dig(self.work.notebook, "metadata"), dig(self.new, "metadata")
        modules = {key: value for key, value in dig(old, "labkit").items() if key == "modules"}
        about = {"labkit": modules | dig(new, "labkit")}
        return self.new | {"cells": cells, "metadata": new | old | about}

    def _place_cells(self) -> None:
        work = self.work
        answers = {cell.index: q for q in work.questions for cell in q.answer}
        pairs = pairwise(self.now.values())
        under_answers = {cell.id for above, cell in pairs if above.role in (Role.ANSWER, Role.HINT)}
        below, seen, helpers = self.top, set(), list[Json]()
        for cell, saved in zip(work.cells, copy.deepcopy(work.notebook["cells"]), strict=True):
            if cell.id in self.now:
                below = self.places[cell.id]
                # A helper must run before the code that followed it, and join no answer.
                if cell.kind == "code" and cell.id not in under_answers:
                    below[:0], helpers = helpers, []
                if cell.id not in seen:
                    self._carry(cell, saved)
                elif cell.own:  # a copy of a cell, which the student then changed
                    below.append(_own_part(cell, saved))
                seen.add(cell.id)
                continue
            if cell.id == EARLIER:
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
        """Into a cell that the new course has too."""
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
            fence = "`" * (3 + max(map(len, re.findall("`+", theirs)), default=0))
            place.append(_markdown(f"{fence}python\n{theirs}\n{fence}"))
        else:
            place.append(_own_part(cell, saved))

    def _answer_place(self, prompt: Cell) -> list[Json]:
        """Under its question, which goes to the end if the course no longer asks it."""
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
        seen = set()
        for cell in cells:
            if not (name := dig(cell, "id", kind=str)) or name in seen:
                cell["id"] = uuid.uuid4().hex[:12]
            seen.add(cell["id"])

    def changes(self) -> list[str]:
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
    bare: Json = {"id": "", "metadata": {}} | ({"outputs": []} if cell.role == Role.SETUP else {})
    return saved | bare | {"source": (cell.own or cell).source}


def _markdown(source: str, name: str = "") -> Json:
    return {"cell_type": "markdown", "id": name, "metadata": {}, "source": source}
