"""A professor adapts, packs, corrects and marks the course with the text of the guide alone."""

import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from documents import pictures_in, shown, squeezed
from PIL import Image
from pypdf import PdfReader
from student import COMPLETE, REPORT, finish

from labkit import start
from labkit.cli import main
from labkit.export.report import export
from labkit.export.submit import submit
from labkit.handout.solutions import labkits_model_answers
from labkit.marking.grade import update
from labkit.marking.page.actions import act
from labkit.marking.page.cohort import Cohort
from labkit.marking.page.views import handle
from labkit.messages import speaking, text
from labkit.reading.own import older_table_lines, read_own
from labkit.reading.required_file import required_in
from labkit.reading.tasks import missing

DOCS = Path(__file__).parents[2] / "docs"
GUIDES = {"en": "adapting.md", "zh": "adapting.zh-CN.md"}
ROOMS = {"en": {"lab_room": "Room 7"}, "zh": {"实验地点": "七号机房"}}


def table():
    y = np.arange(24) % 4
    X = np.random.default_rng(0).normal(1.5 * np.eye(4)[y], 0.6).round(2)
    return "\n".join(",".join([*map(str, x), f"kind{k}"]) for x, k in zip(X, y, strict=True))


def first_page(path):
    return squeezed(PdfReader(path).pages[0].extract_text())


@pytest.mark.slow
@pytest.mark.parametrize("lang", GUIDES)
def test_a_right_report_on_the_guides_course_earns_100(
    tmp_path, editing, monkeypatch, capsys, lang
):
    guide = (DOCS / GUIDES[lang]).read_text(encoding="utf-8")
    blocks = re.findall(r"(?s)```\w*\n(.*?)\n```", guide)
    begin, eta, cover, exercise, question, slot, model, pack, grade = blocks
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(start, "launch", lambda *_: None)

    def run(command):
        assert main([*command.split()[1:], "--lang", lang]) == 0, capsys.readouterr().err
        return capsys.readouterr().out

    run(begin)
    course = tmp_path / "course"
    (course / "table1.csv").write_text(table(), encoding="utf-8")
    Image.new("RGB", (300, 300), "navy").save(course / "logo.png")
    rules = (course / "required.toml").read_text(encoding="utf-8")
    rules = f"{rules.replace('eta = 0.1', eta, 1)}\n{cover}\n"
    (course / "required.toml").write_text(rules, encoding="utf-8")
    with editing(course / f"{REPORT}.ipynb") as report:
        report.add(report.tagged("exercise")[-1], exercise, code=True)
        added = report.add(report.tagged("solution")[-1], question, "question")
        report.add(report.add(added, slot, "answer"), model, "solution")
    assert added.id in run(pack)

    with zipfile.ZipFile("course.zip") as archive:
        given = b"".join(map(archive.read, archive.namelist())).decode(errors="ignore")
    given += "".join(p.read_text("utf-8") for p in course.glob(".labkit/**/*.ipynb"))
    models = [each.source for each in labkits_model_answers().values()] + [model]
    secrets = [max(re.split(r'[\\"\n]', each), key=len) for each in models]
    assert [s for s in [*secrets, "argmax(axis=1) != labels", "SOLUTION"] if s in given] == []
    [handout] = tmp_path.glob("course-*.pdf")
    school, title = (re.search(f'{key} = "(.*)"', cover)[1] for key in ("school", "title"))
    assert squeezed(school) in first_page(handout)
    printed = shown(handout.read_bytes(), "pdf")
    assert squeezed(question.split("**")[-1]) in printed and "kind3" in printed and "40%" in printed
    assert "deferror_rate" in printed and not any(squeezed(s) in printed for s in secrets)

    # Two students begin. The table is then corrected, and only one of them updates.
    (tmp_path / "submissions").mkdir()
    for number in "0001", "0002":
        run(f"labkit start {number} --course course.zip")
        who = {"name": f"Student {number}", "number": number} | ROOMS[lang]
        finish(tmp_path / number, lang, solved=True, moves=COMPLETE, teachers=report.nb, **who)
    (course / "table1.csv").write_text("9" + table().lstrip("-"), encoding="utf-8")
    run(pack)
    run("labkit update 0001 --course course.zip")
    for number, has_updated in ("0001", True), ("0002", False):
        work = read_own(path := tmp_path / number / f"{REPORT}.ipynb")
        assert missing(work, required_in(path.parent)) == []
        assert bool(older_table_lines(path, work)) == has_updated
        assert work.logbook.records("task1")[0].settings.eta == 0.2
        done = submit(path)
        done.path.rename(tmp_path / "submissions" / done.path.name)
    [room] = ROOMS[lang].values()
    for to in "docx", "html":
        content = export(path, to).path.read_bytes()
        assert all(squeezed(words) in shown(content, to) for words in (school, title, room))
    assert pictures_in(content, "html") > 1

    run(f"{grade} --run-code")
    cohort = Cohort(tmp_path / "marks", update(tmp_path / "marks"))
    column = f"q:{added.id}"
    assert model.partition("\n")[0] in cohort.models[column]
    assert [item.points for item in cohort.rubric(column)] == [5, 5] and all(cohort.models.values())
    for student in cohort.queue:
        assert not student.findings
        for column in cohort.course.questions:
            form = {"do": "direct", "who": handle(student), "column": column, "value": "10"}
            act(cohort, form | {"place": "here", "request": json.dumps(form)})
    run("labkit grade -o marks")
    marked = sorted((tmp_path / "marks" / "marked").iterdir())
    assert len(marked) == 2
    with speaking(lang):
        signature = text("export.box_signature")
    for path in marked:
        wanted = (school, title, room, "100", signature)
        assert [words for words in wanted if squeezed(words) not in first_page(path)] == []
        assert len(PdfReader(path).pages[0].images) == 1
