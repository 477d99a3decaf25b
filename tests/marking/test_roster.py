import openpyxl
import pytest
from data_files import INPUTS, refused
from spreadsheets import xls, xlsx

from labkit.marking.collect.roster import read_roster
from labkit.messages import text

CLASS = {"00123": "张三", "202612345678901234": "李四"}


def read(tmp_path, content, encoding="utf-8"):
    (tmp_path / "roster.csv").write_bytes(content.encode(encoding))
    names, _, passed_over = read_roster(tmp_path / "roster.csv")
    return names, passed_over


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize(
    "form",
    [
        "模式识别 点名册\n\n序号,学号/工号,姓名,班级\n1,{0},{1},2601\n2,{2},{3},2601\n",
        "Name;Student ID\n{1};'{0}\nName;Student ID\n{3};{2}\n",
        '学 号,姓 名\n"=""{0}""",{1}\n{2},{3}\n',
        "学号,姓名,学号,姓名\n{0},{1},{2},{3}\n",
        "ID,First name,Surname,ID,First name,Surname\n{0},{1},,{2},,{3}\n",
        "课程,神经网络,编号,CS1\n学号,学生\n{0},{1}\n{2},{3}\n",
        "{1}\t{0}\n{3}\t{2}\n",
    ],
)
def test_a_roster_keeps_every_digit(tmp_path, form, encoding):
    content = form.format(*(part for pair in CLASS.items() for part in pair))
    assert read(tmp_path, content, encoding) == (CLASS, [])


@pytest.mark.parametrize("form", ["{}\t,{}", "\t{},{}", '"\t{}","{}"'])
def test_a_tab_that_guards_a_number_from_excel_is_no_separator(tmp_path, form):
    lines = ["学号,姓名", *(form.format(*pair) for pair in CLASS.items())]
    assert read(tmp_path, "\n".join(lines), "gbk") == (CLASS, [])


def test_a_workbook_may_hold_numbers_as_text_or_as_numbers(tmp_path):
    book = openpyxl.Workbook()
    for row in [["点名册"], [], ["学号", "姓名"], *CLASS.items(), [202600000000001, "王五"]]:
        book.active.append(row)
    book.save(tmp_path / "roster.xlsx")
    assert read_roster(tmp_path / "roster.xlsx").names == CLASS | {"202600000000001": "王五"}


@pytest.mark.parametrize(
    "cell", ["20.260.000", "20 260 000", '"20,260,000"', "20260000.0", "２０２６００００"]
)
def test_a_spreadsheets_number_format_is_no_part_of_the_number(tmp_path, cell):
    assert read(tmp_path, f"学号,姓名\n{cell},张三\n") == ({"20260000": "张三"}, [])


def test_a_row_without_a_number_is_named(tmp_path):
    students, [line] = read(tmp_path, "ID,First name,Surname\n001,Student,A\n,Student,B\n")
    assert students == {"001": "Student A"}
    assert line == text("grading.roster_row", file="roster.csv", line=3, row=" Student B")


@pytest.mark.parametrize(
    ("content", "key", "values"),
    [
        ("学号,姓名\n2.02612E+11,张三\n", "grading.roster_rounded", {"line": 2}),
        ("学号,姓名\n001,张三\n001,李四\n", "grading.roster_twice", {"line": 3}),
        ("2601,00123,张三\n2601,00124,李四\n", "grading.roster_header", {}),
        ("", "grading.roster_header", {}),
        (
            "Student ID,Student number,Name\n41,00123,A\n",
            "grading.roster_which",
            {"headings": "Student ID, Student number"},
        ),
        ((INPUTS / "roster-html.xls").read_text("utf-8"), "reader.web_page", {}),
        ('<?xml version="1.0"?>\n<Workbook xmlns="x">\n<Table>学号', "reader.excel_xml", {}),
    ],
)
def test_a_roster_that_would_be_misread_is_refused(tmp_path, content, key, values):
    with refused(key, **values):
        read(tmp_path, content)


def test_canvas_gives_its_sis_user_ids_and_names():
    students = {"20260001": "A, Student", "20260003": "B, Student"}
    assert read_roster(INPUTS / "roster-canvas.csv")[::2] == (students, [])


@pytest.mark.parametrize("header", ["ID,SIS Login ID", "Student ID,Student number", "学号,账号"])
def test_of_several_columns_of_numbers_the_one_that_matches_the_covers_is_taken(
    office, report, header
):
    office.put("a.ipynb", report())
    roster = office.roster()
    roster.write_text(f"{header},Name\n4100,0001,Student A\n4101,0002,Student B", encoding="utf-8")
    office.grade(roster=roster)
    assert list(office.rows()) == ["0001", "0002"]


@pytest.mark.parametrize("header", ["编号,学生证号,姓名", "Number,Roll No,Name"])
def test_row_numbers_give_way_to_the_covers_numbers_under_any_heading(tmp_path, header):
    path = tmp_path / "roster.csv"
    path.write_text(f"{header}\n1,20260005,张三\n2,20260006,李四", encoding="utf-8")
    assert read_roster(path, ["20260005"]).names == {"20260005": "张三", "20260006": "李四"}


@pytest.mark.parametrize("workbook", [xls, xlsx])
def test_every_sheet_is_read_and_one_that_is_not_is_named(tmp_path, workbook):
    sheets = [
        [["说明"], ["每班一个工作表"]],
        [["一班"], ["学号", "姓名"], ["00123", "张三"]],
        [["姓名", "学号"], ["李四", "202612345678901234"], ["张 三", "00123"]],
        [["编号", "人数"], ["2601", 30]],
    ]
    (tmp_path / "roster").write_bytes(workbook(*sheets))
    students, _, [line] = read_roster(tmp_path / "roster")
    assert students == CLASS and "Sheet3" in line
