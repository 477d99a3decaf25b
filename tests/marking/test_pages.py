import base64
import io
import re
from html.parser import HTMLParser

from PIL import Image

from labkit.marking import pieces
from labkit.notebook.export import markdown

HOSTILE = '<script>alert(1)</script><img src=x onerror=alert(1)>"><iframe>'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.html = [], path.read_text(encoding="utf-8")
        self.feed(self.html)

    def handle_starttag(self, name, attributes):
        self.tags.append((name, dict(attributes)))


def pages(office, pattern="*"):
    return [Page(path) for path in office.out.glob(f"pages/{pattern}.html")]


def test_each_answer_stands_beside_its_own_figures_with_its_formulas(office, handed_in, report):
    office.put(handed_in.name, handed_in.read_bytes())
    office.put("a.ipynb", report(answer="Mine: $E^2$"))
    office.grade()
    [page] = [page for page in pages(office, "question-*") if "Mine:" in page.html]
    _, mine, theirs = page.html.split("<section>")
    assert "Mine:" in mine and "<msup>" in mine and mine.count("<img") == 1
    assert "学号 00123" in theirs and theirs.count("<img") == 4  # two runs, their overlay, a sweep
    for page in pages(office):
        for name, attributes in page.tags:
            address = attributes.get("src") or attributes.get("href") or "index.html"
            assert (office.out / "pages" / address.partition("#")[0]).is_file()
            assert name != "img" or attributes["loading"] == "lazy"


def test_cells_added_under_an_answer_are_shown_with_their_pictures(office, report):
    Image.new("RGB", (60, 40), "teal").save(png := io.BytesIO(), "png")
    picture = {"image/png": base64.b64encode(png.getvalue()).decode()}
    work = report()
    after = [cell["id"] for cell in work["cells"]].index("08-eta-answer") + 1
    work["cells"][after:after] = [
        {
            "cell_type": "markdown",
            "source": "More ![](attachment:a)",
            "attachments": {"a": picture},
        },
        {"cell_type": "code", "source": "my_plot", "outputs": [{"data": picture}, {"text": "42!"}]},
    ]
    office.put("a.ipynb", work)
    office.grade()
    [page] = [page for page in pages(office, "question-*") if "It falls." in page.html]
    answer = re.search('class="answer".*class="records"', page.html, re.DOTALL)[0]
    assert all(words in answer for words in ("More", "my_plot", "42!"))
    assert answer.count('src="figures/') == 2


def test_whatever_a_student_wrote_is_inert(office, report):
    work = report(HOSTILE, HOSTILE, f"{HOSTILE}\n\n[x](javascript:alert(1)) ![](../a.png)", HOSTILE)
    for output in (o for cell in work["cells"] for o in cell.get("outputs", [])):
        for entry in output["metadata"]["labkit"]["entries"]:
            entry.update(description=HOSTILE, title=HOSTILE, results={"Final E": HOSTILE})
    office.put("a.zip", office.zipped({"<script>.ipynb": work, "<iframe>.ipynb": b""}))
    office.grade()
    assert "&lt;script&gt;alert(1)" in pages(office, "student-*")[0].html
    for page in pages(office):
        assert "default-src 'none'" in page.tags[3][1]["content"]
        for name, attributes in page.tags:
            assert name not in ("script", "iframe")
            assert not any(key.startswith("on") for key in attributes)
            assert re.fullmatch(
                r"(figures/)?[\w.#-]*", attributes.get("href", attributes.get("src", ""))
            )


def test_an_answer_that_defeats_pandoc_is_shown_as_text_and_spoils_no_other(
    office, report, monkeypatch
):
    def to_html(cells):
        if any("Too hard" in cell.source for cell in cells):
            raise RecursionError
        return markdown.to_html(cells)

    monkeypatch.setattr(pieces, "to_html", to_html)
    office.put("a.ipynb", report(answer="Mine: $E^2$"))
    office.put("b.ipynb", report("李四", "0002", "Too hard: $E^3$"))
    office.grade()
    [page] = [page for page in pages(office, "question-*") if "Mine:" in page.html]
    assert "$E^2$" not in page.html and "<pre>Too hard: $E^3$" in page.html


def test_the_pages_of_withdrawn_work_go(office, report):
    office.put("a.ipynb", report())
    office.put("b.ipynb", report("李四", "0002"))
    office.grade()
    (office.inbox / "b.ipynb").unlink()
    office.grade()
    assert len(pages(office, "student-*")) == len(list(office.out.glob("pages/figures/*"))) == 1
