"""pyproject.toml declares what is imported, and nothing that is unused."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]

# Declared, but used in another way than by an import.
TO_RUN = {
    "ipykernel": "runs the notebooks",
    "jupyterlab-language-pack-zh-cn": "JupyterLab finds it",
    "noto-cjk-sans-otc": "a font file",
    "pypandoc-binary": "the pandoc program",
}
TO_BUILD = {"uv": "a program"}
TO_TEST = {
    "pytest-xdist": "a plugin",
    "nbval": "a plugin",
    "notebook": "a server to drive",
    "jupyterhub": "a server to drive",
}


def declared(lines):
    return {canonicalize_name(Requirement(line).name) for line in lines}


def imported(*folders):
    """The distributions whose modules the Python files in these folders import."""
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.py")]
    modules = set()
    for node in (node for file in files for node in ast.walk(ast.parse(file.read_bytes()))):
        if isinstance(node, ast.Import):
            modules |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.add(node.module.partition(".")[0])
    own = {"labkit", "lessons", "run", *folders}
    own |= {part for file in files if "labkit" not in folders for part in (file.stem, *file.parts)}
    # rattler is installed only to build the zip.
    providers = {"rattler": ["py-rattler"]} | packages_distributions()
    outside = modules - own - sys.stdlib_module_names
    return {canonicalize_name(providers.get(module, [module])[0]) for module in outside}


def test_the_course_declares_just_what_it_uses():
    used = imported("labkit") | TO_RUN.keys() | TO_BUILD.keys()
    assert declared(PROJECT["dependencies"] + EXTRAS["portable"]) == used


def test_the_test_tools_are_just_what_tests_and_benchmarks_add():
    used = imported("tests", "benchmarks", "lessons", "docs") | TO_TEST.keys()
    assert declared(EXTRAS["test"]) == used - declared(PROJECT["dependencies"])
