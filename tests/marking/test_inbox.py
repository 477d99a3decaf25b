"""Finding each student's work, and saying what is wrong with the rest."""

import copy
import io
import json
import os
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labkit.cli import main
from labkit.handout.folder import init
from labkit.marking import inbox
from labkit.marking.grade import grade
from labkit.messages import LabError

NOTEBOOK = "08_lab_report.ipynb"


def reasons(office, kind):
    return "\n".join(reason for found, _, reason in office.problems() if found == kind)


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", None])
def test_a_zip_of_zips_is_read_whatever_its_names_are_encoded_in(office, report, encoding):
    work = report("李四", "0002")
    own = {
        f"实验/{NOTEBOOK}": work,
        f"实验/.ipynb_checkpoints/{NOTEBOOK}": work,
        "图 2034.png": b"",
    }
    export = {
        "2026级1班/0002-李四.zip": office.zipped(own, encoding),
        "2026级1班/0001-Student A.zip": office.zipped({NOTEBOOK: report()}),
        "__MACOSX/2026级1班/._0002-李四.zip": b"\0\5",
    }
    office.put("export.zip", office.zipped(export, encoding))
    grade(office.inbox / "export.zip", office.out)
    assert office.rows()["0002"]["File"] == f"export.zip/2026级1班/0002-李四.zip/实验/{NOTEBOOK}"
    assert list(office.rows()) == ["0001", "0002"]
    assert office.problems() == []


def test_the_command_marks_a_finished_report_in_chinese(office, handed_in, capsys):
    office.put(handed_in.name, handed_in.read_bytes())
    assert main(["grade", str(office.inbox), "-o", str(office.out), "--lang", "zh"]) == 0
    row = office.rows()["00123"]
    assert (row["姓名"], row["实验记录"], row["待核实事项"]) == ("张三", 100, None)
    assert office.problems() == []
    assert "成绩册" in capsys.readouterr().out


