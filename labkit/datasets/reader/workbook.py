"""A script: a workbook's bytes come in, and the cells of its first table go out as JSON.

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

import psutil
from python_calamine import CalamineWorkbook, SheetVisibleEnum


def main(too_large: int, max_cells: int, max_memory: int) -> None:
    def watch_memory() -> None:
        process = psutil.Process()
        while process.memory_info().rss < max_memory:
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
    sheets = map(book.get_sheet_by_name, names)
    sheet = next((s for s in sheets if s.width > 1), None) or book.get_sheet_by_name(names[0])
    if sheet.width * sheet.height > max_cells:
        sys.exit(too_large)
    top, _ = sheet.start or (0, 0)
    print(json.dumps([sheet.name if len(names) > 1 else "", top + 1]))
    rows = (json.dumps([_as_text(value) for value in row]) + "\n" for row in sheet.to_python())
    sys.stdout.writelines(rows)


def _as_text(value: object) -> str:
    return repr(value).removesuffix(".0") if type(value) is float else " ".join(str(value).split())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
