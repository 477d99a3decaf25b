"""A random walk through all that a teacher does, checked against a plain model."""

import copy
import random
import re
import shutil
from fractions import Fraction

import pytest
from pypdf import PdfReader

from labkit.marking.hand_back.grade_sheet import fill
from labkit.messages import text

NAMES = {"0001": "Student A", "0002": "李四"}
RULES = "edition = 2\n[weights]\nexperiments = 1\nanswers = 3\n[notebooks.08_lab_report]\neta = 2\n"
REWRITTEN = "q:08-step-size"  # the answer that a resubmission changes


def total_in(pdf):
    words = " ".join(page.extract_text() for page in PdfReader(pdf).pages[:2])
    return re.search(text("export.total", mark=r"([\d.]+)"), " ".join(words.split()))[1]


class Walk:
    """The model is the marks, by student, column and copy, and the conflicts that are open."""

    def __init__(self, office, report, rng):
        self.office, self.report, self.rng = office, report, rng
        self.marks, self.conflicts, self.undoable = {}, [], []
        self.copies = dict.fromkeys(NAMES, 0)
        office.out.mkdir()
        (office.out / "required.toml").write_text(RULES, encoding="utf-8")
        for number, name in NAMES.items():
            office.put(f"{number}.ipynb", report(name, number))
        office.grade()
        self.page = office.page()
        self.questions = list(self.page.cohort.course.questions)
        for number in NAMES:
            for column in self.questions:
                self.in_page(number, column, 5)

    def key(self, number, column):
        return number, column, self.copies[number] if column == REWRITTEN else 0

    def choose(self):
        column = self.rng.choice([REWRITTEN, "q:08-unseen", "penalty"])
        return self.rng.choice(list(NAMES)), column, self.rng.randrange(21) / 2

    def step(self):
        self.undoable.append(copy.deepcopy((self.marks, self.conflicts)))

    def in_page(self, *chosen):
        number, column, mark = chosen or self.choose()
        if self.marks.get(self.key(number, column)) != mark:
            self.step()
            self.page.do("direct", number, column, value=str(mark))
            self.marks[self.key(number, column)] = mark

    def elsewhere(self, give, bring):
        """A mark is given elsewhere, while the teacher may give another in the page."""
        number, column, mark = self.choose()
        before = self.marks.get(key := self.key(number, column))
        if mark == before or any(key == other for other, _ in self.conflicts):
            return
        give(number, column, mark)
        if self.rng.random() < 0.5:
            self.in_page(number, column, self.rng.randrange(11))
        self.step()
        bring()
        if self.marks.get(key) == before:
            self.marks[key] = mark
        elif self.marks[key] != mark:
            self.conflicts.append((key, mark))

    def in_export(self):
        def give(number, column, mark):
            with self.office.editing() as (_, cell):
                cell(number, column[2:] if ":" in column else "Penalty").value = mark

        self.page.update()
        self.elsewhere(give, self.page.update)

    def in_second_copy(self):
        other = self.office.out.with_name("copy")
        shutil.rmtree(other, ignore_errors=True)
        shutil.copytree(self.office.out, other)

        def give(number, column, mark):
            type(self.page)(other, "Assistant").do("direct", number, column, value=str(mark))

        self.elsewhere(give, lambda: self.office.take(other))

    def resubmit(self):
        number = self.rng.choice(list(NAMES))
        self.copies[number] += 1
        answer = f"Take {self.copies[number]}."
        self.office.put(f"{number}.ipynb", self.report(NAMES[number], number, answer))
        self.page.update()

    def settle(self):
        if self.conflicts:
            self.step()
            (key, mark), choice = self.conflicts.pop(), self.rng.choice(["ours", "theirs"])
            self.page.cohort.add_up()
            [doubt] = [
                id
                for id, change in self.page.cohort.ledger["conflict"].items()
                if change["key"].endswith(key[1])
                and change["value"][1] == mark
                and self.page.cohort.ledger["file"][change["key"].split()[0]]["number"] == key[0]
            ]
            self.page.do("resolve", column="", doubt=doubt, value=choice)
            self.marks |= {key: mark} if choice == "theirs" else {}

    def undo(self):
        self.marks, self.conflicts = self.undoable.pop()
        self.page.do("undo")

    def kill_the_server(self):
        """Nothing that it held in memory gets written."""
        self.page = self.office.page()

    def total(self, number):
        """Experiments give 50 of 100, and weigh a third as much as the answers."""
        marks = [self.marks.get(self.key(number, column)) for column in self.questions]
        if None in marks:
            return None
        exact = Fraction(25, 2) + Fraction(75, 80) * Fraction(sum(marks))
        penalty = Fraction(self.marks.get(self.key(number, "penalty"), 0))
        return float(Fraction(int(10 * exact + Fraction(1, 2)), 10) - penalty)

    def check(self):
        office = self.office
        office.grade()
        sheet = office.roster(*(f"{number},{name}" for number, name in NAMES.items()))
        fill(office.out, sheet)
        filled = (office.out / "roster-filled.csv").read_text(encoding="utf-8").splitlines()[1:]
        self.page.update()
        for (number, name), line in zip(NAMES.items(), filled, strict=True):
            total = self.total(number)
            is_held = any(key == self.key(number, key[1]) for key, _ in self.conflicts)
            final = "" if is_held or total is None else f"{total:g}"
            assert office.rows()[number]["Total"] == total
            on_page = re.search("<output>(.*?)<", self.page.show("student", number))[1]
            assert on_page == ("–" if total is None else f"{total:g}")
            assert [*line.split(","), ""][2] == final
            pdf = office.out / "marked" / f"{number}-{name}.pdf"
            assert (total_in(pdf) if pdf.exists() else "") == final


@pytest.mark.parametrize("seed", range(4))
def test_page_export_filled_sheet_and_pdf_agree_with_the_model(office, report, seed):
    walk = Walk(office, report, rng := random.Random(seed))
    moves = [walk.in_page, walk.in_export, walk.in_second_copy, walk.settle]
    moves = [*moves, *moves, walk.resubmit, walk.undo, walk.undo, walk.kill_the_server]
    for _ in range(3):
        for move in rng.sample(moves, len(moves)):
            move()
        walk.check()
    while walk.conflicts:
        walk.settle()
    for number in NAMES:
        walk.in_page(number, REWRITTEN, 7)
        for column in walk.questions:
            if walk.key(number, column) not in walk.marks:  # Undo has reached the first marks
                walk.in_page(number, column, 7)
    walk.check()
    assert len(office.released()) == 2
