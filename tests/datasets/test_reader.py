import numpy as np
import pytest
from data_files import INPUTS, parse, read, refused
from sklearn.datasets import dump_svmlight_file
from spreadsheets import xls, xlsx

from labkit.datasets.dataset import Dataset
from labkit.datasets.loading import load
from labkit.datasets.reader.columns import DoubtError
from labkit.datasets.reader.table_file import read_grids
from labkit.messages import LabError, speaking, text

X = [[1.5, -2], [0.25, 4.5], [3.5, 6], [7.5, 0.5]]


def cell(line, column, found):
    """The values by which a message names a cell."""
    return {"line": line, "column": column, "found": found}


def gaps(*cells, file="own.csv"):
    """The values by which a message lists gaps. Each is given as (line, column, text found)."""
    keys = ["reader.missing" if found else "reader.empty" for _, _, found in cells]
    told = [text(key, file=file, **cell(*each)) for key, each in zip(keys, cells, strict=True)]
    return {"gaps": "\n".join(told)}


@pytest.mark.parametrize(
    ("file", "classes"),
    [
        ("excel-gbk.csv", "第一类 第二类 第三类"),
        ("bom-no-header-row-numbers.csv", "1 2 3"),
        ("label-first.data", "1 2 3"),
        ("matlab-ascii.txt", "1 2 3"),
        ("classes-side-by-side.xlsx", "第一类 第二类 第三类"),
        ("pasted-from-word.txt", "第一类 第二类 第三类"),
    ],
)
def test_table1_reads_the_same_however_it_was_saved(file, classes):
    data = load(INPUTS / file)
    assert data.digest == load("table1").digest
    assert (data.name, data.classes) == (file, tuple(classes.split()))


def test_a_text_feature_is_one_hot_coded():
    data = load(INPUTS / "text-feature.csv")
    assert data.features == ("颜色=红", "颜色=绿", "颜色=黄", "重量")
    assert data.X[:2].tolist() == [[1, 0, 0, 1.2], [0, 1, 0, 0.8]]
    assert (len(data), data.classes) == (6, ("是", "否"))


@pytest.mark.parametrize(
    ("file", "key", "values"),
    [
        ("no-labels.txt", "no_class_column", {}),
        ("typo.csv", "not_a_number", cell(9, "x3", "-3，22")),
        ("empty-cell.csv", "gaps", gaps((13, "x2", ""), file="empty-cell.csv")),
        ("classes-differ-in-case.txt", "spelling", {"words": "F / f"}),
        (
            "several-gaps.csv",
            "gaps",
            {"count": 4, "n": 12}
            | gaps(
                *[(k, "肺活量", "") for k in (2, 5, 8)], (12, "鞋码", ""), file="several-gaps.csv"
            ),
        ),
        ("matlab-code.txt", "code", {"line": 1}),
    ],
)
def test_a_faulty_file_gets_an_error_that_names_the_place(file, key, values):
    with refused(f"reader.{key}", **values):
        load(INPUTS / file)


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("no-labels.txt", "label="),
        ("classes-differ-in-case.txt", r"(?s)merge_spellings=True.*merge_spellings=False"),
        ("class-in-the-middle.csv", "label='sex'"),
        ("values-to-fit.csv", r"\A.*\n.*\nlk.load\(.*to-fit.csv', fit='freight'\)"),  # the first
    ],
)
def test_a_doubtful_file_gets_the_code_that_settles_it(file, code):
    with pytest.raises(LabError, match=code):
        load(INPUTS / file)


