"""Tables written in a test, and the example files."""

from contextlib import contextmanager
from pathlib import Path

import pytest

from labkit.datasets.reader.samples import Source
from labkit.messages import LabError

INPUTS = Path(__file__).parent / "inputs"


def read(content, name, label=None, **options):
    if label is not None:
        options["label"] = label
    return Source({name: content}).dataset(**options)


def parse(lines, label=None, encoding="utf-8", **options):
    """Lines are written with " / " between them."""
    return read(lines.replace(" / ", "\n").encode(encoding), "own.csv", label, **options)


def write(path, lines):
    Path(path).write_text(lines.replace(" / ", "\n"), encoding="utf-8")
    return str(path)


@contextmanager
def refused(key, **values):
    """Expect the message `key`, with those values. `lk.load` may have added lines to paste."""
    with pytest.raises(LabError) as raised:
        yield
    error = raised.value.values.get("doubt", raised.value)
    assert (error.key, {name: error.values.get(name) for name in values}) == (key, values)
