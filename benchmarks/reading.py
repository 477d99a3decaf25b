"""Reading a table: do time and memory grow in line with the file, and is a huge one refused?"""

import io
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import openpyxl

from labkit.datasets.reader.samples import Source
from labkit.messages import LabError

SMALL, LARGE = 10_000, 100_000
LINEAR = 15  # ten times the rows, with room for noise


def rows() -> Iterator[tuple[str, str, str, bool]]:
    """Work, measured, target, met."""
    target = f"at most {LINEAR}×"
    for kind, write in (
        ("CSV", _csv),
        ("CSV with gaps", _with_gaps),
        ("LIBSVM", _libsvm),
        ("xlsx", _xlsx),
    ):
        small, large = write(SMALL), write(LARGE)
        work = f"Reading {kind}, {LARGE:,} rows against {SMALL:,}"
        a, b = _seconds(small), _seconds(large)
        yield f"{work}: time", f"{b / a:.1f}× ({b:.2f} s, {a:.2f} s)", target, b / a <= LINEAR
        a, b = _megabytes(small), _megabytes(large)
        measured = f"{b / a:.1f}× ({b:.0f} MB, {a:.0f} MB)"
        yield f"{work}: Python's peak memory", measured, target, b / a <= LINEAR
    large = _csv(LARGE)
    a, b = _seconds(large), _seconds(large * 10, refused=True)
    work = f"Refusing {10 * LARGE:,} rows, against reading {LARGE:,}"
    yield work, f"{b / a:.2f}× ({b:.2f} s)", "at most 1×", b <= a


def _table(count: int) -> list[list[object]]:
    X = np.random.default_rng(0).normal(size=(count, 5)).round(3).tolist()
    return [[*"abcde", "class"], *([*x, "甲乙丙"[i % 3]] for i, x in enumerate(X))]


def _csv(count: int) -> bytes:
    return "".join(",".join(map(str, row)) + "\n" for row in _table(count)).encode()


def _with_gaps(count: int) -> bytes:
    return _csv(count).replace("丙".encode(), b"?")


def _libsvm(count: int) -> bytes:
    pairs = (" ".join(f"{k}:{x}" for k, x in enumerate(row[:-1], 1)) for row in _table(count)[1:])
    return "".join(f"{i % 3} {line}\n" for i, line in enumerate(pairs)).encode()


def _xlsx(count: int) -> bytes:
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    for row in _table(count):
        sheet.append(row)
    book.save(file)
    return file.getvalue()


def _seconds(content: bytes, refused: bool = False) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        with suppress(*[LabError] * refused):
            Source({"table": content}).dataset(skip_gaps=True)
        times.append(time.perf_counter() - start)
    return min(times)


def _megabytes(content: bytes) -> float:
    tracemalloc.start()
    Source({"table": content}).dataset(skip_gaps=True)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6
