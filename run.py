"""Run labkit from this checkout, in an environment of its own.

    python run.py [--lang zh]         open the course in JupyterLab
    python run.py -- --port=9000      the same; JupyterLab's own options go after --
    python run.py test [OPTIONS]      run the tests; the options are pytest's
    python run.py grade ...           any other labkit command; --help lists them

The environment is the folder .labkit-env beside this file. No other Python is changed. The network
is needed only when a library is missing. This file must start on an old Python, to say so.
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".labkit-env"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
SOURCES = ("pyproject.toml", "labkit/**/*", "notebooks/**/*", "data/*", "jupyter/*")
# In their own order, or the files with a few long tests would all come last.
PARALLEL = ("-n", "logical", "--maxprocesses=8", "--dist=loadfile", "--no-loadscope-reorder")
PYTEST = (*PARALLEL, "-m", "not slow")

TOO_OLD = """labkit needs Python 3.11 or later, and this is {}.{}.
labkit 需要 Python 3.11 或更高版本。"""
NO_VENV = """This Python cannot make an environment. On Debian or Ubuntu, first run:
这个 Python 无法创建虚拟环境。在 Debian 或 Ubuntu 上，请先运行：
    sudo apt install python3-venv"""
INSTALLING = """Installing into {0}. The first time takes a few minutes and needs the network.
正在安装到 {0}。首次安装需要联网，请等待几分钟。"""
NOT_INSTALLED = """The installation failed for the reason above. Run this command again to go on.
安装失败，原因见上。再次运行本命令即可继续安装。"""
NO_BROWSER = """The tests in a browser are SKIPPED: no Chromium is on the PATH, and Playwright's own
could not be downloaded or started. Install Chromium, or set CHROMIUM to the path of Chrome."""

FIND_BROWSER = """
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    path = playwright.chromium.executable_path
    playwright.chromium.launch(executable_path=path).close()
    print(path)
"""


def python(*arguments, **options):
    """Run the environment's Python. -P keeps the current folder from shadowing a library."""
    return subprocess.run([str(PYTHON), "-P", *arguments], **options)


def pip_install(*arguments):
    options = ("--quiet", "--disable-pip-version-check", "--prefer-binary")
    if python("-m", "pip", "install", *options, *arguments).returncode:
        sys.exit(NOT_INSTALLED)


def works(*arguments):
    try:
        return python(*arguments, capture_output=True).returncode == 0
    except OSError:
        return False


def make_environment():
    import venv

    venv.create(ENVIRONMENT, clear=True, symlinks=os.name != "nt")
    if not works("-m", "ensurepip", "--default-pip"):
        # Debian packs ensurepip apart from Python. Its pip, if that is there, can stand in.
        pip = [sys.executable, "-m", "pip", "--python", str(PYTHON), "install", "--quiet", "pip"]
        if subprocess.run(pip).returncode:
            sys.exit(NO_VENV)


def fingerprint(patterns):
    digest = hashlib.sha256()
    for path in sorted(path for pattern in patterns for path in ROOT.glob(pattern)):
        name = path.relative_to(ROOT)
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in name.parts):
            digest.update(os.fsencode(name) + path.read_bytes())
    return digest.hexdigest()


def install(extra):
    """Bring the environment up to date with the checkout.

    The install is a copy, not an editable one: Python 3.11 reads the path to an editable install
    in the system's code page, and so loses a checkout in a folder with a Chinese name.
    """
    wanted = {ENVIRONMENT / "installed": fingerprint(SOURCES)}
    if extra:
        wanted[ENVIRONMENT / f"installed-{extra}"] = fingerprint(["pyproject.toml"])
    current = all(note.exists() and note.read_text("ascii") == wanted[note] for note in wanted)
    if current and works("-c", ""):
        return
    print(INSTALLING.format(ENVIRONMENT), flush=True)
    if not works("-m", "pip", "--version"):
        make_environment()
    (ENVIRONMENT / "installed").unlink(missing_ok=True)
    # With the build tool in the environment, a changed checkout is installed without the network.
    pip_install("hatchling>=1.27")
    pip_install("--no-build-isolation", f"{ROOT}[{extra}]" if extra else str(ROOT))
    for note, content in wanted.items():
        note.write_text(content, "ascii")


def find_browser():
    """The user's Chromium, or else Playwright's own, which is downloaded once."""
    names = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "chrome")
    found = next(filter(None, map(shutil.which, names)), "")
    if not found:
        python("-m", "playwright", "install", "--no-shell", "chromium")
        probe = python("-X", "utf8", "-c", FIND_BROWSER, capture_output=True, encoding="utf-8")
        found = probe.stdout.strip()
    return found


def test(options):
    os.environ["CHROMIUM"] = find_browser()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the tests already use every core
    status = python("-m", "pytest", *PYTEST, *options, cwd=ROOT).returncode
    if not os.environ["CHROMIUM"]:
        print(NO_BROWSER)
    return status


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(TOO_OLD.format(*sys.version_info))
    for name in ("PYTHONPATH", "PYTHONHOME", "PIP_TARGET", "PIP_PREFIX"):
        os.environ.pop(name, None)
    os.environ["PIP_USER"] = "0"
    os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent), os.environ.get("PATH", "")])
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
        arguments = ["start", *arguments]
    install(arguments[0] if arguments[0] in ("test", "portable") else None)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for JupyterLab or pytest to answer
    if arguments[0] == "test":
        return test(arguments[1:])
    command = [str(PYTHON), "-P", "-m", "labkit", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)  # so that stopping this process stops JupyterLab
    return subprocess.run(command).returncode


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="replace")
    sys.exit(main(sys.argv[1:]))
