"""Whose each file is and which copy counts: decided by labkit only where nothing disagrees."""

import os

import pytest
from wording import saying

from labkit.marking.collect.inbox import Item
from labkit.marking.collect.ownership import File, Notebook, assign
from labkit.marking.collect.summary import Summary
from labkit.marking.ledger import Ledger
from labkit.messages import LabError, text

NOTEBOOK = "08_lab_report.ipynb"
Q = "08-step-size"
A, B, C = ("20240001", "张三"), ("20240002", "李四"), ("20240003", "Student C")
ROSTER = dict([A, B, C])
pytestmark = pytest.mark.usefixtures("pdfs")


@pytest.fixture
def owners(tmp_path):
    """Path → cover, or None for another file. Gives each file's number, with ? if in doubt."""

    def decide(covers, roster=None):
        files = [
            Notebook(item, id=path, summary=Summary("08", *cover, "")) if cover else File(item)
            for path, cover in covers.items()
            for item in [Item(tuple(path.split("/")))]
        ]
        assign(files, roster or {}, Ledger(tmp_path))
        return [file.owner.number + "?" * bool(file.owner.doubt) for file in files]

    return decide


@pytest.mark.parametrize("roster", [None, ROSTER])
class TestWithAndWithoutARoster:
    def test_a_classs_number_is_no_students(self, owners, roster):
        files = {
            f"自241班-实验一.zip/自241-20240001-张三.zip/{NOTEBOOK}": A,
            f"自241班-实验一.zip/自241-20240002-李四.zip/{NOTEBOOK}": B,
            "自241班-实验一.zip/自241-20240002-李四.zip/IMG_20240001.jpg": None,
            "自241班-实验一.zip/自241-20240003-Student C.zip/报告.rar": None,
        }
        assert owners(files, roster) == [A[0], B[0], B[0], C[0]]

    def test_each_notebook_in_a_groups_zip_is_its_own_authors(self, owners, roster):
        files = {f"20240001-张三.zip/{k}.ipynb": cover for k, cover in enumerate([C, A, B])}
        files |= {"20240001-张三.zip/2.pdf": None, "20240001-张三.zip/分工.docx": None}
        assert owners(files, roster) == [C[0], A[0], B[0], B[0], A[0]]

    def test_an_unsigned_notebook_in_a_groups_zip_is_not_simply_the_senders(self, owners, roster):
        files = {f"20240001-张三.zip/{k}.ipynb": cover for k, cover in enumerate([B, C, ("", "")])}
        assert owners(files | {"a.ipynb": A}, roster) == [B[0], C[0], f"{A[0]}?", A[0]]

    @pytest.mark.parametrize(
        "path",
        [
            "20240001_张三_lab report (2).ipynb",
            "20240001-实验报告.ipynb",
            "20240001张三最终版.ipynb",
            "20240001-感知器.ipynb",
            "report 20261201.ipynb",
            "2024级/自动化241/张三.ipynb",
            "三 张_3310450_assignsubmission_file_/mine.ipynb",
            "张三_33104501_assignsubmission_file/mine.ipynb",
        ],
    )
    def test_a_name_that_says_nothing_else_raises_no_doubt(self, owners, roster, path):
        assert owners({path: A, "b.ipynb": B}, roster) == [A[0], B[0]]

    @pytest.mark.parametrize(
        ("path", "suggested"),
        [
            ("20240007-张三.ipynb", A[0]),
            ("20240001-李四.ipynb", B[0]),
            ("20240003-Student C.ipynb", C[0]),
            (f"20240003.zip/20240001-张三.zip/{NOTEBOOK}", A[0]),
        ],
    )
    def test_another_number_or_name_than_the_covers_is_a_doubt(
        self, owners, roster, path, suggested
    ):
        first, second = owners({path: A, "b.ipynb": B}, roster)
        assert first.startswith(suggested) and first.endswith("?") and second == B[0]

    def test_a_blank_cover_is_placed_by_its_files_name_or_not_at_all(self, owners, roster):
        files = {f"20240002-李四/{NOTEBOOK}": ("", ""), "mine.ipynb": ("", ""), "a.ipynb": A}
        assert owners(files, roster) == [B[0], "(mine.ipynb)?", A[0]]


def test_moodles_number_is_no_student_number(owners):
    files = {"a.ipynb": A, "李四_33104502_assignsubmission_file_/report.pdf": None}
    assert owners(files, ROSTER) == [A[0], B[0]]
    assert owners(files) == [A[0], "(李四)"]


def test_a_classmates_number_on_the_cover_never_hides_the_classmates_work(owners):
    files = {"20240001-张三.ipynb": A, "20240001-李四.ipynb": (A[0], "李四")}
    assert owners(files, ROSTER) == [A[0], f"{B[0]}?"]
    assert owners(files) == [f"{A[0]}?", f"{A[0]} (李四)?"]


def test_the_roster_doubts_a_stranger_and_places_a_name(owners):
    files = {
        "a.ipynb": ("20249999", "王五"),
        "b.ipynb": ("", "李四"),
        "c.ipynb": (C[0], "C, Student"),
    }
    assert owners(files, ROSTER) == ["20249999?", B[0], C[0]]


