"""The teacher's own sheet gets the marks, and nothing else in it changes."""

import csv
import io
import re
import shlex
import zipfile
from types import SimpleNamespace

import openpyxl
import pytest
from data_files import INPUTS, refused
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from spreadsheets import xls, xlsx

from labkit.cli import main
from labkit.marking.hand_back import grade_sheet
from labkit.marking.mark.results import Doubt, Result
from labkit.messages import LabError, text


@pytest.fixture
def fill(tmp_path, monkeypatch):
    results = {
        "1": Result("0001", {"total": 82.5}),
        "2": Result("0002", {"total": 70}, doubts=[Doubt("owner", "Whose?")]),
        "3": Result("0003", {"total": "优"}),
        "9": Result("0009", {"total": 60}),
    }
    monkeypatch.setattr(
        grade_sheet, "update", lambda output: SimpleNamespace(results=results, news=[])
    )

    def run(content, heading="", students=(), tabs=()):
        results.update(students)
        (tmp_path / "own").write_bytes(content)
        lines = grade_sheet.fill(tmp_path, tmp_path / "own", heading, tabs)
        assert (tmp_path / "own").read_bytes() == content
        return (tmp_path / "own-filled").read_bytes(), "\n".join(lines)

    return run


def test_only_the_cells_for_the_marks_change_in_a_workbook(fill, office):
    first = [[None, "成绩登记表"], [None, "学号", "姓名", "成绩", None, None, "备注"]]
    first += [[None, None, None, "平时", "实验", "总评"], [None, 1, "A", 90, None, "=D4+E4", "x"]]
    first += [[None, "0002", "B", 80]]
    content = xlsx(first, [["学号", "姓名", "实验"], ["0003", "C", 0]])
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    content = office.zipped(parts | {"xl/drawings/stamp.xml": b"<shape/>"})
    filled, said = fill(content, "实验")
    one, two = ([*sheet.values] for sheet in openpyxl.load_workbook(io.BytesIO(filled)))
    assert one[3:] == [
        (None, 1, "A", 90, 82.5, "=D4+E4", "x"),
        (None, "0002", "B", 80, *[None] * 3),
    ]
    assert two[1] == ("0003", "C", "优")
    assert zipfile.ZipFile(io.BytesIO(filled)).read("xl/drawings/stamp.xml") == b"<shape/>"
    assert text("grading.fill_unmarked", who="0002 B") in said
    assert text("grading.fill_absent", who="0009 (60)") in said
    with pytest.raises(LabError) as refusal:
        fill(content)
    assert refusal.value.key == "grading.fill_which"
    with pytest.raises(LabError) as refusal:
        fill(xlsx(first), "F")
    assert refusal.value.key == "grading.fill_formula"
    assert refusal.value.values["cell"] == "F4"


@pytest.mark.parametrize(
    ("encoding", "before", "after"),
    [
        (
            "gbk",
            "点名册\r\n学号,姓名,成绩,备注\r\n0001\t,张三,,好\r\n0002\t,李四,,\r\n",
            "点名册\r\n学号,姓名,成绩,备注\r\n0001\t,张三,82.5,好\r\n0002\t,李四,,\r\n",
        ),
        (
            "utf-8-sig",
            'Name,"ID number",Note,Grade,"Maximum Grade"\n"A, a",0001,"x\n""y""",,10.0\n',
            'Name,"ID number",Note,Grade,"Maximum Grade"\n"A, a",0001,"x\n""y""",8.25,10.0\n',
        ),
        ("utf-16", "学号\t姓名\n3\t王五\n1", '学号\t姓名\t"Lab mark"\n3\t王五\t"优"\n1\t\t82.5'),
        ("cp1252", "ID;Name;Note;Mark\n1;Zoë;7,5;-\n", 'ID;Name;Note;Mark\n1;Zoë;7,5;"82,5"\n'),
        (
            "utf-8",
            "学号,姓名,成绩,学号,姓名,成绩\n2,B,,1,A,\n",
            "学号,姓名,成绩,学号,姓名,成绩\n2,B,,1,A,82.5\n",
        ),
    ],
)
def test_a_csv_file_keeps_every_other_byte(fill, encoding, before, after):
    assert fill(before.encode(encoding))[0] == after.encode(encoding)


