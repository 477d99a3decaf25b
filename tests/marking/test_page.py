"""The marking page, below the browser: what it shows, and what each action saves."""

import base64
import io
import re
from html import escape
from html.parser import HTMLParser

import nbformat
import pytest
from data_files import refused
from PIL import Image
from pypdf import PdfReader
from student import LESSONS
from wording import saying

from labkit.handout.folder import init
from labkit.marking.hand_back.reports import marked
from labkit.marking.mark.rubric import split_model
from labkit.marking.page.actions import act
from labkit.messages import LabError, text
from lessons import build

Q = "08-step-size"
HOSTILE = '<script>alert(1)</script><img src=x onerror=alert(1)>"><iframe>'


@pytest.fixture
def page(office, report, pdfs):
    """With the usual rubric: items 0, 1 and 2, of 4, 3 and 3 points."""
    office.put("a.ipynb", report())
    office.put("b.ipynb", report("李四", "0002"))
    office.grade()
    return office.page()


def tick(page, item, number="0001", value="on"):
    page.do("tick", number, item=item, value=value)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_every_model_answer_of_the_report_gives_a_rubric_of_ten_points(lang):
    cells = build.notebook(LESSONS / "08_lab_report.md", lang, solved=True).cells
    for cell in (cell for cell in cells if cell.id.endswith("-model")):
        answer, items = split_model(cell.source, 10)
        assert [item.points for item in items] == [4, 3, 3]
        assert all(item.words[1:] in cell.source.removeprefix(answer) for item in items)


def test_a_change_to_an_item_changes_every_mark_that_used_it(office, page):
    tick(page, "0")
    page.do("all", "0002")
    page.edit(_0_points="2.5")
    page.edit(new_points="-4")
    tick(page, "new")
    page.update()
    assert [row[Q] for row in office.rows().values()] == [0, 8.5]
    page.edit(_1_deleted="on")
    assert page.value("0002") == 5.5
    for _ in range(4):
        page.do("undo")
    assert (page.value(), page.value("0002")) == (4, 10)
    _, card = page.show("class").split(text("marking.mean", mean=7, full=10))
    assert re.search(f"2×.*{escape(page.cohort.rubric(f'q:{Q}')[0].words)}", card)


def test_a_direct_mark_is_held_to_its_range_and_ends_with_the_next_item(page):
    page.do("direct", value="７,５")
    for typed in ("85", "nan", "-1", "good"):
        with pytest.raises(LabError) as refusal:
            page.do("direct", value=typed)
        assert refusal.value.key == "marking.bad_number"
        assert refusal.value.values["least"] == 0
        assert refusal.value.values["most"] == 10
    assert page.value() == 7.5
    tick(page, "1")
    assert page.value() == 3
    tick(page, "1", value="off")
    assert page.value() is None


def test_two_tabs_or_two_servers_lose_nothing_of_each_others(office, page):
    other = office.page()
    tick(page, "0")
    tick(other, "1")
    page.do("comment", was="", value="Mine")
    other.do("comment", was="", value="T")
    other.do("comment", was="T", value="Theirs")
    fresh = office.page()
    assert fresh.value() == 7 and "Mine\nTheirs</textarea>" in fresh.show()


def test_a_comment_is_undone_whole_and_a_repeated_request_only_once(page):
    tick(page, "0")
    for end in range(1, 4):
        page.do("comment", was="Why"[: end - 1], value="Why"[:end])
    assert page.do("undo", request="1") == "here"
    page.do("undo", request="1")
    assert page.value() == 4 and "></textarea>" in page.show()


def test_enter_leads_to_the_next_unmarked_answer_and_then_to_the_next_question(page):
    def following(number):
        return re.search(r'data-key="Enter" href="(.*?)"', page.show(number=number))[1]

    assert following("0002").endswith(f"{Q}&amp;who={page.who('0001')}")
    page.do("zero")
    assert "08-stopping" in following("0002")


def test_a_hidden_name_is_nowhere_in_the_page(page):
    assert "0001 Student A" in page.show()
    page.do("show", what="names", value="off")
    shown = re.sub(r'data:image[^"]*|[0-9a-f]{20}', "", page.show())
    assert "Student A" not in shown and "0001" not in shown
    assert text("marking.anonymous", place=1) in shown


