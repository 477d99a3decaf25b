"""Two students, one folder and one file name. Nothing of one's work reaches the other's."""

import json
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from panels import press, restart, save
from releases import unpacked

import labkit as lk
from labkit.notebook.page import session
from labkit.notebook.records import journal
from labkit.notebook.records.student import Student, sign, student_of

A, B, NOBODY = Student("Student A", "0001"), Student("Student B", "0002"), Student()


def fresh(path, lesson="report"):
    cells = [new_code_cell('lk.setup(name="", number="")'), new_code_cell('lk.explore(name="p")')]
    nbformat.write(new_notebook(cells=cells, metadata={"labkit": {"lesson": lesson}}), path)
    return path


def run(path, typed, *alphas, new_kernel=True, saves=True):
    """Type a cover, run, and record. Returns the panel, and what the setup cell has to say."""
    if new_kernel:
        restart(path)
    news = " ".join(session.sign(typed))
    if saves:
        content = nbformat.read(path, 4)
        content.cells[0].source = f"lk.setup(name={typed.name!r}, number={typed.number!r})"
        content.cells[0].outputs = []
        sign(content, session.desk.student)
        journal.complete(content, path, borrow=False)
        nbformat.write(nbformat.from_dict(content), path)
    panel = lk.explore(lk.load("table1"), lk.Settings(max_epochs=5), ["alpha"], name="p")
    for alpha in alphas:
        panel.set(alpha=alpha)
        panel.record()
    panel.wait()
    if saves:
        save(path)
    return panel, news


def alphas(path):
    save(path)
    return [record.settings.alpha for record in lk.records(path)]


@pytest.fixture
def report(notebook):
    """Student A's, with two records."""
    run(fresh(notebook), A, 0.1, 0.2)
    return notebook


@pytest.mark.parametrize("new_kernel", [True, False])
def test_a_second_student_with_a_fresh_copy_gets_neither_name_nor_records(report, new_kernel):
    intact = report.read_bytes()
    _, news = run(fresh(report), NOBODY, new_kernel=new_kernel)
    assert session.desk.student == NOBODY and alphas(report) == [] and "Somebody has" in news
    run(report, B, 0.7, new_kernel=new_kernel)
    assert alphas(report) == [0.7]
    report.write_bytes(intact)
    assert alphas(report) == [0.1, 0.2]


def test_a_fresh_copy_under_another_name_does_not_borrow_the_name_either(report):
    run(fresh(report.with_name("report (1).ipynb")), NOBODY)
    assert session.desk.student == NOBODY


def test_another_lesson_borrows_the_name_and_says_so(report):
    _, news = run(lesson := fresh(report.with_name("lesson.ipynb"), "lesson"), NOBODY, 0.5)
    assert session.desk.student == A and "If it is not yours" in news
    content = nbformat.read(lesson, 4)
    for cell in content.cells:
        cell.outputs = []  # Clear All Outputs
    journal.complete(content, lesson, borrow=False)
    assert student_of(content) == A and len(content.cells[1].outputs) > 1


def test_one_who_signs_anothers_notebook_is_told_and_cannot_remove_from_theirs(report):
    intact = report.read_bytes()
    panel, news = run(report, B, 0.7)
    assert "Student A 0001" in news
    for _ in range(3):
        press(panel, "Remove")
    assert alphas(report) == []
    report.write_bytes(intact)
    assert alphas(report) == [0.1, 0.2]


@pytest.mark.parametrize("new_kernel", [True, False])
def test_a_classmates_notebook_copied_over_ones_own_takes_in_nothing(report, tmp_path, new_kernel):
    run(theirs := fresh(tmp_path / "theirs.ipynb"), B, 0.7)
    run(report, A)
    shutil.copy(theirs, report)
    assert alphas(report) == [0.7]
    run(report, B, 0.8, new_kernel=new_kernel)
    assert alphas(report) == [0.7, 0.8]
    run(fresh(report), A)
    assert alphas(report) == [0.1, 0.2]


@pytest.mark.parametrize("right", [Student(A.name, "0010"), Student("Student Á", A.number)])
def test_correcting_ones_own_cover_keeps_even_what_was_never_saved(report, right):
    run(report, A, 0.3, saves=False)
    _, news = run(report, right, 0.4)
    assert alphas(report) == [0.1, 0.2, 0.3, 0.4] and not news


def test_deleting_the_first_cell_does_not_make_the_notebook_a_strangers(report):
    content = nbformat.read(report, 4)
    del content.cells[0]
    nbformat.write(content, report)
    assert len(session.logbook().records()) == 2 and session.desk.student == A


def test_work_begun_unsigned_becomes_its_students_alone(notebook):
    run(fresh(notebook), NOBODY, 0.1, saves=False)
    run(notebook, A, 0.2)
    assert alphas(notebook) == [0.1, 0.2]
    assert alphas(fresh(notebook)) == []


def test_after_a_crash_before_any_save_the_blank_file_is_still_its_students(notebook):
    run(fresh(notebook), A, 0.1, saves=False)
    assert alphas(notebook) == [0.1]
    assert student_of(nbformat.read(notebook, 4)) == A


def test_a_journal_of_the_first_release_is_found_by_its_student_alone(tmp_path):
    folder = shutil.copytree(unpacked("work-0.1.0") / "zh", tmp_path / "work")
    path = folder / "08_lab_report.ipynb"
    count, content = len(lk.records(path)), json.loads(path.read_bytes())
    for cell in content["cells"]:
        cell.get("outputs", []).clear()
    path.write_text(json.dumps(content), encoding="utf-8")
    assert count and len(alphas(path)) == count
    run(fresh(path), B, 0.7)
    assert alphas(path) == [0.7]
    restart()
