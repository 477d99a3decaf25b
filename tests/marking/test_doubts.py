"""Nothing doubtful gets a mark by default, and labkit takes no marks off."""

import json
import re
import zipfile
from html import unescape

import pytest
from student import LESSONS
from wording import saying

from labkit.marking.page.actions import act, run_code
from labkit.messages import LabError, speaking, text
from lessons import build

pytestmark = pytest.mark.usefixtures("pdfs")


def test_last_years_report_with_a_new_cover_waits_until_the_teacher_has_looked(
    office, report, signed, pdfs
):
    office.put("b.ipynb", signed("李四", "0002"))
    office.grade()
    office.mark("0002", 8)
    office.grade()
    assert not pdfs
    assert saying("cover.other_number", number="0001").search(
        unescape(office.page().show("settle", "0002"))
    )
    office.look()
    with speaking("zh"):
        office.grade()
    assert pdfs == [("0002", "33.7", "")]
    office.put("a.ipynb", report())  # new evidence: the records are a classmate's
    office.grade()
    assert not office.released()


def test_a_hold_is_set_and_cleared_in_the_page(office, report, pdfs):
    office.put("a.ipynb", report())
    office.grade()
    office.mark("0001", 8)
    page = office.page()
    page.do("comment", column="recheck", was="", value="Ask on Monday")
    office.grade()
    assert not pdfs and 'data-was="Ask on Monday"' in page.show("settle")
    page.do("comment", column="recheck", was="Ask on Monday", value="")
    office.grade()
    assert len(pdfs) == 1


@pytest.fixture
def page_with_unchecked_code(office):
    notebook = build.notebook(LESSONS / "01_neuron.md", "en", solved=True)
    office.put("0001.ipynb", json.dumps(notebook).encode())
    office.out.mkdir()
    rules = "[weights]\nexercises = 1\n[notebooks.01_neuron]\n"
    (office.out / "required.toml").write_text(rules, encoding="utf-8")
    office.grade()
    return office.page()


def test_code_without_a_verdict_is_shown_and_then_decided_or_run(
    office, page_with_unchecked_code, pdfs
):
    page = page_with_unchecked_code
    assert office.rows()["0001"]["Exercises"] is None and "def sigmoid" in page.show("settle")
    page.settle("0001", "code", "judge", "failed")
    form = {"do": "run", "doubt": page.doubts()["code"].key, "place": "settle", "request": ""}
    act(page.cohort, run_code(page.cohort, form))
    verdicts = page.show("settle").partition(text("marking.verdicts"))[2]
    assert re.findall(r'"badge (passed|failed)"', verdicts) == ["passed", "failed"]
    office.grade()
    assert pdfs == [("0001", "50", "")]


def test_the_teachers_verdict_stands_when_the_code_is_run_later(office, page_with_unchecked_code):
    for _exercise in range(2):
        page_with_unchecked_code.settle("0001", "code", "judge", "failed")
    office.grade(run_code=True)
    assert office.rows()["0001"]["Exercises"] == 0


def test_an_old_tab_cannot_run_the_code_of_a_copy_that_no_longer_counts(page_with_unchecked_code):
    page = page_with_unchecked_code
    form = {"do": "run", "doubt": page.doubts()["code"].key, "place": "settle", "request": ""}
    page.decide("give", "0001.ipynb", "")
    with pytest.raises(LabError) as refusal:
        run_code(page.cohort, form)
    assert refusal.value.key == "marking.changed"


@pytest.mark.parametrize(("choice", "goes_to_uploader"), [("apart", False), ("seen", True)])
def test_a_pdf_goes_to_whoever_uploaded_it_only_if_the_teacher_says_so(
    office, report, choice, goes_to_uploader
):
    folder = "李四_3310450_assignsubmission_file_/"
    office.put(f"{folder}mine.ipynb", report())
    office.grade(roster=office.roster("0001,Student A", "0002,李四"))
    page = office.page()
    page.decide("give", f"{folder}mine.ipynb", "0001")
    page.mark_all("0001", 8)
    office.grade()
    assert not office.released()
    assert saying("grading.uploaded_by", who="李四").search(page.show("settle"))
    page.settle("0001", "upload", value=choice)
    office.grade()
    with zipfile.ZipFile(office.out / "marked.zip") as packed:
        assert packed.namelist() == [(folder if goes_to_uploader else "") + "0001-Student A.pdf"]


def test_enter_settles_only_a_doubt_at_the_top_of_the_list(office, report, signed):
    office.put("a.ipynb", signed("Student A", "0003", work=report("王五", "0009")))
    office.put("b.ipynb", report("李四", "0004", "First"))
    office.put("c.ipynb", report("李四", "0004", "Other"))
    office.grade()
    assert 'data-key="Enter"' not in office.page().show("settle", "0004")
    office.look()
    assert office.page().show("settle", "0004").count('data-key="Enter"') == 1


def test_a_choice_of_copies_is_offered_even_after_another_notebooks_doubt(office, report):
    earlier = build.notebook(LESSONS / "01_neuron.md", "en")
    earlier["metadata"]["labkit"]["edition"] = 2
    office.put("0001.ipynb", json.dumps(earlier).encode())
    office.put("a.ipynb", report(answer="First"))
    office.put("b.ipynb", report(answer="Other"))
    office.out.mkdir()
    rules = "[weights]\nanswers = 1\n[notebooks.01_neuron]\n[notebooks.08_lab_report]\n"
    (office.out / "required.toml").write_text(rules, encoding="utf-8")
    office.grade()
    page = office.page()
    assert list(page.doubts()) == ["mark", "owner"]
    assert text("marking.let_count") in page.show("settle")