def test_every_file_is_accounted_for_under_its_student(office, report):
    own = {NOTEBOOK: report(), "08_lab_report.pdf": b"", "图.png": b"", "分析.docx": b""}
    export = {
        "自241-0001-Student A.zip": office.zipped(own),
        "自241-0002-李四.pdf": b"",
        "自241-0003-王五.zip": office.zipped({"实验.rar": b""}),
        "notes.txt": b"",
    }
    office.put("自241班-实验一.zip", office.zipped(export, "gbk"))
    office.grade(roster=office.roster("1,Student A", "2,李四", "3,王五", "4,Student D"))
    unreadable, missing = text("grading.kind_unreadable"), text("grading.kind_missing")
    assert [(kind, number, why.split(":")[0][-6:]) for kind, number, why in office.problems()] == [
        (unreadable, "0001", "析.docx"),
        (unreadable, "0002", "李四.pdf"),
        (unreadable, "0003", "实验.rar"),
        (missing, "4", "dent D"),
        (unreadable, None, "es.txt"),
    ]
    assert "图.png" in office.page().show("student")


@pytest.fixture
def mistaken(office, signed):
    """李四 typed the number of Student A, who handed in nothing. It has been marked."""
    office.put("0001.ipynb", signed("Li Si", "0001", "Mine."))
    office.grade(roster=office.roster("0001,Student A", "0002,李四"))
    office.mark("0001", 8, "Good")
    assert saying("grading.to_settle").search(office.grade()) and not office.released()
    return office


def assert_is_li_sis(office, pdfs):
    rows = office.rows()
    assert list(rows) == ["0001", "0002"]
    assert [rows["0001"][key] for key in (Q, "Comment", "Experiments", "File")] == [None] * 4
    assert [rows["0002"][key] for key in (Q, "Comment", "Total")] == [8, "Good", 33.7]
    assert pdfs == [("0002", "33.7", "Good")] and office.released() == ["0002-李四.pdf"]


def test_marks_follow_work_that_is_given_to_another_student_in_the_page(mistaken, pdfs):
    mistaken.page().decide("give", "0001.ipynb", "2")
    mistaken.look()
    mistaken.grade()
    assert_is_li_sis(mistaken, pdfs)
    (mistaken.inbox / "0001.ipynb").rename(mistaken.inbox / "renamed.ipynb")
    mistaken.grade()
    assert_is_li_sis(mistaken, pdfs)


def test_a_number_that_is_changed_in_the_gradebook_holds_the_work_and_keeps_its_marks(mistaken):
    with mistaken.editing() as (_, cell):
        cell("0001", Q).value = 3
        cell("0001", "Student number").value = "0007"
    mistaken.grade()
    rows = mistaken.rows()
    assert list(rows) == ["0001", "0002"] and rows["0001"][Q] == 3
    assert rows["0001"]["Recheck"] == text("grading.renumbered", old="0001", new="0007")


def test_marks_follow_work_whose_cover_and_name_are_corrected(mistaken, signed, pdfs):
    (mistaken.inbox / "0001.ipynb").unlink()
    mistaken.put("0002.ipynb", signed("李四", "0002", "Mine."))
    mistaken.look()
    mistaken.grade()
    assert_is_li_sis(mistaken, pdfs)


def test_work_is_given_by_name_and_a_stranger_or_a_second_report_is_asked_about(mistaken, signed):
    mistaken.put("b.ipynb", signed("王五", "0003"))
    mistaken.grade(roster=mistaken.roster("0001,Student A", "0002,李四", "0003,王五"))
    page = mistaken.page()
    for typed, key in [
        ("0022", "marking.new_student"),
        ("Nobody", "marking.no_such_student"),
        ("0003 王五", "marking.has_report"),
    ]:
        with pytest.raises(LabError) as refusal:
            page.decide("give", "0001.ipynb", typed, sure=False)
        assert refusal.value.key == key
    assert refusal.value.values["file"] == "b.ipynb"  # the report that 王五 has already
    assert not page.cohort.ledger["owner"]
    page.decide("give", "0001.ipynb", "李四", sure=False)
    assert mistaken.rows()["0002"][Q] == 8


def test_a_row_of_its_own_keeps_its_marks_when_it_gets_a_number(office, report, signed):
    office.put("a.ipynb", report())
    office.grade()
    office.put("b.ipynb", signed("李四", "0001"))
    office.grade()
    office.mark("0001", 6)
    office.mark("0001 (李四)", 8)
    office.page().decide("give", "b.ipynb", "0002")
    office.look()
    office.grade()
    assert {n: row[Q] for n, row in office.rows().items()} == {"0001": 6, "0002": 8}
    assert office.released() == ["0001-Student A.pdf", "0002-李四.pdf"]


