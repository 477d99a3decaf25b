"""Whatever JupyterLab shows of a student's own work reaches the teacher, under its question."""

import base64
import copy
import io
import json
import random
import re
from itertools import count

import pytest
from documents import shown
from PIL import Image

from labkit.export.document import unshown
from labkit.export.fragments import CODE, LOOSE, work_html
from labkit.export.report import WRITERS, render
from labkit.marking.grade import grade, update
from labkit.marking.page import cohort, views
from labkit.reading.cells import Cell, Role
from labkit.reading.versions import LABKITS_COURSE, labkits_edition, notebooks_of, originals
from labkit.reading.work import read_work

# @ stands for a mark that JupyterLab shows, and % for one that it hides.
PROSE = [
    "@",
    "## 1 @\n@",
    "# @",
    "**@** *@* ~~@~~ `@`",
    "- @\n  1. @\n\n> @",
    "|@|b|\n|-|-|\n|@|$x$|",
    "@\n|a|\n|-|\n|@|",
    "```python\n@ = 1\n```",
    "    @",
    "[@](https://example.org/%)",
    r"$\text{@}$ and $$\frac{1}{2}$$ @",
    r"$\nosuch{@}$",
    "@</br>@<br/>@",
    "@ <!-- % --> @",
    "<!--\n%\n-->\n@",
    "<table><caption>@</caption><tr><th colspan=2>@<tr><td>@<td><b>@</table>",
    "<table>@<tr><td><table><tr><td>@</table></td></tr></table>",
    "<details><summary>@</summary>\n\n@\n\n</details>",
    "<center><font color=red>@</font></center>@",
    "<ul>@<li>@</ul><dl><dt>@<dd>@</dl>",
    "<figure><figcaption>@</figcaption></figure><h3>@</h3>",
    "<div><b>@\n\n@",
    "<pre>@</pre><kbd>@</kbd><unknown>@</unknown>",
    "@<script>%</script><style>%</style>",
    "**Question 3.** @",
    "误差@下降，\n然后@。",
]
WIDE = "<table><tr>" + "<td>@</td>" * 14 + "</tr><tr><td colspan=14>@</td></tr></table>"
OUTPUTS = [
    {"output_type": "stream", "name": "stdout", "text": "@\n<b>@</b>"},
    {"output_type": "stream", "name": "stdout", "text": "<@>"},
    {"output_type": "stream", "name": "stderr", "text": "%\r@"},
    {"output_type": "error", "ename": "ValueError", "evalue": "@"},
    {"data": {"text/plain": "array([@])"}},
    {"data": {"text/markdown": "## 2 @", "text/plain": "%"}},
    {"data": {"text/latex": r"$\displaystyle \text{@}$ @", "text/plain": "%"}},
    {"data": {"text/html": "<style>%</style><table><tr><th>@<td>$@<td>$@", "text/plain": "%"}},
    {"data": {"text/html": WIDE}},
    {"data": {"application/json": {"key": "@"}, "text/plain": "%"}},
]
SLOT, UNDER, IN_QUESTION, ABOVE, IN_LESSON, IN_NOTE, IN_CODE, AT_END = PLACES = range(8)


