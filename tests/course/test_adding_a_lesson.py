"""The example in docs/developing.md, added to a copy of the package, is a working lesson."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from labkit.course.catalogue import panels

ROOT = Path(__file__).parents[2]
RUN = """
import labkit as lk
from lessons import build
cells = build.notebook(build.LESSONS / "10_slope.md", "zh").cells
(panel,) = (eval(cell.source) for cell in cells if cell.id == "10-slope")
panel.record()
print(panel.result)
"""


def test_the_documented_lesson_needs_only_its_source_and_its_folder(tmp_path):
    for name in ("labkit", "lessons", "notebooks"):
        shutil.copytree(ROOT / name, tmp_path / name)
    (tmp_path / "labkit/course/lesson10").mkdir()
    (tmp_path / "labkit/course/lesson10/__init__.py").touch()
    guide = (ROOT / "docs/developing.md").read_text(encoding="utf-8")
    files = re.findall(r"\n`([\w/.]+)`.*:\n\n```\w+\n((?:.*\n)+?)```", guide)
    for name, content in files:
        (tmp_path / name).write_text(content, encoding="utf-8")
    assert len(files) == 3
    assert float(subprocess.check_output([sys.executable, "-c", RUN], cwd=tmp_path)) == 0.25


def test_no_two_panels_have_the_same_key():
    by_key = panels()  # which imports every lesson
    lessons = [module for name, module in sys.modules.items() if name.startswith("labkit.course.")]
    kinds = {
        kind
        for module in lessons
        for kind in vars(module).values()
        if isinstance(kind, type) and kind.__module__ == module.__name__ and hasattr(kind, "key")
    }
    assert kinds == set(by_key.values())
