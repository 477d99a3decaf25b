"""What two students have in common is a fact, where it could not have come about honestly."""

import pytest

LONG = "A larger rate takes bigger steps, so the error falls sooner, until they overshoot."


def facts(office, *works):
    for index, work in enumerate(works):
        office.put(f"{index}.ipynb", work)
    office.grade()
    return {number: row["Facts to judge"] or "" for number, row in office.rows().items()}


def signed_over(work, partners="", name="李四", number="0002"):
    """A copy of Student A's notebook with another cover."""
    setup = next(cell for cell in work["cells"] if cell["id"] == "08-setup")
    setup["source"] = f"lk.setup(name={name!r}, number={number!r}, partners={partners!r})"
    return work


def test_a_copied_record_and_answer_are_facts_about_both_and_cost_neither_a_mark(office, report):
    found = facts(office, report(answer=LONG * 2), signed_over(report(answer=LONG * 2)))
    assert "same records (1) are in the work of 0002 李四: Record 1 of eta" in found["0001"]
    assert "word for word, are in the work of 0001 Student A" in found["0002"]
    assert {row["Experiments"] for row in office.rows().values()} == {6.2}


@pytest.mark.parametrize("partners", ["student a", "王五、0001", "王五和Student A"])
def test_partners_named_on_one_cover_may_share(office, report, partners):
    copied = signed_over(report(answer=LONG * 2), partners)
    assert facts(office, report(answer=LONG * 2), copied) == {"0001": "", "0002": ""}


def test_in_a_team_of_three_each_need_name_only_one(office, report):
    others = signed_over(report(), "0001"), signed_over(report(), "李四", "王五", "0003")
    assert list(facts(office, report(), *others).values()) == [""] * 3


def test_a_record_with_a_new_id_is_still_the_same_record(office, report):
    copied = signed_over(report())
    for output in (output for cell in copied["cells"] for output in cell.get("outputs", [])):
        for entry in output["metadata"]["labkit"]["entries"]:
            entry["id"] += "x" * (entry["kind"] == "record")
    assert "same records (1)" in facts(office, report(), copied)["0001"]


def test_naming_somebody_else_excuses_nothing(office, report):
    assert "same records" in facts(office, report(), signed_over(report(), "Student AB"))["0002"]


def test_equal_results_from_a_fixed_seed_or_no_number_are_not_copying(office, report):
    works = [report(preset=True), report("李四", "0002", preset=True)]
    works += [report("", ""), report("", "", "Another.")]
    assert list(facts(office, *works).values()) == [""] * 4


def test_short_answers_formulas_and_the_questions_own_words_are_not_shared(office, report):
    works = report(), report("李四", "0002")
    for work in works:
        cells = {cell["id"]: cell for cell in work["cells"]}
        cells["08-alpha-answer"]["source"] = cells["08-alpha-question"]["source"]
        cells["08-init-answer"]["source"] = (
            "$$" + r"\Delta w_{ij} = -\eta \delta_j O_i + " * 9 + "0$$"
        )
        cells["08-hidden-answer"]["source"] = "待补充" * 30
    assert facts(office, *works) == {"0001": "", "0002": ""}


def test_a_record_made_with_a_classmates_seed_is_a_fact(office, report):
    found = facts(office, report(), signed_over(report(answer="Second")))
    assert found["0001"] == "" and "student number of 0001 Student A" in found["0002"]


def test_another_table1_is_a_fact_only_if_the_class_had_the_courses(office, report, tmp_path):
    table = "a,b,class\n0,1,x\n1,0,y\n2,2,x\n"
    office.put("c.ipynb", report("王五", "0003", table=table))
    assert "--course" in office.grade() and not office.rows()["0003"]["Facts to judge"]
    (tmp_path / "course").mkdir()
    (tmp_path / "course" / "table1.csv").write_text(table, encoding="utf-8")
    assert "--course" not in office.grade(course=tmp_path / "course")
    found = facts(office, report(), report("李四", "0002"))
    assert [number for number in found if "table1 has samples" in found[number]] == ["0003"]
