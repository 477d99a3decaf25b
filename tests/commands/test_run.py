"""run.py: when it installs, and what. CI runs it whole."""

import sys

import pytest

import run


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """What pip was asked for, in a small checkout."""
    asked = []
    for name in ("labkit/__pycache__", "notebooks/en/.labkit", ".labkit-env"):
        (tmp_path / name).mkdir(parents=True)
    for name in ("pyproject.toml", "labkit/cli.py", "notebooks/en/00_welcome.ipynb"):
        (tmp_path / name).touch()
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "ENVIRONMENT", tmp_path / ".labkit-env")
    monkeypatch.setattr(run, "works", lambda *_: True)
    monkeypatch.setattr(run, "pip_install", lambda *arguments: asked.append(arguments[-1]))

    def install(extra=None):
        asked.clear()
        run.install(extra)
        return [word.replace(str(tmp_path), ".") for word in asked[1:]]

    return install


def test_only_the_test_command_installs_test_tools_and_each_installs_once(installs):
    assert [installs(), installs()] == [["."], []]
    assert [installs("test"), installs("test"), installs()] == [[".[test]"], [], []]


@pytest.mark.parametrize(
    ("changed", "again"),
    [
        ("labkit/cli.py", True),
        ("labkit/new.py", True),
        ("pyproject.toml", True),
        ("notebooks/en/00_welcome.ipynb", True),
        ("labkit/__pycache__/cli.pyc", False),
        ("notebooks/en/.labkit/student.json", False),
    ],
)
def test_a_changed_checkout_is_installed_again(installs, changed, again):
    installs()
    (run.ROOT / changed).write_bytes(b"changed")
    assert bool(installs()) == again


def test_new_test_tools_are_installed_though_the_course_was_started_first(installs):
    installs("test")
    (run.ROOT / "pyproject.toml").write_bytes(b"changed")
    assert [installs(), installs("test")] == [["."], [".[test]"]]


def test_an_install_that_failed_is_tried_again(installs, monkeypatch):
    with monkeypatch.context() as offline, pytest.raises(SystemExit):
        offline.setattr(run, "pip_install", lambda *_: sys.exit(1))
        installs()
    assert installs() == ["."]


def test_with_no_browser_the_last_words_say_what_was_skipped(monkeypatch, capsys):
    class Done:
        returncode, stdout = 0, ""

    commands = []
    monkeypatch.setattr(run.os, "environ", {})
    monkeypatch.setattr(run.shutil, "which", lambda name: None)
    monkeypatch.setattr(run, "python", lambda *words, **_: commands.append(words) or Done)
    assert run.test(["-x"]) == 0
    assert commands[0][1:3] == ("playwright", "install") and commands[-1][-1] == "-x"
    assert "SKIPPED" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("given", "passed"),
    [
        (["--allow-root"], ["start", "--allow-root"]),
        (["--", "--allow-root"], ["start", "--", "--allow-root"]),
        (["--help"], ["--help"]),
    ],
)
def test_options_with_no_command_are_those_of_start(monkeypatch, given, passed):
    def started(command):
        assert command[command.index("labkit") + 1 :] == passed
        sys.exit()

    monkeypatch.setattr(run.os, "environ", dict(run.os.environ))
    monkeypatch.setattr(run, "install", lambda _: None)
    monkeypatch.setattr(run.signal, "signal", lambda *_: None)
    monkeypatch.setattr(run.os, "execv", lambda _, command: started(command))
    monkeypatch.setattr(run.subprocess, "run", started)
    with pytest.raises(SystemExit):
        run.main(given)
