"""`labkit portable`: a zip with Python for Windows, the libraries and the course.

rattler lays out conda-forge's Python and uv adds the libraries. Neither runs any Windows program,
so the zip can be built on any system.
"""

import asyncio
import shutil
import subprocess
import sys
import tempfile
import zipfile
from fnmatch import fnmatchcase
from importlib import metadata, util
from pathlib import Path

from labkit.files import delete, move, writing
from labkit.messages import LabError, text
from labkit.portable import inside

PYTHON = "3.12"
LAUNCHERS = Path(__file__).with_name("launchers")
CONSTRAINTS = Path(__file__).with_name("constraints.txt")
# pandoc's wheel lacks the text of its licence, and does not say where its source is.
PANDOC_LICENCE = Path(__file__).with_name("pandoc")
SITE = "Lib/site-packages"

# Explorer unzips slowly, file by file, and stops at a long path. None of these is used.
UNUSED = (
    *("*.pdb", "*.js.map", "*/__pycache__/*", "CACHEDIR.TAG", "conda-meta/*", "etc/conda/*"),
    *("Library/*", "Scripts/*", "Tools/*", "include/*", "libs/*", "share/zoneinfo/*"),
    *(f"Lib/{name}/*" for name in ("test", "idlelib", "tkinter", "turtledemo", "lib2to3")),
    *(f"{SITE}/{name}/*" for name in ("bin", "*/tests", "jupyterlab/galata", "jupyterlab/static")),
    *(f"{SITE}/jedi/third_party/{name}/*" for name in ("django-stubs", "typeshed/stubs")),
    f"{SITE}/babel/locale-data/[!erzL]*",  # keeps en, root, zh and the LICENSE
    f"{inside.COURSE}/*",
)


def build(output: Path, course: dict[str, bytes], lang: str | None, channel: str) -> str:
    """Write the zip, and describe it. A portable folder packs its own program, offline."""
    draft = output.with_name(f".{output.name}.tmp")
    try:
        with writing(output), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            output.parent.mkdir(parents=True, exist_ok=True)
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as pack:
                program = inside.PROGRAM if inside.is_portable() else _lay_out(scratch, channel)
                _pack(pack, program, course, lang)
        move(draft, output)
    finally:
        delete(draft)
    size = round(output.stat().st_size / 1e6)
    return text("cli.packed", path=output, megabytes=size, count=len(pack.namelist()))


def _pack(pack: zipfile.ZipFile, program: Path, course: dict[str, bytes], lang: str | None) -> None:
    """Write the program without its unused files, the course and the launchers into the zip."""
    for file in sorted(program.rglob("*")):
        name = file.relative_to(program).as_posix()
        if file.is_file() and not any(fnmatchcase(name, pattern) for pattern in UNUSED):
            pack.write(file, f"app/{name}")
    for name, content in course.items():
        pack.writestr(f"app/{inside.COURSE}/{name}", content)
    for name in ("README.txt", "Commands.bat", "Start.bat"):  # last, so it is there when all is
        pack.writestr(name, _launcher(name, lang))


def _launcher(name: str, lang: str | None = None) -> bytes:
    """The bytes of one of the zip's .bat files, set to start in that language if one is given."""
    words = (LAUNCHERS / name).read_text(encoding="utf-8")
    words = words.replace(" start %*", f" start --lang {lang} %*") if lang else words
    return words.replace("\n", "\r\n").encode()


def _lay_out(scratch: str, channel: str) -> Path:
    """Assemble Windows' Python, the libraries and labkit in a new folder, and return it."""
    installed = next(iter(metadata.distributions(name="labkit")), None)
    files = (installed.files or []) if installed else []
    copied = any(file.match("labkit/cli.py") for file in files)  # an editable install is not
    if not (installed and copied and util.find_spec("rattler") and util.find_spec("uv")):
        raise LabError("cli.no_builder")
    print(text("cli.downloading"), flush=True)
    program = Path(scratch, "app")
    asyncio.run(_add_python(program, Path(scratch, "packages"), channel))
    _add_libraries(program, [line for line in installed.requires or [] if "extra ==" not in line])
    for file in files:
        # labkit's files under etc/ and share/ are listed by a way up from site-packages.
        parts = [part for part in file.parts if part != ".."]
        target = (program if ".." in file.parts else program / SITE).joinpath(*parts)
        if parts[0] not in ("bin", "Scripts") and file.name != "direct_url.json":
            target.parent.mkdir(parents=True, exist_ok=True)
            if file.suffix != ".pyc":
                shutil.copyfile(file.locate(), target)
    shutil.copytree(PANDOC_LICENCE, program / "licenses" / "pandoc")
    (program / "labkit.bat").write_bytes(_launcher("labkit.bat"))
    return program


async def _add_python(program: Path, packages: Path, channel: str) -> None:
    """Download Python for Windows from the conda channel, and install it in `program`."""
    import rattler

    windows = rattler.Subdir("win-64")
    version = rattler.Version("10"), rattler.package.BuildString("0")
    system = rattler.GenericVirtualPackage(rattler.PackageName("__win"), *version)
    try:
        records = await rattler.solve(
            [channel], [f"python {PYTHON}.*"], None, [windows, "noarch"], virtual_packages=[system]
        )
        needed = [record for record in records if record.name.normalized != "tk"]
        await rattler.install(needed, program, packages, platform=windows, show_progress=False)
    except Exception as error:  # rattler's errors have no class in common
        raise LabError("cli.download_failed", source=channel, reason=error) from error
    for licences in packages.glob("*/info/licenses"):
        shutil.copytree(licences, program / "licenses" / licences.parents[1].name)
    # Beside python.exe, these are found with no PATH, and before any other program's.
    for library in program.glob("Library/bin/*.dll"):
        library.replace(program / library.name)


def _add_libraries(program: Path, requirements: list[str]) -> None:
    """Install the libraries' Windows wheels in `program`, at the versions that were tested."""
    uv = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--link-mode=copy"]
    uv += [f"--python={sys.executable}", f"--target={program / SITE}", "--only-binary=:all:"]
    uv += ["--python-platform=x86_64-pc-windows-msvc", f"--python-version={PYTHON}"]
    uv += ["--constraints=-"]  # by the standard input, since uv would split a path at its spaces
    tested = CONSTRAINTS.read_bytes()
    done = subprocess.run([*uv, *requirements], input=tested, capture_output=True)
    if done.returncode:
        raise LabError("cli.download_failed", source="uv", reason=done.stderr.decode().strip())
    for name in ("etc", "share"):  # Jupyter looks for these beside python.exe
        shutil.copytree(program / SITE / name, program / name, dirs_exist_ok=True)
        delete(program / SITE / name)
