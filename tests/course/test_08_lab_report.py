"""The report and the route as a whole: what they ask for, and what that earns."""

import re

import nbformat
import numpy as np
import pytest
from pypdf import PdfReader
from student import COMPLETE, REPORT, finish

import labkit as lk
from labkit.export.report import export
from labkit.reading.needs import measure
from labkit.reading.required_file import required_in
from labkit.reading.tasks import missing
from labkit.reading.work import read_work
from lessons import build, timing


def test_the_report_has_eight_questions_with_three_marking_points_each():
    blocks = build.blocks(build.LESSONS / f"{REPORT}.md")
    models = [
        (b.body("en", "model"), b.body("zh", "model")) for b in blocks if b.kind == "question"
    ]
    assert len(models) == 8
    assert all("**Marking points:** (1)" in en and "（3）" in zh for en, zh in models)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_routes_times_are_the_estimates_and_each_period_fits(lang):
    estimate = timing.minutes()
    route = [
        ["01", "03", "04", "05", "08 reading"],
        ["08 first period"],
        ["08 second period"],
        ["08 answers"],
        [part for part in estimate if "optional" in part],
    ]
    assert sorted(part for parts in route for part in parts) == sorted(estimate)
    totals = np.array([np.sum([estimate[part] for part in parts], axis=0) for parts in route])
    page = build.notebook(build.LESSONS / "00_welcome.md", lang).cells[1].source
    stated = np.array(re.findall(r"\| (\d+)–(\d+) \|$", page, re.M), dtype=int)
    assert stated == pytest.approx(totals, abs=5, rel=0.05)
    assert all(totals[:3, 1] <= [120, 90, 90])


@pytest.mark.parametrize(
    ("lang", "ideas"),
    [
        ("en", "XOR|hidden layer|soft (plane|boundary)|saturat|effective rate|symmetry|overfit"),
        ("zh", "异或|隐层|分界|饱和|等效学习率|对称性|过拟合"),
    ],
)
def test_whatever_the_report_needs_is_taught_on_the_route(lang, ideas):
    """Each idea, equation and numpy call that a question, a model answer or a solution uses."""
    taught, needed = "", ""
    for source in build.sources():
        for block, optional in build.with_optional(build.blocks(source), lang):
            if source.stem == REPORT and block.kind in ("question", "exercise"):
                solutions = [code for _, code in build.SOLUTION.findall(block.body(lang))]
                needed += "".join(solutions or [block.body(lang), block.body(lang, "model")])
            elif block.kind in ("text", "code") and not optional:
                taught += block.body(lang)
    wanted = re.split(r"\|(?![^(]*\))", ideas)
    wanted += map(re.escape, re.findall(r"np\.\w+| @ |\[1:\]|\([A-Z]+-\d\)", needed))
    assert len(set(wanted)) > 12 and [each for each in wanted if not re.search(each, taught)] == []


@pytest.mark.slow
def test_a_teachers_own_table_carries_through_and_only_real_work_earns_the_marks(tmp_path):
    y = np.arange(12) % 4
    X = np.random.default_rng(0).normal(2 * np.eye(4, 5)[y], 0.2)
    lines = [",".join([*map(str, row.round(2)), f"类{k}"]) for row, k in zip(X, y, strict=True)]
    (tmp_path / "table1.csv").write_text("\n".join(lines), encoding="gbk")
    path = finish(tmp_path, "zh", solved=True, moves=COMPLETE)
    work, required = read_work(path), required_in(tmp_path)
    assert missing(work, required) == []

    records = work.logbook.records()
    digests = {
        run["data"] for r in records if r.panel not in ("task1-two", "diagnosis") for run in r.runs
    }
    assert digests == {lk.load(tmp_path / "table1.csv").digest}
    export(path, "html", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(expected in page for expected in ("5-4-4", "5-4-1", "类3"))
    assert page.rindex("momentum_step") > page.rindex("程序代码")


@pytest.mark.slow
def test_pressing_record_everywhere_earns_at_most_35_for_experiments(tmp_path):
    path = finish(tmp_path)
    needs, records = required_in(tmp_path).needs[REPORT], read_work(path).logbook.records() * 3
    found = [measure(needs, panel, records) for panel in needs]
    assert len(needs) <= 12
    assert needs.keys() - {record.panel for record in records} == {
        "own-network"
    }  # no code was written
    assert 0 < sum(each.have for each in found) / sum(each.need for each in found) <= 0.35


@pytest.mark.slow
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_finished_report_has_at_most_twelve_pages(tmp_path, lang):
    path = finish(tmp_path, lang, solved=True, moves=COMPLETE)
    assert missing(read_work(path), required_in(tmp_path)) == []
    report = nbformat.read(path, 4)
    models = build.notebook(build.LESSONS / f"{REPORT}.md", lang, solved=True).cells
    answers = {cell.id.replace("-model", "-answer"): cell.source for cell in models}
    for cell in report.cells:
        if cell.id.endswith("-answer"):  # as long as the model's, without its marking points
            cell.source = answers[cell.id].rpartition("\n\n")[0]
    nbformat.write(report, path)
    assert len(PdfReader(export(path, "pdf").path).pages) <= 12
