import json
import shutil

import pytest
from releases import unpacked

from labkit.export import submit
from labkit.files import bundled

REPORT = "08_lab_report.ipynb"


@pytest.fixture
def finished(tmp_path):
    """A finished report with its journal, in a student's folder of its own."""
    released = unpacked("work-0.1.0") / "zh"
    return shutil.copytree(released, tmp_path / "张 三" / "实验 (1)") / REPORT


@pytest.fixture
def blank():
    return json.loads((bundled("notebooks") / "en" / REPORT).read_bytes())


@pytest.fixture
def no_pdf(monkeypatch):
    """Typesetting is slow, and these tests are about what is packed."""
    monkeypatch.setattr(submit, "render", lambda *_: (b"", []))
