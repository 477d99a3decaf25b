import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from labkit.handout.folder import init

REQUIRED = """edition = 2
weights = { experiments = 0, exercises = 0, answers = 1 }
[notebooks.02_hebb]
hebb_own = 1
"""


class Notebook:
    """A file to edit as JupyterLab would. It is saved at the end of a `with`."""

    def __init__(self, path):
        self.path, self.nb = path, nbformat.read(path, 4)
        self.cells = self.nb.cells

    def tagged(self, tag):
        return [cell for cell in self.cells if tag in cell.metadata.get("tags", [])]

    def add(self, after, source, *tags, code=False):
        cell = (new_code_cell if code else new_markdown_cell)(source, metadata={"tags": list(tags)})
        self.cells.insert(self.cells.index(after) + 1, cell)
        return cell

    def __enter__(self):
        return self

    def __exit__(self, *_):
        nbformat.write(self.nb, self.path)


@pytest.fixture
def editing():
    return Notebook


@pytest.fixture
def teacher(tmp_path):
    """A course cut down to the welcome page and one lesson, which is required."""
    folder = tmp_path / "我的 课程"
    init(folder, "en")
    for path in folder.glob("0[13-9]*.ipynb"):
        path.unlink()
    (folder / "required.toml").write_text(REQUIRED, encoding="utf-8")
    return folder


@pytest.fixture
def hand_out(teacher):
    """Packs the teacher's folder, without the seconds that it takes to run the notebooks."""
    from labkit.handout import packing

    def zipped():
        packing.write_zip(teacher, teacher.with_suffix(".zip"), run=False)
        return teacher.with_suffix(".zip")

    return zipped