FORMS = {
    "numpy": "# a b class / 1.5 -2 0 / .25 4.5 0 / 3.5 6 1 / 7.5 .5 1",
    "R": '"a" "b" "k" / "1" 1.5 -2 "p q" / "2" .25 4.5 "p q" / "3" 3.5 6 "r" / "4" 7.5 .5 "r"',
    "R's names": '"a","b","k" / "v",1.5,-2,"p" / "w",.25,4.5,"p" / "x",3.5,6,"q" / "y",7.5,.5,"q"',
    "no heading for the class": "a\tb / 1.5\t-2\tp / .25\t4.5\tp / 3.5\t6\tq / 7.5\t.5\tq",
    "units in headings": "4.5nm,5.5nm,k / 1.5,-2,p / .25,4.5,p / 3.5,6,q / 7.5,.5,q",
    "StudentID": "StudentID,a,b,k / 261,1.5,-2,p / 262,.25,4.5,p / 265,3.5,6,q / 266,7.5,.5,q",
    "S.No": "S.No,a,b,k / 101,1.5,-2,p / 102,.25,4.5,p / 103,3.5,6,q / 104,7.5,.5,q",
    "full stops of a Chinese keyboard": "1。5,-2,p / 0。25,4。5,p / 3。5,6,q / 7。5,。5,q",
    "remarks": "a,b,k,备注 / 1.5,-2,p,again / .25,4.5,p / 3.5,6,q,again / 7.5,.5,q",
    "one-hot, remarks": "a,b,p,q,Notes / 1.5,-2,1,0,ok / .25,4.5,1,0 / 3.5,6,0,1 / 7.5,.5,0,1",
    "guarding tabs": "a,b,k / 1.5\t,-2,p / .25\t,4.5,p / 3.5\t,6,q / 7.5\t,.5,q",
    "notes beside": "a,b,k,,mean / 1.5,-2,p,,3.2 / .25,4.5,p / 3.5,6,q / 7.5,.5,q",
    "blocks, notes beside": "a,b,a,b,,n / 1.5,-2,3.5,6,,4 / .25,4.5,7.5,.5",
    "spacer": "Data / a,b,,k / 1.5,-2,,p / .25,4.5,,p / 3.5,6,,q / 7.5,.5,,q",
    "ARFF": "@attribute 'a 1' real / @attribute b real / @attribute k{p,q} / @data"
    " / 1.5,-2,'p, 1' / .25,4.5,'p, 1' / % a note / 3.5,6,q / 7.5,.5,q",
    "LIBSVM": "-1 1:1.5 2:-2 / -1 1:.25 2:4.5 # a note / +1 1:3.5 2:6 / +1 1:7.5 2:5e-1",
    "numbers as names": "400,410,class / 1.5,-2,p / .25,4.5,p / 3.5,6,q / 7.5,.5,q",
    "units": "a,b,kind / cm,cm, / 1.5,-2,p / .25,4.5,p / 3.5,6,q / 7.5,.5,q",
    "names": "who,a,b,kind / A,1.5,-2,p / B,.25,4.5,p / C,3.5,6,q / D,7.5,.5,q",
    "学号": "a,学号,b,类别编号 / 1.5,907,-2,1 / .25,512,4.5,1 / 3.5,733,6,2 / 7.5,8,.5,2",
    "class in the middle": "a,Label,b / 1.5,p,-2 / .25,p,4.5 / 3.5,q,6 / 7.5,q,.5",
    "doubled tabs": "1.5\t-2\t1 / .25\t\t4.5\t1 / 3.5\t6\t2 / 7.5\t.5\t2",
    "tabs and spaces": "1.5 -2\t1 / .25 4.5\t1 / 3.5 6\t2 / 7.5 .5\t2",
    "full-width commas": "1.5，-2，甲 / .25，4.5，甲 / 3.5，6，乙 / 7.5，.5，乙",
    "dated title": "2024-05-01 / 400nm,PM2.5,k / 1.5,-2,p / .25,4.5,p / 3.5,6,q / 7.5,.5,q",
    "all quoted": '"1,5","-2","p" / "0,25","4,5","p" / "3,5","6","q" / "7,5","0,5","q"',
    "typeset exponents": "15,0e−1;−2;p / 2,5e−1;45,0e−1;p / 35,0e−1;6;q / 75,0e−1;5,0e−1;q",
    "bars": "1.5 | -2 | p / .25 | 4.5 | p / 3.5 | 6 | q / 7.5 | .5 | q",
    "margin": "Data,,,, / ,a,b,kind, / ,1.5,-2,p, / ,.25,4.5,p, / ,3.5,6,q, / ,7.5,.5,q, / ,,,,",
    "one-hot": "1.5 -2 1 0 / .25 4.5 1 0 / 3.5 6 0 1 / 7.5 .5 0 1",
    "full-width semicolons": "1.5；-2；甲 / .25；4.5；甲 / 3.5；6；乙 / 7.5；.5；乙",
    "enumeration commas": "1.5、-2、1 / .25、4.5、1 / 3.5、6、2 / 7.5、.5、2",
    "accents": "1.5,-2,\u00e9 / .25,4.5,e\u0301 / 3.5,6,q / 7.5,.5,q",
    "invisible marks": "1.5,-2,p / .25,4.5,p\u200b / \ufeff3.5,6,q / 7.5,.5,q",
    "blocks, spaces": "no. p q / a b a b / 1 1.5 -2 3.5 6 / 2 .25 4.5 7.5 .5",
    "blocks, numbered": "Data / no.,1,,2, / ,a,b,a,b / 1,1.5,-2,3.5,6 / 2,.25,4.5,7.5,.5",
    "blocks, a gap": "p,,,q, / a,b,,a,b / 1.5,-2,,3.5,6 / .25,4.5,,7.5,.5",
    "blocks, no classes": "a,b,a,b / 1.5,-2,3.5,6 / .25,4.5,7.5,.5",
    "blocks, no features": "no.,p,,q, / 1,1.5,-2,3.5,6 / 2,.25,4.5,7.5,.5",
}


