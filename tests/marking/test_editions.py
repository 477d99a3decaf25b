"""A gradebook of labkit 0.1.0 keeps its marks, and no report is marked by another's course."""

import shutil

import pytest
from releases import unpacked

from labkit.handout.folder import init
from labkit.marking.collect.summary import about
from labkit.marking.ledger import Ledger
from labkit.marking.names import fingerprint
from labkit.messages import LabError, text

RELEASED = unpacked("work-0.1.0")


@pytest.fixture
def old(office, pdfs):
    office.out.mkdir()
    saved = unpacked("class-0.1.0")
    shutil.copy(saved / "marks" / "gradebook.xlsx", office.book)
    for report in (saved / "submissions").iterdir():
        office.put(report.name, content := report.read_bytes())
        copy = office.out / ".labkit-grading" / f"{fingerprint(content)}.notebook"
        copy.parent.mkdir(exist_ok=True)
        copy.write_bytes(content)
    return office


def test_an_old_gradebook_opens_with_all_its_marks(old, pdfs):
    before = old.rows()
    (old.inbox / "0002-李四.ipynb").unlink()
    old.grade()
    old.grade()
    for number, row in old.rows().items():
        kept = before[number].keys() - {"Total", "Submission", "None", "Attendance"}
        assert {key: row[key] for key in kept} == {key: before[number][key] for key in kept}
    [kept] = old.out.glob("backups/gradebook-*.xlsx")
    assert kept.read_bytes() == (unpacked("class-0.1.0") / "marks" / "gradebook.xlsx").read_bytes()
    assert pdfs == [("0001", "44", "Good"), ("0002", "57.5", "分析较浅")]
    page = old.page()
    assert [page.value(n, "q:08-eta") for n in ("0001", "0002", "0003")] == [3, 6.5, None]
    assert "王五 on 08-eta-answer." in page.show(number="0003", column="q:08-eta")


def test_an_old_gradebook_of_another_course_is_not_marked_by_a_guess(old, tmp_path):
    rules = (RELEASED / "course" / "required.toml").read_text(encoding="utf-8")
    (old.out / "required.toml").write_text(rules.replace("= 40", "= 30", 1), encoding="utf-8")
    content = old.book.read_bytes()
    with pytest.raises(LabError) as refusal:
        old.grade()
    assert refusal.value.key == "grading.which_course"
    assert old.book.read_bytes() == content
    old.grade(course=shutil.copytree(RELEASED / "course", tmp_path / "course"))
    assert old.rows()["0001"]["Total"] == 44


def test_under_the_new_course_an_old_report_is_shown_whole_and_gets_no_mark(old, pdfs):
    old.book.unlink()
    assert text("grading.editions", edition=1) in old.grade(edition=3)
    old.mark("0001", 8)
    old.grade()
    row = old.rows()["0001"]
    assert row["Submission"] == text("grading.kind_edition")
    assert (row["Experiments"], pdfs) == (None, [])
    page = old.page()
    assert text("marking.other_edition") in page.show()
    assert page.show("student").count("Student A on 08-") == 11
    old.grade(edition=1)
    assert old.rows()["0001"]["Experiments"] == 12.5


def test_a_new_folder_takes_the_edition_of_its_reports_and_not_of_other_lessons(old):
    old.book.unlink()
    init(old.inbox / "present lessons", "en")
    assert about(text("grading.setting_edition"), "1") in old.grade()
    assert old.rows()["0001"]["Experiments"] == 12.5


def test_a_folder_that_pinned_no_edition_takes_that_of_its_reports(old):
    old.grade()
    ledger = Ledger(old.out)
    with ledger.step():  # as labkit 0.2.0 left a folder that was made without --edition
        ledger.set("setting", "edition", None)
    shutil.rmtree(old.out / ".labkit-grading" / "course")
    assert about(text("grading.setting_edition"), "– → 1") in old.grade()
    assert old.rows()["0001"]["Total"] == 44


def test_a_gradebook_that_has_lost_its_ledger_keeps_the_pages_marks(office, report, pdfs):
    office.put("a.ipynb", report())
    office.grade()
    office.page().mark_all("0001", 8)
    office.grade()
    (office.out / "ledger.db").write_bytes(b"damaged" * 100)
    with pytest.raises(LabError) as refusal:
        office.grade()
    assert refusal.value.key == "grading.bad_ledger"
    (office.out / "ledger.db").unlink()
    office.grade()
    assert office.rows()["0001"]["Total"] == 33.7