def test_a_change_to_the_rubric_first_says_how_many_marks_it_moves(page):
    tick(page, "0")
    tick(page, "1", "0002")
    page.do("edit", **{"item 0 words": "Other words", "item 2 points": "1"})
    with pytest.raises(LabError) as refusal:
        page.do("edit", **{"item 0 points": "1", "item 1 words": "Not yet"})
    assert refusal.value.key == "marking.moves_marks"
    assert refusal.value.values["count"] == 1
    assert page.value() == 4 and "Not yet" not in page.show() and "Other words" in page.show()


def test_a_kept_comment_can_serve_every_question_but_an_item_with_points_cannot(page):
    page.do("comment", was="", value="Label the axes")
    page.do("reuse")
    kept = page.cohort.rubric(f"q:{Q}")[-1].id
    assert "Label the axes" not in page.show(column="q:08-stopping")
    page.do("edit", **{f"item {kept} shared": "on"})
    assert "Label the axes" in page.show(column="q:08-stopping")
    assert page.show().count('aria-pressed="true"') == 1
    with pytest.raises(LabError) as refusal:
        page.edit(_0_shared="on")
    assert refusal.value.key == "marking.shared_points"


@pytest.mark.parametrize(
    ("theirs", "merged"), [("Good. Cite it.", "Good. So Cite it."), ("Fine.", "Fine. So")]
)
def test_a_comment_that_two_tabs_go_on_with_is_not_doubled(office, page, theirs, merged):
    page.do("comment", was="", value="Good.")
    office.page().do("comment", was="Good.", value=theirs)
    for end in range(6, 9):
        page.do("comment", was="Good. So"[: end - 1], value="Good. So"[:end])
    assert f">{merged}</textarea>" in page.show()


def test_the_same_comment_typed_in_two_tabs_stands_once(page):
    for _tab in range(2):
        for end in range(1, 6):
            page.do("comment", was="hello"[: end - 1], value="hello"[:end])
    assert ">hello</textarea>" in page.show()


def test_one_undo_takes_back_a_typed_ten(page):
    tick(page, "0")
    form = {"do": "number", "item": "0", "value": "off", "number": "10", "column": f"q:{Q}"}
    act(page.cohort, form | {"who": page.who("0001"), "place": "here", "request": ""})
    assert page.value() == 10
    page.do("undo")
    assert page.value() is None


def test_a_mark_goes_to_the_answer_on_the_screen_and_not_to_one_that_came_since(
    office, page, report
):
    on_screen = page.who("0001")
    office.put("a again.ipynb", report(answer="I do not know.", take=2))
    page.update()
    assert page.who("0001") != on_screen
    form = {"do": "all", "who": on_screen, "column": f"q:{Q}", "place": "here", "request": ""}
    act(page.cohort, form)
    assert page.value() is None and text("marking.earlier", mark=10, full=10) in page.show()


@pytest.mark.parametrize("change", [{"deleted": "on"}, {"shared": ""}])
def test_taking_a_comment_from_the_answers_to_another_question_asks_first(page, change):
    page.do("comment", was="", value="Label the axes")
    page.do("reuse")
    kept = page.cohort.rubric(f"q:{Q}")[-1].id
    page.do("edit", **{f"item {kept} shared": "on"})
    assert "<small>1×" in page.show(column="q:08-stopping", edit="1")
    fields = {f"item {kept} {field}": typed for field, typed in change.items()}
    with refused("marking.moves_marks", count=1):
        page.do("edit", column="q:08-stopping", **fields)
    assert page.show().count('aria-pressed="true"') == 1


@pytest.mark.parametrize(("typed", "items"), [("3", 0), ("8", 2)])
def test_the_pdf_lists_no_item_as_met_under_a_typed_mark_that_is_lower(page, typed, items):
    tick(page, "0")
    tick(page, "1")
    page.mark_all("0001", typed)
    page.cohort.add_up()
    state = page.cohort.state
    [report] = marked(state.students, state.results, state.marks).values()
    assert len(report.feedback[Q].items) == items