@pytest.mark.parametrize("form", FORMS)
def test_other_programs_layouts_give_the_same_samples(form):
    data = parse(FORMS[form])
    assert (data.X.tolist(), data.y.tolist()) == (X, [0, 0, 1, 1])


HEADED_BY_NUMBERS = {
    "pandas": ",0,1,2 / 0,1.5,-2,0 / 1,.25,4.5,0 / 2,3.5,6,1 / 3,7.5,.5,1",
    "pandas without index": "0,1,2 / 1.5,-2,0 / .25,4.5,0 / 3.5,6,1 / 7.5,.5,1",
    "numbers as all names": "400,415,kind / 1.5,-2,p / .25,4.5,p / 3.5,6,q / 7.5,.5,q",
}


@pytest.mark.parametrize("form", HEADED_BY_NUMBERS)
def test_a_header_of_numbers_over_fractions_gives_the_same_samples(form):
    data = parse(HEADED_BY_NUMBERS[form])
    assert (data.X.tolist(), data.y.tolist()) == (X, [0, 0, 1, 1])


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", "Höhe x y a b"),
        ("cp1252", "Größe Länge Art groß klein"),
        ("cp1252", "durée poids espèce été hiver"),
        ("utf-8", "durée poids espèce été hiver"),
        ("utf-8", "a b c ω1 ω2"),
        ("gbk", "a b c 猫 狗"),
        ("gbk", "长 宽 类 甲 乙"),
        ("gbk", "身高 体重 姓氏 喆 王"),
        ("utf-16", "长 宽 类 甲 乙"),
    ],
)
@pytest.mark.parametrize("repeats", [2, 250])
def test_a_few_letters_among_many_digits_are_decoded_rightly(encoding, names, repeats):
    a, b, label, p, q = names.split()
    data = parse(f"{a};{b};{label}" + f" / 1,5;2;{p} / 3;4,5;{q}" * repeats, encoding=encoding)
    assert (data.features, data.classes) == ((a, b), (p, q))


@pytest.mark.parametrize("write", [xlsx, xls])
def test_a_workbook_is_read_from_its_first_sheet_with_a_table(write):
    rows = [[None, *x, k] for x, k in zip(X, [1, 1, 2, 2], strict=True)]
    data = read(write([["Notes"]], [[], [None, "a", "b\n(cm)", "k"], *rows]), "own.csv")
    assert (data.X.tolist(), data.features, data.classes) == (X, ("a", "b (cm)"), ("1", "2"))
    assert (text("reader.sheet"), "Sheet1") in data.origin.changes()


