"""Run All, under nbval, on the students' notebooks and on the solved ones."""

import shutil
import subprocess
import sys

import pytest

from labkit.handout.folder import init
from lessons import build


# The languages share their code cells, so the quick tests run only one of them.
@pytest.mark.parametrize(
    "solved", [False, pytest.param(True, marks=pytest.mark.slow)], ids=["untouched", "solved"]
)
@pytest.mark.parametrize("lang", [pytest.param("en", marks=pytest.mark.slow), "zh"])
def test_every_cell_runs(tmp_path, lang, solved):
    if solved:
        shutil.copytree(build.TEACHERS / lang, tmp_path / lang)
    init(tmp_path / lang, lang)
    for path in (tmp_path / lang).glob("*.ipynb"):  # nbval lets an error pass in a cell so tagged
        path.write_bytes(path.read_bytes().replace(b'"raises-exception"', b'"must-not-raise"'))
    command = [sys.executable, "-m", "pytest", "-q", "--nbval-lax", "--nbval-current-env"]
    done = subprocess.run(command, cwd=tmp_path / lang, capture_output=True)
    output = done.stdout.decode(errors="replace")
    cells = (cell for source in build.sources() for cell in build.notebook(source, lang).cells)
    assert f"{sum(cell.cell_type == 'code' for cell in cells)} passed" in output, output[-4000:]
