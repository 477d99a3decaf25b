import io
import subprocess
import sys
from pathlib import Path

import pytest

from labkit import start
from labkit.cli import main
from labkit.notebook.records.student import Student, remember

REPORT = "08_lab_report.ipynb"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    return tmp_path


@pytest.fixture
def launched(monkeypatch):
    calls = []
    monkeypatch.setattr(start, "launch", lambda *arguments: calls.append(arguments))
    return calls


def typing(monkeypatch, keys):
    terminal = io.StringIO(keys)
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", terminal)


def test_init_fills_in_what_is_missing_and_never_overwrites_work(tmp_path):
    folder = tmp_path / "张 三" / "实验 (1)"
    assert main(["init", str(folder), "--lang", "en"]) == 0
    assert len(list(folder.glob("0?_*.ipynb"))) == 9
    for name in (REPORT, "table1.csv", "required.toml"):
        (folder / name).write_bytes(b"mine")
    (folder / "01_neuron.ipynb").unlink()
    main(["init", str(folder), "--lang", "zh"])
    assert [file.read_bytes() for file in folder.iterdir()].count(b"mine") == 3
    for untouched in ("01_neuron.ipynb", "02_hebb.ipynb"):
        assert "神经元" in (folder / untouched).read_text(encoding="utf-8")


def test_a_folder_keeps_its_language_and_jupyterlab_gets_its_options(home, launched):
    main(["start", "--lang", "zh"])
    main(["start", str(home / "labkit-work"), "--", "--port=9999"])
    assert launched[1] == (home / "labkit-work", "zh", ["--port=9999"])


@pytest.mark.parametrize(
    ("keys", "folder"), [("\n", "labkit-work"), ("what\nN\n", "labkit-work-2")]
)
def test_start_says_whose_work_it_is_and_offers_a_new_folder(
    home, launched, monkeypatch, capsys, keys, folder
):
    remember(home / "labkit-work", Student("张三", "0001"))
    typing(monkeypatch, keys)
    main(["start", "--lang", "en"])
    assert "张三 0001" in capsys.readouterr().out
    assert launched[0][0] == home / folder


def test_a_folder_that_cannot_be_written_is_named(tmp_path, capsys):
    (tmp_path / "a file").touch()
    assert main(["init", str(tmp_path / "a file" / "work"), "--lang", "en"]) == 1
    assert "a file" in capsys.readouterr().err


def test_importing_labkit_loads_neither_numba_nor_the_export_tools():
    code = (
        "import sys, labkit as lk; lk.setup, lk.explore, lk.train, lk.check, lk.checklist;"
        "print(*{'numba', 'pypandoc', 'typst', 'openpyxl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