@pytest.mark.parametrize("write", [xlsx, xls])
def test_an_error_in_a_workbook_names_the_row_that_excel_shows(write):
    rows = [[], [], ["a", "class"], [0.1 + 0.2, "p"], ["1.5.", "q"], [2, "q"]]
    with refused("reader.not_a_number", line=5, column="a"):
        read(write(rows), "own.xlsx")


@pytest.mark.parametrize("write", [xlsx, xls])
def test_every_sheet_can_be_read_with_its_place(write):
    grids = read_grids(write([["a"]], [], [[], [None, "b", 2]]), "own.xlsx", every_sheet=True)
    found = [(grid.rows, grid.left) for grid in grids]
    assert found == [([(1, ["a"])], 0), ([], 0), ([(2, ["b", "2"])], 1)]
    assert len({grid.sheet for grid in grids}) == 3


def test_decimal_commas_typed_as_text_in_a_workbook_are_numbers():
    assert read(xlsx([["1,5", "p"], ["2,25", "q"], [3, "q"]]), "own.xlsx").X[1, 0] == 2.25


def test_classes_side_by_side_may_differ_in_size():
    data = parse("p,,q, / (measured twice) / a,b,a,b / 1.5,2,3,4 / ,,5,6 / ,,7,8")
    assert (data.X[:, 0].tolist(), data.y.tolist()) == ([1.5, 3, 5, 7], [0, 1, 1, 1])
    assert data.classes == ("p", "q")


def test_classes_marked_by_a_one_among_zeros_take_the_names_of_their_columns():
    lines = "a,on,p,q,r / .5,1,1,0,0 / .6,0,0,1,0 / .7,1,0,0,1 / .8,1,0,1,0"
    for data in parse(lines), parse(lines, "p..r"), parse(lines, "p … r"):
        assert (data.features, data.classes) == (("a", "on"), ("p", "q", "r"))
        assert data.y.tolist() == [0, 1, 2, 1] and data.origin.label == "p..r"
    assert parse(lines, "r").features == ("a", "on", "p", "q")


def test_signs_may_be_classes():
    assert parse("a,class / .1,+ / .2,+ / .3,-").classes == ("+", "-")


def test_a_count_that_is_the_only_feature_is_kept():
    assert parse("hours,pass / 1,no / 2,no / 3,yes / 4,yes").X.ravel().tolist() == [1, 2, 3, 4]


def test_a_table_of_words_alone_keeps_its_first_row_unless_it_is_a_header():
    body = "red,big,yes / red,small,no / blue,big,no / blue,small,yes"
    assert len(parse(body, label=-1)) == len(parse("colour,size,ripe / " + body)) == 4


def test_a_constant_feature_and_a_class_of_one_sample_are_kept():
    data = parse("5,1.5,p / 5,2.5,p / 5,3.5,p / 5,4.5,q")
    assert (data.X[:, 0].tolist(), data.y.tolist()) == ([5] * 4, [0, 0, 0, 1])


