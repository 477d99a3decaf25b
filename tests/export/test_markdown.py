import base64
import io
import random
import re
from html.parser import HTMLParser

import pytest
from PIL import Image

from labkit.export import pandoc
from labkit.export.markdown import LONGEST, parse, to_html
from labkit.reading.cells import Cell

# What MathJax accepts, and the same formula as pandoc reads it with no help from us.
FORMULAS = {
    r"$ \alpha + 1 $": r"$\alpha + 1$",
    r"${\rm ReLU}(x)$": r"${\mathrm{ReLU}}(x)$",
    r"$\bf w$": r"$\mathbf{w}$",
    r"${a+1 \over b}$": r"${\frac{a+1}{b}}$",
    r"$\frac12 \color{red}{x} \Large y$": r"$\frac{1}{2} {x} y$",
    r"$$x \tag{BP-4}$$": r"$$x \qquad\text{(BP-4)}$$",
    r"$a*b*c_1 + d_1$": "$a*b*c_1 + d_1$",
    r"\\(x^2\\)": "$x^2$",
    r"$学习率 = 1$": r"$\text{学习率} = 1$",
    "$$\na\n- b\n= c\n$$": "$$a - b = c$$",
    "\\begin{equation}\na = b \\label{one}\n\\end{equation}": "$$a = b$$",
    "\\begin{align}\na &= b \\\\\nc &= d\n\\end{align}": r"$$\begin{align}a&=b\\c&=d\end{align}$$",
    r"$$a \\ b$$": r"$$\begin{gathered}a\\b\end{gathered}$$",
    r"$\def\R{\mathbb{R}} \R$": r"$\mathbb{R}$",
    r"$\def\sq#1{#1^2} \sq{z}$": "$z^2$",
    r"$a \space b \kern1em c$": r"$a \; b \; c$",
    r"$$\begin{split}a&=b\\&=c\&d\end{split}$$": r"$$\begin{split}a&=b\\&=c\text{\&}d\end{split}$$",
}


def answer(source, **more):
    return Cell("a", "markdown", source, "answer", **more)


def html(source, folder=None, **more):
    return to_html([answer(source, **more)], folder)[0]


def test_formulas_that_jupyterlab_renders_become_the_same_mathml_as_their_plain_forms():
    def bare(page):
        return re.sub(r"(?s)<annotation.*?</annotation>", "", page).strip()

    ours = to_html([answer(typed) for typed in FORMULAS])
    plain = pandoc.convert_each(list(FORMULAS.values()), "markdown", "html")
    assert all("<math" in page for page in plain)
    assert list(map(bare, ours)) == list(map(bare, plain))


def test_dollars_in_code_or_after_a_backslash_are_no_formula():
    page = html("`$a$`, \\$5 and \\$6\n\n```\n$b$ <br>\n```\n\n    $c$")
    assert "<math" not in page
    assert all(typed in page for typed in ("$a$", "$5 and $6", "$b$ &lt;br&gt;", "$c$"))


def test_a_broken_formula_is_named_and_shown_as_typed_beside_a_good_one():
    cell = answer(r"$\frac{1$ and $\nosuch x$ but $y$")
    [warnings] = [prose.warnings for prose in parse([[cell]])[0]]
    assert len(warnings) == 2 and r"$\frac{1$" in warnings[0] and r"\nosuch" in warnings[1]
    assert r"<code>$\frac{1$</code>" in html(cell.source) and "<mi>y</mi>" in html(cell.source)


def test_an_unclosed_fence_in_one_answer_does_not_swallow_the_next():
    assert to_html([answer("```\ncode"), answer("**next**")])[1] == "<p><strong>next</strong></p>"


def test_nothing_in_an_answer_can_run_or_load():
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda *tag: tags.append(tag)
    page = html(
        "<script>alert(1)</script>\n\na <iframe src='x'></iframe> <a onclick='f()'>b</a>\n\n"
        "[c](javascript:f()) [d](file:///x) <span onclick='f()'>e</span> $\\text{<i>}$\n\n"
        "```{=html}\n<hr>\n```"
    )
    parser.feed(page)
    assert {name for name, _ in tags} <= {
        *["p", "pre", "code", "math", "semantics", "mtext", "annotation"]
    }
    assert not any(name.startswith(("on", "src", "href")) for _, held in tags for name, _ in held)
    assert "alert" not in page


def test_the_tags_that_students_use_for_layout_work():
    page = html("<center>w<sub>ij</sub><br>x<sup>2</sup></center>")
    assert page == "<p>w<sub>ij</sub><br />\nx<sup>2</sup></p>"


def test_what_only_looks_like_a_tag_is_kept():
    assert html("0<p and q>1, a < b") == "<p>0&lt;p and q&gt;1, a &lt; b</p>"


