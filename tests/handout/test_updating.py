"""A correction reaches a student who has started, and none of their work goes."""

import errno
import os
import random
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

import nbformat
import pytest
from releases import unpacked
from wording import saying

import labkit as lk
from labkit.cli import main
from labkit.handout.course import installed, is_adapted, kept
from labkit.handout.folder import init
from labkit.handout.updating import update
from labkit.marking.check.verifying import verify
from labkit.messages import LabError
from labkit.reading.cells import wording
from labkit.reading.own import read_own
from labkit.reading.work import read_work

RELEASED = unpacked("work-0.1.0")
LESSON, REPORT = "02_hebb.ipynb", "08_lab_report.ipynb"


def answers(work):
    return {q.id: [cell.source for cell in q.answer] for q in work.questions if q.answer}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def student(hand_out, tmp_path):
    init(tmp_path / "张 三", "en", hand_out())
    return tmp_path / "张 三"


@pytest.mark.parametrize("name", [f"en/{REPORT}", f"zh/{REPORT}", f"en/{LESSON}"])
def test_finished_work_of_the_first_edition_comes_whole_into_the_new_one(name, tmp_path, capsys):
    folder = shutil.copytree((RELEASED / name).parent, tmp_path / "work")
    shutil.copy(RELEASED / "course" / "required.toml", folder)
    path, before = folder / Path(name).name, read_work(RELEASED / name)
    assert main(["update", str(folder)]) == 0

    nbformat.validate(nbformat.read(path, 4))
    after, new = read_own(path), installed(before.lang)
    assert answers(after) == answers(before) != {}
    assert after.logbook.records() == before.logbook.records() == lk.records(path)
    assert verify(after.logbook, lk.load("table1")).facts == {}
    assert (after.student, after.edition) == (before.student, 3)
    assert {e.source for e in before.exercises} <= {e.source for e in after.exercises}
    blank = nbformat.reads(new[path.name].decode(), 4).cells
    lesson = [cell.source for cell in blank if not cell.metadata.get("tags")]
    assert set(lesson) <= {cell.source for cell in after.cells}
    assert (folder / "required.toml").read_bytes() == new["required.toml"]
    assert (folder / "before-update" / path.name).read_bytes() == (RELEASED / name).read_bytes()
    assert path.name in capsys.readouterr().out

    once = contents(folder)
    assert len(update(folder)) == 1 and contents(folder) == once


def test_an_answer_to_a_dropped_question_is_exported_under_that_question(tmp_path):
    shutil.copy(RELEASED / "en" / REPORT, tmp_path)
    update(tmp_path)
    before, after = read_work(RELEASED / "en" / REPORT), read_own(tmp_path / REPORT)
    prompts = {q.id: wording(q.prompt.source) for q in after.questions if q.answer}
    assert all(prompts[q.id].endswith(wording(q.prompt.source)) for q in before.questions)
    assert main(["report", str(tmp_path / REPORT), "--to", "html"]) == 0
    page = (tmp_path / REPORT).with_suffix(".html").read_text(encoding="utf-8")
    assert " ".join(page.split()).count("0001, question") == 11


def test_a_correction_arrives_and_is_named(teacher, student, editing, hand_out):
    renamed = (student / LESSON).rename(student / "张三.ipynb")
    with editing(renamed) as nb:
        nb.tagged("answer")[0].source = "Mine."
        setup, exercise = nb.tagged("setup")[0], nb.tagged("exercise")[0]
        setup.source = setup.source.replace('name=""', 'name="张三"') + "\nimport math"
        exercise.source = exercise.source.replace("raise NotImplementedError", "return w")
        next(c for c in nb.cells if "hebb_own" in c.source).source += "\nmine = 1"
    with editing(teacher / LESSON) as nb:
        nb.tagged("question")[0].source += " In one line."
        for cell in nb.cells:
            cell.source += "\n# corrected" * (cell.cell_type == "code")
    (teacher / "00_welcome.ipynb").unlink()
    (teacher / "table1.csv").write_bytes(b"1,2,a\n3,4,b\n")
    said = "\n".join(update(student, hand_out()))

    work = read_own(renamed)
    assert (work.student.name, list(answers(work).values())) == ("张三", [["Mine."]])
    assert work.questions[0].prompt.source.endswith("In one line.") and "Reworded" in said
    assert "return w " in work.exercises[0].source
    assert len(saying("handout.both_changed").findall(said)) == 3
    code = "\n".join(cell.source for cell in work.cells if cell.kind == "code")
    assert "import math" in code and "mine = 1" not in code and b"mine = 1" in renamed.read_bytes()
    assert sorted(path.name for path in student.glob("*.ipynb")) == [renamed.name]
    assert (student / "table1.csv").read_bytes() == (teacher / "table1.csv").read_bytes()
    assert len(list((student / "before-update").iterdir())) == 3


