"""Naming, writing, moving and deleting files. tests/windows/ holds real locks."""

from pathlib import Path

import pytest
from wording import saying

from labkit import files
from labkit.messages import LabError


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("2021001-张三", "2021001-张三"),
        ("  Student \t A ", "Student A"),
        ('a<b>c:d"e/f\\g|h?i*j\x00', "a_b_c_d_e_f_g_h_i_j_"),
        ("../..", "_"),
        ("Student A Jr. .", "Student A Jr"),
        (" . ", ""),
        ("con", "_con"),
        ("NUL.ipynb", "_NUL.ipynb"),
        ("aux .txt", "_aux .txt"),
        ("COM¹", "_COM¹"),
        ("Conrad", "Conrad"),
        ("COM10", "COM10"),
        ("a" * 59 + ".b", "a" * 59),
        ("CON" + "." * 57 + "x", "_CON"),
        ("\udcff", "_"),
    ],
)
def test_a_name_is_made_safe_by_microsofts_rules(name, safe):
    assert files.safe_name(name) == safe
    assert files.safe_name(safe) == safe


def test_the_longest_name_can_be_written(tmp_path):
    path = tmp_path / f"{files.safe_name('𠮷' * 300)}.ipynb"
    files.write_whole(path, b"kept")
    assert files.read_whole(path) == b"kept"


@pytest.fixture
def lock(monkeypatch):
    """lock(method, tries): that method of Path is refused so many times, as on Windows."""
    monkeypatch.setattr(files, "PAUSES", (0, 0, 0))

    def refuse(method, tries):
        real, refusals = getattr(Path, method), iter(range(tries))

        def locked(*args):
            if next(refusals, None) is not None:
                raise PermissionError(13, "Access is denied")
            return real(*args)

        monkeypatch.setattr(Path, method, locked)

    return refuse


ACTIONS = {
    "write": ("replace", lambda path: files.write_whole(path, b"new"), {"marks.xlsx": "new"}),
    "move": ("replace", lambda path: files.move(path, path.with_name("old")), {"old": "old"}),
    "delete": ("unlink", files.delete, {}),
    "read": ("read_bytes", files.read_whole, {"marks.xlsx": "old"}),
}


def contents(folder):
    return {path.name: path.read_text("ascii") for path in folder.iterdir()}


@pytest.mark.parametrize(("method", "action", "after"), ACTIONS.values(), ids=ACTIONS)
def test_a_brief_lock_is_waited_out(tmp_path, lock, method, action, after):
    (tmp_path / "marks.xlsx").write_bytes(b"old")
    lock(method, 3)
    action(tmp_path / "marks.xlsx")
    assert contents(tmp_path) == after


@pytest.mark.parametrize("name", ACTIONS)
def test_a_lasting_lock_names_the_file_and_loses_nothing(tmp_path, lock, name):
    method, action, _ = ACTIONS[name]
    (tmp_path / "marks.xlsx").write_bytes(b"old")
    lock(method, 4)
    with pytest.raises(LabError, match=saying("files.in_use", path=tmp_path / "marks.xlsx")):
        action(tmp_path / "marks.xlsx")
    assert contents(tmp_path) == {"marks.xlsx": "old"}


def test_a_folder_is_deleted_whole_and_a_missing_one_is_no_error(tmp_path):
    files.write_whole(tmp_path / "a" / "b" / "c", b"")
    files.delete(tmp_path / "a")
    files.delete(tmp_path / "a")
    assert not any(tmp_path.iterdir())
