"""Moved to labkit.datasets.reader.cells."""

from labkit.datasets.reader.cells import MAX_BYTES, Row, read_bytes, read_grid

__all__ = ["MAX_BYTES", "Row", "read_bytes", "read_grid"]
