"""A marks folder is copied to another computer, marked there, and imported."""

import shutil
from pathlib import Path

import pytest
from data_files import refused
from wording import saying

from labkit.cli import main
from labkit.marking.collect import notebook_store, pinning
from labkit.marking.importing.changes import conflicts
from labkit.messages import LabError, speaking, text

Q, OTHER = "08-step-size", "q:08-stopping"


@pytest.fixture
def teacher(office, report, pdfs):
    office.put("a.ipynb", report())
    office.put("b.ipynb", report("李四", "0002"))
    roster = office.inbox.with_name("roster.csv")
    roster.write_text("学号,姓名,班级\n0001,Student A,一班\n0002,李四,二班", encoding="utf-8")
    office.grade(roster=roster)
    return office


@pytest.fixture
def assistant(teacher, tmp_path):
    (tmp_path / "assistant").mkdir()
    copy = type(teacher)(tmp_path / "assistant")
    shutil.copytree(teacher.out, copy.out)
    return copy


def test_a_copy_works_without_the_submissions_and_the_roster_in_either_language(teacher, assistant):
    shutil.rmtree(teacher.inbox)
    teacher.inbox.with_name("roster.csv").unlink()
    assert main(["grade", "-o", str(assistant.out), "--lang", "zh"]) == 0
    rows = assistant.rows().values()
    assert [(row["班级"], row["实验记录"], row["提交情况"]) for row in rows] == [
        ("一班", 4.3, "已提交"),
        ("二班", 4.3, "已提交"),
    ]
    assert "It falls." in assistant.page().show()


def emptied(folder):
    """As a program leaves it that has copied the folders, and not yet their files."""
    for path in filter(Path.is_file, list(folder.rglob("*"))):
        path.unlink()


def test_a_copy_that_has_lost_its_roster_names_the_file_that_it_needs(teacher, assistant):
    roster = teacher.inbox.with_name("roster.csv")
    roster.unlink()
    emptied(assistant.out / pinning.PINNED_ROSTER)
    with refused("grading.moved_path", path=roster):
        assistant.page()


def test_a_copy_that_has_lost_labkits_course_takes_the_same_edition_again(teacher, assistant):
    emptied(assistant.out / pinning.PINNED_COURSE)
    assert "It falls." in assistant.page().show()
    assert assistant.rows() == teacher.rows()


def test_the_class_filters_the_page(assistant):
    page = assistant.page()
    page.do("show", what="group", value="二班")
    assert text("marking.progress", done=0, count=8) in page.show("class")
    assert "Student A" not in page.show("class")
    assert [student.name for student in page.cohort.unmarked(OTHER)] == ["李四"]
    assert "Student A" in page.show()  # Undo may lead there


def test_the_cover_gives_the_class_if_the_roster_does_not(office, report, pdfs):
    work = report()
    setup = next(cell for cell in work["cells"] if cell["id"] == "08-setup")
    setup["source"] = "".join(setup["source"]).replace('group=""', 'group="自241"')
    office.put("a.ipynb", work)
    office.grade()
    assert office.rows()["0001"]["Class"] == "自241"


def test_marks_comments_and_rubrics_come_in_and_one_undo_takes_them_back(teacher, assistant):
    ours, theirs = teacher.page(), assistant.page("Assistant")
    ours.do("comment", was="", value="Mine")
    ours.edit(_0_words="Reworded")
    theirs.edit(new_points="-1", new_words="Axes")
    theirs.do("all")
    theirs.do("tick", item="new", value="on")
    theirs.do("show", what="group", value="二班")
    assistant.mark("0002", 6)  # typed in their gradebook, and not imported there
    said = teacher.take(assistant.out)
    assert "Question 2: – → 9 [1+2+3+4] (Assistant)" in said
    assert not saying("grading.conflict").search(said)
    page = teacher.page()
    assert all(
        words in page.show()
        for words in ("Mine", "Reworded", "Axes", text("marking.by", who="Assistant"))
    )
    assert (page.value(), page.value("0002"), page.cohort.group) == (9, 6, "")
    assert saying("grading.nothing_new").search(teacher.take(assistant.out / "ledger.db"))
    page.do("undo")
    assert (page.value(), page.value("0002")) == (None, None) and "Axes" not in page.show()
    assert "→ 9" in teacher.take(assistant.out)