@pytest.mark.parametrize(
    ("lines", "key", "values"),
    [
        ("1.x,2.5,p / 3.5,4.5,p / 5.5,6.5,q", "not_a_number", cell(1, "#1", "1.x")),
        ("1.x,p / 3.5,p / 5.5,q / 6.5,q", "not_a_number", cell(1, "#1", "1.x")),
        ("1.2cm,3.4cm,p / 3.5,4.5,p / 5.5,6.5,q", "not_a_number", cell(1, "#1", "1.2cm")),
        ("a,class / 1_0,p / 2,q / 3,q", "not_a_number", cell(2, "a", "1_0")),
        ("a,class / 10²,p / 2,q / 3,q", "not_a_number", cell(2, "a", "10²")),
        ("a,class / 1e999,p / 2,q / 3,q", "not_a_number", cell(2, "a", "1e999")),
        ("a,class / 1.5,p /  / 2.5,? / 3.5,q", "gaps", gaps((4, "class", "?"))),
        ("a,k / .1,1 / .2,1 / .3,l / .4,2 / .5,2", "not_a_class", cell(4, "k", "l")),
        ("a,class / .1,1 / .2,1.5 / .3,2", "not_a_class", cell(3, "class", "1.5")),
        ("a,b,class / x,.5,p / 2,.5,p / x,.5,q / y,.5,q", "mixed", cell(3, "a", "2")),
        ("a,b,class / 12%,1.5,p / 15%,2.5,p / 9%,3.5,q", "not_a_number", cell(2, "a", "12%")),
        (
            "a,b,class / 1 kg,.5,p / 2 kg,.5,p / 3 kg,.5,q / heavy,.5,q",
            "not_a_number",
            cell(2, "a", "1 kg"),
        ),
        ("a,b,class / 1。5%,.5,p / 2。5%,.5,p / 3。5%,.5,q", "not_a_number", cell(2, "a", "1。5%")),
        ("a,b,class / 1/2,.5,p / 1/3,.5,p / 2/3,.5,q", "not_a_number", cell(2, "a", "1/2")),
        (
            "a,b,class / 1×10^-3,.5,p / 2×10^-3,.5,p / 3×10^2,.5,q",
            "not_a_number",
            cell(2, "a", "1×10^-3"),
        ),
        ("a,class / .1,p / .2,p / .3,- / .4,q", "gaps", gaps((4, "class", "-"))),
        ("a,class / .1,x / .2,x / .3,X / .4,X / .5,y", "spelling", {"words": "x / X"}),
        ("k,b,class / 0,.5, / 1,.6, / 0,.7,", "gaps", gaps(*[(k, "class", "") for k in (2, 3, 4)])),
        ("?,?,p / 1.5,2,p / 2.5,3,q / 3.5,4,q", "gaps", gaps((1, "#1", "?"))),
        ("-,-,p / 1.5,2,p / 2.5,3,q / 3.5,4,q", "gaps", gaps((1, "#1", "-"))),
        ("k,b,c / r,.5,p / g,x,p / r,.7,q / g,.8,q", "not_a_number", cell(3, "b", "x")),
        ("1,.5,1 / 2,.x,1 / 1,.7,2 / 2,.8,2", "not_a_number", cell(2, "#2", ".x")),
        ("w = np.array([[1, 2], / [3, 4]])", "code", {"line": 1}),
        ("<html><body><table> / <tr><td>1</td></tr>", "web_page", {}),
        ("@attribute a real / @data / {0 1.5}", "sparse_arff", {}),
        ("1 1:.5 / -1 1:.6 / 1 1;.7", "bad_libsvm", {"line": 3}),
        ("1 1:.5 / -1 99999999:.6", "too_large", {}),
        ("a;b;class / 1,5;2,5;p / 1.5;3,5;q / 2;4,5;q", "not_a_number", cell(3, "a", "1.5")),
        ("a\tclass / 950\tp / 1,234\tq / 2,500\tq", "not_a_number", cell(3, "a", "1,234")),
        ("a,class / 1.5,p / 2,5,p / 3.5,q / 4.5,q", "ragged", {"line": 3, "found": 3}),
        ("a,b,class / 1,5,2,5,p / 3,5,4,5,q", "ragged", {"line": 2, "found": 5}),
        ("1.5 2 p / 2.5 p / 3.5 4 q / 4.5 5 q", "ragged", {"line": 2, "found": 2}),
        ("1.5,2,p / 3.5,4,q / 4.5,5,q / measured in May", "ragged", {"line": 4, "found": 1}),
        ('a,class / 1.5,"p / 2.5,p" / 3.5,q / 4.5,q / 5.5,q', "open_quote", {"line": 2}),
        ("p,,q, / a,b,a,b / 1.5,2,3,4 / ,,5,6 / 1,2,7,8", "gaps", gaps((4, "p a", ""))),
        (
            "no.,p,,q, / ,a,b,a,b / 1,1.5,2,3, / 2,2.5,4,5,",
            "gaps",
            gaps((3, "q b", ""), (4, "q b", "")),
        ),
        ("a,k,a,k / .5,p,.6,q / .7,q,.8,p", "folded", {"line": 1}),
        ("a,类别,a,类别 / .5,1,.6,2 / .7,2,.8,1", "folded", {"line": 1}),
        ("id,a,k / 1,.5,1 / 2,.6,2 / 3,.7,1 / Total,1.8,4", "summary_row", {"line": 5}),
        ("a,k,Note / .5,p,ok / .6,q,ok / .7,p,late / .8,q,ok", "ambiguous", {}),
        ("a\tk / 14\t.5\tp / 3\t.6\tq / 27\t.7\tp", "row_names", {"line": 1}),
        ("a\tk / v\t.5\tp / w\t.6\tq / x\t.7\tp", "row_names", {"line": 1}),
        ("class / p / q / p", "no_features", {}),
        ("a,b,class", "no_samples", {}),
        ("", "no_samples", {}),
        ("a\x00b", "not_text", {}),
    ],
)
def test_a_fault_or_a_doubt_is_named_and_never_guessed_at(lines, key, values):
    with refused(f"reader.{key}", **values):
        parse(lines)


