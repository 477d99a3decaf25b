"""Why training stopped, or that it has not."""

from enum import StrEnum


class Stop(StrEnum):
    """Each equals its word, which is what a record keeps."""

    EPSILON = "epsilon"  # E is at most the goal
    MAX_EPOCHS = "max_epochs"
    DIVERGED = "diverged"
    INTERRUPTED = "interrupted"  # by the user
    RUNNING = "running"  # a snapshot of training that goes on

    __repr__ = str.__repr__
