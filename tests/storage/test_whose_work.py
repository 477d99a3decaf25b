"""Records belong to one notebook file, and the student is the number on its cover."""

import json
import shutil
from dataclasses import replace

import nbformat
import pytest
import student
from nbformat.v4 import new_code_cell, new_notebook
from panels import keep_running, press, restart, save, within
from releases import unpack

import labkit as lk
from labkit.export.submit import submit
from labkit.messages import text
from labkit.messages.markup import inert
from labkit.notebook.page import link, session
from labkit.reading.own import read_own
from labkit.reading.work import read_work
from labkit.storage.ipynb import mark, read_notebook
from labkit.storage.student import Student, seed_of, student_of

A, B, NOBODY = Student("Student A", "0001"), Student("Student B", "0002"), Student()
KERNELS = pytest.mark.parametrize("new_kernel", [True, False])


def fresh(path):
    cells = [new_code_cell('lk.setup(name="", number="")'), new_code_cell('lk.explore(name="p")')]
    nbformat.write(new_notebook(cells=cells), path)
    return path


def run(path, typed, *alphas, new_kernel=True, saves=True):
    """Type a cover, run, and record. Returns the panel."""
    if new_kernel:
        restart(path)
    if saves:
        content = nbformat.read(path, 4)
        content.cells[0].source = f"lk.setup(name={typed.name!r}, number={typed.number!r})"
        student.save(content, path)
    lk.setup(name=typed.name, number=typed.number, notebook=str(path))
    panel = lk.explore(lk.load("table1"), lk.Settings(max_epochs=5), ["alpha"], name="p")
    for alpha in alphas:
        panel.set(alpha=alpha)
        panel.record()
    panel.wait()
    if saves:
        save(path)
    return panel


def alphas(path):
    """Those of the file's records after a save. The kernel must have the same."""
    save(path)
    assert session.logbook().records() == lk.records(path)
    return [record.settings.alpha for record in lk.records(path)]


def offered():
    session.logbook()
    return [record.settings.alpha for record in session.offered()]


def offers(panel):
    return any(getattr(w, "description", "") == text("records.take") for w in within(panel.widget))


@pytest.fixture
def report(notebook):
    """Student A's, with two records."""
    run(fresh(notebook), A, 0.1, 0.2)
    return notebook


@KERNELS
@pytest.mark.parametrize("saves", [True, False])
def test_a_restored_backup_neither_loses_nor_gains_a_record(report, new_kernel, saves):
    backup = report.read_bytes()
    press(run(report, A), "Remove")
    run(report, A, 0.3, new_kernel=False, saves=saves)
    report.write_bytes(backup)
    panel = run(report, A, new_kernel=new_kernel)
    assert (alphas(report), offered()) == ([0.1, 0.2], [0.3])
    assert offers(panel) and "labkit-hidden" in panel._bar._undo._dom_classes


@pytest.mark.parametrize(
    ("button", "kept"), [("records.take", [0.1, 0.2, 0.3]), ("records.leave", [0.1, 0.2])]
)
def test_an_offer_is_named_at_hand_in_until_it_is_answered(report, button, kept):
    backup = report.read_bytes()
    run(report, A, 0.3, saves=False)
    report.write_bytes(backup)
    assert any(text("records.take") in line for line in submit(report).warnings)
    press(panel := run(report, A), text(button))
    assert alphas(report) == kept and len(panel.record_list.menu.options) == len(kept)
    assert not offers(panel) and not offers(run(report, A)) and not submit(report).warnings


def test_a_record_that_is_still_running_when_its_file_is_displaced_is_offered(
    notebook, monkeypatch
):
    run(fresh(notebook), A)
    backup, panel = notebook.read_bytes(), run(notebook, A, 0.1)
    monkeypatch.setattr(link, "tabs", {"tab"})
    may_end = keep_running(panel, monkeypatch)
    panel.set(alpha=0.3)
    press(panel, "Record", wait=False)
    notebook.write_bytes(backup)
    may_end.set()
    panel.wait()
    assert (alphas(notebook), offered()) == ([], [0.1, 0.3])


def test_a_record_that_was_put_back_is_not_offered_to_the_backup_that_has_it(report):
    backup, panel = report.read_bytes(), run(report, A)
    press(panel, "Remove")
    press(panel, "Put back")
    report.write_bytes(backup)
    assert (alphas(report), offered()) == ([0.1, 0.2], [])


