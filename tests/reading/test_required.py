import json

import pytest
from releases import unpacked
from wording import saying

from labkit.files import bundled
from labkit.messages import LabError, text
from labkit.reading.required_file import DEFAULT, read_required, required_for, required_in
from labkit.reading.tasks import missing, optional_left
from labkit.reading.work import read_work

SMALL = "[weights]\nanswers = 1\n[notebooks.08_lab_report]\neta = 3\n"
RELEASED = unpacked("work-0.1.0")
LESSON = bundled("notebooks") / "en" / "05_backprop.ipynb"


@pytest.fixture
def blank():
    return json.loads((bundled("notebooks") / "en" / "08_lab_report.ipynb").read_bytes())


def test_by_default_every_panel_of_the_report_and_nothing_else_is_required(blank):
    notebooks = read_required().notebooks
    assert list(notebooks) == ["08_lab_report"]
    assert list(notebooks["08_lab_report"]) == list(read_work(blank).panels)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_folders_own_file_wins_with_or_without_notepads_byte_order_mark(tmp_path, encoding):
    (tmp_path / DEFAULT.name).write_text("# 必交内容\n" + SMALL, encoding=encoding, newline="\r\n")
    required = required_in(tmp_path)
    assert required.notebooks == {"08_lab_report": {"eta": 3}}
    assert required.weights == {"experiments": 0, "exercises": 0, "answers": 1}


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("eta = 3", "eta ＝ 3", "line 4"),
        ("eta = 3", "etta = 3", "'etta'.*eta-sweep"),
        ("eta = 3", "eta = 1.5", saying("requirements.file_count", name="eta", value=1.5)),
        ("eta = 3", "eta = -1", saying("requirements.file_count", name="eta", value=-1)),
        ("eta = 3", "eta = true", saying("requirements.file_count", name="eta", value=True)),
        ("eta = 3", "eta = { record = 3 }", "'record'.*records"),
        (
            "eta = 3",
            "eta = { records = '3' }",
            saying("requirements.file_count", name="eta", value="3"),
        ),
        ("eta = 3", "eta = { vary = 'lr' }", "'lr'.*eta"),
        ("eta = 3", "eta = { prescribed = 1 }", "eta.prescribed is 1.*true"),
        ("eta = 3", "eta = { settings = 'batch' }", "eta.settings is 'batch'.*mode"),
        ("eta = 3", "eta = { settings = { alpha = 2 } }", "at eta: alpha is 2"),
        ("eta = 3", "eta = { same_start = 'task' }", "'task'.*task1"),
        (
            "[weights]",
            "edition = 'two'\n[weights]",
            saying("requirements.file_value", name="edition", value="two"),
        ),
        ("08_lab_report", "08_report", "'08_report'.*08_lab_report"),
        (
            "answers = 1",
            "answers = '1'",
            saying("requirements.file_weight", name="answers", value="1"),
        ),
        (
            "answers = 1",
            "answers = nan",
            saying("requirements.file_weight", name="answers", value=float("nan")),
        ),
        ("answers = 1", "answers = 0", saying("requirements.file_weight", value=0)),
        ("answers", "answer", "'answer'.*answers"),
        ("[weights]\nanswers = 1", "", r"\[weights\]"),
        ("[notebooks.08_lab_report]\neta = 3", "", r"\[notebooks.08_lab_report\]"),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, old, new, named):
    (tmp_path / DEFAULT.name).write_text(SMALL.replace(old, new), encoding="utf-8")
    with pytest.raises(LabError, match=named):
        read_required(tmp_path / DEFAULT.name)


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_a_file_that_is_not_utf8_is_refused_with_the_remedy(tmp_path, encoding):
    (tmp_path / DEFAULT.name).write_text("# 必交内容\n" + SMALL, encoding=encoding)
    with pytest.raises(LabError, match="UTF-8") as raised:
        read_required(tmp_path / DEFAULT.name)
    assert raised.value.key == "requirements.file_encoding"