class Scribbler:
    """Writes all over a notebook, and notes under which heading each mark belongs."""

    def __init__(self, nb, seed):
        self.nb, self.random, self.numbers = copy.deepcopy(nb), random.Random(seed), count(1000)
        for cell in self.nb["cells"]:
            cell["source"] = "".join(cell["source"])
        self.homes, self.hidden = {}, []  # a home is a question's id, or None for anywhere
        self.course = list(self.nb["cells"])

    def marked(self, form, home):
        def mark(sign):
            word = f"Z{next(self.numbers)}Z"
            self.hidden.append(word) if sign[0] == "%" else self.homes.update({word: home})
            return word

        return json.loads(re.sub("[@%]", mark, json.dumps(form)))

    def prose(self, home):
        return self.marked(self.random.choice(PROSE), home)

    def new_cell(self, home):
        cell = {"id": f"new{next(self.numbers)}", "metadata": {}}
        kind = self.random.choice(["markdown", "markdown", "code", "code", "raw"])
        if kind == "code":
            outputs = self.marked(self.random.sample(OUTPUTS, 2), home)
            outputs = [{"output_type": "display_data"} | output for output in outputs]
            cell |= {"source": self.marked("f()  # @", home), "outputs": outputs}
        else:
            cell["source"] = self.prose(home) if kind == "markdown" else self.marked("@", home)
        return cell | {"cell_type": kind}

    def tagged(self, *tags, kind="markdown"):
        return [
            cell
            for cell in self.course
            if cell["cell_type"] == kind and {*(cell["metadata"].get("tags") or [""])} & {*tags}
        ]

    def scribble(self):
        question = self.random.choice(self.tagged("question"))
        name, cells = question["id"].removesuffix("-question"), self.nb["cells"]
        slot = next(cell for cell in cells if cell["id"] == f"{name}-answer")
        place = self.random.choice(PLACES)
        if place == UNDER:
            cells.insert(cells.index(slot) + 1, self.new_cell(name))
        elif place == ABOVE:  # which may be under the answer before it
            cells.insert(cells.index(question), self.new_cell(None))
        elif place == AT_END:
            cells.append(self.new_cell(None))
        elif place == IN_CODE:
            cell = self.random.choice([c for c in self.course if c["cell_type"] == "code"])
            cell["source"] = cell["source"] + self.marked("\n# @", None)
        else:
            cell = {SLOT: slot, IN_QUESTION: question}.get(place) or self.random.choice(
                self.tagged("") if place == IN_LESSON else self.tagged("guide", "hint")
            )
            typed = self.prose(name if place in (SLOT, IN_QUESTION) else None)
            cell["source"] = cell["source"] + "\n\n" + typed


def scribbled(seed):
    """Of either edition and language; most are the report."""
    chance = random.Random(seed)
    lesson = "08_lab_report" if seed % 4 < 3 else "05_backprop"
    version = labkits_edition(1) if seed % 2 else LABKITS_COURSE
    nb = notebooks_of(version)[lesson, chance.choice(["en", "zh"])]
    scribbler = Scribbler(nb, seed)
    for _ in range(70):
        scribbler.scribble()
    return scribbler


SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8))]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("to", WRITERS)
def test_every_mark_is_in_each_export_under_its_question(seed, to):
    scribbler = scribbled(seed)
    work = read_work(scribbler.nb)
    words = shown(render(work, to)[0], to)
    assert [mark for mark in scribbler.homes if mark not in words] == []
    assert [mark for mark in scribbler.hidden if mark in words] == []
    # Each question's number stands once, in order, but for the one that PROSE imitates.
    starts, start = {}, 0
    for question in work.questions:
        label = re.compile(rf"(Question|问题){question.number}(?![\d的]|\.Z\d|Z\d|Figure)")
        start = starts[question.id] = label.search(words, start).end()
    ends = dict(zip(starts, [*list(starts.values())[1:], len(words)], strict=True))
    for mark, home in scribbler.homes.items():
        assert not home or starts[home] <= words.index(mark) < ends[home], (mark, home)


def test_every_mark_is_on_the_marking_page(tmp_path):
    """A report of this edition is shown question by question, and one of the first whole."""
    (inbox := tmp_path / "inbox").mkdir()
    scribblers = {"1": scribbled(0), "2": scribbled(1)}
    for number, scribbler in scribblers.items():
        setup = next(cell for cell in scribbler.nb["cells"] if cell["id"] == "08-setup")
        setup["source"] = setup["source"].replace('number=""', f'number="{number}"')
        (inbox / f"{number}.ipynb").write_text(json.dumps(scribbler.nb), encoding="utf-8")
    grade(inbox, tmp_path / "marks")
    marking = cohort.Cohort(tmp_path / "marks", update(tmp_path / "marks"))

    def page(view, number, **query):
        who = views.handle(marking.students[number])
        return views.render(marking, view, {"who": who, **query}).decode()

    for number, scribbler in scribblers.items():
        whole = page("student", number)
        assert [mark for mark in scribbler.homes if mark not in whole] == []
    for column, question in marking.course.questions.items():
        shows = page("question", "1", column=column)
        homes = scribblers["1"].homes.items()
        assert [mark for mark, home in homes if home == question.id and mark not in shows] == []


