"""How long a class takes to mark, and in how much memory.

The large class needs about 6 GB in the temporary folder.
"""

import base64
import json
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil
from export import MOVES
from student import REPORT, finish

from labkit.marking.workbook import NAME, Book

SMALL, LARGE = 100, 1_000
SECONDS, TIME_RATIO, MEMORY_RATIO = 60, 12, 1.5
TEMPLATE = "9999999999"  # the number on the one report that is really worked through


def hand_in(report: Path, folder: Path, count: int) -> None:
    """Copies of a finished report, with covers, answers and figures that no two share."""
    folder.mkdir()
    source = report.read_text(encoding="utf-8")
    for k in range(count):
        number = f"2026{k:06}"
        notebook = json.loads(source.replace(TEMPLATE, number))
        for cell in notebook["cells"]:
            if "answer" in cell["metadata"].get("tags", []):
                cell["source"] = f"{''.join(cell['source'])} $E_{{{k}}}$ " * 6
            for data in (output.get("data", {}) for output in cell.get("outputs", [])):
                if "image/png" in data:
                    png = base64.b64decode(data["image/png"]) + number.encode()
                    data["image/png"] = base64.b64encode(png).decode()
        with zipfile.ZipFile(folder / f"{number}-张三.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(f"{REPORT}.ipynb", json.dumps(notebook), compresslevel=1)


def measure(report: Path, count: int) -> tuple[float, int]:
    """The command's seconds, and the peak memory of its largest process."""
    with tempfile.TemporaryDirectory() as folder:
        hand_in(report, inbox := Path(folder, "inbox"), count)
        output, peak, start = Path(folder, "marks"), 0, time.perf_counter()
        command = [sys.executable, "-m", "labkit", "grade", inbox, "-o", output]
        child = psutil.Popen(command, stdout=subprocess.DEVNULL)
        while child.poll() is None:
            with suppress(psutil.Error):
                family = [child, *child.children(recursive=True)]
                peak = max(peak, *(process.memory_info().rss for process in family))
            time.sleep(0.1)
        took = time.perf_counter() - start
        assert len(Book(output / NAME, (output / NAME).read_bytes()).works) == count
    return took, peak


def rows() -> Iterator[tuple[str, str, str, bool]]:
    with tempfile.TemporaryDirectory() as folder:
        report = finish(folder, "zh", "张三", TEMPLATE, moves=MOVES)
        seconds, memory = measure(report, SMALL)
        work = f"`labkit grade`, {SMALL} reports of 30 records"
        yield work, f"{seconds:.0f} s", f"under {SECONDS} s", seconds < SECONDS
        longer, more = measure(report, LARGE)
    for what, ratio, figures, most in [
        ("time", longer / seconds, f"{longer:.0f} s", TIME_RATIO),
        ("peak memory", more / memory, f"{more / 1e6:.0f} MB", MEMORY_RATIO),
    ]:
        work = f"`labkit grade`, {LARGE:,} reports: {what}"
        yield work, f"{ratio:.2f}× that of {SMALL} ({figures})", f"at most {most}×", ratio <= most