@pytest.mark.parametrize(
    ("content", "key", "values"),
    [
        (xls([["学号", "姓名"], ["0001", "A"]]), "grading.fill_format", {}),
        ((INPUTS / "roster-html.xls").read_bytes(), "reader.web_page", {}),
        ("学号,姓名,期末成绩\n1,A,55\n".encode(), "grading.fill_taken", {"value": "55"}),
    ],
    ids=["xls", "web page", "taken"],
)
def test_a_sheet_that_could_be_filled_wrongly_is_refused(fill, content, key, values):
    with refused(key, **values):
        fill(content)


CLASS = {
    "20260001": Result("20260001", {"total": 82.5}, "Student A"),
    "20260003": Result("20260003", {"total": 60}, "Student B"),
}


def offered(fill, content):
    """What follows --column in each line of the question."""
    with pytest.raises(LabError) as error:
        fill(content, students=CLASS)
    assert error.value.key == "grading.fill_which"
    return [shlex.split(line)[-1] for line in str(error.value).splitlines()[1:]]


def rows_of(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize(
    ("content", "places"),
    [
        ((INPUTS / "sheet-course-total.csv").read_bytes(), "平时,实验,期末,总评成绩"),
        ((INPUTS / "sheet-three-labs.csv").read_bytes(), "Lab 1,Lab 2,Lab 3,Total"),
        ("学号,姓名,平时,期末,总评成绩\n20260001,甲,优,70,".encode(), "平时,期末,总评成绩"),
        ("学号,姓名,平时成绩,实验成绩\n20260001,甲".encode(), "平时成绩,实验成绩"),
        (b"ID,Name,Test,Mark\n20260001,Student A,absent,", "Test,Mark"),
        (b"ID,Name,Test,Mark\n20260001,Student A,7.5,", "Test,Mark"),
        ("学号,姓名,实验等级,总评成绩\n20260001,甲".encode(), "实验等级,总评成绩"),
        ("学号,姓名,实验成绩(20)\n20260001,甲".encode(), "实验成绩(20)"),
        ("学号,姓名,实验成绩,最高分\n20260001,甲,,95".encode(), "实验成绩,最高分"),
        (b"ID,Name,Signature\n20260001,Student A,", "Signature"),
        (b'ID,Name,Mark,Mark,"Lab ""$1"""\n20260001,Student A', "C,D,Lab   1"),
    ],
    ids=range(11),
)
def test_a_sheet_with_several_places_for_a_mark_gets_a_line_for_each(fill, content, places):
    names = offered(fill, content)
    assert names == [*places.split(","), "Lab mark"]
    columns = [rows_of(fill(content, name)[0])[1].index("82.5") for name in names]
    width = len(rows_of(content)[0])
    assert columns == list(range(width + 1 - len(names), width + 1))


def test_the_only_place_for_a_mark_is_filled_and_named_by_its_heading(fill):
    content = "序号,学号,姓名,班级,性别,实验,备注\n1,20260001,学生甲,2,女,,\n".encode()
    filled, said = fill(content, students=CLASS)
    assert rows_of(filled)[1][5] == "82.5" and "column F (实验)" in said


def test_moodles_empty_columns_are_no_places_for_a_mark(fill):
    header = "Identifier,Full name,ID number,Marker,Grade,Maximum Grade,Last modified (grade)"
    content = f"{header},Online text\nParticipant 7,Student A,20260001,,,20.00,-,<table>".encode()
    assert rows_of(fill(content, students=CLASS)[0])[1][4] == "16.5"


def test_rows_whose_names_have_slipped_are_listed_and_left_empty(fill):
    content = (INPUTS / "sheet-names-slipped.csv").read_bytes()
    filled, said = fill(content, students=CLASS)
    assert filled == content and text("grading.filled", count=0, path="") in said
    for line, number, name in (2, "20260001", "Student B"), (3, "20260003", "Student A"):
        who = {"number": number, "name": name, "own": CLASS[number].name}
        assert text("grading.fill_slipped", file="own", line=line, **who) in said


@pytest.mark.parametrize(
    ("own", "listed", "is_filled"),
    [
        ("Student A", "A, Student", True),
        ("Student A", "学生甲", True),  # the two cannot be compared
        ("学生甲", "学生甲（重修）", True),
        ("学生甲", "", True),
        ("学生甲", "学生丙", False),  # who has handed nothing in
        ("学生甲", "Student B", False),
        ("B Student", "Student B", False),  # a classmate's very name
    ],
)
def test_a_row_is_filled_unless_its_name_is_someone_elses(fill, own, listed, is_filled):
    students = CLASS | {"20260001": Result("20260001", {"total": 82.5}, own)}
    filled, _ = fill(f'学号,姓名,成绩\n20260001,"{listed}",'.encode(), students=students)
    assert rows_of(filled)[1][2] == ("82.5" if is_filled else "")


@pytest.mark.parametrize("typed", ["Points Possible", "Points\N{NO-BREAK SPACE}possible"])
def test_canvas_is_filled_by_sis_user_id_and_scaled_to_its_points(fill, typed):
    content = (
        (INPUTS / "roster-canvas.csv").read_bytes().replace(b"Points Possible", typed.encode())
    )
    filled, said = fill(content, students=CLASS)
    assert [row[-1] for row in rows_of(filled)] == ["Lab 4 (1)", "20.00", "16.5", "12"]
    assert "F (Lab 4 (1))" in said


def test_canvas_with_several_assignments_offers_those_and_not_its_totals(fill):
    content = b"""Student,ID,SIS Login ID,Section,Lab 3 (7),Lab 4 (8),Final Score
,,,,,Manual Posting,
    Points Possible,,,,10.00,40.00,(read only)
"A, Student",4100,20260001,S1,9.00,,18.00
"""
    assert offered(fill, content) == ["Lab 3 (7)", "Lab 4 (8)", "Lab mark"]
    assert rows_of(fill(content, "Lab 4 (8)")[0])[3][4:] == ["9.00", "33", "18.00"]


def test_a_canvas_assignment_without_points_is_a_place_for_the_mark_too(fill):
    content = b"""Student,SIS User ID,Quiz (7),Lab (8),Final Score
    Points Possible,,10.00,,(read only)
"A, Student",20260001,,,
"""
    assert offered(fill, content) == ["Quiz (7)", "Lab (8)", "Lab mark"]
    assert rows_of(fill(content, "Lab (8)")[0])[2][2:] == ["", "82.5", ""]


@pytest.mark.parametrize(
    "lines",
    [
        "学号,姓名,实验成绩\n满分,,20\n20260001,甲,",
        "标识符,学号,成绩,最高成绩,最后修改(成绩)\n参与者11,20260001,,20.00,-",
    ],
)
def test_a_total_is_scaled_to_the_sheets_full_marks_and_the_teacher_is_told(fill, lines):
    filled, said = fill(lines.encode(), students=CLASS)
    assert rows_of(filled)[-1][2] == "16.5" and text("grading.fill_scaled", full=20) in said


def test_a_workbook_that_has_a_student_on_several_sheets_gets_a_line_for_each(fill):
    lab, exam = ([["学号", "姓名", "成绩"], ["20260001", "甲", mark]] for mark in (None, 58))
    with pytest.raises(LabError) as error:
        fill(xlsx(lab, exam), "成绩", CLASS)
    assert error.value.key == "grading.fill_which_tab"
    first, _ = (shlex.split(line) for line in str(error.value).splitlines()[1:])
    filled, _ = fill(xlsx(lab, exam), "成绩", tabs=[first[first.index("--tab") + 1]])
    assert [sheet["C2"].value for sheet in openpyxl.load_workbook(io.BytesIO(filled))] == [82.5, 58]
    _, said = fill(xlsx(exam), "成绩")
    assert text("grading.fill_replaced", who="20260001 (58 → 82.5)") in said
    with refused("grading.fill_which_tab"):
        fill(xlsx(lab, exam), "成绩", tabs=["No such sheet"])


def test_a_student_who_has_several_rows_is_listed_and_left_empty(fill):
    content = b"ID,Name,Major,Mark\n20260001,,CS,\n20260001,,MA,\n20260003,,CS,"
    filled, said = fill(content, students=CLASS)
    assert [row[3] for row in rows_of(filled)[1:]] == ["", "", "60"]
    assert text("grading.fill_twice", file="own", line=3, number="20260001") in said


@pytest.mark.parametrize("heading", ["学生", "Name of Student", "Surname / given"])
def test_slipped_names_are_noticed_under_any_heading(fill, heading):
    content = f"学号,{heading},成绩\n20260001,B Student,\n20260003,Student A,".encode()
    assert fill(content, students=CLASS)[0] == content


@pytest.mark.parametrize(
    ("lines", "key"),
    [
        ("学号1,姓名1,学号2,姓名2,实验成绩,期末成绩\n20260001,,20260003,", "fill_lists"),
        (
            "学号,姓名,成绩,期末\n20260001,,,\n学号,姓名,期末,成绩\n20260003,,51,",
            "fill_second_header",
        ),
        ('Student,ID,Lab (1)\nPoints Possible,,"1,000.00"\n,20260001,', "fill_out_of"),
    ],
)
def test_a_layout_that_would_put_a_mark_in_the_wrong_place_is_refused(fill, lines, key):
    with refused(f"grading.{key}"):
        fill(lines.encode(), students=CLASS)


HEADINGS = ["序号", "平时", "实验", "总评成绩", "Lab 1", "Total", "Grade", "备注", 'a, "b"', ""]
CELLS = st.sampled_from(["", "", "", "90", "7.5", "-", "优", 'x, "y"', "two\nlines", "a;b"])


@st.composite
def sheets(draw):
    others = draw(st.lists(st.sampled_from(HEADINGS), max_size=4))
    header = draw(st.permutations(["学号", "姓名", *others]))
    rows = [["登记表"]] * draw(st.booleans()) + [header]
    for number, name in draw(
        st.permutations([("20260001", "甲"), ("20260003", "乙"), ("7", "丙")])
    ):
        own = {"学号": number, "姓名": name}
        rows.append([own.get(heading) or draw(CELLS) for heading in header])
    return rows


def filled_cells(rows):
    return {(i, j): str(c) for i, row in enumerate(rows) for j, c in enumerate(row) if c}


def check_one_column_changes(fill, content, rows, read, data):
    wanted = data.draw(st.sampled_from(["", "", "C", "实验", "Lab mark"]))
    try:
        filled, said = fill(content, wanted, CLASS)
    except LabError as error:
        assert error.key in ("grading.fill_which", "grading.fill_taken")
        return
    letter, heading = re.search(r"column (\w) \((.*)\)", said).groups()
    column, top = ord(letter) - ord("A"), len(rows) - 4
    expected = filled_cells(rows)
    if heading == "Lab mark":
        expected[top, column] = heading
    assert expected.get((top, column), "–") == heading
    for i, row in enumerate(rows):
        for number in CLASS.keys() & set(row):
            expected[i, column] = str(CLASS[number].final)
    assert filled_cells(read(filled)) == expected


SHARED = [HealthCheck.function_scoped_fixture]  # each example writes its own sheet over the last


@settings(max_examples=200, suppress_health_check=SHARED)
@given(
    sheets(), st.sampled_from(",;\t"), st.sampled_from(["utf-8-sig", "gbk", "utf-16"]), st.data()
)
def test_no_cell_of_a_text_file_changes_outside_the_named_column(
    fill, rows, delimiter, encoding, data
):
    def read(content):
        return csv.reader(io.StringIO(content.decode(encoding), newline=""), delimiter=delimiter)

    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(rows)
    check_one_column_changes(fill, file.getvalue().encode(encoding), rows, read, data)


@settings(max_examples=15, suppress_health_check=SHARED)
@given(sheets(), st.data())
def test_no_cell_of_a_workbook_changes_outside_the_named_column(fill, rows, data):
    def read(content):
        return openpyxl.load_workbook(io.BytesIO(content)).active.values

    check_one_column_changes(fill, xlsx(rows), rows, read, data)


def test_the_commands_keep_the_language_that_the_folder_began_with(office, report, pdfs, capsys):
    office.put("a.ipynb", report())
    assert main(["grade", str(office.inbox), "-o", str(office.out), "--lang", "zh"]) == 0
    office.page().mark_all("0001", 8)
    capsys.readouterr()
    assert main(["fill", str(office.out), str(office.roster("0001,Student A"))]) == 0
    filled = (office.out / "roster-filled.csv").read_text(encoding="utf-8")
    assert (
        filled == '学号,姓名,"实验成绩"\n0001,Student A,33.7'
        and "已填写 1 人" in capsys.readouterr().out
    )
