"""Any supported table reads back equal, at most after a question. Other bytes never crash."""

import csv
import io
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import pytest
from data_files import read
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from spreadsheets import xls, xlsx

from labkit.datasets.reader.columns import DoubtError
from labkit.messages import LabError

SAMPLES = [path.read_bytes() for path in sorted((Path(__file__).parents[1] / "inputs").iterdir())]
FULL_WIDTH = str.maketrans("0123456789-", "０１２３４５６７８９−")

measurements = st.floats(-1e9, 1e9).map(lambda x: float(f"{x:.14g}")).filter(lambda x: x % 1)
class_names = st.sampled_from(
    [["1", "2", "3"], ["-1", "0", "1"], ["甲", "乙", "丙"], ["a $b$", "<c>|d", 'e, "f"; g']]
)


def ends_in_one_hot(rows):
    tails = ([sorted(map(str, row[-k:])) for row in rows] for k in range(2, len(rows[0]) + 1))
    return any(all(row == ["0"] * (len(row) - 1) + ["1"] for row in tail) for tail in tails)


def fractions(n):
    return st.lists(measurements, min_size=n, max_size=n)


def any_feature(n):
    """Also those that look like classes or like row numbers."""

    def whole(low, high):
        return st.lists(st.integers(low, high), min_size=n, max_size=n)

    rising = st.builds(
        lambda start, steps: [*accumulate(steps, initial=start)][:n], st.integers(0, 3), whole(1, 2)
    )
    count = st.sampled_from([0, 1, 2001]).map(lambda start: list(range(start, start + n)))
    constant = (st.integers(0, 3) | measurements).map(lambda value: [value] * n)
    return fractions(n) | whole(0, 1) | whole(0, 5) | whole(-500, 500) | rising | count | constant


@st.composite
def tables(draw, feature=fractions):
    """Rows of cells in a layout, and the X, y and classes that they hold."""
    width, count = draw(st.integers(1, 4)), draw(st.integers(2, 3))
    classes, size = draw(class_names)[:count], draw(st.integers(2, 5))
    y = [k for k in range(count) for _ in range(size)]
    columns = [draw(feature(len(y))) for _ in range(width)]
    X = [list(row) for row in zip(*columns, strict=True)]
    names = [f"特征{j}" for j in range(width)]
    layout = draw(st.sampled_from(["last", "first", "blocks"][: 2 + (width > 1)]))
    if layout == "blocks":
        head = [[cell for name in classes for cell in [name, *[""] * (width - 1)]], names * count]
        body = [[x for row in X[i::size] for x in row] for i in range(size)]
    else:
        rows = [[*names, draw(st.sampled_from(["class", "品种"]))]]
        rows += [[*row, classes[k]] for row, k in zip(X, y, strict=True)]
        rows = [row[-1:] + row[:-1] if layout == "first" else row for row in rows]
        head, body = rows[:1] * draw(st.booleans()), rows[1:]
        # The rules give two tables another meaning: a bare count, and 0s and 1s that add up to 1.
        first = [float(row[0]) for row in body if layout == "last" or classes[0].isdigit()]
        assume(head or first not in ([*range(len(y))], [*range(1, len(y) + 1)]))
        assume(not ends_in_one_hot(body))
    if draw(st.booleans()):
        head = [["" if i else "Nr", *row] for i, row in enumerate(head)]
        body = [[str(i + 1), *row] for i, row in enumerate(body)]
    rows = [["实验数据"]] * draw(st.booleans()) + head + body
    for at in draw(st.lists(st.integers(0, len(rows)), max_size=2)):
        rows.insert(at, [])
    return rows, (X, y, tuple(classes))


@st.composite
def as_text(draw, rows):
    delimiter = draw(st.sampled_from(",;\t "))
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "gb18030", "utf-16"]))
    mark = draw(st.sampled_from(".,"[: 1 + (delimiter in ";\t")]))
    digits = FULL_WIDTH if draw(st.booleans()) else {}
    style = draw(st.sampled_from(["{!r}", "{:.16e}"] if mark == "." else ["{:.16e}"]))

    def spelt(cell):
        return (
            style.format(cell).replace(".", mark).translate(digits) if type(cell) is float else cell
        )

    file = io.StringIO()
    ending = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    writer = csv.writer(file, delimiter=delimiter, lineterminator=ending)
    writer.writerows(
        [spelt(cell) for cell in row if cell != "" or delimiter != " "] for row in rows
    )
    return file.getvalue().encode(encoding)


def read_back(content, **options):
    data = read(content, "own", **options)
    return data.X.tolist(), data.y.tolist(), data.classes


def readings(content):
    """The one reading, or those that the answers to a question give."""
    try:
        return [read_back(content)]
    except DoubtError as doubt:
        return [read_back(content, **answer) for answer in doubt.choices if "fit" not in answer]


@settings(max_examples=500)
@given(tables(any_feature), st.data())
def test_whole_rising_and_constant_features_come_back_or_are_asked_about(table, data):
    rows, expected = table
    assert expected in readings(data.draw(as_text(rows)))


@pytest.mark.parametrize("write", [xlsx, xls])
@settings(max_examples=8)
@given(tables(any_feature))
def test_such_features_come_back_from_a_workbook_or_are_asked_about(write, table):
    rows, expected = table
    assert expected in readings(write(rows))


