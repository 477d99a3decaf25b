"""Runs a student's code a little at a time, so that an endless loop holds nothing else up.

The code has a thread of its own, where a trace function looks at a flag before each of its lines.
Library code is never paused, since it may hold a lock.
"""

import dis
import sys
import threading
import traceback
from collections.abc import Callable, Iterable
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np

LIBRARIES = {*sys.stdlib_module_names, "labkit"}


class Place(NamedTuple):
    """A line in the student's code."""

    function: str
    line: int  # in the function's cell


class Cancelled(BaseException):
    """Raised in the student's code to end it.

    It is not an Exception, so that `except Exception` in the student's loop does not catch it.
    """

    def __init__(self) -> None:
        self.thread = threading.current_thread()

    def __del__(self) -> None:
        """Put the thread to sleep for good if a bare `except:` has swallowed this exception.

        Raising it ended the tracing, so this is the last chance to halt that loop.
        """
        if threading.current_thread() is self.thread and _is_students(sys._getframe(1)):
            threading.Event().wait()


class PausableCall:
    """A call of the student's code that runs only during `advance`.

    Once it has ended, there is a `result` or an `error`.
    """

    def __init__(self, call: Callable[[], Any]) -> None:
        self.result: Any = None
        self.error: BaseException | None = None
        self.course_calls: dict[CodeType, None] = {}  # what the student's code called directly
        self._allowed, self._ended = threading.Event(), threading.Event()
        self._paused, self._cancelled = True, False
        self._thread = threading.Thread(target=self._run, args=(call,), daemon=True)

    def __enter__(self) -> "PausableCall":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._cancelled = True
        self._allowed.set()

    def advance(self, seconds: float) -> bool:
        """Let the code run for at most so long. Returns whether it has ended."""
        self._paused = False
        self._allowed.set()
        try:
            return self._ended.wait(seconds)
        finally:
            self._allowed.clear()
            self._paused = True

    def place(self) -> Place | None:
        """Where the student's code stands."""
        frame = sys._current_frames().get(self._thread.ident or 0)
        return _innermost(traceback.walk_stack(frame) if frame else [])

    def _run(self, call: Callable[[], Any]) -> None:
        """Make the call with each of its lines traced, and keep its result or its error."""
        sys.settrace(self._on_call)
        try:
            with np.errstate(all="ignore"):
                self.result = call()
        except BaseException as error:  # it belongs to whoever is waiting
            self.error = error
        finally:
            sys.settrace(None)
            self._ended.set()

    def _on_call(self, frame: FrameType, *_: object) -> Any:
        """Follow the student's functions line by line, and note which of the course's they call."""
        if not _is_students(frame):
            module = str(frame.f_globals.get("__name__"))
            if is_course_code(module) and frame.f_back and _is_students(frame.f_back):
                self.course_calls[frame.f_code] = None
            return None
        frame.f_trace_opcodes = _spins(frame.f_code)
        return self._on_line

    def _on_line(self, *_: object) -> Any:
        """Before each line, wait while the call is paused, and end it if it was cancelled."""
        if self._paused:
            self._allowed.wait()
            if self._cancelled:
                raise Cancelled
        return self._on_line


@lru_cache(256)
def _spins(code: CodeType) -> bool:
    """Whether the code has an instruction that jumps to itself, as `while True: pass` has.

    Such a loop never starts a new line, so it must be traced by instruction.
    """
    steps = dis.get_instructions(code)
    return any(step.opcode in dis.hasjrel and step.argval == step.offset for step in steps)


def raised_at(error: BaseException) -> Place | None:
    """The student's line that raised the error, or that called the library which did."""
    return _innermost(reversed(list(traceback.walk_tb(error.__traceback__))))


def _innermost(stack: Iterable[tuple[FrameType, int]]) -> Place | None:
    """The first place in the student's own code, in a stack that is given from the inside out."""
    for frame, line in stack:
        if _is_students(frame):  # a comprehension goes by the name of its function
            return Place(frame.f_code.co_qualname.partition(".<")[0], line)
    return None


def is_course_code(module: str) -> bool:
    """Whether that module holds the answers: the mathematics, or the checks' references."""
    return module.startswith(("labkit.core.", "labkit.course."))


def _is_students(frame: FrameType) -> bool:
    """Whether the frame runs the student's code, and not labkit's or a library's."""
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    return package not in LIBRARIES and "-packages" not in frame.f_code.co_filename
