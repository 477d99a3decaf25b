import json
import re

import pytest

from labkit.files import bundled
from labkit.messages import LabError
from labkit.notebook.work.reading import read_work
from labkit.notebook.work.required import DEFAULT, missing, read_required, required_in

SMALL = "[weights]\nanswers = 1\n[notebooks.08_lab_report]\neta = 3\n"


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
        ("eta = 3", "eta = 1.5", "eta is 1.5"),
        ("eta = 3", "eta = -1", "eta is -1"),
        ("eta = 3", "eta = true", "eta is True"),
        ("08_lab_report", "08_report", "'08_report'.*08_lab_report"),
        ("answers = 1", "answers = '1'", "answers is '1'"),
        ("answers = 1", "answers = nan", "answers is nan"),
        ("answers = 1", "answers = 0", "not all 0"),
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
    with pytest.raises(LabError, match="choosing UTF-8"):
        read_required(tmp_path / DEFAULT.name)


def test_a_blank_report_lacks_its_cover_and_every_record_and_answer_in_order(blank):
    work = read_work(blank)
    lines = missing(work, read_required())
    assert len(lines) == 5 + len(work.panels) + len(work.questions)
    assert re.findall(r'(\w+)=""', str(lines)) == ["name", "number", "department", "group", "date"]
    assert lines[5].startswith("4.1.1 ") and "“task1” has 0 of 1" in lines[5]
    assert lines[6].startswith("4.1.1 ") and "Question 1 " in lines[6]


def test_a_finished_report_lacks_nothing_until_the_teacher_asks_for_more(finished):
    assert missing(read_work(finished), read_required()) == []
    (finished.parent / DEFAULT.name).write_text(SMALL, encoding="utf-8")
    [line] = missing(read_work(finished), required_in(finished.parent))
    assert "“eta” has 2 of 3" in line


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


def test_a_lesson_that_is_not_required_asks_for_one_record_of_each_panel():
    work = read_work(bundled("notebooks") / "en" / "02_hebb.ipynb")
    named = re.findall(r"“(\w+)” has 0 of 1", str(missing(work, read_required())))
    assert named == list(work.panels) != []
