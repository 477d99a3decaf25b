"""Locks, with real open handles. test_portable.py runs this file with Windows' Python."""

import threading

import pytest

from labkit import files
from labkit.cli import main
from labkit.messages import LabError

ACTIONS = {
    "write": (lambda path: files.write_whole(path, b"new"), {"成绩.xlsx": b"new"}),
    "move": (lambda path: files.move(path, path.with_name("moved")), {"moved": b"old"}),
    "delete": (files.delete, {}),
    "delete its folder": (lambda path: files.delete(path.parent), {}),
}


@pytest.fixture
def path(tmp_path):
    files.write_whole(tmp_path / "marks" / "成绩.xlsx", b"old")
    return tmp_path / "marks" / "成绩.xlsx"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.glob("*")}


@pytest.mark.parametrize("name", ACTIONS)
def test_a_brief_lock_is_waited_out(path, name):
    action, after = ACTIONS[name]
    scanner = path.open("rb")
    with pytest.raises(PermissionError):
        path.unlink()
    threading.Timer(0.3, scanner.close).start()
    action(path)
    assert contents(path.parent) == after


@pytest.mark.parametrize("name", ACTIONS)
def test_a_lasting_lock_names_the_file_and_loses_nothing(path, name):
    with path.open("rb"), pytest.raises(LabError, match=r"marks.* is open in another program"):
        ACTIONS[name][0](path)
    assert contents(path.parent) == {"成绩.xlsx": b"old"}


def test_a_report_that_is_open_in_a_viewer_is_named_and_kept(tmp_path, capsys):
    main(["init", str(tmp_path), "--lang", "en"])
    page = tmp_path / "report.html"
    page.write_bytes(b"old")
    command = ["report", str(tmp_path / "08_lab_report.ipynb"), "--to", "html", "-o", str(page)]
    with page.open("rb"):
        assert main([*command, "--lang", "en"]) == 1
    assert "report.html is open" in capsys.readouterr().err and page.read_bytes() == b"old"
    assert main(command) == 0


@pytest.mark.parametrize("name", ["CON", "nul.v2", "COM1 ", "a:b", "Student A Jr.", "a" * 300])
def test_a_safe_name_is_the_name_on_disk(tmp_path, name):
    files.write_whole(tmp_path / files.safe_name(name), b"kept")
    assert contents(tmp_path) == {files.safe_name(name): b"kept"}