def test_a_second_import_takes_only_what_has_changed_since_the_first(teacher, assistant):
    theirs = assistant.page("Assistant")
    theirs.mark_all("0001", 5)
    teacher.take(assistant.out)
    teacher.page().do("direct", value="9")
    theirs.do("direct", column=OTHER, value="7")
    teacher.take(assistant.out)
    page = teacher.page()
    assert (page.value(), page.value(column=OTHER), page.doubts()) == (9, 7, {})


@pytest.mark.parametrize(("choice", "mark"), [("ours", 4), ("theirs", 1)])
def test_an_item_that_both_changed_holds_those_who_have_it(teacher, assistant, choice, mark):
    ours = teacher.page()
    ours.do("tick", item="1", value="on")
    ours.do("tick", "0002", item="0", value="on")
    ours.edit(_1_points="4")
    assistant.page().edit(_1_points="1")
    rubric = text("grading.change_rubric", question=text("grading.question", number=2))
    rubric = text("grading.change_moves", rubric=rubric, count=1)
    said = teacher.take(assistant.out)
    assert saying("grading.conflict", what=rubric).search(said) and "+4" in said
    assert not ours.doubts("0002")
    ours.settle("0001", "conflict", "resolve", choice)
    assert (ours.value(), ours.doubts()) == (mark, {})


@pytest.mark.parametrize(("edit", "mark"), [({"_0_points": "1"}, 7), ({"_0_deleted": "on"}, 6)])
def test_a_rubric_change_that_would_move_our_marks_waits_and_says_how_many(
    teacher, assistant, edit, mark
):
    ours = teacher.page()
    for number in "0001", "0002":
        ours.do("all", number)
    assistant.page("Assistant").edit(_1_words="Reworded", **edit)
    assert saying("grading.change_moves", count=2).search(teacher.take(assistant.out))
    assert ours.doubts().keys() == {"conflict"} and ours.value() == 10
    assert "Reworded" in ours.show()
    ours.settle("0001", "conflict", "resolve", "theirs")
    assert (ours.value(), ours.value("0002")) == (mark, mark)


def test_the_points_of_one_rubric_wait_together(teacher, assistant):
    ours, theirs = teacher.page(), assistant.page("Assistant")
    ours.do("tick", item="0", value="on")
    theirs.edit(_0_points="6", _1_points="1")
    theirs.do("all", "0002")
    teacher.take(assistant.out)
    assert ours.doubts("0002").keys() == {"conflict"} and ours.value("0002") == 10


def test_marks_that_were_given_out_of_other_points_are_a_doubt(teacher, assistant):
    assistant.page("Assistant").do("all")
    rules = (teacher.out / pinning.PINNED_COURSE / pinning.LABKITS_LIST).read_text(encoding="utf-8")
    (teacher.out / "required.toml").write_text(f"{rules}\n[points]\n{Q} = 20", encoding="utf-8")
    teacher.take(assistant.out)
    assert saying("grading.other_full", were=10, full=20).search(
        teacher.rows()["0001"]["To settle"]
    )


def test_two_assistants_of_one_login_and_two_languages_come_in_side_by_side(teacher, assistant):
    second = shutil.copytree(teacher.out, teacher.out.with_name("second"))
    teacher.page().do("direct", column=OTHER, value="8")
    for folder, lang, number in (assistant.out, "en", "0001"), (second, "zh", "0002"):
        with speaking(lang):
            theirs = type(teacher.page())(folder, "Administrator")
            theirs.do("all", number)
            theirs.do("comment", number, was="", value=lang)
            theirs.do("reuse", number)
            theirs.do("direct", column=OTHER, value=number)
        teacher.take(folder)
    page = teacher.page()
    assert [change.value for change in conflicts(page.cohort.ledger).values()] == [[[], 1], [[], 2]]
    assert (page.value(), page.value("0002")) == (10, 10)


def test_an_import_can_be_undone_under_another_name(teacher, assistant):
    teacher.page().do("direct", value="7")
    assistant.page("Assistant").do("all", "0002")
    teacher.take(assistant.out)
    page = teacher.page("login")
    page.do("undo")
    assert (page.value(), page.value("0002")) == (7, None)


def test_a_mark_from_an_item_that_we_deleted_is_offered_as_its_points(teacher, assistant):
    ours = teacher.page()
    ours.edit(_2_deleted="on")
    assistant.page("Assistant").do("tick", item="2", value="on")
    assert saying("grading.conflict", ours="–", theirs="3").search(teacher.take(assistant.out))
    ours.settle("0001", "conflict", "resolve", "theirs")
    assert ours.value() == 3