@pytest.mark.parametrize(
    ("lines", "labels", "targets"),
    [
        ("k,a,r,g / p,.5,1,0 / p,.6,0,1 / q,.7,1,0 / q,.8,0,1", "k r..g", "a"),
        ("0,0,0 / 0,1,1 / 1,0,1 / 1,1,0", "#1 #3", ""),
        ("a,k,b / .5,p,.5 / .6,p,.6 / .7,q,.7", "k", "b a"),
        ("c,k,b / r,p,.5 / g,p,.6 / r,q,.7", "c k", "b"),
        ("class,b,label / r,.5,p / g,.6,p / r,.7,q", "class label", "b"),
        (" / ".join(f"{i // 2 % 2},{i}.5,{'123567'[i // 4]}" for i in range(24)), "#1 #3", "#3 #2"),
        ("a,k,seen / .5,p,yes / .6,p,yes / .7,q,yes", "k seen", "a"),
        ("a,k,seen / .5,p,0 / .6,p,1 / .7,q,1", "k seen", "a"),
        ("k,a,batch / 1,.5,7 / 1,.6,7 / 2,.7,7", "k batch", "a"),
    ],
)
def test_a_doubt_about_the_class_column_offers_each_candidate(lines, labels, targets):
    with pytest.raises(DoubtError) as doubt:
        parse(lines)
    expected = [{"label": name} for name in labels.split()]
    assert doubt.value.choices == expected + [{"fit": name} for name in targets.split()]


@pytest.mark.parametrize(
    ("file", "options", "shape", "classes"),
    [
        ("row-numbers-with-gap.csv", {"features": ["#3", "#4"]}, (10, 2), "女 男"),
        ("class-codes-with-gap.csv", {}, (24, 2), "1 2 3 5 6 7"),
        ("class-in-the-middle.csv", {"label": "sex"}, (10, 3), "0 1"),
        ("one-hot-no-header.txt", {"label": "#5..#7"}, (12, 4), "1 2 3"),
        ("values-to-fit.csv", {"fit": "freight"}, (10, 3), ""),
        ("several-gaps.csv", {"skip_gaps": True}, (8, 4), "乙 甲"),
        ("statistics-beside.xlsx", {}, (12, 2), "A B"),
        ("libsvm.txt", {}, (12, 2), "-1 1"),
        ("weka.arff", {}, (8, 2), "bolt nut"),
    ],
)
def test_files_as_coursework_has_them_are_read(file, options, shape, classes):
    data = load(INPUTS / file, **options)
    assert (data.X.shape, data.classes) == (shape, tuple(classes.split()))
    assert repr(Dataset.from_json(data.to_json())) == repr(data)


def test_what_was_left_out_is_told():
    lines = text("reader.gap_lines", count=4, lines="2, 5, 8, 12")
    assert lines in repr(load(INPUTS / "several-gaps.csv", skip_gaps=True))
    assert f"{text('reader.aside')}: 6" in repr(load(INPUTS / "statistics-beside.xlsx"))


def test_libsvm_agrees_with_scikit_learn(tmp_path):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 6)).round(3) * (rng.random((30, 6)) < 0.5), np.arange(30) % 3
    for zero_based in True, False:
        dump_svmlight_file(X, y, str(tmp_path / "own"), zero_based=zero_based, comment="made up")
        data = load(tmp_path / "own")
        assert np.allclose(data.X, X, atol=1e-15) and np.array_equal(data.y, y)


