"""A first-edition notebook reads the same, whatever becomes of today's lessons."""

import copy
import json

import pytest
from releases import unpacked

from labkit.messages import LANGUAGES
from labkit.reading import work
from labkit.reading.versions import LABKITS_COURSE, labkits_edition, notebooks_of
from labkit.reading.work import read_work

RELEASED = unpacked("work-0.1.0")
REPORT = "08_lab_report"
FIRST_QUESTIONS = "task1 task1-two eta alpha epochs epsilon init hidden task3 modes conclusion"


def released(*parts):
    return json.loads(RELEASED.joinpath(*parts, f"{REPORT}.ipynb").read_bytes())


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_first_edition_is_what_was_released(lang):
    kept = notebooks_of(labkits_edition(1))[REPORT, lang]
    assert kept["cells"] == released("course", lang)["cells"]


@pytest.mark.parametrize("lang", LANGUAGES)
def test_an_old_blank_report_has_no_answer_after_the_placeholder_is_reworded(lang, monkeypatch):
    monkeypatch.setattr(work, "text", lambda key: "*Other words.*")
    monkeypatch.setattr(work, "_placeholders", work._placeholders.__wrapped__)
    nb = released("course", lang)
    slot = next(cell for cell in nb["cells"] if cell["id"] == "08-eta-answer")
    slot["source"] = "".join(slot["source"]) + "Mine."
    answers = {q.id: [c.source for c in q.answer] for q in read_work(nb).questions}
    assert answers == {f"08-{name}": [] for name in FIRST_QUESTIONS.split()} | {"08-eta": ["Mine."]}


@pytest.mark.parametrize("stripped", [False, True])
def test_an_old_report_keeps_its_questions_under_a_course_with_others(tmp_path, stripped):
    new = copy.deepcopy(notebooks_of(LABKITS_COURSE)[REPORT, "zh"])
    for cell in (cell for cell in new["cells"] if cell["id"].endswith(("-question", "-answer"))):
        cell["id"] = "new" + cell["id"]
    (tmp_path / f"{REPORT}.ipynb").write_text(json.dumps(new), encoding="utf-8")
    nb = released("zh")
    if stripped:
        nb["metadata"] = {}
        for cell in nb["cells"]:
            cell.update(id="", metadata={})
    work = read_work(nb, tmp_path)
    assert (work.lesson, work.lang, work.edition, work.student.name) == (REPORT, "zh", 1, "张三")
    assert [q.id for q in work.questions] == [f"08-{name}" for name in FIRST_QUESTIONS.split()]
    assert all(len(q.answer) == 1 and q.expected and not q.reworded for q in work.questions)
    assert len(work.logbook.records("eta")) == 3 and work.loose == []


def test_the_reports_questions_keep_their_ids():
    """Marks are stored by these. A question that changes its meaning takes a new one."""
    names = "error-and-rate step-size stopping starting-weights capacity batch-steps unseen"
    questions = read_work(notebooks_of(LABKITS_COURSE)[REPORT, "en"]).questions
    assert [q.id for q in questions] == [f"08-{name}" for name in [*names.split(), "findings"]]


def test_todays_notebooks_say_their_edition_and_have_the_same_ids_in_both_languages():
    notebooks = notebooks_of(LABKITS_COURSE)
    for (lesson, _), nb in notebooks.items():
        assert read_work(nb).edition == 3
        assert [c["id"] for c in nb["cells"]] == [c["id"] for c in notebooks[lesson, "en"]["cells"]]