@KERNELS
def test_a_fresh_copy_is_blank_and_only_the_same_number_is_offered_the_records(report, new_kernel):
    run(fresh(report), NOBODY, new_kernel=new_kernel)
    assert (session.state.student, alphas(report), offered()) == (NOBODY, [], [])
    run(report, replace(B, name=A.name), 0.7, new_kernel=new_kernel)
    assert (alphas(report), offered()) == ([0.7], [])
    run(fresh(report), A, new_kernel=new_kernel)
    assert (alphas(report), offered()) == ([], [0.1, 0.2])


@KERNELS
def test_a_classmates_notebook_copied_over_ones_own_takes_in_nothing(report, tmp_path, new_kernel):
    run(theirs := fresh(tmp_path / "theirs.ipynb"), B, 0.7)
    run(report, A)
    shutil.copy(theirs, report)
    assert alphas(report) == [0.7] and session.state.student == B
    run(report, B, 0.8, new_kernel=new_kernel)
    assert (alphas(report), offered()) == ([0.7, 0.8], [])


def test_with_no_server_extension_cleared_outputs_are_offered_back(report, tmp_path):
    moved = shutil.copy(report, tmp_path / "elsewhere.ipynb")  # and without its journal
    run(moved, A, saves=False)
    content = nbformat.read(moved, 4)
    content.cells[1].outputs = []
    nbformat.write(content, moved)
    press(run(moved, A, saves=False), text("records.take"))
    assert alphas(moved) == [0.1, 0.2]


def test_after_a_crash_before_any_save_the_records_are_there(notebook):
    run(fresh(notebook), A, 0.1, saves=False)
    restart(notebook)
    assert alphas(notebook) == [0.1]


def test_a_new_number_keeps_the_records_and_says_so_whatever_was_changed_before(report):
    run(report, A, 0.3, saves=False)
    run(report, replace(A, name=B.name), new_kernel=False)
    assert read_own(report).other_numbers == []
    run(report, B, 0.4, new_kernel=False)
    assert alphas(report) == [0.1, 0.2, 0.3, 0.4]
    said = text("cover.still_count", fact=text("cover.other_number", count=3, number="0001"))
    for _ in range(2):
        assert submit(report).warnings == [f"{report.name} · {said}"]
        assert inert(said) in lk.checklist().list.value
    run(report, A, new_kernel=False)
    assert read_own(report).other_numbers == [text("cover.other_number", count=1, number="0002")]


def test_deleting_the_first_cell_does_not_make_the_notebook_a_strangers(report):
    content = nbformat.read(report, 4)
    del content.cells[0]
    student.save(content, report)
    assert len(session.logbook().records()) == 2 and session.state.student == A


def cover(source, **shown):
    output = {"output_type": "display_data", "data": {}, "metadata": {"labkit": shown}}
    return {"cells": [{"cell_type": "code", "source": source, "outputs": [output]}]}


def test_what_is_typed_on_the_cover_wins_even_when_it_is_blank():
    shown = {"student": vars(A), "as_typed": True}
    assert student_of(cover('lk.setup(name="", number="")', **shown)) == NOBODY
    assert student_of(cover('lk.setup("en", "Student B", "0002")', **shown)) == B
    assert student_of(cover("lk.setup(name=mine, number=str(n))", **shown)) == A


@pytest.mark.parametrize("release", ["work-0.1.0/zh", "student-0.2.0"])
def test_an_older_record_tells_of_another_number_by_its_seeds(release, tmp_path):
    name, _, inner = release.partition("/")
    nb = read_notebook(unpack(name, tmp_path) / inner / "08_lab_report.ipynb")
    assert read_work(nb).other_numbers == []
    count = len(read_work(nb).logbook.records())
    nb = json.loads(json.dumps(nb).replace("00123", "00124"))
    assert read_work(nb).other_numbers == [text("cover.other_seeds", count=count)]


def test_an_old_blank_cover_keeps_its_saved_name_until_another_is_typed(notebook, tmp_path):
    lesson = unpack("student-0.2.0", tmp_path / "old") / "02_hebb.ipynb"
    restart(lesson)
    lk.setup(name="", number="", notebook=str(lesson))
    assert lk.student_seed() == seed_of("00123")
    content = nbformat.read(lesson, 4)
    for cell in content.cells:
        cell.get("outputs", []).clear()
    student.save(content, lesson)
    work = read_work(lesson)
    assert work.student.label == "张三 00123" and len(work.logbook.records()) == 1
    assert [e.status for e in work.exercises] == ["passed"]
    setup = next(
        c for c in content.cells if any("student" in mark(o) for o in c.get("outputs", []))
    )
    setup.source = setup.source.replace('number=""', 'number="0002"')
    assert student_of(content) == Student("", "0002")