def test_many_gaps_are_counted_and_a_screenful_is_named():
    named = gaps(*[(line, "b", "") for line in range(2, 42, 2)])["gaps"]
    with refused("reader.gaps", count=50, n=100, gaps=f"{named}\n…"):
        parse("a,b,class" + " / 1.5,,p / 2.5,1,q" * 50)


def test_columns_are_fitted_by_name_or_index_and_never_taken_for_classes():
    file = INPUTS / "values-to-fit.csv"
    data = load(file, fit=["freight", 2])
    assert (data.features, data.targets[0].tolist()) == (("year", "people"), [1400, 2.01])
    assert f"{text('reader.fitted')}: freight, cars" in repr(data)
    for label in "freight", "cars":
        with pytest.raises(LabError, match=f"fit='{label}'"):
            load(file, label)
    digits = " / ".join(f"{k}.5,{k}" for k in range(10))
    assert len(parse(digits, label=-1).classes) == 10  # one pattern for each digit


@pytest.mark.parametrize(
    "first", [[150, 152, 155, 156, 159, 163, 164, 170], [0, 5, 10, 15, 20, 25], [1, 3, 2, 5, 4, 7]]
)
def test_whole_measurements_in_the_first_column_are_kept(first):
    assert (
        parse(" / ".join(f"{k},{k}.5,{'pq'[i % 2]}" for i, k in enumerate(first))).X.shape[1] == 2
    )


@pytest.mark.parametrize("header", ["0,1,2,3", "1,2,3,4", "0,1,2,0", "0,1,2,kind", "400,410,420,k"])
def test_a_header_made_of_numbers_is_no_sample_and_over_whole_numbers_is_a_question(header):
    fractions, whole = (
        header + f" / {row},1 / {row},2" * 3 for row in ("1.5,2.5,3.5", "170,65,42")
    )
    with pytest.raises(DoubtError) as doubt:
        parse(whole)
    assert {"header": True} in doubt.value.choices
    for data in parse(fractions), parse(whole, header=True):
        assert len(data) == 6 and (text("reader.numbers_as_header"), "1") in data.origin.changes()


@pytest.mark.parametrize("first", ["1,2,3,p", "0,0,0,1", "5,3,1,q", "2,2,2,2"])
def test_a_first_sample_of_whole_numbers_is_no_header(first):
    p, q = "12" if first[-1].isdigit() else "pq"
    assert len(parse(first + f" / 4,2.5,3,{p} / 2.5,1,2.5,{q}" * 3)) == 7


@pytest.mark.parametrize("first", ["5,3,1,lone", "4000,3990,3980,kind", "400.5,410.5,420.5,kind"])
def test_numbers_beside_a_word_that_no_other_row_has_may_be_a_header_or_a_sample(first):
    lines = first + " / 4,2.5,3,p / 2.5,1,2.5,q" * 3
    with pytest.raises(DoubtError) as doubt:
        parse(lines)
    assert [len(parse(lines, **choice)) for choice in doubt.value.choices] == [6, 7]


def test_a_column_that_is_named_among_falling_numbers_gets_the_line_that_makes_them_a_header():
    lines = "4000,3990,octane / .1,.2,85.5 / .3,.1,88.25 / .2,.4,87.1"
    with pytest.raises(DoubtError) as doubt:
        parse(lines, fit="octane")
    assert doubt.value.choices == [{"fit": "octane", "header": True}]
    assert parse(lines, fit="octane", header=True).features == ("4000", "3990")


@pytest.mark.parametrize("lines", ["1.5,2,p", "1.5,2,p / 3.5,4,p / 5.5,6,q / 7.5,8,q"])
def test_a_class_given_in_place_of_its_column_is_not_offered_as_a_heading(lines):
    with pytest.raises(DoubtError) as doubt:
        parse(lines, label="p")
    assert doubt.value.key == "reader.unknown_column"
    assert not any("header" in choice for choice in doubt.value.choices)


