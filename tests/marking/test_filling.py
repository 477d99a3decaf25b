"""The teacher's own sheet gets the marks, and nothing else in it changes."""

import io
import zipfile
from types import SimpleNamespace

import openpyxl
import pytest
from spreadsheets import xls, xlsx

from labkit.cli import main
from labkit.marking import filling
from labkit.marking.marks import Result
from labkit.messages import LabError


@pytest.fixture
def fill(tmp_path, monkeypatch):
    results = {
        "1": Result("0001", {"total": 82.5}, set()),
        "2": Result("0002", {"total": 70}, set(), holds=["Whose?"]),
        "3": Result("0003", {"total": "优"}, set()),
        "9": Result("0009", {"total": 60}, set()),
    }
    monkeypatch.setattr(filling, "update", lambda output: SimpleNamespace(results=results))

    def run(content, heading=""):
        (tmp_path / "own").write_bytes(content)
        lines = filling.fill(tmp_path, tmp_path / "own", heading)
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
    assert "no final mark: 0002 B" in said and "not found in the sheet: 0009 (60)" in said
    with pytest.raises(LabError, match="Which column"):
        fill(content)
    with pytest.raises(LabError, match=r"F4 .* formula"):
        fill(xlsx(first), "F")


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
        ("cp1252", "ID;Name;Test;Mark\n1;Zoë;7,5;-\n", 'ID;Name;Test;Mark\n1;Zoë;7,5;"82,5"\n'),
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
    ("content", "words"),
    [
        (xls([["学号", "姓名"], ["0001", "A"]]), "Save it as .xlsx"),
        ("学号,姓名,平时成绩,实验成绩\n1,A\n".encode(), "平时成绩, 实验成绩"),
        ("学号,姓名,期末成绩\n1,A,55\n".encode(), "already has the mark 55"),
    ],
    ids=["xls", "two columns", "taken"],
)
def test_a_sheet_that_could_be_filled_wrongly_is_refused(fill, content, words):
    with pytest.raises(LabError, match=words):
        fill(content)


def test_the_commands_keep_the_language_that_the_folder_began_with(office, report, pdfs, capsys):
    office.put("a.ipynb", report())
    assert main(["grade", str(office.inbox), "-o", str(office.out), "--lang", "zh"]) == 0
    office.page().mark_all("0001", 8)
    capsys.readouterr()
    assert main(["fill", str(office.out), str(office.roster("0001,Student A"))]) == 0
    filled = (office.out / "roster-filled.csv").read_text(encoding="utf-8")
    assert (
        filled == '学号,姓名,"实验成绩"\n0001,Student A,33.3'
        and "已填写 1 人" in capsys.readouterr().out
    )
