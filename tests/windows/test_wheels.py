"""Nobody needs a compiler. This resolves against the package index, and installs nothing."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14", "3.15"])
@pytest.mark.parametrize(
    "system", ["x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-apple-darwin"]
)
def test_every_dependency_has_a_wheel(uv, system, python):
    command = [*uv, "compile", ROOT / "pyproject.toml", "--all-extras", "--only-binary=:all:"]
    command += [f"--python-platform={system}", f"--python-version={python}"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
