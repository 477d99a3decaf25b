"""A script: a workbook's bytes come in, and its first table, or every sheet, goes out as JSON.

calamine lays a sheet out as a full rectangle. One stray cell in a far corner, or a damaged file,
makes it ask for gigabytes or abort. In a process of its own, that cannot take the kernel with it.
It imports nothing of labkit, so that it starts quickly.
"""

import io
import json
import os
import sys
import threading
import time
import zipfile
from collections.abc import Iterable

import psutil
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum


def main(too_large: int, max_cells: int, max_memory: int, every_sheet: int) -> None:
    """Print, for each sheet, a JSON line [name, top, left, height] and then one for each row.

    The exit status is `too_large` if the workbook needs more cells or memory than are allowed.
    """

    def watch_memory() -> None:
        process = psutil.Process()
        # Windows trims the resident part when memory is short. Its `vms` is what was committed.
        measure = "vms" if sys.platform == "win32" else "rss"
        while getattr(process.memory_info(), measure) < max_memory:
            time.sleep(0.005)
        os._exit(too_large)

    threading.Thread(target=watch_memory, daemon=True).start()
    file = io.BytesIO(sys.stdin.buffer.read())
    parts = zipfile.ZipFile(file).infolist() if file.read(2) == b"PK" else []
    if sum(part.file_size for part in parts) > max_memory // 2:
        sys.exit(too_large)
    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)
    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets: Iterable[CalamineSheet] = map(book.get_sheet_by_name, names)
    if not every_sheet:
        first_table = next((sheet for sheet in sheets if sheet.width > 1), None)
        sheets = [first_table or book.get_sheet_by_name(names[0])]
    for sheet in sheets:
        max_cells -= sheet.width * sheet.height
        if max_cells < 0:
            sys.exit(too_large)
        rows = sheet.to_python()
        name = sheet.name if every_sheet or len(names) > 1 else ""
        top, left = sheet.start or (0, 0)
        print(json.dumps([name, top, left, len(rows)]))
        sys.stdout.writelines(json.dumps(list(map(_as_text, row))) + "\n" for row in rows)


def _as_text(value: object) -> str:
    """A cell's value as text on one line. A whole number has no decimal point."""
    if type(value) is float:
        return repr(value).removesuffix(".0")
    return " ".join(str(value).split())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