def test_sorting_the_numbers_alone_moves_no_mark_and_holds_both(office, report):
    office.put("a.ipynb", report())
    office.put("b.ipynb", report("李四", "0002"))
    office.grade()
    office.mark("0001", 6)
    office.mark("0002", 8)
    with office.editing() as (book, _):
        book.active["A2"], book.active["A3"] = "0002", "0001"
    office.grade()
    assert {n: row[Q] for n, row in office.rows().items()} == {"0001": 6, "0002": 8}
    assert not office.released()


def test_a_wrong_decision_can_be_undone_with_both_students_marks(office, report, signed):
    office.put("a.ipynb", report(answer=""))
    office.put("b.ipynb", signed("李四", "0002"))
    office.grade()
    office.mark("0001", 3, "Thin")
    office.mark("0002", 9, "Fine")
    page = office.page()
    page.decide("give", "b.ipynb", "0001")
    assert [(n, row[Q], row["File"]) for n, row in office.rows().items()] == [
        ("0001", 9, "b.ipynb")
    ]
    page.do("undo")
    page.update()
    found = {number: (row[Q], row["Comment"]) for number, row in office.rows().items()}
    assert found == {"0001": (3, "Thin"), "0002": (9, "Fine")}


def test_the_very_same_file_from_two_students_has_two_sets_of_marks(office, report):
    office.put("0001-Student A.ipynb", report())
    office.put("0002-李四.ipynb", report())
    office.grade()
    page = office.page()
    page.do("direct", "0002", value="0")
    page.update()
    assert [(row["Name"], row[Q]) for row in office.rows().values()] == [
        ("Student A", None),
        ("李四", 0),
    ]


def hand_in(office, day, work):
    """The teacher saved the later ones first."""
    name = f"0001-Student A ({day}).zip"
    office.put(name, office.zipped({NOTEBOOK: work}, date=(2026, 12, day, 9, 0, 0)))
    os.utime(office.inbox / name, (2e9 - day * 1e6,) * 2)
    return f"{name}/{NOTEBOOK}"


def test_the_students_later_copy_counts_unless_it_is_nearly_empty(office, report):
    full = [report(answer=answer) for answer in ("First", "Second")]
    for cell in (cell for work in full for cell in work["cells"]):
        if cell["id"].endswith("-answer") and cell["id"] != f"{Q}-answer":
            cell["source"] = "Answered."
    paths = [hand_in(office, day, work) for day, work in enumerate([*full, report()], 1)]
    office.grade()
    assert office.rows()["0001"]["File"] == paths[1]
    assert [kind for kind, *_ in office.problems()] == [text("grading.kind_duplicate")] * 2


def test_copies_that_cannot_be_ranked_wait_for_the_teacher_until_a_new_one_comes(office, report):
    office.put("a.ipynb", report(answer="First"))
    office.put("b.ipynb", report(answer="Other"))
    office.grade()
    office.mark("0001", 8)
    office.grade()
    assert not office.released()
    page = office.page()
    page.decide("count", "b.ipynb")
    assert (office.rows()["0001"][Q], office.rows()["0001"]["08-stopping"]) == (None, 8)
    differences = page.show("copies", other=page.cohort.students["1"].files[0].id)
    assert (
        differences.count('class="answer') == 2
        and "First" in differences
        and "Other" in differences
    )
    page.decide("count", "a.ipynb")
    office.grade()
    assert office.released() and office.rows()["0001"]["File"] == "a.ipynb"
    office.put("c.ipynb", report(answer="Third"))
    office.grade()
    assert not office.released()


def test_a_new_copy_keeps_the_pages_marks_of_the_answers_that_are_the_same(office, report):
    hand_in(office, 1, report(answer="First"))
    office.grade()
    office.page().mark_all("0001", 8)
    office.grade()
    hand_in(office, 2, report(answer="Second"))
    assert saying("grading.new_copy").search(office.grade())
    row = office.rows()["0001"]
    assert (row[Q], row["08-stopping"], office.released()) == (None, 8, [])


def test_after_a_resubmission_the_earlier_answer_is_shown_and_undo_still_works(office, report):
    hand_in(office, 1, report(answer="First"))
    office.grade()
    page = office.page()
    page.do("direct", value="4")
    page.do("comment", was="", value="Say why.")
    page.do("direct", column="q:08-stopping", value="6")
    page.do("direct", column="q:08-stopping", value="9")
    (office.inbox / "0001-Student A (1).zip").unlink()
    hand_in(office, 2, report(answer="Second"))
    page.update()
    earlier = page.show().partition('class="earlier"')[2]
    assert text("marking.earlier", mark=4, full=10) in earlier
    assert all(words in earlier for words in ("First", "Say why."))
    page.do("undo")
    assert (page.value(), page.value(column="q:08-stopping")) == (None, 6)


def test_a_total_that_was_set_for_an_earlier_copy_waits_for_the_teacher(office, report, pdfs):
    hand_in(office, 1, report(answer="First"))
    office.grade()
    office.page().do("direct", column="total", value="60")
    hand_in(office, 2, report(answer="Second"))
    office.grade()
    assert not pdfs
    assert saying("grading.replaced", mark=60).search(office.rows()["0001"]["To settle"])
    office.page().settle("0001", "stands")
    office.grade()
    assert pdfs == [("0001", "60", "")]