@pytest.mark.parametrize(
    ("label", "y"), [("#1", [0, 0, 1, 1]), (0, [0, 0, 1, 1]), (-1, [0, 1, 1, 0])]
)
def test_label_settles_which_column_holds_the_classes(label, y):
    assert parse("0,0,0 / 0,1,1 / 1,0,1 / 1,1,0", label).y.tolist() == y


@pytest.mark.parametrize("label", ["z", 2, 0.5])
def test_an_unknown_label_lists_the_columns(label):
    with pytest.raises(LabError, match="'a', 'k'"):
        parse("a,k / 1.5,p / 2.5,q", label)


def test_a_matlab_file_gets_the_line_that_saves_it_as_csv():
    with pytest.raises(LabError, match=r"load\('it''s.mat'\); writematrix"):
        read(b"MATLAB 5.0 MAT-file", r"C:\data\it's.mat")


def test_the_summary_tells_every_decision():
    data = parse("Fruit / id;c;w;ripe / 1;r;0,1;y / 2;g;0,2;n / 3;r;0,3;y")
    facts = [
        "Samples: 3",
        "c=r, c=g, w",
        "y (samples: 2)",
        "column: ripe",
        "c → 2",
        "left out: id",
        "skipped: 1",
    ]
    assert [fact for fact in [*facts, "mark: comma"] if fact not in repr(data)] == []
    with speaking("zh"):
        assert "类别列：ripe" in repr(data)


@pytest.fixture
def new_rows(tmp_path):
    def rows(data, lines):
        path = tmp_path / "new.csv"
        path.write_text(lines.replace(" / ", "\n"), encoding="utf-8")
        return Dataset.from_json(data.to_json()).read_rows(path).tolist()

    return rows


@pytest.mark.parametrize(
    "lines",
    [
        "黄,0.5 / 红,2",
        "黄,0.5,? / 红,2,?",
        "重量,颜色 / 0.5,黄 / 2,红",
        "编号,颜色,重量,合格 / 7,黄,0.5, / 9,红,2,",
        "1,黄,0.5 / 2,红,2",
        "黄,0.5,是 / 红,2,否",
        "colour;weight / 黄;0,5 / 红;2",
    ],
)
def test_new_rows_are_coded_as_the_training_rows_were(new_rows, lines):
    assert new_rows(load(INPUTS / "text-feature.csv"), lines) == [[0, 0, 1, 0.5], [1, 0, 0, 2]]


def test_pandas_numbers_for_the_columns_of_new_rows_are_no_sample(new_rows):
    assert new_rows(load("table1"), "0,1,2 / 1.5,2,3 / 4.0,5,6") == [[1.5, 2, 3], [4, 5, 6]]
    assert new_rows(load("table1"), "0,1,2 / 3,4,5") == [[0, 1, 2], [3, 4, 5]]


def test_one_new_row_is_enough(new_rows):
    assert new_rows(load("table1"), "1 2 3") == new_rows(load("table1"), "X1,X2,X3 / 1,2,3")
    assert new_rows(load("table1"), "1 2 3") == [[1, 2, 3]]


@pytest.mark.parametrize("file", ["no-labels.txt", "matlab-ascii.txt", "pasted-from-word.txt"])
def test_table1s_own_rows_read_back_with_or_without_their_classes(file):
    assert np.array_equal(load("table1").read_rows(INPUTS / file), load("table1").X)


@pytest.mark.parametrize(
    ("lines", "key", "values"),
    [
        ("红,1 / 紫,2", "reader.new_word", cell(2, "#1", "紫")),
        ("?,? / 红,2 / 绿,1", "reader.gaps", gaps((1, "#1", "?"), file="new.csv")),
        ("颜色,长度 / 红,1", "data.other_columns", {"needed": "颜色, 重量"}),
        ("红,1.5,2.5 / 绿,2.5,3.5", "data.other_columns", {"needed": "颜色, 重量"}),
    ],
)
def test_new_rows_that_do_not_fit_are_refused(new_rows, lines, key, values):
    with refused(key, **values):
        new_rows(load(INPUTS / "text-feature.csv"), lines)
