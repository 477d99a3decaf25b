import base64
import io
import json
import re
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
from documents import W, part, pictures_in, shown, squeezed
from PIL import Image
from pypdf import PdfReader

from labkit.messages import LANGUAGES, LabError
from labkit.notebook.export import pdf
from labkit.notebook.export.document import Feedback
from labkit.notebook.export.export import WRITERS, export, render
from labkit.notebook.export.markdown import parse
from labkit.notebook.export.pictures import self_contained
from labkit.notebook.records.outputs import logbook_of
from labkit.notebook.records.record import Picture
from labkit.notebook.records.sheets import condensed
from labkit.notebook.work.reading import read_work
from lessons import build

MARKUP = '#read("x") <b>$a$ | *b* @c \\ ]</b> // &amp;'


def cell(nb, tag):
    return next(cell for cell in nb["cells"] if tag in cell["metadata"].get("tags", []))


def add_code(nb, source, *outputs):
    nb["cells"].append(
        {"cell_type": "code", "source": source, "outputs": [*outputs], "metadata": {}}
    )


@pytest.mark.parametrize("to", WRITERS)
def test_a_finished_report_has_its_cover_answers_and_records_and_no_panel_code(saved, to):
    done = export(saved, to)
    assert (done.path, done.warnings) == (saved.with_suffix(f".{to}"), [])
    content, nb = done.path.read_bytes(), json.loads(saved.read_bytes())
    words = shown(content, to)
    cover = (
        "姓名 学号 院系 班级 课程名称 实验名称 实验日期 同组人 实验成绩 总成绩 教师评语 教师签字"
    )
    for expected in [*cover.split(), "张三", "00123", "1实验目的", "图1", "表1", "偏置"]:
        assert expected in words
    assert words.count("题的分析") == len(read_work(nb).questions)
    for left_out in (
        "lk.explore",
        "lk.setup",
        "lk.Settings",
        "lk.checklist",
        "导出时会自动略去",
        "VBox",
        "最近一次检查",
    ):
        assert left_out not in words
    logbook = logbook_of(nb)
    recorded = [
        s for p in logbook.panels() for s in condensed(logbook, p) if isinstance(s, Picture)
    ]
    diagrams = sum("lk.diagram(" in "".join(cell["source"]) for cell in nb["cells"])
    assert pictures_in(content, to) == len(recorded) + diagrams > 15


def test_records_that_only_the_journal_has_are_exported(saved):
    before = export(saved, "html").path.read_bytes()
    nb = json.loads(saved.read_bytes())
    for each in nb["cells"]:
        if "lk.explore" in "".join(each["source"]):
            each["outputs"] = []
    saved.write_text(json.dumps(nb), encoding="utf-8")
    assert export(saved, "html").path.read_bytes() == before


@pytest.mark.parametrize("to", WRITERS)
def test_names_marks_and_outputs_stay_text(saved, to):
    nb = json.loads(saved.read_bytes())
    cell(nb, "setup")["source"] = f"lk.setup(partners={'A' + MARKUP!r})"
    record = next(
        entry
        for each in nb["cells"]
        for output in each.get("outputs", [])
        for entry in output.get("metadata", {}).get("labkit", {}).get("entries", [])
        if entry.get("results")
    )
    record.update(results={"B" + MARKUP: "C" + MARKUP}, description="D" + MARKUP)
    add_code(nb, "data", {"data": {"text/plain": "E" + MARKUP}})
    feedback = {"08-eta": Feedback("G" + MARKUP, ["H" + MARKUP], "I" + MARKUP + "\n\x00")}
    comment = "F" + MARKUP + "\n\x00 很好"
    content, _ = render(read_work(nb), to, mark="87.5", comment=comment, feedback=feedback)
    words = shown(content, to)
    assert [letter for letter in "ABCDEFGHI" if squeezed(letter + MARKUP) not in words] == []
    assert "实验成绩87.5" in words and "很好" in words


