import io
import json
import shutil

import pytest
from PIL import Image
from releases import unpacked
from student import REPORT

from labkit.files import bundled


@pytest.fixture
def saved(tmp_path):
    """A finished report in Chinese, as labkit 0.1.0 saved it. It needs no kernel."""
    released = unpacked("work-0.1.0") / "zh"
    return shutil.copytree(released, tmp_path / "张 三" / "实验 (1)") / f"{REPORT}.ipynb"


@pytest.fixture
def blank():
    return json.loads((bundled("notebooks") / "en" / f"{REPORT}.ipynb").read_bytes())


@pytest.fixture
def png():
    Image.new("RGB", (60, 40), "teal").save(buffer := io.BytesIO(), "png")
    return buffer.getvalue()
