import os
import re

import nbformat
import pytest
from hypothesis import settings
from panels import restart

from labkit import messages

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def english():
    messages.set_language("en")


@pytest.fixture(autouse=True, scope="session")
def own_runtime_folder(tmp_path_factory):
    """So that no test leaves files among those of the user's own Jupyter."""
    os.environ["JUPYTER_RUNTIME_DIR"] = str(tmp_path_factory.mktemp("runtime"))


@pytest.fixture
def notebook(tmp_path, monkeypatch):
    """The path of a saved notebook that this process then serves, as its kernel would."""
    path = tmp_path / "张 三" / "work.ipynb"
    path.parent.mkdir()
    cell = nbformat.v4.new_code_cell('lk.explore(data, name="first")', id="panel")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), path)
    monkeypatch.chdir(path.parent)
    restart(path)
    yield path
    restart()


@pytest.fixture(scope="module")
def browser():
    from browser import CHROMIUM, chromium

    if not CHROMIUM:
        pytest.skip("No Chromium was found, so the tests in the browser were left out")
    with chromium() as running:
        yield running


def pytest_make_parametrize_id(val, argname):
    """A message's whole pattern would make a test's name unreadable."""
    return argname if isinstance(val, re.Pattern) else None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI has every tool, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr}"
    return report
