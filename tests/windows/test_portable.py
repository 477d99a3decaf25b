"""The portable zip under Wine, from the double-click to the mark. See docs/windows.md."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from importlib.metadata import version as version_of
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import browser
import openpyxl
import pytest
from browser import expect, until
from packaging.utils import canonicalize_name
from pypdf import PdfReader
from windows.wine import Windows

import labkit as lk
import run
from labkit.files import write_whole
from labkit.messages import set_language, text
from labkit.portable.building import CONSTRAINTS
from labkit.portable.inside import DEEPEST

REPORT = "08_lab_report.ipynb"
ANSWER = "学习率越大，误差下降越快。"
# What another Python on the computer might have left. Each would stop JupyterLab or its kernel.
OTHER_PYTHON = {"PYTHONHOME": r"C:\Anaconda3", "JUPYTERLAB_DIR": r"C:\Anaconda3"}
OTHER_FILES = {
    ".jupyter/jupyter_server_config.py": b"import os; os._exit(1)",
    ".ipython/profile_default/startup/stop.py": b"import os; os._exit(1)",
    "AppData/Roaming/Python/Python312/site-packages/numpy.py": b"raise ImportError",
}
TESTS_THAT_WRITE = [
    "tests/windows/on_windows.py",
    "tests/commands/test_files.py",
    "tests/commands/test_start.py",
    "tests/datasets/test_limits.py",
    "tests/handout",
    "tests/marking",
    "tests/export",
    "tests/handin",
    "tests/notebook/page/test_server.py",
    "tests/storage",
    "tests/notebook/views/test_upload.py",
    "tests/released",
    "tests/training/test_compiled.py",  # the machine code is made for Windows there
]


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("zip") / "labkit.zip"
    subprocess.run([sys.executable, run.__file__, "portable", "-o", path], check=True)
    return path


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    if missing := [name for name in ("wine", "ld", "localedef") if not shutil.which(name)]:
        pytest.fail(f"Not installed: {missing}. On Debian: apt install wine binutils locales")
    system = Windows(Path(os.environ.get("LABKIT_WINE") or tmp_path_factory.mktemp("wine")))
    yield system
    system.switch_off()


@pytest.fixture(scope="module")
def program(windows, archive):
    folder = windows.home / "Downloads" / "神经网络 实验 (1) & 作业"
    windows.unzip(archive, folder)
    return folder


@contextmanager
def double_click(windows, program):
    """The page that Start.bat opens. Afterwards its window is closed, with no warning."""
    settings = windows.home / "AppData/Local/labkit/jupyter_config_dir/jupyter_server_config.json"
    write_whole(settings, json.dumps({"LabApp": {"expose_app_in_browser": True}}).encode())
    with browser.chromium() as chromium:
        lab = browser.Lab(chromium, program)
        lab.clicked = time.monotonic()
        window = windows.start(program / "Start.bat", **OTHER_PYTHON)
        try:
            window.stdin.close()
            until(lambda: windows.opened() or window.poll() is not None, "the browser")
            address = urlsplit(windows.opened()[0])
            assert address.path == "/lab/tree/00_welcome.ipynb"
            lab.token = parse_qs(address.query)["token"][0]
            lab.url = f"http://{address.netloc}"
            lab.open()
            print(f"\nWelcome page after {time.monotonic() - lab.clicked:.0f} s")
            yield lab
            assert not lab.outside
        finally:
            windows.switch_off()
            console = window.stdout.read().decode("gbk", errors="replace")
            print(console)
            shutil.rmtree(lab.home)
        assert "eavesdropping" not in console


def first_picture(lab):
    lab.open("01_neuron.ipynb")
    lab.notebook("jupyterapp.commands.execute('notebook:run-all-cells')")
    cells = lab.notebook("return nb.content.model.toJSON().cells")
    panel = next(cell["id"] for cell in cells if "lk.demo(" in cell["source"])
    expect(lab.cell(panel).locator("img.labkit-picture").first).to_be_visible()
    print(f"First picture after {time.monotonic() - lab.clicked:.0f} s")


def press(cell, key):
    cell.get_by_role("button", name=text(key), exact=True).click()


def do_the_lab(lab):
    """The learning rate that was recorded."""
    page = lab.open(REPORT)
    lab.cell("08-setup")
    source = lab.notebook("return nb.content.activeCell.model.sharedModel.getSource()")
    source = source.replace('name=""', 'name="张三"').replace('number=""', 'number="0001"')
    lab.notebook("nb.content.activeCell.model.sharedModel.setSource(argument)", source)
    lab.run_all()
    cell = lab.cell("08-eta")
    before = cell.locator(".labkit-picture").get_attribute("src")
    lab.drag(cell, "eta", 40)
    expect(cell.locator(".labkit-picture")).not_to_have_attribute("src", before)
    press(cell, "panel.record")
    expect(cell).to_contain_text(text("panel.recorded", number=1))
    eta = float(cell.locator(".labkit-knob-eta input").input_value())

    cells = lab.notebook("return nb.content.model.toJSON().cells")
    slot = next(cell["id"] for cell in cells if "answer" in cell["metadata"].get("tags", []))
    lab.cell(slot).locator(".jp-RenderedMarkdown").click()
    expect(page.locator(".jp-Notebook.jp-mod-editMode:visible")).to_be_visible()
    page.keyboard.insert_text(ANSWER)
    checklist = lab.cell("08-checklist")
    press(checklist, "handin.hand_in")
    expect(checklist).to_contain_text("0001-张三.zip")
    return eta


def test_the_zip_is_small_and_shallow_and_keeps_the_licences(archive):
    with zipfile.ZipFile(archive) as opened:
        names = opened.namelist()
        unpacked = sum(member.file_size for member in opened.infolist())
    deepest, size = max(names, key=len), archive.stat().st_size
    print(f"\n{size / 1e6:.0f} MB, {unpacked / 1e6:.0f} MB unzipped, {len(names)} files")
    print(f"Deepest, at {len(deepest)} characters: {deepest}")
    assert size < 300e6 and len(deepest.removeprefix("app")) <= DEEPEST
    assert len({name.casefold() for name in names}) == len(names)
    for licence in ("licenses/python-", "licenses/vc14_runtime-", "pypandoc/files/COPYRIGHT"):
        assert any(licence in name for name in names)
    assert {f"app/licenses/pandoc/{name}.txt" for name in ("COPYING", "SOURCE")} <= set(names)
    assert any("/numpy-" in name and "/licenses/" in name for name in names)


def test_every_library_in_the_zip_has_the_version_that_was_tested(archive):
    with zipfile.ZipFile(archive) as opened:
        folders = re.findall(r"site-packages/([^/]+)\.dist-info/", "\n".join(opened.namelist()))
    carried = set()
    for name, version in (folder.split("-") for folder in folders):
        carried.add(f"{canonicalize_name(name)}=={version}")
    untested = carried - set(CONSTRAINTS.read_text(encoding="utf-8").splitlines())
    assert len(carried) > 50 and untested == {f"labkit=={version_of('labkit')}"}


@pytest.mark.parametrize("name", ["Start.bat", "Commands.bat"])
def test_a_double_click_inside_the_zip_says_to_unzip_first(windows, archive, name):
    with zipfile.ZipFile(archive) as opened:  # Explorer unpacks that one file
        alone = Path(opened.extract(name, windows.home / "Temp" / "Temp1_labkit.zip"))
    status, output = windows.run(alone)
    assert status == 1 and "Unzip first" in output


def test_a_failure_is_explained_and_the_window_waits(windows, program):
    (windows.home / "a file").touch()
    status, output = windows.run(program / "Start.bat", windows.home / "a file" / "work")
    assert status == 1 and "无法写入" in output and "任意键" in output


def test_a_student_hands_in_and_the_teacher_marks(windows, program):
    set_language("zh")
    work, marked = windows.home / "labkit-work", windows.home / "批改 结果"
    others_jupyter = windows.home / "AppData/Roaming/jupyter"
    for folder in (work, marked, windows.home / "作业", others_jupyter):  # from an earlier run
        shutil.rmtree(folder, ignore_errors=True)
    for name, content in OTHER_FILES.items():
        write_whole(windows.home / name, content)
    try:
        with double_click(windows, program) as lab:
            first_picture(lab)
            status, output = windows.run(program / "Start.bat")
            assert status == 0 and len({urlsplit(url).netloc for url in windows.opened()}) == 1
            assert len(windows.opened()) == 2
            eta = do_the_lab(lab)
            lab.until(lambda: len(lab.api("kernels")) == 1, "the closed notebooks' kernels to end")
    finally:
        for name in OTHER_FILES:
            (windows.home / name).unlink()
    assert not others_jupyter.exists()
    assert list(program.glob("app/**/labkit/training/__pycache__/kernel-*.bin"))
    assert [record.settings.eta for record in lk.records(work / REPORT)] == [eta] != [0.1]
    with zipfile.ZipFile(work / "0001-张三.zip") as handed:
        (pdf,) = (name for name in handed.namelist() if name.endswith(".pdf"))
        pages = PdfReader(handed.open(pdf)).pages
        assert ANSWER in "".join(page.extract_text() for page in pages)

    write_whole(windows.home / "作业" / "0001-张三.zip", (work / "0001-张三.zip").read_bytes())
    labkit = program / "app" / "labkit.bat"
    status, output = windows.run(labkit, "grade", windows.home / "作业", "-o", marked, "--run-code")
    assert status == 0, output
    (gradebook,) = marked.glob("*.xlsx")
    rows = [row for sheet in openpyxl.load_workbook(gradebook) for row in sheet.values]
    assert any("张三" in row and "0001" in row for row in rows)


def test_moved_to_a_usb_stick_it_starts_and_keeps_the_work_there(windows, program):
    moved = program.rename(windows.plug_in_a_stick() / "课程 资料")
    try:
        with double_click(windows, moved) as lab:
            first_picture(lab)
    finally:
        moved.rename(program)
    assert (moved.parent / "labkit-work" / REPORT).exists()


def test_the_tests_that_write_files_pass_on_windows_python(windows, program, uv):
    tools = windows.drive / "tools"
    target = ["--python-platform=x86_64-pc-windows-msvc", "--python-version=3.12", "--target"]
    wanted = ["pytest", "hypothesis", "playwright", "pypdf", "xlwt"]
    subprocess.run([*uv, "install", f"--python={run.PYTHON}", *target, tools, *wanted], check=True)
    (program / "app/Lib/site-packages/tools.pth").write_bytes(windows.path(tools).encode())
    # It is not a portable folder to these tests, which expect labkit's plain behaviour.
    launcher = (program / "app/labkit.bat").rename(program / "labkit.off")
    # Of the slow tests, only those of the limits on child processes.
    options = ["-q", "-k", "not slow or test_limits or test_running", "-p", "no:cacheprovider"]
    command = [
        program / "app/python.exe",
        "-m",
        "pytest",
        "--tb=short",
        *options,
        *TESTS_THAT_WRITE,
    ]
    status, output = windows.run(*command, cwd=run.ROOT)
    launcher.rename(program / "app/labkit.bat")
    print(output)
    assert status == 0
