"""The marking page, below the browser: what it shows, and what each action saves."""

import base64
import io
import re
from html.parser import HTMLParser

import nbformat
import pytest
from PIL import Image
from pypdf import PdfReader
from student import LESSONS

from labkit.handout.folder import init
from labkit.marking.mark.rubric import split_model
from labkit.messages import LabError
from lessons import build

Q = "08-step-size"
HOSTILE = '<script>alert(1)</script><img src=x onerror=alert(1)>"><iframe>'


@pytest.fixture
def page(office, report, signed, pdfs):
    """With the usual rubric: items 0, 1 and 2, of 4, 3 and 3 points."""
    office.put("a.ipynb", report())
    office.put("b.ipynb", signed("李四", "0002"))
    office.grade()
    return office.page()


def tick(page, item, number="0001", value="on"):
    page.do("tick", number, item=item, value=value)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_every_model_answer_of_the_report_gives_a_rubric_of_ten_points(lang):
    cells = build.notebook(LESSONS / "08_lab_report.md", lang, solved=True).cells
    for cell in (cell for cell in cells if cell.id.endswith("-answer")):
        answer, items = split_model(cell.source)
        assert [item.points for item in items] == [4, 3, 3]
        assert all(item.words[1:] in cell.source.removeprefix(answer) for item in items)


def test_a_change_to_an_item_changes_every_mark_that_used_it(office, page):
    tick(page, "0")
    page.do("all", "0002")
    page.do("edit", item="0", what="points", value="2.5")
    page.do("edit", item="new", what="points", value="-4")
    tick(page, "new")
    page.update()
    assert [row[Q] for row in office.rows().values()] == [0, 8.5]
    page.do("edit", item="1", what="delete")
    assert page.value("0002") == 5.5
    for _ in range(4):
        page.do("undo")
    assert (page.value(), page.value("0002")) == (4, 10)
    assert re.search(r"Mean 7 of 10.*2×.*Rests on", page.show("class"), re.DOTALL)


def test_a_direct_mark_is_held_to_its_range_and_ends_with_the_next_item(page):
    page.do("direct", value="７,５")
    for typed in ("85", "nan", "-1", "good"):
        with pytest.raises(LabError, match="from 0 to 10"):
            page.do("direct", value=typed)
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
    assert "Student A" not in shown and "0001" not in shown and "Student 1" in shown


def test_typing_over_the_pages_mark_counts_and_is_said(office, page, pdfs):
    page.mark_all("0001", 8)
    page.update()
    with office.editing() as (_, cell):
        cell("0001", Q).value = 0
    office.grade()
    page.update()
    assert pdfs == [("0001", "29.3", "")] and "0, typed in place of 8" in office.problems()[0][2]
    assert page.value() == 0 and "typed in the gradebook" in page.show()


def test_two_marks_given_apart_hold_the_pdf_until_the_teacher_chooses(office, page, pdfs):
    office.mark("0001", 8)
    tick(page, "0")  # before the page has seen the gradebook's
    office.grade()
    assert not pdfs and "has 8, but the marking page has 4" in office.problems()[0][2]
    page.update()
    assert "Use the page&#x27;s 4" in page.show()
    page.do("direct", value="")
    office.grade()
    assert pdfs == [("0001", "31.3", "")] and not office.problems()


def test_marking_over_a_typed_mark_can_be_undone_and_typed_over_again(office, page):
    office.mark("0001", 8)
    page.update()
    tick(page, "0")
    page.update()
    assert office.rows()["0001"][Q] == 4
    page.do("undo")
    page.update()
    assert office.rows()["0001"][Q] == 8
    tick(page, "1")
    page.update()
    office.mark("0001", 8)
    page.update()
    assert office.rows()["0001"][Q] == page.value() == 8


def test_an_open_gradebook_is_left_alone_and_gets_the_marks_later(office, page):
    (lock := office.out / "~$gradebook.xlsx").touch()
    tick(page, "0")
    page.update()
    assert not page.desk.state.saved and len(list(office.out.glob("gradebook*"))) == 1
    lock.unlink()
    page.update()
    assert office.rows()["0001"][Q] == 4


def test_the_pdf_has_the_mark_on_its_cover_and_the_items_under_the_answer(office, report, tmp_path):
    solved = build.notebook(LESSONS / "08_lab_report.md", "en", solved=True)
    nbformat.write(solved, tmp_path / "08_lab_report.ipynb")
    office.put("a.ipynb", report("李四", "0002"))
    office.grade(answers=tmp_path)
    page = office.page()
    page.decide("give", "a.ipynb", "0007")
    page.mark_all("0007", 8)
    page.do("comment", "0007", was="", value="Label the axes #1 $x$")
    page.do("reuse", "0007")
    page.do("comment", "0007", was="", value="*Well* put")
    page.do("comment", "0007", "comment", was="", value="分析透彻")
    tick(page, "0", "0007")
    office.grade()
    pages = PdfReader(office.out / "marked" / "0007-李四.pdf").pages
    cover, *body = ("".join(page.extract_text().split()) for page in pages)
    assert "0007" in cover and "31.3" in cover and "分析透彻" in cover
    items = r"4/10.?\+4Tellsslowtraining.*?Labeltheaxes#1\$x\$.?Missing:Predicts"
    remarks = rf"Itfalls\..{{0,40}}{items}.*?\*Well\*put"
    assert re.search(remarks, "".join(body))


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
    assert office.rows()["0001"]["Submission"] == "question reworded"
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
    [number] = [student.key for student in page.desk.queue if student.name == HOSTILE]
    page.do("comment", number, was="", value=f"</textarea>{HOSTILE}")
    page.do("edit", number, item="0", what="words", value=f"</textarea>{HOSTILE}")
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
    assert "was not handed in" in page.show("student", "0002")
    assert "The answer of 李四" in page.show("student", who=aside) and aside in page.show("settle")
    assert "01_neuron was not handed in" in page.show(column=next(iter(page.desk.course.questions)))
    page.mark_all("0001", 5)
    office.grade()
    assert pdfs == [("0001", "50", "")] and office.released() == [
        "0001-Student A-08_lab_report.pdf"
    ]