def test_an_assistants_undo_stops_at_the_teachers_steps(teacher, assistant):
    teacher.page().do("direct", value="7")
    shutil.copytree(teacher.out, assistant.out, dirs_exist_ok=True)
    theirs = assistant.page("Assistant")
    theirs.do("all", "0002")
    theirs.do("undo")
    with refused("marking.nothing_to_undo"):
        theirs.do("undo")
    assert (theirs.value(), theirs.value("0002")) == (7, None)


def test_a_mark_that_was_removed_in_the_copy_stays_until_the_teacher_agrees(teacher, assistant):
    ours = teacher.page()
    ours.do("direct", value="7")
    shutil.copytree(teacher.out, assistant.out, dirs_exist_ok=True)
    assistant.page().do("undo")  # under the teacher's own name, as when two logins are alike
    teacher.take(assistant.out)
    assert ours.doubts().keys() == {"conflict"} and ours.value() == 7


@pytest.mark.parametrize(("corrected", "offered"), [("8", []), ("5", [5])])
def test_a_corrected_mark_takes_the_place_of_its_conflict(teacher, assistant, corrected, offered):
    ours, theirs = teacher.page(), assistant.page("Assistant")
    ours.do("direct", value="8")
    for mark in "2", corrected:
        theirs.do("direct", value=mark)
        teacher.take(assistant.out)
    waiting = conflicts(teacher.page().cohort.ledger).values()
    assert [change.value for change in waiting] == [[[], mark] for mark in offered]


def test_another_language_or_another_way_to_the_same_mark_is_no_conflict(teacher, assistant):
    ours = teacher.page()
    ours.do("all")
    with speaking("zh"):
        theirs = assistant.page("Assistant")
        theirs.do("direct", value="10")
        theirs.do("all", "0002")
    teacher.take(assistant.out)
    assert not conflicts(teacher.page().cohort.ledger)
    assert (ours.doubts(), ours.value(), ours.value("0002")) == ({}, 10, 10)


def test_a_doubt_in_another_class_is_not_hidden_by_the_filter(teacher):
    page = teacher.page()
    page.do("comment", column="recheck", was="", value="Ask")
    page.do("show", what="group", value="二班")
    assert text("marking.other_classes", count=1) in page.show("settle")
    assert text("marking.settled") not in page.show("settle")


def test_a_decision_comes_in_and_a_mark_for_a_replaced_answer_does_not_count(
    teacher, assistant, report
):
    theirs = assistant.page()
    theirs.mark_all("0001", 5)
    theirs.decide("give", "b.ipynb", "")
    teacher.put("a.ipynb", report(answer="Second"))
    said = teacher.take(assistant.out)
    assert text("grading.in_other_copy", what="Question 2") in said
    assert text("grading.in_other_copy", what="Question 3") not in said
    first, second = teacher.rows().values()
    assert (first[Q], first["08-stopping"]) == (None, 5)
    assert second["Submission"] == text("grading.kind_missing")


def test_what_is_no_source_is_refused(teacher):
    with pytest.raises(LabError) as refusal:
        teacher.take(teacher.inbox)
    assert refusal.value.key == "grading.no_source"
    with pytest.raises(LabError) as refusal:
        teacher.take(teacher.inbox.with_name("roster.csv"))
    assert refusal.value.key == "grading.bad_book"
    for name in "marks.zip", "ledger (1).db":
        with refused("grading.no_source"):
            teacher.take(Path(shutil.copy(teacher.out / "ledger.db", teacher.out.with_name(name))))


def test_another_labkit_changes_no_mark(teacher, tmp_path, monkeypatch):
    teacher.mark("0001", 8)
    teacher.grade()
    other = shutil.copytree(pinning.LABKITS_COURSE, tmp_path / "other labkit")
    rules = other / "required.toml"
    rules.write_text("[weights]\nanswers = 1\n[notebooks.01_neuron]\n", encoding="utf-8")
    monkeypatch.setattr(pinning, "LABKITS_COURSE", other)
    teacher.grade()
    assert teacher.rows()["0001"]["Total"] == 33.7


def test_a_bad_roster_is_refused_before_any_submission_is_read(teacher, monkeypatch):
    monkeypatch.delattr(notebook_store, "files_in")
    with pytest.raises(LabError) as refusal:
        teacher.grade(roster=teacher.roster("0001,Student A", "0001,李四"))
    assert refusal.value.key == "grading.roster_twice"
