"""Running typst, which can read only the folder that it is given and labkit's own fonts."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import typst

from labkit.files import font_file

Error = typst.TypstError


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder, which is deleted afterwards if it can be."""
    # On Windows a virus scanner may still hold a new file.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def run(source: str, root: Path, inputs: dict[str, str] | None = None, **output: Any) -> bytes:
    """Compile typst source to a PDF, or to the format that `output` gives."""
    compiler = typst.Compiler(
        source.encode(), root=root, font_paths=_fonts(), sys_inputs=inputs or {}
    )
    return cast(bytes, compiler.compile(**output))


@cache
def _fonts() -> typst.Fonts:
    """The fonts for typst: labkit's own, and matplotlib's DejaVu for ✓ and the like.

    No system font is used, so that a report looks the same everywhere.
    """
    matplotlib = Path(str(getattr(find_spec("matplotlib"), "origin", ""))).parent
    folders = [font_file().parent, matplotlib / "mpl-data" / "fonts" / "ttf"]
    return typst.Fonts(include_system_fonts=False, font_paths=folders)
