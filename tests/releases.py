"""What released versions of labkit saved. released/README.md says what each zip holds."""

import atexit
import hashlib
import json
import shutil
import tempfile
import zipfile
from functools import cache
from pathlib import Path

RELEASED = Path(__file__).with_name("released")


def unpack(name, folder):
    """Unzip released/NAME.zip into the folder, for a test that changes the files."""
    with zipfile.ZipFile(RELEASED / f"{name}.zip") as archive:
        archive.extractall(folder)
    return Path(folder)


@cache
def unpacked(name):
    """One copy of released/NAME.zip for all the tests that only read it."""
    folder = tempfile.mkdtemp(prefix="labkit-released-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return unpack(name, folder)


def as_then_read(name):
    """What the version that saved released/NAME.zip read from it."""
    return json.loads((RELEASED / f"{name}.json").read_bytes())


def as_read(record):
    """A record in the form that those notes give it."""
    return {
        "id": record.id,
        "panel": record.panel,
        "number": record.number,
        "shown": [list(column) for column in record.shown.items()],
        "results": [list(column) for column in record.results.items()],
        "description": record.description,
        "figure": hashlib.sha256(record.figure.encode()).hexdigest()[:16],
    }
