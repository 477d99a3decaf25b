import base64
import io
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from documents import W, part, pictures_in, shown
from PIL import Image
from pypdf import PdfReader
from releases import unpack

from labkit.export.pictures import self_contained
from labkit.export.report import WRITERS, export, render
from labkit.messages import LabError
from labkit.reading.work import read_work
from labkit.storage import journal
from labkit.storage.exhibits import condensed
from labkit.storage.record import Picture
from labkit.storage.saved_outputs import logbook_of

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
    nb = journal.take_up(saved)[0]
    for each in nb["cells"]:
        if "lk.explore" in "".join(each["source"]):
            each["outputs"] = []
    with journal.saving(saved):
        saved.write_text(json.dumps(nb), encoding="utf-8")
    assert export(saved, "html").path.read_bytes() == before


def test_code_for_the_appendix_is_printed_last_with_its_helpers_and_its_verdict(blank, tmp_path):
    source = "def own():\n    return 1\nlk.check(own)"
    tags = {"tags": ["exercise", "appendix"]}
    heading = {"cell_type": "markdown", "id": "last", "source": "## Appendix", "metadata": {}}
    exercise = {"cell_type": "code", "id": "own", "source": source, "metadata": tags}
    blank["cells"] = [blank["cells"][0], exercise, cell(blank, "question"), heading]
    (tmp_path / "course.ipynb").write_text(json.dumps(blank), encoding="utf-8")
    forms = {"text/plain": "✓ VERDICT", "text/html": "<b>FOR THE SCREEN</b>"}
    passed = {"exercise": "own", "status": "passed"}
    exercise["outputs"] = [{"data": forms, "metadata": {"labkit": {"check": passed}}}]
    blank["cells"].insert(1, {"cell_type": "code", "id": "new", "source": "HELPER"})
    blank["cells"].append({"cell_type": "markdown", "id": "later", "source": "NOTE"})
    words = shown(render(read_work(blank, tmp_path), "html")[0], "html")
    assert words.endswith("Notanswered.AppendixHELPERdefown():return1✓VERDICTNOTE")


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


def test_a_sections_settings_stand_once_and_each_caption_is_its_own(tmp_path):
    path = unpack("student-0.2.0", tmp_path) / "08_lab_report.ipynb"
    page = export(path, "html", lang="en").path.read_text(encoding="utf-8")
    factors = " ".join(page.split()).partition("4.3 任务 2")[2].partition("4.4 任务 3")[0]
    assert factors.count("<table") > 10 and factors.count("table1 (30)") == 1
    captions = re.findall(r"<figcaption>.*?</strong>(.*?)</figcaption>", factors)
    assert len(set(captions)) == len(captions) > 10


def test_a_heading_and_its_table_are_never_parted_at_a_pages_end():
    section = "## Results\n\nA lead.\n\n|Record|\n|-|\n|first|\n|last|"
    landed = set()
    for lines in range(30, 48):  # so that the page ends at each part of the section in turn
        nb = {"cells": [{"cell_type": "markdown", "source": "Words.\n\n" * lines + section}]}
        pdf = PdfReader(io.BytesIO(render(read_work(nb), "pdf")[0]))
        pages = [page.extract_text() for page in pdf.pages]
        (number,) = (number for number, words in enumerate(pages) if "last" in words)
        assert all(each in pages[number] for each in ("Results", "A lead.", "first")), lines
        landed.add(number)
    assert len(landed) == 2