@settings(max_examples=150)
@given(st.integers(3, 9).flatmap(lambda n: st.lists(any_feature(n), min_size=2, max_size=4)))
def test_a_table_to_fit_comes_back_or_is_asked_about(columns):
    names = "abcd"[: len(columns)]
    rows = [names, *zip(*columns, strict=True)]
    content = "\n".join(",".join(map(str, row)) for row in rows).encode()
    try:
        found = [read(content, "own", fit="b")]
    except DoubtError as doubt:
        found = [read(content, "own", **answer) for answer in doubt.choices]
    expected = [columns[0], *columns[2:]], [columns[1]]
    assert expected in [(data.X.T.tolist(), data.targets.T.tolist()) for data in found]


@given(tables(any_feature), st.booleans())
def test_a_table_written_for_weka_or_libsvm_comes_back_or_is_asked_about(table, is_arff):
    _, (X, y, _) = table
    if is_arff:
        lines = [f"@attribute x{j} numeric" for j in range(len(X[0]))]
        lines += ["@attribute class {0,1,2}", "@data"]
        lines += [",".join(map(str, [*row, k])) for row, k in zip(X, y, strict=True)]
    else:
        pairs = (" ".join(f"{j}:{x}" for j, x in enumerate(row, 1)) for row in X)
        lines = [f"{k} {row}" for k, row in zip(y, pairs, strict=True)]
    assert (X, y) in [(X, y) for X, y, _ in readings("\n".join(lines).encode())]


@settings(max_examples=300)
@given(tables(), st.data())
def test_a_table_written_as_text_reads_back_equal(table, data):
    rows, expected = table
    assert read_back(data.draw(as_text(rows))) == expected


@pytest.mark.parametrize("write", [xlsx, xls])
@settings(max_examples=8)
@given(tables())
def test_a_table_written_as_a_workbook_reads_back_equal(write, table):
    rows, expected = table
    assert read_back(write(rows)) == expected


@given(tables(), st.sampled_from(["1.2.3", "l.5", "--1", "x"]), st.data())
def test_a_typo_in_any_measurement_is_reported_with_its_line(table, typo, data):
    rows, _ = table
    places = [(i, j) for i, row in enumerate(rows) for j, c in enumerate(row) if type(c) is float]
    i, j = data.draw(st.sampled_from(places))
    rows[i][j] = typo
    with pytest.raises(LabError) as error:
        read_back(data.draw(as_text(rows)))
    assert f"line {i + 1}, " in str(error.value)
    assert typo in str(error.value)


@st.composite
def damaged(draw, originals):
    content = draw(st.sampled_from(originals))
    for _ in range(draw(st.integers(1, 4))):
        at, cut = draw(st.integers(0, len(content))), draw(st.sampled_from([0, 1, 2, 30]))
        content = content[:at] + draw(st.binary(max_size=2)) + content[at + cut :]
    return content


pieces = st.sampled_from(
    ["", "", "0", "1", "2", "1.5", "1,5", "a", "b", "class", "id", "#", '"', "?"]
)
jumbles = st.builds(
    lambda rows, delimiter: "\n".join(map(delimiter.join, rows)).encode(),
    st.lists(st.lists(pieces, max_size=6), max_size=7),
    st.sampled_from(",;\t "),
)


@pytest.mark.slow
@settings(max_examples=600)
@given(
    st.binary() | jumbles | damaged([s for s in SAMPLES if not s.startswith(b"PK")]),
    st.sampled_from([None, None, 0, "a"]),
)
def test_any_bytes_load_or_give_a_lab_error(tmp_path_factory, content, label):
    with suppress(LabError):
        data = read(content, "own", label)
        assert data.X.shape == (len(data.y), len(data.features))
    path = tmp_path_factory.getbasetemp() / "new rows"
    path.write_bytes(content)
    with suppress(LabError):
        assert read(b"a,b,class\na,1,0\nb,2,1\na,3,1", "own").read_rows(path).shape[1] == 3


@pytest.mark.slow
@settings(max_examples=20)
@given(damaged([write([[1.5, "p"], [2.5, "q"], [3.5, "q"]]) for write in (xlsx, xls)]))
def test_a_damaged_workbook_loads_or_gives_a_lab_error(content):
    with suppress(LabError):
        assert len(read(content, "own").classes) >= 2


@settings(max_examples=200)
@given(tables(any_feature), st.booleans(), st.data())
def test_a_header_of_any_numbers_is_never_taken_for_a_sample(table, class_is_first, data):
    """As in a table of spectra, whose wavelengths may rise or fall, and need not be whole."""
    _, (X, y, classes) = table
    names = data.draw(any_feature(len(X[0])))
    rows = [[*names, "kind"], *([*row, classes[k]] for row, k in zip(X, y, strict=True))]
    rows = [row[-1:] + row[:-1] if class_is_first else row for row in rows]
    content = data.draw(as_text(rows))
    try:
        found = [read(content, "own")]
    except DoubtError as doubt:
        found = [read(content, "own", **a) for a in doubt.choices if a.get("header", True)]
    assert found and all(len(each) == len(X) for each in found)