def test_one_action_zeroes_the_blank_answers_and_one_undo_takes_it_back(page):
    page.do("direct", column="q:08-stopping", value="2")
    with pytest.raises(LabError) as refusal:
        page.do("blanks")
    assert refusal.value.key == "marking.zero_how_many"
    assert refusal.value.values["count"] == 13
    page.do("blanks", sure="")
    assert [page.value(column=f"q:{q}") for q in (Q, "08-stopping", "08-unseen")] == [None, 2, 0]
    page.do("undo")
    assert page.value(column="q:08-unseen") is None


def test_the_class_list_is_sorted_by_any_column_and_says_whose_pdf_is_outdated(office, page):
    page.mark_all("0001", 9)
    page.mark_all("0002", 10)
    office.grade()
    page.do("direct", "0002", value="9.5")
    rows = page.show("class", sort="-total").split("data-row")[1:]
    assert "0002" in rows[0] and f">{text('marking.outdated')}</a>" in rows[0]
    assert f">{text('marking.ready')}</a>" in rows[1]
    assert 'href="marked/0001-Student%20A.pdf"' in rows[1]


def test_the_pdf_has_the_mark_on_its_cover_and_the_items_under_the_answer(office, report, tmp_path):
    solved = build.notebook(LESSONS / "08_lab_report.md", "en", solved=True)
    (tmp_path / "course").mkdir()
    nbformat.write(solved, tmp_path / "course" / "08_lab_report.ipynb")
    office.put("a.ipynb", report("李四", "0002"))
    office.grade(course=tmp_path / "course")
    page = office.page()
    page.decide("give", "a.ipynb", "0007")
    page.mark_all("0007", 8)
    page.do("comment", "0007", was="", value="Label the axes #1 $x$")
    page.do("reuse", "0007")
    page.do("comment", "0007", was="", value=r"*Well* put, for $5 or $6: $\eta^2$")
    page.do("comment", "0007", "comment", was="", value="分析透彻 $x^2$")
    tick(page, "0", "0007")
    page.do("direct", "0007", "penalty", value="1")
    office.grade()
    pages = PdfReader(office.out / "marked" / "0007-李四.pdf").pages
    cover, *body = ("".join(page.extract_text().split()) for page in pages)
    assert "0007" in cover and "30.7" in cover and "分析透彻𝑥2" in cover
    items = r"4/10.?\+4Tellsslowtraining.*?Labeltheaxes#1𝑥.?Missing:Explains"
    remarks = rf"Itfalls\..{{0,40}}{items}.*?\*Well\*put,for\$5or\$6:𝜂2"
    for line in (
        "Howthetotalof30.7wasreached",
        "Experiments:4.3of100,withaweightof40%,gives1.72",
        "Answers:60of80,withaweightof40%,gives30",
        "Exercisesnotpassed:",
        "Penalty:1taken",
        "Missing:4.",
    ):
        assert line in "".join(body[:2])
    assert re.search(remarks, "".join(body))


def test_a_comment_that_is_too_long_for_the_cover_stands_whole_on_the_next_page(office, report):
    office.put("a.ipynb", report())
    office.grade()
    page = office.page()
    page.mark_all("0001", 8)
    lines = [f"Remark {number}." for number in range(25)]
    page.do("comment", column="comment", was="", value="\n".join(lines))
    office.grade()
    pages = PdfReader(office.out / "marked" / "0001-Student A.pdf").pages
    cover, first = (each.extract_text() for each in pages[:2])
    assert text("export.overleaf") in cover and text("export.box_date") in cover
    assert all(line in first for line in lines)


