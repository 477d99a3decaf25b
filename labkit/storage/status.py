"""How far an exercise has got."""

from enum import StrEnum


class Status(StrEnum):
    """The values are saved in notebooks and gradebooks."""

    PASSED = "passed"
    FAILED = "failed"
    UNDONE = "undone"  # it still raises NotImplementedError
    UNCHECKED = "unchecked"  # its cell has not been run
    ABSENT = "absent"  # its cell is gone