def test_a_dropped_lesson_with_work_in_it_stays(teacher, student, editing, hand_out):
    with editing(student / "00_welcome.ipynb") as nb:
        nb.add(nb.cells[0], "My notes")
    (teacher / "00_welcome.ipynb").unlink()
    update(student, hand_out())
    assert b"My notes" in (student / "00_welcome.ipynb").read_bytes()


@pytest.mark.parametrize("seed", range(12))
def test_whatever_both_sides_do_no_text_goes_and_no_answer_changes_its_question(
    teacher, student, editing, hand_out, seed
):
    rng, marks = random.Random(seed), []
    for _ in range(2):
        with editing(student / LESSON) as nb:
            for cell in rng.sample(nb.cells, 12) + rng.sample(nb.tagged("answer"), 1):
                marks.append(mark := f"mark{len(marks)}x")
                if rng.random() < 0.5:
                    cell.source += f"\n\n{mark}"
                else:
                    nb.add(cell, mark, code=rng.random() < 0.5)
        before = answers(read_own(student / LESSON))
        with editing(teacher / LESSON) as nb:
            plain = [c for c in nb.cells if c not in nb.tagged("answer") and "_own" not in c.source]
            needed = nb.tagged("question") + nb.tagged("setup") + nb.tagged("exercise")
            for cell in rng.sample(plain, 8):
                if cell in nb.tagged("question") and len(nb.tagged("question")) > 1 and seed % 2:
                    del nb.cells[(at := nb.cells.index(cell)) : at + 2]
                elif cell in needed or rng.random() < 0.5:
                    cell.source += "\n# corrected"
                else:
                    nb.cells.remove(cell)
            rng.choice(nb.tagged("answer")).id = f"made-again-{len(marks)}"
        update(student, hand_out())

        nbformat.validate(nbformat.read(student / LESSON, 4))
        saved = (student / LESSON).read_text(encoding="utf-8")
        assert [mark for mark in marks if saved.count(mark) != 1] == []
        after = answers(read_own(student / LESSON))
        for question in before.keys() | after.keys():
            then, now = ("".join(side.get(question, [])) for side in (before, after))
            assert [m for m in marks if m in then] == [m for m in marks if m in now]


def test_an_update_that_is_cut_off_at_any_write_can_be_run_again(
    teacher, editing, hand_out, tmp_path, monkeypatch
):
    init(begun := tmp_path / "begun", "en")
    for place, mark in (begun, "mine"), (teacher, "corrected"):
        with editing(place / LESSON) as nb:
            for cell in nb.cells[0], *nb.tagged("exercise"), *nb.tagged("setup"):
                cell.source += f"\n# {mark}"
    with editing(begun / LESSON) as nb:
        setup = nb.tagged("setup")[0]
        setup.source = setup.source.replace('number=""', 'number="0001"')
    course, sync = hand_out(), os.fsync

    def sources(folder):
        notebooks = {path.name: nbformat.read(path, 4) for path in folder.glob("*.ipynb")}
        return {name: [cell.source for cell in nb.cells] for name, nb in notebooks.items()}

    def with_room_for(writes):
        left = iter(range(writes))

        def fsync(file):
            if next(left, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")
            sync(file)

        return fsync

    update(whole := shutil.copytree(begun, tmp_path / "whole"), course)
    for writes in count():
        folder = shutil.copytree(begun, tmp_path / f"cut{writes}")
        with monkeypatch.context() as patch, suppress(LabError):
            patch.setattr(os, "fsync", with_room_for(writes))
            update(folder, course)
            break
        assert is_adapted(folder) or sources(folder) == sources(begun)
        update(folder, course)
        assert (sources(folder), kept(folder)) == (sources(whole), kept(whole)), writes
    assert writes > 10


def test_nothing_is_changed_where_the_update_cannot_be_made(teacher, student, editing, hand_out):
    with editing(teacher / "00_welcome.ipynb") as nb:
        nb.cells[0].source += " Corrected."
    (student / LESSON).write_bytes(b"{")
    before = contents(student)
    for course, words in (None, saying("handout.needs_course")), (hand_out(), LESSON):
        with pytest.raises(LabError, match=words):
            update(student, course)
    assert contents(student) == before