def test_all_of_a_students_work_is_shown_and_a_reworded_question_is_flagged(
    office, report, tmp_path
):
    Image.new("RGB", (60, 40), "teal").save(png := io.BytesIO(), "png")
    picture = {"image/png": base64.b64encode(png.getvalue()).decode()}
    work = report(answer="Mine: $E^2$")
    after = [cell["id"] for cell in work["cells"]].index(f"{Q}-answer") + 1
    outputs = [{"data": picture}, {"data": {"text/html": "<table><tr><td>42!</td></tr></table>"}}]
    work["cells"][after:after] = [
        {"cell_type": "markdown", "source": "## 1 More ![](attachment:a)"},
        {"cell_type": "code", "source": "my_plot", "outputs": outputs},
    ]
    work["cells"][after]["attachments"] = {"a": picture}
    work["cells"].append({"cell_type": "markdown", "source": "An afterthought."})
    office.put("a.ipynb", work)
    init(tmp_path / "course", "en")
    course = nbformat.read(path := tmp_path / "course" / "08_lab_report.ipynb", 4)
    next(c for c in course.cells if c.id == f"{Q}-question").source = "**Question 2.** Why not?"
    nbformat.write(course, path)
    office.grade(course=path.parent)
    assert office.rows()["0001"]["Submission"] == text("grading.kind_reworded")
    page = office.page()
    answer, loose, records = re.split('class="loose|id="records"', page.show())
    assert all(w in answer for w in ("Why not?", 'class="question"', "<msup>", "my_plot", "42!"))
    assert (answer.count("<img"), records.count("<img")) == (2, 1) and "An afterthought." in loose
    assert all(words in page.show("student") for words in ("42!", "An afterthought."))


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, name, attributes):
        self.found.append((name, dict(attributes)))


def test_whatever_a_student_or_the_teacher_wrote_is_inert(office, signed):
    answer = f"{HOSTILE}\n\n[x](javascript:alert(1)) ![](../a.png) <a data-key=1 data-do=all>y</a>"
    work = signed(HOSTILE, HOSTILE, answer * 3, HOSTILE)
    for output in (o for cell in work["cells"] for o in cell.get("outputs", [])):
        for entry in output["metadata"]["labkit"]["entries"]:
            entry.update(description=HOSTILE, title=HOSTILE)
    office.put("a.zip", office.zipped({"<script>.ipynb": work, "<iframe>.ipynb": b""}))
    office.put("0003.ipynb", signed("李四", "0002", answer * 3))
    office.grade()
    page = office.page()
    [number] = [student.key for student in page.cohort.queue if student.name == HOSTILE]
    page.do("comment", number, was="", value=f"</textarea>{HOSTILE}")
    page.edit(_0_words=f"</textarea>{HOSTILE}")
    tick(page, "0", number)
    views = [page.show(view, number) for view in ("class", "question", "student", "settle")]
    for html in [*views, page.show("shared", number, other="3"), page.show(number=number, edit="")]:
        assert "&lt;script&gt;alert(1)" in html and html.count('data-do="all"') < 2
        for name, attributes in Tags(html).found:
            assert name != "iframe" and (name != "script" or attributes["src"] == "keys.js")
            assert not any(key.startswith("on") for key in attributes)
            address = attributes.get("href", attributes.get("src", ""))
            assert re.fullmatch(r"data:(,|image/png;.*)|[\w.?=&%+-]*", address)


def test_work_that_is_absent_or_set_aside_can_be_looked_at_and_marked(office, report, signed, pdfs):
    office.put("a.ipynb", report())
    office.put("b.ipynb", signed("李四", "0002"))
    office.out.mkdir()
    rules = "[weights]\nanswers = 1\n[notebooks.01_neuron]\n[notebooks.08_lab_report]\n"
    (office.out / "required.toml").write_text(rules, encoding="utf-8")
    office.grade(roster=office.roster("0001,Student A", "0002,李四"))
    page = office.page()
    aside = page.who("0002")
    page.decide("give", "b.ipynb", "")
    assert saying("grading.not_handed_in").search(page.show("student", "0002"))
    assert "The answer of 李四" in page.show("student", who=aside) and aside in page.show("settle")
    course = page.cohort.course
    absent = text("grading.not_handed_in", lesson=course.lessons["01_neuron"].title)
    assert absent in page.show(column=next(iter(course.questions)))
    page.mark_all("0001", 5)
    office.grade()
    assert pdfs == [("0001", "50", "")] and office.released() == [
        "0001-Student A-08_lab_report.pdf"
    ]
