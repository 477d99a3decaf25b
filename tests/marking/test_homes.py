"""Grading the students' own folders takes what each handed in, and nothing else."""

import sys

import pytest

from labkit.marking.collect import homes
from labkit.messages import text

NOTEBOOK = "08_lab_report.ipynb"
pytestmark = pytest.mark.usefixtures("pdfs")


@pytest.fixture
def seat_in(office, signed):
    """Makes a folder with a working copy and a backup, and the zip unless told otherwise."""

    def make(place, name, number, handed_in=True):
        office.put(f"{place}/.labkit/course/{NOTEBOOK}", signed("", ""))
        office.put(f"{place}/{NOTEBOOK}", signed(name, number, "Written afterwards. " * 50))
        office.put(f"{place}/before-update-2/{NOTEBOOK}", signed(name, number, "Earlier."))
        office.put(f"{place}/table1.csv", b"1,2,a")
        if handed_in:
            content = office.zipped({NOTEBOOK: signed(name, number)})
            office.put(f"{place}/{number}-{name}.zip", content)
            office.put(f"{place}/{number}-{name}.pdf", b"%PDF")

    return make


@pytest.fixture
def home(office, seat_in):
    def make(user, name, number, handed_in=True):
        office.put(f"{user}/.profile", b"")
        office.put(f"{user}/private/notes.docx", b"")
        seat_in(f"{user}/labkit-work", name, number, handed_in)
        return office.inbox / user / "labkit-work"

    return make


def files(office):
    return {number: row["File"] for number, row in office.rows().items()}


def test_of_a_home_only_the_zip_under_the_present_cover_counts(office, home, signed):
    home("a", "Student A", "0001")
    home("b", "李四", "0002")
    office.put("b/labkit-work/0020-李四.zip", office.zipped({NOTEBOOK: signed("李四", "0020")}))
    office.put("b/labkit-work/data.zip", office.zipped({"iris.csv": b""}))
    office.put("teacher/.bashrc", b"")
    office.put(f"teacher/trial/{NOTEBOOK}", signed("Teacher", "0009"))
    office.put(f"teacher/labkit-work/{NOTEBOOK}", signed("", ""))
    office.grade()
    assert office.problems() == []
    assert files(office) == {
        "0001": f"a/labkit-work/0001-Student A.zip/{NOTEBOOK}",
        "0002": f"b/labkit-work/0002-李四.zip/{NOTEBOOK}",
    }


def test_a_zip_counts_though_its_notebook_was_deleted_but_a_packed_course_does_not(office, home):
    (home("a", "Student A", "0001") / NOTEBOOK).unlink()
    office.put("a/labkit-work/course.zip", office.zipped({NOTEBOOK: b"", ".labkit/course/x": b""}))
    office.grade()
    assert list(files(office)) == ["0001"] and office.problems() == []


def test_work_that_was_not_handed_in_is_named_and_counts_once_it_is(office, home):
    home("a", "Student A", "0001")
    home("b", "李四", "0002", handed_in=False)
    office.grade()
    [(kind, number, reason)] = office.problems()
    assert (kind, number) == (text("grading.kind_missing"), "0002")
    assert text("grading.only_begun") in reason
    assert not files(office)["0002"]
    home("b", "李四", "0002")
    office.grade()
    assert office.problems() == [] and files(office)["0002"]


def test_a_login_raises_a_doubt_only_if_it_holds_another_students_number(office, home):
    home("s2026001", "Student A", "2026001")
    home("ab12345", "李四", "2026002")
    home("s2026004", "王五", "2026003")
    names = ["Student A", "李四", "王五", "赵六"]
    office.grade(roster=office.roster(*(f"202600{n},{who}" for n, who in enumerate(names, 1))))
    doubts = [reason for kind, _, reason in office.problems() if kind == text("grading.kind_doubt")]
    assert [reason.partition("/")[0] for reason in doubts] == ["s2026004"]


def test_a_home_that_is_shut_is_named(office, home, monkeypatch):
    home("a", "Student A", "0001")
    home("b", "李四", "0002")
    monkeypatch.setattr(homes, "is_readable", lambda folder: folder.name != "b")  # root reads all
    office.grade()
    [(_, _, reason)] = office.problems()
    assert reason.startswith("b") and text("grading.closed_folder") in reason


@pytest.mark.skipif(sys.platform == "win32", reason="Only an administrator makes links there")
def test_a_link_to_a_classmates_zip_is_not_followed(office, home):
    theirs = home("a", "Student A", "0001") / "0001-Student A.zip"
    (home("b", "李四", "0002", handed_in=False) / "0002-李四.zip").symlink_to(theirs)
    office.grade()
    [(kind, number, _)] = office.problems()
    assert (kind, number) == (text("grading.kind_missing"), "0002")


def test_a_copied_folder_gives_its_zip_or_else_its_notebook_and_never_a_backup(office, seat_in):
    seat_in("seat 1", "Student A", "0001")
    seat_in("seat 2", "李四", "0002", handed_in=False)
    office.grade()
    assert office.problems() == []
    assert files(office) == {
        "0001": f"seat 1/0001-Student A.zip/{NOTEBOOK}",
        "0002": f"seat 2/{NOTEBOOK}",
    }