def test_every_mark_is_in_the_html_of_its_own_question():
    scribblers = [scribbled(seed) for seed in range(4)]
    pages = work_html([read_work(scribbler.nb) for scribbler in scribblers])
    for scribbler, page in zip(scribblers, pages, strict=True):
        parts = {key: shown(f"<body>{html}".encode(), "html") for key, html in page.items()}
        whole = "".join(parts.values())
        lost = [m for m, home in scribbler.homes.items() if m not in parts.get(home, whole)]
        assert lost == []
        assert [mark for mark in scribbler.hidden if mark in whole] == []


def test_an_untouched_notebook_shows_the_marker_nothing():
    notebooks = [original.notebook for original in originals()]
    for page in work_html([read_work(nb) for nb in notebooks]):
        assert {LOOSE, CODE} <= page.keys() and not any(page.values())


def with_output(blank, output):
    slot = next(i for i, cell in enumerate(blank["cells"]) if cell["id"].endswith("-answer"))
    cell = {"cell_type": "code", "id": "new", "source": "f()", "outputs": [output]}
    blank["cells"].insert(slot + 1, cell)
    return read_work(blank)


def svg(content):
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100">{content}</svg>'


@pytest.mark.parametrize(
    ("output", "named"),
    [
        ({"data": {"application/vnd.plotly.v1+json": {}, "text/plain": "Figure"}}, "plotly"),
        ({"data": {"application/vnd.jupyter.widget-view+json": {}}}, "widget"),
        ({"data": {"text/html": "<div></div><script>draw()</script>"}}, "<script>"),
        ({"data": {"text/markdown": '<video src="a.mp4"></video>'}}, "<video>"),
        ({"data": {"text/html": '<img src="https://example.org/a.png">'}}, "example.org/a.png"),
        ({"data": {"image/svg+xml": svg("<foreignObject><p>a</p></foreignObject>")}}, "SVG"),
        ({"data": {"image/png": "broken"}}, "left out"),
        ({"name": "stdout", "text": "first\n" + "line\n" * 99}, "first"),
        ({"name": "stdout", "text": "long" * 500}, "longlong"),
    ],
)
def test_what_cannot_be_printed_is_named_before_handing_in(blank, output, named):
    [warning] = unshown(with_output(blank, output), None)
    assert warning.startswith("Question 1: ") and named in warning


def test_nonsense_in_an_output_costs_that_output_alone(blank):
    chance = random.Random(0)
    junk = [None, 1, "", "<", "\ud800\x00", [], [[]], [1, {}], {}, {"a": [None]}, "<svg"]
    forms = ["text/html", "text/markdown", "text/latex", "text/plain", "application/json"]
    forms += ["image/png", "image/svg+xml"]

    def some(*keys):
        return {key: chance.choice(junk) for key in keys if chance.random() < 0.3}

    for _ in range(60):
        about = {"labkit": some("facts", "caption", "check")}
        output = {"data": some(*forms), "metadata": about} | some("text", "ename", "data")
        work = with_output(blank, output)
    work.questions[0].answer.append(Cell("", "markdown", "STILL HERE", Role.ADDED))
    assert "STILLHERE" in shown(render(work, "pdf")[0], "pdf")


def test_an_svg_output_becomes_a_picture_that_loads_nothing(blank, png, tmp_path):
    (tmp_path / "outside.png").write_bytes(png)
    drawing = '<rect width="100" height="100" fill="#f00"/><text x="110" y="50">w₁</text>'
    work = with_output(blank, {"data": {"image/svg+xml": svg(drawing + "<script>f()</script>")}})
    page = work_html([work])[0][work.questions[0].id]
    picture = Image.open(io.BytesIO(base64.b64decode(re.search('base64,([^"]+)', page)[1])))
    assert picture.convert("RGB").getpixel((20, 20)) == (255, 0, 0)
    assert picture.convert("L").crop((220, 0, 400, 200)).getextrema()[0] < 100  # the lettering
    assert "w₁" in page and "script" not in page
    linked = svg(f'<image href="{(tmp_path / "outside.png").as_posix()}" width="9" height="9"/>')
    assert unshown(with_output(blank, {"data": {"image/svg+xml": linked}}), tmp_path)
