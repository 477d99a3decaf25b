"""What labkit does differently when it runs from the portable folder."""

import ctypes
import os
import sys
import tempfile
from pathlib import Path

from labkit.messages import LabError

PROGRAM = Path(sys.prefix)  # the folder `app`, in the portable folder
COURSE = "course"  # in PROGRAM, if a teacher packed their own
MAX_PATH = 259
DEEPEST = 130  # the most characters that a path adds to PROGRAM

_FOREIGN = ("PYTHON", "JUPYTER", "IPYTHON", "MPL", "MATPLOTLIB", "NUMBA", "CONDA", "VIRTUAL_ENV")
_OWN = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR", "MPLCONFIGDIR")


def is_portable() -> bool:
    """Whether labkit is running from an unzipped portable folder."""
    return (PROGRAM / "labkit.bat").is_file()


def enter() -> None:
    """Check the folder's place, and cut this process and its children off from other Pythons."""
    # Some archivers unpack a double-clicked file's whole zip there, and delete it while it runs.
    if PROGRAM.resolve().is_relative_to(Path(tempfile.gettempdir()).resolve()):
        raise LabError("cli.unzip_first")
    if len(str(PROGRAM)) + DEEPEST > MAX_PATH:
        raise LabError("cli.too_deep", path=PROGRAM.parent, most=MAX_PATH - DEEPEST - len("/app"))
    for name in [name for name in os.environ if name.upper().startswith(_FOREIGN)]:
        del os.environ[name]
    # Not in PROGRAM: Jupyter's tokens need a disk with access rights, which a USB stick lacks.
    own = Path(os.environ["LOCALAPPDATA"], "labkit")
    os.environ |= {name: str(own / name.lower()) for name in _OWN}
    os.environ["PYTHONNOUSERSITE"] = "1"
    os.environ["PATH"] = os.pathsep.join([str(PROGRAM), os.environ["PATH"]])


def course() -> Path | None:
    """The teacher's course that the portable folder carries, or None."""
    return PROGRAM / COURSE if is_portable() and (PROGRAM / COURSE).is_dir() else None


def stick() -> Path | None:
    """The root of the USB stick that the portable folder is on, if it is on one."""
    removable = 2
    if sys.platform == "win32" and is_portable():
        kind = ctypes.windll.kernel32.GetDriveTypeW(PROGRAM.anchor)
        return Path(PROGRAM.anchor) if kind == removable else None
    return None


def ignore_clicks() -> None:
    """Stop a click in the console from selecting text, which would halt the server's next print."""
    if sys.platform == "win32":
        standard_input, quick_edit, extended = -10, 0x40, 0x80
        kernel32, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        console = ctypes.c_void_p(kernel32.GetStdHandle(standard_input))
        if kernel32.GetConsoleMode(console, ctypes.byref(mode)):
            kernel32.SetConsoleMode(console, mode.value & ~quick_edit | extended)
