"""required.toml gives the points, the parts marked by hand, and the aims."""

import openpyxl
import pytest
from wording import saying

from labkit.marking.mark.rubric import split_model
from labkit.messages import LabError, text

RULES = """edition = 2
[weights]
experiments = 30
answers = 50
[points]
08-findings = 30
[by_hand]
"考勤" = { weight = 20, points = 5 }
[aims.A]
title = "Conclude"
parts = ["08-findings", "考勤"]
[aims.B]
parts = ["experiments", "answers"]
[notebooks.08_lab_report]
eta = 2
"""


def set_rules(office, rules):
    office.out.mkdir(exist_ok=True)
    (office.out / "required.toml").write_text(rules, encoding="utf-8")


def test_the_total_and_the_attainment_follow_the_scheme(office, report, pdfs):
    students = [("Student A", "0001", "一班"), ("李四", "0002", "一班"), ("王五", "0003", "二班")]
    for name, number, _ in students:
        office.put(f"{number}.ipynb", report(name, number))
    roster = office.inbox.with_name("roster.csv")
    roster.write_text("\n".join(["姓名,学号,班级", *map(",".join, students)]), encoding="utf-8")
    set_rules(office, RULES)
    office.grade(roster=roster)
    page = office.page()
    for number, findings in (("0001", "30"), ("0002", "15"), ("0003", "0")):
        page.mark_all(number, 10)
        page.do("direct", number, "q:08-findings", value=findings)
    office.grade()
    assert not pdfs and "考勤</a>" in office.page().show("settle")
    for number, attendance in (("0001", "5"), ("0002", "4"), ("0003", "1")):
        page.do("direct", number, "h:考勤", value=attendance)
    office.grade()
    # Experiments give 15 of 30, an answer's point gives 0.5, and one for attendance gives 4.
    assert [mark for _, mark, _ in pdfs] == ["85", "73.5", "54"]
    header, *rows = openpyxl.load_workbook(office.book)["Attainment"].values
    assert header[3] == text("grading.column_aim", name="A", worth=35, title="Conclude")
    everyone = text("marking.everyone")
    earned = [(62.5 / 3, 57.5), (29.25, 61.25), (4, 50), (35, 65), (23.5, 57.5), (4, 50)]
    assert [row[2] for row in rows] == [everyone, "一班", "二班", "一班", "一班", "二班"]
    for row, (first, second) in zip(rows, earned, strict=True):
        assert row[3:] == pytest.approx((first / 35, second / 80), abs=6e-4)
    set_rules(office, RULES.replace("08-findings = 30", "08-findings = 20"))
    office.grade()
    assert saying("grading.over_full", full=20).search(office.rows()["0001"]["To settle"])


@pytest.fixture
def page(office, report, pdfs):
    office.put("a.ipynb", report())
    office.put("b.ipynb", report("李四", "0002"))
    set_rules(office, RULES.replace("08-findings = 30", "08-findings = 5"))
    office.grade()
    set_rules(office, RULES)  # before any mark is given, which raises no doubt
    return office.page()


def test_points_that_are_raised_after_marking_hold_the_class_until_one_decision(office, page, pdfs):
    for number in "0001", "0002":
        page.mark_all(number, 10)
        page.do("direct", number, "h:考勤", value="5")
    assert not page.doubts()
    set_rules(office, RULES.replace("08-findings = 30", "08-findings = 40"))
    assert text("grading.to_settle", count=2, numbers="0001, 0002") in office.grade() and not pdfs
    office.page().settle("0001", "stands")
    office.grade()
    assert len(pdfs) == 2


def test_attendance_stays_with_the_student_when_their_notebook_goes_to_another(page):
    page.do("add", value="0003 Student C")
    page.update()
    page.do("direct", "0002", "h:考勤", value="5")
    page.do("direct", "0003", "h:考勤", value="1")
    page.decide("give", "b.ipynb", "0003")
    assert page.value("0003", "h:考勤") == 1
    page.decide("give", "b.ipynb", "0002")
    assert page.value("0002", "h:考勤") == 5


def test_labkits_four_aims_share_out_the_whole_mark(office, report, pdfs):
    office.put("a.ipynb", report())
    assert not saying("grading.unknown_aim_parts").search(office.grade())
    course = office.page().cohort.course
    served = [c for aim in course.required.aims.values() for c in course.columns_named(*aim.parts)]
    assert len(course.required.aims) == 4 and sorted(served) == sorted(course.weights)


@pytest.mark.parametrize("full", [1, 2.5, 5, 20])
def test_a_first_rubric_adds_up_to_the_questions_points(full):
    points = [item.points for item in split_model("", full)[1]]
    assert sum(points) == pytest.approx(full) and min(points) > 0


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        (
            "08-findings = 30",
            "08-finding = 30",
            saying("grading.unknown_points", names="08-finding"),
        ),
        ("08-findings = 30", "08-findings = 0", "above 0"),
        ("weight = 20, ", "", "考勤.weight"),
        ("points = 5", "full = 5", "unknown name 'full'"),
        ('["experiments", "answers"]', '"answers"', "aims.B.parts"),
    ],
)
def test_a_faulty_scheme_is_refused(office, report, right, wrong, words):
    office.put("a.ipynb", report())
    set_rules(office, RULES.replace(right, wrong))
    with pytest.raises(LabError, match=words):
        office.grade()
