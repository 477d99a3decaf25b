"""The wheel, away from the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from lessons import build

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def test_the_wheel_has_the_notebooks_the_data_and_the_server_extension(unpacked, tmp_path):
    code = (
        "import labkit as lk, labkit.cli, sys; assert lk.__file__.startswith(sys.argv[1]);"
        "labkit.cli.main(['init', 'work', '--lang', 'zh']); lk.demo('gain');"
        "assert len(lk.load('iris')) == 150"
    )
    environment = os.environ | {"PYTHONPATH": str(unpacked)}
    subprocess.run(
        [sys.executable, "-c", code, unpacked], cwd=tmp_path, env=environment, check=True
    )
    assert len(list(tmp_path.glob("work/*.ipynb"))) == len(build.sources())
    assert list(unpacked.glob("*.data/data/etc/jupyter/jupyter_server_config.d/labkit.json"))
    (plugin,) = unpacked.glob("*.data/data/share/jupyter/labextensions/labkit")
    assert (plugin / "package.json").exists() and (plugin / "static/entry.js").exists()
    assert (unpacked / "labkit/portable/launchers/Start.bat").exists()


def test_the_wheel_holds_no_solution_and_no_model_answer(unpacked):
    everything = b"".join(file.read_bytes() for file in unpacked.rglob("*") if file.is_file())
    notebooks = (file for file in unpacked.rglob("_notebooks/**/*") if file.is_file())
    assert {b"BEGIN SOLUTION" in file.read_bytes() for file in notebooks} == {False}
    assert not list(unpacked.rglob("[0-9][0-9]_*.md"))
    blocks = [block for source in build.sources() for block in build.blocks(source)]
    models = [block.body("zh", "model") for block in blocks if block.kind == "question"]
    lines = [max(model.replace("\\", "\n").split("\n"), key=len) for model in models]
    assert lines and not [line for line in lines if line.encode() in everything]
