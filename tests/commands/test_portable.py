"""The zip and the portable folder, with a stand-in for Python. tests/windows/ has the real one."""

import os
import tempfile
import tomllib
import zipfile
from functools import partial
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from wording import saying

from labkit import start
from labkit.cli import main
from labkit.export import pandoc
from labkit.files import write_whole
from labkit.handout import packing
from labkit.messages import LabError, text
from labkit.portable import building, inside

SITE = "Lib/site-packages"
KEPT = [
    "python.exe",
    "labkit.bat",
    "licenses/python-3.12/LICENSE",
    f"{SITE}/numpy-2.0.dist-info/licenses/LICENSE.txt",
    f"{SITE}/babel/locale-data/LICENSE.unicode",
    f"{SITE}/babel/locale-data/zh_Hans_CN.dat",
    f"{SITE}/jupyterlab/staging/package.json",
]
DROPPED = [
    "python.pdb",
    f"{SITE}/numpy/linalg/tests/test_linalg.py",
    f"{SITE}/labkit/__pycache__/cli.cpython-312.pyc",
    f"{SITE}/babel/locale-data/fr.dat",
    "course/last_year.ipynb",
]


@pytest.fixture
def program(tmp_path, monkeypatch):
    folder = tmp_path / "实验 (1)" / "app"
    for name in KEPT + DROPPED:
        write_whole(folder / name, b"")
    monkeypatch.setattr(inside, "PROGRAM", folder)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "Temp"))
    (tmp_path / "Temp").mkdir()
    monkeypatch.setattr(os, "environ", {"LOCALAPPDATA": str(tmp_path / "Local"), "PATH": "other"})
    return folder


def test_a_portable_folder_packs_itself_with_a_new_course(program, tmp_path):
    building.build(tmp_path / "out.zip", {"00_欢迎.ipynb": b"{}"}, "zh", "no channel")
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        names, launcher = archive.namelist(), archive.read("Start.bat")
    inner = {f"app/{name}" for name in [*KEPT, "course/00_欢迎.ipynb"]}
    assert set(names) == {*inner, "README.txt", "Commands.bat", "Start.bat"}
    assert names[-1] == "Start.bat" and b"start --lang zh %*\r\n" in launcher


def test_a_student_gets_the_course_that_the_teacher_packed(program, tmp_path, monkeypatch):
    mine = tmp_path / "mine"
    main(["init", str(mine), "--lang", "zh"])
    for notebook in mine.glob("0[!8]*.ipynb"):
        notebook.unlink()
    (mine / "marks.xlsx").write_bytes(b"private")
    monkeypatch.setattr(packing, "pack", partial(packing.pack, run=False))
    assert main(["portable", "--course", str(mine), "-o", str(tmp_path / "out.zip")]) == 0
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        archive.extractall(tmp_path / "unzipped")
    assert not list(tmp_path.glob("unzipped/**/*.xlsx"))
    monkeypatch.setattr(inside, "PROGRAM", tmp_path / "unzipped" / "app")
    monkeypatch.setattr(start, "launch", lambda *_: None)
    assert main(["start", str(tmp_path / "work")]) == 0
    assert [path.name for path in tmp_path.glob("work/*.ipynb")] == ["08_lab_report.ipynb"]


def test_a_failed_build_leaves_the_old_zip_and_no_draft(tmp_path, monkeypatch):
    monkeypatch.setattr(building.util, "find_spec", lambda name: None)
    (tmp_path / "out.zip").write_bytes(b"old")
    with pytest.raises(LabError, match=r"python run\.py portable"):
        building.build(tmp_path / "out.zip", {}, None, "no channel")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize("launcher", ["Start.bat", "Commands.bat", "labkit.bat"])
def test_a_launcher_is_ascii_until_it_changes_the_code_page(launcher):
    assert (building.LAUNCHERS / launcher).read_bytes().partition(b"chcp 65001")[0].isascii()


def test_no_other_pythons_settings_reach_the_kernels(program, tmp_path):
    foreign = ["PYTHONPATH", "PYTHONHOME", "JUPYTER_PATH", "JUPYTER_CONFIG_DIR", "MPLBACKEND"]
    os.environ.update(dict.fromkeys(foreign, "Anaconda"))
    inside.enter()
    assert "Anaconda" not in os.environ.values() and os.environ["PYTHONNOUSERSITE"]
    assert Path(os.environ["JUPYTER_CONFIG_DIR"]).parent == tmp_path / "Local" / "labkit"
    assert os.environ["PATH"] == f"{program}{os.pathsep}other"


def test_a_copy_that_an_archiver_put_in_temp_says_to_unzip_first(program, monkeypatch, capsys):
    monkeypatch.setattr(tempfile, "tempdir", str(program.parents[1]))
    assert main(["start", "--lang", "en"]) == 1
    assert text("cli.unzip_first") in capsys.readouterr().err


def test_a_folder_too_deep_for_windows_says_so(program, monkeypatch):
    monkeypatch.setattr(inside, "PROGRAM", Path("/" + "a" * 124, "app"))
    inside.enter()
    monkeypatch.setattr(inside, "PROGRAM", Path("/" + "a" * 125, "app"))
    with pytest.raises(LabError, match=saying("cli.too_deep", most=125)):
        inside.enter()


def test_the_pointer_to_pandocs_source_names_the_version_that_is_carried():
    pointer = (building.PANDOC_LICENCE / "SOURCE.txt").read_text(encoding="utf-8")
    version = pandoc.run("--version").split()[1].decode()
    assert f"/pandoc/tree/{version}\n" in pointer


def test_every_library_that_the_course_needs_has_a_tested_version_that_it_allows():
    lines = building.CONSTRAINTS.read_text(encoding="utf-8").splitlines()
    tested = dict(line.split("==") for line in lines if not line.startswith("#"))
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    windows = {"sys_platform": "win32", "platform_machine": "AMD64"}
    for needed in map(Requirement, project["project"]["dependencies"]):
        if not needed.marker or needed.marker.evaluate(windows):
            assert tested[canonicalize_name(needed.name)] in needed.specifier