def test_each_bad_file_is_listed_with_its_reason_and_the_rest_are_marked(office, report, tmp_path):
    good = report()
    deep = office.zipped({NOTEBOOK: good})
    for _ in range(inbox.MAX_DEPTH):
        deep = office.zipped({"again.zip": deep})
    flooded = copy.deepcopy(good)
    output = next(
        o for c in flooded["cells"] for o in c.get("outputs", []) if "image/png" in o["data"]
    )
    output["metadata"]["labkit"]["entries"] *= 2001
    with zipfile.ZipFile(bzip := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr(NOTEBOOK, json.dumps(good))
    bad = {
        "1001-cut.ipynb": (json.dumps(good).encode()[:5000], "not a whole Jupyter notebook"),
        "1002-word.docx": (office.zipped({"word/document.xml": b""}), "Only .ipynb"),
        "1003-renamed.ipynb": (office.zipped({"word/document.xml": b""}), "not a whole"),
        "1004-word.zip": (office.zipped({"report.docx": b""}), "Only .ipynb"),
        "1005-up.zip": (office.zipped({f"../../{NOTEBOOK}": good}), "outside the zip"),
        "1006-up.zip": (office.zipped({f"..\\{NOTEBOOK}": good}), "outside the zip"),
        "1007-cut.zip": (office.zipped({NOTEBOOK: good})[:900], "cannot be read"),
        "1008-deep.zip": (deep, "nested more than 4"),
        "1009-big.zip": (office.zipped({NOTEBOOK: bytes(51 * 10**6)}), "larger than 50 MB"),
        "1010-many.zip": (office.zipped({f"{n}.ipynb": b"1" for n in range(2000)}), "too many"),
        "1011-empty.zip": (office.zipped({}), "empty"),
        "1012-nested.ipynb": (b"[" * 100_000, "not a whole"),
        "1013-cells.ipynb": (good | {"cells": [{}] * 1001}, "more than 1,000 cells"),
        "1014-records.ipynb": (flooded, "2,000 records"),
        "1015-bzip.zip": (bzip.getvalue(), "unusual compression"),
    }
    for name, (content, _) in bad.items():
        office.put(name, content)
    office.put("0001-Student A.ipynb", good)
    office.grade()
    listed = {number: why for kind, number, why in office.problems() if kind == "unreadable"}
    for name, (_, reason) in bad.items():
        assert listed[name[:4]].startswith(name) and reason in listed[name[:4]]
    assert office.rows()["0001"]["Experiments"] == 6.2  # 1 of 16
    assert not list(tmp_path.parent.glob(NOTEBOOK)) and not list(tmp_path.rglob(NOTEBOOK))


def test_a_bomb_within_the_classs_zip_costs_only_its_sender(office, report, monkeypatch):
    monkeypatch.setattr(inbox, "MAX_INNER", 3 * 10**6)
    layer = office.zipped({f"{n}.ipynb": bytes(10**6) for n in range(2)})
    export = {
        "0009-bomb.zip": office.zipped({f"{n}.zip": layer for n in range(8)}),
        "0001-Student A.zip": office.zipped({NOTEBOOK: report()}),
    }
    office.put("export.zip", office.zipped(export))
    unpacked = [len(item.content or b"") for item in inbox.items(office.inbox)]
    assert sum(unpacked[:-1]) <= 3 * 10**6 and unpacked[-1]


@given(st.data())
def test_a_damaged_zip_raises_nothing(tmp_path_factory, data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("张三/a.ipynb"), "{}" * 20, zipfile.ZIP_DEFLATED)
    content = bytearray(buffer.getvalue())
    for _ in range(3):
        content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    path = tmp_path_factory.getbasetemp() / "damaged.zip"
    path.write_bytes(content)
    assert list(inbox.items(path))


def test_the_roster_names_who_is_missing_and_who_is_a_stranger(office, report, tmp_path):
    roster = tmp_path / "roster.csv"
    roster.write_text("Class 1\nStudent number,Name\n3,Student C\n1,Student A\n", encoding="utf-8")
    office.put("a.ipynb", report())
    office.put("b.ipynb", report("李四", "0002"))
    office.grade(roster=roster)
    found = [(number, row["Submission"]) for number, row in office.rows().items()]
    assert found == [("3", "missing"), ("0001", "handed in"), ("0002", "not on the roster")]


def test_of_two_copies_the_newer_counts_unless_it_is_untouched(office, report):
    blank = report()
    for cell in blank["cells"]:
        cell.update({"outputs": []} if "outputs" in cell else {})
        cell.update({"source": ""} if cell["id"].endswith("answer") else {})
    for day, work in [(2, report(answer="Second")), (1, report()), (3, blank)]:
        content = office.zipped({NOTEBOOK: work}, date=(2026, 12, day, 9, 0, 0))
        office.put(f"0001-Student A ({9 - day}).zip", content)
    office.grade()
    assert office.rows()["0001"]["File"].startswith("0001-Student A (7).zip")
    assert reasons(office, "duplicate").count("The one that counts is 0001-Student A (7)") == 2


def test_a_copy_under_another_students_name_does_not_displace_the_original(office, report):
    office.put("0001-Student A.ipynb", report())
    office.put("0002-李四.ipynb", report())
    office.grade()
    rows = office.rows()
    assert (rows["0001"]["File"], rows["0002"]["Name"]) == ("0001-Student A.ipynb", "李四")
    assert "disagrees with the cover, which says 0001 Student A" in reasons(
        office, "check the cover"
    )


@pytest.mark.parametrize(
    ("file", "disagrees"),
    [
        ("0001_student_a_lab report (2).ipynb", False),
        ("0001-实验报告.ipynb", False),
        ("report 20261201.ipynb", False),
        ("Student A_7654321_assignsubmission_file_/mine.ipynb", False),
        ("0007-Student A.ipynb", True),
        ("0001-王五.ipynb", True),
        ("李四.ipynb", True),
    ],
)
def test_only_another_number_or_name_disagrees_with_the_cover(office, report, file, disagrees):
    office.put(file, report())
    office.put("b.ipynb", report("李四", "0002"))
    office.grade()
    assert [problem[:2] for problem in office.problems()] == [
        ("check the cover", "0001")
    ] * disagrees


def test_a_whole_folder_with_its_untouched_lessons_is_one_submission(office, report, tmp_path):
    init(tmp_path / "own", "en")
    files = {
        path.name: path.read_bytes() for path in (tmp_path / "own").glob("*.*") if path.is_file()
    }
    office.put(
        "mine.zip", office.zipped(files | {NOTEBOOK: report(), "Untitled.ipynb": {"cells": []}})
    )
    office.grade()
    assert list(office.rows()) == ["0001"] and office.problems() == []


def test_two_students_who_typed_one_number_both_keep_a_row(office, report):
    office.put("0001-Student A.ipynb", report())
    office.grade()
    office.put("0001-李四.ipynb", report("李四", "0001"))
    os.utime(office.inbox / "0001-李四.ipynb", (10**9, 10**9))
    office.grade()
    assert {n: row["Name"] for n, row in office.rows().items()} == {
        "0001": "Student A",
        "0001 (李四)": "李四",
    }


def test_a_blank_cover_is_placed_by_the_files_name_or_keeps_a_row_of_its_own(office, report):
    office.put(f"0007-王五/{NOTEBOOK}", report("", ""))
    office.put("mine.ipynb", report("", "", "Another."))
    office.grade()
    assert list(office.rows()) == ["(mine.ipynb)", "0007"]
    assert reasons(office, "check the cover").count("no student number") == 2


@pytest.mark.parametrize("mishap", ["copied", "deleted", "reordered", "retyped", "stripped"])
def test_an_answer_and_its_record_survive_what_students_do_to_cells(office, report, mishap):
    work = report(answer="My own words.")
    cells = work["cells"]
    answer = next(cell for cell in cells if cell["id"] == "08-eta-answer")
    if mishap == "copied":
        cells += copy.deepcopy(cells)
    elif mishap == "deleted":
        cells[:] = [cell for cell in cells if not cell["id"].endswith("-question")]
    elif mishap == "reordered":
        cells.reverse()
    elif mishap == "retyped":
        answer.update(cell_type="code", outputs=[], execution_count=None)
    else:
        work["metadata"] = {}
        for cell in cells:
            cell["metadata"] = {}
            del cell["id"]
    office.put("a.ipynb", work)
    office.grade()
    assert office.rows()["0001"]["Experiments"] == 6.2
    pages = [p.read_text(encoding="utf-8") for p in office.out.glob("pages/question-*")]
    [page] = [page for page in pages if "My own words." in page]
    assert page.count("My own words.") == page.count("<img") == 1


def test_only_the_teachers_list_of_required_work_counts(office, report, tmp_path):
    rules = "[weights]\nexperiments = 1\n[notebooks.08_lab_report]\neta = %d\n"
    office.put("0001-Student A.zip", office.zipped({NOTEBOOK: report(), "required.toml": b"x"}))
    office.put("required.toml", (rules % 1).encode())
    office.grade()
    assert office.rows()["0001"]["Experiments"] == 6.2
    (office.out / "required.toml").write_text(rules % 2, encoding="utf-8")
    office.grade()
    assert office.rows()["0001"]["Total"] == 50
    (tmp_path / "course").mkdir()
    (tmp_path / "course" / "required.toml").write_text(rules % 4, encoding="utf-8")
    office.grade(course=tmp_path / "course")
    assert office.rows()["0001"]["Total"] == 25


def test_a_required_notebook_that_is_absent_is_named_and_the_other_is_marked(office, report):
    office.put("a.ipynb", report())
    office.out.mkdir()
    rules = "[weights]\nanswers = 1\n[notebooks.01_neuron]\n[notebooks.08_lab_report]\neta = 1\n"
    (office.out / "required.toml").write_text(rules, encoding="utf-8")
    office.grade()
    assert "01_neuron is not among" in reasons(office, "a notebook is missing")
    assert office.rows()["0001"]["Experiments"] == 100


def test_an_output_folder_among_the_submissions_is_not_marked(office, report):
    office.put("a.ipynb", report())
    office.out = office.inbox / "out"
    office.book = office.out / office.book.name
    office.grade()
    office.grade()
    assert office.problems() == []


def test_folders_that_cannot_work_are_refused(office, tmp_path):
    for arguments, words in [
        ((tmp_path / "typo", office.out), "does not exist"),
        ((office.inbox, office.inbox), "both the submissions and the output"),
        ((office.inbox, office.out, None, tmp_path), "inside the course folder"),
        ((office.inbox, office.out), "no files"),
    ]:
        with pytest.raises(LabError, match=words):
            grade(*arguments)
