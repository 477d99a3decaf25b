import io
import json
import shutil
from pathlib import Path

import pytest
from PIL import Image
from student import REPORT, finish

from labkit.files import bundled


@pytest.fixture(scope="session")
def finished_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    return finish(folder, "zh", "张喆玥珺", "00123", moves={"eta": [{"eta": 0.05}, {"eta": 0.5}]})


@pytest.fixture
def finished(finished_once, tmp_path):
    """A report that a real kernel ran to the end, in a student's folder of its own."""
    return (
        shutil.copytree(finished_once.parent, tmp_path / "张 三" / "实验 (1)") / finished_once.name
    )


@pytest.fixture
def saved(tmp_path):
    """A finished report in Chinese, as labkit 0.1.0 saved it. It needs no kernel."""
    released = Path(__file__).parents[2] / "released" / "zh"
    return shutil.copytree(released, tmp_path / "张 三" / "实验 (1)") / f"{REPORT}.ipynb"


@pytest.fixture
def blank():
    return json.loads((bundled("notebooks") / "en" / f"{REPORT}.ipynb").read_bytes())


@pytest.fixture
def png():
    Image.new("RGB", (60, 40), "teal").save(buffer := io.BytesIO(), "png")
    return buffer.getvalue()
