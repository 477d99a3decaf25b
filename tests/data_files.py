"""Tables written in a test, and the example files."""

from pathlib import Path

from labkit.datasets.reader.samples import Source

INPUTS = Path(__file__).parent / "inputs"


def read(content, name, label=None, **options):
    return Source({name: content}).dataset(label=label, **options)


def parse(lines, label=None, encoding="utf-8", **options):
    """Lines are written with " / " between them."""
    return read(lines.replace(" / ", "\n").encode(encoding), "own.csv", label, **options)


def write(path, lines):
    Path(path).write_text(lines.replace(" / ", "\n"), encoding="utf-8")
    return str(path)
