"""Work is marked by the version of the teacher's course that it was made with."""

import json

import pytest

import labkit as lk
from labkit.handout.folder import init
from labkit.handout.packing import write_zip
from labkit.marking.grade import update
from labkit.messages import text

REPORT = "08_lab_report.ipynb"
RULES = """edition = {edition}
weights = {{ experiments = 1, exercises = 0, answers = 0 }}
prescribed = {{ eta = {eta}, max_epochs = 5 }}
[notebooks.08_lab_report]
task1 = {{ prescribed = true }}
"""


@pytest.fixture
def course(tmp_path):
    init(folder := tmp_path / "course", "en")
    return folder


def hand_out(course, eta, more=""):
    edition = json.loads((course / REPORT).read_bytes())["metadata"]["labkit"]["edition"]
    rules = RULES.format(edition=edition, eta=eta) + more
    (course / "required.toml").write_text(rules, encoding="utf-8")
    write_zip(course, course.with_suffix(".zip"), run=False)
    return course.with_suffix(".zip")


def hand_in(office, seat, packed, number, **changes):
    init(folder := packed.with_name(number), "en", packed)
    with seat(folder, "en", f"Student {number}", number):
        lk.explore(lk.load("table1"), lk.prescribed().replace(**changes), name="task1").record()
    office.put(f"{number}.ipynb", (folder / REPORT).read_bytes())


def test_a_student_who_has_not_updated_is_not_held_to_the_correction(office, seat, course, pdfs):
    first = hand_out(course, 0.2)
    hand_in(office, seat, first, "0001")
    hand_in(office, seat, first, "0002", eta=0.9)
    second = hand_out(course, 0.3, "task3 = 1\n")
    hand_in(office, seat, second, "0003")
    hand_in(office, seat, second, "0004", eta=0.2)
    said = office.grade(course=course)
    assert [row["Experiments"] for row in office.rows().values()] == [100, 0, 50, 0]
    assert text("grading.earlier_version", count=2, numbers="0001, 0002") in said


def test_a_teacher_who_forgets_their_course_is_told(office, seat, course, pdfs):
    hand_in(office, seat, hand_out(course, 0.2), "0001")
    assert text("grading.unknown_version", count=1, numbers="0001") in office.grade()


def test_a_reworded_question_loses_labkits_model_answer(office, report, course, pdfs, monkeypatch):
    monkeypatch.undo()  # so that the clone's model answers are found
    notebook = json.loads((course / REPORT).read_bytes())
    question = next(cell for cell in notebook["cells"] if cell["id"] == "08-findings-question")
    question["source"] = "**Question 8.** What is new?"
    (course / REPORT).write_text(json.dumps(notebook), encoding="utf-8")
    office.put("a.ipynb", report())
    office.grade(course=course)
    models = update(office.out).marks.course.model_answers()
    assert [column for column, model in models.items() if not model.source] == ["q:08-findings"]