@pytest.mark.parametrize("to", WRITERS)
def test_a_broken_formula_and_a_lost_picture_are_named_and_the_rest_is_there(blank, png, to):
    pasted = {"p.png": {"image/png": base64.b64encode(png).decode()}}
    source = r"Before $\frac{1$ ![](lost.png) ![](attachment:p.png) after."
    cell(blank, "answer").update(source=source, attachments=pasted)
    add_code(blank, "print(6 * 7)", {"name": "stdout", "text": ["forty-two\n"] * 100})
    content, warnings = render(read_work(blank), to)
    assert len(warnings) == 3 and r"\frac{1" in warnings[1] and "lost.png" in warnings[2]
    assert pictures_in(content, to) == 1
    words = shown(content, to)
    assert all(kept in words for kept in ("after.", "Notanswered.", "print(6*7)", "60morelines"))


def test_a_formula_that_only_typst_rejects_costs_that_formula_alone(blank, monkeypatch):
    monkeypatch.setattr(pdf, "_mend", lambda formula, _: formula.replace("zeta", "nosuchsymbol"))
    cell(blank, "answer")["source"] = r"$\zeta$ and $\xi$"
    content, [warning] = render(read_work(blank), "pdf")
    assert r"\zeta" in warning and "\\zetaand𝜉" in shown(content, "pdf")


def test_the_pdf_is_a4_with_numbered_pages_and_a_glyph_for_each_character(saved):
    nb = json.loads(saved.read_bytes())
    cell(nb, "setup")["source"] = 'lk.setup(name="张喆玥珺")'
    pages = PdfReader(io.BytesIO(render(read_work(nb), "pdf")[0])).pages
    assert {(round(p.mediabox.width), round(p.mediabox.height)) for p in pages} == {(595, 842)}
    assert squeezed(pages[3].extract_text()).endswith(f"3/{len(pages) - 1}")
    fonts = {f.get_object()["/BaseFont"] for p in pages for f in p["/Resources"]["/Font"].values()}
    assert any("NotoSansCJKsc" in font for font in fonts)
    assert not any("LastResort" in font for font in fonts)


def test_word_gets_native_equations_captions_page_numbers_and_a_chinese_font(saved):
    docx = export(saved, "docx").path.read_bytes()
    for name in zipfile.ZipFile(io.BytesIO(docx)).namelist():
        if name.endswith((".xml", ".rels")):
            ElementTree.fromstring(part(docx, name))
    body, styles = part(docx), part(docx, "word/styles.xml")
    assert body.count("<m:oMath>") > 20 and "\\eta" not in body
    assert body.count("SEQ 图") == pictures_in(docx, "docx")
    assert "footerReference" in body and '"PAGE"' in part(docx, "word/footer1.xml")
    assert 'w:eastAsia="SimSun"' in styles
    used = set(re.findall('<w:(?:p|tbl)Style w:val="([^"]+)"', body))
    assert used <= set(re.findall('w:styleId="([^"]+)"', styles))


def test_the_page_is_one_file_that_may_load_nothing(saved):
    page = export(saved, "html").path.read_text(encoding="utf-8")
    assert "default-src 'none'" in page and "<script" not in page and "<math" in page
    assert set(re.findall(r'(?:src|href)="(#|[^:"]*)', page)) - {"#"} == {"data"}


def test_a_table_too_wide_for_the_page_goes_on_below_and_loses_no_column(saved):
    nb = json.loads(saved.read_bytes())
    work = read_work(nb)
    work.logbook.records("task1")[0].results.update({f"k{i}": f"value-{i:06}" for i in range(20)})
    page = render(work, "html")[0].decode()
    assert all(f">value-{i:06}</td>" in page for i in range(20))
    assert max(row.count("value-") for row in page.split("<tr")) <= 7


