"""What two students have in common is a fact, where it could not have come about honestly."""

import pytest
from wording import saying

from labkit.messages import text

LONG = "A larger rate takes bigger steps, so the error falls sooner, until they overshoot."
pytestmark = pytest.mark.usefixtures("pdfs")


def facts(office, *works):
    for index, work in enumerate(works):
        office.put(f"{index}.ipynb", work)
    office.grade()
    return {number: row["Facts to judge"] or "" for number, row in office.rows().items()}


def test_a_copied_record_and_answer_are_facts_about_both_and_cost_neither_a_mark(
    office, report, signed
):
    found = facts(office, report(answer=LONG * 2), signed("李四", "0002", LONG * 2))
    assert saying("grading.shared_records", count=1, who="0002 李四").search(found["0001"])
    assert saying("grading.record", number=1).search(found["0001"]) and "4.3" in found["0001"]
    assert text("cover.other_number", count=1, number="0001") in found["0002"]
    shown = office.page().show("student", "0002")
    assert saying("grading.shared_answers", who="0001 Student A").search(shown)
    assert {row["Experiments"] for row in office.rows().values()} == {4.3}


@pytest.mark.parametrize("partners", ["student a", "王五、0001", "王五和Student A"])
def test_partners_who_name_each_other_may_share(office, signed, partners):
    works = (
        signed("Student A", "0001", LONG * 2, "李四"),
        signed("李四", "0002", LONG * 2, partners),
    )
    assert facts(office, *works) == {
        "0001": "",
        "0002": text("cover.other_number", count=1, number="0001"),
    }
    assert not any(row["To settle"] for row in office.rows().values())


@pytest.mark.parametrize(("first", "second"), [("", "Student A"), ("李四", "Student AB")])
def test_naming_a_partner_who_does_not_name_you_hides_nothing(office, signed, first, second):
    works = signed("Student A", "0001", partners=first), signed("李四", "0002", partners=second)
    assert all(map(saying("grading.shared_records").search, facts(office, *works).values()))


def test_the_page_shows_shared_work_side_by_side(office, report, signed):
    facts(office, report(answer=LONG * 2), signed("李四", "0002", LONG * 2))
    page = office.page()
    assert f"shared?other=2&amp;who={page.who('0001')}" in page.show("settle")
    both = page.show("shared", other="2")
    assert both.count(LONG * 2) == both.count("<img") == both.count("<figcaption>Record 1 of") == 2


def test_a_record_with_a_new_id_is_still_the_same_record(office, report, signed):
    copied = signed("李四", "0002")
    for output in (output for cell in copied["cells"] for output in cell.get("outputs", [])):
        for entry in output["metadata"]["labkit"]["entries"]:
            entry["id"] += "x" * (entry["kind"] == "record")
    assert saying("grading.shared_records", count=1).search(facts(office, report(), copied)["0001"])


def test_equal_results_from_a_fixed_seed_or_no_number_are_not_copying(office, report):
    works = [report(preset=True), report("李四", "0002", preset=True)]
    works += [report("", ""), report("", "", "Another.", take=2)]
    assert list(facts(office, *works).values()) == [""] * 4


def test_short_answers_formulas_and_the_questions_own_words_are_not_shared(office, report):
    works = report(), report("李四", "0002")
    for work in works:
        cells = {cell["id"]: cell for cell in work["cells"]}
        cells["08-stopping-answer"]["source"] = cells["08-stopping-question"]["source"]
        cells["08-unseen-answer"]["source"] = (
            "$$" + r"\Delta w_{ij} = -\eta \delta_j O_i + " * 9 + "0$$"
        )
        cells["08-capacity-answer"]["source"] = "待补充" * 30
    assert facts(office, *works) == {"0001": "", "0002": ""}


def test_a_record_made_with_a_classmates_seed_is_a_fact(office, report, signed):
    found = facts(office, report(), signed("李四", "0002", work=report(take=2)))
    assert (
        found["0001"] == "" and text("grading.shared_seeds", who="0001 Student A") in found["0002"]
    )


def test_another_table1_is_a_fact_only_if_the_class_had_the_courses(office, report, tmp_path):
    table = "a,b,class\n0,1,x\n1,0,y\n3,2,x\n"
    office.put("c.ipynb", report("王五", "0003", table=table))
    assert (
        text("grading.replaced_table") in office.grade()
        and not office.rows()["0003"]["Facts to judge"]
    )
    (tmp_path / "course").mkdir()
    (tmp_path / "course" / "table1.csv").write_text(table, encoding="utf-8")
    assert text("grading.replaced_table") not in office.grade(course=tmp_path / "course")
    office.grade(forget=["course"])
    found = facts(office, report(), report("李四", "0002"))
    assert [number for number in found if text("grading.fact_table") in found[number]] == ["0003"]
