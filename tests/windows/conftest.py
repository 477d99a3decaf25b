import subprocess
import sys

import pytest

import run


@pytest.fixture(scope="session")
def uv():
    """The start of a `uv pip` command."""
    subprocess.run([sys.executable, run.__file__, "portable", "--help"], check=True)
    return [run.PYTHON.with_name("uv"), "pip", "--quiet"]