@pytest.mark.slow
@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_formula_and_exercise_of_the_solved_lessons_is_typeset(lang):
    lessons = [build.notebook(source, lang, solved=True) for source in build.sources()]
    works = [read_work(nb) for nb in lessons]
    assert [
        w for p in parse([[c for work in works for c in work.cells]])[0] for w in p.warnings
    ] == []
    whole = read_work(lessons[0] | {"cells": [cell for nb in lessons for cell in nb["cells"]]})
    content, warnings = render(whole, "docx")
    assert warnings == [] and "$" not in shown(content, "docx")
    assert all(f"def{e.name}(" in shown(content, "docx") for work in works for e in work.exercises)
    assert render(whole, "pdf")[1] == []


def test_a_moved_answer_and_its_feedback_are_printed_under_their_question(saved):
    nb = json.loads(saved.read_bytes())
    moved = next(cell for cell in nb["cells"] if cell["id"] == "08-eta-answer")
    nb["cells"] = [
        c
        for c in nb["cells"]
        if c is not moved and not c["id"].startswith(("08-init-q", "08-init-a"))
    ]
    nb["cells"].append(moved | {"source": "MOVED"})
    feedback = {"08-eta": Feedback("7/10", ["ITEM"], "COMMENT"), "08-init": Feedback("0/10")}
    words = shown(render(read_work(nb), "html", feedback=feedback)[0], "html")
    assert re.search("问题3[^问]*MOVED得分：7/10ITEMCOMMENT.*问题4", words)
    assert re.search("问题7.{0,200}未作答。得分：0/10$", words) and words.count("MOVED") == 1


def test_code_for_the_appendix_is_printed_last_with_its_helpers_and_its_verdict(blank, tmp_path):
    source = "def own():\n    return 1\nlk.check(own)"
    tags = {"tags": ["exercise", "appendix"]}
    heading = {"cell_type": "markdown", "id": "last", "source": "## Appendix", "metadata": {}}
    exercise = {"cell_type": "code", "id": "own", "source": source, "metadata": tags}
    blank["cells"] = [blank["cells"][0], exercise, cell(blank, "question"), heading]
    (tmp_path / "course.ipynb").write_text(json.dumps(blank), encoding="utf-8")
    forms = {"text/plain": "VERDICT", "text/html": "<b>FOR THE SCREEN</b>"}
    exercise["outputs"] = [{"data": forms, "metadata": {"labkit": {"check": {}}}}]
    blank["cells"].insert(1, {"cell_type": "code", "id": "new", "source": "HELPER"})
    blank["cells"].append({"cell_type": "markdown", "id": "later", "source": "NOTE"})
    words = shown(render(read_work(blank, tmp_path), "html")[0], "html")
    assert words.endswith("Notanswered.AppendixHELPERdefown():return1VERDICTNOTE")


def test_the_language_asked_for_is_that_of_the_documents_own_words(saved):
    words = shown(export(saved, "html", lang="en").path.read_bytes(), "html")
    assert all(said in words for said in ("Studentnumber00123", "Figure1", "题的分析"))
    assert "教师评语" not in words


@pytest.mark.parametrize(
    "typed",
    [
        "![](图.png)",
        "![a]( <图.png> 'title')",
        "<IMG width=9 src=图.png>",
        "![a][1]\n\n[1]: 图.png",
        "![](.\\图.png)",
    ],
)
def test_a_notebook_takes_its_folders_pictures_along(blank, png, tmp_path, typed):
    (tmp_path / "图.png").write_bytes(png)
    cell(blank, "answer")["source"] = typed
    add_code(blank, "show()", {"data": {"text/markdown": typed}})
    content, warnings = render(read_work(self_contained(read_work(blank), tmp_path)), "html")
    assert warnings == [] and content.count(base64.b64encode(png)) == 2


