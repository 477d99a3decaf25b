import copy
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from labkit.messages import LabError
from labkit.reading.cells import EARLIER_WORK_CELL
from labkit.reading.own import read_own
from labkit.reading.versions import HANDED_OUT
from labkit.reading.work import read_work
from lessons import build

SOURCE = """::: text title
# A small lesson
::: setup
::: text first
## 1 Lines
A neuron draws a line through the plane of its inputs.
::: code panels
lk.demo("neuron_line")
lk.explore(lk.Dataset(X, y, name="mine"), name="bp")
::: question slope
What does the slope of the line depend on?
@model
The weights.
::: text second
## 2 Sums
The net input is a weighted sum.
::: exercise net
def net(x, w):
    ### BEGIN SOLUTION
    return x @ w
    ### END SOLUTION
lk.check(net)
::: question bias
Why does the sum need a bias?
@model
To leave the origin.
::: checklist
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    (folder / "99_small.md").write_text(SOURCE, encoding="utf-8")
    handed_out = build.notebook(folder / "99_small.md", "en")
    (folder / "99_small.ipynb").write_text(json.dumps(handed_out), encoding="utf-8")
    return folder


@pytest.fixture
def untouched(course):
    return json.loads((course / "99_small.ipynb").read_bytes())


@pytest.fixture
def nb(untouched):
    done = copy.deepcopy(untouched)
    cell(done, "setup")["source"] = 'lk.setup(lang="en", name="Student A", number="007")'
    cell(done, "slope-answer")["source"] = "On w."
    cell(done, "bias-answer")["source"] = "To shift it."
    cell(done, "net")["source"] = "def net(x, w):\n    return x @ w\nlk.check(net)"
    verdict = {"labkit": {"check": {"exercise": "net", "status": "passed"}}}
    cell(done, "net")["outputs"] = [
        {"output_type": "display_data", "data": {}, "metadata": verdict}
    ]
    return done


def cell(nb, name):
    return next(cell for cell in nb["cells"] if cell["id"] == f"99-{name}")


def insert(nb, after, source, kind="markdown", tags=()):
    new = {"cell_type": kind, "id": f"x{len(nb['cells'])}", "source": source}
    nb["cells"].insert(
        nb["cells"].index(cell(nb, after)) + 1, new | {"metadata": {"tags": [*tags]}}
    )


def answers(nb, course):
    return {q.id: [c.source for c in q.answer] for q in read_work(nb, course).questions}


BOTH = {"99-slope": ["On w."], "99-bias": ["To shift it."]}


def test_a_question_knows_its_section_and_the_panels_before_it(nb, course):
    first, second = read_work(nb, course).questions
    assert (first.number, first.section, first.panels) == (1, "1 Lines", ["neuron_line", "bp"])
    assert (second.number, second.section) == (2, "2 Sums")


def test_an_untouched_notebook_has_no_answer_and_no_code(untouched, course):
    work = read_work(untouched, course)
    assert [question.answer for question in work.questions] == [[], []]
    assert [(e.name, e.status, e.edited) for e in work.exercises] == [("net", "unchecked", False)]


def test_an_answer_typed_after_the_placeholder_counts_without_it(untouched, course):
    cell(untouched, "slope-answer")["source"] += "\n\nOn w."
    assert answers(untouched, course) == {"99-slope": ["On w."], "99-bias": []}


def test_cells_added_under_a_slot_belong_to_its_answer_and_others_do_not(nb, course):
    insert(nb, "slope-answer", "print(1)", "code")
    insert(nb, "slope-answer", "## 1 Also\non θ.")
    insert(nb, "second", "A note to myself.")
    assert answers(nb, course) == BOTH | {"99-slope": ["On w.", "## 1 Also\non θ.", "print(1)"]}


@pytest.mark.parametrize("lost", ["id", "metadata", "id metadata"])
def test_work_is_found_without_ids_tags_or_the_notebooks_metadata(nb, course, lost):
    nb["metadata"] = {}
    for each in nb["cells"]:
        for key in lost.split():
            del each[key]
    work = read_work(nb, course)
    assert (work.lesson, work.lang, work.student.number) == ("99_small", "en", "007")
    assert [(e.name, e.status) for e in work.exercises] == [("net", "passed")]
    assert answers(nb, course) == BOTH


def test_every_cell_copied_once_changes_nothing(nb, course):
    nb["cells"] += [each | {"id": f"copy{i}"} for i, each in enumerate(nb["cells"])]
    assert answers(nb, course) == BOTH
    assert len(read_work(nb, course).exercises) == 1


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_answers_keep_to_their_questions_in_any_order_of_cells(nb, course, data):
    assert answers(nb | {"cells": data.draw(st.permutations(nb["cells"]))}, course) == BOTH


@pytest.mark.parametrize("kind", ["code", "raw", "markdown"])
def test_cells_of_the_wrong_type_are_read_as_what_they_were(nb, course, kind):
    for each in nb["cells"]:
        each["cell_type"] = kind
    work = read_work(nb, course)
    assert [(c.kind, c.source) for c in work.questions[0].answer] == [("markdown", "On w.")]
    assert (work.student.name, work.exercises[0].status) == ("Student A", "passed")


def test_a_deleted_question_or_exercise_is_still_expected(nb, course):
    for name in ("slope-question", "slope-answer", "net"):
        nb["cells"].remove(cell(nb, name))
    work = read_work(nb, course)
    assert [(q.id, q.present) for q in work.questions] == [("99-slope", False), ("99-bias", True)]
    assert [(e.name, e.status) for e in work.exercises] == [("net", "absent")]


def test_an_answer_outlives_the_loss_of_its_question_or_its_slot(nb, course):
    nb["cells"].remove(cell(nb, "slope-question"))
    cell(nb, "bias-answer").update(id="new", metadata={})
    assert answers(nb, course) == BOTH


def test_a_slot_merged_into_its_question_is_still_an_answer(nb, course):
    cell(nb, "slope-question")["source"] += "\n\nOn w."
    nb["cells"].remove(cell(nb, "slope-answer"))
    assert answers(nb, course) == BOTH


def test_a_teachers_reworded_and_new_questions_are_those_that_count(nb, course):
    cell(nb, "slope-question")["source"] += " Give an example."
    insert(nb, "bias-answer", "Never.", tags=["answer"])
    insert(nb, "bias-answer", "**Question 3.** When is it zero?", tags=["question"])
    questions = read_work(nb, course).questions
    assert questions[0].prompt.source.endswith("Give an example.")
    flags = [(question.reworded, question.expected) for question in questions]
    assert flags == [(True, True), (False, True), (False, False)]
    found = [(q.number, [c.source for c in q.answer]) for q in questions]
    assert found == [(1, ["On w."]), (2, ["To shift it."]), (3, ["Never."])]


def test_a_new_question_with_an_old_number_does_not_take_the_old_answer(nb, course):
    cell(nb, "slope-question").update(id="99-new-question", source="**Question 1.** What is θ?")
    cell(nb, "slope-answer").update(id="99-new-answer", source="The threshold.")
    assert answers(nb, course) == BOTH | {"99-slope": [], "99-new": ["The threshold."]}


def test_a_question_that_only_changed_its_number_is_not_reworded(nb, course):
    prompt = cell(nb, "slope-question")
    prompt["source"] = prompt["source"].replace("Question 1.", "Question 7.")
    first = read_work(nb, course).questions[0]
    assert (first.number, first.reworded, len(first.answer)) == (7, False, 1)


def test_text_outside_the_slots_goes_with_its_sections_question_or_with_none(nb, course):
    cell(nb, "slope-question")["source"] += "\nIn the question."
    cell(nb, "second")["source"] += "\n\nUnder the heading."
    insert(nb, "net", "Just above.")
    insert(nb, "title", "At the start.")
    insert(nb, "checklist", "At the end.")
    work = read_work(nb, course)
    assert answers(nb, course) == BOTH | {"99-slope": ["In the question.", "On w."]}
    assert work.questions[0].prompt.source.endswith("depend on?")
    assert [c.source for c in work.questions[1].beside] == ["Under the heading.", "Just above."]
    assert [c.source for c in work.loose] == ["At the start.", "At the end."]


def test_an_answer_under_a_copy_of_its_question_is_found_anywhere(nb, course):
    insert(nb, "checklist", cell(nb, "slope-question")["source"] + "\n\nAnd on θ.")
    assert answers(nb, course) == BOTH | {"99-slope": ["On w.", "And on θ."]}


@pytest.mark.parametrize("tag", ["question", "guide", "hint"])
def test_an_answer_typed_over_a_copy_of_a_tagged_cell_is_an_answer(nb, course, tag):
    insert(nb, "slope-question", "First.", tags=[tag])
    assert answers(nb, course) == BOTH | {"99-slope": ["First.", "On w."]}


def test_a_cover_typed_over_several_lines_is_no_loose_text(nb, course):
    cell(nb, "setup")["source"] = 'lk.setup(\n    name="Student A",\n    number="007",\n)'
    assert read_work(nb, course).loose == []


def test_the_heading_that_an_update_adds_is_no_part_of_the_last_answer(nb, course):
    heading = {
        "cell_type": "markdown",
        "id": EARLIER_WORK_CELL,
        "source": "## Before\n\nWhy.\n\nMine.",
    }
    nb["cells"][-1] = heading
    assert answers(nb, course) == BOTH
    assert [(c.section, c.source) for c in read_work(nb, course).loose] == [("Before", "Mine.")]


def test_a_folder_is_read_against_the_course_that_was_handed_out(untouched, tmp_path):
    cell(untouched, "slope-answer")["source"] = "Write here:"
    untouched["cells"] = [c for c in untouched["cells"] if not c["id"].startswith("99-bias")]
    for folder in (tmp_path, tmp_path / HANDED_OUT):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "99_small.ipynb").write_text(json.dumps(untouched), encoding="utf-8")
    path = tmp_path / "99_small.ipynb"
    assert [(q.id, q.answer) for q in read_own(path).questions] == [("99-slope", [])]
    cell(untouched, "slope-answer")["source"] += " on w."
    path.write_text(json.dumps(untouched), encoding="utf-8")
    assert read_own(path).questions[0].answer[0].source == "Write here: on w."
    (tmp_path / HANDED_OUT / path.name).write_bytes(b"{")
    assert read_own(path).questions[0].answer


@pytest.mark.parametrize(
    "backup", ["old/99_small.ipynb", "zz/99_small.ipynb", "99_small-Copy1.ipynb", "0.ipynb"]
)
def test_a_backup_never_overrides_the_course(nb, untouched, tmp_path, backup):
    (tmp_path / "99_small.ipynb").write_text(json.dumps(untouched), encoding="utf-8")
    cell(untouched, "slope-question")["source"] = "**Question 1.** Last year's."
    (tmp_path / backup).parent.mkdir(exist_ok=True)
    (tmp_path / backup).write_text(json.dumps(untouched), encoding="utf-8")
    assert not read_work(nb, tmp_path).questions[0].reworded


def test_a_course_that_is_edited_is_read_again(nb, untouched, tmp_path):
    for reworded in (False, True):
        cell(untouched, "slope-question")["source"] += " Why?" * reworded
        (tmp_path / "99_small.ipynb").write_text(json.dumps(untouched), encoding="utf-8")
        assert read_work(nb, tmp_path).questions[0].reworded == reworded


def test_more_parts_done_is_more_work_than_a_longer_answer(nb, untouched, course):
    efforts = [read_work(untouched, course).effort]
    insert(untouched, "title", "A note.")
    efforts.append(read_work(untouched, course).effort)
    cell(untouched, "slope-answer")["source"] = "Very long. " * 500
    efforts += [read_work(untouched, course).effort, read_work(nb, course).effort]
    assert not any(efforts[0]) and efforts == sorted(set(efforts))


def test_an_untouched_copy_of_an_exercise_does_not_hide_the_solved_one(nb, untouched, course):
    nb["cells"].append(cell(untouched, "net") | {"id": "copy"})
    assert "return x @ w" in read_work(nb, course).exercises[0].source


def test_the_typed_cover_wins_over_the_shown_one_which_fills_its_blanks(nb, course):
    shown = {"labkit": {"student": {"name": "Student A", "number": "2", "group": "a"}}}
    cell(nb, "setup")["source"] = (
        '%matplotlib inline\nlk.setup("en", name=" ", number=2, group="b")'
    )
    cell(nb, "setup")["outputs"] = [{"metadata": shown}]
    student = read_work(nb, course).student
    assert (student.name, student.number, student.group) == ("Student A", "2", "b")


def test_a_cover_is_read_from_a_cell_that_python_would_refuse(nb, course):
    cell(nb, "setup")["source"] = "lk.setup(name=“张三”，number=00123, group='2')"
    student = read_work(nb, course).student
    assert (student.name, student.number, student.group) == ("张三", "00123", "2")


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
)
KEYS = st.sampled_from(["id", "cell_type", "source", "metadata", "outputs", "attachments"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(KEYS, JSON))
def test_nonsense_in_one_cell_spares_the_answers(nb, course, nonsense):
    cells = [nb["cells"][0] | nonsense, *nb["cells"][1:]]
    assert answers(nb | {"cells": cells}, course) == BOTH


def test_a_file_that_is_cut_off_is_named(nb, tmp_path):
    (path := tmp_path / "half.ipynb").write_text(json.dumps(nb)[:500], encoding="utf-8")
    with pytest.raises(LabError, match=r"half\.ipynb"):
        read_work(path)