def test_a_blank_report_lacks_its_cover_and_every_exercise_record_and_answer_in_order(blank):
    work = read_work(blank)
    cover, *tasks = missing(work, read_required())
    assert cover.cell == "08-setup"
    assert all(field in cover.what for field in ("Name", "number", "Department", "Class", "Date"))
    assert len(tasks) == 6 + len(work.panels) + 8
    places = [cell["id"] for cell in blank["cells"]]
    assert sorted(tasks, key=lambda task: places.index(task.cell)) == tasks
    assert tasks[0].what == text("requirements.exercise_undone", name="forward_pass")
    no_record = text("requirements.records", count=0, least=1)
    assert tasks[8].cell == "08-task1-two"
    assert tasks[8].what == text("requirements.in_panel", place=2, what=no_record)
    assert tasks[8].section == "4.2 Task 1: classification by per-sample BP"
    assert tasks[9].what == text("requirements.unanswered", number=1)


def test_a_first_edition_report_is_complete_under_its_own_list_and_under_todays():
    work = read_work(RELEASED / "zh" / "08_lab_report.ipynb")
    assert missing(work, read_required(RELEASED / "course" / DEFAULT.name)) == []
    assert missing(work, read_required()) == []


def test_a_plain_number_counts_records_of_any_kind(tmp_path):
    work = read_work(RELEASED / "zh" / "08_lab_report.ipynb")  # it has 3 of eta and 1 of alpha
    (tmp_path / DEFAULT.name).write_text(SMALL + "alpha = 2", encoding="utf-8")
    [task] = missing(work, required_in(tmp_path))
    assert task.cell == "08-alpha"
    assert text("requirements.records", count=1, least=2) in task.what


def test_the_upload_panel_may_be_required(tmp_path):
    content = SMALL + "[notebooks.07_generalisation]\nown-data = 1"
    (tmp_path / DEFAULT.name).write_text(content, encoding="utf-8")
    assert required_in(tmp_path).notebooks["07_generalisation"] == {"own-data": 1}


def test_a_panels_lines_follow_an_edit_of_the_file(tmp_path):
    def lines(panel):
        return required_for(tmp_path, 2).standing("08_lab_report", panel, []).lines

    eta = text("settings.eta")
    assert lines("eta") == [text("requirements.values", factor=eta, count=0, least=3)]
    (tmp_path / DEFAULT.name).write_text(SMALL, encoding="utf-8")
    assert (lines("eta"), lines("alpha")) == ([text("requirements.records", count=0, least=3)], [])


def test_a_teachers_own_lesson_beside_a_journal_may_be_required(blank, tmp_path):
    blank["metadata"]["labkit"]["lesson"] = "09_extra"
    (tmp_path / "09_extra.ipynb").write_text(json.dumps(blank), encoding="utf-8")
    (tmp_path / ".labkit" / "09_extra.ipynb").mkdir(parents=True)
    (tmp_path / DEFAULT.name).write_text(SMALL.replace("08_lab_report", "09_extra"), "utf-8")
    assert required_in(tmp_path).notebooks == {"09_extra": {"eta": 3}}


def test_a_panel_that_the_student_deleted_is_still_required(blank, tmp_path):
    blank["cells"] = [cell for cell in blank["cells"] if cell["id"] != "08-eta"]
    (tmp_path / "08_lab_report.ipynb").write_text(json.dumps(blank), encoding="utf-8")
    (tmp_path / DEFAULT.name).write_text(SMALL, encoding="utf-8")
    assert read_required(tmp_path / DEFAULT.name, tmp_path).notebooks["08_lab_report"] == {"eta": 3}


def test_a_lesson_asks_for_one_record_of_each_panel_that_is_not_optional():
    work, required = read_work(LESSON), read_required()
    panels = {cell.id: name for cell in work.cells for name in cell.panels}
    asked, spare = (
        [panels[task.cell] for task in tasks(work, required) if "0 of 1" in task.what]
        for tasks in (missing, optional_left)
    )
    assert set(spare) == work.optional_panels != set()
    assert set(asked) == work.panels.keys() - work.optional_panels != set()
    assert required.questions(work) == [q for q in work.questions if not q.optional]


@pytest.mark.parametrize("skip", [False, True])
def test_a_listed_lesson_is_required_whole_unless_its_optional_parts_are_skipped(tmp_path, skip):
    content = SMALL + "[notebooks.05_backprop]\n" + "skip_optional = true" * skip
    (tmp_path / DEFAULT.name).write_text(content, encoding="utf-8")
    work = read_work(LESSON)
    assert any(q.optional for q in required_in(tmp_path).questions(work)) != skip