def test_an_html_table_and_a_mistyped_break_work_and_a_comment_stays_hidden():
    page = html("a</br>b<!-- c -->\n<table><tr><td colspan=2>$x$<tr><td>d<td>e</table>")
    assert page.startswith("<p>a<br />\nb</p>") and "&lt;" not in page and " c " not in page
    assert re.search('<td colspan="2"><math.*<td>d</td>\\s*<td>e</td>', page, re.DOTALL)


def test_a_picture_is_as_wide_as_its_tag_asks_but_never_wider_than_the_page(png):
    sizes = {'width="100"': 100, "height=100px": 150, "width=50%": 302, "width=9000": 605}
    sizes |= {'style="max-width:9px; width: 80px"': 80, 'width="wide"': 52}
    source = "".join(f'<img src="attachment:a" {size}>' for size in sizes)
    page = html(source, attachments={"a": {"image/png": base64.b64encode(png).decode()}})
    assert list(map(int, re.findall(r'width="(\d+)"', page))) == list(sizes.values())


def test_an_embedded_picture_does_not_count_towards_the_length_of_a_cell():
    noise = Image.frombytes("L", (400, 400), random.Random(0).randbytes(160_000))
    noise.save(picture := io.BytesIO(), "png")
    encoded = base64.b64encode(picture.getvalue()).decode()
    page = html(f"![](data:image/png;base64,{encoded}) after")
    assert len(encoded) > LONGEST and encoded in page and "after" in page


def test_a_table_too_large_to_lay_out_is_printed_as_typed():
    assert html("<table><tr>" + "<td colspan=99>a" * 50 + "<tr><td>b" * 50).startswith("<pre>")


def test_a_students_heading_is_no_section():
    assert html("# Big") == "<p><strong>Big</strong></p>"


@pytest.mark.parametrize(
    "source",
    [
        "![](attachment:a%20b.png)",
        "![](图%201.png)",
        "![](<./图 1.png>)",
        '<img src="图 1.png" width=9>',
    ],
)
def test_pasted_pictures_and_those_in_the_students_folder_are_embedded(source, png, tmp_path):
    encoded = base64.b64encode(png).decode()
    (tmp_path / "图 1.png").write_bytes(png)
    assert encoded in html(source, tmp_path, attachments={"a b.png": {"image/png": encoded}})


def test_no_other_file_is_pulled_in_and_each_is_named(png, tmp_path):
    (own := tmp_path / "own").mkdir()
    (tmp_path / "outside.png").write_bytes(png)
    (own / "notes.png").write_bytes(b"private notes")
    (own / "half.png").write_bytes(png[:60])
    urls = ["../outside.png", "..%5Coutside.png", (tmp_path / "outside.png").as_uri(), "notes.png"]
    urls += [(tmp_path / "outside.png").as_posix(), "half.png", "gone.png", "attachment:gone.png"]
    for url, prose in zip(
        urls, parse([[answer(f"![](<{u}>)") for u in urls]], own)[0], strict=True
    ):
        assert "Image" not in str(prose.blocks)
        assert url[:60] in prose.warnings[0]


def test_a_phones_photograph_is_turned_upright_and_made_smaller(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # "rotate 90° clockwise to view"
    Image.new("RGB", (4000, 3000)).save(tmp_path / "p.jpg", exif=exif)
    encoded = re.search('jpeg;base64,([^"]+)', html("![](p.jpg)", tmp_path))[1]
    assert Image.open(io.BytesIO(base64.b64decode(encoded))).size == (1500, 2000)


def test_an_endless_or_endlessly_nested_answer_spares_the_others():
    long, deep, plain = parse(
        [[answer("a " * LONGEST), answer(">" * 5000 + " x"), answer("fine")]]
    )[0]
    assert "100,000" in long.warnings[0]
    assert [block["t"] for block in deep.blocks + plain.blocks] == ["CodeBlock", "Para"]


def test_a_macro_holds_throughout_a_notebook_but_not_in_another_students_answer():
    cells = [answer(r"$\newcommand{\pd}[1]{\frac{\partial E}{\partial #1}}$"), answer(r"$\pd{w}$")]
    assert [prose.warnings for prose in parse([cells])[0]] == [[], []]
    assert to_html(cells)[1] == r"<p><code>$\pd{w}$</code></p>"


@pytest.mark.parametrize("table", ["|a|b|\n|:-|-:|\n|1|$x$|", "a | b\n--- | ---\n1 | $x$"])
@pytest.mark.parametrize("before", ["", "Results:\n", "Results:\n\n"])
def test_a_table_is_whole_right_under_a_line_of_text_and_at_the_end_of_a_cell(before, table):
    page = html(before + table)
    assert page.count("<th") - page.count("<thead") == page.count("<td") == 2 and "|" not in page


def test_a_table_in_a_block_of_code_stays_as_typed():
    assert "x\n|a|\n|-|" in html("```\nx\n|a|\n|-|\n```")
