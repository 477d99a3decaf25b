"""What students type and paste, and what a reader must see of it: on screen and in every export."""

from html.parser import HTMLParser

# Each is shown exactly as it was typed.
SIGNS = [
    "4*16+17*3=115",
    "4 * 16 + 17 * 3 = 115",
    "4 *16+17*3",
    "2**3 + 3**2 = 17",
    "(a+b)**(1/2) + (c+d)**(1/2), 10**-3 and 10**-4",
    "a*b*c",
    "w*x + b*y",
    "η*δ*O",
    "𝜂*𝛿*𝑂",
    "Δw = -η*δ_j*O_i + α*Δw",
    "(a+b)*(c+d)*(e+f)",
    "[a]*[b]*[c]",
    "2*-3 + 4*.5",
    "x²*y²*z²",
    "f′(net)*δ*w, w'*x*y",
    "|w|*|x|*|y|",
    "2*√3*√2",
    "the best (w*, b*)",
    "（3+1）*（16）+（16+1）*（3）",
    "４*１６＋１７*３",
    "一共有4*16+17*3=115个权值",
    "4个*16个+17个*3个",
    "4*隐层数+17*输出数",
    "(3+1)*隐层数+输出数*(16+1)",
    "0.01~0.03 is slow, and 1~3 is unstable",
    "学习率0.01~0.03太慢，1~3会振荡",
    "5%~10%, -1~-0.5, 一~三层, ~100 or ~200",
    "1~~3 or 5~~7",
    "x_1 + x_2 = w_ij*x_i",
    "∑_k w_{jk}*δ_k, δ'_j = w_(jk)",
    "1--3, 2^3^4, a/b//c",
    "un*usual*ly, **w**x",
]

# What was typed → what is seen, in the notation of `seen`.
STYLES = {
    "*emphasis*, _this_ and **bold**.": "<em>emphasis</em>, <em>this</em> and <b>bold</b>.",
    "~~struck~~ and ***both***": "<del>struck</del> and <em><b>both</b></em>",
    "中文*强调*中文，中文**加粗**中文": "中文<em>强调</em>中文，中文<b>加粗</b>中文",
    "取*0.1*时，取**0.3**时": "取<em>0.1</em>时，取<b>0.3</b>时",
    "**ReLU**（Rectified）和BP**算法**3次": "<b>ReLU</b>（Rectified）和BP<b>算法</b>3次",
    "the *x*-axis (*left*)": "the <em>x</em>-axis (<em>left</em>)",
    "*two\nlines*, *a **b** c*, **d *e***": (
        "<em>two lines</em>, <em>a <b>b</b> c</em>, <b>d <em>e</em></b>"
    ),
    "**4*16+17*3=115**, *about 4*16*.": "<b>4*16+17*3=115</b>, <em>about 4*16</em>.",
    "**2**3 = 8**": "<b>2**3 = 8</b>",
    "*so* 4*16 and 17*3 *too*": "<em>so</em> 4*16 and 17*3 <em>too</em>",
    "**1%**~**5%**": "<b>1%</b>~<b>5%</b>",
    r"4\*16, 1\~3, \*plain\*": "4*16, 1~3, *plain*",
    "`a*b*c` and `1~3`": "<code>a*b*c</code> and <code>1~3</code>",
    "    a*b*c": "<code>a*b*c</code>",
    "```\na*b*c\t1\nd**2\t2\n```": "<code>a*b*c 1 d**2 2</code>",
    "<div>4*16+17*3</div>": "4*16+17*3",
    "* 2*3*4\n* 1~2~3": "<li>2*3*4</li><li>1~2~3</li>",
    "[a*b*c](https://example.org/~a*b)": "<a https://example.org/~a*b>a*b*c</a>",
    # Tabs that make no table.
    "1.\tone\n2.\ttwo": "<li>one</li><li>two</li>",
    "\tx = 1\t# a\n\ty = 2\t# b": "<code>x = 1 # a y = 2 # b</code>",
    "one\tline": "one line",
    "ends\t\nin tabs\t": "ends in tabs",
}

TABLES = {
    "η\tE\n0.1\t0.02\n3\t0.4\n": "[η|E][0.1|0.02][3|0.4]",
    "Results:\nη\tE\n0.1\t0.02\nThat is all.": "Results:[η|E][0.1|0.02]That is all.",
    "\t轮数\n批量\t300\n逐样本\t40": "[|轮数][批量|300][逐样本|40]",
    "a\t\tc\n\t\t\n1\t2\t\n\t5\t6": "[a||c][||][1|2|][|5|6]",
    "a\tb\n1\t2\t3": "[a|b|][1|2|3]",
    "|w|\tcount\n0.1~0.3~1\t4*16+17*3\n<0.01\t**7**": (
        "[|w||count][0.1~0.3~1|4*16+17*3][<0.01|<b>7</b>]"
    ),
    '"rate\n(η)"\t"E\n(mean)"\n0.1\t"small"': '[rate<br>(η)|E<br>(mean)][0.1|"small"]',
    "|a\t|b\t|\n|-|-|\n|1\t|2\t|\n|3\t|4\t|": "[a|b][1|2][3|4]",
}

CASES = {typed: typed for typed in SIGNS} | STYLES | TABLES


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.parts = []

    def handle_starttag(self, tag, attributes):
        if tag == "a":
            self.parts.append(f"<a {dict(attributes)['href']}>")
        elif tag == "tr":
            self.parts.append("[")
        elif tag in ("em", "strong", "del", "code", "li", "br"):
            self.parts.append(f"<{tag}>".replace("strong", "b"))

    def handle_endtag(self, tag):
        if tag in ("td", "th"):
            self.parts.append("|")
        elif tag == "tr":
            self.parts[-1] = "]"
        elif tag in ("em", "strong", "del", "code", "li", "a"):
            self.parts.append(f"</{tag}>".replace("strong", "b"))

    def handle_data(self, data):
        if data.strip():
            self.parts.append(data)


def seen(html):
    """The text with its styles as tags, and a table's rows as [a|b], without white space."""
    reader = _Reader()
    reader.feed(html)
    return "".join("".join(reader.parts).split())