def test_an_export_never_replaces_the_notebook_and_names_an_unknown_format(saved):
    before = saved.read_bytes()
    with pytest.raises(LabError, match=r"\.pdf"):
        export(saved, "pdf", saved)
    with pytest.raises(LabError, match="'odt'"):
        export(saved, "odt")
    assert saved.read_bytes() == before


@pytest.mark.parametrize("to", WRITERS)
def test_a_pasted_picture_is_a_numbered_figure_unless_it_is_as_small_as_a_word(blank, png, to):
    Image.new("RGB", (600, 300), "teal").save(large := io.BytesIO(), "png")
    pasted = {
        name: {"image/png": base64.b64encode(content).decode()}
        for name, content in (("large", large.getvalue()), ("small", png))
    }
    source = (
        "a\n![image.png](attachment:large)\nb ![](attachment:small) c ![My *E*](attachment:large)"
    )
    cell(blank, "answer").update(source=source, attachments=pasted)
    words = shown(render(read_work(blank), to)[0], to)
    assert re.search("a.*Figure1ForQuestion1.*bc.*Figure2MyE", words) and "Figure3" not in words


def test_what_was_understood_of_the_data_is_a_captioned_table(saved):
    page = export(saved, "html").path.read_text(encoding="utf-8")
    first = page.partition("<main>")[2].partition("<caption>")[2].partition("</table>")[0]
    assert "样本概况" in first and ">x1、x2、x3</td>" in first and page.count("x1、x2、x3") == 1


def extent(formula):
    """How far the characters of one formula reach on a PDF's page, in points."""
    nb = {"cells": [{"cell_type": "markdown", "source": f"$${formula}$$"}]}
    content, warnings = render(read_work(nb), "pdf")
    assert warnings == []
    places = []
    PdfReader(io.BytesIO(content)).pages[1].extract_text(
        visitor_operand_before=lambda op, _, cm, tm: op in (b"TJ", b"Tj") and places.append(cm[4:])
    )
    return np.ptp(places[:-1], axis=0).tolist()  # the last is the page number


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (r"\left\|w\right\|_2^2", r"\|w\|_2^2"),
        (r"\|w\|_2^2", r"{\|w\|}_2^2"),
        (r"\operatorname{sgn}(x)", r"\mathrm{sgn}(x)"),
        (r"\begin{vmatrix}1\\2\end{vmatrix}", r"\left|\begin{matrix}1\\2\end{matrix}\right|"),
        (
            r"\left\{\begin{aligned}1&a\\0&b\end{aligned}\right.",
            r"\begin{cases}1&a\\0&b\end{cases}",
        ),
        (r"\left\{\begin{array}{l}1\\0\\\end{array}\right.", r"\begin{cases}1&\\0&\end{cases}"),
    ],
)
def test_two_ways_to_type_a_formula_take_the_same_room(typed, plain):
    assert extent(typed) == pytest.approx(extent(plain), abs=0.3) != [0, 0]


def test_in_word_a_power_stands_on_its_whole_bracket():
    nb = {"cells": [{"cell_type": "markdown", "source": r"$(y_{j} - \eta)^2 \left(a\right)^3$"}]}
    bases = re.findall("<m:sSup><m:e>(.*?)</m:e><m:sup>", part(render(read_work(nb), "docx")[0]))
    assert len(bases) == 2 and "η" in bases[0] and ">a<" in bases[1]


def test_in_word_a_table_stays_on_one_page_and_a_list_is_not_set_like_it():
    nb = {"cells": [{"cell_type": "markdown", "source": "1. a\n   - b\n2. c\n\n|d|\n|-|\n|e|"}]}
    docx = render(read_work(nb), "docx")[0]
    assert re.findall('"Compact".*?<w:t [^>]*>(.)', part(docx)) == ["d", "e"]
    styles = ElementTree.fromstring(part(docx, "word/styles.xml"))
    assert styles.find(f"{W}style[@{W}styleId='Compact']/{W}pPr/{W}keepNext") is not None
