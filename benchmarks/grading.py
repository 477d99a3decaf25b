"""How long a class takes to read, in how much memory, and how soon the page answers a key.

The large class needs about 4 GB in the temporary folder.
"""

import base64
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from browser import chromium
from student import COMPLETE, REPORT, finish

from labkit.marking.ledger import Ledger

SMALL, MIDDLE, LARGE = 100, 300, 1_000
SECONDS, AGAIN_RATIO, TIME_RATIO, MEMORY_RATIO, KEY_MS = 19, 0.2, 12, 1.5, 100
TEMPLATE = "9999999999"  # the number on the one report that is really worked through
# From the key's event to the frame after the page has shown what it brought.
PRESS = """key => new Promise(done => {
  const start = performance.now();
  new MutationObserver((_, watcher) => {
    if (document.body.ariaBusy !== "false") return;
    watcher.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
  }).observe(document.body, {attributes: true});
  document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
})"""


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


def grade(folder: Path, count: int) -> tuple[float, int]:
    """The command's seconds, and the peak memory of its largest process."""
    output, peak, start = folder / "marks", 0, time.perf_counter()
    command = [sys.executable, "-m", "labkit", "grade", folder / "inbox", "-o", output]
    child = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while child.poll() is None:
        with suppress(psutil.Error):
            family = [child, *child.children(recursive=True)]
            peak = max(peak, *(process.memory_info().rss for process in family))
        time.sleep(0.05)
    took = time.perf_counter() - start
    assert len(Ledger(output)["file"]) == count
    return took, peak


def keys(output: Path) -> dict[str, list[float]]:
    """Milliseconds for an item's key and for Enter, on the question with the most figures."""
    command = [sys.executable, "-m", "labkit", "mark", output, "--no-browser"]
    times: dict[str, list[float]] = {"1": [], "Enter": []}
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server, chromium() as browser:
        try:
            address = re.search(rb"http\S+/", server.stdout.readline())[0].decode()
            page = browser.new_page(viewport={"width": 1536, "height": 780})
            page.goto(f"{address}question?column=q:08-step-size")
            for _ in range(40):
                for key, found in times.items():
                    time.sleep(0.3)
                    found.append(page.evaluate(PRESS, key))
        finally:
            server.kill()
    return times


@contextmanager
def a_class(report: Path, count: int) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        hand_in(report, Path(folder, "inbox"), count)
        yield Path(folder)


def rows() -> Iterator[tuple[str, str, str, bool]]:
    with tempfile.TemporaryDirectory() as own:
        report = finish(own, "zh", "张三", TEMPLATE, solved=True, moves=COMPLETE)
        with a_class(report, SMALL) as folder:
            (seconds, memory), (again, _) = grade(folder, SMALL), grade(folder, SMALL)
        work = f"`labkit grade`, {SMALL} complete reports"
        yield work, f"{seconds:.0f} s", f"at most {SECONDS} s", seconds <= SECONDS
        ratio, target = again / seconds, f"at most {AGAIN_RATIO}×"
        measured = f"{ratio:.2f}× the first run ({again:.1f} s)"
        yield f"{work}, again with nothing new", measured, target, ratio <= AGAIN_RATIO

        with a_class(report, MIDDLE) as folder:
            grade(folder, MIDDLE)
            times = keys(folder / "marks")
        for key, what in (("1", "an item is saved and shown"), ("Enter", "the next answer shows")):
            middle, slow = statistics.median(times[key]), statistics.quantiles(times[key], n=10)[-1]
            measured = f"median {middle:.0f} ms, 9 in 10 within {slow:.0f} ms"
            work = f"`labkit mark`, {MIDDLE} reports: {what}"
            yield work, measured, f"under {KEY_MS} ms", slow < KEY_MS

        with a_class(report, LARGE) as folder:
            longer, more = grade(folder, LARGE)
    for what, ratio, figures, most in [
        ("time", longer / seconds, f"{longer:.0f} s", TIME_RATIO),
        ("peak memory", more / memory, f"{more / 1e6:.0f} MB", MEMORY_RATIO),
    ]:
        work = f"`labkit grade`, {LARGE:,} reports: {what}"
        yield work, f"{ratio:.2f}× that of {SMALL} ({figures})", f"at most {most}×", ratio <= most
