import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from desk import short_report
from wording import saying

from labkit import start
from labkit.cli import main
from labkit.messages import text

REPORT = "08_lab_report.ipynb"


@pytest.fixture(autouse=True)
def runtime(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path / "runtime"))
    return tmp_path / "runtime"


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
    assert len(list(folder.glob("0?_*.ipynb"))) == 10
    for name in (REPORT, "table1.csv", "required.toml"):
        (folder / name).write_bytes(b"mine")
    (folder / "01_neuron.ipynb").unlink()
    main(["init", str(folder), "--lang", "zh"])
    assert [file.read_bytes() for file in folder.glob("[!.]*")].count(b"mine") == 3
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
    short_report(home / "labkit-work" / "mine.ipynb", "张三", "0001")
    typing(monkeypatch, keys)
    main(["start", "--lang", "en"])
    assert "张三 0001" in capsys.readouterr().out
    assert launched[0][0] == home / folder


def test_a_second_start_shows_the_first_ones_page_without_asking(
    home, launched, runtime, monkeypatch, capsys
):
    opened, folder = [], home / "labkit-work-2"
    monkeypatch.setattr(start.webbrowser, "open", opened.append)
    monkeypatch.setattr(start, "OPENS_BY_FILE", False)
    folder.mkdir()
    typing(monkeypatch, "")
    with start.claim(folder):
        assert main(["start", "--lang", "en"]) == 0
        assert saying("cli.still_starting").search(capsys.readouterr().out) and not opened
        server = {"url": "http://localhost:8890/", "token": "abc"}
        (runtime / f"jpserver-{os.getpid()}.json").write_bytes(json.dumps(server).encode())
        assert main(["start"]) == main(["start", str(folder / ".." / folder.name)]) == 0
    assert opened == ["http://localhost:8890/lab?token=abc"] * 2 and not launched
    main(["start", str(folder)])  # the first has ended, and left its notes behind
    assert len(launched) == 1


def test_a_folder_that_is_open_is_not_updated(tmp_path, capsys):
    with start.claim(tmp_path):
        assert main(["update", str(tmp_path), "--lang", "en"]) == 1
    assert text("cli.close_first", path=tmp_path) in capsys.readouterr().err


def test_work_started_from_a_usb_stick_stays_on_it(home, launched, monkeypatch):
    (home / "labkit-work").mkdir()
    monkeypatch.setattr(start.inside, "stick", lambda: home / "stick")
    for keys in ("n\n", "\n", "2\n"):
        typing(monkeypatch, keys)
        main(["start"])
    on_stick = home / "stick" / "labkit-work"
    assert [call[0] for call in launched] == [on_stick, on_stick, home / "labkit-work"]


@pytest.mark.parametrize("code_page", ["gbk", "cp1252"])
def test_a_console_prints_what_its_code_page_lacks(tmp_path, monkeypatch, code_page):
    streams = {name: io.TextIOWrapper(io.BytesIO(), code_page) for name in ("stdout", "stderr")}
    for name, stream in streams.items():
        monkeypatch.setattr(sys, name, stream)
    assert main(["init", str(tmp_path / "𠮷✓"), "--lang", "zh"]) == 0
    assert main(["report", str(tmp_path / "𠮷✓.ipynb"), "--lang", "zh"]) == 1
    for stream in streams.values():
        stream.flush()
        assert b"??" in stream.buffer.getvalue()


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


@pytest.mark.parametrize("options", [["--allow-root"], ["--lang", "zh", "--port", "9000"]])
def test_an_option_of_jupyterlabs_is_told_where_it_goes(options, launched, capsys):
    with pytest.raises(SystemExit):
        main(["start", *options])
    option = "--port" if "--port" in options else "--allow-root"
    assert f"python run.py -- {option}" in capsys.readouterr().err and not launched
